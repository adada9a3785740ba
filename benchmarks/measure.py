"""Runs whole processes and measures them. Nothing here imports the package, so that the memory
of this process does not count toward its children's."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple


class Measured(NamedTuple):
    whole: float  # seconds
    search: float
    megabytes: float
    answer: Any


def process(*command: object, **environment: str) -> Measured:
    with tempfile.TemporaryFile("w+") as out:
        started = time.perf_counter()
        child = subprocess.Popen(
            [*map(str, command)],
            stdout=out,
            stderr=subprocess.DEVNULL,
            env=os.environ | environment,
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        if os.waitstatus_to_exitcode(status) not in (0, 3):
            raise SystemExit(f"failed: {' '.join(map(str, command))}")
        out.seek(0)
        return Measured(seconds, seconds, usage.ru_maxrss / 1024, out.read().strip())


def plain(*arguments: object, **environment: str) -> Measured:
    return process(sys.executable, "-m", "cp_queens", *arguments, **environment)


def cpqueens(*arguments: object, **environment: str) -> Measured:
    """The answer is the JSON output, and the search time is the one that it reports."""
    result = plain(*arguments, "--format", "json", **environment)
    answer = json.loads(result.answer)
    return result._replace(search=answer["stats"]["seconds"], answer=answer)


def side_by_side(rounds: int, *jobs: Callable[[], Measured]) -> list[Measured]:
    """The median of each job. They take turns, so that a slow minute hits them all alike."""
    results = [[job() for job in jobs] for _ in range(rounds)]
    return [
        Measured(*(median(run[i] for run in runs) for i in range(3)), runs[0].answer)
        for runs in zip(*results, strict=True)
    ]


def expect(found: object, published: object) -> None:
    if found != published:
        raise SystemExit(f"wrong answer: {found}, not {published}")


def warm_up() -> None:
    """Compile bytecode and native code, which users wait for only once."""
    package = find_spec("cp_queens")
    assert package and package.origin
    compileall.compile_dir(Path(package.origin).parent, quiet=1)
    plain("compile")
