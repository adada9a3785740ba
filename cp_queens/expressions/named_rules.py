"""The rules that have a name, `symmetric` and `no_three_in_line`, for each kind of variable."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations, product
from math import comb, gcd

from cp_queens.expressions import build
from cp_queens.expressions.board_functions import every_square
from cp_queens.expressions.build import FALSE, ExpressionError
from cp_queens.expressions.context import BoardView, Context, Function, Square
from cp_queens.expressions.sequences import Value, fixed_number
from cp_queens.expressions.tree import Node


def _angle(degrees: Value) -> int:
    angle = fixed_number(degrees, "the angle")
    if angle not in (90, 180):
        raise ExpressionError("write symmetric(180) or symmetric(90)")
    return angle


def symmetric_rows(context: Context, degrees: Value) -> Node:
    """Return the test that a turn leaves the queens where they are.

    Each part is about two rows, which is the form that engines prune best with.
    """
    q, n = context.queens, context.queens.n
    angle = _angle(degrees)
    context.budget.spend(3 * n if angle == 180 else 5 * n * n)
    last = build.constant(n - 1)
    tests = [build.equal(build.add([q[r], q[n - 1 - r]]), last) for r in range((n + 1) // 2)]
    if angle == 90:
        for r, c in product(range(n), repeat=2):
            on_square = build.equal(q[r], build.constant(c))
            on_image = build.equal(q[c], build.constant(n - 1 - r))
            tests.append(build.equal(on_square, on_image))
    return build.all_of(tests)


def symmetric_grid(context: Context, degrees: Value) -> Node:
    """Return the test that a turn takes each piece to one of its own group."""
    board = context.board
    squares = every_square(board)
    if _angle(degrees) == 180:
        images = [(board.rows - 1 - r, board.columns - 1 - c) for r, c in squares]
    elif board.rows == board.columns:
        images = [(c, board.rows - 1 - r) for r, c in squares]
    else:
        raise ExpressionError("symmetric(90) needs a square board")
    moves = zip(board.literals_of(squares), board.literals_of(images), strict=True)
    pairs = {(min(move), max(move)) for move in moves}
    context.budget.spend(len(pairs))
    literals = context.queens
    return build.all_of(build.equal(literals[a], literals[b]) for a, b in sorted(pairs) if a != b)


def no_three_in_line_rows(context: Context) -> Node:
    """Return the test that the triangle of every three queens has an area other than 0."""
    q, n = context.queens, context.queens.n
    context.budget.spend(5 * comb(n, 3))
    tests = []
    for a, b, c in combinations(range(n), 3):
        twice_the_area = build.weighted_sum([(c - b, q[a]), (a - c, q[b]), (b - a, q[c])])
        tests.append(build.unequal(twice_the_area, FALSE))
    return build.all_of(tests)


def no_three_in_line_grid(context: Context) -> Node:
    """Return the test that each straight line, of any slope, has two pieces at most."""
    board = context.board
    context.budget.spend((board.rows * board.columns) ** 2 // 4)
    tests = []
    for line in _straight_lines(board):
        on_it = build.add(context.queens[literal] for literal in board.literals_of(line))
        tests.append(build.at_most(on_it, build.constant(2)))
    return build.all_of(tests)


def _straight_lines(board: BoardView) -> Iterator[list[Square]]:
    """Yield the squares of each straight line that has three or more."""
    squares = every_square(board)
    # A longer step does not fit on the board twice.
    steps_down = range((board.rows + 1) // 2)
    steps_across = range(-board.columns // 2, (board.columns + 1) // 2)
    for down, across in product(steps_down, steps_across):
        if gcd(down, across) != 1 or (down, across) < (0, 0):
            continue  # another step has the same slope
        lines = defaultdict(list)
        for r, c in squares:
            lines[down * c - across * r].append((r, c))
        yield from (line for line in lines.values() if len(line) > 2)


ROW_RULES: Mapping[str, Function] = {
    "no_three_in_line": Function(no_three_in_line_rows, "no_three_in_line()"),
    "symmetric": Function(symmetric_rows, "symmetric(180) or symmetric(90)"),
}
GRID_RULES: Mapping[str, Function] = {
    "no_three_in_line": Function(no_three_in_line_grid, "no_three_in_line()"),
    "symmetric": Function(symmetric_grid, "symmetric(180) or symmetric(90)"),
}
