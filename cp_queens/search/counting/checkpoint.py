"""A ledger in an SQLite file, from which a count resumes. docs/long-counts.md gives the format."""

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
from cp_queens.search.counting.description import migrated
from cp_queens.search.counting.ledger import Ledger
from cp_queens.search.run.run import Run

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"CPQN")
_TABLES = (
    "CREATE TABLE job (problem TEXT NOT NULL, fingerprint TEXT NOT NULL, checksum TEXT NOT NULL)",
    "CREATE TABLE pieces (placed TEXT PRIMARY KEY, weight INTEGER NOT NULL, share REAL NOT NULL,"
    " count INTEGER)",
)


class _Edit(NamedTuple):
    """A change to one row of the table of subproblems."""

    statement: str
    values: tuple[object, ...]
    to_checksum: int  # what it adds to the checksum


class Checkpoint(Ledger):
    """A ledger that saves its changes to a file, and starts from that file if it exists.

    The file lists the unfinished subproblems too, so it does not matter how the engine that resumes
    it would split. A run keeps the file locked, and another run waits its turn.
    """

    is_stored = True
    seconds_between_saves = 0.5

    def __init__(self, path: Path, problem: str, run: Run) -> None:
        """Open or create the file. `problem` is the `description` of what is counted."""
        super().__init__()
        self._path = path
        # The edits of one change are appended at once, so that Ctrl-C can never leave half of it.
        self._unsaved: list[list[_Edit]] = []
        self._checksum = 0
        self._is_up_to_date = True  # whether the file has all that was taken from `_unsaved`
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
            self._unsaved.append([_removal(subproblem), *map(_addition, parts)])

    def finish(self, subproblem: Subproblem, count: int) -> None:
        super().finish(subproblem, count)
        self._unsaved.append([_completion(subproblem, count)])

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= self.seconds_between_saves:
            self._save()

    def close(self) -> None:
        try:
            if self._is_up_to_date:  # or else later changes may build on those that were lost
                self._save()
        finally:
            self._database.close()

    def _save(self) -> None:
        if self._unsaved:
            with self._reporting_errors(), self._writing():
                self._database.execute("BEGIN")
                self._write_changes()
        self._saved_at = time.monotonic()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Commit at the end. If that is not reached, SQLite undoes the whole transaction."""
        self._is_up_to_date = False
        try:
            yield
            self._database.execute("COMMIT")
        except sqlite3.OperationalError as error:
            raise InputError(
                f"a write to the checkpoint {self._path} failed ({error}). What it had saved is "
                "safe: once it can be written to, the same command resumes the count."
            ) from error
        self._is_up_to_date = True

    def _write_changes(self) -> None:
        changes = self._unsaved
        self._unsaved = []
        for edit in chain.from_iterable(changes):
            if self._database.execute(edit.statement, edit.values).rowcount != 1:
                raise self._refusal("was changed by another program")
            self._checksum += edit.to_checksum
        self._database.execute("UPDATE job SET checksum = ?", (self._checksum_text(),))

    def _checksum_text(self) -> str:
        return f"{self._checksum % 2**64:016x}"

    def _check_header(self) -> None:
        """Refuse a file that is neither empty nor a checkpoint, without changing it.

        It is opened as immutable, since opening another program's database can change it. It is
        read through SQLite, since closing it in any other way drops this process's locks on it.
        """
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
        """Wait until no other run has the file, and keep it locked until it is closed."""
        has_told = False
        while True:
            try:
                self._database.execute("BEGIN EXCLUSIVE")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
            if not has_told:
                run.observer.notice(f"Another run is using {self._path}; waiting for it to end.")
                has_told = True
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
            self._unsaved.append([_addition(self.pending[0])])
            self._write_changes()

    def _read(self, problem: str, run: Run) -> None:
        """Take up the count where the file leaves it."""
        stored_checksum = self._read_job(problem)
        unfinished = []
        rows = self._database.execute(
            "SELECT placed, weight, share, count FROM pieces ORDER BY rowid"
        )
        for placed, weight, share, count in rows:
            run.check()
            if not _is_well_formed(placed, weight, share, count):
                raise self._refusal("is damaged")
            self._checksum += _digest(placed, weight, count)
            if count is None:
                unfinished.append((placed, weight, share))
            else:
                super().finish(Subproblem((), weight, share), count)
        if self._checksum_text() != stored_checksum:
            raise self._refusal("is damaged")
        self.pending = [
            Subproblem(tuple(map(tuple, json.loads(placed))), weight, share)
            for placed, weight, share in unfinished
        ]

    def _read_job(self, problem: str) -> object:
        """Make sure that the file is whole and is about this problem. Return its checksum."""
        execute = self._database.execute
        version = execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise self._refusal(f"has format version {version}, which needs a newer cpqueens")
        jobs = execute("SELECT problem, fingerprint, checksum FROM job").fetchall()
        is_whole = execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if not is_whole or version < 1 or len(jobs) != 1:
            raise self._refusal("is damaged")
        stored, fingerprint, checksum = jobs[0]
        if _fingerprint(str(stored)) != fingerprint:
            raise self._refusal("is damaged")
        if stored != problem and migrated(stored) != problem:
            raise self._refusal(f"belongs to another problem, {shorten(stored, 100)}")
        return checksum

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"{self._path} {reason}. It was left untouched; name another file.")

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        """Turn SQLite's errors into messages for the user."""
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise InputError(f"cannot use the checkpoint {self._path}: {error}") from error
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise self._refusal("is damaged") from error


def _is_well_formed(placed: object, weight: object, share: object, count: object) -> bool:
    """Return whether a row's values have their types, which SQLite does not ensure."""
    return (
        isinstance(placed, str)
        and isinstance(weight, int)
        and isinstance(share, float)
        and 0 <= share <= 1
        and isinstance(count, int | None)
    )


def _addition(subproblem: Subproblem) -> _Edit:
    placed = _key(subproblem)
    statement = "INSERT INTO pieces VALUES (?, ?, ?, NULL)"
    values = (placed, subproblem.weight, subproblem.share)
    return _Edit(statement, values, _digest(placed, subproblem.weight, None))


def _removal(subproblem: Subproblem) -> _Edit:
    placed = _key(subproblem)
    statement = "DELETE FROM pieces WHERE placed = ? AND count IS NULL"
    return _Edit(statement, (placed,), -_digest(placed, subproblem.weight, None))


def _completion(subproblem: Subproblem, count: int) -> _Edit:
    placed = _key(subproblem)
    statement = "UPDATE pieces SET count = ? WHERE placed = ? AND count IS NULL"
    change = _digest(placed, subproblem.weight, count) - _digest(placed, subproblem.weight, None)
    return _Edit(statement, (count, placed), change)


def _key(subproblem: Subproblem) -> str:
    """Return a subproblem's queens as the text that identifies its row."""
    return json.dumps(sorted(subproblem.placed), separators=(",", ":"))


def _fingerprint(problem: str) -> str:
    return sha256(problem.encode()).hexdigest()


def _digest(placed: str, weight: int, count: int | None) -> int:
    """Return a row's hash. The checksum is their sum, so a changed, lost or added row shows."""
    row = f"{placed} {weight} {'' if count is None else count}"
    return int.from_bytes(sha256(row.encode()).digest()[:8])
