"""cpqueens compare 8 --model examples/buggy_post.py finds the bug in this `post`."""

from itertools import pairwise

from cp_queens import Constraint


class ShortSteps(Constraint):
    """Queens in neighbouring rows are at most `reach` columns apart."""

    def __init__(self, reach):
        self.reach = reach

    def holds(self, columns):
        return all(abs(a - b) <= self.reach for a, b in pairwise(columns))

    def post(self, model, queens):
        for a, b in pairwise(queens):
            model.add(a - b <= self.reach)


def constraints(n):
    return [ShortSteps(5)]
