"""What an engine can be asked to do. The catalog says which of these each one offers.

A search is a generator that yields about every TICK, and closing it stops the search. Methods may
be called from several threads at once. No engine runs a user's `holds`; the filter does.
"""

import math
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import comb
from typing import Literal, NamedTuple, Protocol, TypeAlias

from cp_queens.errors import InputError
from cp_queens.expressions.tree import Node
from cp_queens.model.model import Model
from cp_queens.problems.board import Batch, Square
from cp_queens.problems.symmetry import MIRROR
from cp_queens.threads import Returned


class Subproblem(NamedTuple):
    """A part of a search: the solutions that agree with some decisions.

    By rows the decisions are `placed` queens, and any engine can search any subproblem. By squares
    they are literals that are `true` or `false`.
    """

    placed: tuple[Square, ...] = ()
    weight: int = 1  # in a count, how many subproblems, alike by symmetry, this one stands for
    share: float = 1.0  # roughly how much of the whole job it is
    true: tuple[int, ...] = ()
    false: tuple[int, ...] = ()

    def extended(self, squares: Sequence[Square]) -> list["Subproblem"]:
        """Return a subproblem for each of some squares, of which every solution has just one."""
        return [
            Subproblem((*self.placed, square), self.weight, self.share / len(squares))
            for square in squares
        ]


def split_on_first_piece(literals: Sequence[int], pieces: int) -> list[Subproblem]:
    """Split the ways to make so many of some literals true by the first one that is."""
    all_ways = comb(len(literals), pieces)
    parts = []
    for index, literal in enumerate(literals):
        ways = comb(len(literals) - index - 1, pieces - 1)
        if ways:
            earlier = tuple(literals[:index])
            parts.append(Subproblem(share=ways / all_ways, true=(literal,), false=earlier))
    return parts


Batches: TypeAlias = Generator[Batch, None, None]
Tallies: TypeAlias = Generator[int, None, None]  # numbers of solutions, to be added up
Bounds: TypeAlias = Generator[int, None, None]  # lower bounds on a cost

NO_COST = 2**62  # more than any board costs


class Unsuited(InputError):
    """An engine finds that it cannot search a model, which another one may."""


@dataclass(frozen=True)
class Job:
    """A model, and what is wanted of it.

    The order of a listing must not depend on `limit` or `timed`: either gives a prefix of it.
    """

    model: Model
    in_order: bool = False  # lexicographic order
    counting: bool = False  # only totals matter, so subproblems may carry weights
    use_symmetry: bool = True
    limit: int | None = None  # how many boards are wanted
    timed: bool = False  # a time limit may end the search early
    seed: int | None = None
    settings: Mapping[str, str] = field(default_factory=dict)  # from NAME:KEY=VALUE


class Effort(Counter[str]):
    """What a search has done, by the keys of `stats`, and how much more work it may do.

    Engines in a race subtract their work from `allowance`, and yield when it is spent. Work is
    counted, never timed, so that a race repeats from run to run. One unit takes about a second.
    """

    allowance = math.inf
    boards_per_solve = math.inf  # after so many, CP-SAT ends its solve to tell what it has spent


class Splitter(Protocol):
    """Cuts a search into parts, which threads and checkpoints can then take one by one."""

    def is_large(self, subproblem: Subproblem) -> bool:
        """Return whether to split a subproblem first. The number of threads has no say in this."""

    def can_split(self, subproblem: Subproblem) -> bool:
        """Whether `split` would give smaller parts."""

    def split(self, subproblem: Subproblem) -> list[Subproblem]:
        """Return the parts of a subproblem, in the order of their boards."""


class Lister(Splitter, Protocol):
    """Finds the solutions."""

    def boards(self, subproblem: Subproblem, effort: Effort) -> Batches:
        """Yield a subproblem's boards, each once, in the same order on every run.

        A batch is empty if the search has found nothing since the last one.
        """


class Tallier(Splitter, Protocol):
    """Counts the solutions more quickly than they could be listed, but still by a search."""

    def tally(self, subproblem: Subproblem, effort: Effort) -> Tallies:
        """Yield numbers that add up to the count of a subproblem."""


Working: TypeAlias = Generator[float, None, Returned]
"""A long computation. It yields the share of it that is done, and returns its result."""


class SquareUses(NamedTuple):
    solutions: int
    of_square: list[int]  # how many of them have a piece on each square


