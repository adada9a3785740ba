"""The `check` command."""

from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated

import typer

from cp_queens.checker import checker_of
from cp_queens.checker.base import BaseChecker
from cp_queens.cli.check_report import CheckReport
from cp_queens.cli.console import say
from cp_queens.cli.options import OutputOption, TimeLimitOption, format_option, option
from cp_queens.cli.output import pick_format
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.cli.runner import DISAGREEMENT, EXIT_CODES
from cp_queens.errors import InputError, one_of
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.problem import AnyProblem
from cp_queens.search.run.run import Run
from cp_queens.tasks.check import failures, solutions_among
from cp_queens.tasks.marking import Completeness, Marking

# The readers are imported inside the functions, so that other commands start without them.
if TYPE_CHECKING:
    from cp_queens.formats.board_file import BoardFile, Expected

_FORMATS = ("text", "json")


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
        cpqueens check boards.txt -c "q[0] < q[7]"
        cpqueens check boards.txt --problem 4 --piece king=4
        cpqueens check answer.txt --problem examples/regions.txt
    """
    from cp_queens.formats.board_file import open_boards

    format = pick_format(format, output, _FORMATS)
    if file == problem == "-":
        raise InputError("the boards and the problem cannot both come from standard input")
    input_format, rules = _split_input_formats(rules, has_problem=problem is not None)
    posed = None if problem is None else rules.problem(problem)
    if time_limit is not None and not complete:
        say("--time-limit has no effect without --complete, as nothing is searched.")

    with (
        rules.destination(output, file, problem) as out,
        open_boards(file, _expected(posed, rules), input_format) as boards,
        closing(CheckReport(as_json=format == "json")) as report,
    ):
        completeness = _check_each(boards, posed, rules, report, unique=unique)
        for remark in boards.context.remarks:
            say(remark)
        walls = posed.layout.walls if posed else rules.setup.walls
        if report.failed and boards.context.shows_walls and not walls:
            say("A # was read as an empty square. If it is a wall, give it with --wall.")
        repeats = completeness.repeated.number
        if complete:
            with out.observer.searching() as observer:
                completeness.find_missing(Run(time_limit, observer, "looking for missing boards"))
        elif repeats:
            say(f"{repeats:,} of them repeat an earlier one; --complete names them.")
        report.write(out, completeness if complete else None)
    if report.failed or (complete and completeness.is_faulty):
        return DISAGREEMENT
    return EXIT_CODES[completeness.status]


def _check_each(
    boards: "BoardFile",
    posed: AnyProblem | None,
    rules: RuleOptions,
    report: CheckReport,
    *,
    unique: bool,
) -> Completeness:
    """Add each board's violations to the report, and collect the boards that have none.

    Without a problem, each board is held against the options, on a board of its own size.
    """

    @lru_cache(64)
    def checker_for(rows: int, columns: int) -> BaseChecker:
        if posed is not None:
            return checker_of(posed)
        return checker_of(rules.of_size(rows, None if rows == columns else columns))

    markings: dict[tuple[int, int], Marking] = {}
    for given in boards.placements:
        checker = checker_for(given.rows, given.columns)
        found = dict(failures(given, checker))
        shape = (checker.problem.layout.rows, checker.problem.layout.columns)
        if shape not in markings:
            markings[shape] = Marking(checker, unique=unique)
        markings[shape].add(solutions_among(given, checker, found))
        report.add(given, found, checker.problem, has_lines=boards.context.unit == "line")
    return Completeness(markings.values())


def _split_input_formats(
    rules: RuleOptions, *, has_problem: bool
) -> tuple[str | None, RuleOptions]:
    """Return the input format of the boards, and the options with that of the problem.

    A name is for the boards if it can be, and otherwise for the problem.
    """
    if not rules.input_format:
        return None, rules
    from cp_queens.formats.board_file import READERS
    from cp_queens.formats.problem_readers import INPUT_FORMATS

    choices = dict.fromkeys([*READERS, *INPUT_FORMATS])
    names = [one_of(name, choices, "input format") for name in rules.input_format]
    # Alone beside --problem, essence names the problem's format; a solution in it needs no name.
    if has_problem and names == ["essence"]:
        return None, replace(rules, input_format=names)
    for name in names:
        if name in READERS:
            names.remove(name)
            return name, replace(rules, input_format=names)
    return None, replace(rules, input_format=names)


def _expected(posed: AnyProblem | None, rules: RuleOptions) -> "Expected":
    """Say what the boards should look like, which helps to read a file that leaves it open."""
    from cp_queens.formats.board_file import Expected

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
