"""Boards as people type them and programs print them: sorts lines into rows of cells and prose.

Skipping a mistyped board would let a file pass unchecked, so a line that might be one is an error.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from cp_queens.errors import InputError, quoted
from cp_queens.formats.brackets import Atom, Brackets, ListItem, atoms, parse_brackets
from cp_queens.formats.cells import (
    COMMENT,
    POSITION,
    TextLine,
    fen_ranks,
    named_columns,
    plain_fen_ranks,
    splits,
    stated_size,
    table_cells,
    whole,
    without_comment,
    without_frames,
)
from cp_queens.formats.foreign import board_rows
from cp_queens.formats.foreign.board_rows import MARKS, BoardContext, BoardRow, RowStyle

_NUMBER = re.compile(r"-?[0-9]{1,18}")
_NUMBER_CELL = re.compile(r'[,;\t] *"?[0-9]|[0-9]"?[,;\t]')
_DELIMITED_NUMBERS = re.compile(
    r'[0-9."]++(?P<separator>[,;\t])(?: *+[0-9."]++(?P=separator)){2,}+ *+[0-9."]*+'
)
_TRUTHS = {"false": "0", "true": "1", "False": "0", "True": "1"}
_SERIAL_AND_DIGITS = re.compile(r"([0-9]{1,9})\W+([0-9]{4,9})")
_PLAIN_NUMBERS = re.compile(r"[0-9]{1,8}( [0-9]{1,2}){2,}+")
_BOXES = re.compile(r"(\[ ?.? ?\] ?){3,}+")  # [ ][Q][ ]
_LIST = re.compile(
    r"""[\[(]\s*($|[-\[\](\"'.Q_,]|[0-9]+\.?[\s,;]+-?[0-9]|[a-z][0-9]|(?i:true|false),)"""
)
_WORD = re.compile(r"[^\W\d_qxQX]{2}|^[qQ][0-9]+$")  # or a heading such as q0
# A row that starts with a blocked square or a serial number, or with an error such as #N/A.
_NOT_A_COMMENT = re.compile(
    r'#[-.#_xXqQ]*[.Qq_][-.#_xXqQ]|#[0-9]+([:.)]\s+[0-9]+\W+[0-9]|[:.)]?\s+\[)|"?#[A-Z/0!?]+"?[,;\t]'
)
# Columns or chess names, a drawn row with or without spaces, or ranks of FEN.
LIKE_A_BOARD = re.compile(
    r"(\b[a-p]?[0-9]+\b\W+){3}[a-p]?[0-9]+\b|\.\..*[Qq]|[Qq]\.\.|\. \. Q\b|Q \. \."
    r"|\b(?=[0-9/]*Q)([0-9Q]+/){2}[0-9Q]"
)

_SERIAL = re.compile(r"([0-9]{1,9})[.):]?")
_NUMBERED_BOARD = re.compile(r"(?i)(sol\w*?|board|answer)\W*[0-9]{1,9}\W+(?=[0-9]{3,}$)")
_STATISTIC = re.compile(
    r"(?i)[a-z ]*\b(nodes|branches|conflicts|failures|backtracks|steps|time)\W+[0-9]+$"
)
_PUNCTUATED = re.compile(r"[^:=]{1,80}[:=]\s*|#?[0-9]{1,9}[.)]\s+")
_WORDS = re.compile(r"(?:[^\W\d_]{2,20}\.?\s){1,4}\s*(?:#[0-9]{1,9}\s+)?(?=[0-9]+\W+[0-9])")
_BEFORE_DIGITS = re.compile(r"[^\W\d].{0,60}?\s(?=[0-9]{4,9}$)")
_YEAR = re.compile(r"20[0-2][0-9]")

Label = Literal["board", "punctuated", "words"]


def read_plain(lines: list[TextLine], context: BoardContext) -> Iterator[BoardRow]:
    if [line.text for line in lines] == ["0,0"] and not (context.reading or context.shape):
        raise context.two_readings(lines[0].number, columns="a board of 2", squares="a board of 1")
    if drawn := _odd_fen(lines, context):
        yield from drawn
        return
    lines, header, width, ignored = table_cells(lines)
    if width > 2:
        context.headers[header] = width
    _need_full_rows(lines, context)
    if ignored:
        context.reading = None if context.reading == "numbered" else context.reading
        context.remark(f"Ignored as no part of a board: {ignored}.")
    remaining = iter(without_serial_lines(without_frames(lines)))
    for line in remaining:
        if line.text.strip():
            for index, row in enumerate(_rows_from(line, remaining, context)):
                is_skipped_row = row.kind == "prose" and _NUMBER_CELL.search(str(row.cells))
                if is_skipped_row and 0 < header < row.line:
                    raise _unreadable(line.number, line.text, context)
                row = row._replace(style="list") if header else row  # it has no serial number
                yield row._replace(is_first=True) if line.follows_blank and not index else row


def _odd_fen(lines: list[TextLine], context: BoardContext) -> list[BoardRow]:
    """Return the rows of a text that is all FEN, where the problem or the user says that it is.

    FEN of one rank or of no queen, such as `Q2` or `3/3`, does not show that by itself.
    """
    if context.queens is None and context.reading != "fen":
        return []
    if context.reading not in (None, "fen"):
        return []
    rows = []
    for number, text, _ in lines:
        ranks = plain_fen_ranks(without_comment(text))
        if ranks and _may_be_fen(ranks, context):
            rows += (BoardRow("marks", number, r, is_first=not k) for k, r in enumerate(ranks))
        elif _WORD.search(text) and not LIKE_A_BOARD.search(text):
            rows.append(BoardRow("prose", number))
        else:
            return []
    return rows if any(row.kind == "marks" for row in rows) else []


def _may_be_fen(ranks: list[str], context: BoardContext) -> bool:
    if context.reading == "fen" or len(ranks) > 1:
        return True
    if context.shape is None:
        return "Q" in ranks[0] and "." in ranks[0]
    could_be_columns = ranks == ["."] and context.queens not in (0, "any")
    return context.shape == (1, len(ranks[0])) and not could_be_columns


def _need_full_rows(lines: list[TextLine], context: BoardContext) -> None:
    """Refuse a last cell that is empty, where other lines of numbers have a number there."""
    full: dict[int, int] = {}  # the first line with so many cells
    short: dict[int, int] = {}
    for number, text, _ in lines:
        if row := _DELIMITED_NUMBERS.fullmatch(text):
            found = short if text.endswith(row["separator"]) else full
            found.setdefault(text.count(row["separator"]), number)
    for cells in full.keys() & short.keys():
        raise context.error(short[cells], f"the last cell is empty, unlike on line {full[cells]}")


def _rows_from(
    line: TextLine, following: Iterator[TextLine], context: BoardContext
) -> list[BoardRow]:
    number, text = line.number, without_comment(line.text)
    if rows := _rows_in(number, text, context):
        return rows
    if COMMENT.match(text) and not _NOT_A_COMMENT.match(text):
        return [BoardRow("prose", number)]
    if text[0] in "[({" and not _WORD.search(text[:200]):
        return list(flatten(_bracketed(TextLine(number, text), following), context))
    if (start := _LIST.search(text[:200])) and not LIKE_A_BOARD.search(text[: start.start()]):
        opened = len(text[: start.start()].rstrip("[( "))
        return list(flatten(_bracketed(TextLine(number, text[opened:]), following), context))
    return _labelled(number, text, context) or [_prose(number, text, context)]


def _labelled(number: int, text: str, context: BoardContext) -> list[BoardRow]:
    label, rest = unlabelled(text) or (None, "")
    rows = _rows_in(number, rest, context) if rest else []
    if not rows or label == "board":
        return rows
    if label == "words":
        is_board = len(rows) == 1 and rows[0].kind == "numbers" and len(rows[0].cells) > 3
        return [rows[0]._replace(style="labelled")] if is_board else []
    if len(rows[0].cells) <= 2 and rows[0].kind != "pairs":
        return []
    return [rows[0]._replace(kind="digits")] if rest.isdigit() else rows


def _prose(number: int, text: str, context: BoardContext) -> BoardRow:
    sample = text[:1000]
    tokens = [token.strip("\"'") for token in re.split(r"[\s,;|]+", sample)]
    words = sum(bool(_WORD.search(token)) for token in tokens)
    numbers = sum(token.isdigit() for token in tokens)
    is_drawn = "Q" in sample and len(set(sample)) <= 3 < len(sample)  # such as aQaa
    if not words or numbers > 2 * words or is_drawn or LIKE_A_BOARD.search(sample):
        raise _unreadable(number, text, context)
    if width := named_columns(sample):
        context.headers[number] = width
    return BoardRow("prose", number, sample)


def _bracketed(first: TextLine, following: Iterator[TextLine]) -> list[ListItem]:
    """A list that starts on one line, and takes as many more as it needs to close."""
    lines, depth, line = [], 0, first
    while True:
        text = without_comment(line.text)
        lines.append(TextLine(line.number, text))
        if not COMMENT.match(text) or text.lstrip().startswith('"'):
            depth += sum(map(text.count, "[({")) - sum(map(text.count, "])}"))
        if depth <= 0 or (after := next(following, None)) is None:
            break
        line = after
    items = parse_brackets(lines)
    if stray := next((item for item in items if isinstance(item, Atom) and item.text != "."), None):
        raise InputError(f"line {stray.line}: {quoted(stray.text)} is outside the brackets")
    groups: list[ListItem] = [item for item in items if isinstance(item, Brackets) and item.items]
    return [Brackets(first.number, groups)] if len(groups) > 1 else groups


def flatten(items: list[ListItem], context: BoardContext) -> Iterator[BoardRow]:
    """The rows in nested lists."""
    for item in items:
        if isinstance(item, Atom):
            if not (rows := _rows_in(item.line, item.text, context)):
                raise _unreadable(item.line, item.text, context)
            yield from (row._replace(style="list") for row in rows)
        elif not item.items:
            raise context.error(item.line, "an empty list is not a board")
        elif (texts := atoms(item)) and (row := _of_cells(item.line, texts, "list")):
            if item.items[0].line != item.items[-1].line:
                row = row._replace(style="wrapped")
            is_upright = row.kind == "marks" and context.shape == (len(texts), 1)
            yield from [row._replace(cells=[text]) for text in texts] if is_upright else [row]
        else:
            first, *others = _as_pairs(list(flatten(item.items, context)), context)
            yield from (first._replace(is_first=True), *others)


def _rows_in(number: int, text: str, context: BoardContext) -> list[BoardRow]:
    """What a line with no label or brackets holds, if it is boards, rows of one, or a size."""
    if _PLAIN_NUMBERS.fullmatch(text):
        return [BoardRow("numbers", number, [*map(int, text.split())], "bare")]
    if not text.strip(".Q#"):
        return [BoardRow("marks", number, text or [""])]
    if context.unit == "line" and (bulk := context.shelf.bulks.get(number)):
        return [BoardRow("bulk", number, bulk)]
    if re.fullmatch(r"[01]|[0-9]{3,}", text):
        return [BoardRow("numbers", number, [*map(int, text)], "digits")]
    both = _SERIAL_AND_DIGITS.fullmatch(text)
    if both and (context.reading == "numbered" or context.shape == (len(both[2]),) * 2):
        return [BoardRow("numbers", number, [int(both[1]), *map(int, both[2])], "labelled")]
    if _BOXES.fullmatch(text) and (cells := [c.strip() for c in re.findall(r"\[(.*?)\]", text)]):
        return [BoardRow("marks", number, cells)] if set(cells) <= MARKS else []
    if ranks := fen_ranks(number, text):
        return [BoardRow("marks", number, rank, is_first=not k) for k, rank in enumerate(ranks)]
    size = stated_size(text)
    if size and size[0] == size[1] > 1 and not re.fullmatch(r"[0-9]+\W+[0-9]+\W*", text):
        return [BoardRow("size", number, size)]
    for _, cells in splits(text):
        if row := _of_cells(number, cells, _style(text)):
            return [row]
    return _several(number, text, context)


def _several(number: int, text: str, context: BoardContext) -> list[BoardRow]:
    """A line with two separators: one between boards, rows or pairs, and one within them."""
    for separator, parts in splits(text):
        rows: list[BoardRow] = []
        for part in filter(None, parts if separator and len(parts) > 1 else []):
            found = [] if separator in part else _rows_in(number, part, context)
            if len(found) != 1 or len(found[0].cells) < 2:
                rows = []
                break
            rows.append(found[0]._replace(style="packed"))
        shapes = {(row.kind, len(row.cells)) for row in rows}
        if len(rows) > 1 and shapes == {("numbers", 2)}:
            return [BoardRow("pairs", number, [row.cells for row in rows])]
        if len(shapes) == 1 < len(rows) and (
            rows[0].kind == "numbers" or ("marks", len(rows)) in shapes
        ):
            return rows
    return []


def _as_pairs(rows: list[BoardRow], context: BoardContext) -> list[BoardRow]:
    """Rows of two numbers in one list are one board's squares, unless they are boards of 2."""
    are_twos = all(row.kind == "numbers" and len(row.cells) == 2 for row in rows)
    if are_twos and not board_rows.are_boards_of_two(rows, context):
        return [BoardRow("pairs", rows[0].line, [row.cells for row in rows])]
    return rows


def _style(text: str) -> RowStyle:
    if re.fullmatch("[0-9]+,[0-9]+", text):
        return "square"
    first, *others = re.findall(r"\D+", text[:200].strip().replace("\t", "    ")) or [""]
    return "set apart" if others and len(first) > max(map(len, others)) else "bare"


def _of_cells(line: int, cells: list[str], style: RowStyle) -> BoardRow | None:
    if not cells:
        return None
    if set(cells) <= POSITION:
        return BoardRow("marks", line, cells)
    filled = cells[:-1] if cells[-1] == "" else cells  # after a trailing separator
    texts = [whole(_TRUTHS.get(cell, cell)) for cell in filled]
    # NumPy ends every number with a point. A lone "1." numbers an item of a list.
    if all(map(_NUMBER.fullmatch, texts)) and len({cell[-1] == "." for cell in filled}) == 1:
        numbers, lengths = [*map(int, texts)], {*map(len, texts)}
        are_rows = len(lengths) == 1 and min(lengths) > 2 and max(numbers) > len(numbers)  # 1302
        return None if are_rows else BoardRow("numbers", line, numbers, style)
    if set(cells) <= MARKS:
        return BoardRow("marks", line, cells)
    is_header = all(cell[:1] in "qQ" and cell[1:].isdigit() for cell in filled)  # q0 q1 q2 q3
    if all(map(board_rows.CHESS_NAME.fullmatch, filled)) and not is_header:
        return BoardRow("names", line, filled)
    return None


def _unreadable(number: int, text: str, context: BoardContext) -> InputError:
    return context.error(
        number,
        f"cannot read {quoted(text)} as a board; write its columns, as in 1 3 0 2, "
        "or draw rows of Q and . (and start a comment with #); docs/file-formats.md has the rest",
    )


def unlabelled(text: str) -> tuple[Label, str] | None:
    """How sure a label is that a board follows, and the text after it."""
    if label := _NUMBERED_BOARD.match(text):
        return "board", text[label.end() :]
    if _STATISTIC.match(text):
        return None
    if (label := _PUNCTUATED.match(text)) and not LIKE_A_BOARD.search(label[0]):
        return "punctuated", text[label.end() :]
    if label := _WORDS.match(text):
        return "words", text[label.end() :]
    if (label := _BEFORE_DIGITS.match(text)) and not _YEAR.fullmatch(digits := text[label.end() :]):
        are_columns = int(max(digits)) <= len(digits) and len(set(digits)) > 2
        return ("punctuated", digits) if are_columns else None
    return None


def without_serial_lines(lines: list[TextLine]) -> list[TextLine]:
    """Numbers on lines of their own that count the boards below them become titles."""
    found = [(i, int(m[1])) for i, line in enumerate(lines) if (m := _SERIAL.fullmatch(line.text))]
    if not found or found[0][1] > 1 or found[-1][1] == 0 or found[-1][0] == len(lines) - 1:
        return lines
    if any(j == i + 1 or b != a + 1 for (i, a), (j, b) in pairwise(found)):
        return lines
    serials = dict(found)
    return [line._replace(text="# no.") if i in serials else line for i, line in enumerate(lines)]
