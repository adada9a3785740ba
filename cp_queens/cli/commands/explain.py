"""The `explain` command."""

from typing import Annotated, Any

from cp_queens.cli.console import EXIT_CODES, json_line, say
from cp_queens.cli.options import (
    OutputOption,
    ProblemArgument,
    TimeLimitOption,
    format_option,
)
from cp_queens.cli.output import pick_format
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.problems.position import Position
from cp_queens.render import sheets
from cp_queens.render.explanation import explanation_picture, explanation_text
from cp_queens.render.terminal import PLAIN
from cp_queens.render.words import duration, partial
from cp_queens.tasks.explain import explain

_FORMATS = ("text", "json", "svg")
_KEYS = (
    "status",
    "satisfiable",
    "conflict",
    "minimal",
    "repair",
    "board",
    "origins",
    "stats",
    "engines",
)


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
        cpqueens explain 8 --place a1 -c "q[0] == 7" -o conflict.svg
    """
    format = pick_format(format, output, _FORMATS)
    posed = rules.problem(problem)
    if format == "svg":
        sheets.need_room(posed.layout.rows, sheets.MAX_SIZE)
    with rules.destination(output, problem) as out, out.commentator.searching() as observer:
        found = explain(posed, time_limit=time_limit, observer=observer)
        if format == "json":
            answer = {**posed.layout.size_keys, **{key: getattr(found, key) for key in _KEYS}}
            board: Any = found.board and list(found.board)
            if isinstance(found.board, Position) and found.board.groups:
                board = [(*square, group) for square, group in found.board.pieces.items()]
            out.write(json_line(answer | {"board": board}))
        elif format == "svg":
            out.write(explanation_picture(found, posed))
        else:
            out.write(explanation_text(found, posed, out.screen or PLAIN))
    engines = " and ".join(found.engines) or "none"
    ending = "Explained" if found.status == "complete" else partial(found.status, "stopped")
    if found.status == "gave_up":
        ending = f"The result is partial (no engine can search on at n = {found.n:,}): stopped"
    say(f"{ending} after {duration(found.stats.seconds)}. Engine {engines}.")
    return EXIT_CODES[found.status]
