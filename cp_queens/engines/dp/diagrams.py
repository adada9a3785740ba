"""An expression as a decision diagram, which says what is left of it as literals are decided.

A diagram is a number that stands for a leaf, with a value, or for a test of one literal, with a
diagram for each outcome. Equal diagrams have the same number, so two partial boards that leave the
same expression behind are seen to do so. Diagrams are combined by Bryant's *apply* algorithm.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from cp_queens.engines.dp.budget import WorkBudget
from cp_queens.engines.dp.rules import FrontierRules
from cp_queens.engines.protocols import Unsuited
from cp_queens.expressions.evaluate import apply
from cp_queens.expressions.tree import Node, Op, postorder
from cp_queens.model.sums import WeightedCount, multiplied_out, weighted_count

Outcome: TypeAlias = int | None  # of an expression; None where it is undefined
Operation: TypeAlias = Callable[[list[Outcome]], Outcome]

MAX_LITERALS = 400  # of one expression; `apply` recurses once for each
_LEAF = 2**62  # as a position, it is after that of any literal
_ASSOCIATIVE = (Op.ALL, Op.ANY, Op.MIN, Op.MAX)


class Vertex(NamedTuple):
    """The top of a diagram: a test with a smaller diagram for each outcome, or a leaf."""

    position: int  # of the literal that it tests, in the order of the decisions; or _LEAF
    if_false: int = 0
    if_true: int = 0
    value: Outcome = None  # of a leaf


class Diagrams:
    """A store of diagrams that all test the literals in one order."""

    def __init__(
        self, rules: FrontierRules, position: Mapping[int, int], budget: WorkBudget
    ) -> None:
        self._rules = rules
        self._position = position
        self._budget = budget
        self._vertices: list[Vertex] = []
        self._number_of: dict[Vertex, int] = {}

    def of_tree(self, tree: Node, name: str) -> int:
        """Return the diagram of an expression. `name` is for a refusal."""
        nodes = postorder(tree)
        variables = {node.value for node in nodes if node.op is Op.VAR}
        if sum(len(self._rules.values_of(each)) for each in variables) > MAX_LITERALS:
            raise Unsuited(
                f"the dp engine takes counts and weighted sums of any length, but other "
                f"expressions only over {MAX_LITERALS} squares, so not {name}"
            )
        diagram_of: dict[Node, int] = {}
        for node in nodes:
            diagram_of[node] = self._of_node(node, [diagram_of[each] for each in node.args])
        return diagram_of[tree]

    def truth_of(self, diagram: int) -> int:
        """Return the diagram that is 1 where another is defined and not 0, and elsewhere 0."""
        return self._combined(lambda values: int(bool(values[0])), [diagram])

    def after(self, diagram: int, position: int, is_true: bool) -> int:
        """Return what is left of a diagram once the literal at a position is decided."""
        vertex = self._vertices[diagram]
        if vertex.position != position:
            return diagram
        return vertex.if_true if is_true else vertex.if_false

    def leaf(self, value: Outcome) -> int:
        """Return the diagram of a constant."""
        return self._stored(Vertex(_LEAF, value=value))

    def value_of(self, leaf: int) -> Outcome:
        return self._vertices[leaf].value

    def _of_node(self, node: Node, arguments: list[int]) -> int:
        if node.op is Op.CONSTANT:
            return self.leaf(node.value)
        if node.op is Op.VAR:
            return self._of_variable(node.value)
        # Many arguments are taken two at a time, or every combination of them would be visited.
        if node.op is Op.SUM:
            count = weighted_count(multiplied_out((1, node)), self._rules.layout)
            if count is not None:
                return self._of_count(count)
            total = self.leaf(node.value)
            for weight, term in zip(node.weights, arguments, strict=True):
                total = self._combined(partial(_plus_times, weight), [total, term])
            return total
        if node.op in _ASSOCIATIVE:
            result = arguments[0]
            for argument in arguments[1:]:
                result = self._combined(partial(apply, node), [result, argument])
            return result
        return self._combined(partial(apply, node), arguments)

    def _of_count(self, count: WeightedCount) -> int:
        """Return the diagram of a weighted count, which has a vertex for each running total.

        To add its terms one by one would copy the whole diagram for each of them.
        """
        literals = sorted(self._position.keys() & count.weights, key=self._position.__getitem__)
        totals = [{count.offset}]  # those that can occur before each literal, and at the end
        for literal in literals:
            self._budget.spend_in_python(3 * len(totals[-1]))
            totals.append(totals[-1] | {total + count.weights[literal] for total in totals[-1]})
        rest = {total: self.leaf(total) for total in totals.pop()}  # the diagram that follows each
        for literal in reversed(literals):
            position, weight = self._position[literal], count.weights[literal]
            rest = {
                total: self._test(position, rest[total], rest[total + weight])
                for total in totals.pop()
            }
        return rest[count.offset]

    def _of_variable(self, variable: int) -> int:
        """Return the diagram of a variable: the value of its first true literal, or else 0."""
        values = self._rules.values_of(variable)
        diagram = self.leaf(0)
        for literal in sorted(values, key=self._position.__getitem__, reverse=True):
            diagram = self._test(self._position[literal], diagram, self.leaf(values[literal]))
        return diagram

    def _combined(self, operation: Operation, diagrams: Sequence[int]) -> int:
        """Return the diagram of an operation on the values of some diagrams."""
        known: dict[tuple[int, ...], int] = {}

        def combine(operands: tuple[int, ...]) -> int:
            if operands in known:
                return known[operands]
            self._budget.spend_in_python(2 + len(operands))
            position = min(self._vertices[each].position for each in operands)
            if position == _LEAF:
                result = self.leaf(operation([self.value_of(each) for each in operands]))
            else:
                if_false = combine(tuple(self.after(each, position, False) for each in operands))
                if_true = combine(tuple(self.after(each, position, True) for each in operands))
                result = self._test(position, if_false, if_true)
            known[operands] = result
            return result

        return combine(tuple(diagrams))

    def _test(self, position: int, if_false: int, if_true: int) -> int:
        """Return the diagram that tests one literal, unless that makes no difference."""
        if if_false == if_true:
            return if_false
        return self._stored(Vertex(position, if_false, if_true))

    def _stored(self, vertex: Vertex) -> int:
        if vertex not in self._number_of:
            self._number_of[vertex] = len(self._vertices)
            self._vertices.append(vertex)
        return self._number_of[vertex]


def _plus_times(weight: int, values: list[Outcome]) -> Outcome:
    total, term = values
    if total is None or term is None:
        return None
    return total + weight * term
