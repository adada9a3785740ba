import pickle

import pytest
from differential.generator import random_expression
from differential.grammar import DATA
from helpers import ENGINES, brute_force, python_value

from cp_queens import GridProblem, InputError, Problem, load, optimize, q
from cp_queens.search.run.run import Run
from cp_queens.tasks.export import export

TEXT = "(q[0], -q[1])"
BEST = min((board[0], -board[1]) for board in brute_force(8))


@pytest.mark.parametrize("seed", range(20))
def test_random_tuples_against_brute_force(seed):
    a = random_expression(seed, 4, depth=2)
    b = random_expression(seed + 100, 4, depth=1)
    c = random_expression(seed + 200, 4, depth=1)
    scores = {
        board: tuple(python_value(item, board, DATA) for item in (a, b, c))
        for board in brute_force(4, "rooks")
    }
    problem = Problem(4, variant="rooks", data=DATA)
    for engine, sense, pick in (("cp", "minimize", min), ("backtrack", "maximize", max)):
        best = pick((score for score in scores.values() if None not in score), default=None)
        result = optimize(problem, all=True, engine=engine, **{sense: f"({a}, {b}, {c})"})
        assert (result.objective, result.bound) == (best, best)
        assert [b.columns for b in result.boards] == [b for b in scores if scores[b] == best]


@pytest.mark.parametrize("engine", ENGINES)
def test_the_command(cli, engine):
    ran = cli("optimize", 8, "--minimize", TEXT, "--engine", engine, "--format", "json")
    assert ran.json["objective"] == ran.json["bound"] == list(BEST)
    assert f"Found {BEST} after" in ran.err
    assert f"The optimum is {BEST}" in ran.err


def test_compare(cli):
    ran = cli("compare", 8, "--task", "optimize", "--minimize", TEXT, "--format", "json")
    assert ran.code == 0
    assert {(*run["objective"], *run["bound"]) for run in ran.json["runs"]} == {BEST * 2}


@pytest.mark.parametrize(
    "goal", ["q[0], -q[1]", (q[0], -q[1]), ["q[0]  # first", -q[1]], "[q[0], -q[1]]"], ids=repr
)
def test_every_way_to_write_it_survives_a_file(file, goal):
    problem = pickle.loads(pickle.dumps(Problem(8).minimize(goal)))
    loaded = load(file(export(problem, format="toml"), "p.toml"))
    assert loaded == problem
    best = optimize(loaded, cross_check=True, all=True, unique=True)
    assert optimize(problem).objective == best.objective == BEST
    assert str(BEST) in best._repr_svg_()


def test_a_list_in_a_problem_file(file):
    assert optimize(load(file('n = 8\nminimize = ["q[0]", "-q[1]"]', "p.toml"))).objective == BEST


def test_large_items_with_small_ranges_and_a_single_item():
    assert optimize(8, maximize="2**59 + q[0], -(2**59)").objective == (2**59 + 7, -(2**59))
    assert optimize(8, maximize=[q[0]]).objective == (7,)
    assert optimize(8, maximize="q").objective == max(brute_force(8))


def test_on_a_grid_whose_variant_changes():
    problem = GridProblem(3, queens="any").maximize(("queens", "at(0, 0) + at(2, 1)"))
    assert optimize(problem).objective == (2, 2)
    assert optimize(problem.with_variant("rooks")).objective == (3, 2)


@pytest.mark.parametrize("engine", ["cp", "backtrack"])
@pytest.mark.parametrize(("sense", "pick"), [("minimize", min), ("maximize", max)])
def test_the_bound_holds_after_a_timeout(cli, monkeypatch, engine, sense, pick):
    def run_out_of_time(_, text):
        if text.startswith("Found"):
            monkeypatch.setattr(Run, "seconds", 1000.0)

    monkeypatch.setattr("cp_queens.cli.console.ConsoleObserver.remark", run_out_of_time)
    items = ["q[3] * q[4] // 9", "sum(q[r] * q[r - 1] for r in range(n))", "-q[0]"]
    options = ["--engine", engine, "--time-limit", 1000, "--format", "json"]
    answer = cli("optimize", 8, f"--{sense}", ", ".join(items), *options).json
    scores = {board: [python_value(item, board) for item in items] for board in brute_force(8)}
    assert answer["status"] == "timeout"
    assert answer["objective"] == scores[tuple(answer["solutions"][0])]
    assert pick(answer["bound"], *scores.values()) == answer["bound"]


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ("(q[0] * 2**30, q[1] * 2**30)", r"more than 2\*\*60 different tuples"),
        ("()", "one or more numbers"),
        ("(q[0], q[1:])", "no lists"),
        ("[x for x in q if x]", "does not depend on q"),
        ("{q[0], q[1]}", "not a set"),
        ((), "takes an expression"),
        ((q[0], 1.5), "not 1.5"),
        (("q[0], q[1]",), "not a tuple"),
    ],
    ids=repr,
)
def test_refusals(goal, words):
    with pytest.raises(InputError, match=words):
        Problem(8).minimize(goal)


def test_a_tuple_is_no_constraint():
    with pytest.raises(InputError, match="not a tuple"):
        Problem(8).require(TEXT)
