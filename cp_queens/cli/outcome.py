"""How the end of a search is put into words, JSON and an exit code."""

import json
from collections.abc import Mapping

from cp_queens.cli.console import say
from cp_queens.problem import Problem
from cp_queens.render.comparison import duration, effort
from cp_queens.run import Stats, Status

DISAGREEMENT, BAD_INPUT, INTERRUPTED = 1, 2, 130
EXIT_CODES: Mapping[Status, int] = {
    "complete": 0,
    "limit": 0,
    "timeout": 3,
    "gave_up": 3,
    "interrupted": INTERRUPTED,
}
_CUT_SHORT = {
    "timeout": "the time limit ran out",
    "interrupted": "interrupted",
    "gave_up": "local search gave up, which proves nothing",
}


def partial(status: Status, found: str) -> str:
    return f"The result is partial ({_CUT_SHORT[status]}): {found}"


def summarize(finding: str, engine: str, stats: Stats, confirmed_by: str | None = None) -> None:
    say(f"{finding}.\nEngine {engine}: {duration(stats.seconds)}, {effort(engine, stats)}.")
    if confirmed_by:
        say(f"Confirmed by {confirmed_by}.")


def suggest_explain(problem: Problem) -> None:
    if problem.constraints:
        say("To see why, run cpqueens explain with the same problem and constraints.")


def json_line(answer: Mapping[str, object]) -> str:
    return json.dumps(answer) + "\n"
