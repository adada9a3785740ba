import threading
from functools import partial
from itertools import product

import pytest
from helpers import (
    ENGINES,
    SORTING_ENGINES,
    brute_force,
    classes,
    is_classic_solution,
    listed,
    python,
    wait_until,
)
from published import FIRST_SOLUTION_OF_12, NODES, QUEENS, VARIANTS

from cp_queens import Board, InputError, Problem, count, solve, solve_n_queens, to_cpsat
from cp_queens.problems import pieces as variants
from cp_queens.problems.rules import Place
from cp_queens.search.listing import boards as listing
from cp_queens.search.run.run import Run


@pytest.mark.parametrize(
    ("engine", "jobs"), [*((name, 2) for name in ENGINES), *product(["cp", "backtrack"], [1, 8])]
)
def test_every_engine_lists_each_solution_once_and_in_order(engine, jobs):
    for n in range(1, 11):
        boards = listed(n, engine=engine, jobs=jobs)
        # As many different solutions as there are can only be the whole set.
        assert len(boards) == QUEENS[n]
        assert boards == sorted(set(boards))
        assert all(map(is_classic_solution, boards))


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["cp", "backtrack"])
@pytest.mark.parametrize("order", ["sorted", "found"])
def test_the_order_does_not_depend_on_the_threads(engine, order):
    first, *others = (listed(11, engine=engine, order=order, jobs=jobs) for jobs in (1, 2, 8))
    assert len(set(first)) == QUEENS[11]
    assert others == [first, first]
    assert listed(11, engine=engine, order=order, limit=1500) == first[:1500]


@pytest.mark.parametrize("engine", SORTING_ENGINES)
def test_a_limit_gives_a_prefix(engine):
    assert listed(12, engine=engine, limit=1) == [FIRST_SOLUTION_OF_12]
    assert listed(8, engine=engine, limit=92) == brute_force(8)


@pytest.mark.slow
@pytest.mark.parametrize("engine", SORTING_ENGINES)
def test_a_timeout_keeps_a_prefix(engine, monkeypatch):
    solutions = solve(16, engine=engine, time_limit=1000)
    boards = [next(solutions).columns]
    monkeypatch.setattr(Run, "seconds", 1000.0)
    boards += [board.columns for board in solutions]
    assert solutions.status == "timeout"
    monkeypatch.undo()
    assert boards == listed(16, engine="backtrack", limit=len(boards))


@pytest.mark.parametrize("engine", ["scan", "counters"])
def test_textbook_nodes_are_the_queens_placed(engine):
    assert {n: count(n, engine=engine).stats["nodes"] for n in NODES} == NODES


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("engine", ENGINES)
def test_variants_match_their_tables(engine, variant):
    reach = {"backtrack": 10**7, "cp": 700}.get(engine, 100)
    largest = {"backtrack": 18, "cp": 11}.get(engine, 10 if variant != "classic" else 8)
    for n, expected in VARIANTS[variant].items():
        if n <= largest and expected <= reach:
            assert count(Problem(n, variant=variant), engine=engine).value == expected, n


@pytest.mark.parametrize("variant", variants.VARIANTS)
def test_unique_for_every_variant(variant):
    for n in (1, 4, 5, 6, 7):
        expected = classes(brute_force(n, variant))
        assert listed(Problem(n, variant=variant), engine="backtrack", unique=True) == expected
        assert count(Problem(n, variant=variant), unique=True).value == len(expected)


def test_cp_mirrors_only_what_is_symmetric():
    plain = listed(9, engine="backtrack")
    for squares in ([(0, 0)], [(0, 0), (0, 8)], [(0, 4)], [(3, 1), (5, 7)]):
        problem = Problem(9)
        for square in squares:
            problem = problem.block(*square)
        expected = [q for q in plain if all(q[r] != c for r, c in squares)]
        assert listed(problem, engine="cp") == expected
        assert count(problem, engine="cp").value == len(expected)


def test_cp_searches_the_second_half_when_the_first_is_too_large_to_keep(monkeypatch):
    monkeypatch.setattr(listing, "by_mirroring", partial(listing.by_mirroring, max_cells=100))
    assert listed(9, engine="cp") == listed(9, engine="counters")


