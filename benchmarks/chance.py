"""`estimate`, `sample` and the local searches, as whole processes.

python benchmarks/chance.py
"""

import json
import os
import sys
from pathlib import Path

from measure import plain, process, warm_up

BASELINE = Path(__file__).parent / "baselines" / "knuth_probes.py"
QUEENS_27 = 234_907_967_154_122_528  # OEIS A000170


def main() -> None:
    warm_up()
    for n in (27, 100):
        job = ("estimate", n, "--seed", 1, "--format", "json")
        threads, alone = plain(*job), plain(*job, "--jobs", 1)
        found = json.loads(alone.answer)
        margin = 10 ** (found["log10_interval"][1] - found["log10"]) - 1
        probes = 1.96 * float(process(sys.executable, BASELINE, n, alone.whole).answer)
        print(
            f"estimate {n}: ±{margin:.1%} in {threads.whole:.1f} s, or {alone.whole:.1f} s on one "
            f"thread, in which Knuth's probes reach ±{probes:.1%}"
        )
        if n == 27:
            print(f"  it is off by {10 ** found['log10'] / QUEENS_27 - 1:+.1%}")
    drawn = plain("sample", 16, "--count", 100, "--seed", 1)
    listed = plain("solve", 16, "--order", "found", "--format", "columns", "-o", os.devnull)
    ratio = drawn.whole / listed.whole
    print(f"sample 16 --count 100: {drawn.whole:.1f} s, {ratio:.2f} times solve 16")
    engines = ("--engines", "climb,climb:sideways=100")
    compared = plain("compare", 8, *engines, "--task", "first", "--seeds", "1..2000")
    print(f"{compared.answer}\nin {compared.whole:.1f} s")


if __name__ == "__main__":
    main()
