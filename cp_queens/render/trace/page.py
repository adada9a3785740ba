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
    scene, n = Scene.of(trace.problem), trace.n
    data = {
        "n": n,
        "placed": _numbered(sorted(scene.placed), n),
        "runs": [
            {"engine": printable(run.engine), "summary": summary(run), "ending": verdict(run)}
            | (_local_run(run, trace) if isinstance(run, LocalRun) else _run(run, n))
            for run in trace.runs
        ],
    }
    return joined(
        "trace",
        _SCRIPTS,
        data,
        title=escape(title(trace.problem)),
        rules=_rules(rules_beyond_title(trace.problem)),
        queen=svg.QUEEN,
        board=svg.board(Panel(scene, scene.placed, marks=Marks(names=True))),
    )


def framed(trace: Trace) -> str:
    """For a notebook. The frame keeps the page's styles and keys to itself."""
    return (
        '<iframe title="The search, step by step" sandbox="allow-scripts" '
        f'style="width:100%;height:760px;border:0" srcdoc="{escape(page(trace))}"></iframe>'
    )


def _rules(rules: list[str]) -> str:
    state = "hidden" if not rules else "open" if sum(map(len, rules)) <= _MAX_UNFOLDED else ""
    items = "".join(f"<li>{escape(rule)}</li>" for rule in rules)
    return f'<details id="rules" {state}><summary>Rules</summary><ul>{items}</ul></details>'


def _run(run: TraceRun, n: int) -> dict[str, object]:
    nodes = []
    for node, (first, last) in zip(run.nodes, leaf_spans(run.nodes), strict=True):
        fields = {
            "parent": node.parent,
            "square": node.square[0] * n + node.square[1],
            "outcome": node.outcome,
            "first": first,
            "last": last,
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


def _local_run(run: LocalRun, trace: Trace) -> dict[str, object]:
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
