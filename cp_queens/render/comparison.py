"""A comparison as tables and a verdict, and as CSV and JSON."""

import csv
import io
from collections.abc import Callable, Iterable
from html import escape
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cp_queens.engines import auto, catalog
from cp_queens.errors import one_line, plural, printable
from cp_queens.numerals import digits, with_commas
from cp_queens.problems.layout import MAX_BRUTE_FORCE
from cp_queens.render.terminal import Screen
from cp_queens.search.comparing.benchmark import EngineRun
from cp_queens.search.run.run import Stats
from cp_queens.tasks.compare import Comparison
from cp_queens.tasks.words import duration, effort

_EFFORT = "Search effort"
_OWN_COLUMNS = ("failures", "checks")
_MAX_SEEDS_LISTED = 100
_AGREEMENT = {
    "list": "The engines agree",
    "count": "The engines agree on every count",
    "first": "The engines agree on whether there is a board",
    "optimize": "The engines agree on the optimum",
}


class Column(NamedTuple):
    """One column of a table, whether it is printed or shown as HTML."""

    heading: str
    cells: list[str]
    is_numeric: bool = True


def report(comparison: Comparison, screen: Screen | None) -> str:
    """Return the table of the runs, and then the `closing_lines`."""
    if runs := _run_columns(comparison):
        opening = _table(runs, screen)
    else:
        count = len(comparison.runs)
        opening = f"A summary of {count:,} runs. The formats csv and json list each one.\n"
    return "\n".join([opening, *closing_lines(comparison, screen), ""])


def closing_lines(comparison: Comparison, screen: Screen | None) -> list[str]:
    """Return what follows the runs: the summaries, the errors and the verdict."""
    summaries = _success_columns(comparison), _summary_columns(comparison)
    tables = [_table(columns, screen) for columns in summaries if columns]
    return [*tables, *_errors(comparison), *_verdict(comparison)]


def html(comparison: Comparison) -> str:
    """Return the whole report for a notebook."""
    tables = _run_columns(comparison), _success_columns(comparison), _summary_columns(comparison)
    notes = [f"Skipped {one_line(file)}: {reason}." for file, reason in comparison.skipped]
    notes += [*_errors(comparison), " ".join(_verdict(comparison))]
    parts = [_html_table(columns) for columns in tables if columns]
    parts += [f"<p>{escape(note)}</p>" for note in notes]
    return "".join(parts)


def has_local_search(comparison: Comparison) -> bool:
    """Return whether any success rate is that of a local search.

    Those of a complete engine tell nothing: it finds a board with every seed or with none.
    """
    names = {each.engine for each in comparison.success} - {"auto"}
    return not all(catalog.engine(name).is_complete for name in names)


def node_name(engine: str) -> str:
    """Return what an engine's nodes are called, such as "moves"."""
    return "nodes" if auto.is_auto(engine) else catalog.node_of(engine)


def _has_many_seeds(comparison: Comparison) -> bool:
    return any(each.runs > _MAX_SEEDS_LISTED for each in comparison.success)


def _run_columns(comparison: Comparison) -> list[Column]:
    """Return the table with a row for each run; no columns if there are too many seeds to list."""
    if _has_many_seeds(comparison):
        return []
    runs = comparison.runs
    task = comparison.task

    def stat(heading: str, key: str, form: Callable[[float], str]) -> Column:
        cells = [
            form(run.stats[key]) if key in run.stats and not run.error else "-" for run in runs
        ]
        return Column(heading, cells)

    columns = []
    if any(run.problem != run.size for run in runs):
        names = short_names([run.problem for run in runs])
        columns.append(Column("Problem", names, is_numeric=False))
    columns.append(Column("n", [run.size or "-" for run in runs]))
    columns.append(Column("Engine", [_engine(run) for run in runs], is_numeric=False))
    if any(run.seed is not None for run in runs):
        columns.append(Column("Seed", [str(run.seed) for run in runs]))
    heading = {"first": "Board", "optimize": "Objective"}.get(task, "Solutions")
    columns.append(Column(heading, [_answer(run, task) for run in runs]))
    columns.append(stat("Time", "seconds", duration))
    if task == "list":
        columns.append(stat("First board", "first_board_seconds", duration))
    columns.append(Column(_EFFORT, [_effort(run) for run in runs], is_numeric=False))
    for key in _OWN_COLUMNS:
        if any(key in run.stats for run in runs):
            columns.append(stat(key.title(), key, "{:,}".format))
    return columns


