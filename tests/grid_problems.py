"""Random grid problems, solved by trying every subset of the squares that are not blocked.

The package only holds the problems here; it has no part in solving them.
"""

import random
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from helpers import ATTACKS

from cp_queens import GridProblem
from cp_queens.problems.rules import Block

_MOST_FREE_SQUARES = 10

# S is a square, K a small number, and N a number from the next list.
_RULES = [
    *("at(S)", "not at(S)", "at(S) or at(S) or at(S)", "attacked(S)", "not attacked(S)"),
    *("at(S) != at(S)", "at(S) + at(S) + at(S) == 1", "at(S) <= attacked(S)", "queens % 2 == K"),
    *("N <= K", "N >= K", "N == K", "N != K", "N < N", "N > K or N < K", "2 * N >= K - 3"),
]
_NUMBERS = [
    *("queens", "queens", "(3 - 2 * queens)", "W", "W", "W", "(W * 2**50)", "abs(W - K)"),
    *("sum(at(0, c) for c in range(columns))", "sum(attacked(r, c) for r, c in free)"),
    *("(W // (queens - K))", "(W % (at(S) + at(S)))", "max(W, queens)", "(W * queens)"),
    *("at(queens - K, at(S))", "[3, -1, 4][queens - K]", "(W if at(S) else K)"),
]
_WEIGHTS = [
    "sum(w[r][c] * at(r, c) for r, c in free)",
    "sum(abs(w[r][c]) for r, c in free if at(r, c))",
    "sum(2 if at(r, c) else w[r][c] for r, c in free)",
]


class Case(NamedTuple):
    problem: GridProblem
    solutions: list  # sorted
    objective: str
    values: dict  # of the objective, for the solutions on which it is defined


class Naive:
    def __init__(self, rows, columns, variant, walls, has_stars, data):
        self.rows, self.columns, self.variant, self.walls = rows, columns, variant, walls
        self.has_stars, self.data = has_stars, data
        self.floor = [s for s in product(range(rows), range(columns)) if s not in walls]
        self.attacks = cache(self._attacks)

    def _attacks(self, a, b):
        (r, c), (r2, c2) = sorted((a, b))
        down, across = r2 - r, c2 - c
        steps = max(down, abs(across))
        if a == b or a in self.walls or b in self.walls:
            return False
        if self.has_stars:
            return steps == 1
        if down and across and not ATTACKS[self.variant](down, across, self.rows):
            return False
        is_straight = not down or not across or down == abs(across)
        between = ((r + i * down // steps, c + i * across // steps) for i in range(steps))
        return not (is_straight and self.walls.intersection(between))

    def is_peaceful(self, queens):
        return not any(self.attacks(a, b) for a, b in combinations(queens, 2))

    def dominates(self, queens):
        return all(any(q == s or self.attacks(q, s) for q in queens) for s in self.floor)

    def value(self, code, queens):
        names = {
            "at": lambda r, c: (r, c) in queens,
            "attacked": lambda r, c: (
                (r, c) in self.floor and any(self.attacks(q, (r, c)) for q in queens)
            ),
            "queens": len(queens),
            "columns": self.columns,
        }
        try:
            return int(eval(code, names | self.data))
        except (ZeroDivisionError, IndexError):
            return None


def random_case(seed, largest=64):
    """On a large board, all but a few squares are blocked."""
    chance = random.Random(seed)
    stars = 1 if chance.random() < 0.06 else None
    variant = "no-touch" if stars else chance.choice(["classic"] * 3 + list(ATTACKS))
    side = chance.choice([3, 4, 4, 5, 5, 9, 12, largest])
    rows, columns = (max(chance.randint(1, side), chance.randint(1, side)) for _ in range(2))
    if stars or variant == "toroidal":
        rows = columns = 4 if stars else rows
    squares = list(product(range(rows), range(columns)))
    may_have_walls = not stars and variant != "toroidal"
    walls = set(chance.choices(squares, k=chance.choice([0, 1, 3]) * may_have_walls))
    floor = [square for square in squares if square not in walls]
    free = sorted(chance.sample(floor, min(len(floor), 14 if stars else _MOST_FREE_SQUARES)))
    data = {"w": [[chance.randint(-4, 6) for _ in range(columns)] for _ in range(rows)]}
    data["free"] = free or [(0, 0)]
    naive = Naive(rows, columns, variant, walls, bool(stars), data)

    options = {"stars": stars} if stars else _options(chance, naive.dominates(free))
    problem = GridProblem(rows, columns, variant=variant, data=data, **options).with_walls(walls)
    problem = problem.require(*(Block(*square) for square in floor if square not in free))
    sizes = range(len(free) + 1) if problem.queens == "any" else [problem.queens]
    solutions = [queens for size in sizes for queens in combinations(free, size)]
    if not options.get("allow_attacks"):
        solutions = list(filter(naive.is_peaceful, solutions))
    if options.get("dominate"):
        solutions = list(filter(naive.dominates, solutions))
    if stars:
        solutions = [s for s in solutions if all(len(set(x)) == 4 for x in zip(*s, strict=True))]

    def text(template):
        parts = {
            "S": lambda: "{}, {}".format(*chance.choice(free + squares[:1])),
            "K": lambda: str(chance.randint(0, 3)),
            "N": lambda: text(chance.choice(_NUMBERS)),
            "W": lambda: chance.choice(_WEIGHTS),
        }
        return "".join(parts[letter]() if letter in parts else letter for letter in template)

    if chance.random() < 0.25:
        row, column = chance.choice(free or squares)
        problem = problem.place(row, column)
        solutions = [queens for queens in solutions if (row, column) in queens]
    if chance.random() < 0.2:
        names = [index % (rows if stars else chance.randint(2, 3)) for index in range(len(squares))]
        chance.shuffle(names)
        problem = problem.regions([names[r * columns : (r + 1) * columns] for r in range(rows)])
        region, wanted = dict(zip(squares, names, strict=True)), sorted(set(names))
        solutions = [queens for queens in solutions if sorted(map(region.get, queens)) == wanted]
    for _ in range(chance.choice([0, 0, 1, 1, 2])):
        problem = problem.require(rule := text(chance.choice(_RULES)))
        code = compile(rule, "<rule>", "eval")
        solutions = [queens for queens in solutions if naive.value(code, queens)]
    code = compile(objective := text("N"), "<objective>", "eval")
    values = {queens: naive.value(code, queens) for queens in solutions}
    values = {queens: value for queens, value in values.items() if value is not None}
    return Case(problem, sorted(solutions), objective, values)


def _options(chance, can_dominate):
    return {
        "queens": chance.choice(["any", "any", "any", "any", 0, 1, 2, 2, 3, 3, 4, 5]),
        "dominate": chance.random() < (0.5 if can_dominate else 0.05),
        "allow_attacks": chance.random() < 0.5,
    }
