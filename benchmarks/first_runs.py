"""Whole runs with an empty cache, against another checkout: python benchmarks/first_runs.py FOLDER

Make the other with `git worktree add FOLDER COMMIT`. The two take turns on each job.
Then some small jobs, which should compile nothing, take turns with `solve 8`.
"""

import argparse
import compileall
import tempfile
from functools import partial
from pathlib import Path

from measure import Measured, cpqueens, expect, plain, side_by_side

HERE = Path(__file__).parent
JOBS = [
    ("optimize", 12, "--minimize", "sum(r * q[r] for r in range(n))"),
    ("count", 4, "--queens", 2, "-c", "queens * at(0, 0) % 3 == 2"),
    ("count", 12),
    ("solve", 11),
    ("count", 8, "-c", "sum(q[:4]) > 9"),
    ("optimize", 11, "--minimize", "sum(q[:4])"),
    ("count", 4, "--queens", 2),
]
SMALL_JOBS = [
    ("count", 8),
    ("count", 8, "-c", "sum(q[:4]) > 9"),
    ("count", 8, "-c", "q[0] < q[7]", "--cross-check"),
    ("explain", 8, "--place", "0,0", "--place", "1,2"),
    ("hint", HERE.parent / "examples" / "regions.txt"),
]


def small_run(*job: object) -> Measured:
    with tempfile.TemporaryDirectory() as cache:
        return plain(*job, NUMBA_CACHE_DIR=cache, PYTHONPATH=str(HERE.parent), PYTHONSAFEPATH="1")


def first_run(checkout: Path, *job: object) -> Measured:
    with tempfile.TemporaryDirectory() as cache:
        return cpqueens(*job, NUMBA_CACHE_DIR=cache, PYTHONPATH=str(checkout), PYTHONSAFEPATH="1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="jobs that have this text in their name")
    options = parser.parse_args()
    checkouts = options.other, HERE.parent
    for checkout in checkouts:
        compileall.compile_dir(checkout / "cp_queens", quiet=1)
    for job in JOBS:
        if options.only in (name := " ".join(map(str, job))):
            old, new = side_by_side(
                options.rounds, *(partial(first_run, c, *job) for c in checkouts)
            )
            for key in ("count", "objective"):
                expect(new.answer.get(key), old.answer.get(key))
            times = f"{old.whole:.1f} s, now {new.whole:.1f} s"
            print(f"{new.whole / old.whole:5.2f} times the time ({times}): {name}", flush=True)
    for job in SMALL_JOBS:
        if options.only in (name := " ".join(map(str, job))):
            runs = partial(small_run, "solve", 8), partial(small_run, *job)
            solve, small = side_by_side(options.rounds, *runs)
            times = f"{solve.whole:.2f} s, this {small.whole:.2f} s"
            print(f"{small.whole / solve.whole:5.2f} times solve 8 ({times}): {name}", flush=True)


if __name__ == "__main__":
    main()
