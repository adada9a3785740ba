"""Draws puzzles as games show them, and spoils the pictures as devices and people do."""

import io
import math
import random
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from cp_queens import InputError, generate, load
from cp_queens.problems.rules import Block, Place, Region

PASTELS = "bba3e2 ffc992 96beff b3dfa0 dfdfdf ff7b60 e6f388 b9b29e dfa0bf a3d2d8 62efea ff93f3"
CROWNS = (  # the right half of each, in a box from -1 to 1
    [(0, -0.9), (0.3, 0), (0.62, -0.05), (1, -0.55), (0.7, 0.5), (0.7, 0.9), (0, 0.9)],
    [(0, -0.85), (0.45, -0.05), (1, -0.6), (0.8, 0.8), (0, 0.8)],
    [(0, -1), (0.2, -0.1), (0.5, -0.8), (0.55, 0), (1, -0.5), (0.6, 0.6), (0.7, 1), (0, 1)],
)
PIECES = ("crown", "star", "hollow star", "cat", "disc", "ring")
# The least and most of the picture's width that the board takes, and the picture's height to it.
LAYOUTS = {
    "tight": (0.93, 1.0, 1.0),
    "page": (0.55, 0.85, 1.4),
    "phone": (0.86, 0.97, 2.1),
    "desktop": (0.17, 0.3, 0.6),
}


class Shot(NamedTuple):
    content: bytes
    grid: list[list[int]] | None  # None if the picture must be refused
    marks: dict[tuple[int, int], str]
    traps: list[str]
    level: int | None = None  # which of several boards is meant


class Style(NamedTuple):
    """Widths are shares of a square's side."""

    thin: float = 0.02
    thick: float = 0.06
    frame: float = 0.08
    ink: float = 1.0  # how dark a thin line is
    corner: float = 0.0
    crown: int = 0
    piece_size: float = 0.45
    piece_colour: str = "black"
    cross_size: float = 0.22
    cross_colour: str = "#222"
    cross_stroke: float = 0.09  # of the cross's size
    piece: str = "crown"  # one of PIECES
    line_colour: tuple[int, int, int] = (0, 0, 0)
    dashes: int = 0  # in a thin line, along one square
    chequer: tuple[int, float] = (0, 0.0)  # the grey and the opacity of a layer on the odd squares


def palette(n):
    return [ImageColor.getrgb(f"#{colour}") for colour in PASTELS.split()[:n]]


