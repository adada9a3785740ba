"""puzz.link addresses and pzprv3 files."""

import random
from urllib.parse import quote

import pytest

from cp_queens import GridProblem, InputError, Problem, export, load

ADDRESS = "https://puzz.link/p?starbattle/6/6/1/2n7te9f82i4a"
GRID = ["AAAABB", "ACCDEB", "CCCDEB", "CFCEEB", "FFCEBB", "FFEEEB"]
PUZZLE = Problem(6, variant="no-touch").regions(GRID)
HEAD = "pzprv3\nstarbattle\n6\n6\n1\n6\n"
REGIONS = "".join("".join(f"{'ABCDEF'.index(name)} " for name in row) + "\n" for row in GRID)
MARKS = "+ # . . . . \n" + ". . . . . . \n" * 5


def test_both_forms_are_written():
    assert export(PUZZLE, format="puzzlink") == ADDRESS + "\n"
    assert export(PUZZLE.place(0, 1).block(0, 0), format="pzprv3") == HEAD + REGIONS + MARKS


def test_each_half_of_the_borders_is_padded():
    """Rows as regions: twelve 0s and three to pad, then twelve 1s and three to pad."""
    problem = GridProblem(4, stars=2).regions([name * 4 for name in "ABCD"])
    assert export(problem, format="puzzlink").endswith("?starbattle/4/4/2/000vvo\n")


@pytest.mark.parametrize("format", ["puzzlink", "pzprv3"])
@pytest.mark.parametrize(
    ("problem", "words"),
    [
        (Problem(6, variant="no-touch"), "divided into n regions"),
        (Problem(6).regions(GRID), "no-touch variant"),
        (GridProblem(6, queens=6, variant="no-touch").regions(GRID), "stars in every line"),
        (PUZZLE.require("q[0] < 3"), r"constraint q\[0\] < 3"),
        (PUZZLE.place(0, 0).block(0, 0), "place"),
        (Problem(3, variant="no-touch").regions(["ABA", "BBB", "CCC"]), "region A is in pieces"),
    ],
)
def test_what_puzzlink_cannot_hold_is_refused(problem, words, format):
    with pytest.raises(InputError, match=words):
        export(problem, format=format)


BODY = ADDRESS.partition("?")[2]
FILE = HEAD + REGIONS + MARKS
IN_AN_ADDRESS = "https://puzz.link/p?type=player&" + FILE.replace("\n", "/")


@pytest.mark.parametrize(
    "text",
    [
        ADDRESS,
        BODY,
        ADDRESS.upper(),
        f"http://pzv.jp/p.html?{BODY}/",
        f"puzz.link/p?type=editor&{BODY}",
        ADDRESS.replace("starbattle", "starbattle_edit"),
        "https://example.org/?p=" + ADDRESS.replace("?", "%3F").replace("/", "%2F"),
        f"{ADDRESS}&from=chat",
        f"{ADDRESS}#top",
        f"Try {ADDRESS}!",
        f"See [this]({ADDRESS}).",
        f"`{ADDRESS}`",
        f"url,name\r\n{ADDRESS},first\r\n",
    ],
)
def test_spellings_of_an_address(file, text):
    assert load(text) == load(file(text)) == PUZZLE


@pytest.mark.parametrize(
    "text",
    [
        FILE,
        HEAD + REGIONS,
        FILE.replace("\n", "/"),
        FILE.replace(" \n", "\r\n").replace("v3", "v3.1"),
        IN_AN_ADDRESS,
        quote(IN_AN_ADDRESS, safe=":/?&=+"),
        f"See [my game]({quote(IN_AN_ADDRESS, safe=':/?&=+')}) of today.",
        IN_AN_ADDRESS.replace("v3", "v3.1").replace("type=player&", ""),
        f"My puzzle\n{FILE}# half done\n",
        FILE + 'info:{\n "metadata": {"author": "a/b"}\n}\nhistory:{\n"datas": []}',
    ],
)
def test_spellings_of_a_file(file, text):
    assert load(file(text)) == PUZZLE


