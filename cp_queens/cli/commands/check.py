"""The `check` command."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated, Any

import typer

from cp_queens.checker import checker_of
from cp_queens.checker.base import BaseChecker, Violations
from cp_queens.cli.console import say
from cp_queens.cli.options import (
    OutputOption,
    TimeLimitOption,
    format_option,
    option,
)
from cp_queens.cli.output import pick_format
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.cli.runner import DISAGREEMENT, EXIT_CODES
from cp_queens.errors import InputError, one_of, plural, shorten
from cp_queens.formats.board_file import READERS, BoardFile, Expected, open_boards
from cp_queens.formats.load import INPUT_FORMATS
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.layout import Layout
from cp_queens.problems.position import Placements
from cp_queens.problems.problem import AnyProblem
from cp_queens.search.run.run import Ending, Run, Status
from cp_queens.tasks.check import failures, solutions_among
from cp_queens.tasks.marking import MAX_EXAMPLES, Marking
from cp_queens.threads import thread_count

_FORMATS = ("text", "json")
_KEPT_IN_MEMORY = 2**22


def check_command(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A file of boards, or - for standard input.")
    ],
    rules: RuleOptions,
    problem: Annotated[
        str | None,
        option(
            "--problem",
            metavar="PROBLEM",
            help="The size or the problem file that they must solve.",
        ),
    ] = None,
    complete: Annotated[
        bool, option("--complete", help="Want every solution exactly once.")
    ] = False,
    unique: Annotated[
        bool, option("--unique", help="Count rotations and reflections as repeats.")
    ] = False,
    time_limit: TimeLimitOption = None,
    format: Annotated[str | None, format_option(_FORMATS)] = None,
    output: OutputOption = None,
) -> int:
    """Verify the boards in a file, and report every violation.

    Examples:
        cpqueens solve 8 | cpqueens check -
        cpqueens check boards.txt --complete
        cpqueens check answer.txt --problem examples/regions.txt
    """
    format = pick_format(format, output, _FORMATS)
    if file == problem == "-":
        raise InputError("the boards and the problem cannot both come from standard input")
    input_format, rules = _split_input_formats(rules, has_problem=problem is not None)
    posed = None if problem is None else rules.problem(problem)

    @lru_cache(64)
    def checker_for(rows: int, columns: int) -> BaseChecker:
        return checker_of(posed or rules.of_size(rows, None if rows == columns else columns))

    if time_limit is not None and not complete:
        say("--time-limit has no effect without --complete, as nothing is searched.")
    markings: dict[tuple[int, int], Marking] = {}

    def marking_for(checker: BaseChecker) -> Marking:
        shape = checker.problem.layout.rows, checker.problem.layout.columns
        return markings.get(shape) or markings.setdefault(shape, Marking(checker, unique=unique))

    # The report waits until the whole file is read, so that a bad line leaves no part of one.
    with (
        rules.destination(output, file, problem) as out,
        open_boards(file, _expected(posed, rules), input_format) as boards,
        SpooledTemporaryFile(_KEPT_IN_MEMORY) as report,
    ):
        total, bad = _write_report(
            boards, checker_for, marking_for, report, as_json=format == "json"
        )
        for remark in boards.context.remarks:
            say(remark)
        walls = posed.layout.walls if posed else rules.setup.walls
        if bad and boards.context.shows_walls and not walls:
            say("A # was read as an empty square. If it is a wall, give it with --wall.")
        marks = _Marks(list(markings.values()))
        if complete:
            with out.commentator.searching() as observer:
                marks.find_missing(Run(time_limit, observer, "looking for missing boards"))
        elif marks.repeated:
            say(f"{marks.repeated:,} of them repeat an earlier one; --complete names them.")
        is_wrong = bool(bad or (complete and (marks.missing or marks.repeated)))
        verdict = (
            f"{bad:,} of {plural(total, 'board')} failed."
            if bad
            else f"{plural(total, 'valid board')}."
        )
        if format == "json":
            keys = {"valid": not bad, **(marks.keys() if complete else {}), "boards": []}
            head, tail = json.dumps(keys)[:-2], "]}\n"
        else:
            head, tail = "", marks.words(verdict) if complete else f"{verdict}\n"
        report.seek(0)
        out.write_verdict(head)
        while lines := report.read(_KEPT_IN_MEMORY) + (b"" if head else report.readline()):
            out.write_verdict(lines.decode())
        out.write_verdict(tail)
    return DISAGREEMENT if is_wrong else EXIT_CODES[marks.status]


class _Marks:
    """The markings of all the sizes in one file."""

    def __init__(self, markings: list[Marking]) -> None:
        self._markings = markings
        self.status: Status = "complete"
        self._marks = {"missing": [], "repeated": [each.repeated() for each in markings]}
        self.repeated = sum(mark.number for mark in self._marks["repeated"])
        self.missing: int | None = None

    def find_missing(self, run: Run) -> None:
        with Ending() as ending:
            self._marks["missing"] = [
                each.missing(run, thread_count(None)) for each in self._markings
            ]
            self.missing = sum(mark.number for mark in self._marks["missing"])
        self.status = ending.status

    def keys(self) -> dict[str, object]:
        examples = {
            f"{key}_examples": [layout.stated(code) for layout, code in self._examples(key)]
            for key in self._marks
        }
        return {
            "status": self.status,
            "missing": self.missing,
            "repeated": self.repeated,
            **examples,
        }

    def words(self, verdict: str) -> str:
        lines = "".join(
            f"{key.capitalize()}: {shorten(layout.text(code), 1000)}\n"
            for key in self._marks
            for layout, code in self._examples(key)
        )
        if self.missing == self.repeated == 0:
            return f"{verdict} The file has every solution exactly once.\n"
        missing = f"It is not known which are missing ({self.status})"
        missing = missing if self.missing is None else f"{plural(self.missing, 'solution')} missing"
        return f"{lines}{verdict} {missing}, and {self.repeated:,} repeated.\n"

    def _examples(self, key: str) -> list[tuple[Layout, list[int]]]:
        marked = zip(self._markings, self._marks[key], strict=False)
        return [(each.layout, code) for each, mark in marked for code in mark.examples][
            :MAX_EXAMPLES
        ]


def _split_input_formats(
    rules: RuleOptions, *, has_problem: bool
) -> tuple[str | None, RuleOptions]:
    """A name is for the boards if it can be, and otherwise for the problem."""
    choices = dict.fromkeys([*READERS, *INPUT_FORMATS])
    names = [one_of(name, choices, "input format") for name in rules.input_format or []]
    # Alone beside --problem, essence names the problem's format; a solution in it needs no name.
    is_shared = has_problem and len(names) == 1 and names[0] == "essence"
    own = next((name for name in names if name in READERS and not is_shared), None)
    if own:
        names.remove(own)
    return own, replace(rules, input_format=names)


def _expected(posed: AnyProblem | None, rules: RuleOptions) -> Expected:
    if isinstance(posed, GridProblem) and posed.pieces:
        layout = posed.layout
        may_be_empty = not layout.fewest_queens and not posed.dominate
        return Expected((posed.rows, posed.columns), posed.queens, may_be_empty, layout.groups)
    if isinstance(posed, GridProblem):
        may_be_empty = posed.queens in (0, "any") and not posed.dominate
        return Expected((posed.rows, posed.columns), posed.queens, may_be_empty)
    if posed:
        return Expected((posed.n, posed.n))
    if rules.setup.names_pieces:  # they are the same on a board of any size
        groups = replace(rules.setup, walls=()).problem(1).layout.groups
        return Expected(queens="any", groups=groups)
    return Expected(queens="any" if rules.setup.needs_a_grid else None)


def _write_report(
    boards: BoardFile,
    checker_for: Callable[[int, int], BaseChecker],
    marking_for: Callable[[BaseChecker], Marking],
    report: IO[bytes],
    *,
    as_json: bool,
) -> tuple[int, int]:
    """How many boards there are, and how many of them fail."""
    total = bad = 0
    for given in boards.placements:
        checker = checker_for(given.rows, given.columns)
        found = dict(failures(given, checker))
        marking_for(checker).add(solutions_among(given, checker, found))
        if as_json:
            text = ", " * bool(total) + json.dumps(_entries(given, found, checker.problem))[1:-1]
        else:
            has_lines = boards.context.unit == "line"
            text = "".join(
                f"Board {total + index + 1}{f' (line {given.lines[index]})' * has_lines}: {each}\n"
                for index, violations in found.items()
                for each in violations
            )
        report.write(text.encode(errors="backslashreplace"))
        total, bad = total + len(given.codes), bad + len(found)
    return total, bad


def _entries(given: Placements, found: dict[int, Violations], problem: AnyProblem) -> list[Any]:
    boards: list[dict[str, Any]]
    if isinstance(problem, GridProblem):
        if problem.pieces and not given.groups:  # plain queens, which are its one group
            given = given._replace(codes=given.by_square(), by_row=False, groups=[*problem.pieces])
        boards = [{"squares": given.stated(index)} for index in range(len(given.codes))]
    else:
        are_boards, columns = given.as_columns()
        each = iter(columns.tolist())
        boards = [{"columns": next(each) if is_one else None} for is_one in are_boards.tolist()]
        for index, board in enumerate(boards):
            board["attacking_pairs"] = found[index].attacking_pairs if index in found else 0
    for index, board in enumerate(boards):
        board["violations"] = [*map(vars, found[index])] if index in found else ()
    return boards
