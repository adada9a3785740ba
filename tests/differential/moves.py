"""How each kind of piece attacks, walked square by square."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

FAR = 99  # more steps than any board here has room for


def all_ways(a, b, reach):
    """Return a step and its mirror images, each with the number of times that it may be taken."""
    return dict.fromkeys([*product((a, -a), (b, -b)), *product((b, -b), (a, -a))], reach)


ROOK = all_ways(0, 1, FAR)
BISHOP = all_ways(1, 1, FAR)
QUEEN = ROOK | BISHOP
KNIGHT = all_ways(1, 2, 1)

KINDS = {
    "king": all_ways(0, 1, 1) | all_ways(1, 1, 1),
    "queen": QUEEN,
    "rook": ROOK,
    "bishop": BISHOP,
    "knight": KNIGHT,
    "amazon": QUEEN | KNIGHT,
    "empress": ROOK | KNIGHT,
    "princess": BISHOP | KNIGHT,
    "nightrider": all_ways(1, 2, FAR),
    "camel": all_ways(1, 3, 1),
    "Q2": all_ways(0, 1, 2) | all_ways(1, 1, 2),
    "DDF": all_ways(0, 2, FAR) | all_ways(1, 1, 1),
    "WAH": all_ways(0, 1, 1) | all_ways(2, 2, 1) | all_ways(0, 3, 1),
    "own": ROOK | all_ways(2, 3, 1),
    "pawn": {(-1, -1): 1, (-1, 1): 1},
    "lance": {(-1, 0): FAR},
    "lopsided": {(0, 1): FAR, (1, -1): FAR, (-1, 2): FAR, (-2, 0): 1, (0, -1): 1},
    "counter": {},
    "blocker": {},
}
# The Python for the kinds that the package does not know by name.
OWN_KINDS = {
    "own": "Piece('own', rides=[(1, 0)], leaps=[(3, 2)])",
    "lance": "Piece('lance', rides=[(-1, 0)], directed=True)",
    "lopsided": (
        "Piece('lopsided', rides=[(0, 1), (1, -1), (-1, 2)], leaps=[(-2, 0), (0, -1)], "
        "directed=True)"
    ),
}

# How a plain queen moves in each variant.
VARIANTS = {
    "classic": QUEEN,
    "toroidal": QUEEN,
    "amazon": KINDS["amazon"],
    "nightrider": QUEEN | KINDS["nightrider"],
    "semi": ROOK | {(1, -1): FAR, (-1, 1): FAR},
    "no-touch": ROOK | all_ways(1, 1, 1),
    "rooks": ROOK,
}


def kind_of(group):
    return group.rpartition(":")[2]


def colour_of(group):
    return group.rpartition(":")[0]


def selects(selector, group):
    """Return whether a colour, a kind, a group or None, for any piece, takes in this group."""
    return selector in (None, group, kind_of(group), colour_of(group))


def breaks_peace(peace, attacker, victim):
    """Return whether the peace forbids a piece of one group to attack a piece of another."""
    if peace == "none" or victim == "blocker":
        return False
    if peace == "enemies":
        return colour_of(attacker) != colour_of(victim)
    if peace == "alike":
        return attacker == victim
    return True


class Board(NamedTuple):
    """An empty board, with all that decides where a piece attacks."""

    rows: int
    columns: int
    variant: str = "classic"
    walls: frozenset = frozenset()
    line_of_sight: bool = False
    stars: int = 0

    @property
    def squares(self):
        return list(product(range(self.rows), range(self.columns)))

    @property
    def floor(self):
        return [square for square in self.squares if square not in self.walls]

    def moves(self, group):
        if self.stars:
            return KINDS["king"]
        if group == "queen":
            return VARIANTS[self.variant]
        moves = KINDS[kind_of(group)]
        if colour_of(group) == "black":  # it moves down the board
            return {(-down, across): reach for (down, across), reach in moves.items()}
        return moves

    def targets(self, start, pieces):
        """Return the squares that the piece on `start` attacks. `pieces` maps squares to groups."""
        found = set()
        for ray in rays(self, start, pieces[start]):
            for square in ray:
                found.add(square)
                if square in pieces and (self.line_of_sight or pieces[square] == "blocker"):
                    break
        return found

    def ray(self, start, step, reach=FAR):
        """Yield the squares on which a repeated step lands, on the empty board."""
        row, column = start
        for _ in range(reach):
            row += step[0]
            column += step[1]
            if self.variant == "toroidal":
                row %= self.rows
                column %= self.columns
            if (row, column) == start or not (0 <= row < self.rows and 0 <= column < self.columns):
                return
            if (row, column) not in self.walls:
                yield row, column
            elif max(abs(step[0]), abs(step[1])) == 1:  # a longer step leaps over a wall
                return


@lru_cache(maxsize=2000)
def rays(board, start, group):
    """Return the squares along each move of a piece, on the empty board."""
    found = [list(board.ray(start, step, reach)) for step, reach in board.moves(group).items()]
    return [ray for ray in found if ray]
