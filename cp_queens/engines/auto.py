"""The choice that `auto` makes. docs/performance.md has the measurements behind it."""

from cp_queens.constraints.variants import QUEEN_LIKE
from cp_queens.engines import catalog
from cp_queens.engines.catalog import MAX_CP_SIZE, MAX_OPEN_ROWS, fits
from cp_queens.errors import InputError, one_of
from cp_queens.problem import Problem, shapes_of

_TEACHING_SIZE = 10  # up to here `solve` shows the CP model at work
_LISTABLE_ROWS = 18  # up to here the backtracker gets through every board within an hour
_LONG_CLAUSE = 7  # rows


def complete_engine(name: str, problem: Problem, verb: str, *, wants_all: bool = True) -> str:
    """The engine to run for a job that only a complete engine can do."""
    name = one_of(name, catalog.names(), "engine")
    if name == "local":
        raise InputError(
            f"the local engine finds a few boards and cannot {verb}; use it with solve and "
            f"--limit, or choose from {', '.join(catalog.COMPLETE)}"
        )
    if name == "auto":
        name = fastest_complete(problem, wants_all=wants_all) or _refuse(problem, verb)
    catalog.need_fit(name, problem)
    return name


def engine_to_solve(
    name: str, problem: Problem, *, few: bool, seeded: bool, for_show: bool = True
) -> str:
    """`few` means that a limited number of boards is wanted, in any order.

    Without `for_show`, speed alone decides.
    """
    name = one_of(name, catalog.names(), "engine")
    if name == "auto":
        if few and fits("local", problem) and (seeded or not fits("backtrack", problem)):
            return "local"
        if for_show and problem.variant == "classic" and problem.n <= _TEACHING_SIZE:
            return "cp"
    if name == "local" and few:
        catalog.need_fit(name, problem)
        return name
    return complete_engine(name, problem, "list every board, or sort them", wants_all=not few)


def engine_to_optimize(name: str, problem: Problem) -> str:
    name = one_of(name, catalog.names(), "engine")
    if name == "auto" and fits("cp", problem):
        is_hidden = any(not rule.has_post for rule in shapes_of(problem).python)
        if not _is_exhaustible(problem) or (problem.n <= _TEACHING_SIZE and not is_hidden):
            return "cp"
    return complete_engine(name, problem, "prove a board best")


def fastest_complete(problem: Problem, *, wants_all: bool) -> str | None:
    if not fits("backtrack", problem):
        return "cp" if fits("cp", problem) else None
    if _is_exhaustible(problem) or not fits("cp", problem):
        return "backtrack"
    shapes = shapes_of(problem)
    # The backtracker is blind to these until all their rows are filled; CP-SAT reasons about them.
    # With many wide clauses, though, some are always about to be complete.
    wide = [width for width in shapes.clause_widths if width > 2]
    is_blind = max(wide, default=0) >= _LONG_CLAUSE or 0 < len(wide) < shapes.open_rows
    is_blind = is_blind or any(rule.has_post for rule in shapes.python)
    can_list = wants_all and shapes.open_rows <= _LISTABLE_ROWS
    return "cp" if is_blind and not can_list else "backtrack"


def _is_exhaustible(problem: Problem) -> bool:
    """Whether the backtracker can try every board in about a second."""
    return shapes_of(problem).open_rows <= (14 if problem.variant in QUEEN_LIKE else 10)


def _refuse(problem: Problem, verb: str) -> str:
    advice = "ask solve for a few boards with --limit K"
    if not fits("local", problem):
        advice = "beyond that, only solve --limit K on the classic board with squares alone works"
    raise InputError(
        f"no engine can {verb} at n = {problem.n:,}: cp stops at n = {MAX_CP_SIZE:,} and "
        f"backtrack at {MAX_OPEN_ROWS} open rows; {advice}"
    )
