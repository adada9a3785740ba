"""The order in which CP-SAT decides the queens, where it is not left to choose."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar

from cp_queens.engines.protocols import Job
from cp_queens.observer import Observer
from cp_queens.problems.layout import Layout


class Order(NamedTuple):
    """As the settings of the same names. The defaults give the boards in sorted order."""

    variable: str = "first"
    value: str = "first"


def chosen_order(job: Job) -> Order | None:
    chosen = {key: job.settings[key] for key in Order._fields if key in job.settings}
    return Order(**chosen) if chosen else None


def follows_post(model: CpModel, job: Job, observer: Observer, *, is_sorted: bool) -> bool:
    """Whether a user's `post` left a strategy to search by. If it is overruled, this says why."""
    if not len(model.proto.search_strategy):
        return False
    if chosen_order(job):
        reason = "the engine's variable and value settings go before it"
    elif job.settings.get("search_branching", "FIXED_SEARCH") != "FIXED_SEARCH":
        reason = "the engine's search_branching setting goes before it"
    elif is_sorted:
        reason = "it would not list the boards in sorted order; solve --order found follows it"
    else:
        return True
    observer.notice(f"The search strategy in post is not followed here: {reason}.")
    return False


def follow_strategy(solver: CpSolver) -> None:
    solver.parameters.search_branching = cp_model.FIXED_SEARCH
    solver.parameters.cp_model_presolve = False  # it would change the order


def set_strategy(model: CpModel, queens: list[IntVar], order: Order, job: Job) -> None:
    # A user's `post` may have left a strategy or hints, which would go before ours.
    model.proto.search_strategy.clear()
    model.clear_hints()
    chance = random.Random(job.seed or 0)
    if job.model.by_rows:
        _by_rows(model, queens, order, chance)
    else:
        _by_squares(model, queens, order, job.model.layout, chance)


def _by_rows(model: CpModel, queens: list[IntVar], order: Order, chance: random.Random) -> None:
    n = len(queens)
    distances = [abs(2 * index - (n - 1)) for index in range(n)]
    variables = [queens[row] for row in _arranged(order.variable, distances, chance)]
    if order.value != "first":
        # CP-SAT tries the lowest value first, so branch on each column's rank in the order.
        ranks = [model.new_int_var(0, n - 1, "") for _ in range(n)]
        for rank, queen in zip(ranks, variables, strict=True):
            model.add_element(rank, _arranged(order.value, distances, chance), queen)
        variables = ranks
    is_dynamic = order.variable == "smallest"
    choice = cp_model.CHOOSE_MIN_DOMAIN_SIZE if is_dynamic else cp_model.CHOOSE_FIRST
    model.add_decision_strategy(variables, choice, cp_model.SELECT_MIN_VALUE)


def _by_squares(
    model: CpModel, queens: list[IntVar], order: Order, grid: Layout, chance: random.Random
) -> None:
    """Each square is tried with a queen first."""
    distances = [
        (2 * row - (grid.rows - 1)) ** 2 + (2 * column - (grid.columns - 1)) ** 2
        for row in range(grid.rows)
        for column in range(grid.columns)
        for _ in grid.groups
    ]
    decisions = [queens[square] for square in _arranged(order.variable, distances, chance)]
    if grid.fewest_queens < grid.most_queens and order.variable == "first":
        decisions = _ending_early(model, decisions)
    model.add_decision_strategy(decisions, cp_model.CHOOSE_FIRST, cp_model.SELECT_MAX_VALUE)


def _ending_early(model: CpModel, queens: list[IntVar]) -> list[IntVar]:
    """A position sorts before those that extend it, so first try to leave all the rest empty."""
    decisions: list[IntVar] = []
    for queen in reversed(queens):
        none_from_here = model.new_bool_var("")
        conditions = [~queen, *decisions[-1:]]
        model.add_bool_and(conditions).only_enforce_if(none_from_here)
        model.add_bool_or([none_from_here, *(~each for each in conditions)])
        decisions += [queen, none_from_here]
    return decisions[::-1]


def _arranged(how: str, distances: Sequence[int], chance: random.Random) -> list[int]:
    """Indexes, given each one's distance from the middle."""
    indexes = list(range(len(distances)))
    if how == "middle":
        indexes.sort(key=distances.__getitem__)
    elif how == "random":
        chance.shuffle(indexes)
    return indexes
