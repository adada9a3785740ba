"""The page of `trace`, in a real browser. What it shows is held against the JSON."""

import html.parser
import re
import shutil
from itertools import pairwise

import pytest
from helpers import ATTACKS, ROOT

from cp_queens import Constraint, Problem, check, trace

pytestmark = pytest.mark.slow

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"> <!-- $title &amp;"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH, so the page is not tested")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_context(offline=True).new_page()


@pytest.fixture
def page(tab):
    """It may neither fail nor fetch anything."""
    trouble = []
    listeners = {
        "pageerror": lambda error: trouble.append(error),
        "console": lambda message: trouble.append(message.text),
        "request": lambda asked: asked.is_navigation_request() or trouble.append(asked.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 720})
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []


@pytest.fixture
def opened(page, cli, tmp_path):
    """Opens the page of a command, and gives the runs of its JSON."""

    def open_page(*arguments):
        assert cli("trace", *arguments, "-o", tmp_path / "page.html").code == 0
        page.goto((tmp_path / "page.html").as_uri())
        return cli("trace", *arguments, "--format", "json").json["runs"]

    return open_page


SHOWN = """() => [...document.querySelectorAll("main .panel")].map((panel) => {
  const all = (selector) => [...panel.querySelectorAll(selector)];
  const squares = (kind) => all(`[data-kind="${kind}"]`).map((mark) => mark.dataset.square);
  return {
    queens: squares("queen"), open: squares("open"), crossed: squares("ruled-out"),
    counts: all('[data-kind="count"]').map((mark) => [mark.dataset.square, mark.textContent]),
    path: all(".node.on-path").map((node) => Number(node.dataset.id)),
    totals: Object.fromEntries(all(".totals div").map((d) => [d.className, d.lastChild.innerText])),
    words: panel.querySelector(".words").textContent,
  };
})"""


def names(squares):
    return [f"{row},{column}" for row, column in squares]


def step_of(page):
    return int(page.input_value("#scrubber"))


def assert_shows(page, runs, step):
    assert step_of(page) == step
    for run, shown in zip(runs, page.evaluate(SHOWN), strict=True):
        made = run["nodes"][:step]
        path = made[-1:]
        while path and path[0]["parent"] is not None:
            path.insert(0, made[path[0]["parent"]])
        assert shown["queens"] == names(node["square"] for node in path)
        assert shown["path"] == [node["id"] for node in path]
        outcomes = [node["outcome"] for node in made]
        assert shown["totals"]["nodes"] == f"{len(made):,}"
        assert shown["totals"]["failures"] == f"{outcomes.count('fail'):,}"
        assert shown["totals"]["solutions"] == f"{outcomes.count('solution'):,}"
        if run["engine"].startswith("csp"):
            filled = {node["square"][0] for node in path}
            gone = [square for node in path for square in node["removed"]]
            left = [s for s in run["open_squares"] if s[0] not in filled and s not in gone]
            assert shown["open"] == names(left)
            assert shown["crossed"] == names(path[-1]["removed"] if path else [])
            assert not path or (path[-1]["reason"] or "") in shown["words"]


def test_step_go_back_and_click_a_node(page, opened):
    runs = opened(4, "--engines", "scan,csp:propagate=arc,backtrack")
    assert_shows(page, runs, 0)
    page.click("#forward")
    assert_shows(page, runs, 1)
    for step in range(2, 17):
        page.keyboard.press("ArrowRight")
        assert_shows(page, runs, step)
    assert page.evaluate(SHOWN)[1]["totals"]["checks"] == str(runs[1]["stats"]["checks"])
    page.keyboard.press("ArrowRight")
    page.click("#back")
    assert_shows(page, runs, 15)
    page.click('.panel:nth-child(2) .node[data-id="4"]')
    assert_shows(page, runs, 5)
    page.keyboard.press("ArrowLeft")
    assert_shows(page, runs, 4)


def test_solutions_the_scrubber_and_play(page, opened):
    runs = opened(ROOT / "examples/regions.txt", "--engines", "csp:variable=smallest,scan")
    last = max(len(run["nodes"]) for run in runs)
    first, second = sorted(
        node["id"] + 1 for run in runs for node in run["nodes"] if node["outcome"] == "solution"
    )
    page.click("#next-solution")
    assert_shows(page, runs, first)
    for key, step in (("n", second), ("p", first), ("End", last), ("Home", 0)):
        page.keyboard.press(key)
        assert_shows(page, runs, step)
    page.fill("#scrubber", "33")
    assert_shows(page, runs, 33)
    for key in "++++ ":
        page.keyboard.press(key)
    assert page.input_value("#speed") == "1000"
    page.wait_for_selector('#forward[aria-disabled="true"]')
    assert_shows(page, runs, last)
    assert page.inner_text("#play span") == "Play"


