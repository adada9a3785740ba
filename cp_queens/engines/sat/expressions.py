"""Expression trees as clauses, in the direct encoding.

Each node gets a literal for each value that it can take, and its arguments' literals imply it. So
on any board the literal of each node's true value is forced, and no other is. A constraint then
only has to forbid the values that break it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import combinations, product
from typing import TypeAlias

from cp_queens.engines.sat.cardinality import Literals
from cp_queens.engines.sat.cnf import Cnf
from cp_queens.expressions.evaluate import apply, evaluate
from cp_queens.expressions.tree import Node, Op, postorder
from cp_queens.model.sums import table_of

Value: TypeAlias = int | None  # None where an expression is undefined

Outcomes: TypeAlias = dict[Value, Literals]
"""The values that a node can take. Each has its literal, or none if it is the only value."""

Case: TypeAlias = tuple[Value, Literals]
"""One way for a node to take a value: all of these literals are true."""

Operation: TypeAlias = Callable[[Value, Value], Value]

_NO_VARIABLE = -1
_SEVERAL_VARIABLES = -2


class ExpressionEncoder:
    """Adds the nodes of expression trees to a formula, each once.

    `literals_of` takes a variable of the trees, and gives the literals for its values 0, 1, 2...
    """

    def __init__(self, cnf: Cnf, literals_of: Callable[[int], Sequence[int]]) -> None:
        self._cnf = cnf
        self._literals_of = literals_of
        self._outcomes: dict[Node, Outcomes] = {}
        self._variable_read: dict[Node, int] = {}

    def forbid(self, node: Node, is_forbidden: Callable[[Value], bool]) -> None:
        """Require that the node takes none of some values."""
        for value, literals in self._encode(node).items():
            if is_forbidden(value):
                self._cnf.forbid(literals)

    def literals_by_value(self, nodes: Iterable[Node]) -> dict[Value, list[int]]:
        """Return, for each value, a literal for each of the nodes that can take it."""
        by_value = defaultdict(list)
        for node in nodes:
            for value, literals in self._encode(node).items():
                by_value[value].append(self._implied_by([literals]))
        return by_value

    def _encode(self, root: Node) -> Outcomes:
        """Encode a tree from the bottom up. It uses no recursion, since a tree can be deep."""
        if root not in self._variable_read:
            self._note_variables_read(root)
        stack = [root]
        while stack:
            node = stack.pop()
            if node in self._outcomes:
                continue
            if self._variable_read[node] != _SEVERAL_VARIABLES:
                self._outcomes[node] = self._tabulate(node)
                continue
            missing = [argument for argument in node.args if argument not in self._outcomes]
            if missing:
                stack += [node, *missing]
            else:
                self._outcomes[node] = self._encode_operator(node)
        return self._outcomes[root]

    def _note_variables_read(self, root: Node) -> None:
        """Note for each node the one variable that it reads, or that it reads none or several."""
        for node in postorder(root):
            read = {self._variable_read[argument] for argument in node.args} - {_NO_VARIABLE}
            if node.op is Op.VAR:
                self._variable_read[node] = node.value
            elif not read:
                self._variable_read[node] = _NO_VARIABLE
            elif len(read) == 1:
                self._variable_read[node] = read.pop()
            else:
                self._variable_read[node] = _SEVERAL_VARIABLES

    def _tabulate(self, node: Node) -> Outcomes:
        """Encode a node that reads at most one variable, by evaluating it for each value."""
        variable = self._variable_read[node]
        if variable == _NO_VARIABLE:
            return _always(evaluate(postorder(node), ()))
        literals = self._literals_of(variable)
        table = table_of(node, range(len(literals)))
        return self._from_cases(
            (value, (literal,)) for value, literal in zip(table, literals, strict=True)
        )

    def _encode_operator(self, node: Node) -> Outcomes:
        """Encode a node whose arguments are encoded already."""
        arguments = [self._outcomes[argument] for argument in node.args]
        first, *rest = arguments
        if node.op is Op.IF:
            then, otherwise = rest
            return self._select(first, lambda test: then if test else otherwise)
        if node.op is Op.ELEMENT:
            return self._element(first, rest)
        if node.op is Op.SUM:
            return self._sum(node, arguments)
        if node.op is Op.DISTINCT:
            return self._distinct(arguments)
        if not rest:
            return self._from_cases(
                (apply(node, [value]), literals) for value, literals in first.items()
            )
        result = first
        for argument in rest:
            result = self._combine(_binary(node.op), result, argument)
        return result

    def _select(self, selector: Outcomes, option_for: Callable[[int], Outcomes]) -> Outcomes:
        """Encode a node that takes the value of the option that a selector picks."""
        options = {key: _always(None) if key is None else option_for(key) for key in selector}
        self._cnf.expect(sum(map(len, options.values())))
        return self._from_cases(
            (value, selector[key] + literals)
            for key, option in options.items()
            for value, literals in option.items()
        )

    def _element(self, index: Outcomes, items: list[Outcomes]) -> Outcomes:
        def item_at(position: int) -> Outcomes:
            return items[position] if -len(items) <= position < len(items) else _always(None)

        result = self._select(index, item_at)
        for item in items:
            if None in item:  # Python computes every item of a list, whichever is picked
                result = self._combine(_first_if_second_is_defined, result, item)
        return result

    def _sum(self, node: Node, terms: list[Outcomes]) -> Outcomes:
        """Encode a sum as a chain of partial sums."""
        total = _always(node.value)
        values_to_come = sum(len(term) for term in terms if len(term) > 1)
        for weight, term in zip(node.weights, terms, strict=True):
            # A partial sum has no fewer values than the one before, which bounds the rest.
            self._cnf.expect(len(total) * values_to_come)
            total = self._combine(partial(_add_weighted, weight), total, term)
            if len(term) > 1:
                values_to_come -= len(term)
        return total

    def _distinct(self, items: list[Outcomes]) -> Outcomes:
        """Encode "all different" as a truth value: the least of the tests of all pairs."""
        self._cnf.expect(len(items) ** 2)
        tests = [self._combine(_binary(Op.UNEQUAL), a, b) for a, b in combinations(items, 2)]
        result = _always(1)
        for test in tests:
            result = self._combine(_binary(Op.MIN), result, test)
        return result

    def _combine(self, operation: Operation, left: Outcomes, right: Outcomes) -> Outcomes:
        """Encode an operation on two nodes, with a clause for each pair of their values."""
        if self._cnf.is_dry_run:
            return self._count_combined(operation, left, right)
        pairs = product(left.items(), right.items())
        return self._from_cases(
            (operation(a, b), a_literals + b_literals) for (a, a_literals), (b, b_literals) in pairs
        )

    def _count_combined(self, operation: Operation, left: Outcomes, right: Outcomes) -> Outcomes:
        """Do the dry run of `_combine`, which needs the values but not their cases."""
        pairs = len(left) * len(right)
        self._cnf.expect(pairs)
        values = {operation(a, b) for a in left for b in right}
        if len(values) == 1:
            return _always(values.pop())
        self._cnf.count(pairs)
        return dict.fromkeys(values, (self._cnf.new_variable(),))

    def _from_cases(self, cases: Iterable[Case]) -> Outcomes:
        """Give each value one literal, which each of its cases implies."""
        conditions = defaultdict(list)
        for value, literals in cases:
            conditions[value].append(literals)
        if len(conditions) == 1:
            (only_value,) = conditions
            return _always(only_value)
        return {value: (self._implied_by(conditions[value]),) for value in conditions}

    def _implied_by(self, conditions: list[Literals]) -> int:
        """Return a literal that is forced whenever all the literals of some condition are true."""
        if len(conditions) == 1 and len(conditions[0]) == 1:
            return conditions[0][0]
        implied = self._cnf.new_variable()
        for literals in conditions:
            self._cnf.add([*(-literal for literal in dict.fromkeys(literals)), implied])
        return implied


def _always(value: Value) -> Outcomes:
    return {value: ()}


def _binary(op: Op) -> Operation:
    """Return what an operator computes from two values."""
    node = Node(op, args=(), low=0, high=0, total=False)  # `apply` reads only its `op`
    return lambda a, b: apply(node, [a, b])


def _add_weighted(weight: int, total: Value, term: Value) -> Value:
    if total is None or term is None:
        return None
    return total + weight * term


def _first_if_second_is_defined(first: Value, second: Value) -> Value:
    return None if second is None else first
