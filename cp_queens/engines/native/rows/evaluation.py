"""The constraints that are too wide for the tables, each evaluated once its rows are filled."""

from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

import numpy as np

from cp_queens.engines.native.interpreter import Program, value_of
from cp_queens.engines.native.jit.compiling import Words, called
from cp_queens.engines.native.jit.records import Records, records
from cp_queens.engines.native.jit.words import as_word
from cp_queens.engines.native.rows.rules import COST, SortedConstraints
from cp_queens.engines.native.rows.state import FALSE_CONSTRAINT, RowStatus
from cp_queens.expressions.tree import Node, Op, postorder


class Watch:
    """An entry in a row's list of the constraints that read it."""

    constraint: int
    rows: int  # a mask of all the rows that the constraint reads
    work: int  # of evaluating it


class WideConstraints(NamedTuple):
    """The constraints as a program, with a list for each row of those that read it."""

    program: Program
    values: Words  # the program's registers
    wanted: Words  # [constraint]: the least and the greatest value that it may have
    common_rows: Words  # [row]: the rows that all of its constraints read
    watch_starts: Words  # a row has watches[watch_starts[row]:watch_starts[row + 1]]
    watches: Records[Watch]

    def for_a_search(self) -> "WideConstraints":
        """Return these constraints with a copy of all that a search changes."""
        return self._replace(values=self.values.copy(), wanted=self.wanted.copy())


def make_wide_constraints(constraints: SortedConstraints) -> WideConstraints:
    """Lay out the wide constraints, and the cost if there is one."""
    terms = constraints.terms
    root_of_search = terms.size  # it has a list like a row's, for constraints that read no row
    expressions = [postorder(root) for root in constraints.wide]
    wanted = np.ones((len(expressions), 2), np.int64)
    watches: list[list[tuple[int, int, int]]] = [[] for _ in range(terms.size + 1)]
    for index, nodes in enumerate(expressions):
        root = nodes[-1]
        rows = terms.rows(root) or [root_of_search]
        if constraints.cost and index == COST:
            wanted[COST] = root.low, root.high
            rows = list(range(terms.size + 1))  # its limit can fall at any time
        watch = index, as_word(terms.mask(root)), _work_of(nodes)
        for row in rows:
            watches[row].append(watch)
    common_rows = [reduce(and_, (rows for _, rows, _ in of_row), -1) for of_row in watches]
    program = terms.program(expressions)
    return WideConstraints(
        program=program,
        values=program.registers,
        wanted=wanted,
        common_rows=np.array(common_rows, np.int64),
        watch_starts=np.cumsum([0, *map(len, watches)], dtype=np.int64),
        watches=records(Watch, (watch for of_row in watches for watch in of_row)),
    )


def _work_of(nodes: Sequence[Node]) -> int:
    return sum(4 if node.op is Op.ELEMENT else 3 * len(node.args) for node in nodes)


@called
def completed_ones_hold(
    constraints: WideConstraints, status: RowStatus, open_rows: int, row: int
) -> bool:
    """Return whether all the constraints hold whose last open row was `row`."""
    for w in range(constraints.watch_starts[row], constraints.watch_starts[row + 1]):
        watch = constraints.watches[w]
        status.work += 1
        if watch.rows & open_rows:
            continue
        status.work += watch.work
        index = watch.constraint
        value = value_of(constraints.program, index, constraints.values)
        if not constraints.wanted[index, 0] <= value <= constraints.wanted[index, 1]:
            status.cause, status.culprit = FALSE_CONSTRAINT, index
            return False
    return True
