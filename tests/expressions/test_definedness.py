from itertools import product

import pytest
from differential.generator import random_expression
from differential.grammar import DATA
from helpers import python_value

from cp_queens import Problem
from cp_queens.expressions.build import MAX_VALUE, TRUE
from cp_queens.expressions.definedness import Definedness
from cp_queens.expressions.evaluate import apply
from cp_queens.expressions.tree import Op, postorder


def tree(text, n=3):
    return Problem(n, data=DATA).require(text).constraints[-1].tree


def strict_value(root, columns):
    """With no short circuits and no negative indexes, as a solver would compute it."""
    values = {}
    for node in postorder(root):
        arguments = [values[argument] for argument in node.args]
        values[node] = columns[node.value] if node.op is Op.VAR else apply(node, arguments)
        assert node.total and values[node] is not None
        assert -MAX_VALUE <= node.low <= values[node] <= node.high <= MAX_VALUE
        assert node.op is not Op.ELEMENT or arguments[0] >= 0
    return values[root]


def assert_means_the_same(text):
    value, defined = Definedness().total(tree(text))
    for columns in product(range(3), repeat=3):
        expected = python_value(text, columns, DATA)
        assert strict_value(defined, columns) == (expected is not None)
        assert strict_value(value, columns) == expected or expected is None


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(100))
def test_the_total_trees_mean_what_python_computes(seed):
    assert_means_the_same(random_expression(seed, 3, depth=3))


@pytest.mark.parametrize(
    "text",
    [
        "w[q[0] * 2**59]",
        "w[-q[0] * 2**59]",
        "w[(q[0] - 1) * 2**60]",
        "2**60 // ((q[0] - 1) * 2**60)",
        "-(2**60) % (-q[0] * 2**59)",
        "q[0] and q[1] > 1 and 1 // (q[0] - 1) and q[2] and 2 // (q[2] - 2)",
    ],
)
def test_corners(text):
    assert_means_the_same(text)


def test_a_total_tree_is_kept_and_shared_nodes_stay_shared():
    safe, rewriter = tree("w[q[0]] // (q[1] + 1) > 0"), Definedness()
    assert rewriter.total(safe) == (safe, TRUE)
    square = rewriter.total(tree("(4 // q[0]) ** 2")).value
    assert square.args[0] is square.args[1]


def test_a_long_chain_of_risks_needs_no_recursion():
    text = "any(k // q[k % 3] == 1500 for k in range(1, 2000))"
    holds = Definedness().holds(tree(text))
    assert [strict_value(holds, q) for q in [(1, 1, 1), (2, 2, 2), (1, 0, 1)]] == [1, 0, 0]
