"""A problem as plain data, which the oracle reads, and the Python that states it to the package."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from differential.moves import OWN_KINDS, Board, colour_of, kind_of

ARMY_COLOURS = ("white", "black", "red")


class Rule(NamedTuple):
    """A call of a problem's method, such as `place` with the arguments (0, 1)."""

    method: str
    arguments: tuple


class Predicate(NamedTuple):
    """A rule in the user's own Python: the sum of the columns in use is no multiple of a number."""

    modulus: int

    def source(self, by_rows):
        columns = "solution" if by_rows else "piece[1] for piece in solution"
        return f"def predicate(solution):\n    return sum({columns}) % {self.modulus} != 0"


@dataclass(frozen=True)
class Case:
    board: Board
    by_rows: bool = False  # a Problem, and not a GridProblem
    queens: int | str | None = None  # how many, if the pieces are plain queens on a grid
    pieces: dict | None = None  # how many of each group; with armies, in one army
    armies: int = 0
    peace: str = "all"
    dominate: bool = False
    open_squares: tuple | None = None  # on a large grid, all the others are blocked
    rules: tuple = ()
    predicate: Predicate | None = None
    data: dict = field(default_factory=dict)
    sense: str = "minimize"
    objective: str = "0"
    has_large_numbers: bool = False

    @property
    def colours(self):
        """The colours of the armies."""
        return ARMY_COLOURS[: self.armies]

    @property
    def sizes(self):
        """How many pieces each group has, in all the armies; a number or "any"."""
        if self.by_rows or self.board.stars:
            return {"queen": self.board.rows * (self.board.stars or 1)}
        if self.pieces is None:
            return {"queen": self.queens}
        sizes = {}
        for name, size in self.pieces.items():
            if self.armies and name != "blocker":
                sizes |= {f"{colour}:{name}": size for colour in self.colours}
            else:
                sizes[name] = size
        return sizes

    @cached_property
    def problem(self):
        """The problem, without its objective, as the package holds it."""
        names = {}
        exec("from cp_queens import GridProblem, Piece, Problem", names)
        exec(self.source(), names)
        return names["problem"]

    def source(self):
        """Return the Python that makes `problem`."""
        lines = [f"problem = {self._constructor()}"]
        if self.board.walls:
            lines.append(f"problem = problem.with_walls({sorted(self.board.walls)})")
        if self.open_squares is not None:
            lines += [
                "from itertools import product",
                "from cp_queens.problems.rules import Block",
                f"closed = set(product(range({self.board.rows}), range({self.board.columns})))",
                f"closed -= problem.walls.union({self.open_squares})",
                "problem = problem.require(*(Block(*square) for square in sorted(closed)))",
            ]
        for rule in self.rules:
            lines.append(f"problem = problem.{rule.method}({', '.join(map(repr, rule.arguments))})")
        if self.predicate:
            lines += [self.predicate.source(self.by_rows), "problem = problem.require(predicate)"]
        return "\n".join(lines)

    def _constructor(self):
        board = self.board
        common = f"variant={board.variant!r}, data={self.data}"
        if self.by_rows:
            return f"Problem({board.rows}, {common})"
        if board.stars:
            return f"GridProblem({board.rows}, stars={board.stars}, {common})"
        if self.pieces is None:
            options = f"queens={self.queens!r}, allow_attacks={self.peace == 'none'}"
        else:
            pieces = ", ".join(f"{_group(name)}: {size!r}" for name, size in self.pieces.items())
            options = f"pieces={{{pieces}}}, armies={self.armies or None}, peace={self.peace!r}"
        options += f", dominate={self.dominate}, line_of_sight={board.line_of_sight}"
        return f"GridProblem({board.rows}, {board.columns}, {options}, {common})"


def _group(name):
    """Return the Python for a key of `pieces`."""
    own_kind = OWN_KINDS.get(kind_of(name))
    if not own_kind:
        return repr(name)
    if colour_of(name):
        return f"({colour_of(name)!r}, {own_kind})"
    return own_kind
