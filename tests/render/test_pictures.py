import os
import random
import re
import sys
from itertools import product
from subprocess import Popen
from xml.etree import ElementTree

import pytest
from helpers import ENGINES, ROOT, brute_force
from published import TOP_ROW
from rich.color import ColorSystem
from svg_reading import SVG, colours_in, grey, names_in, queens_in, squares_in, words_in

from cp_queens import Board, GridProblem, Problem, compare, generate, heatmap, load, solve
from cp_queens.render.colours import region_tints
from cp_queens.render.scene import Panel, Scene
from cp_queens.render.svg import QUEEN
from cp_queens.render.terminal import PLAIN, Screen, drawn

REGIONS = ROOT / "tests" / "data" / "typed" / "regions.txt"


def on_terminal(*arguments, progress_after="inf", **environment):
    """Whether progress shows must not depend on the speed of the machine."""
    program = (
        "from cp_queens.cli import console, main\n"
        f"console.QUIET_SECONDS = float('{progress_after}')\n"
        "main.main()"
    )
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    settings = {
        "TERM": "xterm-256color",
        "COLUMNS": "80",
        "NO_COLOR": "",
        "PYTHONIOENCODING": "utf-8",
    }
    output = b""
    command = [sys.executable, "-c", program, *map(str, arguments)]
    with Popen(command, stdout=theirs, stderr=theirs, env=os.environ | settings | environment):
        os.close(theirs)
        try:
            while chunk := os.read(ours, 65536):
                output += chunk
        except OSError:  # how Linux says that the other end has closed
            pass
    os.close(ours)
    return output.decode().replace("\r\n", "\n")


@pytest.mark.parametrize("engine", ENGINES)
def test_heatmap(engine):
    result = heatmap(8, engine=engine)
    assert (result.count, result.squares[0]) == (92, TOP_ROW[8])
    assert result.squares == [
        [sum(q[r] == c for q in brute_force(8)) for c in range(8)] for r in range(8)
    ]


def test_heatmap_formats(cli):
    assert cli("heatmap", 11, "--format", "json").json["squares"][0] == TOP_ROW[11]
    assert cli("heatmap", 8).out.split("\n")[0].split() == list(map(str, TOP_ROW[8]))
    hint = cli("heatmap", 4, "--block", "0,1", "--format", "svg")
    assert len(ElementTree.fromstring(hint.out).findall(f"{SVG}circle")) == 4
    assert "Forced squares: 0,2 1,0 2,3 3,1. Impossible squares: 12" in hint.err


def test_a_partial_heatmap_calls_nothing_forced_or_impossible(cli):
    ran = cli("heatmap", 24, "--time-limit", 0.1, "--format", "svg")
    assert ran.code == 3
    assert "partial" in ran.out
    assert not re.search("(?i)forced|×", ran.out + ran.err)


def test_a_contact_sheet_shows_the_boards(cli, tmp_path):
    assert cli("solve", 6, "-o", tmp_path / "six.svg").code == 0
    assert queens_in((tmp_path / "six.svg").read_text()) == [
        list(enumerate(q)) for q in brute_force(6)
    ]


def test_large_requests_become_dots_or_are_refused(cli):
    assert cli("solve", 500, "--limit", 1, "--format", "svg").out.count("<circle") == 500
    for arguments in ([12], [10**6, "--limit", 1]):
        ran = cli("solve", *arguments, "--format", "svg")
        assert (ran.code, ran.out) == (2, "")
        assert "picture" in ran.err


def test_users_text_stays_text(cli, file):
    path = file("<script>,<script>\n[red]\x1b[31m&,[red]\x1b[31m&\n")
    picture = cli("solve", path, "--variant", "rooks", "--format", "svg").out
    titles = [title.text for title in ElementTree.fromstring(picture).iter(f"{SVG}title")]
    assert titles[:2] == ["<script>", "[red]\\x1b[31m&"]
    words = cli("explain", path, "--variant", "rooks").out
    assert "[red]\\x1b[31m&" in words
    assert "\x1b" not in words
    ElementTree.fromstring(cli("explain", 4, "-c", "q[0] < 0", "--format", "svg").out)


def test_notebook_displays():
    assert queens_in(Board([1, 3, 0, 2])._repr_svg_()) == [[(0, 1), (1, 3), (2, 0), (3, 2)]]
    picture = Problem(4).place(2, 1).require("q[0] < 2")._repr_svg_()
    assert queens_in(picture) == [[(2, 1)]]
    assert "q[0] &lt; 2" in picture
    assert "<td>backtrack</td><td>2</td>" in compare(4)._repr_html_()


