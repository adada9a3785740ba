"""Reads boards in JSON: what `solve` writes, other programs' objects, and MiniZinc's stream."""

import json
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

from cp_queens.errors import InputError, quoted
from cp_queens.formats.boards.bare_rows import is_drawn_row
from cp_queens.formats.boards.context import BoardContext, BoardRow, Shape
from cp_queens.formats.boards.lists import rows_in_list
from cp_queens.formats.boards.solvers import BOARD_NAME, board_name, read_minizinc, without_comments
from cp_queens.formats.boards.spool import SpooledBlock
from cp_queens.formats.brackets import MAX_DEPTH, Atom, Brackets, Item
from cp_queens.formats.cells import TextLine, numbered_lines, whole_or_float
from cp_queens.problems.board import board_size

_BETWEEN_OBJECTS = re.compile(r"%|#|//|-{10}$|={5}\w*={5}$")
_OBJECT = re.compile(r"""\s*\[?\s*\{\s*["'}]""")
_LIST_WITH_A_STRING = re.compile(r'\s*\[[\s\[\],0-9]*"(?!.*(//|\s#\s))')
_SPACE = re.compile(r"\s*")
_SPACE_AND_COMMAS = re.compile(r"[\s,]*")


def is_json(lines: list[TextLine], context: BoardContext) -> bool:
    """Look for an object at the top, or for a list of named pieces that has no comments."""
    texts = (line.text[:100] for line in lines if not _BETWEEN_OBJECTS.match(line.text))
    start = "".join(islice(texts, 3))
    return bool(_OBJECT.match(start) or (context.groups and _LIST_WITH_A_STRING.match(start)))


def read_json(lines: list[TextLine], context: BoardContext) -> Iterator[BoardRow]:
    """Yield the rows of each board. Their `line` is the number of the board."""
    context.unit = "board"
    lines = without_comments(lines, _BETWEEN_OBJECTS, context)
    number = 1
    for value in _Decoder(lines, context.blocks).values():
        for answer in _answers(value):
            first = number
            shape = _stated_shape(answer, context)
            for board in _boards(answer, context):
                rows = _rows(board, number, answer, context)
                _need_stated_size(rows, answer, context)
                yield from _with_shape(rows, shape)
                number += board.boards if isinstance(board, SpooledBlock) else 1
            listed = number - first
            if "solutions" in answer and answer.get("count", listed) != listed:
                stated = quoted(answer["count"])
                raise InputError(f'"count" is {stated}, but it lists {listed} boards')


class _Decoder:
    """Decodes JSON from which blocks of boards were taken, and puts each SpooledBlock in its list.

    It walks through the outer objects and lists itself, and leaves each board to the json module.
    """

    def __init__(self, lines: list[TextLine], blocks: dict[int, SpooledBlock]) -> None:
        self._lines = [line for line in lines if line.number not in blocks]
        self._text = "\n".join(line.text for line in self._lines)
        self._at = 0
        self._blocks: deque[tuple[int, SpooledBlock]] = deque()  # each after its offset in the text
        offset = 0
        for line in lines:
            if line.number in blocks:
                self._blocks.append((offset, blocks[line.number]))
            else:
                offset += len(line.text) + 1
        self._json = json.JSONDecoder(
            strict=False, parse_float=whole_or_float, object_pairs_hook=_with_distinct_keys
        )

    def values(self) -> Iterator[Any]:
        """Yield the values that follow one another in the text."""
        while self._skip(_SPACE_AND_COMMAS):
            try:
                value = self._value(in_a_list=False)
            except json.JSONDecodeError as error:
                line = self._lines[error.lineno - 1].number
                raise InputError(f"line {line}: this is not valid JSON: {error.msg}") from None
            except InputError:
                raise
            except (ValueError, RecursionError):
                raise InputError("this JSON has a huge number, or is nested too deeply") from None
            yield value

    def _value(self, *, in_a_list: bool) -> Any:
        opener = self._skip(_SPACE)
        if self._blocks and opener == "{":
            return self._object()
        if self._blocks and opener == "[" and not in_a_list:
            return self._list()
        value, self._at = self._json.raw_decode(self._text, self._at)
        return value

    def _object(self) -> dict[str, Any]:
        members = []
        for _ in self._parts("}"):
            if self._skip(_SPACE) != '"':
                raise json.JSONDecodeError("Expecting a key", self._text, self._at)
            key = self._value(in_a_list=False)
            self._expect(":")
            members.append((key, self._value(in_a_list=False)))
        return _with_distinct_keys(members)

    def _list(self) -> list[Any]:
        items: list[Any] = []
        for _ in self._parts("]"):
            self._skip(_SPACE)
            while self._blocks and self._blocks[0][0] == self._at:
                items.append(self._blocks.popleft()[1])
            items.append(self._value(in_a_list=True))
        return items

    def _parts(self, closer: str) -> Iterator[None]:
        """Pass an opener, its commas and its closer. Pause before each part, for the caller."""
        self._at += 1
        if self._skip(_SPACE) != closer:
            yield
            while self._skip(_SPACE) == ",":
                self._at += 1
                yield
        self._expect(closer)

    def _expect(self, character: str) -> None:
        if self._skip(_SPACE) != character:
            raise json.JSONDecodeError(f"Expecting {character!r}", self._text, self._at)
        self._at += 1

    def _skip(self, pattern: re.Pattern[str]) -> str:
        """Pass what the pattern matches, and return the next character, or nothing at the end."""
        if skipped := pattern.match(self._text, self._at):
            self._at = skipped.end()
        return self._text[self._at : self._at + 1]


