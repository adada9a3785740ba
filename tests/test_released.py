"""What the releases promised. Lines may be added here, and never changed.

The tables are the first release's. `data/released-*.json` records the interface of each later one.
"""

import inspect
import json
import pickle
from dataclasses import asdict
from functools import reduce

import pytest
import typer
from helpers import ROOT

import cp_queens
from cp_queens import Problem, at, compare, count, explain, heatmap, implies, optimize, q, solve
from cp_queens.cli.main import app
from cp_queens.problems.pieces import VARIANTS
from cp_queens.search.counting.description import description

SEARCH = "engine='auto', time_limit=None, jobs=None"
SIGNATURES = {
    "all_different": "values",
    "at": "row, column",
    "implies": "condition, consequence",
    "check": "board, problem=None",
    "compare": "problem, *, engines=('cp', 'backtrack'), time_limit=None, jobs=None",
    "count": f"problem, *, {SEARCH}, unique=False, checkpoint=None, scheduler=None",
    "explain": "problem, *, time_limit=None",
    "heatmap": f"problem, *, {SEARCH}",
    "load": "path, *, first_diagonals=None",
    "optimize": f"problem, *, {SEARCH}, minimize=None, maximize=None, all=False, cross_check=False",
    "solve": f"problem, *, {SEARCH}, limit=None, unique=False, order=None, seed=None, "
    "cross_check=False",
    "solve_n_queens": "n",
    "to_cpsat": "problem",
    "Problem": "n, *, variant='classic', data=None",
    "Problem.place": "self, row, column=None",
    "Problem.block": "self, row, column=None",
    "Problem.exclude_diagonal": "self, row, column, direction",
    "Problem.regions": "self, grid",
    "Problem.require": "self, *constraints",
    "Board": "columns",
    "Board.rows": "self",
    "Constraint.holds": "self, columns",
    "Constraint.post": "self, model, queens",
}
EVERYWHERE = (
    "--place --block -c --constraint --model --variant --first-diagonals --format -o --output"
)
SEARCH_FLAGS = "--engine --time-limit --jobs"
FLAGS = {
    "solve": f"{SEARCH_FLAGS} --limit --unique --order --seed --cross-check",
    "count": f"{SEARCH_FLAGS} --unique --checkpoint --scheduler",
    "compare": "--engines --time-limit --jobs --plot",
    "optimize": f"{SEARCH_FLAGS} --minimize --maximize --all --cross-check",
    "explain": "--time-limit",
    "check": "--problem",
    "heatmap": SEARCH_FLAGS,
    "export": "",
}
JSON_KEYS = {
    "solve 4": "n solutions engine status count stats",
    "count 4": "n engine status count stats",
    "compare 4": "agree runs differences status",
    "optimize 4 --maximize q[0]": "n solutions engine status count objective bound stats",
    "explain 3": "n status satisfiable conflict minimal repair board origins stats engines",
    "heatmap 4": "n engine status count squares stats",
    "check -": "valid boards",
}

DATA = ROOT / "tests" / "data"
RECORDS = [json.loads(path.read_text()) for path in sorted(DATA.glob("released-*.json"))]


def recorded(part):
    """Return the entries of one part of every release's record, as pairs."""
    return [entry for record in RECORDS for entry in record[part].items()]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # `prove` writes there


def test_names():
    names = {name.partition(".")[0] for name in [*SIGNATURES, *dict(recorded("signatures"))]}
    names |= {"q", "__version__", "DisagreementError", "IncompleteError", "InputError"}
    assert names <= set(cp_queens.__all__) <= set(dir(cp_queens))


@pytest.mark.parametrize(("name", "parameters"), [*SIGNATURES.items(), *recorded("signatures")])
def test_parameters(name, parameters):
    released = inspect.signature(eval(f"lambda {parameters}: None")).parameters
    now = inspect.signature(reduce(getattr, name.split("."), cp_queens)).parameters
    for key, parameter in released.items():
        assert (now[key].kind, now[key].default) == (parameter.kind, parameter.default), key
    in_order = [key for key, each in released.items() if each.kind != each.KEYWORD_ONLY]
    assert list(now)[: len(in_order)] == in_order
    assert all(each.default is not each.empty for key, each in now.items() if key not in released)


@pytest.mark.parametrize(
    ("command", "released"),
    [*((name, f"{EVERYWHERE} {own}") for name, own in FLAGS.items()), *recorded("flags")],
)
def test_flags(command, released):
    parameters = typer.main.get_command(app).commands[command].params
    flags = {flag for parameter in parameters for flag in parameter.opts}
    assert set(released.split()) <= flags


@pytest.mark.parametrize("command", JSON_KEYS)
def test_json_keys(cli, command):
    ran = cli(*command.split(), "--format", "json", stdin="1 3 0 2")
    assert ran.code == 0
    assert set(JSON_KEYS[command].split()) <= set(ran.json)


