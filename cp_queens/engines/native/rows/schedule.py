"""When to run each propagator: an account, for each depth, of the work that it costs and saves.

A propagator that removes squares is credited with a share of the mean subtree at that depth. One
that has cost more than it saved rests until the search has done many times the difference. So it
runs at every node of the depths where it pays, and only now and then at the others.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cp_queens.engines.native.jit.compiling import Words, called, inlined
from cp_queens.engines.native.jit.dispatch import run_propagators
from cp_queens.engines.native.jit.records import Records, records
from cp_queens.engines.native.jit.words import at_most, bits_of, popcount
from cp_queens.engines.native.rows.propagators import PROPAGATORS, RowPropagator
from cp_queens.engines.native.rows.state import RowNode

_PATIENCE = 256  # at each depth, the propagators may waste one part in so many of all the work
_MAX_CREDIT = 2**32
NEVER = 2**62  # as an amount of work


class Task:
    """One part of one propagator, such as a single sum. Each has its own accounts."""

    propagator: int  # its place in the search's tuple
    part: int
    trust: float  # how many mean subtrees a failure is taken to save


class Level:
    """What the schedule knows of one depth."""

    soonest: int  # no task is due before the search has done this much work
    propagated: int  # the depth of the latest node on the path to this one where any task ran
    entered: int  # the work that had been done when the search came to this node
    subtree: int  # a running mean of the work below such a node, or 0 before the first


class Schedule(NamedTuple):
    """The tasks of one search, and their accounts."""

    tasks: Records[Task]
    due: Words  # [depth, task]: it rests until the search has done this much work
    levels: Records[Level]  # [depth]


def list_tasks(propagators: Sequence[RowPropagator]) -> Records[Task]:
    """Return a task for each part of each propagator."""
    tasks = [
        (place, part, PROPAGATORS[type(propagator)])
        for place, propagator in enumerate(propagators)
        for part in range(propagator.parts())
    ]
    return records(Task, tasks)


def new_schedule(tasks: Records[Task], rows: int) -> Schedule:
    """Return a schedule in which every task is due at every depth."""
    return Schedule(tasks, np.zeros((rows + 1, len(tasks)), np.int64), records(Level, rows + 1))


@called
def run_due_propagators(
    propagators: tuple[RowPropagator, ...], schedule: Schedule, node: RowNode
) -> tuple[bool, bool]:
    """Run the tasks that are due, and settle their accounts. Return whether a board is still
    possible, and whether any square was removed."""
    due, level = schedule.due[node.depth], schedule.levels[node.depth]
    has_narrowed = False
    soonest = NEVER
    for index in range(len(due)):
        started = node.status.work
        if due[index] <= started:
            task = schedule.tasks[index]
            squares = _count_squares(node.domains, node.open_rows)
            is_alive = run_propagators(propagators, 1 << task.propagator, node, task.part)
            left = _count_squares(node.domains, node.open_rows) if is_alive else 0
            has_narrowed |= left < squares

            cost = node.status.work - started
            saving = _saving(squares, squares - left, cost, level.subtree, task.trust)
            credit_from = max(due[index], node.status.work - _MAX_CREDIT)
            due[index] = credit_from + _PATIENCE * len(due) * (cost - saving)
            if not is_alive:
                return False, has_narrowed
        soonest = min(soonest, due[index])
    level.soonest = soonest
    level.propagated = node.depth
    level.entered = node.status.work
    return True, has_narrowed


@inlined
def _saving(squares: int, removed: int, cost: int, subtree: int, trust: float) -> int:
    """Estimate the work that removing so many of a node's squares has saved."""
    if not subtree:  # nothing is known yet, so any success pays for itself
        return cost if removed else 0
    share = at_most(4 * removed / (squares + 1), 1.0)  # to lose a quarter is like failing
    return int(at_most(trust * subtree * share, float(_MAX_CREDIT)))


@inlined
def measure_subtree(schedule: Schedule, depth: int, work: int) -> None:
    """Add the work below a finished node to the running mean of its depth."""
    level = schedule.levels[depth]
    if level.propagated != depth:
        return
    latest = work - level.entered
    if level.subtree:
        level.subtree += (latest - level.subtree) >> 3
    else:
        level.subtree = latest


@inlined
def _count_squares(domains: Words, rows: int) -> int:
    squares = 0
    for row in bits_of(rows):
        squares += popcount(domains[row])
    return squares
