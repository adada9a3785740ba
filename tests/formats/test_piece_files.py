"""Pieces on the command line and in files."""

import json
from dataclasses import replace
from itertools import permutations, product

import pytest
from differential.generator import random_oracle
from differential.oracle import Oracle
from helpers import ROOT
from test_board_files import little_memory  # noqa: F401

from cp_queens import Constraint, GridProblem, InputError, Piece, Problem, compare, load, solve
from cp_queens.formats.own.problem_writer import write_toml
from cp_queens.formats.own.writers import WRITERS
from cp_queens.problems.groups import KINDS, legend_of, letters_of

GIRAFFE = Piece("giraffe", rides=[(2, 0)], leaps=[(4, 1), (1, 1)])
WAZIR = Piece("wazir", leaps=[(0, 1)])
SAMPLE = ROOT / "tests" / "data" / "format-3.toml"


def test_the_sample_of_version_3_loads():
    pieces = {"rook": 1, "blocker": "any", WAZIR: 1}
    bare = GridProblem(3, 4, pieces=pieces, armies=2, line_of_sight=True, data={"most": 1})
    placed = bare.place(0, 0, "white:rook").place(2, 3, "black").place(1, 1)
    assert load(SAMPLE) == placed.require('pieces("blocker") <= most')


@pytest.mark.parametrize(
    ("problem", "version"),
    [
        (Problem(4), 1),
        (GridProblem(4, peace="all"), 2),
        (GridProblem(4, peace="none", data={"pieces": 1, "army": 2, "armies": 3}), 2),
        (Problem(4).place(0, 1, "queen"), 3),
        (GridProblem(4, peace="alike"), 3),
        (GridProblem(4, line_of_sight=True, allow_attacks=True), 3),
        (GridProblem(4, armies=3, queens=1, variant="toroidal").maximize("army"), 3),
        (GridProblem(4, pieces={"queen": 2}, allow_attacks=True).wall("a1"), 3),
        (GridProblem(2, pieces=["BN", "Q2"]).regions(["AB", "AB"]).place("a1", "BN"), 3),
        (GridProblem(5, pieces={("grün", GIRAFFE): 1, ("rot", GIRAFFE): 2, "blocker": 1}), 3),
        (GridProblem(5, pieces={Piece("stone"): 1, Piece("BN", [(0, 1)]): 1}), 3),
    ],
    ids=repr,
)
def test_a_problem_is_written_in_the_lowest_version_and_loads_back(problem, version, file):
    text = write_toml(problem)
    assert text.startswith(f"version = {version}\n")
    assert load(file(text)) == problem


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2\npieces = {knight = 2}", "line 3: pieces needs version = 3"),
        ("version = 1\narmies = 2", "armies needs version = 3"),
        ("version = 2\npeace = 'all'", "peace needs version = 3"),
        ("version = 2\nline_of_sight = false", "line_of_sight needs version = 3"),
        ("version = 2\nplace = [[0, 0, 'queen']]", "a group in place needs version = 3"),
        ("pieces = {}", "names each group once"),
        ("pieces = ['rook', 'rook']", "names each group once"),
        ("pieces = {knigt = 2}", "line 2: unknown kind .* knight"),
        ("pieces = {knight = true}", "whole number"),
        ("pieces = {elk = {leap = [[1, 2]]}}", "not 'leap'"),
        ("pieces = {rook = {leaps = [[1, 2]]}}", "built in"),
        ("armies = 2\nplace = ['a1=red']", "line 3: no piece here is 'red'"),
        ("armies = 2\nblock = [[0, 0, 'white']]", "a square is"),
        ("line_of_sight = 1", "true or false"),
        ("version = 3\n[data]\narmies = 2", "armies is under"),
    ],
)
def test_a_bad_problem_file_is_refused_by_name(text, message, file):
    with pytest.raises(InputError, match=message):
        load(file(f"n = 4\n{text}\n"))


