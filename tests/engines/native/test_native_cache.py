"""Compiled code is reused exactly as long as it is right, and the cache never fails a run."""

import importlib
import sys

import numba
import pytest
from helpers import python

from cp_queens.engines.native.jit.cache import fingerprint

SOURCES = {
    "far": """
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from cp_queens.engines.native.jit.words import _on_a_word
from cp_queens.engines.native.jit.compiling import inlined

SCALE, OFFSET, UNUSED = 10, 3, 5
TABLE = np.array([100, 200])
bits = _on_a_word(lambda builder, word: builder.ctpop(word))

class Op(IntEnum):
    ADD = 4

class Pair(NamedTuple):
    low: int
    high: int

@inlined
def scaled(x, extra=0):
    return SCALE * x + TABLE[1] + extra  # a comment

def unrelated():
    return "old"
""",
    "near": """
import far
from far import Op, bits
from cp_queens.engines.native.jit.compiling import compiled
from cp_queens.engines.native.jit.compiling import inlined

@compiled
def kernel(pair):
    return later(pair.low) + far.OFFSET + bits(pair.high) + Op.ADD.value

@inlined
def later(x):
    return far.scaled(x)

@compiled
def double(x):
    return 2 * x
""",
}


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Imports the two modules as a new process would, after an edit to their text."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))

    def load(old="", new=""):
        assert any(old in source for source in SOURCES.values())
        for name, source in SOURCES.items():
            (tmp_path / f"{name}.py").write_text(source.replace(old, new))
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        return importlib.import_module("near")

    yield load
    for name in SOURCES:
        sys.modules.pop(name, None)


def run(module):
    """The kernel's value, and whether it came from the cache."""
    return module.kernel(module.far.Pair(1, 7)), bool(module.kernel.stats.cache_hits)


def test_an_edit_counts_only_if_it_is_compiled(fresh):
    assert run(fresh()) == (10 + 200 + 3 + 3 + 4, False)
    assert run(fresh('"old"', '"new"')) == (220, True)
    assert run(fresh("= 10,", "= 20,")) == (230, False)
    assert run(fresh("low: int\n    high", "high: int\n    low")) == (70 + 200 + 3 + 1 + 4, False)


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("later(pair.low) +", "later(pair.low) -", True),
        ("SCALE * x", "SCALE + x", True),
        ("10, 3, 5", "10, 4, 5", True),
        ("100, 200", "100, 201", True),
        ("extra=0", "extra=1", True),
        ("ADD = 4", "ADD = 5", True),
        ("builder.ctpop(word)", "builder.neg(word)", True),
        ("10, 3, 5", "10, 3, 6", False),
        ("a comment", "another", False),
        ("@inlined", "\n\n@inlined", False),
        ("2 * x", "3 * x", False),
    ],
)
def test_the_fingerprint_follows_what_is_reached(fresh, old, new, matters):
    assert (fingerprint(fresh().kernel) != fingerprint(fresh(old, new).kernel)) == matters


