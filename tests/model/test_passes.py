import random
from dataclasses import replace
from itertools import permutations

import pytest
from helpers import ENGINES, brute_force, classes, is_classic_solution, listed, python_value

from cp_queens import GridProblem, Position, Problem, compare, count, explain, optimize, solve
from cp_queens.errors import DisagreementError
from cp_queens.expressions.tree import Op, postorder
from cp_queens.model import passes
from cp_queens.model.constraints import AtLeastOne, AtMostOne, Between, WeightedSum
from cp_queens.model.passes import PASSES, capacity, simplified

ABOUT_ONE_ROW = [
    "q[{r}] == {c}",
    "2 * q[{r}] + 1 == {c}",
    "{c} - q[{r}] != 2",
    "not at({r}, {c})",
    "q[{r}] % 3 == 1",
    "6 // (q[{r}] - {c}) > 1",
    "q[{r}] - {c}",
    "0 * q[{r}] == {c}",
]


@pytest.mark.parametrize("seed", range(25))
def test_a_rule_about_one_row_becomes_squares(seed):
    chance = random.Random(seed)
    texts = [
        text.format(r=chance.randrange(3), c=chance.randrange(-1, 7))
        for text in chance.sample(ABOUT_ONE_ROW, 2)
    ]
    problem = Problem(6, variant="semi").require(*texts)
    assert simplified(problem).constraints == ()
    expected = [q for q in brute_force(6, "semi") if all(python_value(t, q) for t in texts)]
    for engine in ENGINES:
        assert listed(problem, engine=engine) == expected


def test_an_equation_places_a_queen_on_a_board_of_any_size():
    model = simplified(Problem(10**6).require("q[3] == 5", "q[4] != 0"))
    assert (model.column_of, model.squares(model.forbidden)) == ({3: 5}, ((4, 0),))


def test_a_rule_about_one_square():
    problem = GridProblem(3, 4, queens=1).require("not at(0, 0)", "2 * at(1, 1) < 1")
    assert (simplified(problem).expressions, count(problem).value) == ([], 10)
    assert count(problem.require("at(2, 2) * 3 > 2")).value == 1
    assert count(problem.require("at(2, 2) == 2")).value == 0


def test_a_conflict_names_the_rules_as_they_were_stated():
    found = explain(Problem(8).require("q[0] == 0", "q[5] > 1").place(1, 1))
    assert found.conflict == ["q[0] == 0", "place 1,1"]


def as_squares(boards):
    return [tuple(enumerate(q)) for q in boards]


@pytest.mark.parametrize("engine", ["auto", "cp", "backtrack"])
def test_a_full_grid_is_searched_by_rows_and_answered_as_stated(engine):
    def squares(problem, **options):
        found = list(solve(problem, engine=engine, order="sorted", **options))
        assert all(isinstance(each, Position) for each in found)
        return [each.squares for each in found]

    assert simplified(GridProblem(8)).by_rows
    assert squares(GridProblem(8), unique=True) == as_squares(classes(brute_force(8)))
    assert squares(GridProblem(9)) == as_squares(brute_force(9))
    assert squares(GridProblem(6, stars=1)) == as_squares(brute_force(6, "no-touch"))
    problem = GridProblem(7, dominate=True, queens=7).require("at(0, 1) + at(1, 4) == 1")
    expected = [q for q in brute_force(7) if (q[0] == 1) + (q[1] == 4) == 1]
    assert squares(problem.require(lambda queens: (6, 6) not in queens)) == as_squares(
        q for q in expected if q[6] != 6
    )
    goal = "sum(r * c * at(r, c) for r in range(7) for c in range(7))"
    best = optimize(problem, maximize=goal, engine=engine)
    assert best.objective == max(sum(r * c for r, c in enumerate(q)) for q in expected)
    assert squares(GridProblem(4).place(0, 1).place(0, 2)) == []


def test_a_grid_that_forces_no_permutation_keeps_its_squares():
    for problem in (GridProblem(5, 6), GridProblem(5, queens=4), GridProblem(5).wall(2, 2)):
        assert not simplified(problem).by_rows
    assert count(GridProblem(3, allow_attacks=True)).value == 84  # 9 choose 3
    assert count(GridProblem(4, variant="rooks")).value == len([*permutations(range(4))])


@pytest.mark.parametrize(
    "fault",
    [lambda model: replace(model, placed=(1,)), lambda model: replace(model, constraints=())],
)
def test_the_checker_notices_a_fault_in_a_pass(monkeypatch, fault):
    problem = Problem(5).require("q[0] == 2", "q[1] < q[2]")
    assert compare(problem).agree
    monkeypatch.setattr(passes, "PASSES", [*PASSES, fault])
    assert compare(problem).agree is False


FREE = GridProblem(3, queens="any", allow_attacks=True)
TWO_KINDS = GridProblem(1, 2, pieces={"king": "any", "rook": "any"}, peace="none")
TOP = "(at(0, 0) + at(0, 1) + at(0, 2))"


