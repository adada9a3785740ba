import xml.etree.ElementTree as ElementTree

import pytest
from helpers import ATTACKS, ROOT, brute_force, listed
from published import NODES

from cp_queens import (
    DisagreementError,
    GridProblem,
    InputError,
    Observer,
    Problem,
    load,
    solve,
    trace,
)
from cp_queens.engines.textbook.backtracking import Scan

TRACED = [
    *("scan", "counters", "backtrack", "csp", "csp:propagate=none", "csp:propagate=arc"),
    *("csp:variable=smallest:value=least-constraining", "csp:variable=random:value=random"),
]


def paths(nodes):
    """The nodes from the root to each node."""
    found = []
    for node in nodes:
        found.append([*([] if node.parent is None else found[node.parent]), node])
    return found


def attacks(a, b, n):
    (r, c), (s, d) = sorted([a, b])
    return c == d or ATTACKS["classic"](s - r, d - c, n)


@pytest.mark.parametrize("engine", TRACED)
def test_a_trace_is_the_search_that_solve_runs(engine):
    (run,) = trace(6, engines=[engine], seed=3).runs
    order = None if engine == "backtrack" else "found"
    solutions = solve(6, engine=engine, order=order, seed=3, jobs=1)
    assert run.solutions == list(solutions)
    assert (run.status, len(run.nodes)) == ("complete", run.stats.nodes)
    assert run.stats | {"seconds": 0} == solutions.stats | {"seconds": 0}
    if "failures" in run.stats:
        assert sum(node.outcome == "fail" for node in run.nodes) == run.stats["failures"]


@pytest.mark.parametrize("engine", ["scan", "counters"])
def test_a_textbook_node_is_a_queen_placed_and_a_failure_is_a_dead_end(engine):
    (run,) = trace(6, engines=engine).runs
    assert len(run.nodes) == NODES[6]
    for path in paths(run.nodes):
        row, queens = len(path), [node.square for node in path]
        is_dead = row < 6 and all(any(attacks(q, (row, c), 6) for q in queens) for c in range(6))
        assert (path[-1].outcome == "fail") == is_dead
        assert all(queen in queens and attacks(s, queen, 6) for s, queen in path[-1].clashes)


def test_counters_records_what_each_queen_attacks():
    (run,) = trace(5, engines="counters").runs
    for *above, node in paths(run.nodes):
        below = [(r, c) for r in range(node.square[0] + 1, 5) for c in range(5)]
        hit = [square for square in below if attacks(node.square, square, 5)]
        assert list(node.counted) == hit
        assert node.removed == [s for s in hit if not any(attacks(q.square, s, 5) for q in above)]


def test_arc_leaves_every_square_a_support_from_the_root_on():
    (run,) = trace(Problem(7).place(3, 1), engines="csp:propagate=arc").runs
    for path in [[], *(path for path in paths(run.nodes) if path[-1].outcome == "open")]:
        rows = set(range(7)) - {node.square[0] for node in path}
        left = {s for s in run.open_squares if s[0] in rows}
        left = left.difference(*(node.removed for node in path))
        for square in left:
            supported = {s[0] for s in left if s[0] != square[0] and not attacks(s, square, 7)}
            assert supported == rows - {square[0]}


def test_the_json(cli):
    answer = cli("trace", 4, "--format", "json").json
    assert (answer["n"], [run["engine"] for run in answer["runs"]]) == (4, ["scan", "csp"])
    run = answer["runs"][1]
    assert (run["status"], run["solutions"]) == ("complete", [list(q) for q in brute_force(4)])
    assert run["nodes"][0] == {
        **{"id": 0, "parent": None, "square": [0, 0], "outcome": "open", "reason": None},
        "removed": [[1, 0], [1, 1], [2, 0], [2, 2], [3, 0], [3, 3]],
    }


@pytest.mark.parametrize(
    ("engine", "nodes"),
    [("csp:propagate=none", 876), ("csp", 88), ("csp:variable=smallest", 75), ("scan", 113)],
)
def test_a_limit_on_boards(engine, nodes):
    (run,) = trace(8, engines=engine, limit=1).runs
    assert (run.status, len(run.nodes), run.stats.nodes) == ("limit", nodes, nodes)
    assert run.nodes[-1].outcome == "solution"


def test_a_limit_on_nodes_gives_a_prefix_and_says_so(cli):
    for whole in trace(5, engines="all").runs:
        size = len(whole.nodes)
        for most, status in ((size - 1, "limit"), (size, "complete")):
            (run,) = trace(5, engines=whole.engine, max_nodes=most).runs
            assert (run.status, run.stats.nodes, run.nodes) == (status, most, whole.nodes[:most])
    ran = cli("trace", 8, "--max-nodes", 5)
    assert ran.code == 0
    assert "there may be more" in ran.out
    assert "--max-nodes" in ran.err


