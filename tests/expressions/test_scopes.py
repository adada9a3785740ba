"""Loop variables have Python's scopes, even where two loops of a comprehension share one."""

import random
from itertools import product

import pytest
from helpers import python_value

from cp_queens import InputError, Problem

BOARDS = list(product(range(3), repeat=3))


def assert_python_agrees(text):
    formula = Problem(3).require(text).constraints[0]
    assert [formula.value(q) for q in BOARDS] == [python_value(text, q) for q in BOARDS], text


def test_a_generator_sees_the_latest_value(cli):
    text = "sum(y for x in range(2) for y in (x + z for z in range(2)) for x in range(3)) == 21"
    assert python_value(text, []) == 1
    assert cli("count", 4, "-c", text).out == "2\n"


@pytest.mark.parametrize(
    "text",
    [
        "sum(1 for x in range(2) for y in range(2) if x for x in range(3))",
        "sum(x for x in q for y in range(2) for x in [x + 1, x + 5])",
        "sum(x for x in q for x in (x + z for z in range(3)))",
        "sum(x for x in range(3) if q[x] for x in range(x + 1))",
        "sum(1 for _ in range(2) if q[0] for _ in range(3))",
        "sum(x + sum(x for x in range(x)) + x for x in range(4) if q[x % 3])",
    ],
)
def test_a_variable_of_two_loops(text):
    assert_python_agrees(text)


def test_it_is_refused_where_the_board_decides_which_loop_came_last():
    text = "sum(1 for x in range(2) for y in range(2) if q[y] > x for x in range(3))"
    with pytest.raises(InputError, match=r"two loops have the variable x.*rename one"):
        Problem(3).require(text)


def test_random_loops_agree_with_python_or_are_refused():
    chance = random.Random(0)
    sources = ["[V, 2]", "q[:2]", "(V + z for z in [0, 1])", "(z for z in q[1:] if z != V)"]
    filters = ["", "", "", " if V", " if V < q[0]"]
    compared = 0
    for _ in range(150):
        text = "sum(3 * x + y for x, y in [(0, 1), (2, 0)]"
        for _ in range(chance.randint(1, 3)):
            text += f" for V in {chance.choice(sources)}{chance.choice(filters)}"
        text = "".join(chance.choice("xy") if letter == "V" else letter for letter in text) + ")"
        try:
            assert_python_agrees(text)
            compared += 1
        except InputError as error:
            assert "rename one" in str(error)
    assert compared > 60
