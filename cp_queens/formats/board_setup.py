"""The choices that shape a board, each stated once.

A field of `Setup` is a key of a problem file, an option of the command line, and an argument of
`GridProblem`. The reader of problem files and the command line take their lists from `CHOICES`.
"""

from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from cp_queens.errors import InputError, one_of
from cp_queens.problems.board import named_square
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.groups import PEACES, PieceGroup
from cp_queens.problems.kinds import KINDS
from cp_queens.problems.pieces import VARIANTS, Piece
from cp_queens.problems.problem import AnyProblem, Problem


class Choice(NamedTuple):
    """How a field of `Setup` is written, in a problem file and on the command line."""

    kind: type  # bool for a switch, int for a number from 1, str for a word, list for several
    version: int  # the first version of the problem file that has it
    topic: Literal["board", "pieces"]
    option: str  # with the name of its value, if it takes one
    help: str


@dataclass(frozen=True)
class Setup:
    """What the options or a file say about a board. A field at its default leaves it open."""

    variant: Annotated[
        str | None,
        Choice(str, 1, "board", "--variant NAME", f"What attacks: {', '.join(VARIANTS)}."),
    ] = None
    queens: Annotated[
        int | str | None,
        Choice(str, 2, "board", "--queens K|any", "How many queens, if not one in each row."),
    ] = None
    walls: Annotated[
        tuple[Any, ...],  # each a pair, or text such as "d5"
        Choice(list, 2, "board", "--wall SQUARE", "Holds no queen, and stops attacks."),
    ] = ()
    dominate: Annotated[
        bool,
        Choice(bool, 2, "board", "--dominate", "Every square holds a queen or is attacked."),
    ] = False
    allow_attacks: Annotated[
        bool,
        Choice(bool, 2, "board", "--allow-attacks", "Queens may attack each other."),
    ] = False
    stars: Annotated[
        int | None,
        Choice(int, 2, "board", "--stars K", "Star Battle: K in each row, column and region."),
    ] = None
    pieces: Annotated[
        tuple[tuple[Any, Any], ...],  # each a key of GridProblem's `pieces`, with its count
        Choice(
            list,
            3,
            "pieces",
            "--piece KIND[=COUNT]",
            "Pieces in place of queens, as in knight or white:rook=2. The kinds are "
            f"{', '.join(KINDS)}, and Betza's notation, as in BN. See docs/pieces.md.",
        ),
    ] = ()
    armies: Annotated[
        int | None,
        Choice(int, 3, "pieces", "--armies K", "K colours, each with the same pieces."),
    ] = None
    peace: Annotated[
        str | None,
        Choice(str, 3, "pieces", "--peace NAME", f"Who may not attack whom: {', '.join(PEACES)}."),
    ] = None
    line_of_sight: Annotated[
        bool,
        Choice(bool, 3, "pieces", "--line-of-sight", "A ride stops at the first piece."),
    ] = False

    def given(self) -> dict[str, Any]:
        """Return the choices that are made, by their names."""
        return {name: value for name, value in vars(self).items() if not _is_open(value)}

    def over(self, **stated: Any) -> Self:
        """Add what a file states, wherever this setup leaves it open.

        Walls and pieces add up. For a kind of piece that both name, this setup has the count.
        """
        walls = (*stated.pop("walls", ()), *self.walls)
        counts = dict(self.pieces)
        pieces = []
        for key, count in stated.pop("pieces", ()):
            pieces.append((key, counts.pop(_group_name(key), count)))
        pieces += counts.items()
        choices = stated | self.given()
        choices.update(walls=walls, pieces=tuple(pieces))
        return replace(self, **choices)

    @property
    def names_pieces(self) -> bool:
        """Whether its pieces have names, and are not plain queens."""
        return bool(self.pieces) or self.armies is not None

    @property
    def needs_a_grid(self) -> bool:
        """Whether only a GridProblem can have these choices."""
        given = self.given()
        if self.stars == 1 and self.stars is not True:  # one star is the variant no-touch
            del given["stars"]
        return any(name in GRID_CHOICES for name in given)

    def problem(
        self, rows: int, columns: int | None = None, data: Any = None, *, has_regions: bool = False
    ) -> AnyProblem:
        """Return an empty board. It is a Problem if it can be, and `columns` is not given."""
        variant = self.variant
        if variant is None:
            is_puzzle = self.stars or (has_regions and not self.names_pieces)
            variant = "no-touch" if is_puzzle else "classic"
        is_plain_square = columns is None or (self.stars and columns == rows)
        if is_plain_square and not self.needs_a_grid:
            if self.stars and one_of(variant, VARIANTS, "variant") != "no-touch":
                raise InputError(f"stars and the {variant} variant have no clear meaning together")
            return Problem(rows, variant=variant, data=data)

        arguments = self.given()
        arguments.update(variant=variant, pieces=dict(self.pieces) or None)
        arguments.pop("walls", None)  # a name such as d5 means something only on a board
        problem = GridProblem(rows, columns, data=data, **arguments)
        walls = []
        for wall in self.walls:
            row, column = (wall, None) if isinstance(wall, str) else wall
            walls.append(named_square(row, column, problem.layout)[:2])
        return problem.with_walls(walls)


CHOICES: dict[str, Choice] = {field.name: get_args(field.type)[1] for field in fields(Setup)}
GRID_CHOICES = tuple(name for name in CHOICES if name != "variant")


def _is_open(value: object) -> bool:
    """Return whether a choice is left open.

    Unlike `not value`, this takes 0 for a choice, as in a board with 0 queens.
    """
    return value is None or value is False or value == ()


def _group_name(key: str | tuple[str, Piece]) -> str:
    """Return the name of the group that a key of `pieces` states."""
    if isinstance(key, str):
        return key
    colour, piece = key
    return PieceGroup(piece, colour).name
