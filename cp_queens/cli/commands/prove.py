"""The `prove` command."""

from typing import Annotated

from cp_queens.cli.console import EXIT_CODES, json_line, say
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
from cp_queens.tasks.prove import prove

_FORMATS = ("text", "json")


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
        cpqueens prove 6 --armies 2 --maximize army -o proof
    """
    format, posed = pick_format(format, None, _FORMATS), rules.problem(problem)
    with destination(None) as out:
        with out.commentator.searching() as observer:
            proof = prove(
                posed,
                output,
                minimize=minimize,
                maximize=maximize,
                time_limit=time_limit,
                jobs=jobs,
                observer=observer,
            )
        keys = ("status", "claim", "count", "objective", "stats")
        out.write(
            json_line({key: getattr(proof, key) for key in keys})
            if format == "json"
            else f"{proof}\n"
        )
    if proof.status == "complete":
        say(
            f"The proof took {proof.stats.seconds:.2f} s. README.txt in {output} says how to check "
            "it, and what is still trusted."
        )
    return EXIT_CODES[proof.status]
