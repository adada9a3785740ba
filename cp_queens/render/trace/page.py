"""The interactive page: the files beside this one and a trace's data, joined into one file."""

from collections.abc import Iterable
from html import escape

from cp_queens.engines import catalog
from cp_queens.errors import printable
from cp_queens.problems.board import Square, spaced
from cp_queens.render import svg
from cp_queens.render.scene import Marks, Panel, Scene
from cp_queens.render.trace.moves import accounts, landscape_of
from cp_queens.render.trace.text import rules_beyond_title, title
from cp_queens.render.trace.tree import leaf_spans
from cp_queens.render.webpage import joined
from cp_queens.search.recording import LocalRun, TraceRun, is_sideways
from cp_queens.tasks.trace import Trace, objective_note
from cp_queens.tasks.trace_summary import summary, verdict

_SCRIPTS = ("elements.js", "search.js", "board.js", "tree.js", "panel.js", "local.js", "player.js")
_MAX_UNFOLDED = 600  # characters of rules
# The moves whose cost a local search looks at in one step, which the page writes on the board.
_MOVES_WEIGHED = {"climb": "all", "min-conflicts": "row", "anneal": "one"}


def page(trace: Trace) -> str:
    """Return the page of a trace, as one file."""
    scene = Scene.of(trace.problem)
    data = {
        "n": trace.n,
        "placed": _numbered(sorted(scene.placed), trace.n),
        "runs": [_stored_run(run, trace) for run in trace.runs],
    }
    return joined(
        "trace",
        _SCRIPTS,
        data,
        title=escape(title(trace.problem)),
        rules=_list_of_rules(rules_beyond_title(trace.problem)),
        objective=escape(objective_note(trace.problem) or ""),
        queen=svg.QUEEN,
        board=svg.board(Panel(scene, scene.placed, marks=Marks(names=True))),
    )


def framed(trace: Trace) -> str:
    """Return the page in a frame, which keeps its styles and keys apart from a notebook's."""
    return (
        '<iframe title="The search, step by step" sandbox="allow-scripts" '
        f'style="width:100%;height:760px;border:0" srcdoc="{escape(page(trace))}"></iframe>'
    )


def _list_of_rules(rules: list[str]) -> str:
    """Return the rules as HTML. A long list starts folded."""
    state = "open" if sum(map(len, rules)) <= _MAX_UNFOLDED else ""
    if not rules:
        state = "hidden"
    items = "".join(f"<li>{escape(rule)}</li>" for rule in rules)
    return f'<details id="rules" {state}><summary>Rules</summary><ul>{items}</ul></details>'


def _stored_run(run: TraceRun | LocalRun, trace: Trace) -> dict[str, object]:
    """Return what the scripts get of one engine's run."""
    words = {"engine": printable(run.engine), "summary": summary(run), "ending": verdict(run)}
    if isinstance(run, LocalRun):
        return {**words, **_local_search(run, trace)}
    return {**words, **_tree_search(run, trace.n)}


def _tree_search(run: TraceRun, n: int) -> dict[str, object]:
    nodes = []
    for node, span in zip(run.nodes, leaf_spans(run.nodes), strict=True):
        fields = {
            "parent": node.parent,
            "square": node.square[0] * n + node.square[1],
            "outcome": node.outcome,
            "first": span.first,
            "last": span.last,
            "removed": _numbered(node.removed, n),
            "counted": _numbered(node.counted, n),
            "culprits": _numbered(node.culprits, n),
            "clashes": [_numbered(pair, n) for pair in node.clashes],
            "reason": node.reason and printable(node.reason.removesuffix(f": {node.details}")),
            "details": node.details and printable(node.details),
            "note": node.note and printable(node.note),
            "checks": node.checks,
        }
        nodes.append({key: value for key, value in fields.items() if value not in (None, [])})
    return {
        "rootChecks": run.root_checks,
        "rootNote": run.root_note and printable(run.root_note),
        "rootFailure": run.root_failure and printable(run.root_failure),
        "hasChecks": "checks" in run.stats,
        "open": _numbered(run.open_squares, n),
        "solutions": [spaced(board.columns) for board in run.solutions],
        "nodes": nodes,
    }


def _local_search(run: LocalRun, trace: Trace) -> dict[str, object]:
    """Return the steps of a local search.

    The cost of every move at every step would be too much to store, so the page gets the `reach`
    of a queen and the `columns` of each row, from which it works them out.
    """
    space = landscape_of(trace.problem)
    steps = []
    for index, (step, account) in enumerate(zip(run.steps, accounts(run, space), strict=True)):
        fields = {
            "board": step.board,
            "cost": step.cost,
            "move": account.move,
            "why": account.why,
            "tried": step.tried.row * trace.n + step.tried.column if step.tried else None,
            "isStart": step.is_start,
            "isSideways": index > 0 and is_sideways(run.steps[index - 1], step),
            "isRepeat": step.cost == 0 and not step.is_new_solution,
        }
        steps.append({key: value for key, value in fields.items() if value is not False})
    return {
        "steps": steps,
        "unit": catalog.node_of(run.engine),
        "weighs": _MOVES_WEIGHED.get(catalog.engine(run.engine).key),
        "reach": [sorted(space.reach[down]) for down in space.rows],
        "columns": space.columns,
    }


def _numbered(squares: Iterable[Square], n: int) -> list[int]:
    return [row * n + column for row, column in squares]
