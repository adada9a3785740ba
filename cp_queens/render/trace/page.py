"""The interactive page: the files beside this one and a trace's data, joined into one file."""

from collections.abc import Iterable
from html import escape

from cp_queens.engines import catalog
from cp_queens.engines.textbook.landscape import Landscape
from cp_queens.errors import printable
from cp_queens.model.passes import simplified
from cp_queens.problems.board import Square, spaced
from cp_queens.render import svg
from cp_queens.render.scene import Marks, Panel, Scene
from cp_queens.render.trace.text import moves, rules_beyond_title, title
from cp_queens.render.trace.tree import leaf_spans
from cp_queens.render.webpage import joined
from cp_queens.search.recording import LocalRun, TraceRun
from cp_queens.tasks.trace import Trace
from cp_queens.tasks.trace_summary import summary, verdict

_SCRIPTS = ("elements.js", "search.js", "board.js", "tree.js", "panel.js", "local.js", "player.js")
_MAX_UNFOLDED = 600  # characters of rules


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
            "reason": node.reason and printable(node.reason),
            "note": node.note and printable(node.note),
            "checks": node.checks,
        }
        nodes.append({key: value for key, value in fields.items() if value not in (None, [])})
    return {
        "rootChecks": run.root_checks,
        "rootFailure": run.root_failure and printable(run.root_failure),
        "hasChecks": "checks" in run.stats,
        "open": _numbered(run.open_squares, n),
        "solutions": [spaced(board.columns) for board in run.solutions],
        "nodes": nodes,
    }


def _local_search(run: LocalRun, trace: Trace) -> dict[str, object]:
    """The tables of `climb` would be too many to store, so the page gets what they come from."""
    space = Landscape(simplified(trace.problem))
    return {
        "steps": [
            {"board": step.board, "cost": step.cost, "isStart": step.is_start, "move": move}
            for step, move in zip(run.steps, moves(run), strict=True)
        ],
        "unit": catalog.node_of(run.engine),
        "reach": [sorted(space.reach[down]) for down in space.rows],
        "columns": space.columns if catalog.engine(run.engine).key == "climb" else None,
    }


def _numbered(squares: Iterable[Square], n: int) -> list[int]:
    return [row * n + column for row, column in squares]
