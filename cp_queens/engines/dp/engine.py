"""The `dp` engine's three answers: a count, the uses of each square, and uniform samples."""

import math
from collections.abc import Callable
from fractions import Fraction
from random import Random

import numpy as np

from cp_queens.engines.dp.automata import AutomatonBuilder
from cp_queens.engines.dp.budget import WorkBudget
from cp_queens.engines.dp.decisions import Planner
from cp_queens.engines.dp.frontier import Edges, first_layer, next_layer
from cp_queens.engines.dp.ordering import best_ordering
from cp_queens.engines.dp.rules import FrontierRules
from cp_queens.engines.dp.settings import DEFAULT_MEGABYTES
from cp_queens.engines.dp.solutions import SolutionGraph
from cp_queens.engines.dp.ways import Ways
from cp_queens.engines.protocols import Effort, Job, SquareUses, Working
from cp_queens.expressions import build
from cp_queens.expressions.tree import Node
from cp_queens.problems.board import Batch

# With a `head_start`, the search gives up unless merging pays. Beyond that many states it may do
# some work for each partial board that it has counted, since backtracking would visit them all.
# It is allowed less if its order promises layers of over 2 ** _HOPEFUL_BITS states.
_HOPEFUL_BITS = 40
_WORK_PER_BOARD = Fraction(4)
_HOPELESS_WORK_PER_BOARD = Fraction(1, 4)
_HOPELESS_HEAD_START = 60_000
_STATES_PER_DECISION = 1000  # what Python adds to each

_SAMPLES_AT_A_TIME = 1000


class FrontierSearch:
    """Runs the search of frontier.py on one model. `_forward` is its main loop."""

    def __init__(self, job: Job) -> None:
        self._layout = job.model.layout
        self._budget = WorkBudget(int(job.settings.get("memory", DEFAULT_MEGABYTES)))
        self._rules = FrontierRules(job.model)
        ordering = best_ordering(self._rules)
        self._order = ordering.literals
        self._head_start = float(job.settings.get("head_start", math.inf))
        self._work_per_board = _WORK_PER_BOARD
        if ordering.bits > _HOPEFUL_BITS and math.isfinite(self._head_start):
            self._head_start = min(self._head_start, _HOPELESS_HEAD_START)
            self._work_per_board = _HOPELESS_WORK_PER_BOARD
        self._budget.allowed_work = self._head_start

    def counts_by(self, tree: Node, effort: Effort) -> Working[dict[int | None, int]]:
        return self._forward(tree, effort, lambda literal, edges: None)

    def uses(self, effort: Effort) -> Working[SquareUses]:
        graph = SolutionGraph()
        total = yield from self._record(graph, effort)
        of_square = [0] * self._layout.size
        if total:
            of_literal = yield from graph.count_uses()
            for literal, uses in of_literal.items():
                of_square[literal // len(self._layout.groups)] += uses
        return SquareUses(total, of_square)

    def samples(self, count: int, seed: int, effort: Effort) -> Working[list[Batch]]:
        graph = SolutionGraph()
        total = yield from self._record(graph, effort)
        if total == 0:
            return []
        chance = Random(seed)
        batches = []
        for done in range(0, count, _SAMPLES_AT_A_TIME):
            ranks = [chance.randrange(total) for _ in range(min(_SAMPLES_AT_A_TIME, count - done))]
            codes = map(self._layout.batch_of_literals, graph.solutions(ranks))
            batches.append(np.concatenate(list(codes)))
            yield 1.0
        return batches

    def _record(self, graph: SolutionGraph, effort: Effort) -> Working[int]:
        """Search, with every layer kept in the graph, and return the number of solutions."""

        def keep(literal: int, edges: Edges) -> None:
            # Each state has two edges and one of Python's integers, as long as a count of all.
            self._budget.keep(edges.width * (56 + len(self._order) // 16))
            graph.add_layer(literal, edges)

        counts = yield from self._forward(build.FALSE, effort, keep)
        if not counts:
            return 0
        return (yield from graph.count_completions())

    def _forward(
        self, tree: Node, effort: Effort, on_layer: Callable[[int, Edges], None]
    ) -> Working[dict[int | None, int]]:
        """Decide every literal, and return the number of solutions for each value of a tree.

        The first automaton works out that value, so the last layer has a state for each one.
        """
        if self._rules.is_impossible:
            return {}
        builder = AutomatonBuilder(self._rules, self._order, self._budget)
        automata = [builder.of_value(tree)]
        for constraint in self._rules.others:
            automata.append(builder.of_constraint(constraint))
            if not automata[-1].outcomes:
                return {}
            yield 0.0
        planner = Planner(self._rules, self._order, automata)
        layer, ways = first_layer(), Ways()
        for decided, decision in enumerate(planner.decisions()):
            self._pay_for(layer.shape[1], len(decision.sets), len(decision.updates), ways)
            layer, edges = next_layer(layer, decision)
            if layer.shape[1] == 0:
                return {}
            ways.follow(edges)
            on_layer(decision.literal, edges)
            effort["nodes"] += layer.shape[1]
            effort["widest_layer"] = max(effort["widest_layer"], layer.shape[1])
            yield decided / len(self._order)
        counts: dict[int | None, int] = {}
        for state, number in zip(layer.T.tolist(), ways.of_each_state(), strict=True):
            value = automata[0].outcomes[planner.number_in(state, 0)]
            counts[value] = counts.get(value, 0) + number
        return counts

    def _pay_for(self, states: int, words: int, updates: int, ways: Ways) -> None:
        """Raise Unsuited if the next decision is beyond the budget of memory or of work."""
        budget = self._budget
        # Each state may have two children, of which there are a few copies at a time.
        budget.need_room(16 * states * (3 * words + 2 * ways.words + updates + 5))
        budget.work += _STATES_PER_DECISION + states * (1 + words + updates) // 2
        if budget.is_spent:
            budget.allowed_work = int(self._head_start) + int(ways.total() * self._work_per_board)
            budget.need_work_left()
