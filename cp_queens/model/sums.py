"""Reading an expression tree as a sum. Every engine then bounds sums in a way of its own."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from cp_queens.expressions.build import MAX_VALUE
from cp_queens.expressions.evaluate import evaluate
from cp_queens.expressions.tree import Node, Op, postorder, variables_of
from cp_queens.problems.layout import Layout, RowLayout


class LinearSum(NamedTuple):
    """`offset`, plus each term times its factor.

    No term is a sum or a constant. A term whose factor is 0 stays, since it can be undefined.
    """

    factors: dict[Node, int]
    offset: int


class Inequality(NamedTuple):
    """`total <= limit`."""

    total: LinearSum
    limit: int
    is_equation: bool = False  # it is one half of `total == limit`


class WeightedCount(NamedTuple):
    """`offset`, plus the weight of each literal that is true."""

    weights: dict[int, int]
    offset: int


def multiplied_out(*parts: tuple[int, Node]) -> LinearSum:
    """Return the sum of some (factor, tree), with the sums inside the trees opened up."""
    factors: Counter[Node] = Counter()
    for factor, node in parts:
        factors[node] += factor
    terms = {}
    offset = 0
    for node in reversed(postorder(*factors)):  # so a sum comes before its terms
        if node not in factors:
            continue
        if node.op in (Op.SUM, Op.CONSTANT):
            offset += factors[node] * node.value
            for weight, argument in zip(node.weights, node.args, strict=True):
                factors[argument] += factors[node] * weight
        else:
            terms[node] = factors[node]
    return LinearSum(terms, offset)


def inequalities(test: Node) -> list[Inequality]:
    """Return what a comparison says: one inequality, or two for an equation.

    Any other test, `!=` among them, gives an empty list.
    """
    is_true = True
    while (inner := negated(test)) is not None:
        test = inner
        is_true = not is_true
    if test.op not in (Op.AT_MOST, Op.EQUAL, Op.UNEQUAL):
        return []
    left, right = test.args
    if test.op is Op.AT_MOST and is_true:
        return [Inequality(multiplied_out((1, left), (-1, right)), 0)]
    if test.op is Op.AT_MOST:
        return [Inequality(multiplied_out((-1, left), (1, right)), -1)]
    if (test.op is Op.EQUAL) != is_true:
        return []
    return [
        Inequality(multiplied_out((1, left), (-1, right)), 0, is_equation=True),
        Inequality(multiplied_out((-1, left), (1, right)), 0, is_equation=True),
    ]


def negated(test: Node) -> Node | None:
    """Return the `x` of `not x`, where x is true or false; or None for any other tree."""
    if test.op is Op.EQUAL:
        inner, other = test.args
        if other.is_constant and other.value == 0 and inner.is_truth:
            return inner
    return None


def only_variable(term: Node) -> int | None:
    """Return the variable of a term that reads just one, and so can be made a table."""
    variables = variables_of(postorder(term))
    return variables[0] if len(variables) == 1 else None


def table_of(term: Node, values: Iterable[int]) -> list[int | None]:
    """Return the value of a term over one variable for each of its values; None is undefined."""
    nodes = postorder(term)
    (variable,) = variables_of(nodes)
    return [evaluate(nodes, {variable: value}) for value in values]


def literal_of(test: Node, layout: Layout) -> int | None:
    """Return the literal that a test such as `at(2, 3)` stands for, or None for any other tree."""
    if not isinstance(layout, RowLayout):
        return test.value if test.op is Op.VAR else None
    if test.op is not Op.EQUAL:
        return None
    variable, column = sorted(test.args, key=lambda side: side.is_constant)
    if variable.op is Op.VAR and column.is_constant and 0 <= column.value < layout.columns:
        return layout.number((variable.value, column.value))
    return None


def weighted_count(total: LinearSum, layout: Layout) -> WeightedCount | None:
    """Return a sum as a weight on each literal, or None if some term is not about one square."""
    weights: Counter[int] = Counter()
    offset = total.offset
    for term, factor in total.factors.items():
        count = _term_as_count(term, layout)
        if count is None:
            return None
        offset += factor * count.offset
        for literal, weight in count.weights.items():
            weights[literal] += factor * weight
    if sum(map(abs, weights.values())) > MAX_VALUE:  # engines add them in a machine word
        return None
    return WeightedCount({literal: weight for literal, weight in weights.items() if weight}, offset)


def _term_as_count(term: Node, layout: Layout) -> WeightedCount | None:
    if (literal := literal_of(term, layout)) is not None:
        return WeightedCount({literal: 1}, 0)
    if isinstance(layout, RowLayout):
        return None
    nodes = postorder(term)
    literals = variables_of(nodes)
    if len({literal // len(layout.groups) for literal in literals}) != 1:
        return None
    # A square holds one piece at most, so the term has a value for each piece, and one for none.
    empty = dict.fromkeys(literals, 0)
    if_empty = evaluate(nodes, empty)
    weights = {}
    for literal in literals:
        if_taken = evaluate(nodes, empty | {literal: 1})
        if if_empty is None or if_taken is None:
            return None
        weights[literal] = if_taken - if_empty
    return None if if_empty is None else WeightedCount(weights, if_empty)
