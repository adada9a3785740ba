"""Reads a SAT solver's answer to the DIMACS export.

The format of the SAT competitions has a line `s SATISFIABLE`, and then lines that start with `v`
and list literals, up to a 0. False ones may be left out. MiniSat's file of results has `SAT`, and
then the literals with no `v`. A model that is printed as a plain list is found in numbers.py.
"""

import re

from cp_queens.errors import InputError, plural, quoted
from cp_queens.formats.boards.context import BoardContext, BoardRow
from cp_queens.formats.cells import COMMENT, TextLine

_SATISFIABLE = ("SATISFIABLE", "SAT")
_UNSATISFIABLE = ("UNSATISFIABLE", "UNSAT")
_UNDECIDED = ("UNKNOWN", "INDETERMINATE", "INDET")
_VERDICT = re.compile(rf"(s\s+)?(?P<word>{'|'.join(_SATISFIABLE + _UNSATISFIABLE + _UNDECIDED)})")
_TOTAL = re.compile(r"s\s+SOLUTIONS\s+(?P<models>[0-9]{1,18})")  # from picosat --all
_LITERALS = re.compile(r"(v\s++)?(?:-?[0-9]{1,12}+(?:\s++|$))++|v")
_COMMENT = re.compile(r"c(\s|$)")
_MINISAT_LOG = re.compile(
    r"={20}|\|.{60}|WARNING|\*\*\*|Solved by"
    r"|(restarts|conflicts|decisions|propagations|conflict literals|Memory used|CPU time) +:"
)
_NO_ANSWER = "this output of a SAT solver holds no answer"


def is_sat(lines: list[TextLine], _: BoardContext) -> bool:
    """Look for the lines of a SAT solver. XCSP3 has the same verdicts, with other values."""
    if not lines or any("<instantiation" in line.text for line in lines):
        return False
    if _is_minisat_result(lines) or _is_only_a_log(lines):
        return True
    marked = (line.text.strip() for line in lines if line.text.lstrip().startswith(("s", "v")))
    return any(_VERDICT.fullmatch(text) or _has_a_false_literal(text) for text in marked)


def _has_a_false_literal(text: str) -> bool:
    return "-" in text and bool(_LITERALS.fullmatch(text))


def _is_minisat_result(lines: list[TextLine]) -> bool:
    return lines[0].text.strip() in ("SAT", "UNSAT", "INDET")


def _is_only_a_log(lines: list[TextLine]) -> bool:
    """Tell whether the lines are all a solver's comments or statistics, but for a last verdict."""
    log = lines[:-1] if _VERDICT.fullmatch(lines[-1].text.strip()) else lines
    has_a_verdict = len(log) < len(lines)
    if all(_COMMENT.match(line.text) for line in log):
        return True
    if not all(_COMMENT.match(line.text) or _MINISAT_LOG.match(line.text) for line in log):
        return False
    return has_a_verdict or any("Problem Statistics" in line.text for line in log)


def read_sat(lines: list[TextLine], context: BoardContext) -> list[BoardRow]:
    """Return a row for each model."""
    needs_v = bool(lines) and not _is_minisat_result(lines)
    models = _Models(context)
    for line in lines:
        text = line.text.strip()
        if verdict := _VERDICT.fullmatch(text):
            models.take_verdict(verdict["word"], line.number)
        elif total := _TOTAL.fullmatch(text):
            models.take_total(int(total["models"]), line.number)
        elif _LITERALS.fullmatch(text) and (text.startswith("v") or not needs_v):
            for literal in text.removeprefix("v").split():
                models.take_literal(int(literal), line.number)
        elif _is_comment(text):
            context.skipped.append(line.number)
        else:
            message = f"cannot read {quoted(text)} as a SAT solver's c, s or v line"
            raise context.error(line.number, message)
    return models.finish()


def _is_comment(text: str) -> bool:
    """Tell whether a line is a comment, a statistic, or words that can hold no board."""
    if _COMMENT.match(text) or COMMENT.match(text) or _MINISAT_LOG.match(text):
        return True
    return not re.search(r"[0-9]\W+[0-9]|[0-9]{3}|^[vs]\b|Q\W|\WQ|\.\W*\.", text)


def need_every_square(literals: set[int], line: int, context: BoardContext) -> None:
    """Refuse a model with no 0 at its end, unless it gives each square's variables a value."""
    rows, columns = context.shape or (0, 0)
    for variable in range(1, rows * columns * context.depth + 1):
        if variable not in literals and -variable not in literals:
            raise context.error(
                line,
                "this answer is cut off, since it does not end in 0 "
                f"and has no value for variable {variable}",
            )


class _Models:
    """Collects the literals of one model after another, and holds them against the verdicts."""

    def __init__(self, context: BoardContext) -> None:
        self._context = context
        self._rows: list[BoardRow] = []
        self._literals: set[int] = set()  # of the model that has not ended
        self._first_line = 0
        self._promised = 0

    def take_literal(self, literal: int, line: int) -> None:
        if not self._literals:
            self._first_line = line
        if -literal in self._literals:
            raise self._context.error(line, f"variable {abs(literal)} is both true and false")
        if literal == 0:
            self._add_row()
        else:
            self._literals.add(literal)

    def take_verdict(self, word: str, line: int) -> None:
        """Take note of a solver's verdict.

        After a model, another only says why the listing ended.
        """
        self._end_model()
        if word in _SATISFIABLE:
            self._promised += 1
        elif not self._rows and word in _UNSATISFIABLE:
            message = "the solver gives no board; for that, see cpqueens prove"
            raise self._context.error(line, message)
        elif not self._rows:
            raise self._context.error(line, f"{_NO_ANSWER}, since it stopped at {word}")
        elif word in _UNDECIDED:
            self._context.remark("The file holds a partial result.")

    def take_total(self, total: int, line: int) -> None:
        self._end_model()
        if total != len(self._rows):
            listed = plural(len(self._rows), "model")
            raise self._context.error(line, f"the total is {total:,}, but the file has {listed}")

    def finish(self) -> list[BoardRow]:
        self._end_model()
        if len(self._rows) < self._promised:
            missing = "the solver says SATISFIABLE, but the v lines of its board are missing"
            if self._rows:
                raise InputError(missing)
            raise InputError(
                f"{_NO_ANSWER}: {missing}; MiniSat writes its answer to a file: "
                "minisat FORMULA ANSWER"
            )
        if not self._rows:
            raise InputError(_NO_ANSWER)
        return self._rows

    def _end_model(self) -> None:
        if self._literals:
            need_every_square(self._literals, self._first_line, self._context)
            self._add_row()

    def _add_row(self) -> None:
        true = [literal for literal in self._literals if literal > 0]
        self._rows.append(BoardRow("model", self._first_line, true))
        self._literals = set()
