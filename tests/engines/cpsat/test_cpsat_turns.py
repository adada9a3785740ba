"""The CP-SAT engines on an allowance of work, driven as `auto` drives them."""

import itertools
import math

import pytest
from helpers import brute_force

from cp_queens import Constraint, Observer, Problem
from cp_queens.engines import catalog
from cp_queens.engines.protocols import NO_COST, Effort, Job, Subproblem
from cp_queens.model.lowering import lower

SCHEDULES = {
    "growing": lambda: (1e-5 * 3**turn for turn in itertools.count()),
    "then endless": lambda: iter([1e-6, 0.02, math.inf]),
}


class FreeHelper(Constraint):
    def holds(self, columns):
        return True

    def post(self, model, queens):
        model.add(model.new_int_var(0, 10**9, "") >= queens[1])


def take_turns(search, effort, schedule, record):
    """What `record` says at the end of each turn, with the allowance that is left."""
    turns = []
    effort.allowance = next(schedule)
    for _ in search:
        if effort.allowance <= 0:
            turns.append(record())
            effort.allowance = next(schedule)
    return [*turns, record(), effort.allowance]


def load(name, ability, job):
    engine = catalog.engine(name)
    job = engine.own_job(job)
    return getattr(engine.entry, ability)(job, Observer())(job)


def list_in_turns(name, job, schedule):
    effort, boards = Effort(), []
    batches = load(name, "lister", job).boards(Subproblem(), effort)
    search = (boards.extend(map(tuple, batch.tolist())) for batch in batches)
    return boards, take_turns(search, effort, SCHEDULES[schedule](), lambda: len(boards))


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize(
    ("name", "problem", "in_order"),
    [
        ("cp", Problem(8), True),
        ("cp-plain", Problem(7), False),
        ("cp", Problem(6).require(FreeHelper()), True),
    ],
)
def test_a_listing_in_turns_is_whole_and_repeats(name, problem, in_order, schedule):
    job = Job(lower(problem), in_order=in_order)
    boards, turns = list_in_turns(name, job, schedule)
    assert (boards if in_order else sorted(boards)) == brute_force(problem.n)
    assert len(turns) > 2
    assert list_in_turns(name, job, schedule) == (boards, turns)


def distance(q):
    return sum(abs(column - row) * row for row, column in enumerate(q))


class Picky:
    """An incumbent that takes only boards from `liked`."""

    def __init__(self, liked):
        self.liked, self.ceiling, self.offered = liked, NO_COST, []

    def offer(self, boards):
        for board in map(tuple, boards.tolist()):
            self.offered.append(board)
            if board in self.liked:
                self.ceiling = min(self.ceiling, distance(board))


def optimizer_of_distance(n):
    problem = Problem(n).minimize("sum(abs(q[r] - r) * r for r in range(n))")
    return load("cp", "optimizer", Job(lower(problem)))


@pytest.mark.parametrize(
    ("schedule", "refused"), [("growing", 0), ("growing", 2), ("then endless", 30)]
)
def test_an_optimum_in_turns(schedule, refused):
    ranked = sorted(brute_force(7), key=distance)

    def bounded(bounds, incumbent):
        for bound in bounds:
            left = [distance(q) for q in ranked if q not in incumbent.offered]
            assert min(bound, incumbent.ceiling) <= min(left, default=NO_COST)
            yield

    def run():
        effort, incumbent = Effort(), Picky(ranked[refused:])
        search = bounded(optimizer_of_distance(7).improve(incumbent, effort), incumbent)
        turns = take_turns(search, effort, SCHEDULES[schedule](), lambda: incumbent.offered[:])
        assert incumbent.ceiling == distance(ranked[refused])
        assert len(set(incumbent.offered)) == len(incumbent.offered)
        return turns

    assert run() == run()


def test_a_new_turn_reads_the_ceiling_afresh():
    effort, incumbent = Effort(), Picky([])
    effort.allowance = 1e-9
    for _ in optimizer_of_distance(8).improve(incumbent, effort):
        if effort.allowance <= 0:
            incumbent.ceiling, effort.allowance = min(map(distance, brute_force(8))), math.inf
    assert incumbent.ceiling < NO_COST
    assert incumbent.offered == []
