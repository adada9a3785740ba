"""The `optimize` command."""

from typing import Annotated

from cp_queens.cli.console import (
    EXIT_CODES,
    cross_check_keys,
    suggest_explain,
    summarize,
)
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
from cp_queens.cli.showing import FORMATS, BoardWriter, default_format
from cp_queens.render import words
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
        cpqueens optimize examples/weighted.toml --all --cross-check
    """
    posed = rules.problem(problem)
    format = pick_format(format, output, FORMATS, default_format(posed))
    with rules.destination(output, problem) as out, out.commentator.searching() as observer:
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
            **vars(search),
        )
        answer = {
            key: getattr(best, key)
            for key in ("engine", "status", "count", "objective", "bound", "stats")
        } | cross_check_keys(best.cross_check)
        size = writer.batch_size
        batches = (b[i : i + size] for b in best.batches for i in range(0, len(b), size))
        finding = words.optimum_finding(best)
        writer.write(batches, lambda: answer, lambda: finding)
    summarize(finding, best.engine, best.stats, best.cross_check)
    if best.status == "complete" and not best.count:
        suggest_explain(posed)
    return EXIT_CODES[best.status]
