"""`compare` as a benchmark: many problems, the four tasks, seeds, and what it writes."""

import csv
import io
import json
import signal
from dataclasses import replace
from itertools import combinations, product
from statistics import median

import numpy as np
import pytest
from helpers import ROOT, brute_force
from published import QUEENS

from cp_queens import GridProblem, InputError, Observer, Problem, compare
from cp_queens.cli.console import ConsoleObserver, progress_line
from cp_queens.engines import catalog
from cp_queens.engines.textbook.backtracking import Counters
from cp_queens.render import chart
from cp_queens.render.comparison import report
from cp_queens.render.terminal import Screen
from cp_queens.search.run.run import Stopped

CHEAP = ("--engines", "backtrack,counters")
SCORE = "sum(r * q[r] for r in range(n))"


def variables_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def folder(tmp_path, file):
    file("n = 5", "level10.toml")
    file("n = 4", "level9.toml")
    file("n = 6", "LICENSE-levels.txt")
    file("n = 7", ".hidden.toml")
    file("file,status,seconds\nlevel9.toml,SAT,0.1\n", "answers.csv")
    (tmp_path / "old").mkdir()
    return tmp_path


def test_sizes_ranges_files_and_folders(cli, folder):
    ran = cli("compare", 3, "6..7", folder, folder / "level9.toml", *CHEAP, "--format", "json")
    assert (ran.code, ran.json["agree"]) == (0, True)
    nine, ten = (str(folder / name) for name in ("level9.toml", "level10.toml"))
    sizes = {"3": 3, "6": 6, "7": 7, nine: 4, ten: 5, f"{nine} #2": 4}
    assert [(run["problem"], run["count"]) for run in ran.json["runs"][::2]] == [
        (name, QUEENS[n]) for name, n in sizes.items()
    ]
    others = {str(folder / name) for name in ("LICENSE-levels.txt", "answers.csv", "old")}
    assert {each["file"] for each in ran.json["skipped"]} == others
    assert all(f"Skipped {name}" in ran.err for name in others)


def test_the_function_takes_paths_and_names(folder):
    result = compare([range(1, 3), folder, Problem(6)], engines="scan")
    assert [run.count for run in result.runs] == [QUEENS[n] for n in (1, 2, 4, 5, 6)]
    named = compare({"corner": Problem(5).place(0, 0), "plain": 5}, engines="scan")
    assert [(run.problem, run.count) for run in named.runs] == [("corner", 2), ("plain", 10)]


def test_a_bad_file_or_a_limit_spoils_only_its_rows(cli, folder, file):
    file("n = = 4", "level1.toml")
    ran = cli("compare", folder, "nothing.txt", *CHEAP, "--format", "csv")
    statuses = [(row["status"], row["count"]) for row in variables_of(ran.out)[::2]]
    assert statuses == [("error", ""), ("complete", "2"), ("complete", "10"), ("error", "")]
    assert ran.code == 2
    assert "level1.toml" in variables_of(ran.out)[0]["error"]
    result = compare([65, 4], engines="backtrack,local", task="first")
    assert [run.status for run in result.runs] == ["error", "complete", "complete", "complete"]
    assert (result.agree, result.status) == (None, "error")
    assert "at most 64 rows" in result.runs[0].error


def test_a_bad_grid_among_grids_is_not_taken_for_paperwork(file, tmp_path):
    file("A,A,B,B\nA,A,B,B\nC,C,D,D\nC,C,D,D\n", "good.csv")
    file("A,A,B,B\nA,A,B\n", "torn.csv")
    assert [run.status for run in compare(tmp_path, engines="scan").runs] == ["complete", "error"]


