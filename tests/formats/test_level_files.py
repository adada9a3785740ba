"""Levels as games and models save them."""

import json

import pytest

from cp_queens import GridProblem, InputError, Problem, load

ROWS = ["AAABBBBB", "AAAABBBB", *(a * 4 + b * 4 for a, b in ("CD", "EF", "GH") for _ in "12")]
GRID = "\n".join(ROWS) + "\n"
NUMBERS = [[ord(name) - 64 for name in row] for row in ROWS]
FLAT = [cell for row in NUMBERS for cell in row]
DZN = "[|\n" + "".join(", ".join(map(str, row)) + "|\n" for row in NUMBERS) + "]"
ANSWER = [[int(c == q) for c in range(8)] for q in (0, 4, 7, 5, 2, 6, 1, 3)]
BY_NAME = {
    name: [[r, c] for r in range(8) for c in range(8) if ROWS[r][c] == name] for name in "ABCDEFGH"
}


def level(**keys):
    return json.dumps({"size": 8, "regions": NUMBERS} | keys)


def regions(problem):
    return sorted(rule.members for rule in problem.constraints)


@pytest.mark.parametrize("stars", [1, 2])
@pytest.mark.parametrize(
    "text",
    [
        "8\nK\n" + GRID,
        "8 K\n" + GRID,
        "8xK\n" + GRID,
        "8 8 K\n" + "\n".join(" ".join(map(str, row)) for row in NUMBERS),
        "8,K\n" + "\n".join(",".join(row) for row in ROWS),
        "n = 8\nstars = K\n" + GRID,
        "Stars: K\n" + GRID,
        "Level 3, K stars\n" + GRID,
        "# a K★ puzzle\n" + GRID,
        "K queens per row and region\n" + GRID,
        "8 K\n" + " ".join(ROWS),
        "8 K\n" + json.dumps(ROWS),
        "8xK." + "".join(ROWS),
        level(stars="K"),
        level(starsPerUnit="K", solution=[[0, 1], [1, 3]]),
        level(title="K-star puzzle"),
        f"stars = K\nlayout = {NUMBERS}\nanswer = [(0, 1), (1, 3)]",
        f"size: 8,\nstars: K,\nregions: {ROWS},",
        json.dumps({"puzzle": {"dim": 8, "star_count": "K", "areas": ROWS}, "image": {"width": 9}}),
        f"num_stars = K;\ndim = 8;\nsectors = {DZN};",
        f"n = 8; k = K; % as usual\nzone = array2d(1..n, 1..n, {FLAT});",
    ],
)
def test_the_stars_are_read_and_the_note_says_how_many(cli, file, text, stars):
    path = file(text.replace("K", str(stars)))
    problem = load(path)
    assert (type(problem), problem.variant) == ([Problem, GridProblem][stars - 1], "no-touch")
    assert getattr(problem, "stars", 1) == stars
    assert regions(problem) == regions(Problem(8).regions(ROWS))
    assert ["1 star ", "2 stars "][stars - 1] in cli("export", path).err
    assert getattr(load(path, stars=3 - stars), "stars", 1) == 3 - stars


@pytest.mark.parametrize(
    "text",
    [
        *(between.join(ROWS) for between in ("", " ", ",", ";", "/", "|")),
        ",".join(map(str, FLAT)),
        ";".join(",".join(map(str, row)) for row in NUMBERS),
        json.dumps(FLAT),
        json.dumps({"task": ",".join(map(str, FLAT))}),
        json.dumps({"board": GRID, "id": 123456789, "tags": ["new", "odd", "fun"]}),
        json.dumps([{"cells": FLAT, "givens": {"queens": [], "blocked": []}}]),
        level(marks=[[0] * 8] * 8, colors=[[255, 0, 9]] * 8, queens=8, difficulty="3 stars"),
        level(board=ANSWER),
        json.dumps({"cells": ["".join(".Q"[k] for k in row) for row in ANSWER], "map": ROWS}),
        json.dumps({"level": {"zones": BY_NAME}}),
        f'"grid": {json.dumps(ROWS, indent=2)}',
        f"name = 'First'\ngrid = {ROWS}",
        f"regions = {NUMBERS}\nsolution = {ANSWER}",
        level(legend=[{"id": 1, "name": "red"}, {"id": 2, "name": "blue"}]),
        f'import {{ red }} from "./colors";\nconst level = {{\n size: 8,\n colorRegions: {ROWS},\n'
        " regionColors: { A: red },\n};\nexport default level;\n",
        f"array[1..8, 1..8] of int: zone = array2d(1..8, 1..8, {FLAT});",
        *(f"{title}\n{GRID}" for title in ("Star Battle", "Level 3 ★★", "Difficulty: 4 stars")),
    ],
)
def test_a_grid_in_any_wrapping(file, text):
    problem = load(file(text))
    assert (type(problem), problem.variant) == (Problem, "no-touch")
    assert regions(problem) == regions(Problem(8).regions(ROWS))


def test_regions_keep_the_names_of_their_keys(file):
    assert load(file(json.dumps({"regions": BY_NAME}))) == load(file(GRID))


@pytest.mark.parametrize("count", [2, 63, 64, 65, 100])
def test_a_level_on_each_line_however_many_there_are(file, count):
    names = [[(cell + k) % 8 for cell in FLAT] for k in range(count)]
    path = file("".join(",".join(map(str, line)) + "\n" for line in names))
    with pytest.raises(InputError, match=f"{count} levels"):
        load(path)
    assert regions(load(path, level=count)) == regions(Problem(8).regions(ROWS))


