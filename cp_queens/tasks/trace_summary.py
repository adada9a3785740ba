"""How the run of one engine in a trace ended, in words."""

from cp_queens.engines import catalog
from cp_queens.errors import plural
from cp_queens.search.recording import LocalRun, TraceRun

_CUT_SHORT = {
    "limit": "Stopped at the limit; there may be more.",
    "timeout": "The time limit ran out; there may be more.",
    "interrupted": "Interrupted; there may be more.",
}


def summary(run: TraceRun | LocalRun) -> str:
    """Give the totals of a run, and whatever its nodes alone do not tell."""
    if isinstance(run, LocalRun):
        return f"{_totals_of_local_search(run)} {verdict(run)}"
    totals = _totals(run)
    if run.status != "complete":
        return f"{totals} {_CUT_SHORT[run.status]}"
    if run.root_failure:
        return f"{totals} It fails before the first node. Reason: {run.root_failure}."
    if not run.nodes:
        return f"{totals} {verdict(run)}"
    return totals


def verdict(run: TraceRun | LocalRun) -> str:
    """Say in one sentence why a run ended, and what that proves."""
    if isinstance(run, LocalRun):
        return _verdict_on_local_search(run)
    return _verdict_on_tree_search(run)


def _verdict_on_local_search(run: LocalRun) -> str:
    if run.status == "gave_up":
        return f"It gave up, which proves nothing: {run.reason}."
    if run.status != "limit":
        return _CUT_SHORT[run.status]
    if run.is_out_of_nodes:
        moves = len(run.steps) - 1  # the first step is the start
        return _at_the_limit(plural(moves, "node"), "--max-nodes")
    return "Solved; there may be other solutions."


def _verdict_on_tree_search(run: TraceRun) -> str:
    found = plural(len(run.solutions), "solution")
    if run.status == "limit" and run.is_out_of_nodes:
        return _at_the_limit(plural(len(run.nodes), "node"), "--max-nodes")
    if run.status == "limit":
        return _at_the_limit(found, "--limit")
    if run.status != "complete":
        return _CUT_SHORT[run.status]
    if not run.nodes and run.solutions:
        return "Every queen is given, so there is nothing to search."
    if not run.nodes:
        return "There is no solution: the search fails before the first node."
    if not run.solutions:
        return "There is no solution: every branch fails."
    return f"All boards are found: {found}."


def _at_the_limit(limit: str, option: str) -> str:
    return f"Stopped at the limit of {limit} ({option}); there may be more."


def _totals(run: TraceRun) -> str:
    failures = sum(node.outcome == "fail" for node in run.nodes)
    counts = [plural(len(run.nodes), "node"), plural(failures, "failure")]
    if "checks" in run.stats:
        counts.append(plural(int(run.stats["checks"]), "check"))
    counts.append(plural(len(run.solutions), "solution"))
    return f"{', '.join(counts)}."


def _totals_of_local_search(run: LocalRun) -> str:
    unit = catalog.node_of(run.engine).removesuffix("s")
    effort = plural(run.stats.nodes, unit)
    if run.sideways_moves:
        effort += f" ({run.sideways_moves:,} sideways)"
    solutions = plural(len(run.solutions), "solution")
    if run.starts <= 1:
        return f"{effort}, {solutions}."
    effort += f" from {run.starts:,} starts"
    if not run.successes:
        return f"{effort}, {solutions}."
    successes = "1 success" if run.successes == 1 else f"{run.successes:,} successes"
    if repeats := run.successes - len(run.solutions):
        solutions += f" and {plural(repeats, 'repeat')}"
    each = run.stats.nodes / run.successes
    return f"{effort}, {successes} ({solutions}): {each:,.1f} {unit}s a success."
