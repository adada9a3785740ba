import re
import shutil
import subprocess
from dataclasses import replace
from itertools import combinations, islice, product
from xml.etree import ElementTree

import pytest
from differential.generator import random_expression, random_oracle
from differential.grammar import DATA
from differential.oracle import Oracle
from helpers import ROOT, brute_force, python_value
from ortools.sat.python import cp_model
from published_grids import DOMINATING_SETS

from cp_queens import GridProblem, InputError, Piece, Problem, load, solve
from cp_queens.tasks.export import export, to_cpsat

needs_minizinc = pytest.mark.skipif(
    not shutil.which("minizinc"), reason="MiniZinc and Gecode are not installed"
)


def gecode(problem, *flags):
    done = subprocess.run(
        ["minizinc", "--solver", "gecode", *flags, "--input-from-stdin"],
        input=export(problem, format="minizinc"),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.stdout.endswith(("==========\n", "=====UNSATISFIABLE=====\n")), done.stderr
    return done.stdout


def answers(output):
    return [line for line in output.splitlines() if not line.startswith(("-----", "====="))]


def gecode_boards(problem, *flags):
    return sorted(tuple(map(int, line.split())) for line in answers(gecode(problem, *flags)))


def gecode_solutions(case):
    """Return all that Gecode finds, in the oracle's form."""
    listed = []
    for line in answers(gecode(case.problem, "-a")):
        if case.by_rows:
            pieces = [(row, column, "") for row, column in enumerate(line.split())]
        else:
            pieces = re.findall(r"(\d+),(\d+)=?(\S*)", line)
        listed.append(tuple((int(r), int(c), group or "queen") for r, c, group in pieces))
    return sorted(listed)


def exportable(seed, family):
    """Return the oracle of a random problem without Python, whose numbers fit in 32 bits."""
    case = random_oracle(seed, family).case
    rules = [rule for rule in case.rules if not case.has_large_numbers or rule.method != "require"]
    return Oracle(replace(case, rules=tuple(rules), predicate=None))


@needs_minizinc
@pytest.mark.parametrize("family", ["rows", "queens", "pieces"])
@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 20))]
)
def test_gecode_lists_what_brute_force_does(seed, family):
    oracle = exportable(seed, family)
    assert gecode_solutions(oracle.case) == oracle.solutions


@pytest.mark.slow
@needs_minizinc
@pytest.mark.parametrize("feature", ["pawn", "counter", "directed=True", "lines(", " on("])
def test_gecode_and_sat_agree_with_brute_force_on(feature):
    oracles = (exportable(seed, "pieces") for seed in range(1000, 1600))
    with_feature = (each for each in oracles if each.solutions and feature in each.case.source())
    sample = list(islice(with_feature, 6))
    assert len(sample) == 6
    for oracle in sample:
        positions = solve(oracle.case.problem, engine="sat")
        by_sat = [tuple((*s, group) for s, group in each.pieces.items()) for each in positions]
        assert sorted(by_sat) == oracle.solutions, oracle.case.source()
        assert gecode_solutions(oracle.case) == oracle.solutions, oracle.case.source()


