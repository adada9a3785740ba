"""Cuts a text into lines, and a line into cells. The readers of grids and of boards share it."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from cp_queens.formats.text import as_typed

QUEENS = frozenset("Qq♛♕")
BLOCKED = frozenset("xX*#×")
WALLS = frozenset("Ww█")
FREE = frozenset([".", "_", "-", "·", ""])
POSITION = QUEENS | BLOCKED | FREE

DELIMITERS = (";", ",", "\t", "|")
SEPARATORS = (*DELIMITERS, " ", "")  # " " is any white space, and "" is a character to a cell

LONGEST_ROW = 100_000
"""No more characters of a line are looked at to tell what it is."""

COMMENT = re.compile(r"\s*\"?(#|%|//|--\s*[^\W\d_]{2}|;\s*[^\W\d_]{2}[^;]*$)")
_TRAILING_COMMENT = re.compile(r"(?<=\S)[ \t]*+//.*|(?<=\S)[ \t]++[#%] (?P<words>[^#%]*)$")
_SIZE = re.compile(
    r"""(?:(?:n|size|board\ size|board)\s*[=:,;]?\s*)?
    (?P<rows>[0-9]{1,9})
    (?:\s*[x×,; \t]\s*(?P<columns>[0-9]{1,9}))?""",
    re.IGNORECASE | re.VERBOSE,
)
_FLOAT = re.compile(r"[-+]?[0-9]{1,18}(\.[0-9]{0,30}|(?=[eE][-+]))([eE][-+]?[0-9]{1,2})?")


class TextLine(NamedTuple):
    number: int
    text: str
    follows_blank: bool = False


def numbered_lines(text: str, first: int = 1) -> Iterator[TextLine]:
    """Yield the lines that are not blank, without the spaces around them."""
    typed = unicodedata.normalize("NFC", as_typed(text))
    follows_blank = False
    for number, line in enumerate(typed.split("\n"), first):
        content = line.strip(" ")
        if content:
            yield TextLine(number, content, follows_blank)
        follows_blank = not content


def without_comment(text: str, marks: frozenset[str] = POSITION) -> str:
    """Drop a comment after the cells. A # with only `marks` after it is a square."""
    match = _TRAILING_COMMENT.search(text)
    if match is None:
        return text
    if match["words"] is not None and set(match["words"]) - {*DELIMITERS, " "} <= marks:
        return text
    return text[: match.start()]


def possible_splits(text: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each separator that a line may be using, the likeliest first, with its cells."""
    for separator in SEPARATORS:
        if separator in text:
            yield separator, split_cells(text, separator)


def likeliest_cells(text: str) -> list[str]:
    """Return the cells of a line under the first separator that it has."""
    _, cells = next(possible_splits(text))
    return cells


def split_cells(text: str, separator: str) -> list[str]:
    """Return the cells of a line under one of SEPARATORS, without their quotes."""
    if separator in DELIMITERS:
        return _delimited_cells(text, separator)
    text = text.strip(" \t|").removesuffix(",").removesuffix(";")
    is_quoted = len(text) > 2 and text[0] == text[-1] in "\"'" and text.count(text[0]) == 2
    if is_quoted:
        text = text[1:-1]
    if separator == "":
        return list(text)
    return [word.strip("\"'") for word in text.split()]


def _delimited_cells(text: str, delimiter: str) -> list[str]:
    if delimiter != "\t":
        text = text.strip()
    if delimiter == "|" and text.startswith("|") and text.endswith("|"):
        text = text[1:-1]
    try:
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        cells = text.split(delimiter)
    return [cell.strip() for cell in cells]


def stated_size(text: str) -> tuple[int, int] | None:
    """Return the rows and columns that a line such as `8`, `6 x 8` or `n = 8` gives."""
    if len(text) >= 10_000:
        return None
    match = _SIZE.fullmatch(without_point(text.strip(' \t,;"')))
    if match is None:
        return None
    return int(match["rows"]), int(match["columns"] or match["rows"])


def without_point(cell: str) -> str:
    """Return `1` for a whole number that a spreadsheet wrote as `1.0` or `1e+00`, or the cell."""
    if not _FLOAT.fullmatch(cell):
        return cell
    value = Decimal(cell)
    return str(int(value)) if value == int(value) else cell


def whole_or_float(text: str) -> float:
    """Return the value of a float in JSON or TOML, as an int if it is whole."""
    digits = without_point(text)
    return float(text) if digits == text else int(digits)
