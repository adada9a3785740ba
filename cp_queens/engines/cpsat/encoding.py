"""Our model as a model of CP-SAT. Listing, optimising and repair all start here.

Both are called models. In this folder `model` is CP-SAT's, and `lowered` is ours.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from ortools.sat.python.cp_model import CpModel, Domain, IntVar, LinearExpr

from cp_queens.engines.cpsat.expressions import BooleanEncoder, Encoder, Literal
from cp_queens.engines.cpsat.formulations import FORMULATIONS
from cp_queens.engines.cpsat.relaxation import SquareEncoder
from cp_queens.engines.protocols import Subproblem
from cp_queens.model.constraints import (
    AnyConstraint,
    AtLeastOne,
    AtMostOne,
    AtMostOneSide,
    Between,
    ExactlyOne,
    Holds,
    WeightedSum,
)
from cp_queens.model.model import Model
from cp_queens.problems.board import Batch


class CpEncoding:
    """A CP-SAT `model` with all the constraints, except a user's Python that has no `post`.

    `queens` are its main variables: each row's column, or a Boolean for each square and group.
    """

    def __init__(self, lowered: Model, formulation: str = "alldifferent") -> None:
        self._layout = lowered.layout
        self.encoder = _new_encoder(lowered, formulation)
        self.model = self.encoder.model
        self.queens = self.encoder.queens
        self._fix_literals(self.model, self.queens, lowered.placed, lowered.forbidden)
        for constraint in (*lowered.constraints, *lowered.implied):
            self._add(constraint)
        for post in lowered.posts:
            post(self.model, self.queens)

    def literals(self, literals: Iterable[int]) -> list[Literal]:
        """Return CP-SAT's literals for some of ours."""
        assignments = map(self._layout.assignment, literals)
        return [self.encoder.has_value(variable, value) for variable, value in assignments]

    def batch(self, solutions: Sequence[tuple[int, ...]]) -> Batch:
        """Return some values of `queens` as a batch of boards."""
        return self._layout.batch_of(solutions)

    def model_of(self, subproblem: Subproblem) -> tuple[CpModel, list[IntVar]]:
        """Return a copy of the model, narrowed to a subproblem, and the copy's own `queens`."""
        model = self.model.clone()
        queens = [model.get_int_var_from_proto_index(queen.index) for queen in self.queens]
        true = [*map(self._layout.number, subproblem.placed), *subproblem.true]
        self._fix_literals(model, queens, true, subproblem.false)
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
            case AtMostOneSide(sides):
                is_used = [self.encoder.any_of(self.literals(side)) for side in sides]
                self.model.add_at_most_one(is_used)
            case Holds(tree):
                self.encoder.require(tree)

    def _fix_literals(
        self, model: CpModel, queens: list[IntVar], true: Iterable[int], false: Iterable[int]
    ) -> None:
        """Narrow the domains of `queens` so that some of our literals are true, and some false."""
        for variable, value in map(self._layout.assignment, true):
            _restrict(model, queens[variable], Domain(value, value))
        ruled_out: dict[int, list[int]] = defaultdict(list)
        for variable, value in map(self._layout.assignment, false):
            ruled_out[variable].append(value)
        for variable, values in ruled_out.items():
            _restrict(model, queens[variable], Domain.from_values(values).complement())


def _new_encoder(lowered: Model, formulation: str) -> Encoder:
    """Make a model with just its main variables, and return the encoder that suits them.

    A variable for each row comes with the attacks. Between squares, attacks are constraints.
    """
    if lowered.by_rows:
        board = FORMULATIONS[formulation](lowered.n, lowered.piece)
        if board.squares:
            return SquareEncoder(board.model, board.queens, board.squares)
        return Encoder(board.model, board.queens)
    model = CpModel()
    layout = lowered.layout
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
