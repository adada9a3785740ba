"""How `cp` cuts a listing into short solves, and where it does better not to.

Short solves keep CP-SAT's database of learnt clauses small, and can share the cores. But where it
is hard to find a board at all, one solve with CP-SAT's own search learns more than many would.
"""

from math import comb

from cp_queens.engines.cpsat.branching import Order
from cp_queens.engines.protocols import Job, RowSplitter, Subproblem, split_on_first_piece

# Below each range a search needs no splitting, and above it, it is one hard search.
_SPLIT_ROWS = range(9, 17)  # rows without a placed queen
_SPLIT_CHOICES = range(10**5, 10**11)  # ways to choose the squares of a position

_SMALLEST_SHARE_TO_SPLIT = 1 / 20


class RowSubproblems(RowSplitter):
    """Splits on the queen of the next open row."""

    order = Order(variable="smallest")  # in which each part is searched

    @property
    def is_one_hard_search(self) -> bool:
        return self.model.open_rows > max(_SPLIT_ROWS)

    def is_large(self, subproblem: Subproblem) -> bool:
        return (
            not self.is_one_hard_search
            and self.open_rows(subproblem) in _SPLIT_ROWS
            and subproblem.share > _SMALLEST_SHARE_TO_SPLIT
        )


class SquareSubproblems:
    """Splits once, on the first piece that is not given, which keeps the sorted order."""

    order = Order()  # in which each part is searched

    def __init__(self, job: Job) -> None:
        model = job.model
        literals = model.layout.literals
        self._open = sorted(set(range(literals)) - set(model.placed) - model.forbidden)
        self._to_place = max(0, model.layout.fewest_queens - len(model.placed))
        self._choices = comb(len(self._open), self._to_place)
        # Solutions are rare where some part of the board must hold a piece, as in domination.
        has_covers = any(count.low > 0 and len(count.literals) < literals for count in model.counts)
        self.is_one_hard_search = has_covers or self._choices >= _SPLIT_CHOICES.stop

    def is_large(self, subproblem: Subproblem) -> bool:
        return (
            not self.is_one_hard_search
            and self._choices in _SPLIT_CHOICES
            and self.can_split(subproblem)
        )

    def can_split(self, subproblem: Subproblem) -> bool:
        return self._to_place > 0 and subproblem == Subproblem()

    def split(self, subproblem: Subproblem) -> list[Subproblem]:
        return split_on_first_piece(self._open, self._to_place)


def splitter_for(job: Job) -> RowSubproblems | SquareSubproblems:
    return RowSubproblems(job) if job.model.by_rows else SquareSubproblems(job)
