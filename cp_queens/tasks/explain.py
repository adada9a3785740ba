"""`explain`: why a problem has no solution, and what to give up."""

from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field

from cp_queens.board import Board, boards_of
from cp_queens.constraints.base import Rule
from cp_queens.constraints.squares import Block, Place
from cp_queens.engines.auto import engine_to_solve
from cp_queens.engines.protocol import Job
from cp_queens.parallel.threads import call, exhaust, preload
from cp_queens.problem import Problem, as_problem, revise, shapes_of
from cp_queens.run import Run, Stats, Status, Stopped
from cp_queens.tasks.listing import first_boards, listing
from cp_queens.tasks.searching import local_listing

_MAX_SOFT_MODEL_SIZE = 64
_MAX_CASES = 4


@dataclass(frozen=True)
class Explanation:
    """What is not known, or does not apply, is None.

    `board` is a solution if there is one, and otherwise a board that works after the `repair`.
    `origins` says where in a file each named constraint stands.
    """

    n: int
    status: Status
    satisfiable: bool | None
    conflict: list[str] | None
    minimal: bool | None
    repair: list[str] | None
    board: Board | None
    origins: dict[str, str]
    stats: Stats
    engines: list[str]
    _conflict_rules: list[Rule] = field(repr=False)  # for drawing


def explain(problem: Problem | int, *, time_limit: float | None = None) -> Explanation:
    """A minimal conflict among the constraints, and the fewest of them to drop."""
    run = Run(time_limit, "explaining")
    problem = as_problem(problem)
    inquiry = _Inquiry(problem, run)
    status: Status = "complete"
    try:
        inquiry.pursue()
    except Stopped as stop:
        status = stop.status
    conflict, repair = inquiry.conflict, inquiry.repair
    return Explanation(
        problem.n,
        status,
        inquiry.satisfiable,
        None if conflict is None else list(map(str, conflict)),
        inquiry.minimal,
        None if repair is None else list(map(str, repair)),
        inquiry.board,
        {str(rule): rule.origin for rule in [*(conflict or []), *(repair or [])] if rule.origin},
        run.stats(),
        sorted(inquiry.engines),
        conflict or [],
    )


class _Inquiry:
    """Each finding is stored as soon as it is certain, so a stop loses none."""

    def __init__(self, problem: Problem, run: Run) -> None:
        self._problem, self._run = problem, run
        self._members = list(problem.constraints)
        self.satisfiable: bool | None = None
        self.conflict: list[Rule] | None = None
        self.minimal: bool | None = None
        self.repair: list[Rule] | None = None
        self.board: Board | None = None
        self.engines: set[str] = set()

    def pursue(self) -> None:
        self.board = self._solve(self._members)
        self.satisfiable = self.board is not None
        if self.satisfiable:
            return
        self.conflict, self.minimal = self._members.copy(), False
        if not self._members or not self._solve([]):
            self.conflict, self.minimal = [], True
            return
        self._shrink(self.conflict)
        self.minimal = True
        self._run.activity = "looking for the smallest repair"
        board = self._repair(self.conflict)
        self.board, self.repair = board, [r for r in self._members if not r.holds(board.columns)]

    def _solve(self, rules: Sequence[Rule]) -> Board | None:
        problem = revise(self._problem, constraints=tuple(rules))
        if _obvious_conflict(problem):
            return None
        job = Job(problem, limit=1)
        name = engine_to_solve("auto", problem, few=True, seeded=False, for_show=False)
        self.engines.add(name)
        if name == "local":
            search = local_listing(job, self._run, 1, unique=False, on_handover=self.engines.add)
        else:
            search = listing(name, job, self._run, 1, split=False)
        found = list(first_boards(search, 1))
        self._run.done = 0.0
        return next(boards_of(found[0])) if found else None

    def _solve_without(self, conflict: list[Rule], start: int, end: int) -> Board | None:
        """A solution of a conflict less a run of its members. It has to break one of those, so if
        they are blocked squares it has a queen on one, which makes for much smaller searches."""
        dropped, rest = conflict[start:end], conflict[:start] + conflict[end:]
        queens = [Place(rule.row, rule.column) for rule in dropped if isinstance(rule, Block)]
        if len(queens) < len(dropped) or len(queens) > _MAX_CASES:
            return self._solve(rest)
        return next(filter(None, (self._solve([*rest, queen]) for queen in queens)), None)

    def _shrink(self, conflict: list[Rule]) -> None:
        """Delete members, in place, for as long as the rest still has no solution.

        Deleting runs of members, longer after each success, makes short work of a large set
        around a small conflict. A member that could not go is needed in every subset too.
        """
        conflict[:] = (
            _obvious_conflict(revise(self._problem, constraints=tuple(conflict))) or conflict
        )
        needed, stride = 0, 1
        while needed < len(conflict):
            self._run.activity = f"shrinking the conflict: {needed:,} of {len(conflict):,} needed"
            if not self._solve_without(conflict, needed, needed + stride):
                del conflict[needed : needed + stride]
                stride *= 2
            elif stride == 1:
                needed += 1
            else:
                stride = max(1, min(stride, len(conflict) - needed) // 4)

    def _repair(self, conflict: list[Rule]) -> Board:
        """A board that breaks as few members as any. It must break one of every conflict."""
        position = {rule: index for index, rule in enumerate(self._members)}
        for index in (position[member] for member in conflict):
            if board := self._solve_without(self._members, index, index + 1):
                return board
        preload(self._run, "cp_queens.engines.cpsat.optimizing")
        from cp_queens.engines.cpsat.optimizing import breaking_fewest, hitting_sets

        self.engines.add("cp")
        if self._problem.n <= _MAX_SOFT_MODEL_SIZE and not shapes_of(self._problem).python:
            bare = shapes_of(revise(self._problem, constraints=()))
            search = call(self._run, lambda: breaking_fewest(bare, self._members, 2, Counter()))
            return Board(self._last(search))
        # One model cannot hold this problem. Drop the fewest members that meet all the conflicts
        # known so far; what is left has a solution, or else it has another conflict.
        conflicts = []
        while True:
            conflicts.append([position[rule] for rule in conflict])
            dropped = self._last(hitting_sets(len(position), conflicts, Counter()))
            conflict = [rule for rule, drop in zip(self._members, dropped, strict=True) if not drop]
            if board := self._solve(conflict):
                return board
            self._shrink(conflict)

    def _last(self, search: Generator[list[tuple[int, ...]], None, None]) -> tuple[int, ...]:
        found: list[tuple[int, ...]] = []
        exhaust(self._run, search, found.extend)
        return found[-1]


def _obvious_conflict(problem: Problem) -> list[Rule]:
    """The rules behind a clash among placed queens, which needs no search on any size of board."""
    rows = {row for row, _ in shapes_of(problem).impossible_queens}
    return [
        rule
        for rule in (problem.constraints if rows else ())
        if any(row in rows for row, _ in rule.squares(problem.n))
    ]
