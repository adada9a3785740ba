import math
from collections import Counter
from contextlib import closing
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from differential.comparison import all_stated
from differential.generator import random_oracle
from differential.moves import Board
from differential.oracle import Arrangement
from helpers import brute_force, classes, is_classic_solution
from svg_reading import queens_in

from cp_queens import GridProblem, InputError, Observer, Problem, sample, solve
from cp_queens.engines import auto
from cp_queens.model.passes import simplified
from cp_queens.search.chance import sampling
from cp_queens.search.chance.exhaustive import Descent
from cp_queens.search.chance.rejection import Rejection
from cp_queens.search.chance.runs import Runs
from cp_queens.search.listing.boards import first_boards
from cp_queens.search.query import Query
from cp_queens.search.run.run import Run


def is_uniform(drawn, solutions):
    """Pearson's test at about one in 30,000, by the cube root of Wilson and Hilferty."""
    seen = Counter(drawn)
    assert seen.keys() <= set(solutions)
    expected = seen.total() / len(solutions)
    assert expected >= 5
    if not (freedom := len(solutions) - 1):
        return True
    chi_squared = sum((seen[each] - expected) ** 2 for each in solutions) / expected
    variance = 2 / (9 * freedom)
    return (chi_squared / freedom) ** (1 / 3) < 1 - variance + 4 * math.sqrt(variance)


def columns(problem, **options):
    return [board.columns for board in sample(problem, **{"seed": 1, **options})]


def squares(problem, **options):
    return [tuple(position.squares) for position in sample(problem, seed=1, **options)]


def peaceful_sets(rows, columns, sizes):
    board = Board(rows, columns)
    return [
        queens
        for size in sizes
        for queens in combinations(board.squares, size)
        if Arrangement(board, dict.fromkeys(queens, "queen")).is_peaceful("all")
    ]


@pytest.fixture(params=["rejection", "search"])
def each_way(request, monkeypatch):
    monkeypatch.setattr(auto, "summarizers", lambda model: [])
    monkeypatch.setattr(sampling, "prefers_rejection", lambda *work: request.param == "rejection")
    return request.param


def test_the_92_boards_are_equally_likely(each_way):
    drawn = sample(8, count=9200, seed=1)
    assert (drawn.status, drawn.uniform, drawn.count) == ("complete", True, 9200)
    assert (drawn.engine == "rejection") == (each_way == "rejection")
    boards = [board.columns for board in drawn]
    assert is_uniform(boards, brute_force(8))
    assert is_uniform(boards[:920], brute_force(8))  # so they do not come in groups


@pytest.mark.slow
def test_the_same_test_fails_for_a_search_in_random_order():
    options = {"engine": "csp:value=random", "order": "found", "limit": 1}
    boards = [next(solve(8, seed=seed, **options)).columns for seed in range(920)]
    assert len(set(boards)) > 80
    assert not is_uniform(boards, brute_force(8))


def test_boards_under_a_rule_are_equally_likely(each_way):
    wanted = [q for q in brute_force(8) if q[0] + q[1] + q[7] < 11]
    assert is_uniform(columns(Problem(8).require("q[0] + q[1] + q[7] < 11"), count=3000), wanted)
    python = Problem(8).require(lambda q: q[0] + q[1] + q[7] < 11)
    assert is_uniform(columns(python, count=1000), wanted)


def test_classes_are_equally_likely_whatever_their_size(each_way):
    assert is_uniform(columns(8, count=2400, unique=True), classes(brute_force(8)))


@pytest.mark.parametrize(("queens", "sizes"), [(3, [3]), ("any", range(5))])
def test_positions_on_a_grid_are_equally_likely(each_way, queens, sizes):
    drawn = squares(GridProblem(4, 5, queens=queens), count=10_000)
    assert is_uniform(drawn, peaceful_sets(4, 5, sizes))


def test_a_deep_descent_by_the_counts_is_uniform(each_way, monkeypatch):
    monkeypatch.setattr(sampling, "Descent", partial(Descent, short_list=0))
    problem = Problem(9).place(4, 2).block(0, 0)
    wanted = [q for q in brute_force(9) if q[4] == 2 and q[0] != 0]
    assert is_uniform(columns(problem, count=3000), wanted)


def by_long_trials(problem, count):
    """On a small problem the top of the tree would be all of it, and no trial could fail."""
    runs = Runs(Query(simplified(problem), problem=problem), False, 1, 1, Run(None, None))
    rejection = Rejection(runs, most_leaves=50)
    with closing(first_boards(rejection.boards(2**14), count)) as batches:
        return [problem.layout.solution(code) for code in np.concatenate(list(batches)).tolist()]


