"""The names and functions that an expression may use, for each kind of problem."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import NamedTuple, Protocol, TypeAlias

from cp_queens.errors import InputError
from cp_queens.expressions import board_functions, build
from cp_queens.expressions.context import BoardView, Context, Function, RowLiterals
from cp_queens.expressions.functions import STANDARD
from cp_queens.expressions.named_rules import GRID_RULES, ROW_RULES
from cp_queens.expressions.sequences import Budget, Value, Variables

Name: TypeAlias = Callable[[Context], Value]
"""What a name such as `q` expands to."""


class Language(NamedTuple):
    """The vocabulary of the expressions about one board."""

    board: BoardView
    kinds: Collection[str]  # the kinds of piece that have a name, on this board or not
    names: Mapping[str, Name]
    functions: Mapping[str, Function]
    advice: Mapping[str, str]  # what to say of a name that people try, and that is missing here
    general_advice: str  # what to say of any other unknown name
    by_rows: bool  # whether a variable is a row's column, and not a Boolean

    @property
    def function_names(self) -> list[str]:
        """The names that can be called. The expander itself takes care of `implies`."""
        return [*self.functions, "implies"]

    def context(self, budget: Budget) -> Context:
        """Return the context for one expression, with new variables."""
        if self.by_rows:
            queens = Variables(self.board.columns)
            return Context(self.board, queens, RowLiterals(queens), budget)
        literals = Variables(2)
        return Context(self.board, literals, literals, budget)

    def advice_on(self, name: str) -> str | None:
        """Return what to write for an unknown name such as `knights`, or None for a mere typo."""
        if name in self.advice:
            return self.advice[name]
        if self._selects_pieces(name):
            return f'write it in quotes, as in pieces("{name}")'
        if name in self.kinds:
            return f'write a kind of piece in quotes, as "{name}"'
        for singular in (name.removesuffix("s"), name.removesuffix("es")):
            if self._selects_pieces(singular):
                return f'write pieces("{singular}") for their number'
            if singular in self.kinds:
                return f'add them with --piece {singular}, and pieces("{singular}") is their number'
        return None

    def _selects_pieces(self, selector: str) -> bool:
        try:
            self.board.selected(selector)
        except InputError:
            return False
        return True


class GridView(BoardView, Protocol):
    """What the names `queens` and `army` need of a GridLayout: the groups that they count."""

    @property
    def queen_groups(self) -> list[int]: ...
    @property
    def first_army(self) -> list[int]: ...


_SQUARE_FUNCTIONS: Mapping[str, Function] = {
    "at": Function(board_functions.at, "at(row, column)", selects=True),
    "attacked": Function(board_functions.attacked, "attacked(row, column)", selects=True),
    "attackers": Function(board_functions.attackers, "attackers(row, column)", selects=True),
    "pieces": Function(board_functions.pieces, 'pieces() or pieces("knight")', selects=True),
    "on": Function(board_functions.on, 'on(squares) or on(squares, "knight")', selects=True),
    "row": Function(board_functions.squares_of_row, "row(r)"),
    "column": Function(board_functions.squares_of_column, "column(c)"),
    "lines": Function(board_functions.lines, board_functions.LINES_USAGE, takes_kind=True),
}


def of_rows(board: BoardView, kinds: Collection[str]) -> Language:
    """Return the language of a Problem, in which a variable is the column of a row's queen."""
    names: dict[str, Name] = {
        "q": lambda context: context.q,
        "n": _constant(board.rows),
        "squares": board_functions.all_squares,
    }
    at = _SQUARE_FUNCTIONS["at"]._replace(expand=board_functions.at_in_rows)
    functions = {**STANDARD, **_SQUARE_FUNCTIONS, "at": at, **ROW_RULES}
    advice = dict.fromkeys(
        ("queens", "rows", "columns", "army"),
        "it belongs to problems with any number of queens, as with --queens or a GridProblem",
    )
    general_advice = "the columns are q and the size is n"
    return Language(board, kinds, names, functions, advice, general_advice, by_rows=True)


def of_squares(board: GridView, kinds: Collection[str]) -> Language:
    """Return the language of a GridProblem, in which a variable is a square and a group."""
    names: dict[str, Name] = {
        "queens": partial(board_functions.size_of, board.queen_groups),
        "rows": _constant(board.rows),
        "columns": _constant(board.columns),
        "squares": board_functions.all_squares,
    }
    if board.rows == board.columns:
        names["n"] = _constant(board.rows)
    if board.first_army:
        names["army"] = partial(board_functions.size_of, board.first_army)
    functions = {**STANDARD, **_SQUARE_FUNCTIONS, **GRID_RULES}
    advice = {
        "q": "a row need not have one queen here; write at(row, column)",
        "n": "this board is not square; write rows or columns",
        "army": 'it needs armies; count one colour with pieces("white")',
    }
    for name in ROW_RULES.keys() - GRID_RULES.keys():
        advice[name] = "it needs a problem with one queen in each row"
    general_advice = "write at(row, column), attacked(row, column), queens, rows or columns"
    return Language(board, kinds, names, functions, advice, general_advice, by_rows=False)


def _constant(value: int) -> Name:
    return lambda _: build.constant(value)
