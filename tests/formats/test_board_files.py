"""Boards as other programs print them, texts with two readings, and files too long to hold."""

import json
import re
import shutil
import subprocess
from itertools import permutations

import numpy as np
import pytest

from cp_queens import Problem
from cp_queens.formats import text as text_files
from cp_queens.formats.own.writers import WRITERS

FIRST, SECOND, BAD = [1, 3, 0, 2], [2, 0, 3, 1], [1, 2, 0, 3]


def spaced(board, between=" ", base=0):
    return between.join(str(column + base) for column in board)


def drawn(board, queen="Q", free=".", between="", edge=""):
    rows = (between.join(queen if c == q else free for c in range(4)) for q in board)
    return "".join(f"{edge}{row}{edge}\n" for row in rows)


def pairs(board, form, base=0, between=" "):
    return between.join(form.format(r + base, c + base) for r, c in reversed([*enumerate(board)]))


def matrix(board):
    return [[int(c == q) for c in range(4)] for q in board]


def flat(board):
    return [cell for row in matrix(board) for cell in row]


def ruled(board, rule):
    return rule + drawn(board, " Q ", "   ", "|", "|").replace("\n", f"\n{rule}")


DASHES = "\n----------\n"
CLINGO_LOG = "SATISFIABLE\n\nModels       : 2\nCalls        : 1\nTime         : 0.004s "
CLINGO_LOG += "(Solving: 0.00s 1st Model: 0.00s Unsat: 0.00s)\nCPU Time     : 0.004s\n"