def short_names(names: list[str]) -> list[str]:
    """Return the names of some problems without their folder, if all are in the same one."""
    folders = {name[: max(name.rfind("/"), name.rfind("\\")) + 1] for name in names}
    if len(folders) != 1:
        return names
    (folder,) = folders
    return [name.removeprefix(folder) or name for name in names]


def _engine(run: EngineRun) -> str:
    is_itself = run.answered_by in (None, run.engine)
    return run.engine if is_itself else f"{run.engine} ({run.answered_by})"


def _effort(run: EngineRun) -> str:
    if run.error:
        return "-"
    stats = Stats({key: value for key, value in run.stats.items() if key not in _OWN_COLUMNS})
    return effort(run.answered_by or run.engine, stats)


def _answer(run: EngineRun, task: str) -> str:
    is_decided = run.status == "complete"
    if run.status == "error" or (task == "first" and not is_decided):
        return run.status
    if task == "first":
        return "found" if run.count else "none"
    if task != "optimize":
        count = with_commas(run.count)
        return count if is_decided else f"{count}+ ({run.status})"
    if is_decided:
        return "none" if run.objective is None else str(run.objective)
    best = "?" if run.objective is None else run.objective
    return f"{best}, bound {run.bound} ({run.status})"


def _summary_columns(comparison: Comparison) -> list[Column]:
    """Return the table with a row for each engine; no columns if each ran only once."""
    summary = comparison.summary
    if all(each.runs <= 1 for each in summary):
        return []
    medians = (each.median_seconds for each in summary)
    return [
        Column("Engine", [each.engine for each in summary], is_numeric=False),
        Column("Decided", [f"{each.decided:,} of {each.runs:,}" for each in summary]),
        Column("Total time", [duration(each.total_seconds) for each in summary]),
        Column("Median time", ["-" if time is None else duration(time) for time in medians]),
    ]


def _success_columns(comparison: Comparison) -> list[Column]:
    """Return the table of success rates over seeds; no columns if it would tell nothing."""
    rates = comparison.success
    if not (has_local_search(comparison) or _has_many_seeds(comparison)):
        return []

    def means(heading: str, numbers: Iterable[float | None]) -> Column:
        return Column(heading, ["-" if mean is None else f"{mean:,.1f}" for mean in numbers])

    units = {node_name(each.engine) for each in rates}
    unit = "Moves" if units <= {"moves", "generations", "steps"} else "Nodes"
    columns = [
        Column("Problem", short_names([each.problem for each in rates]), is_numeric=False),
        Column("Engine", [each.engine for each in rates], is_numeric=False),
        Column("Solved", [f"{each.rate:.1%}" for each in rates]),
        Column("95% interval", ["{:.1%} to {:.1%}".format(*each.interval) for each in rates]),
        means(f"{unit} if solved", (each.mean_nodes_solved for each in rates)),
        means("If not", (each.mean_nodes_failed for each in rates)),
    ]
    has_one_problem = len({each.problem for each in rates}) == 1
    return columns[1:] if has_one_problem else columns


def _errors(comparison: Comparison) -> list[str]:
    """Return a line for each different error, which names its problem once."""

    def line(name: str, error: str) -> str:
        is_named = error.startswith(f"{name}: ")
        return one_line(f"Error in {error}" if is_named else f"Error in {name}: {error}")

    return list(dict.fromkeys(line(run.problem, run.error) for run in comparison.runs if run.error))


