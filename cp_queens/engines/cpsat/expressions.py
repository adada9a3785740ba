"""Expression trees as CP-SAT constraints. This is called *flattening*.

Each node becomes a linear expression, a helper variable that a constraint ties to the node's
arguments, or for a test a literal that is *reified*: true exactly if the test holds.

Every helper must be a function of the queens, on every board, or a listing would repeat boards. So
tests are reified both ways, and a tree is first made total: where Python would raise, a node still
takes one harmless value, while another tree says that it is undefined.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, TypeAlias

from ortools.sat.python.cp_model import CpModel, Domain, IntVar, LinearExpr

from cp_queens.expressions import build
from cp_queens.expressions.definedness import Definedness
from cp_queens.expressions.tree import Node, Op, conjuncts

Literal: TypeAlias = Any  # a Boolean variable or its negation
Linear: TypeAlias = Any  # an integer, a literal or a linear expression

_ZERO = Domain(0, 0)
# For each comparison, the values of `left - right` that make it true.
_DIFFERENCES = {
    Op.EQUAL: _ZERO,
    Op.UNEQUAL: _ZERO.complement(),
    Op.AT_MOST: Domain.lower_or_equal(0),
}


class Encoder:
    """Adds trees to a model, each node once. `queens` are the variables that Op.VAR stands for."""

    def __init__(self, model: CpModel, queens: list[IntVar]) -> None:
        self.model = model
        self.queens = queens
        self._definedness = Definedness()
        # A node has up to three forms, each made when it is first needed.
        self._values: dict[Node, Linear] = {}
        self._truths: dict[Node, Literal] = {}
        self._variables: dict[Node, IntVar] = {}
        self._has_value: dict[tuple[int, int], Literal] = {}

    def require(self, tree: Node) -> None:
        """Require that a tree is defined and not 0. A test at the top needs no reifying."""
        for part in conjuncts(self._definedness.holds(tree)):
            if part.op in _DIFFERENCES:
                left, right = map(self._value, part.args)
                self.model.add_linear_expression_in_domain(left - right, _DIFFERENCES[part.op])
            elif part.op is Op.DISTINCT:
                self.model.add_all_different([self._variable(item) for item in part.args])
            else:
                self._require_true(part)

    def _require_true(self, test: Node) -> None:
        self.model.add_bool_or([self._truth(test)])

    def holds(self, tree: Node) -> Literal:
        """Return a literal that is true exactly if a tree is defined and not 0."""
        return self._truth(self._definedness.holds(tree))

    def defined_value(self, tree: Node) -> Linear:
        """Return a tree's value, and rule out the boards on which it has none."""
        total = self._definedness.total(tree)
        if not total.defined.is_always(True):
            self.require(total.defined)
        return self._value(total.value)

    # Reification. Each of these returns a literal that is true exactly if its condition holds.

    def has_value(self, index: int, value: int) -> Literal:
        """Reify `queens[index] == value`."""
        if (index, value) not in self._has_value:
            self._has_value[index, value] = self._is_in(self.queens[index] - value, _ZERO)
        return self._has_value[index, value]

    def all_of(self, literals: Iterable[Literal]) -> Literal:
        needed = [literal for literal in literals if literal is not self._true]
        if not needed:
            return self._true
        if len(needed) == 1:
            return needed[0]
        result = self.model.new_bool_var("")
        self.model.add_bool_and(needed).only_enforce_if(result)
        self.model.add_bool_or([result, *(~literal for literal in needed)])
        return result

    def any_of(self, literals: list[Literal]) -> Literal:
        if any(literal is self._true for literal in literals):
            return self._true
        return ~self.all_of(~literal for literal in literals)

    def _is_in(self, value: Linear, domain: Domain) -> Literal:
        result = self.model.new_bool_var("")
        outside = domain.complement()
        self.model.add_linear_expression_in_domain(value, domain).only_enforce_if(result)
        self.model.add_linear_expression_in_domain(value, outside).only_enforce_if(~result)
        return result

    @cached_property
    def _true(self) -> Literal:
        return self.model.new_constant(1)

    # The three forms of a node

    def _value(self, root: Node) -> Linear:
        """Return a total tree's value. It is encoded without recursion, since it can be deep."""
        stack = [root]
        while stack:
            node = stack.pop()
            if node in self._values:
                continue
            missing = [each for each in self._inputs(node) if each not in self._values]
            if missing:
                stack += [node, *reversed(missing)]
            else:
                self._encode(node)
        return self._values[root]

    def _truth(self, node: Node) -> Literal:
        """Return a literal that is true exactly if a node is not 0."""
        value = self._value(node)
        if node not in self._truths:
            self._truths[node] = self._is_in(value, _ZERO.complement())
        return self._truths[node]

    def _variable(self, node: Node) -> Linear:
        """Return a node's value as non-linear constraints take it: with one variable at most."""
        value = self._value(node)
        if len(node.args) <= 1 and all(argument.op is Op.VAR for argument in node.args):
            return value
        if node not in self._variables:
            self._variables[node] = self._new_variable(node)
            self.model.add(self._variables[node] == value)
        return self._variables[node]

    # Encoding one node

    def _inputs(self, node: Node) -> Sequence[Node]:
        """Return what must be encoded before a node can be."""
        return node.args

    def _encode(self, node: Node) -> None:
        literal = self._encode_test(node)
        if literal is not None:
            self._values[node] = literal
            self._truths[node] = literal
            return
        number = self._encode_number(node)
        self._values[node] = number
        if isinstance(number, IntVar):
            self._variables[node] = number

    def _encode_test(self, node: Node) -> Literal | None:
        """Return the literal of a node that is a test, and None for any other."""
        match node.op:
            case Op.EQUAL:
                return self._are_equal(*node.args)
            case Op.UNEQUAL:
                return ~self._are_equal(*node.args)
            case Op.AT_MOST:
                left, right = self._values_of(node.args)
                return self._is_in(left - right, _DIFFERENCES[Op.AT_MOST])
            case Op.ALL:
                return self.all_of(map(self._truth, node.args))
            case Op.ANY:
                return self.any_of([self._truth(argument) for argument in node.args])
            case Op.DISTINCT:
                pairs = combinations(self._values_of(node.args), 2)
                return self.all_of(~self._is_in(a - b, _ZERO) for a, b in pairs)
        return None

    def _are_equal(self, left: Node, right: Node) -> Literal:
        """Reify `left == right`. Against a constant, there may be a literal for it already."""
        for side, other in ((left, right), (right, left)):
            if side.op is Op.VAR and other.is_constant:
                return self.has_value(side.value, other.value)
            if side in self._truths and other.is_constant and other.value == 0:
                return ~self._truths[side]
        return self._is_in(self._values[left] - self._values[right], _ZERO)

    def _encode_number(self, node: Node) -> Linear:
        match node.op:
            case Op.CONSTANT:
                return node.value
            case Op.VAR:
                return self.queens[node.value]
            case Op.SUM:
                terms = [self._term(argument) for argument in node.args]
                return LinearExpr.weighted_sum(terms, node.weights) + node.value
            case Op.DIVIDE | Op.MODULO:
                return self._division(node)
        return self._function(node)

    def _term(self, node: Node) -> Linear:
        """Return a node's value, as a term of a sum."""
        return self._values[node]

    def _function(self, node: Node) -> IntVar:
        """Return a new variable that one of CP-SAT's constraints ties to the node's arguments."""
        values = self._values_of(node.args)
        result = self._new_variable(node)
        match node.op:
            case Op.MULTIPLY:
                factors = [self._variable(argument) for argument in node.args]
                self.model.add_multiplication_equality(result, factors)
            case Op.ABS:
                self.model.add_abs_equality(result, values[0])
            case Op.MIN:
                self.model.add_min_equality(result, values)
            case Op.MAX:
                self.model.add_max_equality(result, values)
            case Op.IF:
                test = self._truth(node.args[0])
                self.model.add(result == values[1]).only_enforce_if(test)
                self.model.add(result == values[2]).only_enforce_if(~test)
            case Op.ELEMENT:
                index, *items = map(self._variable, node.args)
                self.model.add_element(index, items, result)
        return result

    def _division(self, node: Node) -> Linear:
        """Encode Python's // or %, since CP-SAT's own division rounds toward 0.

        They are defined by `dividend == divisor * quotient + remainder`, where the remainder has
        the divisor's sign and is nearer to 0.
        """
        dividend, divisor = node.args
        quotient = self._new_variable(build.divide(dividend, divisor))
        remainder = self.model.new_int_var(min(0, divisor.low + 1), max(0, divisor.high - 1), "")
        if divisor.is_constant:  # then the remainder's domain limits it enough
            product = divisor.value * quotient
        else:
            variable = self._variable(divisor)
            largest = max(-dividend.low, dividend.high) + max(-divisor.low, divisor.high)
            product = self.model.new_int_var(-largest, largest, "")
            self.model.add_multiplication_equality(product, [variable, quotient])
            self._limit_remainder(remainder, variable)
        self.model.add(self._values[dividend] == product + remainder)
        return quotient if node.op is Op.DIVIDE else remainder

    def _limit_remainder(self, remainder: IntVar, divisor: Linear) -> None:
        is_positive = self._is_in(divisor, Domain.greater_or_equal(1))
        for sign, has_that_sign in ((1, is_positive), (-1, ~is_positive)):
            self.model.add(sign * remainder >= 0).only_enforce_if(has_that_sign)
            self.model.add(sign * remainder < sign * divisor).only_enforce_if(has_that_sign)

    def _values_of(self, nodes: Sequence[Node]) -> list[Linear]:
        return [self._values[node] for node in nodes]

    def _new_variable(self, node: Node) -> IntVar:
        return self.model.new_int_var(node.low, node.high, "")


