"""The `estimate` command."""

from typing import Annotated

from cp_queens.cli.options import (
    SEARCH,
    JobsOption,
    OutputOption,
    ProblemArgument,
    TimeLimitOption,
    UniqueOption,
    format_option,
    option,
)
from cp_queens.cli.output import pick_format
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.cli.runner import Format, as_json, run_task
from cp_queens.observer import Observer
from cp_queens.render.terminal import Screen
from cp_queens.tasks.estimate import Estimate, estimate


def _as_text(found: Estimate, screen: Screen | None) -> str:
    return "" if found.log10 is None else f"{found}\n"


_FORMATS: dict[str, Format[Estimate]] = {"text": _as_text, "json": as_json}


def estimate_command(
    problem: ProblemArgument,
    rules: RuleOptions,
    particles: Annotated[
        int | None,
        option(
            metavar="N", help="Partial boards in each run; more are more precise.", section=SEARCH
        ),
    ] = None,
    unique: UniqueOption = False,
    seed: Annotated[
        int | None,
        option(metavar="N", help="The same seed gives the same estimate.", section=SEARCH),
    ] = None,
    time_limit: TimeLimitOption = None,
    jobs: JobsOption = None,
    format: Annotated[str | None, format_option(_FORMATS)] = None,
    output: OutputOption = None,
) -> int:
    """Estimate the number of solutions, with a 95% interval.

    Examples:
        cpqueens estimate 27
        cpqueens estimate 100 --seed 1 --format json
        cpqueens estimate 20 -c "q[0] < q[1]"
        cpqueens estimate 12 --piece king=25
    """
    format = pick_format(format, output, _FORMATS)
    posed = rules.problem(problem)

    def task(observer: Observer) -> Estimate:
        return estimate(
            posed,
            particles=particles,
            unique=unique,
            seed=seed,
            time_limit=time_limit,
            jobs=jobs,
            observer=observer,
        )

    return run_task(task, _FORMATS[format], rules.destination(output, problem))
