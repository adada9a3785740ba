"""A pool made of the workers of a Dask cluster."""

import logging
import math
import pickle
import re
import sys
import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from cp_queens.engines.protocols import Effort, Subproblem
from cp_queens.errors import DisagreementError, InputError, need_extra, quoted, shorten
from cp_queens.search.counting.pool import BundleReport, Tally, count_bundle
from cp_queens.search.run.run import Run
from cp_queens.threads import TICK
from cp_queens.version import build

_MAX_IN_FLIGHT = 4096
_MAX_LOSSES = 10  # of one bundle; more would mean that it is what kills the workers
_DASK_LOGS = (
    "distributed.client",
    "distributed.batched",
    "distributed.core",
    "tornado.application",
)

# What a worker runs. It returns the result of `serve`, or what is wrong with the worker: a text for
# another version, or an ImportError. It is sent as source, since a pickled function is bytecode,
# which crashes another Python, and a reference to ours fails where the package is missing or old.
WORKER_SCRIPT = """
def task():
    import sys
    if "{}.{}".format(*sys.version_info) != python:
        return "Python {}.{}".format(*sys.version_info)
    try:
        from cp_queens import version
        if version.build() != build:
            return "cpqueens " + version.build()
        from cp_queens.search.counting.cluster import serve
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "cp_queens":
            return "no cpqueens installed"
        return ImportError("{}: {}".format(type(error).__name__, error))
    return serve(job, bundle)
"""
_RUN_SCRIPT = "exec(source) or task()"


def check_address(address: object) -> None:
    """Refuse a scheduler's address that is malformed, or any address if Dask is not installed."""
    form = None
    if isinstance(address, str):
        form = re.fullmatch(r"(tcp|tls)://\S+:(?P<port>\d{1,5})", address)
    if not form or not 0 < int(form["port"]) < 2**16:
        raise InputError(f"a scheduler's address looks like tcp://HOST:PORT, not {quoted(address)}")
    need_extra("counting on a cluster", "distributed", "Dask", "cluster")


