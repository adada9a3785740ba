"""The commands that print numbers: `count` and `heatmap`."""

from typing import Annotated

from cp_queens.cli.console import commentator, say
from cp_queens.cli.options import (
    OutputOption,
    ProblemArgument,
    Rules,
    Search,
    UniqueOption,
    format_option,
    option,
)
from cp_queens.cli.outcome import EXIT_CODES, json_line, partial, suggest_explain, summarize
from cp_queens.cli.output import pick_format
from cp_queens.errors import plural, shorten
from cp_queens.render import svg
from cp_queens.render.terminal import heat_table
from cp_queens.tasks.count import count
from cp_queens.tasks.heatmap import Heatmap, heatmap

_COUNT_FORMATS = ("text", "json")
_HEATMAP_FORMATS = ("table", "json", "svg")


def count_command(
    problem: ProblemArgument,
    rules: Rules,
    search: Search,
    unique: UniqueOption = False,
    checkpoint: Annotated[
        str | None, option(metavar="FILE", help="Record finished work here, and resume from it.")
    ] = None,
    scheduler: Annotated[
        str | None, option(metavar="ADDRESS", help="Count on the Dask cluster at tcp://HOST:PORT.")
    ] = None,
    format: Annotated[str | None, format_option(_COUNT_FORMATS)] = None,
    output: OutputOption = None,
) -> int:
    """Count the solutions. Prints no number unless the count is complete.

    Examples:
        cpqueens count 16
        cpqueens count 13 --variant toroidal --unique
        cpqueens count 20 --checkpoint twenty.db
    """
    format = pick_format(format, output, _COUNT_FORMATS)
    posed = rules.problem(problem)
    with rules.destination(output, problem, checkpoint) as out, commentator.searching():
        total = count(
            posed, unique=unique, checkpoint=checkpoint, scheduler=scheduler, **vars(search)
        )
        if format == "json":
            answer = {"n": posed.n, "engine": total.engine, "status": total.status}
            out.write(json_line(answer | {"count": total.lower_bound, "stats": total.stats}))
        elif total.status == "complete":
            out.write(f"{total.value}\n")
    found = plural(total.lower_bound, "solution") + " up to symmetry" * unique
    if total.status == "complete":
        summarize(found if total.value else "There is no solution", total.engine, total.stats)
    else:
        summarize(partial(total.status, f"at least {found}"), total.engine, total.stats)
        if checkpoint:
            say(f"The same command resumes from {checkpoint}.")
    return EXIT_CODES[total.status]


def heatmap_command(
    problem: ProblemArgument,
    rules: Rules,
    search: Search,
    format: Annotated[str | None, format_option(_HEATMAP_FORMATS)] = None,
    output: OutputOption = None,
) -> int:
    """Count the solutions that use each square.

    Examples:
        cpqueens heatmap 8
        cpqueens heatmap examples/regions.txt -o hint.svg
    """
    format = pick_format(format, output, _HEATMAP_FORMATS)
    posed = rules.problem(problem)
    if format == "svg":
        svg.need_room(posed.n, svg.MAX_SQUARES_SIZE)
    with rules.destination(output, problem) as out, commentator.searching():
        heat = heatmap(posed, **vars(search))
        total = heat.count if heat.status == "complete" else None
        found = plural(heat.count, "solution")
        finding = partial(heat.status, f"{found} so far") if total is None else found
        finding = "There is no solution" if total == 0 else finding
        if format == "json":
            out.write(json_line(vars(heat)))
        elif format == "svg":
            key = ["A ring marks a forced square, and × an impossible one."] * bool(total)
            out.write(svg.heat_picture(heat.squares, total, [finding, *key]))
        else:
            out.write(heat_table(heat.squares, total, out.screen))
    summarize(finding, heat.engine, heat.stats)
    if total:
        say(_hints(heat))
    elif total == 0:
        suggest_explain(posed)
    return EXIT_CODES[heat.status]


def _hints(heat: Heatmap) -> str:
    forced = [
        f"{r},{row.index(heat.count)}" for r, row in enumerate(heat.squares) if heat.count in row
    ]
    impossible = sum(row.count(0) for row in heat.squares)
    listed = shorten(" ".join(forced), 200) or "none"
    return f"Forced squares: {listed}. Impossible squares: {impossible:,}."
