"""Counting without listing. The differential test holds `dp` against brute force as well."""

import math
import threading
from collections import Counter
from itertools import combinations, permutations, product

import pytest

from cp_queens import (
    GridProblem,
    IncompleteError,
    InputError,
    Observer,
    Problem,
    compare,
    count,
    heatmap,
    optimize,
    sample,
    solve,
)


def pieces(n, kind, number="any", **options):
    return GridProblem(n, pieces={kind: number}, **options)


PUBLISHED = {
    "A063443": (pieces(16, "king"), 44222017282082621251230960522832336),
    "A201513": (pieces(9, "king", 9), 6655170642),
    "A018807": (pieces(16, "king", 64), 254977173389319),
    "A201862": (pieces(16, "bishop"), 827911558468860287041),
    "14!": (pieces(14, "rook", 14), math.factorial(14)),
    "A067958": (pieces(8, "king", variant="toroidal"), 157763829),
    "A133791": (pieces(9, "king", dominate=True, allow_attacks=True), 1422756868491071266637985),
    "A288956": (pieces(12, "king", dominate=True), 1018245217588836),
    "A146304": (pieces(11, "bishop", dominate=True), 27559645440),
    "A294240": (pieces(8, "pawn", 32, armies=2), 6148),
    "A197458": (
        pieces(9, "counter").require('all(on(line) <= 2 for line in lines("rook"))'),
        15686404067098,
    ),
}
PUBLISHED_AND_LONG = {
    "A141243": (pieces(12, "knight"), 375615195988659173454092),
    "A002464": (Problem(16, variant="no-touch"), 2806878055610),
}


@pytest.mark.parametrize(
    "source", [*PUBLISHED, *(pytest.param(s, marks=pytest.mark.slow) for s in PUBLISHED_AND_LONG)]
)
def test_auto_reaches_counts_that_no_listing_can(source):
    problem, expected = (PUBLISHED | PUBLISHED_AND_LONG)[source]
    result = count(problem)
    assert (result.value, result.engine) == (expected, "dp")


def test_a_count_of_many_words():
    free = GridProblem(20, pieces=["counter", "blocker"])
    assert count(free, engine="dp").value == 3**400


def test_a_long_narrow_board_is_swept_along_its_length():
    fibonacci = [0, 1]
    while len(fibonacci) < 67:
        fibonacci.append(fibonacci[-1] + fibonacci[-2])
    assert count(GridProblem(1, 64, pieces=["king"]), engine="dp").value == fibonacci[66]
    wide, tall = (count(GridProblem(*size, pieces=["knight"])) for size in [(4, 60), (60, 4)])
    assert wide == tall
    assert wide.stats["widest_layer"] <= 2**9


def test_bishops_are_taken_one_colour_at_a_time():
    assert count(pieces(12, "bishop"), engine="dp").stats["widest_layer"] <= 2**12


def test_weights_at_the_limit_of_numbers():
    weights = [2**56 + k for k in range(-4, 5)]
    problem = GridProblem(3, pieces=["counter"], data={"w": weights})
    total = "sum(w[3 * r + c] * at(r, c) for r, c in squares)"
    expected = sum(sum(some) == 3 * 2**56 for some in combinations(weights, 3))
    assert count(problem.require(f"{total} == 3 * 2**56"), engine="dp").value == expected


def kings_by_number(rows, columns):
    """Count row by row, with each row's kings as the bits of a number."""
    patterns = [p for p in range(2**columns) if not p & p << 1]
    ways = Counter({(0, 0): 1})
    for _ in range(rows):
        following = Counter()
        for ((above, kings), times), p in product(ways.items(), patterns):
            if not above & (p | p << 1 | p >> 1):
                following[p, kings + p.bit_count()] += times
        ways = following
    by_number = Counter()
    for (_, kings), times in ways.items():
        by_number[kings] += times
    return by_number


def test_auto_keeps_dp_for_an_expression_of_a_long_count():
    expected = kings_by_number(40, 4)
    kings = GridProblem(40, 4, pieces=["king"])
    assert count(kings, by="pieces()").by == expected
    even = count(kings.require("pieces() % 2 == 0"), time_limit=60)
    assert (even.engine, even.value) == ("dp", sum(expected[k] for k in expected if k % 2 == 0))


def test_a_group_of_no_pieces_costs_nothing():
    result = count(GridProblem(12, pieces={"king": "any", "W": 0}), engine="dp")
    assert result.value == 69645620389200894313  # A063443
    assert result.stats["nodes"] == count(pieces(12, "king")).stats["nodes"]


def test_a_stop_ends_the_building_of_a_large_automaton():
    total = "sum(2 ** (7 * r + c) * at(r, c) for r, c in squares)"
    before = set(threading.enumerate())
    assert count(pieces(7, "counter"), by=total, engine="dp", time_limit=0.2).status == "timeout"
    for thread in set(threading.enumerate()) - before:
        thread.join(2)
        assert not thread.is_alive()