@needs_minizinc
@pytest.mark.parametrize("colour", ["white", "black"])
def test_a_directed_piece_is_not_mirrored(colour):
    """A hook slides ahead, and leaps one back and one right. With a pawn, they cover the board."""
    ahead = -1 if colour == "white" else 1

    def covered(hooks, pawn):
        squares = {*hooks, pawn, (pawn[0] + ahead, pawn[1] - 1), (pawn[0] + ahead, pawn[1] + 1)}
        for r, c in hooks:
            squares |= {(r + ahead, c), (r + 2 * ahead, c), (r - ahead, c + 1)}
        return squares

    board = list(product(range(3), range(3)))
    expected = sorted(
        sorted([*((*hook, f"{colour}:hook") for hook in hooks), (*pawn, f"{colour}:pawn")])
        for hooks in combinations(board, 3)
        for pawn in board
        if pawn not in hooks and covered(hooks, pawn).issuperset(board)
    )
    hook = Piece("hook", rides=[(-1, 0)], leaps=[(1, 1)], directed=True)
    pieces = {(colour, hook): 3, f"{colour}:pawn": 1}
    problem = GridProblem(3, pieces=pieces, peace="none", dominate=True)
    lines = (re.findall(r"(\d),(\d)=(\S+)", line) for line in answers(gecode(problem, "-a")))
    assert expected
    assert sorted([(int(r), int(c), group) for r, c, group in line] for line in lines) == expected
    by_sat = ([(*s, g) for s, g in each.pieces.items()] for each in solve(problem, engine="sat"))
    assert sorted(by_sat) == expected


@needs_minizinc
@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        (GridProblem(4, armies=2, pieces={"pawn": 8}), 30),  # A294240
        (GridProblem(2, pieces=["counter"]), 16),
        (GridProblem(2, pieces=["counter"], dominate=True), 1),
    ],
)
def test_pawns_and_counters(problem, expected):
    assert len(answers(gecode(problem, "-a"))) == expected


