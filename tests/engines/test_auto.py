"""Engines that race."""

import time
from dataclasses import replace

import numpy as np
import pytest
from helpers import brute_force, is_classic_solution, listed, python_value

from cp_queens import (
    Constraint,
    DisagreementError,
    GridProblem,
    InputError,
    Observer,
    Problem,
    count,
    heatmap,
    optimize,
    solve,
)
from cp_queens.engines import auto, catalog
from cp_queens.engines.native import local
from cp_queens.engines.protocols import RowSplitter
from cp_queens.search.run import racing

NO_BOARDS = np.empty((0, 8), np.int32)
RULE = "sum(q[:4]) > 11"
DRIFT = "sum(abs(q[r] - r) for r in range(n))"
EXPECTED = [q for q in brute_force(8) if python_value(RULE, q)]


@pytest.fixture
def stall(monkeypatch):
    """Make an engine spend some work, by default without end, and some time before it searches.

    That returns a list, which gets an item for each search that the engine starts.
    """
    entries = dict(catalog.ENGINES)

    def install(name, work=float("inf"), seconds=0):
        entry, starts = entries[name], []

        def slowed(loader, method):
            def load(job, observer):
                def make(job, real=loader(job, observer)):  # noqa: B008
                    engine = real(job)
                    search = getattr(engine, method)

                    def later(first, effort):
                        starts.append(method)
                        nothing = -(2**62) if method == "improve" else NO_BOARDS
                        for _ in range(10):
                            time.sleep(seconds / 10)
                            yield nothing
                        paid = 0
                        while paid < work:
                            paid += 1 / 8
                            effort.allowance -= 1 / 8
                            yield nothing
                            time.sleep(0.0001)
                        yield from search(first, effort)

                    setattr(engine, method, later)
                    return engine

                return make

            return load

        slow = replace(
            entry,
            lister=slowed(entry.lister, "boards"),
            optimizer=slowed(entry.optimizer, "improve"),
        )
        monkeypatch.setitem(catalog.ENGINES, name, slow)
        return starts

    return install


@pytest.mark.parametrize(("stuck", "winner"), [("backtrack", "cp"), ("cp", "backtrack")])
def test_the_engine_that_gets_there_answers_and_is_named(stall, stuck, winner):
    stall(stuck)
    stall(winner, work=2)
    problem = Problem(8).require(RULE)
    solutions = solve(problem)
    assert [board.columns for board in solutions] == EXPECTED
    total, heat = count(problem), heatmap(problem)
    assert (total.value, heat.squares[0][3]) == (len(EXPECTED), sum(q[0] == 3 for q in EXPECTED))
    best = optimize(problem, minimize=DRIFT, all=True)
    least = min(python_value(DRIFT, q) for q in EXPECTED)
    assert [b.columns for b in best.boards] == [
        q for q in EXPECTED if python_value(DRIFT, q) == least
    ]
    assert {each.engine for each in (solutions, total, heat, best)} == {winner}


def test_a_race_goes_through_the_filter(stall):
    stall("backtrack")
    problem = Problem(8).require(RULE, lambda q: q[0] % 2)
    expected = [q for q in EXPECTED if q[0] % 2]
    assert sorted(listed(problem, order="found")) == expected
    assert count(problem).value == len(expected)


def test_when_nobody_gets_there(stall):
    stall("backtrack")
    stall("cp")
    problem = Problem(8).require(RULE)
    assert count(problem, time_limit=0.2).status == "timeout"
    assert optimize(problem, minimize=DRIFT, time_limit=0.2).status == "timeout"


@pytest.mark.parametrize("late", ["backtrack", "cp"])
@pytest.mark.parametrize(("less", "more"), [("backtrack", "cp"), ("cp", "backtrack")])
def test_the_least_work_wins_whoever_arrives_first(stall, late, less, more):
    stall(less, work=2, seconds=0.1 * (less == late))
    stall(more, work=9, seconds=0.1 * (more == late))
    problem = Problem(8).require(RULE)
    first = solve(problem, limit=1, order="found")
    assert next(first).columns in EXPECTED
    results = first, count(problem), optimize(problem, minimize=DRIFT)
    assert {each.engine for each in results} == {less}


def test_a_search_that_ends_just_after_its_first_turn_wins(monkeypatch):
    """The backtracker then has its answer for no work at all, which CP-SAT cannot undercut."""
    monkeypatch.setattr(racing, "FIRST_TURN", 1e-7)
    total = count(Problem(6).require("q[0] + q[5] == 4"), time_limit=3)  # it is 5 in all four
    assert (total.status, total.engine, total.lower_bound) == ("complete", "backtrack", 0)


def test_a_rule_in_python_does_not_make_the_backtracker_wait_for_cp_sat(stall):
    """Some thousands of calls of a plain function take far less than a first turn."""
    starts = stall("cp")
    problem = Problem(12).require("sum(q[:4]) > 0", lambda q: q[0] == 11 and q[1] == 9)
    assert listed(problem, limit=1, order="sorted")[0][:2] == (11, 9)
    assert starts == []


def test_cp_sat_is_not_started_again_while_it_is_on_its_way(stall):
    stall("backtrack")
    starts = stall("cp", work=50)
    assert count(Problem(8).require(RULE)).value == len(EXPECTED)
    assert len(starts) == 1


def test_one_engines_bound_proves_the_board_of_another():
    kings = GridProblem(11, pieces=["king"], variant="toroidal")
    best = optimize(kings, maximize="pieces()")
    assert (best.objective, best.status, best.engine) == (27, "complete", "backtrack")  # A189889


