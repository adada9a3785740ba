"""Propagates any expression by interval reasoning (HC4, in native/intervals.py).

A square is 1 if it has a queen, 0 if it is closed, and from 0 to 1 while it is open. Once all the
squares that they read are decided, the expressions are evaluated exactly.
"""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from cp_queens.engines.native import bits
from cp_queens.engines.native.interpreter import Program, assemble, value_of
from cp_queens.engines.native.intervals import Interval, enclose, new_intervals, require
from cp_queens.engines.native.jit.compiling import Words
from cp_queens.engines.native.jit.records import Records
from cp_queens.engines.native.squares.nodes import Limits, SearchNode
from cp_queens.engines.native.squares.rules import SquareRules
from cp_queens.engines.native.squares.tables import SquareTables
from cp_queens.expressions.tree import postorder, variables_of


class Expressions(NamedTuple):
    """The expressions as a program. The values that they may have are in Limits."""

    program: Program
    inputs: Words  # the square in each of the program's first registers
    intervals: Records[Interval]  # [register]
    values: Words  # [register]

    @staticmethod
    def is_needed(rules: SquareRules) -> bool:
        return bool(rules.expressions)

    @classmethod
    def make(cls, rules: SquareRules, tables: SquareTables) -> Self:
        postorders = [postorder(expression) for expression in rules.expressions]
        inputs = variables_of([node for nodes in postorders for node in nodes])
        program = assemble(postorders, inputs, {})
        return cls(program, np.array(inputs, np.int64), new_intervals(program), program.registers)

    def for_a_search(self) -> Self:
        return self._replace(intervals=copy(self.intervals), values=self.values.copy())

    def propagate(self, node: SearchNode, limits: Limits) -> bool:
        program = self.program
        inputs = self.inputs
        intervals = self.intervals
        values = self.values
        node.facts.work += 3 * len(inputs) + 4 * len(program.operands) + 10 * len(program.steps)
        is_decided = True
        for register in range(len(inputs)):
            has_queen = int(bits.has(node.queens, inputs[register]))
            is_open = bits.has(node.open, inputs[register])
            values[register] = has_queen
            intervals[register].low = has_queen
            intervals[register].high = has_queen + is_open
            is_decided &= not is_open

        for expression in range(len(limits.expressions)):
            low, high = limits.expressions[expression, 0], limits.expressions[expression, 1]
            if is_decided:
                # An undefined value is below every range.
                can_hold = low <= value_of(program, expression, values) <= high
            else:
                enclose(program, expression, intervals)
                can_hold = require(program, expression, intervals, low, high)
            if not can_hold:
                return False

        for register in range(len(inputs)):
            if intervals[register].high == 0:
                bits.discard(node.open, inputs[register])
            elif intervals[register].low > values[register]:
                bits.add(node.due, inputs[register])
        return True
