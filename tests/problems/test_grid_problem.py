"""What a GridProblem means, apart from any engine."""

import pickle

import pytest

from cp_queens import (
    GridProblem,
    InputError,
    Position,
    Problem,
    check,
    count,
    explain,
    heatmap,
    solve,
)


def test_the_default_number_of_queens():
    assert GridProblem(6, 8).queens == GridProblem(8, 6).queens == 6
    assert GridProblem(8, dominate=True).queens == "any"
    assert GridProblem(8, stars=2).queens == 16
    assert GridProblem(8) == GridProblem(8, 8, queens=8) != Problem(8)


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: GridProblem(65), "at most 64 rows"),
        (lambda: GridProblem(4, 0), "columns must be at least 1"),
        (lambda: GridProblem(4, queens=-1), "at least 0"),
        (lambda: GridProblem(4, queens=10**20), "at most 4,096"),
        (lambda: GridProblem(4, stars=10**20), "at most 64"),
        (lambda: GridProblem(4, queens="all"), '"any"'),
        (lambda: GridProblem(4, dominate="no"), "true or false"),
        (lambda: GridProblem(3, 4).wall(3, 0), "rows run from 0 to 2, and columns from 0 to 3"),
        (lambda: GridProblem(3, 4).place("e1"), "a1 to d3"),
        (lambda: GridProblem(4).require("q[0] > 1"), r"write at\(row, column\)"),
        (lambda: GridProblem(3, 4).require("queens < n"), "rows or columns"),
        (lambda: Problem(4).require("queens > 1"), "--queens"),
        (lambda: GridProblem(3, 4, variant="toroidal"), "toroidal variant and a board that is not"),
        (lambda: GridProblem(4, variant="toroidal").wall(0, 0), "toroidal variant and walls"),
        (lambda: GridProblem(4).wall(0, 0).with_variant("toroidal"), "variant and walls"),
        (lambda: GridProblem(8, stars=2, dominate=True), "stars and dominate"),
        (lambda: GridProblem(8, stars=2, queens=8), "stars and another number"),
        (lambda: GridProblem(8, stars=2, variant="amazon"), "stars and the amazon"),
        (lambda: GridProblem(8, 9, stars=2), "not square"),
        (lambda: Position([(0, 1), (0, 1)]), "twice"),
        (lambda: Position([1, 3, 0, 2]), "pair"),
    ],
)
def test_refusals(build, words):
    with pytest.raises(InputError, match=words):
        build()


@pytest.mark.parametrize("engine", ["scan", "counters", "csp", "local"])
def test_engines_that_need_a_queen_in_each_row_say_what_to_use(engine):
    for task in (count, lambda *given, **options: solve(*given, limit=1, **options)):
        with pytest.raises(InputError, match="use auto, cp, cp-plain, backtrack"):
            task(GridProblem(4, queens=3), engine=engine)


def test_long_counts_are_refused(tmp_path):
    for options in ({"checkpoint": tmp_path / "count.db"}, {"scheduler": "tcp://127.0.0.1:1"}):
        with pytest.raises(InputError, match="--jobs"):
            count(GridProblem(4), **options)
    assert not list(tmp_path.iterdir())


def test_attacked_follows_a_wall_that_is_built_later():
    row = GridProblem(1, 3, queens=1).require("attacked(0, 2)").maximize("attacked(0, 2)")
    assert [position.squares for position in solve(row, order="sorted")] == [((0, 0),), ((0, 1),)]
    walled = pickle.loads(pickle.dumps(row.wall(0, 1)))
    assert (count(walled).value, walled.objective.formula.value([(0, 0)])) == (0, 0)


@pytest.mark.parametrize("engine", ["cp", "backtrack"])
def test_a_nightrider_leaps_over_a_wall(engine):
    problem = GridProblem(3, 5, queens=2, variant="nightrider").wall(1, 2).place(0, 0)
    others = [position[1] for position in solve(problem, engine=engine, order="sorted")]
    assert others == [(1, 3), (1, 4), (2, 3)]
    assert str(check([(0, 0), (2, 4)], problem)[0]) == "same nightrider line: 0,0 and 2,4"


def test_data_hides_the_newer_names():
    problem = GridProblem(2, queens="any", data={"queens": 1, "attacked": [0, 1]})
    assert count(problem.require("at(queens, attacked[0])")).value == 1


def test_rules_hold_on_squares():
    problem = GridProblem(2, 3, queens=2).place(0, 0).block(0, 1).exclude_diagonal(0, 2, "rising")
    problem = problem.regions(["AAB", "ABB"]).require("at(1, 2)", lambda squares: (1, 2) in squares)
    (position,) = solve(problem)
    assert position == Position([(1, 2), (0, 0)])
    assert str(position) == "Q..\n..Q"
    assert all(rule.holds(position.squares) for rule in problem.constraints)
    assert not any(rule.holds(((0, 1), (1, 0), (1, 1), (0, 2))) for rule in problem.constraints)


def test_the_checker_names_each_fault():
    problem = GridProblem(3, 4, queens=2, dominate=True).wall(0, 1)
    assert [str(each) for each in check(Position([(0, 0), (0, 1), (1, 0), (2, 0)]), problem)] == [
        "on a wall: 0,1",
        "4 queens, not 2",
        "same column: 0,0; 1,0; 2,0",
        "not attacked: 0,3",
    ]


def test_a_heatmap_and_an_explanation():
    # Two queens that do not attack each other on 2 x 3 are a knight's move apart.
    assert heatmap(GridProblem(2, 3)).squares == [[1, 0, 1], [1, 0, 1]]
    found = explain(GridProblem(2, 3).block(0, 0).block(0, 1).block(0, 2))
    assert (found.conflict, found.minimal, len(found.repair)) == (
        ["block 0,0", "block 0,2"],
        True,
        1,
    )
    assert found.board in (Position([(0, 0), (1, 2)]), Position([(0, 2), (1, 0)]))