def test_the_best_board_of_a_race_does_not_depend_on_timing(stall):
    problem = GridProblem(6, pieces=["knight"], dominate=True, allow_attacks=True)
    boards = set()
    for late in ("backtrack", "cp"):
        stall("backtrack", work=0.3, seconds=0.2 * (late == "backtrack"))
        stall("cp", work=0, seconds=0.2 * (late == "cp"))
        best = optimize(problem, minimize="pieces()")
        assert best.objective == 8  # OEIS A006075
        boards.add((best.engine, best.board))
    assert len(boards) == 1


@pytest.mark.parametrize("first_turn", [0.0001, 0.25])
def test_the_boards_depend_on_neither_the_threads_nor_the_limit(monkeypatch, first_turn):
    monkeypatch.setattr(racing, "FIRST_TURN", first_turn)
    problem = Problem(20).require("sum(q[:10]) == 90")
    boards = listed(problem, limit=5, jobs=1)
    assert len(set(boards)) == 5
    assert all(is_classic_solution(q) and sum(q[:10]) == 90 for q in boards)
    assert listed(problem, limit=5, jobs=8) == boards
    assert listed(problem, limit=1) == boards[:1]


@pytest.mark.parametrize(
    ("engine", "words"),
    [
        ("auto:model=dual", "auto has no settings"),
        ("scan:value=first", "scan engine: it has no settings"),
        ("csp:propagate", "KEY=VALUE"),
        ("csp:value=first:value=middle", "twice"),
        ("csp:propogate=arc", "did you mean propagate"),
        ("csp:propagate=foward", "did you mean forward"),
    ],
)
def test_bad_settings(engine, words):
    with pytest.raises(InputError, match=words):
        count(4, engine=engine)


def test_a_model_that_cpsat_refuses_is_left_to_the_backtracker(stall):
    stall("backtrack", work=2)
    text = "max(abs(x * 2**57 - 1) // 3 for x in q) > q[0] * 2**56"
    with pytest.raises(InputError, match="CP-SAT cannot take"):
        count(Problem(8).require(text), engine="cp")
    expected = [q for q in brute_force(8) if python_value(text, q)]
    assert listed(Problem(8).require(text)) == expected
    assert optimize(Problem(8).require(text), maximize="q[0]").objective == expected[-1][0]


def test_a_rule_with_post_goes_to_cp_without_a_flood_of_calls():
    calls = []

    class Pinned(Constraint):
        def holds(self, columns):
            calls.append(columns)
            return columns[19] == 4

        def post(self, model, queens):
            model.add(queens[19] == 4)

    solutions = solve(Problem(20).require(Pinned()), limit=1)
    assert (next(solutions)[19], solutions.engine) == (4, "cp")
    assert len(calls) < 1000


class StopAfter(Observer):
    def __init__(self, calls):
        self.calls, self.made = calls, 0

    def rule(self, columns):
        self.made += 1
        return True

    def should_stop(self):
        return self.made >= self.calls


def test_a_stop_in_a_race_keeps_the_boards_so_far():
    stop = StopAfter(10)
    problem = Problem(8).require(RULE, stop.rule)
    solutions = solve(problem, observer=stop)
    boards = [board.columns for board in solutions]
    assert (solutions.status, boards) == ("interrupted", EXPECTED[: max(10, len(boards))])
    stop.made = 0
    total = count(problem, observer=stop)
    assert (total.status, total.lower_bound) == ("interrupted", stop.made)


def test_a_stop_in_a_race_lets_no_unchecked_board_of_local_through(stall, monkeypatch):
    diagonal = tuple(range(20))
    assert not is_classic_solution(diagonal)
    stop = StopAfter(1)

    class Faulty(RowSplitter):
        def boards(self, subproblem, effort):
            stop.made = 1
            yield np.array([diagonal], np.int32)

    stall("backtrack")
    faulty = replace(catalog.ENGINES["local"], lister=lambda job, observer: Faulty)
    monkeypatch.setitem(catalog.ENGINES, "local", faulty)
    with pytest.raises(DisagreementError, match="the checker rejects"):
        listed(Problem(20).require("sum(q[:10]) == 90"), limit=1, observer=stop)


def test_local_may_win_and_then_give_up_and_no_board_is_lost_or_repeated(stall, monkeypatch):
    stall("backtrack", work=2)
    monkeypatch.setattr(auto, "_is_exhaustible", lambda model: False)
    monkeypatch.setattr(auto, "_is_lesson", lambda model: False)
    monkeypatch.setattr(local, "_PATIENCE", 2000)
    solutions = solve(Problem(8).require(RULE), limit=100, order="found")
    found = [(board.columns, solutions.engine) for board in solutions]
    assert sorted(columns for columns, _ in found) == EXPECTED
    assert 1 < sum(engine == "local" for _, engine in found) < len(EXPECTED)
    assert solutions.status == "complete"


@pytest.mark.parametrize("stuck", ["cp", "backtrack"])
def test_small_boards_are_hedged_too(stall, stuck):
    stall(stuck)
    assert listed(Problem(8).require(RULE)) == EXPECTED
    assert count(Problem(8).require(RULE)).value == len(EXPECTED)
    least = min(python_value(DRIFT, q) for q in brute_force(8))
    assert optimize(8, minimize=DRIFT).objective == least


def test_cp_has_the_first_turn_on_a_small_board_and_may_refuse_it():
    assert optimize(8, minimize=DRIFT).engine == "cp"
    text = "max(abs(x * 2**57 - 1) // 3 for x in q) > q[0] * 2**56"
    expected = [q for q in brute_force(8) if python_value(text, q)]
    assert listed(Problem(8).require(text)) == expected
    assert optimize(Problem(8).require(text), maximize="q[0]").objective == expected[-1][0]
