"""Reads a SAT solver's answer to the DIMACS export.

The format of the SAT competitions has a line `s SATISFIABLE`, and then lines that start with `v`
and list literals, up to a 0. False ones may be left out. MiniSat's file of results has `SAT`, and
then the literals with no `v`.
"""

import re
from collections.abc import Iterator

from cp_queens.errors import InputError, quoted
from cp_queens.formats.boards.context import BoardContext, BoardRow
from cp_queens.formats.cells import TextLine

_VERDICT = re.compile(r"\s*s\s+(?P<word>SATISFIABLE|UNSATISFIABLE|UNKNOWN)\s*")
_MINISAT_VERDICT = re.compile(r"(?P<word>SAT|UNSAT)\s*")
_LITERALS = re.compile(r"v(?:\s++-?[0-9]{1,12}+)*+")
_MINISAT_LITERALS = re.compile(r"(?:-?[0-9]{1,12}+(?:\s++|$))++")
_COMMENT = re.compile(r"c(\s|$)")


def is_sat(lines: list[TextLine], _: BoardContext) -> bool:
    """Look for a verdict. XCSP3's solvers have the same verdicts, with other values."""
    if not _is_minisat(lines) and not any(_VERDICT.fullmatch(line.text) for line in lines):
        return False
    return not any("<instantiation" in line.text for line in lines)


def _is_minisat(lines: list[TextLine]) -> bool:
    return bool(lines and _MINISAT_VERDICT.fullmatch(lines[0].text))


def read_sat(lines: list[TextLine], context: BoardContext) -> Iterator[BoardRow]:
    """Yield a row for each model."""
    is_minisat = _is_minisat(lines)
    model = _Model(context)
    promised = 0
    for line in lines:
        text = line.text.strip()
        if verdict := _VERDICT.fullmatch(text) or _MINISAT_VERDICT.fullmatch(text):
            model.need_ended()
            if verdict["word"] in ("SATISFIABLE", "SAT"):
                promised += 1
            elif not model.finished:
                message = "the solver gives no board; for that, see cpqueens prove"
                raise context.error(line.number, message)
        elif _COMMENT.match(text):
            context.skipped.append(line.number)
        elif _LITERALS.fullmatch(text) or (is_minisat and _MINISAT_LITERALS.fullmatch(text)):
            for literal in map(int, text.removeprefix("v").split()):
                yield from model.add(literal, line.number)
        elif text:
            message = f"cannot read {quoted(text)} as a SAT solver's c, s or v line"
            raise context.error(line.number, message)
    model.need_ended()
    if model.finished < promised:
        raise InputError("the solver says SATISFIABLE, but the v lines of its board are missing")


class _Model:
    """Collects the literals of one model after another."""

    def __init__(self, context: BoardContext) -> None:
        self._context = context
        self._literals: set[int] = set()
        self._first_line = 0
        self.finished = 0

    def add(self, literal: int, line: int) -> list[BoardRow]:
        """Take a literal, and return the model's row if it is the 0 that ends it."""
        if not self._literals:
            self._first_line = line
        if -literal in self._literals:
            raise self._context.error(line, f"variable {abs(literal)} is both true and false")
        if literal:
            self._literals.add(literal)
            return []
        row = BoardRow("model", self._first_line, [each for each in self._literals if each > 0])
        self._literals = set()
        self.finished += 1
        return [row]

    def need_ended(self) -> None:
        if self._literals:
            message = "this answer is cut off, since it does not end in 0"
            raise self._context.error(self._first_line, message)
