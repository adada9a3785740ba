"""What stored problems and checkpoints need, now that `at(-1, c)` no longer means the last row."""

import re
from collections.abc import Collection, Mapping

from cp_queens.expressions.context import Context
from cp_queens.expressions.expand import Datum, expand
from cp_queens.expressions.language import Language
from cp_queens.expressions.operators import Expression
from cp_queens.expressions.sequences import Value, number
from cp_queens.expressions.source import blanked

# This works on the text, and not on its syntax tree, so that comments and spacing are kept.
_NEGATIVE_ROW = re.compile(
    r"""\b(?:at|attacked|attackers) [\s)]* \(
        [\s(]* (?P<sign>-) [\s(]* [1-9][\d_]* [\s)]* ,""",
    re.VERBOSE,
)
_LOOP_VARIABLES = re.compile(r"\bfor\b([\w\s,()\[\]]*?)\bin\b")


def with_rows_from_the_top(text: str, rows: int, columns: int, data: Collection[str]) -> str:
    """Return the text with each row that is written as a negative number counted from the top.

    >>> with_rows_from_the_top("at(-1, 0) or attacked(-2, -2)", 8, 8, data=[])
    'at(n - 1, 0) or attacked(n - 2, -2)'
    """
    code = blanked(text)
    signs = [match.span("sign") for match in _NEGATIVE_ROW.finditer(code)]
    if not signs:
        return text
    height = "n" if rows == columns else "rows"
    loop_variables = re.findall(r"\w+", " ".join(_LOOP_VARIABLES.findall(code)))
    if height in data or height in loop_variables:
        height = str(rows)
    for start, end in reversed(signs):
        text = f"{text[:start]}{height} - {text[end:].lstrip(' ')}"
    return text


def may_leave_the_rows(
    source: str | Expression, language: Language, data: Mapping[str, Datum]
) -> bool:
    """Return whether a constraint may give `at` a row that is off the board."""
    at = language.functions["at"]
    asked = []

    def noting_the_row(context: Context, row: Value, column: Value, **named: str) -> Value:
        asked.append(number(row))
        return at.expand(context, row, column, **named)

    functions = {**language.functions, "at": at._replace(expand=noting_the_row)}
    expand(source, language._replace(functions=functions), data)
    return any(row.low < 0 or row.high >= language.board.rows for row in asked)
