"""Finding a minimal conflict among a problem's constraints, and the smallest repair."""

from collections.abc import Generator, Sequence
from importlib import import_module

from cp_queens.checker import checker_of
from cp_queens.engines import auto
from cp_queens.engines.protocols import Effort
from cp_queens.errors import InputError
from cp_queens.model.lowering import constraints_of, lower
from cp_queens.problems.board import Batch, as_batch
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Block, Place, Rule
from cp_queens.search.listing.boards import first_boards
from cp_queens.search.listing.finding import Finder
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import Run, Stopped

_MAX_SOFT_MODEL_SIZE = 64
_MAX_CASES = 4


class ConflictSearch:
    """Each finding is stored as soon as it is certain, so a stop loses none."""

    def __init__(self, problem: AnyProblem, run: Run) -> None:
        self._problem, self._run = problem, run
        self._members = list(problem.constraints)
        self.satisfiable: bool | None = None
        self.conflict: list[Rule] | None = None
        self.minimal: bool | None = None
        self.repair: list[Rule] | None = None
        self.board: Batch | None = None
        self.engines: set[str] = set()

    def explain(self) -> None:
        self.board = self._solve(self._members)
        self.satisfiable = self.board is not None
        if self.satisfiable:
            return
        self.conflict = self._members.copy()
        self.minimal = False
        self.conflict = self._obvious_conflict(self._members) or self.conflict
        if not self._members or self._solve([]) is None:
            self.conflict, self.minimal = [], True
            return
        self._shrink(self.conflict)
        self.minimal = True
        self._run.activity = "looking for the smallest repair"
        board = self._repair(self.conflict)
        self.board, self.repair = board, checker_of(self._problem).broken_rules(board[0])

    def _obvious_conflict(self, rules: Sequence[Rule]) -> list[Rule]:
        """The rules behind a clash among placed queens, which needs no search on any board."""
        model = model_of(self._problem.with_constraints(rules), self._run, lower)
        rows = {row for row, _ in model.impossible_queens}
        if not rows:
            return []
        return [rule for rule in rules if any(row in rows for row, _ in rule.squares(model.layout))]

    def _solve(self, rules: Sequence[Rule]) -> Batch | None:
        problem = self._problem.with_constraints(rules)
        model = model_of(problem, self._run)
        if model.impossible_queens:
            return None
        try:
            engines = auto.to_sample("auto", model)
        except InputError:
            if self.satisfiable is None:
                raise
            raise Stopped("gave_up") from None  # no engine takes this size; keep what is known
        query = Query(model, problem=problem, limit=1)
        finder = Finder(engines, query, 1, may_hand_over=True, split=False)
        try:
            found = list(first_boards(finder.boards(self._run), 1))
        finally:
            self.engines.add(finder.engine.name)
        self._run.done = 0.0
        return found[0] if found else None

    def _solve_without(self, conflict: list[Rule], start: int, end: int) -> Batch | None:
        """A solution of a conflict less a run of its members. It has to break one of those, so if
        they are blocked squares it has a queen on one, which makes for much smaller searches."""
        dropped, rest = conflict[start:end], conflict[:start] + conflict[end:]
        queens = [Place(rule.row, rule.column) for rule in dropped if isinstance(rule, Block)]
        if len(queens) < len(dropped) or len(queens) > _MAX_CASES:
            return self._solve(rest)
        boards = (self._solve([*rest, queen]) for queen in queens)
        return next((board for board in boards if board is not None), None)

    def _shrink(self, conflict: list[Rule]) -> None:
        """Delete members, in place, for as long as the rest still has no solution.

        Deleting runs of members, longer after each success, makes short work of a large set
        around a small conflict. A member that could not go is needed in every subset too.
        """
        conflict[:] = self._obvious_conflict(conflict) or conflict
        needed, stride = 0, 1
        while needed < len(conflict):
            self._run.activity = f"shrinking the conflict: {needed:,} of {len(conflict):,} needed"
            if self._solve_without(conflict, needed, needed + stride) is None:
                del conflict[needed : needed + stride]
                stride *= 2
            elif stride == 1:
                needed += 1
            else:
                stride = max(1, min(stride, len(conflict) - needed) // 4)

    def _repair(self, conflict: list[Rule]) -> Batch:
        """A board that breaks as few members as any. It must break one of every conflict."""
        position = {rule: index for index, rule in enumerate(self._members)}
        for index in (position[member] for member in conflict):
            if (board := self._solve_without(self._members, index, index + 1)) is not None:
                return board
        with self._run.off_the_clock():
            self._run.call(lambda: import_module("cp_queens.engines.cpsat.repair"))
        from cp_queens.engines.cpsat.repair import breaking_fewest, hitting_sets

        self.engines.add("cp")
        layout = self._problem.layout
        if layout.rows <= _MAX_SOFT_MODEL_SIZE and not self._problem.user_rules:
            bare = model_of(self._problem.with_constraints([]), self._run, lower)
            rules = [list(constraints_of(rule, layout)) for rule in self._members]
            search = self._run.call(lambda: breaking_fewest(bare, rules, 2, Effort()))
            return as_batch(self._last(search), layout.width)
        # One model cannot hold this problem. Drop the fewest members that meet all the conflicts
        # known so far; what is left has a solution, or else it has another conflict.
        conflicts = []
        while True:
            conflicts.append([position[rule] for rule in conflict])
            dropped = self._last(hitting_sets(len(position), conflicts, Effort()))
            conflict = [rule for rule, drop in zip(self._members, dropped, strict=True) if not drop]
            if (board := self._solve(conflict)) is not None:
                return board
            self._shrink(conflict)

    def _last(self, search: Generator[list[tuple[int, ...]], None, None]) -> tuple[int, ...]:
        found: list[tuple[int, ...]] = []
        self._run.exhaust(search, found.extend)
        return found[-1]
