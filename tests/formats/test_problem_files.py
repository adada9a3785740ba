import json

import pytest
from helpers import ROOT, brute_force, listed
from hypothesis import given, settings
from hypothesis import strategies as st

from cp_queens import InputError, Problem, load
from cp_queens.formats.board_file import Expected, open_boards
from cp_queens.formats.load import read_problem
from cp_queens.formats.own.problem_writer import write_toml
from cp_queens.formats.reading import Request
from cp_queens.formats.text import File

TYPED = ROOT / "tests" / "data" / "typed"
POSITION = Problem(4).place(0, 1).block(1, 0).block(3, 3)
POSITION_ROWS = [".Q..", "#...", "....", "...x"]
REGION_ROWS = ["AABB", "AXBB", "QQXB", "QQXX"]
REGIONS = Problem(4, variant="no-touch").regions(REGION_ROWS)
BLOCKED = Problem(6).block(0, 1).block(2, 0)


def joined(rows, separator, **renamed):
    return "".join(separator.join(renamed.get(c, c) for c in row) + "\n" for row in rows)


def meaning(problem):
    """Names and letter case aside."""
    squares = ((type(rule).__name__, *rule.squares(problem.layout)) for rule in problem.constraints)
    return problem.n, problem.variant, sorted(squares)


GRIDS = {
    **{
        f"position {s!r}": (joined(POSITION_ROWS, s), POSITION)
        for s in ("", " ", ",", "; ", "\t", "|")
    },
    **{f"empty cells {s!r}": (joined(POSITION_ROWS, s, **{".": ""}), POSITION) for s in ",;\t"},
    "symbols": (joined(POSITION_ROWS, "", **{".": "-", "Q": "♕", "x": "*"}), POSITION),
    "matrix": ("0 1 0 0\n0 0 0 0\n0 0 0 0\n0 0 1 0\n", Problem(4).place(0, 1).place(3, 2)),
    "bits": ("0100\n0000\n0000\n0010\n", Problem(4).place(0, 1).place(3, 2)),
    "blocked rows": ("####\n#..#\n#...\n####\n", None),
    **{f"regions {s!r}": (joined(REGION_ROWS, s), REGIONS) for s in ("", " ", ",", ";", "\t")},
    "words": (joined(REGION_ROWS, ",", A="dark red", B="blue", Q='"a,b"', X="#ff0000"), REGIONS),
    "hex colours": (
        joined(REGION_ROWS, " ", A="#ff0000", B="#00ff00", Q="#abc", X="#fed"),
        REGIONS,
    ),
    "a region called #": (
        "#AAB\n#ABB\n#CCC\n#CCC\n",
        Problem(4, variant="no-touch").regions(["#AAB", "#ABB", "#CCC", "#CCC"]),
    ),
    "numbers": (joined(REGION_ROWS, " ", A="1", B="4", Q="10", X="0"), REGIONS),
    "emoji": (joined(REGION_ROWS, "", A="🟥", B="⬜\ufe0f", Q="🟦", X="⬛"), REGIONS),
    "nested": (json.dumps([list(row) for row in REGION_ROWS], indent=1) + "\n", REGIONS),
    "strings": (str(POSITION_ROWS) + "\n", POSITION),
    "labelled": ("4 . Q . .\n3 # . . .\n2 . . . .\n1 . . . x\n  a b c d\n", POSITION),
}
DOCUMENTS = {
    "toml": ('n = 6\nblock = [[0, 1], "a4"]\n', BLOCKED),
    "essence": (
        "language Essence' 1.0\n$ note\nletting n be 6\nletting blocks = [[1,2],\n[3,1],\n]\n",
        BLOCKED,
    ),
    "init": (
        "letting n = 8\nletting init = [[3, 3], [4, 1]]\n",
        Problem(8).place(3, 3).place(4, 1),
    ),
    "diags": (
        "n = 6\nnumdiags = 2\ndiags = [[7, 1], [1, 0]]\n",
        Problem(6).exclude_diagonal(3, 4, "rising").exclude_diagonal(1, 5, "falling"),
    ),
    "pycsp3": ('{\n"n": 6,\n"blocks": [[0, 1], [2, 0]]\n}\n', BLOCKED),
    "asp": ("board(6).\nblock(1,2). block(3, 1).\n", BLOCKED),
    "asp 2009": ("num(1..5). num(6).\nblock(1,2).\nblock(3,1).\n", BLOCKED),
    "minizinc": ("n = 6;\n", Problem(6)),
    "size": ("6\n", Problem(6)),
}
AS_SAVED = {
    "clean": str.encode,
    "utf-8 mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16, big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": lambda text: text.removesuffix("\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "comments": lambda text: (
        "# made by me, today\n" + text.replace("\n", "\n# a note\n", 1) + "# end\n"
    ),
    "letter case": str.swapcase,
}
ABOVE_A_GRID = [
    "My puzzle",
    "Quiz",
    "Level 12, by Ann",
    "My very own puzzle",
    "4",
    "4 x 4",
    "n = 4",
    "Title\n4",
]


