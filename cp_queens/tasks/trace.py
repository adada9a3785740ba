"""`trace`: a search, node by node."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from cp_queens.display import Displayable, shown_as
from cp_queens.engines import catalog
from cp_queens.engines.catalog import Engine
from cp_queens.engines.textbook import csp
from cp_queens.errors import InputError, one_of, whole_number
from cp_queens.model.lowering import lower
from cp_queens.model.passes import simplified
from cp_queens.observer import Observer
from cp_queens.problems.problem import AnyProblem, Problem, as_problem
from cp_queens.search.query import Query
from cp_queens.search.recording import LocalRun, TraceRun, record, record_local
from cp_queens.search.run.run import Run, Status, checked_observer, checked_seed
from cp_queens.tasks.result import Report, attributes
from cp_queens.tasks.trace_summary import summary

MAX_SIZE = 64
DEFAULT_ENGINES = "scan,csp"
DEFAULT_MAX_NODES = 20_000

_NODE_KEYS = ("id", "parent", "square", "outcome", "removed", "reason")
_WORST_FIRST: tuple[Status, ...] = ("interrupted", "timeout", "gave_up", "limit", "complete")


@dataclass(frozen=True, repr=False)
class Trace(Report, Displayable):
    """The result of `trace`: a run for each engine. A notebook shows it as a page to play."""

    problem: Problem
    runs: list[TraceRun | LocalRun]

    @property
    def n(self) -> int:
        return self.problem.n

    @property
    def status(self) -> Status:
        """It is "complete" only if every run is."""
        return min((run.status for run in self.runs), key=_WORST_FIRST.index)

    def json_keys(self) -> dict[str, object]:
        return {"n": self.n, "status": self.status, "runs": [_run_keys(run) for run in self.runs]}

    def summary_lines(self) -> list[str]:
        return [f"Engine {run.engine}: {summary(run)}" for run in self.runs]

    def advice(self) -> list[str]:
        if any(run.status == "limit" and run.is_out_of_nodes for run in self.runs):
            return ["To see more of the search, raise --max-nodes."]
        return []

    def html(self) -> str:
        """The interactive page, as one file that needs no network."""
        return str(shown_as(self, "page"))

    def svg(self) -> str:
        """The search trees, or a local search's cost over time."""
        return str(shown_as(self, "picture"))

    def __str__(self) -> str:
        return str(shown_as(self, "text"))

    def __repr__(self) -> str:
        return f"<Trace of {self.n} x {self.n}: {', '.join(map(repr, self.runs))}>"


def _run_keys(run: TraceRun | LocalRun) -> dict[str, object]:
    """Return the JSON keys of one engine's run."""
    keys = attributes(run, "engine", "status", "stats")
    keys["solutions"] = [board.columns for board in run.solutions]
    if isinstance(run, LocalRun):
        keys["steps"] = [attributes(step, "board", "cost") for step in run.steps]
    else:
        keys["open_squares"] = run.open_squares
        keys["nodes"] = [attributes(node, *_NODE_KEYS) for node in run.nodes]
    return keys


