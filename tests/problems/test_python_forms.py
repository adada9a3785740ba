"""The forms in which Python gives a problem its rules and squares."""

import pytest

from cp_queens import GridProblem, InputError, Problem, optimize, q

RULES = ["q[0] < q[1]", q[2] > 1, len]


def test_rules_may_come_in_a_list_or_from_a_generator():
    problem = Problem(6).require(*RULES)
    assert len(problem.constraints) == 3
    assert Problem(6).require(RULES) == problem
    assert Problem(6).require(RULES[0], (rule for rule in RULES[1:])) == problem
    assert Problem(6).block(0, 0).with_constraints(rule for rule in RULES) == problem
    assert Problem(6).with_constraints(RULES[0]) == Problem(6).require(RULES[0])


@pytest.mark.parametrize("wrong", [[1, 2], [None], {"q[0] < q[1]": False}, b"q[0]"])
def test_a_list_of_other_things_is_refused(wrong):
    with pytest.raises(InputError, match="is not a constraint"):
        Problem(6).require(wrong)


def test_a_square_may_be_a_tuple():
    assert Problem(6).place((0, 1)).block((2, 3)) == Problem(6).place(0, 1).block(2, 3)
    grid = GridProblem(3, pieces=["rook", "king"])
    assert grid.place((0, 1), "rook").wall((1, 1)) == grid.place(0, 1, "rook").wall(1, 1)
    with pytest.raises(InputError, match="a square is a pair"):
        Problem(6).place((0, 1, 2))
    with pytest.raises(InputError, match="off the board"):
        Problem(6).block((0, 6))


def test_the_repr_shows_the_objective():
    assert repr(Problem(6).maximize("q[0]")) == "<Problem 6 x 6 classic; maximize q[0]>"


def test_an_optimum_has_its_first_board():
    assert optimize(4, maximize="q[0]", engine="scan").board.columns == (2, 0, 3, 1)
    assert optimize(4, maximize="1", all=True, engine="scan").board.columns == (1, 3, 0, 2)
    assert optimize(3, maximize="q[0]", engine="scan").board is None
