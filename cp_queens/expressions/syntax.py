"""Parses an expression with Python's `ast`, and holds it against an allow-list. Nothing is run."""

import ast
import re
import warnings
from collections.abc import Collection
from typing import TypeAlias

from cp_queens.errors import InputError, quoted, shorten, suggestion
from cp_queens.expressions.functions import ITERTOOLS, METHODS
from cp_queens.expressions.language import Language
from cp_queens.expressions.source import Source

TOO_DEEP = "this expression is nested too deeply: use a loop, or split it into several"

Comprehension: TypeAlias = ast.GeneratorExp | ast.ListComp | ast.SetComp
_Names: TypeAlias = frozenset[str]

_ALLOWED = (
    ast.Constant,
    ast.Name,
    ast.Call,
    ast.Subscript,
    ast.Slice,
    ast.List,
    ast.Tuple,
    ast.Set,
    ast.BinOp,
    ast.UnaryOp,
    ast.BoolOp,
    ast.Compare,
    ast.IfExp,
    ast.GeneratorExp,
    ast.ListComp,
    ast.SetComp,
)
_REFUSED_OPERATORS: dict[type[ast.AST], str] = {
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
_TYPOS = {  # a pattern for the operators of other languages, and what to write for them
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
    "min": "default",
    "max": "default",
    "sum": "start",
    "enumerate": "start",
    "sorted": "reverse",
    "combinations": "r",
    "permutations": "r",
    "product": "repeat",
}
_LINE_ARGUMENTS = {  # the argument that may not be written as a negative number, and what it is
    "at": (0, "row"),
    "attacked": (0, "row"),
    "attackers": (0, "row"),
    "row": (0, "row"),
    "column": (0, "column"),
    "lines": (1, "row"),
}


def parse_syntax(source: Source, language: Language, data: Collection[str]) -> ast.expr:
    """Return the syntax tree of a text, or refuse it.

    Branches that never run are checked too, so that no typo hides in one.
    """
    root = _parse(source)
    stack = [(root, frozenset([*language.names, *data]))]
    while stack:
        node, scope = stack.pop()
        if complaint := _complaint(node, scope, language):
            raise error_at(source, node, complaint)
        stack.extend(reversed(_children(source, node, scope)))
    return root


def error_at(source: Source, node: ast.expr, message: str) -> InputError:
    """Return an error that points at a node. `ast` counts its place in bytes."""
    before = source.code.encode()[: node.col_offset].decode()
    return source.error(message, len(before))


def arguments_of(call: ast.Call) -> list[ast.expr]:
    """Return the positional arguments of a call. The first of a method's is its list."""
    if isinstance(call.func, ast.Attribute) and call.func.attr in METHODS:
        return [call.func.value, *call.args]
    return call.args


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _parse(source: Source) -> ast.expr:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.code, mode="eval").body
    except SyntaxError as error:
        raise _syntax_error(source, error) from None
    except (RecursionError, MemoryError):
        raise InputError(TOO_DEEP) from None
    except ValueError:
        raise InputError("an expression holds a character that is not text") from None


def _syntax_error(source: Source, error: SyntaxError) -> InputError:
    """Return Python's complaint, or a plainer one if it comes from a known slip."""
    offset = error.offset - 1 if error.offset else len(source.code)
    typos = []
    for pattern, fix in _TYPOS.items():
        typos += [(match, fix) for match in re.finditer(pattern, source.code)]
    if typos:
        match, fix = min(typos, key=lambda typo: _distance(typo[0], offset))
        return source.error(f"{match[0]} is not an operator here; write {fix}", match.start())
    if " for " in source.code and source.code.startswith("for", offset):
        return source.error("a loop needs all(...), any(...) or sum(...) around it", offset)
    return source.error(f"cannot read this expression: {shorten(error.msg, 80)}", offset)


def _distance(match: re.Match[str], offset: int) -> int:
    return max(match.start() - offset, offset - match.end())


def _complaint(node: ast.expr, scope: _Names, language: Language) -> str | None:
    """Return what is wrong with a node itself, apart from its children, or None."""
    match node:
        case ast.Attribute(_, name):
            return _attribute_complaint(name)
        case ast.Constant(value) if not isinstance(value, int | str):
            return "only whole numbers, True and False are allowed as values"
        case ast.Name(name) if name not in scope:
            return _name_complaint(name, scope, language)
        case ast.Subscript(ast.Name("queens"), index) if "queens" not in scope:
            row = quoted(index.value) if isinstance(index, ast.Constant) else "row"
            return f"unknown name queens; the columns are q, so write q[{row}]"
        case ast.Call():
            return _call_complaint(node, scope, language)
        case ast.BinOp(op=op) | ast.UnaryOp(op=op):
            return _REFUSED_OPERATORS.get(type(op))
        case ast.Compare(ops=ops):
            for comparison in ops:
                if type(comparison) in _REFUSED_OPERATORS:
                    return _REFUSED_OPERATORS[type(comparison)]
    if not isinstance(node, _ALLOWED):
        return "this kind of Python is not part of the expression language"
    return None


