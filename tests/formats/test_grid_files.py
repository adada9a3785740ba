"""Any number of queens: the options, problem files of version 2, and positions written and read."""

import json
from itertools import combinations, product

import pytest
from helpers import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from test_board_files import little_memory, written_as  # noqa: F401

from cp_queens import GridProblem, InputError, Position, Problem, at, check, load, q
from cp_queens.formats.own.problem_writer import write_toml


@pytest.fixture
def exported(cli, file):
    def export(*arguments):
        ran = cli("export", *arguments)
        assert ran.code == 0, ran.err
        return load(file(ran.out, "exported"))

    return export


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("6x8 --place h1", GridProblem(6, 8).place(5, 7)),
        ("8x8", GridProblem(8)),
        ("8 --queens 5", GridProblem(8, queens=5)),
        ("8 --queens 0", GridProblem(8, queens=0)),
        ("8 --queens any --variant toroidal", GridProblem(8, queens="any", variant="toroidal")),
        ("8 --wall d5 --wall 0,1", GridProblem(8).wall(3, 3).wall(0, 1)),
        ("8 --dominate --allow-attacks", GridProblem(8, dominate=True, allow_attacks=True)),
        ("8 --dominate -c queens<6", GridProblem(8, dominate=True).require("queens<6")),
        ("8 --stars 2", GridProblem(8, stars=2)),
        ("8 --stars 1", Problem(8, variant="no-touch")),
    ],
)
def test_the_options(exported, arguments, expected):
    assert exported(*arguments.split()) == expected


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("8 --queens many", "whole number or"),
        ("8 --queens -1", "at least 0"),
        ("8 --stars 0", "at least 1"),
        ("8 --stars 1 --dominate", "stars and dominate"),
        ("8 --stars 1 --variant amazon", "stars and the amazon variant"),
        ("6x8 --stars 1", "not square"),
        ("6x8 --wall 6,0", "off the board"),
        ("65x8", "at most 64"),
        ("6x8 --format columns", "--format squares"),
    ],
)
def test_options_that_are_refused(cli, arguments, words):
    ran = cli("solve", *arguments.split())
    assert ran[:2] == (2, "")
    assert words in ran.err


def test_a_version_2_file_with_every_key_loads():
    bare = GridProblem(3, 4, dominate=True, allow_attacks=True, data={"most": 3})
    walled = bare.wall(1, 1).wall(2, 3).place(0, 0).block(0, 2).exclude_diagonal(0, 3, "rising")
    expected = walled.require("queens <= most", "attacked(0, 0)").minimize("queens")
    assert load(ROOT / "tests" / "data" / "format-2.toml") == expected


@pytest.mark.parametrize("head", ["", "version = 1\n"])
@pytest.mark.parametrize("name", ["queens", "rows", "attacked", "walls", "stars", "diags"])
def test_version_1_data_may_have_a_newer_name(cli, file, head, name):
    path = file(f'{head}n = 4\nconstraints = ["q[0] == {name}[1]"]\n[data]\n{name} = [0, 2]')
    assert load(path) == Problem(4, data={name: [0, 2]}).require(f"q[0] == {name}[1]")
    assert cli("export", path).out.startswith("version = 1\nn = 4\n")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("version = 1\nn = 8\nqueens = 5", "line 3: queens needs version = 2"),
        ("version = 2\nn = 8\n[data]\ndominate = true", "line 4: dominate is under [data]"),
        ("version = 2\nrows = 6", "both rows and columns"),
        ("version = 2\nn = 6\nrows = 6\ncolumns = 6", "either as n"),
        ('version = 2\nn = 6\ndominate = "no"', "line 3: dominate is true or false"),
        ("version = 2\nn = 6\nstars = 0", "line 3: stars must be at least 1"),
        ("version = 2\nn = 6\nwalls = [[6, 0]]", "line 3: square 6,0 is off"),
    ],
)
def test_wrong_version_2_files(file, text, words):
    with pytest.raises(InputError) as error:
        load(file(text))
    assert words in str(error.value)


def test_options_override_a_file_and_walls_add_up(exported, file):
    path = file('version = 2\nn = 5\nqueens = 3\nwalls = ["a5"]')
    assert exported(path, "--queens", 4, "--wall", "1,1") == (
        GridProblem(5, queens=4).wall(0, 0).wall(1, 1)
    )
    assert exported(path, "--dominate").queens == 3


def test_in_a_grid_w_is_a_wall_and_a_header_allows_a_rectangle(file):
    assert load(file("2x3\nQW.\n#..")) == GridProblem(2, 3).place(0, 0).wall(0, 1).block(1, 0)
    assert load(file("Q#\n..")) == Problem(2).place(0, 0).block(0, 1)
    assert load(file("6x8")) == GridProblem(6, 8)


