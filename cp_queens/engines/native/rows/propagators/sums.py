"""Propagates "this sum is at most its limit", by Lagrangian relaxation.

Give each column a multiplier, and each diagonal one of 0 or more, and add to the weight of each
square those of its lines. Let every open row take its cheapest square, whatever the other rows
take, and then subtract each multiplier once. No board weighs less than that, since it uses each
column once and each diagonal at most once. If this bound is over the limit, the node fails.
Otherwise the difference is the slack, and a square that would add more than the slack is removed.

rows/subgradient.py searches for the multipliers that make the bound highest.
"""

from typing import NamedTuple, Self

import numpy as np

from cp_queens.engines.native.jit.compiling import Floats, Words, inlined
from cp_queens.engines.native.jit.words import at_least, bits_of
from cp_queens.engines.native.rows import subgradient
from cp_queens.engines.native.rows.rules import SortedConstraints
from cp_queens.engines.native.rows.state import FIRST_COLUMN, NO_LINE, OVER_LIMIT, RowNode
from cp_queens.engines.native.rows.subgradient import Relaxation, new_relaxation, number_diagonals
from cp_queens.engines.native.rows.sums import TabulatedSum

_ROUNDS = 16  # at a node, whose multipliers start as its parent's
_UNAFFORDABLE = 2**47  # more than any board weighs


class Pairs(NamedTuple):
    """The terms that read two rows."""

    starts: Words  # a sum has those from starts[sum] to starts[sum + 1]
    rows: Words  # [pair]: its two rows
    weights: Words  # [pair, column of the first row, column of the second]


class LagrangianSums(NamedTuple):
    """Sums of terms that read one row or two, with no negative weight. Each sum is a part."""

    weights: Words  # [sum, row, column]
    pairs: Pairs | None  # None leaves their code out of the kernel
    limits: Words  # [sum]
    relaxation: Relaxation  # room to work in
    multipliers: Words  # [sum, depth, line]: the best that were found
    bounds: Words  # [sum]: at the latest node
    regrets: Floats  # [sum, row, column]: the share of the slack that a queen there would use
    rounds: int = _ROUNDS  # the most subgradient steps at a node
    guide: int = -1  # the sum that says where to branch, if any

    @staticmethod
    def is_needed(constraints: SortedConstraints) -> bool:
        return True  # a cost is one of its sums, and its regrets order the moves

    @classmethod
    def make(cls, constraints: SortedConstraints) -> Self:
        sums = [each.total for each in constraints.sums]
        limits = [each.total.weight_limit(each.limit) for each in constraints.sums]
        size = constraints.terms.size
        if sums:
            diagonals, lines = number_diagonals(constraints.terms.open_board)
        else:
            diagonals, lines = np.empty((0, 0, 2), np.uint32), 0
        weights = np.array([total.weights(total.singles) for total in sums], np.int64)
        return cls(
            weights=weights.reshape(len(sums), size, size),
            pairs=_make_pairs(sums, size) if constraints.with_pairs else None,
            limits=np.array(limits, np.int64),
            relaxation=new_relaxation(diagonals, lines),
            multipliers=np.zeros((len(sums), 1, lines), np.int64),  # only the root's, so far
            bounds=np.zeros(len(sums), np.int64),
            regrets=np.zeros((len(sums), size, size)),
        )

    def parts(self) -> int:
        return len(self.limits)

    def for_a_search(self) -> Self:
        """Return a copy for one search, in which every depth starts with the root's multipliers."""
        if not self.parts():
            return self
        diagonals = self.relaxation.diagonals
        return self._replace(
            limits=self.limits.copy(),
            relaxation=new_relaxation(diagonals, self.multipliers.shape[2]),
            multipliers=np.repeat(self.multipliers[:, :1], len(diagonals) + 1, axis=1),
            bounds=self.bounds.copy(),
            regrets=self.regrets.copy(),
        )

    def propagate(self, node: RowNode, part: int) -> bool:
        relaxation = self.relaxation
        limit = self.limits[part]
        status = node.status
        spent = _set_costs(relaxation, self.weights[part], node)
        spent += _add_pairs(self.pairs, part, relaxation.costs, node)
        start = self.multipliers[part, node.parent]
        columns, lines = subgradient.list_live_lines(relaxation, start, len(node.domains))
        squares = subgradient.list_squares(relaxation, node.domains, node.open_rows)
        bound, rounds = subgradient.raise_bound(
            relaxation, node.open_rows, squares, columns, lines, spent, limit, self.rounds
        )
        status.work += (rounds + 2) * (squares + 2 * lines + 10)
        self.bounds[part] = bound
        for i in range(lines):
            self.multipliers[part, node.depth, relaxation.live_lines[i]] = relaxation.best[i]

        if bound > limit:
            status.cause, status.culprit = OVER_LIMIT, part
            return False
        _remove_dear_squares(relaxation, squares, self.regrets[part], node.domains, limit - bound)
        if part == self.guide:
            status.line = _best_line(relaxation, squares, self.regrets[part], rounds)
        return True


