import re
import shutil
import threading
import time
import tracemalloc
from itertools import product

import pytest
from helpers import ROOT, brute_force, listed, python, python_value
from published import QUEENS, VARIANTS
from pysat.card import CardEnc, EncType
from pysat.solvers import Solver

from cp_queens import GridProblem, InputError, Observer, Problem, compare, count, optimize, prove
from cp_queens.engines.sat import cardinality, cnf


def values_of(setting):
    """All that the engine takes, as it lists them when it refuses another."""
    with pytest.raises(InputError) as refusal:
        count(1, engine=f"sat:{setting}=?")
    return re.findall(r"\w+", str(refusal.value).partition("Choose from")[2])


ENCODINGS, SOLVERS = values_of("encoding"), values_of("solver")


@pytest.mark.parametrize(
    "rule",
    [
        "all_different(q[r] // 2 + q[r + 1] % 2 for r in range(3))",
        "not all_different([q[0] + q[1], q[2] + q[3], 6 // (q[4] - 2)])",
        "q[q[0] + q[1]] > 2 or q[0] == 5",
        "q[0] < 2 or [q[1], 4 // (q[2] - 1)][q[3] % 2] > 1",
        "(q[0] * q[1] if q[2] > q[3] else 7 // (q[4] - q[5] - 1)) > 3",
        "max(q[:3]) - min(q[3:]) == abs(q[0] - q[5])",
    ],
)
def test_every_operator_means_what_python_computes(rule):
    expected = [q for q in brute_force(6, "rooks") if python_value(rule, q)]
    assert listed(Problem(6, variant="rooks").require(rule), engine="sat") == expected


@pytest.mark.parametrize(
    "setting",
    [
        *(f"encoding={name}" for name in ENCODINGS),
        *(f"solver={name}" for name in SOLVERS),
    ],
)
def test_no_setting_loses_or_repeats_a_board(setting):
    assert listed(7, engine=f"sat:{setting}") == brute_force(7)


@pytest.mark.parametrize(("more", "expected"), [(0, 19), (1, 16), (-3, 4), (5, 0)])
def test_counts_that_differ_by_a_number(more, expected):
    """The coefficients of (1 + x + 1/x) ** 4, A027907."""
    problem = GridProblem(2, pieces=["king", "rook"], peace="none")
    rule = f"pieces('king') == pieces('rook') + {more}"
    assert count(problem.require(rule), engine="sat").value == expected


def test_it_is_compared_and_cross_checked_but_not_in_all():
    assert compare(range(1, 9), engines="sat,backtrack").agree
    checked = count(10, engine="sat", cross_check=True)
    assert (checked.value, checked.cross_check.status) == (QUEENS[10], "confirmed")
    assert "sat" not in [run.engine for run in compare(4, engines="all").runs]


def test_it_finishes_the_checkpoint_of_another_engine(tmp_path):
    path = shutil.copy(ROOT / "tests/data/checkpoints/format-1-constrained.db", tmp_path)
    problem = Problem(13, variant="toroidal", data={"w": [0]}).place(0, 0).block(1, 1)
    resumed = count(problem.require("q[1] > w[0]"), checkpoint=path, engine="sat")
    assert resumed.value == VARIANTS["toroidal"][13] // 13


def test_a_hard_search_stops():
    assert count(Problem(30, variant="toroidal"), engine="sat", time_limit=0.3).status == "timeout"
    for _ in range(500):
        if not any(thread.name == "cpqueens" for thread in threading.enumerate()):
            return
        time.sleep(0.02)
    pytest.fail("the solver is still at work")


@pytest.mark.parametrize(
    "problem",
    [
        Problem(10**6),
        Problem(30).require("sum(q[r] * q[r + 1] * 99**(r % 4) for r in range(29)) > 5"),
    ],
)
def test_a_formula_that_is_too_large_is_refused_before_it_is_built(monkeypatch, problem):
    monkeypatch.setattr(cardinality, "CardEnc", None)
    monkeypatch.setattr(cnf, "MAX_CLAUSES", 100_000)
    with pytest.raises(InputError, match="more than the limit of 100,000 clauses"):
        count(problem, engine="sat")


