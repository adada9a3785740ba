"""How time and search effort grow with n."""

import io
from importlib.util import find_spec

from cp_queens.engines import catalog
from cp_queens.errors import InputError
from cp_queens.tasks.compare import Comparison

# Okabe and Ito's colours, which stay apart for colour-blind readers; the markers differ too.
_COLOURS = ("#0072b2", "#56b4e9", "#d55e00", "#009e73", "#cc79a7")
_MARKERS = "osD^v"


def need_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise InputError(
            "--plot needs Matplotlib, from the extra 'plot': "
            'run pip install ".[plot]" in the cpqueens source folder'
        )


def growth_chart(comparison: Comparison, kind: str) -> bytes:
    """`kind` is "png" or "svg"."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(10, 4.2), layout="constrained")
    panels = {
        "seconds": "Time to list every board (s)",
        "nodes": "Search effort (each engine's own nodes)",
    }
    for index, (measure, title) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, 2, index)
        for number, engine in enumerate(catalog.COMPLETE):
            runs = [run for run in comparison.runs if run.engine == engine]
            points = [
                (run.n, max(run.stats[measure], 1e-6 if index == 1 else 1), run.status)
                for run in runs
            ]
            whole = [(n, y) for n, y, status in points if status == "complete"]
            cut = [(n, y) for n, y, status in points if status != "complete"]
            colour, label = _COLOURS[number % 5], f"{engine} ({catalog.entry(engine).node})"
            if points:
                axes.plot(
                    *_axes(whole), marker=_MARKERS[number % 5], color=colour, label=label, ms=5
                )
            if cut:
                axes.plot(*_axes([*whole[-1:], *cut]), linestyle=":", color=colour)
                axes.plot(*_axes(cut), "x", color=colour, ms=9, mew=2)
        if any(run.status != "complete" for run in comparison.runs):
            axes.plot([], [], "x", color="#444444", ms=9, mew=2, label="timed out (a lower bound)")
        axes.set(title=title, xlabel="board size n", yscale="log")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=120)
    return picture.getvalue()


def _axes(points: list[tuple[int, float]]) -> tuple[list[int], list[float]]:
    return [n for n, _ in points], [y for _, y in points]
