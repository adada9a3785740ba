"""A solver's parameters: first those that keep its answers right, then the engine's, and last
the user's, unless they are refused.
"""

import sys
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple, TypeAlias

from ortools.sat.python.cp_model import CpSolver

from cp_queens.engines.cpsat.settings import parameters
from cp_queens.engines.protocols import Job
from cp_queens.errors import InputError
from cp_queens.expressions.tree import postorder
from cp_queens.model.constraints import WeightedSum
from cp_queens.model.model import Model
from cp_queens.threads import MAX_JOBS

Objections: TypeAlias = Iterator[tuple[str, str]]  # a setting, and why it is refused

_SMALL = 2**16  # no line of a board has enough such coefficients to overflow 32 bits
_MAX_SIZE_OF_OTHER_MODELS = 200  # they grow with the square of n

_WORKER_COUNTS = ("num_workers", "num_search_workers")
# Each of these can start the search of several workers, which must not be used to list.
WORKER_KEYS = (*_WORKER_COUNTS, "interleave_search", "subsolvers", "filter_subsolvers")

# The other subsolvers work on an objective or on bounds, and without one some never end.
_SEARCHES_FOR_A_BOARD = ("auto", "fixed", "default_lp", "no_lp", "max_lp", "quick_restart")


class _Need(NamedTuple):
    """Parameters that must be 0 or false; with `value`, that must not be."""

    keys: str
    reason: str
    value: bool = False


_ALWAYS = [
    _Need("catch_sigint_signal", "CP-SAT would take over Ctrl-C, and not give it back"),
    _Need("log_to_stdout", "the log would be mixed with the boards; use log=true"),
    _Need(
        "stop_after_first_solution stop_after_presolve stop_after_root_propagation",
        "the search would end before it has an answer; use --limit or --time-limit",
    ),
    _Need("use_lns_only use_ls_only", "local search alone cannot prove anything"),
    _Need("fix_variables_to_their_hinted_value", "it rules out boards"),
    _Need("use_optional_variables", "it can lose boards"),
    _Need("disable_constraint_expansion", "CP-SAT would not know some of the constraints"),
    _Need("instantiate_all_variables", "a board could come with a queen not yet placed", True),
    _Need("use_exact_lp_reason", "rounding errors could rule out boards", True),
    _Need("max_presolve_iterations", "it gives wrong answers; use cp_model_presolve=false", True),
    _Need("use_probing_search", "the search may never end"),
    _Need("optimize_with_max_hs repair_hint", "it can crash CP-SAT"),
    _Need("cut_max_active_count_value", "it can crash CP-SAT", True),
    _Need(
        "debug_postsolve_with_full_solver debug_max_num_presolve_operations "
        "debug_crash_on_bad_hint debug_crash_if_presolve_breaks_hint "
        "debug_crash_if_lrat_check_fails",
        "it is for debugging CP-SAT itself, and can end the program",
    ),
    _Need(
        "check_lrat_proof check_merged_lrat_proof output_lrat_proof "
        "check_drat_proof output_drat_proof",
        "CP-SAT has such proofs only for models of plain clauses",
    ),
]
_WITH_LARGE_NUMBERS = [
    _Need(
        "presolve_inclusion_work_limit auto_detect_greater_than_at_least_one_of",
        "with it, CP-SAT 9.15 loses boards where a rule has large numbers, as one here may",
    )
]
_IN_A_LISTING = [
    _Need(
        "enumerate_all_solutions keep_all_feasible_solutions_in_presolve", "it loses boards", True
    )
]
_FOR_AN_OPTIMUM = [
    _Need(
        "absolute_gap_limit relative_gap_limit", "a board that is not the best would pass for it"
    ),
    _Need("enumerate_all_solutions", "an optimum is not a listing; use --all for every best board"),
]


def safe_solver() -> CpSolver:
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


def largest_number(lowered: Model) -> int:
    """The most that any sum or part of an expression can come to, either way."""
    roots = [*lowered.expressions, *([lowered.cost] if lowered.cost else [])]
    numbers = [max(-node.low, node.high) for node in postorder(*roots)]
    numbers += [sum(map(abs, each.weights)) for each in lowered.all_of_type(WeightedSum)]
    return max(numbers, default=0)


def has_small_numbers(lowered: Model) -> bool:
    """What a user's `post` adds is not known."""
    return not lowered.posts and largest_number(lowered) <= _SMALL


def has_several_workers(job: Job) -> bool:
    return any(_worker_settings(job))


