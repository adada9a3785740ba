import random
from dataclasses import replace
from itertools import combinations, product
from math import comb

import published_grids as published
import pytest
from differential.generator import random_oracle
from differential.grammar import Grammar
from differential.oracle import Oracle
from helpers import ROOT, brute_force

from cp_queens import GridProblem, count, optimize, solve
from cp_queens.checker import checker_of
from cp_queens.engines.native.optimizer import BranchAndBound
from cp_queens.engines.native.squares.engine import SquareBacktrack
from cp_queens.engines.native.squares.plan import SquarePlan
from cp_queens.engines.protocols import NO_COST, Effort, Job, Subproblem
from cp_queens.model.lowering import lower
from cp_queens.model.passes import simplified

BOTH = ["backtrack", "cp"]


def listed(problem, **options):
    return [position.squares for position in solve(problem, **options)]


def subproblem_by_subproblem(engine, subproblem, depth):
    if depth and engine.can_split(subproblem):
        parts = engine.split(subproblem)
        assert sum(part.share for part in parts) == pytest.approx(subproblem.share)
        return [
            board for part in parts for board in subproblem_by_subproblem(engine, part, depth - 1)
        ]
    return [board for batch in engine.boards(subproblem, Effort()) for board in batch.tolist()]


def without_python(seed):
    """Return the oracle of a random grid of queens, all of whose rules an engine sees."""
    return Oracle(replace(random_oracle(seed, "queens").case, predicate=None))


@pytest.mark.parametrize("seed", range(100, 120))
def test_subproblems_keep_the_order_of_the_whole(seed):
    oracle = without_python(seed)
    for options in ({}, {"in_order": True}, {"counting": True}):
        engine = SquareBacktrack(Job(lower(oracle.case.problem), **options))
        whole = subproblem_by_subproblem(engine, Subproblem(), 0)
        assert subproblem_by_subproblem(engine, Subproblem(), 3) == whole
        assert len(whole) == len(oracle.solutions)


class Refuser:
    """An incumbent that takes nothing, as when a user's Python refuses every board."""

    ceiling = NO_COST

    def __init__(self, layout):
        self.layout, self.offers = layout, []

    def offer(self, boards):
        self.offers += map(self.layout.stated, boards.tolist())


@pytest.mark.parametrize("seed", range(200, 220))
def test_each_board_is_offered_once_and_before_the_bound_passes_it(seed):
    oracle = without_python(seed)
    objective = Grammar(random.Random(seed), oracle.case).write("measure")
    costs = {
        tuple(piece[:2] for piece in solution): value
        for solution, value in oracle.values(objective).items()
        if value is not None
    }
    model = lower(oracle.case.problem.minimize(objective))
    incumbent = Refuser(model.layout)
    for bound in BranchAndBound(SquarePlan(Job(model), with_cost=True)).improve(
        incumbent, Effort()
    ):
        assert all(costs[s] >= bound for s in costs.keys() - incumbent.offers)
    assert sorted(incumbent.offers) == sorted(costs)


class Maximum:
    """An incumbent that keeps only the highest value of a problem's objective."""

    ceiling = NO_COST

    def __init__(self, problem):
        self.checker = checker_of(problem)

    def offer(self, boards):
        self.ceiling = min(self.ceiling, -int(self.checker.objective(boards).number.max()))


@pytest.mark.slow
def test_the_descent_crosses_plateaus_toward_the_record_of_the_eight_officers():
    record = 100  # moves: the published one
    officers = {"king": 1, "queen": 1, "rook": 2, "bishop": 2, "knight": 2}
    problem = GridProblem(8, pieces=officers, peace="none", line_of_sight=True).maximize(
        "sum(attackers(r, c) for r, c in squares if not at(r, c))"
    )
    incumbent, effort = Maximum(problem), Effort()
    effort.allowance = 10.0
    plan = SquarePlan(Job(simplified(problem)), with_cost=True)
    for _ in BranchAndBound(plan).improve(incumbent, effort):
        if effort.allowance <= 0 or -incumbent.ceiling >= record - 3:
            break
    assert record - 3 <= -incumbent.ceiling <= record


@pytest.mark.parametrize("order", ["found", "sorted"])
def test_the_order_depends_on_neither_the_limit_nor_the_threads(order):
    problem, options = GridProblem(8, queens=6), {"engine": "backtrack", "order": order}
    assert SquareBacktrack(Job(lower(problem), in_order=order == "sorted")).is_large(Subproblem())
    whole = listed(problem, jobs=1, **options)
    assert len(set(whole)) == published.K_QUEENS_ON_8[6]
    assert order == "found" or whole == sorted(whole)
    assert listed(problem, jobs=3, limit=5000, **options) == whole[:5000]


