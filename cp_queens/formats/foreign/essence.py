"""Reads the Essence parameters in which CSPLib publishes its problems 079 and 080."""

import re
from itertools import takewhile

from cp_queens.errors import InputError
from cp_queens.formats.brackets import Item, integer, pairs
from cp_queens.formats.foreign.fields import known_fields, size_of, statements
from cp_queens.formats.reading import Reading, Request, based_square
from cp_queens.formats.remarks import Remark
from cp_queens.formats.text import as_typed, blanked
from cp_queens.problems.rules import Block, ExcludedDiagonal, Place, Rule

_NAMES = ("n", "blocks", "init", "diags", "numdiags")
_STATEMENT = re.compile(r"(?i)letting\s+\w+\s*(=|be\b)|language\s+essence|(num)?diags\s*=(?!=)")
_HEAD = r"\b(?:letting\s+)?(\w+)(?:\s*=|\s+be\b)"
_TOML_TABLE = re.compile(r"""\[\s*["']?[^\W\d]""")
# Comments in other languages' styles, the line that names the language, and a matrix's domain.
_NO_VALUES = r"(?i)(?:%|#|//).*|\blanguage[ \t]+essence.*|;\s*int\([\d. ]*\)"
# People also start comments with %, so it is modulo only between a number and more arithmetic.
_MODULO = re.compile(
    r"(?m)^[^%#\n]*[0-9)]\s*+%\s*+[-(\s]*+([0-9]++|n\b)(?=[-+*/%()\[\],;0-9 \t]*+($|#|//|letting))"
)


def is_essence(lines: list[str]) -> bool:
    """Look for a statement. Below the heading of a table, `diags` is the data of a TOML file."""
    above_tables = takewhile(lambda line: not _TOML_TABLE.match(line), lines)
    return any(map(_STATEMENT.match, above_tables))


def read_essence(text: str, request: Request) -> Reading:
    text = blanked(r"\$.*", as_typed(text))
    _refuse_modulo(text)
    fields = known_fields(statements(blanked(_NO_VALUES, text), _HEAD), _NAMES)
    n = size_of(fields["n"])
    rules: list[Rule] = []
    bases = {}
    if "blocks" in fields:
        rules += _on_squares(Block, fields["blocks"], n, base=1, words="blocks")
        bases["blocks"] = "1-based"
    if "init" in fields:
        rules += _on_squares(Place, fields["init"], n, base=0, words="the queens in init")
        bases["init"] = "0-based"
    remarks: list[Remark | str] = []
    for name, base in bases.items():
        remarks.append(base if len(bases) == 1 else f"{name} {base}")
    if "diags" in fields or "numdiags" in fields:
        family = _diagonals(fields, n)
        rules += family[: request.first_diagonals]
        remarks += ["0-based", _which_diagonals(request.first_diagonals, len(family))]
    problem = request.setup.problem(n).require(*rules)
    return Reading(problem, "Essence parameters", tuple(remarks), is_family="diags" in fields)


def _refuse_modulo(text: str) -> None:
    if modulo := _MODULO.search(text):
        line = text.count("\n", 0, modulo.end()) + 1
        raise InputError(
            f"line {line}: % is modulo in Essence, and arithmetic is not worked out; "
            "write its result, or start a comment with $"
        )


def _on_squares(
    kind: type[Block | Place], squares: Item, n: int, base: int, words: str
) -> list[Rule]:
    """Return a rule of one kind for each square of a list. `words` name the list in an error."""
    return [
        kind(*based_square((r, c), n, base, words, line), origin=f"line {line}: [{r},{c}]")
        for line, (r, c) in pairs(squares)
    ]


def _diagonals(fields: dict[str, Item], n: int) -> list[ExcludedDiagonal]:
    """Return the diagonals: [k,1] has row + column = k, and [k,0] row - column + n - 1 = k."""
    listed = pairs(fields["diags"]) if "diags" in fields else []
    if "numdiags" in fields:
        stated = integer(fields["numdiags"])
        if stated != len(listed):
            line = fields["numdiags"].line
            raise InputError(f"line {line}: numdiags is {stated}, but diags lists {len(listed)}")
    diagonals = []
    for line, (k, is_rising) in listed:
        origin = f"line {line}: [{k},{is_rising}]"
        if is_rising not in (0, 1) or not 0 <= k <= 2 * n - 2:
            raise InputError(
                f"{origin} is not a diagonal: diags are 0-based pairs [k,s], "
                f"with k from 0 to {2 * n - 2} and s either 0 or 1"
            )
        row = max(0, k - n + 1)
        if is_rising:
            diagonals.append(ExcludedDiagonal(row, k - row, "rising", origin=origin))
        else:
            diagonals.append(ExcludedDiagonal(row, row - k + n - 1, "falling", origin=origin))
    return diagonals


def _which_diagonals(first: int | None, total: int) -> Remark:
    """Return the remark on how many of a family's diagonals are taken."""
    if first is None:
        return Remark("all ", str(total), " diagonals", "--first-diagonals D takes the first D")
    if first > total:
        raise InputError(f"it has only {total} diagonals, not {first}")
    return Remark(f"the first {first} of ", str(total), " diagonals")
