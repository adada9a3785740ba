"""How long `check` takes on what `solve` writes, beside the time of writing it.

python benchmarks/checking.py [N] [FORMAT ...]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from measure import expect, plain, side_by_side, warm_up

SOLUTIONS = {12: 14_200, 13: 73_712, 14: 365_596, 15: 2_279_184, 16: 14_772_512}  # OEIS A000170
FORMATS = ("columns", "board", "squares", "leetcode", "json")
ROUNDS = 3


def main() -> None:
    n = int(sys.argv[1]) if len(sys.argv) > 1 else 15
    warm_up()
    print("| Format | File | `solve` | `check` | Ratio | Memory of `check` |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "boards.txt")
        for format in sys.argv[2:] or FORMATS:
            writing, checking = side_by_side(
                ROUNDS,
                partial(plain, "solve", n, "--format", format, "-o", path),
                partial(plain, "check", path),
            )
            expect(checking.answer, f"{SOLUTIONS[n]:,} valid boards.")
            print(
                f"| `{format}` | {path.stat().st_size / 1e6:,.0f} MB | {writing.whole:.1f} s "
                f"| {checking.whole:.1f} s | {checking.whole / writing.whole:.2f} "
                f"| {checking.megabytes:.0f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    main()
