"""Four ways to state that no two queens attack each other. `model=` chooses one.

Each has a variable for each row's column, which expressions and a user's `post` read.
"""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr

from cp_queens.engines.cpsat.model import queens_model
from cp_queens.problems.pieces import COLUMN, FALLING, RISING, Piece
from cp_queens.problems.walker import Walker


class Formulation(NamedTuple):
    """A CP-SAT model of the board, with each row's column and any Booleans for its squares."""

    model: CpModel
    queens: list[IntVar]
    squares: list[list[IntVar]] | None = None  # a Boolean for each, if the model has them


def alldifferent(n: int, piece: Piece) -> Formulation:
    """Return the AllDifferent model of model.py, with the rides and leaps that a variant adds."""
    model, queens = queens_model(n, piece.crossing_rides)
    for line in piece.crossing_rides:
        if line.wraps:  # the number of a queen's line is not linear in her column, so look it up
            keys = [model.new_int_var(0, n - 1, "") for _ in queens]
            for row, queen in enumerate(queens):
                model.add_element(queen, [line.key(row, c, n) for c in range(n)], keys[row])
            model.add_all_different(keys)
        elif line not in (COLUMN, RISING, FALLING):
            model.add_all_different(line.key(row, queen, n) for row, queen in enumerate(queens))
    for leap in piece.leaps:
        for upper, lower in zip(queens, queens[leap.rows :], strict=False):
            model.add(upper - lower != leap.columns)
            model.add(lower - upper != leap.columns)
    return Formulation(model, queens)


def binary(n: int, piece: Piece) -> Formulation:
    """Return a model with one `!=` for each way in which the queens of two rows could attack."""
    model = CpModel()
    queens = [model.new_int_var(0, n - 1, f"q{row}") for row in range(n)]
    # For each distance down, the distances across at which two queens attack.
    attacking = {
        down: [across for across in range(1 - n, n) if piece.attacks((0, 0), (down, across), n)]
        for down in range(1, n)
    }
    for upper, lower in combinations(range(n), 2):
        for across in attacking[lower - upper]:
            model.add(queens[lower] - queens[upper] != across)
    return Formulation(model, queens)


def boolean(n: int, piece: Piece) -> Formulation:
    """Return a model with a Boolean for each square. The columns only follow from them."""
    model = CpModel()
    queens = [model.new_int_var(0, n - 1, f"q{row}") for row in range(n)]
    squares = [[model.new_bool_var(f"x{r}_{c}") for c in range(n)] for r in range(n)]
    for queen, row in zip(queens, squares, strict=True):
        model.add_exactly_one(row)
        model.add(queen == LinearExpr.weighted_sum(row, range(n)))
        for column, square in enumerate(row):  # so that a domain and its squares shrink together
            model.add(queen == column).only_enforce_if(square)
            model.add(queen != column).only_enforce_if(~square)
    for column in range(n):
        model.add_exactly_one(row[column] for row in squares)
    other_rides = [ride for ride in piece.crossing_rides if ride != COLUMN]
    for clique in Walker(Piece(piece.name, other_rides, piece.leaps), n, n).cliques:
        model.add_at_most_one(squares[square // n][square % n] for square in clique)
    return Formulation(model, queens, squares)


def dual(n: int, piece: Piece) -> Formulation:
    """Return a model that sees the board twice: each row's column, and each column's row."""
    primal = alldifferent(n, piece)
    model, queens = primal.model, primal.queens
    rows = [model.new_int_var(0, n - 1, f"r{column}") for column in range(n)]
    # The channel: queens[r] == c exactly when rows[c] == r.
    model.add_inverse(queens, rows)
    for line in piece.crossing_rides:
        if line != COLUMN and not line.wraps:
            model.add_all_different(line.key(row, column, n) for column, row in enumerate(rows))
    return Formulation(model, queens)


FORMULATIONS: dict[str, Callable[[int, Piece], Formulation]] = {
    "alldifferent": alldifferent,
    "binary": binary,
    "boolean": boolean,
    "dual": dual,
}
