"""Reads the boards in a file, for `check`: what `solve` writes, and what people type."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from cp_queens.board import Placement, Square, board_size, parse_square
from cp_queens.errors import InputError, plural, quoted, shorten, whole_number
from cp_queens.formats.brackets import Atom, Group, atoms, parse_brackets
from cp_queens.formats.cells import (
    COMMENT,
    DELIMITERS,
    POSITION,
    QUEENS,
    Line,
    content_lines,
    split_cells,
    stated_size,
)
from cp_queens.formats.text import File, as_typed, blaming

_NUMBERS = re.compile(r"[-0-9\s,;|\"]*")
_CHESS_NAME = re.compile(r"(?i)[Q♛♕]?([a-z][0-9]{1,2})")
_LABEL = re.compile(r"[^\W\d][\w #]{0,40}[:=]\s*|[0-9]{1,9}[.):]\s+")
_WORD = re.compile(r"[^\W\d_qxQX]\w*[^\W\d_]|[qxQX][^\W\d_qxQX]{2}")


class Boards(NamedTuple):
    placements: list[Placement]
    remarks: list[str]


class _Row(NamedTuple):
    kind: Literal["squares", "bits", "numbers", "names", "size"]
    line: int
    cells: list[str]


def read_boards(file: File) -> Boards:
    with blaming(file.name):
        text = as_typed(file.text)
        boards = _from_json(text) if text.lstrip().startswith("{") else _from_text(text)
        if not boards.placements:
            raise InputError("there are no boards in it, so nothing was checked")
    return boards


def _from_json(text: str) -> Boards:
    try:
        answer = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid JSON: {error}") from None
    listed = answer.get("solutions", [answer["board"]] if answer.get("board") else [])
    if not isinstance(listed, list) or not all(isinstance(board, list) for board in listed):
        raise InputError('"solutions" must be a list of boards, each a list of columns')
    if "solutions" in answer and answer.get("count", len(listed)) != len(listed):
        raise InputError(f'"count" is {quoted(answer["count"])}, but it lists {len(listed)} boards')
    placements = []
    for number, board in enumerate(listed, 1):
        with blaming(f"board {number}"):
            if answer.get("n", len(board)) != len(board):
                raise InputError(f'it has {len(board)} rows, but "n" is {quoted(answer["n"])}')
            columns = [whole_number(column, "a column") for column in board]
            placements.append(Placement(None, board_size(len(board)), _on_board(columns, 0), []))
    is_partial = answer.get("status") in ("timeout", "interrupted", "gave_up")
    return Boards(placements, ["The file holds a partial result."] if is_partial else [])


def _from_text(text: str) -> Boards:
    stripped = [_without_prose(line) for line in content_lines(text)]
    lines = [line for line in stripped if line.text.strip()]
    if any(bracket in line.text for line in lines for bracket in "[("):
        texts = dict(lines)
        joined = "\n".join(texts.get(number, "") for number in range(1, lines[-1].number + 1))
        rows = list(_flatten(parse_brackets(joined), is_top=True))
    else:
        rows = [_row(line) for line in lines]
    rows = _with_matrices(_without_sizes(rows))
    base = _base([row for row in rows if row.kind == "numbers"])
    placements: list[Placement] = []
    for kind, run in groupby(rows, key=lambda row: row.kind):
        if kind == "squares":
            placements += _drawings(list(run))
        elif kind == "names":
            placements += map(_named, run)
        else:
            placements += _numbered(list(run), base)
    remarks = []
    if base:
        remarks.append("The numbers were read as 1-based: they have no 0, and reach the size.")
    if skipped := [str(line.number) for line in stripped if not line.text]:
        remarks.append(f"Skipped as titles or comments: line {shorten(', '.join(skipped))}.")
    return Boards(placements, remarks)


def _without_prose(line: Line) -> Line:
    """Blank a title or a comment, and drop a label such as `Solution 1:`.

    A line that is mostly numbers or squares is never prose, so a mistyped board is not skipped.
    """
    text = line.text
    label = _LABEL.match(text)
    rest = text[label.end() :] if label else text
    if (
        rest[:1] in ("[", "(", "]")
        or _NUMBERS.fullmatch(text)
        or set(text) - {*DELIMITERS, " "} <= POSITION
    ):
        return line._replace(text=rest)
    if label and (row := _classified(line._replace(text=rest))) and len(row.cells) > 2:
        return line._replace(text=rest)
    if COMMENT.match(text) and sum(c in POSITION for c in text) * 2 <= len(text) + 1:
        return line._replace(text="")
    words = len(_WORD.findall(text[:1000]))
    marks = len(re.findall(r"(?<![\w.-])[0-9]+(?![\w.-])", text[:1000])) + text.count("..")
    is_title = words and marks <= 2 * words and not re.fullmatch(r'"\S*"[\],]*', text)
    return line._replace(text="" if is_title or re.match(r"(?i)n\s*=\s*\d+\W*$", text) else text)


def _flatten(items: list[Atom | Group], *, is_top: bool = False) -> Iterator[_Row]:
    for item in items:
        if isinstance(item, Atom):
            if is_top and set(item.text) == {"-"}:  # MiniZinc's line between solutions
                continue
            if is_top and not stated_size(item.text):
                raise InputError(f"line {item.line}: {quoted(item.text)} is outside the brackets")
            yield _row(Line(item.line, item.text))
        elif (
            (texts := atoms(item)) and not _are_rows(texts) and (row := _of_cells(item.line, texts))
        ):
            yield row
        else:
            yield from _flatten(item.items)


def _are_rows(texts: list[str]) -> bool:
    """Tells ["0100", "0001", "1000", "0010"] from a list of columns."""
    return all(len(text) == len(texts) > 2 and text.isdigit() for text in texts)


def _row(line: Line) -> _Row:
    if row := _classified(line):
        return row
    raise InputError(
        f"line {line.number}: cannot read {quoted(line.text)} as a board; write its columns, "
        "as in 1 3 0 2, or draw rows of Q and ."
    )


def _classified(line: Line) -> _Row | None:
    text = line.text
    separator = next((s for s in (*DELIMITERS, " ") if s in text.strip(" \t,;")), None)
    if set(text) & set(DELIMITERS) and len(text.strip(" \t,;")) < 2:  # a row of empty cells
        separator = next(s for s in DELIMITERS if s in text)
    if (
        _NUMBERS.fullmatch(text)
        and (numbers := re.findall(r"[-0-9]+", text))
        and any(map(str.isdigit, numbers))
    ):
        if len(numbers) > 1:
            return _of_cells(line.number, numbers)
        if numbers[0] not in ("0", "1") and len(numbers[0]) < 3:
            return _Row("size", line.number, numbers)
        return _of_cells(line.number, list(numbers[0]))
    if (size := stated_size(text)) and size[0] == size[1]:
        return _Row("size", line.number, [str(size[0])])
    return _of_cells(line.number, split_cells(text, separator or ""))


def _of_cells(line: int, cells: list[str]) -> _Row | None:
    if set(cells) <= POSITION:
        return _Row("squares", line, cells)
    if set(cells) <= {"0", "1"} and len(cells) > 2:
        return _Row("bits", line, cells)
    if all(re.fullmatch(r"-?[0-9]{1,18}", cell) for cell in cells):
        return _Row("numbers", line, cells)
    return _Row("names", line, cells) if all(map(_CHESS_NAME.fullmatch, cells)) else None


def _without_sizes(rows: list[_Row]) -> list[_Row]:
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        if row.kind == "size" and (not following or len(following.cells) != int(row.cells[0])):
            raise InputError(
                f"line {row.line}: {row.cells[0]} is neither a board nor the size of the next one"
            )
    return [row for row in rows if row.kind != "size"]


def _with_matrices(rows: list[_Row]) -> list[_Row]:
    """Lines of 0 and 1 are a drawing if they make whole squares, and otherwise columns."""
    settled = []
    for (kind, width), group in groupby(rows, key=lambda row: (row.kind, len(row.cells))):
        run = list(group)
        if kind == "bits" and len(run) % width == 0:
            run = [
                _Row("squares", r.line, ["Q" if c == "1" else "." for c in r.cells]) for r in run
            ]
        elif kind == "bits":
            run = [row._replace(kind="numbers") for row in run]
        settled += run
    return settled


def _drawings(rows: list[_Row]) -> Iterator[Placement]:
    start = 0
    while start < len(rows):
        n, line = len(rows[start].cells), rows[start].line
        drawing = rows[start : start + n]
        for row in drawing:
            if len(row.cells) != n:
                raise InputError(f"line {row.line} has {plural(len(row.cells), 'square')}, not {n}")
        if len(drawing) < n:
            raise InputError(f"line {line}: this board has {plural(len(drawing), 'row')}, not {n}")
        queens = [
            (r, c)
            for r, row in enumerate(drawing)
            for c, cell in enumerate(row.cells)
            if cell in QUEENS
        ]
        yield _placement(line, n, queens)
        start += n


def _named(row: _Row) -> Placement:
    n = len(row.cells)
    with blaming(f"line {row.line}"):
        names = (name[1] for name in map(_CHESS_NAME.fullmatch, row.cells) if name)
        return _placement(row.line, n, sorted(parse_square(name, n) for name in names))


def _placement(line: int, n: int, queens: list[Square]) -> Placement:
    if [row for row, _ in queens] == list(range(n)):
        return Placement(line, n, [column for _, column in queens], [])
    return Placement(line, n, None, queens)


def _base(rows: list[_Row]) -> int:
    """One base for the whole file: 1 only if there is no 0 and some column would be too large."""
    if any("0" in row.cells for row in rows):
        return 0
    return int(any(str(len(row.cells)) in row.cells for row in rows))


def _numbered(rows: list[_Row], base: int) -> Iterator[Placement]:
    if len(rows) > 3 and all(len(row.cells) == 2 for row in rows):
        raise InputError(
            f"line {rows[0].line}: these look like pairs of coordinates; "
            "list the column of each row's queen instead, as in 1 3 0 2"
        )
    for row in rows:
        with blaming(f"line {row.line}"):
            yield Placement(
                row.line, board_size(len(row.cells)), _on_board([*map(int, row.cells)], base), []
            )


def _on_board(numbers: list[int], base: int) -> list[int]:
    n = len(numbers)
    for number in (min(numbers), max(numbers)):
        if not base <= number < n + base:
            raise InputError(
                f"column {quoted(number)} is off a board of {n}, whose columns run from "
                f"{base} to {n - 1 + base}"
            )
    return [number - base for number in numbers] if base else numbers
