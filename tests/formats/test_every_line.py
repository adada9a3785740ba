"""Every line and cell is accounted for: it is read, or listed as skipped, or refused."""

import json
import re

import pytest
from test_board_files import BAD, FIRST, ROOKS, SECOND, found, matrix, spaced
from test_problem_files import meaning

from cp_queens import InputError, Problem, compare, load

FOUR = ["AABB", "ACBB", "DDCB", "DDCC"]
FIVE = ["AABBB", "ACBBD", "CCCBD", "EEDDD", "EEDDD"]  # its one solution is 3 0 2 4 1
NUMBERS = [[ord(name) - 64 for name in row] for row in FOUR]


def regions(rows):
    return Problem(len(rows), variant="no-touch").regions(rows)


def lines(rows, between=""):
    return "".join(between.join(map(str, row)) + "\n" for row in rows)


def named(board, form, between=", ", base=0):
    return between.join(form.format(r + base, c + base) for r, c in [*enumerate(board)][::-1])


def fen(board):
    return "/".join(f"{c or ''}Q{3 - c or ''}" for c in board)


def xcsp3(names, values, between=" "):
    parts = ['<instantiation type="solution">', f"<list> {names} </list>"]
    parts += [f"<values> {values} </values>", "</instantiation>"]
    return f"c a solver\ns SATISFIABLE\nv {between.join(parts)}\nd WRONG DECISIONS 3\n"


def squares(board):
    return [(r, c, int(c == board[r])) for r in range(4) for c in range(4)]


# A head, and what writes the kth board.
PRINTERS = {
    "epd": ("", lambda b, k: f'{fen(b)} w - - id "try {k}; a/b"; bm Qa1;\n'),
    "epd with no last semicolon": ("", lambda b, k: f'{fen(b)} w - - id "try"\n'),
    "points": ("", lambda b, k: f"{b[0]}.0,{spaced(b[1:], ',')}\n"),
    "savetxt": ("", lambda b, k: " ".join(f"{c:.18e}" for c in b) + "\n"),
    "json floats": ("", lambda b, k: json.dumps({"n": 4.0, "q": [*map(float, b)]}) + "\n"),
    "json with a type": ("", lambda b, k: json.dumps({"type": "found", "q": b}) + "\n"),
    "header": ("c1;c2;c3;c4\n", lambda b, k: spaced(b, ";", 1) + "\n"),
    "trailing separators": ("q0,q1,q2,q3\n", lambda b, k: spaced(b, ",") + ",\n"),
    "header backwards": ("q3,q2,q1,q0\n", lambda b, k: spaced(b[::-1], ",") + "\n"),
    "id": ("id,q0,q1,q2,q3\n", lambda b, k: f"{7 * k},{spaced(b, ',')}\n"),
    "id last": ("a,b,c,d,ID\n", lambda b, k: f"{spaced(b, ',')},{k}\n"),
    "pandas": (",0,1,2,3\n", lambda b, k: f"{k - 1},{spaced(b, ',')}\n"),
    "other columns": (
        "Boards\nname,Row 1,Row 2,Row 3,Row 4,cost\n",
        lambda b, k: f'"two\nlines",{spaced(b, ",")},3\n',
    ),
    "a board in a cell": ("id,board\n", lambda b, k: f'{k},"{b}"\n'),
    "numbered squares": ("id,col,row\n", lambda b, k: named(b, f"{k},{{1}},{{0}}\n", "")),
    "conjure": (
        "language Essence 1.3\n",
        lambda b, k: (
            f"$ Solution: {k}\nletting f be\n  function({named(b, '{} --> {}', base=1)})\n"
        ),
    ),
    "conjure relation": ("", lambda b, k: f"letting r be relation({named(b, '({}, {})')})\n"),
    "savile row": (
        "language ESSENCE' 1.0\n$ Minion SolverNodes: 5\n",
        lambda b, k: f"letting q = [{spaced(b, ', ', 1)};int(1..4)]\nletting k = 3\n",
    ),
    "savile row matrix": (
        "",
        lambda b, k: (
            "letting x = ["
            + ",\n".join(f"[{spaced(row, ', ')};int(0..3)]" for row in matrix(b))
            + ";int(0..3)]\n"
        ),
    ),
    "xcsp3": ("", lambda b, k: xcsp3("q[]", spaced(b))),
    "xcsp3 on several lines": (
        "",
        lambda b, k: xcsp3("q[3] q[2] q[1] q[0]", spaced(b[::-1]), "\nv "),
    ),
    "xcsp3 matrix": (
        "",
        lambda b, k: xcsp3("x[][]", " ".join(f"0x{c} 1 0x{3 - c}" for c in b)),
    ),
    "z3": ("sat\n", lambda b, k: "[" + named(b, "Q_{} = {}", ",\n ", 1) + ",\n n = 4]\n"),
    "z3 booleans": (
        "",
        lambda b, k: "[" + ", ".join(f"x_{r}_{c} = {bool(v)}" for r, c, v in squares(b)) + "]\n",
    ),
    "a variable on each line": ("", lambda b, k: named(b, "q[{}] = {}", "\n") + "\n"),
}


