"""The `export` command."""

from contextlib import nullcontext
from typing import Annotated

from cp_queens.cli.options import OutputOption, ProblemArgument, format_option, option
from cp_queens.cli.output import pick_format
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.problems.problem import with_objective
from cp_queens.tasks.export import WRITERS, export

_FORMATS = tuple(WRITERS)


def export_command(
    problem: ProblemArgument,
    rules: RuleOptions,
    minimize: Annotated[
        str | None, option(metavar="EXPR", help="Set an objective to make small.")
    ] = None,
    maximize: Annotated[
        str | None, option(metavar="EXPR", help="Set an objective to make large.")
    ] = None,
    objective: Annotated[
        bool, option("--objective", help="Keep the objective in a CP-SAT model.")
    ] = False,
    format: Annotated[str | None, format_option(_FORMATS)] = None,
    output: OutputOption = None,
) -> int:
    """Write the problem as TOML, as a model for OR-Tools, MiniZinc or a SAT solver, as a
    picture, as a page to play on, or for puzz.link.

    Examples:
        cpqueens export 8 --place d5 -o puzzle.toml
        cpqueens export 4 --piece knight=8 -c "at(0, 0)"
        cpqueens export 8 --variant amazon -o model.pbtxt
        cpqueens export examples/weighted.toml -o model.mzn
        cpqueens export examples/regions.txt -o play.html
        cpqueens export examples/regions.txt --format puzzlink
    """
    format = pick_format(format, output, _FORMATS)
    posed = with_objective(rules.problem(problem), minimize, maximize)
    # OR-Tools itself reads a file as text only under one of these endings.
    as_text = output in (None, "-") or str(output).endswith(("txt", ".textproto"))
    binary = format == "cpsat" and not as_text
    with rules.destination(output, problem) as out:
        # Only a page to play on takes a search; in the rest, Ctrl-C must act at once.
        with out.observer.searching() if format in ("html", "svg") else nullcontext():
            content = export(
                posed, format=format, objective=objective, binary=binary, observer=out.observer
            )
        out.write(content)
    return 0
