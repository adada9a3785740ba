"""A trace as SVG: trees, where each outcome has a shape as well as a colour, and cost curves."""

import textwrap
from typing import NamedTuple

from cp_queens.engines.failures import named
from cp_queens.render.colours import BLOCKED, INK
from cp_queens.render.svg import escaped
from cp_queens.render.trace.text import rules_beyond_title, title
from cp_queens.search.recording import LocalRun, TraceNode, TraceRun
from cp_queens.tasks.trace import Trace, objective_note
from cp_queens.tasks.trace_summary import summary

_WIDTH = 1280  # of a slide
_MARGIN = 32
_HEIGHT = 440  # that the drawings share
_HEADING = 60
_RADIUS = 19.0
_LEAST_LABELLED_RADIUS = 8.0
_FILLS = {"open": "#ffffff", "fail": BLOCKED, "solution": "#17703a"}


class LeafSpan(NamedTuple):
    """The first and the last leaf under a node, with the leaves numbered from the left."""

    first: int
    last: int


class _Scale(NamedTuple):
    """The distances in the drawing of a tree."""

    across: float  # from leaf to leaf
    down: float  # from level to level
    radius: float

    @staticmethod
    def to_fit(leaves: int, levels: int, width: float, height: float) -> "_Scale":
        """Keep a tree to the width. It may go past the height, if its labels need the room."""
        across = min(width / leaves, 5 * _RADIUS)
        down = min(height / max(1, levels), 90)
        radius = min(_RADIUS, across / 2.3, max(_LEAST_LABELLED_RADIUS + 4, down / 2.6))
        return _Scale(across, max(down, 2.6 * radius, 10), radius)


class _Drawing(NamedTuple):
    markup: str
    height: float  # under the heading


def leaf_spans(nodes: list[TraceNode]) -> list[LeafSpan]:
    """Return the span of each node. They come in depth-first order."""
    first = []
    leaf = 0
    for node in nodes:
        if node.id > 0 and node.parent != node.id - 1:  # so the node before it was a leaf
            leaf += 1
        first.append(leaf)
    last = first.copy()
    for node in reversed(nodes):
        if node.parent is not None:
            last[node.parent] = max(last[node.parent], last[node.id])
    return list(map(LeafSpan, first, last))


def _leaves(spans: list[LeafSpan]) -> int:
    return spans[-1].last + 1 if spans else 1


def picture(trace: Trace) -> str:
    """Draw each engine's tree or cost curve: side by side if two small trees fit, else stacked."""
    parts = [_text(_MARGIN, 46, title(trace.problem), 26, "bold")]
    rules = textwrap.wrap("; ".join(rules_beyond_title(trace.problem)), 120, max_lines=12)
    if note := objective_note(trace.problem):
        rules.append(note)
    parts += [_text(_MARGIN, 74 + 22 * index, line, 16) for index, line in enumerate(rules)]
    top = bottom = 70.0 + 22 * len(rules)

    count = len(trace.runs)
    room = _WIDTH - 2 * _MARGIN
    width = room / count - _MARGIN
    height: float = _HEIGHT
    is_side_by_side = count <= 2 and all(_is_small_tree(run, width) for run in trace.runs)
    if not is_side_by_side:
        width = room
        height = _HEIGHT / count
    for index, run in enumerate(trace.runs):
        x, y = (_MARGIN + index * room / count, top) if is_side_by_side else (_MARGIN, bottom)
        draw = (
            _curve(run, width, height) if isinstance(run, LocalRun) else _tree(run, width, height)
        )
        heading = _text(0, 20, run.engine, 21, "bold") + _text(0, 44, summary(run), 16)
        parts.append(f'<g transform="translate({x:g} {y:g})">{heading}{draw.markup}</g>')
        bottom = max(bottom, y + _HEADING + draw.height + 24)

    parts += _key(trace, bottom)
    whole_height = round(bottom + 48)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{whole_height}" '
        f'viewBox="0 0 {_WIDTH} {whole_height}" font-family="sans-serif" fill="{INK}">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def _is_small_tree(run: TraceRun | LocalRun, width: float) -> bool:
    """Return whether a run is a tree that fits the width at its full size."""
    return isinstance(run, TraceRun) and _leaves(leaf_spans(run.nodes)) * 2.4 * _RADIUS <= width


def _key(trace: Trace, y: float) -> list[str]:
    """Draw each shape that the picture uses, with its meaning."""
    meanings = {"solution": "a solution"}
    if any(isinstance(run, TraceRun) for run in trace.runs):
        meanings = {"open": "a queen, on row,column", "fail": "a failure"} | meanings
    parts = []
    for offset, (outcome, meaning) in zip((0, 250, 390), meanings.items(), strict=False):
        x = _MARGIN + offset
        parts += [_shape(outcome, x + 10, y + 14, 9), _text(x + 28, y + 20, meaning, 17)]
    return parts


