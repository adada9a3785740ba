"""The `estimate` command."""

from typing import Annotated

from cp_queens.cli.console import EXIT_CODES, json_line, say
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
from cp_queens.render.chance import estimate_notes
from cp_queens.tasks.estimate import estimate

_FORMATS = ("text", "json")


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
        cpqueens estimate 12 --piece king=25
    """
    format = pick_format(format, output, _FORMATS)
    posed = rules.problem(problem)
    with rules.destination(output, problem) as out, out.commentator.searching() as observer:
        found = estimate(
            posed,
            particles=particles,
            unique=unique,
            seed=seed,
            time_limit=time_limit,
            jobs=jobs,
            observer=observer,
        )
        if format == "json":  # without the seconds, so that a seed repeats it to the byte
            keys = {key: value for key, value in vars(found).items() if key != "stats"}
            out.write(json_line({**posed.layout.size_keys, **keys}))
        elif found.log10 is not None:
            out.write(f"{found}\n")
    say("\n".join(estimate_notes(found)))
    return 0 if found.status == "estimated" else EXIT_CODES[found.status]
