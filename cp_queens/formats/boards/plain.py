"""Reads boards as people type them and programs print them: sorts lines into rows and prose.

Skipping a mistyped board would let a file pass unchecked, so a line that might be one is an error.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from cp_queens.errors import quoted
from cp_queens.formats.boards.bare_rows import GROUP_NAME, rows_in, unreadable
from cp_queens.formats.boards.context import BoardContext, BoardRow
from cp_queens.formats.boards.lists import outside_brackets, read_list
from cp_queens.formats.brackets import SOLVER_LIST
from cp_queens.formats.cells import COMMENT, TextLine, without_comment
from cp_queens.formats.frames import without_frames
from cp_queens.formats.tables import named_columns, read_table
from cp_queens.formats.text import errors_at

LIKE_A_BOARD = re.compile(
    r"""(\b[a-p]?[0-9]+\b\W+){3}[a-p]?[0-9]+\b      # four columns or chess names
    |\.\..*[Qq]|[Qq]\.\.|\.\ \.\ Q\b|Q\ \.\ \.      # a drawn row
    |\b(?=[0-9/]*Q)([0-9Q]+/){2}[0-9Q]              # ranks of FEN
    |\b[0-9]{1,2},[0-9]{1,2}=[^\W\d]                # a named piece""",
    re.VERBOSE,
)
# The same for the letters of other pieces, which are looked for only if the problem has them.
_LIKE_PIECES = re.compile(
    r"""[0-9]\W?=\W?[^\W\d]
    |(?<!\S)[.#]*[A-Za-z]{1,2}\.[.A-Za-z]|(?<!\S)\.+[A-Za-z]|\.\ \.\ [A-Za-z]\b|\b[A-Za-z]\ \.\ \.
    |[,;\t]{2}[A-Za-z]\b|\b[A-Za-z][,;\t]{2}
    |(?i:\b(?=[0-9/]*[kqrbnp])[0-9kqrbnp]+/[0-9kqrbnp]+\b)""",
    re.VERBOSE,
)

_LONGEST_TITLE = 1000
_WORD = re.compile(r"[^\W\d_qxQX]{2}|^[qQ][0-9]+$")  # or a heading such as q0
_LIST_START = re.compile(
    r"""[\[(]\s*($|[-\[\](\"'.Q_,]|[0-9]+\.?[\s,;]+-?[0-9]|[a-z][0-9]|(?i:true|false),)|"""
    + SOLVER_LIST
)
# A row that starts with a blocked square or a serial number, or with an error such as #N/A.
_NOT_A_COMMENT = re.compile(
    r'#[-.#_xXqQ]*[.Qq_][-.#_xXqQ]|#[0-9]+([:.)]\s+[0-9]+\W+[0-9]|[:.)]?\s+\[)|"?#[A-Z/0!?]+"?[,;\t]'
)
_LEGEND = re.compile(rf"(?P<letter>[A-Za-z]) *= *(?P<group>{GROUP_NAME})")
_NUMBER_CELL = re.compile(r'[,;\t] *"?[0-9]|[0-9]"?[,;\t]')
_DELIMITED_NUMBERS = re.compile(
    r'[0-9."]++(?P<separator>[,;\t])(?: *+[0-9."]++(?P=separator)){2,}+ *+[0-9."]*+'
)
_SERIAL = re.compile(r"([0-9]{1,9})[.):]?")

# The labels that may stand before a board.
_NUMBERED_BOARD = re.compile(r"(?i)(sol\w*?|board|answer)\W*[0-9]{1,9}\W+(?=[0-9]{3,}$)")
_PUNCTUATED = re.compile(r"[^:=]{1,80}[:=]\s*|#?[0-9]{1,9}[.)]\s+")
_WORDS = re.compile(r"(?:[^\W\d_]{2,20}\.?\s){1,4}\s*(?:#[0-9]{1,9}\s+)?(?=[0-9]+\W+[0-9])")
_BEFORE_DIGITS = re.compile(r"[^\W\d].{0,60}?\s(?=[0-9]{4,9}$)")
_FIGURE = r"\b(nodes|branches|conflicts|failures|backtracks|steps|time)\W+[0-9]+"
_STATISTIC = re.compile(rf"(?i)[a-z ]*{_FIGURE}$")
_YEAR = re.compile(r"20[0-2][0-9]")