def test_counters_shows_the_attack_counts(page, opened):
    opened(6, "--engines", "counters")
    page.fill("#scrubber", "3")
    (shown,) = page.evaluate(SHOWN)
    assert shown["queens"] == ["0,0", "1,2", "2,4"]
    assert dict(shown["counts"]) == {
        f"{r},{c}": str(
            sum(c == q or ATTACKS["classic"](r - p, c - q, 6) for p, q in enumerate([0, 2, 4]))
        )
        for r in range(3, 6)
        for c in range(6)
    }


def test_twenty_thousand_nodes_in_a_narrow_window(page, opened):
    page.set_viewport_size({"width": 360, "height": 640})
    runs = opened(9, "--engines", "csp:propagate=none")
    assert len(runs[0]["nodes"]) == 20_000
    page.click(".overview")
    assert 9_000 < step_of(page) < 11_000
    assert_shows(page, runs, step_of(page))
    page.keyboard.press("End")
    assert_shows(page, runs, 20_000)
    assert "there may be more" in page.inner_text(".words")
    assert page.locator("*").count() < 1000  # only what is in view is drawn
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_search_with_no_nodes(page, opened):
    assert_shows(page, opened(2, "--engines", "csp:propagate=arc"), 0)
    page.click(".overview")
    page.keyboard.press(" ")
    assert "before the first node" in page.inner_text(".words")


def test_the_address_follows_the_step(page, opened):
    runs = opened(8)
    assert "#" not in page.url
    for _ in range(3):
        page.click("#forward")
    assert page.evaluate("location.hash") == "#3"
    page.reload()
    assert_shows(page, runs, 3)
    page.evaluate("for (let i = 0; i < 250; i++) document.getElementById('forward').click()")
    page.wait_for_url("**#253")  # a browser ignores so many changes, unless they are spaced out
    address = page.url.partition("#")[0]
    for written in ("1,000", "1000", "1%2C000"):
        page.goto("about:blank")
        page.goto(f"{address}#{written}")
        assert page.inner_text("#position").startswith("step 1,000 of")


def test_space_presses_the_button_that_has_the_focus(page, opened):
    opened(6)
    for _ in range(3):
        page.keyboard.press("Tab")
    page.keyboard.press(" ")
    assert (step_of(page), page.inner_text("#play span")) == (1, "Play")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press(" ")
    assert (step_of(page), page.inner_text("#play span")) == (0, "Play")
    page.click("#forward")
    page.keyboard.press(" ")
    assert page.inner_text("#play span") == "Pause"


@pytest.mark.parametrize("part", ['.node[data-id="2"]', ".overview"])
def test_a_finger_scrolls_the_page_and_a_tap_goes_to_a_node(browser, part):
    phone = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
    with browser.new_context(offline=True, **phone) as context:
        page = context.new_page()
        page.set_content(trace(6).html())
        target = page.locator(part).first
        target.evaluate("(element) => element.scrollIntoView({block: 'center'})")
        screen = context.new_cdp_session(page)

        def touch(kind, *points):
            touches = [{"x": x, "y": y} for x, y in points]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

        target.tap()
        assert part == ".overview" or step_of(page) == 3
        page.keyboard.press("Home")
        box, before = target.bounding_box(), page.evaluate("scrollY")
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        touch("touchStart", (x, y))
        for moved in range(5, 150, 10):
            touch("touchMove", (x + 2, y - moved))
        touch("touchEnd")
        assert page.evaluate("scrollY") > before
        assert step_of(page) == 0


