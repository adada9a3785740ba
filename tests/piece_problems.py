"""Random problems about pieces, with their solutions by a brute force of its own."""

import random
from itertools import combinations, permutations, product
from typing import NamedTuple

from cp_queens import GridProblem, Piece

FAR = 99
STRAIGHT, SLANT, KNIGHT = (0, 1), (1, 1), (1, 2)
# Each step, with how many times it may be taken.
MOVES = {
    "king": {STRAIGHT: 1, SLANT: 1},
    "queen": {STRAIGHT: FAR, SLANT: FAR},
    "rook": {STRAIGHT: FAR},
    "bishop": {SLANT: FAR},
    "knight": {KNIGHT: 1},
    "amazon": {STRAIGHT: FAR, SLANT: FAR, KNIGHT: 1},
    "empress": {STRAIGHT: FAR, KNIGHT: 1},
    "princess": {SLANT: FAR, KNIGHT: 1},
    "nightrider": {KNIGHT: FAR},
    "camel": {(1, 3): 1},
    "Q2": {STRAIGHT: 2, SLANT: 2},
    "DDF": {(0, 2): FAR, SLANT: 1},
    "WAH": {STRAIGHT: 1, (2, 2): 1, (0, 3): 1},
    "own": {STRAIGHT: FAR, (2, 3): 1},
    "blocker": {},
}
OWN = Piece("own", rides=[(1, 0)], leaps=[(3, 2)])


def kind_of(group):
    return group.rpartition(":")[2]


def colour_of(group):
    return group.rpartition(":")[0]


class Setting(NamedTuple):
    rows: int
    columns: int
    walls: frozenset = frozenset()
    torus: bool = False
    line_of_sight: bool = False

    def targets(self, start, pieces):
        """What the piece on `start` attacks."""
        found = set()
        for (a, b), reach in MOVES[kind_of(pieces[start])].items():
            for down, across in {*product((a, -a), (b, -b)), *product((b, -b), (a, -a))}:
                for k in range(1, reach + 1):
                    r, c = start[0] + k * down, start[1] + k * across
                    square = (r % self.rows, c % self.columns) if self.torus else (r, c)
                    if square == start or not (
                        0 <= square[0] < self.rows and 0 <= square[1] < self.columns
                    ):
                        break
                    if square in self.walls:
                        if b == 1:
                            break
                        continue
                    found.add(square)
                    if square in pieces and (self.line_of_sight or pieces[square] == "blocker"):
                        break
        return found


def breaks_peace(peace, attacker, victim):
    rules = {"all": True, "enemies": colour_of(attacker) != colour_of(victim), "none": False}
    return victim != "blocker" and rules.get(peace, attacker == victim)


def python_names(setting, pieces, targets):
    def chosen(selector):
        return [s for s, g in pieces.items() if selector in (None, g, kind_of(g), colour_of(g))]

    def attackers(r, c, selector=None):
        return sum((r, c) in targets[square] for square in chosen(selector))

    return {
        "at": lambda r, c, selector=None: (r, c) in chosen(selector),
        "attackers": attackers,
        "attacked": lambda *where: attackers(*where) > 0,
        "pieces": lambda selector=None: len(chosen(selector)),
        "queens": len(chosen("queen")),
        "army": len(chosen("white")),
        "rows": setting.rows,
        "columns": setting.columns,
    }


def arrangements(floor, sizes):
    if not sizes:
        yield {}
        return
    (group, size), *rest = sizes.items()
    for k in range(len(floor) + 1) if size == "any" else [size]:
        for own in combinations(floor, k):
            for others in arrangements([s for s in floor if s not in own], dict(rest)):
                yield dict.fromkeys(own, group) | others


class PieceCase(NamedTuple):
    problem: GridProblem
    objective: str
    values: dict  # each solution, as a sorted tuple of (row, column, group), with its objective
    rejected: list  # some arrangements that are none
    setting: Setting
    colours: tuple  # that may be exchanged

    def classes(self):
        """The smallest of each class of solutions."""
        rows, columns = self.setting[:2]

        def images(solution):
            for order, (swap, flip, mirror) in product(
                permutations(self.colours), product((0, 1), repeat=3)
            ):
                new = {f"{a}:": f"{b}:" for a, b in zip(self.colours, order, strict=True)}
                image = []
                for r, c, group in solution if rows == columns or not swap else ():
                    r, c = (c, r) if swap else (r, c)
                    name = new.get(f"{colour_of(group)}:", "") + kind_of(group) if new else group
                    image.append(
                        (rows - 1 - r if flip else r, columns - 1 - c if mirror else c, name)
                    )
                if len(image) == len(solution):
                    yield tuple(sorted(image))

        return [
            s for s in sorted(self.values) if s == min(i for i in images(s) if i in self.values)
        ]


