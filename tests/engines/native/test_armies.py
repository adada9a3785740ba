"""The tuned paths for pieces, against a brute force and published values."""

import csv
import random
import shlex
from itertools import product
from pathlib import Path

import pytest
from differential.moves import KINDS, OWN_KINDS, Board, breaks_peace
from helpers import python

from cp_queens import GridProblem, count, optimize
from cp_queens.engines.native.special import armies, mixed
from cp_queens.engines.protocols import NO_COST, Effort, Job, Subproblem
from cp_queens.model.lowering import lower
from cp_queens.model.passes import simplified

pytestmark = pytest.mark.slow

LARGEST_ARMIES = [0, 0, 1, 2, 4, 5, 7, 9, 12, 14]  # OEIS A250000
WAYS = {3: 1, 4: 10, 5: 3, 6: 35, 7: 19, 8: 71}  # A260680
COLOURS = ("white", "black", "red")


def peaceful(setting, floor, sizes, peace):
    """Every arrangement, piece by piece. No later piece can undo a breach of the peace."""

    def extended(pieces, groups):
        if not groups:
            yield tuple(sorted((*square, group) for square, group in pieces.items()))
            return
        last = max((square for square in pieces if pieces[square] == groups[0]), default=())
        for square in (square for square in floor if square > last and square not in pieces):
            more = pieces | {square: groups[0]}
            attacks = ((s, t) for s in more for t in setting.targets(s, more) if t in more)
            if not any(breaks_peace(peace, more[s], more[t]) for s, t in attacks):
                yield from extended(more, groups[1:])

    return extended({}, [group for group, size in sizes.items() for _ in range(size)])


def random_board(chance, shapes, most_open, **options):
    """A problem, its setting and its open squares. A large board has most of them blocked."""
    rows, columns = chance.choice(shapes)
    every = list(product(range(rows), range(columns)))
    torus = rows == columns and chance.random() < 0.3
    walls = chance.sample(every, 0 if torus else chance.choice([0, 0, 1, 3]))
    floor = [square for square in every if square not in walls]
    floor = chance.sample(floor, min(len(floor) - (chance.random() < 0.2), most_open))
    variant = "toroidal" if torus else "classic"
    problem = GridProblem(rows, columns, variant=variant, **options)
    for square in set(every) - {*walls, *floor}:
        problem = problem.block(*square)
    setting = Board(rows, columns, variant, frozenset(walls), options["line_of_sight"])
    return problem.with_walls(walls), setting, sorted(floor)


def random_armies(seed):
    """A problem, and the size of an army in each of its solutions."""
    chance = random.Random(seed)
    kind = chance.choice(["queen", "queen", "rook", "bishop", "nightrider"])
    colours = COLOURS[: chance.choice([2, 2, 3])]
    problem, setting, floor = random_board(
        chance,
        [(3, 3), (3, 3), (2, 4), (1, 5), (3, 4), (4, 4), (9, 9), (5, 14)],
        9 if len(colours) == 2 else 7,
        pieces=[kind],
        armies=len(colours),
        line_of_sight=chance.random() < 0.3,
    )
    placed = [
        (*square, f"{chance.choice(colours)}:{kind}")
        for square in chance.sample(floor, min(len(floor), chance.choice([0, 0, 0, 1, 2])))
    ]
    for piece in placed:
        problem = problem.place(*piece)
    solutions, size = {}, 0
    while found := [
        *peaceful(setting, floor, {f"{colour}:{kind}": size for colour in colours}, "enemies")
    ]:
        solutions |= {each: size for each in found if set(placed) <= set(each)}
        size += 1
    return problem, solutions


class Refuser:
    """An incumbent whose ceiling stays where it is."""

    def __init__(self, layout, ceiling=NO_COST):
        self.layout, self.ceiling, self.offers = layout, ceiling, []

    def offer(self, boards):
        self.offers += map(self.layout.stated, boards.tolist())


def stated(position):
    return tuple((*square, group) for square, group in position.pieces.items())


