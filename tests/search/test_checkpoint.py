import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from helpers import ROOT, start, wait_until
from published import CLASSES, QUEENS, VARIANTS

from cp_queens import InputError, Problem, count
from cp_queens.engines import catalog
from cp_queens.model.passes import simplified
from cp_queens.search.counting.checkpoint import Checkpoint
from cp_queens.search.counting.description import description
from cp_queens.search.counting.tallying import Counting, Workers
from cp_queens.search.query import Query
from cp_queens.search.run.run import Run

STORED = ROOT / "tests" / "data" / "checkpoints"


def query(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def finished_subproblems(path):
    return query(path, "SELECT count(count) FROM pieces")[0][0]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "count.db"


@pytest.fixture
def interrupt(monkeypatch):
    """Count with a Ctrl-C just after some subproblems have finished."""

    def count_partly(problem, path, subproblems, **options):
        finish, calls = Checkpoint.finish, iter(range(10**9))

        def finish_then_interrupt(self, subproblem, found):
            finish(self, subproblem, found)
            if next(calls) == subproblems:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Checkpoint, "finish", finish_then_interrupt)
            count(problem, checkpoint=path, **options)

    return count_partly


def test_resuming_does_only_the_rest(path, interrupt):
    interrupt(15, path, 1200, jobs=1)
    resumed = count(15, checkpoint=path, jobs=3)
    assert resumed.value == QUEENS[15]
    assert 0 < resumed.stats.nodes < 0.7 * count(15).stats.nodes
    again = count(15, checkpoint=path)
    assert (again.value, again.stats.nodes) == (QUEENS[15], 0)
    assert count(15, checkpoint=path, unique=True).value == CLASSES[15]


def test_any_engine_finishes_the_subproblems_of_another(path, interrupt):
    interrupt(12, path, 600)
    interrupt(12, path, 20, engine="cp")
    interrupt(12, path, 3, engine="counters")
    assert count(12, checkpoint=path, engine="backtrack").value == QUEENS[12]


def test_subproblems_that_run_long_are_split(path):
    problem = Problem(10)
    query = Query(simplified(problem), problem=problem)
    workers = Workers(jobs=2, scheduler=None, patience=0.02)
    counting = Counting([catalog.engine("scan")], query, workers, unique=False)
    run = Run(None, None)
    with closing(Checkpoint(path, description(problem, counts_classes=False), run)) as checkpoint:
        counting.count(checkpoint, run)
    assert counting.found == QUEENS[10]
    assert finished_subproblems(path) > 5


def test_a_huge_count_is_split_lazily(path):
    assert count(27, checkpoint=path, time_limit=0.5).status == "timeout"
    assert query(path, "SELECT count(*) FROM pieces")[0][0] < 100_000


@pytest.mark.slow
def test_kill_9(path, cli):
    with start("count", 17, "--jobs", 1, "--checkpoint", path) as process:
        wait_until(lambda: path.exists() and path.stat().st_size > 100_000)
        process.kill()
    assert cli("count", 17, "--checkpoint", path)[:2] == (0, f"{QUEENS[17]}\n")


@pytest.mark.slow
def test_two_runs_on_one_file(path):
    processes = [start("count", 17, "--checkpoint", path) for _ in range(2)]
    outputs = [process.communicate() for process in processes]
    assert [out for out, _ in outputs] == [f"{QUEENS[17]}\n"] * 2
    assert sum(" 0 placements" in err for _, err in outputs) == 1


def test_a_second_count_in_one_process_leaves_the_lock(path):
    probe = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN EXCLUSIVE')"
    with closing(Checkpoint(path, "the first", Run(None, None))):
        assert count(8, checkpoint=path, time_limit=0.1).status == "timeout"
        outsider = subprocess.run([sys.executable, "-c", probe, path], capture_output=True)
    assert b"database is locked" in outsider.stderr


