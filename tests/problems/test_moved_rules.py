"""Rules that are taken from one problem and given to another."""

from itertools import permutations

import pytest
from helpers import ENGINES, listed

from cp_queens import GridProblem, InputError, Problem, check

QUARTERS = ["AABB", "AABB", "CCDD", "CCDD"]


@pytest.mark.parametrize(
    "problem", [Problem(4, variant="rooks"), GridProblem(4), GridProblem(4, stars=3)]
)
def test_a_region_of_two_stars_is_refused_where_regions_hold_another_number(problem):
    two_stars = GridProblem(4, stars=2).regions(QUARTERS)
    with pytest.raises(InputError, match=r"region A wants 2 queens.*stars=2"):
        problem.with_constraints(two_stars.constraints)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_rules_of_a_grid_mean_on_rows_what_their_holds_says(engine):
    grid = GridProblem(4).regions(QUARTERS).block(0, 0).exclude_diagonal(0, 3, "falling")
    problem = Problem(4, variant="rooks").with_constraints(grid.constraints)
    every = list(permutations(range(4)))
    expected = [q for q in every if all(rule.holds(q) for rule in problem.constraints)]
    assert expected
    assert sorted(listed(problem, engine=engine)) == expected
    assert [q for q in every if not check(q, problem)] == expected
