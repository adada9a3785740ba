"""Writes boards as text, a batch at a time.

NumPy makes the bytes, so that writing keeps up with the search. Where the parts of a line differ
in length, they are laid out at a fixed width with NUL as padding, which is then removed.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cp_queens.errors import InputError
from cp_queens.problems.board import Batch
from cp_queens.problems.groups import CHESS_LETTERS, is_chess, legend_of, letters_of
from cp_queens.problems.layout import Layout, RowLayout

Chunks: TypeAlias = Iterator[bytes]
OutcomeKeys: TypeAlias = Callable[[], Mapping[str, object]]
"""Gives the keys of JSON that say how the search ended. It is called after the last board."""

MAX_DRAWN_SIZE = 10_000
_MAX_FEN_SIZE = 99
_CELLS_PER_CHUNK = 2**18


class _Punctuation(NamedTuple):
    """What a format writes around the rows of a drawing."""

    before_board: bytes = b""
    before_row: bytes = b""
    after_row: bytes = b""
    after_board: bytes = b""


_AS_ROWS = _Punctuation(before_board=b"\n", after_row=b"\n")
_AS_RANKS = _Punctuation(after_row=b"/", after_board=b"\n")
_AS_STRINGS = _Punctuation(b",\n[", b'"', b'",', b"]")


def need_drawable(n: int) -> None:
    if n > MAX_DRAWN_SIZE:
        raise InputError(
            f"rows of Q and . are written up to n = {MAX_DRAWN_SIZE:,}; use --format columns"
        )


def need_chess(layout: Layout) -> None:
    """Refuse a board or a piece that FEN cannot hold."""
    if max(layout.rows, layout.columns) > _MAX_FEN_SIZE:
        raise InputError(f"FEN is written up to n = {_MAX_FEN_SIZE}; use --format columns")
    if layout.names_pieces and (others := [g.name for g in layout.groups if not is_chess(g)]):
        raise InputError(
            f"FEN has no letter for {others[0]}, only for white and black "
            f"{', '.join(CHESS_LETTERS)}; use --format board or squares"
        )


def as_rows(batches: Iterable[Batch], layout: Layout, _: OutcomeKeys) -> Chunks:
    """Draw the boards with a blank line between them, and the legend of their letters below."""
    is_first = True
    for batch in batches:
        text = _drawn(batch, layout, _AS_ROWS)
        yield text.removeprefix(b"\n") if is_first else text
        is_first = False
    legend = legend_of(layout.groups) if layout.names_pieces else []
    if legend and not is_first:
        yield "\n".join(["", *legend, ""]).encode()


def as_fen(batches: Iterable[Batch], layout: Layout, _: OutcomeKeys) -> Chunks:
    """Write the field of FEN that places the pieces. It has no mark for a wall."""
    for batch in batches:
        text = _drawn(batch, layout, _AS_RANKS).replace(b"/\n", b"\n").replace(b"#", b".")
        for run in range(layout.columns, 0, -1):
            text = text.replace(b"." * run, b"%d" % run)
        yield text


def as_columns(batches: Iterable[Batch], layout: Layout, _: OutcomeKeys) -> Chunks:
    for batch in batches:
        yield from _columns(batch, b" ")


def as_squares(batches: Iterable[Batch], layout: Layout, _: OutcomeKeys) -> Chunks:
    for batch in batches:
        yield _squares(batch, layout, as_lists=False)


def as_leetcode(batches: Iterable[Batch], layout: Layout, _: OutcomeKeys) -> Chunks:
    """Write a JSON list of boards, each a list of its rows as strings."""
    is_first = True
    for batch in batches:
        text = _drawn(batch, layout, _AS_STRINGS).replace(b",]", b"]")
        yield b"[" + text.removeprefix(b",\n") if is_first else text
        is_first = False
    yield b"[]\n" if is_first else b"]\n"


def as_json(batches: Iterable[Batch], layout: Layout, outcome: OutcomeKeys) -> Chunks:
    """Write one object: the size, a line for each board, and then how the search ended.

    The head waits for the first board, since a terminal holds notices back while a line is open.
    """
    head = json.dumps(layout.size_keys).removesuffix("}").encode() + b', "solutions": ['
    before = b"\n["
    for batch in batches:
        if has_columns(layout):
            chunks: Iterable[bytes] = _columns(batch, b",")
        else:
            chunks = [_squares(batch, layout, as_lists=True)]
        for chunk in chunks:
            text = head + before + chunk.removesuffix(b"\n").replace(b"\n", b"],\n[")
            head = b""
            if chunk.endswith(b"\n"):
                yield text + b"]"
                before = b",\n["
            else:  # in the middle of a huge board
                yield text
                before = b""
    yield head + b"], " + json.dumps(outcome()).removeprefix("{").encode() + b"\n"


WRITERS: Mapping[str, Callable[[Iterable[Batch], Layout, OutcomeKeys], Chunks]] = {
    "board": as_rows,
    "columns": as_columns,
    "squares": as_squares,
    "leetcode": as_leetcode,
    "fen": as_fen,
    "json": as_json,
}


def has_columns(layout: Layout) -> bool:
    return isinstance(layout, RowLayout)


def _drawn(batch: Batch, layout: Layout, marks: _Punctuation) -> bytes:
    """Return the drawings of the boards: copies of the empty one, with the pieces put on them."""
    row = marks.before_row + b"." * layout.columns + marks.after_row
    board = marks.before_board + row * layout.rows + marks.after_board
    empty = np.frombuffer(bytearray(board), np.uint8)
    row_starts = len(marks.before_board + marks.before_row) + len(row) * np.arange(layout.rows)
    for r, c in layout.walls:
        empty[row_starts[r] + c] = ord("#")
    text = np.tile(empty, (len(batch), 1))
    if has_columns(layout):
        np.put_along_axis(text, row_starts + batch, ord("Q"), axis=1)
    else:
        boards = np.nonzero(batch)[0]
        rows, columns = np.divmod(layout.square_numbers(batch), layout.columns)
        letters = "".join(letters_of(layout.groups)) if layout.names_pieces else "Q"
        groups = (batch[batch > 0] - 1) % len(letters)
        text[boards, row_starts[rows] + columns] = np.frombuffer(letters.encode(), np.uint8)[groups]
    return text.tobytes()


def _squares(batch: Batch, layout: Layout, *, as_lists: bool) -> bytes:
    """Return a line for each board, with pieces as `0,1=knight`, or as `[0,1,"knight"]`."""
    squares, groups = np.divmod(batch - 1, len(layout.groups))
    if has_columns(layout):
        rows = np.broadcast_to(np.arange(layout.rows), batch.shape)
        columns = batch
    else:
        rows, columns = np.divmod(squares, layout.columns)

    def for_each_piece(text: bytes) -> NDArray[np.uint8]:
        return np.broadcast_to(np.frombuffer(text, np.uint8), (*batch.shape, len(text)))

    width = len(str(max(layout.rows, layout.columns) - 1))
    parts = [
        for_each_piece(b",[" if as_lists else b" "),
        _digits(rows, width),
        for_each_piece(b","),
        _digits(columns, width),
    ]
    if layout.names_pieces:
        names = [f",{json.dumps(g.name)}" if as_lists else f"={g.name}" for g in layout.groups]
        padded = np.array([name.encode() for name in names])
        parts.append(padded.view(np.uint8).reshape(len(names), -1)[groups])
    if as_lists:
        parts.append(for_each_piece(b"]"))
    text = np.concatenate(parts, axis=2)
    text[rows < 0] = 0  # where a board has fewer pieces
    text[:, 0, 0] = 0  # no separator comes before the first piece
    ends = np.full((len(batch), 1), ord("\n"), np.uint8)
    return np.hstack([text.reshape(len(batch), -1), ends]).tobytes().translate(None, b"\0")


def _digits(numbers: NDArray[np.integer], width: int) -> NDArray[np.uint8]:
    """Return each number's digits along a new last axis, with NUL in place of leading zeros."""
    text = np.empty((*numbers.shape, width), np.uint8)
    for place in range(width):
        rest = numbers // 10**place
        is_written = (rest > 0) | (place == 0)
        text[..., width - 1 - place] = (rest % 10 + ord("0")) * is_written
    return text


def _columns(batch: Batch, separator: bytes) -> Chunks:
    """Yield a line of columns for each board. A chunk may end in the middle of a huge one."""
    n = batch.shape[1]
    cells = batch.ravel()
    width = len(str(n - 1))
    for start in range(0, len(cells), _CELLS_PER_CHUNK):
        numbers = cells[start : start + _CELLS_PER_CHUNK]
        text = np.full((len(numbers), width + 1), ord(separator), np.uint8)
        text[(n - 1 - start) % n :: n, width] = ord("\n")
        text[:, :width] = _digits(numbers, width)
        yield text.tobytes().replace(b"\0", b"")
