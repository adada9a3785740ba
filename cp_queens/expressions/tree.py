"""The tree that every expression is expanded to, for one board.

Loops, lists and data are gone from it, and what is left is arithmetic on integers. On a board of
3, `sum(q[r] for r in range(2)) <= 3` becomes

    AT_MOST(SUM(VAR(0), VAR(1)), 3)

A truth value is 0 or 1. A node can be *undefined* on a board, which stands for an exception in
Python, as in `1 // q[0]`. A constraint holds where its tree is defined and is not 0.

Nodes are shared, so a "tree" is strictly a directed acyclic graph, and it can be deep. Code that
reads one therefore loops over `postorder`, and does not recurse.
"""

from dataclasses import dataclass
from enum import IntEnum, auto

_LEVELS_SHOWN = 3
_ARGUMENTS_SHOWN = 8


class Op(IntEnum):
    """What a node computes. Only IF, ALL and ANY can be defined when an argument is not."""

    CONSTANT = auto()  # `value`
    VAR = auto()  # the column of row `value`; in a grid, 1 if literal `value` is true
    SUM = auto()  # `value`, plus each argument times its weight
    MULTIPLY = auto()
    DIVIDE = auto()  # rounds down
    MODULO = auto()  # takes the sign of the divisor
    ABS = auto()
    MIN = auto()
    MAX = auto()
    EQUAL = auto()
    UNEQUAL = auto()
    AT_MOST = auto()
    IF = auto()  # args[1] if args[0] else args[2]
    ALL = auto()  # reads truth values from the left, until one is false
    ANY = auto()  # reads truth values from the left, until one is true
    ELEMENT = auto()  # args[1:][args[0]], with Python's negative indexes
    DISTINCT = auto()  # no two arguments are equal


@dataclass(eq=False, repr=False, slots=True)
class Node:
    """An operation on other nodes. A node equals only itself, and `build.py` makes them.

    Wherever it is defined, its value is between `low` and `high`.
    """

    op: Op
    args: tuple["Node", ...]
    low: int
    high: int
    total: bool  # whether it is known to be defined on every board, like a total function
    value: int = 0  # for CONSTANT, VAR and SUM
    weights: tuple[int, ...] = ()  # for SUM

    @property
    def is_constant(self) -> bool:
        return self.op is Op.CONSTANT

    @property
    def is_truth(self) -> bool:
        """Whether the node's value can only be 0 or 1."""
        return self.low >= 0 and self.high <= 1

    def is_always(self, truth: bool) -> bool:
        """Return whether its bounds show that it has this truth value wherever it is defined."""
        return self.low == self.high and bool(self.low) == truth

    def __repr__(self) -> str:
        """Show only the top of the tree, since shared parts can make the whole text vast."""
        return self._outline(_LEVELS_SHOWN)

    def _outline(self, levels: int) -> str:
        if self.is_constant:
            return str(self.value)
        if not self.args:
            return f"{self.op.name}({self.value})"
        if levels == 0:
            return f"{self.op.name}(...)"
        shown = ", ".join(each._outline(levels - 1) for each in self.args[:_ARGUMENTS_SHOWN])
        if len(self.args) > _ARGUMENTS_SHOWN:
            shown += "..."
        return f"{self.op.name}({shown})"


def postorder(*roots: Node) -> list[Node]:
    """Return every node under the roots once, each after its arguments.

    This is depth-first search with a stack of its own.
    """
    order: list[Node] = []
    seen: set[Node] = set()
    path: list[Node] = []
    unvisited = [iter(roots)]  # the rest of the roots, and of the arguments of each node on `path`
    while unvisited:
        for node in unvisited[-1]:
            if node in seen:
                continue
            seen.add(node)
            if not node.args:
                order.append(node)
                continue
            path.append(node)
            unvisited.append(iter(node.args))
            break
        else:  # the last node on the path has no arguments left
            unvisited.pop()
            if path:
                order.append(path.pop())
    return order


def variables_of(nodes: list[Node]) -> list[int]:
    """Return the numbers of the variables among some nodes, in rising order."""
    return sorted({node.value for node in nodes if node.op is Op.VAR})


def conjuncts(root: Node) -> list[Node]:
    """Return the parts that must each be true for a tree to be true: `a` and `b` of `a and b`."""
    parts = []
    stack = [root]
    while stack:
        node = stack.pop()
        if node.op is Op.ALL:
            stack.extend(reversed(node.args))
        else:
            parts.append(node)
    return parts