def random_piece_case(seed):
    chance = random.Random(seed)
    armies = chance.choice([None, None, None, 2, 2, 3])
    kinds = chance.sample(list(MOVES), 1 if armies else chance.randint(1, 3))
    if kinds == ["blocker"]:
        kinds = ["queen"]
    if armies != 3 and len(kinds) < 3 and "blocker" not in kinds and chance.random() < 0.3:
        kinds.append("blocker")
    coloured = not armies and chance.random() < 0.4
    names = [
        f"{chance.choice(['white', 'black'])}:{k}" if coloured and k != "blocker" else k
        for k in kinds
    ]
    depth = len(names) + (armies or 1) - 1
    is_open = chance.random() < 0.35
    shapes = {1: [(3, 3), (2, 5)], 2: [(2, 3), (1, 6)], 3: [(2, 2), (1, 5)]}[depth]
    rows, columns = chance.choice(
        shapes if is_open else [(3, 3), (3, 4), (4, 4), (2, 5), (5, 5)][: 5 - (depth > 2) * 2]
    )
    most = {1: 3, 2: 2 if rows * columns < 13 else 1, 3: 1}[depth]
    stated = {name: chance.randint(1, most) for name in names}
    stated |= {names[0]: "any"} if is_open else {}
    torus = rows == columns and chance.random() < 0.3
    every = list(product(range(rows), range(columns)))
    walls = frozenset([] if torus else chance.sample(every, chance.choice([0, 0, 1, 2])))
    setting = Setting(rows, columns, walls, torus, chance.random() < 0.4)
    peace = chance.choice(["all", "alike", "none", *["enemies"] * 3 * bool(armies or coloured)])
    dominate = chance.random() < 0.2
    colours = ("white", "black", "red")[: armies or 0]
    sizes = {
        f"{colour}:{name}" if colour else name: size
        for name, size in stated.items()
        for colour in (colours if colours and name != "blocker" else [""])
    }
    group = chance.choice(list(sizes))
    selector = chance.choice([group, kind_of(group), colour_of(group) or group])
    (r, c), (a, b) = chance.choices(every, k=2)
    rule = chance.choice(
        [
            *["1"] * 3,
            f"attackers({r}, {c}) != 1",
            f"attacked({r}, {c}, {selector!r}) or at({a}, {b})",
            f"attackers({r}, {c}, {selector!r}) <= at({a}, {b}, {group!r})",
            f"attackers(at({a}, {b}) * {r}, {c}) > 0",
            f"pieces({selector!r}) + queens < pieces() + 2",
        ]
    )
    objective = chance.choice(
        [
            "army" if armies else "pieces()",
            f"sum((r - c) * at(r, c, {selector!r}) for r in range(rows) for c in range(columns))",
            "sum(attackers(r, 0) for r in range(rows))",
        ]
    )
    placed = chance.choice([None, None, None, (a, b, None), (a, b, group)])
    problem = GridProblem(
        rows,
        columns,
        pieces={
            (colour_of(g), OWN) if kind_of(g) == "own" else g: size for g, size in stated.items()
        },
        armies=armies,
        peace=peace,
        dominate=dominate,
        line_of_sight=setting.line_of_sight,
        variant="toroidal" if torus else None,
    ).with_walls(walls)
    problem = (problem.place(*placed) if placed else problem).require(rule)
    values, rejected = {}, []
    for pieces in arrangements([s for s in every if s not in walls], sizes):
        targets = {square: setting.targets(square, pieces) for square in pieces}
        names = python_names(setting, pieces, targets)
        attacks = ((pieces[s], pieces[t]) for s in pieces for t in targets[s] if t in pieces)
        is_solution = (
            not any(breaks_peace(peace, *attack) for attack in attacks)
            and len({names["pieces"](colour) for colour in colours}) <= 1
            and (not dominate or set(every) == walls.union(pieces, *targets.values()))
            and (not placed or names["at"](*placed))
            and eval(rule, names)
        )
        listed = tuple(sorted((*square, name) for square, name in pieces.items()))
        if is_solution:
            values[listed] = int(eval(objective, names))
        elif listed:
            rejected.append(listed)
    rejected = chance.sample(rejected, min(5, len(rejected)))
    return PieceCase(problem, objective, values, rejected, setting, colours)
