import random
from itertools import product

import pytest
from differential.comparison import all_stated
from differential.generator import random_oracle
from helpers import brute_force, is_classic_solution, listed

from cp_queens import InputError, Problem, count, heatmap, optimize, solve
from cp_queens.engines.protocols import Effort, Job, Subproblem
from cp_queens.engines.textbook.csp_engine import Csp
from cp_queens.model.lowering import lower

PROPAGATIONS = ["none", "forward", "arc"]
VARIABLES = ["first", "smallest", "middle", "random"]
VALUES = ["first", "middle", "least-constraining", "random"]
EVERY_SETTING = [
    f"csp:propagate={propagate}:variable={variable}:value={value}"
    for propagate, variable, value in product(PROPAGATIONS, VARIABLES, VALUES)
]

# n = 8: nodes, failures, checks, and nodes to the first board.
ANSWER_KEY = {
    "csp:propagate=none": (15_720, 13_664, 46_752, 876),
    "csp": (1_724, 560, 13_024, 88),
    "csp:variable=smallest": (1_360, 292, 12_066, 75),
    "csp:propagate=arc": (768, 186, None, 20),  # `naive_arc_consistency` gives the checks
    "csp:propagate=arc:variable=smallest": (738, 164, None, 20),
}


def naive_arc_consistency(n, fewest_values_first):
    """Nodes, failures and checks, in the order of work that docs/engines.md lays down."""
    nodes = failures = checks = 0

    def is_safe(row, column, other_row, other_column):
        nonlocal checks
        checks += 1
        return abs(column - other_column) not in (0, abs(row - other_row))

    def forward_check(row, column, domains):
        for other in sorted(domains):
            domains[other] = [c for c in domains[other] if is_safe(row, column, other, c)]
            if not domains[other]:
                return False
        return True

    def ac3(domains):
        arcs = [(x, y) for x in sorted(domains) for y in sorted(domains) if x != y]
        while arcs:
            x, y = arcs.pop(0)
            before = len(domains[x])
            domains[x] = [a for a in domains[x] if any(is_safe(x, a, y, b) for b in domains[y])]
            if not domains[x]:
                return False
            if len(domains[x]) < before:
                arcs += [(z, x) for z in sorted(domains) if z not in (x, y) and (z, x) not in arcs]
        return True

    def search(domains):
        nonlocal nodes, failures
        row = min(domains, key=lambda r: (len(domains[r]) if fewest_values_first else 0, r))
        for column in domains[row]:
            nodes += 1
            rest = {r: domains[r] for r in domains if r != row}
            if not (forward_check(row, column, rest) and ac3(rest)):
                failures += 1
            elif rest:
                search(rest)

    domains = {row: list(range(n)) for row in range(n)}
    if ac3(domains):
        search(domains)
    return nodes, failures, checks


def figures(result):
    return tuple(result.stats[key] for key in ("nodes", "failures", "checks"))


def read(problem, **options):
    solutions = solve(problem, **options)
    list(solutions)
    return solutions


@pytest.mark.parametrize("engine", ANSWER_KEY)
def test_the_answer_key(engine):
    nodes, failures, checks, to_first = ANSWER_KEY[engine]
    if checks is None:
        *tree, checks = naive_arc_consistency(8, fewest_values_first="smallest" in engine)
        assert tree == [nodes, failures]
    counted = count(8, engine=engine)
    assert counted.value == 92
    assert figures(counted) == (nodes, failures, checks)
    assert read(8, engine=engine, limit=1, order="found").stats.nodes == to_first


@pytest.mark.parametrize("engine", ["csp", "csp:variable=smallest"])
def test_every_command_counts_alike(engine):
    results = [
        *(read(8, engine=engine, jobs=jobs) for jobs in (1, 4)),
        *(count(8, engine=engine, jobs=jobs) for jobs in (1, 4)),
        read(8, engine=engine, order="found"),
        read(8, engine=engine, unique=True),
        count(8, engine=engine, unique=True),
        heatmap(8, engine=engine),
        optimize(8, engine=engine, maximize="q[0]"),
    ]
    assert [figures(result) for result in results] == [ANSWER_KEY[engine][:3]] * len(results)


