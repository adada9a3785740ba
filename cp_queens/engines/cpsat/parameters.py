"""A solver's parameters, in three layers: those that keep its answers right, then the engine's
tunings, and last the user's settings. refusals.py keeps the last from undoing the first.
"""

import sys
from collections.abc import Callable
from typing import TypeAlias

from ortools.sat.python.cp_model import CpSolver

from cp_queens.engines.cpsat.settings import as_parameters
from cp_queens.engines.protocols import Job
from cp_queens.expressions.tree import postorder
from cp_queens.model.constraints import WeightedSum
from cp_queens.model.model import Model

Tuning: TypeAlias = Callable[[CpSolver], None]  # it sets a few parameters that belong together

_SMALL_NUMBER = 2**16  # no line of a board has enough such coefficients to overflow 32 bits

WORKER_COUNTS = ("num_workers", "num_search_workers")
# Each of these can start the search of several workers, which must not be used to list.
_WORKER_KEYS = (*WORKER_COUNTS, "interleave_search", "subsolvers", "filter_subsolvers")


def solver_for(job: Job, *tunings: Tuning, is_listing: bool = False) -> CpSolver:
    solver = safe_solver()
    if job.seed is not None:
        solver.parameters.random_seed = job.seed % 2**31
    for tune in tunings:
        tune(solver)
    if job.settings:
        _apply_settings(solver, job, is_listing)
    solver.parameters.enumerate_all_solutions = is_listing
    return solver


def safe_solver() -> CpSolver:
    """Return a solver without those of CP-SAT's defaults that can give a wrong answer."""
    solver = CpSolver()
    # With more workers, enumeration loses solutions and still reports OPTIMAL.
    solver.parameters.num_workers = 1
    # Otherwise CP-SAT takes over Ctrl-C, and does not give it back.
    solver.parameters.catch_sigint_signal = False
    # The gap is measured in floating point, which cannot tell large objectives apart.
    solver.parameters.absolute_gap_limit = 0
    # This part of 9.15's presolve adds 64-bit coefficients in 32 bits, and then loses solutions.
    solver.parameters.presolve_inclusion_work_limit = 0
    # This one loses solutions of models with large numbers too, with or without presolve.
    solver.parameters.auto_detect_greater_than_at_least_one_of = False
    return solver


def plain_search(solver: CpSolver) -> None:
    """Turn off what helps to find one solution of a hard model, but only slows down a listing."""
    solver.parameters.linearization_level = 0
    solver.parameters.cp_model_probing_level = 0
    solver.parameters.symmetry_level = 0
    solver.parameters.use_sat_inprocessing = False


def whole_presolve(solver: CpSolver) -> None:
    """Turn on the part of presolve that overflows on large numbers. It tightens a relaxation."""
    default = CpSolver().parameters.presolve_inclusion_work_limit
    solver.parameters.presolve_inclusion_work_limit = default


def _apply_settings(solver: CpSolver, job: Job, is_listing: bool) -> None:
    given = as_parameters(job.settings)
    if is_listing:  # several workers serve only the search for its first board
        for key in _WORKER_KEYS:
            given.ClearField(key)
    if given.HasField("num_search_workers"):  # the old name, which counts only without the new
        solver.parameters.num_workers = 0
    is_understood = solver.parameters.merge_text_format(str(given))
    assert is_understood
    if job.settings.get("log") == "true" or given.log_search_progress:
        solver.parameters.log_search_progress = True
        solver.parameters.log_to_stdout = False
        solver.log_callback = lambda line: print(line, file=sys.stderr)


def worker_settings(job: Job) -> list[str]:
    """Return the keys of the job's settings that ask for several workers."""
    given = as_parameters(job.settings)

    def asks_for_several(key: str) -> bool:
        if key in WORKER_COUNTS:
            return bool(getattr(given, key) != 1)  # 0 means one for each core
        return bool(getattr(given, key))

    return [key for key in _WORKER_KEYS if key in job.settings and asks_for_several(key)]


def largest_number(lowered: Model) -> int:
    """Return the largest absolute value that any sum or part of an expression can take."""
    roots = list(lowered.expressions)
    if lowered.cost:
        roots.append(lowered.cost)
    numbers = [max(-node.low, node.high) for node in postorder(*roots)]
    numbers += [sum(map(abs, each.weights)) for each in lowered.all_of_type(WeightedSum)]
    return max(numbers, default=0)


def has_small_numbers(lowered: Model) -> bool:
    """Return whether the numbers are known to be small. What a user's `post` adds is not known."""
    return not lowered.posts and largest_number(lowered) <= _SMALL_NUMBER
