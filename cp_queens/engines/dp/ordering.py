"""The order in which the literals are decided, on which the width of the layers depends.

The candidates sweep the board by rows, by columns or by diagonals, either all at once or one
independent part after another. Each is judged at a few points by its *cut rank*: the rank of the
matrix that says what each decided literal does to the rest of the board. That is about the number
of independent bits in a state, so a layer has about 2 ** rank states at most.
"""

from collections.abc import Iterable, Iterator
from math import log2
from typing import NamedTuple

from cp_queens.engines.dp.rules import FrontierRules
from cp_queens.model.conflicts import literals_in, mask_of
from cp_queens.model.constraints import Between

_SWEEPS = [(1, 0), (0, 1), (1, 1), (1, -1)]  # a square's row and column times these give its line
_CUTS = 7
_MAX_RANK = 64  # no layer can be that wide, so there is no use in counting on


class Ordering(NamedTuple):
    literals: list[int]
    bits: float  # the logarithm of the estimated width of a layer, on average


def best_ordering(rules: FrontierRules) -> Ordering:
    """Return the candidate order whose layers promise to be narrowest."""
    judge = _CutRank(rules)
    orderings = [Ordering(order, judge.bits(order)) for order in _candidates(rules)]
    return min(orderings, key=lambda ordering: ordering.bits)


def _candidates(rules: FrontierRules) -> Iterator[list[int]]:
    layout = rules.layout
    squares = {literal: layout.square(literal // len(layout.groups)) for literal in rules.literals}
    part_of = _independent_parts(rules)
    for down, across in _SWEEPS:
        line_of = {literal: down * r + across * c for literal, (r, c) in squares.items()}
        sweep = sorted(rules.literals, key=line_of.__getitem__)
        yield sweep
        parts: dict[int, list[int]] = {}
        for literal in sweep:
            parts.setdefault(part_of[literal], []).append(literal)
        part_by_part = [literal for part in parts.values() for literal in part]
        if part_by_part != sweep:
            yield part_by_part


def _independent_parts(rules: FrontierRules) -> dict[int, int]:
    """Return the connected component of each literal, by conflicts and covers.

    For bishops, those are the two colours of the board.
    """
    neighbours = list(rules.rivals)
    for cover in rules.covers:
        together = mask_of(cover)
        for literal in cover:
            neighbours[literal] |= together
    part_of: dict[int, int] = {}
    unseen = rules.is_open
    for first in rules.literals:
        reached = unseen & 1 << first
        while reached:  # breadth-first search
            unseen ^= reached
            beyond = 0
            for literal in literals_in(reached):
                part_of[literal] = first
                beyond |= neighbours[literal]
            reached = beyond & unseen
    return part_of


class _CutRank:
    """Estimates the width of the layers by the rank of a matrix across a cut.

    The matrix has a row for each literal, and a column for each literal and each cover.
    """

    def __init__(self, rules: FrontierRules) -> None:
        covers_of = [0] * rules.layout.literals
        for column, cover in enumerate(rules.covers, start=rules.layout.literals):
            for literal in cover:
                covers_of[literal] |= 1 << column
        self._covers_of = covers_of
        self._rivals = rules.rivals
        self._others = []  # the mask of each one's literals, and the most that it counts to
        for constraint in rules.others:
            scope = rules.scope_of(constraint)
            most = constraint.high if isinstance(constraint, Between) else len(scope)
            self._others.append((mask_of(scope), most))

    def bits(self, order: list[int]) -> float:
        """Return the logarithm of the mean width of a layer, as far as a few cuts tell."""
        widths = 0.0
        later = 0  # the columns that the literals after the cut still read
        end = len(order)
        for index in range(_CUTS, 0, -1):
            cut = len(order) * index // (_CUTS + 1)
            for literal in order[cut:end]:
                later |= 1 << literal | self._covers_of[literal]
            end = cut
            rows = ((self._rivals[each] | self._covers_of[each]) & later for each in order[:cut])
            widths += 2 ** min(_MAX_RANK, _rank(rows) + self._bits_of_others(later))
        return log2(widths / _CUTS)

    def _bits_of_others(self, later: int) -> float:
        """Return the bits of the running totals, taking every other constraint for a count."""
        bits = 0.0
        for scope, most in self._others:
            undecided = (scope & later).bit_count()
            decided = scope.bit_count() - undecided
            bits += log2(1 + min(decided, undecided, most))
        return bits


def _rank(rows: Iterable[int]) -> int:
    """Return the rank of a matrix of bits, by Gaussian elimination."""
    row_by_leading_bit: dict[int, int] = {}
    for row in rows:
        while row and row.bit_length() in row_by_leading_bit:
            row ^= row_by_leading_bit[row.bit_length()]
        if row:
            row_by_leading_bit[row.bit_length()] = row
        if len(row_by_leading_bit) == _MAX_RANK:
            break
    return len(row_by_leading_bit)
