"""`trace`: a search, node by node."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from cp_queens.display import Displayable, shown_as
from cp_queens.engines import advice, catalog
from cp_queens.engines.catalog import Engine
from cp_queens.errors import InputError, one_line, one_of, shorten, whole_number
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
        """The status of the whole trace, which is "complete" only if that of every run is."""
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


def objective_note(problem: Problem) -> str | None:
    """Say that a trace leaves out the problem's objective, if it has one."""
    if not problem.objective:
        return None
    goal = one_line(shorten(f"{problem.objective.sense} {problem.objective}", 50))
    return f"The objective ({goal}) is left out: a trace looks for any solutions."


def _run_keys(run: TraceRun | LocalRun) -> dict[str, object]:
    """Return the JSON keys of one engine's run."""
    keys = attributes(run, "engine", "status", "stats")
    keys["solutions"] = [board.columns for board in run.solutions]
    if isinstance(run, LocalRun):
        keys |= attributes(run, "starts", "successes", "sideways_moves")
        keys["steps"] = [attributes(step, "board", "cost") for step in run.steps]
    else:
        keys["open_squares"] = run.open_squares
        keys["nodes"] = [attributes(node, *_NODE_KEYS) for node in run.nodes]
    return keys


def trace(
    problem: AnyProblem | int,
    *,
    engines: str | Iterable[str] = catalog.TRACED_BY_DEFAULT,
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
        has `steps` in place of `nodes`, each with `board` and `cost`, and counts its `starts`,
        `successes` and `sideways_moves`. `str()` gives the
        log, `svg()` the trees and `html()` the page.

    >>> (run,) = trace(4, engines="csp").runs
    >>> len(run.nodes), run.nodes[1].square, run.nodes[1].reason
    (16, (1, 2), 'row 2 has no square left')
    """
    problem = _traceable(as_problem(problem))
    chosen = _engines_named(engines)
    if limit is not None:
        limit = whole_number(limit, "the limit", least=1)
    max_nodes = whole_number(max_nodes, "the limit on nodes", least=1)
    in_order = problem.layout.is_sorted_by_default
    if order is not None:
        in_order = one_of(order, ("sorted", "found"), "order") == "sorted"
    seed = checked_seed(seed)
    observer = checked_observer(observer)
    if note := objective_note(problem):
        observer.notice(note)

    # A tree shows the rules as they were stated. A local search takes a rule about one row only
    # as the squares that it comes to, so it gets the simplified model.
    stated = Query(
        lower(problem), problem=problem, in_order=in_order, use_symmetry=False, seed=seed
    )
    simple = stated
    if not all(engine.entry.tracer for engine in chosen):
        simple = replace(stated, model=simplified(problem))
    for engine in chosen:
        advice.need_tracer(engine, simple.model)
    for note in advice.notes_on_a_trace(chosen, has_seed=seed is not None, has_order=bool(order)):
        observer.notice(note)

    runs: list[TraceRun | LocalRun] = []
    for engine in chosen:
        run = Run(time_limit, observer, f"tracing {engine.name}")
        if engine.entry.local_tracer:
            runs.append(record_local(engine, simple, limit or 1, max_nodes, run))
        else:
            runs.append(record(engine, stated, limit, max_nodes, run))
    return Trace(problem, runs)


def traceable_engines() -> list[str]:
    """Return the names of the engines that can be traced."""
    return [engine.key for engine in catalog.every_engine() if advice.can_be_traced(engine)]


def _traceable(problem: AnyProblem) -> Problem:
    """Return the problem, or raise InputError if no search of it can be traced."""
    if not isinstance(problem, Problem):
        raise InputError(
            "trace needs one queen in each row and column; for pieces or any number of queens, "
            "compare shows each engine's nodes, and solve its positions"
        )
    if problem.n > MAX_SIZE:
        raise InputError(f"trace takes boards up to n = {MAX_SIZE}; use solve or compare")
    return problem


def _engines_named(names: str | Iterable[str]) -> list[Engine]:
    """Return each engine once. The name "all" stands for those that have a search tree."""
    engines: list[Engine] = []
    for name in catalog.split_names(names):
        key = str(name).partition(":")[0].strip().lower()
        if str(name).strip().lower() == "all":
            engines += [each for each in catalog.every_engine() if each.entry.tracer]
            continue
        if key not in catalog.ENGINES:
            one_of(name, [*traceable_engines(), "all"], "engine")  # to suggest only these
        engines.append(catalog.engine(name, "all"))
    return list(dict.fromkeys(engines))