@pytest.mark.parametrize("name", PRINTERS)
def test_a_board_is_read_the_same_whether_or_not_it_is_valid(cli, name):
    head, write = PRINTERS[name]
    for last in (SECOND, BAD):
        ran = cli("check", "-", "--format", "json", stdin=head + write(FIRST, 1) + write(last, 2))
        assert found(ran) == [(FIRST, True), (last, last is SECOND)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{fen(FIRST)}\n{fen(BAD)} is my second try", "line 2"),
        (f"{fen(FIRST)} w - - {fen(BAD)} w - -", "line 1"),
        ("1302\n0123 is my second try", "line 2"),
        ("0 2 1\n0 1 2 was my second try", "line 2"),
        ("1,3,0,2\nNaN,NaN,0,2", "line 2"),
        ("0,1\nNaN,3\n2,0\n3,2", "line 2"),
        ("row,col\nNaN,1\n1,3\n2,0\n3,2", "line 2"),
        ("row,col\n0,1\n\n1,3\n2,0\n3,2", "blank line"),
        ("0 1 2 3: 1 3 0 2", "line 1"),
        ("id,q0,q1,q2,q3\n1,1,3,0,2\nTotal,1,3,0,2", "line 3 does not fit"),
        ("id,q0,q1,q2,q3\n1,1,3,0,2\n2,0,3,1", "line 3 does not fit"),
        ("[2 4 1 3\n 3 1 4 2]", "--input-format joined"),
        (f"q(1,2) q(2,4) q(3,1) q(4,3)\n{fen(BAD)}", "line 2"),
        ('{"q": [1, 3, 0, 2]}\n{"q": "0 1 2 3"}', "board 2"),
        ("[q1 = 2, q2 = 4, q3 = 1, q5 = 3]", "skip or repeat"),
        (xcsp3("q[] y[]", "1 3 0 2 5"), "one whole array"),
        ("letting n = 4\nletting init = [[0,1], [1,3], [2,0], [3,2]]", "--problem"),
        ("Dear reader", "no known format fits"),
        ("q0,q1,q2,q3,q4,q5\n0,2,4,1,3,", "names 6 columns, but this board fills 5"),
        ("q0,q1,q2,q3,q4,q5\n0,2,4,1,3", "names 6 columns"),
        ("q0;q1;q2;q3;q4;q5\n1;3;5;0;2;4\n0;2;4;1;3\n1;3;5;0;2;4", "line 3"),
        ("q0 q1 q2 q3 q4 q5\n0 2 4 1 3", "names 6 columns"),
        ("q0,q1,q2,q3\n0,2,4,1,3", "names 4 columns"),
        (",0,1,2,3,4,5\n0,0,2,4,1,3,", "names 6 columns"),
        ("1,3,5,0,2,4\n0,2,4,1,3,", "line 2: the last cell is empty"),
        ("0\t2\t4\t1\t3\t\n1\t3\t5\t0\t2\t4", "line 1: the last cell is empty"),
    ],
)
def test_what_might_be_a_board_is_never_skipped(cli, text, words):
    ran = cli("check", "-", stdin=text)
    assert ran[:2] == (2, "")
    assert words in ran.err


def test_the_note_lists_the_skipped_lines_and_columns(cli):
    assert "lines 1-2, 4." in cli("check", "-", stdin="Mine\n# a\n1 3 0 2\nDone").err
    assert "line 1." in cli("check", "-", stdin="% a\nq(1,2) q(2,4) q(3,1) q(4,3)").err
    assert ", 59." in cli("check", "-", stdin="Next\n1 3 0 2\n" * 30).err
    assert "id, cost" in cli("check", "-", stdin="id,q0,q1,q2,q3,cost\n1,1,3,0,2,9").err
    assert "lines 1, 6 as title" in cli("export", "-", stdin=f"Quiz\n{lines(FOUR)}# end").err


@pytest.mark.slow
def test_a_header_holds_for_all_of_a_long_file(cli):
    text = "q7,q6,q5,q4,q3,q2,q1,q0\n" + lines((board[::-1] for board in ROOKS), ",")
    ran = cli("check", "-", "--variant", "rooks", "--format", "json", stdin=text)
    assert [board for board, _ in found(ran)] == ROOKS


