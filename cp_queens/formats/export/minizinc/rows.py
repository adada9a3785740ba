"""The MiniZinc board that has one queen in each row, and so a variable for each row."""

from cp_queens.formats.export.minizinc.boards import Paragraph, pieces_wanted, sum_of
from cp_queens.formats.export.minizinc.tables import Subscript
from cp_queens.problems.pieces import COLUMN, VARIANTS, Ride
from cp_queens.problems.problem import Problem
from cp_queens.problems.rules import NoQueenOn, Rule


class RowBoard:
    preludes = frozenset(["all_different"])

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def variable(self, number: int) -> Subscript:
        return Subscript("q", (str(number),))

    def paragraphs(self) -> list[Paragraph]:
        variables = [
            "% q[r] is the column of the queen in row r. Both count from 0.",
            f"int: n = {self._problem.n};",
            "set of int: ROW = 0..n - 1;",
            "array[ROW] of var 0..n - 1: q;",
        ]
        return [variables, self._no_attacks()]

    def _no_attacks(self) -> Paragraph:
        piece = VARIANTS[self._problem.variant]
        lines = [f"% No two queens attack each other: {self._problem.variant}."]
        for ride in piece.crossing_rides:
            keys = "q" if ride == COLUMN else f"[{_line_key(ride)} | r in ROW]"
            lines.append(f"constraint all_different({keys});")
        for leap in piece.leaps:
            apart = f"abs(q[r] - q[r + {leap.rows}]) != {leap.columns}"
            lines.append(f"constraint forall(r in ROW where r + {leap.rows} < n)({apart});")
        return lines

    def constraints(self, rule: Rule) -> Paragraph:
        squares = dict.fromkeys(rule.squares(self._problem.layout))
        if isinstance(rule, NoQueenOn):
            return [f"constraint q[{row}] != {column};" for row, column in squares]
        tests = [f"q[{row}] = {column}" for row, column in squares]
        if len(tests) == 1 and pieces_wanted(rule) == 1:
            return [f"constraint {tests[0]};"]
        return [f"constraint {sum_of(tests)} = {pieces_wanted(rule)};"]

    def output(self) -> str:
        return 'output [join(" ", [show(q[r]) | r in ROW]), "\\n"];'


def _line_key(ride: Ride) -> str:
    """Return an expression in `q[r]` and `r` that is the same for all the squares of one line."""
    weights = {"q[r]": ride.rows, "r": -ride.columns}
    if not ride.wraps:
        return _weighted_sum(weights)
    # MiniZinc's mod needs a value that is never negative, so add enough multiples of n.
    weights["n"] = sum(-weight for weight in weights.values() if weight < 0)
    return f"({_weighted_sum(weights)}) mod n"


def _weighted_sum(weights: dict[str, int]) -> str:
    text = ""
    for name, weight in weights.items():
        if weight == 0:
            continue
        term = name if abs(weight) == 1 else f"{abs(weight)} * {name}"
        if text:
            text += f" + {term}" if weight > 0 else f" - {term}"
        else:
            text = term if weight > 0 else f"-{term}"
    return text
