"""Counting the solutions for each value of an expression."""

from collections import Counter

import pytest
from helpers import ENGINES, brute_force, classes, python_value

from cp_queens import GridProblem, IncompleteError, InputError, Problem, count, q


@pytest.mark.parametrize("engine", ["auto", "dp", *ENGINES])
@pytest.mark.parametrize("text", ["q[0] - q[6]", "12 // (q[0] - 2)"])
def test_each_value_in_rising_order_and_then_none(engine, text):
    expected = Counter(python_value(text, board) for board in brute_force(7))
    result = count(Problem(7).maximize("q[1]"), by=text, engine=engine)
    assert result.by == expected
    assert list(result.by) == sorted(expected, key=lambda value: (value is None, value))
    assert result.value == 40


def test_kings_by_their_number():
    """OEIS A193580."""
    by = count(GridProblem(8, pieces=["king"]), by="pieces()").by
    assert list(by) == list(range(17))
    assert (by[0], by[1], by[2], by[16]) == (1, 64, 1806, 281571)


def test_tuples_classes_and_a_cross_check():
    boards = brute_force(7)
    pairs = count(7, by=(q[0], q[1] % 2), engine="dp", cross_check=True)
    assert pairs.by == Counter((board[0], board[1] % 2) for board in boards)
    assert pairs.cross_check.status == "confirmed"
    assert count(7, by="q[0]", unique=True).by == Counter(board[0] for board in classes(boards))


def test_what_is_not_complete_is_not_given_as_such():
    assert count(6).by is None
    with pytest.raises(IncompleteError):
        _ = count(16, by="q[0]", time_limit=0).by


def test_refusals(tmp_path):
    with pytest.raises(InputError, match="by takes an expression"):
        count(6, by=3)
    with pytest.raises(InputError, match="no checkpoint"):
        count(6, by="q[0]", checkpoint=tmp_path / "count.db")
