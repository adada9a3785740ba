"""Reads the boards in a file, for `check`. It has the table of readers; boards/ has the rest."""

import os
import re
from bisect import insort
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from cp_queens.errors import InputError
from cp_queens.formats.boards import json_boards, sat, solvers
from cp_queens.formats.boards.context import BoardContext, BoardRow
from cp_queens.formats.boards.plain import read_plain
from cp_queens.formats.boards.settling import placements
from cp_queens.formats.boards.spool import Spool
from cp_queens.formats.cells import COMMENT, TextLine
from cp_queens.formats.text import NO_FORMAT, read_chunks
from cp_queens.problems.groups import PieceGroup
from cp_queens.problems.position import Placements

_KEPT_IN_MEMORY = 2**24
# Pieces such as 0,1 or a1=knight, or what MiniZinc prints between its solutions.
_LINE_OF_SQUARES = re.compile(
    r"(?:(?:[0-9]++ ?, ?[0-9]++|[a-z][0-9]++(?= ?=))(?: ?= ?[\w:-]++)? *+)++|-{10}|={10}"
)


class BoardReader(NamedTuple):
    """One format of boards: the test of whether a text is in it, and its reader."""

    claims: Callable[[list[TextLine], BoardContext], bool]
    read: Callable[[list[TextLine], BoardContext], Iterable[BoardRow]]


_PLAIN = BoardReader(lambda _lines, _context: True, read_plain)
_WAYS_TO_READ_PLAIN_TEXT = (
    "columns", "numbered", "joined", "matrix", "drawing", "pairs", "squares", "fen",
)  # fmt: skip

READERS: Mapping[str, BoardReader] = {
    "sat": BoardReader(sat.is_sat, sat.read_sat),
    "json": BoardReader(json_boards.is_json, json_boards.read_json),
    "essence": BoardReader(solvers.is_essence, solvers.read_essence),
    "minizinc": BoardReader(solvers.is_minizinc, solvers.read_minizinc),
    "asp": BoardReader(solvers.is_asp, solvers.read_asp),
    "variables": BoardReader(solvers.has_variables, solvers.read_variables),
    **dict.fromkeys(_WAYS_TO_READ_PLAIN_TEXT, _PLAIN),
}
"""The readers by their names for --input-format. Without it, the first to claim a text reads it."""


class Expected(NamedTuple):
    """What the problem, if there is one, says of its solutions."""

    shape: tuple[int, int] | None = None
    queens: int | str | None = None  # None for one in each row; otherwise a number, or "any"
    may_be_empty: bool = False
    groups: tuple[PieceGroup, ...] = ()  # if its solutions name them

    def is_one_board(self, shape: tuple[int, int]) -> bool:
        """Tell whether a paragraph of so many rows and columns is one drawing."""
        if self.shape and self.shape[1] == shape[1]:
            return shape == self.shape
        return shape[0] == shape[1] or self.queens is not None


class BoardFile(NamedTuple):
    placements: Iterator[Placements]
    context: BoardContext  # its remarks are complete once the placements have been read


@contextmanager
def open_boards(
    path: str | os.PathLike[str], expected: Expected, input_format: str | None = None
) -> Iterator[BoardFile]:
    """Give the boards of a file. It is read when the first of them is asked for."""
    with SpooledTemporaryFile(_KEPT_IN_MEMORY) as file:
        spool = Spool(file, expected.groups, expected.is_one_board)
        context = BoardContext(
            input_format, expected.shape, expected.queens, expected.groups, blocks=spool.blocks
        )
        if context.letters:  # the number of its queens says nothing of its other pieces
            context.queens = "any"
        yield BoardFile(_read(path, spool, context, expected.may_be_empty), context)


def _read(
    path: str | os.PathLike[str], spool: Spool, context: BoardContext, may_be_empty: bool
) -> Iterator[Placements]:
    with read_chunks(path) as chunks:
        lines = spool.lines(_noting_walls(chunks, context))
        empty_position = _empty_position(lines, spool) if may_be_empty else None
        if empty_position is None and not any(line.text.strip() for line in lines):
            raise InputError("the file is empty")
        rows = list(_reader_of(lines, context).read(lines, context))
        _need_every_block(rows, context)
        if empty_position is not None:
            nothing = "piece" if context.letters else "queen"
            context.remark(
                f"The blank line {empty_position} was read as a position with no {nothing}."
            )
            insort(rows, BoardRow("pairs", empty_position), key=lambda row: row.line)
        has_boards = False
        for found in placements(rows, context):
            has_boards = True
            yield found
        if not has_boards:
            message = "there are no boards in it, so nothing was checked"
            raise InputError(f"{message}: {NO_FORMAT}" if context.unit == "line" else message)


def _noting_walls(chunks: Iterable[str], context: BoardContext) -> Iterator[str]:
    """Pass the chunks on, and note in the context whether a drawn row has a #."""
    marks = context.drawn_marks.replace("#", "")
    row_with_a_wall = re.compile(rf"(?m)^(?=#*+[{marks}])[{marks}]*+#[{marks}#]*+$")
    for chunk in chunks:
        if not context.shows_walls and "#" in chunk:
            context.shows_walls = bool(row_with_a_wall.search(chunk))
        yield chunk


def _reader_of(lines: list[TextLine], context: BoardContext) -> BoardReader:
    """Return the reader of a text. A name such as `columns` may go with any of them."""
    if context.reading and context.reading not in _WAYS_TO_READ_PLAIN_TEXT:
        return READERS[context.reading]
    return next(reader for reader in READERS.values() if reader.claims(lines, context))


def _need_every_block(rows: list[BoardRow], context: BoardContext) -> None:
    """Refuse a block of boards that stands where its reader expected none."""
    read = {row.block.offset for row in rows if row.block}
    for line, block in context.blocks.items():
        if block.offset not in read:
            raise InputError(f"line {line}: these boards do not fit the format of the text above")


def _empty_position(lines: list[TextLine], spool: Spool) -> int | None:
    """Return the only blank line among lines of squares, which is a position with no piece."""
    if len(spool.blank_lines) != 1:
        return None
    content = [line for line in lines if not COMMENT.match(line.text)]
    if lines and not content:
        return None
    for line in content:
        block = spool.blocks.get(line.number)
        is_squares = block.shape is None if block else _LINE_OF_SQUARES.fullmatch(line.text)
        if not is_squares:
            return None
    return spool.blank_lines[0]
