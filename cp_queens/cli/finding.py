"""The commands that print boards: `solve` and `optimize`."""

from contextlib import closing
from typing import Annotated

from cp_queens.cli.console import commentator, say
from cp_queens.cli.options import (
    CrossCheckOption,
    OutputOption,
    ProblemArgument,
    Rules,
    Search,
    UniqueOption,
    format_option,
    option,
)
from cp_queens.cli.outcome import EXIT_CODES, partial, suggest_explain, summarize
from cp_queens.cli.output import pick_format
from cp_queens.cli.showing import FORMATS, BoardWriter
from cp_queens.errors import plural
from cp_queens.tasks.optimize import Optimum, optimize
from cp_queens.tasks.solve import Stream

FormatOption = Annotated[str | None, format_option(FORMATS)]


def solve_command(
    problem: ProblemArgument,
    rules: Rules,
    search: Search,
    limit: Annotated[int | None, option(metavar="K", help="Stop after K boards.")] = None,
    unique: UniqueOption = False,
    order: Annotated[
        str | None, option(metavar="sorted|found", help="Sorted up to n = 16 by default.")
    ] = None,
    seed: Annotated[
        int | None, option(metavar="N", help="Varies the local engine's boards.")
    ] = None,
    cross_check: CrossCheckOption = False,
    format: FormatOption = None,
    output: OutputOption = None,
) -> int:
    """Stream every solution.

    Examples:
        cpqueens solve 8
        cpqueens solve 8 --place d5 -c "q[0] < q[7]"
        cpqueens solve 8 --unique -o boards.svg
        cpqueens solve 1000000 --limit 1
    """
    format = pick_format(format, output, FORMATS)
    posed = rules.problem(problem)
    stream = Stream(
        posed,
        limit=limit,
        unique=unique,
        order=order,
        seed=seed,
        cross_check=cross_check,
        **vars(search),
    )
    if seed is not None and stream.engine != "local":
        say(f"--seed has no effect on the {stream.engine} engine; it is for --engine local.")

    def outcome() -> dict[str, object]:
        return {key: getattr(stream, key) for key in ("engine", "status", "count", "stats")}

    def finding() -> str:
        found = plural(stream.count, "solution") + " up to symmetry" * unique
        if stream.status == "complete":
            return found if stream.count else "There is no solution"
        if stream.status == "limit":
            return f"Stopped at the limit of {found}; there may be more"
        return partial(stream.status, f"{found} so far")

    with rules.destination(output, problem) as out, commentator.searching():
        writer = BoardWriter(format, posed, out)
        with closing(stream.batches(writer.batch_size)) as batches:
            writer.write(batches, outcome, finding)
    summarize(finding(), stream.engine, stream.stats, stream.confirmed_by)
    if stream.status == "complete" and not stream.count:
        suggest_explain(posed)
    return EXIT_CODES[stream.status]


def optimize_command(
    problem: ProblemArgument,
    rules: Rules,
    search: Search,
    minimize: Annotated[str | None, option(metavar="EXPR", help="Make this small.")] = None,
    maximize: Annotated[str | None, option(metavar="EXPR", help="Make this large.")] = None,
    every: Annotated[bool, option("--all", help="List every best board.")] = False,
    cross_check: CrossCheckOption = False,
    format: FormatOption = None,
    output: OutputOption = None,
) -> int:
    """Find a best board.

    Examples:
        cpqueens optimize 8 --maximize "sum(r * q[r] for r in range(n))"
        cpqueens optimize examples/weighted.toml --all --cross-check
    """
    format = pick_format(format, output, FORMATS)
    posed = rules.problem(problem)
    with rules.destination(output, problem) as out, commentator.searching():
        writer = BoardWriter(format, posed, out)
        best = optimize(
            posed,
            minimize=minimize,
            maximize=maximize,
            all=every,
            cross_check=cross_check,
            **vars(search),
        )
        answer = {
            key: getattr(best, key)
            for key in ("engine", "status", "count", "objective", "bound", "stats")
        }
        size = writer.batch_size
        batches = (b[i : i + size] for b in best._batches for i in range(0, len(b), size))
        finding = _optimum_in_words(best, every)
        writer.write(batches, lambda: answer, lambda: finding)
    summarize(finding, best.engine, best.stats, best.confirmed_by)
    if best.status == "complete" and not best.count:
        suggest_explain(posed)
    return EXIT_CODES[best.status]


def _optimum_in_words(best: Optimum, every: bool) -> str:
    if best.status != "complete":
        found = f"{best.objective} so far" if best.count else "no board so far"
        return partial(best.status, f"{found}, and the bound is {best.bound}")
    if not best.count:
        return "There is no solution on which the objective is defined"
    return f"The optimum is {best.objective}" + f", on {plural(best.count, 'board')}" * every
