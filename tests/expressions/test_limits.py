"""Folding and bounds where values reach the limit of 2**60, against Python's own `eval`."""

import random
from itertools import product

import numpy as np
import pytest
from helpers import brute_force, listed, python_value

from cp_queens import InputError, Problem
from cp_queens.checker.values import Evaluator
from cp_queens.expressions.definedness import Definedness
from cp_queens.expressions.evaluate import evaluate
from cp_queens.expressions.tree import postorder

LIMIT = 2**60
CONSTANTS = [sign * size for sign in (1, -1) for size in (LIMIT, LIMIT - 1, LIMIT // 2, 2, 1, 0)]
OPERATORS = ["+", "-", "*", "//", "%", "<", "<=", ">", ">=", "<", ">", "==", "!=", "and", "or"]
LEAVES = ["K", "K", "q[R]", "(K * (q[R] == R))", "(K if q[R] else K)", "[K, K, K][q[R]]"]
SHAPES = [
    *(f"(@ {symbol} @)" for symbol in OPERATORS),
    *("(-@)", "(not @)", "abs(@)", "(@ ** R)", "min(@, @)", "max(@, @)", "(@ if @ else @)"),
    *("(@ < @ <= @)", "([@, @] < [@, @])", "(@ in [@, @])", "[@, @][q[R] * @]", "at(0 + @, @)"),
    *("sorted([@, @])[0]", "all_different([@, @, @])", "len({@, @})", "[@, @].index(@)"),
    *("min(x for x in [@, @] if x > @)", "sum(x for x in [@, @] if x < @)"),
    "sorted((x for x in [@, @] if x < q[R]), reverse=True)[q[R]]",
]


def random_text(chance, depth):
    fillers = {
        "K": lambda: f"({chance.choice(CONSTANTS)})",
        "R": lambda: str(chance.randrange(3)),
        "@": lambda: random_text(chance, chance.randrange(depth)),
    }
    template = chance.choice(SHAPES if depth else LEAVES)
    return "".join(fillers[letter]() if letter in fillers else letter for letter in template)


def accepted_problems(seed, number):
    """Yield so many random texts that stay within the limit, each with its problem."""
    chance = random.Random(seed)
    while number:
        text = random_text(chance, chance.choice([1, 2, 3]))
        try:
            problem = Problem(3, variant="rooks").require(text)
        except InputError as error:
            assert "2**60" in str(error), text
        else:
            number -= 1
            yield text, problem


def test_a_comparison_with_the_lowest_value(cli):
    text = "-1 < -(2**60) * (q[1] == 0)"
    assert sum(board[1] != 0 for board in brute_force(8)) == 84
    assert cli("count", 8, "-c", text, "--cross-check").out == "84\n"


@pytest.mark.parametrize(
    ("seed", "number"), [(0, 200), pytest.param(1, 1500, marks=pytest.mark.slow)]
)
def test_values_and_bounds_at_the_limit(seed, number):
    boards = list(product(range(3), repeat=3))
    for text, problem in accepted_problems(seed, number):
        tree = problem.constraints[0].tree
        expected = [python_value(text, board) for board in boards]
        nodes = postorder(tree)
        assert [evaluate(nodes, board) for board in boards] == expected, text

        assert all(-LIMIT <= node.low <= node.high <= LIMIT for node in nodes), text
        assert all(tree.low <= value <= tree.high for value in expected if value is not None), text
        assert not (tree.total and None in expected), text

        values, is_defined = Evaluator(tree)(np.array(boards))
        assert np.where(is_defined, values, None).tolist() == expected, text
        holds = postorder(Definedness().holds(tree))
        assert [evaluate(holds, board) for board in boards] == list(map(bool, expected)), text


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["backtrack", "cp"])
def test_the_engines_at_the_limit(engine):
    solved = 0
    for text, problem in accepted_problems(2, 200):
        try:
            boards = listed(problem, engine=engine)
        except InputError as error:
            assert engine == "cp" and "backtrack" in str(error), text
        else:
            solved += 1
            assert boards == [q for q in brute_force(3, "rooks") if python_value(text, q)], text
    assert solved > 100