def _with_distinct_keys(members: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(members)
    if len(table) < len(members):
        raise InputError("an object in its JSON has a key twice")
    return table


def _answers(value: Any) -> list[dict[str, Any]]:
    """Return the objects in a value. A bare board, or a list of boards, is put into one."""
    match value:
        case dict():
            return [value]
        case [dict() as first, *_] if not _square(first):
            for each in value:
                if not isinstance(each, dict):
                    raise InputError(f"{quoted(each)} is not a JSON object")
            return list(value)
        case [] | [[] | [list() | str(), *_], *_] | [SpooledBlock(), *_] | [_, SpooledBlock(), *_]:
            return [{"solutions": value}]
        case list():
            return [{"solutions": [value]}]
    raise InputError(f"{quoted(value)} is not a JSON object")


def _square(value: Any) -> list[Any] | None:
    """Return the pair in an object such as {"row": 0, "col": 1}."""
    if isinstance(value, dict) and set(value) in ({"row", "col"}, {"row", "column"}):
        return [value["row"], value.get("col", value.get("column"))]
    return None


def _stated_shape(answer: dict[str, Any], context: BoardContext) -> Shape | None:
    """Take the size from an answer as `solve` writes it, which also counts from 0."""
    has_own_keys = "solutions" in answer or "board" in answer
    if has_own_keys and all(not isinstance(answer.get(k, []), list) for k in ("rows", "columns")):
        context.shape = board_size(answer["rows"]), board_size(answer["columns"])
        context.queens = context.queens or "any"
        context.base = 0
        return context.shape
    if "solutions" in answer and "status" in answer:
        context.reading = "columns"
        context.base = 0
    return None


def _with_shape(rows: list[BoardRow], shape: Shape | None) -> list[BoardRow]:
    """Give squares the size that their object states. A drawing shows its own."""
    if shape is None:
        return rows
    return [row if row.kind == "marks" else row._replace(shape=shape) for row in rows]


def _boards(answer: dict[str, Any], context: BoardContext) -> list[Any]:
    """Return the boards in one object."""
    output = answer.get("output")
    if isinstance(output, dict):  # from minizinc --json-stream
        if isinstance(output.get("json"), dict):
            return _boards(output["json"], context)
        texts = [text for text in output.values() if isinstance(text, str)]
        return texts[:1] or [None]
    if answer.get("status") in ("timeout", "interrupted", "gave_up"):
        context.remark("The file holds a partial result.")
    if "solutions" in answer:
        if not isinstance(answer["solutions"], list):
            raise InputError('"solutions" must be a list of boards, each a list of columns')
        return answer["solutions"]
    if "board" in answer and "status" in answer:
        return [] if answer["board"] is None else [answer["board"]]
    names = [name for name, value in answer.items() if isinstance(value, list) and value]
    if "type" in answer or not names:  # a solver's statistics, unless a key says otherwise
        names = [k for k in answer if BOARD_NAME.fullmatch(k) and isinstance(answer[k], list | str)]
    if not names:
        context.remark("Skipped the objects that hold no board.")
        return []
    value = answer[board_name(names, context)]
    is_long_list = isinstance(value, list) and any(isinstance(each, SpooledBlock) for each in value)
    return value if is_long_list else [value]


def _rows(board: Any, number: int, answer: dict[str, Any], context: BoardContext) -> list[BoardRow]:
    if isinstance(board, SpooledBlock):
        return [BoardRow("block", number, block=board)]
    if isinstance(board, str) and "output" in answer:
        lines = [TextLine(number, line.text) for line in numbered_lines(board)]
        rows = read_minizinc(lines, context, is_one_solution=True)
        return [row for row in rows if row.kind != "prose"]
    if not isinstance(board, list):
        raise context.error(number, f"a board is a list, not {quoted(board)}")
    # What `solve` writes is read without a tree, which is several times as fast.
    if board and all(type(column) is int and abs(column) < 2**60 for column in board):
        return [BoardRow("numbers", number, board)]
    if board and context.groups and all(map(_is_named_piece, board)):
        return [BoardRow("pieces", number, [((r, c), group) for r, c, group in board])]
    if board and all(type(row) is str and is_drawn_row(row, context) for row in board):
        return [BoardRow("marks", number, row, is_first=k == 0) for k, row in enumerate(board)]
    return rows_in_list(_as_item(board, number, depth=0), context)


def _is_named_piece(value: Any) -> bool:
    return type(value) is list and tuple(map(type, value)) == (int, int, str)


def _as_item(value: Any, number: int, depth: int) -> Item:
    value = _square(value) or value
    if isinstance(value, list) and depth < MAX_DEPTH:
        return Brackets(number, [_as_item(part, number, depth + 1) for part in value])
    if not isinstance(value, str | int):
        raise InputError(f"board {number}: a column must be a whole number, not {quoted(value)}")
    return Atom(number, str(value))


def _need_stated_size(rows: list[BoardRow], answer: dict[str, Any], context: BoardContext) -> None:
    """Refuse a list of columns that is not as long as the object's "n" says."""
    if "n" not in answer or len(rows) != 1:
        return
    row = rows[0]
    if row.block and row.block.shape:
        n = row.block.shape[0]
    elif row.kind == "numbers" and max(row.cells) > 1:  # and so no matrix
        n = len(row.cells)
    else:
        return
    if answer["n"] != n:
        raise context.error(row.line, f'it has {n} rows, but "n" is {quoted(answer["n"])}')
