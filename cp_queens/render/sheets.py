"""SVG files: boards laid out on pages, with captions, and with notes under them."""

import math
from collections.abc import Sequence
from textwrap import wrap
from typing import NamedTuple

from cp_queens.errors import InputError, shorten
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.groups import is_chess, letters_of
from cp_queens.problems.problem import AnyProblem, Problem
from cp_queens.problems.rules import NoQueenOn, Place, Region
from cp_queens.problems.wording import basic_rules, rules_of_play
from cp_queens.render.scene import ANY_PIECE, Panel, Scene
from cp_queens.render.svg import MAX_SQUARES_SIZE, board, rulers, text

MARGIN = 24
MAX_SIZE = 20_000
_MAX_BOARDS = 400
_MAX_MARKS = 100_000

_LINE_HEIGHT = 20
_FONT_SIZE = 14
_LETTER_WIDTH = 7.7  # generously
_PAGE_HEIGHT = 1400  # with more on a page, a printer would shrink the words below 7 points
_DRIFT = 1 / 700  # of a page: Chromium's are up to a pixel higher than 100vh, and that adds up


class _Page(NamedTuple):
    """The SVG elements on one sheet of paper, without its notes."""

    parts: list[str]
    height: float


class _Arrangement(NamedTuple):
    """How the boards of one picture are sized, and how many stand side by side."""

    across: int
    cell: float  # the side of a square
    width: float  # of a board with its caption
    height: float  # of a board
    is_large: bool

    @staticmethod
    def of(scene: Scene, count: int, roomy: bool) -> "_Arrangement":
        is_large = roomy or count <= 4
        if count == 1:
            side = 400
        elif roomy:
            side = 320
        else:
            side = 240 if is_large else 160
        cell: float
        if scene.size > MAX_SQUARES_SIZE:
            cell = 640 / scene.size
        else:
            largest_cell = 64 if roomy else 48
            cell = max(20, min(largest_cell, side // scene.size))
        width = scene.columns * cell
        if roomy and count > 1:
            width = max(width, side)  # for the captions
        across = min(2, count) if is_large else math.ceil(math.sqrt(count))
        return _Arrangement(across, cell, width, scene.rows * cell, is_large)


def capacity(problem: AnyProblem) -> int:
    """Return how many of a problem's boards fit in one picture."""
    scene = Scene.of(problem)
    need_room(scene.size, MAX_SIZE)
    special_squares = len(scene.blocked) + len(scene.walls) + len(scene.region_of)
    return room_for(problem.layout.width + special_squares)


def room_for(marks: int) -> int:
    """Return how many boards fit in one picture, if each has so many queens and special squares."""
    return max(1, min(_MAX_BOARDS, _MAX_MARKS // marks))


def need_room(n: int, limit: int) -> None:
    """Refuse a board that is larger than a kind of picture can show."""
    if n > limit:
        raise InputError(f"this picture shows boards up to n = {limit:,}; choose another --format")


def problem_picture(problem: AnyProblem, caption: str = "") -> str:
    """Draw a problem as it is stated, with nothing solved."""
    scene = Scene.of(problem)
    need_room(scene.size, MAX_SIZE)
    return sheet(
        [Panel(scene, scene.placed, caption.capitalize())], [*statement(problem), *legend(scene)]
    )


def sheet(panels: Sequence[Panel], notes: Sequence[str] = (), *, roomy: bool = False) -> str:
    """Draw one board or rows of boards, with lines of text under them.

    A `roomy` sheet keeps its boards large enough to play on, and takes the pages that they need.
    """
    scene = panels[0].scene
    notes = [*notes, scene.rules]
    if scene.groups and any(ANY_PIECE in p.scene.looks(p.queens).values() for p in panels):
        notes.append("A ? stands for a piece whose group is still open.")
    layout = _Arrangement.of(scene, len(panels), roomy)
    has_rulers = layout.is_large and scene.size <= MAX_SQUARES_SIZE
    step = layout.width + (2 * MARGIN if has_rulers else MARGIN)  # from one board to the next
    width = layout.width + ((layout.across - 1) * step + 2 * MARGIN)
    room = max(_PAGE_HEIGHT, 1.4 * width) - _LINE_HEIGHT * len(_wrapped(notes, width))
    caption_letters = max(24, int(layout.width / _LETTER_WIDTH))
    top_margin = 4 if layout.is_large else MARGIN

    pages: list[_Page] = []
    parts: list[str] = []
    y: float = top_margin
    for first in range(0, len(panels), layout.across):
        row = panels[first : first + layout.across]
        captions = [wrap(panel.caption, caption_letters) for panel in row]
        above = _LINE_HEIGHT * max(map(len, captions))
        if layout.is_large:
            above += _LINE_HEIGHT  # for the numbers of the columns
        if roomy and parts and y + above + layout.height + MARGIN > room:
            pages.append(_Page(parts, y))
            parts = []
            y = top_margin
        y += above
        for index, (panel, caption) in enumerate(zip(row, captions, strict=True)):
            parts += _captioned(panel, caption, MARGIN + index * step, y, layout.cell, has_rulers)
        y += layout.height + MARGIN
    pages.append(_Page(parts, y))
    return _paged(pages, width, notes)


def _captioned(
    panel: Panel, caption: list[str], x: float, y: float, cell: float, has_rulers: bool
) -> list[str]:
    """Draw a board with its top left corner at x, y, and the lines of its caption above it."""
    last_line = y - (24 if has_rulers else 7)
    parts = _lines(caption, x, last_line - (len(caption) - 1) * _LINE_HEIGHT)
    parts.append(f'<g transform="translate({x:g} {y:g}) scale({cell:.6g})">{board(panel)}</g>')
    if has_rulers:
        parts += rulers(x, y, panel.scene.rows, panel.scene.columns, cell)
    return parts


def _lines(lines: Sequence[str], x: float, y: float) -> list[str]:
    return [text(x, y + index * _LINE_HEIGHT, line, _FONT_SIZE) for index, line in enumerate(lines)]


def _wrapped(notes: Sequence[str], width: float) -> list[str]:
    """Break notes into lines that are no wider than the picture, or a phone would shrink both."""
    letters = max(56, int((width - 2 * MARGIN) / _LETTER_WIDTH))
    return [line for note in notes for line in wrap(shorten(note, 440), letters)]


def document(parts: list[str], width: float, height: float, notes: Sequence[str]) -> str:
    """Return a whole file of one page, with the `notes` under the SVG elements in `parts`."""
    return _paged([_Page(parts, height)], width, notes)


def _paged(pages: Sequence[_Page], width: float, notes: Sequence[str]) -> str:
    """Return a whole file, with the `notes` on each page.

    A browser slices a picture wherever the paper ends. So the pages take equal shares of the
    height, and in print the whole is as high as that many sheets, of whatever paper.
    """
    lines = _wrapped(notes, width)
    count = len(pages)
    width = round(max([width, *(2 * MARGIN + _LETTER_WIDTH * len(line) for line in lines)]))
    height = round(max(page.height for page in pages) + len(lines) * _LINE_HEIGHT)
    view = f'viewBox="0 0 {width} {height}" preserveAspectRatio="xMidYMin"'
    contents = [[*page.parts, *_lines(lines, MARGIN, page.height)] for page in pages]
    if count == 1:
        outer_view = view
        on_paper = "max-width:100%;max-height:100vh"
        body = contents[0]
    else:
        outer_view = ""
        on_paper = f"width:100%;height:{100 * count}vh"
        extent = (1 - count * _DRIFT) / count
        body = []
        for index, content in enumerate(contents):
            top = index * (1 + _DRIFT) / count
            body += [f'<svg y="{top:.6%}" height="{extent:.6%}" {view}>', *content, "</svg>"]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{count * height}" '
            f'{outer_view} font-family="sans-serif">',
            # The selector leaves a notebook's own root alone.
            f"<style>@page{{margin:1cm}}@media print{{svg:root{{{on_paper}}}}}</style>",
            '<rect width="100%" height="100%" fill="#fff"/>',
            *filter(None, body),
            "</svg>\n",
        ]
    )


def statement(problem: AnyProblem) -> list[str]:
    """Return notes on the parts of a problem that its picture cannot show."""
    notes = []
    is_star_battle = isinstance(problem, GridProblem) and problem.stars
    if not is_star_battle:  # whose scene has the same in a sentence
        notes.append(basic_rules(problem))
    has_regions = any(isinstance(rule, Region) for rule in problem.constraints)
    if isinstance(problem, Problem) and not has_regions:  # with regions, its scene has this
        notes.append(rules_of_play(problem))
    drawn = Place | NoQueenOn | Region
    notes += abridged([str(rule) for rule in problem.constraints if not isinstance(rule, drawn)])
    if problem.objective:
        notes.append(f"{problem.objective.sense} {problem.objective}")
    return notes


def legend(*scenes: Scene) -> list[str]:
    """Return notes on what the marks in these scenes mean."""
    first = scenes[0]
    has_squares = first.size <= MAX_SQUARES_SIZE
    entries = []
    if letters := _letters_in_words(first):
        entries.append(f"{'; '.join(letters)}.")
    if any(scene.placed for scene in scenes):
        how = "on a white disc" if has_squares else "in blue"
        entries.append(f"{first.piece.capitalize()}s {how} were placed.")
    if any(scene.blocked for scene in scenes):
        marks = "Crosses" if has_squares else "Red marks"
        entries.append(f"{marks} are blocked squares.")
    if any(scene.walls for scene in scenes):
        entries.append("Black squares are walls.")
    return entries


def _letters_in_words(scene: Scene) -> list[str]:
    """Return an entry such as "A = amazon" for each group that is not drawn as in chess."""
    entries = []
    for letter, group in zip(letters_of(scene.groups), scene.groups, strict=True):
        if group.is_blocker:
            entries.append("a small square is a blocker")
        elif not is_chess(group):
            entries.append(f"{letter} = {group.name}")
    return entries


def abridged(lines: Sequence[str], most: int = 12) -> list[str]:
    """Return at most so many lines, of which the last may say how many are left out."""
    if len(lines) <= most:
        return list(lines)
    return [*lines[: most - 1], f"and {len(lines) - most + 1:,} more"]
