"""Signals that come before the program is ready, and the lazy imports that let them through."""

import ast
import os
from importlib import import_module
from pathlib import Path

import pytest
from helpers import python

import cp_queens

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


@posix
@pytest.mark.parametrize("module", ["numpy", "typer", "cp_queens.errors", "cp_queens.cli.main"])
def test_ctrl_c_during_an_import(module):
    done = python(
        "import runpy, signal, sys\n"
        "class Interrupter:\n"
        "    def find_spec(self, name, *_):\n"
        f"        if name == {module!r}:\n"
        "            signal.raise_signal(signal.SIGINT)\n"
        "sys.meta_path.insert(0, Interrupter())\n"
        "sys.argv[1:] = ['solve', '8']\n"
        "runpy.run_module('cp_queens', run_name='__main__')"
    )
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "")


@posix
def test_sigterm_does_not_wait_for_a_compilation():
    done = python(
        "import atexit, os, signal, sys, threading\n"
        "from cp_queens.__main__ import start\n"
        "from cp_queens.engines.catalog import Engine\n"
        "def compile_for_ever(*_):\n"
        "    atexit.register(print, 'waiting for the threads')\n"
        "    os.kill(os.getpid(), signal.SIGTERM)\n"
        "    threading.Event().wait()\n"
        "Engine.own_job = compile_for_ever\n"
        "sys.argv[1:] = ['count', '8']\n"
        "start()"
    )
    assert (done.returncode, done.stdout, done.stderr) == (143, "", "")


def test_the_public_names_before_their_first_use():
    done = python(
        "import sys, cp_queens\n"
        "assert set(cp_queens.__all__) <= set(dir(cp_queens))\n"
        "assert not hasattr(cp_queens, 'nothing') and 'numpy' not in sys.modules\n"
        "from cp_queens import *\n"
        "assert set(cp_queens.__all__) <= set(globals())\n"
        "print(len(solve_n_queens(1)))"
    )
    assert (done.stdout, done.stderr) == ("1\n", "")


def test_type_checkers_see_the_same_names():
    tree = ast.parse(Path(cp_queens.__file__).read_text())
    static = {
        (node.module, alias.name)
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("cp_queens")
        for alias in node.names
    }
    assert {name for _, name in static} == set(cp_queens.__all__)
    for module, name in static:
        assert getattr(cp_queens, name) is getattr(import_module(module), name)
