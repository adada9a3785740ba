"""A search of local_search.py as an engine: its settings, its restarts, and its boards."""

import math
import re
from collections.abc import Callable, Generator
from functools import partial
from random import Random
from typing import Any

from cp_queens.engines.protocols import Batches, Effort, Job, RowSplitter, Subproblem, Visit
from cp_queens.engines.settings import Settings
from cp_queens.engines.textbook import local_search
from cp_queens.engines.textbook.batching import in_batches
from cp_queens.engines.textbook.landscape import Landscape, State
from cp_queens.errors import InputError, one_of, plural, quoted
from cp_queens.observer import Observer

SEARCHES: dict[str, Callable[..., local_search.States]] = {
    "climb": local_search.climb,
    "anneal": local_search.anneal,
    "genetic": local_search.genetic,
    "min-conflicts": local_search.min_conflicts,
}
_MAX_REPEATS = 100  # runs in a row that end on a board that is known


class LocalSearch(RowSplitter):
    """Runs a local search again and again. A *run* goes from one starting state to its end."""

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(job)
        settings = {key: _read_setting(key, text) for key, text in job.settings.items()}
        self._start: tuple[int, ...] | None = settings.pop("start", None)
        self._restarts: int = settings.pop("restarts", 0)
        self._search = partial(SEARCHES[name], **settings)
        self._space = Landscape(self.model)
        if self._start:
            self._check_start(self._start)

    def _check_start(self, start: tuple[int, ...]) -> None:
        if len(start) != self.n:
            columns = plural(len(start), "column")
            raise InputError(f"start has {columns}, and the board has {plural(self.n, 'row')}")
        for row, column in enumerate(start):
            queen = f"start has a queen on {row},{column}"
            if column >= self.n:
                raise InputError(f"{queen}, but the columns run from 0 to {self.n - 1}")
            if column not in self._space.columns[row]:
                raise InputError(f"{queen}, where none may stand")

    def boards(self, subproblem: Subproblem, effort: Effort) -> Batches:
        def board_or_none(visit: Visit) -> list[int] | None:
            return list(visit.board) if visit.is_new_solution else None

        return in_batches(map(board_or_none, self.walk(effort)), self.job)

    def walk(self, effort: Effort) -> Generator[Visit, None, str]:
        """Yield every state, and return why it gave up. After a solution it starts again, with all
        its restarts."""
        space = self._space
        if not all(space.columns) or self.model.impossible_queens:
            return "the placed queens and blocked squares leave it no state to start from"
        chance = Random(self.job.seed or 0)
        start = space.state(self._start) if self._start else space.random_state(chance)
        known: set[State] = set()
        failures_in_a_row = 0
        repeats_in_a_row = 0
        while repeats_in_a_row < _MAX_REPEATS:
            end = yield from self._run(start, known, chance, effort)
            if isinstance(end, str):
                failures_in_a_row += 1
                if failures_in_a_row > self._restarts:
                    return end
            else:
                failures_in_a_row = 0
                repeats_in_a_row = repeats_in_a_row + 1 if end in known else 0
                known.add(end)
            start = space.random_state(chance)
        return "it finds only the same boards again"

    def _run(
        self, start: State, known: set[State], chance: Random, effort: Effort
    ) -> Generator[Visit, None, State | str]:
        """Yield the states of one run. Return its solution, or else why it gave up."""
        following = self._search(self._space, start, chance)
        effort.setdefault("nodes", 0)
        state = start
        is_start = True
        tried = temperature = None
        while True:
            effort["cost"] = state.cost
            is_new_solution = state.cost == 0 and state not in known
            yield Visit(state.board, state.cost, is_start, is_new_solution, tried, temperature)
            if state.cost == 0:
                return state
            try:
                state, tried, temperature = next(following)
            except StopIteration as gave_up:
                return str(gave_up.value)
            effort["nodes"] += 1
            is_start = False


def load(name: str, job: Job, observer: Observer) -> Callable[[Job], LocalSearch]:
    return partial(LocalSearch, name)


def check_settings(name: str, settings: Settings) -> Settings:
    """Refuse a wrong key or value. A search's own keys are its function's keyword arguments."""
    own_keys = SEARCHES[name].__kwdefaults__ or {}
    for key, text in settings.items():
        _read_setting(one_of(key, [*own_keys, "restarts", "start"], "setting"), text)
    return settings


def _read_setting(key: str, text: str) -> Any:
    match key:
        case "start":
            return _columns(key, text)
        case "choice":
            return one_of(text, ("steepest", "first", "random"), f"value of {key}")
        case "sideways" | "restarts" | "steps" | "generations":
            return _number(key, text, int, least=0)
        case "population":
            return _number(key, text, int, least=2, most=100_000)
        case "temperature":
            return _number(key, text, float, least=0)
        case "cooling" | "mutation":
            return _number(key, text, float, least=0, most=1)
    raise KeyError(key)


def _number(key: str, text: str, kind: type[float], least: int, most: float = math.inf) -> float:
    try:
        number = kind(text)
    except ValueError:
        number = math.nan  # which is within no limits
    if least <= number <= most and number != math.inf:
        return number
    noun = "a whole number" if kind is int else "a number"
    limits = f"{least} or more" if most == math.inf else f"from {least} to {most:,}"
    raise InputError(f"{key} is {noun}, {limits}, not {quoted(text)}")


def _columns(key: str, text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[0-9]{1,9}([+ ]+[0-9]{1,9})*", text):
        raise InputError(f"{key} is a column for each row, as in 1+3+0+2, not {quoted(text)}")
    return tuple(map(int, text.replace("+", " ").split()))
