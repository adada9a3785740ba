"""Lines, and their cells: what the readers of grids and of boards share."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from cp_queens.errors import InputError, one_line, shorten
from cp_queens.formats.text import as_typed

QUEENS = frozenset("Qq♛♕")
BLOCKED = frozenset("xX*#×")
FREE = frozenset([".", "_", "-", "·", ""])
POSITION = QUEENS | BLOCKED | FREE
DELIMITERS = (";", ",", "\t", "|")
SEPARATORS = (*DELIMITERS, " ", "")

COMMENT = re.compile(r"\s*\"?(#|%|//|--\s*[^\W\d_]{2}|;\s*[^\W\d_]{2}[^;]*$)")
_TRAILING_COMMENT = re.compile(r"(?<=\S)[ \t]*+//.*|(?<=\S)[ \t]++[#%] ([^#%]*)$")
_DECORATION = re.compile(
    r"\s*([-+= ]*\+[-+= ]*|={3,}|\|( ?:?-{3,}:? ?\|)+|[─-╿ ]{3,}"
    r"|-{2,}+( -{2,}+)+|_{2,}+( _{2,}+)+)\s*"
)
_ROW_LABEL = re.compile(r"\s*([0-9]{1,3})[ \t|│:]+([^0-9]*?)[ \t|│]*(?:\1\s*)?")
_RULED_ROW = re.compile(r"\s*([0-9]{1,3}) *(\|(?: *[^\s\d|]? *\|){3,})\s*(?:\1\s*)?")
_SIZE = re.compile(
    r"(?i)(?:(?:n|size|board size|board)\s*[=:,;]?\s*)?([0-9]{1,9})(?:\s*[x×,; \t]\s*([0-9]{1,9}))?"
)
_WITH_POINT = re.compile(r"[-+]?[0-9]{1,18}(\.[0-9]{0,30}|(?=[eE][-+]))([eE][-+]?[0-9]{1,2})?")
_OPEN_CELL = re.compile(r'(?:^|[,;\t]) *"(?:[^"]|"")*+$')
_MAY_BE_HEADER = re.compile(r'(?![\[{%]|# |//)(?:[,;\t"]|.*[^\W\d])')
_INDEX_NAME = re.compile(r"(.*[_ ])?id|index|idx|n[or]\.?|unnamed: 0")
_NUMBERED_NAME = re.compile(r"([^\W\d_]*)[ _\[]?([0-9]{1,5})\]?")
# The ranks; then the side to move and the other fields, and EPD's operations.
_FEN = re.compile(
    r"""(?:\[FEN\s+)?"?((?:[0-9.kqrbnpKQRBNP]++/)++[0-9.kqrbnpKQRBNP]++)
    (?:\s+[wb](?:\s+[-\w]+){0,4}(?:\s*+[A-Za-z](?:"[^"]*"|[^;"/])*+(?:;|$))*)?"?\]?""",
    re.VERBOSE,
)
_PLAIN_RANK = r"(?:Q|[1-9][0-9]?+(?![0-9]))++"
_PLAIN_FEN = re.compile(rf"{_PLAIN_RANK}(?:/{_PLAIN_RANK})*+")


class TextLine(NamedTuple):
    number: int
    text: str
    follows_blank: bool = False


def numbered(text: str, first: int = 1) -> Iterator[TextLine]:
    """The lines that are not blank."""
    follows_blank = False
    for number, line in enumerate(unicodedata.normalize("NFC", as_typed(text)).split("\n"), first):
        if content := line.strip(" "):
            yield TextLine(number, content, follows_blank)
        follows_blank = not content


def without_frames(lines: Iterable[TextLine]) -> list[TextLine]:
    """Without the rules of a diagram, and the labels on its rows and columns."""
    lines = list(lines)
    edges = {a.number for a, b in pairwise(lines) if b.text[0] == "|" and not a.text.strip("_- ")}
    return _without_labels(
        [
            line._replace(text=re.sub("[│┃║]", "|", line.text)) if not line.text.isascii() else line
            for line in lines
            if line.number not in edges
            if not (len(line.text) < 1000 and _DECORATION.fullmatch(line.text))
        ]
    )


def without_comment(text: str) -> str:
    """Drop a comment after the cells. A # with only squares after it is a blocked square."""
    match = _TRAILING_COMMENT.search(text)
    if not match or (match[1] is not None and set(match[1]) - {*DELIMITERS, " "} <= POSITION):
        return text
    return text[: match.start()]


