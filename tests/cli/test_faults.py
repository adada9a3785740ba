"""When the machine is at fault: a limit, a signal, or a name that is not what it seems."""

import asyncio
import errno
import io
import json
import os
import signal
import sys
import threading
from pathlib import Path

import pytest
from helpers import start, wait_until

from cp_queens import threads
from cp_queens.cli import output
from cp_queens.cli.main import run_command
from cp_queens.observer import Progress

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and devices")


@pytest.mark.parametrize("kind", [EOFError, RuntimeError, ImportError, asyncio.CancelledError])
def test_an_unexpected_error_is_no_verdict_and_no_ctrl_c(cli, monkeypatch, kind):
    def fail(*_, **__):
        raise kind("out of the blue")

    monkeypatch.setattr("cp_queens.cli.commands.count.count", fail)
    ran = cli("count", 8)
    assert (ran.code, ran.out, ran.err.count("\n")) == (70, "", 1)
    assert f"{kind.__name__}: out of the blue (test_faults.py, line" in ran.err


@pytest.mark.parametrize("allowed", [0, 2, 3])
@pytest.mark.parametrize("command", ["count 14", "solve 14", "solve 13 --engine cp"])
def test_threads_that_cannot_start(cli, monkeypatch, command, allowed):
    begin, permits = threading.Thread.start, [None] * allowed

    def rationed(thread):
        if not permits:
            raise RuntimeError("can't start new thread")
        permits.pop()
        begin(thread)

    earlier = set(threads.left_behind())
    monkeypatch.setattr(threading.Thread, "start", rationed)
    ran = cli(*command.split(), "--jobs", 256, "--time-limit", 60)
    assert (ran.code, ran.out) == (2, "")
    assert "fewer jobs" in ran.err
    wait_until(lambda: set(threads.left_behind()) <= earlier)


@posix
@pytest.mark.parametrize(("name", "mode"), [("/dev/stderr", "a"), ("link", "r+"), ("log", "a")])
def test_an_answer_sent_to_the_log_joins_it(file, tmp_path, name, mode):
    log = file("earlier\n", "log")
    (tmp_path / "link").symlink_to("/dev/fd/2")
    saved = os.dup(2)
    with log.open(mode) as stream:
        stream.seek(0, os.SEEK_END)
        os.dup2(stream.fileno(), 2)
        try:
            with output.destination(str(tmp_path / name)) as out:
                out.write("92\n")
            os.write(2, b"later\n")
        finally:
            os.dup2(saved, 2)
            os.close(saved)
    assert log.read_text() == "earlier\n92\nlater\n"


@posix
@pytest.mark.parametrize("under_nohup", [False, True])
def test_a_hangup_leaves_no_draft(file, tmp_path, under_nohup):
    target = file("older", "out.txt")
    previous = signal.signal(signal.SIGHUP, signal.SIG_IGN if under_nohup else signal.SIG_DFL)
    try:
        process = start("solve", 20, "--engine", "scan", "-o", target)
    finally:
        signal.signal(signal.SIGHUP, previous)
    with process:
        wait_until(lambda: len(list(tmp_path.iterdir())) == 2)
        process.send_signal(signal.SIGHUP)
        if under_nohup:
            process.terminate()
        assert process.wait() == 128 + (signal.SIGTERM if under_nohup else signal.SIGHUP)
    assert (list(tmp_path.iterdir()), target.read_text()) == ([target], "older")


@pytest.mark.parametrize(
    ("command", "name", "format", "beginning"),
    [
        ("export 4", "model.smt2", "toml", "version"),
        ("solve 4", "board.tex", "board", ".Q.."),
        ("count 4", "count.xlsx", "text", "2"),
    ],
)
def test_an_unknown_extension_is_written_and_named(cli, tmp_path, command, name, format, beginning):
    ran = cli(*command.split(), "-o", tmp_path / name)
    assert (ran.code, f"in the {format} format" in ran.err) == (0, True)
    assert (tmp_path / name).read_text().startswith(beginning)
    assert "format" not in cli(*command.split(), "-o", tmp_path / "plain.txt").err