def test_work_is_counted_the_same_on_every_run():
    efforts = [Effort(), Effort()]
    for effort in efforts:
        effort.allowance = 1.0
        search = SquareBacktrack(Job(lower(GridProblem(30)), counting=True)).tally(
            Subproblem(), effort
        )
        next(search)
    assert 0.95 < efforts[0].allowance == efforts[1].allowance < 1
    assert efforts[0] == efforts[1]


@pytest.mark.parametrize(
    ("engine", "k"), [*product(["backtrack"], range(10)), ("cp", 2), ("cp", 8)]
)
def test_k_queens(engine, k):
    assert count(GridProblem(8, queens=k), engine=engine).value == [*published.K_QUEENS_ON_8, 0][k]


@pytest.mark.parametrize("engine", BOTH)
def test_a_rectangle_and_the_classic_board(cli, engine):
    assert cli("count", "3x4", "--queens", 3, "--engine", engine).out == "4\n"
    expected = [tuple(enumerate(q)) for q in brute_force(8)]
    assert sorted(listed(GridProblem(8, queens=8), engine=engine)) == expected


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "n"), [*product(["backtrack"], range(4, 13)), ("cp", 5)])
def test_domination(engine, n):
    problem = GridProblem(n, dominate=True, allow_attacks=True).minimize("queens")
    best = optimize(problem, all=True, engine=engine)
    assert (best.objective, best.count) == (published.DOMINATION[n], published.DOMINATING_SETS[n])
    if n <= 9:
        classes = optimize(problem, all=True, unique=True, engine=engine).count
        assert classes == published.DOMINATING_CLASSES[n]


@pytest.mark.parametrize(("engine", "n"), [*product(["backtrack"], range(4, 11)), ("cp", 5)])
def test_independent_domination(engine, n):
    best = optimize(GridProblem(n, dominate=True), minimize="queens", all=True, engine=engine)
    assert best.objective == published.INDEPENDENT_DOMINATION[n]
    assert best.count == published.INDEPENDENT_SETS[n]


@pytest.mark.parametrize(("engine", "n"), [*product(["backtrack"], range(4, 11)), ("cp", 6)])
def test_the_most_queens_on_a_torus(engine, n):
    problem = GridProblem(n, variant="toroidal", queens="any").maximize("queens")
    assert optimize(problem, engine=engine).objective == published.MOST_ON_A_TORUS[n]


@pytest.mark.slow
@pytest.mark.parametrize(("engine", "n"), [("backtrack", 8), ("cp", 6)])
def test_one_more_queen_with_a_wall(engine, n):
    quarter = product(range(n // 2), repeat=2)  # the other walls are its mirror images
    walled = (GridProblem(n, queens=n + 1).wall(*square) for square in quarter)
    total = 4 * sum(count(problem, engine=engine).value for problem in walled)
    assert total == published.ONE_MORE_WITH_A_WALL[n]


@pytest.mark.parametrize("engine", BOTH)
def test_two_stars(cli, engine):
    path = ROOT / "tests/data/typed/two-stars.txt"
    assert cli("count", path, "--stars", 2, "--engine", engine).out == "1\n"


def two_stars_a_line(n, rows=()):
    if len(rows) == n:
        yield tuple((r, c) for r, pair in enumerate(rows) for c in pair)
        return
    used = [c for pair in rows for c in pair]
    above = rows[-1] if rows else ()
    free = [c for c in range(n) if used.count(c) < 2 and all(abs(c - a) > 1 for a in above)]
    for a, b in combinations(free, 2):
        if b > a + 1:
            yield from two_stars_a_line(n, (*rows, (a, b)))


def test_stars_on_a_board_of_two_words():
    problem = GridProblem(9, stars=2).place(0, 0).place(0, 4)
    expected = list(two_stars_a_line(9, ((0, 4),)))
    assert expected
    assert listed(problem, engine="backtrack", order="sorted") == expected
    assert sorted(listed(problem, engine="backtrack")) == expected


def test_the_largest_board():
    n, backtrack = 64, {"engine": "backtrack"}
    attacking_pairs = n * (n - 1) * (5 * n - 1) // 3
    assert count(GridProblem(n, queens=2), **backtrack).value == comb(n * n, 2) - attacking_pairs
    full = optimize(
        GridProblem(n, queens="any", allow_attacks=True), maximize="queens", **backtrack
    )
    assert full.objective == n * n