@pytest.mark.parametrize("name", GRIDS | DOCUMENTS)
def test_ordinary_files_are_not_errors(file, name):
    text, expected = (GRIDS | DOCUMENTS)[name]
    if expected is None:
        expected = Problem(4)
        for r, c in (
            (r, c) for r, row in enumerate(text.split()) for c in range(4) if row[c] == "#"
        ):
            expected = expected.block(r, c)
    forms = {how: save(text) for how, save in AS_SAVED.items()}
    if name in GRIDS:
        forms |= {heading: f"{heading}\n{text}" for heading in ABOVE_A_GRID}
    for how, content in forms.items():
        print(how)
        assert meaning(load(file(content))) == meaning(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Puzzle;;;\n" + joined(POSITION_ROWS, ";", **{".": ""}), POSITION),
        ("Puzzle,,,\n,,,\n" + joined(REGION_ROWS, ",") + ",,,\n", REGIONS),
        (joined(REGION_ROWS, ",").replace("\n", ",\n"), REGIONS),
        ("A\tA\t\tB\tB\nA\tX\tB\tB\nQ\tQ\tX\tB\nQ\tQ\tX\tX", REGIONS),
        ("AaBB\naXbB\nQQXB\nqQXx\n", REGIONS),
        ("AAaa\nAbaa\nBBba\nBBbb\n", REGIONS),
        (".Q..  # the queen\n#...\n.…\n...x // last\n", POSITION),
        (
            "| . | Q | . | . |\n|---|---|---|---|\n| # | . | . | . |\n"
            "| . | . | . | . |\n| . | . | . | x |",
            POSITION,
        ),
        ("```toml\nn = 6\nblock = [[0, 1], [2, 0]]\n```", BLOCKED),
        ("0.0,1.0\n0.0,0.0", Problem(2).place(0, 1)),
        ("Puzzle (4).\n-----\n. Q . . # a queen\n# . . . # 1\n. . . .\n. . . x", POSITION),
        ("[easy, 4x4]\n" + joined(POSITION_ROWS, ""), POSITION),
        ("Q", Problem(1).place(0, 0)),
        ("n = 6\nblock = [[0, 1], “a4”]", BLOCKED),
    ],
)
def test_more_forms(file, text, expected):
    assert meaning(load(file(text))) == meaning(expected)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("...\n....\n....\n....\n....", "line 1 has 3 squares"),
        ("....\n....\n....\n#..", "line 4 has 3 squares"),
        ("####\n....\n....\n....\n....", "5 rows of 4"),
        (";;;\nQ;;;\n;;;\n;;;\n;;;", "5 rows of 4"),
        ("8 queens\n8", "no problem in this file"),
        ("4\n#...\n#.Q.\n#...", "3 rows of 4"),
        ("□■♛\n■□■\n□■□", "not a symbol"),
        ("n = 4\n[data]\nBlocks = [[0, 1]]", "line 3"),
        (";;;Q;;;;", "1 row of 8"),
        ("....\n....\n....", "3 rows of 4"),
        ("5\n....\n....\n....\n....", "line 1 gives the size"),
        ("Q...\n..o.\n...x\n....", "line 2: 'o' is not a symbol"),
        ("A,A,B\nA,,B\nC,C,C", "line 2: a square has no region"),
        ("variant = amazon\n....\n....\n....\n....", "line 1"),
        ("....\n....\n....\n....\nthen place a1", "line 5"),
        ("[1, 3, 0, 2]", "use check"),
        ("version = 5\nn = 8\nnew = 1", "newer cpqueens"),
        ("n = 8\nplace = [[0, 8]]", "line 2: square 0,8 is off"),
        ('n = 8\n\nconstraints = ["q[0] = 1"]', "line 3"),
        ("n = 8\n[data]\nplace = [[0, 1]]", "line 3: place is under"),
        ("n = 8\nblocks = [[1, 1]]", "did you mean block"),
        ("n = 8\nN = 9", "twice"),
        ("letting n = 6\nletting holes = [[1,1]]", "line 2: unknown key holes"),
        ("letting n = 6\nletting init = [[6,1]]", "0-based"),
        ("letting n = 6\nletting blocks = [[1,1],\n[2]]", "line 3"),
        ("letting n = 6\nletting blocks = [[1,1]] [[2,2]]", "line 2"),
        ("n = 6\nnumdiags = 3\ndiags = [[1,1]]", "numdiags is 3"),
        ('{"n": 6, "blocks": [], "queens": []}', "unknown key queens"),
        ('{"n": 6, "blocks": [[1.5, 2]]}', "whole number"),
        ('{"n": 6, "blocks": [[1, 2]]', "never closed"),
        ("board(6).\nqueen(1,1).", "line 2"),
        ("board(6). board(7).", "both 6 and 7"),
        ("block(1,1).", "size is missing"),
        ("n = 8;\nm = 3;", "unknown key m"),
        (b"PK\x03\x04\x00\x00\x00\x00\xff", "not a text file"),
    ],
)
def test_wrong_files_are_refused_with_the_cause(file, content, words):
    with pytest.raises(InputError) as error:
        load(file(content))
    assert words in str(error.value)