def test_json_names_the_groups(cli):
    ran = cli(
        *["solve", "1x3", "--piece", "white:king=1", "--piece", "black:king=1", "--format", "json"]
    )
    assert sorted(ran.json["solutions"]) == [
        [[0, 0, "black:king"], [0, 2, "white:king"]],
        [[0, 0, "white:king"], [0, 2, "black:king"]],
    ]


@pytest.mark.parametrize(
    ("text", "flags", "problem"),
    [
        (
            "4",
            "--piece rook=2 --piece BN --peace alike --line-of-sight --place a1=rook",
            GridProblem(
                4, pieces={"rook": 2, "BN": "any"}, peace="alike", line_of_sight=True
            ).place(3, 0, "rook"),
        ),
        (
            "n = 4\npieces = {king = 1, wazir = {leaps = [0, 1]}}",
            "--piece wazir=3 --piece rook --queens 1",
            GridProblem(4, pieces={"king": 1, WAZIR: 3, "rook": "any", "queen": 1}),
        ),
        (
            "Q..\n...\n...",
            "--piece queen --piece knight",
            GridProblem(3, pieces=["queen", "knight"]).place(0, 0, "queen"),
        ),
    ],
)
def test_flags_add_to_a_file(text, flags, problem, cli, file):
    assert load(file(cli(*f"export {file(text)} {flags}".split()).out)) == problem


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("4 --piece rook=1 --piece rook=2", "given twice"),
        ("4 --piece rook=", "whole number"),
        ("4 --armies 0", "armies"),
        ("4 --peace some", "peace"),
        ("4 --place a1=rook", "no piece here is 'rook'"),
        (f"{ROOT}/examples/position.txt --piece knight", "no piece here is 'queen'"),
    ],
)
def test_bad_flags_are_refused_by_name(flags, message, cli):
    ran = cli(*f"count {flags}".split())
    assert ran.code == 2
    assert message in ran.err


def test_every_group_has_a_mark_of_its_own():
    groups = GridProblem(4, pieces=["king", "knight", "amazon"], armies=2).layout.groups
    assert letters_of(groups) == list("aknAKN")
    assert legend_of(groups) == ["a = black:amazon", "A = white:amazon"]
    for problem in (
        GridProblem(4, pieces=[*KINDS]),
        GridProblem(4, pieces=["W", "K", "R"], armies=5),
    ):
        letters = letters_of(problem.layout.groups)
        assert len(set(letters)) == len(letters)
        assert set(letters).isdisjoint(".#xXwWoO")


KINGS = "--piece white:king=1 --piece black:king=1"
MIXED = "--problem 2x3 --piece king=1 --piece camel=1"


@pytest.mark.parametrize(
    ("arguments", "format", "text"),
    [
        (f"1x3 {KINGS} --place a1=white", "board", "K.k\n"),
        (f"1x3 {KINGS} --place a1=white", "squares", "0,0=white:king 0,2=black:king\n"),
        (f"1x3 {KINGS} --place a1=white", "leetcode", '[["K.k"]]\n'),
        (f"2x12 {KINGS} --place a2=white --place l1 --wall b1", "fen", "K11/11k\n"),
        ("4 --place 0,1", "fen", "1Q2/3Q/Q3/2Q1\n"),
        ("1x3 --piece camel=2 --wall b1", "board", "C#C\n\nC = camel\n"),
    ],
)
def test_the_formats_of_pieces(arguments, format, text, cli):
    assert cli("solve", *arguments.split(), "--format", format).out == text


