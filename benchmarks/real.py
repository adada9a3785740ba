"""Problems that people have posed, beside plain CP-SAT models: python benchmarks/real.py

Run it on an idle machine. A row is met if `auto`, with default options, searches for at most 1.5
times as long as the plain model, plus 0.5 s. A model that runs out of time is given just that time.
"""

import argparse
import csv
import os
import shlex
import sys
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from measure import Measured, cpqueens, expect, process, side_by_side

HERE = Path(__file__).resolve().parent
FACTOR, SLACK = 1.5, 0.5


def plain_model(row: dict[str, str], limit: float) -> Measured:
    script = HERE / "baselines" / "plain_models.py"
    result = process(sys.executable, script, *row["baseline"].split(), limit)
    status, answer, seconds = result.answer.split()
    if status == "OPTIMAL":
        expect(answer, row["answer"])
    return result._replace(search=float(seconds), answer=status)


def ours(row: dict[str, str], *options: object) -> Measured:
    return cpqueens(*shlex.split(row["arguments"]), *options)


def against_the_baseline(row: dict[str, str], options: argparse.Namespace) -> float:
    """Print how one row went, and return how many times as fast as its baseline it was."""
    limit = ("--time-limit", FACTOR * options.limit + SLACK)
    jobs = partial(plain_model, row, options.limit), partial(ours, row, *limit)
    base, auto = side_by_side(options.rounds, *jobs)
    is_complete = auto.answer["status"] == "complete"
    if is_complete:
        expect(auto.answer.get("objective", auto.answer["count"]), int(row["answer"]))
    verdict = "met" if is_complete and auto.search <= FACTOR * base.search + SLACK else "missed"
    over = "" if base.answer == "OPTIMAL" else "over "
    print(
        f"{verdict:6} {row['baseline']:15} {auto.search:6.2f} s on {auto.answer['engine']}, "
        f"against {over}{base.search:.2f} s",
        flush=True,
    )
    return base.search / auto.search


def at_the_time_limit(row: dict[str, str]) -> None:
    for engine in ("auto", "cp"):
        run = ours(row, "--engine", engine, "--time-limit", 15)
        print(f"After 15 s, {engine} has {run.answer['objective']} of {row['answer']}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--limit", type=float, default=60, help="seconds for a plain model")
    parser.add_argument("--only", default="", help="rows that have this text in them")
    options = parser.parse_args()
    os.chdir(HERE / "real")
    ratios = []
    with open("answers.csv") as file:
        for row in csv.DictReader(file):
            if options.only not in " ".join(row.values()):
                continue
            if row["baseline"]:
                ratios.append(against_the_baseline(row, options))
            else:
                at_the_time_limit(row)
    if ratios:
        print(f"{geometric_mean(ratios):.2f} times the speed of the plain models (geometric mean)")


if __name__ == "__main__":
    main()
