"""Tells what a text with no label and no brackets holds: boards, a row of one, or a size."""

import re

from cp_queens.errors import InputError, quoted
from cp_queens.formats import fen
from cp_queens.formats.boards.context import BoardContext, BoardRow, RowStyle
from cp_queens.formats.boards.drawings import MARKS
from cp_queens.formats.cells import POSITION, possible_splits, stated_size, without_point
from cp_queens.problems.groups import is_chess

CHESS_NAME = re.compile(r"(?i)[Q♛♕]?(?P<square>[a-z][0-9]{1,2})")
GROUP_NAME = r"[^\W\d][\w:-]*+"
TRUTHS = {"false": "0", "true": "1", "False": "0", "True": "1"}

_NUMBER = re.compile(r"-?[0-9]{1,18}")
_SPACED_NUMBERS = re.compile(r"[0-9]{1,8}( [0-9]{1,2}){2,}+")
_SERIAL_AND_DIGITS = re.compile(r"(?P<serial>[0-9]{1,9})\W+(?P<digits>[0-9]{4,9})")
_BOXES = re.compile(r"(\[ ?.? ?\] ?){3,}+")  # [ ][Q][ ]
_PIECE = re.compile(rf"([0-9]++ ?, ?[0-9]++|[a-zA-Z][0-9]++)(?: ?= ?({GROUP_NAME}))?")
_PIECES = re.compile(rf"(?:{_PIECE.pattern}(?:[\s,;]++|$))++")


def rows_in(line: int, text: str, context: BoardContext) -> list[BoardRow]:
    """Return the rows that a text holds, or none if it has no known form."""
    if _SPACED_NUMBERS.fullmatch(text):
        return [BoardRow("numbers", line, [int(word) for word in text.split()], "bare")]
    if not text.strip(context.drawn_marks):
        return [BoardRow("marks", line, text or [""])]
    if context.unit == "line" and line in context.blocks:
        return [BoardRow("block", line, block=context.blocks[line])]
    if ranks := _fen_ranks(line, text, context):
        shape = len(ranks), len(ranks[0])
        first = BoardRow("marks", line, ranks[0], is_first=True, shape=shape)
        return [first, *(BoardRow("marks", line, rank) for rank in ranks[1:])]
    if row := _digits(line, text, context) or _pieces(line, text, context):
        return [row]
    if _BOXES.fullmatch(text):
        cells = [cell.strip() for cell in re.findall(r"\[(.*?)\]", text)]
        return [BoardRow("marks", line, cells)] if set(cells) <= MARKS | context.marks else []
    if size := _size(text):
        return [BoardRow("size", line, size, "digits" if text.isdigit() else "bare")]
    for separator, cells in possible_splits(text):
        if row := row_of_cells(line, cells, _style(text), context):
            is_from_a_sheet = row.kind == "marks" and separator in (",", ";", "\t")
            return [row._replace(style="bare") if is_from_a_sheet else row]
    return _packed_rows(line, text, context)


def is_drawn_row(text: str, context: BoardContext) -> bool:
    """Tell whether a string in a list is a whole row as `solve` draws it, and not one cell."""
    return len(text) > 1 and not text.strip(context.drawn_marks)


def row_of_cells(
    line: int, cells: list[str], style: RowStyle, context: BoardContext
) -> BoardRow | None:
    """Return the row that some cells make, if they are all marks, numbers or chess names."""
    if not cells:
        return None
    if set(cells) <= POSITION:
        return BoardRow("marks", line, cells)
    filled = cells[:-1] if cells[-1] == "" else cells  # after a trailing separator
    texts = [without_point(TRUTHS.get(cell, cell)) for cell in filled]
    # NumPy ends every number with a point. A lone "1." numbers an item of a list.
    if all(map(_NUMBER.fullmatch, texts)) and len({cell[-1] == "." for cell in filled}) == 1:
        numbers = [int(text) for text in texts]
        lengths = set(map(len, texts))
        are_boards = len(lengths) == 1 and min(lengths) > 2 and max(numbers) > len(numbers)  # 1302
        return None if are_boards else BoardRow("numbers", line, numbers, style)
    if set(cells) <= MARKS or _are_letters_of_pieces(cells, context):
        return BoardRow("marks", line, cells)
    is_header = all(cell[:1] in "qQ" and cell[1:].isdigit() for cell in filled)  # q0 q1 q2 q3
    if all(map(CHESS_NAME.fullmatch, filled)) and not is_header:
        return BoardRow("names", line, filled)
    return None


def unreadable(line: int, text: str, context: BoardContext) -> InputError:
    """Return the error for a text that is neither a board nor prose."""
    if context.letters:
        advice = "write squares such as 0,1=knight, or draw rows of letters and ."
    else:
        advice = "write its columns, as in 1 3 0 2, or draw rows of Q and ."
    return context.error(
        line,
        f"cannot read {quoted(text)} as a board; {advice} (and start a comment with #); "
        "docs/file-formats.md has the rest",
    )


