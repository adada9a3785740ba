"""What results show in a notebook."""

import pickle
import re

from helpers import ROOT
from svg_reading import colours_in, queens_in, squares_in, words_in

from cp_queens import (
    Board,
    GridProblem,
    Position,
    Problem,
    check,
    count,
    explain,
    heatmap,
    load,
    optimize,
    solve,
)
from cp_queens.checker import checker_of
from cp_queens.problems.base import solutions_of

REGIONS = ROOT / "examples" / "regions.txt"


def test_a_solution_keeps_its_regions():
    puzzle = load(REGIONS)
    (board,) = solve(puzzle)
    assert queens_in(board._repr_svg_()) == [list(enumerate(board))]
    assert colours_in(board._repr_svg_()) == colours_in(puzzle._repr_svg_())
    assert len(colours_in(board._repr_svg_())[0]) == 7


def test_a_position_keeps_its_board():
    problem = GridProblem(2, 5, queens=2).wall(0, 1)
    (position,) = solutions_of(problem, problem.layout.batch([[0, 2]]))
    assert queens_in(position._repr_svg_()) == [[(0, 0), (0, 2)]]
    assert 'width="5" height="2"' in position._repr_svg_()
    assert squares_in(position._repr_svg_(), "#3a3a3a") == [(0, 1)]
    assert queens_in(Position([(1, 3)])._repr_svg_()) == [[(1, 3)]]


def test_a_bad_board_shows_its_attacks():
    picture = check([2, 1, 3, 0])._repr_svg_()
    assert 'd="M2.5 0.5L1.5 1.5"' in picture
    assert "same diagonal: 0,2 and 1,1" in words_in(picture)


def test_a_bad_position_shows_the_uncovered_squares():
    problem = GridProblem(2, 4, dominate=True).wall(0, 2)
    picture = checker_of(problem).violations(problem.layout.batch([[0, 4]])[0])._repr_svg_()
    assert 'd="M0.5 0.5L0.5 1.5"' in picture
    assert re.findall(r"M(\d+) (\d+)\.5l\.5 -\.5", picture) == [("3", "0")]  # behind the wall


def test_an_explanation_is_the_commands_picture(cli):
    shown = explain(Problem(8).place(0, 0).place(1, 2))._repr_svg_()
    assert shown == cli("explain", 8, "--place", "0,0", "--place", "1,2", "--format", "svg").out


def test_a_heatmap_names_the_forced_squares():
    shown = heatmap(Problem(4).block(0, 1))._repr_svg_()
    assert "Forced squares: 0,2 1,0 2,3 3,1. Impossible squares: 12." in words_in(shown)


def test_an_optimum_shows_its_boards():
    best = optimize(6, maximize="q[0]", engine="backtrack")
    assert queens_in(best._repr_svg_()) == [list(enumerate([4, 2, 0, 5, 3, 1]))]
    assert "The optimum is 4." in words_in(best._repr_svg_())
    ties = optimize(8, maximize="sum(q)", all=True, engine="backtrack")._repr_svg_()
    assert "on 92 boards" in ties
    assert f"Only the first {len(queens_in(ties))} are drawn" in ties


def test_a_partial_result_does_not_look_complete():
    assert "<strong>92 solutions.</strong>" in count(8)._repr_html_()
    assert "partial" in count(22, time_limit=0)._repr_html_()
    assert "partial" in optimize(22, maximize="q[0]", time_limit=0)._repr_svg_()
    assert "Forced" not in heatmap(22, time_limit=0)._repr_svg_()


def test_what_cannot_be_drawn_is_left_to_its_text():
    assert Board(range(30_000))._repr_svg_() is None
    assert Problem(30_000)._repr_svg_() is None
    assert heatmap(65, time_limit=0)._repr_svg_() is None
    assert pickle.loads(pickle.dumps(explain(3)))._repr_svg_() is None


def test_the_name_of_a_rule_does_not_make_it_an_attack():
    grid = [["a attacks b"] * 4] * 2 + [["c"] * 4, ["d", "d", "e", "e"]]
    picture = check([1, 3, 0, 2], Problem(4).regions(grid))._repr_svg_()
    assert "A ring marks" in picture
    assert "An arrow" not in picture
