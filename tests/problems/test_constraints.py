from itertools import combinations, permutations

import pytest
from helpers import ENGINES, brute_force, listed
from published import COSTAS, HALF_TURN, NO_THREE_IN_LINE, QUARTER_TURN

from cp_queens import InputError, Problem, check, count
from cp_queens.problems.pieces import VARIANTS

GRID = ["AABBBC", "AABBCC", "DABECC", "DDEEEC", "DDEFFF", "DDEFFF"]
ROOKS = Problem(6, variant="rooks")


def collinear(a, b, c):
    return (b[0] - a[0]) * (c[1] - a[1]) == (c[0] - a[0]) * (b[1] - a[1])


def turned(q):
    return {(c, len(q) - 1 - r) for r, c in enumerate(q)}


# Each built-in constraint, with a naive predicate. A new one needs only a line here.
HARNESS = {
    "place": (ROOKS.place(1, 4), lambda q: q[1] == 4),
    "chess name": (ROOKS.place("B5"), lambda q: q[1] == 1),
    "block": (ROOKS.block(5, 0), lambda q: q[5] != 0),
    "rising": (
        ROOKS.exclude_diagonal(3, 4, "rising"),
        lambda q: all(r + q[r] != 7 for r in range(6)),
    ),
    "falling": (
        ROOKS.exclude_diagonal(3, 4, "falling"),
        lambda q: all(q[r] != r + 1 for r in range(6)),
    ),
    "regions": (ROOKS.regions(GRID), lambda q: len({GRID[r][q[r]] for r in range(6)}) == 6),
    "no three": (
        ROOKS.require("no_three_in_line()"),
        lambda q: not any(collinear(*three) for three in combinations(enumerate(q), 3)),
    ),
    "half turn": (ROOKS.require("symmetric(180)"), lambda q: q == tuple(5 - c for c in q[::-1])),
    "quarter turn": (
        Problem(5, variant="rooks").require("symmetric(90)"),
        lambda q: turned(q) == set(enumerate(q)),
    ),
    "no quarter turn": (
        Problem(5, variant="rooks").require("not symmetric(90)"),
        lambda q: turned(q) != set(enumerate(q)),
    ),
    **{
        variant: (
            Problem(5, variant=variant),
            lambda q, variant=variant: q in brute_force(5, variant),
        )
        for variant in VARIANTS
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("name", HARNESS)
def test_engines_and_checker_accept_just_what_the_naive_predicate_does(name):
    problem, predicate = HARNESS[name]
    every = list(permutations(range(problem.n)))
    expected = list(filter(predicate, every))
    assert [q for q in every if not check(q, problem)] == expected
    for engine in ENGINES:
        assert listed(problem, engine=engine) == expected, engine


@pytest.mark.slow
@pytest.mark.parametrize("engine", [name for name in ENGINES if name != "cp-plain"])
@pytest.mark.parametrize(
    ("arguments", "boards"),
    [
        (["-c", "q[0] < q[7]"], 46),
        (["-c", "q[0] == 0 or q[7] == 0"], 8),
        (["-c", "all(q[r] != r for r in range(n))"], 28),
        (["-c", "(q[0] - q[1]) // 2 == -2"], 24),
        (["-c", "q[1] // q[0] >= 1"], 42),
        (["-c", "q[0] == 0 or q[1] // q[0] >= 1"], 46),
        (["-c", "q[q[0] + 2] > 3"], 41),
        (["-c", "sum(at(r, c) for r in range(4) for c in range(4)) == 2"], 76),
        (["--place", "d5", "--place", "b4"], 2),
        (["--unique"], 12),
        (["--place", "0,7", "--unique"], 2),
        (["--place", "0,0", "--place", "1,1"], 0),
        (["--place", "0,0", "--place", "0,1"], 0),
        (["--place", "0,0", "--place", "5,0"], 0),
        (["--place", "0,0", "--block", "0,0"], 0),
    ],
)
def test_eight_queens_under_constraints(cli, engine, arguments, boards):
    assert (
        cli("solve", 8, *arguments, "--engine", engine, "--format", "json").json["count"] == boards
    )
    assert cli("count", 8, *arguments, "--engine", engine)[:2] == (0, f"{boards}\n")


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["cp", "backtrack"])
@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("no_three_in_line()", NO_THREE_IN_LINE),
        ("symmetric(180)", HALF_TURN),
        ("symmetric(90)", QUARTER_TURN),
    ],
)
def test_named_rules_match_their_tables(engine, text, table):
    assert {n: count(Problem(n).require(text), engine=engine).value for n in table} == table


@pytest.mark.slow
@pytest.mark.parametrize("engine", [name for name in ENGINES if name != "cp-plain"])
def test_costas_arrays(cli, engine):
    rule = "all(all_different(q[i + d] - q[i] for i in range(n - d)) for d in range(1, n))"
    assert (
        cli("count", 7, "--variant", "rooks", "-c", rule, "--engine", engine).out
        == f"{COSTAS[7]}\n"
    )


def test_a_problem_never_changes():
    data = {"w": [1, 2]}
    problem = Problem(4, data=data)
    data["w"].append(3)
    assert problem.place(0, 1).constraints != problem.constraints == ()
    assert problem.data == {"w": (1, 2)}
    with pytest.raises(AttributeError):
        problem.n = 5


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda p: p.place(8, 0), "off the board"),
        (lambda p: p.block(0, -1), "off the board"),
        (lambda p: p.place("i1"), "a1 to h8"),
        (lambda p: p.place("3"), "not a square"),
        (lambda p: Problem(27).place("a1"), "up to n = 26"),
        (lambda p: p.exclude_diagonal(0, 0, "up"), "rising, falling"),
        (lambda p: p.regions(["AB", "AB"]), "2 rows"),
        (lambda p: p.require(True), "not a constraint"),
        (lambda p: Problem(8, variant="torus"), "unknown variant"),
        (lambda p: Problem(8, data={"w": [0.5]}), "whole number"),
        (lambda p: Problem(8, data={"q": 1}), "cannot be called q"),
    ],
)
def test_bad_problems(build, words):
    with pytest.raises(InputError, match=words):
        build(Problem(8))


def test_the_name_of_a_region_stays_text():
    name = "a\n1 valid board.\x1b[2J"
    problem = Problem(2, variant="rooks").regions([[name, "b"], ["b", name]])
    for text in (repr(problem), str(check([0, 1], problem)[0]), repr(problem.constraints)):
        assert text.isprintable()
        assert "a\\n1 valid board." in text
