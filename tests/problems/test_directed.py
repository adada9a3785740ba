"""Counters, pawns and other directed pieces, whose attacks need not be mutual."""

from itertools import combinations, permutations, product
from math import comb

import pytest

from cp_queens import GridProblem, InputError, Piece, check, count, solve

GRID_ENGINES = ["backtrack", "cp", "sat"]
LANCE = Piece("lance", rides=[(-1, 0)], directed=True)


@pytest.mark.parametrize(
    ("n", "pawns", "ways"),
    [(2, 2, 3), (4, 8, 30), pytest.param(6, 18, 410, marks=pytest.mark.slow)],
)
def test_two_armies_of_pawns(cli, n, pawns, ways):
    """OEIS A294240."""
    assert cli("count", n, "--armies", 2, "--piece", f"pawn={pawns}").out == f"{ways}\n"


@pytest.mark.parametrize(("colour", "ahead"), [("white", -1), ("red", -1), ("black", 1)])
def test_a_pawn_attacks_diagonally_ahead(colour, ahead):
    problem = GridProblem(3, pieces={f"{colour}:pawn": 1}).place(1, 1)
    squares = product(range(3), repeat=2)
    attacked = [s for s in squares if count(problem.require(f"attacked{s}")).value]
    assert attacked == [(1 + ahead, 0), (1 + ahead, 2)]


@pytest.mark.parametrize("engine", GRID_ENGINES)
def test_a_counter_may_stand_behind_a_lance_but_not_before_it(engine):
    problem = GridProblem(3, 1, pieces={LANCE: 1, "counter": 1})
    found = sorted(sorted(each.pieces.items()) for each in solve(problem, engine=engine))
    rows = combinations(range(3), 2)
    assert found == [[((a, 0), "lance"), ((b, 0), "counter")] for a, b in rows]
    (violation,) = check([(0, 0, "counter"), (2, 0, "lance")], problem)
    assert str(violation) == "lance attacks counter: 2,0 and 0,0"


@pytest.mark.parametrize("engine", GRID_ENGINES)
def test_on_a_torus_two_lances_need_a_blocker_before_each(engine):
    def is_safe(first, second, blockers):
        between = {row % 5 for row in range(second + 1, first if first > second else first + 5)}
        return bool(between & blockers)

    expected = sum(
        is_safe(a, b, {*blockers}) and is_safe(b, a, {*blockers})
        for a, b in combinations(range(5), 2)
        for blockers in combinations({*range(5)} - {a, b}, 2)
    )
    problem = GridProblem(5, pieces={LANCE: 2, "blocker": 2}, variant="toroidal")
    for square in product(range(5), range(1, 5)):
        problem = problem.block(square)
    assert count(problem, engine=engine).value == expected


@pytest.mark.parametrize("engine", GRID_ENGINES)
def test_domination_by_pawns(engine):
    squares = list(product(range(3), range(4)))

    def dominates(pawns):
        return all({(r, c), (r + 1, c - 1), (r + 1, c + 1)} & {*pawns} for r, c in squares)

    problem = GridProblem(3, 4, pieces={"pawn": 7}, dominate=True, allow_attacks=True)
    assert count(problem, engine=engine).value == sum(map(dominates, combinations(squares, 7)))


def test_a_counter_attacks_nothing_and_stops_a_ride_only_with_line_of_sight():
    assert count(GridProblem(3, pieces={"counter": 4})).value == comb(9, 4)
    pieces = {"white:rook": 1, "white:counter": 1, "black:counter": 1}
    assert count(GridProblem(1, 3, pieces=pieces)).value == 0
    assert count(GridProblem(1, 3, pieces=pieces, line_of_sight=True)).value == 2


@pytest.mark.parametrize(
    "moves",
    [{"leaps": [(-1, 1), (-1, -1)]}, {"rides": [(-1, 0)]}, {"leaps": [(1, 2), (1, -2), (-1, 2)]}],
)
def test_steps_are_never_mirrored_in_silence(moves):
    with pytest.raises(InputError, match="directed=True"):
        Piece("lopsided", **moves)


def test_steps_may_list_all_their_mirror_images():
    every = [(a * r, b * c) for r, c in permutations((1, 2)) for a, b in product((1, -1), repeat=2)]
    assert Piece("horse", leaps=every) == Piece("horse", leaps=[(1, 2)])


def test_a_users_own_piece_hides_the_pawn_and_the_counter():
    for name in ("pawn", "counter"):
        problem = GridProblem(1, 3, pieces={Piece(name, leaps=[(0, 1)]): 2})
        assert [each.squares for each in solve(problem)] == [((0, 0), (0, 2))]


def test_the_pawn_keeps_its_letter():
    problem = GridProblem(1, 2, pieces={Piece("panda"): 1, "pawn": 1}).place((0, 0), "pawn")
    assert [str(each) for each in solve(problem)] == ["PA"]


@pytest.mark.parametrize(
    ("notation", "same"), [("W0", "R"), ("N0", "NN"), ("L", "C"), ("J", "Z"), ("F0J", "BZ")]
)
def test_other_spellings_of_betzas_notation(notation, same):
    def positions(kind):
        return [each.squares for each in solve(GridProblem(5, pieces={kind: 2}), order="sorted")]

    assert positions(notation) == positions(same)
