"""Shapes of model that decide which engine, or which of its settings, does best."""

from cp_queens.expressions.tree import Op
from cp_queens.model.constraints import AtLeastOne, AtMostOne
from cp_queens.model.model import Model
from cp_queens.model.sums import multiplied_out


def is_packing(model: Model) -> bool:
    """Whether groups only compete for squares, under a linear cost: the crowded chessboard."""
    groups = len(model.layout.groups)
    if groups == 1 or not _is_integer_program(model):
        return False
    attacks = [
        clique.literals
        for clique in model.all_of_type(AtMostOne)
        if len({literal // groups for literal in clique.literals}) > 1
    ]
    return bool(attacks) and all(len({each % groups for each in clique}) == 1 for clique in attacks)


def is_mostly_clauses(model: Model) -> bool:
    """Whether a model has one group and a linear cost, and its constraints are mostly clauses.

    A clause here is a cover, or a pair that cannot both be true. To place the most knights is such
    a problem, and so is to dominate the board with the fewest.
    """
    if len(model.layout.groups) > 1 or not _is_integer_program(model):
        return False
    clauses = [c for c in model.counts if isinstance(c, AtLeastOne) or len(c.literals) == 2]
    return 2 * len(clauses) > len(model.counts)


def _is_integer_program(model: Model) -> bool:
    """Whether a model goes by squares, and has only counts and a linear cost."""
    has_only_counts = len(model.counts) == len(model.constraints)
    if model.by_rows or model.cost is None or model.python_rules or not has_only_counts:
        return False
    return all(term.op is Op.VAR for term in multiplied_out((1, model.cost)).factors)


def has_crossing_lines(model: Model) -> bool:
    """Whether some piece rides without limit along more than two directions, as a queen does."""
    return any(sum(not ride.limit for ride in piece.rides) > 2 for piece in model.layout.moves)


def has_regions(model: Model) -> bool:
    """Whether some part of the board, other than a row or a column, holds an exact number."""
    for count in model.counts:
        if count.low == count.high and len(count.literals) < model.layout.size:
            squares = model.squares(count.literals)
            if len({row for row, _ in squares}) > 1 and len({column for _, column in squares}) > 1:
                return True
    return False


def terms_in(model: Model) -> int:
    """Return the number of literals in all the counts, as a measure of a model's size."""
    return sum(len(count.literals) for count in model.counts)
