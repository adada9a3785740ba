"""Each propagator against a naive predicate, on random nodes. Also run with NUMBA_DISABLE_JIT=1.

A case is a problem whose only rule goes to that propagator, and the same rule in plain Python.
"""

import random
from functools import partial
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np
import pytest
from helpers import is_classic_solution, listed

from cp_queens import GridProblem, Problem, count, optimize
from cp_queens.engines.native import bits
from cp_queens.engines.native.jit.words import bits_of, lowest_index, popcount
from cp_queens.engines.native.rows import propagators as row_propagators
from cp_queens.engines.native.rows.plan import RowPlan, RowSearch
from cp_queens.engines.native.rows.propagators.intervals import RowIntervals
from cp_queens.engines.native.rows.propagators.sums import LagrangianSums
from cp_queens.engines.native.squares import propagators as square_propagators
from cp_queens.engines.native.squares.plan import SquarePlan, SquareSearch
from cp_queens.engines.native.squares.propagators.covers import Covers
from cp_queens.engines.native.squares.propagators.expressions import Expressions
from cp_queens.engines.native.squares.propagators.quotas import Quotas
from cp_queens.engines.native.squares.propagators.sums import Sums
from cp_queens.engines.protocols import Effort, Job, Subproblem
from cp_queens.model.lowering import lower
from cp_queens.model.passes.linear import linear_expressions_as_counts

# A RuntimeWarning is NumPy's word for an overflow.
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error::RuntimeWarning")]

W = np.random.RandomState(0).randint(-9, 30, (6, 6)).tolist()
ROOKS = Problem(6, variant="rooks", data={"w": W})
GRID = GridProblem(4, queens=3, allow_attacks=True, data={"w": W})
WEIGHT = "sum(w[r][q[r]] for r in range(n))"


def attack(a, b):
    down, across = abs(a[0] - b[0]), abs(a[1] - b[1])
    return 0 in (down, across) or down == across


def squares(n):
    return list(product(range(n), repeat=2))


def weight(queens):
    return sum(W[r][c] for r, c in queens)


def columns(queens):
    return [c for _, c in queens]


class Case(NamedTuple):
    propagator: object  # or None for what every kernel does
    problem: object
    holds: object  # of the queens' squares, in order


CASES = {
    "forward checking": Case(
        None, Problem(6), lambda queens: not any(attack(*pair) for pair in combinations(queens, 2))
    ),
    "lagrangian sum": Case(
        LagrangianSums, ROOKS.require(f"{WEIGHT} <= 35"), lambda queens: weight(queens) <= 35
    ),
    "lagrangian sum with pairs": Case(
        LagrangianSums,
        ROOKS.require("sum(abs(q[r] - q[r + 1]) for r in range(5)) + q[0] <= 9"),
        lambda queens: abs(np.diff(columns(queens))).sum() + queens[0][1] <= 9,
    ),
    "intervals": Case(
        RowIntervals,
        ROOKS.require("max(q[0], q[1] * q[2]) + q[3] // 2 <= 3"),
        lambda s: max(s[0][1], s[1][1] * s[2][1]) + s[3][1] // 2 <= 3,
    ),
    "covers": Case(
        Covers,
        GridProblem(5, queens=3, allow_attacks=True, dominate=True),
        lambda queens: all(any(attack(s, q) for q in queens) for s in squares(5)),
    ),
    "quotas": Case(
        Quotas,
        GRID.require("sum(at(r, c) for r in range(2) for c in range(3)) == 2"),
        lambda queens: sum(r < 2 and c < 3 for r, c in queens) == 2,
    ),
    "square sums": Case(
        Sums,
        GRID.require("sum(w[r][c] * at(r, c) for r in range(4) for c in range(4)) <= 9"),
        lambda queens: weight(queens) <= 9,
    ),
    "expressions": Case(
        Expressions,
        GRID.require("(at(0, 0) + at(1, 2)) * (at(3, 3) + 2 * at(2, 0)) == 2"),
        lambda s: (((0, 0) in s) + ((1, 2) in s)) * (((3, 3) in s) + 2 * ((2, 0) in s)) == 2,
    ),
}


def row_node(plan, placed, closed):
    """The squares that propagation leaves at a node, and the boards that are then found."""
    search, n = RowSearch(plan, sorted(placed)), plan.size
    for r, c in closed:
        search.state.domains[0, r] &= ~(1 << c)
    left = set()
    if search.first_moves():
        domains, filled = search.state.domains[len(placed)], dict(placed)
        left = placed | {(r, c) for r, c in squares(n) if r not in filled and domains[r] >> c & 1}
    return left, [tuple(enumerate(q)) for q in search.boards(Effort(), 1000).tolist()]