def test_presolve_does_not_disturb_the_order():
    problem = Problem(5).require("q[0] > 2")
    assert listed(problem, engine="cp") == [q for q in brute_force(5) if q[0] > 2]


@pytest.mark.parametrize("n", [30, 63, 64])
def test_backtrack_uses_every_bit_of_a_word(n):
    (board,) = listed(Problem(n).require(f"q[5] == {n - 1}"), engine="backtrack", limit=1)
    assert is_classic_solution(board)
    assert board[5] == n - 1


def test_backtrack_completes_a_huge_board():
    n = 2550  # even, and not 2 modulo 6, so the staircase is a solution
    staircase = (*range(1, n, 2), *range(0, n, 2))
    assert is_classic_solution(staircase)
    problem = Problem(n).require(*(Place(r, c) for r, c in enumerate(staircase) if r % 255))
    boards = listed(problem)
    assert staircase in boards
    assert all(map(is_classic_solution, boards))
    assert count(problem).value == len(boards)


def test_status_and_engine():
    solutions = solve(8)
    assert (solutions.status, solutions.engine) == ("running", "cp")
    assert next(solutions) == Board([0, 4, 7, 5, 2, 6, 1, 3])
    assert solutions.status == "running"
    solutions.close()
    assert solutions.status == "interrupted"
    assert solve(11).engine == "backtrack"


def test_closing_before_the_first_board_ends_the_search():
    solutions = solve(8)
    solutions.close()
    assert (solutions.status, list(solutions)) == ("interrupted", [])


def test_a_board_acts_as_the_list_of_its_columns():
    board = next(solve(4))
    assert (len(board), board[1], board[-1], board[:2], list(board)) == (
        4,
        3,
        2,
        (1, 3),
        [1, 3, 0, 2],
    )


def test_a_dropped_search_leaves_no_thread_behind():
    next(solve(16, engine="cp"))
    wait_until(lambda: not any(t.name.startswith("cpqueens") for t in threading.enumerate()))


def test_a_search_left_open_at_exit_neither_hangs_nor_crashes():
    done = python("from cp_queens import solve\nkept = solve(16, engine='cp')\nprint(next(kept).n)")
    assert (done.returncode, done.stdout, done.stderr) == (0, "16\n", "")


@pytest.mark.slow
def test_ctrl_c_raises_keyboard_interrupt_during_and_after_a_cp_search():
    done = python(
        "import os, signal, time\n"
        "from cp_queens import solve\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # a background job ignores it
        "solutions = solve(16, engine='cp')\n"
        "for stream in (solutions, iter(lambda: time.sleep(0.01), 0)):\n"
        "    try:\n"
        "        for _ in stream: os.kill(os.getpid(), signal.SIGINT)\n"
        "    except KeyboardInterrupt:\n"
        "        solutions.close(); print(solutions.status)\n"
    )
    assert (done.returncode, done.stdout) == (0, "interrupted\ninterrupted\n")


def test_solve_n_queens():
    assert solve_n_queens(4) == [[".Q..", "...Q", "Q...", "..Q."], ["..Q.", "Q...", "...Q", ".Q.."]]
    assert [solve_n_queens(n) for n in (-1, 0, 1, 2)] == [[], [], [["Q"]], []]


def test_to_cpsat_is_the_plain_model():
    model, queens = to_cpsat(8)
    assert len(queens) == len(model.proto.variables) == 8
    assert [constraint.has_all_diff() for constraint in model.proto.constraints] == [True] * 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"problem": 0}, "at least 1"),
        ({"problem": 8.0}, "whole number"),
        ({"problem": True}, "whole number"),
        ({"problem": 10**7 + 1}, "at most 10,000,000"),
        ({"problem": 8, "engine": "bactrack"}, "did you mean backtrack"),
        ({"problem": 8, "limit": 0}, "limit"),
        ({"problem": 8, "jobs": 0}, "jobs"),
        ({"problem": 8, "time_limit": float("nan")}, "time limit"),
        ({"problem": 8, "time_limit": 10**400}, "time limit can be at most"),
        ({"problem": 65, "engine": "backtrack"}, "64 rows"),
        ({"problem": 1001, "engine": "cp"}, "1,000"),
        ({"problem": 5000}, "--limit"),
    ],
)
def test_bad_options_are_refused_before_any_search(options, words):
    with pytest.raises(InputError, match=words):
        solve(**options)
