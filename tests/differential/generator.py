"""The problem of a seed. It is tiny, or else a large board on which little is left open."""

import random
from dataclasses import replace
from math import comb, prod

from differential.cases import Case, Predicate, Rule
from differential.grammar import DATA, Grammar, selectors
from differential.moves import KINDS, VARIANTS, Board
from differential.oracle import Oracle

MOST_ARRANGEMENTS = 520  # that the oracle has to try on a grid
MOST_SOLUTIONS = 30  # above which a case is seldom kept, since every engine finds them all
SHAPES = [
    *[(1, 1), (1, 4), (5, 1), (1, 7), (2, 3), (3, 2), (2, 5), (3, 4), (4, 3)],
    *[(2, 2), (3, 3), (3, 3), (3, 3), (3, 3), (4, 4), (4, 4), (5, 5)],
]
LARGE_SHAPES = [(8, 8), (9, 9), (5, 14), (11, 7), (1, 64), (64, 2)]  # a word of squares, or more


def random_oracle(seed, family=None):
    """Return the Oracle of a seed's case. `family` may name the one of FAMILIES to use."""
    chance = random.Random(seed)
    if family is None:
        (family,) = chance.choices(list(SHARES), SHARES.values())
    while True:
        oracle = Oracle(_with_rules(chance, FAMILIES[family](chance)))
        found = len(oracle.solutions)
        if found == 0 and chance.random() < 0.75:
            continue  # or most cases would be contradictory
        if found <= MOST_SOLUTIONS or chance.random() < (MOST_SOLUTIONS / found) ** 2:
            return oracle


def random_expression(seed, n, depth):
    """Return an expression about a board of n with one queen in each row, which may use DATA."""
    board = Board(n, n)
    case = Case(board, by_rows=True, data={"free": board.squares})
    return Grammar(random.Random(seed), case).write("operation", depth)


def _by_rows(chance):
    if chance.random() < 0.04:
        return _mostly_placed(chance)
    variant = chance.choice(["classic", "classic", "no-touch", "rooks", *VARIANTS])
    n = chance.choice([1, 2, 3, 4, 4, 4, 5, 5, 5, 6, 6, 7])
    if variant in ("rooks", "no-touch"):
        n = min(n, 5)
    return Case(Board(n, n, variant), by_rows=True)


def _mostly_placed(chance):
    """Return a board with all but a few queens of the staircase solution in place."""
    n = chance.choice([10, 11, 11, 12, 13, 17] * 8 + [64, 65])  # none is 2 or 3 modulo 6
    open_rows = chance.randint(0, 4 if n < 20 else 2)
    staircase = list(enumerate([*range(1, n, 2), *range(0, n, 2)]))
    placed = chance.sample(staircase, n - open_rows)
    variant = chance.choice(["classic", "classic", "semi", "no-touch", "rooks"])
    rules = tuple(Rule("place", square) for square in placed)
    return Case(Board(n, n, variant), by_rows=True, rules=rules)


def _stars(chance):
    n, stars = chance.choice([(1, 1), (2, 1), (4, 1), (4, 1), (5, 1), (5, 1), (3, 2), (8, 2)])
    return Case(Board(n, n, "no-touch", stars=stars))


def _queens(chance, shape=None):
    variant = chance.choice(["classic"] * 4 + list(VARIANTS))
    case = Case(
        Board(0, 0, variant, line_of_sight=chance.random() < 0.15),
        queens=chance.choice(["any", "any", "any", "any", 0, 1, 2, 2, 3, 3, 4, 5]),
        peace=chance.choice(["all", "all", "none"]),
        dominate=chance.random() < 0.25,
    )
    return _on_a_grid(chance, case, shape)


def _largest(chance):
    return _queens(chance, shape=(64, 64))


def _pieces(chance):
    armies = chance.choice([0, 0, 0, 0, 2, 2, 3])
    most_kinds = {0: 3, 2: 2, 3: 1}[armies]
    kinds = [kind for kind in KINDS if kind != "blocker"]
    names = chance.sample(kinds, chance.choice([1, chance.randint(1, most_kinds)]))
    favourite = chance.choice(["queen", "queen", "pawn", "lopsided"])
    if chance.random() < 0.4 and favourite not in names:
        names[0] = favourite
    has_colours = bool(armies)
    if not armies and chance.random() < 0.35:
        has_colours = True
        names = [f"{chance.choice(['white', 'black'])}:{name}" for name in names]
    if chance.random() < 0.25:
        names.append("blocker")
    peaces = ["all", "all", "alike", "none"]
    if has_colours:
        peaces += ["enemies"] * 4
    variant = chance.choice(["classic"] * 4 + ["toroidal"])
    case = Case(
        Board(0, 0, variant, line_of_sight=chance.random() < 0.3),
        pieces={
            name: chance.choice(["any", "any", "any", 0, 1, 1, 1, 1, 2, 2, 3]) for name in names
        },
        armies=armies,
        peace=chance.choice(peaces),
        dominate=chance.random() < 0.2,
    )
    return _on_a_grid(chance, case)


