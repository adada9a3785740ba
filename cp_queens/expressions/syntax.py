"""An expression's text, parsed with `ast` and held against an allow-list. Nothing is run."""

import ast
import keyword
import re
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeAlias

from cp_queens.errors import InputError, printable, shorten, suggestion
from cp_queens.expressions.functions import ITERTOOLS, METHODS
from cp_queens.expressions.language import Language

MAX_CHARACTERS = 100_000
MAX_BRACKETS = 100
_TERMS_PER_GROUP = 200
_QUOTED = r""""(?:[^"\\\r\n]|\\.)*"|'(?:[^'\\\r\n]|\\.)*'"""
_TOKEN = re.compile(rf"{_QUOTED}|\w+|\*\*|//|\S")
_QUOTED_OR_BLANK = re.compile(rf"({_QUOTED})|#[^\r\n]*|(\s)")
_QUOTED_OR_COMMENT = re.compile(rf"{_QUOTED}|#[^\r\n]*")
NEGATIVE_ROW = re.compile(
    r"\b(?:at|attacked|attackers)[\s)]*\([\s(]*(?P<sign>-)[\s(]*(?P<row>[1-9][\d_]*)[\s)]*,"
)
_END_OF_CALL = re.compile(r" *(, *)?\)")
NO_QUOTES = "an expression holds numbers, not quoted text"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_WITHIN_A_TERM = {"+", "-", "*", "**", "//", "/", "%", ".", "~"}


def blanked(text: str) -> str:
    """Return the text with spaces in place of its comments and its quoted text."""
    return _QUOTED_OR_COMMENT.sub(lambda match: " " * len(match[0]), text)


@dataclass
class _Level:
    """One level of brackets, and the sum that is being read in it."""

    opener: str = ""
    start: int = 0
    terms: int = 0
    selects: bool = False  # these are the brackets of a call that can end in quoted text


class Source:
    """`code` is the text on one line, with long sums regrouped.

    Python parses `a + b + c + ...` into a tree as deep as the sum is long, and gives up at a few
    thousand terms. `a + b +(0 + c + d) +(0 + ...)` means the same and stays shallow.
    """

    def __init__(self, text: str, selecting: Collection[str]) -> None:
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"an expression can have at most {MAX_CHARACTERS:,} characters, and this one has "
                f"{len(text):,}: use a loop such as sum(... for r in range(n)), or split it"
            )
        self._line = _QUOTED_OR_BLANK.sub(lambda m: m[1] or (" " if m[2] else ""), text).strip()
        if not self._line:
            raise InputError("an expression is empty")
        self._insertions: list[tuple[int, str]] = []
        self._scan(selecting)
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

    def _scan(self, selecting: Collection[str]) -> None:
        levels = [_Level()]
        previous, after_operand = "", False
        for match in _TOKEN.finditer(self._line):
            token, position, level = match[0], match.start(), levels[-1]
            is_word = (token[0].isalnum() or token[0] == "_") and (
                not keyword.iskeyword(token) or token in ("True", "False")
            )
            if token[0] in "'\"":
                is_last = previous in ("(", ",") and _END_OF_CALL.match(self._line, match.end())
                if not (level.selects and is_last and len(token) > 1):
                    raise self._error_at(NO_QUOTES, position)
            elif token in _CLOSERS:
                levels.append(_Level(token, position, selects=previous in selecting))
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
            previous, after_operand = token, is_word or token in _CLOSERS.values()
        if len(levels) > 1:
            raise self._error_at(f"this {levels[-1].opener} is never closed", levels[-1].start)
        self._end_sum(levels[0], len(self._line))

    def _end_sum(self, level: _Level, position: int) -> None:
        if level.terms >= _TERMS_PER_GROUP:
            self._insertions.append((position, ")"))
        level.terms = 0


TOO_DEEP = "this expression is nested too deeply: use a loop, or split it into several"

Comprehension: TypeAlias = ast.GeneratorExp | ast.ListComp | ast.SetComp

_ALLOWED = (
    *(ast.Constant, ast.Name, ast.Call, ast.Subscript, ast.Slice, ast.List, ast.Tuple, ast.Set),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp),
    *(ast.GeneratorExp, ast.ListComp, ast.SetComp),
)
_OPERATOR_ADVICE: dict[type[ast.AST], str] = {
    ast.Div: "/ gives fractions; write // to divide whole numbers",
    ast.BitXor: "^ is not allowed; write ** for a power, or != for 'one but not both'",
    ast.BitAnd: "& is not allowed in text; write 'and'",
    ast.BitOr: "| is not allowed in text; write 'or'",
    ast.Invert: "~ is not allowed in text; write 'not'",
    ast.LShift: "<< is not allowed; multiply by a power of 2",
    ast.RShift: ">> is not allowed; divide by a power of 2 with //",
    ast.MatMult: "@ is not allowed; write * to multiply",
    ast.Is: "'is' is not allowed; write ==",
    ast.IsNot: "'is not' is not allowed; write !=",
}
_TYPOS = {
    r"===": "==",
    r"=<|≤": "<=",
    r"≥": ">=",
    r"=>|->": ">= or implies(a, b)",
    r"<>|≠|/=|!==": "!=",
    r"(?<![<>=!:])=(?!=)": "==",
    r"&&|/\\|\bAND\b": "and",
    r"\|\||\\/|\bOR\b": "or",
    r"!(?!=)|\bNOT\b": "not",
    r"[−–]": "-",
    r"[×·]": "*",
}
_KEYWORD_ARGUMENTS = {
    **{"min": "default", "max": "default", "sum": "start", "enumerate": "start"},
    **{"sorted": "reverse", "combinations": "r", "permutations": "r", "product": "repeat"},
}