def test_failing_python_spoils_only_its_problem():
    result = compare([Problem(5).require(lambda q: 1 // q[0]), 4], engines="scan")
    assert [(run.status, run.count) for run in result.runs] == [("error", 0), ("complete", 2)]
    assert "ZeroDivisionError" in result.runs[0].error


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("100", "at most 64 rows"),
        ("nothing.txt", "neither a board size nor a file"),
        ("4..6 --variant queen", "unknown variant"),
        ("70..72 --engines backtrack", "at most 64 rows"),
        ("4..2000", "at most 1,000 sizes"),
        ("8 --task frist", "did you mean first"),
        ("8 --task count --engines local", "only on the task first"),
        ("4 5 --task optimize", "needs an objective"),
        ("8 --maximize q[0]", "task optimize"),
        ("8 --seeds 3..1", "write 1..3"),
        ("8 --seeds many", "--seeds"),
        ("8 --seeds -1", "at least 0"),
        ("8 --seeds 0..999999999999", "10,000 seeds"),
        ("4 5 --engines csp:propagate=ark", "did you mean arc"),
    ],
)
def test_a_bad_argument_gets_one_line(cli, arguments, words):
    ran = cli("compare", *arguments.split())
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert words in ran.err


def test_no_output_replaces_a_problem_of_the_folder(cli, folder):
    assert cli("compare", folder, "--format", "csv", "-o", folder / "level9.toml").code == 2
    assert (folder / "level9.toml").read_text() == "n = 4"


@pytest.mark.parametrize("task", ["list", "count", "first", "optimize"])
def test_each_task_matches_brute_force(task):
    goal = {"maximize": SCORE} if task == "optimize" else {}
    result = compare([3, 6, 7], engines="auto,cp,backtrack,csp", task=task, **goal)
    assert (result.agree, len(result.runs)) == (True, 12)
    for run in result.runs:
        scores = [sum(r * c for r, c in enumerate(q)) for q in brute_force(run.n)]
        assert run.count == (len(scores) if task in ("list", "count") else bool(scores))
        assert run.objective == (max(scores, default=None) if goal else None)


@pytest.mark.parametrize("task", ["list", "count", "first", "optimize"])
def test_a_rectangle(task):
    def attack(a, b):
        return a[0] == b[0] or a[1] == b[1] or abs(a[0] - b[0]) == abs(a[1] - b[1])

    triples = combinations(product(range(3), range(5)), 3)
    found = [t for t in triples if not any(attack(*pair) for pair in combinations(t, 2))]
    problem = GridProblem(3, 5, queens=3).maximize("at(0, 0) + at(1, 2)")
    result = compare(problem, engines="auto,cp,backtrack", task=task)
    assert result.agree
    assert "<td>3x5</td>" in result._repr_html_()
    best = max(len({(0, 0), (1, 2)} & set(t)) for t in found)
    expected = {"first": (1, None), "optimize": (1, best)}.get(task, (len(found), None))
    assert {(run.count, run.objective) for run in result.runs} == {expected}
    with pytest.raises(InputError, match="one queen in each row"):
        compare(problem, engines="scan", task=task)


@pytest.fixture
def scan_gives(monkeypatch):
    def install(boards):
        class Broken(Counters):
            def is_large(self, piece):
                return False

            def boards(self, piece, effort):
                yield np.array(boards, np.int32).reshape(-1, self.n)

        entry = replace(catalog.ENGINES["scan"], lister=lambda *_: Broken)
        monkeypatch.setitem(catalog.ENGINES, "scan", entry)

    return install


NINE = (0, 2, 5, 7, 1, 3, 8, 6, 4)


@pytest.mark.parametrize(
    ("n", "engines", "task", "boards", "words"),
    [
        (9, "scan,backtrack", "count", [NINE], f"scan counts 1; backtrack counts {QUEENS[9]}"),
        (6, "scan", "count", brute_force(6)[1:], "scan counts 3; checker counts 4"),
        (9, "scan,backtrack", "first", [], "found by backtrack, checker, not by scan"),
        (6, "scan", "first", [], "found by checker, not by scan"),
        (9, "scan", "first", [range(9)], "attack each other"),
        (
            9,
            "scan,backtrack",
            "optimize",
            [NINE],
            "is 8, but scan proves that none is better than 0",
        ),
        (6, "scan", "optimize", brute_force(6)[:1], "is 4, but scan proves that none is better"),
        (9, "scan,backtrack", "optimize", [], "scan proves that there is no board"),
        (9, "scan,backtrack", "optimize", [range(8, -1, -1)], "attack each other"),
    ],
)
def test_a_wrong_answer_to_any_task_is_caught(cli, scan_gives, n, engines, task, boards, words):
    scan_gives(boards)
    goal = ["--maximize", "q[0]"] * (task == "optimize")
    ran = cli("compare", n, "--engines", engines, "--task", task, *goal)
    assert ran.code == 1
    assert words in ran.out


def test_a_count_is_wrong_if_an_unfinished_one_has_passed_it(scan_gives):
    class AfterABoard(Observer):
        def progress(self, progress):
            if "backtrack" in progress.activity and progress.found:
                raise Stopped("timeout")

    scan_gives([])
    result = compare(16, engines="scan,backtrack", task="count", jobs=1, observer=AfterABoard())
    assert (result.agree, result.status) == (False, "timeout")
    assert "scan counts 0; backtrack counts at least" in result.differences[0].reason


def test_a_loose_post_is_a_dispute_and_the_batch_goes_on(cli):
    options = ["--task", "count", "--model", ROOT / "examples/buggy_post.py", "--format", "json"]
    ran = cli("compare", 8, 4, *options)
    assert (ran.code, ran.json["runs"][-1]["count"]) == (1, 2)
    assert [(d["problem"], "too loose" in d["reason"]) for d in ran.json["differences"]] == [
        ("8", True)
    ]


def test_seeds_reach_the_engines_and_the_summary_adds_up(cli):
    options = ["--engines", "csp:value=random,local", "--task", "first", "--seeds", "1..3,7"]
    first, again = (cli("compare", 10, *options, "--format", "json").json for _ in range(2))
    runs = first["runs"]
    assert [run["seed"] for run in runs] == [1, 2, 3, 7] * 2
    nodes = [run["stats"]["nodes"] for run in runs]
    assert nodes == [run["stats"]["nodes"] for run in again["runs"]]
    assert len(set(nodes[:4])) > 1 < len(set(nodes[4:]))
    times = [run["stats"]["seconds"] for run in runs[4:]]
    assert first["summary"][1] == {
        "engine": "local",
        "runs": 4,
        "decided": 4,
        "total_seconds": pytest.approx(sum(times), abs=1e-6),
        "median_seconds": pytest.approx(median(times), abs=1e-6),
    }


def test_a_timeout_is_not_decided(cli):
    ran = cli("compare", 4, 30, "--engines", "scan", "--task", "first", "--time-limit", 0.2)
    assert ran.code == 3
    assert all(words in ran.out for words in ("found", "timeout", "1 of 2", "Partial"))


def test_the_textbook_figures_stand_in_one_table(cli):
    table = cli("compare", 8, "--engines", "csp:propagate=none,csp").out.splitlines()
    assert [line.split()[-4:] for line in table[:3]] == [
        ["Search", "effort", "Failures", "Checks"],
        ["15,720", "nodes", "13,664", "46,752"],
        ["1,724", "nodes", "560", "13,024"],
    ]


@pytest.mark.parametrize("is_ascii", [False, True])
def test_the_table_fits_a_terminal_with_its_names_whole(is_ascii):
    result = compare(8, engines="csp:propagate=none")
    lines = report(result, Screen(80, None, is_ascii)).splitlines()[:-1]
    assert max(map(len, lines)) <= 80
    assert any("csp:propagate=none" in line and "46,752" in line for line in lines)


def test_ctrl_c_keeps_the_finished_rows(cli, monkeypatch):
    lines = []

    def interrupt_the_third(_, progress):
        lines.append(progress_line(progress))
        if progress.activity.startswith("[3/4]"):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(ConsoleObserver, "progress", interrupt_the_third)
    ran = cli("compare", 4, 5, 30, 6, "--engines", "scan", "--format", "csv")
    assert [(row["status"], row["count"]) for row in variables_of(ran.out)] == [
        ("complete", "2"),
        ("complete", "10"),
        ("interrupted", "0"),
    ]
    assert (ran.code, lines[0]) == (130, "[1/4] 4, scan 0 s")


def test_released_keys_and_columns_come_first(cli):
    answer = cli("compare", 4, *CHEAP, "--format", "json").json
    assert list(answer)[:4] == ["agree", "runs", "differences", "status"]
    assert list(answer["runs"][0])[:8] == [
        *("n", "engine", "status", "count", "stats", "problem", "seed", "objective")
    ]
    assert cli("compare", 4, *CHEAP, "--format", "csv").out.startswith(
        "n,engine,status,count,seconds,first_board_seconds,nodes,conflicts,problem,seed,objective,"
    )


@pytest.mark.parametrize("name", ["=SUM(1,2)", "@x", "+x", "[red]:x:<b>", "a\nb\x1b[2J"])
def test_a_name_stays_text(cli, file, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    file("n = 4", name)
    spelled = name.replace("\n", "\\n").replace("\x1b", "\\x1b")
    options = [name, 5, "--engines", "scan", "--task", "optimize", "--minimize", "-q[0]"]
    row = variables_of(cli("compare", *options, "--format", "csv").out)[0]
    assert (row["problem"], row["objective"]) == ("'" * (name[0] in "=@+") + spelled, "-2")
    assert cli("compare", *options).out.splitlines()[1].startswith(spelled)
    assert (
        json.loads(cli("compare", *options, "--format", "json").out)["runs"][0]["problem"] == name
    )
    assert "<b>" not in compare(name, engines="scan")._repr_html_()


def test_files_get_a_cactus_plot_and_sizes_their_growth(cli, folder, monkeypatch):
    figures = pytest.importorskip("matplotlib.figure")
    drawn = []
    monkeypatch.setattr(figures.Figure, "savefig", lambda self, *_, **__: drawn.append(self))
    result = compare([folder, 30], engines="scan", task="first", time_limit=0.2)
    chart.chart(result, "svg")
    (line,) = drawn[0].axes[0].lines
    assert list(line.get_ydata()) == sorted(run.stats.seconds for run in result.runs[:2])
    assert (list(line.get_xdata()), line.get_label()) == ([1, 2], "scan: 2 of 3")
    chart.chart(compare([8, 4], engines="csp", seeds=[1, 2]), "svg")
    nodes = drawn[1].axes[1].lines[0]
    assert (list(nodes.get_xdata()), nodes.get_ydata()[1]) == ([4, 8], 1724)


def test_published_verdicts(corpus):
    published = variables_of((corpus / "blocked" / "answers.csv").read_text())[:6]
    result = compare([corpus / "blocked" / row["file"] for row in published], task="first")
    assert result.agree
    assert [run.count for run in result.runs[::2]] == [row["status"] == "SAT" for row in published]
