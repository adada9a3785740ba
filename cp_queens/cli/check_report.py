"""The output of `check`: the violations of each board, and then a verdict on the whole file."""

import json
from tempfile import SpooledTemporaryFile
from typing import Any

from cp_queens.checker.base import Violations
from cp_queens.cli.output import Output
from cp_queens.errors import plural
from cp_queens.numerals import json_text
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.position import Placements
from cp_queens.problems.problem import AnyProblem
from cp_queens.tasks.marking import Completeness

_KEPT_IN_MEMORY = 2**22  # bytes


class CheckReport:
    """Collects what is wrong with a file's boards, as text or as JSON.

    It waits in a temporary file until all boards are read, so that a line which cannot be read
    leaves no part of a report behind.
    """

    def __init__(self, *, as_json: bool) -> None:
        self._as_json = as_json
        self._spool = SpooledTemporaryFile(_KEPT_IN_MEMORY)  # noqa: SIM115 (see `close`)
        self.boards = 0
        self.failed = 0

    def close(self) -> None:
        self._spool.close()

    def add(
        self,
        given: Placements,
        failures: dict[int, Violations],
        problem: AnyProblem,
        *,
        has_lines: bool,
    ) -> None:
        """Add some boards, with the violations of those that fail, by their index among them."""
        if self._as_json:
            text = json.dumps(_entries(given, failures, problem))[1:-1]  # without the brackets
            if self.boards:
                text = f", {text}"
        else:
            text = self._lines(given, failures, has_lines)
        self._spool.write(text.encode(errors="backslashreplace"))
        self.boards += len(given.codes)
        self.failed += len(failures)

    def write(self, out: Output, completeness: Completeness | None) -> None:
        """Write the whole report, with the findings of `--complete` if that was given."""
        if self._as_json:
            keys: dict[str, object] = {"valid": self.failed == 0}
            if completeness:
                keys |= completeness.json_keys()
            out.write_verdict(json_text(keys).removesuffix("}") + ', "boards": [')
            self._write_spool(out)
            out.write_verdict("]}\n")
        else:
            self._write_spool(out)
            out.write_verdict("\n".join(self._closing_lines(completeness)) + "\n")

    def _lines(self, given: Placements, failures: dict[int, Violations], has_lines: bool) -> str:
        lines = []
        for index, violations in failures.items():
            name = f"Board {self.boards + index + 1}"
            if has_lines:
                name += f" (line {given.lines[index]})"
            lines += [f"{name}: {violation}\n" for violation in violations]
        return "".join(lines)

    def _closing_lines(self, completeness: Completeness | None) -> list[str]:
        if self.failed:
            verdict = f"{self.failed:,} of {plural(self.boards, 'board')} failed."
        else:
            verdict = f"{plural(self.boards, 'valid board')}."
        if completeness is None:
            return [verdict]
        return [*completeness.example_lines(), f"{verdict} {completeness.verdict()}"]

    def _write_spool(self, out: Output) -> None:
        self._spool.seek(0)
        while chunk := self._spool.read(_KEPT_IN_MEMORY):
            if not self._as_json:  # which is ASCII, and can be cut anywhere
                chunk += self._spool.readline()
            out.write_verdict(chunk.decode())


def _entries(
    given: Placements, failures: dict[int, Violations], problem: AnyProblem
) -> list[dict[str, Any]]:
    """Return the JSON object of each board."""
    if isinstance(problem, GridProblem):
        entries = _entries_with_squares(given)
    else:
        entries = _entries_with_columns(given, failures)
    for index, entry in enumerate(entries):
        entry["violations"] = ()
        if index in failures:
            entry["violations"] = [
                {"constraint": each.constraint, "squares": each.squares} for each in failures[index]
            ]
    return entries


def _entries_with_squares(given: Placements) -> list[dict[str, Any]]:
    return [{"squares": given.stated(index)} for index in range(len(given.codes))]


def _entries_with_columns(
    given: Placements, failures: dict[int, Violations]
) -> list[dict[str, Any]]:
    """Return the JSON objects. Only a board with one queen in each row gets its columns."""
    are_boards, columns = given.as_columns()
    boards = iter(columns.tolist())
    return [
        {
            "columns": next(boards) if is_board else None,
            "attacking_pairs": failures[index].attacking_pairs if index in failures else 0,
        }
        for index, is_board in enumerate(are_boards.tolist())
    ]
