"""Writes a problem as a MiniZinc model that needs no other file: its board, then its rules."""

import textwrap
from typing import NamedTuple

from cp_queens.errors import InputError, printable
from cp_queens.expressions.definedness import Definedness
from cp_queens.expressions.tree import Node, conjuncts
from cp_queens.formats.export.minizinc.boards import BoardVariables, Paragraph
from cp_queens.formats.export.minizinc.pieces import PieceBoard
from cp_queens.formats.export.minizinc.rows import RowBoard
from cp_queens.formats.export.minizinc.squares import SquareBoard
from cp_queens.formats.export.minizinc.tables import DataTables
from cp_queens.formats.export.minizinc.terms import PRELUDES, TermWriter
from cp_queens.problems.formula import Formula, Objective
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.user import UserRule

_GECODE_LIMIT = 2**31 - 2
_WIDTH = 96


class MiniZincModel(NamedTuple):
    text: str
    warning: str | None


def write_minizinc(problem: AnyProblem) -> MiniZincModel:
    """Return the model, in which each rule stands under the user's own words for it."""
    for rule in problem.constraints:
        if isinstance(rule, UserRule):
            raise InputError(
                f"a MiniZinc model cannot hold {rule}, which is Python; write it as an expression"
            )
    board = _board_of(problem)
    formulas = _FormulaWriter(problem, board)

    # The rules are written first, since they decide what must be declared above them.
    rules = []
    for rule in problem.constraints:
        lines = formulas.constraints(rule) if isinstance(rule, Formula) else board.constraints(rule)
        rules.append(_comment(str(rule)) + lines)
    goal = formulas.goal(problem.objective) if problem.objective else ["solve satisfy;"]
    warning = _warning(formulas.terms.largest_number)
    preludes = formulas.terms.preludes | board.preludes

    paragraphs = [
        _comment(warning) if warning else [],
        *([text] for name, text in PRELUDES.items() if name in preludes),
        *board.paragraphs(),
        formulas.tables.declarations(),
        *rules,
        goal,
        [board.output()],
    ]
    texts = ["\n".join(map(_wrapped, paragraph)) for paragraph in paragraphs if paragraph]
    return MiniZincModel("\n\n".join(texts) + "\n", warning)


def _board_of(problem: AnyProblem) -> BoardVariables:
    if not isinstance(problem, GridProblem):
        return RowBoard(problem)
    if problem.pieces:
        return PieceBoard(problem)
    return SquareBoard(problem)


class _FormulaWriter:
    """Writes the rules that are expressions, and the objective.

    In MiniZinc an undefined value falsifies only the test around it, but for us it breaks the
    whole rule. So each tree is first rewritten to have a value on every board, with "defined" as
    a condition of its own.
    """

    def __init__(self, problem: AnyProblem, board: BoardVariables) -> None:
        self._definedness = Definedness()
        self._conditions = {
            rule: self._conditions_of(rule.tree)
            for rule in problem.constraints
            if isinstance(rule, Formula)
        }
        roots = [condition for of_rule in self._conditions.values() for condition in of_rule]
        if problem.objective:
            objective = self._definedness.total(problem.objective.formula.tree)
            roots += [objective.value, objective.defined]
        self.tables = DataTables(problem.data)
        self.terms = TermWriter(roots, board.variable, self.tables)

    def constraints(self, rule: Formula) -> Paragraph:
        return self._require(self._conditions[rule]) or ["constraint true;"]

    def goal(self, objective: Objective) -> Paragraph:
        value, defined = self._definedness.total(objective.formula.tree)
        lines = _comment(f"{objective.sense} {objective}")
        if objective.is_tuple:
            lines += _comment("The items are packed into one number that keeps their order.")
        lines += self._require(_nontrivial_conjuncts(defined))
        lines += self.terms.write(value)
        lines.append(f"var {value.low}..{value.high}: objective = {self.terms.number(value)};")
        lines.append(f"solve {objective.sense} objective;")
        return lines

    def _conditions_of(self, tree: Node) -> list[Node]:
        """Return the conditions under which a tree is defined and not 0, each once."""
        conditions = []
        for part in conjuncts(tree):
            conditions += _nontrivial_conjuncts(self._definedness.holds(part))
        return list(dict.fromkeys(conditions))

    def _require(self, conditions: list[Node]) -> Paragraph:
        lines = []
        for condition in conditions:
            lines += self.terms.write(condition)
            lines.append(f"constraint {self.terms.truth(condition)};")
        return lines


def _nontrivial_conjuncts(condition: Node) -> list[Node]:
    return [part for part in conjuncts(condition) if not part.is_always(True)]


def _warning(largest_number: int) -> str | None:
    if largest_number <= _GECODE_LIMIT:
        return None
    return (
        f"Numbers in this model can reach {largest_number:,}. Gecode's integers have 32 bits, so "
        "it may refuse the model or lose boards; use a solver with 64-bit integers, such as CP-SAT."
    )


def _comment(text: str) -> Paragraph:
    """Return a user's text as comment lines. No character of it can end the comment."""
    safe_text = printable(text.replace("\r\n", "\n"))
    return [f"% {line}" for line in _wrap(safe_text, indent="")]


def _wrapped(statement: str) -> str:
    if statement.startswith("%"):
        return statement
    return "\n".join(_wrap(statement, indent="    "))


def _wrap(text: str, indent: str) -> list[str]:
    """Return the lines of a text, with the long ones broken at spaces."""
    wrapper = textwrap.TextWrapper(
        _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return [part for line in text.split("\n") for part in wrapper.wrap(line)]
