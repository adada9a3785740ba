"""From a file's rows to its boards: what is prose, how large the boards are, and the index base."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, zip_longest
from typing import NamedTuple

import numpy as np

from cp_queens.errors import InputError, quoted
from cp_queens.formats.foreign import board_rows
from cp_queens.formats.foreign.board_rows import CHESS_NAME, BoardContext, BoardRow
from cp_queens.formats.own.bulk import Array, Bulk
from cp_queens.formats.text import blaming, line_numbers
from cp_queens.problems.board import Square, board_size, parse_square
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.position import Placements

_CELLS_AT_ONCE = 2**17


def placements(rows: list[BoardRow], context: BoardContext) -> Iterator[Placements]:
    rows = _without_prose(rows, context)
    rows = board_rows.settle_numbers(_with_sizes(rows), context)
    base = _base(rows, context)
    if base:
        context.remark(
            "The numbers were read as 1-based: they have no 0, and reach the size."
            if context.base is None
            else "The numbers were read as 1-based."
        )
    if context.skipped:
        context.remark(f"Skipped as titles or comments: {line_numbers(context.skipped)}.")
    runs = _runs(rows, base, context)
    for run in _without_second_showings(runs, context):
        for found in run.boards:
            _need_named_width(found, context)
            yield found


class _Run(NamedTuple):
    """The boards in consecutive rows of one kind."""

    first_row: BoardRow
    boards: Iterable[Placements]
    single: Placements | None  # if it has just one board


def _runs(rows: list[BoardRow], base: int, context: BoardContext) -> Iterator[_Run]:
    """Yield the runs of boards. A line with a size must agree with the board below it."""
    size = None
    for kind, group in groupby(rows, key=lambda row: row.kind):
        run = list(group)
        if kind == "size":
            size = run[0]
            if other := next((row for row in run if row.cells != size.cells), None):
                raise _stray_size(other, context)
            continue
        boards = _boards(run, base, context, size.cells[0] if size else None)
        start = list(islice(boards, 2))
        if not start:
            continue
        if size and (start[0].rows, start[0].columns) != tuple(size.cells):
            raise _stray_size(size, context)
        size = None
        is_single = len(start) == 1 and len(start[0].codes) == 1
        yield _Run(run[0], chain(start, boards), start[0] if is_single else None)
    if size:
        raise _stray_size(size, context)


def _without_second_showings(runs: Iterable[_Run], context: BoardContext) -> Iterator[_Run]:
    """Count a board once where a program prints both its list and its drawing, in either order.

    A list and a drawing that differ are an error if the drawing is right below the list, or if
    others agree.
    """
    previous = None
    has_twins = False
    difference = None
    for run in runs:
        if previous is None or not _are_list_and_drawing(previous, run):
            previous = run
            yield run
            continue
        if _squares(previous) == _squares(run):
            has_twins = True
            context.remark("A list and the drawing beside it were read as one board.")
        else:
            difference = difference or context.error(
                run.first_row.line,
                f"a list and its drawing differ: this is not the board of {context.unit} "
                f"{previous.first_row.line}",
            )
            if run.first_row.kind == "marks" and not run.first_row.is_first:
                raise difference
            yield run
        if has_twins and difference:
            raise difference
        previous = None


def _are_list_and_drawing(first: _Run, second: _Run) -> bool:
    if first.single is None or second.single is None:
        return False
    are_drawn = {first.first_row.kind == "marks", second.first_row.kind == "marks"}
    return are_drawn == {True, False} and first.single.rows == second.single.rows


def _squares(run: _Run) -> list[Square]:
    return run.single.queens(0) if run.single else []


def _need_named_width(found: Placements, context: BoardContext) -> None:
    """Refuse a board that lacks a column of the header above it, or has more."""
    for line in {found.lines[0], found.lines[-1]}:
        above = [header for header in context.headers if header < line]
        if not above:
            continue
        header = max(above)
        width = context.headers[header]
        if width not in (found.rows, found.columns, found.rows * found.columns):
            raise context.error(
                line,
                f"the header on line {header} names {width} columns, "
                f"but this board fills {found.columns}",
            )


def _boards(
    run: list[BoardRow], base: int, context: BoardContext, size: int | None
) -> Iterator[Placements]:
    if run[0].kind == "marks":
        yield from board_rows.drawings(run, context)
    elif run[0].kind == "numbers":
        for n, group in groupby(run, key=lambda row: len(row.cells)):
            same, step = list(group), 1 + _CELLS_AT_ONCE // n
            for rows in (same[start : start + step] for start in range(0, len(same), step)):
                columns = np.array([row.cells for row in rows], np.int64)
                yield _of_columns(columns, [row.line for row in rows], base, context)
    else:
        for row in run:
            if row.kind == "names":
                yield _of_names(row, context)
            elif isinstance(row.cells, Bulk):
                yield _of_bulk(row.cells, row.line, base, context)
            else:
                pairs = np.array(row.cells, np.int64).reshape(1, -1, 2)
                if (pairs < 0).any():
                    raise context.error(row.line, f"{pairs.min()} is off the board")
                yield _of_pairs(pairs, [row.line], base, context, size)


def _without_prose(rows: list[BoardRow], context: BoardContext) -> list[BoardRow]:
    """`Found: 14200` is a board only if it has the size of the others, or there are no others."""
    sizes = {len(row.cells) for row in rows if row.kind in ("marks", "numbers", "names")}
    sizes |= {(row.cells.shape or [0])[0] for row in rows if isinstance(row.cells, Bulk)}
    sizes |= {0 for row in rows if row.kind == "pairs"}
    has_drawings = any(row.kind == "marks" and any(row.cells) for row in rows)
    kept: list[BoardRow] = []
    ways = {(len(row.cells), row.style == "digits") for row in rows if row.kind == "numbers"}
    is_after_gap = False
    for row in rows:
        if row.kind == "prose" and any(
            _may_hold_a_board(str(row.cells), n, as_digits)
            for n, as_digits in ways
            if kept or n > 2  # a title may look like a pair
        ):
            raise context.error(row.line, "this may hold a board; start a comment with #")
        if row.kind == "digits":
            row = row._replace(kind="numbers" if not sizes or len(row.cells) in sizes else "prose")
        if row.kind == "prose":
            context.skipped.append(row.line)
        elif row.kind != "marks" or has_drawings:  # and not a spreadsheet's empty line
            kept.append(row._replace(is_first=True) if is_after_gap else row)
        is_after_gap = row.kind == "prose"
    return kept


def _may_hold_a_board(prose: str, n: int, as_digits: bool) -> bool:
    """Whether it has columns that are written as those of the other lines, or a cell for each."""
    cells = [cell.strip(' "') for cell in re.split("[,;\t]", prose)]
    if len(cells) == n > 1 and all(cells) and any(map(str.isdigit, cells)):
        return True
    if as_digits and n > 2:  # but not a year, or so many nodes
        return bool(re.search(rf"\b(?!20[12])[0-{min(n, 9)}]{{{n}}}\b(?! [a-z]{{3,}}s\b)", prose))
    return n == 3 and bool(re.search(r"\b([0-3][ ,;]+){2}[0-3]\b", prose))


def _with_sizes(rows: list[BoardRow]) -> list[BoardRow]:
    """`8 8` is a size if rows of 8 follow, and otherwise a pair."""
    return [
        row._replace(kind="size")
        if row.kind == "numbers"
        and after
        and after.kind != "pairs"
        and len(row.cells) == 2 < len(after.cells)
        and row.cells[0] == row.cells[1] == len(after.cells)
        else row
        for row, after in zip_longest(rows, rows[1:])
    ]


def _stray_size(row: BoardRow, context: BoardContext) -> InputError:
    return context.error(row.line, f"{row.cells[0]} is neither a board nor the next one's size")


def _base(rows: list[BoardRow], context: BoardContext) -> int:
    """One base for the whole file: 1 only if there is no 0 and some number would be too large."""
    reaches = False
    for row in rows:
        if isinstance(bulk := row.cells, Bulk) and bulk.kind != "marks":
            has_zero, shape, last = bulk.has_zero, bulk.shape or context.shape, bulk.last
        elif row.kind == "numbers":
            n = len(row.cells)
            has_zero, shape, last = 0 in row.cells, (n, n), (0, n * (n in row.cells))
        elif row.kind == "pairs" and row.cells:
            has_zero, shape = 0 in map(min, row.cells), context.shape
            last = tuple(np.max(row.cells, axis=0))
        else:
            continue
        if has_zero:
            return 0
        reaches = reaches or not shape or last[0] == shape[0] or last[1] == shape[1]
    return int(reaches) if context.base is None else context.base


def _of_bulk(bulk: Bulk, line: int, base: int, context: BoardContext) -> Placements:
    boards, step = context.shelf.load(bulk), bulk.lines_each
    lines = range(line, line + step * bulk.boards, step)
    if bulk.shape is None:
        return _of_pairs(boards, lines, base, context, None)
    if bulk.kind == "numbers":
        return _of_columns(boards, lines, base, context)
    return Placements(*bulk.shape, boards, False, lines)


def _of_columns(
    boards: Array, lines: Sequence[int], base: int, context: BoardContext
) -> Placements:
    n = board_size(boards.shape[1])
    rows, width = context.shape if context.shape and context.shape[0] == n else (n, n)
    if boards.min() < base or boards.max() >= width + base:
        index, row = np.argwhere((boards < base) | (boards >= width + base))[0]
        raise InputError(
            f"{context.unit} {lines[index]}: column {quoted(int(boards[index, row]))} is off a "
            f"board of {width}, whose columns run from {base} to {width - 1 + base}"
        )
    return Placements(rows, width, boards - base if base else boards, True, lines)


def _of_pairs(
    boards: Array, lines: Sequence[int], base: int, context: BoardContext, size: int | None
) -> Placements:
    """`boards` is [board, queen, 2], with -1 where a board has fewer queens."""
    is_queen, squares = boards[:, :, 0] >= 0, boards.astype(np.int64) - base
    if not context.shape and not size and context.queens is not None:
        raise InputError("squares do not say how large the board is; add --problem, as in 6x8")
    if not context.shape and not size:
        size = max(boards.shape[1], int(squares.max(initial=0)) + 1)
        if size > boards.shape[1]:
            context.remark(f"The board was taken to be {size} x {size}; --problem gives another.")
        if size > 2 * boards.shape[1] + 2:
            raise context.error(
                lines[0],
                f"this could be a few squares of a board of {size} or more (give --problem), "
                "or serial numbers before boards (--input-format numbered)",
            )
    height, width = (size, size) if size else context.shape or (0, 0)
    if (is_off := (squares >= (height, width)).any(axis=2)).any():
        index, queen = np.argwhere(is_off)[0]
        raise InputError(
            f"{context.unit} {lines[index]}: square {','.join(map(str, boards[index, queen]))} is "
            f"off a board of {height} x {width}, counted from {base}"
        )
    after_all = height * width + 1
    codes = np.sort(np.where(is_queen, squares @ (width, 1) + 1, after_all), axis=1)
    codes[codes == after_all] = 0
    if (is_twice := (codes[:, 1:] == codes[:, :-1]) & (codes[:, 1:] > 0)).any():
        raise context.error(lines[np.argwhere(is_twice)[0][0]], "a square comes twice")
    if context.base is None:
        context.remark(f"Pairs were read as row and column, counted from {base}.")
    return Placements(height, width, codes, False, lines)


def _of_names(row: BoardRow, context: BoardContext) -> Placements:
    names = [name[1] for name in map(CHESS_NAME.fullmatch, row.cells) if name]
    with blaming(f"{context.unit} {row.line}"):
        if context.queens is None or not context.shape:
            shape = len(names), len(names)
            queens = [parse_square(name, len(names)) for name in names]
        else:
            shape = context.shape
            queens = [parse_square(name, GridProblem(*shape)) for name in names]
    return Placements.of_queens(*shape, queens, row.line)
