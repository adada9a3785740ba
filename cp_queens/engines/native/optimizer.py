"""Branch-and-bound for the `backtrack` engine, over either kernel. Two searches share the work.

The *proof* goes up from the lower bound: it lists the boards in one range of costs after another,
as iterative deepening does. A tight limit prunes best, but until it reaches the optimum it finds no
board at all. So the *descent* comes down from the best board so far, and looks for any that beats
it, by large neighbourhood search: it keeps most of that board's queens and searches for the rest.
Where none is better, it moves sideways to one that is as good.
"""

import math
from collections.abc import Iterator
from itertools import count
from typing import Protocol

import numpy as np

from cp_queens.engines.protocols import NO_COST, Bounds, Effort, Incumbent
from cp_queens.model.model import Model
from cp_queens.problems.board import Batch

_MAX_BATCH = 1024
_CALLS_PER_UNIT = 5000  # of work: what Python adds around the kernel
_DESCENT_SHARE = 8  # once it stops improving, it gets one part in so many of the proof's work
_HEAD_START = 4  # ticks that an improving descent may take, even beside a tight bound
_GROWTH = 4  # each range of costs should take so many times the work of the one before
_FIRST_FREED = 10  # pieces
_FRESH_EVERY = 8  # one of so many turns of the descent keeps no queen
_MAX_TIES = 16  # among which a sideways move chooses


class CostSearch(Protocol):
    """One search of a kernel, whose range of costs can shrink while it runs."""

    @property
    def is_finished(self) -> bool: ...

    @property
    def work(self) -> int: ...

    def want_costs(self, low: int, high: int) -> None:
        """From now on, find only the boards that cost from `low` to `high`."""

    def boards(self, effort: Effort, room: int, budget: int) -> Batch:
        """Return up to `room` more boards, after about so much work at most."""


class CostPlan(Protocol):
    """A model with a cost, made ready for a kernel."""

    model: Model
    work_per_unit: int
    has_random_order: bool  # without one, a fresh start would only repeat the last
    fewest_freed: int  # pieces, in a neighbourhood that is worth searching

    @property
    def dive_work(self) -> int:
        """The work after which a descent does better to start again elsewhere."""

    @property
    def has_tight_bound(self) -> bool:
        """Whether the proof comes to the best board with little help from the descent."""

    def root_bound(self) -> int:
        """Return a lower bound on the cost, or NO_COST if there is plainly no board."""

    def round_up(self, cost: int) -> int:
        """Return the least that a board can cost, if it costs at least this."""

    def search(self, kept: list[int], chance: np.random.RandomState) -> CostSearch:
        """Return a search of the boards in which the literals `kept` are true."""


