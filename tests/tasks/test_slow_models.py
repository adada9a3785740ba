"""A task that is stopped while its model is made ends as it does when stopped in its search."""

import threading

import pytest

from cp_queens import (
    Observer,
    Problem,
    compare,
    count,
    estimate,
    explain,
    heatmap,
    optimize,
    sample,
    solve,
)
from cp_queens.problems.rules import NoQueenOn


class EndlessRule(NoQueenOn):
    """Only the thread that states the problem gets its squares before the test is over."""

    test_is_over = threading.Event()

    def squares(self, layout):
        if threading.current_thread() is not threading.main_thread():
            self.test_is_over.wait(5)
        return []

    def holds(self, columns):
        return True


@pytest.fixture
def problem():
    EndlessRule.test_is_over.clear()
    yield Problem(6).require(EndlessRule()).minimize("q[0]")
    EndlessRule.test_is_over.set()


class Impatient(Observer):
    def should_stop(self):
        return True


@pytest.mark.parametrize("task", [solve, count, optimize, heatmap, sample, estimate, explain])
def test_a_time_limit_ends_it(problem, task):
    result = task(problem, time_limit=0.01)
    assert result.status == result.json_keys()["status"] == "timeout"
    assert result.stats.seconds >= 0.3  # its grace, which was on the clock
    assert "the time limit ran out" in " ".join(result.summary_lines())


@pytest.mark.parametrize(
    ("task", "engine", "second"),
    [(solve, "auto", "auto"), (count, "cp", "backtrack"), (optimize, "backtrack", "cp")],
)
def test_ctrl_c_ends_it_and_its_cross_check(problem, task, engine, second):
    result = task(problem, engine=engine, cross_check=True, observer=Impatient())
    assert (result.status, result.engine) == ("interrupted", engine)
    assert (result.cross_check.status, result.cross_check.engine) == ("not_run", second)


def test_no_board_comes_of_it(problem):
    assert list(solve(problem, time_limit=0)) == []


def test_a_comparison_goes_on_to_its_next_problem(problem):
    result = compare({"slow": problem, "next": problem}, engines="scan", time_limit=0.01)
    assert [run.status for run in result.runs] == ["timeout", "timeout"]
    assert [run.answered_by for run in result.runs] == [None, None]
    assert result.agree is None


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["solve --limit 1", "prove -o proof", "check board.txt --complete --problem"]
)
def test_many_pieces_from_the_command_line(cli, file, monkeypatch, tmp_path, command):
    monkeypatch.chdir(tmp_path)
    file("0,0=queen", "board.txt")
    problem = "16 --piece queen=17 --piece blocker=1 --dominate --time-limit 0 --format json"
    ran = cli(*command.split(), *problem.split())
    assert ran.json["status"] == "timeout"
