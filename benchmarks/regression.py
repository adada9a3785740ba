"""Search times of this checkout against another: python benchmarks/regression.py FOLDER

Make the other with `git worktree add FOLDER COMMIT`. The two take turns on each job.
"""

import argparse
import json
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measure import Measured, cpqueens, expect, plain, process, side_by_side

HERE = Path(__file__).parent
DRIFT = "sum(abs(q[r] - r) for r in range(n))"
JOBS = [
    ("count", 17, "--jobs", 1),
    ("count", 17, "--unique"),
    ("solve", 12),
    ("solve", 12, "--engine", "cp"),
    ("solve", 10, "--engine", "cp-plain"),
    ("solve", 64, "--limit", 1),
    ("solve", 64, "--limit", 1, "--engine", "cp"),
    ("solve", 1_000_000, "--limit", 1),
    ("heatmap", 14),
    *(
        ("count", *job, "--engine", engine)
        for job in (
            (12, "-c", "sum(r * q[r] for r in range(n)) % 7 == 3"),
            (13, "--variant", "toroidal"),
            (13, "--variant", "amazon"),
        )
        for engine in ("backtrack", "cp")
    ),
    *(("optimize", 12, "--minimize", DRIFT, "--engine", engine) for engine in ("backtrack", "cp")),
    ("solve", 30, "--limit", 1, "-c", "sum(q[:15]) == 250", "--engine", "cp"),
    ("optimize", HERE / "extended" / "weights-20.toml", "--engine", "cp"),
]


# In one process, since starting 200 would take far longer than their searches.
DECIDE_ALL = """
import json, pathlib, sys, cp_queens
paths = sorted(pathlib.Path(sys.argv[1]).glob("*.param"))
runs = [cp_queens.solve(cp_queens.load(path), limit=1, jobs=1) for path in paths]
verdicts = [len(list(run)) for run in runs]
print(json.dumps({"count": verdicts, "seconds": sum(run.stats.seconds for run in runs)}))
"""


def decide_all(folder: Path, **environment: str) -> Measured:
    result = process(sys.executable, "-c", DECIDE_ALL, folder, **environment)
    answer = json.loads(result.answer)
    return result._replace(search=answer["seconds"], answer=answer)


def compare(name: str, job: Callable[..., Measured], other: Path, rounds: int) -> None:
    runs = (partial(job, PYTHONPATH=str(each), PYTHONSAFEPATH="1") for each in (other, HERE.parent))
    old, new = side_by_side(rounds, *runs)
    for key in ("count", "objective", "satisfiable"):
        expect(new.answer.get(key), old.answer.get(key))
    times = f"{old.search:.3f} s, now {new.search:.3f} s"
    print(f"{new.search / old.search:5.2f} times the time ({times}): {name}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="jobs that have this text in their name")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("CPQUEENS_CORPUS"))
    options = parser.parse_args()
    for checkout in (options.other, HERE.parent):
        plain("compile", PYTHONPATH=str(checkout), PYTHONSAFEPATH="1")
    jobs = {" ".join(map(str, job)): partial(cpqueens, *job) for job in JOBS}
    if options.corpus:
        blocked = options.corpus / "blocked"
        hard = blocked / "blockedqueens.28.1449787798.param"
        jobs["explain a blocked instance"] = partial(cpqueens, "explain", hard)
        jobs["all the blocked instances"] = partial(decide_all, blocked)
    for name, job in jobs.items():
        if options.only in name:
            compare(name, job, options.other, options.rounds)


if __name__ == "__main__":
    main()
