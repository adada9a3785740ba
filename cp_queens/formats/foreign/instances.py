"""Problems as others publish them: CSPLib's Essence parameters, the ASP competitions' facts,
MiniZinc data, and JSON.
"""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from typing import Any

from cp_queens.errors import InputError, one_line, quoted, shorten
from cp_queens.formats import brackets
from cp_queens.formats.brackets import Atom, Brackets, ListItem, integer, pairs
from cp_queens.formats.cells import TextLine, whole
from cp_queens.formats.foreign import levels
from cp_queens.formats.foreign.levels import Fields, only, size_of
from cp_queens.formats.reading import Level, Reading, Request, based_square
from cp_queens.formats.remarks import Remark
from cp_queens.formats.text import ASP_COMMENT, C_COMMENT, STRING, as_typed, without
from cp_queens.problems.rules import Block, ExcludedDiagonal, Place, Rule

_STATEMENT = re.compile(r"(?i)letting\s+\w+\s*(=|be\b)|language\s+essence|(num)?diags\s*=(?!=)")
# People also start comments with %, so it is modulo only between a number and more arithmetic.
_MODULO = re.compile(
    r"(?m)^[^%#\n]*[0-9)]\s*+%\s*+[-(\s]*+([0-9]++|n\b)(?=[-+*/%()\[\],;0-9 \t]*+($|#|//|letting))"
)
_NOISE = r"(?i)(?:%|#|//).*|\blanguage[ \t]+essence.*|;\s*int\([\d. ]*\)"
_ESSENCE_HEAD = r"\b(?:letting\s+)?(\w+)(?:\s*=|\s+be\b)"
_SQUARES = (("blocks", Block, 1, "blocks"), ("init", Place, 0, "the queens in init"))


def is_essence(lines: list[str]) -> bool:
    """Below a table's heading, `diags` is the data of a TOML file."""
    above_tables = takewhile(lambda line: not re.match(r"""\[\s*["']?[^\W\d]""", line), lines)
    return any(map(_STATEMENT.match, above_tables))


def read_essence(text: str, request: Request) -> Reading:
    text, first_diagonals = without(r"\$.*", as_typed(text)), request.first_diagonals
    if modulo := _MODULO.search(text):
        raise InputError(
            f"line {text.count(chr(10), 0, modulo.end()) + 1}: % is modulo in Essence, and "
            "arithmetic is not worked out; write its result, or start a comment with $"
        )
    known = ("n", "blocks", "init", "diags", "numdiags")
    fields = only(levels.statements(without(_NOISE, text), _ESSENCE_HEAD), known)
    n = size_of(fields["n"])
    rules: list[Rule] = []
    bases = {}
    for field, kind, base, words in _SQUARES:
        if field in fields:
            bases[field] = f"{base}-based"
            for line, pair in pairs(fields[field]):
                origin = f"line {line}: [{pair[0]},{pair[1]}]"
                rules.append(kind(*based_square(pair, n, base, words, line), origin=origin))
    remarks: list[Remark | str] = [
        base if len(bases) == 1 else f"{field} {base}" for field, base in bases.items()
    ]
    if "diags" in fields or "numdiags" in fields:
        family = _diagonals(fields, n)
        if first_diagonals is not None and first_diagonals > len(family):
            raise InputError(f"it has only {len(family)} diagonals, not {first_diagonals}")
        rules += family[:first_diagonals]
        taken = Remark(
            "all ", str(len(family)), " diagonals", "--first-diagonals D takes the first D"
        )
        if first_diagonals is not None:
            taken = Remark(f"the first {first_diagonals} of ", str(len(family)), " diagonals")
        remarks += ["0-based", taken]
    problem = request.setup.problem(n).require(*rules)
    return Reading(problem, "Essence parameters", tuple(remarks), is_family="diags" in fields)


def _diagonals(fields: dict[str, ListItem], n: int) -> list[ExcludedDiagonal]:
    listed = pairs(fields["diags"]) if "diags" in fields else []
    if "numdiags" in fields and (stated := integer(fields["numdiags"])) != len(listed):
        line = fields["numdiags"].line
        raise InputError(f"line {line}: numdiags is {stated}, but diags lists {len(listed)}")
    diagonals = []
    for line, (index, is_rising) in listed:
        origin = f"line {line}: [{index},{is_rising}]"
        if is_rising not in (0, 1) or not 0 <= index <= 2 * n - 2:
            raise InputError(
                f"{origin} is not a diagonal: diags are 0-based pairs [k,s], "
                f"with k from 0 to {2 * n - 2} and s either 0 or 1"
            )
        row = max(0, index - n + 1)
        way = (index - row, "rising") if is_rising else (row - index + n - 1, "falling")
        diagonals.append(ExcludedDiagonal(row, *way, origin=origin))
    return diagonals


