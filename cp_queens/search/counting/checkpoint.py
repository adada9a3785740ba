"""A ledger in an SQLite file. docs/long-counts.md gives the format."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from cp_queens.engines.protocols import Subproblem
from cp_queens.errors import InputError, shorten
from cp_queens.expressions.migration import with_rows_from_the_top
from cp_queens.problems.board import Square
from cp_queens.problems.formula import Formula
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import NoQueenOn, OneQueenOn
from cp_queens.problems.user import UserRule
from cp_queens.search.counting.dispatch import Ledger
from cp_queens.search.run.run import Run

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"CPQN")
_SECONDS_BETWEEN_SAVES = 0.5
_TABLES = (
    "CREATE TABLE job (problem TEXT NOT NULL, fingerprint TEXT NOT NULL, checksum TEXT NOT NULL)",
    "CREATE TABLE pieces (placed TEXT PRIMARY KEY, weight INTEGER NOT NULL, share REAL NOT NULL,"
    " count INTEGER)",
)


class _Edit(NamedTuple):
    statement: str
    values: tuple[object, ...]
    to_checksum: int


class Checkpoint(Ledger):
    """The file lists the unfinished subproblems too, so it does not matter how its reader would
    split.

    A run keeps the file locked, and another run waits its turn.
    """

    is_stored = True

    def __init__(self, path: Path, problem: str, run: Run) -> None:
        """`problem` is a text that is the same for the same count, in every release."""
        super().__init__()
        self._path = path
        # A step's edits are appended at once, so that Ctrl-C can never leave half of one.
        self._steps: list[list[_Edit]] = []
        self._checksum = 0
        self._is_in_step = True  # whether the file has all that was taken from `_steps`
        self._saved_at = time.monotonic()
        with self._reporting_errors():
            self._check_header()
            self._database = sqlite3.connect(path.absolute(), timeout=0.05, isolation_level=None)
            try:
                self._lock(run)
                if self._database.execute("PRAGMA application_id").fetchone()[0]:
                    with run.off_the_clock():
                        self._read(problem, run)
                    self._database.execute("COMMIT")
                else:
                    self._create(problem)
            except BaseException:
                self._database.close()
                raise

    def split(self, subproblem: Subproblem, parts: list[Subproblem]) -> None:
        super().split(subproblem, parts)
        if parts:
            self._steps.append([_removal(subproblem), *map(_addition, parts)])

    def finish(self, subproblem: Subproblem, count: int) -> None:
        super().finish(subproblem, count)
        self._steps.append([_completion(subproblem, count)])

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= _SECONDS_BETWEEN_SAVES:
            self._save()

    def close(self) -> None:
        try:
            if self._is_in_step:  # else later steps may build on those that were lost
                self._save()
        finally:
            self._database.close()

    def _save(self) -> None:
        if self._steps:
            with self._reporting_errors(), self._writing():
                self._database.execute("BEGIN")
                self._write_changes()
        self._saved_at = time.monotonic()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Commit at the end. If that is not reached, SQLite undoes the whole transaction."""
        self._is_in_step = False
        try:
            yield
            self._database.execute("COMMIT")
        except sqlite3.OperationalError as error:
            raise InputError(
                f"a write to the checkpoint {self._path} failed ({error}). What it had saved is "
                "safe: once it can be written to, the same command resumes the count."
            ) from error
        self._is_in_step = True

    def _write_changes(self) -> None:
        steps, self._steps = self._steps, []
        for edit in chain.from_iterable(steps):
            if self._database.execute(edit.statement, edit.values).rowcount != 1:
                raise self._refusal("was changed by another program")
            self._checksum += edit.to_checksum
        self._database.execute("UPDATE job SET checksum = ?", (self._checksum_text(),))

    def _checksum_text(self) -> str:
        return f"{self._checksum % 2**64:016x}"

    def _check_header(self) -> None:
        """As immutable, since opening another program's database can change it. And through
        SQLite, since closing the file in any other way drops every lock of this process on it."""
        if not self._path.exists():
            return
        if not self._path.is_file():
            raise self._refusal("is not a file")
        if not self._path.stat().st_size:
            return
        address = f"file:{quote(bytes(self._path.absolute()), safe='')}?mode=ro&immutable=1"
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.execute("PRAGMA writable_schema = ON")  # bear with a write that is under way
            try:
                owner = database.execute("PRAGMA application_id").fetchone()[0]
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB:
                    raise
                owner = None
        if owner != _APPLICATION_ID:
            raise self._refusal("is not a cpqueens checkpoint")

    def _lock(self, run: Run) -> None:
        waiting = False
        while True:
            try:
                self._database.execute("BEGIN EXCLUSIVE")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
            if not waiting:
                run.observer.notice(f"Another run is using {self._path}; waiting for it to end.")
            waiting = True
            run.check()
        self._database.execute("PRAGMA locking_mode = EXCLUSIVE")

    def _create(self, problem: str) -> None:
        execute = self._database.execute
        with self._writing():
            execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            for statement in _TABLES:
                execute(statement)
            execute("INSERT INTO job VALUES (?, ?, '')", (problem, _fingerprint(problem)))
            self._steps.append([_addition(self.pending[0])])
            self._write_changes()

    def _read(self, problem: str, run: Run) -> None:
        execute = self._database.execute
        version = execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise self._refusal(f"has format version {version}, which needs a newer cpqueens")
        jobs = execute("SELECT problem, fingerprint, checksum FROM job").fetchall()
        is_whole = execute("PRAGMA integrity_check").fetchall() == [("ok",)] and len(jobs) == 1
        if not is_whole or version < 1 or _fingerprint(str(jobs[0][0])) != jobs[0][1]:
            raise self._refusal("is damaged")
        if jobs[0][0] != problem and _migrated(jobs[0][0]) != problem:
            raise self._refusal(f"belongs to another problem, {shorten(jobs[0][0], 100)}")
        unfinished = []
        rows = execute("SELECT placed, weight, share, count FROM pieces ORDER BY rowid")
        for placed, weight, share, count in rows:
            run.check()
            self._checksum += _digest(placed, weight, count)
            kinds = (placed, str), (weight, int), (share, float), (count, int | None)
            if not all(isinstance(value, kind) for value, kind in kinds) or not 0 <= share <= 1:
                raise self._refusal("is damaged")
            if count is None:
                unfinished.append((placed, weight, share))
            else:
                super().finish(Subproblem((), weight, share), count)
        if self._checksum_text() != jobs[0][2]:
            raise self._refusal("is damaged")
        self.pending = [
            Subproblem(tuple(map(tuple, json.loads(placed))), weight, share)
            for placed, weight, share in unfinished
        ]

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"{self._path} {reason}. It was left untouched; name another file.")

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise InputError(f"cannot use the checkpoint {self._path}: {error}") from error
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise self._refusal("is damaged") from error