def test_a_stop_keeps_the_nodes_so_far(cli):
    ran = cli("trace", 30, "--time-limit", 0.1, "--max-nodes", 10**9, "--format", "json")
    assert (ran.code, ran.json["status"]) == (3, "timeout")
    assert all(len(run["nodes"]) == run["stats"]["nodes"] for run in ran.json["runs"])

    class Impatient(Observer):
        def should_stop(self):
            return True

    stopped = trace(8, observer=Impatient())
    assert stopped.status == "interrupted"
    assert "Interrupted" in str(stopped)
    assert "Interrupted" in stopped.svg()


def test_a_python_rule_fails_a_full_board():
    def starts_left(columns):
        return columns[0] == 1

    for run in trace(Problem(4).require(starts_left), engines="all").runs:
        assert [board.columns for board in run.solutions] == [(1, 3, 0, 2)]
        assert [node.outcome for node in run.nodes].count("solution") == 1
        assert any("starts_left" in node.reason for node in run.nodes if node.reason)


def test_a_board_that_is_given_whole():
    for q in ((1, 3, 0, 2), (0, 1, 2, 3)):
        problem = Problem(4)
        for square in enumerate(q):
            problem = problem.place(*square)
        for run in trace(problem, engines="all").runs:
            assert [board.columns for board in run.solutions] == listed(problem, engine="scan")


def test_a_wrong_board_is_never_shown(monkeypatch):
    monkeypatch.setattr(Scan, "placements", lambda *_: iter([[0], [0, 1]]))
    with pytest.raises(DisagreementError):
        trace(2, engines="scan")


@pytest.mark.parametrize(
    ("problem", "engine", "words"),
    [
        (Problem(4), "csp:propagate=none", "1,1  fails: clashes with the queen on 0,0: same diag"),
        (Problem(5, variant="amazon"), "csp:propagate=none", "0,0: a knight's move apart"),
        (Problem(4), "scan", "row 2 has no safe square: 2,0 2,2 (attacked by 0,0), 2,1 2,3"),
        (Problem(4).require("sum(q[:3]) > 4"), "csp", "breaks the rule sum(q[:3]) > 4"),
        (Problem(4).require("q[0] > q[1]"), "scan", "1,2 1,3 (breaks the rule q[0] > q[1])"),
        (load(ROOT / "examples/regions.txt"), "csp", "region C has no square left"),
        (load(ROOT / "examples/regions.txt"), "csp:propagate=none", "both in region"),
        (Problem(3), "csp:propagate=arc", "It fails before the first node."),
    ],
)
def test_the_log_says_why(problem, engine, words):
    assert words in str(trace(problem, engines=engine))


@pytest.mark.parametrize("n", [1, 3, 4, 7])
def test_the_tree_has_a_mark_for_each_node(cli, tmp_path, n):
    assert cli("trace", n, "-o", tmp_path / "tree.svg").code == 0
    marks = [element.get("class") for element in ElementTree.parse(tmp_path / "tree.svg").iter()]
    outcomes = [node.outcome for run in trace(n).runs for node in run.nodes]
    for outcome in ("open", "fail", "solution"):
        assert marks.count(outcome) == outcomes.count(outcome) + 1  # one is in the key


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"engines": "scan,cp"}, "no hook.*csp:propagate=arc$"),
        ({"engines": "cp-plain"}, "csp:propagate=arc"),
        ({"engines": "local"}, "no search tree"),
        ({"engines": "csq"}, "did you mean csp"),
        ({"engines": []}, "at least one engine"),
        ({"limit": 0}, "at least 1"),
        ({"max_nodes": 0}, "at least 1"),
        ({"problem": 65}, "up to n = 64"),
        ({"problem": GridProblem(4, 5)}, "one queen in each row.*compare"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(InputError, match=words):
        trace(**{"problem": 4} | options)


@pytest.mark.parametrize(
    ("engine", "reason"),
    [
        ("scan", "row 0 has no safe square: 0,0 0,1 0,2 0,3 (breaks the rule q[0] > q[0] % 2 + 2)"),
        (
            "counters",
            "row 0 has no safe square: 0,0 0,1 0,2 0,3 (breaks the rule q[0] > q[0] % 2 + 2)",
        ),
        ("csp", "row 0 has no square left"),
        ("backtrack", "the constraints cannot all hold"),
    ],
)
def test_a_search_that_fails_at_the_root_says_why(engine, reason):
    log = str(trace(Problem(4).require("q[0] > q[0] % 2 + 2"), engines=engine))
    assert log.endswith(f"It fails before the first node. Reason: {reason}.\n")


def test_the_trees_state_the_rules():
    rules = ["q[0] + q[1] + q[2] + q[3] >= 6", "abs(q[0] - q[3]) + abs(q[1] - q[2]) >= 2"]
    text = "".join(ElementTree.fromstring(trace(Problem(4).require(*rules)).svg()).itertext())
    assert "; ".join(rules) in text
