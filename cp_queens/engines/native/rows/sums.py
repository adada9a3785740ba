"""A sum as tables of weights, which is the form that propagators/sums.py bounds."""

from math import gcd

import numpy as np

from cp_queens.engines.native.jit.compiling import Words
from cp_queens.engines.native.rows.terms import Terms
from cp_queens.expressions.evaluate import evaluate
from cp_queens.expressions.tree import Node, postorder
from cp_queens.model.sums import LinearSum

_WEIGHT_BITS = 46  # no board weighs more than 2**46, which leaves room to add 2**14 multipliers
_MAX_PAIR_CELLS = 2**21  # in one sum; the terms beyond them count with their least value


class TabulatedSum:
    """A constant, `least`, and tables with no negative entry, which add up to at most the sum.

    Multipliers need room for fractions, so they work on *weights*: the entries times a power of 2,
    rounded down. If the sum `is_exact`, the tables hold all of it and the rounding lost nothing.
    """

    def __init__(self, total: LinearSum, terms: Terms) -> None:
        self.least = total.offset
        self.is_exact = True
        self.singles = np.zeros((terms.size, terms.size), np.int64)  # [row, column]
        self.pairs: dict[tuple[int, ...], Words] = {}  # by their rows: [column, column]
        factors = self._choose_terms(total, terms)
        self.partial_terms = [term for term in factors if not term.total]  # they can be undefined
        for term, table in zip(factors, terms.tables(list(factors)), strict=True):
            self._add_table(tuple(terms.rows(term)), factors[term], table)
        self._stride, self._remainder = self._congruence() if self.is_exact else (1, 0)
        # The most that the tables can add to `least`.
        self.spread = sum(int(table.max()) for table in [*self.singles, *self.pairs.values()])
        self._shift = _WEIGHT_BITS - self.spread.bit_length()
        if self._shift < 0:
            self.is_exact = False

    def _choose_terms(self, total: LinearSum, terms: Terms) -> dict[Node, int]:
        """Return the terms that get a table, with their factors. Add the others to `least`."""
        chosen: dict[Node, int] = {}
        pairs: set[int] = set()
        for node, factor in total.factors.items():
            if not factor:
                continue
            width = terms.width(node)
            has_room = terms.mask(node) in pairs or len(pairs) * terms.size**2 < _MAX_PAIR_CELLS
            if node.low == node.high:
                self.least += factor * node.low
            elif width == 0:
                placed = terms.open_board.model.column_of
                self.least += factor * (evaluate(postorder(node), placed) or 0)
            elif width == 1:
                chosen[node] = factor
            elif width == 2 and has_room:
                chosen[node] = factor
                pairs.add(terms.mask(node))
            else:
                self.least += min(factor * node.low, factor * node.high)
                self.is_exact = False
        return chosen

    def _add_table(self, rows: tuple[int, ...], factor: int, table: Words) -> None:
        cheapest = int(table.min() if factor > 0 else table.max())
        self.least += factor * cheapest
        extra = factor * (table - cheapest)
        if len(rows) == 1:
            self.singles[rows] += extra
        else:
            self.pairs[rows] = self.pairs.get(rows, 0) + extra

    def _congruence(self) -> tuple[int, int]:
        """Return a stride and a remainder, such that `sum % stride == remainder` on every board.

        What a whole row or a whole column has in common is the same for all boards, so the stride
        is the greatest common divisor of the rest.
        """
        without_rows = self.singles - self.singles[:, :1]
        rest = without_rows - without_rows[:1]
        divisors = [int(np.gcd.reduce(table, axis=None)) for table in [rest, *self.pairs.values()]]
        stride = gcd(*divisors) or 1
        on_the_diagonal = self.least + sum(self.singles.diagonal().tolist())
        return stride, on_the_diagonal % stride

    def weights(self, table: Words) -> Words:
        """Return one of the sum's tables as weights."""
        return table << self._shift if self._shift >= 0 else table >> -self._shift

    def weight_limit(self, limit: int) -> int:
        """Return the most that a board can weigh if its sum is at most `limit`."""
        reachable = limit - (limit - self._remainder) % self._stride
        extra = min(reachable - self.least, self.spread)
        if extra < 0:
            return -1
        return extra << self._shift if self._shift >= 0 else extra >> -self._shift

    def bound(self, weight: int) -> int:
        """Return the least that the sum can be on a board of at least this weight."""
        extra = -(-weight >> self._shift) if self._shift >= 0 else weight << -self._shift
        return self.round_up(self.least + max(extra, 0))

    def round_up(self, value: int) -> int:
        """Return the first number from `value` on that has the sum's remainder."""
        return value + (self._remainder - value) % self._stride
