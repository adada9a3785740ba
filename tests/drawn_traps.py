"""Draws what other sources add to drawn_games.py: close crops, advertisements, print, and more."""

import random

import numpy as np
from drawn_games import (
    PIECES,
    Shot,
    board,
    generated,
    random_colours,
    random_style,
    stored,
    with_a_lone_square,
)
from PIL import Image, ImageDraw, ImageFont

TRAPS = ("cropped", "advertisement", "black and white", "two shades", "pieces", "several boards")


def trapped_shot(seed, *, is_cut=False):
    """Return a picture with one of the traps, by turns, and often with others too.

    With `is_cut`, the board lacks a row or a column, or both, and must be refused.
    """
    rng = random.Random(f"traps {seed} {is_cut}")
    traps = _random_traps(rng, TRAPS[seed % len(TRAPS)], is_cut)
    side = rng.uniform(30, 64)
    style = _style(rng, traps, side)
    paper = _paper(rng, traps)
    if "black and white" in traps and sum(paper) < 300:
        style = style._replace(line_colour=(235,) * 3, piece_colour="#eee", cross_colour="#ccc")

    n = rng.randint(5, 10)
    count = rng.choice([2, 2, 2, 3, 4]) if "several boards" in traps else 1
    grids = [_grid(rng, n) for _ in range(count)]
    marks = [_marks(rng, n, traps) for _ in grids]
    colours = [paper] * n if "black and white" in traps else _colours(rng, n, traps)
    boards = [board(grid, side, colours, marks[k], style=style) for k, grid in enumerate(grids)]
    image, box = _page(rng, boards, side, paper, traps)

    frame = max(1, round(style.frame * side))
    if "cropped" in traps:
        image, box = _cropped(rng, image, box, frame, side)
    if is_cut:
        image = _cut(rng, image, box, frame, side, traps)
    if rng.random() < 0.5:
        scale = rng.uniform(max(0.6, 26 / side), 1.4)
        blend = Image.Resampling[rng.choice(["LANCZOS", "BICUBIC", "BILINEAR", "BOX"])]
        image = image.resize([round(each * scale) for each in image.size], blend)
        traps.append("scaled")
    kind = rng.choice(["PNG", "PNG", "PNG", "JPEG", "JPEG", "WebP"])
    k = rng.randrange(count)
    grid = None if is_cut else grids[k]
    return Shot(stored(rng, image, kind), grid, marks[k], [*traps, kind], k + 1)


def _random_traps(rng, first, is_cut):
    traps = [first]
    if first != "two shades" and first != "black and white":
        traps += rng.choice([[], [], [], ["black and white"], ["two shades"]])
    if first != "pieces" and rng.random() < 0.25:
        traps.append("pieces")
    if is_cut and first == "several boards":
        traps.remove(first)
    return traps


def _style(rng, traps, side):
    style = random_style(rng)
    if "black and white" in traps:
        thin = rng.choice([1, 1, 2]) if side > 45 else 1
        thick = max(thin + 1, round(thin * rng.uniform(2, 3.5)), round(0.05 * side))
        style = style._replace(
            thin=thin / side,
            thick=thick / side,
            frame=(thick + rng.choice([0, 0, 1, 2])) / side,
            ink=rng.choice([1, 0.6, 0.35, 0.2]),
            corner=0,
            dashes=rng.choice([0, 0, 0, 0, 7]),
        )
    elif "advertisement" in traps and rng.random() < 0.5:  # pale lines, and no frame
        pale = {"line_colour": (255, 255, 255), "ink": rng.uniform(0.3, 0.6)}
        style = style._replace(thin=0.025, thick=0.025, frame=0.025, corner=0, **pale)
    if "two shades" in traps:
        style = style._replace(chequer=(rng.choice([0, 0, 255]), rng.uniform(0.06, 0.2)))
    if "pieces" in traps:
        piece = rng.choice([*PIECES, "star"])
        least = 0.45 if piece.endswith("star") else 0.6
        style = style._replace(
            piece=piece,
            piece_size=rng.uniform(least, 0.84),
            piece_colour=rng.choice(["black", "#222", "#333", "#b8860b", "#1a3c8c"]),
            cross_size=rng.uniform(0.18, 0.5),
            cross_stroke=rng.uniform(0.09, 0.2),
        )
    return style


def _paper(rng, traps):
    if rng.random() < (0.15 if "black and white" in traps else 0.4):
        return (rng.choice([0, 18, 34]),) * 3
    return rng.choice([(255, 255, 255), (255, 255, 255), (244, 240, 228), (214, 214, 210)])