@pytest.mark.parametrize("mark", "#xX*")
@pytest.mark.parametrize("options", ["--queens 2", "--dominate", "--piece bishop", "--wall 2,2"])
def test_where_a_piece_rides_a_mark_may_be_a_wall_or_blocked(cli, exported, file, mark, options):
    path, options = file(f"...\n.{mark}.\n..."), options.split()
    ran = cli("export", path, *options)
    assert (ran.code, f"line 2: '{mark}' could be a wall" in ran.err) == (2, True)
    empty = exported(3, *options)
    assert exported(path, *options, "--input-format", "walls") == empty.wall(1, 1)
    assert exported(path, *options, "--input-format", "blocked") == empty.block(1, 1)


def test_where_no_piece_rides_a_mark_is_blocked(exported, file):
    path = file("...\n.#.\n...")
    assert exported(path, "--piece", "knight") == GridProblem(3, pieces=["knight"]).block(1, 1)
    assert exported(path, "--stars", 2) == GridProblem(3, stars=2).block(1, 1)
    assert load(path, input_format="walls") == GridProblem(3).wall(1, 1)


def test_a_mask_of_walls(file):
    walled = GridProblem(3).wall(1, 1)
    assert load(file("000\n010\n000"), input_format="walls") == walled
    assert load(file('{"walls": [[0, 0, 0], [0, 1, 0], [0, 0, 0]]}')) == walled


@pytest.mark.parametrize(
    "text", ["Q1q/3/3", "Q.q\n...\n...", "♕.♛\n...\n...", '["Q.q","...","..."]']
)
def test_letter_case_is_a_colour_if_the_problem_has_colours(cli, exported, file, text):
    armies = GridProblem(3, armies=2).place(0, 0, "white:queen").place(0, 2, "black:queen")
    assert exported(file(text), "--armies", 2) == armies
    assert exported(file(text), "--queens", 2) == GridProblem(3, queens=2).place(0, 0).place(0, 2)
    ran = cli("export", file(text), "--piece", "white:queen", "--piece", "red:queen")
    assert (ran.code, "stands for black:queen" in ran.err) == (2, True)


def test_the_queens_of_a_matrix_have_no_colour(exported, file):
    expected = GridProblem(3, armies=2).place(0, 0, "queen")
    assert exported(file("100\n000\n000"), "--armies", 2) == expected


NAMES = st.sampled_from(["w", "diags", "letting", "rows", "queens", "place", "Version", "é"])


@st.composite
def any_problem(draw):
    rows, columns = (draw(st.integers(1, 5) | st.just(64)) for _ in "rc")
    data = draw(st.dictionaries(NAMES, st.integers(-(2**60), 2**60) | st.lists(st.booleans())))
    kind = draw(st.sampled_from(["classic", "stars", "grid"]))
    columns = columns if kind == "grid" else rows
    squares = st.lists(st.tuples(st.integers(0, rows - 1), st.integers(0, columns - 1)), max_size=3)
    if kind == "grid":
        queens = draw(st.none() | st.just("any") | st.integers(0, 70))
        flags = {"dominate": draw(st.booleans()), "allow_attacks": draw(st.booleans())}
        problem = GridProblem(rows, columns, queens=queens, data=data, **flags)
        problem = problem.with_walls(draw(squares))
    elif kind == "stars":
        problem = GridProblem(rows, stars=draw(st.integers(1, 3)), data=data)
    else:
        problem = Problem(rows, data=data)
    for square in draw(squares):
        method = draw(st.sampled_from([problem.place, problem.block]))
        problem = method(*square).require(at(*square) + 1 > draw(st.integers(-9, 9)))
    if rows < 6 and draw(st.booleans()):
        names = draw(st.lists(st.text(max_size=3), min_size=rows, max_size=rows, unique=True))
        problem = problem.regions([[name] * columns for name in names])
    return problem.maximize("at(0, 0)") if draw(st.booleans()) else problem


@pytest.mark.slow
def test_whatever_is_written_loads_back(file):
    written = []

    @settings(max_examples=80)
    @given(any_problem())
    def round_trip(problem):
        try:
            text = write_toml(problem)
        except InputError as error:
            assert "is under [data]" in str(error)
            assert not {"place", "Version", "rows", "queens"}.isdisjoint(problem.data)
        else:
            assert load(file(text, "problem")) == problem
            written.append(problem)

    round_trip()
    assert {type(problem) for problem in written} == {Problem, GridProblem}


def test_an_expression_too_long_for_text_is_refused_by_export():
    problem = Problem(4).require(sum((10**13 + k) * q[0] for k in range(4500)) > 0)
    with pytest.raises(InputError, match=r"cannot be written.*100,000 characters"):
        write_toml(problem)


