"""One board as SVG. Pieces are paths, so they need no font."""

import math
from collections.abc import Iterable
from html import escape
from itertools import product

from cp_queens.errors import printable, shorten
from cp_queens.formats.reading import connected_parts
from cp_queens.problems.board import Square
from cp_queens.render.colours import BLOCKED, DARK, INK, LIGHT, PLACED, WALL
from cp_queens.render.scene import Look, Marks, Panel, Scene

MAX_SQUARES_SIZE = 64  # above this, a queen is a dot

# A crown of five points on a base, and a star, each in a square of side 100.
QUEEN = (
    "M27 70L15 33L33 52L32 23L44 49L50 18L56 49L68 23L67 52L85 33L73 70Z"
    "M27 74H73L77 86H23Z"
    + "".join(
        f"M{x - 5} {y}a5 5 0 1 0 10 0a5 5 0 1 0 -10 0"
        for x, y in ((15, 31), (32, 21), (50, 16), (68, 21), (85, 31))
    )
)
STAR = "M50 12L60 40L89 40L66 58L74 86L50 70L26 86L34 58L11 40L40 40Z"
_FOOT = "M27 74H73L77 86H23Z"
_CHESSMEN = {
    "queen": QUEEN,
    "king": "M28 70C10 46 26 32 46 46V30H38V22H46V13H54V22H62V30H54V46C74 32 90 46 72 70Z" + _FOOT,
    "rook": "M33 70L36 40L27 34V17H37V25H45V17H55V25H63V17H73V34L64 40L67 70Z" + _FOOT,
    "bishop": "M36 70C26 52 36 36 47 25a6 6 0 1 1 6 0L57 29L48 46L53 49L61 34C68 44 72 56 64 70Z"
    + _FOOT,
    "knight": "M34 70C36 58 48 54 49 44L30 54L19 46L38 23L40 12L49 20C70 22 74 46 71 70Z" + _FOOT,
    "pawn": "M35 70L44 52a13 13 0 1 1 12 0L65 70Z" + _FOOT,
    "blocker": "M24 24H76V76H24Z",
}
_DISC = "M14 50a36 36 0 1 0 72 0a36 36 0 1 0 -72 0"


def board(panel: Panel, most_squares: int = MAX_SQUARES_SIZE) -> str:
    """Draw a board, in units of one square. On one larger than `most_squares`, queens are dots."""
    scene = panel.scene
    area = f'width="{scene.columns}" height="{scene.rows}"'
    background = "#fff" if scene.region_of else LIGHT
    parts = [f'<rect {area} fill="{background}"/>']
    if scene.size > most_squares:
        return "".join(parts + _dots(panel))
    marks = panel.marks
    parts += _regions(scene) if scene.region_of else [_chequers(scene)]
    parts.append(_filled(scene.walls, WALL))
    parts.append(_stroked("".join(map(_hatching, sorted(marks.hatched))), INK, 0.025))
    parts.append(f'<rect {area} fill="none" stroke="{INK}" stroke-width=".04"/>')
    parts.append(_attack_lines(marks))
    looks = scene.looks(panel.queens)
    for square in sorted(looks):
        if scene.groups:
            parts.append(_chessman(square, looks[square], scene))
        else:
            parts.append(_queen_or_star(square, scene))
    arrows = "".join(_arrow(attacker, victim) for attacker, victim in marks.arrows)
    parts.append(_stroked(arrows, BLOCKED, 0.08, halo=True))
    crosses = "".join(map(_cross, sorted(scene.blocked)))
    needs_halo = bool(scene.region_of or scene.blocked & looks.keys())
    parts.append(_stroked(crosses, BLOCKED, 0.09, halo=needs_halo))
    parts.append(_stroked("".join(map(_ring, sorted(marks.ringed))), INK, 0.06, halo=True))
    parts += _region_names(scene, always=marks.names)
    return "".join(parts)