def board(grid, side=50, colours=None, marks=(), hovered=None, striped=(), style=None):
    """Draw a board in RGBA, with lines of whole pixels, as a browser does."""
    n, colours, style = len(grid), colours or palette(12), style or Style()
    frame = max(1, round(style.frame * side))
    at = [round(k * side) + frame // 2 for k in range(n + 1)]
    image = Image.new("RGB", (round(n * side) + frame,) * 2)
    for r, c in np.ndindex(n, n):
        colour = np.array(colours[grid[r][c]], float)
        if (r + c) % 2:
            grey, opacity = style.chequer
            colour += opacity * (grey - colour)
        if (r, c) == hovered:
            colour *= 0.8
        size = (at[c + 1] - at[c], at[r + 1] - at[r])
        square = Image.new("RGB", size, tuple(round(value) for value in colour))
        if (r, c) in striped:
            square.paste("#cb112d", mask=_stripes(size))
        if mark := dict(marks).get((r, c)):
            stamp = _stamp(mark, size, style)
            square.paste(stamp, mask=stamp)
        image.paste(square, (at[c], at[r]))
    draw = ImageDraw.Draw(image, "RGBA")
    _draw_lines(draw, grid, at, side, style)
    whole, radius = (0, 0, image.width - 1, image.height - 1), round(style.corner * side)
    draw.rounded_rectangle(whole, radius, outline=style.line_colour, width=frame)
    mask = Image.new("L", image.size)
    ImageDraw.Draw(mask).rounded_rectangle(whole, radius, fill=255)
    image.putalpha(mask)
    return image


def _draw_lines(draw, grid, at, side, style):
    for r, c in np.ndindex(len(grid), len(grid) - 1):
        for is_turned in (False, True):
            parts = grid[c][r] != grid[c + 1][r] if is_turned else grid[r][c] != grid[r][c + 1]
            is_thick = parts and style.thick > style.thin
            width = max(1, round(side * (style.thick if is_thick else style.thin)))
            ink = 1 if is_thick else style.ink
            overhang = width // 2 if ink == 1 else 0
            strokes = [(at[r] - overhang, at[r + 1] - 1 + overhang)]
            if style.dashes and not is_thick:
                starts = np.linspace(at[r], at[r + 1], style.dashes, endpoint=False)
                strokes = [(y, y + 0.5 * side / style.dashes) for y in starts]
            x = at[c + 1] - width // 2
            for top, bottom in strokes:
                ends = [(x, top), (x + width - 1, bottom)]
                if is_turned:
                    ends = [end[::-1] for end in ends]
                draw.rectangle(ends, (*style.line_colour, round(255 * ink)))


def _stripes(size):
    y, x = np.indices(size[::-1]) / size[0]
    return Image.fromarray((((x + y) * 4 % 1 < 0.35) * 170).astype(np.uint8))


@cache
def _stamp(mark, size, style):
    image = Image.new("RGBA", (200, 200))
    draw = ImageDraw.Draw(image)
    if mark == "piece":
        _draw_piece(draw, style)
    else:
        low, high = 100 - 100 * style.cross_size, 100 + 100 * style.cross_size
        width = round(4 + 200 * style.cross_stroke * style.cross_size)
        for line in ((low, low, high, high), (low, high, high, low)):
            draw.line(line, style.cross_colour, width)
    return image.resize(size, Image.Resampling.BOX)


def _draw_piece(draw, style):
    def placed(*points):
        return [tuple(100 + 100 * style.piece_size * each for each in point) for point in points]

    def mirrored(half):
        return placed(*half, *((-x, y) for x, y in reversed(half)))

    colour = style.piece_colour
    if style.piece == "crown":
        draw.polygon(mirrored(CROWNS[style.crown]), colour)
    elif style.piece.endswith("star"):
        radii = [1.05, (0.4, 0.47, 0.55)[style.crown]] * 3
        turn = math.pi / 5
        half = [(r * math.sin(k * turn), 0.1 - r * math.cos(k * turn)) for k, r in enumerate(radii)]
        fill = colour if style.piece == "star" else None
        draw.polygon(mirrored(half), fill, outline=colour, width=8)
    elif style.piece == "cat":
        draw.polygon(mirrored([(0, -0.3), (0.75, -1), (0.9, 0)]), colour)
        draw.ellipse(placed((-1, -0.7), (1, 1)), colour)
        draw.ellipse(placed((-0.5, 0.3), (0.5, 0.9)), "white")
    else:
        fill = colour if style.piece == "disc" else None
        draw.ellipse(placed((-1, -1), (1, 1)), fill, outline=colour, width=12)


def saved(image, format="PNG", **options):
    image.save(stream := io.BytesIO(), format, **{"compress_level": 1, "method": 0} | options)
    return stream.getvalue()


@cache
def generated(n, seed):
    return np.array(grid_of(generate("regions", n, seed=seed).problem))


def grid_of(problem):
    """Regions are numbered in reading order."""
    regions = sorted(sorted(r.members) for r in problem.constraints if isinstance(r, Region))
    names = {square: k for k, region in enumerate(regions) for square in region}
    return [[names[r, c] for c in range(len(regions))] for r in range(len(regions))]


def with_a_lone_square(grid, kept):
    """The rest of its region goes to the neighbours, as far as they can reach."""
    grid, region = grid.copy(), grid[kept]
    pairs = [(a, b) for a, b in permutations(np.ndindex(grid.shape), 2) if math.dist(a, b) == 1]
    for _ in grid:
        for square, other in pairs:
            if square != kept and grid[square] == region:
                grid[square] = grid[other]
    return grid


def random_style(rng):
    thin = rng.uniform(0.012, 0.035)
    return Style(
        thin=thin,
        thick=thin if rng.random() < 0.2 else thin + rng.uniform(0.025, 0.05),
        frame=rng.uniform(0.06, 0.11),
        ink=rng.choice([1, 1, 0.7, 0.4]),
        corner=rng.choice([0, rng.uniform(0.1, 0.25)]),
        crown=rng.randrange(len(CROWNS)),
        piece_size=rng.uniform(0.38, 0.68),
        piece_colour=rng.choice(["black", "black", "#191919", "#c98f0a", "#e7a33e"]),
        cross_size=rng.uniform(0.15, 0.36),
        cross_colour=rng.choice(["black", "#222", "#444"]),
    )


def random_colours(rng, n):
    """Palettes differ between devices. Two regions are at least 30 apart in RGB."""
    while True:
        colours = np.array(rng.sample(palette(rng.randint(n, 12)), n), float)
        grey = colours.mean(axis=1, keepdims=True)
        colours = (grey + rng.uniform(0.8, 1.15) * (colours - grey)) * rng.uniform(0.85, 1.03)
        colours = (colours + [[rng.gauss(0, 3) for _ in "rgb"] for _ in colours]).clip(0, 255)
        if np.sort(np.linalg.norm(colours[:, None] - colours, axis=2))[:, 1].min() >= 30:
            return [tuple(colour) for colour in colours.round().astype(int).tolist()]


def _page(rng, size, left, top, width, traps):
    """Text and buttons round the place of the board, and perhaps examples below it."""
    paper, card, ink = (
        (rng.choice(["black", "#121212"]), rng.choice(["black", "#1b1f23"]), "#ddd")
        if "dark" in traps
        else (rng.choice(["white", "#f4f2ee"]), rng.choice(["white", "#f8fafd"]), "#222")
    )
    page = Image.new("RGB", size, paper)
    draw, unit = ImageDraw.Draw(page), width / 25
    draw.rectangle((left - unit, top - 4 * unit, left + width + unit, size[1]), card)
    font, below = ImageFont.load_default(unit), top + width + unit * rng.uniform(0.5, 1.5)
    draw.text((left, top - 2 * unit), "Queens No. 170      0:42      Clear", ink, font)
    for x, word in ((left, "Undo"), (left + 13 * unit, "Hint")):
        draw.rounded_rectangle((x, below, x + 12 * unit, below + 2 * unit), unit, outline=ink)
        draw.text((x + 5 * unit, below + unit / 2), word, ink, font)
    draw.text(
        (left, below + 3 * unit), "One queen in each row, column\nand colour region.", ink, font
    )
    for k in range(rng.choice([1, 3, 3]) * ("examples" in traps)):
        n = rng.choice([4, 5])
        marks, stripes = {(1, 0): "piece", (1, 3): "piece"}, [(1, c) for c in range(n * (k > 0))]
        small = board(generated(n, k), 7.4 * unit / n, marks=marks, striped=stripes)
        page.paste(small, (round(left + 8.5 * k * unit), round(below + 6 * unit)), small)
    return page


def random_shot(seed, *, is_cut=False):
    """A generated puzzle of 5 to 12 rows, in a picture 300 to 2,400 pixels wide."""
    rng = random.Random(f"{seed} {is_cut}")
    n, layout = rng.randint(5, 12), rng.choice(list(LAYOUTS))
    grid = np.rot90(generated(n, seed // 1000 * 10 + rng.randrange(10)), rng.randrange(4))
    chances = {"dark": 0.4, "marks": 0.6, "hovered": 0.3, "examples": 0.4, "scaled": 0.6}
    traps = [layout, *(trap for trap, chance in chances.items() if rng.random() < chance)]
    squares = list(np.ndindex(n, n))
    if rng.random() < 0.25:  # which `generate` hardly ever makes
        grid, traps = with_a_lone_square(grid, rng.choice(squares)), [*traps, "one-square region"]
    marks = {}
    if "marks" in traps:
        marks |= dict.fromkeys(rng.sample(squares, rng.randrange(n * n)), "cross")
        marks |= dict.fromkeys(rng.sample(squares, rng.randint(1, n)), "piece")
    style, hovered = random_style(rng), rng.choice(squares) if "hovered" in traps else None
    traps += ["rounded"] * bool(style.corner) + ["thin lines only"] * (style.thin == style.thick)

    least, most, shape = LAYOUTS[layout]
    share = rng.uniform(least, most)
    final = 300 * 8 ** rng.random() if layout != "desktop" else rng.uniform(1280, 2400)
    drawn = max(350 / share, final * rng.uniform(0.6, 1.6)) if "scaled" in traps else final
    side = min(drawn, 2400) * share / (n + style.frame)
    picture = board(grid, side, random_colours(rng, n), marks, hovered, style=style)
    width = picture.width
    size = round(width / share), round(width / share * shape)
    left, top = rng.randint(0, size[0] - width), rng.randint(0, (size[1] - width) // 2)
    image = _page(rng, size, left, top, width, traps)
    image.paste(picture, (left, top), picture)
    if is_cut:  # from half a square to nearly half the board, and often exactly on a line
        depth = side * rng.choice([rng.randint(1, n // 2), rng.uniform(0.5, n / 2), 0.5])
        ends = [left + depth, top + depth, left + width - depth, top + width - depth]
        sides = rng.choice([[0], [1], [2], [3], [0, 1], [1, 2], [2, 3], [3, 0], range(4)])
        box = [round(ends[k]) if k in sides else (0, 0, *size)[k] for k in range(4)]
        image = image.crop(box)
        if len(sides) == 1 and rng.random() < 0.5:  # scrolled under a bar, or behind a window
            whole = Image.new("RGB", size, "#1b1f23" if "dark" in traps else "white")
            whole.paste(image, box[:2])
            image, traps = whole, [*traps, "covered"]
    if "scaled" in traps:
        scaled = [round(each * final / size[0]) for each in image.size]
        blend = rng.choice(["LANCZOS", "BICUBIC", "BILINEAR", "BOX"])
        image = image.resize(scaled, Image.Resampling[blend])
    kind = rng.choice(["PNG", "PNG", "JPEG", "JPEG", "JPEG", "WebP", "palette", "alpha", "EXIF"])
    traps += [kind, f"n = {n}"]
    return Shot(stored(rng, image, kind), None if is_cut else grid.tolist(), marks, traps)


def stored(rng, image, kind):
    quality = rng.randint(50, 95)
    if kind == "palette":
        return saved(image.quantize(256) if quality > 60 else image.convert("P"))  # or dithered
    if kind == "alpha":  # the paper is clear, and black beneath
        pixels = np.array(image.convert("RGBA"))
        pixels[(pixels[..., :3] > 250).all(axis=2)] = 0
        return saved(Image.fromarray(pixels))
    if kind == "EXIF":
        exif = Image.Exif()
        exif[0x0112], angle = rng.choice([(3, 180), (6, 90), (8, 270)])
        return saved(image.rotate(angle, expand=True), "JPEG", quality=quality, exif=exif)
    return saved(image, kind.upper(), quality=quality)


def verdict(shot, path):
    """One of "right", "refused" and "wrong", and why. A mark missed or misread is wrong too."""
    path.write_bytes(shot.content)
    try:
        problem = load(path, moves=shot.grid is not None, level=shot.level)
    except InputError as error:
        return "refused", str(error).removeprefix(f"{path}: ")
    if shot.grid is None:
        return "wrong", "a board was read"
    order = list(dict.fromkeys(name for row in shot.grid for name in row))
    if grid_of(problem) != [[order.index(name) for name in row] for row in shot.grid]:
        return "wrong", "the regions differ"
    names = {Place: "piece", Block: "cross"}
    marks = {(m.row, m.column): names[type(m)] for m in problem.constraints if type(m) in names}
    if marks != shot.marks:
        return "wrong", f"the marks differ: {sorted(marks.items() ^ shot.marks.items())[:4]}"
    return "right", ""