class BranchAndBound:
    """Finds a best board by two searches.

    The *proof* raises the lower bound, and the *descent*, a large neighbourhood search, lowers the
    incumbent. They are endless generators that take turns, and each yields the work of its turn.

    Both may find a board, so it remembers those that it has offered. With more than
    `max_remembered` to offer, a descent is of no use, and only the proof goes on.
    """

    def __init__(self, plan: CostPlan, max_remembered: int = 20_000) -> None:
        assert plan.model.cost
        self._plan = plan
        self._max_remembered = max_remembered
        self._highest_cost = plan.model.cost.high
        self._chance = np.random.RandomState(0)
        self._tick = plan.work_per_unit // 50
        self._is_in_last_range = False
        self._offered: set[bytes] = set()
        self._room = 1  # for the next batch of boards
        self._best: Batch | None = None  # the latest to lower the ceiling, or one that ties

    @property
    def _limit(self) -> int:
        """The most that a board of interest can cost."""
        return min(self._incumbent.ceiling - 1, self._highest_cost)

    def improve(self, incumbent: Incumbent, effort: Effort) -> Bounds:
        self._incumbent = incumbent
        self._effort = effort
        self._bound: int = max(self._plan.root_bound(), self._plan.model.least_cost)
        if self._bound == NO_COST:
            return
        # A descent in a fixed order would hold up a brief proof, so its turns start short.
        self._budget: int = self._tick if self._plan.has_random_order else self._tick // 128
        proof, descent = self._prove(), self._descend()
        proof_work = descent_work = 0
        useful_descent_work = 0  # up to its latest improvement
        yield self._bound
        while self._bound <= self._limit:
            if self._is_descents_turn(proof_work, descent_work, useful_descent_work):
                ceiling_before = incumbent.ceiling
                descent_work += next(descent)
                if incumbent.ceiling < ceiling_before:
                    useful_descent_work = descent_work
            else:
                proof_work += next(proof)
            yield self._bound

    def _is_descents_turn(self, proof_work: int, descent_work: int, useful_work: int) -> bool:
        """Whether the descent goes next.

        It may do twice the work that has paid so far, and a share of the proof's besides.
        """
        if len(self._offered) >= self._max_remembered:
            return False
        if self._is_in_last_range and not self._plan.has_random_order:
            # The proof is now the plain search, and only a long one is worth neighbourhoods.
            has_no_board = self._best is None
            if has_no_board or proof_work < _HEAD_START * self._tick:
                return False
        earned = 2 * useful_work
        if self._plan.has_tight_bound:
            earned = min(earned, _HEAD_START * self._tick)
        has_board = self._incumbent.ceiling != NO_COST
        share = proof_work // _DESCENT_SHARE if has_board else proof_work
        return descent_work <= earned + share

    def _prove(self) -> Iterator[int]:
        """Search one range of costs after another, and raise the bound past each."""
        width = 1
        previous_work = 1
        while True:
            self._is_in_last_range = self._bound + 2 * width > self._limit + 1
            high = self._limit if self._is_in_last_range else self._bound + width - 1
            search = self._plan.search([], self._chance)
            yield from self._run(search, high, math.inf)
            self._raise_bound(self._plan.round_up(high + 1))
            yield 0
            width = self._next_width(width, search.work, previous_work)
            previous_work = search.work + 1

    def _next_width(self, width: int, work: int, previous_work: int) -> int:
        """Return the width of the next range of costs, from the work that the last two took."""
        if work < self._tick // 8:
            return width + width // 2 + 1
        if 4 * work < 5 * previous_work:  # the limit hardly prunes, so each range is a whole search
            return 16 * width
        factor = math.log(_GROWTH, work / previous_work)
        return math.ceil(width * min(2, max(0.5, factor)))

    def _descend(self) -> Iterator[int]:
        """Search neighbourhoods of the best board, with a fresh start now and then. They grow
        while their searches finish, and shrink while they do not."""
        plan = self._plan
        patience = plan.dive_work
        freed = _FIRST_FREED
        whole = None
        for turn in count():
            movable = self._movable_pieces()
            if not movable or turn % _FRESH_EVERY == 0:
                if whole is None or plan.has_random_order:
                    whole = plan.search([], self._chance)
                yield from self._explore(whole, patience, is_whole=True)
                patience += patience // 16
                continue
            freed = min(freed, len(movable))
            kept = self._all_but(freed, movable)
            search = plan.search(kept, self._chance)
            ceiling_before = self._incumbent.ceiling
            yield from self._explore(search, patience, is_whole=not kept)
            is_stuck = search.is_finished and self._incumbent.ceiling == ceiling_before
            if is_stuck and not plan.has_tight_bound:  # with one, the proof is the quicker way on
                yield self._move_sideways(kept)
            freed = freed + 1 if search.is_finished else max(plan.fewest_freed, freed - 1)

    def _explore(self, search: CostSearch, patience: int, *, is_whole: bool) -> Iterator[int]:
        """Go on with one search of the descent, for so much more work."""
        yield from self._run(search, self._limit, search.work + patience)
        if search.is_finished and is_whole:
            self._raise_bound(self._limit + 1)
            yield 0

    def _move_sideways(self, kept: list[int]) -> int:
        """Exchange the best board for a neighbour of the same cost, if one is quickly found.

        That one has other neighbourhoods, so the descent can cross a plateau. Return the work.
        """
        search = self._plan.search(kept, self._chance)
        search.want_costs(self._incumbent.ceiling, self._incumbent.ceiling)
        ties = search.boards(self._effort, _MAX_TIES, self._tick)
        others = ties[(ties != self._best).any(axis=1)]
        if len(others):
            self._best = others[self._chance.randint(len(others))]
        return search.work + self._charge_for_a_call()

    def _movable_pieces(self) -> list[int]:
        """Return the literals of the best board so far, but for those that the model places."""
        if self._best is None:
            return []
        model = self._plan.model
        placed = set(model.placed)
        literals = model.layout.true_literals(self._best.tolist())
        return [literal for literal in literals if literal not in placed]

    def _all_but(self, freed: int, pieces: list[int]) -> list[int]:
        """Return some pieces without so many, which are scattered or side by side."""
        if self._chance.randint(2):
            order = self._chance.permutation(len(pieces))
        else:
            order = np.roll(range(len(pieces)), self._chance.randint(len(pieces)))
        return [pieces[index] for index in order[freed:]]

    def _run(self, search: CostSearch, high: int, patience: float) -> Iterator[int]:
        """Offer a search's boards that cost up to `high`, until it ends or has done `patience`
        work. Yield the work of each call of the kernel."""
        while not search.is_finished and search.work < patience:
            search.want_costs(self._bound, min(high, self._limit))
            work_before = search.work
            budget = int(min(self._budget, patience - work_before))
            self._offer(search.boards(self._effort, self._room, budget))
            work = search.work - work_before
            if work >= self._budget:
                self._budget = min(self._tick, 2 * self._budget)
            yield work + self._charge_for_a_call()

    def _charge_for_a_call(self) -> int:
        """Spend the work that Python adds to a call of the kernel, and return it."""
        self._effort.allowance -= 1 / _CALLS_PER_UNIT
        return self._plan.work_per_unit // _CALLS_PER_UNIT

    def _raise_bound(self, bound: int) -> None:
        """Raise the lower bound, but not past the ceiling: dearer boards may have been skipped."""
        self._bound = max(self._bound, min(bound, self._limit + 1))

    def _offer(self, found: Batch) -> None:
        """Offer the boards that are new. Ask for one at a time while each lowers the ceiling, and
        for growing batches while none does."""
        if not len(found):
            return
        new = found[[board.tobytes() not in self._offered for board in found]]
        if len(self._offered) < self._max_remembered:
            self._offered.update(board.tobytes() for board in new)
        ceiling_before = self._incumbent.ceiling
        if len(new):
            self._incumbent.offer(new)
        if self._incumbent.ceiling < ceiling_before:
            self._room = 1
            self._best = new[-1]
        else:
            self._room = min(2 * self._room, _MAX_BATCH)