def parse_syntax(source: Source, language: Language, data: Collection[str]) -> ast.expr:
    """The syntax tree. Branches that never run are checked too, so that no typo hides in one."""
    try:
        with warnings.catch_warnings(action="ignore"):
            root = ast.parse(source.code, mode="eval").body
    except SyntaxError as error:
        raise _syntax_error(source, error) from None
    except (RecursionError, MemoryError):
        raise InputError(TOO_DEEP) from None
    except ValueError:
        raise InputError("an expression holds a character that is not text") from None
    stack = [(root, frozenset([*language.names, *data]))]
    while stack:
        node, scope = stack.pop()
        if complaint := _complaint(node, scope, language):
            raise error_at(source, node, complaint)
        stack.extend(reversed(_children(source, node, scope)))
    if negative := NEGATIVE_ROW.search(blanked(source.code)):
        row, height = shorten(negative["row"]), "n" if "n" in language.names else "rows"
        raise source.error(
            f"row -{row} is off the board; to count from the last row, write {height} - {row}",
            negative.start("sign"),
        )
    return root


def error_at(source: Source, node: ast.expr, message: str) -> InputError:
    return source.error(message, len(source.code.encode()[: node.col_offset].decode()))


def arguments_of(call: ast.Call) -> list[ast.expr]:
    """The positional ones. A method's first is its list."""
    if isinstance(call.func, ast.Attribute) and call.func.attr in METHODS:
        return [call.func.value, *call.args]
    return call.args


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _syntax_error(source: Source, error: SyntaxError) -> InputError:
    offset = error.offset - 1 if error.offset else len(source.code)
    typos = [(m, fix) for pattern, fix in _TYPOS.items() for m in re.finditer(pattern, source.code)]
    if typos:
        match, fix = min(
            typos, key=lambda typo: max(typo[0].start() - offset, offset - typo[0].end())
        )
        return source.error(f"{match[0]} is not an operator here; write {fix}", match.start())
    if " for " in source.code and source.code[offset:].startswith("for"):
        return source.error("a loop needs all(...), any(...) or sum(...) around it", offset)
    return source.error(f"cannot read this expression: {shorten(error.msg, 80)}", offset)


def _complaint(node: ast.expr, scope: frozenset[str], language: Language) -> str | None:
    functions = [*language.functions, "implies"]
    if isinstance(node, ast.Attribute):
        only = "a list has only .index(item) and .count(item)"
        return f"attributes such as .{shorten(node.attr)} are not allowed; {only}"
    if not isinstance(node, _ALLOWED):
        return "this kind of Python is not part of the expression language"
    if isinstance(node, ast.Constant) and not isinstance(node.value, int | str):
        return "only whole numbers, True and False are allowed as values"
    if isinstance(node, ast.Name) and node.id not in scope:
        if node.id in functions:
            return f"{node.id} is a function; call it as {node.id}(...)"
        hint = _hint(node.id, [*scope, *functions, "True", "False"], language)
        return f"unknown name {shorten(node.id)}{hint or '; ' + language.advice['']}"
    if isinstance(node, ast.Call):
        return _call_complaint(node, scope, language)
    operators = node.ops if isinstance(node, ast.Compare) else [getattr(node, "op", node)]
    return next(filter(None, (_OPERATOR_ADVICE.get(type(op)) for op in operators)), None)


def _hint(name: str, known: Collection[str], language: Language) -> str:
    return f"; {language.advice[name]}" if name in language.advice else suggestion(name, known)


def _call_complaint(call: ast.Call, scope: frozenset[str], language: Language) -> str | None:
    known = [*language.functions, "implies"]
    listed = f"; the functions are {', '.join(sorted(known))}"
    match call.func:
        case ast.Attribute(ast.Name("itertools"), name) if "itertools" not in scope:
            if name not in ITERTOOLS:
                return f"of itertools, there are only {', '.join(ITERTOOLS)}"
        case ast.Attribute(_, name):
            if name not in METHODS:
                return _complaint(call.func, scope, language)
        case ast.Name(name) if name in scope:
            return f"{shorten(name)} is not a function; index a list with [ ], and multiply with *"
        case ast.Name(name):
            if name not in known:
                return f"unknown function {shorten(name)}{_hint(name, known, language) or listed}"
        case _:
            return f"this cannot be called{listed}"
    for given in call.keywords:
        if given.arg is None or given.arg != _KEYWORD_ARGUMENTS.get(name):
            return f"{name}() takes no argument named {given.arg}; to compare, write =="
    return None


def _children(
    source: Source, node: ast.expr, scope: frozenset[str]
) -> list[tuple[ast.expr, frozenset[str]]]:
    if isinstance(node, ast.Call):
        return [
            (child, scope) for child in (*arguments_of(node), *(k.value for k in node.keywords))
        ]
    if not isinstance(node, Comprehension):
        return [(c, scope) for c in ast.iter_child_nodes(node) if isinstance(c, ast.expr)]
    children = [(node.generators[0].iter, scope)]
    # Past its first iterable, a comprehension's variables hide outer names even before their loop.
    scope -= {name for loop in node.generators for name in names_in(loop.target)}
    for loop in node.generators:
        children += [(loop.iter, scope)] * (loop is not node.generators[0])
        parts = list(ast.walk(loop.target))
        plain = all(isinstance(p, ast.Name | ast.Tuple | ast.List | ast.Store) for p in parts)
        if loop.is_async or not plain:
            raise error_at(source, loop.target, "a loop variable must be a plain name")
        scope |= names_in(loop.target)
        children += [(test, scope) for test in loop.ifs]
    return [*children, (node.elt, scope)]
