import pickle
import random
import sys
from functools import reduce
from operator import or_

import numpy as np
import pytest
from differential.generator import random_expression
from differential.grammar import DATA
from helpers import ENGINES, brute_force, listed, python_value

from cp_queens import InputError, Problem, all_different, at, check, count, implies, q
from cp_queens.checker.values import Evaluator


def python_solutions(text, n=8):
    return [board for board in brute_force(n) if python_value(text, board, DATA)]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(150))
def test_an_expression_means_what_python_computes(seed):
    text = random_expression(seed, 4, depth=3)
    boards = brute_force(4, "rooks")
    values = [python_value(text, board, DATA) for board in boards]
    # Cutting at the median tests the value itself, where mere truth would hide most mistakes.
    defined = sorted(value for value in values if value is not None) or [0]
    middle = defined[len(defined) // 2]
    problem = Problem(4, variant="rooks", data=DATA).require(f"({text}) >= {middle}")
    formula = problem.require(text).constraints[-1]
    assert [formula.value(board) for board in boards] == values
    numbers, is_defined = Evaluator(formula.tree)(np.array(boards))
    assert np.where(is_defined, numbers, None).tolist() == values
    expected = [
        b for b, value in zip(boards, values, strict=True) if value is not None and value >= middle
    ]
    for engine in ("cp", "cp-plain", "backtrack"):
        assert listed(problem, engine=engine) == expected, engine


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "q[-1] > q[q[0] - 8]",
        "q[0] % (q[1] - 4) == -1",
        "(q[0] - 5) // (q[1] - 4) == -1",
        "(q[0] or 5) + (q[1] and 2) == 7",
        "any(8 // x == 8 for x in q)",
        "any([8 // x == 8 for x in q])",
        "[q[0], 1 // q[1]][0] > 2",
        "min(x for x in q[:2] if x > 4) < 7",
        "all(r == n - 1 or abs(q[r] - q[r + 1]) < 6 for r in range(n))",
        "all(abs(q[r] - q[r + 1]) < 6 for r in range(n) if 1 // (q[0] - 1) < 1 and r < 7)",
        "(q[8] if n > 8 else q[7]) > 3",
        "q[0] in {1, 2} and q[:2] != [1, 3]",
        "sum(i * x for i, x in enumerate(q, 1)) % 3",
        "q[0] + \n q[1] > 7  # a comment",
        "q[0] * 2**55 // 2**54 == 4",
        "(q[0] % 2) ** 1000001",
        "1 // 0 == 0",
        "(q[0] * 10**9) % (10**9 + 7) > 5",
    ],
)
def test_corners_of_python(text):
    expected = python_solutions(f"({text}\n)")
    for engine in ENGINES:
        assert listed(Problem(8).require(text), engine=engine) == expected, engine


def test_implies_short_circuits():
    problem = Problem(8).require(
        "all(implies(r < 7, implies(q[r], 14 // q[r] != q[r + 1])) for r in range(n))"
    )
    expected = python_solutions("all(not q[r] or 14 // q[r] != q[r + 1] for r in range(7))")
    assert listed(problem) == expected


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["cp", "backtrack"])
def test_a_sum_of_5000_terms(engine):
    chance = random.Random(1)
    terms = [(chance.choice([1, -1]), chance.randrange(8)) for _ in range(5000)]
    text = "".join(f" {'+' if sign > 0 else '-'} q[{row}] * 2" for sign, row in terms)
    expected = [b for b in brute_force(8) if sum(sign * b[row] for sign, row in terms) > 0]
    assert 0 < len(expected) < 92
    problem = Problem(8).require(f"max({text}, -1) > 0")
    assert listed(pickle.loads(pickle.dumps(problem)), engine=engine) == expected
    built = Problem(8).require(sum(sign * q[row] for sign, row in terms) > 0)
    assert listed(built, engine=engine) == expected


@pytest.mark.parametrize("opener", ["abs(1 - 1 * ", "sum(x or 1 for x in [0]) * max(0, "])
def test_a_hundred_brackets(monkeypatch, opener):
    monkeypatch.delattr(sys, "setrecursionlimit")
    text = opener * 98 + "q[0]" + ")" * 98
    assert listed(Problem(8).require(text)) == python_solutions(text)


def test_a_hundred_loops_within_loops():
    text = "sum(" * 98 + "q[0]" + " for x in [0])" * 98
    assert listed(Problem(8).require(text)) == [board for board in brute_force(8) if board[0]]


