import json
import os
import signal
import tracemalloc

import numpy as np
import pytest
from helpers import ENGINES, brute_force, python, start
from published import QUEENS

from cp_queens import Problem
from cp_queens.cli.console import progress_line
from cp_queens.formats.own.writers import WRITERS
from cp_queens.search.run.run import Run


def test_formats(cli):
    assert cli("solve", 4).out == ".Q..\n...Q\nQ...\n..Q.\n\n..Q.\nQ...\n...Q\n.Q..\n"
    assert cli("solve", 8, "--format", "columns").out.startswith("0 4 7 5 2 6 1 3\n")
    drawn = [["." * c + "Q" + "." * (7 - c) for c in q] for q in brute_force(8)]
    assert cli("solve", 8, "--format", "leetcode").json == drawn
    answer = cli("solve", 4, "--format", "json").json
    assert answer.pop("stats").keys() >= {"seconds", "nodes"}
    assert answer == {
        "n": 4,
        "engine": "cp",
        "status": "complete",
        "count": 2,
        "solutions": [[1, 3, 0, 2], [2, 0, 3, 1]],
    }


def test_numbers_survive_chunks_that_end_inside_a_board():
    boards = np.random.default_rng(0).integers(111, size=(5000, 111), dtype=np.int32)
    layout = Problem(111).layout
    chunks = list(WRITERS["columns"]([boards], layout, dict))
    assert not chunks[0].endswith(b"\n")
    lines = [" ".join(map(str, board)) for board in boards.tolist()]
    assert b"".join(chunks).decode().splitlines() == lines
    as_json = b"".join(WRITERS["json"]([boards], layout, lambda: {"count": 5000}))
    assert json.loads(as_json)["solutions"] == boards.tolist()


@pytest.mark.parametrize("n", [2, 3])
def test_no_solution_is_an_answer(cli, n):
    ran = cli("solve", n)
    assert (ran.code, ran.out) == (0, "")
    assert "no solution" in ran.err
    assert cli("solve", n, "--format", "leetcode").json == []


def test_solve_points_to_explain(cli):
    assert "explain" in cli("solve", 8, "--place", "0,0", "--place", "1,1").err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("solve 0", "at least 1"),
        ("solve -3", "at least 1, not -3"),
        ("solve eight", "neither a board size nor a file"),
        ("compare 10..4", "write 4..10"),
        ("compare 8 --engines cp,local", "local"),
        ("solve 8 --engine fast", "unknown engine"),
        ("solve 8 --format pdf", "unknown format"),
        ("solve 8 --limit many", "--limit"),
        ("solve 8 --limt 1", "--limit"),
        ("solve 8 -o /no/such/folder/x.txt", "cannot write"),
        ("solve 8 -o .", "folder"),
        ("count 8 -o x.svg", "cannot write svg"),
        ("count 8 --first-diagonals 2", "diags"),
        ("solve 8 --place 8,0", "off the board"),
        ("solve 20000 --limit 1 --format board", "--format columns"),
        ("solve", "PROBLEM"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, words):
    ran = cli(*arguments.split())
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert words in ran.err


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_failed_write(cli):
    assert cli("solve", 8, "-o", "/dev/full")[::2] == (
        2,
        "cpqueens: cannot write /dev/full: No space left on device\n",
    )
    with open("/dev/full", "w") as full, start("solve", 8, stdout=full) as process:
        assert "cannot write standard output" in process.stderr.read()
        assert process.wait() == 2


def test_an_output_file_is_whole_or_untouched(cli, file, tmp_path):
    target = file("older", "out.json")
    model = file("def constraints(n): return lambda q: 1 // (7 - q[0])", "model.py")
    assert cli("solve", 8, "--model", model, "-o", target).code == 2
    assert target.read_text() == "older"
    assert cli("solve", 20, "--time-limit", 0.1, "-o", target)[:2] == (3, "")
    answer = json.loads(target.read_text())
    assert (answer["status"], answer["count"]) == ("timeout", len(answer["solutions"]))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.py", "out.json"]


def test_an_answer_never_replaces_its_problem(cli, file):
    puzzle = file("n = 4")
    assert cli("solve", puzzle, "-o", puzzle).code == 2
    assert cli("export", puzzle, "--format", "cpsat", "-o", puzzle).code == 2
    assert puzzle.read_text() == "n = 4"
    model = file("def constraints(n): return []", "model.py")
    assert cli("solve", 4, "--model", model, "-o", model).code == 2


@pytest.mark.parametrize("engine", ENGINES)
def test_an_unfinished_count_prints_no_number(cli, engine):
    ran = cli("count", 24, "--engine", engine, "--time-limit", 0.1)
    assert (ran.code, ran.out) == (3, "")
    assert "partial" in ran.err


@pytest.mark.slow
@pytest.mark.parametrize("engine", [*ENGINES, "local"])
def test_ctrl_c_keeps_what_was_found(engine):
    arguments = ["--engine", engine, "--limit", 10**9, "--order", "found", "--format", "json"]
    with start("solve", 16, *arguments) as process:
        head = process.stdout.readline() + process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        answer = json.loads(head + process.stdout.read())
        assert "partial" in process.stderr.read()
        assert process.wait() == 130
    assert answer["status"] == "interrupted"
    assert answer["count"] == len(answer["solutions"]) > 0


def test_a_signal_cannot_make_a_count_miss_its_stop():
    done = python(
        "import signal\n"
        "from cp_queens import count\n"
        "signal.signal(signal.SIGALRM, lambda *_: None)\n"
        "signal.setitimer(signal.ITIMER_REAL, 0.017, 0.017)\n"
        "print(count(40, engine='counters', time_limit=0.5).status)\n"
        "signal.setitimer(signal.ITIMER_REAL, 0)"
    )
    assert done.stdout == "timeout\n"


def test_a_closed_pipe_ends_quietly(cli):
    cli("solve", 16, "--limit", 1)  # so that there is no notice of compiling
    with start("solve", 16, "--format", "columns") as process:
        assert process.stdout.readline().startswith("0 2 4 1 ")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_a_closed_pipe_does_not_turn_a_failed_check_into_a_pass(file):
    with start("check", file("0 1 2 3\n" * 5000)) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 1)


def test_a_listing_does_not_pile_up_in_memory(cli):
    cli("solve", 11)  # imports allocate too
    tracemalloc.start()
    try:
        assert f"{QUEENS[14]:,} solutions" in cli("solve", 14, "--jobs", 2, "-o", os.devnull).err
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < QUEENS[14] * 14 * 4 / 2


def test_help_has_examples_and_loads_no_solver():
    done = python(
        "import sys\n"
        "from cp_queens.cli.main import run_command\n"
        "for words in ('--help', 'solve --help', '--version'):\n"
        "    assert not run_command(words.split())\n"
        "assert not {'ortools', 'numba', 'dask', 'matplotlib'} & set(sys.modules)"
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("Examples:") == 2
    assert '"q[0] < q[7]"' in done.stdout


def test_the_time_left_ignores_work_from_earlier_runs(monkeypatch):
    monkeypatch.setattr(Run, "seconds", 10.0)
    run = Run(None, None, "counting")
    run.sampled_from, run.done = 0.5, 0.6
    assert progress_line(run.progress()).endswith("60%  about 40 s left")