def square_node(plan, placed, closed):
    model, number = plan.model, plan.model.layout.number
    node = Subproblem(true=tuple(map(number, placed)), false=tuple(map(number, closed)))
    root = SquareSearch(plan, node).root()
    left = bits.members(root.node.open | root.node.queens, model.layout.size) if root else []
    found = SquareSearch(plan, node).boards(Effort(), 1000, 10**9).tolist()
    return set(model.squares(left)), [tuple(model.layout.queens(board)) for board in found]


def test_each_propagator_has_a_case():
    entered = {*row_propagators.PROPAGATORS, *square_propagators.PROPAGATORS}
    assert entered == {case.propagator for case in CASES.values()} - {None}


@pytest.mark.parametrize("name", CASES)
def test_a_propagator_removes_squares_but_no_solution(name):
    propagator, problem, holds = CASES[name]
    chance = random.Random(name)
    if isinstance(problem, Problem):
        plan = RowPlan(lower(problem))
        in_use = plan.rules.propagators if plan.rules else []
        n, visit = problem.n, partial(row_node, plan)
        boards = [tuple(enumerate(q)) for q in permutations(range(n))]
    else:
        plan = SquarePlan(Job(linear_expressions_as_counts(lower(problem))), with_cost=False)
        in_use = plan.propagators
        n, visit = problem.rows, partial(square_node, plan)
        boards = list(combinations(squares(n), problem.queens))
    assert propagator is None or propagator in map(type, in_use)
    solutions, useful = [board for board in boards if holds(board)], 0
    for _ in range(30):
        near = chance.choice(chance.choice([boards, solutions]))
        placed = set(chance.sample(near, chance.randint(1, 2)))
        closed = set(chance.sample(sorted(set(squares(n)) - set(near)), chance.randint(0, 3 * n)))
        at_hand = [b for b in boards if placed <= set(b) and closed.isdisjoint(b)]
        expected = [board for board in at_hand if holds(board)]
        left, found = visit(placed, closed)
        assert left >= set().union(*expected)
        assert sorted(found) == expected
        useful += not left >= set().union(*at_hand)
    assert useful >= 3


@pytest.mark.parametrize("seed", range(12))
def test_forward_checking_removes_just_what_is_attacked(seed):
    chance = random.Random(seed)
    queens = chance.sample(list(enumerate([0, 4, 7, 5, 2, 6, 1, 3])), 3)
    search = RowSearch(RowPlan(lower(Problem(8))), queens)
    search.first_moves()
    for r in set(range(8)) - set(dict(queens)):
        safe = [c for c in range(8) if not any(attack((r, c), queen) for queen in queens)]
        assert search.state.domains[3, r] == sum(1 << c for c in safe)


def test_the_sign_bit_is_a_bit_like_any_other():
    word = np.int64(-(2**63) + 5)
    assert ([*bits_of(word)], popcount(word), lowest_index(word - 5)) == ([0, 2, 63], 3, 63)


def test_whole_searches():
    """The counts are from the OEIS: A000170, A002562, A047659 and A075458."""
    assert (count(7).value, count(6, unique=True).value) == (40, 1)
    assert count(GridProblem(5, queens=3), engine="backtrack").value == 204
    guarded = GridProblem(5, dominate=True, allow_attacks=True)
    assert optimize(guarded, minimize="queens", engine="backtrack").objective == 3
    least = min(weight(enumerate(q)) for q in permutations(range(6)))
    assert optimize(ROOKS, minimize=WEIGHT, engine="backtrack").objective == least
    assert is_classic_solution(listed(30, engine="local", limit=1)[0])


def test_row_column_and_square_63(monkeypatch):
    monkeypatch.setattr(RowPlan, "root_rounds_per_row", 0)
    planted = [*range(1, 64, 2), *range(0, 64, 2)]
    plan = RowPlan(lower(Problem(64).require("sum(q[58:]) <= 342", "q[31] * q[62] > q[63]")))
    search = RowSearch(plan, list(enumerate(planted[:28])))
    search.state.domains[0, 28:] &= [-(2**63) | 1 << c % 63 for c in planted[28:]]
    assert search.boards(Effort(), 2, 10**9).tolist() == [planted]
    pairs = sum(not attack((7, 7), square) for square in squares(8))
    assert count(GridProblem(8, queens=2).place(7, 7), engine="backtrack").value == pairs
