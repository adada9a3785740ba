"""The recipes of docs/architecture.md and docs/propagators.md: some code and one entry each."""

from dataclasses import replace
from itertools import combinations, permutations, product
from math import gcd

import numpy as np
import pytest
from helpers import ENGINES, ROOT, brute_force, classes, listed, walked_solutions
from hypothesis import given, settings
from hypothesis import strategies as st

from cp_queens import GridProblem, InputError, Problem, check, compare, count, load, optimize, solve
from cp_queens.engines import catalog, first_run
from cp_queens.engines.native.rows import propagators as row_propagators
from cp_queens.engines.native.squares import propagators as square_propagators
from cp_queens.engines.protocols import RowSplitter
from cp_queens.expressions import build, named_rules
from cp_queens.expressions.context import Function
from cp_queens.expressions.named_rules import ROW_RULES
from cp_queens.problems import pieces
from cp_queens.problems.pieces import COLUMN, FALLING, RISING, ROW, VARIANTS, Leap, Ride
from cp_queens.problems.rules import NoQueenOn, OneQueenOn


def test_a_variant_with_one_diagonal(monkeypatch):
    monkeypatch.setitem(VARIANTS, "falling", pieces.variant("new", (ROW, COLUMN, FALLING)))
    assert count(Problem(11, variant="falling")).value == 596_483  # A099152


STEPS = [(a, b) for a in (-2, -1, 1, 2, 3) for b in range(-3, 4) if gcd(a, b) == 1]
RIDES = st.one_of(
    st.sampled_from([Ride("line", *step) for step in STEPS]),
    st.builds(
        Ride,
        st.just("ring"),
        st.sampled_from([-1, 1]),
        st.integers(-3, 3),
        st.just(True),
        st.none(),
    ),
    st.sampled_from([RISING, FALLING]),
)
LEAPS = st.builds(Leap, st.just("leap"), st.integers(1, 7), st.integers(1, 3), st.just(False))


@pytest.mark.slow
@settings(max_examples=30)
@given(st.lists(RIDES, max_size=3), st.lists(LEAPS, max_size=2), st.integers(5, 6))
def test_any_variant_that_can_be_made(rides, leaps, n):
    variant = pieces.variant("new", (ROW, COLUMN, *rides), leaps)
    expected = walked_solutions(n, variant)
    for symmetry in variant.symmetries:
        images = {
            tuple(c for _, c in sorted(symmetry.square(*s, n) for s in enumerate(q)))
            for q in expected
        }
        assert images == set(expected)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(VARIANTS, "new", variant)
        problem = Problem(n, variant="new")
        result = compare(problem, engines=ENGINES)
        assert (result.agree, result.runs[0].count) == (True, len(expected))
        assert count(problem, unique=True).value == len(classes(expected))


@pytest.mark.parametrize(
    ("rides", "leaps", "words"),
    [
        ((RISING, FALLING), (), "COLUMN"),
        ((COLUMN, Ride("row again", 0, -1)), (), "meet a row twice"),
        ((COLUMN, Ride("ring", 2, 1, wraps=True)), (), "meet a row twice"),
        ((COLUMN, Ride("far", 2, 2)), (), "passes over"),
        ((COLUMN,), (Leap("aside", 0, 2),), "one row down"),
        ((COLUMN,), (Leap("back", 1, -2),), "one column aside"),
    ],
)
def test_a_variant_that_engines_would_misread_cannot_be_made(rides, leaps, words):
    with pytest.raises(ValueError, match=words):
        pieces.variant("new", (ROW, *rides), leaps)


class OffColumnRange(NoQueenOn):
    def __init__(self, row, columns):
        self.row, self.columns = row, columns

    def holds(self, columns):
        return columns[self.row] not in self.columns

    def squares(self, layout):
        return [(self.row, column) for column in self.columns]


class OneOf(OneQueenOn):
    def __init__(self, *members):
        self.members = members

    def holds(self, columns):
        return len(set(enumerate(columns)) & set(self.members)) == 1

    def squares(self, layout):
        return self.members


@pytest.mark.parametrize("engine", ENGINES)
def test_rules_that_are_not_dataclasses(engine):
    problem = Problem(8).require(OffColumnRange(0, range(3)), OffColumnRange(1, range(4, 8)))
    assert listed(problem, engine=engine) == [q for q in brute_force(8) if q[0] > 2 and q[1] < 4]
    assert len(check([0, 4, 7, 5, 2, 6, 1, 3], problem)) == 2
    twice = Problem(6).require(OneOf((0, 1), (0, 1), (0, 2)))
    assert listed(twice, engine=engine) == [q for q in brute_force(6) if q[0] in (1, 2)]
    assert listed(Problem(6).require(OneOf()), engine=engine) == []


