"""Break each piece that the engines share. They then agree on a wrong answer, and the checker must
still notice."""

import ast
from collections import Counter
from dataclasses import replace
from graphlib import TopologicalSorter
from itertools import permutations

import pytest
from helpers import ROOT

from cp_queens import GridProblem, Problem, check, compare
from cp_queens.expressions import evaluate
from cp_queens.expressions.tree import Op
from cp_queens.model import grid_rules, passes
from cp_queens.model.constraints import AtMostOneSide
from cp_queens.model.model import Model
from cp_queens.problems.pieces import Piece, Ride
from cp_queens.problems.rules import Block, ExcludedDiagonal, Place, Region
from cp_queens.problems.walker import Walker
from cp_queens.search.listing.filtering import SolutionFilter

ROOKS = Problem(5, variant="rooks")
REGIONS = ["AABBB", "ACCBB", "ACCDD", "EECDD", "EEEDD"]


def mirrored(kind):
    squares = kind.squares
    return kind, "squares", lambda rule, on: [(r, on.n - 1 - c) for r, c in squares(rule, on)]


def forgetting(field):
    def forget(model):
        nothing = type(getattr(model, field))()
        return replace(model, **{field: nothing})

    return passes, "PASSES", [forget, *passes.PASSES]


def forgetting_rules():
    def forget(model):
        return replace(model, constraints=tuple(c for c in model.constraints if not c.name))

    return passes, "PASSES", [forget, *passes.PASSES]


def without(part):
    return grid_rules, part, lambda problem: []


def steeper_keys():
    key = Ride.key
    return Ride, "key", lambda ride, row, column, n: key(ride, 2 * row, column, n)


BREAKAGES = {
    "place": (ROOKS.place(1, 0), mirrored(Place), "cp,backtrack"),
    "block": (ROOKS.block(1, 0), mirrored(Block), "cp,backtrack"),
    "diagonal": (ROOKS.exclude_diagonal(1, 2, "rising"), mirrored(ExcludedDiagonal), "all"),
    "region": (ROOKS.regions(REGIONS), mirrored(Region), "cp,backtrack"),
    "placed": (ROOKS.place(1, 0), forgetting("placed"), "cp,backtrack"),
    "forbidden": (ROOKS.block(1, 0), forgetting("forbidden"), "cp,backtrack"),
    "groups": (ROOKS.regions(REGIONS), forgetting_rules(), "cp,backtrack"),
    "expressions": (ROOKS.require("q[0] < q[1]"), forgetting_rules(), "cp,backtrack"),
    "python": (
        ROOKS.require(lambda q: q[0]),
        (SolutionFilter, "apply", lambda board_filter, batches: batches),
        "cp,backtrack",
    ),
    "keys": (Problem(7, variant="toroidal"), steeper_keys(), "cp,backtrack"),
    "attacks": (Problem(5), (Piece, "attacks", lambda _, a, b, n: a[1] == b[1]), "scan,counters"),
    "quotas": (
        GridProblem(3, queens=2).regions(["AAA", "AAA", "BBB"]),
        forgetting_rules(),
        "cp,backtrack",
    ),
    "walls": (
        GridProblem(3, queens=2).wall(0, 0),
        forgetting("forbidden"),
        "cp,backtrack",
    ),
    "covers": (
        GridProblem(4, queens=2, dominate=True, allow_attacks=True),
        without("domination"),
        "cp,backtrack",
    ),
    "stars": (GridProblem(7, stars=2), without("quotas"), "cp,backtrack"),
    "peace": (GridProblem(3, queens=2), without("peace"), "cp,backtrack"),
    "rays": (
        GridProblem(3, pieces={"knight": 1, "rook": 1}),
        (Walker, "rays", lambda walker, square: []),
        "cp,backtrack",
    ),
    "sides": (
        GridProblem(3, armies=2, queens=1),
        (grid_rules, "AtMostOneSide", lambda sides: AtMostOneSide(sides[:1])),
        "cp,backtrack",
    ),
    "numbers": (GridProblem(2, 3, armies=2), without("numbers"), "cp,backtrack"),
    "group sizes": (
        GridProblem(3, pieces={"king": 1, "rook": 1}),
        without("quotas"),
        "cp,backtrack",
    ),
    "cliques": (
        GridProblem(3, 4, queens=2),
        (Walker, "cliques", property(lambda walker: [(0, 1, 2, 3)])),
        "cp,backtrack",
    ),
}


