"""Lines of cells: what the readers of grids and of boards share."""

import csv
import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from cp_queens.formats.text import as_typed

QUEENS = frozenset("Qq♛♕")
BLOCKED = frozenset("xX*#×")
FREE = frozenset([".", "_", "-", "·", ""])
POSITION = QUEENS | BLOCKED | FREE
DELIMITERS = (";", ",", "\t", "|")

COMMENT = re.compile(r"\s*\"?(#|%|//|--\s*[^\W\d_]{2}|;\s*[^\W\d_]{2}[^;]*$)")
_TRAILING_COMMENT = re.compile(r"(?<=\S)[ \t]*+//.*|(?<=\S)[ \t]++[#%] ([^#%]*)$")
_DECORATION = re.compile(r"\s*([-+ ]*\+[-+ ]*|={3,}|\|( ?:?-{3,}:? ?\|)+|[─-╿ ]{3,})\s*")
_ROW_LABEL = re.compile(r"\s*([0-9]{1,3})[ \t|│:]+([^0-9]*?)[ \t|│]*(?:\1\s*)?")
_SIZE = re.compile(
    r"(?i)(?:(?:n|size|board size|board)\s*[=:,;]?\s*)?([0-9]{1,9})(?:\s*[x×,; \t]\s*([0-9]{1,9}))?"
)


class Line(NamedTuple):
    number: int
    text: str


def content_lines(text: str) -> list[Line]:
    """Without empty lines, the frames of diagrams, and labels on rows and columns."""
    lines = []
    for number, line in enumerate(unicodedata.normalize("NFC", as_typed(text)).split("\n"), 1):
        if line.strip(" ") and not (len(line) < 1000 and _DECORATION.fullmatch(line)):
            lines.append(Line(number, line.strip(" ").replace("│", "|")))
    return _without_labels(lines)


def without_comment(text: str) -> str:
    """Drop a comment after the cells. A # with only squares after it is a blocked square."""
    match = _TRAILING_COMMENT.search(text)
    if not match or (match[1] is not None and set(match[1]) - {*DELIMITERS, " "} <= POSITION):
        return text
    return text[: match.start()]


def _without_labels(lines: list[Line]) -> list[Line]:
    """A diagram may number its rows and letter or number its columns."""
    matches = (len(line.text) < 500 and _ROW_LABEL.fullmatch(line.text) for line in lines)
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
        Line(line.number, rows[index][2]) if index in rows else line
        for index, line in enumerate(lines)
        if not (index in beside and _is_ruler(line.text.replace("|", " ").split()))
    ]


def _is_ruler(words: list[str]) -> bool:
    labels = [word.lower() for word in (words if len(words) > 1 else "".join(words))]
    runs = (
        [chr(ord("a") + i) for i in range(len(labels))],
        *([str(i + base) for i in range(len(labels))] for base in (0, 1)),
    )
    return len(labels) > 2 and labels in runs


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
    match = len(text) < 10_000 and _SIZE.fullmatch(text.strip(' \t,;"'))
    return (int(match[1]), int(match[2] or match[1])) if match else None