def read_plain(lines: list[TextLine], context: BoardContext) -> Iterator[BoardRow]:
    """Yield the rows of a text that has no one format."""
    if len(lines) == 1 and lines[0].text == "0,0" and not (context.reading or context.shape):
        raise context.two_readings(lines[0].number, columns="a board of 2", squares="a board of 1")
    table = read_table(lines)
    if table.width > 2:
        context.headers[table.header] = table.width
    if table.ignored:
        context.remark(f"Ignored as no part of a board: {table.ignored}.")
        if context.reading == "numbered":  # the header has removed the serial numbers
            context.reading = None
    _need_full_rows(table.lines, context)
    lines = without_frames(table.lines, context.marks)
    if context.shape != (1, 1):  # where 1 is the FEN of an empty board
        lines = _without_serial_lines(lines)
    remaining = iter(lines)
    for line in remaining:
        if not line.text.strip():
            continue
        rows = _rows_from(line, remaining, context)
        if table.header:
            rows = [_as_row_of_a_table(row, line, table.header, context) for row in rows]
        if rows and line.follows_blank:
            rows[0] = rows[0]._replace(is_first=True)
        yield from rows


def _as_row_of_a_table(
    row: BoardRow, line: TextLine, header: int, context: BoardContext
) -> BoardRow:
    """Read a line below a header.

    There a row has no serial number, and cells with numbers are never prose.
    """
    if row.kind == "prose" and row.line > header and _NUMBER_CELL.search(str(row.cells)):
        raise unreadable(line.number, line.text, context)
    return row._replace(style="list")


def _need_full_rows(lines: list[TextLine], context: BoardContext) -> None:
    """Refuse a last cell that is empty, where other lines of numbers have a number there."""
    full: dict[int, int] = {}  # the first line with so many separators
    short: dict[int, int] = {}
    for line in lines:
        if row := _DELIMITED_NUMBERS.fullmatch(line.text):
            found = short if line.text.endswith(row["separator"]) else full
            found.setdefault(line.text.count(row["separator"]), line.number)
    for count, number in short.items():
        if count in full:
            raise context.error(number, f"the last cell is empty, unlike on line {full[count]}")


def _without_serial_lines(lines: list[TextLine]) -> list[TextLine]:
    """Turn numbers on lines of their own into comments, if they count the boards below them."""
    serials = {}
    for index, line in enumerate(lines):
        if serial := _SERIAL.fullmatch(line.text):
            serials[index] = int(serial[1])
    numbers = list(serials.values())
    if not numbers or numbers[0] > 1 or numbers[-1] == 0:
        return lines
    is_counting = all(b == a + 1 for a, b in pairwise(numbers))
    each_has_a_board = all(i + 1 < len(lines) and i + 1 not in serials for i in serials)
    if not (is_counting and each_has_a_board):
        return lines
    return [line._replace(text="# no.") if i in serials else line for i, line in enumerate(lines)]


def _rows_from(
    line: TextLine, following: Iterator[TextLine], context: BoardContext
) -> list[BoardRow]:
    """Return the rows on a line. A list that it opens takes more lines from `following`."""
    number = line.number
    text = without_comment(line.text, context.marks)
    if rows := rows_in(number, text, context):
        return rows
    if COMMENT.match(text) and not _NOT_A_COMMENT.match(text):
        return [BoardRow("prose", number)]
    if context.groups and (legend := _LEGEND.fullmatch(text)):
        _need_true_legend(number, legend, context)
        return []
    start = _start_of_list(text)
    if start is not None:
        rows, after = read_list(TextLine(number, text[start:]), following, context)
        if after:
            _pass_over_remark(after, rows, context)
        return rows
    return _rows_after_label(number, text, context) or [_as_prose(number, text, context)]


