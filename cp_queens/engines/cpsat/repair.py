"""For `explain`: the fewest rules to give up so that a problem has a solution, by CP-SAT."""

from collections.abc import Collection, Generator, Sequence
from contextlib import closing
from typing import TypeAlias

from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr

from cp_queens.engines.cpsat.encoding import CpEncoding
from cp_queens.engines.cpsat.expressions import Literal
from cp_queens.engines.cpsat.parameters import safe_solver
from cp_queens.engines.cpsat.solving import Found, improving
from cp_queens.engines.protocols import Effort
from cp_queens.model.constraints import Cardinality, Holds
from cp_queens.model.model import Model

Improving: TypeAlias = Generator[Found, None, None]  # ever better solutions; the last is the best


def breaking_fewest(
    bare: Model, rules: Sequence[Sequence[Cardinality | Holds]], least: int, effort: Effort
) -> Improving:
    """Yield the codes of boards that break ever fewer rules. This is MaxSAT, with soft rules.

    Args:
        bare: The model without the rules.
        rules: Each rule, as its constraints.
        least: So many are known to have to go.
        effort: Counts the work.
    """
    encoding = CpEncoding(bare)
    kept = []
    for constraints in rules:
        kept.append(encoding.encoder.all_of(_holds(encoding, each) for each in constraints))
    broken = len(kept) - LinearExpr.sum(kept)
    encoding.model.add(broken >= least)
    encoding.model.minimize(broken)
    solver = safe_solver()
    solver.parameters.optimize_with_core = True

    def codes() -> Improving:
        with closing(improving(solver, encoding.model, encoding.queens, effort)) as search:
            for found in search:
                yield [tuple(code) for code in encoding.batch(found).tolist()]

    return codes()


def _holds(encoding: CpEncoding, constraint: Cardinality | Holds) -> Literal:
    """Return a literal that is true only on boards that meet a constraint."""
    if isinstance(constraint, Holds):
        return encoding.encoder.holds(constraint.tree)
    literals = encoding.literals(constraint.literals)
    low, high = constraint.low, constraint.high
    if high == 0:
        return encoding.encoder.all_of(~literal for literal in literals)
    if len(literals) == low == 1:
        return literals[0]
    is_met = encoding.model.new_bool_var("")
    total = LinearExpr.sum(literals)
    encoding.model.add_linear_constraint(total, low, high).only_enforce_if(is_met)
    return is_met


def hitting_sets(size: int, sets: Sequence[Collection[int]], effort: Effort) -> Improving:
    """Yield ever smaller choices from range(size), as 0s and 1s, with a member of each set."""
    model = CpModel()
    chosen: list[IntVar] = [model.new_bool_var("") for _ in range(size)]
    for members in sets:
        model.add_bool_or(chosen[member] for member in members)
    model.minimize(LinearExpr.sum(chosen))
    return improving(safe_solver(), model, chosen, effort)