@pytest.mark.parametrize("n", [8, 10])
def test_auto_leaves_the_classic_board_to_the_backtracker(n):
    assert count(n).engine == "backtrack"
    assert count(n, engine="dp").value == {8: 92, 10: 724}[n]


def test_auto_gives_dp_up_where_little_merges():
    problem = GridProblem(8, queens=5, dominate=True, allow_attacks=True)
    assert (count(problem).value, count(problem).engine) == (4860, "backtrack")  # A002564
    with pytest.raises(InputError, match="merges too few"):
        count(problem, engine="dp:head_start=1000")


def test_memory_has_a_limit(cli):
    ran = cli("count", 12, "--piece", "knight", "--engine", "dp:memory=1")
    assert (ran.code, ran.out) == (2, "")
    assert "more than its 1 MB of memory" in ran.err


def test_past_the_limit_of_memory_auto_goes_on_with_another_engine(monkeypatch):
    monkeypatch.setattr("cp_queens.engines.dp.engine.DEFAULT_MEGABYTES", 0)
    problem = pieces(4, "king")
    for result in (count(problem), heatmap(problem)):
        assert (result.engine, result.status) == ("backtrack", "complete")
    assert count(problem).value == 314  # A063443
    assert sample(problem, seed=1).engine != "dp"


class StopsSoon(Observer):
    def __init__(self):
        self.done = []

    def progress(self, progress):
        self.done.append(progress.done)

    def should_stop(self):
        return any(self.done)


@pytest.mark.parametrize("task", [count, heatmap])
def test_a_count_that_is_stopped_never_looks_finished(task):
    observer = StopsSoon()
    result = task(pieces(15, "knight"), engine="dp", observer=observer)
    assert (result.status, result.json_keys()["count"]) == ("interrupted", 0)
    assert 0 < max(observer.done) < 1
    assert task(pieces(15, "knight"), time_limit=0).status == "timeout"
    with pytest.raises(IncompleteError):
        int(count(pieces(15, "knight"), time_limit=0))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: list(solve(6, engine="dp")), "cannot list every board"),
        (lambda: list(solve(30, engine="dp", limit=1)), "counts without listing"),
        (lambda: optimize(6, minimize="q[0]", engine="dp"), "cannot prove a board best"),
        (lambda: count(6, engine="dp", unique=True), "cannot count the classes"),
        (lambda: count(6, engine="dp", checkpoint="never.db"), "checkpoint"),
        (lambda: count(Problem(6).require(len), engine="dp"), "no rules in Python"),
        (lambda: count(65, engine="dp"), "up to n = 64"),
        (lambda: count(6, engine="dp:memory=lots"), "whole number of megabytes"),
        (
            lambda: count(pieces(21, "king").require("pieces() % 2"), engine="dp"),
            r"only over 400 squares, so not pieces\(\) % 2",
        ),
    ],
)
def test_it_refuses_by_name_what_it_cannot_do(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_it_is_a_witness_for_compare():
    assert compare(pieces(4, "king"), engines="dp,backtrack,cp", task="count").agree
    assert "dp" not in [run.engine for run in compare(4, engines="all", task="count").runs]


def kings_of(n):
    def are_apart(squares):
        return all(max(abs(a - c), abs(b - d)) > 1 for (a, b), (c, d) in combinations(squares, 2))

    every = list(product(range(n), repeat=2))
    return [some for k in range(5) for some in combinations(every, k) if are_apart(some)]


def test_a_heatmap():
    uses = Counter(square for position in kings_of(4) for square in position)
    assert heatmap(pieces(4, "king"), engine="dp").squares == [
        [uses[r, c] for c in range(4)] for r in range(4)
    ]
    rooks = heatmap(pieces(12, "rook", 12))
    assert {*map(tuple, rooks.squares)} == {(math.factorial(11),) * 12}
    free = heatmap(pieces(40, "counter"))
    assert (free.count, free.squares[39][0]) == (2**1600, 2**1599)


@pytest.mark.parametrize(
    ("problem", "solutions"),
    [
        (pieces(3, "king"), kings_of(3)),
        (pieces(4, "rook", 4), [tuple(enumerate(q)) for q in permutations(range(4))]),
    ],
)
def test_samples_are_uniform(problem, solutions):
    """By Pearson's test, which a fair sampler fails less than once in a thousand times."""
    drawn = sample(problem, count=200 * len(solutions), seed=1)
    times = Counter(each.squares for each in drawn)
    assert (drawn.engine, drawn.uniform, set(times)) == ("dp", True, set(solutions))
    freedom = len(solutions) - 1
    assert sum((k - 200) ** 2 / 200 for k in times.values()) < freedom + 4 * math.sqrt(2 * freedom)


def test_samples_of_a_board_with_too_many_solutions_to_list():
    first, again = (sample(pieces(12, "king"), count=20, seed=3) for _ in range(2))
    assert list(first) == list(again)
    assert len(set(first)) == 20