def test_a_limit_ends_the_search_on_the_node_of_the_last_board():
    """Plain backtracking has tried one node for each prefix up to the board, in sorted order."""
    n = 6
    prefixes = [
        (*above, column)
        for depth in range(n)
        for above in product(range(n), repeat=depth)
        if all(len({c + s * r for r, c in enumerate(above)}) == depth for s in (-1, 0, 1))
        for column in range(n)
    ]
    for limit, board in enumerate(brute_force(n), 1):
        stats = read(n, engine="csp:propagate=none", limit=limit).stats
        assert stats.nodes == sum(prefix <= board for prefix in prefixes)


def test_every_setting_lists_the_boards_in_order():
    for engine in EVERY_SETTING:
        assert listed(5, engine=engine) == brute_force(5), engine


@pytest.mark.parametrize(("seed", "engine"), list(enumerate(EVERY_SETTING * 2)))
def test_every_setting_agrees_with_brute_force(seed, engine):
    oracle = random_oracle(seed, "rows")
    boards = solve(oracle.case.problem, engine=engine, seed=seed, order="sorted")
    assert all_stated(boards) == oracle.solutions


@pytest.mark.parametrize(
    ("setting", "first"),
    [
        ("value=middle", (2, 3, 1, 4, 0, 5)),
        ("variable=middle", (4, 2, 0, 1, 3, 5)),
        ("variable=middle:value=middle", (0, 1, 2, 3, 4, 5)),
    ],
)
def test_the_middle_comes_first_and_ties_go_low(setting, first):
    """Rooks never fail, so the first board shows the order."""
    rooks = Problem(6, variant="rooks")
    assert listed(rooks, engine=f"csp:{setting}", limit=1, order="found") == [first]


def test_the_least_constraining_value_comes_first():
    """Column 2 is blocked in the other rows already, so a rook there rules out nothing."""
    rooks = Problem(3, variant="rooks").block(1, 2).block(2, 2).block(2, 1)
    stats = read(rooks, engine="csp:value=least-constraining", limit=1, order="found").stats
    assert (stats.nodes, stats["failures"]) == (3, 0)
    assert read(rooks, engine="csp", limit=1).stats["failures"] > 0


@pytest.mark.parametrize("engine", ["csp:variable=random", "csp:value=random"])
def test_a_seed_repeats_and_another_differs(engine):
    first, again, other = (listed(7, engine=engine, order="found", seed=s) for s in (1, 1, 2))
    assert first == again != other


def test_an_order_of_its_own_never_passes_for_a_sorted_prefix(cli):
    engine = "csp:variable=smallest"
    ran = cli("solve", 8, "--limit", 1, "--engine", engine, "--format", "json")
    assert ran.json["stats"]["nodes"] == 75
    assert "not sorted" in ran.err
    for limits in ({"limit": 3}, {"time_limit": 60}):
        with pytest.raises(InputError, match="--order found"):
            listed(8, engine="csp:value=middle", order="sorted", **limits)


def test_a_large_board_with_most_queens_given():
    n = 100
    staircase = [*range(1, n, 2), *range(0, n, 2)]
    problem = Problem(n)
    for row in random.Random(0).sample(range(n), n - 6):
        problem = problem.place(row, staircase[row])
    boards = listed(problem, engine="csp:variable=smallest")
    assert tuple(staircase) in boards
    assert all(map(is_classic_solution, boards))


@pytest.mark.parametrize("setting", [{"propagate": "arc"}, {"value": "least-constraining"}])
def test_it_can_be_stopped_inside_a_long_node(setting):
    """The first node takes a million checks."""
    effort = Effort()
    next(Csp(Job(lower(Problem(100)), settings=setting)).boards(Subproblem(), effort))
    assert effort["nodes"] == 0


@pytest.mark.parametrize(
    ("engine", "words"),
    [("csp:propogate=arc", "did you mean propagate"), ("csp:variable=smalest", "mean smallest")],
)
def test_a_wrong_setting_gets_the_nearest(engine, words):
    with pytest.raises(InputError, match=words):
        count(8, engine=engine)
