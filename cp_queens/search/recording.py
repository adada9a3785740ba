"""One engine's steps, kept as a tree; or for a local search, as a list."""

from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Literal, cast

from cp_queens.checker import checker_of
from cp_queens.engines.catalog import Engine
from cp_queens.engines.failures import whole_text
from cp_queens.engines.protocols import Effort, LocalTracer, Root, Step, Tracer, Visit
from cp_queens.errors import DisagreementError
from cp_queens.problems.base import solutions_of
from cp_queens.problems.board import Batch, Board, Square, as_batch, spaced
from cp_queens.search.listing.boards import prepare
from cp_queens.search.query import Query
from cp_queens.search.run.run import Ending, Run, Stats, Status


@dataclass(frozen=True, slots=True)
class TraceNode:
    """A queen is tried on `square`. The first six fields are the JSON; the rest is for showing."""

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

    def __repr__(self) -> str:
        return f"<LocalRun of {self.engine}: {len(self.steps):,} steps, {self.status}>"


def record(engine: Engine, query: Query, limit: int | None, max_nodes: int, run: Run) -> TraceRun:
    return _Recorder(query, limit, max_nodes, run).record(engine)


def record_local(engine: Engine, query: Query, limit: int, max_nodes: int, run: Run) -> LocalRun:
    assert engine.entry.local_tracer
    steps: list[Visit] = []
    reason = None

    def visits(tracer: LocalTracer) -> Generator[Visit, None, None]:
        nonlocal reason
        walk, found = tracer.walk(Effort()), 0
        try:
            while found < limit and len(steps) <= max_nodes:
                yield (visit := next(walk))
                found += visit.is_new_solution
        except StopIteration as end:
            reason = end.value

    with Ending() as ending:
        run.check()
        run.exhaust(visits(prepare(engine, engine.entry.local_tracer, query, run)), steps.append)
    status = ending.status if ending.status != "complete" else "gave_up" if reason else "limit"
    if steps:
        run.add_effort({"nodes": sum(not step.is_start for step in steps), "cost": steps[-1].cost})
    problem = query.problem
    boards = as_batch([step.board for step in steps if step.is_new_solution], query.model.n)
    if not checker_of(problem).accepts(boards).all():
        raise DisagreementError(f"the checker rejects a board from the {engine.key} engine")
    solutions = cast(list[Board], list(solutions_of(problem, boards)))
    return LocalRun(engine.name, status, run.stats(), steps, solutions, reason, len(boards) < limit)


class _Recorder:
    def __init__(self, query: Query, limit: int | None, max_nodes: int, run: Run) -> None:
        self._query, self._limit, self._max_nodes, self._run = query, limit, max_nodes, run
        problem = query.problem
        built_in = [rule for rule in problem.constraints if rule not in problem.user_rules]
        self._checker = checker_of(problem.with_constraints(built_in))
        self._nodes: list[TraceNode] = []
        self._solutions: list[Board] = []
        self._path: list[int] = []
        self._effort: Mapping[str, int] = {}  # as it stood at the last node that is kept
        self._status: Status = "limit"

    def record(self, engine: Engine) -> TraceRun:
        assert engine.entry.tracer
        run, root = self._run, Root([])
        run.found = 0
        with Ending() as ending:
            run.check()
            tracer = prepare(engine, engine.entry.tracer, self._query, run)
            root = run.call(tracer.root)
            run.exhaust(self._steps(tracer), self._keep)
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
            root.checks,
            failure,
            len(self._solutions) != self._limit,
        )

    def _steps(self, tracer: Tracer) -> Generator[tuple[Step, Board | None, Effort], None, None]:
        model, effort = self._query.model, Effort()
        squares: list[Square] = []
        with closing(tracer.steps(effort)) as steps:
            for step in steps:
                if len(self._nodes) == self._max_nodes:
                    return
                squares[step.depth :] = [step.square]
                board = None
                if step.outcome == "solution":
                    board = self._board(model.column_of | dict(squares))
                    if reason := self._refusal(board):
                        step, board = step._replace(outcome="fail", reason=reason), None
                yield step, board, effort
                if len(self._solutions) == self._limit:
                    return
        if not self._nodes and not model.open_rows:  # an engine may make no node of a given queen
            given = self._batch(model.column_of)
            self._solutions += self._boards(given[checker_of(self._query.problem).accepts(given)])
        self._effort, self._status = effort, "complete"

    def _board(self, queens: dict[int, int]) -> Board:
        batch = self._batch(queens)
        if not self._checker.accepts(batch)[0]:
            raise DisagreementError(f"the checker rejects the traced board {spaced(batch[0])}")
        return self._boards(batch)[0]

    def _batch(self, queens: dict[int, int]) -> Batch:
        return as_batch([column for _, column in sorted(queens.items())], self._query.model.n)

    def _boards(self, batch: Batch) -> list[Board]:
        return cast(list[Board], list(solutions_of(self._query.problem, batch)))

    def _refusal(self, board: Board) -> str | None:
        """No engine runs a user's Python, so it is asked here, of each full board."""
        for rule in self._query.problem.user_rules:
            if not rule.holds(board.columns):
                return f"the full board breaks the rule {whole_text(rule)}"
        return None

    def _keep(self, found: tuple[Step, Board | None, Effort]) -> None:
        step, board, effort = found
        number = len(self._nodes)
        self._path[step.depth :] = [number]
        parent = self._path[-2] if step.depth else None
        self._nodes.append(TraceNode(number, parent, checks=effort.get("checks"), **step._asdict()))
        self._solutions += [board] if board else []
        self._effort = dict(effort)
        self._run.found, self._run.done = len(self._solutions), len(self._nodes) / self._max_nodes
