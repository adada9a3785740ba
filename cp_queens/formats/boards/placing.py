"""Puts the pieces of settled rows on their squares, and refuses those that are off the board."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from cp_queens.errors import InputError, quoted
from cp_queens.formats.boards.bare_rows import CHESS_NAME
from cp_queens.formats.boards.context import BoardContext, BoardRow, Shape
from cp_queens.formats.boards.drawings import ReadBoard, read_drawings
from cp_queens.formats.boards.spool import Array, SpooledBlock
from cp_queens.formats.text import errors_at
from cp_queens.problems.board import Square, board_size, parse_square, square_on_board
from cp_queens.problems.position import Placements

_CELLS_AT_ONCE = 2**17
_NO_SIZE = "squares do not say how large the board is; add --problem, as in 6x8"


class _Extent(NamedTuple):
    rows: int
    columns: int


class Placer:
    """Makes Placements from the rows of one file, whose rows and columns count from `base`."""

    def __init__(self, context: BoardContext, base: int) -> None:
        self._context = context
        self._base = base
        self._literal = cache(self._literal_of)

    def placements(self, run: list[BoardRow], stated: Shape | None) -> Iterator[Placements]:
        """Yield the boards in rows of one kind. `stated` is the size on the line above them."""
        kind = run[0].kind
        if kind == "numbers":
            yield from self._lines_of_columns(run)
        elif kind == "marks":
            yield from self._batches(read_drawings(run, self._context))
        elif kind == "names":
            yield from self._batches(map(self._names, run))
        elif kind == "pieces":
            yield from self._batches(self._pieces(row, stated) for row in run)
        elif kind == "model":
            yield from self._batches(map(self._model, run))
        elif kind == "pairs":
            yield from self._lines_of_pairs(run, stated)
        else:
            yield from (self._block(row, row.block) for row in run if row.block)

    def _batches(self, boards: Iterable[ReadBoard]) -> Iterator[Placements]:
        for (rows, columns), alike in groupby(boards, key=lambda board: board.shape):
            while batch := list(islice(alike, 1 + _CELLS_AT_ONCE // (rows * columns))):
                width = max(len(board.literals) for board in batch)
                literals = [sorted(b.literals) + [-1] * (width - len(b.literals)) for b in batch]
                codes = np.array(literals, np.int64) + 1
                yield self._coded((rows, columns), codes, [board.line for board in batch])

    def _coded(self, shape: Shape, codes: Array, lines: Sequence[int]) -> Placements:
        names = [group.name for group in self._context.groups]
        return Placements(*shape, codes, by_row=False, lines=lines, groups=names)

    def _need_one_group(self, line: int) -> None:
        with errors_at(self._context.place(line)):
            self._context.group_named(None)

    def _block(self, row: BoardRow, block: SpooledBlock) -> Placements:
        boards = block.load()
        lines = range(row.line, row.line + block.lines_each * block.boards, block.lines_each)
        if block.kind == "columns":
            return self._columns(boards, lines)
        if block.shape is not None:
            return self._coded(block.shape, boards, lines)
        return self._squares(boards, lines, row.shape or self._context.shape)

    def _lines_of_columns(self, run: list[BoardRow]) -> Iterator[Placements]:
        for n, alike in groupby(run, key=lambda row: len(row.cells)):
            while batch := list(islice(alike, 1 + _CELLS_AT_ONCE // n)):
                boards = np.array([row.cells for row in batch], np.int64)
                yield self._columns(boards, [row.line for row in batch])

    def _columns(self, boards: Array, lines: Sequence[int]) -> Placements:
        """Place a piece in each row. `boards` is [board, row]."""
        context, base = self._context, self._base
        self._need_one_group(lines[0])
        n = board_size(boards.shape[1])
        width = context.shape[1] if context.shape and context.shape[0] == n else n
        if boards.min() < base or boards.max() >= width + base:
            index, row = np.argwhere((boards < base) | (boards >= width + base))[0]
            raise context.error(
                lines[index],
                f"column {quoted(int(boards[index, row]))} is off a board of {width}, "
                f"whose columns run from {base} to {width - 1 + base}",
            )
        found = Placements(n, width, boards - base if base else boards, by_row=True, lines=lines)
        return self._coded((n, width), found.by_square(), lines) if context.groups else found

    def _lines_of_pairs(self, run: list[BoardRow], stated: Shape | None) -> Iterator[Placements]:
        context = self._context
        for shape, alike in groupby(run, key=lambda row: stated or row.shape or context.shape):
            # Where no size is given, each board shows its own.
            at_once = 1 + _CELLS_AT_ONCE // (shape[0] * shape[1]) if shape else 1
            while batch := list(islice(alike, at_once)):
                boards = np.full((len(batch), max(len(row.cells) for row in batch), 2), -1)
                for index, row in enumerate(batch):
                    if not row.cells:
                        continue
                    if (lowest := min(map(min, row.cells))) < 0:
                        raise context.error(row.line, f"{lowest} is off the board")
                    boards[index, : len(row.cells)] = row.cells
                yield self._squares(boards, [row.line for row in batch], shape)

    def _squares(self, boards: Array, lines: Sequence[int], shape: Shape | None) -> Placements:
        """Place pieces by their squares.

        `boards` is [board, piece, 2 or 3]: a row, a column and perhaps a group, or -1 for no piece.
        """
        context = self._context
        has_groups = boards.shape[2] == 3
        if boards.size and not has_groups:
            self._need_one_group(lines[0])
        base = 0 if has_groups else self._base
        squares = boards[:, :, :2].astype(np.int64) - base
        height, width = shape or self._smallest_board(squares, lines[0])
        is_off = (squares >= (height, width)).any(axis=2)
        if is_off.any():
            index, piece = np.argwhere(is_off)[0]
            row, column = boards[index, piece, :2]
            raise context.error(
                lines[index],
                f"square {row},{column} is off a board of {height} x {width}, counted from {base}",
            )
        literals = squares @ (width, 1) * context.depth
        if has_groups:
            literals += boards[:, :, 2]
        past_the_end = height * width * context.depth
        literals = np.sort(np.where(boards[:, :, 0] >= 0, literals, past_the_end), axis=1)
        is_piece = literals < past_the_end
        is_twice = (np.diff(literals // context.depth, axis=1) == 0) & is_piece[:, 1:]
        if is_twice.any():
            raise context.error(lines[np.argwhere(is_twice)[0][0]], "a square comes twice")
        if context.base is None and not context.groups:
            context.remark(f"Pairs were read as row and column, counted from {base}.")
        return self._coded((height, width), np.where(is_piece, literals + 1, 0), lines)

    def _smallest_board(self, squares: Array, line: int) -> Shape:
        """Return the square board that has a row for each queen, and holds them all."""
        context = self._context
        if context.queens is not None:
            raise InputError(_NO_SIZE)
        queens = squares.shape[1]
        n = max(queens, int(squares.max(initial=0)) + 1)
        if n > 2 * queens + 2:
            raise context.error(
                line,
                f"this could be a few squares of a board of {n} or more (give --problem), "
                "or serial numbers before boards (--input-format numbered)",
            )
        if n > queens:
            context.remark(f"The board was taken to be {n} x {n}; --problem gives another.")
        return n, n

    def _names(self, row: BoardRow) -> ReadBoard:
        """Place chess names. With a queen in each row, their number is the size of the board."""
        context = self._context
        names = [name["square"] for name in map(CHESS_NAME.fullmatch, row.cells) if name]
        if context.queens is None or context.shape is None:
            shape = len(names), len(names)
        else:
            shape = context.shape
        return self._board(row.line, [(name, None) for name in names], shape)

    def _pieces(self, row: BoardRow, stated: Shape | None) -> ReadBoard:
        if not self._context.groups:
            name = next(group for _, group in row.cells if group)
            raise self._context.error(
                row.line,
                f"it names pieces, such as {quoted(name)}; say which the problem has with "
                "--piece or --armies, or give its file as --problem",
            )
        shape = stated or row.shape or self._context.shape
        if shape is None:
            raise InputError(_NO_SIZE)
        return self._board(row.line, row.cells, shape)

    def _board(
        self, line: int, pieces: Sequence[tuple[str | Square, str | None]], shape: Shape
    ) -> ReadBoard:
        try:
            literals = [self._literal(square, group, shape) for square, group in pieces]
        except InputError as error:
            raise self._context.error(line, str(error)) from None
        depth = self._context.depth
        squares = [literal // depth for literal in literals]
        if len(set(squares)) < len(squares):
            row, column = divmod(max(squares, key=squares.count), shape[1])
            raise self._context.error(line, f"square {row},{column} is listed twice")
        return ReadBoard(shape, line, literals)

    def _literal_of(self, square: str | Square, group: str | None, shape: Shape) -> int:
        extent = _Extent(*shape)
        if isinstance(square, str):
            row, column = parse_square(square, extent)
        else:
            row, column = square_on_board(*square, extent)
        number = row * extent.columns + column
        return number * self._context.depth + self._context.group_named(group)

    def _model(self, row: BoardRow) -> ReadBoard:
        """Place the true variables of the DIMACS export. Those after the squares are helpers."""
        shape, depth = self._context.shape, self._context.depth
        if shape is None:
            raise InputError(
                "a SAT solver's answer does not say how large the board is; give --problem"
            )
        squares = shape[0] * shape[1]
        true = (divmod(variable - 1, squares) for variable in row.cells if variable > 0)
        return ReadBoard(shape, row.line, [s * depth + group for group, s in true if group < depth])