def test_a_terminal_gets_boards_side_by_side_in_colour():
    text = on_terminal("solve", 6)
    assert "\x1b[" in text
    lines = re.sub(r"\x1b\[[\d;]*m", "", text).split("\n")
    assert lines[0].split() == ["#1", "#2", "#3"]
    assert lines[2].count("♛") == 3
    assert max(map(len, lines)) <= 80


@pytest.mark.slow
def test_marks_are_told_apart_in_plain_ascii():
    text = on_terminal(
        "solve", REGIONS, "--place", "0,1", "--block", "3,3", NO_COLOR="1", PYTHONIOENCODING="ascii"
    )
    assert text.isascii()
    assert "\x1b" not in text
    assert "0 | a [Q] b  b |\n1 | a  a  b  Q |\n2 | Q  c  d  d |\n3 | c  c  Q  x |" in text


@pytest.mark.slow
def test_long_work_shows_progress_only_on_a_terminal(cli):
    shown = on_terminal("count", 22, "--time-limit", 2, progress_after=0)
    assert re.search(r"counting \d+ s .* found", shown)
    assert "\r" not in cli("count", 22, "--time-limit", 1.3).err


@pytest.mark.slow
def test_the_chart(cli, tmp_path):
    pytest.importorskip("matplotlib")
    assert cli("compare", "4..6", "--plot", tmp_path / "a.png").code == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert (
        cli(
            "compare", 14, "--engines", "scan", "--time-limit", 0.05, "--plot", tmp_path / "a.svg"
        ).code
        == 3
    )
    assert "timed out" in (tmp_path / "a.svg").read_text()


def test_a_missing_extra_is_reported_before_any_search(cli, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    ran = cli("compare", 30, "--plot", tmp_path / "a.png")
    assert ran.code == 2
    assert ".[plot]" in ran.err


def test_a_region_keeps_its_colour_and_shows_its_name(cli):
    puzzle = ROOT / "examples" / "regions.txt"
    (whole,) = colours_in(cli("solve", puzzle, "--format", "svg").out)
    picture = cli("explain", puzzle, "--place", "0,0", "--format", "svg").out
    conflict, repaired = colours_in(picture)
    assert 0 < len(conflict) < len(whole)
    assert conflict.items() <= whole.items() and repaired == whole
    assert names_in(picture) == [set(conflict), set(whole)]


def test_neighbours_differ_in_greyscale_and_in_sixteen_colours():
    for problem in generate("regions", 9, seed=0, count=5).problems:
        name = {square: region.name for region in problem.constraints for square in region.members}
        (fills,) = colours_in(problem._repr_svg_())
        assert len(set(fills.values())) == 9
        text = "".join(drawn(Panel(Scene.of(problem), ()), Screen(80, ColorSystem.STANDARD, True)))
        backgrounds = re.findall(r"\x1b\[30;(\d+)m", text)
        assert len(backgrounds) == 81
        for (r, c), (down, across) in product(name, ((0, 1), (1, 0))):
            if (other := name.get((r + down, c + across), name[r, c])) != name[r, c]:
                assert abs(grey(fills[name[r, c]]) - grey(fills[other])) > 12
                assert backgrounds[9 * r + c] != backgrounds[9 * (r + down) + c + across]


def test_a_rectangle_with_a_wall():
    problem = GridProblem(2, 4, dominate=True).wall(0, 1).place(1, 0)
    problem = problem.exclude_diagonal(0, 2, "falling").exclude_diagonal(1, 1, "falling")
    board = drawn(Panel(Scene.of(problem), [(1, 0)]), PLAIN)[1]
    assert "0 | x  #  x  . |\n1 |[Q] x  .  x |\n  +" in board
    picture = problem._repr_svg_()
    assert (queens_in(picture), squares_in(picture, "#3a3a3a")) == ([[(1, 0)]], [(0, 1)])
    assert "2 x 4, classic, any number of queens, every square covered" in words_in(picture)


def test_stars_are_drawn_as_stars():
    stars, queens = GridProblem(9, stars=2).place(0, 0), GridProblem(9).place(0, 0)
    assert QUEEN in queens._repr_svg_() and QUEEN not in stars._repr_svg_()
    assert queens_in(stars._repr_svg_()) == [[(0, 0)]]
    assert "[★]" in drawn(Panel(Scene.of(stars), [(0, 0)]), Screen(80, None, False))[1]


def test_explaining_a_grid_problem(cli):
    arguments = (
        "explain",
        "2x4",
        "--queens",
        2,
        "--wall",
        "0,1",
        "--place",
        "1,0",
        "--place",
        "1,2",
    )
    text = cli(*arguments).out
    assert "A minimal conflict has 2 constraints:\n  place 1,0\n  place 1,2\n" in text
    assert "0 | .  #  .  . |\n1 |[Q] . [Q] . |" in text
    answer = cli(*arguments, "--format", "json").json
    assert (answer["rows"], answer["columns"], len(answer["repair"])) == (2, 4, 1)
    assert queens_in(cli(*arguments, "--format", "svg").out)[1] == [*map(tuple, answer["board"])]
    assert (
        "rules alone have none (3 x 4, classic, 4 queens)"
        in cli("explain", "3x4", "--queens", 4).out
    )


def test_a_heatmap_of_a_rectangle_shows_its_walls(cli):
    arguments = ("heatmap", "1x3", "--queens", 2, "--wall", "0,1")
    assert cli(*arguments).out == "1 0 1\n"
    ran = cli(*arguments, "--format", "svg")
    assert (ran.out.count("<circle"), ran.out.count("#3a3a3a"), ran.out.count(">×<")) == (2, 1, 0)
    assert "Forced squares: 0,0 0,2. Impossible squares: 0." in ran.err


def test_a_solved_puzzle_states_its_rules(cli):
    board = next(solve(GridProblem(8, stars=2).regions([str(row) * 8 for row in range(8)])))
    rules = "2 stars in each row, column and region, and no two touching."
    assert words_in(board._repr_svg_()).count(rules) == 1
    assert words_in(board.problem._repr_svg_()).count("2 stars") == 1
    picture = cli("solve", 8, "--stars", 2, "--format", "svg").out
    assert "2 stars in each row and column, and no two touching." in words_in(picture)
    picture = cli("solve", REGIONS, "--variant", "semi", "--format", "svg").out
    assert "and no two on the same rising diagonal (/)." in words_in(picture)


def least_contrast(region_of):
    """Between the greys of two neighbours, out of 255."""
    tints = region_tints(region_of, max(region_of.values()) + 1)
    return min(
        abs(grey(tints[region].full) - grey(tints[other].full))
        for (r, c), region in region_of.items()
        for other in (region_of.get(square, region) for square in ((r + 1, c), (r, c + 1)))
        if other != region
    )


@pytest.mark.parametrize(("n", "least"), [(9, 8), (19, 0)])
def test_neighbours_never_share_a_colour_even_in_a_scatter(n, least):
    for dice in map(random.Random, range(20)):
        scatter = {square: dice.randrange(n) for square in product(range(n), repeat=2)}
        assert least_contrast(scatter) > least


@pytest.mark.parametrize(("n", "maps"), [(14, 60), (40, 5), (128, 1)])
def test_neighbours_differ_in_grey_up_to_the_largest_size(n, maps):
    squares = list(product(range(n), repeat=2))
    for dice in map(random.Random, range(maps)):
        reached = dice.sample(squares, n)
        region_of = {square: region for region, square in enumerate(reached)}
        for r, c in reached:
            for square in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)):
                if square not in region_of and all(0 <= each < n for each in square):
                    region_of[square] = region_of[r, c]
                    reached.append(square)
        assert least_contrast(region_of) > 16


