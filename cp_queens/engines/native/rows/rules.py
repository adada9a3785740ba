"""Sorts a model's constraints, and its cost, by the reasoning that suits each.

A *narrow* constraint reads one or two open rows, and goes into the tables. A *wide* one is
evaluated when its last row is filled. Before that it is bounded: by multipliers if it limits a
sum, or else by intervals.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from cp_queens.engines.native.rows.sums import TabulatedSum
from cp_queens.engines.native.rows.tables import OpenBoard
from cp_queens.engines.native.rows.terms import Terms
from cp_queens.expressions import build
from cp_queens.expressions.tree import Node, Op
from cp_queens.model.sums import inequalities, multiplied_out, negated

COST = 0  # where there is a cost, it is the first wide constraint and the first sum

_MAX_PAIRED = 200  # all_different over more values is not worth a constraint for each pair
_MAX_SUMS = 8  # a Lagrangian bound reads the whole board, so it is kept for the widest ones
_MIN_SUM_ROWS = 5


class LimitedSum(NamedTuple):
    """The statement that `total` is at most `limit`."""

    total: TabulatedSum
    limit: int
    constraint: int  # which of the wide constraints says so


class SortedConstraints:
    """A model's constraints, cut into parts and sorted.

    Attributes:
        narrow: The parts that read one or two open rows.
        wide: The cost, if one is given, and then the other parts.
        required: The indexes of those of `wide` that must be true: all but the cost.
        origins: For each of `wide`, the constraint of the model that it is a part of.
        sums: What those of `wide` that compare a sum say.
        for_intervals: The indexes of those of `wide` that no sum states exactly.
        with_pairs: Whether the kernel needs the code for terms that read two rows.
    """

    def __init__(self, open_board: OpenBoard, cost: Node | None) -> None:
        self.terms = Terms(open_board)
        self.cost = cost
        self.narrow: list[Node] = []
        self.wide = [cost] if cost else []
        origin_of = {
            part: whole for whole in open_board.model.expressions for part in _parts(whole)
        }
        for part in origin_of:
            if self.terms.width(part) in (1, 2):
                self.narrow.append(part)
            else:
                self.wide.append(part)
        first_required = 1 if cost else 0
        self.required = range(first_required, len(self.wide))
        self.origins = [origin_of.get(part, part) for part in self.wide]
        self.has_narrow_pairs = any(self.terms.width(part) == 2 for part in self.narrow)

        self.sums = self._find_sums()
        for each in self.sums:  # a board on which a term is undefined has no sum at all
            self.narrow += [build.equal(term, term) for term in each.total.partial_terms]
        exact = {each.constraint for each in self.sums if each.total.is_exact}
        self.for_intervals = [
            index
            for index, constraint in enumerate(self.wide)
            if index not in exact and self._suits_intervals(constraint)
        ]
        # The kernel with intervals always has the pairs too, which saves compiling one more.
        self.with_pairs = bool(self.for_intervals) or any(each.total.pairs for each in self.sums)

    def _find_sums(self) -> list[LimitedSum]:
        """Return the cost as a sum, and then the sums that the widest constraints limit."""
        sums = []
        if self.cost:
            total = TabulatedSum(multiplied_out((1, self.cost)), self.terms)
            sums.append(LimitedSum(total, self.cost.high, COST))
        for index in sorted(self.required, key=lambda each: -self.terms.width(self.wide[each])):
            if len(sums) < _MAX_SUMS and self._suits_multipliers(self.wide[index]):
                sums += self._sums_of(index)
        return sums

    def _sums_of(self, index: int) -> Iterator[LimitedSum]:
        """Yield one sum for an inequality, two for an equation, and none for anything else."""
        for inequality in inequalities(self.wide[index]):
            total = TabulatedSum(inequality.total, self.terms)
            if not total.spread:  # none of it could be tabulated
                return
            limit = inequality.limit
            if inequality.is_equation and total.round_up(limit) != limit:
                limit = total.least - 1  # no board has that sum, as when its parity is wrong
            yield LimitedSum(total, limit, index)

    def _suits_multipliers(self, constraint: Node) -> bool:
        """Return whether a sum reads enough rows for a Lagrangian bound to pay.

        One that fixes the cost always does, or listing the tied optima would need another kernel to
        be compiled.
        """
        rows = self.terms.mask(constraint)
        cost = self.terms.open_board.model.cost
        if cost is not None and rows != 0 and rows == self.terms.mask(cost):
            return True
        return rows.bit_count() >= _MIN_SUM_ROWS

    def _suits_intervals(self, constraint: Node) -> bool:
        """Return whether interval reasoning can help with a constraint.

        It cannot with a constant, nor with `a != b` where both vary, since it sees that they are
        equal only once both are known.
        """
        if constraint.op is Op.UNEQUAL and all(map(self.terms.mask, constraint.args)):
            return False
        return self.terms.mask(constraint) != 0


def _parts(constraint: Node) -> list[Node]:
    """Cut a constraint into tests that must all be 1. Those read fewer rows, and so fail sooner."""
    if constraint.op is Op.DISTINCT and len(constraint.args) <= _MAX_PAIRED:
        return [build.unequal(a, b) for a, b in combinations(constraint.args, 2)]
    denied = negated(constraint)
    if denied and denied.op is Op.ANY:
        return [build.negation(each) for each in denied.args]
    return [build.truth(constraint)]