@pytest.mark.parametrize(
    ("problem", "text", "constraints"),
    [
        (FREE, f"{TOP} <= 1", [AtMostOne((0, 1, 2))]),
        (FREE, f"not 3 * {TOP} > 5", [AtMostOne((0, 1, 2))]),
        (FREE, f"{TOP} > 0", [AtLeastOne((0, 1, 2))]),
        (FREE, f"2 * {TOP} == 4", [Between((0, 1, 2), 2, 2)]),
        (FREE, f"{TOP} <= 3", []),
        (FREE, "(not at(0, 0)) + (not at(0, 1)) >= 1", [AtMostOne((0, 1))]),
        (FREE, "not (at(0, 0) and at(2, 2))", [AtMostOne((0, 8))]),
        (FREE, "at(0, 0) or at(1, 1)", [AtLeastOne((0, 4))]),
        (
            FREE,
            "2 * at(0, 0) + at(0, 1) <= 2 * at(0, 2)",
            [WeightedSum((0, 1, 2), (2, 1, -2), -2, 0)],
        ),
        (TWO_KINDS, "at(0, 0) + at(0, 1) <= 1", [AtMostOne((0, 1, 2, 3))]),
        (Problem(4), "sum(at(r, r) for r in range(n)) >= 2", [Between((0, 5, 10, 15), 2, 4)]),
    ],
)
def test_a_linear_expression_reaches_the_engines_as_a_count(problem, text, constraints):
    before = simplified(problem).constraints
    assert simplified(problem.require(text)).constraints == (*before, *constraints)


def test_a_sum_that_no_board_can_reach_leaves_no_solution():
    assert count(FREE.require(f"2 * {TOP} == 3")).value == 0
    assert count(FREE.require(f"{TOP} >= 4")).value == 0


def test_a_large_full_grid():
    (position,) = solve(GridProblem(64, 64), limit=1)
    assert is_classic_solution([column for _, column in position])


def test_kings_on_a_torus_get_blocks_in_place_of_pairs():
    model = simplified(GridProblem(5, pieces=["king"], variant="toroidal"))
    blocks = {
        frozenset((r + a) % 5 * 5 + (c + b) % 5 for a in (0, 1) for b in (0, 1))
        for r in range(5)
        for c in range(5)
    }
    assert len(model.constraints) == 25
    assert {frozenset(each.literals) for each in model.constraints} == blocks


def test_limits_that_add_up_to_the_total_are_met_exactly():
    points = GridProblem(5, queens=10, allow_attacks=True).require("no_three_in_line()")
    rows = [Between(tuple(range(5 * r, 5 * r + 5)), 2, 2) for r in range(5)]
    columns = [Between(tuple(range(c, 25, 5)), 2, 2) for c in range(5)]
    assert set(simplified(points).implied) >= {*rows, *columns}
    assert count(points, engine="backtrack").value == 32  # OEIS A000755
    centaurs = GridProblem(10, pieces={"KN": 25})
    assert (0, 1, 10, 11) in [each.literals for each in simplified(centaurs).implied]


@pytest.mark.parametrize("engine", ["backtrack", "cp", "sat"])
def test_more_pieces_than_there_is_room_for_need_no_search(engine):
    result = count(GridProblem(12, pieces={"king": 37}), engine=engine)
    assert result.value == 0
    assert result.stats.nodes <= 1


def test_disjoint_cliques_bound_an_objective():
    kings = GridProblem(9, pieces=["king"]).maximize("pieces()")
    assert simplified(kings).least_cost == -25
    assert optimize(kings, time_limit=0).bound == 25
    # The best square of each block is in its lower row.
    weighted = GridProblem(4, pieces=["king"]).maximize("sum(r * at(r, c) for r, c in squares)")
    assert simplified(weighted).least_cost == -2 * (1 + 3)


@pytest.mark.parametrize(
    "task",
    [
        lambda: optimize(GridProblem(3, pieces=["king"]), maximize="pieces()", cross_check=True),
        lambda: count(GridProblem(3, pieces={"king": 4}), cross_check=True),
        lambda: count(GridProblem(3, pieces={"king": 4}), by="at(0, 0)", cross_check=True),
        lambda: list(solve(GridProblem(3, pieces={"king": 4}), cross_check=True)),
    ],
)
def test_a_cross_check_notices_a_wrong_deduction(monkeypatch, task):
    def one_part(literals, rivals):  # so there seems to be room for one king, and not for four
        return [literals]

    monkeypatch.setattr(capacity, "clique_partition", one_part)
    with pytest.raises(DisagreementError):
        task()


def test_cp_sat_confirms_a_pigeonhole_bound_without_being_told_it():
    knights = GridProblem(12, pieces=["knight"])
    best = optimize(knights, maximize="pieces()", cross_check=True, time_limit=60)
    assert best.objective == 72  # OEIS A030978
    assert (best.cross_check.engine, best.cross_check.status) == ("cp", "confirmed")


def test_a_line_is_asked_once_whether_it_holds_a_piece():
    safe = "sum(not at(r, c) and not attacked(r, c) for r, c in squares)"
    model = simplified(GridProblem(6, queens=3, allow_attacks=True).maximize(safe))
    ors = [node for node in postorder(model.cost) if node.op is Op.ANY]
    lines = 2 * 6 + 2 * 9  # of two squares or more
    assert len(ors) == lines + 36
    assert max(len(node.args) for node in ors) == 6
