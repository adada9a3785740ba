"""The MiniZinc board that has any number of queens or stars, and so a variable for each square."""

from itertools import product

from cp_queens.formats.export.minizinc.boards import (
    EACH_SQUARE,
    Paragraph,
    dimensions,
    pieces_wanted,
    sum_of,
    walls_declaration,
)
from cp_queens.formats.export.minizinc.tables import Subscript
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.pieces import VARIANTS, Ride
from cp_queens.problems.rules import Rule

_RAY = [
    "% The queens from a square onwards, as far as a wall or the edge.",
    "function var int: ray(int: r, int: c, int: down, int: across) =\n"
    "  if is_floor(r, c) then queen[r, c] + ray(r + down, c + across, down, across) else 0 endif;",
]
_RING = [
    "% The queens on a diagonal that wraps around.",
    "function var int: ring(int: r, int: c, int: across) =\n"
    "  sum(i in ROW)(queen[(r + i) mod rows, (c + i * across + columns) mod columns]);",
]
_QUEEN_ON = (
    "function var int: queen_on(int: r, int: c) = if is_floor(r, c) then queen[r, c] else 0 endif;"
)


class SquareBoard:
    preludes: frozenset[str] = frozenset()

    def __init__(self, problem: GridProblem) -> None:
        self._problem = problem
        self._piece = VARIANTS[problem.variant]

    def variable(self, number: int) -> Subscript:
        row, column = divmod(number, self._problem.columns)
        return Subscript("queen", (str(row), str(column)))

    def paragraphs(self) -> list[Paragraph]:
        problem = self._problem
        variables = [
            "% queen[r, c] is 1 if a queen stands there. Rows and columns count from 0.",
            *dimensions(problem),
            "array[ROW, COLUMN] of var 0..1: queen;",
        ]
        if problem.stars:
            return [variables, self._stars()]
        paragraphs = [variables]
        if problem.queens != "any":
            paragraphs.append([f"constraint sum(queen) = {problem.queens};"])
        if problem.walls:
            paragraphs.append(self._walls())
        if problem.dominate or not problem.allow_attacks:
            paragraphs.append(self._functions())
        if not problem.allow_attacks:
            paragraphs.append(self._no_attacks())
        if problem.dominate:
            paragraphs.append(self._domination())
        return paragraphs

    def _stars(self) -> Paragraph:
        return [
            "% So many stars in each row and column, and no two touching.",
            f"int: stars = {self._problem.stars};",
            "constraint forall(r in ROW)(sum(c in COLUMN)(queen[r, c]) = stars);",
            "constraint forall(c in COLUMN)(sum(r in ROW)(queen[r, c]) = stars);",
            "constraint forall(r in 1..rows - 1, c in 1..columns - 1)"
            "(sum(a, b in 0..1)(queen[r - a, c - b]) <= 1);",
        ]

    def _walls(self) -> Paragraph:
        return [
            "% The walls, each as r * columns + c.",
            walls_declaration(self._problem),
            "constraint forall(w in WALLS)(queen[w div columns, w mod columns] = 0);",
        ]

    def _functions(self) -> Paragraph:
        """Define the functions that count the queens which a square sees."""
        is_floor = "r in ROW /\\ c in COLUMN"
        if self._problem.walls:
            is_floor += " /\\ not (r * columns + c in WALLS)"
        lines = [f"test is_floor(int: r, int: c) = {is_floor};", *_RAY]
        if any(ride.wraps for ride in self._piece.rides):
            lines += _RING
        if self._piece.leaps:
            lines.append(_QUEEN_ON)
        return lines

    def _no_attacks(self) -> Paragraph:
        lines = [f"% No two queens attack each other: {self._problem.variant}."]
        for ride in self._piece.rides:
            down, across = _forward_step(ride)
            if ride.wraps:
                lines.append(f"constraint forall(c in COLUMN)(ring(0, c, {across}) <= 1);")
            else:
                starts = f"{EACH_SQUARE} where not is_floor({_moved(-down, -across)})"
                lines.append(f"constraint forall({starts})(ray(r, c, {down}, {across}) <= 1);")
        for leap in self._piece.leaps:
            for across in (-leap.columns, leap.columns):
                pair = f"queen[r, c] + queen_on({_moved(leap.rows, across)})"
                lines.append(f"constraint forall({EACH_SQUARE})({pair} <= 1);")
        return lines

    def _domination(self) -> Paragraph:
        seen = []
        for ride in self._piece.rides:
            down, across = _forward_step(ride)
            if ride.wraps:
                seen.append(f"ring(r, c, {across})")
            else:
                seen += [f"ray(r, c, {down}, {across})", f"ray(r, c, {-down}, {-across})"]
        for leap in self._piece.leaps:
            for down, across in product((-leap.rows, leap.rows), (-leap.columns, leap.columns)):
                seen.append(f"queen_on({_moved(down, across)})")
        return [
            "% Every square but a wall holds a queen or is attacked.",
            f"constraint forall({EACH_SQUARE} where is_floor(r, c))(\n  {' + '.join(seen)} >= 1);",
        ]

    def constraints(self, rule: Rule) -> Paragraph:
        squares = dict.fromkeys(rule.squares(self._problem.layout))
        queens = [f"queen[{row}, {column}]" for row, column in squares]
        total = queens[0] if len(queens) == 1 else sum_of(queens)
        return [f"constraint {total} = {pieces_wanted(rule)};"]

    def output(self) -> str:
        return (
            'output [join(" ",\n'
            f'  ["\\(r),\\(c)" | {EACH_SQUARE} where fix(queen[r, c]) = 1]), "\\n"];'
        )


def _forward_step(ride: Ride) -> tuple[int, int]:
    """Return the rows and columns from one square of a line to the next in reading order."""
    return max((ride.rows, ride.columns), (-ride.rows, -ride.columns))


def _moved(down: int, across: int) -> str:
    """Return the text of the square that is a step away from `r, c`."""
    return f"{_plus('r', down)}, {_plus('c', across)}"


def _plus(name: str, number: int) -> str:
    if number > 0:
        return f"{name} + {number}"
    if number < 0:
        return f"{name} - {-number}"
    return name