def _attribute_complaint(name: str) -> str:
    return (
        f"attributes such as .{shorten(name)} are not allowed; "
        "a list has only .index(item) and .count(item)"
    )


def _name_complaint(name: str, scope: _Names, language: Language) -> str:
    if name in language.function_names:
        return f"{name} is a function; call it as {name}(...)"
    hint = _hint(name, [*scope, *language.function_names, "True", "False"], language)
    return f"unknown name {shorten(name)}{hint or '; ' + language.general_advice}"


def _hint(name: str, known: Collection[str], language: Language) -> str:
    """Return the end of a message about an unknown name, or "" if there is nothing to suggest."""
    if advice := language.advice_on(name):
        return f"; {advice}"
    return suggestion(name, known)


def _call_complaint(call: ast.Call, scope: _Names, language: Language) -> str | None:
    match call.func:
        case ast.Attribute(ast.Name("itertools"), name) if "itertools" not in scope:
            if name not in ITERTOOLS:
                return f"of itertools, there are only {', '.join(ITERTOOLS)}"
        case ast.Attribute(_, name):
            if name not in METHODS:
                return _attribute_complaint(name)
        case ast.Name(name) if name in scope:
            return f"{shorten(name)} is not a function; index a list with [ ], and multiply with *"
        case ast.Name(name):
            if name not in language.function_names:
                hint = _hint(name, language.function_names, language)
                return f"unknown function {shorten(name)}{hint or _all_functions(language)}"
        case _:
            return f"this cannot be called{_all_functions(language)}"
    for given in call.keywords:
        if given.arg is None or given.arg != _KEYWORD_ARGUMENTS.get(name):
            return f"{name}() takes no argument named {given.arg}; to compare, write =="
    return _negative_line_complaint(name, call.args, language)


def _negative_line_complaint(
    function: str, arguments: list[ast.expr], language: Language
) -> str | None:
    """Refuse `at(-1, c)`. It would always be false, and whoever writes it means the last row."""
    if function not in _LINE_ARGUMENTS:
        return None
    place, line = _LINE_ARGUMENTS[function]
    match arguments[place:]:
        case [ast.UnaryOp(ast.USub(), ast.Constant(int(back))), *_] if back > 0:
            size = "n" if "n" in language.names else f"{line}s"
            return (
                f"{line} {quoted(-back)} is off the board; "
                f"to count from the last {line}, write {size} - {quoted(back)}"
            )
    return None


def _all_functions(language: Language) -> str:
    return f"; the functions are {', '.join(sorted(language.function_names))}"


def _children(source: Source, node: ast.expr, scope: _Names) -> list[tuple[ast.expr, _Names]]:
    """Return the parts of a node, each with the names that it may use."""
    if isinstance(node, Comprehension):
        return _children_of_comprehension(source, node, scope)
    if isinstance(node, ast.Call):
        children = [*arguments_of(node), *(keyword.value for keyword in node.keywords)]
    else:
        children = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
    return [(child, scope) for child in children]


def _children_of_comprehension(
    source: Source, node: Comprehension, scope: _Names
) -> list[tuple[ast.expr, _Names]]:
    first = node.generators[0]
    children = [(first.iter, scope)]
    # Past its first iterable, a comprehension's variables hide outer names even before their loop.
    for loop in node.generators:
        scope -= names_in(loop.target)
    for loop in node.generators:
        if loop is not first:
            children.append((loop.iter, scope))
        if loop.is_async or not _is_plain(loop.target):
            raise error_at(source, loop.target, "a loop variable must be a plain name")
        scope |= names_in(loop.target)
        children += [(test, scope) for test in loop.ifs]
    children.append((node.elt, scope))
    return children


def _is_plain(target: ast.expr) -> bool:
    """Return whether a loop assigns to a name, or unpacks into names."""
    if isinstance(target, ast.Tuple | ast.List):
        return all(_is_plain(part) for part in target.elts)
    return isinstance(target, ast.Name)