@pytest.mark.parametrize("flags", ["--piece amazon=1", "--armies 3"])
def test_fen_is_for_chess_pieces(flags, cli, tmp_path):
    ran = cli("solve", 4, *flags.split(), "-o", tmp_path / "a.fen")
    assert (ran.code, "FEN has no letter for" in ran.err) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_check_reads_back_every_format(seed, cli, file):
    oracle = Oracle(replace(random_oracle(seed, "pieces").case, predicate=None))
    problem = file(write_toml(oracle.case.problem), "problem.toml")
    others = [each.stated for each in oracle.candidates if each.stated not in oracle.solutions]
    rejected = [board for board in others if board][:5]
    if rejected:
        ran = cli("check", "-", "--problem", problem, stdin=json.dumps(rejected))
        assert f"{len(rejected)} of {len(rejected)} board" in ran.out
    if not oracle.solutions:
        return
    for format in ("board", "squares", "leetcode", "json", "fen"):
        solved = cli("solve", problem, "--engine", "backtrack", "--format", format)
        if "FEN has no letter" not in solved.err:
            ran = cli("check", "-", "--problem", problem, "--format", "json", stdin=solved.out)
            assert ran.code == 0, (format, ran.err)
            read = (tuple(map(tuple, board["squares"])) for board in ran.json["boards"])
            assert sorted(read) == oracle.solutions


@pytest.mark.parametrize(
    "text",
    [
        "K..\n..C\n\n.K.\n..C\n",
        "# two tries\r\nC = camel\r\nK . .\r\n. . C\r\n. K .\r\n. . C",
        "0,0=king 1,2=camel\n----------\nb2=King c1=camel\n==========\n",
        '["K..", "..C"]\n{"board": [[1, 2, "camel"],\n [0, 1, "king"]]}',
        "My boards\nSolution 1:\nK,,\n,,C\n\nSolution 2:\n,K,\n,,C\nDone",
        "+-+-+-+\n|K| | |\n| | |C|\n+-+-+-+\n| |K| |\n| | |C|\n+-+-+-+\n",
        "K,,,\n,,C,\n\n,K,,\n,,C,\n",
        "K - -\n- - C  # fine\n\n- K -\n- - C\n",
        "First: 0,0=king, 1,2=camel\nSecond: b2=king; c1=camel\n",
        "[(0, 0, 'king'), (1, 2, 'camel')]\n[(0, 1, 'king'), (1, 2, 'camel')]\n",
        '[["K..", // first\n"..C"],\n[".K.", "..C"]]',
        '{"found": ["K..", "..C"], "seconds": 1.5}\n{"found": [".K.", "..C"]}',
        "0,0=king 1,2=camel\nK..\n..C\n\n0,1=king 1,2=camel\n.K.\n..C\n",
    ],
)
def test_check_reads_several_boards_of_pieces(text, cli):
    ran = cli("check", "-", *MIXED.split(), "--format", "json", stdin=text)
    read = [(board["squares"], bool(board["violations"])) for board in ran.json["boards"]]
    assert read == [
        ([[0, 0, "king"], [1, 2, "camel"]], False),
        ([[0, 1, "king"], [1, 2, "camel"]], True),
    ]


@pytest.mark.parametrize(
    ("text", "boards"),
    [("\n0,0=king\n", 2), ("\n", 1), ("```\n0, 0 = king\n```\n", 1), ("0,0\n\n0,1\n\n", 2)],
)
def test_only_a_single_blank_line_is_the_empty_position(text, boards, cli):
    ran = cli("check", "-", "--problem", 2, "--piece", "king", stdin=text)
    assert ran.out.startswith(f"{boards} valid board")


@pytest.mark.parametrize(
    "text", ["1 0 2", "2 1 3", "(0,1) (1,0) (2,2)", "010\n100\n001", ".*.\n*..\n..*", "b3 a2 c1"]
)
def test_a_single_group_is_read_in_every_form_that_queens_are(text, cli):
    ran = cli("check", "-", "--problem", 3, "--piece", "rook=3", "--format", "json", stdin=text)
    assert ran.json["boards"][0]["squares"] == [[0, 1, "rook"], [1, 0, "rook"], [2, 2, "rook"]]


