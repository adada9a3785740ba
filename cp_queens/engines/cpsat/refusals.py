"""The settings of CP-SAT that are refused, since they could spoil an answer or crash the solver."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from cp_queens.engines.cpsat.parameters import WORKER_COUNTS, has_small_numbers, worker_settings
from cp_queens.engines.cpsat.settings import as_parameters
from cp_queens.engines.protocols import Job
from cp_queens.errors import InputError
from cp_queens.threads import MAX_JOBS

_MAX_SIZE_OF_OTHER_MODELS = 200  # they grow with the square of n

# The other subsolvers work on an objective or on bounds, and without one some never end.
_SEARCHES_FOR_A_BOARD = ("auto", "fixed", "default_lp", "no_lp", "max_lp", "quick_restart")


class _Objection(NamedTuple):
    key: str
    reason: str


class _Required(NamedTuple):
    """Parameters that must be on, or must be off. A number is off at 0."""

    is_on: bool
    keys: list[str]
    reason: str  # what would happen otherwise


def _off(keys: str, reason: str) -> _Required:
    return _Required(False, keys.split(), reason)


def _on(keys: str, reason: str) -> _Required:
    return _Required(True, keys.split(), reason)


_ALWAYS = [
    _off("catch_sigint_signal", "CP-SAT would take over Ctrl-C, and not give it back"),
    _off("log_to_stdout", "the log would be mixed with the boards; use log=true"),
    _off(
        "stop_after_first_solution stop_after_presolve stop_after_root_propagation",
        "the search would end before it has an answer; use --limit or --time-limit",
    ),
    _off("use_lns_only use_ls_only", "local search alone cannot prove anything"),
    _off("fix_variables_to_their_hinted_value", "it rules out boards"),
    _off("use_optional_variables", "it can lose boards"),
    _off("disable_constraint_expansion", "CP-SAT would not know some of the constraints"),
    _on("instantiate_all_variables", "a board could come with a queen not yet placed"),
    _on("use_exact_lp_reason", "rounding errors could rule out boards"),
    _on("max_presolve_iterations", "it gives wrong answers; use cp_model_presolve=false"),
    _off("use_probing_search", "the search may never end"),
    _off("optimize_with_max_hs repair_hint", "it can crash CP-SAT"),
    _on("cut_max_active_count_value", "it can crash CP-SAT"),
    _off(
        "debug_postsolve_with_full_solver debug_max_num_presolve_operations "
        "debug_crash_on_bad_hint debug_crash_if_presolve_breaks_hint "
        "debug_crash_if_lrat_check_fails",
        "it is for debugging CP-SAT itself, and can end the program",
    ),
    _off(
        "check_lrat_proof check_merged_lrat_proof output_lrat_proof "
        "check_drat_proof output_drat_proof",
        "CP-SAT has such proofs only for models of plain clauses",
    ),
]
_WITH_LARGE_NUMBERS = [
    _off(
        "presolve_inclusion_work_limit auto_detect_greater_than_at_least_one_of",
        "with it, CP-SAT 9.15 loses boards where a rule has large numbers, as one here may",
    )
]
_IN_A_LISTING = [
    _on("enumerate_all_solutions keep_all_feasible_solutions_in_presolve", "it loses boards")
]
_FOR_AN_OPTIMUM = [
    _off("absolute_gap_limit relative_gap_limit", "a board that is not the best would pass for it"),
    _off("enumerate_all_solutions", "an optimum is not a listing; use --all for every best board"),
]


def refuse_unsafe_settings(job: Job, *, is_listing: bool) -> None:
    """Raise InputError for the first of the job's settings that is not safe, with the reason."""
    if not job.settings:
        return
    objections = chain(
        _parameter_objections(job, is_listing),
        _worker_objections(job, is_listing),
        _model_objections(job),
    )
    first = next(objections, None)
    if first:
        raise InputError(f"{first.key}={job.settings[first.key]} is refused: {first.reason}")


def _parameter_objections(job: Job, is_listing: bool) -> Iterator[_Objection]:
    given = as_parameters(job.settings)
    requirements = _ALWAYS + (_IN_A_LISTING if is_listing else _FOR_AN_OPTIMUM)
    if not has_small_numbers(job.model):
        requirements += _WITH_LARGE_NUMBERS
    for required in requirements:
        for key in required.keys:
            if key in job.settings and bool(getattr(given, key)) != required.is_on:
                yield _Objection(key, required.reason)
    for field, value in given.ListFields():
        if isinstance(value, int | float) and value < 0 <= field.default_value:
            yield _Objection(field.name, "CP-SAT does not expect it to be negative")


def _worker_objections(job: Job, is_listing: bool) -> Iterator[_Objection]:
    wants_any_one_board = job.limit == 1 and not job.in_order
    for key in worker_settings(job):
        if key in WORKER_COUNTS and int(job.settings[key]) > MAX_JOBS:
            yield _Objection(key, f"there can be at most {MAX_JOBS}")
        if is_listing and not wants_any_one_board:
            yield _Objection(
                key,
                "several workers lose boards in a listing, and keep no order; they are for one "
                "board (--limit 1 --order found) or an optimum, and --jobs is for the rest",
            )
    if not is_listing:
        return
    for key in ("subsolvers", "extra_subsolvers"):
        names = getattr(as_parameters(job.settings), key)
        if not all(name.startswith(_SEARCHES_FOR_A_BOARD) for name in names):
            choices = ", ".join(_SEARCHES_FOR_A_BOARD)
            yield _Objection(key, f"those that look for a board are {choices}")


def _model_objections(job: Job) -> Iterator[_Objection]:
    formulation = job.settings.get("model")
    if job.model.by_rows:
        if formulation not in (None, "alldifferent") and job.model.n > _MAX_SIZE_OF_OTHER_MODELS:
            limit = f"it takes boards up to n = {_MAX_SIZE_OF_OTHER_MODELS}"
            yield _Objection("model", f"{limit}; use alldifferent")
        return
    on_a_grid = "with any number of queens"
    if formulation not in (None, "boolean"):
        yield _Objection("model", f"{on_a_grid} the only model is boolean")
    if job.settings.get("variable") == "smallest":
        yield _Objection("variable", f"{on_a_grid} each variable has just two values")
    if job.settings.get("value", "first") != "first":
        yield _Objection("value", f"{on_a_grid} each square is tried with a queen first")