def test_the_summary_says_how_a_file_was_read(cli, file):
    assert "6 x 6, 2 blocked squares, 1-based" in cli("count", "-", stdin=DOCUMENTS["asp"][0]).err
    family = file(DOCUMENTS["diags"][0])
    assert "all 2 diagonals" in cli("count", family).err
    assert "the first 1 of 2" in cli("count", family, "--first-diagonals", 1).err
    assert cli("count", family, "--first-diagonals", 3).code == 2


def test_options_add_to_a_file_and_the_variant_overrides(cli):
    assert cli("count", TYPED / "regions.txt", "--block", "0,1").out == "1\n"
    assert cli("count", TYPED / "size.dzn", "--variant", "toroidal").out == "0\n"


def test_a_version_1_file_with_every_key_loads():
    problem = load(ROOT / "tests" / "data" / "format-1.toml")
    expected = [
        q for q in brute_force(4, "rooks") if q[0] == 1 and q[3] != 0 and q[1] > q[2] and q[3] != 2
    ]
    assert listed(problem) == expected == [(1, 2, 0, 3)]
    assert 'maximize = "w[0][q[1]]"' in write_toml(problem)


def reread(text):
    return read_problem(File("test", "", text), Request()).problem


@pytest.mark.slow
@settings(max_examples=100)
@given(st.lists(st.text(min_size=1, max_size=4), min_size=2, max_size=2, unique=True))
def test_any_region_name_survives_export(names):
    problem = Problem(2).regions([names, names])
    assert reread(write_toml(problem)) == problem


SAMPLES = [text for text, _ in (GRIDS | DOCUMENTS).values()]
SAMPLES += [
    path.read_text("utf-8") for path in sorted(TYPED.iterdir()) if 0 < path.stat().st_size < 300
]
SAMPLES += [
    (ROOT / "tests" / "data" / "format-1.toml").read_text(),
    "1 3 0 2\na2 b4 c1 d3",
    '{"n": 1, "solutions": [[0]]}',
]
EDITS = st.tuples(
    st.integers(0, 400), st.integers(0, 3), st.text("0189-.,;=#\"'[](){} \n\tQxa²\x1b", max_size=3)
)


@st.composite
def mangled(draw):
    text = draw(st.sampled_from(SAMPLES))
    for position, length, insertion in draw(st.lists(EDITS, min_size=1, max_size=3)):
        position %= len(text) + 1
        text = text[:position] + insertion + text[position + length :]
    return text


def read_boards(path):
    with open_boards(path, Expected()) as boards:
        return list(boards.placements)


@pytest.mark.slow
@settings(max_examples=600)
@given(mangled())
def test_mangled_input_raises_only_input_error(file, text):
    path = file(text)
    for read in (load, read_boards):
        try:
            read(path)
        except InputError as error:
            assert str(error).startswith(f"{path}: ")


@settings(max_examples=25)
@given(mangled())
def test_mangled_input_gives_an_answer_or_a_plain_message(cli, text):
    for command, codes in (("export", (0, 2)), ("check", (0, 1, 2))):
        ran = cli(command, "-", stdin=text)
        assert ran.code in codes
        assert (ran.out + ran.err).replace("\n", "").isprintable()
        if ran.code == 2:
            assert ran.out == ""
            assert ran.err.startswith("cpqueens: standard input: ")


@pytest.mark.parametrize(
    "text", ['n = 4\n"\\u001b[2J" = 1', '{"n": 4, "\x1b[2J": 1}', "\x1b,\x1b\n\x1b,\x1b"]
)
def test_an_escape_code_in_a_file_is_spelled_out_in_the_message(cli, text):
    ran = cli("count", "-", stdin=text)
    assert ran.code == 2
    assert "\x1b" not in ran.err
    assert "\\x1b" in ran.err


@pytest.mark.parametrize("name", ["model.pb", "model.pbtxt"])
def test_or_tools_solves_an_exported_model_to_the_same_count(cli, tmp_path, name):
    from google.protobuf import text_format
    from ortools.sat import cp_model_pb2
    from ortools.sat.python import cp_model

    path = tmp_path / name
    assert cli("export", 8, "-c", "q[1] // q[0] >= 1", "-o", path).code == 0
    content = path.read_bytes()
    if name.endswith(".pb"):
        content = text_format.MessageToBytes(cp_model_pb2.CpModelProto.FromString(content))
    model, solver, found = cp_model.CpModel(), cp_model.CpSolver(), []
    assert model.proto.parse_text_format(content.decode())

    class Counter(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self):
            found.append(1)

    solver.parameters.enumerate_all_solutions = True
    solver.parameters.num_workers = 1
    solver.parameters.catch_sigint_signal = False
    solver.solve(model, Counter())
    assert len(found) == 42


@pytest.mark.parametrize("format", ["toml", "cpsat"])
def test_export_refuses_python_by_name(cli, file, format):
    model = file("def lucky(q): return True\ndef constraints(n): return [lucky]", "model.py")
    ran = cli("export", 8, "--model", model, "--format", format)
    assert (ran.code, ran.out) == (2, "")
    assert "cannot hold lucky" in ran.err