class BooleanEncoder(Encoder):
    """An encoder for `queens` that are Booleans, and so are literals as they stand."""

    def has_value(self, index: int, value: int) -> Literal:
        literal_of_value = {0: ~self.queens[index], 1: self.queens[index]}
        return literal_of_value.get(value, ~self._true)

    def _require_true(self, test: Node) -> None:
        """Require a test, and state an `or` as one clause.

        If just one of its parts compares a sum, as in "a piece here has one attacker", that sum is
        enforced when the others fail, and needs no literal of its own.
        """
        if test.op is not Op.ANY:
            super()._require_true(test)
            return
        sums = [part for part in test.args if _compares_a_sum(part)]
        if len(sums) != 1:
            self.model.add_bool_or([self._truth(part) for part in test.args])
            return
        others_fail = [~self._truth(part) for part in test.args if part is not sums[0]]
        left, right = map(self._value, sums[0].args)
        holds = self.model.add_linear_expression_in_domain(left - right, _DIFFERENCES[sums[0].op])
        holds.only_enforce_if(others_fail)

    def _encode_test(self, node: Node) -> Literal | None:
        if node.op is Op.VAR:
            return self.queens[node.value]
        return super()._encode_test(node)


def _compares_a_sum(test: Node) -> bool:
    return test.op in _DIFFERENCES and any(side.op is Op.SUM for side in test.args)
