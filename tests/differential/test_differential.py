"""Runs the comparison. For a long run, give a number of problems and the first seed:

CPQUEENS_FUZZ=20000 CPQUEENS_FUZZ_SEED=1000 pytest tests/differential -m slow -k every_engine
"""

import os
from collections import Counter

import pytest
from published import QUEENS
from published_grids import DOMINATING_SETS, DOMINATION

from differential import comparison
from differential.cases import Case
from differential.comparison import TASKS, Trial, applies
from differential.generator import random_oracle
from differential.moves import Board
from differential.oracle import Oracle

QUICK = 120
SLOW = int(os.environ.get("CPQUEENS_FUZZ", 350))
FIRST_SLOW_SEED = int(os.environ.get("CPQUEENS_FUZZ_SEED", QUICK))


def batches(first, number, marks=()):
    """Return these seeds in runs of ten, each for one test."""
    seeds = range(first, first + number)
    return [pytest.param(seeds[start : start + 10], marks=marks) for start in range(0, number, 10)]


@pytest.mark.parametrize(
    "seeds", [*batches(0, QUICK), *batches(FIRST_SLOW_SEED, SLOW, pytest.mark.slow)], ids=str
)
def test_every_engine(seeds):
    for seed in seeds:
        trial = Trial(random_oracle(seed), seed)
        for task, engine in trial.questions():
            trial.run(task, engine)


@pytest.mark.parametrize("wanted", [10, pytest.param(60, marks=pytest.mark.slow)])
@pytest.mark.parametrize("task", TASKS)
def test_every_task(task, wanted):
    """Above, chance picks the tasks. Here each has to answer so many problems of its own."""
    first = 10**6 * wanted + 10**4 * list(TASKS).index(task)
    answered = 0
    for seed in range(first, first + 20 * wanted):
        trial = Trial(random_oracle(seed), seed)
        if applies(task, trial) and trial.run(task, trial.any_engine()):
            answered += 1
        if answered == wanted:
            return
    pytest.fail(f"only {answered} problems were answered")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_largest_grid(seed):
    trial = Trial(random_oracle(seed, "largest"), seed)
    for task in (comparison.solve, comparison.optimize):
        assert trial.run(task, "backtrack")


def test_the_quick_problems_reach_the_edges():
    shares = Counter()
    for oracle in map(random_oracle, range(QUICK)):
        board = oracle.case.board
        shares["no solution"] += not oracle.solutions
        shares["several solutions"] += len(oracle.solutions) > 1
        shares["one line"] += 1 in (board.rows, board.columns)
        shares["large numbers"] += oracle.case.has_large_numbers
    assert min(shares.values()) >= QUICK // 12, shares


def test_the_oracle_gives_published_numbers():
    def solutions(board, **options):
        return Oracle(Case(board, **options)).solutions

    assert [len(solutions(Board(n, n), by_rows=True)) for n in (4, 5, 6)] == [
        QUEENS[n] for n in (4, 5, 6)
    ]
    dominating = solutions(Board(5, 5), queens=DOMINATION[5], peace="none", dominate=True)
    assert len(dominating) == DOMINATING_SETS[5]
    assert len(solutions(Board(4, 4), pieces={"bishop": 4})) == 260  # A002465
    assert len(solutions(Board(4, 4), pieces={"king": 4})) == 79  # A201513
