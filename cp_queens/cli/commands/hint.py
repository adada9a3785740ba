"""The `hint` command."""

from typing import Annotated

from cp_queens.cli.options import (
    OutputOption,
    ProblemArgument,
    TimeLimitOption,
    format_option,
    option,
)
from cp_queens.cli.output import pick_format
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.cli.runner import Format, as_json, run_task
from cp_queens.formats.board_setup import GRID_CHOICES
from cp_queens.observer import Observer
from cp_queens.render.puzzles import hint_picture, hint_text
from cp_queens.render.terminal import PLAIN
from cp_queens.tasks.hint import Hint, hint

# A deduction reasons about squares, lines and regions alone.
REFUSED = {*GRID_CHOICES, "constraint", "model"} - {"stars"}

_FORMATS: dict[str, Format[Hint]] = {
    "text": lambda found, screen: hint_text(found, screen or PLAIN),
    "json": as_json,
    "svg": lambda found, screen: hint_picture(found),
}


def hint_command(
    problem: ProblemArgument,
    rules: RuleOptions,
    every: Annotated[bool, option("--all", help="Give every step to the end.")] = False,
    steps: Annotated[int | None, option(metavar="K", help="Give the next K steps.")] = None,
    time_limit: TimeLimitOption = None,
    format: Annotated[str | None, format_option(_FORMATS)] = None,
    output: OutputOption = None,
) -> int:
    """Give the next step of a puzzle, or point out a mistake.

    Examples:
        cpqueens hint examples/regions.txt
        cpqueens hint examples/screenshot.png
        cpqueens hint examples/regions.txt --place 0,0 --block 3,3
        cpqueens hint 8 --place d5 --place a1 --all -o steps.svg
    """
    format = pick_format(format, output, _FORMATS)
    posed = rules.problem(problem, takes_moves=True)

    def task(observer: Observer) -> Hint:
        return hint(posed, all=every, steps=steps, time_limit=time_limit, observer=observer)

    return run_task(task, _FORMATS[format], rules.destination(output, problem))