def _colours(rng, n, traps):
    """Return pastels or, for a game with two shades, perhaps the colours of a dark theme."""
    colours = np.array(random_colours(rng, n))
    if "two shades" in traps and "pieces" not in traps and rng.random() < 0.4:
        colours = (colours - 70).clip(0)
    return [tuple(colour) for colour in colours.tolist()]


def _grid(rng, n):
    grid = np.rot90(generated(n, rng.randrange(12)), rng.randrange(4))
    if rng.random() < 0.5:
        grid = grid.T
    if rng.random() < 0.2:
        grid = with_a_lone_square(grid, (rng.randrange(n), rng.randrange(n)))
    return grid.tolist()


def _marks(rng, n, traps):
    if "pieces" not in traps:
        return {}
    squares = list(np.ndindex(n, n))
    crosses = dict.fromkeys(rng.sample(squares, rng.randrange(n * n // 2)), "cross")
    return crosses | dict.fromkeys(rng.sample(squares, rng.randint(1, n)), "piece")


def _page(rng, boards, side, paper, traps):
    """Lay the boards out under a title. Return the page, and the box of the first board."""
    width = boards[0].width
    across = rng.choice([1, 2, 2]) if len(boards) == 2 else min(2, len(boards))
    down = -(-len(boards) // across)
    step = width + round(side * rng.choice([rng.uniform(0.2, 0.6), rng.uniform(0.6, 2)]))
    left, top = round(side * rng.uniform(0.4, 1.5)), round(side * rng.uniform(1, 2))
    if "advertisement" in traps and rng.random() < 0.5:
        left = 0  # as wide as the phone
    right, bottom = left + (across - 1) * step + width, top + (down - 1) * step + width
    page = Image.new("RGB", (right + left, bottom + round(2.5 * side)), paper)
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(side / 2)
    ink = "black" if sum(paper) > 300 else "white"
    draw.text((left, top - 0.8 * side), "Star Battle 17, normal", ink, font)
    for k, each in enumerate(boards):
        page.paste(each, (left + k % across * step, top + k // across * step), each)
    if "advertisement" in traps:
        size = round(page.width * rng.uniform(0.75, 1)), round(side * rng.uniform(0.8, 2))
        gap = round(side * rng.choice([0, rng.uniform(0.05, 0.5)]))
        page.paste(_advertisement(rng, size), ((page.width - size[0]) // 2, bottom + gap))
    return page, (left, top, left + width, top + width)


def _advertisement(rng, size):
    """Draw something like a photograph, with an app's icon, a slogan and a button on it."""
    width, height = size
    grain = rng.choice([2, 8, 30, 60]), rng.choice([1, 3, 8])
    image = Image.frombytes("RGB", grain, rng.randbytes(3 * grain[0] * grain[1])).resize(size)
    draw = ImageDraw.Draw(image)
    font = ImageFont.load_default(height * rng.uniform(0.3, 0.7))
    draw.text((height, height / 5), "Will it fill the hill? Install it", "white", font)
    draw.rounded_rectangle((0.1 * height, 0.1 * height, 0.9 * height, 0.9 * height), 5, "teal")
    draw.rectangle((0.8 * width, 0.25 * height, 0.97 * width, 0.75 * height), "#2a5")
    return image


def _cropped(rng, image, box, frame, side):
    """Crop each side on the frame, just inside it or just outside, evenly or not."""
    depths = [rng.randint(-2, frame + round(0.05 * side)) for _ in box]
    if rng.random() < 0.4:
        depths = [abs(depths[0])] * 4
    left, top = box[0] + depths[0], box[1] + depths[1]
    image = image.crop((left, top, box[2] - depths[2], box[3] - depths[3]))
    return image, (box[0] - left, box[1] - top, box[2] - left, box[3] - top)


def _cut(rng, image, box, frame, side, traps):
    """Cut off rows, columns or both, through their squares or within two pixels of a line."""
    ends = [0, 0, *image.size]
    sides = rng.choice([[0], [1], [2], [3], [0, 1], [1, 2], [2, 3], [3, 0]])
    depth = frame // 2 + side * rng.choice([1, 1, 2, rng.uniform(0.3, 1.7)]) + rng.randint(-2, 2)
    for k in sides:
        ends[k] = round(box[k] + depth if k < 2 else box[k] - depth)
    traps.append("one side cut" if len(sides) == 1 else "two sides cut")
    return image.crop(ends)