def test_a_finger_on_the_slider_scrolls_up_and_scrubs_sideways(browser):
    phone = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
    with browser.new_context(offline=True, **phone) as context:
        page = context.new_page()
        page.set_content(trace(8).html())
        page.fill("#scrubber", "88")
        last, box = (
            int(page.get_attribute("#scrubber", "max")),
            page.locator("#scrubber").bounding_box(),
        )
        screen = context.new_cdp_session(page)

        def swipe(share, across, down):
            x, y = box["x"] + share * box["width"], box["y"] + box["height"] / 2
            for part in range(11):
                point = {"x": x + across * part / 10, "y": y + down * part / 10}
                kind = "touchMove" if part else "touchStart"
                screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
            screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
            page.wait_for_timeout(100)

        for down in (-90, 90, -90):
            swipe(0.6, 4, down)
            assert (step_of(page), page.inner_text("#position")[:10]) == (88, "step 88 of")
        assert page.evaluate("scrollY") > 0
        swipe(0.2, 0.3 * box["width"], 3)
        assert step_of(page) == pytest.approx(last / 2, rel=0.03)
        swipe(1 / 2, box["width"] / 2, 0)
        assert step_of(page) == last
        page.tap("#scrubber")
        assert step_of(page) == pytest.approx(last / 2, rel=0.03)


def test_a_mouse_drags_the_slider(page, opened):
    runs = opened(6)
    box = page.locator("#scrubber").bounding_box()
    page.click("#scrubber")
    last = max(len(run["nodes"]) for run in runs)
    assert abs(step_of(page) - last / 2) <= 1
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 30, box["y"] + 60, steps=3)
    page.mouse.up()
    assert_shows(page, runs, last)


def test_a_reload_just_after_fast_stepping_keeps_the_step(page, opened):
    runs = opened(8)
    lagging = page.evaluate("""() => {
      for (let i = 0; i < 120; i++) document.getElementById("forward").click();
      window.setTimeout = () => {};
      for (let timer = 0; timer < 1000; timer++) clearTimeout(timer);
      return location.hash;
    }""")
    assert lagging != "#120"
    page.reload()
    assert_shows(page, runs, 120)
    address = page.url.partition("#")[0]
    page.goto("about:blank")
    page.goto(address + lagging)  # a link to that step is not led astray
    assert f"#{step_of(page)}" == lagging


def test_space_plays_after_a_speed_is_chosen(page, opened):
    opened(8)
    page.focus("#speed")
    page.select_option("#speed", "5")
    for label in ("Pause", "Play"):
        page.keyboard.press(" ")
        assert page.inner_text("#play span") == label


def test_the_page_names_rules_and_the_objective(page):
    problem = Problem(8).require("q[0] < q[7]", "q[0] > 2").minimize("q[1]")
    page.goto("about:blank")
    page.set_content(trace(problem, engines="csp", limit=1).html())
    assert "(minimize q[1]) is left out" in page.inner_text("#objective")
    for words in ("The rule q[0] > 2 rules out 0,0 0,1 0,2.", "q[0] < q[7] rules out 7,0 7,1 7,2."):
        assert words in page.inner_text(".words")
        page.keyboard.press("ArrowRight")


def test_restarts_count_successes_and_sideways_moves(page, opened):
    (run,) = opened(6, "--engines", "climb:restarts=1000:sideways=2", "--limit", 4)
    page.keyboard.press("End")
    (shown,) = page.evaluate(SHOWN)
    assert shown["totals"]["successes"] == str(run["successes"]) != "4"
    assert shown["totals"]["sideways"] == f"{run['sideways_moves']:,}"
    page.keyboard.press("p")
    assert "A solution that was found before" in page.inner_text(".words")


LONG_RULE = "q[0] + q[1] + q[2] > " + " + ".join(["0"] * 40) + " + 9"


@pytest.mark.parametrize("width", [360, 1280])
def test_long_rules_and_reasons_can_be_read(page, opened, width):
    page.set_viewport_size({"width": width, "height": 640})
    runs = opened(8, "-c", LONG_RULE, "-c", "q[6] < q[7]", "--block", "7,7", "--limit", 1)
    assert page.locator("#rules li:visible").all_inner_texts() == [
        "block 7,7",
        LONG_RULE,
        "q[6] < q[7]",
    ]
    longest = max(runs[0]["nodes"], key=lambda node: len(node["reason"] or ""))
    page.fill("#scrubber", str(longest["id"] + 1))
    words = page.locator(".words").first
    assert LONG_RULE in words.inner_text()
    last, tree = words.locator("p").last.bounding_box(), page.locator(".tree").first.bounding_box()
    assert last["y"] + last["height"] <= tree["y"]
    assert words.evaluate("(box) => box.scrollHeight <= box.clientHeight")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_failure_at_the_root(page, opened):
    opened(3, "--engines", "csp:propagate=arc")
    (shown,) = page.evaluate(SHOWN)
    assert shown["totals"]["checks"] == "27"
    assert re.search(r"Fails: .*row \d has no square left", shown["words"])


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        ("6", "All boards are found: 4 solutions."),
        ("3", "There is no solution: every branch fails."),
        ("6 --limit 2", "Stopped at the limit of 2 solutions (--limit)"),
        ("4 --limit 2 --max-nodes 8", "Stopped at the limit of 8 nodes (--max-nodes)"),
    ],
)
def test_the_last_step_says_which_ending_it_is(page, opened, arguments, ending):
    opened(*arguments.split(), "--engines", "csp")
    page.keyboard.press("End")
    assert page.inner_text(".ending").startswith(ending)


