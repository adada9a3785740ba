"""The names and functions that an expression may use, for each kind of problem."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple, Protocol, TypeAlias

from cp_queens.expressions import board_functions, build
from cp_queens.expressions.context import BoardView, Context, Function
from cp_queens.expressions.functions import STANDARD
from cp_queens.expressions.named_rules import GRID_RULES, ROW_RULES
from cp_queens.expressions.sequences import Value

Name: TypeAlias = Callable[[Context], Value]
"""What a name such as `q` expands to."""


class Language(NamedTuple):
    """The vocabulary of the expressions about one board."""

    board: BoardView
    values: int  # each variable runs from 0 to one less than this
    names: Mapping[str, Name]
    functions: Mapping[str, Function]
    advice: Mapping[str, str]  # what to say of a name that people try, and that is missing here
    general_advice: str  # what to say of any other unknown name

    @property
    def function_names(self) -> list[str]:
        """The names that can be called. The expander itself takes care of `implies`."""
        return [*self.functions, "implies"]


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
}


def of_rows(board: BoardView) -> Language:
    """Return the language of a Problem, in which a variable is the column of a row's queen."""
    names: dict[str, Name] = {"q": lambda context: context.q, "n": _constant(board.rows)}
    at = Function(board_functions.at_in_rows, "at(row, column)")
    functions = {**STANDARD, "at": at, **ROW_RULES}
    advice = dict.fromkeys(
        ("queens", "rows", "columns", "attacked", "attackers", "pieces", "army"),
        "it belongs to problems with any number of queens, as with --queens or a GridProblem",
    )
    general_advice = "the columns are q and the size is n"
    return Language(board, board.rows, names, functions, advice, general_advice)


def of_squares(board: GridView) -> Language:
    """Return the language of a GridProblem, in which a variable is a square and a group."""
    names: dict[str, Name] = {
        "queens": partial(board_functions.size_of, board.queen_groups),
        "rows": _constant(board.rows),
        "columns": _constant(board.columns),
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
    return Language(board, 2, names, functions, advice, general_advice)


def _constant(value: int) -> Name:
    return lambda _: build.constant(value)