@pytest.mark.slow
def test_neighbours_differ_in_grey_in_published_levels(corpus):
    levels = [Scene.of(load(path)).region_of for path in corpus.glob("regions/level*.txt")]
    assert len(levels) == 240 and min(map(least_contrast, levels)) > 8


def test_each_part_of_a_split_region_is_named():
    def labels(*rows):
        picture = ElementTree.fromstring(Problem(3, variant="rooks").regions(rows)._repr_svg_())
        names = picture.findall(f".//{SVG}g/{SVG}text")
        return {(int(t.get("y")) // 100, int(t.get("x")) // 100): t.text for t in names}

    assert labels("AAA", "BBB", "CCC") == {}
    assert labels("ABA", "BBB", "CCC") == {(0, 0): "A", (0, 1): "B", (0, 2): "A", (2, 0): "C"}


def test_a_sheet_states_the_rules_and_marks_the_puzzles_with_no_solution(cli):
    ran = cli(
        "generate", "blocked", 6, "--blocked", 8, "--count", 6, "--seed", 1, "--format", "svg"
    )
    assert "One queen in each row and column, and no two on the same diagonal." in words_in(ran.out)
    problems = generate("blocked", 6, blocked=8, count=6, seed=1).problems
    impossible = [
        str(seed)
        for seed, problem in enumerate(problems, 1)
        if not any(all(rule.holds(q) for rule in problem.constraints) for q in brute_force(6))
    ]
    assert 0 < len(impossible) < 6
    assert re.findall(r"Seed (\d): no solution", words_in(ran.out)) == impossible
    assert re.findall(r"Seed (\d) has no solution", ran.err) == impossible


@pytest.mark.parametrize(("n", "has_solution"), [(3, False), (4, True)])
def test_an_exported_picture_says_if_there_is_no_solution(cli, n, has_solution):
    words = words_in(cli("export", n, "--format", "svg").out)
    assert words.count("One queen in each row") == 1
    assert ("No solution" not in words) == has_solution
