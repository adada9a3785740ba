"""Decides what only a whole file shows: its prose, its sizes, and whether it counts from 0 or 1."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise
from typing import NamedTuple

from cp_queens.errors import InputError, shorten
from cp_queens.formats.boards.context import BoardContext, BoardRow
from cp_queens.formats.boards.numbers import settle_numbers
from cp_queens.formats.boards.placing import Placer
from cp_queens.formats.text import line_numbers
from cp_queens.problems.position import Placements


class _Run(NamedTuple):
    """The boards in consecutive rows of one kind."""

    first_row: BoardRow
    boards: Iterable[Placements]
    single: Placements | None  # if it has just one board


def placements(rows: list[BoardRow], context: BoardContext) -> Iterator[Placements]:
    """Yield the boards that the rows of a file hold, some at a time."""
    rows = _without_prose(rows, context)
    total = rows.pop() if _ends_in_a_total(rows) else None
    rows = _with_sizes(rows)
    rows = settle_numbers(rows, context)
    base = _base(rows, context)
    if base == 1 and context.base is None:
        context.remark("The numbers were read as 1-based: they have no 0, and reach the size.")
    elif base == 1:
        context.remark("The numbers were read as 1-based.")
    if context.skipped:
        context.remark(f"Skipped as titles or comments: {line_numbers(context.skipped)}.")
    if context.with_remarks:
        context.remark(f"Ignored the words after a list: {line_numbers(context.with_remarks)}.")
    headers = sorted(context.headers)
    count = 0
    runs = _runs(rows, Placer(context, base), context)
    for run in _without_second_showings(runs, context):
        for found in run.boards:
            _need_named_width(found, headers, context)
            count += len(found.codes)
            yield found
    if total:
        _need_total(total, count, context)


def _ends_in_a_total(rows: list[BoardRow]) -> bool:
    """Tell whether the last row is a lone number below some boards, and is no board itself."""
    if len(rows) < 2 or rows[-1].style != "digits":
        return False
    sizes = {_size_of(row) for row in rows[:-1]} - {None}
    if rows[-1].kind == "size":
        return bool(sizes)
    digits = rows[-1].cells
    n = len(digits)
    are_columns = n > 3 and len(set(digits)) == n and max(digits) <= n
    return bool(sizes) and n not in sizes and not are_columns


def _need_total(row: BoardRow, count: int, context: BoardContext) -> None:
    total = str(row.cells[0]) if row.kind == "size" else "".join(map(str, row.cells))
    if total != str(count):
        raise context.error(
            row.line,
            f"{shorten(total)} is neither a board nor the number of those above it, "
            f"which is {count:,}",
        )
    context.remark(f"The number on line {row.line} was read as the total, and it is right.")


def _without_prose(rows: list[BoardRow], context: BoardContext) -> list[BoardRow]:
    """Drop the titles and comments, but refuse one that may hold a board like the others."""
    sizes = {_size_of(row) for row in rows} - {None}
    forms = {(len(row.cells), row.style == "digits") for row in rows if row.kind == "numbers"}
    has_drawings = any(row.kind == "marks" and any(row.cells) for row in rows)
    kept: list[BoardRow] = []
    follows_prose = False
    for row in rows:
        if row.kind == "prose":
            for n, as_digits in forms:
                is_a_title_like_a_pair = n <= 2 and not kept
                if not is_a_title_like_a_pair and _may_hold_a_board(str(row.cells), n, as_digits):
                    raise context.error(row.line, "this may hold a board; start a comment with #")
        elif row.kind == "digits":
            # `Found: 14200` is a board only if it has the size of the others, or there are none.
            is_board = not sizes or len(row.cells) in sizes
            row = row._replace(kind="numbers" if is_board else "prose")
        if row.kind == "prose":
            context.skipped.append(row.line)
        elif row.kind != "marks" or has_drawings:  # and not a spreadsheet's empty line
            kept.append(row._replace(is_first=True) if follows_prose else row)
        follows_prose = row.kind == "prose"
    return kept


def _size_of(row: BoardRow) -> int | None:
    """Return the size of a row's board, 0 if it does not show, and None if the row is no board."""
    if row.kind in ("marks", "numbers", "names"):
        return len(row.cells)
    if row.block and row.block.shape:
        return row.block.shape[0]
    return 0 if row.kind in ("pairs", "pieces", "model", "block") else None


def _may_hold_a_board(prose: str, n: int, as_digits: bool) -> bool:
    """Tell whether prose has n columns that are written as on other lines, or a cell for each."""
    cells = [cell.strip(' "') for cell in re.split("[,;\t]", prose)]
    if len(cells) == n > 1 and all(cells) and any(map(str.isdigit, cells)):
        return True
    if as_digits and n > 2:  # but not a year, or so many nodes
        return bool(re.search(rf"\b(?!20[12])[0-{min(n, 9)}]{{{n}}}\b(?! [a-z]{{3,}}s\b)", prose))
    return n == 3 and bool(re.search(r"\b([0-3][ ,;]+){2}[0-3]\b", prose))


