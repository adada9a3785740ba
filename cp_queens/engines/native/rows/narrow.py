"""Writes the constraints on one or two rows into the tables that forward checking reads."""

import numpy as np

from cp_queens.engines.native.interpreter import UNDEFINED
from cp_queens.engines.native.jit.words import as_word
from cp_queens.engines.native.rows.rules import SortedConstraints
from cp_queens.engines.native.rows.tables import RowTables, masks
from cp_queens.engines.native.rows.terms import NO_ROW
from cp_queens.expressions.tree import Op, postorder


def add_constraints(tables: RowTables, constraints: SortedConstraints) -> RowTables:
    """Narrow the tables in place, and return them with the rows that branching should prefer."""
    support_by_rows = tables.support.swapaxes(1, 2)  # [row, other row, column]
    for rows, values in constraints.terms.tabulate(constraints.narrow):
        holds = (values != 0) & (values != UNDEFINED)
        is_single = rows[:, 1] == NO_ROW
        np.bitwise_and.at(tables.allowed, rows[is_single, 0], masks(holds[is_single, 0]))
        first, second = rows[~is_single].T
        pair_holds = holds[~is_single]
        np.bitwise_and.at(support_by_rows, (first, second), masks(pair_holds))
        np.bitwise_and.at(support_by_rows, (second, first), masks(pair_holds.swapaxes(1, 2)))
    constrained_rows = _constrained_rows(constraints)
    if constrained_rows:
        _make_arc_consistent(tables)
    return tables._replace(
        constrained_rows=as_word(constrained_rows), index_rows=as_word(_index_rows(constraints))
    )


def _constrained_rows(constraints: SortedConstraints) -> int:
    rows = 0
    for constraint in [*constraints.narrow, *constraints.wide]:
        if constraints.terms.width(constraint) > 1:
            rows |= constraints.terms.mask(constraint)
    return rows


def _index_rows(constraints: SortedConstraints) -> int:
    """Return the rows that a narrow index reads, where it selects among many rows."""
    terms = constraints.terms
    rows = 0
    for node in postorder(*constraints.wide):
        if node.op is Op.ELEMENT and terms.width(node.args[0]) <= 2 < terms.width(node):
            rows |= terms.mask(node.args[0])
    return rows


def _make_arc_consistent(tables: RowTables) -> None:
    """Remove each square that would leave another row empty, until there is none (AC-1). Otherwise
    constraints that contradict each other would fail anew under every choice for the other rows."""
    is_other_row = ~np.eye(len(tables.allowed), dtype=bool)[:, None, :]
    while True:
        empties_a_row = ((tables.support & tables.allowed) == 0) & is_other_row
        unsupported = masks(empties_a_row.any(axis=2))
        if not (tables.allowed & unsupported).any():
            return
        tables.allowed[:] &= ~unsupported
