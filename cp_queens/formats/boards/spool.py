"""Keeps a file of millions of boards out of memory.

The text is cut into blocks of whole lines. A block that is laid out exactly as `solve` writes is
parsed by NumPy, and its boards go to the spool, which is a temporary file. The readers get all the
other lines, and one line that holds the block's place. They find the block by that line's number.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import IO, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cp_queens.errors import InputError
from cp_queens.formats.cells import TextLine, numbered_lines
from cp_queens.formats.tables import read_table
from cp_queens.formats.text import COLOUR_CODE, need_room
from cp_queens.problems.groups import PieceGroup, is_chess, letters_of

Array: TypeAlias = NDArray[np.integer]

_SMALLEST_BLOCK = 2**15
_MOST_DIGITS = 8
_EMPTY_DRAWING = re.compile(rb'(?:[.#]++\n)++\n|\[(?:"[.#]++",?)++\],\n')
_FEN_LINES = re.compile(rb"(?:[A-Za-z0-9]++(?:/[A-Za-z0-9]++)++\n)++")
_PAIRS = re.compile(rb"(?:(?:\d++,\d++ ?)++\n)++|(?:\[(?:\[\d++,\d++\],?)++\],\n)++")
_PIECES = re.compile(rb"(?:(?:\d++,\d++=\d++ ?)++\n)++|(?:\[(?:\[\d++,\d++=\d++\],?)++\],\n)++")


class _Parsed(NamedTuple):
    """The boards of a block. The kind says what the array holds.

    columns: [board, row]
    pairs:   [board, piece, 2], a row and a column, with -1 where a board has fewer pieces
    pieces:  [board, piece, 3], the same with the index of a group
    codes:   [board, piece], as in Placements
    """

    kind: Literal["columns", "pairs", "pieces", "codes"]
    boards: Array
    shape: tuple[int, int] | None = None  # of a board, which squares do not say
    lines_each: int = 1


class SpooledBlock(NamedTuple):
    """Where the boards of a block are in the spool, and what is known without loading them."""

    kind: str
    shape: tuple[int, int] | None
    lines_each: int
    boards: int
    has_zero: bool
    largest: tuple[int, int]  # number of a row, and of a column
    file: IO[bytes]
    offset: int

    def load(self) -> Array:
        self.file.seek(self.offset)
        boards: Array = np.load(self.file).astype(np.int32)
        return boards


class Spool:
    """Reads the lines of a text, and sets its blocks aside in a file."""

    def __init__(
        self,
        file: IO[bytes],
        groups: Sequence[PieceGroup],
        is_one_board: Callable[[tuple[int, int]], bool],
    ) -> None:
        """Start an empty spool.

        `is_one_board` tells whether a paragraph of so many rows and columns is one drawing.
        """
        self._file = file
        self._groups = groups
        self._letters = "".join(letters_of(groups)).encode() or b"Q"
        self._is_one_board = is_one_board
        self.blocks: dict[int, SpooledBlock] = {}  # by the line on which each starts
        self.blank_lines: list[int] = []  # the first few outside the blocks

    def lines(self, chunks: Iterator[str]) -> list[TextLine]:
        """Return the lines that are not blank, with one line for each block that was set aside."""
        lines: list[TextLine] = []
        number = 1
        kept = 0
        follows_blank = False
        may_set_aside = True
        for text in _with_list_ends_apart(_whole_lines(chunks)):
            is_large = len(text) >= _SMALLEST_BLOCK
            if may_set_aside and is_large and (parsed := self._parse(text.encode())):
                self.blocks[number] = self._store(parsed)
                lines.append(TextLine(number, "boards," if text.endswith(",\n") else "boards"))
                number += len(parsed.boards) * parsed.lines_each
            else:
                kept += len(text)
                need_room(kept)
                text = re.sub(COLOUR_CODE, "", text)
                if follows_blank:
                    lines += numbered_lines("\n" + text, number - 1)
                else:
                    lines += numbered_lines(text, number)
                if number == 1:
                    may_set_aside = not _has_columns_to_pick(lines)
                self._note_blank_lines(text, number)
                number += text.count("\n")
            follows_blank = text.endswith("\n\n")
        return lines

    def _note_blank_lines(self, text: str, first_line: int) -> None:
        if len(self.blank_lines) < 2:
            for blank in islice(re.finditer(r"(?m)^\n", text), 2):
                self.blank_lines.append(first_line + text.count("\n", 0, blank.start()))

    def _parse(self, text: bytes) -> _Parsed | None:
        return (
            self._drawings(text)
            or _columns(text)
            or _pairs(text)
            or self._pieces(text)
            or self._fen(text)
        )

    def _store(self, parsed: _Parsed) -> SpooledBlock:
        boards = parsed.boards
        largest_number = int(boards.max())
        try:
            offset = self._file.tell()
            np.save(self._file, boards.astype(np.min_scalar_type(-largest_number - 1)))
        except OSError as error:
            raise InputError(f"cannot keep its boards in a temporary file: {error}") from error
        if parsed.kind == "pairs":
            largest = int(boards[..., 0].max()), int(boards[..., 1].max())
        else:
            largest = 0, largest_number
        return SpooledBlock(
            kind=parsed.kind,
            shape=parsed.shape,
            lines_each=parsed.lines_each,
            boards=len(boards),
            has_zero=bool((boards == 0).any()),
            largest=largest,
            file=self._file,
            offset=offset,
        )

    def _drawings(self, text: bytes) -> _Parsed | None:
        """Parse the formats `board` and `leetcode`. Without its pieces, every board is the same."""
        letters = self._letters
        if not any(letter in text for letter in letters):
            return None
        empty = text.translate(bytes.maketrans(letters, b"." * len(letters)))
        first = _EMPTY_DRAWING.match(empty)
        if first is None:
            return None
        count = len(empty) // first.end()
        widths = [len(row) for row in re.findall(rb"[.#]+", first[0])]
        shape = len(widths), widths[0]
        if empty != first[0] * count or len(set(widths)) > 1 or not self._is_one_board(shape):
            return None
        characters = np.frombuffer(text, np.uint8)
        places = np.flatnonzero(characters != np.frombuffer(empty, np.uint8))
        owners, offsets = np.divmod(places, first.end())
        if text.startswith(b"["):
            rows, columns = np.divmod(offsets - len('["'), shape[1] + len('","'))
        else:
            rows, columns = np.divmod(offsets, shape[1] + len("\n"))
        group_of = np.zeros(256, np.int32)
        group_of[list(letters)] = np.arange(len(letters))
        codes = 1 + (rows * shape[1] + columns) * len(letters) + group_of[characters[places]]
        boards = _padded(codes, np.bincount(owners, minlength=count), 0)
        return _Parsed("codes", boards, shape, first[0].count(b"\n"))

    def _fen(self, text: bytes) -> _Parsed | None:
        """Parse FEN by repeating a dot as often as each number says, which gives drawings."""
        if not _FEN_LINES.fullmatch(text) or not all(map(is_chess, self._groups)):
            return None
        characters = np.frombuffer(text, np.uint8)
        digits = characters - np.uint8(ord("0"))
        is_digit = digits < 10
        is_tens = is_digit & np.roll(is_digit, -1)
        if (is_tens & np.roll(is_tens, -1)).any():
            return None
        times = np.where(is_digit, digits * np.where(is_tens, 10, 1), 1)
        drawn = np.repeat(np.where(is_digit, np.uint8(ord(".")), characters), times).tobytes()
        parsed = self._drawings(drawn.replace(b"\n", b"\n\n").replace(b"/", b"\n"))
        return parsed and parsed._replace(lines_each=1)

    def _pieces(self, text: bytes) -> _Parsed | None:
        """Parse the formats `squares` and `json` of named pieces, by numbering the names."""
        if not self._groups or re.search(rb"=\d", text):
            return None
        for index, group in enumerate(self._groups):
            name = group.name.encode()
            text = text.replace(b"=%b " % name, b"=%d " % index)
            text = text.replace(b"=%b\n" % name, b"=%d\n" % index)
            text = text.replace(b",%b]" % json.dumps(group.name).encode(), b"=%d]" % index)
        boards = _tuples(text, 3) if _PIECES.fullmatch(text) else None
        return None if boards is None else _Parsed("pieces", boards)


def _has_columns_to_pick(lines: list[TextLine]) -> bool:
    """Tell whether a header of CSV leaves columns out or orders them, which a block would miss."""
    return read_table(lines[:30]).lines[10:] != lines[10:30]


def _whole_lines(chunks: Iterator[str]) -> Iterator[str]:
    """Cut a text anew, after a paragraph where it has any, and otherwise after a line."""
    waiting: list[str] = []
    for chunk in chunks:
        ends_in_a_drawing = not chunk[-99:].strip(".#Q\n")
        head, ending, rest = chunk.rpartition(
            "\n\n" if ends_in_a_drawing or "\n\n" in chunk else "\n"
        )
        if ending:
            yield "".join([*waiting, head, ending])
            waiting = []
        waiting.append(rest)
        need_room(sum(map(len, waiting)))
    yield "".join(waiting)


def _with_list_ends_apart(texts: Iterator[str]) -> Iterator[str]:
    """Cut off the lines that open and close a list of JSON, so that the rest can be a block."""
    for index, text in enumerate(texts):
        end = text.rfind("],\n") + len("],\n")
        if text.startswith(("[", "{")) and end >= _SMALLEST_BLOCK:
            start = text.find("\n") + 1 if index == 0 else 0
            yield from filter(None, (text[:start], text[start:end], text[end:]))
        else:
            yield text


def _columns(text: bytes) -> _Parsed | None:
    """Parse lines of columns that can be nothing else: no matrix, and with no serial numbers."""
    if text.startswith(b"[") and text.endswith(b"],\n"):
        text = text[1:-3].replace(b"],\n[", b"\n") + b"\n"
    separators = text.translate(None, b"0123456789")
    n = separators.find(b"\n") + 1
    if n < 3 or separators[:1] not in (b" ", b",", b";", b"\t"):
        return None
    if separators != (separators[:1] * (n - 1) + b"\n") * (len(separators) // n):
        return None
    numbers, _ = _numbers(text)
    if len(numbers) != len(separators):
        return None
    boards = numbers.reshape(-1, n)
    is_counting = len(boards) > 1 and (np.diff(boards[:, 0]) == 1).all()
    if is_counting or not max(2, n - 1) <= numbers.max() <= n:
        return None
    return _Parsed("columns", boards, (n, n))


def _pairs(text: bytes) -> _Parsed | None:
    """Parse the formats `squares` and `json` of plain queens."""
    boards = _tuples(text, 2) if _PAIRS.fullmatch(text) else None
    if boards is None:
        return None
    may_be_one_board = boards.shape[1] == 1 and not text.startswith(b"[")  # a pair on each line
    return None if may_be_one_board else _Parsed("pairs", boards)


def _tuples(text: bytes, size: int) -> Array | None:
    """Return the numbers of a text as [line, tuple, size], padded with -1."""
    numbers, ends = _numbers(text)
    line_ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    counts = np.diff(np.searchsorted(ends, line_ends), prepend=0)
    is_mostly_padding = counts.max() * len(counts) > 8 * len(text)
    if not len(numbers) or (counts % size).any() or is_mostly_padding:
        return None
    return _padded(numbers, counts, -1).reshape(len(counts), -1, size)


def _padded(values: Array, counts: Array, filler: int) -> Array:
    """Return an array whose rows take so many of the values in turn, and are then filled up."""
    rows = np.full((len(counts), counts.max()), filler, np.int32)
    rows[np.arange(counts.max()) < counts[:, None]] = values
    return rows


def _numbers(text: bytes) -> tuple[Array, Array]:
    """Return the numbers in a text that ends a line, and where each ends; none if one is huge."""
    digits = np.frombuffer(text, np.uint8) - np.uint8(ord("0"))
    is_digit = digits < 10
    ends = np.flatnonzero(is_digit[:-1] > is_digit[1:])
    numbers = digits.take(ends).astype(np.int32)
    goes_on = np.ones(len(ends), bool)
    for place in range(1, _MOST_DIGITS + 1):
        before = digits.take(ends - place, mode="wrap")
        goes_on &= before < 10
        if not goes_on.any():
            return numbers, ends
        numbers += before * goes_on * np.int32(10**place)
    return numbers[:0], ends[:0]
