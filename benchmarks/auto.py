"""`auto` against the best engine, on a seeded family of requests: python benchmarks/auto.py

A request is met if `auto` searches for at most 3 times as long as the best engine, plus 0.5 s. So
another engine is run only for as long as it could still make `auto` miss, unless --full is given.
"""

import argparse
import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import cp_queens
from cp_queens import GridProblem, InputError, Problem

ENGINES = ("backtrack", "cp", "local", "dp")
LIMIT, FACTOR, SLACK = 10.0, 3, 0.5
QUADRATIC = "sum((i*j%7)*((q[i]*q[j])%5) for i in range(n) for j in range(i))"
WEIGHT = "sum(w[r][q[r]] for r in range(n))"
GRID_WEIGHT = "sum(w[r][c] * at(r, c) for r in range(rows) for c in range(columns))"
OBJECTIVES = [
    WEIGHT,
    QUADRATIC,
    "sum(abs(q[r] - r) for r in range(n))",
    "-sum(a * b for a, b in zip(q, q[1:]))",
    "max(abs(a - b) for a, b in zip(q, q[1:]))",
    "q[0] * q[1] - q[2]",
    "sum(q[r] > q[r + 1] for r in range(n - 1))",
]
VARIANTS = ["classic"] * 6 + ["toroidal", "amazon", "semi", "no-touch", "rooks"]


class Request(NamedTuple):
    task: str
    problem: Any

    def __str__(self) -> str:
        return f"{self.task} {self.problem!r}"


class Answer(NamedTuple):
    seconds: float
    value: object
    engine: str


TABLE = [
    Request("optimize", Problem(10, variant="rooks").minimize(QUADRATIC)),
    Request("optimize", Problem(10, variant="rooks").maximize("sum(a*b for a,b in zip(q,q[1:]))")),
    Request("first", Problem(200).require("q[0] == 5")),
    Request("first", Problem(200).require("q[0] < q[1]")),
    Request("first", GridProblem(64, 64)),
]


def most(problem: GridProblem, *rules: str) -> Request:
    return Request("optimize", problem.require(*rules).maximize("pieces()"))


def fewest_to_dominate(n: int, kind: str) -> Request:
    problem = GridProblem(n, pieces=[kind], dominate=True, allow_attacks=True)
    return Request("optimize", problem.minimize("pieces()"))


# Packings and rules about lines, on which now one engine and now the other is far ahead.
UNATTACKED = "sum(not at(r, c) and not attacked(r, c) for r, c in squares)"
ATTACKS_ONE = "all(implies(at(r, c), attackers(r, c) == 1) for r, c in squares)"
GRIDS = [
    most(GridProblem(13, pieces=["king"], variant="toroidal")),
    most(GridProblem(12, pieces=["camel"])),
    most(GridProblem(32, queens="any"), "all(not at(r, c) for r, c in squares if r + c >= n)"),
    most(GridProblem(6, queens="any", allow_attacks=True), ATTACKS_ONE),
    most(GridProblem(9, pieces=["counter"]), 'all(on(line) <= 2 for line in lines("queen"))'),
    Request("optimize", GridProblem(6, queens=6, allow_attacks=True).maximize(UNATTACKED)),
    fewest_to_dominate(11, "queen"),
    fewest_to_dominate(9, "knight"),
    fewest_to_dominate(12, "knight"),
    Request("count", GridProblem(6, pieces={"counter": 12}).require("no_three_in_line()")),
    Request("count", GridProblem(10, pieces={"KN": 25})),
    Request("first", GridProblem(10, pieces={"queen": 12, "blocker": 2})),
]


def rule(n: int, chance: random.Random) -> str:
    a, b, c = chance.sample(range(n), 3)
    return chance.choice(
        [
            f"q[{a}] == {b}",
            f"q[{a}] % 3 == 1",
            "all(q[r] != r for r in range(n))",
            f"q[{a}] < q[{b}]",
            f"q[{a}] + q[{b}] == q[{c}]",
            f"q[{a}] < q[{b}] < q[{c}] < q[{a}]",
            f"q[q[{a}]] == {b}",
            f"q[{a}] < 3 or q[{b}] > n - 4",
            f"q[{a}] * q[{b}] == {(c + 1) * 2}",
            "all(abs(a - b) > 2 for a, b in zip(q, q[1:]))",
            f"sum(q[:{n // 2}]) == {n * (n - 1) // 4 + chance.randrange(n)}",
            f"{WEIGHT} <= {40 * n}",
            "sum(r * q[r] for r in range(n)) % 7 == 3",
            "symmetric(180)",
        ]
    )


def weights(n: int, chance: random.Random) -> dict[str, Any]:
    return {"w": [[chance.randrange(100) for _ in range(n)] for _ in range(n)]}


