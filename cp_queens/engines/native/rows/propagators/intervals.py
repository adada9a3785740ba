"""Propagates any expression by interval reasoning (HC4, in native/intervals.py).

The leaves are not single variables, but the largest terms that read one row, such as `w[3][q[3]]`.
A table gives the exact range of such a term, and the squares that lie outside a narrowed one.
"""

from copy import copy
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from cp_queens.engines.native.interpreter import Program, assemble
from cp_queens.engines.native.intervals import INFINITY, Interval, enclose, new_intervals, require
from cp_queens.engines.native.jit.compiling import Words
from cp_queens.engines.native.jit.records import Records
from cp_queens.engines.native.jit.words import bits_of, popcount
from cp_queens.engines.native.rows.rules import SortedConstraints
from cp_queens.engines.native.rows.state import CANNOT_HOLD, RowNode
from cp_queens.engines.native.rows.terms import Terms
from cp_queens.expressions.tree import Node, Op, postorder


class RowIntervals(NamedTuple):
    """Some wide constraints as a program whose inputs are terms that each read one row."""

    program: Program
    intervals: Records[Interval]  # [register]
    constraints: Words  # [expression]: which of the wide constraints it is
    term_rows: Words  # [input]
    term_values: Words  # [input, column]

    @staticmethod
    def is_needed(constraints: SortedConstraints) -> bool:
        return bool(constraints.for_intervals)

    @classmethod
    def make(cls, constraints: SortedConstraints) -> Self:
        terms = constraints.terms
        roots = [constraints.wide[index] for index in constraints.for_intervals]
        expressions, inputs = _with_terms_as_inputs(roots, terms)
        variables = [-1 - index for index in range(len(inputs))]
        program = assemble(expressions, variables, terms.open_board.model.column_of)
        values = np.array(list(terms.tables(inputs)), np.int64)
        return cls(
            program=program,
            intervals=new_intervals(program),
            constraints=np.array(constraints.for_intervals, np.int64),
            term_rows=np.array([terms.rows(term)[0] for term in inputs], np.int64),
            term_values=values.reshape(len(inputs), terms.size),
        )

    def parts(self) -> int:
        return 1

    def for_a_search(self) -> Self:
        return self._replace(intervals=copy(self.intervals))

    def propagate(self, node: RowNode, part: int) -> bool:
        program = self.program
        intervals = self.intervals
        values = self.term_values
        domains, status = node.domains, node.status

        # Each term ranges over its values on the squares that its row has left.
        for term in range(len(values)):
            row = self.term_rows[term]
            columns = domains[row] if node.open_rows >> row & 1 else 1 << node.board[row]
            status.work += 10 + 2 * popcount(columns)
            if not columns:  # another propagator emptied the row, as forward checking will see
                return True
            low, high = INFINITY, -INFINITY
            for column in bits_of(columns):
                low = min(low, values[term, column])
                high = max(high, values[term, column])
            interval = intervals[term]
            interval.low, interval.high = low, high
            interval.is_narrowed = 0

        for expression in range(len(self.constraints)):
            index = self.constraints[expression]
            status.work += 6 * enclose(program, expression, intervals)
            low, high = node.wanted[index, 0], node.wanted[index, 1]
            if not require(program, expression, intervals, low, high):
                status.cause, status.culprit = CANNOT_HOLD, index
                return False

        # Remove the squares on which a term is outside what is now required of it.
        for term in range(len(values)):
            row, interval = self.term_rows[term], intervals[term]
            if interval.is_narrowed and node.open_rows >> row & 1:
                for column in bits_of(domains[row]):
                    if not interval.low <= values[term, column] <= interval.high:
                        domains[row] &= ~(1 << column)
        return True


def _with_terms_as_inputs(roots: list[Node], terms: Terms) -> tuple[list[list[Node]], list[Node]]:
    """Replace the largest terms that read one row by the variables -1, -2 and so on. Return the
    new expressions in postorder, and those terms."""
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
    return [postorder(substitute(root)) for root in roots], inputs
