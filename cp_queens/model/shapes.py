"""Shapes of model that decide which engine, or which of its settings, does best."""

from cp_queens.expressions.tree import Op
from cp_queens.model.constraints import AtMostOne
from cp_queens.model.model import Model
from cp_queens.model.sums import multiplied_out


def is_packing(model: Model) -> bool:
    """Whether groups only compete for squares, under a linear cost: the crowded chessboard."""
    groups = len(model.layout.groups)
    has_only_counts = len(model.counts) == len(model.constraints)
    if groups == 1 or model.cost is None or model.python_rules or not has_only_counts:
        return False
    if any(term.op is not Op.VAR for term in multiplied_out((1, model.cost)).factors):
        return False
    attacks = [
        clique.literals
        for clique in model.all_of_type(AtMostOne)
        if len({literal // groups for literal in clique.literals}) > 1
    ]
    return bool(attacks) and all(len({each % groups for each in clique}) == 1 for clique in attacks)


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