def derangement(context):
    q = context.queens
    return build.all_of(build.unequal(q[row], build.constant(row)) for row in range(q.n))


def test_the_named_function_of_the_docs(monkeypatch):
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    scope = dict(vars(named_rules))
    exec(text.split("```py\n")[1].split("```")[0], scope)
    entry = Function(scope["fixed_points"], "fixed_points(rows)")
    monkeypatch.setitem(ROW_RULES, "fixed_points", entry)
    result = compare(Problem(6, variant="rooks").require("fixed_points(n) == 2"), engines=ENGINES)
    assert (result.agree, result.runs[0].count) == (True, 135)  # A000387


def test_a_named_function(monkeypatch, file):
    stored = file('n = 4\nconstraints = ["q[0] == derangement[0]"]\n[data]\nderangement = [2]')
    monkeypatch.setitem(ROW_RULES, "derangement", Function(derangement, "derangement()"))
    result = compare(Problem(6, variant="rooks").require("derangement()"), engines=ENGINES)
    assert (result.agree, result.runs[0].count) == (True, 265)  # A000166
    assert listed(load(stored)) == [(2, 0, 3, 1)]
    with pytest.raises(InputError, match="not a function"):
        load(stored).require("derangement()")


class Permutations(RowSplitter):
    def boards(self, piece, effort):
        for board in permutations(range(self.n)):
            effort["nodes"] += 1
            queens = list(enumerate(board))
            if not any(
                self.model.piece.attacks(a, b, self.n) for a in queens for b in queens[: a[0]]
            ):
                yield np.array([board], np.int32)


def test_an_engine(monkeypatch, cli):
    def refusal(model):
        has_rules = model.placed or model.forbidden or model.constraints
        return catalog.Refusal("takes no rules") if has_rules else None

    entry = catalog.Entry(lambda job, observer: Permutations, refusal, "permutations")
    monkeypatch.setitem(catalog.ENGINES, "shuffle", entry)
    assert listed(6, engine="shuffle", cross_check=True) == brute_force(6)
    assert optimize(6, maximize="q[0]", engine="shuffle").objective == 4
    assert compare(6, engines="shuffle,cp").agree
    assert "720 permutations" in cli("count", 6, "--engine", "shuffle").err
    with pytest.raises(InputError, match="the shuffle engine takes no rules; use auto, cp, "):
        solve(Problem(6).block(0, 0), engine="shuffle")


def test_a_new_cp_engine_optimises_without_listing(monkeypatch):
    def never(job, observer):
        pytest.fail("it has listed boards")

    monkeypatch.setitem(catalog.ENGINES, "other", replace(catalog.ENGINES["cp"], lister=never))
    assert optimize(12, maximize="q[0]", engine="other").objective == 11


@pytest.fixture
def documented(monkeypatch):
    """The propagators of the docs. Their kernels are in no cache, and run as plain Python."""
    monkeypatch.setattr(first_run, "plain_seconds_left", 60)
    text = (ROOT / "docs" / "propagators.md").read_text(encoding="utf-8")
    scope = {}
    for block in text.split("```py\n")[1:3]:
        exec(block.split("```")[0], scope)
    return scope


def test_the_row_propagator_of_the_docs(documented, monkeypatch):
    problem = Problem(6, variant="rooks").place(5, 2).require("(q[0] * q[1] + q[2]) % 5 == 1")
    expected = [q for q in permutations(range(6)) if q[5] == 2 and (q[0] * q[1] + q[2]) % 5 == 1]
    without = count(problem, engine="backtrack")
    monkeypatch.setitem(row_propagators.PROPAGATORS, documented["LastRow"], 1.0)
    assert listed(problem, engine="backtrack") == expected
    assert count(problem, engine="backtrack").stats.nodes < without.stats.nodes


def test_the_square_propagator_of_the_docs(documented):
    rule = "(at(0, 0) + 2 * at(0, 1) + 4 * at(2, 2)) % 3 == 1"
    problem = GridProblem(3, queens=3, allow_attacks=True).require(rule)
    expected = sum(
        (((0, 0) in s) + 2 * ((0, 1) in s) + 4 * ((2, 2) in s)) % 3 == 1
        for s in combinations(product(range(3), repeat=2), 3)
    )
    without = count(problem, engine="backtrack")
    square_propagators.PROPAGATORS.insert(-1, documented["LastSquare"])
    try:
        with_it = count(problem, engine="backtrack")
    finally:
        square_propagators.PROPAGATORS.remove(documented["LastSquare"])
    assert with_it.value == without.value == expected
    assert with_it.stats.nodes < without.stats.nodes