# Each writes the kth board.
PRINTERS = {
    **{f"mark {m}": lambda b, k, m=m: drawn(b, m) + "\n" for m in "*X#o@★👑"},
    "two marks": lambda b, k: drawn(b, "X", "O", " ") + "\n",
    "squares": lambda b, k: drawn(b, "♛", "□", " "),
    "boxes": lambda b, k: drawn(b, "[Q]", "[ ]") + "\n",
    "colour": lambda b, k: drawn(b, "\x1b[31mQ\x1b[0m"),
    "ruled": lambda b, k: ruled(b, "+---+---+---+---+\n"),
    "ruled with dashes": lambda b, k: ruled(b, "-" * 17 + "\n"),
    "underlined": lambda b, k: " _ _ _ _\n" + drawn(b, "Q", "_", "|", "|"),
    "another number": lambda b, k: drawn(b, "7", "0", " "),
    "statistics": lambda b, k: drawn(b) + "  branches : 1023\nHomework 2023\n",
    "name and digits": lambda b, k: f"try{k} {spaced(b, '')}\n",
    "set of pairs": lambda b, k: "{" + pairs(b, "({}, {})", 0, ", ") + "}\n",
    "objects": lambda b, k: "[" + pairs(b, '{{"row": {}, "col": {}}}', 0, ", ") + "]\n",
    "box drawing": lambda b, k: ruled(b, "├───┼───┼───┼───┤\n").replace("|", "│"),
    "serial above": lambda b, k: f"{k}\n{drawn(b)}",
    "serial with a point": lambda b, k: f"{k}.\n{spaced(b)}\n",
    "rows on a line": lambda b, k: " ".join(drawn(b).split()) + "\n",
    "flat matrix": lambda b, k: spaced(flat(b)) + "\n",
    "label": lambda b, k: f"Solution {spaced(b)}\n",
    "label and serial": lambda b, k: f"Solution {k} {spaced(b, base=1)}\n",
    "label and digits": lambda b, k: f"Board {k} {spaced(b, '')}\n",
    "hash and serial": lambda b, k: f"#{k}: {spaced(b)}\n",
    "long serial": lambda b, k: f"{k + 90},{spaced(b, ',')}\n",
    "one line": lambda b, k: spaced(b) + ", ",
    "one line of digits": lambda b, k: spaced(b, "") + " ",
    "one line of lists": lambda b, k: f"{b} ",
    "quoted": lambda b, k: '"' + spaced(b, '","') + '"\n',
    "pairs": lambda b, k: pairs(b, "({}, {})") + "\n",
    "pairs from 1": lambda b, k: f"Queens: [{pairs(b, '({}, {})', 1, ', ')}]\n",
    "bare pairs": lambda b, k: pairs(b, "{},{}") + "\n",
    "a pair a line": lambda b, k: pairs(b, "{} {}", 1, "\n") + "\n\n",
    "dictionary": lambda b, k: "{" + pairs(b, "{}: {}", 0, ", ") + "}\n",
    "fen": lambda b, k: "/".join(f"{c or ''}Q{3 - c or ''}" for c in b) + " w - - 0 1\n",
    "clingo": lambda b, k: (
        "clingo version 5.6.2\nReading from queens.lp\nSolving...\n" * (k == 1)
        + f"Answer: {k}\nrow(1) block(1,1) {pairs(b, 'queen({},{})', 1)}\n"
        + CLINGO_LOG * (k == 2)
    ),
    "facts": lambda b, k: pairs(b, "q({},{}).", 1, "\n") + "\n\n",
    "minizinc": lambda b, k: f"n = 4;\nq = [{spaced(b, ', ', 1)}];\nsums = [9, 9, 9];{DASHES}",
    "minizinc matrix": lambda b, k: (
        "x =\n[| " + "\n | ".join(spaced(row, ", ") for row in matrix(b)) + f"\n |];{DASHES}"
    ),
    "flatzinc": lambda b, k: (
        f"x = array2d(0..3, 0..3, {json.dumps([bool(c) for c in flat(b)])});{DASHES}"
    ),
    "minizinc json": lambda b, k: json.dumps({"q": [c + 1 for c in b]}, indent=2) + DASHES,
    "list and drawing": lambda b, k: f"Solution {k}: {b}\n{drawn(b)}",
    "drawing and list": lambda b, k: f"{drawn(b)}{spaced(b, base=1)}\n",
    "list, gap and matrix": lambda b, k: f"{b}\n\nBoard:\n{drawn(b, '1', '0', ' ')}\n",
    "pairs and drawing": lambda b, k: f"{pairs(b, '({}, {})')}\n{drawn(b)}\n",
    "statistics after a list": lambda b, k: f"best: {b}, cost: 0.25, steps: 1023\n",
    "words after a long list": lambda b, k: f"[{spaced(b, ',')}\n] in {k} tries\n",
    "json lines": lambda b, k: json.dumps({"n": 4, "board": drawn(b).split()}) + "\n",
}


def found(ran):
    assert ran.code in (0, 1), ran.err
    return [(board["columns"], not board["violations"]) for board in ran.json["boards"]]


@pytest.mark.parametrize("name", PRINTERS)
def test_a_board_is_read_the_same_whether_or_not_it_is_valid(cli, name):
    for last in (SECOND, BAD):
        text = PRINTERS[name](FIRST, 1) + PRINTERS[name](last, 2)
        ran = cli("check", "-", "--format", "json", stdin=text)
        assert found(ran) == [(FIRST, True), (last, last is SECOND)]


