"""Counting without listing: python benchmarks/counts.py [SECTION ...]

Run it on an idle machine. `far` is run only when it is named.
"""

import argparse
import csv
import shlex
import sys
from functools import partial
from itertools import count
from pathlib import Path

from measure import Measured, cpqueens, expect, process, side_by_side

HERE = Path(__file__).parent
KNIGHTS_OF_15 = 1422902021111889804120495149240353936  # OEIS A141243


def plain_frontier(kind: str, n: int) -> Measured:
    result = process(sys.executable, HERE / "baselines" / "plain_frontier.py", kind, n)
    ways, seconds = result.answer.split()
    return result._replace(search=float(seconds), answer=int(ways))


def baseline(options: argparse.Namespace) -> None:
    for kind, n in (("king", 20), ("knight", 12)):
        jobs = partial(plain_frontier, kind, n), partial(cpqueens, "count", n, "--piece", kind)
        base, ours = side_by_side(options.rounds, *jobs)
        expect(ours.answer["count"], base.answer)
        times = f"{ours.search:.2f} s against {base.search:.2f} s"
        print(f"{kind}s, n = {n}: {times}, {base.search / ours.search:.1f} times", flush=True)


def corpus(options: argparse.Namespace) -> None:
    with open(HERE / "counting" / "answers.csv") as file:
        for row in csv.DictReader(file):
            run = cpqueens(*shlex.split(row["arguments"]))
            expect(run.answer["count"], int(row["count"]))
            cost = f"{run.search:5.2f} s, {run.megabytes:4.0f} MB on {run.answer['engine']}"
            print(f"{cost}  {row['arguments']}", flush=True)
    run = cpqueens("sample", 16, "--piece", "king", "--count", 100, "--seed", 1)
    print(f"100 samples of kings, n = 16: {run.whole:.2f} s in all, on {run.answer['engine']}")


def far(options: argparse.Namespace) -> None:
    run = cpqueens("count", 15, "--piece", "knight")
    expect(run.answer["count"], KNIGHTS_OF_15)
    print(f"knights, n = 15: {run.search:.1f} s, {run.megabytes:.0f} MB", flush=True)
    for n in count(26):
        run = cpqueens("count", n, "--piece", "king", "--time-limit", 60)
        if run.answer["status"] != "complete":
            return
        print(f"kings, n = {n}: {run.search:.1f} s, {run.megabytes:.0f} MB", flush=True)
        if run.search > 40:  # the next takes 1.7 times as long at least
            return


SECTIONS = {"baseline": baseline, "corpus": corpus, "far": far}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"unknown section {unknown.pop()}")
    for section in options.sections or ("baseline", "corpus"):
        print(f"\n== {section}", flush=True)
        SECTIONS[section](options)


if __name__ == "__main__":
    main()
