"""The `prove` command."""

from typing import Annotated

from cp_queens.cli.options import (
    OUTPUT,
    JobsOption,
    MaximizeOption,
    MinimizeOption,
    ProblemArgument,
    TimeLimitOption,
    format_option,
    option,
)
from cp_queens.cli.output import destination, pick_format
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.cli.runner import Format, as_json, run_task
from cp_queens.observer import Observer
from cp_queens.tasks.prove import Proof, prove

_FORMATS: dict[str, Format[Proof]] = {"text": lambda proof, screen: f"{proof}\n", "json": as_json}


def prove_command(
    problem: ProblemArgument,
    rules: RuleOptions,
    output: Annotated[
        str,
        option("-o", "--output", metavar="FOLDER", help="Write the proof here.", section=OUTPUT),
    ],
    minimize: MinimizeOption = None,
    maximize: MaximizeOption = None,
    time_limit: TimeLimitOption = None,
    jobs: JobsOption = None,
    format: Annotated[str | None, format_option(_FORMATS)] = None,
) -> int:
    """Write a proof of a count or an optimum, which an outside checker can verify.

    Examples:
        cpqueens prove 8 -o proof
        cpqueens prove 4 --piece king=4 -c "at(0, 0)" -o proof
        cpqueens prove 6 --armies 2 --maximize army -o proof
    """
    format = pick_format(format, None, _FORMATS)
    posed = rules.problem(problem)

    def task(observer: Observer) -> Proof:
        return prove(
            posed,
            output,
            minimize=minimize,
            maximize=maximize,
            time_limit=time_limit,
            jobs=jobs,
            observer=observer,
        )

    return run_task(task, _FORMATS[format], destination(None))