@pytest.mark.parametrize("seed", range(60))
def test_armies_match_brute_force(seed):
    problem, solutions = random_armies(seed)
    model = simplified(problem.maximize("army"))
    has_lines = bool(problem.layout.walkers[0].cliques)  # a bishop has none on a single row
    assert armies.applies(model) == has_lines
    incumbent = Refuser(problem.layout)
    for bound in armies.ArmyOptimizer(Job(model, use_symmetry=False)).improve(incumbent, Effort()):
        assert -max(solutions.values(), default=0) >= bound
    assert sorted(incumbent.offers) == sorted(solutions)

    largest = max(solutions.values(), default=None)
    best = optimize(problem, maximize="3 * army - 1", all=True, engine="backtrack")
    assert best.objective == (None if largest is None else 3 * largest - 1)
    assert [*map(stated, best.boards)] == sorted(s for s in solutions if solutions[s] == largest)


@pytest.mark.parametrize(("n", "colours", "size"), [(5, 2, 4), (6, 2, 5), (5, 3, 1)])
def test_symmetry_leaves_out_only_images(n, colours, size):
    model = simplified(GridProblem(n, armies=colours).maximize("army"))
    layout, offers = model.layout, {}
    for use_symmetry in (True, False):
        incumbent = Refuser(layout, ceiling=1 - size)
        list(
            armies.ArmyOptimizer(Job(model, use_symmetry=use_symmetry)).improve(incumbent, Effort())
        )
        offers[use_symmetry] = incumbent.offers
    batch = layout.batch([[layout.literal(*piece) for piece in each] for each in offers[True]])
    images = (layout.images(batch, symmetry).tolist() for symmetry in layout.symmetries)
    assert {layout.stated(code) for codes in images for code in codes} == set(offers[False])
    assert len(set(offers[True])) == len(offers[True]) < len(offers[False])


@pytest.mark.parametrize(("n", "largest"), list(enumerate(LARGEST_ARMIES, 1)))
def test_the_largest_armies(n, largest):
    best = optimize(GridProblem(n, armies=2), maximize="pieces()", engine="backtrack")
    assert (best.status, best.objective) == ("complete", 2 * largest)


@pytest.mark.parametrize(("n", "ways"), WAYS.items())
def test_the_ways_to_place_the_largest_armies(n, ways):
    best = optimize(GridProblem(n, armies=2), maximize="army", all=True, unique=True)
    assert (best.objective, len(best.boards)) == (LARGEST_ARMIES[n - 1], ways)


def test_a_time_limit_keeps_the_best_armies_so_far():
    best = optimize(GridProblem(20, armies=2), maximize="army", engine="backtrack", time_limit=1)
    assert best.status == "timeout"
    assert best.bound >= 58  # A250000 has armies so large


@pytest.mark.parametrize(
    "problem",
    [
        GridProblem(4, armies=2).minimize("army"),
        GridProblem(4, armies=2).maximize("army + at(0, 0)"),
        GridProblem(4, armies=2).maximize("army % 2"),
        GridProblem(4, armies=2).maximize("1"),
        GridProblem(4, armies=2).require("army < 2").maximize("army"),
        GridProblem(4, armies=2).place(0, 0).maximize("army"),
        GridProblem(4, armies=2, queens=1).maximize("army"),
        GridProblem(4, armies=2, dominate=True).maximize("army"),
        GridProblem(4, armies=2, peace="all").maximize("army"),
        GridProblem(4, armies=2, pieces=["amazon"]).maximize("army"),
        GridProblem(4, armies=2, pieces=["Q2"]).maximize("army"),
        GridProblem(4, armies=2, pieces={"queen": "any", "blocker": 1}).maximize("army"),
        GridProblem(4, pieces=["white:queen", "black:queen"]).maximize("pieces()"),
    ],
)
def test_other_armies_go_to_the_general_search(problem):
    assert not armies.applies(simplified(problem))


