"""Against a real scheduler and worker processes, all on loopback."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from helpers import brute_force, start, wait_until
from published import QUEENS

from cp_queens import InputError, Problem, count
from cp_queens.search.counting.cluster import WORKER_SCRIPT, ClusterPool

pytestmark = pytest.mark.slow

pytest.importorskip("distributed")


class Cluster:
    def __init__(self, folder):
        self.processes, self._folder = [], folder
        listing = folder / "scheduler.json"
        self._dask(
            "scheduler",
            "--port=0",
            "--dashboard-address=127.0.0.1:0",
            f"--scheduler-file={listing}",
        )
        wait_until(lambda: listing.exists() and listing.read_text().endswith("}"))
        self.address = json.loads(listing.read_text())["address"]

    def add_worker(self, nanny="--no-nanny"):
        return self._dask(
            "worker", self.address, "--nthreads=1", nanny, "--dashboard-address=127.0.0.1:0"
        )

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def _dask(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
        self.processes.append(
            subprocess.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL)
        )
        return self.processes[-1]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("dask"))) as cluster:
        cluster.add_worker()
        yield cluster


@pytest.fixture
def flight(monkeypatch):
    """The number of bundles in flight at each submission."""
    sizes, submit = [], ClusterPool.submit

    def recording(self, *arguments):
        submit(self, *arguments)
        sizes.append(len(self._in_flight))

    monkeypatch.setattr(ClusterPool, "submit", recording)
    return sizes


def test_constrained_problems(cluster, cli, file, tmp_path):
    rule = "sum(r * q[r] for r in range(n)) % 7 == 3"
    options = ["--scheduler", cluster.address]
    assert cli("count", 12, "-c", rule, *options, "--checkpoint", tmp_path / "c.db").out == "2090\n"
    model = file("def constraints(n): return lambda q: q[0] < 2", "model.py")
    expected = sum(q[0] < 2 for q in brute_force(8))
    assert cli("count", 8, "--model", model, *options).out == f"{expected}\n"
    assert cli("count", 8, "--unique", *options).out == "12\n"


def test_jobs_are_not_for_a_cluster(cluster, cli):
    ran = cli("count", 8, "--scheduler", cluster.address, "--jobs", 2)
    assert (ran.out, "--jobs has no effect on a cluster" in ran.err) == (f"{QUEENS[8]}\n", True)


def test_a_worker_killed_in_mid_count(cluster, flight):
    from distributed import Client

    victim = cluster.add_worker()
    with Client(cluster.address) as client:
        client.wait_for_workers(2, timeout=60)
    with ThreadPoolExecutor() as executor:
        result = executor.submit(count, 17, scheduler=cluster.address, time_limit=120)
        wait_until(lambda: len(flight) > 40)
        victim.kill()
        assert not result.done()
        assert result.result().value == QUEENS[17]
    assert max(flight) <= 5


def test_a_restart_in_mid_count(tmp_path, flight):
    from distributed import Client

    with closing(Cluster(tmp_path)) as cluster, ThreadPoolExecutor() as executor:
        cluster.add_worker(nanny="--nanny")
        result = executor.submit(count, 17, scheduler=cluster.address, time_limit=240)
        wait_until(lambda: len(flight) > 10)
        with Client(cluster.address) as client:
            assert not result.done()
            client.restart()
        assert result.result().value == QUEENS[17]


@pytest.mark.parametrize(
    ("missing", "words"),
    [
        ("cp_queens", "a worker has no cpqueens installed"),
        ("numpy", "a worker cannot import cpqueens .*numpy"),
    ],
)
def test_a_worker_that_cannot_import_the_package(cluster, monkeypatch, missing, words):
    broken = f"""
import builtins
def failing(name, *rest):
    if name.startswith("cp_queens"):
        raise ModuleNotFoundError("No module named {missing}", name="{missing}")
    return builtins.__import__(name, *rest)
__builtins__ = vars(builtins) | dict(__import__=failing)
"""
    monkeypatch.setattr("cp_queens.search.counting.cluster.WORKER_SCRIPT", broken + WORKER_SCRIPT)
    with pytest.raises(InputError, match=words):
        count(8, scheduler=cluster.address)


def test_an_error_on_a_worker_reaches_the_user(cluster):
    with pytest.raises(InputError, match="ZeroDivisionError"):
        count(Problem(8).require(lambda q: 1 // q[0]), scheduler=cluster.address)


def test_a_worker_with_another_version(cluster, monkeypatch):
    monkeypatch.setattr("cp_queens.search.counting.cluster.build", lambda: "0.0.0")
    with pytest.raises(InputError, match="same version"):
        count(8, scheduler=cluster.address)


def test_a_worker_on_another_python(cluster, monkeypatch):
    monkeypatch.setattr("cp_queens.search.counting.cluster.python_version", lambda: "3.99")
    here = f"{sys.version_info.major}.{sys.version_info.minor}"
    with pytest.raises(InputError, match=f"a worker has Python {here}, .* on Python 3.99"):
        count(8, scheduler=cluster.address)


def test_no_bytecode_is_sent_before_the_versions_are_compared(cluster, monkeypatch):
    import cloudpickle
    from distributed import Client

    sent, submit = [], Client.submit

    def recording(self, *arguments, **options):
        sent.append(cloudpickle.dumps(arguments))
        return submit(self, *arguments, **options)

    monkeypatch.setattr(Client, "submit", recording)
    assert count(8, scheduler=cluster.address).value == QUEENS[8]
    assert sent and not any(b"CodeType" in task for task in sent)


def test_an_unreachable_scheduler(cli, monkeypatch):
    monkeypatch.setattr(ClusterPool, "seconds_to_connect", 0.3)
    with socket.socket() as deaf:  # ours, and bound, but not listening
        deaf.bind(("127.0.0.1", 0))
        ran = cli("count", 8, "--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert (ran.code, ran.out) == (2, "")
    assert "cannot reach" in ran.err


def test_a_missing_extra_and_a_bad_address(cluster, cli, monkeypatch):
    assert "tcp://HOST:PORT" in cli("count", 8, "--scheduler", "nonsense").err
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert ".[cluster]" in cli("count", 8, "--scheduler", cluster.address).err


def test_a_lost_scheduler_is_one_line(cluster, tmp_path):
    """It ends the cluster, so it stands last."""
    path = tmp_path / "count.db"
    options = ["--scheduler", cluster.address, "--checkpoint", path, "--time-limit", 90]
    with start("count", 22, *options) as process:
        wait_until(lambda: path.exists() and path.stat().st_size > 20_000)
        cluster.processes[0].kill()
        out, err = process.communicate()
    assert (process.returncode, out) == (2, "")
    assert "lost the connection" in err
    assert "Traceback" not in err