def listed(base=0):
    every = [(r, c) for r in range(4) for c in range(4)]
    return [[[r + base, c + base] for r, c in every if FOUR[r][c] == name] for name in "ABCD"]


FLAT = [cell for row in NUMBERS for cell in row]


@pytest.mark.parametrize(
    "text",
    [
        ",0,1,2,3\n" + lines(([r, *row] for r, row in enumerate(NUMBERS)), ","),
        ";A;B;C;D\n" + lines(([r, *row] for r, row in enumerate(FOUR, 1)), ";"),
        "id,c3,c2,c1,c0\n" + lines(([r, *row[::-1]] for r, row in enumerate(FOUR)), ","),
        lines(NUMBERS, ",").replace("1", '"dark\n\nred"').replace("2", '"dark\u2028red"'),
        lines(([f"{cell:.18e}" for cell in row] for row in NUMBERS), " "),
        "[" + "; ".join(map(spaced, NUMBERS)) + "]",
        lines(FOUR).replace("\n", "\u2028"),
        "EASY\n" + lines(FOUR),
        lines(([f"zone {cell}" for cell in row] for row in NUMBERS), ","),
        json.dumps(listed()),
        json.dumps({"size": 4.0, "zones": listed(1)}),
        f"n = 4.0\nregions = {json.dumps(FOUR)}",
        f"g = array2d(-1..2, -1..2, {FLAT});",
        f"n = 4; g = array2d(0..n-1, 0..n-1, {FLAT});",
        *(
            f"title = {json.dumps(title, ensure_ascii=False)};\ng = array2d(0..3, 0..3, {FLAT});"
            for title in ('a "b" = c; % d', "[1: a, 3: b] [| x", "it's /* “odd” \\")
        ),
    ],
)
def test_more_ways_to_save_regions(file, text):
    assert meaning(load(file(text))) == meaning(regions(FOUR))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("EEEE\n" + lines(FOUR), "5 rows of 4"),
        ("5,6,7,9\n" + lines(NUMBERS, ","), "5 rows of 4"),
        ("5 5 5\n" + lines(NUMBERS, " "), "line 1 has 3 squares"),
        ("8 8 2\n2 2 0\n0 0 0", "could be the size"),
        (json.dumps({"regions": [*listed()[:3], listed()[3][1:]]}), "[2,0] is in no region"),
        (json.dumps({"regions": [*listed()[:3], [[0, 0], *listed()[3][1:]]]}), "[0,0] comes twice"),
        (lines(FIVE) + "\n" + lines(FOUR)[1:] + "\n" + lines(FOUR), "line 7 has 3 squares"),
        ("1Q2/4/K3/4", "not a queen"),
        ("Dear reader,\nthis is a letter\nand no puzzle at all.", "no known format fits"),
        ("8 2", "no known format fits"),
    ],
)
def test_what_might_be_a_row_is_never_skipped(file, text, words):
    with pytest.raises(InputError) as error:
        load(file(text))
    assert words in str(error.value)


def test_fen_as_a_problem(file):
    assert load(file("1Q2/4/4/2q1 w - - 0 1")) == Problem(4).place(0, 1).place(3, 2)
    assert load(file("8/8/8/8/8/8/8/8")) == Problem(8)
    assert load(file("Q3/4/4/4\n4/4/4/3Q"), level=2) == Problem(4).place(3, 3)


@pytest.mark.parametrize(
    "text",
    [
        lines(FOUR) + "\n" + lines(FIVE),
        f"Level 1\n{lines(FOUR)}Level 2\n{lines(FIVE).lower()}",
        f"4 1\n{lines(NUMBERS, ' ')}5 1\n{lines(FIVE, ' ')}",
        "".join(FOUR) + "\n" + "".join(FIVE),
        json.dumps([FOUR, FIVE]),
        json.dumps([{"grid": FOUR}, {"grid": FIVE}]),
        json.dumps({"grid": FOUR}) + "\n" + json.dumps({"grid": FIVE}),
        json.dumps({"pack": "easy", "levels": [{"size": 4, "grid": FOUR}, {"grid": FIVE}]}),
    ],
)
def test_several_levels(file, text):
    path = file(text)
    for level, rows in enumerate((FOUR, FIVE), 1):
        assert meaning(load(path, level=level)) == meaning(regions(rows))
    for level, words in (None, "2 levels.*--level"), (3, "no level 3"), (0, "at least 1"):
        with pytest.raises(InputError, match=words):
            load(path, level=level)


