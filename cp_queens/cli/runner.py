"""The steps that end every command: run its task, write the result, and pick the exit code."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import TypeAlias, TypeVar

from cp_queens.cli.console import say
from cp_queens.cli.output import Output
from cp_queens.numerals import json_text
from cp_queens.observer import Observer
from cp_queens.render.terminal import Screen
from cp_queens.tasks.result import Report

DISAGREEMENT = 1
BAD_INPUT = 2
INCOMPLETE = 3
UNEXPECTED = 70  # EX_SOFTWARE. Python's own code would be 1, which is a verdict here.
INTERRUPTED = 130

EXIT_CODES: Mapping[str, int] = {
    "complete": 0,
    "limit": 0,
    "estimated": 0,
    "error": BAD_INPUT,
    "timeout": INCOMPLETE,
    "gave_up": INCOMPLETE,
    "interrupted": INTERRUPTED,
}

AnyReport = TypeVar("AnyReport", bound=Report)

Format: TypeAlias = Callable[[AnyReport, Screen | None], str]
"""Turns a result into the text of one format. The screen is None unless that goes to a terminal."""


def run_task(
    task: Callable[[Observer], AnyReport],
    format: Format[AnyReport],
    destination: AbstractContextManager[Output],
) -> int:
    """Run a task with a progress line, write its result, and return the exit code."""
    with destination as out, out.observer.searching() as observer:
        result = task(observer)
        out.write(format(result, out.screen))
    return finish(result)


def finish(result: Report) -> int:
    """Put the summary and the advice of a result on standard error, and return the exit code."""
    for line in (*result.summary_lines(), *result.advice()):
        say(line)
    return EXIT_CODES[result.status]


def as_json(result: Report, screen: Screen | None) -> str:
    """Return any result as one line of JSON."""
    return json_text(result.json_keys()) + "\n"