def test_in_a_notebook_and_a_users_text_stays_text(page):
    class Named(Constraint):
        def holds(self, columns):
            return False

        def __str__(self):
            return HOSTILE[:50]

    grid = [[HOSTILE] * 4, *([name] * 4 for name in ("<b>", "c", "d"))]
    traced = trace(Problem(4).regions(grid).require(Named()), engines="csp")
    page.goto("about:blank")
    page.set_content(traced._repr_html_())
    frame = page.frames[1]
    frame.click('.node[data-id="7"]')
    assert HOSTILE[:50] in frame.inner_text(".words")
    assert HOSTILE[:50] in frame.inner_text("h1")
    assert frame.locator("img, b").count() == 0


def test_the_page_is_one_file():
    tags = []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(dict(attributes))
    parser.feed(trace(4).html())
    assert all(tag.get("src", tag.get("href", "#")).startswith("#") for tag in tags)
    assert {"data", "scrubber"} <= {tag.get("id") for tag in tags}


LOCAL = """() => {
  const marks = (kind) => [...document.querySelectorAll(`.panel:first-child [data-kind=${kind}]`)];
  return [
    marks("queen").map((mark) => mark.dataset.square),
    Object.fromEntries(marks("cost").map((mark) => [mark.dataset.square, +mark.textContent])),
  ];
}"""


@pytest.mark.parametrize("variant", ["classic", "toroidal", "semi", "amazon"])
def test_climb_shows_the_cost_after_each_move(page, tmp_path, variant):
    def cost(board):
        pairs = [(j - i, board[j] - board[i]) for j in range(8) for i in range(j)]
        return sum(not right or ATTACKS[variant](down, right, 8) for down, right in pairs)

    problem = Problem(8, variant=variant).block(0, 0).place(7, 5)
    traced = trace(problem, engines="climb:start=4+5+6+3+4+5+6+5,csp,genetic", max_nodes=40)
    (tmp_path / "page.html").write_text(traced.html(), encoding="utf-8")
    page.goto((tmp_path / "page.html").as_uri())
    climb = traced.runs[0]
    for step in climb.steps:
        board, (queens, table) = step.board, page.evaluate(LOCAL)
        assert queens == names(enumerate(board))
        assert table == {
            f"{r},{c}": cost((*board[:r], c, *board[r + 1 :]))
            for r in range(7)
            for c in range(8)
            if step.cost and c != board[r] and (r, c) != (0, 0)
        }
        page.keyboard.press("ArrowRight")
    assert (climb.reason or "Solved") in page.locator(".words").first.inner_text()
    chart = page.locator(".costs").first
    chart.click(position={"x": 2, "y": 50})
    assert step_of(page) == 0
    chart.click(position={"x": chart.bounding_box()["width"] - 2, "y": 50})
    assert step_of(page) == len(climb.steps) - 1


@pytest.mark.parametrize("engine", ["anneal", "min-conflicts"])
def test_the_move_that_was_tried_is_on_the_board(page, engine):
    traced = trace(8, engines=engine, max_nodes=12, seed=1)
    page.goto("about:blank")
    page.set_content(traced.html())
    stays = 0
    for before, step in pairwise(traced.runs[0].steps):
        page.keyboard.press("ArrowRight")
        row, board = step.tried.row, step.board
        columns = {step.tried.column} if engine == "anneal" else set(range(8))
        assert page.evaluate(LOCAL)[1] == {
            f"{row},{c}": check([*board[:row], c, *board[row + 1 :]]).attacking_pairs
            for c in columns - {board[row]}
            if step.cost
        }
        if board == before.board:
            stays += 1
            assert re.search("Refused|best move|ties with", page.inner_text(".why"))
    assert stays
