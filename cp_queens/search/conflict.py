"""Why a problem has no solution: a minimal conflict among its constraints, and a smallest repair.

In the textbooks these are a minimal unsatisfiable subset (MUS) and a minimum correction set. The
conflict is found by deletion. The repair comes from one MaxSAT-like model, in which each constraint
may be broken at a price, or else from implicit hitting sets.
"""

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

_MAX_SOFT_MODEL_SIZE = 64  # rows
_MAX_CASES = 4


class ConflictSearch:
    """Explains a problem. Each finding is stored as soon as it is certain, so a stop loses none."""

    def __init__(self, problem: AnyProblem, run: Run) -> None:
        self._problem = problem
        self._run = run
        self._rules = list(problem.constraints)
        self.satisfiable: bool | None = None
        self.conflict: list[Rule] | None = None
        self.minimal: bool | None = None
        self.repair: list[Rule] | None = None
        self.board: Batch | None = None  # a solution, or else a board that works after the repair
        self.engines: set[str] = set()

    def explain(self) -> None:
        """Find a solution; or if there is none, a conflict and then a repair."""
        self.board = self.solve(self._rules)
        self.satisfiable = self.board is not None
        if self.satisfiable:
            return
        self.conflict = self._rules.copy()
        self.minimal = False
        self._narrow_to_a_clash(self.conflict)
        if not self._rules or self.solve([]) is None:  # the bare board has no solution
            self.conflict = []
            self.minimal = True
            return
        self._shrink(self.conflict)
        self.minimal = True
        self._run.activity = "looking for the smallest repair"
        board = self._best_board(self.conflict)
        self.repair = checker_of(self._problem).broken_rules(board[0])
        self.board = board

    def solve(self, rules: Sequence[Rule]) -> Batch | None:
        """Return one solution of the problem under just these rules, or None if there is none."""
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
        """Return a solution of a conflict less its rules from `start` to `end`, or None.

        Such a solution has to break one of the dropped rules. So if those are a few blocked
        squares, it has a queen on one of them, which makes for much smaller searches.
        """
        dropped = conflict[start:end]
        rest = conflict[:start] + conflict[end:]
        blocks = [rule for rule in dropped if isinstance(rule, Block)]
        if len(blocks) < len(dropped) or len(blocks) > _MAX_CASES:
            return self.solve(rest)
        for block in blocks:
            board = self.solve([*rest, Place(block.row, block.column)])
            if board is not None:
                return board
        return None

    # The conflict

    def _narrow_to_a_clash(self, conflict: list[Rule]) -> None:
        """If placed queens clash, keep only the rules about their rows. That takes no search."""
        model = model_of(self._problem.with_constraints(conflict), self._run, lower)
        rows = {row for row, _ in model.impossible_queens}
        if not rows:
            return
        about_them = [
            rule for rule in conflict if any(row in rows for row, _ in rule.squares(model.layout))
        ]
        if about_them:
            conflict[:] = about_them

    def _shrink(self, conflict: list[Rule]) -> None:
        """Delete rules, in place, for as long as the rest still has no solution.

        Deleting runs of rules, longer after each success, makes short work of a large set around
        a small conflict. A rule that could not go is needed in every subset too.
        """
        self._narrow_to_a_clash(conflict)
        needed = 0  # the rules before this index
        stride = 1
        while needed < len(conflict):
            self._run.activity = f"shrinking the conflict: {needed:,} of {len(conflict):,} needed"
            if self._solve_without(conflict, needed, needed + stride) is None:
                del conflict[needed : needed + stride]
                stride *= 2
            elif stride == 1:
                needed += 1
            else:
                stride = max(1, min(stride, len(conflict) - needed) // 4)

    # The repair

    def _best_board(self, conflict: list[Rule]) -> Batch:
        """Return a board that breaks as few of the rules as any board does."""
        index_of = {rule: index for index, rule in enumerate(self._rules)}
        for rule in conflict:  # if one broken rule is enough, it is one of these
            board = self._solve_without(self._rules, index_of[rule], index_of[rule] + 1)
            if board is not None:
                return board
        with self._run.off_the_clock():
            self._run.call(lambda: import_module("cp_queens.engines.cpsat.repair"))
        self.engines.add("cp")
        if self._problem.layout.rows <= _MAX_SOFT_MODEL_SIZE and not self._problem.user_rules:
            return self._by_soft_model()
        return self._by_hitting_sets(conflict, index_of)

    def _by_soft_model(self) -> Batch:
        """Minimise the number of broken rules in one model. It is known to be at least 2."""
        from cp_queens.engines.cpsat.repair import breaking_fewest

        layout = self._problem.layout
        bare = model_of(self._problem.with_constraints([]), self._run, lower)
        rules = [list(constraints_of(rule, layout)) for rule in self._rules]
        search = self._run.call(lambda: breaking_fewest(bare, rules, 2, Effort()))
        return as_batch(self._optimum(search), layout.width)

    def _by_hitting_sets(self, conflict: list[Rule], index_of: dict[Rule, int]) -> Batch:
        """Drop the fewest rules that take one from each known conflict, until there is a solution.

        While there is none, the rules that are left have a new conflict.
        """
        from cp_queens.engines.cpsat.repair import hitting_sets

        conflicts = []
        while True:
            conflicts.append([index_of[rule] for rule in conflict])
            is_dropped = self._optimum(hitting_sets(len(self._rules), conflicts, Effort()))
            kept = [rule for rule, drop in zip(self._rules, is_dropped, strict=True) if not drop]
            board = self.solve(kept)
            if board is not None:
                return board
            conflict = kept
            self._shrink(conflict)

    def _optimum(self, search: Generator[list[tuple[int, ...]], None, None]) -> tuple[int, ...]:
        """Run a search for ever better solutions to its end, and return the last."""
        found: list[tuple[int, ...]] = []
        self._run.exhaust(search, found.extend)
        return found[-1]