def test_marks_are_the_players_moves(cli, file):
    path = file(HEAD + REGIONS + "+ # . . . .\n" + ". . . . . .\n" * 4 + "# + . . . .\n")
    assert load(path, moves=True) == PUZZLE.block(0, 0).place(0, 1).place(5, 0).block(5, 1)
    assert cli("hint", path, "--format", "json").json["mistakes"] == [[5, 0]]
    counted = cli("count", path)
    assert (counted.out, "leaving out the player's 4 marks" in counted.err) == ("1\n", True)


def test_an_address_on_the_command_line(cli):
    assert cli("solve", ADDRESS, "--format", "columns").out == "1 3 5 2 0 4\n"


def test_each_address_is_a_level_unless_it_is_a_title(cli, file):
    path = file(f"Monday\nstarbattle/4/4/2/000vvo\n# {ADDRESS}\n{ADDRESS}\n")
    assert "2 levels" in cli("count", path).err
    assert load(path, level=1) == GridProblem(4, stars=2).regions([name * 4 for name in "ABCD"])
    assert "lines 1, 3 as title" in cli("count", path, "--level", 2).err
    assert load(file(f"{ADDRESS}\nAABB\nAABB\nCCDD\nCCDD\n")).n == 4


@pytest.mark.parametrize("n", [1, 2, 5, 6, 7, 8, 9, 26, 27, 64])
def test_round_trips(file, n):
    rng = random.Random(n)
    squares = [(r, c) for r in range(n) for c in range(n)]
    names = {square: k for k, square in enumerate(rng.sample(squares, n))}
    while len(names) < n * n:
        for r, c in list(names):
            beside = rng.choice([(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)])
            if min(beside) >= 0 and max(beside) < n:
                names.setdefault(beside, names[r, c])
    empty = GridProblem(n, stars=2) if n > 7 else Problem(n, variant="no-touch")
    problem = empty.regions([[names[r, c] for c in range(n)] for r in range(n)])
    for format in ("puzzlink", "pzprv3"):
        read = load(file(export(problem, format=format)))
        assert read.with_constraints(()) == empty
        assert {frozenset(rule.members) for rule in read.constraints} == {
            frozenset(rule.members) for rule in problem.constraints
        }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (ADDRESS[:-1], "take 12 characters, but the address has 11: it is cut short"),
        (ADDRESS + "0", "has 13: the rest is not understood"),
        (ADDRESS[:-1] + "z", "a to v, not 'z'"),
        (ADDRESS.replace("starbattle", "nurikabe"), "of the kind 'nurikabe'"),
        (ADDRESS.replace("6/6", "6/7"), "not 6 x 7"),
        (ADDRESS.replace("6/6", "99999/99999"), "at most 64 wide"),
        (ADDRESS.replace("/1/", "/0/"), "each at least 1"),
        ("starbattle/6/6/1/" + "0" * 12, "1 region on a board of 6"),
        (ADDRESS.replace("/6/6", "/v:/6/6"), "'v:' marks a puzzle with variant rules"),
        (ADDRESS.replace("/6/6", "/v:2/6/6"), "variant rules"),
        (FILE.replace("starbattle\n", "starbattle\nv:\n"), "line 3: 'v:' marks .* variant rules"),
        (IN_AN_ADDRESS.replace("starbattle/", "starbattle/v:/"), "variant rules"),
        (FILE + "v:\n", "variant rules"),
        ("pzprv3\nstarbattle\n6\n", "ends before its regions"),
        (FILE.replace("starbattle", "lits"), "line 2: this is a puzzle of the kind 'lits'"),
        (FILE.replace("1\n6\n", "1\n7\n"), "line 6 says '7' regions, not 6"),
        (FILE.replace("0 0 0 0", "0 0 0"), "line 7 has 5 squares, not 6"),
        (FILE.replace("0 0 0 0", "0 x 0 0"), "line 7: 'x' is not a region's number"),
        (FILE.replace("+", "?"), r"line 13: '\?' is not #"),
        (FILE[:-13] + "# - - - - -", "line 18: '-' is not #"),
        (FILE + "# . . . . .\n", "not 13 in all"),
    ],
)
def test_bad_input(file, text, words):
    with pytest.raises(InputError, match=words):
        load(file(text))