def test_positions_are_written_in_each_format(cli):
    def written(format):
        options = [
            "--wall",
            "0,1",
            "--place",
            "0,0",
            "--queens",
            2,
            "--order",
            "sorted",
            "--engine",
            "cp",
        ]
        return cli("solve", "2x3", *options, "--format", format)

    assert written("board").out == "Q#Q\n...\n\nQ#.\n..Q\n"
    assert written("squares").out == "0,0 0,2\n0,0 1,2\n"
    assert written("leetcode").json == [["Q#Q", "..."], ["Q#.", "..Q"]]
    answer = written("json").json
    assert [*answer.items()][:2] == [("rows", 2), ("columns", 3)]
    assert answer["solutions"] == [[[0, 0], [0, 2]], [[0, 0], [1, 2]]]


@pytest.mark.parametrize(
    "arguments",
    [
        "3x4 --queens any",
        "2x4 --queens 1",
        "2x2 --queens any --allow-attacks",
        "3 --queens 0",
        "1x3 --wall 0,1 --queens any",
        "3x1 --wall 1,0 --dominate",
        "3 --queens 2 --wall 0,0 --wall 0,1 --wall 0,2",
        "2x12 --queens 2 --block 0,0",
        "8 --stars 2",
    ],
)
def test_check_reads_what_solve_writes(cli, arguments):
    size, *options = arguments.split()
    written = {
        format: cli("solve", size, *options, "--engine", "cp", "--format", format).out
        for format in ("json", "board", "squares", "leetcode")
    }
    expected = json.loads(written["json"])["solutions"]
    for text in written.values():
        ran = cli("check", "-", "--problem", size, *options, "--format", "json", stdin=text)
        assert ran.code == 0, ran.err
        assert [board["squares"] for board in ran.json["boards"]] == expected != []


@pytest.mark.slow
@pytest.mark.parametrize("format", ["board", "squares", "leetcode", "json", "fen"])
def test_many_positions_are_streamed(cli, little_memory, format):  # noqa: F811
    options = ["--queens", "any", "--wall", "1,1", "--allow-attacks"]
    floor = [[r, c] for r, c in product(range(4), repeat=2) if (r, c) != (1, 1)]
    subsets = [[*each] for k in range(16) for each in combinations(floor, k)]
    layout = GridProblem(4, queens="any", allow_attacks=True).wall(1, 1).layout
    batch = layout.batch([[4 * r + c for r, c in subset] for subset in subsets])
    written = written_as(format, batch, layout)
    ran = cli("check", "-", "--problem", "4x4", *options, "--format", "json", stdin=written)
    assert [board["squares"] for board in ran.json["boards"]] == subsets


def test_a_drawing_or_json_gives_the_size_and_squares_do_not(cli):
    assert cli("check", "-", "--queens", 2, stdin="Q..\n..Q\n\n..Q\nQ..").out == "2 valid boards.\n"
    assert (
        cli("check", "-", stdin='{"rows": 2, "columns": 3, "solutions": [[[0,0],[1,2]]]}').code == 0
    )
    assert "--problem" in cli("check", "-", "--queens", 2, stdin="0,0 1,2").err
    ran = cli("check", "-", "--problem", "2x3", stdin="0,0 1,1\n0,0 1,3")
    assert (ran.code, "line 2: square 1,3 is off" in ran.err) == (2, True)


@pytest.mark.parametrize(
    ("text", "options", "boards"),
    [
        ("0 0\n1 2", [], 1),
        ("0,0\n1,2", ["--input-format", "squares"], 2),
        ("0,0\n1,2", ["--input-format", "pairs"], 1),
    ],
)
def test_a_pair_on_each_line(cli, text, options, boards):
    ran = cli("check", "-", "--problem", "2x3", "--queens", "any", *options, stdin=text)
    assert (ran.code, ran.out[:7]) == (0, f"{boards} valid")


def test_the_function_takes_positions_and_boards_for_either_kind():
    assert check(Position([(0, 0), (0, 2)]), GridProblem(1, 3, queens=2).wall(0, 1)) == []
    assert [v.squares for v in check([(0, 0), (0, 2)], GridProblem(1, 3, queens=2))] == [
        [(0, 0), (0, 2)]
    ]
    assert [str(v) for v in check([], GridProblem(2, queens=1))] == ["0 queens, not 1"]
    assert check([1, 3, 0, 2], GridProblem(4)) == check([*enumerate([1, 3, 0, 2])], 4) == []
    for squares, words in ([(0, 3)], "off the board"), ([(0, 0), (0, 0)], "twice"):
        with pytest.raises(InputError, match=words):
            check(squares, GridProblem(3))
