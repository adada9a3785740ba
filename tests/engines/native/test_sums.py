"""The backtracker's propagation and branch-and-bound, against Python's own arithmetic."""

import random
from functools import cache
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import ATTACKS, is_classic_solution, listed, python_value

from cp_queens import Problem, count, optimize
from cp_queens.engines.native import optimizer
from cp_queens.engines.native.rows import plan
from cp_queens.engines.native.rows.engine import RowBacktrack
from cp_queens.engines.native.rows.tracer import BacktrackTracer
from cp_queens.engines.protocols import NO_COST, Effort, Job, Subproblem
from cp_queens.model.lowering import lower

LIMIT = 2**60
WEIGHT = "sum(w[r][q[r]] for r in range(n))"
SIZES = {"classic": 8, "toroidal": 7, "amazon": 10, "nightrider": 10, "semi": 7, "no-touch": 6}
SIZES["rooks"] = 6


@cache
def every_board(n, variant, open_squares=None):
    """Row by row, testing each queen against those above her."""
    attacks, boards = ATTACKS[variant], [()]
    for row in range(n):
        boards = [
            (*q, column)
            for q in boards
            for column in (open_squares[row] if open_squares else range(n))
            if column not in q and not any(attacks(row - r, column - c, n) for r, c in enumerate(q))
        ]
    return boards


def random_sum(chance, n):
    """Its terms are within 20 either way, and it is within 2**60 when scaled."""
    terms = []
    for _ in range(chance.randint(2, 2 * n)):
        a, b, c = (f"q[{row}]" for row in chance.sample(range(n), 3))
        k = chance.randrange(n)
        one_row = [a, f"w[{k}][{a}]", f"w[{k}][{a}]", f"abs({a} - {k})", f"({a} < {k})"]
        two_rows = [f"abs({a} - {b})", f"(abs({a} - {b}) > {k})", f"w[{a}][{b}]", f"min({a}, {b})"]
        odd = [f"(9 // ({a} - {k}))", f"({a} % {b})", f"max({a}, {b}, {c})", f"q[{a}]"]
        terms.append(chance.choice(chance.choices([one_row, two_rows, odd], [20, 8, 1])[0]))
    largest = LIMIT // (20 * len(terms))
    scales = chance.choice([[1], [1, 2, 5], [2, 6], [1, 10**9], [1, largest], [largest]])
    factors = [chance.choice(scales) * chance.choice([1, 1, -1]) for _ in terms]
    return " + ".join(f"{factor} * {term}" for factor, term in zip(factors, terms, strict=True))


def random_rule(chance, n, boards, data):
    """It compares a sum with a value that the sum really takes, so that it splits the boards."""

    def comparison():
        text = random_sum(chance, n)
        value = python_value(text, chance.choice(boards), data) or 0
        sign = chance.choice(["<", "<=", "==", "!=", ">=", ">"])
        return f"{text} {sign} {value}" if chance.random() < 0.7 else f"{value} {sign} {text}"

    shape = chance.choice(["{}", "{}", "not {}", "{} or {}", "not ({} or {})", "not ({} and {})"])
    return shape.format(comparison(), comparison())


def random_case(seed):
    """A problem, its data and its boards."""
    chance = random.Random(seed)
    variant = chance.choice(["classic", *SIZES])
    n = SIZES[variant]
    data = {"w": [[chance.randint(-20, 20) for _ in range(n)] for _ in range(n)]}
    problem, boards = Problem(n, variant=variant, data=data), every_board(n, variant)
    planted = chance.choice(boards)
    for row in chance.sample(range(n), chance.choice([0, 0, 0, 1, 2, n - 1, n])):
        problem = problem.place(row, planted[row])
        boards = [q for q in boards if q[row] == planted[row]]
    if chance.random() < 0.2:
        grid = [
            [r if c == planted[r] else chance.choice([r, c]) for c in range(n)] for r in range(n)
        ]
        problem = problem.regions(grid)
        boards = [q for q in boards if len({grid[r][c] for r, c in enumerate(q)}) == n]
    return chance, problem, data, boards


def optimizer_of(problem, **options):
    model = lower(problem)
    return optimizer.BranchAndBound(plan.RowPlan(model, model.cost), **options)


