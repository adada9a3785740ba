"""The pass that lets the expressions of a grid share their equal parts.

A rule for every square often asks the same of a line again and again, such as whether it holds a
piece. Once that is one node, an engine works it out once, and CP-SAT has one Boolean for it, about
which it can learn. This is common subexpression elimination.
"""

from collections import defaultdict
from dataclasses import replace

from cp_queens.expressions import build
from cp_queens.expressions.tree import Node, Op, postorder
from cp_queens.model.constraints import Holds, Literals
from cp_queens.model.model import Model
from cp_queens.model.rewriting import TreeWriter
from cp_queens.model.sums import negated
from cp_queens.problems.layout import Layout

_MAX_NODES = 200_000  # more would take longer than most searches


def shared_subexpressions(model: Model) -> Model:
    """Return the model with one node for equal subtrees, and one for "this line holds a piece"."""
    roots = [*model.expressions, *filter(None, [model.cost])]
    if model.by_rows or not roots:
        return model
    nodes = postorder(*roots)
    if len(nodes) > _MAX_NODES:
        return model
    table = _NodeTable(model.layout)
    copy_of: dict[Node, Node] = {}
    for node in nodes:
        copy = replace(node, args=tuple(copy_of[each] for each in node.args))
        copy_of[node] = table.by_lines(copy) or table.shared(copy)
    constraints = [
        Holds(copy_of[each.tree], each.name) if isinstance(each, Holds) else each
        for each in model.constraints
    ]
    return replace(model, constraints=tuple(constraints), cost=model.cost and copy_of[model.cost])


class _NodeTable:
    """Keeps one node of each shape."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._writer = TreeWriter(layout)
        self._node_of: dict[object, Node] = {}
        self._literals_of: dict[Node, frozenset[int]] = {}  # for a node that is an `or` of some
        self._lines_from: dict[int, list[Literals]] | None = None

    def shared(self, node: Node) -> Node:
        """Return the one node that is like this, whose own arguments must be shared already."""
        shape = node.op, node.value, node.weights, node.args
        node = self._node_of.setdefault(shape, node)
        if node.op is Op.VAR:
            self._literals_of[node] = frozenset([node.value])
        return node

    def by_lines(self, node: Node) -> Node | None:
        """Return a test of whether any of some squares has a piece, or none has, as one of lines.

        Return None for any other node.
        """
        if node.op is Op.ANY:
            return self._any_of(list(node.args))
        if node.op is Op.ALL:
            some = self._any_of([negated(each) for each in node.args])
            return some and self._tree(build.negation(some))
        return None

    def _any_of(self, tests: list[Node | None]) -> Node | None:
        known = [self._literals_of.get(test) if test else None for test in tests]
        if None in known:
            return None
        literals = frozenset[int]().union(*filter(None, known))
        lines = [line for line in self._lines_through(literals) if literals.issuperset(line)]
        parts = [self._or(list(map(self._literal, line))) for line in lines]
        parts += map(self._literal, sorted(literals.difference(*lines)))
        result = self._or(parts)
        self._literals_of[result] = literals
        return result

    def _or(self, tests: list[Node]) -> Node:
        return self.shared(build.any_of(tests))

    def _literal(self, literal: int) -> Node:
        return self.shared(self._writer.literal(literal))

    def _tree(self, node: Node) -> Node:
        """Share a new node, whose arguments are leaves or are shared already."""
        return self.shared(replace(node, args=tuple(map(self.shared, node.args))))

    def _lines_through(self, literals: frozenset[int]) -> list[Literals]:
        """Return the lines, of any group, whose first literal is among some."""
        if self._lines_from is None:
            self._lines_from = defaultdict(list)
            for group, walker in enumerate(self._layout.walkers):
                for squares in walker.lines:
                    line = self._layout.literals_of_group(group, squares)
                    self._lines_from[line[0]].append(line)
        return [line for literal in sorted(literals) for line in self._lines_from[literal]]
