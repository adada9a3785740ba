"""Compiled code is reused exactly as long as it is right, and the cache never fails a run."""

import ast
import importlib
import shutil
import sys
from pathlib import Path

import numba
import pytest
from helpers import ROOT, python

from cp_queens.engines.native.jit.cache import compiled_sources

NATIVE = "cp_queens.engines.native"
SOURCE = """
from cp_queens.engines.native.jit.compiling import compiled, inlined

@compiled
def double(x):
    return 2 * x

@compiled
def with_a_helper(x):
    return plus_one(x)

@inlined
def plus_one(x):
    return x + 1
"""


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Imports a module of kernels as a new process would, after an edit to its text."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))

    def load(old="", new=""):
        assert old in SOURCE
        (tmp_path / "near.py").write_text(SOURCE.replace(old, new))
        sys.modules.pop("near", None)
        importlib.invalidate_caches()
        return importlib.import_module("near")

    yield load
    sys.modules.pop("near", None)


@pytest.mark.slow
def test_only_an_edit_that_can_reach_native_code_compiles_it_again(tmp_path):
    package = tmp_path / "cp_queens"
    shutil.copytree(ROOT / "cp_queens", package, ignore=shutil.ignore_patterns("*.nb?"))
    code = (
        f"import sys; sys.path.insert(0, {str(tmp_path)!r})\n"
        "from cp_queens import count; assert count(6, time_limit=60).value == 4"
    )

    def compiles_after_editing(file, old="\n", new="\n\n"):
        text = (package / file).read_text(encoding="utf-8")
        assert old in text
        (package / file).write_text(text.replace(old, new, 1), encoding="utf-8")
        done = python(code, NUMBA_CACHE_DIR=str(tmp_path / "cache"))
        assert done.returncode == 0, done.stderr
        return "Compiling" in done.stderr

    assert compiles_after_editing("errors.py")  # the cache starts empty
    assert not compiles_after_editing("expressions/tree.py")
    assert not compiles_after_editing("engines/native/optimizer.py")
    assert compiles_after_editing("engines/native/special/lanes.py", "BLOCK = 256", "BLOCK = 128")


def imported_names(tree):
    """The full name of everything that a module imports with `from`, by the name that it gets."""
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    return {
        each.asname or each.name: f"{node.module}.{each.name}"
        for node in imports
        for each in node.names
    }


def is_native_code(node):
    if not isinstance(node, ast.FunctionDef):
        return False
    decorators = {ast.unparse(each) for each in node.decorator_list}
    return node.name == "propagate" or decorators & {"compiled", "inlined", "called", "pasted"}


def test_native_code_reads_nothing_that_its_digest_leaves_out():
    def module_of(file):
        return ".".join(file.relative_to(ROOT).with_suffix("").parts)

    every_file = set(Path(ROOT, *NATIVE.split(".")).rglob("*.py"))
    left_out = tuple(f"{module_of(file)}." for file in every_file - set(compiled_sources()))
    from_outside = set()
    for file in every_file:
        tree = ast.parse(file.read_text(encoding="utf-8"))
        imported = imported_names(tree)
        functions = list(filter(is_native_code, ast.walk(tree)))
        if file not in compiled_sources():
            assert not functions, file
            continue
        assert not [name for name in imported.values() if f"{name}.".startswith(left_out)], file
        statements = (statement for function in functions for statement in function.body)
        nodes = (node for statement in statements for node in ast.walk(statement))
        read = {imported.get(node.id, "") for node in nodes if isinstance(node, ast.Name)}
        from_outside |= {name for name in read if name.startswith("cp_queens")}
    assert {name for name in from_outside if not name.startswith(NATIVE)} == {
        "cp_queens.expressions.tree.Op"
    }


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
        assert (double(21), len(double.dispatcher.stats.cache_hits)) == (42, hits)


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
        "from cp_queens.engines.first_run import compile_first\n"
        "compile_first()\n"
        "print(near.double(5))",
        NUMBA_CACHE_DIR=str(tmp_path / "cache"),
        PYTHONDONTWRITEBYTECODE="1",
    )
    assert (done.stdout, "Error" in done.stderr) == ("15\n", False)
    assert fresh("2 * x", "3 * x").double(5) == 15


def test_a_numba_without_the_hook_for_helpers_still_compiles(fresh, tmp_path):
    fresh()
    done = python(
        "import sys\n"
        "from numba.core import codegen\n"
        f"sys.path.append({str(tmp_path)!r})\n"
        "del codegen.JITCodeLibrary\n"
        "import near\n"
        "from cp_queens.engines.first_run import compile_first\n"
        "compile_first()\n"
        "print(near.with_a_helper(7))",
        NUMBA_CACHE_DIR=str(tmp_path / "cache"),
    )
    assert done.stdout == "8\n"
    assert list(tmp_path.rglob("*.nbc"))


@pytest.mark.slow
def test_the_notice_comes_once_and_says_how_long(tmp_path):
    code = "from cp_queens import *; count(8, time_limit=60); list(solve(99, limit=1))"
    done = python(code, NUMBA_CACHE_DIR=str(tmp_path))
    assert len(list(tmp_path.rglob("*.nbc"))) >= 2
    assert (done.stderr.count("Compiling"), done.stderr.count("half a minute")) == (1, 1)


@pytest.mark.slow
@pytest.mark.parametrize("cost", ["q[0]", "sum(q[:3])", "q[0] * q[1] + q[2]", "q[0] * q[1] * q[2]"])
def test_an_optimum_and_its_ties_need_one_kernel_with_rules(cost):
    done = python(
        "from cp_queens import optimize\n"
        "from cp_queens.engines.native.rows.kernel import search\n"
        f"optimize(9, minimize={cost!r}, engine='backtrack', all=True, time_limit=60)\n"
        "print(sum(str(types[1]) != 'none' for types in search.dispatcher.signatures))"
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
