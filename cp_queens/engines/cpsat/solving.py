"""CP-SAT's solves as generators that can be stopped at any moment, and give each solution once."""

import math
import threading
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import wait
from typing import TypeAlias

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar

from cp_queens.engines.cpsat.model import Collector
from cp_queens.engines.protocols import Effort, Unsuited
from cp_queens.errors import InputError, shorten
from cp_queens.threads import TICK, ThreadGroup

Values: TypeAlias = tuple[int, ...]  # of the variables, in one solution
Found: TypeAlias = list[Values]

_MAX_WAITING = 4096  # boards; beyond that the solver waits for its reader
_DETERMINISTIC_TIME_PER_UNIT = 0.6  # about what CP-SAT counts in a second on these models
_WORK_PER_SOLVE = 0.001  # what CP-SAT does not count
_MAX_REPEATS = 64  # for each board, before a solve starts again


class Relay(Collector):
    """A callback that passes boards from the solver's thread to the thread that reads them."""

    def __init__(self, variables: Sequence[IntVar]) -> None:
        super().__init__(variables)
        self.threads = ThreadGroup()  # just one, the solver's
        self.wake_reader = threading.Event()
        self.has_stopped_the_solve = False
        self._is_first = True

    def on_solution_callback(self) -> None:
        super().on_solution_callback()
        self.pass_on()

    def stop(self) -> None:
        self.has_stopped_the_solve = True
        self.stop_search()

    def pass_on(self) -> None:
        """Wake the reader for the first board, and wait while it is far behind."""
        if self._is_first:
            self._is_first = False
            self.wake_reader.set()
        while len(self.boards) > _MAX_WAITING and not self.threads.stop.is_set():
            self.threads.stop.wait(TICK)

    def take_boards(self) -> Found:
        """Remove and return the boards that wait. The solver may add more meanwhile."""
        return [self.boards.popleft() for _ in range(len(self.boards))]


def solve(
    solver: CpSolver, model: CpModel, relay: Relay, effort: Effort
) -> Generator[Found, None, bool]:
    """Run one solve, yield the relay's boards every TICK, and return whether it ran to its end.

    If it did not, either the relay stopped it, or it spent its allowance of work. In the second
    case this returns once the search is resumed, for the caller to solve again.
    """
    yield []  # so that a race sees what the last solve spent
    while effort.allowance <= 0:
        yield []
    turn_limit = effort.allowance * _DETERMINISTIC_TIME_PER_UNIT
    users_limit = solver.parameters.max_deterministic_time
    solver.parameters.max_deterministic_time = min(turn_limit, users_limit)
    status = yield from _solve_in_a_thread(solver, model, relay, effort)
    solver.parameters.max_deterministic_time = users_limit

    if status == cp_model.MODEL_INVALID:
        raise _invalid_model(solver, model)
    if relay.has_stopped_the_solve or status in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
        return not relay.has_stopped_the_solve
    if turn_limit >= users_limit:
        raise InputError(
            "CP-SAT stopped before its search ended, at a limit of its own or one from the "
            "engine's settings; --time-limit is the limit that keeps what was found"
        )
    effort.allowance = 0
    yield []
    return False


def _solve_in_a_thread(
    solver: CpSolver, model: CpModel, relay: Relay, effort: Effort
) -> Generator[Found, None, cp_model.CpSolverStatus]:
    status = relay.threads.start(lambda: solver.solve(model, relay))
    status.add_done_callback(lambda _: relay.wake_reader.set())
    try:
        is_done = False
        while not is_done:
            relay.wake_reader.wait(TICK)
            relay.wake_reader.clear()
            is_done = status.done()  # asked before the boards are taken, so that none is missed
            yield relay.take_boards()
    finally:
        relay.threads.stop.set()
        while not status.done():  # a stop that comes before the solve has begun is lost
            solver.stop_search()
            wait([status], TICK)
        if not status.exception():
            effort.update(nodes=solver.num_branches, conflicts=solver.num_conflicts)
            spent = _WORK_PER_SOLVE + solver.deterministic_time / _DETERMINISTIC_TIME_PER_UNIT
            effort.allowance -= spent
    return status.result()


