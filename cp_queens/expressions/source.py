"""An expression's text: tidying it for `ast`, and pointing at a place in it."""

import keyword
import re
from dataclasses import dataclass

from cp_queens.errors import InputError, printable

MAX_CHARACTERS = 100_000
MAX_BRACKETS = 100
_TERMS_PER_GROUP = 200
_TOKEN = re.compile(r"\w+|\*\*|//|\S")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_WITHIN_A_TERM = {"+", "-", "*", "**", "//", "/", "%", ".", "~"}


@dataclass
class _Level:
    """One level of brackets, and the sum that is being read in it."""

    opener: str = ""
    start: int = 0
    terms: int = 0


class Source:
    """`code` is the text on one line, with long sums regrouped.

    Python parses `a + b + c + ...` into a tree as deep as the sum is long, and gives up at a few
    thousand terms. `a + b +(0 + c + d) +(0 + ...)` means the same and stays shallow.
    """

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"an expression can have at most {MAX_CHARACTERS:,} characters, and this one has "
                f"{len(text):,}: use a loop such as sum(... for r in range(n)), or split it"
            )
        self._line = re.sub(r"\s", " ", re.sub(r"#[^\r\n]*", "", text)).strip()
        if not self._line:
            raise InputError("an expression is empty")
        self._insertions: list[tuple[int, str]] = []
        self._scan()
        parts, copied = [], 0
        for position, insertion in self._insertions:
            parts += [self._line[copied:position], insertion]
            copied = position
        self.code = "".join(parts) + self._line[copied:]

    def error(self, message: str, offset: int) -> InputError:
        """An error that points at a character of `code`."""
        for position, insertion in self._insertions:
            if position < offset:
                offset = max(position, offset - len(insertion))
        return self._error_at(message, offset)

    def _error_at(self, message: str, position: int) -> InputError:
        start, end = max(0, position - 50), position + 40
        before = ("..." if start else "") + printable(self._line[start:position])
        rest = printable(self._line[position:end]) + ("..." if end < len(self._line) else "")
        return InputError(f"{message}\n    {before}{rest}\n    {' ' * len(before)}^")

    def _scan(self) -> None:
        levels = [_Level()]
        after_operand = False
        for match in _TOKEN.finditer(self._line):
            token, position, level = match[0], match.start(), levels[-1]
            is_word = (token[0].isalnum() or token[0] == "_") and (
                not keyword.iskeyword(token) or token in ("True", "False")
            )
            if token in "'\"":
                raise self._error_at("an expression holds numbers, not quoted text", position)
            if token in _CLOSERS:
                levels.append(_Level(token, position))
                if len(levels) > MAX_BRACKETS + 1:
                    message = f"brackets can be nested at most {MAX_BRACKETS} deep"
                    raise self._error_at(message, position)
            elif token in _CLOSERS.values():
                if token != _CLOSERS.get(level.opener):
                    raise self._error_at(f"this {token} has no matching bracket", position)
                self._end_sum(levels.pop(), position)
            elif token in ("+", "-") and after_operand:
                level.terms += 1
                if level.terms % _TERMS_PER_GROUP == 0:
                    first = level.terms == _TERMS_PER_GROUP
                    self._insertions.append((position, "+(0" if first else ")+(0"))
            elif not is_word and token not in _WITHIN_A_TERM:
                self._end_sum(level, position)
            after_operand = is_word or token in _CLOSERS.values()
        if len(levels) > 1:
            raise self._error_at(f"this {levels[-1].opener} is never closed", levels[-1].start)
        self._end_sum(levels[0], len(self._line))

    def _end_sum(self, level: _Level, position: int) -> None:
        if level.terms >= _TERMS_PER_GROUP:
            self._insertions.append((position, ")"))
        level.terms = 0
