"""A portfolio of engines, which take turns until one of them has the answer.

Each turn is an allowance of work, and the allowances grow geometrically. So the time that is lost
on the wrong engines is at most a constant factor. Work is counted and never timed, so the same
engine wins on every run.
"""

import math
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Generic, TypeVar

from cp_queens.engines.auto import FIRST_TURNS
from cp_queens.engines.catalog import Engine
from cp_queens.engines.protocols import Effort, Unsuited
from cp_queens.search.run.run import Run

Yielded = TypeVar("Yielded")
Resumable = Generator[Yielded, None, None]

_GROWTH = 3  # CP-SAT cannot pause, and starts again at each turn; long strides waste less
_GROWING_TURNS = 64  # by then a turn outlasts any search, and more growth would overflow a float


class Contender(Generic[Yielded]):
    """One engine's search, which pauses between its turns.

    `start` sets the search up. It is called at the first turn, which may never come.
    """

    def __init__(self, engine: Engine, start: Callable[[Effort], Resumable[Yielded]]) -> None:
        self.engine = engine
        self.effort = Effort()
        self.turns = 0
        self.is_finished = False
        self._start = start
        self._search: Resumable[Yielded] | None = None

    def take_turn(self, run: Run, is_enough: Callable[[Yielded], bool], *, is_alone: bool) -> bool:
        """Search until the allowance is spent, and return whether this engine has won.

        It wins if its search ends, or yields something that `is_enough`.
        """
        run.check()
        self.effort.allowance = math.inf if is_alone else self._allowance()
        self.turns += 1
        if self._search is None:
            self._search = self._start(self.effort)
        search = self._search
        has_won = False

        def turn() -> Resumable[None]:
            nonlocal has_won
            try:
                for step in search:
                    has_won = is_enough(step)
                    if has_won or self.effort.allowance <= 0:
                        return
                    yield
            except BaseException:
                search.close()
                raise
            has_won = True
            self.is_finished = True

        run.exhaust(turn(), lambda _: None)
        return has_won

    def _allowance(self) -> float:
        growth: int = _GROWTH ** min(self.turns, _GROWING_TURNS)
        return FIRST_TURNS.get(self.engine.key, 1) * growth

    def rest_of_search(self) -> Resumable[Yielded]:
        """Go on with the search to its end, with no more turns."""
        assert self._search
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


def take_turns(
    contenders: Sequence[Contender[Yielded]],
    run: Run,
    is_enough: Callable[[Contender[Yielded], Yielded], bool],
) -> Contender[Yielded]:
    """Give the contenders turns in rotation, and return the winner, whose search alone stays open.

    One that is unsuited to the model drops out. If the run stops before there is a winner, it gets
    the effort of the first contender that is still in.
    """
    queue = deque(contenders)
    winner = None
    try:
        while winner is None:
            contender = queue[0]
            try:
                if _wins_turn(contender, run, is_enough, is_alone=len(queue) == 1):
                    winner = contender
                queue.rotate(-1)
            except Unsuited:
                if len(queue) == 1:
                    raise
                queue.popleft()
        return winner
    finally:
        for contender in contenders:
            if contender is not winner:
                contender.retire()
        if winner is None:
            run.add_effort(min(queue, key=contenders.index).effort)


def _wins_turn(
    contender: Contender[Yielded],
    run: Run,
    is_enough: Callable[[Contender[Yielded], Yielded], bool],
    *,
    is_alone: bool,
) -> bool:
    has_won = contender.take_turn(run, partial(is_enough, contender), is_alone=is_alone)
    if contender.is_finished and not contender.engine.is_complete:
        raise Unsuited(f"the {contender.engine.key} engine gave up")
    return has_won
