"""No option is dropped in silence, and a command line that fails is told what to type."""

import re
import shlex

import pytest
from helpers import ROOT, brute_force
from ortools.sat.python import cp_model

from cp_queens import solve, to_cpsat
from cp_queens.cli.main import COMMANDS, PROGRAM

REGIONS = ROOT / "examples" / "regions.txt"


def test_a_second_objective_is_the_one_that_counts(cli):
    ran = cli(
        *[
            "optimize",
            "6",
            "--engine",
            "scan",
            "--minimize",
            "q[0]",
            "--minimize",
            "q[1]",
            "--format",
            "json",
        ]
    )
    assert ran.json["objective"] == min(q[1] for q in brute_force(6))
    assert "Only the last --minimize counts, which is 'q[1]'; to weigh several" in ran.err


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_with_one_value_gets_a_note_if_it_has_two(name, capsys):
    command = PROGRAM.commands[name]
    arguments = [
        f"{each.opts[-1]}=4" if each.opts[0][0] == "-" else "4"
        for each in command.params
        if each.required
    ]
    for option in (each for each in command.params if not each.required):
        first, last = option.opts[0], option.opts[-1]
        words = [first, last] if option.is_flag else [first, "1", f"{last}=2"]
        command.make_context(name, [*arguments, *words])
        note = capsys.readouterr().err
        if option.is_flag or (option.multiple and (last != "--input-format" or name == "check")):
            assert note == ""
        else:
            assert note.startswith(f"Only the last {last} counts, which is '2'; ")


@pytest.mark.parametrize(
    ("typed", "note"),
    [
        ("solve 8 --limit 1 --seed 7", "--seed has no effect on boards in sorted order; .* found"),
        ("solve 3 --seed 7", "--seed has no effect on boards in sorted order"),
        ("solve 6 --order found --seed 7 --engine scan", "--seed .* the scan engine; it varies"),
        ("count 6 --seed 7 --engine csp", "--seed has no effect on the csp engine"),
        ("count 6 --seed 7", "--seed has no effect on the backtrack engine"),
        ("optimize 6 --minimize q[0] --seed 7 --engine scan", "--seed .* the scan engine"),
        ("trace 4 --seed 7", "--seed has no effect on these engines; .* csp:value=random"),
        ("compare 4 --engines scan,csp --seeds 1..2", "--seeds only repeats"),
        ("trace 4 --order found", "--order has an effect only on backtrack"),
        ("count 6 --jobs 257", "--jobs has no effect beyond 256"),
        ("sample 6 --jobs 1000", "--jobs has no effect beyond 256"),
        ("solve 6 --jobs 2 --engine scan", "--jobs has no effect on the scan engine"),
        ("count 6 --jobs 2 --engine cp-plain", "--jobs has no effect on the cp-plain engine"),
        ("heatmap 6 --jobs 2 --engine csp", "--jobs has no effect on the csp engine"),
        ("optimize 6 --minimize q[0] --jobs 2", "--jobs has no effect .* cp:num_workers"),
        ("export 6 --minimize q[0] --objective", "--objective is for cpsat"),
    ],
)
def test_an_option_without_effect_gets_one_note(cli, typed, note):
    ran = cli(*typed.split())
    assert (ran.code, len(re.findall(note, ran.err))) == (0, 1)


@pytest.mark.parametrize(
    "typed",
    [
        "solve 8 --limit 1 --order found --seed 7 --engine cp",
        "count 6 --seed 7 --engine csp:value=random",
        "count 6 --jobs 1 --engine scan",
        "trace 4 --seed 7 --engines scan,csp:variable=random",
        "compare 4 --engines scan,cp --seeds 1..2",
        "solve 6 --jobs 2",
    ],
)
def test_an_option_with_an_effect_gets_none(cli, typed):
    ran = cli(*typed.split())
    assert ran.code == 0
    assert "--" not in ran.err


def test_python_hears_of_an_unused_seed_too(caplog):
    next(solve(6, engine="scan", order="found", seed=1))
    assert "--seed has no effect on the scan engine" in caplog.text