def board(sizes: list[int], chance: random.Random, rules: list[int]) -> Problem:
    n, variant = chance.choice(sizes), chance.choice(VARIANTS)
    if variant in ("semi", "no-touch", "rooks") and max(sizes) < 17:
        n = min(n, 10)  # they have millions of boards
    texts = [rule(n, chance) for _ in range(chance.choice(rules))]
    if n > 300:  # a table for each row is beyond the limit on terms
        texts = [text for text in texts if WEIGHT not in text]
    data = weights(n, chance) if n <= 300 else None
    return Problem(n, variant=variant if n <= 100 else "classic", data=data).require(*texts)


def grid(task: str, chance: random.Random) -> GridProblem:
    n = chance.choice([8, 12, 20, 40, 64] if task == "first" else [6, 7, 8, 9])
    data = weights(n + 2, chance)
    problem = chance.choice(
        [
            GridProblem(n, data=data),
            GridProblem(n - 2, n, data=data),
            GridProblem(n, queens=n - 2, data=data),
            GridProblem(n, queens=n + 1, data=data).wall(n // 2, n // 2 - 1),
            GridProblem(n, dominate=True, queens=2 * n // 3, data=data),
            GridProblem(n, stars=1 + n // 9, data=data),
        ]
    )
    rules = ["at(0, 0) or at(1, 3)", "not at(2, 2)", "at(0, 1) * queens == at(2, 0) * queens"]
    problem = problem.require(*chance.sample(rules, chance.randrange(2)))
    return problem.minimize(GRID_WEIGHT) if task == "optimize" else problem


def family(seed: int) -> Iterator[Request]:
    chance = random.Random(seed)
    for _ in range(10):
        yield Request("list", board([6, 8, 9, 10, 11, 12], chance, [0, 1, 2]))
        yield Request("count", board([8, 10, 12, 13, 14], chance, [0, 1, 2]))
        for sizes in ([6, 10, 14, 16], [20, 30, 40], [50, 64], [80, 100, 200], [300, 500, 1000]):
            yield Request("first", board(sizes, chance, [0, 1, 1, 2, 3]))
        for sizes in ([6, 8, 9, 10], [11, 12, 14, 18, 24]):
            problem = board(sizes, chance, [0, 0, 1])
            yield Request("optimize", problem.minimize(chance.choice(OBJECTIVES)))
        yield from (Request(task, grid(task, chance)) for task in ("first", "count", "optimize"))


def answer(request: Request, engine: str, seconds: float) -> Answer | None:
    task, problem = request
    options = {"engine": engine, "time_limit": seconds}
    try:
        if task == "count":
            result = cp_queens.count(problem, **options)
            value = result.lower_bound
        elif task == "optimize":
            result = cp_queens.optimize(problem, **options)
            value = result.objective
        else:
            result = cp_queens.solve(problem, limit=1 if task == "first" else None, **options)
            boards = list(result)
            if any(cp_queens.check(each, problem) for each in boards[:3]):
                raise SystemExit(f"a wrong board from {engine}: {request}")
            value = len(boards)
    except InputError:  # it is not a request for this engine
        return None
    is_answered = result.status in ("complete", "limit")
    return Answer(result.stats.seconds, value, result.engine) if is_answered else None


def judge(request: Request, is_full: bool) -> tuple[str, str]:
    ours = answer(request, "auto", LIMIT)
    patience = LIMIT if is_full or ours is None else (ours.seconds - SLACK) / FACTOR
    best = None
    for engine in ENGINES if patience > 0 else ():
        if other := answer(request, engine, patience):
            best, patience = other, other.seconds
    if best and not ours and FACTOR * best.seconds + SLACK > LIMIT:
        ours = answer(request, "auto", FACTOR * best.seconds + SLACK)
    if ours and best and ours.value != best.value:
        raise SystemExit(f"{ours} against {best}: {request}")
    words = ", ".join(
        f"{name} {each.seconds:.2f} s on {each.engine}"
        for name, each in (("auto", ours), ("best", best))
        if each
    )
    if not ours:
        return "missed" if best else "open", words
    return "missed" if best and ours.seconds > FACTOR * best.seconds + SLACK else "met", words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--only", type=int, nargs="*", help="the numbers of some requests")
    options = parser.parse_args()
    verdicts = []
    for number, request in enumerate([*TABLE, *family(options.seed), *GRIDS]):
        if not options.only or number in options.only:
            verdict, words = judge(request, options.full)
            verdicts.append(verdict)
            print(f"{number:3} {verdict:6} {words}: {request}", flush=True)
    met, missed = verdicts.count("met"), verdicts.count("missed")
    print(f"Met {met} of {met + missed}; no engine answers {verdicts.count('open')} more.")


if __name__ == "__main__":
    main()
