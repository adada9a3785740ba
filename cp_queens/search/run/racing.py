"""A portfolio of engines, which race until one of them has the answer.

First the favourite has a short turn, and so has each other engine that can pause. That settles
most jobs. Then all run side by side, each in a thread. The winner is not the first to arrive, but
the one that needed the least *work*. Work is counted and never timed, so the same engine wins on
every run.
"""

import math
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from contextlib import closing, suppress
from functools import partial
from threading import Event
from typing import Generic, TypeVar

from cp_queens.engines.catalog import Engine, Trait
from cp_queens.engines.protocols import Effort, Unsuited
from cp_queens.model.model import Model
from cp_queens.search.run.run import Run
from cp_queens.threads import ThreadGroup

Yielded = TypeVar("Yielded")
Resumable = Generator[Yielded, None, None]

FIRST_TURN = 0.25  # units of work
_SQUARES_PER_FIRST_TURN = 250**2  # a board with twice as many gets twice the work
_LOST_FIRST_TURN = 0.1  # of an engine that cannot pause, and has to start again after it
_NO_LIMIT = 2.0**24  # units of work: months, but finite, so that what is spent can be read off
_MARGIN = 1.3  # on the time that CP-SAT should need to catch up, so that one more try will do
_MAX_GROWTH = 4  # of that time, from one try to the next


class Contender(Generic[Yielded]):
    """One engine in a race.

    Args:
        engine: The engine.
        start: Sets a new search up. The same search must come of it every time.
        is_enough: Whether the engine has the answer, given what its search has just yielded. A
            search that ends has it too.
    """

    def __init__(
        self,
        engine: Engine,
        start: Callable[[Effort], Resumable[Yielded]],
        is_enough: Callable[["Contender[Yielded]", Yielded], bool],
    ) -> None:
        self.engine = engine
        self.can_pause = not engine.has(Trait.CANNOT_PAUSE)
        self.effort = Effort()
        self.work = 0.0  # in its present turn
        self.has_answer = False
        self.is_finished = False
        self.failure: Unsuited | None = None
        self._start = start
        self._is_enough = is_enough
        self._search: Resumable[Yielded] | None = None

    def work_to_answer(self) -> float:
        """Return the work that it took to reach the answer, or infinity if it has none."""
        return self.work if self.has_answer else math.inf

    def get_ready(self) -> None:
        """Set the search up, unless one is waiting to go on. That may take long."""
        if self._search is not None and self.can_pause:
            return
        self.retire()
        self.effort = Effort()
        self.work = 0.0
        try:
            self._search = self._start(self.effort)
        except Unsuited as failure:
            self.failure = failure

    def take_turn(self, allowance: float, should_stop: Callable[[], bool], stop: Event) -> None:
        """Search until there is an answer, the allowance is spent, or it is told to stop."""
        assert self._search
        self.effort.allowance = allowance
        self.work = 0.0
        try:
            self._advance(self._search, allowance, lambda: stop.is_set() or should_stop())
        except Unsuited as failure:
            self.failure = failure
        finally:
            if stop.is_set() or not (self.can_pause or self.has_answer):
                self.retire()
                self._read_work(allowance)

    def _read_work(self, allowance: float) -> None:
        if math.isfinite(allowance):
            self.work = allowance - self.effort.allowance

    def _advance(
        self, search: Resumable[Yielded], allowance: float, should_stop: Callable[[], bool]
    ) -> None:
        is_enough = False
        for step in search:
            work_before = self.work
            is_enough = self._is_enough(self, step) or is_enough
            self._read_work(allowance)
            # CP-SAT tells its work only when a solve ends, so in a race it must wait until then.
            is_work_known = self.can_pause or allowance != _NO_LIMIT or self.work > work_before
            if is_enough and is_work_known:
                self.has_answer = True
                return
            if self.effort.allowance <= 0 or should_stop():
                return
        self._read_work(allowance)
        if not self.engine.is_complete:
            raise Unsuited(f"the {self.engine.key} engine gave up")
        self.has_answer = self.is_finished = True

    def rest_of_search(self) -> Resumable[Yielded]:
        """Go on with the search to its end, now that the race is over."""
        assert self._search
        self.effort.boards_per_solve = math.inf
        with closing(self._search) as search:
            self.effort.allowance = math.inf
            for step in search:
                yield step
                self.effort.allowance = math.inf

    def retire(self) -> None:
        """End the search for good."""
        if self._search:
            with suppress(ValueError):  # a stop left it in mid-step, and its thread will close it
                self._search.close()