def _dots(panel: Panel) -> list[str]:
    """Draw the queens of a large board as dots, which may cover many squares so as to be seen."""
    scene = panel.scene
    n = scene.size
    radius = max(0.45, n / 200) if n <= 400 else max(math.sqrt(n) / 25, n / 640)
    parts = [_filled(scene.blocked, BLOCKED), _attack_lines(panel.marks, radius)]
    for r, c in sorted(panel.queens):
        colour = PLACED if (r, c) in scene.placed else INK
        parts.append(f'<circle cx="{c}.5" cy="{r}.5" r="{radius:.3g}" fill="{colour}"/>')
    return parts


def _chequers(scene: Scene) -> str:
    """Draw the dark squares of each row as one dashed line."""
    dashes = "".join(f"M{1 - r % 2} {r}.5H{scene.columns}" for r in range(scene.rows))
    return f'<path d="{dashes}" stroke="{DARK}" stroke-dasharray="1"/>'


def _squares_by_region(scene: Scene) -> dict[int, list[Square]]:
    members: dict[int, list[Square]] = {}
    for square, region in scene.region_of.items():
        members.setdefault(region, []).append(square)
    return members


def _regions(scene: Scene) -> list[str]:
    """Draw the regions, with thick borders between them so that they do not rely on colour."""
    parts = [
        f"<g><title>{escaped(scene.region_names[region])}</title>"
        f"{_filled(squares, scene.colour(squares[0]))}</g>"
        for region, squares in _squares_by_region(scene).items()
    ]
    mesh = "".join(f"M{c} 0V{scene.rows}" for c in range(1, scene.columns))
    mesh += "".join(f"M0 {r}H{scene.columns}" for r in range(1, scene.rows))
    return [
        *parts,
        f'<path d="{mesh}" stroke="{INK}" stroke-opacity=".4" stroke-width=".02"/>',
        f'<path d="{_borders(scene)}" stroke="{INK}" stroke-width=".06" stroke-linecap="square"/>',
    ]


def _borders(scene: Scene) -> str:
    """Return the path of every side that two regions share."""
    sides = []
    for r, c in product(range(scene.rows), range(scene.columns)):
        region = scene.region_of.get((r, c))
        if c + 1 < scene.columns and region != scene.region_of.get((r, c + 1)):
            sides.append(f"M{c + 1} {r}v1")
        if r + 1 < scene.rows and region != scene.region_of.get((r + 1, c)):
            sides.append(f"M{c} {r + 1}h1")
    return "".join(sides)


