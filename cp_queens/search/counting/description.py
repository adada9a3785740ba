"""The text by which a checkpoint knows its problem. Stored files depend on it staying as it is."""

import json

from cp_queens.errors import InputError
from cp_queens.expressions.migration import with_rows_from_the_top
from cp_queens.problems.board import Square
from cp_queens.problems.formula import Formula
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import NoQueenOn, OneQueenOn
from cp_queens.problems.user import UserRule


def description(problem: AnyProblem, counts_classes: bool) -> str:
    """Return compact JSON that says what is counted, whatever the order of the problem's rules."""
    placed: dict[int, int] = {}
    forbidden: set[Square] = set()
    regions = []
    for rule in problem.constraints:
        squares = sorted(set(rule.squares(problem.layout)))
        if isinstance(rule, UserRule):
            raise InputError(
                f"a checkpoint cannot be used with {rule}, because a change to Python "
                "code would go unnoticed; write the rule as an expression"
            )
        if isinstance(rule, NoQueenOn):
            forbidden.update(squares)
        elif len(squares) == 1:
            row, column = squares[0]
            placed.setdefault(row, column)
            if placed[row] != column:  # two queens in a row: say so by forbidding the first
                forbidden.add((row, placed[row]))
        elif isinstance(rule, OneQueenOn):
            regions.append(squares)
    formulas = [rule for rule in problem.constraints if isinstance(rule, Formula)]
    facts = {
        "n": problem.n,
        "variant": problem.variant,
        "classes": counts_classes,
        "placed": sorted(placed.items()),
        "forbidden": sorted(forbidden),
        "regions": sorted(regions),
        "expressions": sorted(formula.text for formula in formulas),
        # Earlier releases wrapped such rows, so their counts of the same text must not be resumed.
        "rows_off_the_board": any(formula.may_leave_the_rows() for formula in formulas),
        "data": dict(sorted(problem.data.items())),
    }
    return json.dumps({key: value for key, value in facts.items() if value}, separators=(",", ":"))


def migrated(stored: str) -> str:
    """Return a stored description with `at(-1, c)` rewritten, as it is in a problem file."""
    facts = json.loads(stored)
    if "expressions" in facts:
        n = facts["n"]
        data = facts.get("data", {})
        texts = [with_rows_from_the_top(text, n, n, data) for text in facts["expressions"]]
        facts["expressions"] = sorted(texts)
    return json.dumps(facts, separators=(",", ":"))