@pytest.mark.parametrize("name", ["probing", "core", "default_lp+objective_lb_search"])
def test_a_subsolver_that_does_not_look_for_boards_is_refused(cli, name):
    one_board = ["solve", 6, "--limit", 1, "--order", "found", "--engine"]
    ran = cli(*one_board, f"cp:subsolvers={name}")
    assert (ran.code, ran.out) == (2, "")
    assert "is refused: those that look for a board are" in ran.err
    assert cli(*one_board, "cp:subsolvers=default_lp").code == 0


def test_a_refusal_by_cp_sat_always_has_a_reason(cli, monkeypatch):
    monkeypatch.setattr(cp_model.CpSolver, "solve", lambda *_: cp_model.MODEL_INVALID)
    monkeypatch.setattr(cp_model.CpSolver, "solution_info", lambda _: "")
    monkeypatch.setattr(cp_model.CpSolver, "num_branches", 0)
    monkeypatch.setattr(cp_model.CpSolver, "num_conflicts", 0)
    monkeypatch.setattr(cp_model.CpSolver, "deterministic_time", 0)
    ran = cli("count", 6, "--engine", "cp")
    assert ran.code == 2
    assert "cannot take this model: it is not valid after presolve" in ran.err


def test_an_exported_model_names_all_three_settings(cli):
    page = (ROOT / "docs" / "export.md").read_text(encoding="utf-8")
    for text in (cli("export", 4, "--format", "cpsat").err, to_cpsat.__doc__, page):
        assert "presolve_inclusion_work_limit = 0" in text
        assert "auto_detect_greater_than_at_least_one_of" in text
        assert "absolute_gap_limit = 0" in text


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("count 4-10", "cpqueens count 4..10"),
        ("solve 4-10", "cpqueens compare 4..10"),
        ("count .", "cpqueens compare ."),
        ("generate 8", "generate takes KIND N, as in: cpqueens generate regions 8"),
        ("generate 8 regions", "cpqueens generate regions 8"),
        ("count", "cpqueens count 16"),
        ("8", "cpqueens solve 8"),
        ("hint 10 --block 1,9 2,9", "--block 0,1 --block 2,3"),
    ],
)
def test_what_to_type(cli, typed, advice):
    ran = cli(*typed.split())
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert advice in ran.err


def test_each_hint_can_be_pasted_until_the_puzzle_is_solved(cli):
    moves = []
    for _ in range(7 * 7):
        said = cli("hint", REGIONS, *moves).out
        if not (step := re.search(r"(?m)^Add (.*)", said)):
            break
        moves += shlex.split(step[1])
    assert said.startswith("The puzzle is solved.")
    assert moves.count("--place") == 7 < moves.count("--block")


@pytest.mark.parametrize("name", ["book.pdf", "book.PNG", "b.docx", "b.json", "b.jpg", "b.zip"])
def test_a_name_of_a_file_never_becomes_a_folder(cli, tmp_path, name):
    ran = cli("generate", "blocked", 5, "--blocked", 3, "--count", 2, "-o", tmp_path / name)
    assert (ran.code, list(tmp_path.iterdir())) == (2, [])
    assert ".svg" in ran.err


@pytest.mark.parametrize(
    ("name", "has_note"), [("book.pdf/", False), ("m0.5", False), ("set.easy", True)]
)
def test_a_folder_may_have_a_dot(cli, tmp_path, name, has_note):
    ran = cli("generate", "blocked", 5, "--blocked", 3, "--count", 2, "-o", f"{tmp_path}/{name}")
    assert (ran.code, len(list((tmp_path / name).iterdir()))) == (0, 2)
    assert ("folder's name" in ran.err) == has_note


def test_the_time_of_generate_includes_the_writing(cli, monkeypatch):
    now = [0.0]

    def slow_writer(problem):
        now[0] += 20
        return "n = 5\n"

    monkeypatch.setattr("time.perf_counter", lambda: now[0])
    monkeypatch.setattr("cp_queens.cli.commands.generate.write_toml", slow_writer)
    assert "in 20.00 s" in cli("generate", "blocked", 5, "--blocked", 3).err


@pytest.mark.parametrize("variant", ["classic", "amazon"])
def test_a_wall_is_never_attacked(cli, variant):
    problem = ["3x4", "--queens", 1, "--wall", "0,1", "--variant", variant, "--engine", "cp"]
    assert cli("count", *problem, "-c", "not attacked(0, 1)").out == f"{3 * 4 - 1}\n"