def _verdict(comparison: Comparison) -> list[str]:
    """Say whether the engines agree, and what else their answers were held against."""
    runs = comparison.runs
    if comparison.agree is False:
        return _disagreement(comparison)
    if comparison.agree is None:
        lines = ["Partial result: not every run finished, so agreement is not established."]
        if comparison.status == "gave_up" and comparison.success:
            lines.append("A local search that gives up proves nothing.")
        if len({run.problem for run in runs}) > 1 or has_local_search(comparison):
            lines.append("Nothing that was checked disagrees.")
        return lines
    line = "One engine ran" if len(comparison.summary) == 1 else _AGREEMENT[comparison.task]
    if comparison.task != "count":
        line += ", and the checker accepts every board"
    line += "."
    small = [run for run in runs if run.n and run.n <= MAX_BRUTE_FORCE and not run.rows]
    # A board that was found needs no brute force to bear it out.
    if any(comparison.task != "first" or not run.count for run in small):
        line += f" Up to n = {MAX_BRUTE_FORCE}, brute force agrees too."
    return [line]


def _disagreement(comparison: Comparison) -> list[str]:
    first, *others = comparison.differences
    headline = "DISAGREEMENT."
    if comparison.task == "list" and first.columns:
        headline += " The smallest board in dispute:"
    lines = [headline, printable(str(first).replace(first.problem, one_line(first.problem), 1))]
    elsewhere = list(
        dict.fromkeys(each.problem for each in others if each.problem != first.problem)
    )
    if elsewhere:
        names = one_line(", ".join(elsewhere[:10]))
        if len(elsewhere) > 10:
            names += ", ..."
        lines.append(f"Also in dispute, {plural(len(elsewhere), 'more problem')}: {names}")
    return lines


def _rows(columns: list[Column]) -> list[list[str]]:
    rows = zip(*(column.cells for column in columns), strict=True)
    return [[one_line(cell) for cell in row] for row in rows]


def _table(columns: list[Column], screen: Screen | None) -> str:
    """Lay a table out for a terminal, or without a screen, at its full width."""
    style = box.SIMPLE_HEAD if screen and not screen.is_ascii else None
    width = screen.width if screen else 10_000
    widths = {c.heading: max(map(cell_len, [c.heading, *c.cells])) for c in columns}
    is_tight = sum(widths.values()) + 2 * (len(columns) - 1) > width
    # Where there is room for it, the effort alone is wrapped, and names stay whole.
    names_fit = sum((widths | {_EFFORT: 10}).values()) + len(columns) <= width
    grid = Table(box=style, pad_edge=False, show_edge=False, collapse_padding=bool(style))
    if is_tight:
        grid.padding = (0, 0) if style else (0, 1, 0, 0)
    for column in columns:
        grid.add_column(
            column.heading,
            justify="right" if column.is_numeric else "left",
            overflow="fold",
            no_wrap=names_fit and column.heading != _EFFORT,
        )
    for row in _rows(columns):
        grid.add_row(*map(Text, row))  # as Text, [red] in a file's name is no markup
    text = io.StringIO()
    Console(file=text, width=width, color_system=None, force_jupyter=False).print(grid)
    return "".join(line.rstrip() + "\n" for line in text.getvalue().splitlines())


def _html_table(columns: list[Column]) -> str:
    def row(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    head = row("th", [column.heading for column in columns])
    body = "".join(row("td", cells) for cells in _rows(columns))
    return f"<table>{head}{body}</table>"


_CSV_COLUMNS = (
    *("n", "engine", "status", "count", "seconds", "first_board_seconds", "nodes", "conflicts"),
    *("problem", "seed", "objective", "bound", "failures", "checks", "answered_by"),
    *("rows", "columns", "error"),
)
_FIGURES = ("count", "seconds", "nodes")


def as_csv(comparison: Comparison) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    columns = list(_CSV_COLUMNS)
    if any("cost" in run.stats for run in comparison.runs):
        columns.append("cost")
    writer.writerow(columns)
    for run in comparison.runs:
        cells = vars(run) | run.stats
        cells["count"] = digits(run.count)
        if run.status == "error":  # a 0 would be averaged in
            cells |= dict.fromkeys(_FIGURES)
        writer.writerow(_as_text_cell(cells.get(column)) for column in columns)
    return text.getvalue()


def _as_text_cell(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(cell, str):
        return cell
    text = one_line(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
