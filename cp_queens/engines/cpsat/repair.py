"""The fewest rules to give up, by CP-SAT."""

from collections.abc import Collection, Generator, Sequence
from contextlib import closing

from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr

from cp_queens.engines.cpsat.encoder import Literal
from cp_queens.engines.cpsat.encoding import Encoding
from cp_queens.engines.cpsat.parameters import safe_solver
from cp_queens.engines.cpsat.solving import Found, improving
from cp_queens.engines.protocols import Effort
from cp_queens.model.constraints import Cardinality, Holds
from cp_queens.model.model import Model

Improving = Generator[Found, None, None]


def breaking_fewest(
    bare: Model, rules: Sequence[Sequence[Cardinality | Holds]], least: int, effort: Effort
) -> Improving:
    """The codes of boards that break ever fewer of some rules, of which `least` must go.

    Each rule is given as its constraints.
    """
    encoding = Encoding(bare)
    kept = [encoding.encoder.all_of(_holds(encoding, each) for each in rule) for rule in rules]
    broken = len(kept) - LinearExpr.sum(kept)
    encoding.model.add(broken >= least)
    encoding.model.minimize(broken)
    solver = safe_solver()
    solver.parameters.optimize_with_core = True

    def codes() -> Improving:
        with closing(improving(solver, encoding.model, encoding.queens, effort)) as search:
            yield from ([*map(tuple, encoding.batch(found).tolist())] for found in search)

    return codes()


def _holds(encoding: Encoding, count: Cardinality | Holds) -> Literal:
    """A literal that is true only on boards that meet a constraint."""
    if isinstance(count, Holds):
        return encoding.encoder.holds(count.tree)
    queens = encoding.literals(count.literals)
    if not count.high:
        return encoding.encoder.all_of(~queen for queen in queens)
    if len(queens) == count.low == 1:
        return queens[0]
    is_kept = encoding.model.new_bool_var("")
    total = LinearExpr.sum(queens)
    encoding.model.add_linear_constraint(total, count.low, count.high).only_enforce_if(is_kept)
    return is_kept


def hitting_sets(size: int, sets: Sequence[Collection[int]], effort: Effort) -> Improving:
    """Ever smaller choices from range(size), as 0s and 1s, that meet every one of the sets."""
    model = CpModel()
    chosen: list[IntVar] = [model.new_bool_var("") for _ in range(size)]
    for members in sets:
        model.add_bool_or(chosen[member] for member in members)
    model.minimize(LinearExpr.sum(chosen))
    return improving(safe_solver(), model, chosen, effort)
