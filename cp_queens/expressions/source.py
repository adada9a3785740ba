"""An expression's text, made ready for Python's parser, and errors that point into it."""

import keyword
import re
from collections.abc import Mapping
from dataclasses import dataclass

from cp_queens.errors import InputError, printable
from cp_queens.expressions.context import Function

MAX_CHARACTERS = 100_000
MAX_BRACKETS = 100

_TERMS_PER_GROUP = 200
_SHOWN_BEFORE_ERROR = 50
_SHOWN_FROM_ERROR = 40

_QUOTED = r""""(?:[^"\\\r\n]|\\.)*"|'(?:[^'\\\r\n]|\\.)*'"""
_COMMENT = r"#[^\r\n]*"
_TOKEN = re.compile(rf"{_QUOTED}|\w+|\*\*|//|\S")
_END_OF_ARGUMENT = re.compile(r" *[,)]")
_END_OF_CALL = re.compile(r" *(, *)?\)")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_WITHIN_A_SUM = {"+", "-", "*", "**", "//", "/", "%", ".", "~"}


def blanked(text: str) -> str:
    """Return the text with spaces in place of its comments and its quoted text."""
    return re.sub(rf"{_QUOTED}|{_COMMENT}", lambda match: " " * len(match[0]), text)


def _on_one_line(text: str) -> str:
    """Return the text without its comments, and with plain spaces. Quoted text stays as it is."""

    def replacement(match: re.Match[str]) -> str:
        if match["quoted"]:
            return match["quoted"]
        return " " if match["space"] else ""

    return re.sub(rf"(?P<quoted>{_QUOTED})|{_COMMENT}|(?P<space>\s)", replacement, text).strip()


@dataclass
class _Bracket:
    """A bracket that is open, and the sum that is being read inside it."""

    opener: str = ""  # empty for the text as a whole
    position: int = 0
    function: Function | None = None  # the one that this bracket calls
    terms: int = 0


class Source:
    """A text whose brackets and quotes have been checked. `code` is what Python should parse.

    That is the text on one line, with its long sums regrouped. Python parses `a + b + c + ...`
    into a tree as deep as the sum is long, and gives up at a few thousand terms.
    `a + b +(0 + c + d) +(0 + ...)` means the same and stays shallow.
    """

    def __init__(self, text: str, functions: Mapping[str, Function]) -> None:
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"an expression can have at most {MAX_CHARACTERS:,} characters, and this one has "
                f"{len(text):,}: use a loop such as sum(... for r in range(n)), or split it"
            )
        self._line = _on_one_line(text)
        if not self._line:
            raise InputError("an expression is empty")
        self._brackets = [_Bracket()]
        self._insertions: list[tuple[int, str]] = []  # a position in the line, and what goes there
        self._scan(functions)
        self.code = self._with_insertions()

    def error(self, message: str, offset: int) -> InputError:
        """Return an error that points at the character of the text that is at `code[offset]`."""
        for position, insertion in self._insertions:
            if position < offset:
                offset = max(position, offset - len(insertion))
        return self._error_at(message, offset)

    def _error_at(self, message: str, position: int) -> InputError:
        start = max(0, position - _SHOWN_BEFORE_ERROR)
        end = position + _SHOWN_FROM_ERROR
        before = printable(self._line[start:position])
        rest = printable(self._line[position:end])
        if start > 0:
            before = "..." + before
        if end < len(self._line):
            rest += "..."
        return InputError(f"{message}\n    {before}{rest}\n    {' ' * len(before)}^")

    def _scan(self, functions: Mapping[str, Function]) -> None:
        """Read the tokens once, to check the brackets and quotes and to find the long sums."""
        previous = ""
        for match in _TOKEN.finditer(self._line):
            token, position = match[0], match.start()
            if token[0] in "'\"":
                self._check_quoted(match, previous)
            elif token in _CLOSERS:
                self._open(_Bracket(token, position, functions.get(previous)))
            elif token in _CLOSERS.values():
                self._close(token, position)
            elif token in ("+", "-") and (_is_operand(previous) or previous in _CLOSERS.values()):
                self._add_term(position)
            elif not _is_operand(token) and token not in _WITHIN_A_SUM:
                self._end_sum(position)
            previous = token
        if len(self._brackets) > 1:
            unclosed = self._brackets[-1]
            raise self._error_at(f"this {unclosed.opener} is never closed", unclosed.position)
        self._end_sum(len(self._line))

    def _check_quoted(self, token: re.Match[str], previous: str) -> None:
        """Refuse quoted text, unless it is a whole argument at the place where a call takes it."""
        function = self._brackets[-1].function
        is_closed = len(token[0]) > 1
        if function is not None and is_closed:
            is_first = previous == "(" and _END_OF_ARGUMENT.match(self._line, token.end())
            is_last = previous in ("(", ",") and _END_OF_CALL.match(self._line, token.end())
            if (function.takes_kind and is_first) or (function.selects and is_last):
                return
        raise self._error_at("an expression holds numbers, not quoted text", token.start())

    def _open(self, bracket: _Bracket) -> None:
        if len(self._brackets) > MAX_BRACKETS:
            message = f"brackets can be nested at most {MAX_BRACKETS} deep"
            raise self._error_at(message, bracket.position)
        self._brackets.append(bracket)

    def _close(self, closer: str, position: int) -> None:
        if closer != _CLOSERS.get(self._brackets[-1].opener):
            raise self._error_at(f"this {closer} has no matching bracket", position)
        self._end_sum(position)
        self._brackets.pop()

    def _add_term(self, position: int) -> None:
        """Count a term of the present sum, and start a new group if the last is full."""
        bracket = self._brackets[-1]
        bracket.terms += 1
        if bracket.terms == _TERMS_PER_GROUP:
            self._insertions.append((position, "+(0"))
        elif bracket.terms % _TERMS_PER_GROUP == 0:
            self._insertions.append((position, ")+(0"))

    def _end_sum(self, position: int) -> None:
        bracket = self._brackets[-1]
        if bracket.terms >= _TERMS_PER_GROUP:
            self._insertions.append((position, ")"))
        bracket.terms = 0

    def _with_insertions(self) -> str:
        chunks = []
        copied = 0
        for position, insertion in self._insertions:
            chunks += [self._line[copied:position], insertion]
            copied = position
        return "".join(chunks) + self._line[copied:]


def _is_operand(token: str) -> bool:
    """Return whether a token is a name or a number, and not an operator such as `and`."""
    if keyword.iskeyword(token):
        return token in ("True", "False")
    return token[:1].isalnum() or token[:1] == "_"