def test_the_fingerprint_has_the_layout_of_a_tuple_inside_an_argument(fresh):
    modules = fresh(), fresh(), fresh("low: int\n    high", "high: int\n    low")
    first, same, swapped = (fingerprint(numba.typeof((1.0, m.far.Pair(1, 2)))) for m in modules)
    assert first == same != swapped


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        (".nbi", lambda content: b""),
        (".nbi", lambda content: content[:-9]),
        (".nbc", lambda content: b""),
        (".nbc", lambda content: content[:-9]),
        (".nbc", flip_a_bit),
    ],
)
def test_a_damaged_file_is_compiled_again_and_mended(fresh, tmp_path, suffix, damage):
    fresh().double(1)
    (file,) = tmp_path.rglob(f"*{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    for hits in (0, 1):
        double = fresh().double
        assert (double(21), len(double.stats.cache_hits)) == (42, hits)


def test_old_code_does_not_pile_up(fresh, tmp_path):
    fresh().double(1)
    current = set(tmp_path.rglob("*.nb?"))
    folder = min(current).parent
    for name in ("kernel.search_0123456789ab-58.py311.1.nbc", "cpqueens-0.0.1-a.b-c.nbi", "a.pyc"):
        (folder / name).touch()
    assert fresh("2 * x", "3 * x").double(5) == 15
    assert set(folder.iterdir()) == {*current, folder / "a.pyc"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_leaves_no_stale_code_in_use(fresh, tmp_path):
    fresh().double(1)
    fresh("2 * x", "3 * x")
    done = python(
        "import resource, sys\n"
        f"sys.path.append({str(tmp_path)!r})\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024))\n"
        "import near\n"
        "print(near.double(5))",
        NUMBA_CACHE_DIR=str(tmp_path / "cache"),
        PYTHONDONTWRITEBYTECODE="1",
    )
    assert (done.stdout, done.stderr) == ("15\n", "")
    assert fresh("2 * x", "3 * x").double(5) == 15


@pytest.mark.parametrize(
    "missing",
    [
        "del caching.CompileResultCacheImpl",
        "del codegen.JITCodeLibrary",
    ],
)
def test_a_numba_without_our_private_hooks_still_compiles(missing, fresh, tmp_path):
    fresh()
    done = python(
        "import sys\n"
        "from numba.core import caching, codegen\n"
        f"sys.path.append({str(tmp_path)!r})\n"
        f"{missing}\n"
        "import near\n"
        "print(near.kernel(near.far.Pair(1, 7)))",
        NUMBA_CACHE_DIR=str(tmp_path / "cache"),
    )
    assert (done.stdout, done.stderr) == ("220\n", "")
    assert list(tmp_path.rglob("*.nbc"))


def test_the_notice_comes_once_and_says_how_long(tmp_path):
    code = "from cp_queens import *; count(8); list(solve(99, limit=1))"
    done = python(code, NUMBA_CACHE_DIR=str(tmp_path))
    assert len(list(tmp_path.rglob("*.nbc"))) >= 2
    assert (done.stderr.count("Compiling"), done.stderr.count("half a minute")) == (1, 1)


@pytest.mark.slow
@pytest.mark.parametrize("cost", ["q[0]", "sum(q[:3])", "q[0] * q[1] + q[2]", "q[0] * q[1] * q[2]"])
def test_an_optimum_and_its_ties_need_one_kernel_with_rules(cost):
    done = python(
        "from cp_queens import optimize\n"
        "from cp_queens.engines.native.rows.kernel import search\n"
        f"optimize(9, minimize={cost!r}, engine='backtrack', all=True)\n"
        "print(sum(str(types[1]) != 'none' for types in search.signatures))"
    )
    assert done.stdout == "1\n"


COMMANDS = [
    "count 9 --unique",
    "count 9 --variant amazon --cross-check",
    "solve 20 --limit 1 -c q[0]<q[1]",
    "solve 200 --limit 1",
    "solve 200 --limit 1 -c q[0]<q[1] --engine local",
    "count 8 --unique -c sum(q[:6])>19",
    "optimize 11 --minimize sum(q[:4]) --engine backtrack",
    "optimize 9 --minimize q[0]*q[1]+q[2] --engine backtrack",
    "optimize 9 --minimize q[0]*q[1]*q[2] --engine backtrack",
    "optimize 5 --dominate --minimize queens --engine backtrack",
    "count 4 --queens 2",
    "count 4 --queens 2 -c queens*at(0,0)%3==2",
    "count 4 --dominate -c at(0,0)!=at(1,2)",
    "explain 6 --place 0,0 -c q[1]<q[2]",
    "count 5 --piece king=2 --piece queen=1 --piece knight=1",
    "optimize 5 --armies 2 --maximize army",
    "heatmap 8",
    "sample 15 --count 99",
    "sample 4x5 --queens 3 -c at(0,0)!=at(1,2)",
    "estimate 9 -c sum(q[:6])>19",
    "generate regions 6 --seed 1",
]


def test_no_command_compiles_after_compile(cli):
    """The other process may use only what `compile` loaded, however full the cache is."""
    assert cli("compile").code == 0
    done = python(
        "from cp_queens.cli.main import run_command\n"
        "from cp_queens.engines.native.jit.cache import NativeCache\n"
        "run_command(['compile'])\n"
        "NativeCache.load_overload = None\n"
        f"print([run_command(line.split()) for line in {COMMANDS}])"
    )
    assert "Compiling" not in done.stderr
    assert done.stdout.endswith(f"{[0] * len(COMMANDS)}\n"), done.stderr