def test_a_ruled_board_has_no_trailing_separator(cli):
    ran = cli("check", "-", *MIXED.split(), stdin="|K| | | |\n| | |C| |")
    assert (ran.code, "the board is 2 x 4" in ran.out) == (1, True)


def test_fen_states_its_own_height(cli):
    ran = cli("check", "-", "--problem", "2x3", "--queens", "any", stdin="Q2/3/Q2/3")
    assert (ran.code, "the board is 4 x 3" in ran.out) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize("format", ["board", "squares", "leetcode", "json", "fen"])
def test_many_boards_of_pieces_are_streamed(cli, little_memory, format):  # noqa: F811
    names = ["black:knight", "white:king", "white:pawn"]
    boards = [
        sorted([*square, name] for square, name in zip(squares, names, strict=True))
        for squares in permutations(product(range(3), range(13)), 3)
    ]
    layout = GridProblem(3, 13, pieces=dict.fromkeys(names, 1)).layout
    batch = layout.batch([[layout.literal(*piece) for piece in board] for board in boards])
    written = b"".join(WRITERS[format]([batch], layout, lambda: {"status": "complete"})).decode()
    assert len(written) > 600_000
    rules = ["--allow-attacks", *(word for name in names for word in ("--piece", f"{name}=1"))]
    ran = cli("check", "-", "--problem", "3x13", *rules, "--format", "json", stdin=written)
    assert [board["squares"] for board in ran.json["boards"]] == boards


@pytest.mark.parametrize("text", ["p2/1P1", "p..\n.P.", "p2/1P1 w - - 0 1"])
def test_p_is_a_pawn_in_fen_and_in_a_drawing(cli, text):
    ran = cli("check", "-", "--piece", "pawn", "--armies", 2, "--format", "json", stdin=text)
    (board,) = ran.json["boards"]
    assert (board["squares"], ran.code) == ([[0, 0, "black:pawn"], [1, 1, "white:pawn"]], 1)


def test_a_princess_keeps_p_where_there_is_no_pawn(cli):
    ran = cli("check", "-", "--piece", "princess", "--format", "json", stdin="P..\n...")
    assert ran.json["boards"][0]["squares"] == [[0, 0, "princess"]]
    assert "P is not for princess" in cli("check", "-", "--piece", "princess", stdin="P2/3").err


def test_a_position_prints_the_letters_of_its_pieces():
    (position,) = solve(GridProblem(1, 3, pieces={"king": 1}, armies=2).place(0, 0, "white"))
    assert str(position) == "K.k"


