"""The `cp` and `cp-plain` engines: one model, listed with and without tuning."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import cached_property, partial
from math import comb

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from cp_queens.engines.cpsat import branching, relaxation
from cp_queens.engines.cpsat.branching import Order
from cp_queens.engines.cpsat.encoding import Encoding
from cp_queens.engines.cpsat.parameters import (
    Tuning,
    clauses_alone,
    has_several_workers,
    need_safe_settings,
    solver_for,
)
from cp_queens.engines.cpsat.solving import Found, every_solution, first_solution
from cp_queens.engines.protocols import (
    Batches,
    Effort,
    Job,
    RowSplitter,
    Subproblem,
    split_on_first_piece,
)
from cp_queens.expressions.tree import Node
from cp_queens.observer import Observer

# How `cp` cuts a listing into short solves, and where it does better not to.
#
# Where the difficulty is to find a board at all, CP-SAT's own search is best, and one solve learns
# more than many.

_SPLIT_ROWS = range(9, 17)  # fewer need no splitting, and more are one hard search
_SPLIT_CHOICES = range(10**5, 10**11)  # the same, in ways to choose the squares of a position


class RowSubproblems(RowSplitter):
    order = Order(variable="smallest")

    @property
    def is_one_hard_search(self) -> bool:
        return self.model.open_rows > max(_SPLIT_ROWS)

    def is_large(self, subproblem: Subproblem) -> bool:
        return (
            not self.is_one_hard_search
            and self.open_rows(subproblem) in _SPLIT_ROWS
            and subproblem.share > 1 / 20
        )


class SquareSubproblems:
    """Splits once, on the first queen that is not given, which keeps the sorted order."""

    order = Order()

    def __init__(self, job: Job) -> None:
        model, layout = job.model, job.model.layout
        self._open = sorted({*range(layout.literals)} - {*model.placed, *model.forbidden})
        self._to_place = max(0, layout.fewest_queens - len(model.placed))
        self._choices = comb(len(self._open), self._to_place)
        has_needs = any(c.low > 0 and len(c.literals) < layout.literals for c in model.counts)
        self.is_one_hard_search = has_needs or self._choices >= _SPLIT_CHOICES.stop

    def is_large(self, subproblem: Subproblem) -> bool:
        return (
            not self.is_one_hard_search
            and self._choices in _SPLIT_CHOICES
            and self.can_split(subproblem)
        )

    def can_split(self, subproblem: Subproblem) -> bool:
        return self._to_place > 0 and subproblem == Subproblem()

    def split(self, subproblem: Subproblem) -> list[Subproblem]:
        return split_on_first_piece(self._open, self._to_place)


class CpPlain:
    """One solve with CP-SAT's default search."""

    def __init__(self, job: Job, observer: Observer) -> None:
        self.job, self._splitter = (
            job,
            (RowSubproblems if job.model.by_rows else SquareSubproblems)(job),
        )
        self.can_split, self.split = self._splitter.can_split, self._splitter.split
        self._order = Order() if self.job.in_order else branching.chosen_order(job)
        formulation = "boolean" if self._budgets else "alldifferent"
        self._encoding = Encoding(job.model, job.settings.get("model", formulation))
        self._follows_post = branching.follows_post(
            self._encoding.model, job, observer, is_sorted=self.job.in_order
        )
        sides = [[*map(self._encoding.encoder.defined_value, each.args)] for each in self._budgets]
        self._spending = LinearExpr.sum([spent - limit for spent, limit in sides])

    @cached_property
    def _budgets(self) -> list[Node]:
        return []

    def is_large(self, subproblem: Subproblem) -> bool:
        return False

    def boards(self, subproblem: Subproblem, effort: Effort) -> Batches:
        with closing(self._search(subproblem, effort)) as search:
            yield from map(self._encoding.batch, search)

    def _search(self, subproblem: Subproblem, effort: Effort) -> Generator[Found, None, None]:
        model, queens = self._encoding.model_of(subproblem)
        tunings = self._tune(model, queens)
        given: Found = []
        if self._budgets or has_several_workers(self.job):
            given = yield from self._first(model, queens, tunings, effort)
            if not given:
                return
        solver = solver_for(self.job, *tunings, is_listing=True)
        may_repeat = bool(self.job.model.posts)
        yield from every_solution(solver, model, queens, effort, may_repeat, given)

    def _first(
        self, model: CpModel, queens: list[IntVar], tunings: list[Tuning], effort: Effort
    ) -> Generator[Found, None, Found]:
        """One board, by means that a listing cannot use: several workers, or an objective that
        leads the search to boards within the budgets. The listing then starts out from it."""
        if self._budgets:
            model.minimize(self._spending)
            tunings = [relaxation.use_as_guide]
        solver = solver_for(self.job, *tunings)
        found = yield from first_solution(solver, model, queens, effort)
        if found:
            model.clear_objective()
            _hint_solution(model, solver)
        return found

    def _tune(self, model: CpModel, queens: list[IntVar]) -> list[Tuning]:
        if self._order:
            branching.set_strategy(model, queens, self._order, self.job)
        return [branching.follow_strategy] if self._order or self._follows_post else []


class Cp(CpPlain):
    """Many short solves, which keep the clause database small and can share the cores."""

    @cached_property
    def _budgets(self) -> list[Node]:
        is_free = self._splitter.is_one_hard_search and not self._order and not self.job.counting
        return relaxation.budgets(self.job.model) if is_free and not self.job.model.posts else []

    def is_large(self, subproblem: Subproblem) -> bool:
        """A split decides the first queens, which would overrule an order that the user chose."""
        is_users = self._follows_post or (self._order and not self.job.in_order)
        is_one_solve = is_users or has_several_workers(self.job)
        return not is_one_solve and self._splitter.is_large(subproblem)

    def _tune(self, model: CpModel, queens: list[IntVar]) -> list[Tuning]:
        if self._order or self._follows_post:
            return [*super()._tune(model, queens), clauses_alone]
        if self._splitter.is_one_hard_search:
            return [clauses_alone] if self._budgets else []
        branching.set_strategy(model, queens, self._splitter.order, self.job)
        return [branching.follow_strategy, clauses_alone]


def _hint_solution(model: CpModel, solver: CpSolver) -> None:
    model.clear_hints()
    for index, value in enumerate(solver.response_proto.solution):
        model.add_hint(model.get_int_var_from_proto_index(index), value)


def load(job: Job, observer: Observer) -> Callable[[Job], Cp]:
    need_safe_settings(job, is_listing=True)
    return partial(Cp, observer=observer)


def load_plain(job: Job, observer: Observer) -> Callable[[Job], CpPlain]:
    need_safe_settings(job, is_listing=True)
    if job.in_order:
        observer.remark(
            "cp-plain branches row by row here, so that a limit gives the first boards in "
            "sorted order; --order found keeps CP-SAT's default search."
        )
    return partial(CpPlain, observer=observer)
