"""The functions that ask about squares: what stands on them, and what attacks them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product

from cp_queens.errors import InputError
from cp_queens.expressions import build
from cp_queens.expressions import sequences as seq
from cp_queens.expressions.build import FALSE, ExpressionError
from cp_queens.expressions.context import OPEN, Attacks, BoardView, Context, Square
from cp_queens.expressions.sequences import Value, number
from cp_queens.expressions.tree import Node, Op

_LITERALS_PER_TERM = 4  # a literal is a shared node, so it costs less than other terms


def every_square(board: BoardView) -> list[Square]:
    """Return all the squares, walls too, row by row."""
    return list(product(range(board.rows), range(board.columns)))


def at_in_rows(context: Context, r: Value, c: Value) -> Node:
    """Return `q[r] == c`, which is false if the row is off the board."""
    row, column = number(r), number(c)
    last = context.board.rows - 1
    if row.high < 0 or row.low > last:
        return build.after([row, column], FALSE)
    nearest_row = row
    if row.low < 0:
        nearest_row = build.extreme(Op.MAX, [nearest_row, build.constant(0)])
    if row.high > last:
        nearest_row = build.extreme(Op.MIN, [nearest_row, build.constant(last)])
    queen = number(seq.subscript(context.q, nearest_row, context.budget))
    has_queen = build.equal(queen, column)
    if nearest_row is row:
        return has_queen
    return build.all_of([has_queen, build.equal(row, nearest_row)])


def at(context: Context, r: Value, c: Value, *, selector: str | None = None) -> Node:
    """Return the test that a piece stands on a square."""
    groups = _selected(context, selector)

    def has_piece(square: Square) -> Node:
        literals = context.board.literals_of([square], groups)
        return build.any_of(context.queens[literal] for literal in literals)

    return build.any_of(_cases(context, r, c, has_piece))


def attacked(context: Context, r: Value, c: Value, *, selector: str | None = None) -> Node:
    """Return the test that a piece on another square attacks a square."""
    groups = _selected(context, selector)

    def is_attacked(square: Square) -> Node:
        return build.any_of(_attackers_of(context, square, groups))

    return build.any_of(_cases(context, r, c, is_attacked))


def attackers(context: Context, r: Value, c: Value, *, selector: str | None = None) -> Node:
    """Return the number of pieces on other squares that attack a square."""
    groups = _selected(context, selector)

    def count_attackers(square: Square) -> Node:
        return build.add(_attackers_of(context, square, groups))

    return build.add(_cases(context, r, c, count_attackers))


def pieces(context: Context, *, selector: str | None = None) -> Node:
    """Return the number of pieces on the board."""
    return size_of(_selected(context, selector), context)


def size_of(groups: Sequence[int], context: Context) -> Node:
    """Return the number of pieces of some groups."""
    if not groups:
        return build.constant(0)
    literals = context.board.literals_of(every_square(context.board), groups)
    context.budget.spend(len(literals) // _LITERALS_PER_TERM)
    return build.add(context.queens[literal] for literal in literals)


def attacking(literals: Mapping[int, Node], attacks: Attacks) -> list[Node]:
    """Return, for each piece that could attack, the test that it is there and has a way open."""

    def is_open(way: tuple[int, ...]) -> Node:
        return build.negation(build.any_of(literals[stopper] for stopper in way))

    tests = []
    for attacker, ways in attacks.items():
        if ways == OPEN:
            tests.append(literals[attacker])
        else:
            tests.append(build.all_of([literals[attacker], build.any_of(map(is_open, ways))]))
    return tests


def _attackers_of(context: Context, square: Square, groups: list[int]) -> list[Node]:
    """Return a test for each piece of these groups that could attack a square."""
    board = context.board
    row, column = square
    tests = []
    for group in groups:
        attacks = board.attacks_on(row * board.columns + column, group, board.stoppers)
        stoppers = sum(len(way) for ways in attacks.values() for way in ways)
        context.budget.spend((len(attacks) + stoppers) // _LITERALS_PER_TERM)
        tests += attacking(context.queens, attacks)
    return tests


def _selected(context: Context, selector: str | None) -> list[int]:
    """Return the groups that a colour, a kind or a group's name stands for; for None, all."""
    try:
        return context.board.selected(selector)
    except InputError as error:
        raise ExpressionError(str(error)) from None


def _cases(context: Context, r: Value, c: Value, value_on: Callable[[Square], Node]) -> list[Node]:
    """Return a term for each square that (r, c) may be: its value if it is meant, and else 0.

    Off the board, therefore, all the terms are 0.
    """
    row, column = number(r), number(c)
    cases = [build.after([row, column], FALSE)]
    for square, is_meant in _candidates(context, row, column):
        value = value_on(square)
        if value.is_truth:
            cases.append(build.all_of([*is_meant, value]))
        else:
            cases.append(build.choose(build.all_of(is_meant), value, FALSE))
    return cases


def _candidates(context: Context, row: Node, column: Node) -> Iterator[tuple[Square, list[Node]]]:
    """Yield each square of the board that (row, column) may be, with the tests that it is."""
    rows = range(max(0, row.low), min(context.board.rows, row.high + 1))
    columns = range(max(0, column.low), min(context.board.columns, column.high + 1))
    for r, c in product(rows, columns):
        context.budget.spend(1)
        yield (r, c), [build.equal(row, build.constant(r)), build.equal(column, build.constant(c))]
