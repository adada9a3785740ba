"""Clauses, and a cost, in the forms that the kernel can use.

A clause that reads one or two open rows goes into the tables. Any other is judged when its last
row is filled, and before that it is bounded: by multipliers if it limits a sum, or else by
intervals.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import reduce
from itertools import combinations
from operator import and_

import numpy as np

from cp_queens.engines.native.interpreter import UNDEFINED, assemble
from cp_queens.engines.native.intervals import new_spans
from cp_queens.engines.native.jit.compiling import Words, records
from cp_queens.engines.native.rows.lagrangian import Floats
from cp_queens.engines.native.rows.propagation import Clauses, Ranges, RowRules, Schedule, Watch
from cp_queens.engines.native.rows.sums import Sum, for_a_search, lay_out
from cp_queens.engines.native.rows.tables import (
    OpenBoard,
    RowTables,
    Terms,
    drop_unsupported,
    masks,
    word,
)
from cp_queens.expressions import build
from cp_queens.expressions.tree import Node, Op, postorder
from cp_queens.model.sums import inequalities, multiplied_out, negated

COST = 0  # where there is one, it is the first clause and the first sum
_NARROW_WIDTHS = frozenset([1, 2])

_MAX_PAIRED = 200  # all_different over more values is not worth a clause for each pair
_MAX_SUMS = 8  # a Lagrangian bound reads the whole board, so it is kept for the widest ones
_MIN_SUM_ROWS = 5


class SortedRules:
    """Which propagator gets which clause. `roots` are the cost and the wide clauses."""

    def __init__(self, open_board: OpenBoard, cost: Node | None) -> None:
        self._terms = terms = Terms(open_board)
        self._cost = cost
        origins = {
            part: clause for clause in open_board.model.expressions for part in _parts(clause)
        }
        self.narrow = [part for part in origins if terms.width(part) in _NARROW_WIDTHS]
        wide = [part for part in origins if terms.width(part) not in _NARROW_WIDTHS]
        self.roots = [cost, *wide] if cost else wide
        self.has_pairs = any(terms.width(part) == 2 for part in self.narrow)
        self.origins = [origins.get(root, root) for root in self.roots]  # the model's clauses

        self.sums: list[Sum] = []
        self.sum_clauses: list[int] = []  # the clause that each sum is from
        self._limits = self._find_sums()
        # A board on which a term is undefined has no sum at all.
        self.narrow += [build.equal(term, term) for each in self.sums for term in each.risky]
        exact = {c for c, each in zip(self.sum_clauses, self.sums, strict=True) if each.is_exact}
        self.ranged = [
            c for c, root in enumerate(self.roots) if c not in exact and self._suits_ranges(root)
        ]
        # The kernel with intervals always has the pairs too, which saves compiling one more.
        self.with_pairs = bool(self.ranged) or any(each.pairs for each in self.sums)

    def _find_sums(self) -> list[int]:
        """Returns their limits."""
        limits = []
        if self._cost:
            self.sums, self.sum_clauses = (
                [Sum(multiplied_out((1, self._cost)), self._terms)],
                [COST],
            )
            limits.append(self._cost.high)
        rest = list(enumerate(self.roots))[len(limits) :]
        for clause, root in sorted(rest, key=lambda each: -self._terms.width(each[1])):
            if len(self.sums) >= _MAX_SUMS or not self._suits_multipliers(root):
                continue
            for total, limit, is_equation in inequalities(root):
                found = Sum(total, self._terms)
                if not found.spread:  # none of it could be tabulated
                    break
                self.sums.append(found)
                self.sum_clauses.append(clause)
                is_missed = is_equation and found.round_up(limit) != limit  # as by its parity
                limits.append(found.least - 1 if is_missed else limit)
        return limits

    def _suits_multipliers(self, root: Node) -> bool:
        """A clause that fixes the cost always does, or listing the ties would compile anew."""
        terms, cost = self._terms, self._terms.open_board.model.cost
        is_like_cost = cost is not None and terms.mask(root) == terms.mask(cost) != 0
        return is_like_cost or terms.width(root) >= _MIN_SUM_ROWS

    def _suits_ranges(self, root: Node) -> bool:
        """Intervals cannot tell that two varying values are equal until both are known."""
        is_loose = root.op is Op.UNEQUAL and all(map(self._terms.mask, root.args))
        return self._terms.mask(root) != 0 and not is_loose


class RuleBook(SortedRules):
    """Laid out for the kernel. `tables` are those that were given, with the narrow clauses."""

    def __init__(self, open_board: OpenBoard, tables: RowTables, cost: Node | None) -> None:
        super().__init__(open_board, cost)
        self.tables, clauses = self._with_clauses(tables, self.narrow), self._clauses()
        self.rules = RowRules(
            clauses,
            lay_out(self.sums, self._limits, open_board, self.with_pairs),
            self._ranges(self.ranged, clauses.wanted) if self.ranged else None,
            _new_schedule(self._terms.size, len(self.sums) + bool(self.ranged)),
            np.empty((0, 0)),
        )

    def for_a_search(self, noise: Floats | None) -> RowRules:
        """A copy of all that a search changes."""
        clauses, sums, ranges, schedule, no_noise = self.rules
        wanted = clauses.wanted.copy()
        return RowRules(
            clauses._replace(values=clauses.values.copy(), wanted=wanted),
            for_a_search(sums),
            ranges and ranges._replace(spans=copy(ranges.spans), wanted=wanted),
            _new_schedule(self._terms.size, schedule.due.shape[1]),
            no_noise if noise is None else noise,
        )

    def _with_clauses(self, tables: RowTables, narrow: list[Node]) -> RowTables:
        terms = self._terms
        for rows, values in terms.tabulate(narrow):
            holds = (values != 0) & (values != UNDEFINED)
            is_pair = rows[:, 1] >= 0
            np.bitwise_and.at(tables.allowed, rows[~is_pair, 0], masks(holds[~is_pair, 0]))
            (row, other), holds = rows[is_pair].T, holds[is_pair]
            by_rows = tables.support.swapaxes(1, 2)
            np.bitwise_and.at(by_rows, (row, other), masks(holds))
            np.bitwise_and.at(by_rows, (other, row), masks(holds.swapaxes(1, 2)))
        involved = indexes = 0
        for clause in [*narrow, *self.roots]:
            involved |= terms.mask(clause) if terms.width(clause) > 1 else 0
        for node in postorder(*self.roots):
            if node.op is Op.ELEMENT and terms.width(node.args[0]) <= 2 < terms.width(node):
                indexes |= terms.mask(node.args[0])
        if involved:
            drop_unsupported(tables)
        return tables._replace(involved=word(involved), indexes=word(indexes))

    def _clauses(self) -> Clauses:
        terms, size = self._terms, self._terms.size
        expressions = [postorder(root) for root in self.roots]
        wanted = np.ones((len(expressions), 2), np.int64)
        watches: list[list[tuple[int, int, int]]] = [[] for _ in range(size + 1)]
        for clause, nodes in enumerate(expressions):
            rows = terms.rows(nodes[-1]) or [size]  # which stands for the root of the search
            if self._cost and clause == COST:
                wanted[COST] = self._cost.low, self._cost.high
                rows = list(range(size + 1))  # its limit can fall at any time
            work = sum(4 if node.op is Op.ELEMENT else 3 * len(node.args) for node in nodes)
            for row in rows:
                watches[row].append((clause, word(terms.mask(nodes[-1])), work))
        program = terms.program(expressions)
        return Clauses(
            program,
            program.registers,
            wanted,
            np.array([reduce(and_, (watch[1] for watch in row), -1) for row in watches], np.int64),
            np.cumsum([0, *map(len, watches)], dtype=np.int64),
            records(Watch, (watch for row in watches for watch in row)),
        )

    def _ranges(self, clauses: list[int], wanted: Words) -> Ranges:
        """A table gives the exact range of a term that reads one row, so each becomes an input."""
        terms, roots = self._terms, [self.roots[clause] for clause in clauses]
        inputs: list[Node] = []
        copies: dict[Node, Node] = {}

        def substitute(node: Node) -> Node:
            if node not in copies and terms.width(node) == 1:
                inputs.append(node)
                copies[node] = Node(Op.VAR, (), node.low, node.high, True, -len(inputs))
            return copies.get(node, node)

        for node in postorder(*roots):
            if terms.width(node) > 1:
                copies[node] = replace(node, args=tuple(map(substitute, node.args)))
        expressions = [postorder(substitute(root)) for root in roots]
        program = assemble(
            expressions, range(-1, -len(inputs) - 1, -1), terms.open_board.model.column_of
        )
        values = np.array(list(terms.tables(inputs)), np.int64)
        return Ranges(
            program,
            new_spans(program),
            wanted,
            np.array(clauses, np.int64),
            np.array([terms.rows(term)[0] for term in inputs], np.int64),
            values.reshape(len(inputs), terms.size),
        )


def _parts(clause: Node) -> Iterator[Node]:
    """Tests that must all be 1. Smaller ones have fewer rows, so they can be judged sooner."""
    if clause.op is Op.DISTINCT and len(clause.args) <= _MAX_PAIRED:
        yield from (build.unequal(a, b) for a, b in combinations(clause.args, 2))
    elif (test := negated(clause)) and test.op is Op.ANY:
        yield from map(build.negation, test.args)
    else:
        yield build.truth(clause)


def _new_schedule(size: int, propagators: int) -> Schedule:
    return Schedule(np.zeros((size + 1, propagators), np.int64), *np.zeros((4, size + 1), np.int64))
