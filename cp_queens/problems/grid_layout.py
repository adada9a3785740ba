"""The layout of a GridProblem, which has a Boolean variable for each square and group."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cp_queens.errors import InputError
from cp_queens.expressions import language
from cp_queens.expressions.language import Language
from cp_queens.problems.board import Batch, Square
from cp_queens.problems.groups import ARMY_COLOURS, PieceGroup
from cp_queens.problems.kinds import KINDS
from cp_queens.problems.layout import Layout
from cp_queens.problems.pieces import QUEEN, Piece
from cp_queens.problems.position import Position, squares_text
from cp_queens.problems.symmetry import Symmetry

_MAX_CANDIDATES = 2**16  # positions of a grid that brute force tries


@dataclass(frozen=True)
class GridLayout(Layout):
    """Any number of pieces. Each literal is a variable, which is 1 if it is true.

    The code of a position is 1 + each true literal, in rising order, and then zeros.
    """

    rows: int
    columns: int
    walls: frozenset[Square]
    groups: tuple[PieceGroup, ...]
    fewest_queens: int
    most_queens: int
    names_pieces: bool = False
    line_of_sight: bool = False
    armies: int = 0
    is_torus: bool = False

    @property
    def queen_groups(self) -> list[int]:
        """The groups that the name `queens` counts."""
        if not self.names_pieces:
            return [0]
        return [g for g, group in enumerate(self.groups) if group.piece.name == QUEEN.name]

    @property
    def first_army(self) -> list[int]:
        """The groups that the name `army` counts."""
        return self.selected(ARMY_COLOURS[0]) if self.armies else []

    def literal(self, row: int, column: int, group: str | None = None) -> int:
        """Return the literal of a piece, which needs no group if there is only one."""
        found = self.selected(group)
        if len(found) > 1:
            names = ", ".join(self.groups[g].name for g in found)
            raise InputError(f"the piece on {row},{column} needs its group: one of {names}")
        return self.number((row, column)) * len(self.groups) + found[0]

    @cached_property
    def moves(self) -> list[Piece]:
        return [group.moves for group in self.groups]

    @property
    def symmetries(self) -> frozenset[Symmetry]:
        """The rotations and reflections, each with every way to exchange the armies' colours."""
        colours = ARMY_COLOURS[: self.armies]
        names = [group.name for group in self.groups]
        exchanges: list[tuple[int, ...]] = [()]
        for order in list(permutations(colours))[1:]:
            new_colour = dict(zip(colours, order, strict=True))
            groups = [each._replace(colour=new_colour.get(each.colour, "")) for each in self.groups]
            exchanges.append(tuple(names.index(group.name) for group in groups))
        turns = super().symmetries
        return frozenset(turn._replace(regrouped=each) for turn in turns for each in exchanges)

    def images(self, batch: Batch, symmetry: Symmetry) -> Batch:
        depth = len(self.groups)
        new_square = self.moved(range(self.size), symmetry)
        new_group = np.array(symmetry.regrouped or range(depth))
        new_literal = new_square[:, None] * depth + new_group
        last = self.literals + 1  # zeros become this while they are sorted, to stay at the end
        new_cell = np.append(last, new_literal + 1)
        images = np.sort(new_cell[batch], axis=1)
        return np.where(images == last, 0, images).astype(np.int32)

    def language(self) -> Language:
        return language.of_squares(self, KINDS)

    def variables(self, stated: Sequence[Any]) -> Sequence[int]:
        values = [0] * self.literals
        for piece in stated:
            values[self.literal(*piece)] = 1
        return values

    def assignment(self, number: int) -> tuple[int, int]:
        return number, 1

    @property
    def largest_code(self) -> int:
        return self.literals

    def batch_of(self, values: Sequence[Sequence[int]]) -> Batch:
        return self.batch([[k for k, is_true in enumerate(each) if is_true] for each in values])

    def batch(self, positions: Sequence[Iterable[int]]) -> Batch:
        """Return the codes of some sets of literals. They are wider than usual if they must be."""
        listed = [sorted(literals) for literals in positions]
        width = max([self.width, *map(len, listed)])
        batch = np.zeros((len(listed), width), np.int32)
        for code, literals in zip(batch, listed, strict=True):
            code[: len(literals)] = [literal + 1 for literal in literals]
        return batch

    def true_literals(self, code: Sequence[int]) -> list[int]:
        return [cell - 1 for cell in code if cell]

    def queens(self, code: Sequence[int]) -> list[Square]:
        depth = len(self.groups)
        return [divmod((cell - 1) // depth, self.columns) for cell in code if cell]

    def _group_names(self, code: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.groups[(cell - 1) % len(self.groups)].name for cell in code if cell)

    def square_numbers(self, batch: Batch) -> NDArray[np.integer]:
        return (batch[batch > 0] - 1) // len(self.groups)

    def stated(self, code: Sequence[int]) -> tuple[Any, ...]:
        if not self.names_pieces:
            return tuple(self.queens(code))
        pieces = zip(self.queens(code), self._group_names(code), strict=True)
        return tuple((*square, name) for square, name in pieces)

    def solution(self, code: Sequence[int]) -> Position:
        position = object.__new__(Position)  # an engine's position needs no validation
        object.__setattr__(position, "squares", tuple(self.queens(code)))
        object.__setattr__(position, "groups", self._group_names(code) if self.names_pieces else ())
        return position

    def text(self, code: Sequence[int]) -> str:
        return squares_text(self.stated(code)) or "with no queen"

    def candidates(self) -> Batch | None:
        sizes = range(self.fewest_queens, min(self.most_queens, self.size) + 1)
        total = 0
        for size in sizes:
            total += comb(self.literals, size)
            if total > _MAX_CANDIDATES:
                return None
        literals = range(self.literals)
        return self.batch([each for size in sizes for each in combinations(literals, size)])

    @property
    def size_keys(self) -> Mapping[str, int]:
        return {"rows": self.rows, "columns": self.columns}
