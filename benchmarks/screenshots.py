"""How well screenshots are read: python benchmarks/screenshots.py [--corpus FOLDER] [--count K]

The pictures are those of tests/drawn_games.py ("games") and tests/drawn_traps.py ("traps"). Each
whole board should be read, with its marks, and each one that is cut off refused. Whole commands are
timed on the corpus, so use an idle machine.
"""

import argparse
import csv
import os
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from measure import expect, plain, side_by_side, warm_up

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from drawn_games import Shot, random_shot, verdict
from drawn_traps import trapped_shot

SETS = {"games": random_shot, "traps": trapped_shot}


def real(folder: Path) -> None:
    """Time `solve` and `hint` on each real screenshot, and check the answer."""
    warm_up()
    with open(folder / "answers.csv") as file:
        for row in csv.DictReader(file):
            path = folder / row["file"]
            solve = partial(plain, "solve", path, "--format", "columns")
            solved, hinted = side_by_side(3, solve, partial(plain, "hint", path))
            expect(solved.answer, row["columns"])
            print(f"{path.name}: solve {solved.whole:.2f} s, hint {hinted.whole:.2f} s")


def drawn(draw: Callable[..., Shot], seeds: range, path: Path, *, is_cut: bool) -> int:
    """Print how the pictures were read, trap by trap, and return how many were misread."""
    tally: defaultdict[str, Counter[str]] = defaultdict(Counter)
    seconds = []
    for seed in seeds:
        shot = draw(seed, is_cut=is_cut)
        started = time.process_time()
        outcome, why = verdict(shot, path)
        seconds.append(time.process_time() - started)
        for trap in ("all", *shot.traps):
            tally[trap][outcome] += 1
        if outcome != ("refused" if is_cut else "right"):
            print(f"seed {seed} ({', '.join(shot.traps)}): {outcome}: {why}", flush=True)
    print(f"{'Cut off' if is_cut else 'Whole':20} right refused   wrong")
    for trap in ["all"] if is_cut else sorted(tally):
        print(f"{trap:18}", *(f"{tally[trap][each]:7}" for each in ("right", "refused", "wrong")))
    print(f"CPU time to read one: median {median(seconds):.2f} s, at most {max(seconds):.2f} s")
    return tally["all"]["wrong"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default=os.environ.get("CPQUEENS_CORPUS"))
    parser.add_argument("--count", type=int, default=1000, help="half as many again are cut off")
    parser.add_argument("--first", type=int, default=50_000, help="the first seed")
    parser.add_argument("--only", choices=SETS, help="one set of pictures, rather than both")
    options = parser.parse_args()
    if options.corpus:
        real(Path(options.corpus) / "screenshots")
    if not options.count:
        return
    seeds = range(options.first, options.first + options.count)
    misread = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "shot"
        for name in [options.only] if options.only else SETS:
            print(name)
            misread += drawn(SETS[name], seeds, path, is_cut=False)
            misread += drawn(SETS[name], seeds[: (len(seeds) + 1) // 2], path, is_cut=True)
    expect(misread, 0)


if __name__ == "__main__":
    main()