def _make_pairs(sums: list[TabulatedSum], size: int) -> Pairs:
    rows = [pair for total in sums for pair in total.pairs]
    weights = [total.weights(table) for total in sums for table in total.pairs.values()]
    return Pairs(
        starts=np.cumsum([0, *(len(total.pairs) for total in sums)], dtype=np.int64),
        rows=np.array(rows, np.int64).reshape(len(rows), 2),
        weights=np.array(weights, np.int64).reshape(len(rows), size, size),
    )


@inlined
def _set_costs(relaxation: Relaxation, weights: Words, node: RowNode) -> int:
    """Set the cost of each open square to its weight, and mark its lines as live. Return what the
    filled rows weigh."""
    places, diagonals = relaxation.places, relaxation.diagonals
    spent = 0
    for row in range(len(node.domains)):
        if not node.open_rows >> row & 1:
            spent += weights[row, node.board[row]]
            continue
        for column in bits_of(node.domains[row]):
            relaxation.costs[row, column] = weights[row, column]
            places[column] = subgradient.LIVE
            places[diagonals[row, column, 0]] = subgradient.LIVE
            places[diagonals[row, column, 1]] = subgradient.LIVE
    return spent


@inlined
def _add_pairs(pairs: Pairs | None, index: int, costs: Words, node: RowNode) -> int:
    """For each pair of a sum, add to the squares of one open row the least that the pair can weigh
    with a queen there. Return what the pairs with no open row weigh."""
    if pairs is None:
        return 0
    domains, board = node.domains, node.board
    spent = work = 0
    for pair in range(pairs.starts[index], pairs.starts[index + 1]):
        row, other = pairs.rows[pair, 0], pairs.rows[pair, 1]
        weights = pairs.weights[pair]
        other_is_open = node.open_rows >> other & 1
        work += 4
        if node.open_rows >> row & 1:
            partners = domains[other] if other_is_open else 1 << board[other]
            for column in bits_of(domains[row]):
                least = _UNAFFORDABLE
                for partner in bits_of(partners & node.support[row, column, other]):
                    least = min(least, weights[column, partner])
                    work += 1
                    if not least:
                        break
                costs[row, column] += least
                work += 2
        elif other_is_open:
            for column in bits_of(domains[other]):
                costs[other, column] += weights[board[row], column]
                work += 2
        else:
            spent += weights[board[row], board[other]]
    node.status.work += work
    return spent


@inlined
def _remove_dear_squares(
    relaxation: Relaxation, squares: int, regrets: Floats, domains: Words, slack: int
) -> None:
    """Remove each square that costs more than `slack` above the cheapest of its row (reduced-cost
    filtering), and note the share of the slack that each would use."""
    subgradient.find_cheapest(relaxation, squares, relaxation.best)
    share = 1 / (slack + 1)
    for i in range(squares):
        square = relaxation.squares[i]
        cost = subgradient.packed_cost(square, relaxation.best) >> 6
        extra = cost - (relaxation.cheapest[square.row] >> 6)
        regrets[square.row, square.column] = extra * share
        is_too_dear = np.int64(extra > slack)  # as a bit, since a branch would be mispredicted
        domains[square.row] &= ~(is_too_dear << np.int64(square.column))


@inlined
def _best_line(relaxation: Relaxation, squares: int, regrets: Floats, rounds: int) -> int:
    """Return the row or column with the least search below its squares, by a guess. There is little
    below a square that uses up the slack, and much below one that most rounds chose, as the bound
    then stays where it is."""
    subtrees = relaxation.subtrees
    for line in range(len(subtrees)):
        subtrees[line] = 0.0
    for i in range(squares):
        square = relaxation.squares[i]
        slack_left = at_least(1 - regrets[square.row, square.column], 0.0)
        chosen = square.chosen / rounds
        subtree = slack_left * slack_left * (1 + 4 * chosen * chosen * chosen)
        subtrees[square.row] += subtree
        subtrees[FIRST_COLUMN + square.column] += subtree
    best, least = NO_LINE, np.inf
    for line in range(len(subtrees)):
        if 0 < subtrees[line] < least:
            best, least = line, subtrees[line]
    return best
