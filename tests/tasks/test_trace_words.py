"""What a trace says of removed squares and of local moves, held against plain arithmetic."""

import math
import re
from itertools import combinations, pairwise

import pytest
from helpers import ROOT

from cp_queens import Problem, load, trace


def squares_in(text):
    return {(int(r), int(c)) for r, c in re.findall(r"\b(\d+),(\d+)\b", text)}


def attack(a, b):
    return a[1] == b[1] or abs(a[0] - b[0]) == abs(a[1] - b[1])


def cost(board):
    return sum(attack(a, b) for a, b in combinations(enumerate(board), 2))


def moved(board, row, column):
    return (*board[:row], column, *board[row + 1 :])


def log_of(traced):
    return str(traced).splitlines()[1:-1]


@pytest.mark.parametrize(
    "engine", ["csp", "csp:variable=smallest", "csp:propagate=arc", "backtrack"]
)
def test_each_square_that_a_rule_removes_is_named_with_it(engine):
    (run,) = trace(Problem(6).require("q[0] < q[5]"), engines=engine).runs
    named = 0
    for node in run.nodes:
        unattacked = {square for square in node.removed if not attack(square, node.square)}
        assert squares_in(node.note or "") == unattacked
        direct = re.search(r"the rule q\[0\] < q\[5\] rules out ([\d, ]+)", node.note or "")
        boards = {square: dict([square, node.square]) for square in unattacked}
        broken = {s for s, q in boards.items() if q.keys() == {0, 5} and not q[0] < q[5]}
        assert squares_in(direct[1] if direct else "") == broken
        named += len(broken)
    assert named


def test_rules_that_remove_squares_before_the_first_node():
    problem = Problem(8).require("q[0] < q[7]", "q[3] != 4")
    first = log_of(trace(problem, engines="csp", max_nodes=1))[0]
    assert first == "  at the start, the rule q[3] != 4 rules out 3,4"
    for engine in ("csp:propagate=arc", "backtrack"):
        first = log_of(trace(problem, engines=engine, max_nodes=1))[0]
        assert "with the rule q[0] < q[7], no support is left for 0,7 7,0" in first
        assert "the rule q[3] != 4 rules out 3,4" in first
    assert "at the start" not in str(trace(Problem(8).place(0, 1).block(3, 3), engines="all"))


def test_a_region_is_named():
    problem = load(ROOT / "examples" / "regions.txt")
    regions = {rule.name: set(rule.members) for rule in problem.constraints}
    for run in trace(problem, engines="csp,backtrack").runs:
        notes = [(node.square, node.note) for node in run.nodes if node.note]
        assert notes
        for queen, note in notes:
            name, squares = re.fullmatch(r"of those, region (\w) rules out (.*)", note).groups()
            assert {queen, *squares_in(squares)} <= regions[name]


@pytest.mark.slow
def test_a_rule_on_many_rows_is_named():
    rule = "q[4] + q[5] + q[6] < 6"
    (run,) = trace(Problem(7).require(rule), engines="backtrack").runs
    notes = [note for note in (run.root_note, *(node.note for node in run.nodes)) if note]
    assert notes and all(f"the rule {rule} rules out" in note for note in notes)


def test_an_objective_is_left_out_with_a_word(cli, file):
    path = file('n = 4\nminimize = "q[0]"', "a.toml")
    for format in ("svg", "html"):
        ran = cli("trace", path, "--format", format)
        assert all("The objective (minimize q[0]) is left out" in text for text in ran[1:])
    assert "objective" not in cli("trace", 4).err


def test_the_mean_moves_of_a_success_are_those_of_the_lesson(cli):
    """Russell and Norvig give about 22 moves for hill climbing with random restarts."""
    ran = cli("trace", 8, "--engines", "climb:restarts=1000", "--limit", 50, "--format", "json")
    (run,) = ran.json["runs"]
    successes = sum(cost(step["board"]) == 0 for step in run["steps"])
    assert run["successes"] == successes > len(run["solutions"]) == 50
    assert run["starts"] + run["stats"]["nodes"] == len(run["steps"])
    mean = run["stats"]["nodes"] / successes
    assert 18 < mean < 26
    words = f"{successes} successes (50 solutions and {successes - 50} repeats): {mean:.1f} moves a"
    assert words in ran.err


@pytest.mark.parametrize("engine", ["climb:sideways=20", "anneal", "min-conflicts"])
def test_sideways_moves_are_counted(engine):
    traced = trace(8, engines=engine, seed=4)
    (run,) = traced.runs
    boards = [step.board for step in run.steps]
    sideways = sum(a != b and cost(a) == cost(b) for a, b in pairwise(boards))
    assert run.sideways_moves == sideways == str(traced).count("a sideways move") > 0
    assert f"({sideways} sideways)" in str(traced)


def test_annealing_says_what_it_tried_and_why():
    traced = trace(8, engines="anneal:temperature=2:cooling=0.98", max_nodes=150, seed=1)
    boards, verdicts = [step.board for step in traced.runs[0].steps], set()
    lines = log_of(traced)
    for index, (before, after) in enumerate(pairwise(boards)):
        line = lines[index + 1]
        row, old, verb, new = re.search(r"(\d),(\d) (tries|moves to) \1,(\d)", line).groups()
        tried = moved(before, int(row), int(new))
        assert (before[int(row)], after) == (int(old), before if verb == "tries" else tried)
        rise, temperature = cost(tried) - cost(before), 2 * 0.98**index
        assert not rise or f"from {cost(before)} to {cost(tried)}" in line
        assert ("refused" in line) == (verb == "tries")
        if rise > 0:
            chance = math.exp(-rise / temperature)
            assert f"at temperature {temperature:.3g}," in line
            assert (f"{chance:.1%}" if chance >= 0.001 else "less than 0.1%") in line
        verdicts.add((verb, (rise > 0) - (rise < 0)))
    assert len(verdicts) == 4


def test_min_conflicts_says_why_a_queen_stays():
    traced = trace(8, engines="min-conflicts", limit=5, seed=1)
    kinds = set()
    for step, line in zip(traced.runs[0].steps, log_of(traced), strict=True):
        if found := re.search(r"(\d),(\d) stays; (.*)", line):
            row, why = int(found[1]), found[3]
            others = set(range(8)) - {step.board[row]}
            costs = {(row, c): cost(moved(step.board, row, c)) for c in others}
            least = min(costs.values())
            assert squares_in(why) == {square for square in costs if costs[square] == least}
            assert (f"at cost {least}" if least == step.cost else f"the cost to {least}") in why
            kinds.add(least == step.cost)
    assert kinds == {True, False}
