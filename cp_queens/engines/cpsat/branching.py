"""The order in which CP-SAT decides the queens, where it is not left to choose."""

import random
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar

from cp_queens.engines.cpsat.expressions import Literal
from cp_queens.engines.protocols import Job
from cp_queens.observer import Observer
from cp_queens.problems.layout import Layout


class Order(NamedTuple):
    """The settings `variable` and `value`. The defaults give the boards in sorted order."""

    variable: str = "first"
    value: str = "first"


def chosen_order(job: Job) -> Order | None:
    """Return the order that the job's settings ask for, if they ask for one."""
    chosen = {key: job.settings[key] for key in Order._fields if key in job.settings}
    return Order(**chosen) if chosen else None


def follows_post(model: CpModel, job: Job, observer: Observer, *, is_sorted: bool) -> bool:
    """Return whether to search by a strategy that a user's `post` left in the model.

    If there is one and it is overruled, tell the user why.
    """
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
    """Tune a solver to branch exactly as its model's strategy says."""
    solver.parameters.search_branching = cp_model.FIXED_SEARCH
    solver.parameters.cp_model_presolve = False  # it would change the order


def set_strategy(model: CpModel, queens: list[IntVar], order: Order, job: Job) -> None:
    """Make an order the model's only search strategy."""
    # A user's `post` may have left a strategy or hints, which would go before ours.
    model.proto.search_strategy.clear()
    model.clear_hints()
    chance = random.Random(job.seed or 0)
    if job.model.by_rows:
        _branch_on_rows(model, queens, order, chance)
    else:
        _branch_on_squares(model, queens, order, job.model.layout, chance)


def _branch_on_rows(
    model: CpModel, queens: list[IntVar], order: Order, chance: random.Random
) -> None:
    n = len(queens)
    distances = [_twice_the_distance_from_middle(index, n) for index in range(n)]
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


def _branch_on_squares(
    model: CpModel, queens: list[IntVar], order: Order, layout: Layout, chance: random.Random
) -> None:
    """Try each square with a piece first, and then without."""
    distances = []
    for row, column, _ in product(range(layout.rows), range(layout.columns), layout.groups):
        down = _twice_the_distance_from_middle(row, layout.rows)
        across = _twice_the_distance_from_middle(column, layout.columns)
        distances.append(down**2 + across**2)
    decisions = [queens[literal] for literal in _arranged(order.variable, distances, chance)]
    if layout.fewest_queens < layout.most_queens and order.variable == "first":
        decisions = _shorter_positions_first(model, decisions)
    model.add_decision_strategy(decisions, cp_model.CHOOSE_FIRST, cp_model.SELECT_MAX_VALUE)


def _shorter_positions_first(model: CpModel, squares: list[IntVar]) -> list[IntVar]:
    """Put a decision before each square: "this square and all the later ones are empty".

    That is tried first, because a position sorts before those that add pieces to its end.
    """
    backwards = []
    rest_is_empty = None
    for square in reversed(squares):
        conditions: list[Literal] = [~square]
        if rest_is_empty is not None:
            conditions.append(rest_is_empty)
        rest_is_empty = model.new_bool_var("")
        model.add_bool_and(conditions).only_enforce_if(rest_is_empty)
        model.add_bool_or([rest_is_empty, *(~condition for condition in conditions)])
        backwards += [square, rest_is_empty]
    return backwards[::-1]


def _twice_the_distance_from_middle(index: int, size: int) -> int:
    return abs(2 * index - (size - 1))


def _arranged(how: str, distances: Sequence[int], chance: random.Random) -> list[int]:
    """Return the indexes of `distances` as they are, from the middle outwards, or shuffled."""
    indexes = list(range(len(distances)))
    if how == "middle":
        indexes.sort(key=lambda index: distances[index])
    elif how == "random":
        chance.shuffle(indexes)
    return indexes
