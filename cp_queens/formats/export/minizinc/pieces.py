"""The MiniZinc board that has pieces of any kinds, and so a variable for each square and group."""

from itertools import product
from typing import NamedTuple

from cp_queens.formats.export.minizinc.boards import (
    EACH_SQUARE,
    Paragraph,
    dimensions,
    pieces_wanted,
    set_of,
    sum_of,
    walls_declaration,
)
from cp_queens.formats.export.minizinc.tables import Subscript
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.groups import PieceGroup
from cp_queens.problems.pieces import Displacement, Leap
from cp_queens.problems.rules import OneQueenOn, Rule

_DOMINATION = [
    "% Every square but a wall holds a piece or is attacked.",
    f"constraint forall({EACH_SQUARE} where not (r * columns + c in WALLS))(\n"
    "  exists(g in GROUP)(piece[r, c, g] = 1 \\/ attacked(r, c, g)));",
]


class _Move(NamedTuple):
    """A row of the model's table `move`: one direction in which a group rides or leaps."""

    group: int
    down: int
    across: int
    most_steps: int


class PieceBoard:
    preludes: frozenset[str] = frozenset()

    def __init__(self, problem: GridProblem) -> None:
        self._problem = problem
        self._groups = problem.layout.groups

    def variable(self, number: int) -> Subscript:
        square, group = divmod(number, len(self._groups))
        row, column = divmod(square, self._problem.columns)
        return Subscript("piece", (str(row), str(column), str(group)))

    def paragraphs(self) -> list[Paragraph]:
        problem = self._problem
        paragraphs = [self._variables(), self._group_sizes()]
        if problem.dominate or problem.peace != "none":
            paragraphs.append(self._move_table() + self._attack_predicates())
        if problem.peace != "none":
            paragraphs.append(self._peace())
        if problem.dominate:
            paragraphs.append(_DOMINATION)
        return paragraphs

    def _variables(self) -> Paragraph:
        names = ", ".join(f'"{group.name}"' for group in self._groups)
        return [
            "% piece[r, c, g] is 1 if a piece of group g stands there. All three count from 0.",
            *dimensions(self._problem),
            f"set of int: GROUP = 0..{len(self._groups) - 1};",
            f"array[GROUP] of string: name = array1d(GROUP, [{names}]);",
            "array[ROW, COLUMN, GROUP] of var 0..1: piece;",
            "% The walls, each as r * columns + c. Any other square holds one piece at most.",
            walls_declaration(self._problem),
            f"constraint forall({EACH_SQUARE})(\n"
            "  sum(g in GROUP)(piece[r, c, g]) <= bool2int(not (r * columns + c in WALLS)));",
        ]

    def _group_sizes(self) -> Paragraph:
        """State the sizes that are given, and that all armies have equally many of each kind."""
        lines = [f"function var int: number(int: g) = sum({EACH_SQUARE})(piece[r, c, g]);"]
        first_of_kind: dict[str, int] = {}
        for g, group in enumerate(self._groups):
            first = first_of_kind.setdefault(group.piece.name, g)
            if group.size != "any":
                lines.append(f"constraint number({g}) = {group.size};")
            elif self._problem.armies and first != g:
                lines.append(f"constraint number({g}) = number({first});")
        return lines

    def _moves(self) -> list[_Move]:
        """Return the moves reversed, since the model walks from a square to its attackers."""
        longest_side = max(self._problem.rows, self._problem.columns)
        moves = []
        for g, group in enumerate(self._groups):
            piece = group.moves.backwards()
            for ride in piece.rides:
                most_steps = ride.limit or longest_side
                moves.append(_Move(g, ride.rows, ride.columns, most_steps))
                if not piece.directed:
                    moves.append(_Move(g, -ride.rows, -ride.columns, most_steps))
            for leap in piece.leaps:
                steps = [(leap.rows, leap.columns)] if piece.directed else _mirror_images(leap)
                moves += [_Move(g, down, across, most_steps=1) for down, across in steps]
        return moves

    def _move_table(self) -> Paragraph:
        moves = self._moves()
        table = ",\n  ".join(", ".join(map(str, move)) for move in moves)
        lines = [
            "% Each move: its group, its step down and across, and how many steps it may take."
        ]
        if any(group.piece.directed for group in self._groups):
            lines.append("% The steps are reversed: they lead from a square to its attackers.")
        lines.append(f"set of int: MOVE = 1..{len(moves)};")
        lines.append(f"array[MOVE, 1..4] of int: move = array2d(MOVE, 1..4, [\n  {table}]);")
        return lines

    def _attack_predicates(self) -> Paragraph:
        """Define `attacked`, which walks outwards from a square along each move of a group."""
        stoppers = [
            g
            for g, group in enumerate(self._groups)
            if group.is_blocker or self._problem.line_of_sight
        ]
        row = "r + k * move[m, 2]"
        column = "c + k * move[m, 3]"
        if self._problem.variant == "toroidal":
            row = f"(({row}) mod rows + rows) mod rows"
            column = f"(({column}) mod rows + rows) mod rows"
        return [
            "% The groups that stop a ride.",
            f"set of int: STOPPERS = {set_of(stoppers)};",
            "% Whether a move from r, c meets a piece of its group, on its kth step or later.",
            "predicate meets(int: r, int: c, int: m, int: k) =\n"
            f"  let {{ int: a = {row};\n"
            f"        int: b = {column}; }} in\n"
            "  if k > move[m, 4] \\/ not (a in ROW /\\ b in COLUMN) \\/ (a = r /\\ b = c)"
            " then false\n"
            "  elseif a * columns + b in WALLS /\\ max(abs(move[m, 2]), abs(move[m, 3])) = 1"
            " then false\n"
            "  else piece[a, b, move[m, 1]] = 1\n"
            "    \\/ (forall(s in STOPPERS)(piece[a, b, s] = 0) /\\ meets(r, c, m, k + 1)) endif;",
            "predicate attacked(int: r, int: c, int: g) =\n"
            "  exists(m in MOVE where move[m, 1] = g)(meets(r, c, m, 1));",
        ]

    def _peace(self) -> Paragraph:
        peace = self._problem.peace
        lines = [f"% The peace is {peace}: these are the groups that each may not attack."]
        for g, group in enumerate(self._groups):
            spared = [h for h, other in enumerate(self._groups) if _spares(peace, group, other)]
            if spared:
                lines.append(
                    f"constraint forall({EACH_SQUARE}, h in {set_of(spared)})"
                    f"(piece[r, c, h] = 1 -> not attacked(r, c, {g}));"
                )
        return lines

    def constraints(self, rule: Rule) -> Paragraph:
        layout = self._problem.layout
        squares = dict.fromkeys(rule.squares(layout))
        groups = layout.selected(rule.group if isinstance(rule, OneQueenOn) else None)
        pieces = [self.variable(literal) for literal in layout.literals_of(squares, groups)]
        return [f"constraint {sum_of(pieces)} = {pieces_wanted(rule)};"]

    def output(self) -> str:
        return (
            'output [join(" ", ["\\(r),\\(c)=" ++ name[g]\n'
            f'  | {EACH_SQUARE}, g in GROUP where fix(piece[r, c, g]) = 1]), "\\n"];'
        )


def _mirror_images(leap: Leap) -> list[Displacement]:
    return list(product(sorted({-leap.rows, leap.rows}), {-leap.columns, leap.columns}))


def _spares(peace: str, attacker: PieceGroup, target: PieceGroup) -> bool:
    """Return whether the peace forbids one group to attack another."""
    if attacker.is_blocker or target.is_blocker:
        return False
    if peace == "enemies":
        return attacker.colour != target.colour
    if peace == "alike":
        return attacker is target
    return peace == "all"
