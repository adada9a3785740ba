"""The `count` command."""

from typing import Annotated

from cp_queens.cli.console import (
    EXIT_CODES,
    cross_check_keys,
    json_line,
    say,
    summarize,
)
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
from cp_queens.render import words
from cp_queens.tasks.count import count

_FORMATS = ("text", "json")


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
        cpqueens count 13 --variant toroidal --unique
        cpqueens count 20 --checkpoint twenty.db
    """
    format = pick_format(format, output, _FORMATS)
    posed = rules.problem(problem)
    with (
        rules.destination(output, problem, checkpoint) as out,
        out.commentator.searching() as observer,
    ):
        total = count(
            posed,
            unique=unique,
            checkpoint=checkpoint,
            scheduler=scheduler,
            cross_check=cross_check,
            seed=seed,
            observer=observer,
            **vars(search),
        )
        if format == "json":
            answer = {"engine": total.engine, "status": total.status, "count": total.lower_bound}
            rest = {"stats": total.stats, **cross_check_keys(total.cross_check)}
            out.write(json_line({**posed.layout.size_keys, **answer, **rest}))
        elif total.status == "complete":
            out.write(f"{total.value}\n")
    summarize(words.count_finding(total), total.engine, total.stats, total.cross_check)
    if checkpoint and not words.has_finished(total.status, total.cross_check):
        say(f"The same command resumes from {checkpoint}.")
    if total.status == "timeout" and not words.has_finished(total.status, total.cross_check):
        say("For an approximate number, run cpqueens estimate with the same problem.")
    return EXIT_CODES[total.status]