def test_a_drawing_gives_its_own_size(cli):
    assert cli("check", "-", *KINGS.split(), stdin="K.k\n\nK2/2k w - - 0 1\n").code == 0
    assert "board is 1 x 3" in cli("check", "-", *MIXED.split(), stdin="K.C\n").out


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("K..\n..Q\n", MIXED, "no piece is marked 'Q'; this problem has C = camel, K = king"),
        ("K..\n.C\n", MIXED, "has 2 squares, not 3"),
        ("K..\n..C\n\nC = king\n", MIXED, "line 4: the legend says"),
        ("K2/2C\n", MIXED, "FEN holds only chess pieces"),
        ("0,0 1,2\n", MIXED, "needs its group"),
        ("0,0=king 0,0=camel\n", MIXED, "square 0,0 is listed twice"),
        ("0,0=king 2,0=camel\n", MIXED, "off the board"),
        ("0,0=king 1,2=rook\n", MIXED, "no piece here is 'rook'"),
        ("0,0=king\n1 3 0 2\n", MIXED, "line 2: each piece needs its group"),
        ("0,0=king 1,2=camel\n0,0=king 1;2=camel\n", MIXED, "line 2: cannot read"),
        ("K.. is my try\n", "--problem 1x3 --piece king", "line 1: cannot read"),
        ("K2/2k is my try\nK2/2k\n", KINGS, "line 1: cannot read"),
        ("K..\nZZZ\n", MIXED, "no piece is marked 'Z'"),
        ("0,0=king 1,2=camel\n0;0=king 1;2=camel\n", MIXED, "line 2: cannot read"),
        ("K,,\n,,C\n,,\n,K,\n,,C\n", MIXED, "line 3: this could be a row of free squares"),
        ("K,,\n,,C\n,,\n,,\n", MIXED, "line 3: this could be a row of free squares"),
        ("K,,\n,,C,my remark\n", MIXED, "line 2: cannot read"),
        ("100\n001\n", MIXED, "needs its group"),
        ("0,0=king\n", f"{MIXED} --input-format columns", "--input-format columns"),
        ('[[0, 0, "king"], [1, 2, 3]]', MIXED, "board 1: a piece is"),
        ('{"solutions": [], "solutions": []}', MIXED, "a key twice"),
        ('[[0, 0, "king"]', MIXED, "not valid JSON"),
        ("", MIXED, "the file is empty"),
        ("0,0=white:king\n", KINGS, "add --problem"),
        ("0,0=knight 1,2=knight\n", "--problem 2x3", "it names pieces"),
        ('[[0, 0, "knight"], [1, 2, "knight"]]', "--problem 2x3", "knight"),
    ],
)
def test_a_bad_board_of_pieces_is_refused_by_name(text, flags, message, cli):
    ran = cli("check", "-", *flags.split(), stdin=text)
    assert ran.code == 2
    assert message in ran.err


def test_queens_that_are_named_as_pieces_are_read_in_any_format(cli):
    for text in ("1 3 0 2", "0,1=queen 1,3=queen 2,0=queen 3,2=queen"):
        ran = cli(
            "check", "-", "--problem", 4, "--piece", "queen=4", "--format", "json", stdin=text
        )
        squares = [[r, c, "queen"] for r, c in enumerate([1, 3, 0, 2])]
        assert ran.json == {"valid": True, "boards": [{"squares": squares, "violations": []}]}


def test_a_key_that_looks_like_a_piece_does_not_hide_a_board_of_queens(cli):
    assert cli("check", "-", stdin='{"q": [1, 3, 0, 2], "note": [0, 0, "falling"]}').code == 0


@pytest.mark.parametrize("command", ["hint", "trace"])
def test_a_command_for_queens_alone_says_so(command, cli):
    ran = cli(command, 4, "--piece", "knight=2")
    assert (ran.code, "pieces" in ran.err) == (2, True)


def test_a_heatmap_counts_the_pieces_of_every_group(cli):
    assert cli("heatmap", "1x3", *KINGS.split(), "--format", "json").json["squares"] == [[2, 0, 2]]


def test_a_difference_names_the_groups():
    class NotFirst(Constraint):
        def holds(self, pieces):
            return True

        def post(self, model, booleans):
            model.add(booleans[0] == 0)

    problem = GridProblem(1, 3, pieces={"king": 1}, armies=2).require(NotFirst())
    (difference,) = compare(problem, engines="cp,backtrack").differences
    assert "board 0,0=black:king 0,2=white:king" in str(difference)
    assert "too tight" in difference.reason


def test_explain_names_the_groups_of_its_board(cli):
    ran = cli("explain", "1x3", *KINGS.split(), "--place", "a1=white", "--format", "json")
    assert ran.json["board"] == [[0, 0, "white:king"], [0, 2, "black:king"]]


@pytest.mark.parametrize("other", ["white:rook", "red:queen"])
def test_a_queen_of_a_colour_that_the_problem_lacks_is_refused_with_its_line(cli, file, other):
    ran = cli("count", file("Q..\n...\n.q.\n"), "--piece", "white:queen", "--piece", other)
    assert ran.code == 2
    assert "line 3: 'q' stands for black:queen" in " ".join(ran.err.split())
