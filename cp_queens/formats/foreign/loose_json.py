"""Parses JSON as people save it, and the objects of JavaScript and Python, by recursive descent.

It takes comments, any quotes or none, parentheses for lists, and commas that are missing or spare.
Unlike the `json` module, it keeps the line of each value, for messages.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from cp_queens.errors import InputError, one_line, quoted, shorten
from cp_queens.formats.brackets import MAX_DEPTH, Atom, Brackets, Item, Record
from cp_queens.formats.cells import without_point
from cp_queens.formats.text import C_COMMENT, STRING

_TOKEN = re.compile(
    rf"""(?P<skip>[\s,;]+|(?:%|\#|//).*|{C_COMMENT})
    |(?P<string>{STRING})
    |'(?P<single>[^'\n]*)'
    |(?P<word>[^\s,;:\[\](){{}}"']+)
    |(?P<punctuation>.)""",
    re.VERBOSE,
)


class _Token(NamedTuple):
    line: int
    text: str
    is_punctuation: bool


def parse_json(text: str) -> list[Item]:
    """Return the values that follow one another in a text.

    If it starts with a key, it is the inside of one object, whose braces were left out.
    """
    tokens = _tokens(text)
    start = list(islice(tokens, 2))
    tokens = chain(start, tokens)
    if len(start) == 2 and start[1].is_punctuation and start[1].text == ":":
        opener = _Token(start[0].line, "{", is_punctuation=True)
        closer = _Token(text.count("\n") + 1, "}", is_punctuation=True)
        tokens = chain([opener], tokens, [closer])
    return [_value(token, tokens, depth=0) for token in tokens]


def _tokens(text: str) -> Iterator[_Token]:
    line = 1
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or "skip"
        if kind == "skip":
            line += match[0].count("\n")
        elif kind == "string":
            yield _Token(line, _unescaped(match[0], line), is_punctuation=False)
        elif match[0] in ('"', "'"):
            raise InputError(f"line {line}: the quote {match[0]} is never closed")
        else:
            yield _Token(line, match[kind], kind == "punctuation")


def _unescaped(string: str, line: int) -> str:
    if "\\" not in string:
        return string[1:-1]
    try:
        return str(json.loads(string, strict=False))
    except json.JSONDecodeError as error:
        raise InputError(f"line {line}: bad JSON: {error.msg}") from None


def _value(first: _Token, tokens: Iterator[_Token], depth: int) -> Item:
    """Return the value that starts with a token, and take the rest of it from `tokens`."""
    if not first.is_punctuation:
        return Atom(first.line, without_point(first.text.strip()))
    if depth > MAX_DEPTH:
        raise InputError(f"line {first.line}: the brackets are nested too deeply")
    if first.text == "{":
        return _record(first, tokens, depth)
    if first.text in "[(":
        starts = _until_closed(first, "])", tokens)
        return Brackets(first.line, [_value(start, tokens, depth + 1) for start in starts])
    raise InputError(f"line {first.line}: bad JSON: a value is needed, not {quoted(first.text)}")


def _record(opener: _Token, tokens: Iterator[_Token], depth: int) -> Record:
    members: dict[str, Item] = {}
    for key in _until_closed(opener, "}", tokens):
        if key.is_punctuation:
            raise InputError(f"line {key.line}: bad JSON: a key is needed, not {quoted(key.text)}")
        name = one_line(shorten(key.text))
        colon = _next_inside(opener, tokens)
        if not colon.is_punctuation or colon.text != ":":
            raise InputError(f"line {colon.line}: bad JSON: a colon is needed after {name}")
        if key.text in members:
            raise InputError(f"line {key.line}: {name} is given twice")
        members[key.text] = _value(_next_inside(opener, tokens), tokens, depth + 1)
    return Record(opener.line, members)


def _until_closed(opener: _Token, closers: str, tokens: Iterator[_Token]) -> Iterator[_Token]:
    """Yield the first token of each part of a list or an object. The caller takes the others."""
    while True:
        token = _next_inside(opener, tokens)
        if token.is_punctuation and token.text in closers:
            return
        yield token


def _next_inside(opener: _Token, tokens: Iterator[_Token]) -> _Token:
    token = next(tokens, None)
    if token is None:
        what = "object" if opener.text == "{" else "list"
        raise InputError(f"line {opener.line}: the JSON {what} is never closed")
    return token
