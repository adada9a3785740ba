"""Comparisons of lists, sets, `sorted`, the methods of a list, and `itertools`."""

from itertools import combinations, product

import pytest
from differential.grammar import DATA
from helpers import brute_force, listed, python_value

from cp_queens import GridProblem, InputError, Problem, count

COSTAS = "all(len({q[r + d] - q[r] for r in range(n - d)}) == n - d for d in range(1, n))"


def assert_python_agrees(text, n):
    """On every list of columns, so that equal items occur."""
    formula = Problem(n, data=DATA).require(text).constraints[-1]
    for columns in product(range(n), repeat=n):
        assert formula.value(columns) == python_value(text, columns, DATA), columns


@pytest.mark.parametrize("engine", ["cp", "backtrack"])
@pytest.mark.parametrize(
    "text",
    [
        "q <= q[::-1]",
        "len({q[r + 1] - q[r] for r in range(n - 1)}) == n - 1",
        "q.index(0) < q.index(n - 1)",
        "all(abs(a - b) > 1 for a, b in combinations(q[:3], 2))",
        "sorted(q[:4])[1] + [x % 3 for x in q[:4]].count(0) == 4",
    ],
)
def test_engines_against_brute_force(engine, text):
    expected = [board for board in brute_force(6, "rooks") if python_value(text, board)]
    assert 0 < len(expected) < 720
    assert listed(Problem(6, variant="rooks").require(text), engine=engine) == expected


@pytest.mark.parametrize("engine", ["cp", "backtrack"])
def test_costas_arrays(engine):
    assert count(Problem(6, variant="rooks").require(COSTAS), engine=engine).value == 116  # A008404


@pytest.mark.parametrize("op", ["<", "<=", "==", "!=", ">=", ">"])
@pytest.mark.parametrize(
    "text",
    [
        "q @ q[::-1]",
        "q[:2] @ q[::-1]",
        "[] @ q[:0]",
        "(q[0], q[1:], 1) @ (q[2], [q[0], 1], q[1])",
        "[1, 2 // q[0]] @ [q[1]] @ t[q[2]]",
    ],
)
def test_comparisons(op, text):
    assert_python_agrees(text.replace("@", op), 3)


@pytest.mark.parametrize(
    "text",
    [
        "len({1, True, 2, q[0]})",
        "len({(x // 2, r % 2) for r, x in enumerate(q) if x})",
        "len({3 // x for x in q[:3]}) == 3",
        "len({x for x in q if x}) == 4",
        "len({(x, 0) for x in q}) == 4",
        "len({x for x in q[:0]}) == 0",
        "sum(set(q)) + min({x for x in q if x > 1}) * all_different(set(q))",
        "(q[0], 1) in {(x, 3 // x) for x in q[1:] if x}",
        "set(q[:2]) != set(set(q[2:]))",
        "sorted(3 // x for x in q if x != q[0])[-1]",
        "sorted((x for x in q if x < 3), reverse=True)[1]",
        "len(sorted({x // 2 for x in q}))",
        "sum(i * r for i, (x, r) in enumerate(sorted(zip(q, w), reverse=True)))",
        "sorted([q[:2], q[2:], [1, 2]])[1] == q[:2]",
        "[x for x in q if x != 1].index(q[0] + 1)",
        "range(1, 4).index(q[0]) + w.count(3 // q[1])",
        "list(zip(q, q[1:])).count((1, 2)) + tuple(q).index(2)",
        "[].index(q[0])",
        "[(x, x) for x in q if 1 // x and 0].count((1, 1))",
        "sum(a * b - c for a, b, c in permutations((x for x in q if x), 3))",
        "any(6 // a == b for a, b in combinations(q, r=2))",
        "any(a for a, in combinations((6 // x for x in q), 1))",
        "len(list(combinations(q, 5))) + len(list(permutations(q, 0)))",
        "list(product(q[:2], w[:2], repeat=2))[q[3] * 5][2]",
        "len(list(product((1 // x for x in q), repeat=0)))",
        "len(list(product([1 // q[0]], [])))",
    ],
)
def test_corners_of_python(text):
    assert_python_agrees(text, 4)


@pytest.mark.parametrize("size", range(11))
def test_sorting_any_length(size):
    """What sorts every list of zeros and ones by comparing pairs sorts every list."""
    text = f"sum(x * 2**i for i, x in enumerate(sorted(q[:{size}])))"
    formula = Problem(10).require(text).constraints[-1]
    for bits in product((0, 1), repeat=size):
        assert formula.value(bits) == python_value(text, bits)


@pytest.mark.parametrize("engine", ["cp", "backtrack"])
def test_the_queens_of_a_grid_as_a_list(engine):
    queens = "[(r, c) for r, c in itertools.product(range(3), repeat=2) if at(r, c)]"
    text = f"len({{abs(a - c) + abs(b - d) for (a, b), (c, d) in combinations({queens}, 2)}}) == 3"
    expected = sum(
        len({abs(a - c) + abs(b - d) for (a, b), (c, d) in combinations(squares, 2)}) == 3
        for squares in combinations(product(range(3), repeat=2), 3)
    )
    problem = GridProblem(3, queens=3, allow_attacks=True).require(text)
    assert count(problem, engine=engine).value == expected > 0


@pytest.mark.parametrize(
    "name", ["sorted", "set", "list", "tuple", "product", "combinations", "itertools", "index"]
)
def test_data_hides_a_new_name(name):
    problem = Problem(6, data={name: [5, 1]}).require(f"q[0] == {name}.index(1) * {name}[1]")
    assert listed(problem) == [board for board in brute_force(6) if board[0] == 1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("q < (1, 2)", "two lists or two tuples"),
        ("{1} <= set(q)", "not a set and a set"),
        ("[x for x in q if x] < q", "does not depend on q"),
        ("len({q[:2]})", "numbers and tuples"),
        ("(1, q) in {(1, 2)}", "numbers and tuples"),
        ("all(x for x in set(q))", "no order"),
        ("sorted(q, key=abs)[0]", "no argument named key"),
        ("sorted(q, True)[0]", "wrong arguments"),
        ("sorted(q, reverse=q[0])[0]", "must be a constant"),
        ("sorted((x, 1) for x in q if x)[0][0]", "does not depend on q"),
        ("q.index(1, 2)", r"values.index\(item\)"),
        ("q.index", "attributes"),
        ("q.sort()", "only .index"),
        ("set(q).count(1)", "only a list"),
        ("p.count(1)", "unknown name p"),
        ("itertools.count(1)", "only combinations"),
        ("len(combinations(q, 2))", "no len"),
        ("list(combinations(q, -1))", "negative"),
        ("list(permutations(x for x in q if x))", "without r"),
        ("list(permutations(range(99)))", "1,000,000 terms"),
        ("list(combinations(q, 10**17))", "1,000,000 terms"),
        ("list(product([], [], repeat=10**17))", "1,000,000 terms"),
        ("list(product(q, repeat=999))", "1,000,000 terms"),
        ("len(set(range(9999)))", "1,000,000 terms"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(InputError, match=words):
        Problem(8).require(text)