def race(contenders: Sequence[Contender[Yielded]], model: Model, run: Run) -> Contender[Yielded]:
    """Return the winner, whose search alone stays open. The first contender is the favourite.

    One that is unsuited to the model drops out. If the run stops before there is a winner, it gets
    the effort of the first contender that is still in.
    """
    winner = None
    try:
        winner = _after_first_turns(contenders, model, run) or _side_by_side(contenders, run)
        return winner
    finally:
        for contender in contenders:
            if contender is not winner:
                contender.retire()
        if winner is None:
            run.add_effort(dict((_still_in(contenders) or contenders)[0].effort))


def _still_in(contenders: Sequence[Contender[Yielded]]) -> list[Contender[Yielded]]:
    return [contender for contender in contenders if contender.failure is None]


def _after_first_turns(
    contenders: Sequence[Contender[Yielded]], model: Model, run: Run
) -> Contender[Yielded] | None:
    """Give the favourite a turn, and each other engine that can go on later. Return any winner."""
    for contender in contenders:
        is_alone = _still_in(contenders) == [contender]
        if not (is_alone or contender.can_pause or contender is contenders[0]):
            continue
        run.check()
        contender.get_ready()
        if contender.failure is None:
            allowance = _first_turn(model) if contender.can_pause else _LOST_FIRST_TURN
            if is_alone:
                allowance = math.inf
            _in_threads([partial(contender.take_turn, allowance, lambda: False)], run)
        if contender.has_answer:
            return contender
    return None


def _first_turn(model: Model) -> float:
    """Return the work of a first turn. It is more where CP-SAT takes long merely to start."""
    return FIRST_TURN * max(1.0, model.layout.size / _SQUARES_PER_FIRST_TURN)


def _side_by_side(contenders: Sequence[Contender[Yielded]], run: Run) -> Contender[Yielded]:
    """Run them all until each has its answer, or has done more work than one that has."""

    def least_work() -> float:
        return min(contender.work_to_answer() for contender in contenders)

    def is_beaten(contender: Contender[Yielded], not_before: float) -> bool:
        if contender.can_pause:
            return contender.work > least_work()
        # The only way to learn how far CP-SAT has come is to stop it.
        return least_work() < math.inf and time.perf_counter() >= not_before

    patience = 0.0  # seconds that CP-SAT gets in any case
    undecided = _still_in(contenders)
    while undecided:
        run.check()
        for contender in undecided:
            contender.get_ready()
        started = time.perf_counter()
        turns = [
            partial(each.take_turn, _NO_LIMIT, partial(is_beaten, each, started + patience))
            for each in _still_in(undecided)
        ]
        _in_threads(turns, run)
        # One that was stopped too soon might yet have won, so it runs again for longer.
        unanswered = [each for each in _still_in(undecided) if each.work_to_answer() == math.inf]
        undecided = [each for each in unanswered if each.work < least_work()]
        if undecided:
            work_done = min(each.work for each in undecided)
            patience = _time_to_catch_up(work_done, time.perf_counter() - started, least_work())
    if least_work() == math.inf:
        raise [each.failure for each in contenders if each.failure][-1]
    return min(contenders, key=lambda contender: contender.work_to_answer())


def _time_to_catch_up(work_done: float, seconds: float, work_to_beat: float) -> float:
    """Guess the seconds in which an engine passes `work_to_beat`, from what it did in `seconds`."""
    shortfall = work_to_beat / work_done if work_done else math.inf
    return seconds * min(_MAX_GROWTH, _MARGIN * shortfall)


def _in_threads(turns: Sequence[Callable[[Event], None]], run: Run) -> None:
    """Run some turns at once, and wait for them all unless the run stops."""
    with closing(ThreadGroup()) as threads:
        futures = [threads.start(partial(turn, threads.stop)) for turn in turns]

        def wait_for_all() -> None:
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()

        run.call(wait_for_all)
