"""Records what an engine does, for `trace`: a tree of nodes, or a local search's list of states."""

from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple, cast

from cp_queens.checker import checker_of
from cp_queens.engines.catalog import Engine
from cp_queens.engines.failures import whole_text
from cp_queens.engines.protocols import Effort, LocalTracer, Root, Step, Tracer, Visit
from cp_queens.errors import DisagreementError
from cp_queens.problems.base import solutions_of
from cp_queens.problems.board import Batch, Board, Square, as_batch, spaced
from cp_queens.problems.problem import AnyProblem
from cp_queens.search.listing.boards import prepare
from cp_queens.search.query import Query
from cp_queens.search.run.run import CatchStop, Run, Stats, Status


@dataclass(frozen=True, slots=True)
class TraceNode:
    """A node of the search tree, at which a queen is tried on `square`.

    The first six fields are those of the JSON. The rest are for showing it; see `Step`.
    """

    id: int
    parent: int | None
    square: Square
    outcome: Literal["open", "fail", "solution"]
    removed: list[Square]
    reason: str | None
    depth: int
    culprits: tuple[Square, ...]
    clashes: tuple[tuple[Square, Square], ...]
    counted: tuple[Square, ...]
    note: str | None
    details: str | None  # the end of the `reason`, after a colon
    checks: int | None  # so far, if the engine counts them


@dataclass(frozen=True, repr=False)
class TraceRun:
    """What one engine did. A queen may stand on `open_squares` before the first node."""

    engine: str
    status: Status
    stats: Stats
    nodes: list[TraceNode]
    solutions: list[Board]
    open_squares: list[Square]
    root_checks: int
    root_note: str | None  # which rules removed squares before the first node
    root_failure: str | None  # why there is neither a node nor a solution
    is_out_of_nodes: bool  # which limit it stopped at, if it did

    def __repr__(self) -> str:
        return f"<TraceRun of {self.engine}: {len(self.nodes):,} nodes, {self.status}>"


@dataclass(frozen=True, repr=False)
class LocalRun:
    """What a local search did. The first of its `steps` is its start."""

    engine: str
    status: Status
    stats: Stats
    steps: list[Visit]
    solutions: list[Board]
    reason: str | None  # why it gave up
    is_out_of_nodes: bool

    @property
    def starts(self) -> int:
        return sum(step.is_start for step in self.steps)

    @property
    def successes(self) -> int:
        """How often the search reached cost 0.

        Unlike the `solutions`, this counts a board each time.
        """
        return sum(step.cost == 0 for step in self.steps)

    @property
    def sideways_moves(self) -> int:
        return sum(is_sideways(before, step) for before, step in pairwise(self.steps))

    def __repr__(self) -> str:
        return f"<LocalRun of {self.engine}: {len(self.steps):,} steps, {self.status}>"


def is_sideways(before: Visit, step: Visit) -> bool:
    """Return whether a step of a local search moved one queen, and kept the cost."""
    return step.tried is not None and step.board != before.board and step.cost == before.cost


def record(engine: Engine, query: Query, limit: int | None, max_nodes: int, run: Run) -> TraceRun:
    """Record a tree search, until it ends or has so many solutions or nodes."""
    return _TreeRecorder(query, limit, max_nodes, run).record(engine)


def record_local(engine: Engine, query: Query, limit: int, max_nodes: int, run: Run) -> LocalRun:
    """Record a local search, until it gives up or has so many solutions or moves."""
    assert engine.entry.local_tracer
    steps: list[Visit] = []
    reason = None

    def visits(tracer: LocalTracer) -> Generator[Visit, None, None]:
        nonlocal reason
        walk = tracer.walk(Effort())
        found = 0
        while found < limit and len(steps) <= max_nodes:
            try:
                visit = next(walk)
            except StopIteration as end:  # the walk returns why it gave up
                reason = end.value
                return
            yield visit
            if visit.is_new_solution:
                found += 1

    with CatchStop() as ending:
        run.check()
        tracer = prepare(engine, engine.entry.local_tracer, query, run)
        run.exhaust(visits(tracer), steps.append)
    status = ending.status
    if status == "complete":
        status = "gave_up" if reason else "limit"
    if steps:
        moves = sum(not step.is_start for step in steps)
        run.add_effort({"nodes": moves, "cost": steps[-1].cost})
    found = as_batch([step.board for step in steps if step.is_new_solution], query.model.n)
    if not checker_of(query.problem).accepts(found).all():
        raise DisagreementError(f"the checker rejects a board from the {engine.key} engine")
    solutions = _as_boards(query.problem, found)
    is_out_of_nodes = len(solutions) < limit
    return LocalRun(engine.name, status, run.stats(), steps, solutions, reason, is_out_of_nodes)