_ASP_NUMBER = r"\s*(-?[0-9]{1,18})\s*"
_FACT = re.compile(
    rf"""board\s*\({_ASP_NUMBER}\)\s*\.
    |num\s*\((?:{_ASP_NUMBER}\.\.)?{_ASP_NUMBER}\)\s*\.
    |block\s*\({_ASP_NUMBER},{_ASP_NUMBER}\)\s*\.
    |(\S+)""",
    re.IGNORECASE | re.VERBOSE,
)
_ANY_FACT = re.compile(r"(\w+|(?i:board|block|num)\s+)\([-\w\s,.]*\)\s*\.")


def is_asp(lines: list[str]) -> bool:
    return any(map(_ANY_FACT.match, lines))


def read_asp(text: str, request: Request) -> Reading:
    sizes: dict[int, int] = {}  # the line that gives each
    numbers: list[tuple[int, int, int]] = []  # the 2009 competition lists num(1) to num(n)
    blocks = []
    bare = without(rf"{ASP_COMMENT}|(?:%|#\s|//).*", as_typed(text))
    for line, content in enumerate(bare.split("\n"), 1):
        for size, first, last, row, column, other in _FACT.findall(content):
            if other:
                raise InputError(
                    f"line {line}: cannot understand {quoted(other)}; "
                    "the facts are board(n). and block(row,column)."
                )
            if size:
                sizes.setdefault(size_of(Atom(line, size)), line)
            elif last:
                low, high = (size_of(Atom(line, end)) for end in (first or last, last))
                numbers.append((low, high, line))
            else:
                blocks.append((line, (int(row), int(column))))
    listed = 0
    for low, high, line in sorted(numbers):
        if low > listed + 1:
            raise InputError(f"line {line}: num({listed + 1}) is missing")
        listed = max(listed, high)
    if numbers:
        sizes.setdefault(listed, numbers[-1][2])
    if not sizes:
        raise InputError("the board size is missing; add a fact such as board(8).")
    n, *others = sizes
    if others:
        raise InputError(f"line {sizes[others[0]]}: the size is given as both {n} and {others[0]}")
    rules = [
        Block(*based_square((r, c), n, 1, "blocks", line), origin=f"line {line}: block({r},{c})")
        for line, (r, c) in blocks
    ]
    return Reading(request.setup.problem(n).require(*rules), "ASP facts", ("1-based",))


_TYPE = r"(?:array\s*\[[^\]]{0,99}\]\s*of\s+)?(?:int|bool|string|-?\w{1,9}\.\.-?\w{1,9})\s*:\s*"
_MINIZINC_HEAD = rf"\b(?:{_TYPE})?(\w+)\s*="
_COMMENT = re.compile(rf"({STRING})|(?:%|#|//).*|{C_COMMENT}")


def read_minizinc(text: str, request: Request) -> Reading:
    bare = _COMMENT.sub(lambda m: m[1] or without(r".+", m[0]), as_typed(text))
    fields = levels.statements(brackets.as_nested_lists(bare), _MINIZINC_HEAD)
    names = {name.lower() for name, _ in fields}
    has_blocks = not names.isdisjoint(("row", "col"))
    if not has_blocks and (
        level := levels.read_level(fields, request, "MiniZinc data", _comments(text))
    ):
        return level
    known = only(fields, ("n", "m", "row", "col") if has_blocks else ("n",))
    n = size_of(known["n"])
    problem = request.setup.problem(n)
    if not has_blocks:
        return Reading(problem, "MiniZinc data")
    rows, columns = _array(known, "row"), _array(known, "col")
    if len(rows) != len(columns):
        raise InputError(f"row lists {len(rows)} blocked squares, and col lists {len(columns)}")
    if "m" in known and (m := integer(known["m"])) != len(rows):
        raise InputError(f"line {known['m'].line}: m is {m}, but row and col list {len(rows)}")
    blocks = []
    for row, column in zip(rows, columns, strict=True):
        pair = integer(row), integer(column)
        origin = f"line {row.line}: [{pair[0]},{pair[1]}]"
        blocks.append(Block(*based_square(pair, n, 1, "row and col", row.line), origin=origin))
    return Reading(problem.require(*blocks), "MiniZinc data", ("1-based",))


def _comments(text: str) -> list[TextLine]:
    """A comment may give the number of stars."""
    text, comments, line, counted = as_typed(text), [], 1, 0
    for match in _COMMENT.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        if not match[1]:
            comments.append(TextLine(line, f"% {' '.join(match[0].strip('%#/*').split())}"))
    return comments


