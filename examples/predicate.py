"""cpqueens count 8 --model examples/predicate.py"""

from itertools import pairwise


def short_steps(columns):
    return all(abs(a - b) <= 5 for a, b in pairwise(columns))


def constraints(n):
    return [short_steps]
