"""The `heatmap` command."""

from typing import Annotated

from cp_queens.cli.options import OutputOption, ProblemArgument, SearchOptions, format_option
from cp_queens.cli.output import pick_format
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.cli.runner import Format, as_json, run_task
from cp_queens.observer import Observer
from cp_queens.render import sheets, svg
from cp_queens.render.heat import heat_picture, heat_table
from cp_queens.tasks.heatmap import Heatmap, heatmap

_FORMATS: dict[str, Format[Heatmap]] = {
    "table": heat_table,
    "json": as_json,
    "svg": lambda heat, screen: heat_picture(heat),
}


def heatmap_command(
    problem: ProblemArgument,
    rules: RuleOptions,
    search: SearchOptions,
    format: Annotated[str | None, format_option(_FORMATS)] = None,
    output: OutputOption = None,
) -> int:
    """Count the solutions that use each square.

    Examples:
        cpqueens heatmap 8
        cpqueens heatmap 8 -c "q[0] < q[7]"
        cpqueens heatmap 4 --piece bishop=6
        cpqueens heatmap examples/regions.txt -o hint.svg
    """
    format = pick_format(format, output, _FORMATS)
    posed = rules.problem(problem)
    if format == "svg":
        sheets.need_room(posed.layout.rows, svg.MAX_SQUARES_SIZE)

    def task(observer: Observer) -> Heatmap:
        return heatmap(
            posed,
            engine=search.engine,
            time_limit=search.time_limit,
            jobs=search.jobs,
            observer=observer,
        )

    return run_task(task, _FORMATS[format], rules.destination(output, problem))