def _invalid_model(solver: CpSolver, model: CpModel) -> InputError:
    """Return the error for a model that CP-SAT refused, for its settings or for itself."""
    complaint = shorten(solver.solution_info(), 100)
    fault_in_model = shorten(model.validate(), 100)
    if complaint and not fault_in_model:
        return InputError(f"CP-SAT cannot take this model with these settings: {complaint}")
    # It gives no reason when it is the presolved model that fails its checks.
    reason = complaint or fault_in_model or "it is not valid after presolve"
    return Unsuited(
        f"CP-SAT cannot take this model: {reason}. "
        "If its numbers are too large for CP-SAT, use the backtrack engine."
    )


def improving(
    solver: CpSolver, model: CpModel, variables: Sequence[IntVar], effort: Effort
) -> Generator[Found, None, None]:
    """Yield ever better solutions, for a search that is in no race. The last is the best."""
    assert effort.allowance == math.inf
    yield from solve(solver, model, Relay(variables), effort)


def first_solution(
    solver: CpSolver, model: CpModel, variables: Sequence[IntVar], effort: Effort
) -> Generator[Found, None, Found]:
    """Yield one solution and return it too, or return an empty list if there is none."""
    while True:
        relay = _FirstOnly(variables)
        is_exhausted = yield from solve(solver, model, relay, effort)
        if is_exhausted or relay.first:
            return relay.first


def every_solution(
    solver: CpSolver,
    model: CpModel,
    variables: Sequence[IntVar],
    effort: Effort,
    may_repeat: bool,
    already_given: Iterable[Values] = (),
) -> Generator[Found, None, None]:
    """Yield each solution once, although the solve may have to start again.

    With `may_repeat`, CP-SAT finds a board once for each value of the helper variables that a
    `post` leaves free. That can be billions of times. So a solve that mostly repeats itself is
    stopped, and the next one has its boards ruled out.
    """
    assert solver.parameters.enumerate_all_solutions
    given = set(already_given)
    while True:
        may_start_again = may_repeat or effort.allowance < math.inf
        relay = _NewOnly(variables, given, may_start_again, effort.boards_per_solve)
        is_exhausted = yield from solve(solver, model, relay, effort)
        if is_exhausted:
            return
        if relay.has_stopped_the_solve:
            model.add_forbidden_assignments(variables, sorted(relay.met_in_this_solve))


class _FirstOnly(Relay):
    """Passes on the first board, and stops the solve."""

    def __init__(self, variables: Sequence[IntVar]) -> None:
        super().__init__(variables)
        self.first: Found = []

    def on_solution_callback(self) -> None:
        if not self.first:
            self.first = [tuple(map(self.value, self.queens))]
            self.boards += self.first
            self.stop()


class _NewOnly(Relay):
    """Passes on only the boards that are not in `given`.

    It stops a solve that repeats itself, or that has passed on `most` boards. It decides in the
    solver's own thread, so that timing has no say in a restart.
    """

    def __init__(
        self, variables: Sequence[IntVar], given: set[Values], keeps_record: bool, most: float
    ) -> None:
        super().__init__(variables)
        self.met_in_this_solve: set[Values] = set()
        self._given = given
        self._keeps_record = keeps_record  # without one, memory stays flat
        self._repeats = 0
        self._boards_left = most

    def on_solution_callback(self) -> None:
        if self.has_stopped_the_solve:
            return
        board = tuple(map(self.value, self.queens))
        if board not in self._given:
            self.boards.append(board)
            self._boards_left -= 1
            self.pass_on()
        if not self._keeps_record:
            return
        if board in self.met_in_this_solve:
            self._repeats += 1
        self.met_in_this_solve.add(board)
        self._given.add(board)
        if self._repeats > _MAX_REPEATS * len(self.met_in_this_solve) or self._boards_left <= 0:
            self.stop()
