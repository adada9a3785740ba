"""`prove`: a certificate of a count or an optimum, for a checker that is not ours.

Any engine finds the boards. They are ruled out of the problem's formula, or a better one is
demanded, and a SAT solver then writes a proof that the formula has no solution left.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from cp_queens.checker import checker_of
from cp_queens.engines import auto
from cp_queens.engines.protocols import Effort
from cp_queens.engines.sat.cnf import Cnf, check_size
from cp_queens.errors import DisagreementError, plural
from cp_queens.formats.export.dimacs import dimacs_lines
from cp_queens.formats.export.proof_folder import ProofFolder
from cp_queens.formats.own.problem_writer import write_toml
from cp_queens.formats.own.writers import as_json
from cp_queens.observer import Observer
from cp_queens.problems.board import Batch, as_batch
from cp_queens.problems.formula import Score
from cp_queens.problems.problem import AnyProblem, as_problem, with_objective
from cp_queens.search.listing.boards import in_sorted_order
from cp_queens.search.listing.finding import Finder
from cp_queens.search.optimum import Best, OptimumSearch
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import CatchStop, Run, Stats, Status
from cp_queens.tasks.export import as_cnf
from cp_queens.tasks.result import Result, attributes
from cp_queens.threads import thread_count

if TYPE_CHECKING:
    from cp_queens.engines.sat.encoding import SatEncoding

_README = """\
The claim
    {claim}

The files
    problem.toml    The problem
    solutions.json  {solutions}
    formula.cnf     The problem as clauses. {addition}
    proof.drat      A proof that this formula has no solution

To check it
    drat-trim formula.cnf proof.drat
        should print "s VERIFIED". Any other checker of DRAT proofs will do.
    cpqueens check solutions.json --problem problem.toml
        verifies the boards, if there are any. So can a few lines of your own.

What must still be trusted
    The lowering: that the clauses of formula.cnf say what problem.toml and this page say. No
    checker of proofs can see that. Nothing that searched has to be trusted.
