"""The engines by name, with their limits. Nothing heavy is imported until one is loaded."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from cp_queens.engines.protocol import Engine, Job
from cp_queens.errors import InputError
from cp_queens.problem import Problem, shapes_of

MAX_CP_SIZE = 1000
MAX_OPEN_ROWS = 64
MAX_TEXTBOOK_SIZE = 500  # they recurse once a row

Factory = Callable[[Job], Engine]
_FOR_LARGE_BOARDS = "for a few boards of any size, use solve with --limit and the local engine"


class Entry(NamedTuple):
    load: Callable[[Job], Factory]  # imports and compiles what the job needs
    refusal: Callable[[Problem], str | None]
    node: str  # what its `nodes` counts


def _loader(module: str, function: str) -> Callable[[Job], Factory]:
    return lambda job: getattr(import_module(f"cp_queens.engines.{module}"), function)(job)


def _up_to(size: int) -> Callable[[Problem], str | None]:
    message = f"takes boards up to n = {size:,}; {_FOR_LARGE_BOARDS}"
    return lambda problem: message if problem.n > size else None


def _backtrack_refusal(problem: Problem) -> str | None:
    rows = shapes_of(problem).open_rows
    if rows <= MAX_OPEN_ROWS:
        return None
    instead = "use the cp engine" if problem.n <= MAX_CP_SIZE else _FOR_LARGE_BOARDS
    return f"takes at most {MAX_OPEN_ROWS} rows without a placed queen, not {rows:,}; {instead}"


def _local_refusal(problem: Problem) -> str | None:
    if shapes_of(problem).squares_only:
        return None
    return (
        "handles only the classic board with placed queens, blocked squares and excluded "
        f"diagonals; use cp, which takes any constraint up to n = {MAX_CP_SIZE:,}"
    )


COMPLETE = {
    "cp": Entry(_loader("cpsat.engine", "load"), _up_to(MAX_CP_SIZE), "branches"),
    "cp-plain": Entry(_loader("cpsat.engine", "load_plain"), _up_to(MAX_CP_SIZE), "branches"),
    "backtrack": Entry(_loader("backtrack.engine", "load"), _backtrack_refusal, "placements"),
    "scan": Entry(_loader("textbook", "load_scan"), _up_to(MAX_TEXTBOOK_SIZE), "placements"),
    "counters": Entry(
        _loader("textbook", "load_counters"), _up_to(MAX_TEXTBOOK_SIZE), "placements"
    ),
}
LOCAL = Entry(_loader("local", "load"), _local_refusal, "tries")


def names() -> list[str]:
    return ["auto", *COMPLETE, "local"]


def entry(name: str) -> Entry:
    return LOCAL if name == "local" else COMPLETE[name]


def fits(name: str, problem: Problem) -> bool:
    return entry(name).refusal(problem) is None


def need_fit(name: str, problem: Problem) -> None:
    if refusal := entry(name).refusal(problem):
        raise InputError(f"the {name} engine {refusal}")