def _array(fields: dict[str, ListItem], name: str) -> list[ListItem]:
    if not isinstance(array := fields.get(name), Brackets):
        raise InputError(f"blocked squares need the arrays row and col, and {name} is not one")
    return array.items


_DECLARATION = r"(?:(?:export\s+)?(?:const|let|var)\s+\w+(?:\s*:\s*\w+)?\s*=|export\s+default)\s*"
_SCRIPT = rf"""(?m)^import\s[^;"']*["'].*|^{_DECLARATION}(?=\{{)|^export\s+default\s+\w+;?"""
_TOKEN = re.compile(
    rf"""(?P<skip>[\s,;]+|(?:%|\#|//).*|{C_COMMENT})|(?P<string>{STRING})
    |'(?P<single>[^'\n]*)'|(?P<word>[^\s,;:\[\](){{}}"']+)|.""",
    re.VERBOSE,
)


def is_json(lines: list[str]) -> bool:
    is_script = any(re.match(rf"{_DECLARATION}\{{", line) for line in lines)
    return is_script or bool(re.match(r"\[?\s*\{", "".join(lines[:2])))


def json_levels(text: str) -> list[Level]:
    """A file may have several objects, or a list of them."""
    strict, lines = _strict(without(_SCRIPT, as_typed(text)))
    try:
        values = json.loads(f"[{strict}]", object_pairs_hook=tuple, strict=False)
    except json.JSONDecodeError as error:
        is_cut_short = error.pos > len(strict.rstrip())
        reason = "the JSON object is never closed" if is_cut_short else f"bad JSON: {error.msg}"
        raise InputError(f"line {error.lineno}: {reason}") from None
    except RecursionError:
        raise InputError("the brackets are nested too deeply") from None
    if len(values) == 1 and isinstance(values[0], list):
        values, lines = values[0], lines[1:]
    if not values or not all(isinstance(value, tuple) for value in values):
        raise InputError("this is neither a JSON object nor a list of them")
    places = iter(lines)
    objects = [_object(value, places, 0) for value in values]
    return [
        partial(_read_json, level) for o in objects for level in levels.split_levels([*o.members])
    ]


def _read_json(fields: Fields, request: Request) -> Reading:
    if level := levels.read_level(fields, request, "JSON"):
        return level
    known = only(fields, ("n", "blocks"))
    n = size_of(known["n"])
    blocks = [
        Block(*based_square(pair, n, 0, "blocks", line), origin=f"line {line}")
        for line, pair in (pairs(known["blocks"]) if "blocks" in known else [])
    ]
    return Reading(request.setup.problem(n).require(*blocks), "PyCSP3 data", ("0-based",))


def _strict(text: str) -> tuple[str, list[int]]:
    """Puts comments, quotes and commas right, and gives the line of each key and value in turn."""
    parts: list[str] = []
    lines, line, is_after_value = [], 1, False
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind == "skip":
            line += token[0].count("\n")
            parts.append("\n" * token[0].count("\n"))
            continue
        if token[0] == '"':
            raise InputError(f'line {line}: the quote " is never closed')
        part = json.dumps(token[kind]) if kind in ("single", "word") else token[0]
        part = {"(": "[", ")": "]"}.get(part, part)
        if kind or part in ("[", "{"):
            lines.append(line)
            parts.append("," * is_after_value)
        parts.append(part)
        is_after_value = bool(kind) or part in ("]", "}")
    return "".join(parts), lines


def _object(pairs: tuple[tuple[str, Any], ...], lines: Iterator[int], depth: int) -> Atom:
    """The members of an inner object have its key and a dot before their own."""
    start, seen = next(lines), set()
    members: Fields = []
    for key, value in pairs:
        line = next(lines)
        if key in seen:
            raise InputError(f"line {line}: {one_line(shorten(key))} is given twice")
        seen.add(key)
        item = _item(value, lines, depth + 1)
        if isinstance(value, tuple) and isinstance(item, Atom):
            members += [(f"{key}.{name}", part) for name, part in item.members]
        else:
            members.append((key, item))
    return Atom(start, f"{{{','.join(key for key, _ in pairs)}}}", members)


def _item(value: Any, lines: Iterator[int], depth: int) -> ListItem:
    if isinstance(value, str):
        return Atom(next(lines), whole(value.strip()))
    if depth > brackets.MAX_DEPTH:
        raise InputError(f"line {next(lines)}: the brackets are nested too deeply")
    if isinstance(value, tuple):
        return _object(value, lines, depth)
    return Brackets(next(lines), [_item(part, lines, depth + 1) for part in value])
