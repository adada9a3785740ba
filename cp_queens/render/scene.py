"""What a picture of a problem shows, whether it is drawn in a terminal or as SVG."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cp_queens.problems.board import Board, Solution, Square
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.groups import PieceGroup, letters_of, selected
from cp_queens.problems.position import Position
from cp_queens.problems.problem import AnyProblem, Problem
from cp_queens.problems.rules import NoQueenOn, Place, Region, Rule
from cp_queens.problems.wording import rules_of_play
from cp_queens.render.colours import DARK, INK, LIGHT, PIECE_COLOURS, Tint, region_tints


class Look(NamedTuple):
    """How a group of pieces is drawn."""

    letter: str
    kind: str
    colour: str

    @property
    def fill(self) -> str:
        return PIECE_COLOURS.get(self.colour, "#9e9e9e")

    @property
    def contrast(self) -> str:
        """The colour of text that can be read on the `fill`."""
        return "#ffffff" if self.colour in ("", "black", "blue") else INK


ANY_PIECE = Look("?", "", "")


@dataclass
class Scene:
    """A board with its walls, regions, and placed and blocked squares, but no solution.

    Regions are numbered and tinted as in the whole problem, however few of them are shown.
    """

    rows: int
    columns: int
    has_stars: bool = False
    walls: set[Square] = field(default_factory=set)
    placed: set[Square] = field(default_factory=set)
    placed_groups: dict[Square, str] = field(default_factory=dict)  # where the group is known
    blocked: set[Square] = field(default_factory=set)
    region_of: dict[Square, int] = field(default_factory=dict)
    region_names: list[str] = field(default_factory=list)
    tints: list[Tint] = field(default_factory=list)
    groups: Sequence[PieceGroup] = ()  # none for plain queens
    rules: str = ""  # in words, for a puzzle of regions or stars

    @staticmethod
    def of(problem: AnyProblem, rules: Iterable[Rule] | None = None) -> "Scene":
        """Return a problem's board with some of its rules; by default, with all."""
        layout = problem.layout
        has_stars = isinstance(problem, GridProblem) and bool(problem.stars)
        scene = Scene(layout.rows, layout.columns, has_stars, set(layout.walls))
        if layout.names_pieces:
            scene.groups = layout.groups
        regions = [rule for rule in problem.constraints if isinstance(rule, Region)]
        if has_stars or (regions and isinstance(problem, Problem)):
            scene.rules = rules_of_play(problem)
        number = {region: index for index, region in enumerate(regions)}
        every_square = {square: number[region] for region in regions for square in region.members}
        scene.region_names = [region.name for region in regions]
        scene.tints = region_tints(every_square, len(regions))
        if rules is None:
            rules = problem.constraints
        for rule in rules:
            if isinstance(rule, Place):
                scene._place(rule, layout.groups)
            elif isinstance(rule, NoQueenOn):
                scene.blocked.update(set(rule.squares(layout)) - scene.walls)
            elif isinstance(rule, Region):
                scene.region_of |= dict.fromkeys(rule.members, number[rule])
        return scene

    def _place(self, rule: Place, groups: Sequence[PieceGroup]) -> None:
        square = rule.row, rule.column
        self.placed.add(square)
        if rule.group:
            groups = [groups[index] for index in selected(groups, rule.group)]
        if len(groups) == 1:
            self.placed_groups[square] = groups[0].name

    @property
    def size(self) -> int:
        """The length of the longer side."""
        return max(self.rows, self.columns)

    @property
    def piece(self) -> str:
        """What the pieces are called."""
        if self.has_stars:
            return "star"
        return "piece" if self.groups else "queen"

    def looks(self, pieces: Iterable[Square]) -> dict[Square, Look]:
        """Return how each piece is drawn.

        `pieces` may map each square to the name of its group. Otherwise only a placed piece has a
        known group.
        """
        look_of = {
            group.name: Look(letter, group.piece.name, group.colour)
            for group, letter in zip(self.groups, letters_of(self.groups), strict=True)
        }
        group_on = pieces if isinstance(pieces, Mapping) else self.placed_groups
        return {square: look_of.get(group_on.get(square, ""), ANY_PIECE) for square in pieces}

    def colour(self, square: Square) -> str:
        """Return the background of a square: its region's tint, or else that of a chessboard."""
        if square in self.region_of:
            return self.tints[self.region_of[square]].full
        if self.region_of:
            return "#ffffff"
        return DARK if sum(square) % 2 else LIGHT


class Marks(NamedTuple):
    """What a picture points at, because the words beside it speak of it."""

    names: bool = False  # each region shows its name, even if none is in several parts
    ringed: Collection[Square] = ()
    hatched: Collection[Square] = ()
    attacks: Collection[tuple[Square, Square]] = ()
    arrows: Collection[tuple[Square, Square]] = ()  # from an attacker to its victim


class Panel(NamedTuple):
    """One board in a picture: a scene with pieces on it."""

    scene: Scene
    queens: Iterable[Square]  # or, for other pieces, a mapping to the names of their groups
    caption: str = ""
    marks: Marks = Marks()


def queens_of(solution: Solution) -> Collection[Square]:
    """Return the pieces of a solution, as a Panel takes them."""
    if isinstance(solution, Position):
        return solution.pieces
    assert isinstance(solution, Board)
    return list(enumerate(solution.columns))