@pytest.mark.skipif(not shutil.which("minizinc"), reason="MiniZinc is not installed")
@pytest.mark.parametrize("flags", [[], ["--output-mode", "json"], ["--json-stream", "-s"]])
def test_what_minizinc_itself_prints(cli, file, flags):
    model = """array[0..3] of var 0..3: q; array[0..3, 0..3] of var bool: b;
        constraint forall(i, j in 0..3)(b[i, j] = (q[i] = j));
        constraint forall(i, j in 0..3 where i < j)(q[i] != q[j] /\\ abs(q[i] - q[j]) != j - i);"""
    command = ["minizinc", "--solver", "gecode", "-a", *flags, file(model, "queens.mzn")]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    ran = cli("check", "-", "--format", "json", stdin=printed)
    assert sorted(found(ran)) == [(FIRST, True), (SECOND, True)]
    assert "ignored b" in ran.err


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("0,1,3,0,2\n1,2,0,3,1", {"columns": (5, 2), "numbered": (4, 2)}),
        ("1\t2 4 1 3", {"columns": (5, 1), "numbered": (4, 1)}),
        ("1 2 4 6 1 3 5", {"columns": (7, 1), "numbered": (6, 1)}),
        ("1 2413\n2 3142", {"numbered": (4, 2)}),
        ("1 3 0 2 2 0 3 1", {"columns": (8, 1), "joined": (4, 2)}),
        ((spaced(flat(FIRST)) + "\n") * 16, {"drawing": (16, 1), "matrix": (4, 16)}),
    ],
)
def test_two_readings_are_both_named_and_either_can_be_chosen(cli, text, readings):
    refused = cli("check", "-", stdin=text)
    assert refused[:2] == (2, "")
    for name, (n, boards) in readings.items():
        assert f"--input-format {name}" in refused.err
        for options in (["--input-format", name], ["--problem", n]):
            ran = cli("check", "-", *options, "--format", "json", stdin=text)
            assert len(found(ran)) == boards
            assert "and the problem is" not in ran.out


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (".*x.\n...*\n*...\n..*.", "could be '*' or 'x'"),
        ('"1","3","0","2"\n"#DIV/0!","0","3","1"', "line 2"),
        ("1 3 0 2\nSolution 2 0129", "column 9 is off"),
        ("1011\n1110\n0111\n1101", "could be 0 or 1"),
        (f"{FIRST}\n{drawn(SECOND)}", "line 2: a list and its drawing differ"),
        (f"{drawn(FIRST)}{FIRST}\n{drawn(BAD)}{SECOND}", "line 10: a list and its drawing differ"),
        (f"{FIRST}\n\n{drawn(BAD)}\n{SECOND}\n\n{drawn(SECOND)}", "line 3: a list and its"),
        (f"{FIRST} or 0 1 2 3", "outside the brackets"),
        (f"{FIRST}, second: 0123", "outside the brackets"),
        (f"{FIRST} and then {BAD}", "outside the brackets"),
        (f"{FIRST}\n{SECOND}\n3", "line 3: 3 is neither a board nor the number of those above"),
        (f"{FIRST}\n{SECOND}\n0", "which is 2"),
        (f"{FIRST}\n{SECOND}\n120", "which is 2"),
        ("1Q2/3Q/K3/2Q1", "not a queen, K"),
        ("1Q2/3Q/Q4/2Q1", "ranks"),
        ("(0,1) (0,1) (2,0) (3,2)", "twice"),
        ("(0,1) (1,3) (2,0) (3,-2)", "-2 is off"),
        ("queen(1,2) queen(2,x) queen(3,1)", "line 1"),
        ("a(1,2) b(2,1)", "could be a or b"),
        ("x = [2, 4, 1, 3];\ny = [3, 1, 4, 2];\n----------", "could be x or y"),
        ("q = [0: 1, 1: 3, 3: 0, 4: 2];", "skip or repeat"),
        ("[1, 3, 0, 2)", ") cannot close the ["),
        (".Q..\n...Q\nQ...\n\n" * 4, "--problem 3x4"),
        (".Q.. ..Q. .Q.. ..Q.\n...Q Q... ...Q Q...\n" * 2, "side by side"),
    ],
)
def test_the_message_names_the_cause(cli, text, words):
    ran = cli("check", "-", stdin=text)
    assert ran[:2] == (2, "")
    assert words in ran.err


def test_a_list_and_a_drawing_that_stand_apart_may_be_two_boards(cli):
    assert cli("check", "-", stdin=f"{FIRST}\n\n{drawn(SECOND)}").out == "2 valid boards.\n"


