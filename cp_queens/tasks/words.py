"""The phrases that the results of several tasks share in their summaries."""

from cp_queens.engines import catalog
from cp_queens.errors import plural
from cp_queens.problems.problem import AnyProblem
from cp_queens.search.comparing.crosscheck import CrossCheck
from cp_queens.search.run.run import Stats, Status

NO_SOLUTION = "There is no solution"
NONE_MET = "No solution was met, which does not show that there is none"

_WHY_CUT_SHORT = {
    "timeout": "the time limit ran out",
    "interrupted": "interrupted",
    "gave_up": "local search gave up, which proves nothing",
}


def duration(seconds: float) -> str:
    """Return a time such as "2.5 ms" or "1.25 s"."""
    if seconds < 0.1:
        return f"{1000 * seconds:.1f} ms"
    return f"{seconds:,.2f} s"


def effort(engine: str, stats: Stats) -> str:
    """Return all figures of a search but its times, as in "1,724 nodes, 560 failures"."""
    figures = []
    for key, number in stats.items():
        if key == "nodes":
            figures.append(_so_many(number, catalog.node_of(engine)))
        elif key == "cost":
            figures.append(f"last cost {number:,}")
        elif key == "widest_layer":
            figures.append(f"widest layer {number:,}")
        elif not key.endswith("seconds"):
            figures.append(_so_many(number, key))
    return ", ".join(figures)


def _so_many(number: float, nouns: str) -> str:
    """Return a number with a noun that is given in the plural, as in "2 moves" or "1 branch"."""
    if number != 1:
        return f"{number:,} {nouns}"
    ending = "es" if nouns.endswith("ches") else "s"
    return f"1 {nouns.removesuffix(ending)}"


def counted(number: int, noun: str, *, unique: bool) -> str:
    """Return a phrase such as "92 solutions" or "12 boards up to symmetry"."""
    if unique:
        return f"{plural(number, noun)} up to symmetry"
    return plural(number, noun)


def partial(status: Status, found: str) -> str:
    """Say that a search was cut short, why, and what it had found."""
    return f"The result is partial ({_WHY_CUT_SHORT[status]}): {found}"


def so_far(engine: str, found: str) -> str:
    """Return what a count that was cut short had found, unless its engine cannot say."""
    if engine != "auto" and catalog.engine(engine).entry.lister is None:
        return f"{engine} has no number until it has finished"
    return found


def has_finished(status: Status, checked: CrossCheck | None) -> bool:
    """Return whether the first engine finished, whatever became of the cross-check."""
    if status in ("complete", "limit"):
        return True
    return checked is not None and checked.status != "not_run"


def summary(
    finding: str, engine: str, stats: Stats, checked: CrossCheck | None = None
) -> list[str]:
    """Return the lines that say what a search found, what it cost, and who confirmed it."""
    lines = [f"{finding}.", _cost(engine, stats)]
    if checked is None:
        return lines
    if checked.status == "not_run":
        return [*lines, f"The cross-check by {checked.engine} did not run."]
    if checked.status == "confirmed":
        verdict = f"Confirmed by {checked.engine}."
    else:
        reason = _WHY_CUT_SHORT[checked.status]
        verdict = f"Not confirmed: {engine} finished, but {checked.engine} did not ({reason})."
    return [*lines, verdict, _cost(checked.engine, checked.stats)]


def advice_to_explain(problem: AnyProblem | None) -> list[str]:
    """Point to `explain` for a problem without a solution, if it has constraints to blame."""
    if problem is None or not problem.constraints:
        return []
    return ["To see why, run cpqueens explain with the same problem and constraints."]


def _cost(engine: str, stats: Stats) -> str:
    return f"Engine {engine}: {duration(stats.seconds)}, {effort(engine, stats)}."