def _as_boards(problem: AnyProblem, batch: Batch) -> list[Board]:
    return cast(list[Board], list(solutions_of(problem, batch)))


class _CheckedStep(NamedTuple):
    """An engine's step, after a user's Python has had its say on a full board."""

    step: Step
    solution: Board | None
    effort: Effort


class _TreeRecorder:
    """Turns an engine's steps, each of which has only its depth, into nodes with parents."""

    def __init__(self, query: Query, limit: int | None, max_nodes: int, run: Run) -> None:
        self._query = query
        self._problem = problem = query.problem
        self._limit = limit
        self._max_nodes = max_nodes
        self._run = run
        built_in = [rule for rule in problem.constraints if rule not in problem.user_rules]
        self._built_in_checker = checker_of(problem.with_constraints(built_in))
        self._nodes: list[TraceNode] = []
        self._solutions: list[Board] = []
        self._path: list[int] = []  # the ids from the top of the tree down to the last node
        self._effort: Mapping[str, int] = {}  # as it stood at the last node that is kept
        self._status: Status = "limit"  # until the search has ended by itself

    def record(self, engine: Engine) -> TraceRun:
        assert engine.entry.tracer
        run = self._run
        run.found = 0
        root = Root(open_squares=[])
        with CatchStop() as ending:
            run.check()
            tracer = prepare(engine, engine.entry.tracer, self._query, run)
            root = run.call(tracer.root)
            run.exhaust(self._checked_steps(tracer), self._add_node)
        status = self._status if ending.status == "complete" else ending.status
        run.add_effort(self._effort)
        failure = None
        if status == "complete" and not self._nodes and not self._solutions:
            failure = root.reason or "the constraints cannot all hold"
        return TraceRun(
            engine.name,
            status,
            run.stats(),
            self._nodes,
            self._solutions,
            root.open_squares,
            root_checks=root.checks,
            root_note=root.note,
            root_failure=failure,
            is_out_of_nodes=len(self._solutions) != self._limit,
        )

    def _checked_steps(self, tracer: Tracer) -> Generator[_CheckedStep, None, None]:
        """Yield the engine's steps, up to the limits on nodes and solutions."""
        model = self._query.model
        effort = Effort()
        squares: list[Square] = []  # of the steps from the top of the tree down to this one
        with closing(tracer.steps(effort)) as steps:
            for step in steps:
                if len(self._nodes) == self._max_nodes:
                    return
                squares[step.depth :] = [step.square]
                if step.outcome == "solution":
                    yield self._checked_solution(step, model.column_of | dict(squares), effort)
                else:
                    yield _CheckedStep(step, None, effort)
                if len(self._solutions) == self._limit:
                    return
        if not self._nodes and not model.open_rows:  # an engine may make no node of a given queen
            given = self._batch(model.column_of)
            if checker_of(self._problem).accepts(given)[0]:
                self._solutions += _as_boards(self._problem, given)
        self._effort = effort
        self._status = "complete"

    def _checked_solution(self, step: Step, queens: dict[int, int], effort: Effort) -> _CheckedStep:
        """Verify a full board. No engine runs a user's Python, so that may yet make it fail."""
        batch = self._batch(queens)
        if not self._built_in_checker.accepts(batch)[0]:
            raise DisagreementError(f"the checker rejects the traced board {spaced(batch[0])}")
        (board,) = _as_boards(self._problem, batch)
        for rule in self._problem.user_rules:
            if not rule.holds(board.columns):
                reason = f"the full board breaks the rule {whole_text(rule)}"
                return _CheckedStep(step._replace(outcome="fail", reason=reason), None, effort)
        return _CheckedStep(step, board, effort)

    def _batch(self, queens: dict[int, int]) -> Batch:
        return as_batch([column for _, column in sorted(queens.items())], self._query.model.n)

    def _add_node(self, checked: _CheckedStep) -> None:
        step = checked.step
        number = len(self._nodes)
        parent = self._path[step.depth - 1] if step.depth else None
        self._path[step.depth :] = [number]
        checks = checked.effort.get("checks")
        if step.details:
            step = step._replace(reason=f"{step.reason}: {step.details}")
        self._nodes.append(TraceNode(number, parent, checks=checks, **step._asdict()))
        if checked.solution is not None:
            self._solutions.append(checked.solution)
        self._effort = dict(checked.effort)
        self._run.found = len(self._solutions)
        self._run.done = len(self._nodes) / self._max_nodes