def _are_letters_of_pieces(cells: list[str], context: BoardContext) -> bool:
    """Tell whether cells are a drawn row of named pieces, perhaps with a wrong letter in it."""
    if not context.letters:
        return False
    unknown = [cell for cell in cells if cell not in context.marks and cell not in MARKS]
    if not all(len(cell) == 1 and cell.isalpha() for cell in unknown):
        return False
    has_the_width = context.shape is not None and len(cells) == context.shape[1]
    if "".join(cells).rstrip(".").isalpha() and "".join(cells).istitle() and len(unknown) > 1:
        return False  # a word
    return has_the_width or 2 * len(unknown) <= len(cells)


def _fen_ranks(line: int, text: str, context: BoardContext) -> list[str]:
    """Return the ranks of a text that is FEN, by its own form or by what the problem expects."""
    pieces = fen.CHESS_MARKS.union(context.letters) if context.letters else frozenset("Qq")
    ranks = fen.fen_ranks(text, fen.CHESS_MARKS | pieces)
    if not ranks or not (fen.is_plainly_fen(ranks, pieces) or _is_odd_fen(text, ranks, context)):
        return []
    if not context.letters:
        fen.need_only_queens(line, ranks)
    for letter, index in context.letters.items():
        group = context.groups[index]
        if not is_chess(group) and letter in "".join(ranks):
            message = f"FEN holds only chess pieces, so {letter} is not for {group.name}"
            raise context.error(line, message)
    fen.need_even_ranks(line, ranks)
    return ranks


def _is_odd_fen(text: str, ranks: list[str], context: BoardContext) -> bool:
    """Tell whether a text with one rank or no piece, such as `Q2`, `3` or `3/3`, means FEN."""
    letters = set("".join(ranks)) - {"."}
    if not re.search("[1-9]", text) or text.startswith("0"):
        return False
    if not letters <= (set(context.letters) or {"Q"}):
        return False
    if context.reading is not None:
        return context.reading == "fen"
    if context.queens is None:  # such a board is square, and has queens
        return False
    if len(ranks) > 1:
        return len(set(map(len, ranks))) == 1
    if context.shape is None:
        return bool(letters)
    may_be_a_column = text == "1" and context.queens not in (0, "any")
    return context.shape == (1, len(ranks[0])) and not may_be_a_column


def _digits(line: int, text: str, context: BoardContext) -> BoardRow | None:
    """Read columns that stand side by side, as in `1302`, or after a serial number."""
    if re.fullmatch(r"[01]|[0-9]{3,}", text):
        return BoardRow("numbers", line, [int(digit) for digit in text], "digits")
    both = _SERIAL_AND_DIGITS.fullmatch(text)
    if both is None:
        return None
    columns = [int(digit) for digit in both["digits"]]
    if context.reading == "numbered" or context.shape == (len(columns), len(columns)):
        return BoardRow("numbers", line, [int(both["serial"]), *columns], "labelled")
    return None


def _pieces(line: int, text: str, context: BoardContext) -> BoardRow | None:
    """Read squares with the groups of their pieces, as in `0,1=knight a1=king`."""
    if "=" not in text or not _PIECES.fullmatch(text):
        return None
    if not context.groups and not text[0].isdigit():  # such as x1 = free
        return None
    if context.reading not in (None, "squares", "pairs"):
        raise InputError(
            f"its pieces are written as squares, not as --input-format {context.reading}"
        )
    pieces = [(square, group or None) for square, group in _PIECE.findall(text)]
    return BoardRow("pieces", line, pieces)


def _size(text: str) -> tuple[int, int] | None:
    """Return the size in a text such as `8` or `n = 8`. Two bare numbers may be a square."""
    size = stated_size(text)
    if size is None or not size[0] == size[1] > 1:
        return None
    return None if re.fullmatch(r"[0-9]+\W+[0-9]+\W*", text) else size


def _style(text: str) -> RowStyle:
    if re.fullmatch("[0-9]+,[0-9]+", text):
        return "square"
    gaps = [len(gap) for gap in re.findall(r"\D+", text[:200].strip().replace("\t", "    "))]
    return "set apart" if len(gaps) > 1 and gaps[0] > max(gaps[1:]) else "bare"


def _packed_rows(line: int, text: str, context: BoardContext) -> list[BoardRow]:
    """Read a text with two separators: one between boards, rows or pairs, and one within them."""
    for separator, parts in possible_splits(text):
        if separator == "" or len(parts) < 2:
            continue
        rows = _a_row_for_each(line, parts, separator, context)
        if len(rows) < 2 or len({(row.kind, len(row.cells)) for row in rows}) > 1:
            continue
        kind = rows[0].kind
        width = len(rows[0].cells)
        if kind == "numbers" and width == 2:
            return [BoardRow("pairs", line, [row.cells for row in rows])]
        if kind == "numbers" or (kind == "marks" and width == len(rows)):
            return rows
    return []


def _a_row_for_each(
    line: int, parts: list[str], separator: str, context: BoardContext
) -> list[BoardRow]:
    """Return the row of each part that is not empty, or none if any part is something else."""
    rows = []
    for part in filter(None, parts):
        found = [] if separator in part else rows_in(line, part, context)
        if len(found) != 1 or len(found[0].cells) < 2:
            return []
        rows.append(found[0]._replace(style="packed"))
    return rows
