"""The constraint solver of the textbooks, in plain Python. Start reading at `Search.extend`.

Each row is a variable, and its domain is the columns that it has left. A *node* tries one value for
one row, a *failure* is a node that is rejected, and a *check* tests one pair of squares.
"""

import random
from collections import deque
from collections.abc import Generator, Iterator
from itertools import permutations
from typing import NamedTuple

from cp_queens.engines.failures import EmptyRow, Failure
from cp_queens.engines.protocols import Effort, Job
from cp_queens.engines.textbook.network import Domains, Network, Queens
from cp_queens.problems.board import Square

SETTINGS = {  # the default comes first
    "propagate": ("forward", "none", "arc"),
    "variable": ("first", "smallest", "middle", "random"),
    "value": ("first", "middle", "least-constraining", "random"),
}
DEFAULTS = {key: values[0] for key, values in SETTINGS.items()}


class Trial(NamedTuple):
    """One node of the search: a queen was tried on a square."""

    square: Square
    queens: Queens  # with the one on `square`
    before: Domains  # of the rows that are still open, before and after propagation
    after: Domains
    failure: Failure | None

    @property
    def is_solution(self) -> bool:
        return not self.after and not self.failure


class Search:
    """Depth-first search with propagation. It yields a Trial for each node.

    Some long loops have a bare `yield` too, which only lets the caller stop the search. Read
    `x = yield from f()` as the plain call `x = f()`.
    """

    def __init__(self, network: Network, job: Job, effort: Effort) -> None:
        self.network = network
        self.settings = {**DEFAULTS, **job.settings}
        self.middle = (job.model.n - 1) / 2
        self.chance = random.Random(job.seed or 0)
        self.effort = effort
        effort.update(nodes=0, failures=0, checks=0)

    def start(self, domains: Domains) -> Iterator[Trial | None]:
        yield from self.propagate_at_root(domains)
        if all(domains.values()):
            yield from self.extend({}, domains)

    def extend(self, filled: Queens, domains: Domains) -> Iterator[Trial | None]:
        """Choose an open row, try each of its values, and go on from those that do not fail."""
        row = self.choose_row(domains)
        others = {other: columns for other, columns in domains.items() if other != row}
        values = yield from self.order_values(row, domains[row], others)
        for column in values:
            queens = {**filled, row: column}
            narrowed = dict(others)  # a copy, so going back has nothing to undo
            failure = yield from self.propagate((row, column), filled, narrowed)
            if not failure:
                failure = self.network.wide_failure(row, queens, narrowed)
            self.effort["nodes"] += 1
            if failure:
                self.effort["failures"] += 1
            yield Trial((row, column), queens, others, narrowed, failure)
            if narrowed and not failure:
                yield from self.extend(queens, narrowed)

    def check(self, square: Square, other: Square) -> Failure | None:
        """Count one check, and return the conflict between two squares if there is one."""
        self.effort["checks"] += 1
        return self.network.conflict(square, other)

    # Propagation

    def propagate_at_root(self, domains: Domains) -> Iterator[None]:
        """Narrow the domains before the first node. Only arc consistency can."""
        if self.settings["propagate"] == "arc" and all(domains.values()):
            yield from self.make_arc_consistent(domains)

    def propagate(
        self, queen: Square, filled: Queens, domains: Domains
    ) -> Generator[None, None, Failure | None]:
        """Narrow the domains after a new queen, and return the failure if there is one."""
        if self.settings["propagate"] == "none":
            return self.check_backward(queen, filled)
        failure = self.check_forward(queen, domains)
        if self.settings["propagate"] == "arc" and not failure:
            failure = yield from self.make_arc_consistent(domains)
        return failure

    def check_backward(self, square: Square, filled: Queens) -> Failure | None:
        """Plain backtracking: test the new queen against those on the board."""
        for queen in filled.items():
            if failure := self.check(square, queen):
                return failure
        return None

    def check_forward(self, queen: Square, domains: Domains) -> Failure | None:
        """Forward checking: take from each open row the values that the new queen rules out."""
        for row, columns in domains.items():
            domains[row] = [column for column in columns if not self.check((row, column), queen)]
            if not domains[row]:
                return EmptyRow(row)
        return None

    def make_arc_consistent(self, domains: Domains) -> Generator[None, None, Failure | None]:
        """AC-3: a value stays only while it has a support in every other open row.

        A *support* is a value that it has no conflict with. The queue holds the *arcs*, or ordered
        pairs of rows, in which the first row may have a value with no support in the second.
        """
        queue = deque(permutations(domains, 2))
        queued = set(queue)
        while queue:
            yield
            row, other = queue.popleft()
            queued.remove((row, other))
            if not self.revise(row, other, domains):
                continue
            if not domains[row]:
                return EmptyRow(row)
            # The lost values may have been the only support of some in a third row.
            for third in domains:
                if third not in (row, other) and (third, row) not in queued:
                    queue.append((third, row))
                    queued.add((third, row))
        return None

    def revise(self, row: int, other: int, domains: Domains) -> bool:
        """Remove the values of `row` with no support in `other`, and return whether any went."""
        before = domains[row]
        domains[row] = [c for c in before if self.has_support((row, c), other, domains[other])]
        return len(domains[row]) < len(before)

    def has_support(self, square: Square, row: int, columns: list[int]) -> bool:
        return any(not self.check(square, (row, column)) for column in columns)

    # Ordering. `min` and `sorted` leave ties to the lowest row and column.

    def choose_row(self, domains: Domains) -> int:
        match self.settings["variable"]:
            case "smallest":  # minimum remaining values, or "fail first"
                return min(domains, key=lambda row: len(domains[row]))
            case "middle":
                return min(domains, key=lambda row: abs(row - self.middle))
            case "random":
                return self.chance.choice(list(domains))
        return min(domains)

    def order_values(
        self, row: int, columns: list[int], others: Domains
    ) -> Generator[None, None, list[int]]:
        match self.settings["value"]:
            case "middle":
                return sorted(columns, key=lambda column: abs(column - self.middle))
            case "random":
                return self.chance.sample(columns, len(columns))
            case "least-constraining":
                return (yield from self.least_constraining_first(row, columns, others))
        return columns

    def least_constraining_first(
        self, row: int, columns: list[int], others: Domains
    ) -> Generator[None, None, list[int]]:
        """Sort a row's values by how many squares of the other open rows each would rule out."""
        open_squares = squares_of(others)
        ruled_out = {}
        for column in columns:
            yield
            conflicts = [square for square in open_squares if self.check(square, (row, column))]
            ruled_out[column] = len(conflicts)
        return sorted(columns, key=lambda column: ruled_out[column])


def squares_of(domains: Domains) -> list[Square]:
    return [(row, column) for row, columns in domains.items() for column in columns]
