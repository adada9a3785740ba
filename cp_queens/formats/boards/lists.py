"""Turns nested lists into the rows of boards."""

import re
from collections.abc import Iterator
from itertools import chain

from cp_queens.errors import InputError, quoted
from cp_queens.formats.boards.bare_rows import (
    GROUP_NAME,
    TRUTHS,
    is_drawn_row,
    row_of_cells,
    rows_in,
    unreadable,
)
from cp_queens.formats.boards.context import BoardContext, BoardRow
from cp_queens.formats.boards.numbers import are_boards_of_two
from cp_queens.formats.brackets import Atom, Brackets, Item, atoms, parse_brackets
from cp_queens.formats.cells import COMMENT, TextLine, without_comment

_INTEGER = re.compile(r"-?[0-9]{1,18}")
_GROUP_NAME = re.compile(GROUP_NAME)


def read_list(
    first: TextLine, following: Iterator[TextLine], context: BoardContext
) -> tuple[list[BoardRow], TextLine | None]:
    """Read the lists that start on a line, and take as many more lines as they need to close.

    Return their rows, and any words that follow the last of them.
    """
    lists: list[Item] = []
    words: list[Atom] = []
    for item in parse_brackets(lines_of_list(first, following)):
        if isinstance(item, Atom):
            if item.text != ".":
                words.append(item)
        elif words:
            raise outside_brackets(TextLine(words[0].line, words[0].text))
        elif isinstance(item, Brackets) and item.items:
            lists.append(item)
    after = TextLine(words[0].line, " ".join(word.text for word in words)) if words else None
    if not lists:
        return [], after
    whole = lists[0] if len(lists) == 1 else Brackets(first.number, lists)
    return rows_in_list(whole, context), after


def outside_brackets(words: TextLine) -> InputError:
    return InputError(f"line {words.number}: {quoted(words.text)} is outside the brackets")


def lines_of_list(first: TextLine, following: Iterator[TextLine]) -> list[TextLine]:
    """Return the lines up to the one on which every bracket is closed, without comments."""
    lines = []
    depth = 0
    for line in chain([first], following):
        text = without_comment(line.text)
        lines.append(TextLine(line.number, text))
        if not COMMENT.match(text) or text.lstrip().startswith('"'):
            depth += sum(map(text.count, "[({")) - sum(map(text.count, "])}"))
        if depth <= 0:
            break
    return lines


def rows_in_list(item: Item, context: BoardContext) -> list[BoardRow]:
    """Return the rows in a list, however deep they lie, or in a string."""
    if isinstance(item, Atom):
        rows = rows_in(item.line, item.text, context)
        if not rows:
            raise unreadable(item.line, item.text, context)
        return [row if row.style == "list" else row._replace(style="list") for row in rows]
    if not isinstance(item, Brackets) or not item.items:
        if context.queens is None:
            raise context.error(item.line, "an empty list is not a board")
        return [BoardRow("pairs", item.line)]
    if rows := _flat_list(item, context):
        return rows
    if any(_is_named_piece(part, context) for part in item.items):
        return [BoardRow("pieces", item.line, [_piece(part, context) for part in item.items])]
    rows = [row for part in item.items for row in rows_in_list(part, context)]
    are_twos = all(row.kind == "numbers" and len(row.cells) == 2 for row in rows)
    if are_twos and not are_boards_of_two(rows, context):
        rows = [BoardRow("pairs", rows[0].line, [row.cells for row in rows])]
    rows[0] = rows[0]._replace(is_first=True)
    return rows


def _flat_list(listed: Brackets, context: BoardContext) -> list[BoardRow]:
    """Read a list of cells as one row, or as a row for each if the board is one square wide."""
    cells = atoms(listed)
    if cells is None or is_drawn_row(cells[0], context):
        return []
    row = row_of_cells(listed.line, cells, "list", context)
    if row is None:
        return []
    if listed.items[0].line != listed.items[-1].line:
        row = row._replace(style="wrapped")
    if row.kind == "marks" and context.shape == (len(row.cells), 1):
        return [row._replace(cells=[cell]) for cell in row.cells]
    return [row]


def _is_named_piece(item: Item, context: BoardContext) -> bool:
    """Tell whether an item is such as [0, 1, "knight"], and not a row such as [0, 0, "Q"]."""
    match atoms(item):
        case [row, column, name] if _INTEGER.fullmatch(row) and _INTEGER.fullmatch(column):
            is_name = bool(_GROUP_NAME.fullmatch(name)) and name not in TRUTHS
            return is_name and (len(name) > 1 or bool(context.letters))
    return False


def _piece(item: Item, context: BoardContext) -> tuple[tuple[int, int], str | None]:
    texts = atoms(item) or []
    if _is_named_piece(item, context):
        return (int(texts[0]), int(texts[1])), texts[2]
    if len(texts) == 2 and all(map(_INTEGER.fullmatch, texts)):
        return (int(texts[0]), int(texts[1])), None
    raise context.error(item.line, 'a piece is [row, column, "group"], and one of these is not')