@pytest.mark.slow
def test_operators_are_not_held_to_the_limits_of_text():
    n, weight = 80, lambda r, c: (7 * r + c * c) % 1000
    total = sum(weight(r, c) * at(r, c) for r in range(n) for c in range(n))
    board = listed(n, limit=1)[0]
    wanted = sum(weight(r, c) for r, c in enumerate(board))
    assert len(str(total)) > 100_000
    problem = pickle.loads(pickle.dumps(Problem(n).require(total == wanted)))
    assert check(board, problem) == []
    assert len(check(board[::-1], problem)) == 1
    deep = reduce(lambda inner, _: abs(7 - inner), range(2001), q[0])
    many = reduce(or_, (q[1] == c for c in range(5, 3000)))
    expected = [b for b in brute_force(8) if b[0] == 2 and b[1] >= 5]
    assert listed(Problem(8).require(deep == 5, many), engine="backtrack") == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("q[0] * 2**32 * 2**32 == 0", "2**60"),
        ("9**9**9", "2**60"),
        ("range(10**12)", "1,000,000 terms"),
        ("sum(1 for a in range(999) for b in range(999) for c in range(999))", "1,000,000 terms"),
        ("(" * 10_000 + "1" + ")" * 10_000, "100 deep"),
        ("-" * 50_000 + "1", "too deeply"),
        ("1*" * 40_000 + "1", "too deeply"),
        ("1+" * 50_001, "100,000 characters"),
        ("q.__class__", "attributes"),
        ("q[0].bit_length()", "attributes"),
        ("True or open(1)", "unknown function open"),
        ("__import__('os')", "quoted text"),
        ("(lambda: 1)()", "cannot be called"),
        ("(x := 1)", "not part of"),
        ("q[0] = 1", "write =="),
        ("q[0] > 1 && q[1] > 1", "write and"),
        ("q[8] == 1", "from 0 to 7"),
        ("all(q[r] < q[r + 1] for r in range(n))", "index 8"),
        ("all_diferent(q)", "did you mean all_different"),
        ("Q[0] > 1", "did you mean q"),
        ("q[0] / 2 == 1", "write //"),
        ("q[0] > 1.5", "whole numbers"),
        ("2 ** q[0] > 1", "exponent"),
        ("sum(range(q[0]))", "constant"),
        ("q > 1", "not a list"),
        ("q[:2] == (0, 4)", "two lists or two tuples"),
        ("q[r] > 0 for r in range(n)", "all(...)"),
        ("[(1, 2), [1, 2]][q[0] % 2] == (1, 2)", "one kind"),
        ("all(sum(a for a, b in z) for z in [zip(q, q)])", "cannot be an item"),
        ("all(sum(z) for z in ((x for x in q) for y in q))", "over generators"),
        ("sum(n for x in [1, 2] if n for n in [3]) == 3", "unknown name n"),
        ("at(1)", "at(row, column)"),
        ("symmetric(45)", "symmetric(180)"),
        ("(q[0] > 1", "never closed"),
        ("", "empty"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(cli, text, words):
    ran = cli("count", 8, "-c", text)
    assert (ran.code, ran.out) == (2, "")
    assert words in ran.err
    assert len(ran.err) < 500


@pytest.mark.parametrize("before", ["q[0] < ", "é + ", "q[0] + " * 450])
def test_an_error_points_at_its_place(before):
    with pytest.raises(InputError) as error:
        Problem(8, data={"é": 1}).require(before + "wrong + 1")
    _, line, pointer = str(error.value).split("\n")
    assert line[pointer.index("^") :] == "wrong + 1"


@pytest.mark.parametrize(
    ("built", "text"),
    [
        (q[4] + q[5] != 7, "q[4] + q[5] != 7"),
        (7 - (q[0] - q[-1]) > 2 * (q[1] % 3), "7 - (q[0] - q[7]) > 2 * (q[1] % 3)"),
        ((-q[0]) ** 2 // (q[1] * 2) == abs(q[2] - 3), "(q[0] ** 2) // (q[1] * 2) == abs(q[2] - 3)"),
        (((q[0] == 0) | (q[1] > 3)) & ~(q[2] < 2), "(q[0] == 0 or q[1] > 3) and q[2] >= 2"),
        ((q[0] < q[1]) == (q[2] < q[3]), "(q[0] < q[1]) == (q[2] < q[3])"),
        (implies(at(0, 3), q[q[0]] > 2) + 1 == 2, "q[0] != 3 or q[3] > 2"),
        (all_different(q[r] // 2 for r in range(4)), "all_different(x // 2 for x in q[:4])"),
    ],
    ids=str,
)
def test_operators(built, text):
    assert listed(Problem(8).require(built)) == python_solutions(text)


@pytest.mark.parametrize(
    ("misuse", "advice"),
    [
        (lambda: q[0] == 0 or q[1] == 0, r"\(a\) \| \(b\)"),
        (lambda: q[0] in [1, 2], "x == 1"),
        (lambda: q[0] in {1, 2}, "x == 1"),
        (lambda: 1 < q[0] < 3, r"\(a < b\) & \(b < c\)"),
        (lambda: q[0] == 1 | q[1] == 2, "brackets"),
        (lambda: sum(q), "Loop over the rows"),
        (lambda: [1, 2][q[0]], "data="),
        (lambda: q[0] < 10**70, r"limit of 2\*\*60"),
        (lambda: q[0] + 0.5, "whole numbers"),
    ],
)
def test_what_python_cannot_overload_says_how_to_write_it(misuse, advice):
    with pytest.raises(InputError, match=advice):
        misuse()


def test_a_model_too_large_for_cpsat_is_an_error_and_not_no_solution():
    text = "max(abs(x * 2**57 - 1) // 3 for x in q) > q[0] * 2**56"
    with pytest.raises(InputError, match="backtrack"):
        count(Problem(8).require(text), engine="cp")
    assert listed(Problem(8).require(text), engine="backtrack") == python_solutions(text)


def test_a_violation_names_the_queens_of_the_part_that_fails():
    (violation,) = check([1, 3, 0, 2], Problem(4).require("q[0] == 1 and q[1] < q[3]"))
    assert violation.squares == [(1, 3), (3, 2)]
