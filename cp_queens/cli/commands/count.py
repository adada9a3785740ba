"""The `count` command."""

from typing import Annotated

from cp_queens.cli.options import (
    SEARCH,
    CrossCheckOption,
    OutputOption,
    ProblemArgument,
    SearchOptions,
    SeedOption,
    UniqueOption,
    format_option,
    option,
)
from cp_queens.cli.output import pick_format
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.cli.runner import Format, as_json, run_task
from cp_queens.observer import Observer
from cp_queens.render.terminal import Screen
from cp_queens.tasks.count import Count, count


def _as_text(total: Count, screen: Screen | None) -> str:
    return f"{total.value}\n" if total.status == "complete" else ""


_FORMATS: dict[str, Format[Count]] = {"text": _as_text, "json": as_json}


def count_command(
    problem: ProblemArgument,
    rules: RuleOptions,
    search: SearchOptions,
    unique: UniqueOption = False,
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
        cpqueens count 8 -c "q[0] < q[7]"
        cpqueens count 4 --piece knight=8
        cpqueens count 4 --piece counter -c "all(on(row(r)) == 2 for r in range(n))"
        cpqueens count 13 --variant toroidal --unique
        cpqueens count 20 --checkpoint twenty.db
    """
    format = pick_format(format, output, _FORMATS)
    posed = rules.problem(problem)

    def task(observer: Observer) -> Count:
        return count(
            posed,
            engine=search.engine,
            time_limit=search.time_limit,
            jobs=search.jobs,
            unique=unique,
            checkpoint=checkpoint,
            scheduler=scheduler,
            cross_check=cross_check,
            seed=seed,
            observer=observer,
        )

    return run_task(task, _FORMATS[format], rules.destination(output, problem, checkpoint))
