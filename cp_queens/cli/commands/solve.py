"""The `solve` command."""

from contextlib import closing
from typing import Annotated

from cp_queens.cli.console import say
from cp_queens.cli.options import (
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
from cp_queens.cli.runner import EXIT_CODES
from cp_queens.cli.showing import FORMATS, BoardWriter, default_format
from cp_queens.tasks import words
from cp_queens.tasks.result import cross_check_keys
from cp_queens.tasks.solve import open_stream


def solve_command(
    problem: ProblemArgument,
    rules: RuleOptions,
    search: SearchOptions,
    limit: Annotated[int | None, option(metavar="K", help="Stop after K boards.")] = None,
    unique: UniqueOption = False,
    order: Annotated[
        str | None, option(metavar="sorted|found", help="Sorted up to n = 16 by default.")
    ] = None,
    seed: SeedOption = None,
    cross_check: CrossCheckOption = False,
    format: Annotated[str | None, format_option(FORMATS)] = None,
    output: OutputOption = None,
) -> int:
    """Stream every solution.

    Examples:
        cpqueens solve 8
        cpqueens solve 8 --place d5 -c "q[0] < q[7]"
        cpqueens solve 8 --unique -o boards.svg
        cpqueens solve 1000000 --limit 1
    """
    posed = rules.problem(problem)
    format = pick_format(format, output, FORMATS, default_format(posed))
    stream = open_stream(
        posed,
        search.engine,
        limit,
        search.time_limit,
        search.jobs,
        unique,
        order,
        seed,
        cross_check,
    )

    def outcome() -> dict[str, object]:
        answer = {key: getattr(stream, key) for key in ("engine", "status", "count", "stats")}
        return answer | cross_check_keys(stream.cross_check)

    def finding() -> str:
        found = words.counted(stream.count, "solution", unique=unique)
        if not words.has_finished(stream.status, stream.cross_check):
            return words.partial(stream.status, f"{found} so far")
        if stream.count == limit:
            return f"Stopped at the limit of {found}; there may be more"
        return found if stream.count else "There is no solution"

    with rules.destination(output, problem) as out, out.commentator.searching() as observer:
        writer = BoardWriter(format, posed, out)
        with closing(stream.batches(writer.batch_size, observer)) as batches:
            writer.write(batches, outcome, finding)
    lines = words.summary(finding(), stream.engine, stream.stats, stream.cross_check)
    if stream.status == "complete" and not stream.count:
        lines += words.advice_to_explain(posed)
    say("\n".join(lines))
    return EXIT_CODES[stream.status]
