"""The pass that recognises the counts and weighted sums that a user writes as expressions.

`sum(at(r, 0) for r in range(n)) <= 1` becomes a clique, and `attacked(2, 3)` a cover. Every engine
then has them in the form that it handles best, and none needs to recognise them itself.
"""

from dataclasses import replace
from math import gcd

from cp_queens.expressions import build
from cp_queens.expressions.tree import Node, Op
from cp_queens.model.constraints import (
    AnyConstraint,
    AtLeastOne,
    AtMostOne,
    Between,
    Holds,
    WeightedSum,
)
from cp_queens.model.model import Model
from cp_queens.model.sums import inequalities, literal_of, negated, weighted_count
from cp_queens.problems.layout import Layout


def linear_expressions_as_counts(model: Model) -> Model:
    """Return the model with each linear expression over squares as a count or a weighted sum."""
    if not model.expressions:
        return model
    constraints: list[AnyConstraint] = []
    for constraint in model.constraints:
        if not isinstance(constraint, Holds):
            constraints.append(constraint)
            continue
        recognised = as_linear(constraint.tree, model.layout)
        if recognised is None:
            constraints.append(constraint)
        else:
            constraints += (replace(each, name=constraint.name) for each in recognised)
    return replace(model, constraints=tuple(constraints))


def as_linear(tree: Node, layout: Layout) -> list[AnyConstraint] | None:
    """Return the constraint that a tree comes to, or no constraint if it always holds.

    Return None if it is not linear in the literals.
    """
    if (cover := _as_cover(tree, layout)) is not None:
        return [cover]
    if (pair := _as_pair(tree, layout)) is not None:
        return [pair]
    said = inequalities(tree) if _has_a_sum(tree) else []
    if not said:
        return None
    total, limit, is_equation = said[0]
    count = weighted_count(total, layout)
    if count is None:
        return None
    high = limit - count.offset
    least = sum(weight for weight in count.weights.values() if weight < 0)
    return _in_lowest_terms(count.weights, high if is_equation else least, high)


def _has_a_sum(test: Node) -> bool:
    """Return whether a comparison is about a sum.

    One between two single squares is left as it is.
    """
    while (inner := negated(test)) is not None:
        test = inner
    return any(side.op is Op.SUM for side in test.args)


def _as_cover(tree: Node, layout: Layout) -> AtLeastOne | None:
    """Recognise `a or b or ...`, where each is a literal."""
    if tree.op is not Op.ANY:
        return None
    literals = []
    waiting = [tree]
    seen = set()
    while waiting:
        node = waiting.pop()
        if node in seen:
            continue
        seen.add(node)
        if node.op is Op.ANY:
            waiting += node.args
        elif (literal := literal_of(node, layout)) is not None:
            literals.append(literal)
        else:
            return None
    return AtLeastOne(tuple(sorted(set(literals))))


def _as_pair(tree: Node, layout: Layout) -> AtMostOne | None:
    """Recognise `not (a and b)` and `not a or not b`, where each is a literal."""
    both = negated(tree)
    if both is not None and both.op is Op.ALL:
        tests: list[Node | None] = list(both.args)
    elif tree.op is Op.ANY:
        tests = [negated(each) for each in tree.args]
    else:
        return None
    literals = {None if test is None else literal_of(test, layout) for test in tests}
    if len(literals) != 2 or None in literals:
        return None
    return AtMostOne(tuple(sorted(each for each in literals if each is not None)))


def _in_lowest_terms(weights: dict[int, int], low: int, high: int) -> list[AnyConstraint]:
    """Return the simplest constraint that keeps a sum of weights from `low` to `high`."""
    if all(weight < 0 for weight in weights.values()):
        weights = {literal: -weight for literal, weight in weights.items()}
        low, high = -high, -low
    divisor = gcd(*weights.values()) or 1
    literals = tuple(sorted(weights))
    factors = tuple(weights[literal] // divisor for literal in literals)
    least = sum(factor for factor in factors if factor < 0)
    most = sum(factor for factor in factors if factor > 0)
    low = max(least, -(-low // divisor))
    high = min(most, high // divisor)
    if low > high:
        return [Holds(build.FALSE)]
    if (low, high) == (least, most):
        return []
    if any(factor != 1 for factor in factors):
        return [WeightedSum(literals, factors, low, high)]
    if (low, high) == (0, 1):
        return [AtMostOne(literals)]
    if (low, high) == (1, most):
        return [AtLeastOne(literals)]
    return [Between(literals, low, high)]
