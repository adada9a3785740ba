"""The one model in CP-SAT. Listing, optimising and repair all start here."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from ortools.sat.python.cp_model import CpModel, Domain, IntVar, LinearExpr

from cp_queens.engines.cpsat.encoder import BooleanEncoder, Encoder, Literal
from cp_queens.engines.cpsat.formulations import FORMULATIONS
from cp_queens.engines.cpsat.relaxation import SquareEncoder
from cp_queens.engines.protocols import Subproblem
from cp_queens.model.constraints import (
    AnyConstraint,
    AtLeastOne,
    AtMostOne,
    Between,
    ExactlyOne,
    Holds,
    WeightedSum,
)
from cp_queens.model.model import Model
from cp_queens.model.rewriting import sides_as_pairs


class Encoding:
    """All but a user's constraints that have no `post`.

    `queens` are the model's variables: each row's column, or a Boolean for each square.
    """

    def __init__(self, lowered: Model, formulation: str = "alldifferent") -> None:
        self._layout = lowered.layout
        self.batch = self._layout.batch_of
        self.encoder = _variables(lowered, formulation)
        self.model, self.queens = self.encoder.model, self.encoder.queens
        self._narrow(self.model, self.queens, lowered.placed, lowered.forbidden)
        for constraint in sides_as_pairs(lowered.constraints):
            self._add(constraint)
        for post in lowered.posts:
            post(self.model, self.queens)

    def literals(self, literals: Iterable[int]) -> list[Literal]:
        """Return CP-SAT's literals for some of the model's."""
        return [self.encoder.has_value(*self._layout.assignment(each)) for each in literals]

    def model_of(self, subproblem: Subproblem) -> tuple[CpModel, list[IntVar]]:
        """A copy for one search to change, with its own `queens`."""
        model, number = self.model.clone(), self._layout.number
        queens = [model.get_int_var_from_proto_index(queen.index) for queen in self.queens]
        placed = [*map(number, subproblem.placed), *subproblem.true]
        self._narrow(model, queens, placed, subproblem.false)
        return model, queens

    def _add(self, constraint: AnyConstraint) -> None:
        match constraint:
            case AtMostOne(literals):
                self.model.add_at_most_one(self.literals(literals))
            case AtLeastOne(literals):
                self.model.add_bool_or(self.literals(literals))
            case ExactlyOne(literals) | Between(literals, 1, 1):
                self.model.add_exactly_one(self.literals(literals))
            case Between(literals, low, high):
                self.model.add_linear_constraint(LinearExpr.sum(self.literals(literals)), low, high)
            case WeightedSum(literals, weights, low, high):
                total = LinearExpr.weighted_sum(self.literals(literals), weights)
                self.model.add_linear_constraint(total, low, high)
            case Holds(tree):
                self.encoder.require(tree)

    def _narrow(
        self, model: CpModel, queens: list[IntVar], placed: Iterable[int], closed: Iterable[int]
    ) -> None:
        for variable, value in map(self._layout.assignment, placed):
            _restrict(model, queens[variable], Domain(value, value))
        ruled_out: dict[int, list[int]] = defaultdict(list)
        for variable, value in map(self._layout.assignment, closed):
            ruled_out[variable].append(value)
        for variable, values in ruled_out.items():
            _restrict(model, queens[variable], Domain.from_values(values).complement())


def _variables(lowered: Model, formulation: str) -> Encoder:
    """Those of the rows come with their attacks. The attacks among squares are counts."""
    if lowered.by_rows:
        model, queens, squares = FORMULATIONS[formulation](lowered.n, lowered.piece)
        return SquareEncoder(model, queens, squares) if squares else Encoder(model, queens)
    model, layout = CpModel(), lowered.layout
    # In a name, the groups of a square count as so many columns.
    places = product(range(layout.rows), range(layout.columns * len(layout.groups)))
    return BooleanEncoder(model, [model.new_bool_var(f"x{r}_{c}") for r, c in places])


def _restrict(model: CpModel, variable: IntVar, values: Domain) -> None:
    """Narrow a domain. With presolve off, that makes a smaller search than a constraint would."""
    narrowed = variable.domain.intersection_with(values)
    if narrowed.is_empty():
        model.add_bool_or([])  # an empty domain would be an invalid model, not an infeasible one
        return
    domain = model.proto.variables[variable.index].domain
    domain.clear()
    domain.extend(narrowed.flattened_intervals())