def _with_sizes(rows: list[BoardRow]) -> list[BoardRow]:
    """Take `8 8` as a size where a row of 8 follows. Elsewhere it is a pair."""
    settled = list(rows)
    for index, (row, below) in enumerate(pairwise(rows)):
        if row.kind == "numbers" and len(row.cells) == 2:
            n = _size_of(below) or 0
            if n > 2 and list(row.cells) == [n, n]:
                settled[index] = row._replace(kind="size")
    return settled


def _base(rows: list[BoardRow], context: BoardContext) -> int:
    """Return one base for the file: 1 only if it has no 0, and a number would be off the board.

    The squares of named pieces always count from 0.
    """
    is_too_large = False
    for row in rows:
        block = row.block
        if block and block.kind in ("columns", "pairs"):
            has_zero = block.has_zero
            shape = block.shape or context.shape
            largest = block.largest
        elif row.kind == "numbers":
            n = len(row.cells)
            has_zero = 0 in row.cells
            shape = n, n
            largest = 0, n if n in row.cells else 0
        elif row.kind == "pairs" and row.cells:
            has_zero = any(min(pair) == 0 for pair in row.cells)
            shape = context.shape
            largest = max(r for r, _ in row.cells), max(c for _, c in row.cells)
        else:
            continue
        if has_zero or (context.letters and context.base is None and _size_of(row) == 0):
            return 0
        if shape is None or largest[0] == shape[0] or largest[1] == shape[1]:
            is_too_large = True
    if context.base is not None:
        return context.base
    return 1 if is_too_large else 0


def _runs(rows: list[BoardRow], placer: Placer, context: BoardContext) -> Iterator[_Run]:
    """Yield the runs of boards. A line with a size must agree with the board below it."""
    size = None
    for kind, group in groupby(rows, key=lambda row: row.kind):
        run = list(group)
        if kind == "size":
            size = run[0]
            for other in run:
                if other.cells != size.cells:
                    raise _stray_size(other, context)
            continue
        stated = (size.cells[0], size.cells[1]) if size else None
        boards = placer.placements(run, stated)
        start = list(islice(boards, 2))
        if not start:
            continue
        if size and (start[0].rows, start[0].columns) != stated:
            raise _stray_size(size, context)
        size = None
        is_single = len(start) == 1 and len(start[0].codes) == 1
        yield _Run(run[0], chain(start, boards), start[0] if is_single else None)
    if size:
        raise _stray_size(size, context)


def _stray_size(row: BoardRow, context: BoardContext) -> InputError:
    return context.error(row.line, f"{row.cells[0]} is neither a board nor the next one's size")


def _without_second_showings(runs: Iterable[_Run], context: BoardContext) -> Iterator[_Run]:
    """Count a board once where a program prints both its list and its drawing, in either order.

    A list and a drawing that differ are an error if the drawing is right below the list, or if
    others agree.
    """
    previous = None
    some_agree = False
    difference = None
    for run in runs:
        if previous is None or not _are_list_and_drawing(previous, run):
            previous = run
            yield run
            continue
        if _pieces(previous) == _pieces(run):
            some_agree = True
            context.remark("A list and the drawing beside it were read as one board.")
        else:
            other = context.place(previous.first_row.line)
            message = f"a list and its drawing differ: this is not the board of {other}"
            difference = difference or context.error(run.first_row.line, message)
            if run.first_row.kind == "marks" and not run.first_row.is_first:
                raise difference
            yield run
        if some_agree and difference:
            raise difference
        previous = None


def _are_list_and_drawing(first: _Run, second: _Run) -> bool:
    if first.single is None or second.single is None:
        return False
    are_drawn = {first.first_row.kind == "marks", second.first_row.kind == "marks"}
    return are_drawn == {True, False} and first.single.rows == second.single.rows


def _pieces(run: _Run) -> list[tuple[object, ...]]:
    return run.single.stated(0) if run.single else []


def _need_named_width(found: Placements, headers: list[int], context: BoardContext) -> None:
    """Refuse boards that lack a column of the header above them, or have more."""
    first = max(0, bisect_left(headers, found.lines[0]) - 1)
    for header in headers[first : bisect_left(headers, found.lines[-1])]:
        width = context.headers[header]
        if width not in (found.rows, found.columns, found.rows * found.columns):
            raise context.error(
                found.lines[bisect_left(found.lines, header)],
                f"the header on line {header} names {width} columns, "
                f"but this board fills {found.columns}",
            )