def _region_names(scene: Scene, always: bool) -> list[str]:
    """Write its name on each part of a region, if any has several parts or if `always`.

    Without colour, only the names show which parts belong together. They are drawn in hundredths
    of a square, since tiny fonts are drawn badly.
    """
    regions = _squares_by_region(scene).values()
    corners = [part[0] for squares in regions for part in connected_parts(squares)]
    if not always and len(corners) == len(regions):
        return []
    labels = []
    for r, c in corners:
        name = shorten(scene.region_names[scene.region_of[r, c]], 10)
        size = max(16, min(30, 140 // max(1, len(name))))
        labels.append(text(100 * c + 7, 100 * r + 3 + size, name, size))
    style = 'font-weight="bold" stroke="#fff" stroke-width="7" stroke-linejoin="round"'
    return [f'<g transform="scale(.01)" {style} paint-order="stroke">', *labels, "</g>"]


def _queen_or_star(square: Square, scene: Scene) -> str:
    r, c = square
    shape = STAR if scene.has_stars else QUEEN
    if square in scene.placed:
        disc = f'<circle cx="{c}.5" cy="{r}.5" r=".48" fill="#fff"/>'
        place = f"translate({c}.1 {r}.08) scale(.008)"
        return f'{disc}<path transform="{place}" fill="{PLACED}" d="{shape}"/>'
    colour = "#fff" if square in scene.walls else INK
    return f'<path transform="translate({c} {r}) scale(.01)" fill="{colour}" d="{shape}"/>'


def _chessman(square: Square, look: Look, scene: Scene) -> str:
    """Draw a piece of some group, with its letter unless it is a black or white chessman."""
    # The edge lies outside the shape: across it, it would turn a small white queen grey.
    edge = "#fff" if look.fill == INK else INK
    outline = (
        f'fill="{look.fill}" stroke="{edge}" stroke-width="6" stroke-linejoin="round" '
        'paint-order="stroke"'
    )
    parts = [f'<path d="{_CHESSMEN.get(look.kind, _DISC)}" {outline}/>']
    if look.kind not in _CHESSMEN:
        parts.append(text(50, 66, look.letter, 46, look.contrast, "middle"))
    elif look.colour not in ("", "white", "black"):
        parts.append(
            f'<circle cx="74" cy="74" r="24" fill="#fff" stroke="{INK}" stroke-width="3"/>'
        )
        parts.append(text(74, 87, look.letter, 38, INK, "middle"))
    r, c = square
    disc = ""
    scale = 0.0092  # the shape is in hundredths of a square
    if square in scene.placed:
        style = f'fill="#fff" stroke="{PLACED}" stroke-width=".05"'
        disc = f'<circle cx="{c}.5" cy="{r}.5" r=".46" {style}/>'
        scale = 0.007
    inset = 0.5 - 50 * scale
    place = f"translate({c + inset:g} {r + inset:g}) scale({scale})"
    return f'{disc}<g transform="{place}" font-weight="bold">{"".join(parts)}</g>'


def _arrow(attacker: Square, victim: Square) -> str:
    """Return the path of an arrow. Points are complex numbers, so that a product turns one."""
    start = complex(attacker[1] + 0.5, attacker[0] + 0.5)
    end = complex(victim[1] + 0.5, victim[0] + 0.5)
    direction = (end - start) / abs(end - start)
    tail = start + 0.25 * direction
    tip = end - 0.25 * direction
    barbs = tip - (0.22 + 0.14j) * direction, tip - (0.22 - 0.14j) * direction
    return "".join(
        f"M{point.real:.2f} {point.imag:.2f}L{tip.real:.2f} {tip.imag:.2f}"
        for point in (tail, *barbs)
    )


def _attack_lines(marks: Marks, width: float = 0.09) -> str:
    lines = "".join(f"M{c}.5 {r}.5L{c2}.5 {r2}.5" for (r, c), (r2, c2) in marks.attacks)
    return _stroked(lines, BLOCKED, width, halo=True)


def _cross(square: Square) -> str:
    r, c = square
    return f"M{c}.3 {r}.3l.4 .4m0 -.4l-.4 .4"


def _ring(square: Square) -> str:
    r, c = square
    return f"M{c}.06 {r}.5a.44 .44 0 1 0 .88 0a.44 .44 0 1 0 -.88 0"


def _hatching(square: Square) -> str:
    r, c = square
    return f"M{c} {r}.5l.5 -.5M{c} {r + 1}l1 -1M{c}.5 {r + 1}l.5 -.5"


def _stroked(outline: str, colour: str, width: float, *, halo: bool = False) -> str:
    """Draw a path as a line. A white `halo` keeps it clear on any background."""
    if not outline:
        return ""
    style = f'fill="none" stroke="{colour}" stroke-width="{width:.3g}" stroke-linecap="round"'
    under = _stroked(outline, "#fff", 1.7 * width) if halo else ""
    return f'{under}<path d="{outline}" {style}/>'


def _filled(squares: Iterable[Square], colour: str) -> str:
    outline = "".join(f"M{c} {r}h1v1h-1z" for r, c in sorted(squares))
    return f'<path d="{outline}" fill="{colour}"/>' if outline else ""


def rulers(x: float, y: float, rows: int, columns: int, cell: float) -> list[str]:
    """Number the rows and columns of a board whose top left corner is at x, y."""
    return [
        *(text(x + (c + 0.5) * cell, y - 6, str(c), 12, "#555", "middle") for c in range(columns)),
        *(text(x - 6, y + (r + 0.5) * cell + 4, str(r), 12, "#555", "end") for r in range(rows)),
    ]


def text(
    x: float, y: float, words: str, size: int, colour: str = INK, anchor: str = "start"
) -> str:
    style = f'font-size="{size}" fill="{colour}" text-anchor="{anchor}"'
    return f'<text x="{x:g}" y="{y:g}" {style}>{escaped(words)}</text>' if words else ""


def escaped(words: str) -> str:
    """Make a user's text safe to put into SVG or HTML."""
    return escape(printable(words))