class Incumbent:
    """Checks an optimiser against the costs of all boards. It takes those that `accepts`."""

    def __init__(self, costs, ceiling=NO_COST, accepts=lambda board: True):
        self.waiting = {board: cost for board, cost in costs.items() if cost is not None}
        self.ceiling, self.accepts = ceiling, accepts

    def offer(self, boards):
        for board in map(tuple, boards.tolist()):
            cost = self.waiting.pop(board)  # so it is a solution, and was not offered before
            if self.accepts(board):
                self.ceiling = min(self.ceiling, cost)

    def run(self, problem, between_turns=lambda: None, **options):
        for bound in optimizer_of(problem, **options).improve(self, Effort()):
            assert all(cost >= bound for cost in self.waiting.values())
            between_turns()
        assert all(cost >= self.ceiling for cost in self.waiting.values())
        return self.ceiling


@pytest.mark.parametrize("seed", range(60))
def test_random_sums_as_rules(seed):
    chance, problem, data, boards = random_case(seed)
    for rule in [random_rule(chance, problem.n, boards, data) for _ in range(1 + seed % 2)]:
        problem = problem.require(rule)
        boards = [q for q in boards if python_value(rule, q, data)]
    assert listed(problem, engine="backtrack", jobs=1) == boards
    assert count(problem, engine="backtrack", jobs=1).value == len(boards)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1000, 1060))
def test_random_sums_as_objectives(seed):
    chance, problem, data, boards = random_case(seed)
    if seed % 2:
        rule = random_rule(chance, problem.n, boards, data)
        problem, boards = problem.require(rule), [q for q in boards if python_value(rule, q, data)]
    text = random_sum(chance, problem.n)
    if seed % 5 == 0:
        text = f"max({text}, {random_sum(chance, problem.n)})"
    costs = {q: python_value(text, q, data) for q in boards}
    defined = sorted(cost for cost in costs.values() if cost is not None)
    problem = problem.minimize(text)
    assert Incumbent(costs).run(problem) == min(defined, default=NO_COST)
    if defined:  # a ceiling that stays where it is, as for ties
        Incumbent(costs, chance.choice(defined) + 1, lambda board: False).run(problem)


