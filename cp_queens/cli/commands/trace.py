"""The `trace` command."""

from collections.abc import Callable
from typing import Annotated

from cp_queens.cli.console import EXIT_CODES, json_line, say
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
from cp_queens.formats.board_setup import GRID_CHOICES
from cp_queens.render.trace.text import summary
from cp_queens.search.recording import LocalRun, TraceRun
from cp_queens.tasks.trace import (
    DEFAULT_ENGINES,
    DEFAULT_MAX_NODES,
    TRACEABLE,
    Trace,
    trace,
)

REFUSED = GRID_CHOICES  # a trace branches on rows, each of which has one queen

_NODE_KEYS = ("id", "parent", "square", "outcome", "removed", "reason")


def _search(run: TraceRun | LocalRun) -> dict[str, object]:
    if isinstance(run, LocalRun):
        return {"steps": [{"board": step.board, "cost": step.cost} for step in run.steps]}
    nodes = [{key: getattr(node, key) for key in _NODE_KEYS} for node in run.nodes]
    return {"open_squares": run.open_squares, "nodes": nodes}


def _as_json(traced: Trace) -> str:
    runs = [
        {
            "engine": run.engine,
            "status": run.status,
            "stats": run.stats,
            "solutions": [board.columns for board in run.solutions],
            **_search(run),
        }
        for run in traced.runs
    ]
    return json_line({"n": traced.n, "status": traced.status, "runs": runs})


_WRITERS: dict[str, Callable[[Trace], str]] = {
    "text": str,
    "json": _as_json,
    "svg": Trace.svg,
    "html": Trace.html,
}


def trace_command(
    problem: ProblemArgument,
    rules: RuleOptions,
    engines: Annotated[
        str,
        option(
            metavar="LIST",
            help=f"Some of {', '.join(TRACEABLE)}, or all; {DEFAULT_ENGINES} by default. "
            "Settings follow a name as :KEY=VALUE.",
        ),
    ] = DEFAULT_ENGINES,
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
    format: Annotated[str | None, format_option(tuple(_WRITERS))] = None,
    output: OutputOption = None,
) -> int:
    """Show a search step by step: as a log, a tree, or a page to play.

    Examples:
        cpqueens trace 4
        cpqueens trace 8 -o search.html
        cpqueens trace 6 --engines csp:propagate=none,csp,csp:propagate=arc -o trees.svg
        cpqueens trace 8 --engines climb,climb:sideways=100 --seed 3 -o climbing.html
    """
    write = _WRITERS[pick_format(format, output, tuple(_WRITERS)) or "text"]
    posed = rules.problem(problem)
    with rules.destination(output, problem) as out, out.commentator.searching() as observer:
        traced = trace(
            posed,
            engines=engines,
            limit=limit,
            max_nodes=max_nodes,
            order=order,
            seed=seed,
            time_limit=time_limit,
            observer=observer,
        )
        out.write(write(traced))
    for run in traced.runs:
        say(f"Engine {run.engine}: {summary(run)}")
    if any(run.status == "limit" and run.is_out_of_nodes for run in traced.runs):
        say("To see more of the search, raise --max-nodes.")
    return EXIT_CODES[traced.status]