def _pass_over_remark(words: TextLine, rows: list[BoardRow], context: BoardContext) -> None:
    """Treat the words after a list as a line of their own: as prose, unless they may be a board."""
    if not rows or _may_be_a_board(words.text, context):
        raise outside_brackets(words)
    n = len(rows[0].cells)
    without_figures = re.sub(_FIGURE, "", words.text, flags=re.IGNORECASE)
    for digits in re.findall(r"(?<![\w.])[0-9]{3,}\b", without_figures):
        if len(digits) == n and int(max(digits)) <= n:
            raise outside_brackets(words)
    context.with_remarks.append(words.number)


def _need_true_legend(line: int, legend: re.Match[str], context: BoardContext) -> None:
    with errors_at(context.place(line)):
        group = context.group_named(legend["group"])
    if (context.letters or {"Q": 0}).get(legend["letter"]) != group:
        raise context.error(line, f"the legend says {quoted(legend[0])}, but {context.legend()}")


def _start_of_list(text: str) -> int | None:
    """Return where a list starts in a text, if what comes before it is no more than a label."""
    head = text[:200]
    if text[0] in "[({" and not _WORD.search(head):
        return 0
    found = _LIST_START.search(head)
    if found is None or LIKE_A_BOARD.search(head[: found.start()]):
        return None
    return len(head[: found.start()].rstrip("[( "))


def _rows_after_label(line: int, text: str, context: BoardContext) -> list[BoardRow]:
    """Read a board after a label. The less the label promises one, the plainer it must be."""
    if label := _NUMBERED_BOARD.match(text):  # Solution 2 1302
        return rows_in(line, text[label.end() :], context)
    if _STATISTIC.match(text):
        return []
    label = _PUNCTUATED.match(text)
    if label and not _is_like_a_board(label[0], context):  # Answer: 1 3 0 2
        return _unless_a_figure(line, text[label.end() :], context)
    if label := _WORDS.match(text):  # My answer 1 3 0 2
        rows = rows_in(line, text[label.end() :], context)
        is_board = len(rows) == 1 and rows[0].kind == "numbers" and len(rows[0].cells) > 3
        return [rows[0]._replace(style="labelled")] if is_board else []
    if label := _BEFORE_DIGITS.match(text):  # try2 1302
        digits = text[label.end() :]
        are_columns = int(max(digits)) <= len(digits) and len(set(digits)) > 2
        if are_columns and not _YEAR.fullmatch(digits):
            return _unless_a_figure(line, digits, context)
    return []


def _unless_a_figure(line: int, text: str, context: BoardContext) -> list[BoardRow]:
    """Read what follows a label such as `Found:`. Whether digits are a board is settled later."""
    rows = rows_in(line, text, context) if text else []
    if not rows or (len(rows[0].cells) <= 2 and rows[0].kind not in ("pairs", "pieces")):
        return []
    return [rows[0]._replace(kind="digits")] if text.isdigit() else rows


def _is_like_a_board(text: str, context: BoardContext) -> bool:
    return bool(LIKE_A_BOARD.search(text) or (context.groups and _LIKE_PIECES.search(text)))


def _may_be_a_board(text: str, context: BoardContext) -> bool:
    """Tell whether a text has too few words to be prose, or has a part that is like a board."""
    sample = text[:_LONGEST_TITLE]
    tokens = [token.strip("\"'") for token in re.split(r"[\s,;|]+", sample)]
    words = sum(bool(_WORD.search(token)) for token in tokens)
    numbers = sum(token.isdigit() for token in tokens)
    is_drawn = "Q" in sample and len(set(sample)) <= 3 < len(sample)  # such as aQaa
    return not words or numbers > 2 * words or is_drawn or _is_like_a_board(sample, context)


def _as_prose(line: int, text: str, context: BoardContext) -> BoardRow:
    """Return the row for a title, and refuse a text that may be a mistyped board."""
    if _may_be_a_board(text, context):
        raise unreadable(line, text, context)
    title = text[:_LONGEST_TITLE]
    if width := named_columns(title):
        context.headers[line] = width
    return BoardRow("prose", line, title)