def _without_labels(lines: list[TextLine]) -> list[TextLine]:
    """A diagram may number its rows and letter or number its columns."""
    texts = (line.text if len(line.text) < 500 else "" for line in lines)
    matches = (_RULED_ROW.fullmatch(text) or _ROW_LABEL.fullmatch(text) for text in texts)
    rows = {
        index: match
        for index, match in enumerate(matches)
        if match and match[2] and set(match[2]) - set(" \t|") <= POSITION
    }
    steps = {int(b[1]) - int(a[1]) for a, b in pairwise(rows.values())}
    if len(rows) < 3 or not (1 in steps or -1 in steps):
        return lines
    beside = {index + side for index in rows for side in (-1, 1)} - set(rows)
    return [
        line._replace(text=rows[index][2]) if index in rows else line
        for index, line in enumerate(lines)
        if not (index in beside and is_ruler(line.text.replace("|", " ").split()))
    ]


def is_ruler(words: list[str]) -> bool:
    labels = [word.lower() for word in (words if len(words) > 1 else "".join(words))]
    runs = (
        [chr(ord("a") + i) for i in range(len(labels))],
        *([str(i + base) for i in range(len(labels))] for base in (0, 1)),
    )
    return len(labels) > 2 and labels in runs


def splits(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each separator that a line may be using, the likeliest first, with its cells."""
    for separator in SEPARATORS:
        if separator in text:
            yield separator, split_cells(text, separator)


def split_cells(text: str, separator: str) -> list[str]:
    """`separator` is a delimiter, " " for any white space, or "" for one character a cell."""
    if separator not in DELIMITERS:
        text = text.strip(" \t|").removesuffix(",").removesuffix(";")
        if len(text) > 2 and text[0] == text[-1] in "\"'" and text.count(text[0]) == 2:
            text = text[1:-1]
        return [word.strip("\"'") for word in text.split()] if separator else list(text)
    text = text if separator == "\t" else text.strip()
    if separator == "|" and text[:1] == text[-1:] == "|":
        text = text[1:-1]
    try:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        cells = text.split(separator)
    return [cell.strip() for cell in cells]


def stated_size(text: str) -> tuple[int, int] | None:
    """The size that a line such as `8`, `8 x 8` or `n = 8` gives."""
    match = len(text) < 10_000 and _SIZE.fullmatch(whole(text.strip(' \t,;"')))
    return (int(match[1]), int(match[2] or match[1])) if match else None


def whole(cell: str) -> str:
    """A whole number that a spreadsheet or NumPy wrote as `1.0` or `1e+00`, as `1`."""
    is_whole = _WITH_POINT.fullmatch(cell) and (value := Decimal(cell)) == int(value)
    return str(int(value)) if is_whole else cell


def whole_or_float(text: str) -> float:
    return float(text) if whole(text) == text else int(whole(text))


def is_fen(text: str) -> bool:
    """With no queen it may be a date or the like, unless it is an empty board such as 3/3/3."""
    fen = _FEN.fullmatch(text)
    ranks = fen[1].split("/") if fen and not re.search("[0-9]{3}", fen[1]) else []
    return "q" in "".join(ranks).lower() or {*ranks} == {str(len(ranks))}


def fen_ranks(line: int, text: str) -> list[str]:
    """The ranks of a line of FEN or EPD, from the top; none for any other line."""
    if not (fen := _FEN.fullmatch(text)) or not is_fen(text):
        return []
    ranks = _spelled_out(fen[1])
    if piece := re.search("(?i)[krbnp]", fen[1]):
        raise InputError(f"line {line}: this FEN has a piece that is not a queen, {piece[0]}")
    if len({*map(len, ranks)}) > 1:
        raise InputError(f"line {line}: the ranks of this FEN are not all of one length")
    return ranks


def plain_fen_ranks(text: str) -> list[str]:
    """Return the ranks of FEN as `solve` writes it, even of one rank or no queen; else none."""
    if not _PLAIN_FEN.fullmatch(text):
        return []
    ranks = _spelled_out(text)
    return ranks if len({len(rank) for rank in ranks}) == 1 else []


def _spelled_out(placement: str) -> list[str]:
    """Return the ranks in the first field of FEN, with a dot for each empty square."""
    return re.sub("[0-9]+", lambda run: "." * int(run[0]), placement).split("/")


class Table(NamedTuple):
    lines: list[TextLine]
    header: int = 0  # the number of its line, if there is one
    width: int = 0  # how many columns it names for squares
    ignored: str = ""  # the names of the other columns


def table_cells(lines: list[TextLine]) -> Table:
    """Return CSV as plain rows, without the columns that hold no squares."""
    lines = _records(lines)
    for place, header in enumerate(lines[:10]):
        separator, names = next(splits(header.text[:100_000]))
        below = (split_cells(line.text, separator) for line in lines[place + 1 : place + 20])
        if separator in DELIMITERS and _MAY_BE_HEADER.match(header.text):
            kept, serials = _columns(names, [row for row in below if len(row) == len(names)])
            if kept:
                break
    else:
        return Table(lines)
    others = [name or f"column {i + 1}" for i, name in enumerate(names) if i not in kept]
    rows, last = lines[:place], None
    for number, text, follows_blank in lines[place:]:
        cells = split_cells(text, separator)
        if cells == names:
            text = "# header"  # which notes then list as skipped
        elif len(cells) > 1 and (others or kept != sorted(kept)) and not text.startswith("# "):
            serial = [whole(cells[i]) for i in serials if i < len(cells)]
            is_a_total = "".join(serial).isalpha() and any(map(str.isdigit, cells))
            if len(cells) != len(names) or is_a_total:
                raise InputError(f"line {number} does not fit the header on line {header.number}")
            if serials and len(kept) == 2:  # squares, with the number of their board
                follows_blank, last = serial != last, serial
            in_quotes = ('"' + cells[i].replace('"', '""') + '"' for i in kept)
            text = separator.join(in_quotes) if len(kept) > 1 else cells[kept[0]] or ","
        rows.append(TextLine(number, text, follows_blank))
    return Table(rows, header.number, len(kept), one_line(shorten(", ".join(others), 300)))


def named_columns(text: str) -> int:
    """Return how many squares a line such as `id q0 q1 q2` names, or 0 if it is no such header."""
    words = [word for word in re.split(r'[\s,;|"]+', text.lower()) if word]
    matches = [match for match in map(_NUMBERED_NAME.fullmatch, words) if match and match[1]]
    names = sorted((match[1], int(match[2])) for match in matches)
    if len(names) < 3 or 2 * len(names) <= len(words):
        return 0
    stem, first = names[0]
    is_run = first <= 1 and names == [(stem, first + k) for k in range(len(names))]
    return len(names) if is_run else 0


def _columns(header: list[str], rows: list[list[str]]) -> tuple[list[int], list[int]]:
    """The columns of squares, in order, and those of serial numbers. A header's signature is a run
    of names such as `q0,q1,q2`, or `row,col`, or a name for the serial numbers."""
    names = [whole(name).lower() for name in header] if rows else []
    serials = []
    for i, name in enumerate(names):
        ids = [row[i] for row in rows if whole(row[i]).isdigit()]
        is_corner = not (i or name) and len(names) > 2 and len({*ids}) == len(ids)
        serials += [i] if ids and (is_corner or _INDEX_NAME.fullmatch(name)) else []
    others = [i for i, name in enumerate(names) if name and i not in serials]
    matches = {i: _NUMBERED_NAME.fullmatch(names[i]) for i in others}
    if run := sorted((m[1], int(m[2]), i) for i, m in matches.items() if m):
        (stem, first, _), kept = run[0], [i for _, _, i in run]
        is_run = [each[:2] for each in run] == [(stem, min(first, 1) + k) for k in range(len(run))]
        # Bare numbers may be a board, and names that go on below are squares or regions.
        is_data = re.fullmatch(r"[^\W\d]+ ?[0-9]+", rows[0][kept[0]]) if stem else not serials
        return (kept if is_run and len(run) > 2 and not is_data else []), serials
    if sorted(names[i][:3] for i in others) == ["col", "row"]:
        return sorted(others, key=names.__getitem__, reverse=True), serials
    return (others if serials and len({*names}) == len(names) else []), serials


def _records(lines: list[TextLine]) -> list[TextLine]:
    """A quoted cell may hold line breaks, which then end no line."""
    odd = iter([index for index, line in enumerate(lines) if line.text.count('"') % 2])
    joined, done = [], 0
    for first in odd:
        text = lines[first].text
        if not COMMENT.match(text) and _OPEN_CELL.search(text) and (last := next(odd, None)):
            parts = pairwise(lines[first : last + 1])
            text += "".join("\n" * (b.number - a.number) + b.text for a, b in parts)
            joined += [*lines[done:first], lines[first]._replace(text=text)]
            done = last + 1
    return joined + lines[done:]