@pytest.mark.parametrize("seed", range(16))
def test_a_cost_beside_sums_that_pull_against_it(seed):
    """Then the bound comes from a mixture of them."""
    chance, boards = random.Random(seed), every_board(9, "classic")
    scale = [1, LIMIT // 1000][seed % 2]
    w = [
        [chance.randint(-40, 40) * scale + chance.randint(0, 9) for _ in range(9)] for _ in range(9)
    ]
    data = {"w": w, "v": [[chance.randint(0, 30) - x // scale for x in row] for row in w]}
    text = f"{WEIGHT} + {scale} * abs(q[0] - q[1])"
    problem = Problem(9, data=data).minimize(text)
    budget, zone = WEIGHT.replace("w[", "v["), "sum(c < 4 for c in q[:5])"
    for side, sign in [(budget, "<="), (zone, chance.choice(["<=", "==", ">="]))]:
        value = sorted(python_value(side, q, data) for q in boards)[len(boards) // 5]
        problem = problem.require(f"{side} {sign} {value}")
        boards = [q for q in boards if python_value(f"{side} {sign} {value}", q, data)]
    costs = {q: python_value(text, q, data) for q in boards}
    assert Incumbent(costs).run(problem) == min(costs.values())


@pytest.mark.parametrize("shift", range(-2, 4))
@pytest.mark.parametrize("n", [7, 8, 9])
@pytest.mark.parametrize("form", ["abs(q[r] - r - {})", "(q[r] + r - n - {}) ** 2"])
def test_no_bound_from_the_diagonals_cuts_off_a_board(form, n, shift):
    text = f"sum({form.format(shift)} for r in range(n))"
    costs = {q: python_value(text, q) for q in every_board(n, "classic")}
    assert Incumbent(costs).run(Problem(n).minimize(text)) == min(costs.values())


def test_values_at_the_very_limit():
    boards, chance = every_board(8, "classic"), random.Random(0)
    most = LIMIT // 8
    data = {"w": [[chance.choice([-most, most - 2]) + c % 3 for c in range(8)] for _ in range(8)]}
    costs = {q: python_value(WEIGHT, q, data) for q in boards}
    problem = Problem(8, data=data)
    for sense, best in (("minimize", min), ("maximize", max)):
        result = optimize(problem, **{sense: WEIGHT}, engine="backtrack")
        assert result.objective == result.bound == best(costs.values())
    opposite = "-sum(w[r][q[7 - r]] for r in range(n))"
    expected = [q for q in boards if costs[q] <= python_value(opposite, q, data)]
    assert listed(problem.require(f"{WEIGHT} <= {opposite}"), engine="backtrack") == expected != []


@cache
def sparse_board(n=18, seed=3):
    """A large board with so few open squares that all of its boards can be listed here."""
    chance = random.Random(seed)
    shuffles = [chance.sample(range(n), n) for _ in range(3)]
    open_squares = tuple(tuple(sorted({row, *(q[row] for q in shuffles)})) for row in range(n))
    data = {"w": [[chance.randint(-20, 20) for _ in range(n)] for _ in range(n)]}
    problem = Problem(n, variant="no-touch", data=data)
    for row in range(n):
        problem = problem.require(f"q[{row}] in {list(open_squares[row])}")
    return problem, data, every_board(n, "no-touch", open_squares)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_restarts_lose_no_board_and_repeat_none(seed, monkeypatch):
    monkeypatch.setattr(plan.RowPlan, "dive_work", 300)
    problem, data, boards = sparse_board()
    rule = random_rule(random.Random(seed), problem.n, boards, data)
    problem = problem.require(rule)
    assert not RowBacktrack(Job(lower(problem))).is_large(Subproblem())
    found = listed(problem, engine="backtrack", order="found")
    assert sorted(found) == [q for q in boards if python_value(rule, q, data)]
    assert listed(problem, engine="backtrack", order="found", limit=3, jobs=1) == found[:3]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_the_descent_and_the_proof_offer_each_board_once(seed, monkeypatch):
    monkeypatch.setattr(plan.RowPlan, "dive_work", 5000)
    memory = {"max_remembered": [5, 10**6][seed % 2]}
    problem, data, boards = sparse_board()
    text = random_sum(random.Random(seed), problem.n) if seed > 1 else WEIGHT
    costs = {q: python_value(text, q, data) for q in boards}
    problem = problem.minimize(text)
    defined = sorted(cost for cost in costs.values() if cost is not None)
    assert Incumbent(costs).run(problem, **memory) == defined[0]
    Incumbent(costs, accepts=lambda board: sum(board[:5]) % 7 == 0).run(problem, **memory)

    rival = Incumbent(costs, accepts=lambda board: False)

    def lower_the_ceiling():
        rival.ceiling = defined.pop() if len(defined) > 10 else rival.ceiling

    rival.run(problem, lower_the_ceiling, **memory)


def test_sixty_four_open_rows():
    """Row 63 and column 63 are the sign bit of a mask."""
    planted = [*range(1, 64, 2), *range(0, 64, 2)][::-1]
    assert is_classic_solution(planted)
    moves = "sum(q[r] != old[r] for r in range(n))"
    result = optimize(Problem(64, data={"old": planted}), minimize=moves, engine="backtrack")
    assert [list(board.columns) for board in result.boards] == [planted]
    rules = ["sum(q[32:]) == 1100", "q[q[62]] == 63", "max(q[60:]) <= 30 or q[0] > 70"]
    problem = Problem(64).require(rules[0]).require(rules[1]).require(rules[2])
    (board,) = listed(problem, engine="backtrack", limit=1)
    assert is_classic_solution(board)
    assert all(python_value(rule, board) for rule in rules)


@pytest.mark.parametrize(
    ("rule", "boards"),
    [
        (f"{WEIGHT} <= 600", 1),
        (f"{WEIGHT} <= 150", 0),
        ("sum(q[:20]) == 410", 1),
        ("sum(q[:12]) < 66", 0),  # twelve different columns add up to 66 or more
        ("sum(abs(q[r] - r) for r in range(n)) == 501", 0),  # it is even on every board
        ("q[q[5]] == 7 and q[q[30]] == 22", 1),
        ("max(q[:8]) <= 11 or min(q[:8]) >= 29", 1),
    ],
)
def test_a_wide_rule_on_a_large_board_takes_few_nodes(rule, boards):
    chance = random.Random(1)
    data = {"w": [[chance.randint(4, 100) for _ in range(40)] for _ in range(40)]}
    effort, found = Effort(), []
    for batch in RowBacktrack(Job(lower(Problem(40, data=data).require(rule)))).boards(
        Subproblem(), effort
    ):
        found = batch.tolist()
        assert effort["nodes"] < 100_000
        if found:
            break
    assert len(found) == boards
    assert all(is_classic_solution(q) and python_value(rule, q, data) for q in found)


def test_work_is_counted_and_repeats():
    problem = Problem(30).require("sum(r * q[r] ** 3 for r in range(n)) % 1000003 == q[0]")

    def allowances():
        effort = Effort()
        effort.allowance = 1
        turns = RowBacktrack(Job(lower(problem))).boards(Subproblem(), effort)
        return [effort.allowance for _ in islice(turns, 8)]

    first = allowances()
    assert first == allowances() == sorted(first, reverse=True)
    assert 0.8 < first[-1] < first[0] < 1


@pytest.mark.parametrize(
    ("rule", "how"),
    [
        ("sum(q[:6]) % 5 == 1", ""),
        ("sum(q[:6]) == 17", ", even with the best of the open squares"),
        ("max(q[:3]) + max(q[3:7]) <= 12", ", whichever of the open squares are used"),
    ],
)
def test_a_trace_says_how_a_rule_fails(rule, how):
    steps = list(BacktrackTracer(Job(lower(Problem(9).require(rule)))).steps(Effort()))
    assert f"breaks the rule {rule}{how}" in {step.reason for step in steps}
    expected = [q for q in every_board(9, "classic") if python_value(rule, q)]
    assert sum(step.outcome == "solution" for step in steps) == len(expected) > 0


def test_a_first_board_comes_soon_even_where_each_node_is_dear():
    spread = "sum((a * b % 7) * abs(q[a] - q[b]) for a in range(n) for b in range(a))"
    offers, effort = [], Effort()
    incumbent = SimpleNamespace(ceiling=NO_COST, offer=offers.append)
    effort.allowance = 0.2
    search = optimizer_of(Problem(32).minimize(spread))
    for _ in search.improve(incumbent, effort):
        assert effort.allowance > 0
        if offers:
            break
    assert is_classic_solution(offers[0][0].tolist())


def test_a_trace_follows_the_restarts_of_the_real_search(monkeypatch):
    monkeypatch.setattr(plan.RowPlan, "dive_work", 300)
    job, effort, path = Job(lower(sparse_board()[0].require("sum(q[:9]) == 70"))), Effort(), []
    board = next(batch for batch in RowBacktrack(job).boards(Subproblem(), effort) if len(batch))[0]
    steps = list(islice(BacktrackTracer(job).steps(Effort()), effort["nodes"]))
    for step in steps:
        path[step.depth :] = [step.square]
    assert sum(step.depth == 0 for step in steps) > 4  # more than any row has squares
    assert (steps[-1].outcome, sorted(path)) == ("solution", list(enumerate(board.tolist())))


@pytest.mark.parametrize("seed", range(12))
def test_branching_by_the_multipliers_loses_no_board(seed):
    chance, variant = random.Random(seed), ["classic", "semi", "rooks"][seed % 3]
    n = {"classic": 10, "semi": 8, "rooks": 7}[variant]
    data = {"w": [[chance.randint(1, 100) for _ in range(n)] for _ in range(n)]}
    costs = {q: python_value(WEIGHT, q, data) for q in every_board(n, variant)}
    model = lower(Problem(n, variant=variant, data=data).minimize(WEIGHT))
    rows, limit = plan.RowPlan(model, model.cost), sorted(costs.values())[10 * seed]
    search = rows.search([], np.random.RandomState(seed))
    search.want_costs(0, limit)
    search.first_moves()
    assert search.state.status.line >= 0
    found = search.boards(Effort(), len(costs), 10**12).tolist()
    assert sorted(map(tuple, found)) == [q for q, cost in costs.items() if cost <= limit]