@pytest.mark.parametrize("piece", BREAKAGES)
def test_compare_notices_a_fault_that_the_engines_share(monkeypatch, piece):
    problem, breakage, engines = BREAKAGES[piece]
    assert compare(problem, engines=engines).agree
    monkeypatch.setattr(*breakage)
    result = compare(problem, engines=engines)
    assert result.agree is False
    assert all(
        each.found_by == ["checker"] or each.missed_by == ["checker"] for each in result.differences
    )


def test_check_rejects_what_the_broken_engines_print(cli, file, monkeypatch):
    path = file('n = 8\nexclude_diagonals = [[3, 3, "falling"]]', "p.toml")
    monkeypatch.setattr(*mirrored(ExcludedDiagonal))
    printed = cli("solve", path, "--format", "columns").out
    boards = [[*map(int, line.split())] for line in printed.splitlines()]
    bad = [q for q in boards if any(q[r] == r for r in range(8))]
    ran = cli("check", "-", "--problem", path, stdin=printed)
    assert (ran.code, f"{len(bad)} of {len(boards)} boards failed" in ran.out) == (1, True)
    assert [q for q in boards if check(q, Problem(8).exclude_diagonal(3, 3, "falling"))] == bad


def test_the_checker_has_its_own_arithmetic(monkeypatch):
    problem = ROOKS.require("(q[0] - q[1]) // 2 == -1")
    monkeypatch.setitem(evaluate.OPERATIONS, Op.DIVIDE, lambda a, b: int(a / b))
    assert compare(problem, engines="scan,counters").agree is False
    every = list(permutations(range(5)))
    assert [q for q in every if not check(q, problem)] == [
        q for q in every if q[1] - q[0] in (1, 2)
    ]


def test_a_cross_check_notices_a_false_symmetry(cli, monkeypatch):
    monkeypatch.setattr(Model, "is_kept_by", lambda *_: True)
    ran = cli("count", 12, "--block", "0,1", "--variant", "amazon", "--cross-check")
    assert (ran.code, ran.out) == (1, "")
    assert "the cross-check failed" in ran.err


LAYERS = [
    *(
        "numerals",
        "errors",
        "version",
        "observer",
        "threads",
        "display",
        "expressions",
        "problems",
        "checker",
    ),
    *("model", "engines", "search", "puzzles", "formats", "tasks", "render", "cli"),
]
PACKAGE = ROOT / "cp_queens"
SOURCES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text(encoding="utf-8")
    )
    for path in PACKAGE.rglob("*.py")
}


def imports_of(module):
    """Also those inside a function or under TYPE_CHECKING."""
    for node in ast.walk(SOURCES[module]):
        names = []
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, module
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        for name in names:
            if name.startswith("cp_queens."):
                name = name.removeprefix("cp_queens.")
                yield next(m for m in (name, name.rpartition(".")[0], "__init__") if m in SOURCES)


def test_imports_point_one_way_and_keep_the_witnesses_apart():
    for module in SOURCES.keys() - {"__init__", "__main__", "display"}:
        layer = LAYERS.index(module.split(".")[0])
        for name in imports_of(module):
            assert LAYERS.index(name.split(".")[0]) <= layer, (module, name)
            assert not (module.startswith(("engines", "model")) and "checker" in name), module
            assert not (module.startswith("checker") and "evaluate" in name), (module, name)
            assert not ("cpsat" in module and "native" in name), (module, name)
            assert not ("native" in module and "cpsat" in name), (module, name)
            assert not (".sat" in module and ("cpsat" in name or "native" in name)), (module, name)


def test_no_import_circle_but_through_the_display_mixin():
    graph = {module: set(imports_of(module)) for module in SOURCES}
    assert graph.pop("display") <= {"render.displays"}
    TopologicalSorter(graph).prepare()


def test_a_class_name_means_one_thing():
    classes = (n for tree in SOURCES.values() for n in tree.body if isinstance(n, ast.ClassDef))
    names = Counter(node.name for node in classes)
    assert [name for name, times in names.items() if times > 1] == []
