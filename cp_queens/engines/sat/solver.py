"""PySAT's solvers, run in short steps, and their proofs.

Run them on another thread than the main one. There PySAT takes over Ctrl-C, and turns it into an
error of its own.
"""

import os
import tempfile
from collections.abc import Generator, Sequence
from contextlib import closing

import pysolvers
from pysat.solvers import Solver

from cp_queens.engines.protocols import Effort
from cp_queens.engines.sat.encoding import SatEncoding
from cp_queens.errors import DisagreementError, InputError
from cp_queens.problems.board import Batch

DEFAULT_SOLVER = "cadical195"
_CLAUSES_PER_STEP = 20_000


class SatSolver:
    """An incremental solver for a formula that may gain clauses between two solves."""

    def __init__(
        self, encoding: SatEncoding, name: str = DEFAULT_SOLVER, *, with_proof: bool = False
    ) -> None:
        self.has_board = False
        self._encoding = encoding
        self._solver = Solver(name, with_proof=with_proof)
        self._clauses_loaded = 0
        self._boards_taken = 0
        if not encoding.cnf.clauses:  # maplesat crashes without a clause, so give it a tautology
            self._solver.add_clause([1, -1])

    def solve(self, effort: Effort, assumptions: Sequence[int] = ()) -> Generator[None, None, None]:
        """Search for a solution, and set `has_board`. Yield between steps, to allow a stop."""
        before = self._solver.accum_stats()
        yield from self._load_new_clauses()
        while True:
            self._solver.conf_budget(self._conflicts_per_step())
            is_satisfiable = self._solver.solve_limited(list(assumptions))
            after = self._solver.accum_stats()
            effort["nodes"] += after["decisions"] - before["decisions"]
            effort["conflicts"] += after["conflicts"] - before["conflicts"]
            if is_satisfiable is not None:
                self.has_board = is_satisfiable
                return
            before = after
            yield

    def _load_new_clauses(self) -> Generator[None, None, None]:
        clauses = self._encoding.cnf.clauses
        while self._clauses_loaded < len(clauses):
            chunk = clauses[self._clauses_loaded : self._clauses_loaded + _CLAUSES_PER_STEP]
            self._solver.append_formula(chunk)
            self._clauses_loaded += len(chunk)
            if self._clauses_loaded < len(clauses):
                yield

    def _conflicts_per_step(self) -> int:
        """Return a budget that keeps a step short, since CaDiCaL cannot be interrupted."""
        clauses = self._clauses_loaded + self._boards_taken  # each makes a conflict take longer
        return max(50, min(2000, 10**8 // (1 + clauses)))

    def take_board(self) -> Batch:
        """Return the board that was just found, and keep later solves from finding it again."""
        variable_of = self._encoding.variable_of
        assignment = set(self._solver.get_model()[: len(variable_of)])
        literals = [
            literal for literal, variable in enumerate(variable_of) if variable in assignment
        ]
        self._solver.add_clause(self._encoding.blocking_clause(literals))
        self._boards_taken += 1
        return self._encoding.model.layout.batch_of_literals(literals)

    def close(self) -> None:
        self._solver.delete()


class ProvingSolver(SatSolver):
    """CaDiCaL, with a log of the clauses that it learns and deletes: a proof in the DRAT format.

    PySAT has it write the log to a temporary file, through a C stream whose errors are ignored.
    """

    def __init__(self, encoding: SatEncoding) -> None:
        super().__init__(encoding, with_proof=True)
        self._file = self._solver.solver.prfile
        self._stream = self._solver.solver.prfp

    def proof(self) -> list[str]:
        """Return the lines of the proof, once `solve` has found no solution."""
        pysolvers.flushpr(self._stream)
        descriptor = self._file.fileno()
        try:  # if the log ran out of room, so does one more byte, and that error is not ignored
            size = os.lseek(descriptor, 0, os.SEEK_END)
            os.write(descriptor, b"\0")
            os.ftruncate(descriptor, size)
        except OSError as error:
            raise _lost_proof(error.strerror) from error
        try:
            lines: list[str] = self._solver.get_proof()
        except AssertionError:  # PySAT's way to report a log with a gap in it
            raise _lost_proof("a part of it was lost") from None
        if "0" not in lines:  # the empty clause, which every whole proof derives
            raise _lost_proof("its end was lost")
        if lines[-1] != "0":  # deletions can follow it, but checkers look for it at the end
            lines.append("0")
        return lines

    def close(self) -> None:
        # PySAT closes the file but not the stream. What the stream still held would be written
        # when the process exits, into whichever file has that descriptor by then.
        pysolvers.flushpr(self._stream)
        super().close()


def _lost_proof(reason: str | None) -> InputError:
    return InputError(
        f"cannot write the proof to a temporary file in {tempfile.gettempdir()}: {reason}; "
        "make room there, or set TMPDIR to another folder"
    )


def refute(encoding: SatEncoding, effort: Effort) -> Generator[list[str], None, None]:
    """Yield the lines of a DRAT proof that the formula has no solution.

    They all come in the last step. The steps before it are empty, and only allow a stop.
    """
    with closing(ProvingSolver(encoding)) as solver:
        for _ in solver.solve(effort):
            yield []
        if solver.has_board:
            board = encoding.model.layout.text(solver.take_board()[0].tolist())
            raise DisagreementError(f"the SAT solver finds one more board: {board}")
        yield solver.proof()
