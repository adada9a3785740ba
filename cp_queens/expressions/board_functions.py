"""The functions about squares: which there are, what stands on them, and what attacks them.

They are written over literals, and so serve both kinds of problem. A row or a column may depend on
the board, as in `at(q[0], 2)`. The function then has a case for each square that may be meant.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product

from cp_queens.errors import InputError
from cp_queens.expressions import build
from cp_queens.expressions import sequences as seq
from cp_queens.expressions.build import FALSE, TRUE, ExpressionError
from cp_queens.expressions.context import OPEN, Attacks, BoardView, Context, Line, Square
from cp_queens.expressions.sequences import Items, Member, Value, number
from cp_queens.expressions.tree import Node, Op

LINES_USAGE = 'lines("queen") or lines("queen", row, column)'
_LITERALS_PER_TERM = 4  # a literal is a shared node, so it costs less than other terms


def every_square(board: BoardView) -> list[Square]:
    """Return all the squares, walls too, row by row."""
    return list(product(range(board.rows), range(board.columns)))


# What stands on squares, and what attacks them


def at_in_rows(context: Context, r: Value, c: Value, *, selector: str | None = None) -> Node:
    """Return `at(r, c)` as `q[r] == c`, which needs no cases. It is false off the board."""
    _selected(context, selector)  # only to refuse a wrong one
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
        return build.any_of(context.literals[literal] for literal in literals)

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


def on(context: Context, squares: Value, *, selector: str | None = None) -> Node:
    """Return the number of pieces on some squares. A square that is listed twice counts once.

    For constant squares this is a plain sum of literals, which the model turns into a count.
    """
    groups = _selected(context, selector)
    if not isinstance(squares, Items):
        raise _not_squares()
    items = seq.as_list(squares, context.budget)
    mentions = defaultdict(list)  # for each square, the tests that an item of the list means it
    for present, item in items.members:
        for square, is_meant in _candidates(context, *_row_and_column(item)):
            mentions[square].append(build.all_of([present, *is_meant]))
    terms = []
    for square, tests in mentions.items():
        is_listed = build.any_of(tests)
        for literal in context.board.literals_of([square], groups):
            terms.append(build.all_of([is_listed, context.literals[literal]]))
    return build.after(items.computed, build.add(terms))


def _row_and_column(square: Value) -> tuple[Node, Node]:
    if isinstance(square, Items) and square.kind in ("tuple", "list"):
        parts = square.stored("a square")
        match parts:
            case [Member(_, Node() as row), Member(_, Node() as column)]:
                if not seq.is_filtered(parts):
                    return row, column
    raise _not_squares()


def _not_squares() -> ExpressionError:
    return ExpressionError("on() takes a list of squares, as in on([(0, 0), (1, 2)]) or on(row(0))")


def pieces(context: Context, *, selector: str | None = None) -> Node:
    """Return the number of pieces on the board."""
    return size_of(_selected(context, selector), context)


def size_of(groups: Sequence[int], context: Context) -> Node:
    """Return the number of pieces of some groups."""
    if not groups:
        return build.constant(0)
    _need_a_small_board(context)
    literals = context.board.literals_of(every_square(context.board), groups)
    context.budget.spend(len(literals) // _LITERALS_PER_TERM)
    return build.add(context.literals[literal] for literal in literals)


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
    _need_a_small_board(context)
    board = context.board
    row, column = square
    tests = []
    for group in groups:
        attacks = board.attacks_on(row * board.columns + column, group, board.stoppers)
        stoppers = sum(len(way) for ways in attacks.values() for way in ways)
        context.budget.spend((len(attacks) + stoppers) // _LITERALS_PER_TERM)
        tests += attacking(context.literals, attacks)
    return tests


# Lists of squares


def all_squares(context: Context) -> Items:
    """Return every square but the walls, row by row."""
    _need_a_small_board(context)
    return Items("list", _members(context, every_square(context.board)))


def squares_of_row(context: Context, r: Value) -> Items:
    """Return the squares of a row, without the walls. Off the board there are none."""
    wanted = number(r)
    members = []
    for index in _indexes(wanted, context.board.rows):
        its_squares = [(index, other) for other in range(context.board.columns)]
        members += _members(context, its_squares, build.equal(wanted, build.constant(index)))
    return Items("list", members, seq.computed_for(wanted))


def squares_of_column(context: Context, c: Value) -> Items:
    """Return the squares of a column, without the walls. Off the board there are none."""
    wanted = number(c)
    members = []
    for index in _indexes(wanted, context.board.columns):
        its_squares = [(other, index) for other in range(context.board.rows)]
        members += _members(context, its_squares, build.equal(wanted, build.constant(index)))
    return Items("list", members, seq.computed_for(wanted))


def lines(context: Context, *through: Value, kind: str) -> Items:
    """Return the lines along which a kind of piece rides: all, or those through a square."""
    every_line = _lines_of(context, kind)
    if not through:
        return seq.literal("list", (Items("list", _members(context, line)) for line in every_line))
    if len(through) != 2:
        raise ExpressionError(f"wrong arguments; write {LINES_USAGE}")
    r, c = map(number, through)
    is_meant = {square: build.all_of(tests) for square, tests in _candidates(context, r, c)}
    members = []
    for line in every_line:
        if shared := line.keys() & is_meant.keys():
            present = build.any_of(is_meant[square] for square in sorted(shared))
            members.append(Member(present, Items("list", _members(context, line))))
    return Items("list", members, (*seq.computed_for(r), *seq.computed_for(c)))


def _lines_of(context: Context, kind: str) -> list[Line]:
    if kind not in context.lines:
        board = context.board
        context.budget.spend(board.rows * board.columns)
        try:
            numbered = board.lines(kind)
        except InputError as error:
            raise ExpressionError(str(error)) from None
        context.lines[kind] = [
            dict.fromkeys(divmod(square, board.columns) for square in line) for line in numbered
        ]
    return context.lines[kind]


def _members(context: Context, squares: Iterable[Square], present: Node = TRUE) -> list[Member]:
    """Return the squares that are not walls, as the tuples of a list."""
    floor = [square for square in squares if square not in context.board.walls]
    context.budget.spend(len(floor))
    return [Member(present, seq.literal("tuple", map(build.constant, square))) for square in floor]


# Reading the arguments


def _need_a_small_board(context: Context) -> None:
    """Refuse a function that walks over every square, if there are too many even to list."""
    if context.board.rows * context.board.columns > seq.MAX_TERMS:
        raise ExpressionError(f"this needs a board of at most {seq.MAX_TERMS:,} squares")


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
    board = context.board
    for r, c in product(_indexes(row, board.rows), _indexes(column, board.columns)):
        context.budget.spend(1)
        yield (r, c), [build.equal(row, build.constant(r)), build.equal(column, build.constant(c))]


def _indexes(index: Node, length: int) -> range:
    """Return the values from 0 to `length - 1` that a node may have."""
    return range(max(0, index.low), min(length, index.high + 1))
