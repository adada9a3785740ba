"""The page to play on, and sheets on paper, in a real browser. Answers come from brute force."""

import json
import random
import re
from collections import Counter
from itertools import combinations

import pytest
import test_trace_page
from helpers import ATTACKS, ROOT, brute_force

from cp_queens import GridProblem, Problem, export, generate, load
from cp_queens.tasks import walkthrough

slow = pytest.mark.slow
browser = test_trace_page.browser

REGIONS = ROOT / "examples" / "regions.txt"
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def answers_of(problem):
    """Each as a set of squares."""
    boards = brute_force(problem.n, problem.variant)
    return [set(enumerate(q)) for q in boards if all(r.holds(q) for r in problem.constraints)]


@pytest.fixture(scope="module")
def answer():
    (only,) = answers_of(load(REGIONS))
    return sorted(only)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a file, or the page of a problem. It may neither fail nor fetch anything."""
    trouble, contexts = [], []

    def open_page(what, before="", **device):
        if isinstance(what, Problem | GridProblem):
            content = export(what, format="html")
            (what := tmp_path / "page.html").write_text(content, encoding="utf-8")
        contexts.append(browser.new_context(offline=True, reduced_motion="reduce", **device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda asked: asked.is_navigation_request() or trouble.append(asked.url))
        page.add_init_script(before)
        page.goto(what.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture
def written(cli, tmp_path):
    def write(name, *arguments):
        assert cli(*arguments, "-o", tmp_path / name).code == 0
        return tmp_path / name

    return write


def at(square):
    return f'[data-square="{square[0]},{square[1]}"]'


def centre(page, square):
    box = page.locator(at(square)).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def squares(page, selector):
    names = page.eval_on_selector_all(selector, "all => all.map(cell => cell.dataset.square)")
    return {tuple(map(int, name.split(","))) for name in names}


def marked(page, shape):
    return squares(page, f'[data-shape="{shape}"]')


def said(page):
    return page.text_content("#message")


def put(page, *queens):
    for square in queens:
        page.dispatch_event(at(square), "contextmenu")


def ask(page):
    page.dispatch_event("#hint", "click")
    return said(page)


def follow_hints(page):
    """What the page says on the way to its end."""
    script = """() => Array.from({length: 400}, () => {
      const words = document.getElementById("message").textContent;
      if (!words.startsWith("Solved")) document.getElementById("hint").click();
      return words;
    })"""
    return list(dict.fromkeys(page.evaluate(script)))


@slow
def test_play_by_mouse_with_a_reload(visit, written, answer):
    page = visit(written("play.html", "export", REGIONS))
    row, column = answer[0]
    page.mouse.move(*centre(page, (row, 0)))
    page.mouse.down()
    page.mouse.move(*centre(page, (row, 6)))
    page.mouse.up()
    assert marked(page, "cross") == {(row, c) for c in range(7)}
    page.click(at((row, column)))
    page.dblclick(at(answer[1]))
    page.reload()
    assert (marked(page, "queen"), len(marked(page, "cross"))) == (set(answer[:2]), 6)
    for _ in range(4):
        page.click("#undo")
    assert not marked(page, "queen") | marked(page, "cross")
    for _ in range(4):
        page.click("#redo")
    for square in answer[2:]:
        assert "Solved" not in said(page)
        page.click(at(square), button="right")
    assert said(page) == "Solved, without a hint!"
    page.click("#clear")
    assert not marked(page, "queen")
    page.click("#undo")
    page.reload()
    assert said(page) == "Solved, without a hint!"


@slow
def test_play_by_touch_on_a_phone(visit, answer):
    page = visit(load(REGIONS), **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for selector in (at((0, 0)), at((6, 6)), "#undo", "#hint", "#message"):
        box = page.locator(selector).bounding_box()
        assert min(box["width"], box["height"]) >= 44 and box["y"] + box["height"] <= 640
    finger = page.context.new_cdp_session(page)

    def stroke(*points):
        for index, (x, y) in enumerate(points):
            kind = "touchMove" if index else "touchStart"
            finger.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    stroke(*(centre(page, (row, 2)) for row in (6, 4, 1)))
    assert marked(page, "cross") == {(row, 2) for row in range(1, 7)}
    stroke(*(centre(page, (row, 2)) for row in (1, 3, 6)))
    assert (marked(page, "cross"), page.evaluate("scrollY")) == (set(), 0)
    x, y = centre(page, answer[0])
    stroke((x, y), (x + 18, y))  # an unsteady tap
    page.tap(at(answer[0]))
    page.reload()
    for square in answer[1:]:
        page.tap(at(square))
        page.tap(at(square))
    assert (marked(page, "queen"), said(page)) == (set(answer), "Solved, without a hint!")


@slow
def test_play_by_keyboard(visit, answer):
    page = visit(load(REGIONS))
    press = page.keyboard.press
    for key in ("Tab", "x", "ArrowRight", "Space", "Control+z", "h"):
        press(key)
    assert marked(page, "cross") == {(0, 0)} and squares(page, ".hinted")
    for key in ("Home", "Delete"):
        press(key)
    assert page.get_attribute(":focus", "aria-label") == "Row 0, column 0, region A, empty"
    for row, column in answer:
        place = ["q"] if row % 2 else ["Enter", "Enter"]
        for key in ("Home", *["ArrowRight"] * column, *place, "ArrowDown"):
            press(key)
    assert said(page) == "Solved, with 1 hint!"
    press("Tab")
    assert page.get_attribute(":focus", "id") == "undo"


@slow
def test_a_screen_reader_needs_no_pointer(visit):
    page = visit(Problem(5).place(0, 0).block(4, 4))
    for _ in range(2):
        page.get_by_role("gridcell", name="Row 2, column 2").dispatch_event("click")
    for name in ("0, given queen, clash", "2, queen, clash", "4, blocked"):
        assert page.get_by_role("gridcell", name=f"column {name}").count() == 1
    clash = "The queens on 0,0 and 2,2 are on the same diagonal."
    assert page.get_by_role("status").text_content() == clash
    put(page, (0, 0), (4, 4))
    assert marked(page, "queen") == {(2, 2)}


@slow
def test_a_hint_points_out_a_mistake_first_and_then_starts_from_the_player(visit, cli, answer):
    page = visit(load(REGIONS))
    first = cli("hint", REGIONS, "--format", "json").json["steps"][0]
    put(page, (0, 0))
    page.click(at(answer[3]))
    assert ask(page).startswith("The queen on 0,0 is a mistake")
    assert squares(page, ".hinted") == {(0, 0)}
    ask(page)
    assert ask(page).startswith("The cross on {},{} is a mistake".format(*answer[3]))
    ask(page)
    assert ask(page) == first["reason"]
    page.click(at(first["squares"][0]))
    assert ask(page) == first["reason"]
    assert squares(page, ".hinted") == set(map(tuple, first["squares"][1:]))
    for column in set(range(7)) - {answer[5][1]}:
        page.click(at((5, column)))
    assert ask(page).endswith(f"left in row 5, so its queen goes on 5,{answer[5][1]}.")
    ask(page)
    page.uncheck("#dots")
    assert not marked(page, "dot")
    assert ask(page).startswith(f"With the queen on 5,{answer[5][1]}")
    assert follow_hints(page)[-1].startswith("Solved")
    assert marked(page, "queen") == set(answer)


@slow
def test_from_any_position_hints_undo_just_the_mistakes_and_make_none(visit, answer):
    page, dice = visit(load(REGIONS)), random.Random(1)
    for _ in range(12):
        chosen = [divmod(square, 7) for square in dice.sample(range(49), dice.randrange(30))]
        wrong = chosen[: dice.randrange(3)]
        marks = [[7 * r + c, 1 + (((r, c) in answer) != ((r, c) in wrong))] for r, c in chosen]
        dice.shuffle(marks)
        page.evaluate("marks => marks.forEach(([square, mark]) => play([square], mark))", marks)
        heard = follow_hints(page)
        blamed = re.findall(r"on (\d),(\d) is a mistake", " ".join(heard))
        assert {(int(r), int(c)) for r, c in blamed} == set(wrong)
        assert heard[-1].startswith("Solved") and marked(page, "queen") == set(answer)
        assert not any("that agrees with your marks" in words for words in heard)  # but reasons
        page.dispatch_event("#clear", "click")


@slow
@pytest.mark.parametrize("variant", ATTACKS)
def test_clashes_are_those_of_the_variant(visit, variant):
    page, dice, attacks = visit(Problem(7, variant=variant)), random.Random(1), ATTACKS[variant]
    board = [divmod(square, 7) for square in range(49)]

    def meet(a, b):
        (row, column), (lower, other) = sorted([a, b])
        return a != b and (
            row == lower or column == other or attacks(lower - row, other - column, 7)
        )

    for _ in range(4):
        put(page, *(queens := dice.sample(board, 3)))
        seen = {square for square in board if any(meet(square, queen) for queen in queens)}
        assert squares(page, ".clash") == seen & set(queens)
        assert marked(page, "dot") == seen - set(queens)
        page.dispatch_event("#clear", "click")


@slow
def test_several_solutions(visit):
    problem = Problem(6)
    page, answers = visit(problem), answers_of(problem)
    assert page.text_content("#caption") == "4 solutions"
    for each in answers:
        put(page, *each)
        assert said(page) == "Solved, without a hint!"
        page.click("#clear")
    put(page, (0, 1), (5, 3))
    assert not squares(page, ".clash")
    assert ask(page) == "The queen on 5,3 fits no solution together with your earlier marks."
    follow_hints(page)
    assert [marked(page, "queen")] == [each for each in answers if (0, 1) in each]


@slow
def test_a_page_that_lacks_some_solutions_blames_no_right_move(visit, monkeypatch):
    monkeypatch.setattr(walkthrough, "MAX_SOLUTIONS", 1)
    page, heard = visit(Problem(6)), []
    assert page.text_content("#caption") == "at least 1 solution"
    for each in map(sorted, answers_of(Problem(6))):
        put(page, each[0])
        heard += follow_hints(page)
        page.click("#clear")
        put(page, *each)
        assert said(page).startswith("Solved")
        page.click("#clear")
    assert not any("mistake" in words for words in heard)
    assert any("they may be right" in words for words in heard)
    put(page, (0, 0))
    assert "is a mistake" in ask(page)


@slow
def test_no_solution(visit):
    page = visit(Problem(3))
    put(page, (0, 0), (1, 2), (2, 1))
    assert (page.text_content("#caption"), ask(page)) == (
        "no solution",
        "This puzzle has no solution.",
    )


@slow
def test_two_stars(visit):
    problem = generate("regions", 10, stars=2, seed=1).problem
    page = visit(problem, **PHONE)
    put(page, (0, 0), (0, 5))
    assert not squares(page, ".clash") and (0, 8) in marked(page, "dot")
    put(page, (0, 8))
    assert said(page).startswith("There are too many stars in row 0")
    put(page, (0, 8), (1, 0))
    assert squares(page, ".clash") >= {(0, 0), (1, 0)}
    heard = follow_hints(page)
    assert heard[-1].startswith("Solved") and "queen" not in "".join(heard)
    stars = sorted(marked(page, "queen"))
    assert [row for row, _ in stars] == sorted(c for _, c in stars) == sorted([*range(10)] * 2)
    assert all(len({*stars} & {*region.members}) == 2 for region in problem.constraints)
    assert all(max(abs(a - c), abs(b - d)) > 1 for (a, b), (c, d) in combinations(stars, 2))


@slow
@pytest.mark.parametrize(
    "problem",
    [
        Problem(1),
        Problem(7).place(0, 1).block(1, 3).exclude_diagonal(0, 3, "falling"),
        Problem(4, variant="rooks")
        .regions(["AABB", "AABB", "CCDD", "CCDD"])
        .regions(["EFFF", "EEGG", "HHGG", "HHHG"]),
    ],
)
def test_hints_alone_finish_any_kind_of_puzzle(visit, problem):
    page = visit(problem)
    assert follow_hints(page)[-1].startswith("Solved")
    given = squares(page, '[aria-label*="given"]')
    assert marked(page, "queen") | given in answers_of(problem)
    names = {rule.name for rule in problem.constraints if hasattr(rule, "members")}
    assert set(page.text_content("#names")) == names


@slow
def test_a_board_too_large_for_a_phone_scrolls_in_its_window(visit):
    page = visit(generate("completion", 70, placed=50, seed=1).problem, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.tap(at((69, 68)))
    assert marked(page, "cross") == {(69, 68)}
    assert page.evaluate("getComputedStyle(grid).touchAction") == "manipulation"


@slow
def test_a_book_keeps_the_progress_of_each_puzzle(visit, written):
    page = visit(written("book.html", "generate", "regions", 6, "--count", 3, "--seed", 4))
    follow_hints(page)
    first = marked(page, "queen")
    assert [first] == answers_of(generate("regions", 6, seed=4).problem)
    page.get_by_role("button", name="Next puzzle").click()
    assert page.text_content("#caption").startswith("Seed 5") and not marked(page, "queen")
    page.select_option("#choice", index=2)
    put(page, (2, 2))
    page.reload()
    assert page.text_content("#caption").startswith("Seed 6") and marked(page, "queen") == {(2, 2)}
    page.select_option("#choice", label="1 of 3 ✓")
    assert marked(page, "queen") == first


@slow
def test_a_book_counts_the_solved_and_reopens_at_the_last_one_played(visit, written):
    book = written("book.html", "generate", "regions", 6, "--count", 3, "--seed", 4)
    page = visit(book)
    assert page.text_content("#progress") == "0 of 3 solved"
    follow_hints(page)
    assert page.text_content("#progress") == "1 of 3 solved"
    page.select_option("#choice", index=2)
    put(page, (2, 2))
    page.select_option("#choice", index=1)  # only looked at
    again = another_tab(page, book)
    assert again.text_content("#caption").startswith("Seed 6")
    assert (marked(again, "queen"), again.text_content("#progress")) == ({(2, 2)}, "1 of 3 solved")


def another_tab(page, path, before=""):
    tab = page.context.new_page()
    tab.add_init_script(before)
    tab.goto(path.as_uri())
    return tab


ASLEEP = """for (const type of ["storage", "visibilitychange"]) {
  addEventListener(type, (event) => event.stopImmediatePropagation(), true);
}"""


@slow
@pytest.mark.parametrize("older_tab", ["", ASLEEP], ids=["awake", "asleep"])
@pytest.mark.parametrize("button", ["#hint", "#redo"])
def test_an_older_tab_does_not_erase_a_solved_puzzle(visit, written, answer, older_tab, button):
    path = written("play.html", "export", REGIONS)
    older = visit(path, before=older_tab)
    newer = another_tab(older, path)
    put(newer, *answer)
    older.wait_for_function("() => Object.values(localStorage).join().includes('\"done\":7')")
    older.click(button, force=True)
    for page in (older, newer):
        assert marked(page, "queen") == set(answer)
        page.reload()
        assert (marked(page, "queen"), said(page)) == (set(answer), "Solved, without a hint!")


@slow
def test_two_tabs_play_one_game(visit, written, answer):
    path = written("play.html", "export", REGIONS)
    first = visit(path)
    tabs = [first, another_tab(first, path)]
    for turn, square in enumerate(answer):
        put(tabs[turn % 2], square)
        tabs[1 - turn % 2].wait_for_selector(f'{at(square)}[data-shape="queen"]')
    assert [said(tab) for tab in tabs] == ["Solved, without a hint!"] * 2


@slow
def test_progress_of_the_first_release_still_loads(visit, answer):
    moves = [[[7 * row + column, 2]] for row, column in answer]
    record = json.dumps({"moves": moves, "done": 6, "hints": 2})
    store = f"localStorage.setItem('cpqueens:ff38482f62cd1218f942', '{record}')"
    page = visit(load(REGIONS), before=f"if (location.protocol === 'file:') {store}")
    assert marked(page, "queen") == set(answer[:6])
    page.click("#redo")
    assert said(page) == "Solved, with 2 hints!"


@slow
def test_clear_starts_the_count_of_hints_again_unless_it_is_undone(visit, answer):
    page = visit(load(REGIONS))
    ask(page)
    put(page, *answer)
    page.click("#clear")
    page.reload()
    page.click("#undo")
    assert said(page) == "Solved, with 1 hint!"
    page.click("#redo")
    put(page, *answer)
    page.reload()
    assert said(page) == "Solved, without a hint!"


@slow
def test_a_double_tap_does_not_carry_out_a_hint(visit):
    page = visit(load(REGIONS))
    page.dblclick("#hint")
    hinted = squares(page, ".hinted")
    assert hinted and not marked(page, "cross")
    page.wait_for_timeout(600)
    page.dblclick("#hint")
    assert marked(page, "cross") == hinted and not squares(page, ".hinted")
    page.focus(at((0, 0)))
    for _ in range(2):
        page.keyboard.down("h")  # held down
    assert marked(page, "cross") == hinted and squares(page, ".hinted")


@slow
def test_a_hint_shows_whether_to_fill_or_to_cross_out(visit):
    page = visit(load(REGIONS))
    for _ in range(12):
        ask(page)
        previews = {
            shape: squares(page, f'[data-preview="{shape}"]') for shape in ("queen", "cross")
        }
        before = {shape: marked(page, shape) for shape in previews}
        ask(page)
        assert previews == {shape: marked(page, shape) - before[shape] for shape in previews}
    assert marked(page, "queen") and marked(page, "cross")


@slow
def test_hints_go_on_after_any_first_queen_on_a_board_with_many_solutions(visit):
    page = visit(Problem(12))
    for square in [(0, 5), (0, 11), (1, 0), (6, 6)]:
        put(page, square)
        assert follow_hints(page)[-1].startswith("Solved") and square in marked(page, "queen")
        page.dispatch_event("#clear", "click")


REFUSED = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('refused'); }})"
FULL = "Storage.prototype.setItem = () => { throw new Error('full'); }"
DAMAGE = ["{", "7", json.dumps({"moves": [[[999, 2]]], "done": 1, "hints": 0})]


@slow
@pytest.mark.parametrize(
    "fault", [REFUSED, FULL, *(f"Storage.prototype.getItem = () => {text!r}" for text in DAMAGE)]
)
def test_storage_that_is_refused_or_damaged(visit, answer, fault):
    page = visit(load(REGIONS), before=fault)
    assert page.is_visible("#unsaved") == (fault in (REFUSED, FULL))
    put(page, *answer)
    assert said(page) == "Solved, without a hint!"


@slow
def test_users_text_stays_text(visit):
    name = test_trace_page.HOSTILE
    page = visit(Problem(2, variant="rooks").regions([[name, "B"], ["B", "B"]]))
    assert f"region {name}" in ask(page)
    assert (page.title(), page.locator("img").count()) == ("Queens, 2 × 2", 0)


def printed(page, paper):
    """For each sheet of paper, its words and how many boards it has. None may be cut."""
    pdfium, ndimage = map(pytest.importorskip, ("pypdfium2", "scipy.ndimage"))
    words, counts = [], []
    for sheet in pdfium.PdfDocument(page.pdf(format=paper)):
        ink = sheet.render(scale=0.7, grayscale=True).to_numpy().squeeze() < 250
        assert not ink[:14].any() and not ink[-14:].any(), "a printer cannot reach the edge"
        shapes = ndimage.find_objects(ndimage.label(ink)[0])
        sizes = [(rows.stop - rows.start, columns.stop - columns.start) for rows, columns in shapes]
        boards = [size for size in sizes if min(size) > 25]
        assert all(abs(high - wide) <= 6 and wide > 85 for high, wide in boards), "a board is cut"
        words.append(" ".join(sheet.get_textpage().get_text_range().split()))
        counts.append(len(boards))
    return words, counts


@slow
def test_a_cut_board_is_noticed(visit, written):
    path = written("sheet.svg", "hint", REGIONS, "--all")
    path.write_text(path.read_text().replace("@media print", "@media speech"))
    with pytest.raises(AssertionError, match="a board is cut"):
        printed(visit(path), "A4")


@slow
@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.parametrize(
    ("command", "blank", "solved"),
    [
        ("generate regions 6 --count 13 --seed 1", [6, 6, 1], [12, 1]),
        ("generate blocked 12 --blocked 80 --count 5 --seed 1", [4, 1], [5]),
        ("export 20", [1], [1]),
    ],
)
def test_a_book_prints_whole_puzzles_then_answers(visit, written, paper, command, blank, solved):
    words, boards = printed(visit(written("book.html", *command.split())), paper)
    assert boards == blank + solved
    assert all("One queen in each row" in each for each in words[: len(blank)])
    assert all(each.startswith("Answers") for each in words[len(blank) :])


@slow
@pytest.mark.parametrize(
    ("paper", "command", "boards"),
    [
        ("A4", ["generate", "regions", 8, "--count", 6, "--seed", 1], 6),
        ("Letter", ["generate", "regions", 8, "--count", 6, "--seed", 1], 6),
        ("A4", ["hint", REGIONS, "--all"], None),
        ("Letter", ["hint", REGIONS, "--all"], None),
        ("A4", ["solve", 30, "--limit", 2], 2),
        ("A4", ["generate", "completion", 5, "--placed", 0, "--count", 400], 400),
    ],
)
def test_a_sheet_prints_with_no_board_cut(visit, written, cli, paper, command, boards):
    boards = boards or len(cli(*command, "--format", "json").json["steps"])
    _, counts = printed(visit(written("sheet.svg", *command)), paper)
    assert (sum(counts), len(counts)) == (boards, -(-boards // 6))


def stored(content):
    return json.loads(re.search(r'type="application/json">(.*)</script>', content)[1])


def test_the_page_holds_the_steps_of_hint_and_the_answer(cli, answer):
    ran = cli("export", REGIONS, "--format", "html")
    (puzzle,) = stored(ran.out)["puzzles"]
    assert ran.out == export(load(REGIONS), format="html")
    assert puzzle["solutions"] == [[7 * row + column for row, column in answer]]
    steps = cli("hint", REGIONS, "--all", "--format", "json").json["steps"]
    assert [(step["rule"], step["squares"]) for step in puzzle["steps"]] == [
        (step["rule"], [7 * row + column for row, column in step["squares"]]) for step in steps
    ]


def test_the_stored_solutions_are_spread_over_the_board():
    (puzzle,) = stored(export(12, format="html"))["puzzles"]
    boards = {tuple(solution) for solution in puzzle["solutions"]}
    assert len(boards) == 1000
    uses = Counter(square for board in boards for square in board)
    assert len(uses) == 144 and min(uses.values()) >= 10


def test_progress_is_kept_under_a_key_of_the_puzzle(cli):
    commands = ["5", "5 --maximize q[0]", "5 --variant rooks", "5 --place 0,0", "5 --block 0,0"]
    pages = [cli("export", *command.split(), "--format", "html").out for command in commands]
    keys = [stored(page)["puzzles"][0]["key"] for page in pages]
    assert keys[0] == keys[1] and len(set(keys)) == 4


@pytest.mark.parametrize(
    ("problem", "key"),
    [
        (load(REGIONS), "ff38482f62cd1218f942"),
        (Problem(5, variant="amazon").place(0, 0).block(1, 3), "7735ec7d32fe520f9caa"),
        (GridProblem(8, stars=2), "f7ca8a9ad28bd042631d"),
    ],
)
def test_the_keys_are_those_under_which_players_have_stored_progress(problem, key):
    assert stored(export(problem, format="html"))["puzzles"][0]["key"] == key


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        ("export 3", 0, "The puzzle has no solution"),
        ("export 4 --maximize q[0]", 0, "has no objective"),
        ("export 4 --objective", 0, "--objective is for cpsat"),
        ("generate completion 4 --placed 1 --seed 1 --count 4", 0, "has no solution"),
        ("export 6 -c q[0]<q[1]", 2, "not the constraint q[0]<q[1]"),
        ("export 3x4", 2, "rectangles"),
        ("export 4 --piece knight=2", 2, "not pieces"),
        ("generate completion 129 --placed 3", 2, "n = 129"),
    ],
)
def test_notes_and_refusals(cli, command, code, words):
    ran = cli(*command.split(), "--format", "html")
    assert (ran.code, bool(ran.out), words in ran.err) == (code, code == 0, True)


def test_a_search_that_runs_out_of_time_claims_nothing(cli, monkeypatch):
    monkeypatch.setattr(walkthrough, "PATIENCE", 0)
    ran = cli("export", 8, "--format", "html")
    assert "was not solved in 0 s" in ran.err and "perhaps no solution" in ran.out


def test_a_page_for_each_puzzle_in_a_folder(cli, tmp_path):
    cli("generate", "regions", 5, "--count", 2, "--seed", 1, "--format", "html", "-o", tmp_path)
    pages = [path.read_text(encoding="utf-8") for path in tmp_path.glob("regions-5-seed*.html")]
    assert [len(stored(page)["puzzles"]) for page in pages] == [1, 1]
