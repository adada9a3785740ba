"""The pass that gives a grid a variable for each row, if its solutions are permutations.

n queens at peace on n x n squares stand one in each row and column, and so do the stars of a puzzle
with one star. The engines that go by rows are then many times quicker.
"""

from collections import Counter
from dataclasses import replace

from cp_queens.expressions.tree import Node, Op, postorder
from cp_queens.model.constraints import (
    AnyConstraint,
    AtLeastOne,
    AtMostOne,
    Between,
    ExactlyOne,
    Holds,
)
from cp_queens.model.lowering import with_placed
from cp_queens.model.model import Model
from cp_queens.model.rewriting import TreeWriter
from cp_queens.problems.grid_layout import GridLayout
from cp_queens.problems.layout import RowLayout
from cp_queens.problems.pieces import Piece, as_variant


def permutations_by_rows(model: Model) -> Model:
    """Return the same model with a variable for each row, or unchanged if it cannot have one."""
    layout = model.layout
    if not isinstance(layout, GridLayout) or model.posts:  # a post is written for the squares
        return model
    piece = _variant_of(model, layout)
    if piece is None:
        return model
    rows = RowLayout(layout.rows, piece)
    attacks = {*layout.walkers[0].cliques, *_rows_and_columns(layout.rows)}
    kept = [each for each in model.constraints if not _is_implied(each, attacks, layout.rows)]
    copies = _over_rows([*model.expressions, model.cost], rows)
    for index, constraint in enumerate(kept):
        if isinstance(constraint, Holds):
            kept[index] = Holds(copies[constraint.tree], constraint.name)
    by_rows = replace(
        model,
        layout=rows,
        placed=(),
        constraints=tuple(kept),
        cost=None if model.cost is None else copies[model.cost],
        was_grid=True,
    )
    return with_placed(by_rows, model.placed)


def _variant_of(model: Model, layout: GridLayout) -> Piece | None:
    """Return the variant whose solutions the pieces' own rules come to, if there is one."""
    n = layout.rows
    is_full = layout.columns == layout.fewest_queens == layout.most_queens == n
    if not is_full or layout.walls or len(layout.groups) > 1 or n == 1:
        return None
    cliques = {count.literals for count in model.counts if count.high <= 1}
    if not cliques.issuperset([*_rows_and_columns(n), *layout.walkers[0].cliques]):
        return None
    return as_variant(layout.groups[0].piece)


def _rows_and_columns(n: int) -> list[tuple[int, ...]]:
    rows = [tuple(range(row * n, (row + 1) * n)) for row in range(n)]
    columns = [tuple(range(column, n * n, n)) for column in range(n)]
    return rows + columns


def _is_implied(constraint: AnyConstraint, attacks: set[tuple[int, ...]], n: int) -> bool:
    """Whether every permutation without an attack meets a constraint."""
    match constraint:
        case AtMostOne(literals):
            return literals in attacks
        case ExactlyOne(literals):
            return len(literals) == n and _has_a_whole_line(literals, n)
        case AtLeastOne(literals):
            return _has_a_whole_line(literals, n)
        case Between(literals, low, high):
            return len(literals) == n * n and low <= n <= high
    return False


def _has_a_whole_line(squares: tuple[int, ...], n: int) -> bool:
    in_row = Counter(square // n for square in squares)
    in_column = Counter(square % n for square in squares)
    return n in in_row.values() or n in in_column.values()


def _over_rows(roots: list[Node | None], layout: RowLayout) -> dict[Node, Node]:
    """Return a copy of each node, in which the Boolean of a square is `q[row] == column`."""
    writer = TreeWriter(layout)
    copies: dict[Node, Node] = {}
    for node in postorder(*filter(None, roots)):
        if node.op is Op.VAR:
            copies[node] = writer.literal(node.value)
        else:
            copies[node] = replace(node, args=tuple(copies[each] for each in node.args))
    return copies
