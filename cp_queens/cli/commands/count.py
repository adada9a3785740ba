"""The `count` command."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from cp_queens.cli.console import say
from cp_queens.cli.options import (
    SEARCH,
    CrossCheckOption,
    OutputOption,
    SearchOptions,
    SeedOption,
    UniqueOption,
    format_option,
    option,
)
from cp_queens.cli.output import pick_format
from cp_queens.cli.ranges import sizes_in
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.cli.runner import Format, as_json, finish, run_task
from cp_queens.errors import InputError, plural
from cp_queens.formats.text import errors_at
from cp_queens.numerals import digits, json_text
from cp_queens.observer import Observer
from cp_queens.problems.formula import Score
from cp_queens.problems.problem import AnyProblem
from cp_queens.render.terminal import Screen
from cp_queens.tasks.count import Count, count
from cp_queens.tasks.words import duration


def _lines(total: Count) -> list[str]:
    """Return the number, or a line `value count` for each value; nothing unless it is complete."""
    if total.status != "complete":
        return []
    if total.by is None:
        return [digits(total.value)]
    return [f"{_value_text(value)} {digits(number)}" for value, number in total.by.items()]


def _value_text(value: Score | None) -> str:
    if value is None:
        return "null"
    if isinstance(value, tuple):
        return " ".join(map(str, value))
    return str(value)


def _as_text(total: Count, screen: Screen | None) -> str:
    return "".join(f"{line}\n" for line in _lines(total))


_FORMATS: dict[str, Format[Count]] = {"text": _as_text, "json": as_json}


def count_command(
    problem: Annotated[
        str,
        typer.Argument(
            metavar="PROBLEM",
            help="A size such as 8 or 6x8, a range such as 4..12, a file, a screenshot, or - for "
            "standard input.",
        ),
    ],
    rules: RuleOptions,
    search: SearchOptions,
    unique: UniqueOption = False,
    by: Annotated[
        str | None, option(metavar="EXPR", help="Count apart for each value of this expression.")
    ] = None,
    checkpoint: Annotated[
        str | None,
        option(
            metavar="FILE", help="Record finished work here, and resume from it.", section=SEARCH
        ),
    ] = None,
    scheduler: Annotated[
        str | None,
        option(
            metavar="ADDRESS", help="Count on the Dask cluster at tcp://HOST:PORT.", section=SEARCH
        ),
    ] = None,
    seed: SeedOption = None,
    cross_check: CrossCheckOption = False,
    format: Annotated[str | None, format_option(_FORMATS)] = None,
    output: OutputOption = None,
) -> int:
    """Count the solutions. Prints no number unless the count is complete.

    Examples:
        cpqueens count 16
        cpqueens count 4..12
        cpqueens count 8 -c "q[0] < q[7]"
        cpqueens count 4 --piece knight=8
        cpqueens count 8 --piece king --by "pieces()"
        cpqueens count 4 --piece counter -c "all(on(row(r)) == 2 for r in range(n))"
        cpqueens count 13 --variant toroidal --unique
        cpqueens count 20 --checkpoint twenty.db
    """
    format = pick_format(format, output, _FORMATS)

    def task(posed: AnyProblem, observer: Observer) -> Count:
        return count(
            posed,
            engine=search.engine,
            time_limit=search.time_limit,
            jobs=search.jobs,
            unique=unique,
            by=by,
            checkpoint=checkpoint,
            scheduler=scheduler,
            cross_check=cross_check,
            seed=seed,
            observer=observer,
        )

    sizes = sizes_in(problem)
    if sizes is None:
        one_count = partial(task, rules.problem(problem))
        return run_task(one_count, _FORMATS[format], rules.destination(output, problem, checkpoint))
    if checkpoint is not None:
        raise InputError("a checkpoint belongs to one problem; count each size by itself")
    return _count_each(sizes, rules, task, format, output)


def _count_each(
    sizes: range,
    rules: RuleOptions,
    task: Callable[[AnyProblem, Observer], Count],
    format: str,
    output: str | None,
) -> int:
    """Count one size after another, until one does not finish. Returns the exit code."""
    for n in (sizes[0], sizes[-1]):  # options that suit both ends will seldom fail in between
        with errors_at(f"n = {n}"):
            rules.of_size(n)
    totals: list[Count] = []
    refusal = None
    with rules.destination(output) as out, out.observer.searching() as observer:
        for n in sizes:
            try:
                with errors_at(f"n = {n}"):
                    total = task(rules.of_size(n), observer)
            except InputError as error:
                if not totals:
                    raise
                refusal = error  # it is raised once the earlier counts are safe in their file
                break
            totals.append(total)
            if format == "text":
                out.write("".join(f"{n} {line}\n" for line in _lines(total)))
            if total.status != "complete":
                break
        if format == "json":
            out.write(json_text([total.json_keys() for total in totals]) + "\n")

    finished = [total for total in totals if total.status == "complete"]
    if finished:
        say(_summary(finished))
    if refusal is not None:
        raise refusal
    if len(finished) == len(sizes):
        return 0
    say(f"The count for n = {sizes[len(finished)]} did not finish.")
    return finish(totals[-1])


def _summary(totals: list[Count]) -> str:
    """Say how many sizes were counted, by which engines, and in what time."""
    engines = " and ".join(dict.fromkeys(total.engine for total in totals))
    time = duration(sum(total.stats.seconds for total in totals))
    summary = f"Counted {plural(len(totals), 'size')} in {time}. Engine {engines}."
    checks = [total.cross_check.engine for total in totals if total.cross_check]
    if checks:
        summary += f" Confirmed by {' and '.join(dict.fromkeys(checks))}."
    return summary
