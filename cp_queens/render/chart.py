"""Charts of a comparison: growth with n, success over seeds, or else a cactus plot."""

import io
import math
from itertools import cycle, pairwise
from statistics import median
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from cp_queens.errors import need_extra, one_line
from cp_queens.render.comparison import has_local_search, node_name, short_names
from cp_queens.search.comparing.benchmark import EngineRun
from cp_queens.tasks.compare import Comparison

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

LineStyle: TypeAlias = dict[str, Any]

# Okabe and Ito's colours, which stay apart for colour-blind readers. Neighbours differ in the size
# of their markers or in their dashes, since two engines may do exactly the same work.
_STYLES: list[LineStyle] = [
    {"color": "#0072b2", "marker": "o", "markersize": 6},
    {"color": "#d55e00", "marker": "D", "markersize": 4, "linestyle": "--"},
    {"color": "#56b4e9", "marker": "s", "markersize": 5},
    {"color": "#009e73", "marker": "^", "markersize": 9},
    {"color": "#cc79a7", "marker": "v", "markersize": 5, "linestyle": "--"},
    {"color": "#e69f00", "marker": "P", "markersize": 7},
    {"color": "#000000", "marker": "*", "markersize": 7, "linestyle": "-."},
    {"color": "#888888", "marker": "h", "markersize": 6},
]
_HATCHES = ("", "//", "..", "\\\\", "xx")  # for print in black and white
_TIMED_OUT: LineStyle = {"marker": "x", "linestyle": "", "markersize": 9, "markeredgewidth": 2}
_GOALS = {
    "list": "list every board",
    "count": "count the boards",
    "first": "find a board or prove that there is none",
    "optimize": "prove the optimum",
}


def need_matplotlib() -> None:
    need_extra("--plot", "matplotlib", "Matplotlib", "plot")


class _Series(NamedTuple):
    """What a chart shows of one engine."""

    engine: str
    runs: list[EngineRun]  # without those that ended in an error
    style: LineStyle

    @property
    def label(self) -> str:
        return f"{one_line(self.engine)} ({node_name(self.engine)})"


def chart(comparison: Comparison, kind: str) -> bytes:
    """Return the chart that suits a comparison, as a file of the `kind` "png" or "svg"."""
    from matplotlib.figure import Figure

    figure = Figure(layout="constrained")
    if has_local_search(comparison):
        _success_chart(figure, comparison)
    elif all(run.problem == str(run.n) for run in comparison.runs if not run.error):
        _growth_chart(figure, comparison)
    else:
        _cactus_plot(figure, comparison)
    for axes in figure.axes:
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    _add_legend(figure)
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=120)
    return picture.getvalue()