FAMILIES = {
    "rows": _by_rows,
    "queens": _queens,
    "pieces": _pieces,
    "stars": _stars,
    "largest": _largest,
}
SHARES = {"rows": 35, "queens": 25, "pieces": 36, "stars": 4}  # the largest is too slow for this


def _on_a_grid(chance, case, shape=None):
    """Give a case a shape and walls. If it would have too many arrangements, block squares."""
    rows, columns = shape or _shape(chance, case)
    if case.board.variant == "toroidal":
        side = min(rows, columns)
        board = case.board._replace(rows=side, columns=side)
    else:
        board = case.board._replace(rows=rows, columns=columns)
        walls = chance.choices(board.squares, k=chance.choice([0, 0, 0, 1, 1, 3]))
        board = board._replace(walls=frozenset(walls))

    room = min(len(board.floor), 25)
    while _arrangements(case, room) > MOST_ARRANGEMENTS:
        room -= 1
    if room == len(board.floor):
        return replace(case, board=board)
    return replace(case, board=board, open_squares=tuple(sorted(chance.sample(board.floor, room))))


def _shape(chance, case):
    has_small_model = len(case.sizes) <= 2 and not case.board.line_of_sight
    if has_small_model and "blocker" not in case.sizes and chance.random() < 0.04:
        return chance.choice(LARGE_SHAPES)
    shapes = chance.sample(SHAPES, 4)
    for shape in shapes:  # prefer one that needs no blocked squares, which would break its symmetry
        if _arrangements(case, prod(shape)) <= MOST_ARRANGEMENTS:
            return shape
    return min(shapes, key=prod)


def _arrangements(case, squares):
    """Return in how many ways the pieces of a case can stand on so many squares."""
    ways = 1
    free_groups = 0
    for size in case.sizes.values():
        if size == "any":
            free_groups += 1
        elif size > squares:
            return 0
        else:
            ways *= comb(squares, size)
            squares -= size
    return ways * (1 + free_groups) ** squares


def _with_rules(chance, case):
    """Add data, constraints and an objective."""
    board = case.board
    squares = case.open_squares or board.squares
    free = sorted(chance.sample(squares, min(len(squares), 9)))
    weights = [[chance.randint(-4, 6) for _ in range(board.columns)] for _ in range(board.rows)]
    case = replace(case, data=DATA | {"v": weights, "free": free})
    grammar = Grammar(chance, case)
    is_large = board.rows * board.columns >= 64
    depth = 1 if is_large else chance.choice([1, 1, 2])
    if is_large:  # these would have thousands of terms
        grammar.templates["rule"].remove("<named rule>")

    rules = list(case.rules)
    for _ in range(chance.choice([0, 0, 0, 1, 1, 2, 4])):
        rules.append(_rule_about_squares(chance, case, chance.choice(free)))
    if chance.random() < (0.6 if board.stars else 0.12):
        rules.append(_regions(chance, case))
    for _ in range(chance.choice([0, 0, 1, 1, 2])):
        rules.append(Rule("require", (grammar.write("rule", depth),)))
    objective = grammar.write("objective", depth)
    has_large_numbers = chance.random() < 0.15
    if has_large_numbers and chance.random() < 0.7:
        rules.append(Rule("require", (grammar.write("large rule"),)))
    elif has_large_numbers:
        objective = grammar.write("large")
    return replace(
        case,
        rules=tuple(rules),
        predicate=Predicate(chance.randint(2, 4)) if chance.random() < 0.06 else None,
        sense=chance.choice(["minimize", "maximize"]),
        objective=objective,
        has_large_numbers=has_large_numbers,
    )


def _rule_about_squares(chance, case, square):
    method = chance.choice(["place", "place", "block", "block", "exclude_diagonal"])
    if method == "exclude_diagonal":
        return Rule(method, (*square, chance.choice(["rising", "falling"])))
    if method == "place" and case.pieces and chance.random() < 0.6:
        return Rule(method, (*square, chance.choice(selectors(case))))
    return Rule(method, square)


def _regions(chance, case):
    """Return scattered regions, or bands of whole rows in which a few squares are exchanged."""
    rows = case.board.rows
    columns = case.board.columns
    number = min(chance.randint(1, 3), rows * columns)
    if case.by_rows or case.board.stars:
        number = rows
    names = [index * number // (rows * columns) for index in range(rows * columns)]
    for _ in range(chance.choice([1, 3, 3 * len(names)])):
        a = chance.randrange(len(names))
        b = chance.randrange(len(names))
        names[a], names[b] = names[b], names[a]
    return Rule("regions", ([names[r * columns : (r + 1) * columns] for r in range(rows)],))