def key_paths(value, above=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield above + key
            yield from key_paths(inner, f"{above}{key}.")
    elif isinstance(value, list):
        for item in value:
            yield from key_paths(item, above)


@pytest.mark.parametrize(("command", "released"), recorded("json"))
def test_nested_json_keys(cli, command, released):
    code, keys = released
    ran = cli(*command.split(), "--format", "json", stdin="2 1 3 0")
    assert ran.code == code
    assert set(keys.split()) <= set(key_paths(ran.json))


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("solve 3", 0),
        ("solve 8 --limit 1", 0),
        ("explain 3", 0),
        ("hint 4 --place 0,0", 0),
        ("trace 8 --max-nodes 5", 0),
        ("solve 0", 2),
        ("solve 8 --no-such-flag", 2),
        ("count 24 --time-limit 0", 3),
        ("compare 12 --time-limit 0", 3),
        ("generate regions 9 --time-limit 0", 3),
        ("solve 3 --engine local --limit 1", 3),
    ],
)
def test_exit_codes(cli, command, code):
    assert cli(*command.split()).code == code


@pytest.mark.parametrize(("command", "lines"), recorded("puzzles"))
def test_the_puzzle_that_a_seed_makes(cli, command, lines):
    assert cli(*command.split()).out.splitlines() == lines


@pytest.mark.parametrize(("call", "names"), recorded("attributes"))
def test_attributes(call, names):
    result = eval(call, dict(vars(cp_queens)))
    assert set(names.split()) <= set(dir(result))


def test_csv_columns_and_all_engines(cli):
    head, *rows = cli("compare", 4, "--engines", "all", "--format", "csv").out.splitlines()
    assert f"{head},".startswith(
        "n,engine,status,count,seconds,first_board_seconds,nodes,conflicts,"
    )
    assert [row.split(",")[1] for row in rows] == [
        "cp",
        "cp-plain",
        "backtrack",
        "scan",
        "counters",
    ]


def test_attributes_of_results():
    for result, names in (
        (solve(4), "status engine count stats close"),
        (count(4), "value lower_bound status engine stats"),
        (compare(4), "agree runs differences status"),
        (compare(4).runs[0], "n engine status count stats"),
        (optimize(4, maximize="q[0]"), "objective bound boards count status engine confirmed_by"),
        (explain(3), "n satisfiable conflict minimal repair board origins status stats engines"),
        (heatmap(4), "squares count n status engine stats"),
        (Problem(4), "n variant data constraints"),
    ):
        assert set(names.split()) <= set(dir(result))


def test_results_are_plain_data_whatever_python_their_problem_holds():
    problem = Problem(4).require(lambda columns: True)
    best = optimize(problem, maximize="q[0]")
    assert pickle.loads(pickle.dumps(best)).boards == best.boards == [cp_queens.Board([2, 0, 3, 1])]
    for result in (count(problem), heatmap(problem), next(solve(problem))):
        assert pickle.loads(pickle.dumps(result)) == result
        assert "lambda" not in json.dumps(asdict(result))


def test_a_problem_file_that_a_release_wrote():
    giraffe = cp_queens.Piece("giraffe", rides=[(0, 2)], leaps=[(1, 2)])
    problem = cp_queens.GridProblem(
        3,
        4,
        pieces={"white:rook": 1, ("black", giraffe): "any", "black:WF": 1, "blocker": 1},
        peace="enemies",
        line_of_sight=True,
        data={"most": 2},
    )
    problem = problem.wall(1, 1).place(0, 0, "white:rook").block(2, 3)
    problem = problem.require("pieces('giraffe') <= most", "not attacked(0, 3, 'white')")
    assert cp_queens.load(DATA / "format-3-3a61b67.toml") == problem.maximize("pieces()")


def test_what_a_checkpoint_calls_its_problem():
    rule = implies(~at(0, -1), ((-q[1]) ** 2 - (q[2] - 3) > q[3] * (q[0] % 2)) | (q[4] == -2))
    assert description(Problem(5).require(rule).block(1, 2), True) == (
        '{"n":5,"variant":"classic","classes":true,"forbidden":[[1,2]],"expressions":'
        '["implies(not at(0, -1), (-q[1]) ** 2 - (q[2] - 3) > q[3] * (q[0] % 2) or q[4] == -2)"]}'
    )
    # These decide whether the pieces of `count --unique` hold solutions or classes.
    for name in ("classic", "toroidal", "amazon", "nightrider"):
        assert (VARIANTS[name].has_both_diagonals, len(VARIANTS[name].symmetries)) == (True, 8)
    assert not any(VARIANTS[name].has_both_diagonals for name in ("semi", "no-touch", "rooks"))
