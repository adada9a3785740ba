"""A command's help lists the options that it takes, and no others, and teaches their use."""

import re
import shlex

import pytest
from helpers import ROOT

from cp_queens.cli.main import COMMANDS, PROGRAM
from cp_queens.problems.kinds import KINDS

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


def examples(cli, command):
    return re.findall(r"(?m)^  cpqueens (.*)", cli(command, "--help").out)


def test_options_stand_in_sections(cli):
    sections = dict(re.findall(r"(?ms)^(\w[\w ]*):\n(.*?)\n(?=\n|\Z)", cli("count", "--help").out))
    homes = {
        "--dominate": "The board",
        "--piece": "Pieces",
        "--constraint": "Constraints",
        "--engine": "Search",
        "--format": "Output",
    }
    for flag, section in homes.items():
        assert flag in sections[section]
    assert set(KINDS) <= set(re.findall(r"\w+", sections["Pieces"]))
    assert "docs/expressions.md" in sections["Constraints"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_fits_80_columns_and_names_pages_that_exist(cli, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "80")
    text = cli(command, "--help").out
    assert [line for line in text.splitlines() if len(line) > 80] == []
    for page in re.findall(r"docs/[\w-]+\.md", text):
        assert (ROOT / page).exists()


@pytest.mark.parametrize("command", TAKE_A_PROBLEM)
def test_the_examples_show_a_constraint_and_pieces(cli, command):
    shown = {word for example in examples(cli, command) for word in example.split()}
    assert ("-c" in shown) == ("--constraint" in listed(cli, command))
    assert ("--piece" in shown) == ("--piece" in listed(cli, command))


@pytest.mark.slow
@pytest.mark.parametrize("command", TAKE_A_PROBLEM)
def test_those_examples_run(cli, file, monkeypatch, tmp_path, command):
    monkeypatch.chdir(tmp_path)
    for words in map(shlex.split, examples(cli, command)):
        if "-c" in words or "--piece" in words:
            kings = "0,0=king 0,2=king 2,0=king 2,2=king"
            file(kings if "--piece" in words else "0 4 7 5 2 6 1 3", "boards.txt")
            sooner = ["--particles", 100] if command == "estimate" else []
            ran = cli(*words, *sooner)
            assert ran.code == 0, ran.err