@pytest.mark.parametrize(
    ("command", "name", "format"),
    [
        ("solve 8", "a.html", "html"),
        ("solve 8", "a.HTM", "html"),
        ("optimize 4 --minimize q[0]", "a.mzn", "minizinc"),
        ("count 4", "a.cnf", "dimacs"),
        ("export 4", "a.fen", "fen"),
        ("generate regions 5", "a.dimacs", "dimacs"),
    ],
)
def test_the_extension_of_another_commands_format_is_refused(cli, tmp_path, command, name, format):
    ran = cli(*command.split(), "-o", tmp_path / name)
    assert (ran.code, list(tmp_path.iterdir())) == (2, [])
    assert f"cannot write {format}" in ran.err


def test_a_named_format_is_written_under_any_extension(cli, tmp_path):
    assert cli("solve", 4, "--format", "board", "-o", tmp_path / "a.html").code == 0
    assert (tmp_path / "a.html").read_text().startswith(".Q..")


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


@pytest.mark.parametrize("format", ["json", "leetcode"])
def test_nothing_lands_inside_json_on_a_terminal(monkeypatch, format):
    screen = Terminal(io.BytesIO(), encoding="utf-8", write_through=True)
    write = output.Output.write

    def write_and_be_interrupted(self, content):
        write(self, content)
        self.observer.notice("A notice.")
        self.observer.progress(Progress("searching", 5.0, 1, 0.5, None))

    with monkeypatch.context() as patch:
        patch.setenv("TERM", "xterm")
        patch.setattr("cp_queens.cli.console.QUIET_SECONDS", 0)
        patch.setattr(output.Output, "write", write_and_be_interrupted)
        patch.setattr(sys, "stdout", screen)
        patch.setattr(sys, "stderr", screen)
        assert run_command(["solve", "6", "--engine", "scan", "--format", format]) == 0
    shown = screen.buffer.getvalue().decode()
    answer, end = json.JSONDecoder().raw_decode(
        shown, shown.index("[[" if format != "json" else "{")
    )
    assert len(answer["solutions"] if format == "json" else answer) == 4
    assert shown[end:].startswith("\nA notice.\nA notice.\n")


@pytest.mark.parametrize(
    ("platform", "raised"), [("win32", output.ClosedPipe), ("linux", output.InputError)]
)
def test_windows_reports_a_closed_pipe_as_an_invalid_argument(monkeypatch, platform, raised):
    class Pipe(io.BytesIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(raised):
        output.Output(Pipe(), "standard output").write("92\n")


@posix
def test_a_device_that_is_in_no_folder(cli, monkeypatch, tmp_path):
    """On Windows, NUL is in every folder, and its real path has no last part."""
    (tmp_path / "NUL").symlink_to(os.devnull)
    realpath = os.path.realpath
    monkeypatch.setattr(
        os.path, "realpath", lambda p: "/" if Path(p).name == "NUL" else realpath(p)
    )
    assert cli("count", 6, "-o", tmp_path / "NUL")[:2] == (0, "")
    assert [path.name for path in tmp_path.iterdir()] == ["NUL"]


@pytest.fixture
def disk_ignores_case(monkeypatch, tmp_path):
    stat = os.stat

    def folded(path, **options):
        if not isinstance(path, int) and Path(path).parent == tmp_path:
            twins = (p for p in tmp_path.iterdir() if p.name.lower() == Path(path).name.lower())
            path = next(twins, path)
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", folded)


@pytest.mark.parametrize("exists", [False, True])
def test_an_answer_never_replaces_its_checkpoint(cli, tmp_path, disk_ignores_case, exists):
    counting = ["count", 6, "--checkpoint", tmp_path / "a.db"]
    if exists:
        cli(*counting)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    ran = cli(*counting, "-o", tmp_path / "A.db")
    assert (ran.code, "also uses that file" in ran.err) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs a disk that tells A from a")
def test_names_that_differ_in_case_can_be_two_files(cli, tmp_path):
    assert cli("count", 6, "--checkpoint", tmp_path / "a.db", "-o", tmp_path / "A.db").code == 0
    assert (tmp_path / "A.db").read_text() == "4\n"
