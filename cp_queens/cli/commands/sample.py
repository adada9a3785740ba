"""The `sample` command."""

from contextlib import closing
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
from cp_queens.cli.runner import finish
from cp_queens.cli.showing import FORMATS, BoardWriter, default_format
from cp_queens.tasks.sample import Drawing


def sample_command(
    problem: ProblemArgument,
    rules: RuleOptions,
    count: Annotated[int, option(metavar="K", help="How many to draw; one by default.")] = 1,
    approximate: Annotated[
        bool, option("--approximate", help="Nearly uniform, for much larger boards.")
    ] = False,
    unique: UniqueOption = False,
    seed: Annotated[
        int | None, option(metavar="N", help="The same seed gives the same boards.", section=SEARCH)
    ] = None,
    time_limit: TimeLimitOption = None,
    jobs: JobsOption = None,
    format: Annotated[str | None, format_option(FORMATS)] = None,
    output: OutputOption = None,
) -> int:
    """Draw solutions at random, each as likely as any other.

    Examples:
        cpqueens sample 8
        cpqueens sample 8 -c "q[0] < q[7]"
        cpqueens sample 6 --piece king=9
        cpqueens sample 16 --count 100 --seed 1 --format columns
        cpqueens sample 100 --approximate
    """
    posed = rules.problem(problem)
    format = pick_format(format, output, FORMATS, default_format(posed))
    with rules.destination(output, problem) as out, out.observer.searching() as observer:
        drawing = Drawing(posed, count, approximate, unique, seed, time_limit, jobs, observer)
        writer = BoardWriter(format, posed, out, fewer="--count")
        with closing(drawing.batches(writer.batch_size)) as batches:
            writer.write(
                batches, lambda: drawing.result().json_keys(), lambda: drawing.result().finding()
            )
    return finish(drawing.result())
