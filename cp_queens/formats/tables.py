"""Reads CSV with a header as plain rows, without the columns that hold no squares.

A header is known by a run of names such as `q0,q1,q2`, by `row,col`, or by a column of serial
numbers, such as `id` or the unnamed index that pandas writes.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from cp_queens.errors import InputError, one_line, shorten
from cp_queens.formats.cells import (
    COMMENT,
    DELIMITERS,
    LONGEST_ROW,
    TextLine,
    possible_splits,
    split_cells,
    without_point,
)

_MOST_LINES_ABOVE = 10
_ROWS_LOOKED_AT = 19
_UNCLOSED_CELL = re.compile(r'(?:^|[,;\t]) *"(?:[^"]|"")*+$')
_MAY_BE_HEADER = re.compile(r'(?![\[{%]|# |//)(?:[,;\t"]|.*[^\W\d])')
_SERIAL_NAME = re.compile(r"(.*[_ ])?id|index|idx|n[or]\.?|unnamed: 0")
_NUMBERED_NAME = re.compile(r"(?P<stem>[^\W\d_]*)[ _\[]?(?P<number>[0-9]{1,5})\]?")


class Table(NamedTuple):
    lines: list[TextLine]
    header: int = 0  # the number of its line, if there is one
    width: int = 0  # how many columns it names for squares
    ignored: str = ""  # the names of the other columns


class _TableHeader(NamedTuple):
    line: int
    separator: str
    names: list[str]
    squares: list[int]  # the columns that hold them, in the order of the board
    serials: list[int]  # the columns that number the rows or the boards


def read_table(lines: list[TextLine]) -> Table:
    """Return the lines with only the cells of squares, in order. Without a header, that is all."""
    lines = _with_quoted_line_breaks(lines)
    for index, line in enumerate(lines[:_MOST_LINES_ABOVE]):
        if header := _header(line, lines[index + 1 : index + 1 + _ROWS_LOOKED_AT]):
            ignored = [
                name or f"column {column + 1}"
                for column, name in enumerate(header.names)
                if column not in header.squares
            ]
            rows = lines[:index] + _rows_below(header, lines[index:])
            names = one_line(shorten(", ".join(ignored), 300))
            return Table(rows, header.line, len(header.squares), names)
    return Table(lines)


def named_columns(text: str) -> int:
    """Return how many squares a line such as `id q0 q1 q2` names, or 0 if it is no such header."""
    words = [word for word in re.split(r'[\s,;|"]+', text.lower()) if word]
    names = [match for match in map(_NUMBERED_NAME.fullmatch, words) if match and match["stem"]]
    return len(names) if _are_a_run(names) and 2 * len(names) > len(words) else 0


def _header(line: TextLine, below: list[TextLine]) -> _TableHeader | None:
    separator, names = next(possible_splits(line.text[:LONGEST_ROW]))
    if separator not in DELIMITERS or not _MAY_BE_HEADER.match(line.text):
        return None
    rows = [split_cells(each.text, separator) for each in below]
    rows = [row for row in rows if len(row) == len(names)]
    if not rows:
        return None
    plain_names = [without_point(name).lower() for name in names]
    serials = [i for i in range(len(names)) if _is_serial_column(i, plain_names, rows)]
    squares = _square_columns(plain_names, serials, rows[0])
    return _TableHeader(line.number, separator, names, squares, serials) if squares else None


def _is_serial_column(column: int, names: list[str], rows: list[list[str]]) -> bool:
    numbers = [row[column] for row in rows if without_point(row[column]).isdigit()]
    if not numbers:
        return False
    is_unnamed_index = column == 0 and not names[0] and len(names) > 2
    if is_unnamed_index:
        return len(set(numbers)) == len(numbers)
    return bool(_SERIAL_NAME.fullmatch(names[column]))


def _square_columns(names: list[str], serials: list[int], first_row: list[str]) -> list[int]:
    """Return the columns of squares, in the order of the board; none if this is no header."""
    others = [i for i, name in enumerate(names) if name and i not in serials]
    numbered = {i: match for i in others if (match := _NUMBERED_NAME.fullmatch(names[i]))}
    if numbered:
        columns = sorted(numbered, key=lambda i: int(numbered[i]["number"]))
        if numbered[columns[0]]["stem"]:
            # Names that go on in the next line are squares or regions.
            is_data = bool(re.fullmatch(r"[^\W\d]+ ?[0-9]+", first_row[columns[0]]))
        else:
            is_data = not serials  # bare numbers may be a board
        return columns if _are_a_run(list(numbered.values())) and not is_data else []
    if sorted(names[i][:3] for i in others) == ["col", "row"]:
        return sorted(others, key=lambda i: names[i].startswith("col"))
    return others if serials and len(set(names)) == len(names) else []


def _are_a_run(names: list[re.Match[str]]) -> bool:
    """Tell whether three or more names have one stem, and are numbered from 0 or 1 without gaps."""
    if len(names) < 3 or len({name["stem"] for name in names}) > 1:
        return False
    numbers = sorted(int(name["number"]) for name in names)
    return numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _rows_below(header: _TableHeader, lines: list[TextLine]) -> list[TextLine]:
    """Return the lines from the header on, with only their squares."""
    is_plain = header.squares == list(range(len(header.names)))
    has_numbered_boards = bool(header.serials) and len(header.squares) == 2
    rows = []
    last_serial = None
    for line in lines:
        cells = split_cells(line.text, header.separator)
        if cells == header.names:
            line = line._replace(text="# header")  # which notes then list as skipped
        elif not is_plain and len(cells) > 1 and not line.text.startswith("# "):
            serial = _serial(line.number, cells, header)
            line = line._replace(text=_squares_text(cells, header))
            if has_numbered_boards:  # a square on each line, so a new number starts a new board
                line = line._replace(follows_blank=serial != last_serial)
                last_serial = serial
        rows.append(line)
    return rows


def _serial(line: int, cells: list[str], header: _TableHeader) -> list[str]:
    """Return the serial numbers of a row. Refuse a row of another length, and a row of totals."""
    serial = [without_point(cells[i]) for i in header.serials if i < len(cells)]
    is_a_total = "".join(serial).isalpha() and any(map(str.isdigit, cells))
    if len(cells) != len(header.names) or is_a_total:
        raise InputError(f"line {line} does not fit the header on line {header.line}")
    return serial


def _squares_text(cells: list[str], header: _TableHeader) -> str:
    """Return the line of CSV that has only the squares. A single column holds a whole board."""
    if len(header.squares) == 1:
        return cells[header.squares[0]] or ","
    in_quotes = ('"' + cells[i].replace('"', '""') + '"' for i in header.squares)
    return header.separator.join(in_quotes)


def _with_quoted_line_breaks(lines: list[TextLine]) -> list[TextLine]:
    """Join the lines of a record whose quoted cell holds line breaks."""
    unbalanced = iter([index for index, line in enumerate(lines) if line.text.count('"') % 2])
    records: list[TextLine] = []
    done = 0
    for first in unbalanced:
        text = lines[first].text
        if COMMENT.match(text) or not _UNCLOSED_CELL.search(text):
            continue
        last = next(unbalanced, None)
        if last is None:
            break
        for above, line in pairwise(lines[first : last + 1]):
            text += "\n" * (line.number - above.number) + line.text
        records += lines[done:first]
        records.append(lines[first]._replace(text=text))
        done = last + 1
    return records + lines[done:]
