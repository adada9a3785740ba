import random
import threading
import time

import numpy as np
import pytest
from helpers import listed, python
from published import AMAZON_CLASSES, CLASSES, QUEENS, ROOK_CLASSES

from cp_queens import IncompleteError, Observer, Problem, count
from cp_queens.engines.native.special import vector_counter
from cp_queens.model.lowering import lower
from cp_queens.problems.symmetry import ALL_SYMMETRIES


@pytest.mark.slow
@pytest.mark.parametrize("n", range(1, 18))
def test_counts_and_classes(n):
    assert count(n, jobs=1 + n % 3).value == QUEENS[n]
    assert count(n, unique=True).value == CLASSES[n]


def test_classes_of_other_variants():
    for variant, table in (("amazon", AMAZON_CLASSES), ("rooks", ROOK_CLASSES)):
        assert {n: count(Problem(n, variant=variant), unique=True).value for n in table} == table


@pytest.mark.slow
@pytest.mark.parametrize("n", [12, 13])
def test_the_kernel_uses_only_the_symmetry_that_a_board_has(n):
    every = listed(n)
    assert len(every) == QUEENS[n]
    chance = random.Random(n)
    for trial in range(24):
        generators = chance.sample(sorted(ALL_SYMMETRIES), 1 + trial % 2)
        blocked = {(chance.choice([0, 1, 5]), chance.randrange(n)) for _ in range(2)}
        for _ in range(4):
            blocked |= {g.square(*square, n) for g in generators for square in blocked}
        placed = [[], [], [(n // 2, n // 2)], [(0, 3), (n - 1, n - 4)]][trial % 4]
        problem = Problem(n)
        for square in blocked:
            problem = problem.block(*square)
        for square in placed:
            problem = problem.place(*square)
        expected = sum(
            all(q[r] == c for r, c in placed) and blocked.isdisjoint(enumerate(q)) for q in every
        )
        assert placed or vector_counter.applies(lower(problem))
        assert count(problem).value == expected, problem


def test_the_kernel_uses_every_bit_of_a_lane(monkeypatch):
    monkeypatch.setattr(vector_counter, "applies", lambda model: True)
    for board in listed(32, limit=3, seed=1):
        problem = Problem(32)
        for row in [r for r in range(32) if board[r] not in (0, 31)][:18]:
            problem = problem.place(row, board[row])
        assert count(problem).value == len(listed(problem, engine="cp")) > 0


def test_the_portable_kernel_gives_the_same_counts():
    """This also shows that code compiled for one CPU is not used for another."""
    count(8)
    done = python(
        "from cp_queens import count\n"
        "from cp_queens.engines.first_run import compile_first; compile_first()\n"
        "from cp_queens.engines.native.special.lanes import HAS_AVX2\n"
        "print(HAS_AVX2, [count(n).value for n in range(1, 16)])",
        NUMBA_CPU_NAME="generic",
    )
    assert done.stdout == f"False {[QUEENS[n] for n in range(1, 16)]}\n"


SIXTEEN_LANES = """
import platform
from llvmlite import binding
from cp_queens import Problem, count
from cp_queens.engines.first_run import compile_first
from cp_queens.engines.native.jit import cache

compile_first()
cache.cpu = lambda: ("", "", "+avx512f")  # which sets the width, but not what LLVM compiles for
from cp_queens.engines.native.special import vector_counter as counter

print(counter.LANES, [count(n).value for n in range(1, 14)], count(Problem(11).block(3, 4)).value)
if platform.machine() == "x86_64":
    (code,) = counter.count_boards.dispatcher.inspect_llvm().values()
    for cpu in ("skylake-avx512", "znver4"):
        machine = binding.Target.from_default_triple().create_target_machine(cpu)
        lines = machine.emit_assembly(binding.parse_assembly(code)).splitlines()
        assert sum("vpcompressd" in line and "zmm" in line for line in lines) >= 8, cpu
"""


@pytest.mark.slow
def test_sixteen_lanes_count_right_on_any_cpu_and_compile_for_avx512(tmp_path):
    done = python(SIXTEEN_LANES, NUMBA_CACHE_DIR=str(tmp_path))
    blocked = sum(q[3] != 4 for q in listed(11, engine="backtrack"))
    assert done.returncode == 0, done.stderr
    assert done.stdout == f"16 {[QUEENS[n] for n in range(1, 14)]} {blocked}\n"


@pytest.mark.slow
def test_compiling_is_announced_once_and_cached(tmp_path):
    code = "from cp_queens import count; print(count(8, time_limit=60).value)"
    runs = [python(code, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2)]
    assert [(run.stdout, run.stderr.count("Compiling")) for run in runs] == [
        ("92\n", 1),
        ("92\n", 0),
    ]


@pytest.mark.slow
def test_it_works_with_nowhere_to_cache():
    done = python(
        "from cp_queens import count; print(count(8, time_limit=60).value)",
        NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator",
        NUMBA_CACHE_DIR=f"{__file__}/not a folder",
    )
    assert (done.stdout, done.stderr.count("Compiling")) == ("92\n", 1)


def test_an_unfinished_count_has_no_value():
    result = count(23, time_limit=0.1)
    assert result.status == "timeout"
    with pytest.raises(IncompleteError):
        _ = result.value


def test_the_lower_bound_of_an_unfinished_count_is_that_of_its_finished_pieces(monkeypatch):
    finished, is_stuck = [], threading.Event()
    real_tally = vector_counter.VectorCounter.tally

    def tally(self, piece, effort):
        while len(finished) == 100:  # the next piece never ends
            is_stuck.set()
            time.sleep(0.01)
            yield 0
        yield from real_tally(self, piece, effort)
        finished.append(piece)

    class Stopper(Observer):
        reports = 0

        def progress(self, progress):
            self.reports += is_stuck.is_set()

        def should_stop(self):
            return self.reports > 1  # by when the finished pieces are all collected

    monkeypatch.setattr(vector_counter.VectorCounter, "tally", tally)
    result = count(12, jobs=1, observer=Stopper())
    boards = np.array(listed(12, engine="backtrack"))
    expected = sum(
        piece.weight * np.all([boards[:, r] == c for r, c in piece.placed], axis=0).sum()
        for piece in finished
    )
    assert result.status == "interrupted"
    assert 0 < result.lower_bound == expected < QUEENS[12]


def test_a_finished_count_acts_as_its_number():
    eight, none = count(8), count(3)
    assert (eight == 92, 92 == eight, eight == 92.0, eight == np.int64(92)) == (True,) * 4  # noqa: SIM300
    assert (eight != 92, eight == 91, eight == "92", eight == None) == (False,) * 4  # noqa: E711
    assert (int(eight), type(int(eight)), bool(eight), bool(none)) == (92, int, True, False)
    assert 91 < eight <= 92
    assert none < eight
    assert eight == count(8, engine="scan") != count(8, unique=True)
    assert len({eight, 92, count(8)}) == 1


@pytest.mark.parametrize(
    "use",
    ["int(cut)", "cut == 0", "0 != cut", "cut < 5", "cut == count(4)", "bool(cut)", "hash(cut)"],
)
def test_an_unfinished_count_never_acts_as_a_number(use):
    with pytest.raises(IncompleteError, match="lower_bound"):
        eval(use, {"cut": count(24, time_limit=0), "count": count})
