"""What a function of the language is, and what it may know of the problem."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeAlias

from cp_queens.expressions import build
from cp_queens.expressions.sequences import Budget, Items, LazyMembers, Value, Variables
from cp_queens.expressions.tree import Node

Square: TypeAlias = tuple[int, int]
Line: TypeAlias = dict[Square, None]
"""The squares of a line, as a set that keeps their order."""

Attacks: TypeAlias = Mapping[int, tuple[tuple[int, ...], ...]]
"""The literals that attack a square. Each has its ways there, and a way lists the literals that
would stop it. On a torus, a ride has two ways to a square."""
OPEN = ((),)
"""The ways of an attack that nothing can stop."""


class BoardView(Protocol):
    """What expressions need of a problem's layout, in problems/layout.py."""

    @property
    def rows(self) -> int: ...
    @property
    def columns(self) -> int: ...
    @property
    def walls(self) -> Set[Square]: ...
    @property
    def stoppers(self) -> list[int]: ...
    def selected(self, selector: str | None) -> list[int]: ...
    def literals_of(self, squares: Iterable[Square], groups: Sequence[int] = ()) -> list[int]: ...
    def attacks_on(self, square: int, group: int, stoppers: Sequence[int]) -> Attacks: ...
    def lines(self, kind: str) -> list[tuple[int, ...]]: ...


class RowLiterals(dict[int, Node]):
    """The test `q[r] == c` for each square `r * n + c`, made when it is first used."""

    def __init__(self, queens: Variables) -> None:
        self._queens = queens

    def __missing__(self, square: int) -> Node:
        row, column = divmod(square, self._queens.n)
        self[square] = build.equal(self._queens[row], build.constant(column))
        return self[square]


@dataclass(frozen=True)
class Context:
    """What a function may use besides its arguments, while one expression is expanded."""

    board: BoardView
    queens: Variables  # the column of each row; in a grid, a Boolean for each literal
    literals: Mapping[int, Node]  # the test that a piece of a group stands on a square
    budget: Budget
    lines: dict[str, list[Line]] = field(default_factory=dict)  # of each kind asked for so far
    sets: dict[Node, Items] = field(default_factory=dict)  # each by the node that is its len()

    @property
    def q(self) -> Items:
        """The list of the columns, if there is one queen in each row."""
        return Items("list", LazyMembers(range(self.queens.n), self.queens))


class Function(NamedTuple):
    """A function of the language, defined by the value that a call expands to."""

    expand: Callable[..., Value]  # takes a Context, and then the arguments
    usage: str  # what a call with the wrong arguments is shown
    selects: bool = False  # whether quoted text may come last; it is passed as `selector=`
    takes_kind: bool = False  # whether quoted text comes first; it is passed as `kind=`
