"""The `hint` command."""

from typing import Annotated

from cp_queens.cli.console import EXIT_CODES, json_line, say, suggest_explain
from cp_queens.cli.options import (
    OutputOption,
    ProblemArgument,
    TimeLimitOption,
    format_option,
    option,
)
from cp_queens.cli.output import pick_format
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.errors import plural
from cp_queens.formats.board_setup import GRID_CHOICES
from cp_queens.render.puzzles import hint_picture, hint_text
from cp_queens.render.terminal import PLAIN
from cp_queens.render.words import duration, partial
from cp_queens.tasks.hint import Hint, hint

# A deduction reasons about squares, lines and regions alone.
REFUSED = {*GRID_CHOICES, "constraint", "model"} - {"stars"}

_FORMATS = ("text", "json", "svg")
_STEP_KEYS = ("action", "squares", "rule", "reason")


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
    with rules.destination(output, problem) as out, out.commentator.searching() as observer:
        found = hint(posed, all=every, steps=steps, time_limit=time_limit, observer=observer)
        if format == "json":
            answer = {key: value for key, value in vars(found).items() if key != "problem"}
            listed = [{key: getattr(step, key) for key in _STEP_KEYS} for step in found.steps]
            out.write(json_line(answer | {"steps": listed}))
        elif format == "svg":
            out.write(hint_picture(found))
        else:
            out.write(hint_text(found, out.screen or PLAIN))
    say(f"{_finding(found)}, after {duration(found.stats.seconds)}.")
    if found.outcome == "no_solution":
        suggest_explain(posed)
    return EXIT_CODES[found.status]


def _finding(found: Hint) -> str:
    steps = plural(len(found.steps), "step")
    if found.status != "complete":
        return partial(found.status, f"{steps} so far")
    return f"{steps} ({found.difficulty})" if found.steps else "No step to give"
