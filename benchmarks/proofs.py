"""`prove` and `check --complete` beside their baselines, as whole processes.

python benchmarks/proofs.py [ROUNDS]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from measure import cpqueens, expect, plain, process, side_by_side, warm_up

BASELINE = Path(__file__).parent / "baselines" / "plain_sat.py"


def main() -> None:
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 3
    warm_up()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        base, ours = side_by_side(
            rounds,
            partial(process, sys.executable, BASELINE, 12, folder),
            partial(cpqueens, "prove", 12, "-o", folder / "proof"),
        )
        expect((base.answer, ours.answer["count"]), ("14200", 14200))  # OEIS A000170
        print(f"prove 12: {ours.whole:.1f} s, {ours.whole / base.whole:.2f} times plain_sat.py")
        boards = folder / "boards.txt"
        for format in ("columns", "board"):
            writing, checking = side_by_side(
                rounds,
                partial(plain, "solve", 14, "--format", format, "-o", boards),
                partial(plain, "check", boards, "--complete"),
            )
            expect(checking.answer.split()[0], "365,596")
            times = f"{checking.whole:.1f} s, {checking.whole / writing.whole:.2f} times solve 14"
            print(f"check --complete on {format}: {times}")


if __name__ == "__main__":
    main()
