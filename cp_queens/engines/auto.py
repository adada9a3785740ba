"""The choice that `auto` makes. docs/performance.md has the measurements behind it."""

from cp_queens.constraints.variants import QUEEN_LIKE
from cp_queens.engines import catalog
from cp_queens.engines.catalog import MAX_CP_SIZE, MAX_OPEN_ROWS, fits
from cp_queens.errors import InputError, one_of
from cp_queens.expressions.tree import postorder, rows_of
from cp_queens.problem import Problem, shapes_of

_TEACHING_SIZE = 10  # up to here `solve` shows the CP model at work
_EXHAUSTIBLE_ROWS = 14  # up to here the backtracker tries every board in about a second
_WIDE_CLAUSE = 5  # the backtracker cannot judge a clause until all its rows are filled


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
    shapes = shapes_of(problem)
    if name == "auto" and fits("cp", problem):
        hidden = any(not rule.has_post for rule in shapes.python)
        is_small = shapes.open_rows <= _EXHAUSTIBLE_ROWS and problem.variant in QUEEN_LIKE
        if not is_small or (problem.n <= _TEACHING_SIZE and not hidden):
            return "cp"
    return complete_engine(name, problem, "prove a board best")


def fastest_complete(problem: Problem, *, wants_all: bool) -> str | None:
    if not fits("backtrack", problem):
        return "cp" if fits("cp", problem) else None
    shapes = shapes_of(problem)
    if shapes.open_rows <= _EXHAUSTIBLE_ROWS or not fits("cp", problem):
        return "backtrack"
    if any(rule.has_post for rule in shapes.python):
        return "cp"
    widest = max((len(rows_of(postorder(clause))) for clause in shapes.clauses), default=0)
    return "cp" if widest >= _WIDE_CLAUSE and not wants_all else "backtrack"


def _refuse(problem: Problem, verb: str) -> str:
    advice = "ask solve for a few boards with --limit K"
    if not fits("local", problem):
        advice = "beyond that, only solve --limit K on the classic board with squares alone works"
    raise InputError(
        f"no engine can {verb} at n = {problem.n:,}: cp stops at n = {MAX_CP_SIZE:,} and "
        f"backtrack at {MAX_OPEN_ROWS} open rows; {advice}"
    )
