"""Brute force that shares no code with the package, and ways to run it as a process."""

import os
import subprocess
import sys
import time
from functools import cache
from itertools import combinations, permutations, product
from pathlib import Path

from cp_queens import solve
from cp_queens.engines import catalog
from cp_queens.problems.pieces import VARIANTS

ROOT = Path(__file__).parent.parent
ENGINES = catalog.complete_engines()
SORTING_ENGINES = [name for name in ENGINES if name != "sat"]  # it has an order of its own
COMMAND = [sys.executable, "-m", "cp_queens"]

# Whether two queens attack each other, when one is `down` rows below and `across` columns right.
ATTACKS = {
    "classic": lambda down, across, n: down == abs(across),
    "toroidal": lambda down, across, n: (down + across) % n == 0 or (down - across) % n == 0,
    "amazon": lambda down, across, n: down == abs(across) or down * abs(across) == 2,
    "nightrider": lambda down, across, n: abs(across) in (down, 2 * down, down / 2),
    "semi": lambda down, across, n: down + across == 0,
    "no-touch": lambda down, across, n: down == abs(across) == 1,
    "rooks": lambda down, across, n: False,
}


@cache
def brute_force(n, variant="classic"):
    if variant not in ATTACKS:  # a new variant is tested before it has a line there
        return walked_solutions(n, VARIANTS[variant])
    return _without_attacks(n, ATTACKS[variant])


def walked_solutions(n, variant):
    """From the rides and leaps that a variant lists."""

    def attacks(down, across, n):
        apart = [(a * across - b * down, wraps) for _, a, b, wraps, _ in variant.rides]
        leaps = [(rows, columns) for _, rows, columns, _ in variant.leaps]
        return (down, abs(across)) in leaps or any(
            not (k % n if wraps else k) for k, wraps in apart
        )

    return _without_attacks(n, attacks)


def _without_attacks(n, attacks):
    pairs = list(combinations(range(n), 2))
    return [
        q
        for q in permutations(range(n))
        if not any(attacks(b - a, q[b] - q[a], n) for a, b in pairs)
    ]


def python_value(text, columns, data=None):
    """What Python itself makes of an expression; None if it raises."""
    q = list(columns)
    names = {
        "q": q,
        "n": len(q),
        "at": lambda r, c: (r, c) in enumerate(q),
        "on": lambda squares: len(set(squares).intersection(enumerate(q))),
        "column": lambda c: [(r, c) for r in range(len(q)) if 0 <= c < len(q)],
        "all_different": lambda values: len(items := list(values)) == len(set(items)),
        **{"combinations": combinations, "permutations": permutations, "product": product},
        **(data or {}),
    }
    try:
        return int(eval(_compiled(text), names))
    except (ZeroDivisionError, IndexError, ValueError):
        return None


@cache
def _compiled(text):
    return compile(text, "<expression>", "eval")


def classes(solutions):
    """The smallest solution of each class under rotation and reflection."""
    known = set(solutions)

    def images(q):
        for _ in range(4):
            q = tuple(len(q) - 1 - q.index(row) for row in range(len(q)))
            yield from (q, q[::-1])

    return [q for q in solutions if q == min(image for image in images(q) if image in known)]


def listed(problem, **options):
    solutions = solve(problem, **options)
    boards = [board.columns for board in solutions]
    assert solutions.status == ("limit" if len(boards) == options.get("limit") else "complete")
    return boards


def is_classic_solution(q):
    n = len(q)
    diagonals = ({c + r for r, c in enumerate(q)}, {c - r for r, c in enumerate(q)})
    return set(q) == set(range(n)) and all(len(keys) == n for keys in diagonals)


def is_connected(squares):
    reached = [min(squares)]
    for r, c in reached:
        beside = {(r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)}
        reached += beside.intersection(squares).difference(reached)
    return len(reached) == len(squares)


def start(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **options)


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code],
        capture_output=True,
        text=True,
        timeout=120,
        env=os.environ | environment,
    )


def wait_until(condition, seconds=90):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