def test_a_sheet_with_a_level_on_each_line(file):
    line, gap = ",".join(map(str, FLAT)), "," * 63
    lines = [
        f"Levels{gap}",
        *[line] * 2,
        "",
        *[line] * 28,
        gap,
        f"1.0{line[1:]}",
        *[line] * 39,
        gap,
    ]
    for ending in ("\n", ",\n"):
        assert regions(load(file(ending.join([*lines, ""])), level=70)) == regions(load(file(GRID)))
    lines[5] = f"n/a{line[1:]}"
    with pytest.raises(InputError, match="line 6 is not a whole level"):
        load(file("\n".join(lines)), level=1)


def test_a_grid_of_four_stripes_is_not_a_level_on_each_line(cli, file):
    ran = cli("export", file("AAAABBBBCCCCDDDD\n" * 16), "--queens", 4)
    assert "16 x 16, 4 regions" in ran.err


def test_ignored_keys_are_named(cli):
    ran = cli("export", "-", stdin=level(author="Ann", meta={"seed": 4, "day": 2}))
    assert "under regions" in ran.err
    assert "ignoring author, meta" in ran.err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (level(givens={"queens": [[0, 1]]}), "unknown key givens.queens"),
        (level(crowns=[[0, 1]]), "unknown key crowns"),
        (level(crowns=[{"row": 0, "col": 1}]), "unknown key crowns"),
        (level(toroidal=True), "unknown key toroidal"),
        (level(allowDiagonals=False), "unknown key allowDiagonals"),
        (level(variant="knights"), "unknown key variant"),
        (level(stars=[[0, 1]]), "unknown key stars"),
        (level(stars="two"), "unknown key stars"),
        (level(stars=2, k=1), "--stars"),
        (level(grid=[*ANSWER[:2], *[[0] * 8] * 6]), "could be regions or grid"),
        (level(blocked=ANSWER), "unknown key blocked"),
        (level(zones=BY_NAME), "unknown key zones"),
        (json.dumps({"regions": BY_NAME | {"A": [[0, 0]]}}), "is in no region"),
        (f"regions = {json.dumps(ROWS)}\nmaximise = 'q[0]'", "did you mean maximize"),
        (f"grid = {json.dumps(ROWS)}\npieces = ['rook']", "unknown key grid"),
        (f"grid = {ROWS}\ngivens = [(0, 1)]", "unknown key givens"),
        (f"regions: {ROWS},\nwalls: [[0, 1]]", "unknown key walls"),
        (level(size=9), "size is 9"),
        (level(other=NUMBERS), "could be regions or other"),
        (level(regions=[*NUMBERS[:7], [1, 2, 3]]), "3 squares, not 8"),
        (f"[{level()}, {level()}]", "single problem"),
        (json.dumps({"levels": [{"regions": NUMBERS}] * 2}), "2 levels"),
        ('{"n": 6, "n": 7}', "twice"),
        (f"zone = {DZN};\nfixed = [1, 2];", "unknown key fixed"),
        (f"m = 2; zone = {DZN};", "m may be the stars"),
        ("Toroidal\n" + GRID, "--variant"),
        ("5 stars\n" + GRID, "--stars"),
        ("Two stars\n8 1\n" + GRID, "--stars"),
        ("8 9\n" + GRID, "gives the size"),
        (f"grid = {NUMBERS}\nqueens = [(0, 0), (1, 4)]", "queens, which may change the rules"),
        ("n = 5; m = 2; row = [1]; col = [1];", "m is 2"),
        ("n = 5; row = [1, 2]; col = [1];", "col lists 1"),
        ("n = 5; row = [0]; col = [1];", "1-based"),
        ("n = 5; row = [1];", "col is not"),
        ("letting n be 10 % 6", "modulo"),
        ("letting n be 10\n  % (2 * 3) $ four", "modulo"),
        ("letting n = 8\nletting blocks = [[7 % 4, 1],\n[2, 2]]", "line 2: % is modulo"),
        ("letting n be 10 - 6", "arithmetic"),
        ("letting n = 6\nletting blocks = [[1,2]; int(1..2)) ]", ") cannot close the ["),
    ],
)
def test_what_could_change_the_answer_is_refused(file, text, words):
    with pytest.raises(InputError) as error:
        load(file(text))
    assert words in str(error.value)


def test_a_percent_sign_before_words_is_still_a_comment(file):
    assert load(file("% 2009\nletting n be 10 % 10 rows and columns\n% the end")) == Problem(10)


def test_a_grid_of_0_and_1_with_too_many_queens_has_three_readings(file):
    path = file("110\n011\n111")
    with pytest.raises(InputError, match=r"allowed.*blocked.*matrix"):
        load(path)
    holes = Problem(3).block(0, 2).block(1, 0)
    assert load(path, input_format="allowed") == holes
    assert len(load(path, input_format="matrix").constraints) == 7
    assert load(file("001\n100\n000"), input_format="blocked") == holes
    assert load(file('{"allowed": [[1,1,0],[0,1,1],[1,1,1]]}')) == holes


def test_the_input_format_overrides_the_text_and_the_extension(file):
    with pytest.raises(InputError, match="not valid TOML"):
        load(file("n = 8;", "size.dzn"), input_format="toml")
    with pytest.raises(InputError, match="did you mean minizinc"):
        load(file("n = 8;"), input_format="minizink")


@pytest.mark.parametrize("extension", ["toml", "dzn", "param", "json", "lp", "csv"])
def test_a_misleading_extension_does_no_harm(file, extension):
    texts = ["n = 6", "n = 6;", "letting n be 6", '{"n": 6}', "board(6).", "6", "......\n" * 6]
    assert {load(file(text, f"problem.{extension}")) for text in texts} == {Problem(6)}
