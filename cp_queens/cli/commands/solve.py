"""The `solve` command."""

from contextlib import closing
from typing import Annotated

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
from cp_queens.cli.runner import finish
from cp_queens.cli.showing import FORMATS, BoardWriter, default_format
from cp_queens.tasks.solve import solve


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
        cpqueens solve 4 --piece rook=2 --piece knight=4 --limit 3
        cpqueens solve 8 --unique -o boards.svg
        cpqueens solve 1000000 --limit 1
    """
    posed = rules.problem(problem)
    format = pick_format(format, output, FORMATS, default_format(posed))
    with rules.destination(output, problem) as out, out.observer.searching() as observer:
        solutions = solve(
            posed,
            engine=search.engine,
            limit=limit,
            time_limit=search.time_limit,
            jobs=search.jobs,
            unique=unique,
            order=order,
            seed=seed,
            cross_check=cross_check,
            observer=observer,
        )
        writer = BoardWriter(format, posed, out)
        with closing(solutions.batches(writer.batch_size)) as batches:
            writer.write(batches, solutions.json_keys, solutions.finding)
    return finish(solutions)