class ClusterPool:
    """A Pool whose workers belong to the scheduler at an address. They may come and go.

    `make_tally` is pickled, and each worker calls it once.
    """

    seconds_to_connect = 5.0

    def __init__(self, address: str, make_tally: Callable[[], Tally], run: Run) -> None:
        with run.off_the_clock():
            import cloudpickle
            import distributed

        for name in _DASK_LOGS:  # for good, since Dask's thread may write after we have closed
            logging.getLogger(name).addFilter(_is_not_a_lost_connection)
        self._address = address
        self._run = run
        self._dask = distributed
        try:
            self._job = cloudpickle.dumps(make_tally)
        except Exception as error:
            raise InputError(f"this problem cannot be sent to a cluster: {error}") from error
        self._in_flight: dict[Any, list[Subproblem]] = {}
        self._losses: Counter[Subproblem] = Counter()
        self._threads = 0  # of all the workers
        self._counted_at = -math.inf
        self._is_waiting = False
        self._client = run.call(self._connect)

    def _connect(self) -> Any:
        try:
            return self._dask.Client(
                self._address, timeout=self.seconds_to_connect, set_as_default=False
            )
        except Exception as error:
            raise InputError(
                f"cannot reach a Dask scheduler at {self._address}; start one with "
                f"'dask scheduler' ({shorten(str(error) or type(error).__name__, 100)})"
            ) from error

    def capacity(self) -> int:
        if time.monotonic() - self._counted_at > 1:  # workers come and go
            self._count_threads()
        return min(_MAX_IN_FLIGHT, 2 * self._threads + 1)

    def _count_threads(self) -> None:
        self._threads = sum(self._ask(self._client.nthreads).values())
        self._counted_at = time.monotonic()
        if not self._threads and not self._is_waiting:
            self._run.observer.notice(f"Waiting for workers: run 'dask worker {self._address}'.")
        self._is_waiting = not self._threads

    def submit(self, subproblems: list[Subproblem], allowance: float) -> None:
        names = {
            "source": WORKER_SCRIPT,
            "python": python_version(),
            "build": build(),
            "job": self._job,
            "bundle": pickle.dumps((subproblems, allowance)),
        }
        task = partial(eval, _RUN_SCRIPT, names)
        try:
            future = self._client.submit(task, key=f"cpqueens_count-{uuid.uuid4().hex}")
        except Exception as error:
            raise self._lost_scheduler() from error
        self._in_flight[future] = subproblems

    def collect(self) -> list[BundleReport]:
        finished = [future for future in self._in_flight if future.done()]
        if not finished:
            time.sleep(TICK / 4)
        return [self._report(future, self._in_flight.pop(future)) for future in finished]

    def close(self) -> list[BundleReport]:
        # Bundles that are under way end by themselves, within their allowance.
        with suppress(Exception):
            self._client.close(timeout=0.4)
        return []

    def _report(self, future: Any, subproblems: list[Subproblem]) -> BundleReport:
        """Return the report of a finished task. If it was lost, its subproblems are unfinished."""

        def fetch() -> Any:
            # A restart of the cluster cancels its tasks, and so does the loss of the scheduler,
            # which the next question shows. The worker that holds a result may be gone as well.
            with suppress(self._dask.KilledWorker, self._dask.CancelledError, TimeoutError):
                return future.result(timeout=self.seconds_to_connect)
            return None

        answer = self._ask(fetch)
        if answer is None:
            self._losses[subproblems[0]] += 1
            if self._losses[subproblems[0]] > _MAX_LOSSES:
                raise InputError(
                    "the cluster's workers keep dying on one subproblem; see their logs"
                )
            return BundleReport(subproblems, counts=[], partial=None, effort=Effort(), seconds=0.0)
        if isinstance(answer, ImportError):
            raise InputError(
                f"a worker cannot import cpqueens ({shorten(str(answer), 200)}): "
                "install it again there, with its dependencies"
            )
        if isinstance(answer, str):
            raise InputError(
                f"a worker has {answer}, but this is cpqueens {build()} on Python "
                f"{python_version()}: install the same version of both on every worker"
            )
        outcome: BundleReport | Exception = pickle.loads(answer)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _ask(self, question: Callable[[], Any]) -> Any:
        """Put a question to the scheduler, in a thread, so that the run can still be stopped."""

        def ask() -> Any:
            try:
                if self._client.status == "running":
                    return question()
            except BaseException as error:  # asyncio's CancelledError is no Exception
                raise self._lost_scheduler() from error
            raise self._lost_scheduler()

        return self._run.call(ask)

    def _lost_scheduler(self) -> InputError:
        return InputError(
            f"lost the connection to the scheduler at {self._address}; "
            "with --checkpoint, the same command resumes the count"
        )


def _is_not_a_lost_connection(record: logging.LogRecord) -> bool:
    """Filter out Dask's long trace of a lost connection, which we report in one line."""
    from asyncio import CancelledError

    from distributed.comm.core import CommClosedError

    if not record.exc_info:
        return True
    return not isinstance(record.exc_info[1], CancelledError | CommClosedError)


def python_version() -> str:
    """Return the minor version of this Python, as in "3.12". Every worker must have the same."""
    return "{}.{}".format(*sys.version_info)


def serve(job: bytes, bundle: bytes) -> bytes:
    """Count a bundle on a worker. Return the report, or an error for the user, pickled."""
    try:
        subproblems, allowance = pickle.loads(bundle)
        return pickle.dumps(count_bundle(_tally_for(job), subproblems, allowance, lambda: False))
    except (InputError, DisagreementError) as error:
        return pickle.dumps(error)
    except Exception as error:
        return pickle.dumps(InputError(f"a worker failed: {type(error).__name__}: {error}"))


@lru_cache(maxsize=2)
def _tally_for(job: bytes) -> Tally:
    """Set up a job's engine on this worker, once for all its bundles."""
    make_tally: Callable[[], Tally] = pickle.loads(job)
    return make_tally()
