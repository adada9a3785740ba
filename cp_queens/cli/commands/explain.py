"""The `explain` command."""

from typing import Annotated

from cp_queens.cli.options import OutputOption, ProblemArgument, TimeLimitOption, format_option
from cp_queens.cli.output import pick_format
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.cli.runner import Format, as_json, run_task
from cp_queens.observer import Observer
from cp_queens.render import sheets
from cp_queens.render.explanation import explanation_picture, explanation_text
from cp_queens.render.terminal import PLAIN, Screen
from cp_queens.tasks.explain import Explanation, explain


def _as_text(found: Explanation, screen: Screen | None) -> str:
    assert found.problem
    return explanation_text(found, found.problem, screen or PLAIN)


def _as_svg(found: Explanation, screen: Screen | None) -> str:
    assert found.problem
    return explanation_picture(found, found.problem)


_FORMATS: dict[str, Format[Explanation]] = {"text": _as_text, "json": as_json, "svg": _as_svg}


def explain_command(
    problem: ProblemArgument,
    rules: RuleOptions,
    time_limit: TimeLimitOption = None,
    format: Annotated[str | None, format_option(_FORMATS)] = None,
    output: OutputOption = None,
) -> int:
    """Say why there is no solution, and what to give up to get one.

    Examples:
        cpqueens explain 8 --place 0,0 --place 1,2 --place 7,3
        cpqueens explain 3 --piece king=4 --block 0,0
        cpqueens explain 8 --place a1 -c "q[0] == 7" -o conflict.svg
    """
    format = pick_format(format, output, _FORMATS)
    posed = rules.problem(problem)
    if format == "svg":
        sheets.need_room(posed.layout.rows, sheets.MAX_SIZE)

    def task(observer: Observer) -> Explanation:
        return explain(posed, time_limit=time_limit, observer=observer)

    return run_task(task, _FORMATS[format], rules.destination(output, problem))