def trace(
    problem: AnyProblem | int,
    *,
    engines: str | Iterable[str] = DEFAULT_ENGINES,
    limit: int | None = None,
    max_nodes: int = DEFAULT_MAX_NODES,
    order: str | None = None,
    seed: int | None = None,
    time_limit: float | None = None,
    observer: Observer | None = None,
) -> Trace:
    """Record each engine's search, node by node.

    Args:
        problem: A problem, or the size of a classic board, up to n = 64.
        engines: Any of "scan", "counters", "csp" and "backtrack", with any settings; or "all".
            Also the local searches "climb", "anneal", "genetic" and "min-conflicts".
        limit: Stop each engine at this many boards; a local search by default at one.
        max_nodes: Stop each engine after this many nodes.
        order: As for `solve`. "found" lets `backtrack` choose its rows.
        seed: For the `random` orders and the local searches.
        time_limit: Seconds of search, for each engine.
        observer: Hears of progress.

    Returns:
        `n`, `status` and `runs`. A run has `engine`, `status`, `stats`, `solutions` and `nodes`; a
        node has `id`, `parent`, `square`, `outcome`, `removed` and `reason`. A local search
        has `steps` in place of `nodes`, each with `board` and `cost`. `str()` gives the
        log, `svg()` the trees and `html()` the page.

    >>> (run,) = trace(4, engines="csp").runs
    >>> len(run.nodes), run.nodes[1].square, run.nodes[1].reason
    (16, (1, 2), 'row 2 has no square left')
    """
    problem = as_problem(problem)
    if not isinstance(problem, Problem):
        raise InputError(
            "trace needs one queen in each row and column; for pieces or any number of queens, "
            "compare shows each engine's nodes, and solve its positions"
        )
    if problem.n > MAX_SIZE:
        raise InputError(f"trace takes boards up to n = {MAX_SIZE}; use solve or compare")
    chosen = to_trace(engines)
    limit = None if limit is None else whole_number(limit, "the limit", least=1)
    max_nodes = whole_number(max_nodes, "the limit on nodes", least=1)
    order = None if order is None else one_of(order, ("sorted", "found"), "order")
    in_order = order == "sorted" or (order is None and problem.layout.is_sorted_by_default)
    query = Query(
        lower(problem),
        problem=problem,
        in_order=in_order,
        use_symmetry=False,
        seed=checked_seed(seed),
    )
    observer = checked_observer(observer)
    if seed is not None and not any(engine.uses_seed for engine in chosen):
        observer.notice(
            "--seed has no effect on these engines; it varies orders such as csp:value=random."
        )
    if order is not None and all(engine.key != "backtrack" for engine in chosen):
        observer.notice(
            "--order has an effect only on backtrack; for csp, use csp:variable=smallest."
        )
    # A local search takes a rule about one row only as the squares that it comes to.
    local = {e: replace(query, model=simplified(problem)) for e in chosen if e.entry.local_tracer}
    for engine, own_job in local.items():
        engine.need_fit(own_job.model)
    runs: list[TraceRun | LocalRun] = []
    for engine in chosen:
        run = Run(time_limit, observer, f"tracing {engine.name}")
        if engine in local:
            runs.append(record_local(engine, local[engine], limit or 1, max_nodes, run))
        else:
            runs.append(record(engine, query, limit, max_nodes, run))
    return Trace(problem, runs)


TRACEABLE = [key for key, entry in catalog.ENGINES.items() if entry.tracer or entry.local_tracer]


def to_trace(names: str | Iterable[str]) -> list[Engine]:
    """From a list, or from names with commas between them. "all" is each that has a tree."""
    is_list = isinstance(names, Iterable) and not isinstance(names, str)
    engines: list[Engine] = []
    for name in names if is_list else str(names).split(","):
        if str(name).strip().lower() == "all":
            engines += (each for each in map(catalog.engine, TRACEABLE) if each.entry.tracer)
        else:
            if str(name).partition(":")[0].strip().lower() not in catalog.ENGINES:
                one_of(name, [*TRACEABLE, "all"], "engine")  # only these are worth suggesting
            engines.append(catalog.engine(name, "all"))
    if not engines:
        raise InputError("name at least one engine")
    for engine in engines:
        if engine.key not in TRACEABLE:
            raise InputError(f"the {engine.key} engine cannot be traced: {_why_not(engine)}")
    return list(dict.fromkeys(engines))


def _why_not(engine: Engine) -> str:
    if not engine.is_complete:
        return "it is compiled, and has no search tree; the nearest search is min-conflicts"
    orders = "".join(
        f":{key}={value}"
        for key, value in engine.settings.items()
        if value in csp.SETTINGS.get(key, ())
    )
    return (
        "CP-SAT has no hook for its branches or its domains. "
        f"The nearest search that can be traced is csp:propagate=arc{orders}"
    )
