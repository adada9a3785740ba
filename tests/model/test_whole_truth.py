"""An engine learns everything from the model, and honours all of it."""

import ast
import gc
import random
from collections import Counter
from itertools import combinations, islice, permutations
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType

import numpy as np
import pytest
from helpers import ROOT

from cp_queens import Constraint, GridProblem, Problem
from cp_queens.engines import catalog
from cp_queens.engines.protocols import NO_COST, Effort, Job, Subproblem
from cp_queens.expressions import build
from cp_queens.model.constraints import (
    AtLeastOne,
    AtMostOne,
    AtMostOneSide,
    Between,
    ExactlyOne,
    Holds,
    WeightedSum,
)
from cp_queens.model.model import Model
from cp_queens.model.passes import simplified
from cp_queens.model.rewriting import TreeWriter
from cp_queens.observer import Observer
from cp_queens.problems.base import BaseProblem
from cp_queens.problems.rules import Rule
from cp_queens.search.query import Query


class Posted(Constraint):
    def holds(self, columns):
        return True

    def post(self, model, queens):
        pass


def reachable(root):
    """All the data that an object refers to. A user's `post` is code, which `cp` has to call."""
    code = type | ModuleType | FunctionType | MethodType | BuiltinFunctionType
    seen, waiting = {}, [root]
    while waiting:
        thing = waiting.pop()
        if id(thing) not in seen and not isinstance(thing, code):
            seen[id(thing)] = thing
            waiting += gc.get_referents(thing)
    return seen.values()


def has_a_problem_or_rule(root):
    return any(isinstance(thing, BaseProblem | Rule | Constraint) for thing in reachable(root))


@pytest.mark.parametrize(
    "problem",
    [
        Problem(4).regions(["AABB", "AABB", "CCDD", "CCDD"]).place(0, 1).require("q[1] > q[2]"),
        Problem(5).block(0, 0).require(Posted(), lambda q: True).minimize("q[0]"),
        GridProblem(4).require("at(0, 1) or at(0, 2)"),
        GridProblem(3, armies=2, dominate=True).wall(1, 1).maximize("army"),
    ],
)
def test_no_engine_can_reach_a_problem_or_its_rules(problem):
    query = Query(simplified(problem), problem=problem)
    assert has_a_problem_or_rule(query)
    for name in catalog.ENGINES:
        assert not has_a_problem_or_rule(catalog.engine(name).own_job(query))


def test_no_engine_imports_a_kind_of_rule():
    rules = {f"cp_queens.problems.{name}" for name in ("rules", "formula", "user", "base")}
    for path in (ROOT / "cp_queens" / "engines").rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        assert rules.isdisjoint(imported), path


# Each type of constraint on some literals, with its meaning on the set of those that are true.


def at_most_one(some, chance, layout):
    return AtMostOne(some), lambda true: len(true & {*some}) <= 1


def at_least_one(some, chance, layout):
    return AtLeastOne(some[:2]), lambda true: len(true & {*some[:2]}) >= 1


def exactly_one(some, chance, layout):
    return ExactlyOne(some), lambda true: len(true & {*some}) == 1


def between(some, chance, layout):
    low = chance.randint(1, 2)
    high = low + chance.randint(0, 1)
    return Between(some, low, high), lambda true: low <= len(true & {*some}) <= high


def weighted_sum(some, chance, layout):
    weights = tuple(chance.choice([-3, -1, 1, 2]) for _ in some)
    low = chance.randint(-1, 1)
    high = low + chance.randint(0, 2)

    def holds(true):
        return low <= sum(w for each, w in zip(some, weights, strict=True) if each in true) <= high

    return WeightedSum(some, weights, low, high), holds


def at_most_one_side(some, chance, layout):
    sides = some[:3], some[3:5], some[5:]
    return AtMostOneSide(sides), lambda true: sum(bool(true & {*side}) for side in sides) <= 1


def tree(some, chance, layout):
    odd = build.modulo(build.add(map(TreeWriter(layout).literal, some)), build.constant(2))
    return Holds(odd), lambda true: len(true & {*some}) % 2 == 1


TYPES = [at_most_one, at_least_one, exactly_one, between, weighted_sum, at_most_one_side, tree]


def by_rows(variant):
    def is_peaceful(q):
        return all(abs(q[a] - q[b]) != b - a for a, b in combinations(range(6), 2))

    boards = [q for q in permutations(range(6)) if variant == "rooks" or is_peaceful(q)]
    sets = [frozenset(6 * row + column for row, column in enumerate(q)) for q in boards]
    return Problem(6, variant=variant).layout, sets


def by_squares():
    layout = GridProblem(3, queens="any", allow_attacks=True).layout
    return layout, [frozenset(s) for size in range(10) for s in combinations(range(9), size)]


BOARDS = {"queens": by_rows("classic"), "rooks": by_rows("rooks"), "squares": by_squares()}


class EveryBoard:
    """An incumbent that is content with nothing, so an optimiser has to offer all."""

    ceiling = NO_COST

    def __init__(self):
        self.batches = []

    def offer(self, boards):
        self.batches.append(boards)


def answer_of(steps):
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def literal_sets(batches, layout):
    codes = np.concatenate([np.zeros((0, layout.width), int), *batches]).tolist()
    return sorted(sorted(layout.true_literals(code)) for code in codes)


@pytest.mark.slow
@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("name", catalog.ENGINES)
def test_each_engine_honours_each_type_of_constraint_or_refuses(name, board, kind):
    layout, candidates = BOARDS[board]
    chance = random.Random(f"{board} {kind.__name__}")
    expected = candidates
    while not 0 < len(expected) < len(candidates):  # so that the constraint decides something
        some = tuple(sorted(chance.sample(range(layout.literals), 7)))
        constraint, holds = kind(some, chance, layout)
        expected = sorted(sorted(true) for true in candidates if holds(true))
    model = Model(layout, constraints=(constraint,), cost=TreeWriter(layout).literal(some[0]))
    engine = catalog.engine(name)
    if not engine.fits(model):
        assert board == "squares" or not engine.is_complete
        return
    entry = engine.entry
    if not engine.is_complete:
        found = []
        for seed in range(3):  # with any one of them, it may give up
            job = engine.own_job(Job(model, use_symmetry=False, limit=1, seed=seed))
            batches = entry.lister(job, Observer())(job).boards(Subproblem(), Effort())
            found += literal_sets(islice(filter(len, batches), 1), layout)
        assert found and all(each in expected for each in found)
        return
    job = engine.own_job(Job(model, use_symmetry=False))
    if entry.lister:
        batches = entry.lister(job, Observer())(job).boards(Subproblem(), Effort())
        assert literal_sets(batches, layout) == expected
    if entry.summarizer:
        counts = answer_of(entry.summarizer(job, Observer())(job).counts_by(model.cost, Effort()))
        assert counts == Counter(int(some[0] in true) for true in expected)
    if entry.tallier:
        tallies = entry.tallier(job, Observer())(job).tally(Subproblem(), Effort())
        assert sum(tallies) == len(expected)
    if entry.optimizer:
        incumbent = EveryBoard()
        list(entry.optimizer(job, Observer())(job).improve(incumbent, Effort()))
        assert literal_sets(incumbent.batches, layout) == expected
