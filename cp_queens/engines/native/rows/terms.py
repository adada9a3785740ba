"""Which open rows an expression reads, and tables of the values of those that read one or two."""

from collections.abc import Iterator, Sequence

import numpy as np

from cp_queens.engines.native.interpreter import UNDEFINED, Program, assemble, value_of
from cp_queens.engines.native.jit.compiling import Words, compiled
from cp_queens.engines.native.jit.kernels import warm_up
from cp_queens.engines.native.rows.tables import OpenBoard
from cp_queens.expressions.tree import Node, Op, postorder

NO_ROW = -1
_TERMS_AT_ONCE = 256  # which bounds the memory, and the time of one compiled call


class Terms:
    """Answers questions about expressions on one open board, in its own numbers for the rows."""

    def __init__(self, open_board: OpenBoard) -> None:
        self.open_board = open_board
        self.size = len(open_board.rows)
        self._masks: dict[Node, int] = {}

    def mask(self, root: Node) -> int:
        """Return the open rows that an expression reads, as a mask."""
        if root not in self._masks:
            row_index = self.open_board.row_index
            for node in postorder(root):
                mask = 0
                if node.op is Op.VAR and node.value in row_index:
                    mask = 1 << row_index[node.value]
                for argument in node.args:
                    mask |= self._masks[argument]
                self._masks[node] = mask
        return self._masks[root]

    def width(self, root: Node) -> int:
        """Return how many open rows an expression reads."""
        return self.mask(root).bit_count()

    def rows(self, root: Node) -> list[int]:
        """Return the open rows that an expression reads, in order."""
        rows = []
        mask = self.mask(root)
        while mask:
            lowest = mask & -mask
            rows.append(lowest.bit_length() - 1)
            mask ^= lowest
        return rows

    def program(self, expressions: Sequence[list[Node]]) -> Program:
        """Return the program for some postorders. Its first registers are the open rows."""
        board = self.open_board
        return assemble(expressions, list(board.row_index), board.model.column_of)

    def tabulate(self, terms: Sequence[Node]) -> Iterator[tuple[Words, Words]]:
        """Yield, for some terms at a time, the two rows of each and its values by their columns.

        A term with one row has NO_ROW for the second, and only the first line of its table is set.
        """
        for start in range(0, len(terms), _TERMS_AT_ONCE):
            some = terms[start : start + _TERMS_AT_ONCE]
            program = self.program([postorder(term) for term in some])
            rows = np.array([[*self.rows(term), NO_ROW][:2] for term in some], np.int64)
            values = np.zeros((len(some), self.size, self.size), np.int64)
            _tabulate(program, self.open_board.columns, rows, values)
            yield rows, values

    def tables(self, terms: Sequence[Node]) -> Iterator[Words]:
        """Yield the values of each term, with one axis for each of its rows. They serve as bounds,
        so where a term is undefined they have its least value."""
        every = (table for _, values in self.tabulate(terms) for table in values)
        for term, table in zip(terms, every, strict=True):
            values = table if self.width(term) == 2 else table[0]
            yield np.where(values == UNDEFINED, term.low, values)


@warm_up
def load_tabulation() -> None:
    """Load the kernel that tabulates, by running it on no terms."""
    no_rows, no_tables = np.empty((0, 2), np.int64), np.empty((0, 0, 0), np.int64)
    _tabulate(assemble([], [], {}), np.empty(0, np.int64), no_rows, no_tables)


@compiled
def _tabulate(program: Program, columns: Words, rows: Words, tables: Words) -> None:
    values = program.registers
    for term in range(len(rows)):
        if rows[term, 1] == NO_ROW:
            lines, last_row = 1, rows[term, 0]
        else:
            lines, last_row = len(columns), rows[term, 1]
        for a in range(lines):
            values[rows[term, 0]] = columns[a]
            for b in range(len(columns)):
                values[last_row] = columns[b]
                tables[term, a, b] = value_of(program, term, values)