def test_long_trials_are_uniform():
    rules = Problem(8, variant="semi").require("q[7] + q[6] + q[2] == 5")
    wanted = [q for q in brute_force(8, "semi") if q[7] + q[6] + q[2] == 5]
    for problem, solutions in ((Problem(8), brute_force(8)), (rules, wanted)):
        assert is_uniform([each.columns for each in by_long_trials(problem, 5000)], solutions)
    drawn = by_long_trials(GridProblem(4, 5, queens="any").place(0, 1), 5000)
    wanted = [queens for queens in peaceful_sets(4, 5, range(5)) if (0, 1) in queens]
    assert is_uniform([tuple(each.squares) for each in drawn], wanted)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(300))
def test_random_problems(seed):
    oracle = random_oracle(seed)
    problem = oracle.case.problem
    wanted = oracle.solutions
    if not wanted:
        assert sample(problem, seed=1).solutions == []
        return
    assert is_uniform(all_stated(sample(problem, count=20 * len(wanted), seed=1)), wanted)
    if oracle.case.by_rows:
        assert is_uniform(all_stated(by_long_trials(problem, 20 * len(wanted))), wanted)


@pytest.mark.slow
def test_approximate_boards_are_close_to_uniform_and_say_that_they_are_not():
    drawn = sample(8, count=920, approximate=True, seed=1)
    assert not drawn.uniform
    assert is_uniform([board.columns for board in drawn], brute_force(8))


@pytest.mark.slow
def test_approximate_reaches_the_largest_board():
    assert all(map(is_classic_solution, columns(200, count=2, approximate=True)))
    with pytest.raises(InputError, match="at most 200 rows"):
        sample(201, approximate=True)


def test_an_exact_sample_out_of_reach_is_refused():
    with pytest.raises(InputError, match="--approximate"):
        sample(40)


@pytest.mark.parametrize("approximate", [False, True])
def test_a_seed_gives_the_same_boards_for_any_jobs(each_way, approximate):
    for problem in (Problem(11), Problem(11).require("q[0] < q[5]")):
        one, three, other = (
            columns(problem, count=6, approximate=approximate, seed=seed, jobs=jobs)
            for seed, jobs in ((1, 1), (1, 3), (2, 3))
        )
        assert one == three != other


def test_a_fresh_seed_is_reported():
    drawn = sample(10, count=5)
    assert drawn.solutions == sample(10, count=5, seed=drawn.seed).solutions
    assert len({sample(4).seed for _ in range(3)}) > 1


@pytest.mark.slow
def test_no_solution_is_proved_only_by_a_complete_search():
    assert (sample(3).status, sample(3).solutions) == ("complete", [])
    torus = Problem(14, variant="toroidal")  # by Pólya, one of even size has none
    assert (sample(torus).status, sample(torus).count) == ("complete", 0)
    assert sample(Problem(24, variant="toroidal"), approximate=True).status == "gave_up"


def test_a_sample_that_is_cut_short_says_so():
    class Impatient(Observer):
        found = 0

        def progress(self, progress):
            self.found = progress.found or 0

        def should_stop(self):
            return self.found > 0

    drawn = sample(30, count=10**6, approximate=True, observer=Impatient())
    assert drawn.status == "interrupted"
    assert 0 < drawn.count == len(drawn) < 10**6
    assert sample(20, time_limit=0).status == "timeout"


@pytest.mark.parametrize("options", [{"count": 0}, {"count": 10**7 + 1}, {"seed": -1}, {"jobs": 0}])
def test_bad_options(options):
    with pytest.raises(InputError, match=next(iter(options))):
        sample(8, **options)


def test_the_command(cli):
    ran = cli("sample", 8, "--count", 3, "--seed", 5, "--format", "json")
    assert (ran.code, ran.json["uniform"], ran.json["seed"], ran.json["count"]) == (0, True, 5, 3)
    assert all(map(is_classic_solution, ran.json["solutions"]))
    assert cli("sample", 8, "--approximate", "--format", "json").json["uniform"] is False
    assert "from seed" in cli("sample", 8).err
    assert cli("sample", 8, "--count", 2, "--format", "svg").out.startswith("<svg")
    assert cli("sample", 20, "--time-limit", 0).code == 3


def test_a_notebook_draws_the_boards():
    drawn = sample(6, count=2, seed=1)
    assert queens_in(drawn._repr_svg_()) == [list(enumerate(board.columns)) for board in drawn]


@pytest.mark.parametrize(
    ("problem", "piece"),
    [
        ("1 --piece rook=1 --piece knight --place 0,0=rook", [0, 0, "rook"]),
        ("1 --piece rook=1 --piece knight --place 0,0=rook -c at(0,0)", [0, 0, "rook"]),
        ("1 --stars 1 --place 0,0", None),
    ],
)
def test_a_piece_that_two_rules_place_is_placed_once(cli, problem, piece):
    drawn = cli("sample", *problem.split(), "--format", "json").json
    assert drawn["solutions"] == ([[piece]] if piece else [[0]])
    assert cli("estimate", *problem.split()).out == "about 1 (1 to 1)\n"
