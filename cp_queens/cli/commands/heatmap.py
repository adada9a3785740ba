"""The `heatmap` command."""

from typing import Annotated

from cp_queens.cli.console import EXIT_CODES, json_line, say, suggest_explain, summarize
from cp_queens.cli.options import (
    OutputOption,
    ProblemArgument,
    SearchOptions,
    format_option,
)
from cp_queens.cli.output import pick_format
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.render import sheets, svg, words
from cp_queens.render.heat import heat_picture, heat_table
from cp_queens.tasks.heatmap import heatmap

_FORMATS = ("table", "json", "svg")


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
        cpqueens heatmap examples/regions.txt -o hint.svg
    """
    format = pick_format(format, output, _FORMATS)
    posed = rules.problem(problem)
    if format == "svg":
        sheets.need_room(posed.layout.rows, svg.MAX_SQUARES_SIZE)
    with rules.destination(output, problem) as out, out.commentator.searching() as observer:
        heat = heatmap(posed, observer=observer, **vars(search))
        if format == "json":
            answer = {key: value for key, value in vars(heat).items() if key != "n"}
            out.write(json_line({**posed.layout.size_keys, **answer}))
        elif format == "svg":
            out.write(heat_picture(heat))
        else:
            out.write(heat_table(heat, out.screen))
    summarize(words.heat_finding(heat), heat.engine, heat.stats)
    if heat.status == "complete" and heat.count:
        say(words.forced_and_impossible(heat))
    elif heat.status == "complete":
        suggest_explain(posed)
    return EXIT_CODES[heat.status]