@pytest.mark.parametrize("total", [1, 2, 4, 92, 352, 2680])
@pytest.mark.parametrize("board", [f"{FIRST}\n", drawn(FIRST) + "\n"])
def test_a_number_below_the_boards_is_their_total(cli, board, total):
    if total == 2680:  # four digits beside boards of 4 would be a board
        board = "1 3 0 2 4\n"
    ran = cli("check", "-", stdin=board * total + f"{total}\n")
    assert (ran.code, ran.out.split()[0], "as the total" in ran.err) == (0, f"{total:,}", True)


MODEL = [k if k in (2, 8, 9, 15) else -k for k in range(1, 17)]
MINISAT_LOG = f"""WARNING: for repeatability, setting FPU to use double precision
{"=" * 28}[ Problem Statistics ]{"=" * 29}
|  Number of variables:            16{" " * 41}|
{"=" * 79}
restarts              : 1
conflicts             : 0              (0 /sec)
CPU time              : 0.001 s

"""


@pytest.mark.parametrize(
    "text",
    [
        f"{MODEL}",
        f"Model: {[*MODEL, 17, -18]}",
        f"{spaced(MODEL)} 0",
        json.dumps({"model": MODEL}),
        f"v {spaced(MODEL)}",
        f"My run\n# by me\ns SATISFIABLE\nv {spaced(MODEL)} 0\ns SOLUTIONS 1",
        f"SAT\n{spaced(MODEL)}",
    ],
)
def test_the_forms_of_a_sat_model(cli, text):
    assert found(cli("check", "-", "--problem", 4, "--format", "json", stdin=text)) == [
        (FIRST, True)
    ]
    assert "give --problem" in cli("check", "-", stdin=text).err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (MINISAT_LOG + "SATISFIABLE", "holds no answer: .* minisat FORMULA ANSWER"),
        (MINISAT_LOG + "INDETERMINATE", "holds no answer, since it stopped"),
        (MINISAT_LOG + "UNSATISFIABLE", "cpqueens prove"),
        (MINISAT_LOG, "holds no answer"),
        ("SATISFIABLE", "holds no answer"),
        ("c time is up\ns INDETERMINATE", "line 2: .* holds no answer"),
        ("s UNKNOWN", "holds no answer"),
        ("INDET", "holds no answer"),
        ("c reading 16 variables\nc 0 1 2 3 4", "holds no answer"),
        (f"{MODEL[:15]}", "no value for variable 16"),
        (f"s SATISFIABLE\nv {spaced(MODEL[:15])}", "no value for variable 16"),
        (f"s SATISFIABLE\nv {spaced(MODEL)} 0\ns SOLUTIONS 2", "the total is 2"),
        (f"s SATISFIABLE\nv {spaced(MODEL)} 0\n{drawn(BAD)}", "line 3"),
    ],
)
def test_sat_output_that_holds_no_whole_answer(cli, text, words):
    ran = cli("check", "-", "--problem", 4, stdin=text)
    assert ran[:2] == (2, "")
    assert re.search(words, ran.err)


def test_a_board_that_is_commented_out_stays_so(cli):
    assert cli("check", "-", stdin="#0 1 2 3\n# 0 1 2 3\n1 3 0 2")[:2] == (0, "1 valid board.\n")


def test_a_name_in_a_problem_cannot_forge_a_line_of_the_report(cli, file):
    name = json.dumps("a\n1 valid board.\x1b[2J")
    problem = file(f'variant = "rooks"\nregions = [[{name}, "b"], ["b", {name}]]')
    ran = cli("check", "-", "--problem", problem, stdin="0 1")
    assert ran.out.splitlines() == [
        "Board 1 (line 1): region a\\n1 valid board.\\x1b[2J: 0,0 and 1,1",
        "Board 1 (line 1): region b: 0,1 and 1,0",
        "1 of 1 board failed.",
    ]


@pytest.fixture
def little_memory(monkeypatch):
    """Lowers the limit, so that a file of a megabyte can be read only if it is streamed."""
    monkeypatch.setattr(text_files, "MAX_BYTES", 600_000)


