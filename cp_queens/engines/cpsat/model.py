"""The N-Queens model. encoding.py adds other constraints to it, and engine.py tunes its search."""

from collections import deque
from collections.abc import Collection, Sequence

from ortools.sat.python.cp_model import CpModel, CpSolverSolutionCallback, IntVar

from cp_queens.problems.pieces import FALLING, RISING, Ride


def queens_model(
    n: int, lines: Collection[Ride] = (RISING, FALLING)
) -> tuple[CpModel, list[IntVar]]:
    """Return the model of n queens, and its variables. `lines` are the diagonals that attack."""
    model = CpModel()

    # One queen in each row: the variable is her column.
    queens = [model.new_int_var(0, n - 1, f"q{row}") for row in range(n)]

    # No two share a column,
    model.add_all_different(queens)
    # nor a rising diagonal, along which column + row stays the same,
    if RISING in lines:
        model.add_all_different(column + row for row, column in enumerate(queens))
    # nor a falling one, along which column - row does.
    if FALLING in lines:
        model.add_all_different(column - row for row, column in enumerate(queens))

    return model, queens


class Collector(CpSolverSolutionCallback):
    """CP-SAT calls this once for each solution."""

    def __init__(self, queens: Sequence[IntVar]) -> None:
        super().__init__()
        self.queens = queens
        self.boards: deque[tuple[int, ...]] = deque()

    def on_solution_callback(self) -> None:
        self.boards.append(tuple(map(self.value, self.queens)))
