"""The `trace` command."""

from typing import Annotated

from cp_queens.cli.options import (
    SEARCH,
    OutputOption,
    ProblemArgument,
    SeedOption,
    TimeLimitOption,
    format_option,
    option,
)
from cp_queens.cli.output import pick_format
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.cli.runner import Format, as_json, run_task
from cp_queens.engines.catalog import TRACED_BY_DEFAULT
from cp_queens.formats.board_setup import GRID_CHOICES
from cp_queens.observer import Observer
from cp_queens.tasks.trace import DEFAULT_MAX_NODES, Trace, trace, traceable_engines

REFUSED = GRID_CHOICES  # a trace branches on rows, each of which has one queen

_FORMATS: dict[str, Format[Trace]] = {
    "text": lambda traced, screen: str(traced),
    "json": as_json,
    "svg": lambda traced, screen: traced.svg(),
    "html": lambda traced, screen: traced.html(),
}


def trace_command(
    problem: ProblemArgument,
    rules: RuleOptions,
    engines: Annotated[
        str,
        option(
            metavar="LIST",
            help=f"Some of {', '.join(traceable_engines())}, or all; "
            f"{TRACED_BY_DEFAULT} by default. Settings follow a name as :KEY=VALUE.",
        ),
    ] = TRACED_BY_DEFAULT,
    limit: Annotated[int | None, option(metavar="K", help="Stop each engine at K boards.")] = None,
    max_nodes: Annotated[
        int, option(metavar="N", help=f"Stop each after N nodes; {DEFAULT_MAX_NODES:,} by default.")
    ] = DEFAULT_MAX_NODES,
    order: Annotated[
        str | None,
        option(
            metavar="sorted|found", help="With found, backtrack chooses its rows.", section=SEARCH
        ),
    ] = None,
    seed: SeedOption = None,
    time_limit: TimeLimitOption = None,
    format: Annotated[str | None, format_option(_FORMATS)] = None,
    output: OutputOption = None,
) -> int:
    """Show a search step by step: as a log, a tree, or a page to play.

    Examples:
        cpqueens trace 4
        cpqueens trace 6 -c "q[0] < q[5]" --limit 1
        cpqueens trace 8 -o search.html
        cpqueens trace 6 --engines csp,csp:propagate=arc -o trees.svg
        cpqueens trace 8 --engines climb,climb:sideways=100 --seed 3 -o climb.html
    """
    format = pick_format(format, output, _FORMATS)
    posed = rules.problem(problem)

    def task(observer: Observer) -> Trace:
        return trace(
            posed,
            engines=engines,
            limit=limit,
            max_nodes=max_nodes,
            order=order,
            seed=seed,
            time_limit=time_limit,
            observer=observer,
        )

    return run_task(task, _FORMATS[format], rules.destination(output, problem))
