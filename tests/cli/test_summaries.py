"""The figures in the summary of a search."""

import pytest

from cp_queens.search.run.run import Stats
from cp_queens.tasks.words import effort


@pytest.mark.parametrize(
    ("engine", "noun"),
    [("cp", "branch"), ("backtrack", "placement"), ("climb", "move"), ("dp", "state")],
)
def test_one_of_anything_is_in_the_singular(engine, noun):
    stats = Stats({"seconds": 1, "nodes": 1, "conflicts": 1, "checks": 1000})
    assert effort(engine, stats) == f"1 {noun}, 1 conflict, 1,000 checks"