@pytest.mark.parametrize("kilobytes", [8, 24, 60])
def test_a_failed_write_says_so_and_can_be_resumed(path, monkeypatch, kilobytes):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr(Checkpoint, "seconds_between_saves", 0)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1024 * kilobytes, usual[1]))
    try:
        with pytest.raises(InputError, match=r"a write .* failed .* resumes"):
            count(14, checkpoint=path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert count(14, checkpoint=path).value == QUEENS[14]


def test_a_name_that_means_something_in_an_address(tmp_path):
    for _ in range(2):
        assert count(6, checkpoint=tmp_path / "é %41 #?x=1.db").value == QUEENS[6]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda p: query(p, "UPDATE pieces SET count = count + 1 WHERE count > 0"), "damaged"),
        (lambda p: query(p, "UPDATE pieces SET weight = 'x'"), "damaged"),
        (lambda p: query(p, "DELETE FROM pieces WHERE rowid = 9"), "damaged"),
        (lambda p: query(p, "DROP TABLE job"), "no such table"),
        (lambda p: p.write_bytes(p.read_bytes()[:9000]), "damaged"),
        (lambda p: query(p, "PRAGMA user_version = 2"), "newer cpqueens"),
        (lambda p: query(p, "PRAGMA application_id = 0"), "not a cpqueens checkpoint"),
        (lambda p: p.write_text("x"), "not a cpqueens checkpoint"),
        (lambda p: p.write_text("text " * 999), "not a cpqueens checkpoint"),
        (
            lambda p: [query(p, f"PRAGMA {s}") for s in ("application_id=7", "journal_mode=WAL")],
            "not a cpqueens checkpoint",
        ),
    ],
)
def test_a_bad_file_is_refused_and_left_untouched(path, damage, words):
    count(12, checkpoint=path)
    damage(path)
    before = path.read_bytes()
    with pytest.raises(InputError, match=words):
        count(12, checkpoint=path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_another_problem_is_refused(path):
    def posed(n=6, variant="classic", w=1, text="q[0] > w"):
        return Problem(n, variant=variant, data={"w": w}).require(text)

    count(posed(), checkpoint=path)
    before = path.read_bytes()
    others = [posed(n=7), posed(variant="semi"), posed(w=2), posed(text="q[0] < w")]
    for other in [*others, posed().block(0, 0), posed().place(0, 2)]:
        with pytest.raises(InputError, match="another problem"):
            count(other, checkpoint=path)
    with pytest.raises(InputError, match="another problem"):
        count(posed(), checkpoint=path, unique=True)
    assert path.read_bytes() == before


def test_python_cannot_be_checkpointed(path):
    with pytest.raises(InputError, match="Python"):
        count(Problem(8).require(lambda q: True), checkpoint=path)
    assert not path.exists()


@pytest.mark.parametrize(
    ("name", "problem", "expected"),
    [
        ("format-1-classic.db", Problem(12), QUEENS[12]),
        (
            "format-1-constrained.db",
            # Neither rule removes a board: with a queen on 0,0 there are a thirteenth of them.
            Problem(13, variant="toroidal", data={"w": [0]})
            .place(0, 0)
            .block(1, 1)
            .require("q[1] > w[0]"),
            VARIANTS["toroidal"][13] // 13,
        ),
        (
            "format-1-regions-08aae92.db",
            Problem(13, variant="toroidal")
            .place(0, 0)
            .block(1, 1)
            .regions(["ABCDEFGHIJKLM"] * 13)
            .exclude_diagonal(0, 12, "falling")
            .require("q[1] != 0"),
            VARIANTS["toroidal"][13] // 13,
        ),
    ],
)
def test_half_finished_files_of_every_format_version_resume(path, name, problem, expected):
    shutil.copy(STORED / name, path)
    assert 0 < finished_subproblems(path) < query(path, "SELECT count(*) FROM pieces")[0][0]
    assert count(problem, checkpoint=path).value == expected


def test_a_half_finished_count_of_classes_resumes(path):
    shutil.copy(STORED / "format-1-classes-08aae92.db", path)
    assert 0 < finished_subproblems(path) < query(path, "SELECT count(*) FROM pieces")[0][0]
    problem = Problem(12).require("q[0] >= 0")
    assert count(problem, checkpoint=path, unique=True).value == CLASSES[12]