@needs_minizinc
@pytest.mark.parametrize("seed", range(10))
def test_gecode_gives_an_expression_the_value_that_python_does(seed):
    text = random_expression(seed, 4, depth=3)
    values = {q: python_value(text, q, DATA) for q in brute_force(4, "rooks")}
    defined = sorted(value for value in values.values() if value is not None) or [0]
    middle = defined[len(defined) // 2]
    problem = Problem(4, variant="rooks", data=DATA).require(f"({text}) >= {middle}")
    expected = [q for q, value in values.items() if value is not None and value >= middle]
    assert gecode_boards(problem, "-a") == expected


@needs_minizinc
@pytest.mark.parametrize("variant", ["toroidal", "semi", "no-touch"])
def test_the_variants(variant):
    assert gecode_boards(Problem(7, variant=variant), "-a") == brute_force(7, variant)


@needs_minizinc
@pytest.mark.parametrize(
    "text",
    [
        "(q[0] - 3) // (q[1] - 2) == -1 or (q[0] - 3) % (q[1] - 2) == -1",
        "not (4 // q[0] == 1) and t[q[1] - 2][q[2] - 1] + q[q[3] - 5] > 2",
        "any(k // q[k % 3] == 90 for k in range(1, 99))",
        "q < q[::-1] and sorted(q[:4])[1] + q[1:].index(2) > len({x // 2 for x in q[:3]})",
        "abs(1 - 1 * " * 99 + "q[0]" + ")" * 99,
        "q[0] > 1 # constraint false; \x0c */ \u2028 \nand q[1] > 1",
    ],
    ids=lambda text: text[:20],
)
def test_corners(text):
    meaning = re.sub("#.*\n", "", text)
    expected = [q for q in brute_force(5, "rooks") if python_value(meaning, q, DATA)]
    assert 0 < len(expected) < 120
    assert gecode_boards(Problem(5, variant="rooks", data=DATA).require(text), "-a") == expected


@needs_minizinc
def test_names_cannot_become_code():
    names = ["a\nconstraint false;", "b\rconstraint false;", "/*", "d"]
    problem = Problem(4, data={"int": [0, 0, 1, 0], "é": [1, 5, 6, 7]})
    problem = problem.regions([[name] * 4 for name in names]).require("int[q[0]] and é[q[0]]")
    assert gecode_boards(problem, "-a") == [(2, 0, 3, 1)]


@needs_minizinc
@pytest.mark.parametrize(("sense", "best"), [("minimize", min), ("maximize", max)])
def test_an_objective_leaves_out_the_boards_on_which_it_is_undefined(sense, best):
    text = "(q[2] - 9) // q[0] * 10 + w[q[1]]"
    values = {q: python_value(text, q, DATA) for q in brute_force(7)}
    (board,) = gecode_boards(getattr(Problem(7, data=DATA), sense)(text))
    assert values[board] == best(value for value in values.values() if value is not None)


@needs_minizinc
def test_a_tuple_as_an_objective():
    (board,) = gecode_boards(Problem(7).maximize("(q[0] % 2, -q[1], q[2])"))
    scores = {q: (q[0] % 2, -q[1], q[2]) for q in brute_force(7)}
    assert scores[board] == max(scores.values())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_a_cpsat_model_has_a_boolean_for_each_square_and_group(seed):
    oracle = exportable(seed, "pieces")
    case = oracle.case
    names = sorted(case.sizes)
    meanings = list(product(range(case.problem.rows), range(case.problem.columns), names))
    model, booleans = to_cpsat(case.problem)
    found = set()

    class Collector(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self):
            found.add(tuple(m for m, b in zip(meanings, booleans, strict=True) if self.value(b)))

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.enumerate_all_solutions = True
    solver.solve(model, Collector())
    assert found == set(oracle.solutions)


@needs_minizinc
def test_check_reads_the_positions_that_minizinc_prints(cli):
    printed = gecode(GridProblem(4, dominate=True, allow_attacks=True, queens=2), "-a")
    assert len(answers(printed)) == DOMINATING_SETS[4]
    options = ["--dominate", "--problem", "4x4"]
    assert cli("check", "-", *options, "--allow-attacks", stdin=printed).code == 0
    assert cli("check", "-", *options, stdin=printed).code == 1


@needs_minizinc
def test_check_reads_what_minizinc_prints(cli):
    printed = gecode(Problem(6), "-a")
    assert cli("check", "-", stdin=printed).code == 0
    assert cli("check", "-", "-c", "q[0] < 4", stdin=printed).code == 1


def test_a_model_names_its_data_and_has_no_needless_helpers(cli):
    ran = cli("export", ROOT / "examples/weighted.toml", "--format", "minizinc")
    assert "% maximize sum(value[r][q[r]] for r in range(n))" in ran.out
    assert "data_value[7, q[7]]" in ran.out
    assert not re.search("floor_|part_|list_", ran.out)
    assert "Gecode" not in ran.out + ran.err


def test_numbers_beyond_gecode_are_pointed_out(cli):
    ran = cli("export", 8, "-c", "q[0] * 2**30 >= q[1]", "--format", "minizinc")
    assert "32 bits" in ran.err
    assert ran.out.startswith("% Numbers in this model can reach 7,516,192,768")


def test_a_cpsat_model_keeps_its_objective_on_request(cli):
    path = ROOT / "examples/weighted.toml"
    assert "objective {" not in cli("export", path, "--format", "cpsat").out
    ran = cli("export", path, "--format", "cpsat", "--objective")
    assert "presolve_inclusion_work_limit = 0" in ran.err
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    model.proto.parse_text_format(ran.out)
    solver.parameters.num_workers = 1
    assert solver.solve(model) == cp_model.OPTIMAL
    problem = load(path)
    values = [python_value(str(problem.objective), q, problem.data) for q in brute_force(8)]
    assert solver.objective_value == max(values)


def test_a_picture_needs_no_solution(cli, tmp_path):
    assert cli("export", 3, "--place", "0,0", "-o", tmp_path / "x.svg").code == 0
    assert ElementTree.parse(tmp_path / "x.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("problem", "options", "words"),
    [
        (Problem(8), {"format": "minizink"}, "did you mean minizinc"),
        (Problem(8), {"format": "cpsat", "objective": True}, "no objective"),
        (Problem(8), {"binary": True}, "only cpsat"),
        (Problem(8).require(max), {"format": "minizinc"}, "cannot hold max"),
    ],
)
def test_refusals(problem, options, words):
    with pytest.raises(InputError, match=words):
        export(problem, **options)
