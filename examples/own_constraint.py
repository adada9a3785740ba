"""cpqueens compare 8 --model examples/own_constraint.py"""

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
            model.add(b - a <= self.reach)


def constraints(n):
    return [ShortSteps(5)]
