"""The `cp` and `cp-plain` engines: one model, listed with and without tuning."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from cp_queens.engines.cpsat import branching, relaxation
from cp_queens.engines.cpsat.branching import Order
from cp_queens.engines.cpsat.encoding import CpEncoding
from cp_queens.engines.cpsat.expressions import Linear
from cp_queens.engines.cpsat.parameters import Tuning, plain_search, solver_for, worker_settings
from cp_queens.engines.cpsat.refusals import refuse_unsafe_settings
from cp_queens.engines.cpsat.solving import Found, every_solution, first_solution
from cp_queens.engines.cpsat.splitting import splitter_for
from cp_queens.engines.protocols import Batches, Effort, Job, Subproblem
from cp_queens.expressions.tree import Node
from cp_queens.observer import Observer


class CpPlain:
    """Lists the boards in one solve, with CP-SAT's default search unless an order is asked for."""

    def __init__(self, job: Job, observer: Observer) -> None:
        self.job = job
        self._splitter = splitter_for(job)
        self._order = Order() if job.in_order else branching.chosen_order(job)
        self._budgets = self._guiding_budgets()
        default_formulation = "boolean" if self._budgets else "alldifferent"
        self._encoding = CpEncoding(job.model, job.settings.get("model", default_formulation))
        self._follows_post = branching.follows_post(
            self._encoding.model, job, observer, is_sorted=job.in_order
        )
        self._overspending = LinearExpr.sum([self._excess(budget) for budget in self._budgets])

    def _guiding_budgets(self) -> list[Node]:
        """Return the constraints `sum <= limit` that should lead the search to its first board."""
        return []

    def _excess(self, budget: Node) -> Linear:
        spent, limit = map(self._encoding.encoder.defined_value, budget.args)
        return spent - limit

    def is_large(self, subproblem: Subproblem) -> bool:
        return False

    def can_split(self, subproblem: Subproblem) -> bool:
        return self._splitter.can_split(subproblem)

    def split(self, subproblem: Subproblem) -> list[Subproblem]:
        return self._splitter.split(subproblem)

    def boards(self, subproblem: Subproblem, effort: Effort) -> Batches:
        with closing(self._search(subproblem, effort)) as search:
            yield from map(self._encoding.batch, search)

    def _search(self, subproblem: Subproblem, effort: Effort) -> Generator[Found, None, None]:
        model, queens = self._encoding.model_of(subproblem)
        tunings = self._set_up_search(model, queens)
        first: Found = []
        if self._budgets or worker_settings(self.job):
            first = yield from self._first_board(model, queens, tunings, effort)
            if not first:
                return
        solver = solver_for(self.job, *tunings, is_listing=True)
        may_repeat = bool(self.job.model.posts)
        yield from every_solution(solver, model, queens, effort, may_repeat, already_given=first)

    def _first_board(
        self, model: CpModel, queens: list[IntVar], tunings: list[Tuning], effort: Effort
    ) -> Generator[Found, None, Found]:
        """Find one board by means that a listing cannot use, and hint it to the listing.

        Those means are several workers, or an objective that leads to boards within the budgets.
        """
        if self._budgets:
            model.minimize(self._overspending)
            tunings = [relaxation.use_as_guide]
        solver = solver_for(self.job, *tunings)
        found = yield from first_solution(solver, model, queens, effort)
        if found:
            model.clear_objective()
            _hint_solution(model, solver)
        return found

    def _set_up_search(self, model: CpModel, queens: list[IntVar]) -> list[Tuning]:
        """Give the model its search strategy, if any, and return the solver's tunings for it."""
        if self._order:
            branching.set_strategy(model, queens, self._order, self.job)
        if self._order or self._follows_post:
            return [branching.follow_strategy]
        return []


class Cp(CpPlain):
    """Lists the boards in many short solves, each with a fixed order and little else."""

    def _guiding_budgets(self) -> list[Node]:
        if not self._splitter.is_one_hard_search:
            return []
        if self._order or self.job.counting or self.job.model.posts:
            return []
        return relaxation.budgets(self.job.model)

    def is_large(self, subproblem: Subproblem) -> bool:
        # A split decides the first queens, which would overrule an order that the user chose.
        has_users_order = self._follows_post or (self._order and not self.job.in_order)
        if has_users_order or worker_settings(self.job):
            return False
        return self._splitter.is_large(subproblem)

    def _set_up_search(self, model: CpModel, queens: list[IntVar]) -> list[Tuning]:
        if self._order or self._follows_post:
            return [*super()._set_up_search(model, queens), plain_search]
        if self._splitter.is_one_hard_search:
            # Where every part must be full, propagation alone does better than the relaxation.
            return [plain_search] if self._budgets or self.job.model.implied else []
        branching.set_strategy(model, queens, self._splitter.order, self.job)
        return [branching.follow_strategy, plain_search]


def _hint_solution(model: CpModel, solver: CpSolver) -> None:
    """Have the model's next solve start out from the solver's last solution."""
    model.clear_hints()
    for index, value in enumerate(solver.response_proto.solution):
        model.add_hint(model.get_int_var_from_proto_index(index), value)


def load(job: Job, observer: Observer) -> Callable[[Job], Cp]:
    refuse_unsafe_settings(job, is_listing=True)
    return partial(Cp, observer=observer)


def load_plain(job: Job, observer: Observer) -> Callable[[Job], CpPlain]:
    refuse_unsafe_settings(job, is_listing=True)
    if job.in_order:
        observer.remark(
            "cp-plain branches row by row here, so that a limit gives the first boards in "
            "sorted order; --order found keeps CP-SAT's default search."
        )
    return partial(CpPlain, observer=observer)
