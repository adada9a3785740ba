"""A search that is not compiled runs as plain Python at first, and only the time shows it."""

import json
import time

import numba
import pytest
from helpers import ROOT, python
from published import QUEENS

from cp_queens.engines.first_run import search_clock
from cp_queens.search.run.run import Run

SMALL_JOBS = [
    ["count", "8"],
    ["count", "8", "-c", "sum(q[:4]) > 9"],
    ["count", "8", "-c", "q[0] < q[7]", "--cross-check"],
    ["explain", "8", "--place", "0,0", "--place", "1,2"],
    ["hint", str(ROOT / "examples" / "regions.txt")],
]


def test_small_jobs_compile_nothing(tmp_path):
    done = python(
        "from cp_queens.cli.main import run_command\n"
        "from cp_queens.engines import first_run\n"
        "first_run.plain_seconds_left = 60  # so that a busy machine makes no difference\n"
        f"print([run_command(job) for job in {SMALL_JOBS}])",
        NUMBA_CACHE_DIR=str(tmp_path),
    )
    assert done.stdout.startswith("92\n92\n46\n")
    assert done.stdout.endswith("[0, 0, 0, 0, 0]\n")
    assert "Compiling" not in done.stderr
    assert not list(tmp_path.rglob("*.nbc"))


@pytest.mark.slow
def test_a_long_job_is_compiled_off_the_clock_and_only_once(tmp_path):
    code = (
        "import time\n"
        "from cp_queens import Observer, count\n"
        "class Printer(Observer):\n"
        "    def notice(self, text):\n"
        "        print(text.split()[0])\n"
        "result = count(15, observer=Printer())\n"
        "from cp_queens.engines import first_run\n"
        "paused = time.perf_counter() - first_run.search_clock.now()\n"
        "print(result.value, first_run.plain_seconds_left > 0, paused > 0.1)"
    )
    first, second = (python(code, NUMBA_CACHE_DIR=str(tmp_path)).stdout for _ in range(2))
    assert first == f"Compiling\n{QUEENS[15]} False True\n"
    assert second == f"{QUEENS[15]} True False\n"


def test_a_run_does_not_count_the_wait_for_the_compiler():
    run = Run(None, None)
    with search_clock.paused():
        before = run.seconds
        time.sleep(0.01)
        assert run.seconds == before
    time.sleep(0.01)
    assert run.seconds > before


@pytest.mark.slow
@pytest.mark.parametrize(
    "call", ["count(4, time_limit=60)", "compare(4, engines='backtrack,scan', task='count')"]
)
def test_a_run_whose_time_matters_compiles_first(call, tmp_path):
    """Even if the same process has already run that search as plain Python."""
    done = python(
        "import time\n"
        "from cp_queens import *\n"
        "from cp_queens.engines.first_run import search_clock\n"
        f"count(4); {call}\n"
        "print(time.perf_counter() - search_clock.now() < 0.1)",
        NUMBA_CACHE_DIR=str(tmp_path),
    )
    assert (done.stdout, done.stderr.count("Compiling")) == ("True\n", 1)
    assert list(tmp_path.rglob("*.nbc"))


# One job for each variant of each kernel. Boards of 8 x 8 have a square in the sign bit of a word.
WEIGHTS = "sum((r * 7 + 3) * q[r] ** 2 % 11 for r in range(n))"
ODD = "queens * at(0, 0) % 3 == 1"
JOBS = [
    "count(9)",
    "solve(Problem(8).require('q[0] < q[1]'), engine='backtrack')",
    f"optimize(9, minimize={WEIGHTS!r}, engine='backtrack')",
    "optimize(8, minimize='sum(abs(q[r] - q[r + 1]) for r in range(7))', engine='backtrack')",
    "solve(Problem(18).require('q[0] * q[1] % 7 == q[q[2]]'), limit=9, engine='backtrack')",
    "solve(GridProblem(8, queens=2), engine='backtrack')",
    "optimize(GridProblem(8, dominate=True), minimize='queens', engine='backtrack')",
    "count(GridProblem(5, queens=4).require('queens * at(0, 0) % 3 == 1'), engine='backtrack')",
    f"solve(GridProblem(5, dominate=True).require({ODD!r}), engine='backtrack')",
    "count(GridProblem(8, pieces={'king': 2, 'rook': 1}), engine='backtrack')",
    "optimize(GridProblem(6, armies=2), maximize='army', engine='backtrack')",
    "solve(300, limit=3, seed=5, engine='local')",
    "solve(Problem(60).require('sum(q[:9]) == 200'), limit=2, seed=5, engine='local')",
    "estimate(9, particles=10, seed=5)",
    "estimate(GridProblem(4, queens=3).require('queens * at(0, 0) % 3 == 0'), particles=9, seed=5)",
]

# The folder of the cache starts empty. Then it is the usual one, so that compiling only loads.
THREE_WAYS = """
import json, numba
from cp_queens import *
from cp_queens.engines import first_run

def run(job, allowance):
    first_run.plain_seconds_left = allowance
    result = eval(job[:-1] + ", jobs=1)")
    if job.startswith("solve"):
        answer = [repr(board) for board in result]
        nodes = None if "limit" in job else result.stats.nodes  # a search runs ahead of its reader
    else:
        answer = repr([getattr(result, key, None) for key in ("value", "boards", "log10")])
        nodes = None if job.startswith("estimate") else result.stats.nodes
    return [answer, nodes, getattr(result, "engine", None)], first_run.plain_seconds_left

plain = {job: run(job, 1000) for job in JOBS}
numba.config.CACHE_DIR = USUAL
for job, (output, left) in plain.items():
    changed, left_after_change = run(job, (1000 - left) / 4)
    native, untouched = run(job, 1000)
    ways = [left < 1000, left_after_change <= 0, untouched]
    print(json.dumps([job, output, changed, native, *ways]))
"""


@pytest.mark.slow
def test_plain_python_machine_code_and_a_change_between_them_give_the_same_output(cli, tmp_path):
    assert cli("compile").code == 0
    code = f"JOBS = {JOBS}\nUSUAL = {numba.config.CACHE_DIR!r}\n{THREE_WAYS}"
    done = python(code, NUMBA_CACHE_DIR=str(tmp_path))
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(lines) == len(JOBS), done.stderr
    for job, plain, changed, native, ran_plainly, did_change, untouched in lines:
        assert plain == changed == native, job
        assert (ran_plainly, did_change, untouched) == (True, True, 1000), job
