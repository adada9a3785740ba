"""The way from the catalog to each engine's code.

OR-Tools, Numba and PySAT are slow to import, so each function imports its engine only when it is
called. A loader also compiles what the job needs, and returns the engine's class.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from cp_queens.engines.protocols import Job, Lister, Optimizer, Summarizer, Tallier, Tracer
from cp_queens.engines.settings import Settings
from cp_queens.errors import need_extra
from cp_queens.observer import Observer

if TYPE_CHECKING:
    from cp_queens.engines.textbook.backtracking import Counters, Scan
    from cp_queens.engines.textbook.csp_engine import Csp
    from cp_queens.engines.textbook.local_engine import LocalSearch

Loaded = TypeVar("Loaded")
Maker: TypeAlias = Callable[[Job], Loaded]


def cp(job: Job, observer: Observer) -> Maker[Lister]:
    from cp_queens.engines.cpsat import engine

    return engine.load(job, observer)


def cp_plain(job: Job, observer: Observer) -> Maker[Lister]:
    from cp_queens.engines.cpsat import engine

    return engine.load_plain(job, observer)


def cp_optimizer(job: Job, observer: Observer) -> Maker[Optimizer]:
    from cp_queens.engines.cpsat import optimizer

    return optimizer.load(job, observer)


def cp_settings(given: Settings) -> Settings:
    from cp_queens.engines.cpsat import settings

    return settings.check(given)


def cp_keeps_order(job: Job) -> bool:
    if not job.settings:
        return True
    from cp_queens.engines.cpsat import settings

    return settings.keep_order(job.settings)


def backtrack(job: Job, observer: Observer) -> Maker[Lister]:
    """Load the backtracker's kernel for the job's kind of variable."""
    if job.model.by_rows:
        from cp_queens.engines.native.rows import engine as rows

        return rows.load(job, observer)
    from cp_queens.engines.native.squares import engine as squares

    return squares.load(job, observer)


def backtrack_tallier(job: Job, observer: Observer) -> Maker[Tallier]:
    if job.model.by_rows:
        from cp_queens.engines.native.rows import engine as rows
        from cp_queens.engines.native.special import vector_counter

        if job.use_symmetry and vector_counter.applies(job.model):
            return vector_counter.load_tallier(job, observer)
        return rows.load(job, observer)
    from cp_queens.engines.native.special import mixed
    from cp_queens.engines.native.squares import engine as squares

    if mixed.applies(job.model):
        return mixed.load_tallier(job, observer)
    return squares.load(job, observer)


def backtrack_optimizer(job: Job, observer: Observer) -> Maker[Optimizer]:
    if job.model.by_rows:
        from cp_queens.engines.native.rows import engine as rows

        return rows.load_optimizer(job, observer)
    from cp_queens.engines.native.special import armies
    from cp_queens.engines.native.squares import engine as squares

    if armies.applies(job.model):
        return armies.load_optimizer(job, observer)
    return squares.load_optimizer(job, observer)


def backtrack_tracer(job: Job, observer: Observer) -> Maker[Tracer]:
    from cp_queens.engines.native.rows import tracer

    return tracer.load(job, observer)


def scan(job: Job, observer: Observer) -> "Maker[Scan]":
    from cp_queens.engines.textbook.backtracking import Scan

    return Scan


def counters(job: Job, observer: Observer) -> "Maker[Counters]":
    from cp_queens.engines.textbook.backtracking import Counters

    return Counters


def csp(job: Job, observer: Observer) -> "Maker[Csp]":
    from cp_queens.engines.textbook.csp_engine import Csp

    return Csp


def csp_settings(given: Settings) -> Settings:
    from cp_queens.engines.textbook.csp_engine import check_settings

    return check_settings(given)


def csp_keeps_order(job: Job) -> bool:
    from cp_queens.engines.textbook.csp_engine import keeps_order

    return keeps_order(job)


def need_sat(what: str) -> None:
    """Raise InputError, naming the extra to install, if PySAT is missing."""
    need_extra(what, "pysat", "PySAT", "sat")


def sat(job: Job, observer: Observer) -> Maker[Lister]:
    need_sat("the sat engine")
    from cp_queens.engines.sat.engine import SatLister

    return SatLister


def sat_optimizer(job: Job, observer: Observer) -> Maker[Optimizer]:
    need_sat("the sat engine")
    from cp_queens.engines.sat.engine import SatOptimizer

    return SatOptimizer


def dp(job: Job, observer: Observer) -> Maker[Summarizer]:
    from cp_queens.engines.dp.engine import FrontierSearch

    return FrontierSearch


def local(job: Job, observer: Observer) -> Maker[Lister]:
    from cp_queens.engines.native.local import load

    return load(job, observer)


def local_search(name: str, job: Job, observer: Observer) -> "Maker[LocalSearch]":
    from cp_queens.engines.textbook import local_engine

    return local_engine.load(name, job, observer)


def local_search_settings(name: str, given: Settings) -> Settings:
    from cp_queens.engines.textbook import local_engine

    return local_engine.check_settings(name, given)
