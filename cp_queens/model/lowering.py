"""Lowering: from a problem, as a user states it, to the model that engines search."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from cp_queens.expressions import build
from cp_queens.expressions.tree import Node, conjuncts
from cp_queens.model import grid_rules
from cp_queens.model.constraints import AnyConstraint, Cardinality, ExactlyOne, Holds, exactly
from cp_queens.model.model import Model
from cp_queens.problems.formula import Formula
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.layout import Layout
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import NoQueenOn, OneQueenOn, Rule
from cp_queens.problems.user import UserRule


def lower(problem: AnyProblem) -> Model:
    """Return the model of a problem, just as it is stated and with nothing simplified."""
    layout = problem.layout
    user_rules = problem.user_rules
    closed = list(layout.walls)
    constraints: list[AnyConstraint] = []
    for rule in problem.constraints:
        if isinstance(rule, NoQueenOn):
            closed += rule.squares(layout)
        elif not isinstance(rule, UserRule):
            constraints += constraints_of(rule, layout)
    if isinstance(problem, GridProblem):
        constraints = [
            *grid_rules.of_the_pieces(problem),
            *constraints,
            *grid_rules.quotas(problem),
        ]
    model = Model(
        layout,
        forbidden=frozenset(layout.literals_of(closed)),
        constraints=tuple(each for each in constraints if not _places_a_piece(each)),
        cost=_cost(problem),
        posts=tuple(rule.post for rule in user_rules if rule.has_post),
        python_rules=len(user_rules),
    )
    singles = [each for each in constraints if isinstance(each, ExactlyOne)]
    return with_placed(model, (each.literals[0] for each in singles if _places_a_piece(each)))


def constraints_of(rule: Rule, layout: Layout) -> Iterator[Cardinality | Holds]:
    """Yield the constraints that say what one built-in rule says."""
    name = str(rule)
    if isinstance(rule, Formula):
        for part in conjuncts(rule.tree):
            yield Holds(part, name)
    elif isinstance(rule, OneQueenOn):
        literals = layout.literals_of(rule.squares(layout), layout.selected(rule.group))
        yield exactly(rule.queens, dict.fromkeys(literals), name)
    elif isinstance(rule, NoQueenOn):
        literals = layout.literals_of(rule.squares(layout))
        yield exactly(0, dict.fromkeys(literals), name)
    else:
        raise TypeError(f"{rule} has no shape that engines know")


def with_placed(model: Model, literals: Iterable[int]) -> Model:
    """Return a model that has these pieces placed too.

    A model by rows can hold one placed queen in a row. If two are given, the first is kept and
    its square is forbidden, which leaves no solution just as well.
    """
    placed = tuple(dict.fromkeys([*model.placed, *literals]))
    if not model.by_rows:
        return replace(model, placed=placed)
    first_in_row: dict[int, int] = {}
    crowded = set()
    for literal in placed:
        first = first_in_row.setdefault(literal // model.n, literal)
        if first != literal:
            crowded.add(first)
    return replace(model, placed=tuple(first_in_row.values()), forbidden=model.forbidden | crowded)


def _places_a_piece(constraint: AnyConstraint) -> bool:
    return isinstance(constraint, ExactlyOne) and len(constraint.literals) == 1


def _cost(problem: AnyProblem) -> Node | None:
    if problem.objective is None:
        return None
    return build.weighted_sum([(problem.objective.sign, problem.objective.formula.tree)])