def _tree(run: TraceRun, width: float, height: float) -> _Drawing:
    """Draw a search tree, with each node over the middle of its leaves."""
    spans = leaf_spans(run.nodes)
    leaves = _leaves(spans)
    levels = max((node.depth + 1 for node in run.nodes), default=0)
    scale = _Scale.to_fit(leaves, levels, width, height)
    root_x = leaves / 2 * scale.across
    root_y = _HEADING + 4.0
    points = [
        ((span.first + span.last + 1) / 2 * scale.across, root_y + (node.depth + 1) * scale.down)
        for node, span in zip(run.nodes, spans, strict=True)
    ]
    edges = []
    for node, (x, y) in zip(run.nodes, points, strict=True):
        parent_x, parent_y = (root_x, root_y) if node.parent is None else points[node.parent]
        edges.append(f"M{parent_x:.1f} {parent_y:.1f}L{x:.1f} {y:.1f}")
    parts = [
        f'<path d="{"".join(edges)}" fill="none" stroke="#6b625b" '
        f'stroke-width="{min(1.6, max(0.2, scale.across / 4)):.2g}"/>',
        f'<circle cx="{root_x:.1f}" cy="{root_y:.1f}" r="4"/>',
    ]
    # The solutions come last, so that a crowd of failures cannot hide them.
    for node in sorted(run.nodes, key=lambda node: node.outcome == "solution"):
        parts.append(_node(node, *points[node.id], scale.radius))
    return _Drawing("\n".join(parts), levels * scale.down + scale.radius)


def _curve(run: LocalRun, width: float, height: float) -> _Drawing:
    """Draw the cost at each step of a local search."""
    costs = [step.cost for step in run.steps]
    last_step = max(1, len(costs) - 1)
    most = max([1, *costs])
    axis_height = max(height, 200) - 70
    left = 70
    floor = _HEADING + axis_height
    points = [
        (left + (width - left - 40) * step / last_step, floor - axis_height * cost / most)
        for step, cost in enumerate(costs)
    ]
    parts = [
        f'<path d="M{left} {_HEADING}V{floor:g}H{width - 40:g}" fill="none" stroke="#6b625b"/>',
        '<polyline fill="none" stroke="#1447b8" stroke-width="2" stroke-linejoin="round" '
        f'points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in points)}"/>',
        _text(0, _HEADING + 10, f"cost {most}", 15),
        _text(0, floor + 4, "cost 0", 15),
        _text(left, floor + 24, "step 0", 15),
        _text(width - 60, floor + 24, f"{last_step:,}", 15),
    ]
    for (x, y), cost in zip(points, costs, strict=True):
        if cost == 0:
            parts.append(_shape("solution", x, y, 7))
    return _Drawing("\n".join(parts), axis_height + 20)


def _node(node: TraceNode, x: float, y: float, radius: float) -> str:
    least = {"open": 0.5, "fail": 1.4, "solution": 4.5}[node.outcome]
    shape = _shape(node.outcome, x, y, max(radius, least))
    if radius < _LEAST_LABELLED_RADIUS:
        return shape
    label = named(node.square)
    size = radius * min(0.9, 3.1 / len(label))
    return (
        f"<g><title>{escaped(node.reason or label)}</title>{shape}"
        f'<text x="{x:.1f}" y="{y + size / 3:.1f}" font-size="{size:.1f}" text-anchor="middle" '
        f'fill="{INK if node.outcome == "open" else "#fff"}">{label}</text></g>'
    )


def _shape(outcome: str, x: float, y: float, radius: float) -> str:
    """Draw a circle for an open node, a square for a failure or a diamond for a solution."""
    paint = f'class="{outcome}" fill="{_FILLS[outcome]}"'
    if outcome == "open":
        outline = f'stroke="{INK}" stroke-width="{min(1.5, radius / 3):.2g}"'
        return f'<circle {paint} {outline} cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}"/>'
    if outcome == "fail":
        half = 0.9 * radius
        side = f"{2 * half:.1f}"
        return f'<path {paint} d="M{x - half:.1f} {y - half:.1f}h{side}v{side}h-{side}z"/>'
    r = f"{1.3 * radius:.1f}"
    return f'<path {paint} d="M{x:.1f} {y:.1f}m0 -{r}l{r} {r}l-{r} {r}l-{r} -{r}z"/>'


def _text(x: float, y: float, words: str, size: int, weight: str = "normal") -> str:
    style = f'font-size="{size}" font-weight="{weight}"'
    return f'<text x="{x:g}" y="{y:g}" {style}>{escaped(words)}</text>'