"""


@dataclass(frozen=True)
class Proof(Result):
    """What was proved, and where. Unless the status is "complete", nothing was, and `count` and
    `objective` are None."""

    status: Status
    claim: Literal["count", "optimum"]
    count: int | None
    objective: Any
    stats: Stats
    folder: Path
    _output: str = field(default="", repr=False, compare=False)  # the folder, as it was named

    def __str__(self) -> str:
        if self.count is None:
            return f"Nothing is proved ({self.status}), and nothing was written."
        if self.claim == "count":
            if not self.count:
                return "The problem has no solution."
            return f"The problem has exactly {plural(self.count, 'solution')}."
        if not self.count:
            return "The problem has no solution on which the objective is defined."
        return f"No solution has a better objective than {self.objective}."

    def json_keys(self) -> dict[str, object]:
        return attributes(self, "status", "claim", "count", "objective", "stats")

    def summary_lines(self) -> list[str]:
        if self.status != "complete":
            return []
        return [
            f"The proof took {self.stats.seconds:.2f} s. README.txt in {self._output} says how to "
            "check it, and what is still trusted."
        ]


class _Certificate(NamedTuple):
    boards: Batch
    objective: Score | None
    cnf: Cnf  # it has no solution
    refutation: list[str]  # the lines of a proof of that


def prove(
    problem: AnyProblem | int,
    output: str | os.PathLike[str],
    *,
    minimize: Any = None,
    maximize: Any = None,
    time_limit: float | None = None,
    jobs: int | None = None,
    observer: Observer | None = None,
) -> Proof:
    """Prove that some boards are all the solutions; or, with an objective, that none beats one.

    Args:
        problem: A problem, or the size of a classic board.
        output: The folder for the files. It is put in place whole, and only if the proof is.
        minimize: An expression to make small, in place of the problem's own objective.
        maximize: Or one to make large.
        time_limit: Seconds of search.
        jobs: Threads to find the boards with; by default, one for each core.
        observer: Hears of progress.

    Returns:
        The `claim`, "count" or "optimum"; the `count` of the boards, the `objective` and `status`.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     print(prove(6, folder))
    The problem has exactly 4 solutions.
    """
    problem = with_objective(as_problem(problem), minimize, maximize)
    threads = thread_count(jobs)
    claim: Literal["count", "optimum"] = "optimum" if problem.objective else "count"
    with ProofFolder(output) as folder:
        run = Run(time_limit, observer, "finding the boards")
        with CatchStop() as ending:
            encoding = as_cnf(problem, "a proof", run, with_cost=True)
            # The first file is written before the search, so that a full disk costs no work.
            folder.write("problem.toml", [write_toml(problem).encode()])
            certificate = _certify(problem, encoding, run, threads)
        if ending.status != "complete":
            return Proof(ending.status, claim, None, None, run.stats(), folder.path)
        count = len(certificate.boards)
        proof = Proof(
            "complete",
            claim,
            count,
            certificate.objective,
            run.stats(),
            folder.path,
            os.fspath(output),
        )
        folder.write("solutions.json", _solutions_json(problem, certificate))
        folder.write("formula.cnf", map(str.encode, dimacs_lines(problem, certificate.cnf)))
        folder.write("proof.drat", (f"{line}\n".encode() for line in certificate.refutation))
        folder.write("README.txt", [_readme(proof).encode()])
        folder.put_in_place()
    return proof.about(problem)


def _certify(problem: AnyProblem, encoding: "SatEncoding", run: Run, threads: int) -> _Certificate:
    """Find the boards, and prove that there is no other, or no better one."""
    if problem.objective:
        boards, objective = _demand_better_than_best(problem, encoding, run, threads)
    else:
        boards = _rule_out_every_board(problem, encoding, run, threads)
        objective = None
    return _Certificate(boards, objective, encoding.cnf, _refutation(encoding, run))


def _rule_out_every_board(
    problem: AnyProblem, encoding: "SatEncoding", run: Run, threads: int
) -> Batch:
    """Return all the solutions, and add a clause against each to the formula."""
    model = model_of(problem, run)
    engines = auto.to_exhaust("auto", model, "list every board")
    clauses = len(encoding.cnf.clauses)
    found = []
    for batch in Finder(engines, Query(model, problem=problem), threads, for_all=True).boards(run):
        clauses += len(batch)
        check_size(clauses)
        found.append(batch)
    boards = run.call(lambda: _verified(problem, found))
    for code in boards.tolist():
        run.check()
        encoding.cnf.add(encoding.blocking_clause(problem.layout.true_literals(code)))
    return boards


def _demand_better_than_best(
    problem: AnyProblem, encoding: "SatEncoding", run: Run, threads: int
) -> tuple[Batch, Score | None]:
    """Return a best board, if there is one, and its objective. Add "better" to the formula."""
    model = model_of(problem, run)
    query = Query(model, problem=problem)
    best = Best(query, run, is_quiet=False)
    engines = auto.to_optimize("auto", model)
    OptimumSearch(engines, query, best, run, threads).find(wants_all=False)
    run.call(lambda: encoding.require_cost_below(best.cost))
    return run.call(lambda: _verified(problem, best.boards)), best.value(best.cost)


def _verified(problem: AnyProblem, found: list[Batch]) -> Batch:
    """Return the boards in sorted order, if the checker accepts each and none is repeated."""
    boards = in_sorted_order([as_batch([], problem.layout.width), *found])
    has_repeat = (boards[1:] == boards[:-1]).all(axis=1).any()
    if has_repeat or not checker_of(problem).accepts(boards).all():
        raise DisagreementError("the checker rejects a board that was found, or one came twice")
    return boards


def _refutation(encoding: "SatEncoding", run: Run) -> list[str]:
    with run.off_the_clock():
        from cp_queens.engines.sat.solver import refute
    run.activity = "proving"
    run.done = 0.0
    effort = Effort()
    lines: list[str] = []
    run.exhaust(refute(encoding, effort), lines.extend)
    run.add_effort(effort)
    return lines


def _solutions_json(problem: AnyProblem, certificate: _Certificate) -> Iterable[bytes]:
    boards = certificate.boards
    outcome: dict[str, object] = {"status": "complete", "count": len(boards)}
    if problem.objective:
        outcome["objective"] = certificate.objective
    return as_json([boards] if len(boards) else [], problem.layout, lambda: outcome)


def _readme(proof: Proof) -> str:
    if proof.claim == "count":
        solutions = "All of them"
        addition = f"Each of the last {proof.count:,} rules out one of the solutions."
    else:
        solutions = "A best board, if there is any"
        addition = "The last ones demand a better board."
        if not proof.count:
            addition = "The last ones demand that the objective is defined."
    return _README.format(claim=proof, solutions=solutions, addition=addition)