ROOKS = [list(board) for board in permutations(range(8))]


def written_as(format, batch, layout):
    """Return what `solve` writes for some boards, without the search."""
    return b"".join(WRITERS[format]([batch], layout, lambda: {"status": "complete"})).decode()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("format", "ending"), [*((format, "\n") for format in WRITERS), ("board", "\r\n")]
)
def test_a_long_file_is_streamed_with_the_same_result(cli, little_memory, format, ending):
    written = written_as(format, np.array(ROOKS), Problem(8).layout)
    assert len(written) > text_files.MAX_BYTES
    options = ["--variant", "rooks", "-c", "q[0] + q[7] != 1", "--format", "json"]
    ran = cli("check", "-", *options, stdin=written.replace("\n", ending))
    assert found(ran) == [(board, board[0] + board[7] != 1) for board in ROOKS]


def test_line_numbers_and_the_base_hold_across_a_long_file(cli, little_memory):
    many = (spaced([1, 3, 5, 0, 2, 4], ",", 1) + "\n") * 40_000
    ran = cli("check", "-", stdin=f"Boards\n{many}1,2,3,4,5,6\n{many}")
    assert ran.out.splitlines()[0].startswith("Board 40001 (line 40002): same diagonal")
    assert ran.out.endswith("1 of 80,001 boards failed.\n")
    assert "1-based" in ran.err


@pytest.mark.slow
@pytest.mark.parametrize("line", ["0 1 2 x 4 5", "0 1 2 3 4 6", "0 1 2 3 4 50"])
def test_a_bad_line_late_in_a_long_file_leaves_no_report(cli, tmp_path, line):
    text = "0 1 2 3 4 5\n" + "1 3 5 0 2 4\n" * 24_999 + f"{line}\n"
    for options in ([], ["--format", "json"], ["-o", tmp_path / "report.txt"]):
        ran = cli("check", "-", *options, stdin=text)
        assert ran[:2] == (2, "")
        assert "standard input: line 25001: " in ran.err
    assert not [*tmp_path.iterdir()]


LINES_OF_JSON = "[1,3,5,0,2,4],\n" * 50_000
LINES_OF_LEETCODE = f"{json.dumps(drawn(FIRST).split(), separators=',:')},\n" * 20_000


@pytest.mark.parametrize(
    ("head", "lines", "tail"),
    [
        ('{"solutions": [\n', LINES_OF_JSON, ""),
        ("[", LINES_OF_LEETCODE, ""),
        ('{"q": [1, 3, 0, 2], "others": {"all": [\n', LINES_OF_JSON, "[0,1,2,3,4,5]]}}"),
        ('{"q": [1, 3, 0, 2]}\n' + " " * 2**18 + "\n", LINES_OF_JSON, ""),
    ],
    ids=["json cut short", "leetcode cut short", "under another key", "outside the object"],
)
def test_a_long_list_that_is_cut_short_or_misplaced_is_not_a_pass(cli, head, lines, tail):
    assert cli("check", "-", stdin=head + lines + tail)[:2] == (2, "")


@pytest.mark.parametrize("form", ['{{"boards": [\n{}]}}', "[{}]", '[{{"solutions": [\n{}]}}]'])
def test_a_long_list_keeps_its_order_under_any_key(cli, form):
    good = "[1,3,5,0,2,4],\n" * 3000
    text = form.format(f"{good}[0,1,2,3,4,5]")
    for options in ([], ["--input-format", "json"]):
        report = cli("check", "-", *options, stdin=text).out
        assert report.startswith("Board 3001")
        assert report.endswith("1 of 3,001 boards failed.\n")


def test_each_answer_in_json_has_its_own_size(cli):
    answers = [{"rows": 2, "columns": k, "solutions": [[[0, 0], [1, k - 1]]]} for k in (4, 3)]
    ran = cli("check", "-", "--queens", 2, stdin="\n".join(map(json.dumps, answers)))
    assert ran.out == "2 valid boards.\n"
