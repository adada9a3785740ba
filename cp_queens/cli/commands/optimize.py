"""The `optimize` command."""

from typing import Annotated

from cp_queens.cli.options import (
    CrossCheckOption,
    MaximizeOption,
    MinimizeOption,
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
from cp_queens.tasks.optimize import optimize


def optimize_command(
    problem: ProblemArgument,
    rules: RuleOptions,
    search: SearchOptions,
    minimize: MinimizeOption = None,
    maximize: MaximizeOption = None,
    every: Annotated[bool, option("--all", help="List every best board.")] = False,
    unique: UniqueOption = False,
    seed: SeedOption = None,
    cross_check: CrossCheckOption = False,
    format: Annotated[str | None, format_option(FORMATS)] = None,
    output: OutputOption = None,
) -> int:
    """Find a best board.

    Examples:
        cpqueens optimize 8 --maximize "sum(r * q[r] for r in range(n))"
        cpqueens optimize 8 --minimize "(q[0], -q[1])"
        cpqueens optimize 8 --dominate --minimize queens --all --unique
        cpqueens optimize 5 --piece knight -c "at(0, 1)" --maximize "pieces()"
        cpqueens optimize examples/weighted.toml --all --cross-check
    """
    posed = rules.problem(problem)
    format = pick_format(format, output, FORMATS, default_format(posed))
    with rules.destination(output, problem) as out, out.observer.searching() as observer:
        writer = BoardWriter(format, posed, out)
        best = optimize(
            posed,
            minimize=minimize,
            maximize=maximize,
            all=every,
            unique=unique,
            seed=seed,
            cross_check=cross_check,
            observer=observer,
            engine=search.engine,
            time_limit=search.time_limit,
            jobs=search.jobs,
        )
        writer.write(writer.in_small_batches(best.batches), best.json_keys, best.finding)
    return finish(best)
