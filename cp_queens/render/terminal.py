"""Chessboards drawn with characters. Every mark is clear without colour too."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle, islice
from string import ascii_lowercase, digits

from rich.color import ColorSystem
from rich.style import Style

from cp_queens.errors import one_line
from cp_queens.problems.board import Square
from cp_queens.problems.groups import legend_of, letters_of
from cp_queens.render.colours import BLOCKED, INK, PLACED, WALL
from cp_queens.render.scene import Look, Panel, Scene

_GAP = "   "
_REGION_LETTERS = (ascii_lowercase + digits).replace("q", "").replace("x", "")


@dataclass(frozen=True)
class Screen:
    """What a terminal can show."""

    width: int
    colours: ColorSystem | None
    is_ascii: bool

    def paint(self, text: str, colour: str, background: str) -> str:
        return _paint(text, colour, background, self.colours) if self.colours else text

    def symbol(self, fancy: str, plain: str) -> str:
        """Return the `fancy` character, or the `plain` one where only ASCII will do."""
        return plain if self.is_ascii else fancy


PLAIN = Screen(width=200, colours=None, is_ascii=True)  # for a file or a pipe


@lru_cache(maxsize=4096)
def _paint(text: str, colour: str, background: str, colours: ColorSystem) -> str:
    return Style(color=colour, bgcolor=background).render(text, color_system=colours)


class Chessboard:
    """Draws boards of one problem, with rows and columns numbered as in `--place`."""

    def __init__(self, scene: Scene, screen: Screen, ringed: Collection[Square] = ()) -> None:
        self._scene = scene
        self._screen = screen
        self._ringed = set(ringed)
        self._queen = screen.symbol("★" if scene.has_stars else "♛", "Q")
        self._letters = _region_letters(scene)
        self._has_many_colours = screen.colours in (ColorSystem.EIGHT_BIT, ColorSystem.TRUECOLOR)
        self._is_framed = screen.colours is None
        self._side = screen.symbol("│", "|") if self._is_framed else ""
        self._margin = len(str(scene.rows - 1)) + 1  # for the numbers of the rows
        edges = self._margin + 2 * len(self._side)
        self._cell = 3 if edges + 3 * scene.columns <= screen.width else 2
        self._width = edges + self._cell * scene.columns
        # How many boards fit side by side; 0 if even one is too wide.
        self.per_row = (screen.width + len(_GAP)) // (self._width + len(_GAP))

    def side_by_side(self, boards: Sequence[tuple[str, Iterable[Square]]]) -> str:
        """Draw a row of boards, each given as its caption and its queens."""
        drawings = [self._lines(caption, self._scene.looks(queens)) for caption, queens in boards]
        return "".join(_GAP.join(row).rstrip() + "\n" for row in zip(*drawings, strict=True))

    def legend(self) -> str:
        """Return a line on what the marks mean."""
        scene = self._scene
        entries = legend_of(scene.groups)
        if scene.placed:
            mark = self._placed_mark(" " if scene.groups else self._queen)
            entries.append(f"{mark.strip()} placed {scene.piece}")
        if scene.blocked:
            entries.append(f"{self._screen.symbol('×', 'x')} blocked square")
        if scene.walls:
            entries.append("# wall")
        if shown := sorted(set(scene.region_of.values())):
            named = [(self._letters[region], scene.region_names[region]) for region in shown]
            renamed = [f"{letter} = {name}" for letter, name in named if letter != name.lower()]
            entries.append(f"regions: {', '.join(renamed)}" if renamed else "letters are regions")
        if self._ringed:
            entries.append(f"{'( )' if self._cell == 3 else '<'} look here")
        return "   ".join(entries)

    def _lines(self, caption: str, queens: Mapping[Square, Look]) -> list[str]:
        heading = [caption] if caption else []
        heading.append(self._column_numbers())
        rows = []
        for r in range(self._scene.rows):
            squares = "".join(self._square((r, c), queens) for c in range(self._scene.columns))
            rows.append(f"{r:>{self._margin - 1}} {self._side}{squares}{self._side}")
        if self._is_framed:
            rows = [self._frame_line("┌┐"), *rows, self._frame_line("└┘")]
        return [*(line.ljust(self._width) for line in heading), *rows]

    def _column_numbers(self) -> str:
        """Return the line above a board. Narrow squares have room only for the last digit."""
        columns = range(self._scene.columns)
        numbers = (f"{c:>2} " if self._cell == 3 else f"{c % 10} " for c in columns)
        return " " * (self._margin + len(self._side)) + "".join(numbers)

    def _frame_line(self, corners: str) -> str:
        corners = self._screen.symbol(corners, "++")
        line = self._screen.symbol("─", "-") * (self._cell * self._scene.columns)
        return f"{' ' * self._margin}{corners[0]}{line}{corners[1]}"

    def _placed_mark(self, mark: str) -> str:
        return f"[{mark}]" if self._cell == 3 else f"{mark}!"

    def _square(self, square: Square, queens: Mapping[Square, Look]) -> str:
        scene = self._scene
        look = queens.get(square)
        mark, colour = self._mark(square, look)
        if square in self._ringed:
            text = f"({mark})" if self._cell == 3 else f"{mark}<"
            colour = INK
        elif look and square in scene.placed:
            text = self._placed_mark(mark)
            colour = BLOCKED if square in scene.blocked else PLACED
        else:
            text = f"{mark:>{self._cell - 1}} "

        paint = self._screen.paint
        if square in scene.walls:
            return paint(text, "#ffffff", WALL)
        if look and look.colour and self._has_many_colours:
            return paint(text, look.contrast, look.fill)
        if square in scene.region_of and not self._has_many_colours:
            return paint(text, "black", scene.tints[scene.region_of[square]].basic)
        return paint(text, colour, scene.colour(square))

    def _mark(self, square: Square, look: Look | None) -> tuple[str, str]:
        """Return the character on a square, and its colour. `look` is that of its piece, if any."""
        scene = self._scene
        if look:
            return look.letter if scene.groups else self._queen, INK
        if square in scene.blocked:
            return self._screen.symbol("×", "x"), BLOCKED
        if square in scene.walls:
            return "#", WALL
        if square in scene.region_of:
            return self._letters[scene.region_of[square]], "#303030"
        return " " if self._has_many_colours else self._screen.symbol("·", "."), "#767676"


def _region_letters(scene: Scene) -> list[str]:
    """Return a character for each region: its own name, if all of the names will do."""
    names = [name.lower() for name in scene.region_names]
    free = [letter for letter in _REGION_LETTERS if letter not in letters_of(scene.groups)]
    if len(set(names)) == len(names) and set(names) <= set(free):
        return names
    return list(islice(cycle(free), len(names)))


def drawn(panel: Panel, screen: Screen) -> list[str]:
    """Return a blank line and then one board with its legend; or nothing, if it is too wide."""
    chessboard = Chessboard(panel.scene, screen, panel.marks.ringed)
    if not chessboard.per_row:
        return []
    return ["", chessboard.side_by_side([("", panel.queens)]) + one_line(chessboard.legend())]