def test_each_level_has_its_own_title_and_its_own_errors(cli, file):
    path = file(f"Toroidal\n{lines(FOUR)}\nPlain\n{lines(FIVE)}")
    assert "level 1: line 1: 'Toroidal'" in cli("count", path, "--level", 1).err
    assert cli("count", path, "--level", 2).out == "1\n"
    assert cli("check", "-", "--problem", path, "--level", 2, stdin="3 0 2 4 1").code == 0
    assert "--level needs" in cli("count", 8, "--level", 1).err


def test_compare_runs_every_level_and_sums_up_its_notes(cli, file, tmp_path):
    path = file(lines(FOUR) + "\n" + lines(FIVE), "pack.txt")
    for n in range(4, 7):
        file(f"board({n}). block(1,1). block(2,2).", f"{n}.lp")
    for k in range(7):
        file(b"\x89PNG\x81", f"{k}.png")
    ran = cli("compare", tmp_path, "--engines", "scan", "--format", "csv")
    assert f"{path} level 1," in ran.out
    assert f"{path} level 2," in ran.out
    assert "Read 3 problems as ASP facts: 4 x 4 to 6 x 6, 2 blocked squares, 1-based." in ran.err
    assert "and 6 more files" in ran.err
    assert "level 1" not in cli("compare", path, "--engines", "scan", "--level", 2).out
    assert cli("compare", path, "--engines", "scan", "-o", path).code == 2
    assert len(compare(path, engines="scan").runs) == 2


@pytest.mark.parametrize("mark", "#@")
def test_a_marked_square_beside_n_regions_is_in_none(cli, file, mark):
    free, taken = ([*FIVE], [*FIVE])
    free[0], taken[0] = f"{mark}ABBB", f"AAB{mark}B"
    assert cli("solve", file(lines(free)), "--format", "columns").out == "3 0 2 4 1\n"
    assert cli("count", file(lines(taken))).out == "0\n"
    path = file(lines(free))
    assert load(file(cli("export", path).out, "again.toml")) == load(path)
    for command in (["hint"], ["solve", "--format", "svg"], ["export", "--format", "minizinc"]):
        assert cli(*command, path).code == 0


def test_a_region_in_pieces_is_noted(cli):
    assert "1 region in several pieces (C)" in cli("export", "-", stdin=lines(FOUR)).err
    assert "pieces" not in cli("export", "-", stdin=lines(["AABB", "AABB", "CCDD", "CCDD"])).err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text", ["·Q··\n×···\n····\n····\n", "Größe\r\n. Q . .\r\n× . . .\r\n" + ". . . .\r\n" * 2]
)
def test_symbols_in_any_encoding(file, text, encoding):
    assert load(file(text.encode(encoding))) == Problem(4).place(0, 1).block(1, 0)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", ["8", "8\n", "·♛··\n×···\n····\n····\n"])
def test_a_wide_encoding_needs_its_byte_order_mark(cli, file, text, encoding):
    assert cli("export", file(f"\ufeff{text}".encode(encoding))).code == 0
    for command in ("count", "check"):
        ran = cli(command, file(text.encode(encoding)))
        assert (ran.code, ran.out, "save it as UTF-8" in ran.err) == (2, "", True)


@pytest.mark.parametrize("content", [b"8\0", b"\08", b"8\n\0", b"8\0\0\0"])
def test_a_nul_is_not_text(cli, file, content):
    assert cli("count", file(content))[:2] == (2, "")


def test_a_late_change_of_encoding_is_refused(file):
    with pytest.raises(InputError, match="encoding changes"):
        load(file(b"8\n#" + b" " * 2**22 + b"\xe9\n"))


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", ["", " "])
def test_a_character_may_lie_across_the_end_of_the_first_4_mib(file, encoding, shift):
    assert load(file(f"8\n# {shift}{'👑' * 2**20}".encode(encoding))) == Problem(8)


@pytest.mark.parametrize("odd", "\u2028\u2029\x85")
def test_a_string_in_toml_is_left_as_it_is(file, odd):
    rows = [[f"a{odd}b", "c"]] * 2
    assert load(file(f"regions = {json.dumps(rows, ensure_ascii=False)}")) == regions(rows)


def test_files_that_differ_only_in_figures_share_a_note(cli, file):
    grid = "AABB\nAABB\nCCDD\nCCDD\n"
    files = [file(f"{space}A title\n{grid}", f"{k}.txt") for k, space in enumerate(["", "\n\n"])]
    (note,) = re.findall("Read .*", cli("compare", *files, "--engines", "scan").err)
    assert note.startswith("Read 2 problems as a grid of regions: 4 x 4, 4 regions, ")
    assert note.endswith(", line 1 to line 3 as title or comment.")