@pytest.mark.parametrize("seed", range(60))
def test_mixed_pieces_match_brute_force(seed):
    chance = random.Random(seed)
    peace = chance.choice(["all", "all", "alike", "enemies", "none"])
    kinds = chance.sample(sorted(KINDS.keys() - {*OWN_KINDS, "blocker"}), chance.randint(2, 3))
    names = [f"{chance.choice(COLOURS)}:{kind}" if peace == "enemies" else kind for kind in kinds]
    sizes = {names[0]: 2} | {name: chance.choice([0, 1, 1, 2]) for name in names[1:]}
    shapes = [(3, 3), (2, 5), (4, 4), (8, 8), (4, 16)]
    problem, setting, floor = random_board(
        chance, shapes, 9, pieces=sizes, peace=peace, line_of_sight=False
    )
    expected = len([*peaceful(setting, floor, sizes, peace)])
    assert mixed.applies(simplified(problem)) or expected == 0  # which a pass may have proved
    model = lower(problem)
    assert mixed.applies(model)
    counter = mixed.MixedCounter(Job(model, counting=True))
    assert sum(counter.tally(Subproblem(), Effort())) == expected
    assert sum(sum(counter.tally(p, Effort())) for p in counter.split(Subproblem())) == expected
    assert count(problem, engine="backtrack").value == expected


def test_the_last_bit_of_a_mask_is_a_square_like_any_other():
    sizes = {"rook": 1, "knight": 1}
    floor = list(product(range(8), repeat=2))
    expected = len([*peaceful(Board(8, 8), floor, sizes, "all")])
    counter = mixed.MixedCounter(Job(simplified(GridProblem(8, pieces=sizes)), counting=True))
    assert sum(sum(counter.tally(p, Effort())) for p in counter.split(Subproblem())) == expected


@pytest.mark.parametrize("jobs", [1, 3])
def test_the_chess_challenge(jobs):
    pieces = {"king": 2, "queen": 1, "rook": 1, "bishop": 1, "knight": 1}
    assert count(GridProblem(6, 9, pieces=pieces), jobs=jobs).value == 20_136_752


@pytest.mark.parametrize(
    "problem",
    [
        GridProblem(9, pieces={"king": 1, "rook": 1}),
        GridProblem(4, pieces={"king": 1, "rook": "any"}),
        GridProblem(4, pieces={"rook": 2, "blocker": 1}),
        GridProblem(4, pieces={"king": 1, "rook": 1}, dominate=True),
        GridProblem(4, pieces={"king": 1, "rook": 1}).place(0, 0),
        GridProblem(4, pieces={"king": 1, "rook": 1}).require("at(0, 0) == at(1, 1)"),
    ],
)
def test_other_mixed_pieces_go_to_the_general_search(problem):
    assert not mixed.applies(simplified(problem))


def test_both_kernels_run_as_plain_python():
    code = """
from cp_queens import GridProblem, count, optimize
print(optimize(GridProblem(5, armies=2), maximize="army", engine="backtrack").objective)
print(count(GridProblem(4, pieces={"rook": 2, "knight": 4}), engine="backtrack").value)
"""
    assert python(code, NUMBA_DISABLE_JIT="1").stdout.split() == ["4", "8"]


def published_rows():
    with open(Path(__file__).parents[3] / "benchmarks" / "pieces" / "answers.csv") as file:
        for row in csv.DictReader(file):
            is_slow = any(word in row["arguments"] for word in ("blocker", "alike", "sight"))
            yield pytest.param(row, id=row["arguments"][:60], marks=[pytest.mark.slow] * is_slow)


@pytest.mark.parametrize("row", list(published_rows()))
def test_published_answers(cli, row):
    answer = cli(*shlex.split(row["arguments"]), "--format", "json").json
    assert answer["status"] == "complete"
    assert {key: str(answer[key]) for key in ("objective", "count") if row[key]} == {
        key: row[key] for key in ("objective", "count") if row[key]
    }