def description(problem: AnyProblem, counts_classes: bool) -> str:
    """What a checkpoint's subproblems count. Stored files depend on this text staying as it is."""
    placed: dict[int, int] = {}
    forbidden: set[Square] = set()
    regions = []
    for rule in problem.constraints:
        squares = sorted(set(rule.squares(problem.layout)))
        if isinstance(rule, UserRule):
            raise InputError(
                f"a checkpoint cannot be used with {rule}, because a change to Python "
                "code would go unnoticed; write the rule as an expression"
            )
        if isinstance(rule, NoQueenOn):
            forbidden.update(squares)
        elif len(squares) == 1:
            row, column = squares[0]
            if placed.setdefault(row, column) != column:
                forbidden.add((row, placed[row]))
        elif isinstance(rule, OneQueenOn):
            regions.append(squares)
    formulas = [rule for rule in problem.constraints if isinstance(rule, Formula)]
    facts = {
        "n": problem.n,
        "variant": problem.variant,
        "classes": counts_classes,
        "placed": sorted(placed.items()),
        "forbidden": sorted(forbidden),
        "regions": sorted(regions),
        "expressions": sorted(formula.text for formula in formulas),
        # Earlier releases wrapped such rows, so their counts of the same text must not be resumed.
        "rows_off_the_board": any(formula.may_leave_the_rows() for formula in formulas),
        "data": dict(sorted(problem.data.items())),
    }
    return json.dumps({key: value for key, value in facts.items() if value}, separators=(",", ":"))


def _migrated(stored: str) -> str:
    """Return a stored description with `at(-1, c)` rewritten, as it is in a problem file."""
    facts = json.loads(stored)
    if "expressions" in facts:
        n, data = facts["n"], facts.get("data", {})
        texts = [with_rows_from_the_top(text, n, n, data) for text in facts["expressions"]]
        facts["expressions"] = sorted(texts)
    return json.dumps(facts, separators=(",", ":"))


def _addition(subproblem: Subproblem) -> _Edit:
    placed = _text(subproblem)
    statement = "INSERT INTO pieces VALUES (?, ?, ?, NULL)"
    return _Edit(
        statement,
        (placed, subproblem.weight, subproblem.share),
        _digest(placed, subproblem.weight, None),
    )


def _removal(subproblem: Subproblem) -> _Edit:
    placed = _text(subproblem)
    statement = "DELETE FROM pieces WHERE placed = ? AND count IS NULL"
    return _Edit(statement, (placed,), -_digest(placed, subproblem.weight, None))


def _completion(subproblem: Subproblem, count: int) -> _Edit:
    placed = _text(subproblem)
    statement = "UPDATE pieces SET count = ? WHERE placed = ? AND count IS NULL"
    change = _digest(placed, subproblem.weight, count) - _digest(placed, subproblem.weight, None)
    return _Edit(statement, (count, placed), change)


def _text(subproblem: Subproblem) -> str:
    return json.dumps(sorted(subproblem.placed), separators=(",", ":"))


def _fingerprint(problem: str) -> str:
    return sha256(problem.encode()).hexdigest()


def _digest(placed: str, weight: int, count: int | None) -> int:
    """The checksum is the sum of these, so a changed, lost or added row shows."""
    row = f"{placed} {weight} {'' if count is None else count}"
    return int.from_bytes(sha256(row.encode()).digest()[:8])
