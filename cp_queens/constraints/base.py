"""What a constraint is, and the shapes in which engines see the built-in ones."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cp_queens.board import Batch, Square, square_on_board
from cp_queens.expressions.expand import Datum

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar

Data: TypeAlias = Mapping[str, Datum]
Verdicts: TypeAlias = NDArray[np.bool_]


class Constraint(ABC):
    """Subclass this for a rule of your own. `str()` names it in messages."""

    @abstractmethod
    def holds(self, columns: Sequence[int]) -> bool:
        """The rule's meaning, on a whole board."""

    def post(self, model: "CpModel", queens: "Sequence[IntVar]") -> None:
        """Optional: the same rule in raw CP-SAT. `cp` then searches by this alone."""
        raise NotImplementedError


@dataclass(frozen=True)
class Rule(Constraint):
    """A constraint as a problem holds it."""

    origin: str = field(default="", compare=False, kw_only=True)  # such as "puzzle.toml, line 3"

    def on(self, n: int, data: Data) -> Self:
        """This rule for a board of `n`; raises InputError if it does not fit."""
        for row, column in self.squares(n):
            square_on_board(row, column, n)
        return self

    def squares(self, n: int) -> Iterable[Square]:
        """The squares that the rule is about, if it is about particular ones."""
        return ()

    def culprits(self, columns: Sequence[int]) -> list[Square]:
        """The queens to point at on a board that breaks the rule."""
        return [
            (row, column) for row, column in self.squares(len(columns)) if columns[row] == column
        ]

    def accepts(self, boards: Batch) -> Verdicts:
        """`holds` for many boards."""
        return np.array([self.holds(tuple(board)) for board in boards.tolist()], dtype=bool)

    def _queens_on_squares(self, boards: Batch) -> NDArray[np.intp]:
        rows, columns = np.array(list(self.squares(boards.shape[1])), np.int32).reshape(-1, 2).T
        queens: NDArray[np.intp] = (boards[:, rows] == columns).sum(axis=1)
        return queens


class NoQueenOn(Rule):
    """The shape of a rule that rules out its `squares`."""

    def accepts(self, boards: Batch) -> Verdicts:
        return self._queens_on_squares(boards) < 1


class OneQueenOn(Rule):
    """The shape of a rule that wants exactly one queen on its `squares`."""

    def accepts(self, boards: Batch) -> Verdicts:
        return np.equal(self._queens_on_squares(boards), 1)
