"""The recipes of docs/architecture.md: one new piece of code and one table entry each."""

from dataclasses import replace
from itertools import permutations
from math import gcd

import numpy as np
import pytest
from helpers import ENGINES, ROOT, brute_force, classes, listed, walked_solutions
from hypothesis import given, settings
from hypothesis import strategies as st

from cp_queens import InputError, Problem, check, compare, count, load, optimize, solve
from cp_queens.engines import catalog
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
