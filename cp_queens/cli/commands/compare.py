"""The `compare` command."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from cp_queens.cli.console import say
from cp_queens.cli.options import OUTPUT, SEARCH, JobsOption, OutputOption, format_option, option
from cp_queens.cli.output import pick_format
from cp_queens.cli.ranges import seeds_in, sizes_in
from cp_queens.cli.rule_options import RuleOptions
from cp_queens.cli.runner import DISAGREEMENT, EXIT_CODES
from cp_queens.engines.catalog import COMPARED_BY_DEFAULT
from cp_queens.errors import InputError, one_line
from cp_queens.formats.reading import Reading, notes_on
from cp_queens.formats.suite import Skipped, Suite
from cp_queens.numerals import json_text
from cp_queens.render.chart import chart, need_matplotlib
from cp_queens.render.comparison import as_csv, closing_lines, report
from cp_queens.search.comparing.attempts import TASKS
from cp_queens.tasks.compare import Comparison, compare

_ENGINES = ",".join(COMPARED_BY_DEFAULT)
_MOST_NAMED = 5
_FORMATS = ("table", "csv", "json")
_SIZE = re.compile(r"(?i)\s*[-+]?[0-9][0-9_]*(\s*[x×]\s*[0-9]+)?\s*")


def compare_command(
    problems: Annotated[
        list[str],
        typer.Argument(
            metavar="PROBLEM...", help="Board sizes, ranges such as 4..10, files or folders."
        ),
    ],
    rules: RuleOptions,
    engines: Annotated[
        str,
        option(
            metavar="NAMES",
            help=f"{_ENGINES} by default; also auto, or all. Settings follow as :KEY=VALUE.",
        ),
    ] = _ENGINES,
    task: Annotated[
        str, option(metavar="NAME", help=f"{', '.join(TASKS)}; list by default.")
    ] = "list",
    seeds: Annotated[
        str | None,
        option(metavar="A..B", help="Run each engine once for each seed.", section=SEARCH),
    ] = None,
    minimize: Annotated[str | None, option(metavar="EXPR", help="For --task optimize.")] = None,
    maximize: Annotated[str | None, option(metavar="EXPR", help="For --task optimize.")] = None,
    time_limit: Annotated[
        float | None, option(metavar="SECONDS", help="For each run.", section=SEARCH)
    ] = None,
    jobs: JobsOption = None,
    plot: Annotated[
        str | None, option(metavar="FILE", help="Draw a chart, as .png or .svg.", section=OUTPUT)
    ] = None,
    format: Annotated[str | None, format_option(_FORMATS)] = None,
    output: OutputOption = None,
) -> int:
    """Run engines on the same jobs, and compare their answers, time and effort.

    Examples:
        cpqueens compare 8 --engines csp:propagate=none,csp,csp:propagate=arc
        cpqueens compare 4..12 --engines all --plot growth.png
        cpqueens compare instances --task first --time-limit 1 --plot cactus.png
        cpqueens compare instances --task count -o runs.csv
        cpqueens compare 8 --model examples/own_constraint.py
        cpqueens compare 4 --piece king=4 -c "at(0, 0)" --task count
    """
    format = pick_format(format, output, _FORMATS)
    kind = Path(plot or "").suffix.lower()[1:]
    if plot is not None:
        if kind not in ("png", "svg"):
            raise InputError(f"--plot writes a .png or an .svg file, not {plot}")
        need_matplotlib()
    each_seed = None
    if seeds is not None:
        ranges = [seeds_in(text) for text in seeds.split(",")]
        each_seed = chain.from_iterable(ranges)  # lazily, since a range may be huge
    suite = _suite(problems, rules)
    files = suite.files
    with ExitStack() as stack:
        out = stack.enter_context(rules.destination(output, plot, *files))
        picture = stack.enter_context(rules.destination(plot, *files)) if plot else None
        result = compare(
            suite,
            engines=engines,
            time_limit=time_limit,
            jobs=jobs,
            task=task,
            seeds=each_seed,
            minimize=minimize,
            maximize=maximize,
            observer=stack.enter_context(out.observer.searching()),
        )
        if format == "json":
            out.write_verdict(json_text(result.json_keys()) + "\n")
        else:
            out.write_verdict(as_csv(result) if format == "csv" else report(result, out.screen))
        if picture:
            picture.write(chart(result, kind))
    if format in ("json", "csv") or output:
        say("\n".join(closing_lines(result, None)))
    return _exit_code(result)


def _exit_code(result: Comparison) -> int:
    if result.agree is False:
        return DISAGREEMENT
    return EXIT_CODES[result.status]


def _suite(arguments: list[str], rules: RuleOptions) -> Suite:
    """Gather the problems that the arguments name, and say how their files were read."""
    readings: list[Reading] = []
    suite = Suite(lambda path: rules.levels(path, readings))
    for argument in arguments:
        if sizes := sizes_in(argument):
            for size in sizes:
                suite.add_size(str(size), rules.problem)
        elif _SIZE.fullmatch(argument):
            suite.add_size(argument.strip(), rules.problem)
        else:
            suite.add_path(argument)
    for note in notes_on(readings):
        say(note)
    for note in _notes_on_skipped(suite.skipped):
        say(note)
    return suite


def _notes_on_skipped(skipped: list[Skipped]) -> Iterator[str]:
    """Name each file that was skipped, or only the first if many were for the same reason."""
    files_by_reason: dict[str, list[str]] = {}
    for file, reason in skipped:
        files_by_reason.setdefault(reason, []).append(one_line(file))
    for reason, files in files_by_reason.items():
        if len(files) > _MOST_NAMED:
            yield f"Skipped {files[0]}, and {len(files) - 1:,} more files alike: {reason}."
        else:
            for file in files:
                yield f"Skipped {file}: {reason}."