class Summarizer(Protocol):
    """Answers for all the solutions together, without listing them. It may raise Unsuited."""

    def counts_by(self, tree: Node, effort: Effort) -> Working[dict[int | None, int]]:
        """Count the solutions for each value of a tree, or for None where it has no value."""

    def uses(self, effort: Effort) -> Working[SquareUses]:
        """Count the solutions that use each square."""

    def samples(self, count: int, seed: int, effort: Effort) -> Working[list[Batch]]:
        """Draw so many solutions, each independently and uniformly; or none if there is none."""


class Incumbent(Protocol):
    """The best board so far, which another engine may have found."""

    @property
    def ceiling(self) -> int:
        """The cost below which a board is of interest. It never rises."""

    def offer(self, boards: Batch) -> None:
        """Consider some boards. That need not lower the ceiling, since a user's Python may refuse
        them, or ties may be wanted."""


class Optimizer(Protocol):
    """Searches for ever better boards."""

    def improve(self, incumbent: Incumbent, effort: Effort) -> Bounds:
        """Offer boards, none twice, and end when all that cost less than the ceiling are offered.

        Each yield is a bound: no board that is still to be offered costs less. With `use_symmetry`,
        a board may be left out for an image of the same cost.
        """


class Step(NamedTuple):
    """One node of a search: a queen is tried on a square."""

    depth: int  # how many steps are above it; its parent is the latest step that has one fewer
    square: Square
    outcome: Literal["open", "fail", "solution"]
    removed: list[Square]  # what it took from the open rows
    reason: str | None = None  # why it failed
    culprits: tuple[Square, ...] = ()  # the squares that the reason is about
    clashes: tuple[tuple[Square, Square], ...] = ()  # a square, and the queen that rules it out
    counted: tuple[Square, ...] = ()  # where it raised an attack count
    note: str | None = None  # what else happened, in words
    details: str | None = None  # a list that bears out the reason


class Root(NamedTuple):
    """A search before its first step."""

    open_squares: list[Square]  # where a queen may stand
    reason: str | None = None  # why it has failed already
    checks: int = 0
    note: str | None = None  # which rules have removed squares


class Tracer(Protocol):
    """Shows a tree search, node by node."""

    def root(self) -> Root:
        """Return how things stand before the first step."""

    def steps(self, effort: Effort) -> Generator[Step, None, None]:
        """Run the engine's real search, and yield a step for each of its `nodes`."""


class Move(NamedTuple):
    """In a local search, the queen of a row goes to a column."""

    cost: int  # of the state that it leads to
    row: int
    column: int


class Visit(NamedTuple):
    """One state of a local search."""

    board: tuple[int, ...]
    cost: int
    is_start: bool  # or a restart, so that no move led to it
    is_new_solution: bool
    tried: Move | None = None  # the move that led to it, or that was refused
    temperature: float | None = None  # at which annealing judged that move


class LocalTracer(Protocol):
    """Shows a local search, state by state."""

    def walk(self, effort: Effort) -> Generator[Visit, None, str]:
        """Run the engine's real search, yield each state, and return why it gave up."""


class RowSplitter:
    """A base for engines that go by rows. It splits on the first open row, and only when it is
    asked to, as for a checkpoint."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.model = job.model
        self.n = job.model.n

    def is_large(self, subproblem: Subproblem) -> bool:
        return False

    def can_split(self, subproblem: Subproblem) -> bool:
        return self.open_rows(subproblem) > 1

    def split(self, subproblem: Subproblem) -> list[Subproblem]:
        queens = self.model.column_of | dict(subproblem.placed)
        row = next(row for row in range(self.n) if row not in queens)
        safe = []
        for column in range(self.n):
            square = row, column
            is_attacked = any(self.model.piece.attacks(q, square, self.n) for q in queens.items())
            if self.model.allows(row, column) and not is_attacked:
                safe.append(square)
        parts = subproblem.extended(safe)
        if self.job.counting and not subproblem.placed and self.may_mirror:
            return self._left_half(parts)
        return parts

    def open_rows(self, subproblem: Subproblem) -> int:
        """Return the number of rows that have no queen in a subproblem."""
        newly_filled = [row for row, _ in subproblem.placed if row not in self.model.column_of]
        return self.model.open_rows - len(newly_filled)

    @cached_property
    def may_mirror(self) -> bool:
        """Whether a solution may stand for its mirror image too."""
        return self.job.use_symmetry and MIRROR in self.model.symmetries

    def _left_half(self, parts: list[Subproblem]) -> list[Subproblem]:
        """Return the parts on the left of a row, each of which counts for its mirror image too."""
        kept = []
        for part in parts:
            ((_, column),) = part.placed
            image = self.n - 1 - column
            if column < image:
                kept.append(Subproblem(part.placed, weight=2, share=2 * part.share))
            elif column == image:
                kept.append(part)
        return kept