def need_safe_settings(job: Job, *, is_listing: bool) -> None:
    if not job.settings:
        return
    objections = chain(
        _to_parameters(job, is_listing), _to_workers(job, is_listing), _to_model(job)
    )
    for key, reason in objections:
        raise InputError(f"{key}={job.settings[key]} is refused: {reason}")


def _worker_settings(job: Job) -> list[str]:
    """To CP-SAT, 0 workers means one for each core."""
    given = parameters(job.settings)
    return [
        key
        for key in WORKER_KEYS
        if key in job.settings
        and (getattr(given, key) != 1 if key in _WORKER_COUNTS else getattr(given, key))
    ]


def _to_parameters(job: Job, is_listing: bool) -> Objections:
    given = parameters(job.settings)
    needs = [*_ALWAYS, *(_IN_A_LISTING if is_listing else _FOR_AN_OPTIMUM)]
    if not has_small_numbers(job.model):
        needs += _WITH_LARGE_NUMBERS
    for keys, reason, value in needs:
        for key in keys.split():
            if key in job.settings and bool(getattr(given, key)) != value:
                yield key, reason
    for field, number in given.ListFields():
        if isinstance(number, int | float) and number < 0 <= field.default_value:
            yield field.name, "CP-SAT does not expect it to be negative"


def _to_workers(job: Job, is_listing: bool) -> Objections:
    for key in _worker_settings(job):
        if key in _WORKER_COUNTS and int(job.settings[key]) > MAX_JOBS:
            yield key, f"there can be at most {MAX_JOBS}"
        if is_listing and (job.limit != 1 or job.in_order):
            reason = "several workers lose boards in a listing, and keep no order"
            uses = "one board (--limit 1 --order found) or an optimum"
            yield key, f"{reason}; they are for {uses}, and --jobs is for the rest"
    for key in ("subsolvers", "extra_subsolvers") if is_listing else ():
        names = getattr(parameters(job.settings), key)
        if not all(name.startswith(_SEARCHES_FOR_A_BOARD) for name in names):
            yield key, f"those that look for a board are {', '.join(_SEARCHES_FOR_A_BOARD)}"


def _to_model(job: Job) -> Objections:
    formulation = job.settings.get("model")
    if not job.model.by_rows:
        if formulation not in (None, "boolean"):
            yield "model", "with any number of queens the only model is boolean"
        if job.settings.get("variable") == "smallest":
            yield "variable", "with any number of queens each variable has just two values"
        if job.settings.get("value", "first") != "first":
            yield "value", "with any number of queens each square is tried with a queen first"
    elif formulation not in (None, "alldifferent") and job.model.n > _MAX_SIZE_OF_OTHER_MODELS:
        yield "model", f"it takes boards up to n = {_MAX_SIZE_OF_OTHER_MODELS}; use alldifferent"


Tuning = Callable[[CpSolver], None]


def solver_for(job: Job, *tunings: Tuning, is_listing: bool = False) -> CpSolver:
    solver = safe_solver()
    if job.seed is not None:
        solver.parameters.random_seed = job.seed % 2**31
    for tune in tunings:
        tune(solver)
    if job.settings:
        _obey_settings(solver, job, is_listing)
    solver.parameters.enumerate_all_solutions = is_listing
    return solver


def clauses_alone(solver: CpSolver) -> None:
    """These help to find one solution of a hard model, and only slow down a plain search."""
    solver.parameters.linearization_level = 0
    solver.parameters.cp_model_probing_level = 0
    solver.parameters.symmetry_level = 0
    solver.parameters.use_sat_inprocessing = False


def whole_presolve(solver: CpSolver) -> None:
    """With the part that overflows on large numbers, but that tightens a relaxation."""
    default = CpSolver().parameters.presolve_inclusion_work_limit
    solver.parameters.presolve_inclusion_work_limit = default


def _obey_settings(solver: CpSolver, job: Job, is_listing: bool) -> None:
    given = parameters(job.settings)
    for key in WORKER_KEYS if is_listing else ():
        given.ClearField(key)
    if given.HasField("num_search_workers"):  # the old name, which counts only without the new
        solver.parameters.num_workers = 0
    is_understood = solver.parameters.merge_text_format(str(given))
    assert is_understood
    if job.settings.get("log") == "true" or given.log_search_progress:
        solver.parameters.log_search_progress = True
        solver.parameters.log_to_stdout = False
        solver.log_callback = lambda line: print(line, file=sys.stderr)
