"""Each constraint but the conflicts and covers, as a finite automaton that reads its literals.

What a constraint must remember between two of its literals, such as a running total, is one of a
few possibilities. They are numbered, so a state of the search needs only a few bits for it.

Take "exactly one of a, b and c". After a, it remembers a total of 0 or 1. After b it is the same,
but a true b on top of 1 is DEAD. After c, only "met" is left.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cp_queens.engines.dp.budget import WorkBudget
from cp_queens.engines.dp.diagrams import Diagrams, Outcome
from cp_queens.engines.dp.frontier import DEAD
from cp_queens.engines.dp.rules import FrontierRules
from cp_queens.errors import shorten
from cp_queens.expressions.tree import Node
from cp_queens.model.conflicts import clique_partition
from cp_queens.model.constraints import Between, Holds, WeightedSum
from cp_queens.model.sums import multiplied_out, weighted_count

Tables: TypeAlias = tuple[NDArray[np.int64], NDArray[np.int64]]
"""The next number for each present one: if the literal is false, and if it is true."""

_FAILED = "failed"  # what is remembered once a constraint can no longer be met,
_MET = "met"  # and once nothing can break it


class Automaton(NamedTuple):
    """A table of moves for each literal, from what is remembered before it to what is after it.

    It starts at number 0. A constraint's automaton ends there too, unless it has failed.
    """

    tables: dict[int, Tables]  # for each of its literals, in the order of the decisions
    bits: int  # that its largest number takes
    outcomes: list[Any]  # what each of its last numbers stands for; none if it always fails


class AutomatonBuilder:
    """Builds automata that read the literals in one order."""

    def __init__(self, rules: FrontierRules, order: list[int], budget: WorkBudget) -> None:
        self._rules = rules
        self._budget = budget
        self._position = {literal: position for position, literal in enumerate(order)}
        self._diagrams = Diagrams(rules, self._position, budget)

    def of_constraint(self, constraint: Between | WeightedSum | Holds) -> Automaton:
        """Return an automaton that fails on just those boards that break a constraint."""
        if isinstance(constraint, Holds):
            return self._of_test(constraint)
        if isinstance(constraint, WeightedSum):
            weights = dict(zip(constraint.literals, constraint.weights, strict=True))
        else:
            weights = dict.fromkeys(constraint.literals, 1)
        return self._of_bounded_sum(weights, constraint.low, constraint.high)

    def of_value(self, tree: Node) -> Automaton:
        """Return an automaton that never fails, and whose outcomes are an expression's values."""
        count = weighted_count(multiplied_out((1, tree)), self._rules.layout)
        if count is not None:
            literals = self._in_order(count.weights)

            def add(total: int, index: int, is_true: bool) -> int:
                return total + count.weights[literals[index]] if is_true else total

            return self._explored(count.offset, literals, add)
        diagram = self._diagrams.of_tree(tree, "the one to count by")
        automaton = self._of_diagram(diagram, Holds(tree), failure=None)
        values: list[Outcome] = [self._diagrams.value_of(leaf) for leaf in automaton.outcomes]
        return automaton._replace(outcomes=values)

    def _of_bounded_sum(self, weights: Mapping[int, int], low: int, high: int) -> Automaton:
        """Return an automaton that keeps a running total while the rest can make a difference."""
        literals = self._in_order(weights)
        most = self._most_to_come(literals, weights)
        negated = {literal: -weights[literal] for literal in literals}
        least = [-each for each in self._most_to_come(literals, negated)]

        def judged(total: int, index: int) -> int | str:
            if total + most[index] < low or total + least[index] > high:
                return _FAILED
            if total + least[index] >= low and total + most[index] <= high:
                return _MET
            return total

        def add(total: int | str, index: int, is_true: bool) -> int | str:
            if isinstance(total, str):
                return total
            return judged(total + weights[literals[index]] if is_true else total, index + 1)

        return self._explored(judged(0, 0), literals, add)

    def _most_to_come(self, literals: list[int], weights: Mapping[int, int]) -> list[int]:
        """Return the most that the literals from each index on can add: one from each clique."""
        gaining = [literal for literal in literals if weights[literal] > 0]
        cliques = clique_partition(gaining, self._rules.rivals)
        clique_of = {literal: index for index, clique in enumerate(cliques) for literal in clique}
        heaviest = [0] * len(cliques)
        most = [0]
        for literal in reversed(literals):
            gain = 0
            if literal in clique_of:
                gain = max(0, weights[literal] - heaviest[clique_of[literal]])
                heaviest[clique_of[literal]] += gain
            most.append(most[-1] + gain)
        return most[::-1]

    def _of_test(self, constraint: Holds) -> Automaton:
        name = shorten(constraint.name) or "this problem's own rules"
        diagram = self._diagrams.truth_of(self._diagrams.of_tree(constraint.tree, name))
        return self._of_diagram(diagram, constraint, failure=self._diagrams.leaf(0))

    def _of_diagram(self, diagram: int, constraint: Holds, failure: int | None) -> Automaton:
        """Return an automaton that remembers what is left of a diagram, and fails at one leaf."""
        literals = self._in_order(self._rules.scope_of(constraint))

        def descend(left: int, index: int, is_true: bool) -> int | str:
            left = self._diagrams.after(left, self._position[literals[index]], is_true)
            return _FAILED if left == failure else left

        return self._explored(_FAILED if diagram == failure else diagram, literals, descend)

    def _in_order(self, literals: Iterable[int]) -> list[int]:
        """Return those of some literals that are decided, in the order in which they are."""
        return sorted(self._position.keys() & literals, key=self._position.__getitem__)

    def _explored(
        self, start: Any, literals: list[int], advance: Callable[[Any, int, bool], Any]
    ) -> Automaton:
        """Number all that an automaton can remember after each literal, and tabulate its moves."""
        memories = [] if start == _FAILED else [start]
        tables = {}
        largest = 0
        for index, literal in enumerate(literals):
            self._budget.spend_in_python(4 + len(memories))
            if_false = [advance(memory, index, False) for memory in memories]
            if_true = [advance(memory, index, True) for memory in memories]
            memories = [each for each in dict.fromkeys(if_false + if_true) if each != _FAILED]
            number_of = {memory: number for number, memory in enumerate(memories)}
            tables[literal] = (
                np.array([number_of.get(each, DEAD) for each in if_false], np.int64),
                np.array([number_of.get(each, DEAD) for each in if_true], np.int64),
            )
            largest = max(largest, len(memories) - 1)
        return Automaton(tables, largest.bit_length(), memories)
