"""Expression trees as MiniZinc text. They must have a value on every board."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from cp_queens.expressions.tree import Node, Op, postorder
from cp_queens.formats.export.minizinc.tables import DataTables, Subscript

_MAX_REPEATED_LENGTH = 40  # a longer text that is used twice gets a name
_MAX_DEPTH = 24  # MiniZinc recurses over a term
_MAX_CHAIN = 8  # more operands than this are written as a list
_COMPARISONS = {Op.EQUAL: "=", Op.UNEQUAL: "!=", Op.AT_MOST: "<="}

# What a model must state before it can use each of these.
PRELUDES = {
    "all_different": 'include "all_different.mzn";',
    "floor_mod": (
        "% Python's %, which takes the sign of the divisor.\n"
        "function var int: floor_mod(var int: a, var int: b) = (a mod b + b) mod b;"
    ),
    "floor_div": (
        "% Python's //, which rounds down.\n"
        "function var int: floor_div(var int: a, var int: b) = (a - floor_mod(a, b)) div b;"
    ),
}


class Precedence(IntEnum):
    """How tightly a text holds together, loosest first."""

    LOGIC = auto()
    COMPARISON = auto()
    SUM = auto()
    PRODUCT = auto()
    ATOM = auto()


class Term(NamedTuple):
    """The text of a node, with what its parent must know to use it."""

    text: str
    level: Precedence = Precedence.ATOM
    is_bool: bool = False
    subscript: Subscript | None = None  # if it is just an item of an array
    plus_one: str | None = None  # if it is a sum that ends in "- 1", the text without that

    def within(self, level: Precedence) -> str:
        """Return the text, in brackets if it binds less tightly than its place needs."""
        return self.text if self.level >= level else f"({self.text})"


class _Summand(NamedTuple):
    text: str  # without its sign
    is_negative: bool

    def alone(self) -> str:
        return f"-{self.text}" if self.is_negative else self.text

    def after_another(self) -> str:
        return f" - {self.text}" if self.is_negative else f" + {self.text}"


def _array_item(subscript: Subscript) -> Term:
    return Term(str(subscript), subscript=subscript)


class TermWriter:
    """Writes trees from the bottom up, and notes the preludes and tables that they need.

    Call `write` on each of the `roots`, and then `number` or `truth` for its text.
    """

    def __init__(
        self, roots: Sequence[Node], variable: Callable[[int], Subscript], tables: DataTables
    ) -> None:
        self.preludes: set[str] = set()
        self.largest_number = 0  # in absolute value, of all that a solver meets
        self._variable = variable
        self._tables = tables
        self._uses = Counter(roots)
        for node in postorder(*roots):
            self._uses.update(node.args)
        self._terms: dict[Node, Term] = {}
        self._depths: dict[Node, int] = {}
        self._named_parts = 0

    def write(self, root: Node) -> list[str]:
        """Write a tree, and return the declarations of the parts that get a name of their own."""
        declarations = []
        for node in postorder(root):
            if node in self._terms:
                continue
            term = self._term(node)
            self._note_numbers(node.low, node.high, *node.weights)
            depth = 1 + max((self._depths[argument] for argument in node.args), default=0)
            is_repeated = self._uses[node] > 1 and len(term.text) > _MAX_REPEATED_LENGTH
            if is_repeated or depth > _MAX_DEPTH:
                self._named_parts += 1
                name = f"part_{self._named_parts}"
                domain = "bool" if term.is_bool else f"{node.low}..{node.high}"
                declarations.append(f"var {domain}: {name} = {term.text};")
                term = Term(name, is_bool=term.is_bool)
                depth = 0
            self._terms[node] = term
            self._depths[node] = depth
        return declarations

    def number(self, node: Node, level: Precedence = Precedence.LOGIC) -> str:
        """Return the text of a written node as an integer."""
        term = self._terms[node]
        return f"bool2int({term.text})" if term.is_bool else term.within(level)

    def truth(self, node: Node, level: Precedence = Precedence.LOGIC) -> str:
        """Return the text of a written node as a Boolean."""
        term = self._terms[node]
        if node.is_constant:
            return "true" if node.value else "false"
        if not term.is_bool:
            term = Term(f"{term.within(Precedence.SUM)} != 0", Precedence.COMPARISON)
        return term.within(level)

    def _note_numbers(self, *numbers: int) -> None:
        self.largest_number = max(self.largest_number, *map(abs, numbers))

    def _term(self, node: Node) -> Term:
        match node.op:
            case Op.CONSTANT:
                return Term(str(node.value), Precedence.SUM if node.value < 0 else Precedence.ATOM)
            case Op.VAR:
                return _array_item(self._variable(node.value))
            case Op.SUM:
                return self._sum(node)
            case Op.MULTIPLY:
                return self._product(node, "*")
            case Op.DIVIDE | Op.MODULO:
                return self._division(node)
            case Op.ABS:
                return Term(f"abs({self.number(node.args[0])})")
            case Op.MIN | Op.MAX:
                values = self._list(node.args)
                return Term(f"{node.op.name.lower()}({values})")
            case Op.IF:
                then, otherwise = map(self.number, node.args[1:])
                return Term(f"if {self.truth(node.args[0])} then {then} else {otherwise} endif")
            case Op.ELEMENT:
                return self._element(node.args[0], node.args[1:])
            case Op.DISTINCT:
                self.preludes.add("all_different")
                return Term(f"all_different({self._list(node.args)})", is_bool=True)
            case Op.ALL | Op.ANY:
                return self._and_or(node)
        return self._comparison(node)

    def _list(self, nodes: Iterable[Node]) -> str:
        return f"[{', '.join(map(self.number, nodes))}]"

    def _sum(self, node: Node) -> Term:
        summands = []
        for weight, argument in zip(node.weights, node.args, strict=True):
            text = self.number(argument, Precedence.PRODUCT if weight == 1 else Precedence.ATOM)
            if abs(weight) != 1:
                text = f"{abs(weight)} * {text}"
            summands.append(_Summand(text, is_negative=weight < 0))
        if node.value:
            self._note_numbers(node.value)
            summands.append(_Summand(str(abs(node.value)), is_negative=node.value < 0))
        if len(summands) > _MAX_CHAIN:
            return Term(f"sum([{', '.join(summand.alone() for summand in summands)}])")
        first, *rest = summands
        text = first.alone() + "".join(summand.after_another() for summand in rest)
        plus_one = text.removesuffix(" - 1") if node.value == -1 else None
        return Term(text, Precedence.SUM, plus_one=plus_one)

    def _product(self, node: Node, operator: str) -> Term:
        left = self.number(node.args[0], Precedence.PRODUCT)
        right = self.number(node.args[1], Precedence.ATOM)
        return Term(f"{left} {operator} {right}", Precedence.PRODUCT)

    def _division(self, node: Node) -> Term:
        """Write Python's // or %. MiniZinc's div and mod agree only if nothing is negative."""
        dividend, divisor = node.args
        operator = "div" if node.op is Op.DIVIDE else "mod"
        if dividend.low >= 0 and divisor.low > 0:
            return self._product(node, operator)
        self.preludes |= {"floor_mod", f"floor_{operator}"}
        largest_divisor = max(-divisor.low, divisor.high)
        largest_operand = max(-dividend.low, dividend.high, largest_divisor)
        self._note_numbers(largest_operand + largest_divisor)  # inside those two functions
        return Term(f"floor_{operator}({self.number(dividend)}, {self.number(divisor)})")

    def _element(self, index: Node, items: Sequence[Node]) -> Term:
        if line := self._line_of(items):
            return _array_item(line.at(self.number(index)))
        # A list that is written out counts from 1.
        return Term(f"{self._list(items)}[{self.number(index, Precedence.SUM)} + 1]")

    def _line_of(self, items: Sequence[Node]) -> Subscript | None:
        """Return the line of an array that holds just these items, as `q` holds q[0], q[1]..."""
        if all(item.is_constant for item in items):
            return self._tables.line_of(tuple(item.value for item in items))
        first = self._terms[items[0]].subscript
        if first is None:
            return None
        line = Subscript(first.array, (*first.indexes[:-1], None))
        for position, item in enumerate(items):
            if self._terms[item].subscript != line.at(str(position)):
                return None
        return line

    def _and_or(self, node: Node) -> Term:
        if len(node.args) > _MAX_CHAIN:
            function = "forall" if node.op is Op.ALL else "exists"
            return Term(f"{function}([{', '.join(map(self.truth, node.args))}])", is_bool=True)
        operator = " /\\ " if node.op is Op.ALL else " \\/ "
        text = operator.join(self.truth(argument, Precedence.COMPARISON) for argument in node.args)
        return Term(text, Precedence.LOGIC, is_bool=True)

    def _comparison(self, node: Node) -> Term:
        """Write a comparison. A tree has `a == 0` for `not a`, and `a <= b - 1` for `a < b`."""
        a, b = node.args
        left = self.number(a, Precedence.SUM)
        if node.op is Op.EQUAL and self._terms[a].is_bool and b.is_constant and b.value == 0:
            text = f"not {self.truth(a, Precedence.ATOM)}"
        elif node.op is Op.AT_MOST and self._terms[b].plus_one:
            text = f"{left} < {self._terms[b].plus_one}"
        else:
            text = f"{left} {_COMPARISONS[node.op]} {self.number(b, Precedence.SUM)}"
        return Term(text, Precedence.COMPARISON, is_bool=True)