@pytest.mark.slow
def test_every_solver_takes_trivial_formulas():
    """In a process of its own, since maplesat crashed on a formula without clauses."""
    ran = python(
        "from cp_queens import GridProblem, Problem, count, optimize\n"
        "knights = GridProblem(2, pieces=['knight'])\n"
        "problems = knights, knights.place(0, 0), Problem(1), Problem(1).block(0, 0), Problem(2)\n"
        f"for engine in ['sat:solver=' + name for name in {SOLVERS}]:\n"
        "    most = optimize(knights, maximize='pieces()', engine=engine).objective\n"
        "    print(most, *(count(each, engine=engine).value for each in problems))"
    )
    assert "maplesat" in SOLVERS
    assert (ran.returncode, ran.stdout) == (0, "4 16 8 1 0 0\n" * len(SOLVERS))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_price_of_an_encoding_is_close_above_its_size(encoding):
    for size in (*range(3, 70), 129, 300):
        limits = {1, size // 2, size - 2} if encoding == "seqcounter" else {1}
        for most in limits:
            made = CardEnc.atmost(range(1, size + 1), most, encoding=getattr(EncType, encoding))
            price = cardinality.clauses_needed(encoding, size, most)
            assert len(made.clauses) <= price <= 1.5 * len(made.clauses) + 50


def test_the_limit_goes_by_the_encoding_that_is_used(monkeypatch):
    monkeypatch.setattr(cnf, "MAX_CLAUSES", 10_000)
    one_queen = GridProblem(15, 20, pieces={"knight": 1})
    assert count(one_queen, engine="sat:encoding=seqcounter").value == 300
    for encoding in ("pairwise", "totalizer", "sortnetwrk", "mtotalizer"):
        with pytest.raises(InputError, match="limit of 10,000 clauses"):
            count(one_queen, engine=f"sat:encoding={encoding}")


@pytest.mark.parametrize(
    ("problem", "optimum"),
    [
        (GridProblem(6, pieces=["king"]).maximize("pieces()"), 9),  # one in each 2 x 2 block
        (
            Problem(6).minimize("q[0] * q[1] + q[2]"),
            min(a * b + c for a, b, c, *_ in brute_force(6)),
        ),
    ],
)
def test_an_objective_is_refused_before_the_first_board_or_never(monkeypatch, problem, optimum):
    class Listener(Observer):
        def remark(self, text):
            found.append(text)

    outcomes = set()
    for limit in range(300, 1500, 100):
        monkeypatch.setattr(cnf, "MAX_CLAUSES", limit)
        found = []
        try:
            outcomes.add(optimize(problem, engine="sat", observer=Listener()).objective)
        except InputError:
            outcomes.add(tuple(found))
    assert outcomes == {optimum, ()}


@pytest.mark.parametrize("size", range(1, 10))
def test_a_sorting_network_forces_just_as_many_outputs_as_it_has_true_inputs(size):
    formula = cnf.Cnf(size)
    outputs = cardinality.sorted_literals(formula, range(1, size + 1))
    assert len(outputs) == size
    with Solver(bootstrap_with=formula.clauses) as solver:
        for signs in product((1, -1), repeat=size):
            inputs = [sign * variable for variable, sign in enumerate(signs, 1)]
            forced = [not solver.solve([*inputs, -output]) for output in outputs]
            assert forced == [k < signs.count(1) for k in range(size)]


@pytest.mark.slow
def test_an_objective_may_count_thousands_of_squares(tmp_path):
    counters = GridProblem(50, pieces=["counter"]).place(3, 4).place(49, 0).block(7, 7)
    assert optimize(counters, minimize="pieces()", engine="sat").objective == 2
    assert optimize(counters, maximize="pieces()", engine="sat").objective == 50 * 50 - 1
    assert prove(counters, tmp_path / "proof", minimize="pieces()").objective == 2


def test_an_objective_with_too_many_values_is_refused_in_little_memory():
    """Its 8**8 values once took 1.4 GB to refuse. A count has no use for it."""
    problem = Problem(8).minimize("q")
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="limit of 3,000,000 clauses"):
            optimize(problem, engine="sat")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 100_000_000
    assert count(problem, engine="sat").value == QUEENS[8]


def test_without_the_extra(tmp_path):
    ran = python(
        "import sys; sys.modules['pysat'] = None\n"
        "from cp_queens.cli.main import run_command as run\n"
        "print([run(each.split()) for each in ('count 6 --engine scan', 'count 6 --engine sat',"
        f" 'export 6 --format dimacs', 'prove 6 -o {tmp_path}/proof')])"
    )
    assert ran.stdout == "4\n[0, 2, 2, 2]\n"
    assert ran.stderr.count('pip install ".[sat]"') == 3
