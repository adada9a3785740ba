"""Advice about engines names only what would work, and all of it. No task names an engine."""

import ast
import re

import pytest
from helpers import ROOT

from cp_queens import InputError, count, trace
from cp_queens.engines.catalog import ENGINES

NAMES = ["auto", *ENGINES]
TASKS = {
    "solve": "solve --engine",
    "first": "solve --limit 1 --engine",
    "count": "count --engine",
    "classes": "count --unique --engine",
    "optimize": "optimize --minimize at(0,0) --engine",
    "heatmap": "heatmap --engine",
    "compare": "compare --task count --engines",
    "compare first": "compare --task first --engines",
    "trace": "trace --max-nodes 20 --engines",
}
PROBLEMS = {
    "classic": "5",
    "variant": "3 --variant rooks",
    "expression": "5 -c q[0]<q[1]",
    "one row": "5 -c q[0]<4",
    "regions": "regions.txt --variant classic",
    "python": "5 --model model.py",
    "grid": "4 --queens 3",
    "pieces": "3 --piece king=2 --piece rook=1",
    "large": "65 --time-limit 0",
}
QUICK = [("count", "grid"), ("trace", "expression"), ("first", "variant")]


def named(pattern, message):
    found = re.search(pattern + r" ([a-z, -]+?)(?:[;.]|$)", message)
    return set(re.split(", | or ", found[1])) if found else None


@pytest.fixture
def run(cli, file, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    file("AAAA\nBBBB\nCCCC\nDDDD\n", "regions.txt")
    file("def constraints(n): return lambda q: q[0] < q[1]", "model.py")

    def run(task, problem, engine):
        return cli(*TASKS[task].split(), engine, *problem.split())

    return run


@pytest.mark.parametrize(
    ("task", "kind"),
    [
        pytest.param(task, kind, marks=() if (task, kind) in QUICK else pytest.mark.slow)
        for task in TASKS
        for kind in PROBLEMS
        if task != "trace" or kind not in ("grid", "pieces", "large")  # which no engine traces
    ],
)
def test_each_refusal_names_just_the_engines_that_work(run, task, kind):
    problem = PROBLEMS[kind]
    ran = {name: run(task, problem, name) for name in NAMES}
    working = {name for name in NAMES if ran[name].code in (0, 3)}
    assert working
    for name in set(NAMES) - working:
        message = ran[name].err.splitlines()[-1]
        assert ran[name].code == 2, message
        if (task, name) == ("trace", "auto"):
            assert named("Choose from", message) >= working
        elif "only on the task first" in message:
            assert task == "compare"
        else:
            assert named("; use", message) == working, message
        for other in named("run solve with --limit and", message) or ():
            assert run("first", problem, other).code in (0, 3), message
        if nearest := re.search(r"nearest search is (\S+)$", message):
            assert run("trace", problem, nearest[1]).code in (0, 3), message


def test_beyond_every_complete_engine(run):
    message = run("count", "1001", "cp").err.strip()
    assert named("; use", message) is None
    assert named("run solve with --limit and", message) == {"auto", "local"}
    assert "no other engine takes" in run("count", "1001 --variant amazon", "cp").err


def test_sat_is_not_advised_where_its_formula_is_too_large(run):
    assert named("; use", run("count", "600", "csp").err.strip()) == {"auto", "cp", "cp-plain"}


@pytest.mark.parametrize("name", ["cpsat", "CP-SAT", "ortools", "cpsat:model=boolean"])
def test_the_solvers_name_suggests_its_engine(name):
    with pytest.raises(InputError, match=r"did you mean cp\?"):
        count(4, engine=name)


def test_an_engine_that_cannot_be_traced_gives_its_own_reason():
    with pytest.raises(InputError, match="sat engine cannot be traced, since a SAT") as refusal:
        trace(4, engines="sat")
    assert "CP-SAT" not in str(refusal.value)
    with pytest.raises(InputError, match=r"nearest search is csp:propagate=arc:value=middle$"):
        trace(4, engines="cp:model=boolean:value=middle")


@pytest.mark.parametrize(
    "path", sorted((ROOT / "cp_queens" / "tasks").glob("*.py")), ids=lambda path: path.name
)
def test_no_task_names_an_engine(path):
    """Only a docstring may, to show an example."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
    name = re.compile(rf"(?<![\w-])({'|'.join(ENGINES)})(?![\w-]| search)")
    for node in nodes:
        if isinstance(node, ast.Constant) and node not in docstrings:
            assert not name.search(str(node.value)), f"line {node.lineno}"
