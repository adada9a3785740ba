"""Whatever `solve` writes, in every format and on every odd shape, `check` reads back the same."""

import pytest

FORMATS = ("board", "squares", "leetcode", "json", "fen", "columns")
SHAPES = ["1x1", "1x2", "2x1", "1x3", "3x1", "2x2", "2x3", "4x3", "1x9", "9x1", "1x12", "2x64"]
RULES = [
    "--queens 0",
    "--queens 1",
    "--queens any",
    "--queens any --allow-attacks",
    "--queens any --wall 0,0",
    "--piece queen",
    "--piece knight=0",
    "--piece knight=1",
    "--piece king --wall 0,0",
    "--piece bishop --armies 2 --allow-attacks",
    "--piece pawn --armies 2",
    "--piece counter --piece princess --piece pawn=1",
    "--piece camel=1 --piece blocker",
]
CLASSIC = [f"{n} --variant rooks" for n in (1, 2, 3, 4, 9, 10, 11)]


def assert_read_back(cli, arguments):
    size, *rules = arguments.split()
    solve = ["solve", size, *rules, "--engine", "cp", "--limit", 20, "--jobs", 1]
    boards = cli(*solve, "--format", "json").json["solutions"]
    assert boards
    for format in FORMATS:
        written = cli(*solve, "--format", format)
        if written.code == 2:
            assert "FEN has no letter" in written.err or "needs one queen" in written.err
            continue
        ran = cli("check", "-", "--problem", size, *rules, "--format", "json", stdin=written.out)
        assert ran.code == 0, (format, written.out, ran.err, ran.out)
        read = [board.get("squares", board.get("columns")) for board in ran.json["boards"]]
        assert read == boards, (format, written.out)


@pytest.mark.parametrize("arguments", ["1x3 --queens 1", "4x3 --queens 0", "1x1 --queens any"])
def test_a_single_row_and_an_empty_rectangle_are_read_back(cli, arguments):
    assert_read_back(cli, arguments)


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("shape", SHAPES)
def test_positions_are_read_back(cli, shape, rules):
    assert_read_back(cli, f"{shape} {rules}")


@pytest.mark.slow
@pytest.mark.parametrize("arguments", CLASSIC)
def test_boards_with_a_queen_in_each_row_are_read_back(cli, arguments):
    assert_read_back(cli, arguments)


@pytest.mark.parametrize("text", ["Q2\n1Q1\n2Q\n", "3/3/3/3\n"])
def test_fen_gives_its_own_size(cli, text):
    assert cli("check", "-", "--queens", "any", stdin=text).code == 0


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["1x13", "13x1"])
@pytest.mark.parametrize("format", FORMATS[:-1])
def test_a_long_file_of_thin_boards_is_read_back(cli, shape, format):
    rules = ["--queens", "any", "--allow-attacks"]
    written = cli("solve", shape, *rules, "--engine", "cp", "--format", format).out
    ran = cli("check", "-", "--problem", shape, *rules, stdin=written)
    assert (ran.out, "repeat" in ran.err) == (f"{2**13:,} valid boards.\n", False)


@pytest.mark.slow
@pytest.mark.parametrize("pieces", ["--queens any", "--piece rook"])
@pytest.mark.parametrize("sense", ["--minimize", "--maximize"])
@pytest.mark.parametrize("format", FORMATS[:-1])
def test_an_optimum_is_read_back(cli, pieces, sense, format):
    goal = [sense, "at(0, 0) + at(0, 1) + at(0, 2)", "--engine", "cp"]
    written = cli("optimize", "1x3", *pieces.split(), *goal, "--format", format).out
    ran = cli("check", "-", "--problem", "1x3", *pieces.split(), stdin=written)
    assert ran.out == "1 valid board.\n"