def _add_legend(figure: "Figure") -> None:
    lines, labels = figure.axes[-1].get_legend_handles_labels()
    letters_in_a_line = int(11 * figure.get_figwidth())
    across = max(1, letters_in_a_line // (max(map(len, labels)) + 8))
    legend = figure.legend(lines, labels, loc="outside lower center", ncols=across, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)  # a $ in a user's text is no formula


def _by_engine(comparison: Comparison) -> list[_Series]:
    series = []
    for summary, style in zip(comparison.summary, cycle(_STYLES), strict=False):
        runs = [run for run in comparison.runs if run.engine == summary.engine and not run.error]
        series.append(_Series(summary.engine, runs, style))
    return series


def _has_seeds(comparison: Comparison) -> bool:
    return len({run.seed for run in comparison.runs}) > 1


def _growth_chart(figure: "Figure", comparison: Comparison) -> None:
    """Draw each engine's time and effort against the size of the board."""
    figure.set_size_inches(10, 4.2)
    titles = {
        "seconds": f"Time to {_GOALS[comparison.task]} (s)",
        "nodes": "Search effort (each engine's own nodes)",
    }
    xlabel = "board size n"
    if _has_seeds(comparison):
        xlabel += " (the median of the seeds)"
    for axes, (measure, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for series in _by_engine(comparison):
            _growth_line(axes, series, measure)
        if any(run.status != "complete" and not run.error for run in comparison.runs):
            axes.plot([], [], color="#444444", label="timed out (a lower bound)", **_TIMED_OUT)
        axes.set(title=title, xlabel=xlabel, yscale="log")
        axes.locator_params("x", integer=True, min_n_ticks=1)


def _growth_line(axes: "Axes", series: _Series, measure: str) -> None:
    """Draw one engine's medians. A size at which a run was cut short gets a cross and dots."""
    runs = series.runs
    colour = series.style["color"]
    sizes = sorted({run.n for run in runs if run.n})
    cut_short = sorted({run.n for run in runs if run.n and run.status != "complete"})
    # A logarithmic axis has no place for 0.
    height = {n: median(run.stats[measure] for run in runs if run.n == n) or 1 for n in sizes}
    finished = [math.nan if n in cut_short else height[n] for n in sizes]
    axes.plot(sizes, finished, label=series.label, **series.style)
    for left, right in pairwise(sizes):
        if left in cut_short or right in cut_short:
            axes.plot([left, right], [height[left], height[right]], linestyle=":", color=colour)
    axes.plot(cut_short, [height[n] for n in cut_short], color=colour, **_TIMED_OUT)


def _success_chart(figure: "Figure", comparison: Comparison) -> None:
    """Draw a bar for each problem and engine: its success rate, and its effort either way."""
    figure.set_size_inches(11, 4.4)
    problems = list(dict.fromkeys(each.problem for each in comparison.success))
    solved, in_successes, in_failures = figure.subplots(1, 3)
    engines = _by_engine(comparison)
    width = 0.8 / len(engines)
    for index, series in enumerate(engines):
        rates = [each for each in comparison.success if each.engine == series.engine]
        places = [problems.index(each.problem) - 0.4 + (index + 0.5) * width for each in rates]
        look = {
            "width": 0.9 * width,
            "color": series.style["color"],
            "edgecolor": "#222222",
            "hatch": _HATCHES[index % len(_HATCHES)],
            "label": series.label,
        }
        errors = [[100 * abs(each.interval[end] - each.rate) for each in rates] for end in (0, 1)]
        solved.bar(places, [100 * each.rate for each in rates], yerr=errors, capsize=3, **look)
        in_successes.bar(places, [each.mean_nodes_solved or 0 for each in rates], **look)
        in_failures.bar(places, [each.mean_nodes_failed or 0 for each in rates], **look)
    solved.set(title="Runs solved (%), with a 95% interval", ylim=(0, 102))
    top = 2 * max(1, *(run.stats.nodes for run in comparison.runs))
    for axes, outcome in ((in_successes, "successes"), (in_failures, "failures")):
        axes.set(title=f"Mean effort in {outcome}", ylim=(0, top))
        axes.set_yscale("symlog", linthresh=1, linscale=0.3)
        axes.yaxis.set_major_formatter("{x:,.0f}")
    names = [f"n = {name}" if name.isdigit() else one_line(name) for name in short_names(problems)]
    rotation = 90 if sum(map(len, names)) > 30 else 0
    for axes in figure.axes:
        axes.set_xticks(range(len(names)), names, parse_math=False, rotation=rotation)
        axes.set_axisbelow(True)


def _cactus_plot(figure: "Figure", comparison: Comparison) -> None:
    """Draw each engine's decided runs, from the quickest: lower and further right is better."""
    figure.set_size_inches(7.5, 4.8)
    axes = figure.subplots()
    total = max(1, *(each.runs for each in comparison.summary))
    gap = max(1, total // 25)  # between markers
    for series in _by_engine(comparison):
        times = sorted(run.stats.seconds for run in series.runs if run.status == "complete")
        label = f"{one_line(series.engine)}: {len(times):,} of {total:,}"
        marked = list(range(len(times) - 1, -1, -gap))  # from the end, so that the last has one
        axes.plot(range(1, len(times) + 1), times, label=label, markevery=marked, **series.style)
    axes.set(
        title=f"Time to {_GOALS[comparison.task]}",
        xlabel="runs decided" if _has_seeds(comparison) else "problems decided",
        ylabel="within this time each (s)",
        yscale="log",
        xlim=(0, total * 1.03),
    )
    axes.locator_params("x", integer=True, min_n_ticks=1)
    axes.yaxis.set_major_formatter("{x:g}")
