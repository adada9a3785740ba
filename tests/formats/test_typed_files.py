"""Every row of data/typed/expected.csv."""

import csv

import pytest
from helpers import ROOT

from cp_queens import load

TYPED = ROOT / "tests" / "data" / "typed"
ROWS = list(csv.reader((TYPED / "expected.csv").read_text().splitlines()))[1:]

# Where a row says it in prose, or allows two outcomes: the exit code, and what must be said.
OUTCOMES = {
    "boards-pasted.txt": (0, "2 valid boards"),
    "board-one-based.txt": (0, "1-based"),
    "board-attacking.txt": (1, "0,2 and 1,1"),
    "bad-key.toml": (2, "unknown key constraint; did you mean constraints?"),
    "allowed-mask.txt": (2, "--input-format allowed", "--input-format matrix"),
    "two-stars.txt": (0, "1\nRead", "2 stars in each row"),
    "minizinc-indexed.txt": (0, "2 valid boards"),
    "boards-quoted.csv": (0, "2 valid boards"),
    "numbered-lines.txt": (2, "--input-format columns", "--input-format numbered"),
    "boards-second-is-bad.txt": (1, "Board 2 (line 2): same diagonal"),
    "second-has-a-remark.epd": (1, "Board 2 (line 2): same diagonal"),
    "one-row-too-many.txt": (2, "5 rows of 4"),
    "size-and-holes.txt": (2, "could be the size of a larger board"),
    "matlab-boards.txt": (0, "2 valid boards"),
    "weights-not-regions.csv": (0, "0\nRead", "4 regions in several pieces"),
    "unknown-format.txt": (2, "no known format fits", "docs/file-formats.md"),
    "boards-with-header.csv": (0, "2 valid boards"),
    "boards-from-pandas.csv": (0, "2 valid boards"),
    "puzz-link.txt": (0, "1\nRead", "a puzz.link address"),
    "level.pzprv3.txt": (0, "1\nRead", "a pzprv3 file"),
    "several-levels.txt": (2, "2 levels", "--level"),
    "boards-with-an-empty-column.csv": (2, "line 2: the header on line 1 names 6 columns"),
    "list-then-drawing.txt": (0, "4 valid boards. The file has every solution exactly once"),
    "two-colours.fen": (0, "0\nRead", "2 placed pieces"),
    "walls-or-blocked.txt": (2, "--input-format walls", "--input-format blocked"),
    "boards-with-statistics.txt": (1, "Board 2 (line 2): same diagonal", "after a list: lines 1-2"),
    "boards-then-total.txt": (0, "4 valid boards. The file has every solution", "as the total"),
    "sat-all-models.txt": (0, "4 valid boards. The file has every solution exactly once"),
    "puzz-link-player.txt": (0, "1\nRead", "leaving out the player's 1 mark"),
}


@pytest.mark.parametrize(("name", "command", "expected"), ROWS)
def test_typed_files(cli, name, command, expected):
    verb, *options = command.split()
    arguments = [verb, TYPED / name, *options]
    if expected.isdigit():
        assert cli(*arguments)[:2] == (0, f"{expected}\n")
    elif name not in OUTCOMES and expected.startswith("1: the board is "):
        assert cli(*arguments)[:2] == (0, "1\n")
        solved = cli("solve", *arguments[1:], "--format", "columns")
        assert solved.out == expected.removeprefix("1: the board is ") + "\n"
    elif name not in OUTCOMES and expected.startswith("exit 0"):
        ran = cli(*arguments, "--format", "json")
        columns = [*map(int, expected[8:].partition(",")[0].split())]
        assert (ran.code, [board["columns"] for board in ran.json["boards"]]) == (0, [columns])
    else:
        code, *words = OUTCOMES.get(name) or (int(expected[5]), expected[8:])
        ran = cli(*arguments)
        assert ran.code == code
        assert all(each in ran.out + ran.err for each in words)


def test_the_input_format_settles_the_two_that_have_two_readings(cli):
    assert cli("count", TYPED / "allowed-mask.txt", "--input-format", "allowed").out == "4\n"
    numbered = TYPED / "numbered-lines.txt"
    assert cli("check", numbered, "--input-format", "numbered")[:2] == (0, "3 valid boards.\n")
    assert cli("check", numbered, "--problem", 6)[:2] == (0, "3 valid boards.\n")
    assert cli("check", numbered, "--input-format", "columns").code == 1


def test_the_rest_of_the_rows_that_say_more(cli):
    second = cli("solve", TYPED / "several-levels.txt", "--level", 2, "--format", "columns")
    assert second.out == "3 0 2 4 1\n"
    boards = cli("check", TYPED / "boards-from-pandas.csv", "--format", "json").json["boards"]
    assert [board["columns"] for board in boards] == [[1, 3, 5, 0, 2, 4], [2, 5, 1, 4, 0, 3]]
    said = cli("count", "-", stdin=(TYPED / "unknown-format.txt").read_text()).err
    assert "row" not in said
    assert "square" not in said


@pytest.mark.parametrize("name", ["puzz-link.txt", "level.pzprv3.txt", "puzz-link-player.txt"])
def test_the_board_of_the_star_battles(cli, name):
    assert cli("solve", TYPED / name, "--format", "columns").out == "1 3 5 2 0 4\n"


@pytest.mark.parametrize(("reading", "rooks"), [("walls", 8), ("blocked", 5)])
def test_the_input_format_settles_walls_or_blocked_squares(cli, reading, rooks):
    options = ["--piece", "rook", "--maximize", "pieces()", "--engine", "cp", "--format", "json"]
    ran = cli("optimize", TYPED / "walls-or-blocked.txt", *options, "--input-format", reading)
    assert ran.json["objective"] == rooks


def test_the_star_in_a_players_address_is_a_move():
    path = TYPED / "puzz-link-player.txt"
    assert load(path, moves=True) == load(path).place(0, 1)


def test_every_file_has_a_row():
    assert {path.name for path in TYPED.glob("*.*")} == {"expected.csv", *(row[0] for row in ROWS)}
