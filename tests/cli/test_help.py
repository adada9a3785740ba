"""A command's help lists the options that it takes, and no others."""

import re

import pytest
from helpers import ROOT

from cp_queens.cli.main import COMMANDS, PROGRAM

FAMILY = "letting n = 4\nletting numdiags = 1\nletting diags = [[0, 0]]\n"
SHARED = {  # a problem that each shared option suits, and its value
    "--variant": ("4", "rooks"),
    "--queens": ("4", "2"),
    "--wall": ("4", "0,0"),
    "--dominate": ("4",),
    "--allow-attacks": ("2",),
    "--stars": ("8", "2"),
    "--piece": ("3", "king=2"),
    "--armies": ("3", "2"),
    "--peace": ("4", "alike"),
    "--line-of-sight": ("4",),
    "--place": ("4", "0,1"),
    "--block": ("4", "0,1"),
    "--constraint": ("4", "q[0] < q[1]"),
    "--model": ("4", "model.py"),
    "--input-format": (ROOT / "examples" / "position.txt", "grid"),
    "--level": (ROOT / "examples" / "position.txt", "1"),
    "--first-diagonals": ("family.param", "1"),
}
BEFORE_THE_PROBLEM = {
    "optimize": ["--minimize", "at(0, 0)"],
    "check": ["board.txt", "--problem"],
    "prove": ["-o", "proof"],
}
BOARDS = {"--piece": "0,0=king", "--armies": "0,0=white:queen"}  # for check
TAKE_A_PROBLEM = [name for name in COMMANDS if name not in ("generate", "compile")]
QUICK = ("hint", "trace", "export")


def listed(cli, command):
    return set(re.findall(r"(?m)^  (?:-\w, )?(--[a-z-]+)", cli(command, "--help").out))


@pytest.mark.parametrize("command", COMMANDS)
def test_help_lists_all_of_a_commands_own_options(cli, command):
    parameters = PROGRAM.commands[command].params
    flags = {flag for each in parameters for flag in each.opts if flag.startswith("--")}
    assert flags - SHARED.keys() <= listed(cli, command) <= flags | {"--help"}
    assert command not in TAKE_A_PROBLEM or SHARED.keys() <= flags


@pytest.mark.parametrize(
    "command",
    [
        name if name in QUICK else pytest.param(name, marks=pytest.mark.slow)
        for name in TAKE_A_PROBLEM
    ],
)
def test_help_lists_a_shared_option_just_if_it_is_taken(cli, file, monkeypatch, tmp_path, command):
    monkeypatch.chdir(tmp_path)
    file("def constraints(n): return 'q[0] < q[1]'", "model.py")
    file(FAMILY, "family.param")
    taken = set()
    for flag, (problem, *value) in SHARED.items():
        file(BOARDS.get(flag, "0,0 1,1"), "board.txt")
        ran = cli(command, *BEFORE_THE_PROBLEM.get(command, []), problem, flag, *value)
        if ran.code == 2:
            assert "one queen in each row" in ran.err, flag
        else:
            assert ran.code in (0, 1, 3), ran.err
            taken.add(flag)
    assert listed(cli, command) & SHARED.keys() == taken
