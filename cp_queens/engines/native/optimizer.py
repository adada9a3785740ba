"""The `backtrack` engine's branch-and-bound, over either kernel. Two searches share its work.

The proof goes up from the bound: it lists the boards in one range of costs after another. A tight
limit prunes best, but until it reaches the optimum it finds no board at all. So the descent comes
down from the incumbent, and looks for any board that beats it.
"""

import math
from collections.abc import Iterator
from itertools import count
from typing import Protocol

import numpy as np

from cp_queens.engines.protocols import NO_COST, Bounds, Effort, Incumbent
from cp_queens.model.model import Model
from cp_queens.problems.board import Batch, Square

_MAX_BATCH = 1024
_MAX_REMEMBERED = 20_000  # boards; with so many to offer, a descent is of no use
_CALLS_PER_UNIT = 5000  # of work: what Python adds around the kernel
_DESCENT_SHARE = 8  # once it stops improving, it gets one part in so many of the proof's work
_HEAD_START = 4  # ticks that an improving descent may take, even beside a tight bound
_GROWTH = 4  # each range of costs should take so many times the work of the one before


class CostSearch(Protocol):
    @property
    def is_finished(self) -> bool: ...

    @property
    def work(self) -> int: ...

    def want_costs(self, low: int, high: int) -> None:
        """From now on, only boards that cost from `low` to `high`. The range may only shrink."""

    def boards(self, effort: Effort, room: int, budget: int) -> Batch:
        """Up to `room` more boards, for about so much work."""


class CostPlan(Protocol):
    """A model with a cost, made ready for a kernel."""

    model: Model
    work_per_unit: int

    @property
    def dive_work(self) -> float:
        """After so much work, a descent does better to start again elsewhere."""

    @property
    def has_tight_bound(self) -> bool:
        """If so, the proof comes to the best board with little help from the descent."""

    def root_bound(self) -> int:
        """No board costs less. It is NO_COST if there is plainly no board."""

    def round_up(self, cost: int) -> int:
        """The least that a board can cost, if it costs at least this."""

    def search(self, kept: list[Square], chance: np.random.RandomState) -> CostSearch:
        """Of the boards that have these queens."""


class BranchAndBound:
    def __init__(self, plan: CostPlan) -> None:
        assert plan.model.cost
        self._plan, self._highest = plan, plan.model.cost.high
        self._chance = np.random.RandomState(0)
        self._tick = plan.work_per_unit // 50
        self._is_last = False  # the proof has come to its last range of costs
        self._offered: set[bytes] = set()
        self._room = 1
        self._best: Batch | None = None  # the latest board that lowered the ceiling

    @property
    def _limit(self) -> int:
        return min(self._incumbent.ceiling - 1, self._highest)

    def improve(self, incumbent: Incumbent, effort: Effort) -> Bounds:
        self._incumbent, self._effort = incumbent, effort
        self._bound: int = self._plan.root_bound()
        if self._bound == NO_COST:
            return
        # A descent that never starts again would hold up a brief proof, so its turns start short.
        self._is_plain = self._plan.dive_work == math.inf
        self._budget: int = self._tick // (128 if self._is_plain else 1)
        proof, descent = self._prove(), self._descend()
        proving = descending = descending_to_best = 0
        yield self._bound
        while self._bound <= self._limit:
            share = 1 if incumbent.ceiling == NO_COST else _DESCENT_SHARE
            earned = 2 * descending_to_best
            if self._plan.has_tight_bound:
                earned = min(earned, _HEAD_START * self._tick)
            is_due = descending <= earned + proving // share
            is_due &= not (self._is_plain and self._is_last)  # they would be the same search
            if is_due and len(self._offered) < _MAX_REMEMBERED:
                best = self._best
                descending += next(descent)
                if self._best is not best:
                    descending_to_best = descending
            else:
                proving += next(proof)
            yield self._bound

    def _prove(self) -> Iterator[int]:
        """Raises the bound. Like the descent, it yields the work of each turn, and never ends."""
        width = previous = 1
        while True:
            self._is_last = self._bound + 2 * width > self._limit + 1
            high = self._limit if self._is_last else self._bound + width - 1
            search = self._plan.search([], self._chance)
            yield from self._run(search, high, math.inf)
            self._raise_bound(self._plan.round_up(high + 1))
            yield 0
            width, previous = self._next_width(width, search.work, previous), search.work + 1

    def _next_width(self, width: int, work: int, previous: int) -> int:
        """Of the next range of costs, from the work that the last two took."""
        if work < self._tick // 8:
            return width + width // 2 + 1
        if 4 * work < 5 * previous:  # the limit hardly prunes, so each range is a whole search
            return 16 * width
        return math.ceil(width * min(2, max(0.5, math.log(_GROWTH, work / previous))))

    def _descend(self) -> Iterator[int]:
        """Large neighbourhood search, with a fresh start now and then."""
        size, patience = self._plan.model.open_rows, self._plan.dive_work
        loose = min(size, 10)
        for turn in count():
            is_fresh = self._best is None or turn % 8 == 0
            kept = [] if is_fresh else self._all_queens_but(loose)
            search = self._plan.search(kept, self._chance)
            yield from self._run(search, self._limit, patience)
            if search.is_finished and not kept:
                self._raise_bound(self._limit + 1)
                yield 0
            if is_fresh:
                patience += patience // 16
            else:
                loose = min(size, loose + 1) if search.is_finished else max(4, loose - 1)

    def _all_queens_but(self, loose: int) -> list[Square]:
        """Of the best board. The loose ones are scattered, or side by side."""
        assert self._best is not None
        model, chance = self._plan.model, self._chance
        placed = set(model.squares(model.placed))
        queens = [q for q in model.layout.queens(self._best.tolist()) if q not in placed]
        size = len(queens)
        is_scattered = chance.randint(2)
        order = (
            chance.permutation(size) if is_scattered else np.roll(range(size), chance.randint(size))
        )
        return [queens[index] for index in order[loose:]]

    def _run(self, search: CostSearch, high: int, patience: float) -> Iterator[int]:
        while not search.is_finished and search.work < patience:
            search.want_costs(self._bound, min(high, self._limit))
            before = search.work
            budget = int(min(self._budget, patience - before))
            self._offer(search.boards(self._effort, self._room, budget))
            if search.work - before >= self._budget:
                self._budget = min(self._tick, 2 * self._budget)
            self._effort.allowance -= 1 / _CALLS_PER_UNIT
            yield search.work - before + self._plan.work_per_unit // _CALLS_PER_UNIT

    def _raise_bound(self, bound: int) -> None:
        """Boards at the ceiling or above may have been passed over."""
        self._bound = max(self._bound, min(bound, self._limit + 1))

    def _offer(self, found: Batch) -> None:
        """One at a time while each lowers the ceiling, and in growing batches while none does."""
        if not len(found):
            return
        found = found[[board.tobytes() not in self._offered for board in found]]
        if len(self._offered) < _MAX_REMEMBERED:
            self._offered.update(board.tobytes() for board in found)
        ceiling = self._incumbent.ceiling
        if len(found):
            self._incumbent.offer(found)
        if self._incumbent.ceiling < ceiling:
            self._room, self._best = 1, found[-1]
        else:
            self._room = min(2 * self._room, _MAX_BATCH)
