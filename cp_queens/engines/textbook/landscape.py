"""The states that a local search moves among, and their cost."""

from itertools import combinations
from random import Random
from typing import NamedTuple

from cp_queens.engines.protocols import Move
from cp_queens.model.model import Model


class State(NamedTuple):
    """A board with one queen in each row, in any column, and its cost."""

    board: tuple[int, ...]
    cost: int  # the pairs of queens that attack each other; the textbooks call it h


class Landscape:
    """The states of one model, and the moves between them."""

    def __init__(self, model: Model) -> None:
        n = model.n
        self.rows = range(n)
        # For each row, the columns where its queen may stand. A placed queen has only one.
        self.columns = [[c for c in range(n) if model.allows(row, c)] for row in self.rows]
        # A queen attacks the square that is `down` rows below her and `right` columns to her right
        # if `right in self.reach[down]`. Up and left are negative.
        self.reach: dict[int, set[int]] = {}
        offsets = range(1 - n, n)
        for down in offsets:
            attacked = [right for right in offsets if model.piece.attacks((0, 0), (down, right), n)]
            self.reach[down] = set(attacked)
        self.reach[0] = set()  # no other queen is in her row

    def state(self, board: tuple[int, ...]) -> State:
        """Return a board with its cost."""
        cost = 0
        for (row, column), (other_row, other_column) in combinations(enumerate(board), 2):
            if other_column - column in self.reach[other_row - row]:
                cost += 1
        return State(board, cost)

    def random_state(self, chance: Random) -> State:
        return self.state(tuple(map(chance.choice, self.columns)))

    def attackers(self, state: State, row: int, column: int) -> int:
        """Return how many queens of the other rows attack a square."""
        return len([r for r, c in enumerate(state.board) if column - c in self.reach[row - r]])

    def moves_in(self, state: State, row: int) -> list[Move]:
        """Return the moves of a row's queen that do not raise the cost. To stay is one of them."""
        # The attackers of each column. Attacks beyond the right edge land in the second third of
        # the list, and those beyond the left edge, as negative indexes, in the last.
        attackers = [0] * (3 * len(self.rows))
        for other_row, column in enumerate(state.board):
            for right in self.reach[row - other_row]:
                attackers[column + right] += 1
        now = attackers[state.board[row]]
        columns = [column for column in self.columns[row] if attackers[column] <= now]
        return [Move(state.cost - now + attackers[column], row, column) for column in columns]

    def moves(self, state: State) -> list[Move]:
        """Return every move of one queen to another column that does not raise the cost."""
        moves = []
        for row, column in enumerate(state.board):
            moves += [move for move in self.moves_in(state, row) if move.column != column]
        return moves

    def move(self, state: State, row: int, column: int) -> Move:
        """Return one move with its cost, even if that is higher."""
        change = self.attackers(state, row, column) - self.attackers(state, row, state.board[row])
        return Move(state.cost + change, row, column)

    def after(self, state: State, move: Move) -> State:
        """Return the state that a move leads to."""
        board = list(state.board)
        board[move.row] = move.column
        return State(tuple(board), move.cost)
