"""`squares`, `row`, `column`, `lines` and `on`, and the functions that Python can import."""

import pickle
from itertools import combinations, product

import pytest
from helpers import ATTACKS, brute_force, listed

from cp_queens import (
    GridProblem,
    InputError,
    Piece,
    Problem,
    attacked,
    attackers,
    count,
    export,
    load,
    on,
    pieces,
    q,
)
from cp_queens.expressions.tree import Op

WALLED = GridProblem(3, 4, queens="any", allow_attacks=True).wall(1, 1)


def value(problem, text, solution=()):
    return problem.require(text).constraints[0].value(solution)


@pytest.mark.slow
def test_gardners_counters(cli):
    at_most_two = 'all(on(line) <= 2 for line in lines("queen"))'
    full = (
        'all(at(r, c) or any(on(line) == 2 for line in lines("queen", r, c)) for r, c in squares)'
    )
    ran = cli(
        "optimize",
        6,
        "--piece",
        "counter",
        "--minimize",
        "pieces()",
        "-c",
        at_most_two,
        "-c",
        full,
        "--format",
        "json",
    )
    assert (ran.json["status"], ran.json["objective"]) == ("complete", 6)  # A219760


def test_five_queens_in_a_line_that_dominate(cli):
    text = 'any(on(line) == 5 for line in lines("queen"))'
    assert cli("count", 8, "--queens", 5, "--dominate", "--allow-attacks", "-c", text).out == "20\n"


@pytest.mark.slow
def test_two_counters_at_most_in_each_row_and_column(cli):
    text = 'all(on(line) <= 2 for line in lines("rook"))'
    assert cli("count", 5, "--piece", "counter", "-c", text).out == "304186\n"  # A197458


@pytest.mark.parametrize(
    ("problem", "text", "expected"),
    [
        (Problem(2), "squares", [(0, 0), (0, 1), (1, 0), (1, 1)]),
        (GridProblem(2).wall(0, 1), "squares", [(0, 0), (1, 0), (1, 1)]),
        (WALLED, "row(1)", [(1, 0), (1, 2), (1, 3)]),
        (WALLED, "column(1)", [(0, 1), (2, 1)]),
        (WALLED, "[row(3), row(0 - 1), column(4), lines('rook', 0, 4)]", [[], [], [], []]),
        (WALLED, "lines('queen', 1, 1)", []),
        (WALLED, "lines('rook', 1, 2)", [[(1, 2), (1, 3)], [(0, 2), (1, 2), (2, 2)]]),
        (WALLED, "lines('bishop', 0, 0)", []),
        (Problem(2), "lines('bishop')", [[(0, 1), (1, 0)], [(0, 0), (1, 1)]]),
        (Problem(2, variant="toroidal"), "lines('B', 0, 0)", [[(0, 0), (1, 1)]]),
        (GridProblem(1, 5), "lines('Q2')", [[(0, c) for c in range(5)]]),
        (GridProblem(3, 5).wall(1, 2), "lines('NN', 0, 0).count([(0, 0), (2, 4)])", 1),
        (Problem(1), "lines('queen')", []),
        (
            GridProblem(1, 4, pieces=[Piece("hopper", rides=[(0, 2)], directed=True)]),
            "lines('hopper')",
            [[(0, 0), (0, 2)], [(0, 1), (0, 3)]],
        ),
    ],
    ids=str,
)
def test_the_lists(problem, text, expected):
    assert value(problem, f"{text} == {expected}") == 1


@pytest.mark.parametrize(
    "problem",
    [
        Problem(4, variant="toroidal"),
        GridProblem(4, pieces=["counter"], variant="toroidal"),
    ],
)
def test_a_torus_wraps_a_line(problem):
    falling = {(r, (r + 1) % 4) for r in range(4)}
    assert value(problem, "len(lines('bishop'))") == 8
    assert value(problem, f"sum(set(line) == {falling} for line in lines('bishop'))") == 1


def test_a_new_variant_or_wall_changes_the_lines():
    text = "len(lines('bishop', 0, 0))"
    assert Problem(4).require(text).with_variant("toroidal").constraints[0].value([]) == 2
    assert GridProblem(4).require(text).wall(1, 1).constraints[0].value([]) == 0


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("on(squares)", lambda q: 3),
        ("pieces() + on([])", lambda q: 3),
        ("on([(0, 0), [1, 1], (0, 0), (3, 0), (-1, 2)])", lambda q: (q[0] == 0) + (q[1] == 1)),
        ("on({(0, 1), (q[1], q[2])})", lambda q: len({(0, 1), (q[1], q[2])} & {*enumerate(q)})),
        ("on(s for s in column(0) if s[0] > q[2])", lambda q: q[q[2] + 1 :].count(0)),
        ("on(column(q[0] + 1), 'queen')", lambda q: q.count(q[0] + 1)),
        ("len(row(q[0] - 1))", lambda q: 3 if q[0] else 0),
        ("on(row(2 // q[0]))", lambda q: 1 if q[0] else None),
        ("on([(9, 2 // q[0])])", lambda q: 0 if q[0] else None),
        ("len(lines('rook', 9, 2 // q[0]))", lambda q: 0 if q[0] else None),
        ("sum(on(line) for line in lines('rook', 0, q[1]))", lambda q: 1 + q.count(q[1])),
        ("on(s for line in lines('rook', 0, 0) for s in line)", lambda q: 1 + q[1:].count(0)),
    ],
)
def test_on_any_list_of_columns(text, meaning):
    formula = Problem(3).require(text).constraints[0]
    for columns in product(range(3), repeat=3):
        assert formula.value(columns) == meaning(columns), columns


def test_on_selects_pieces():
    problem = GridProblem(2, 3, pieces=["white:king", "black:king", "black:counter"], peace="none")
    position = [
        (0, 0, "white:king"),
        (0, 1, "black:king"),
        (0, 2, "black:counter"),
        (1, 0, "black:king"),
    ]
    for selector, number in {"white": 1, "black": 2, "king": 2, "black:counter": 1}.items():
        assert value(problem, f"on(row(0), {selector!r})", position) == number
    assert value(problem, "on(row(0))", position) == 3


def test_on_is_a_plain_sum_of_variables():
    tree = WALLED.require("on(row(1))").constraints[0].tree
    assert (tree.op, tree.value, tree.weights) == (Op.SUM, 0, (1, 1, 1))
    assert [(term.op, term.value) for term in tree.args] == [(Op.VAR, s) for s in (4, 6, 7)]


@pytest.mark.parametrize("engine", ["cp", "backtrack", "csp"])
def test_lines_with_one_queen_in_each_row(engine):
    rooks = Problem(5, variant="rooks")
    queens = rooks.require('all(on(line) <= 1 for line in lines("bishop"))')
    assert listed(queens, engine=engine) == brute_force(5)
    built = rooks.require(on((r, r) for r in range(5)) == 2)
    expected = [b for b in brute_force(5, "rooks") if sum(r == c for r, c in enumerate(b)) == 2]
    assert listed(built, engine=engine) == expected


@pytest.mark.parametrize("variant", ATTACKS)
def test_attackers_with_one_queen_in_each_row(variant):
    def attacks(a, b):
        (r, c), (r2, c2) = sorted([a, b])
        return a != b and (r == r2 or c == c2 or ATTACKS[variant](r2 - r, c2 - c, 5))

    problem = Problem(5).require(attackers(1, q[4]), attacked(2, 2)).with_variant(variant)
    number, test = problem.constraints
    for board in brute_force(5, "rooks"):
        assert number.value(board) == sum(attacks(s, (1, board[4])) for s in enumerate(board))
        assert test.value(board) == any(attacks(s, (2, 2)) for s in enumerate(board))


def test_operators_mean_what_their_text_does(file):
    rules = [
        on([(0, 0), [1, 1], (-1, 2)], "king") + pieces("counter") == 2,
        ~attacked(-1, 0) & attacked(0, 2, "king"),
        attackers(2, 0) < pieces() - 1,
    ]
    problem = GridProblem(3, pieces={"king": 2, "counter": 1}, peace="none").require(*rules)

    def kings_beside(square, kings):
        return sum(max(abs(r - square[0]), abs(c - square[1])) == 1 for r, c in kings)

    expected = 7 * sum(
        len({(0, 0), (1, 1)} & set(kings)) == 1
        and kings_beside((0, 2), kings) > 0
        and kings_beside((2, 0), kings) < 2
        for kings in combinations(product(range(3), repeat=2), 2)
    )
    loaded = load(file(export(problem, format="toml")))
    assert loaded == problem == pickle.loads(pickle.dumps(problem))
    assert count(problem).value == count(loaded).value == expected > 0


@pytest.mark.parametrize("name", ["row", "column", "lines", "squares", "on", "pieces", "attacked"])
@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_earlier_file_may_use_the_names_for_its_own(version, name, file):
    grid = "queens = 6" if version > 1 else ""
    with_data = f'constraints = ["at(0, {name}[1])"]\n[data]\n{name} = [5, 1]'
    with_a_loop = f'constraints = ["all(at({name}, 1) for {name} in [0])"]'
    for rules in (with_data, with_a_loop):
        problem = load(file(f"version = {version}\nn = 6\n{grid}\n{rules}"))
        assert count(problem, engine="cp").value == sum(b[0] == 1 for b in brute_force(6))
        assert problem.constraints[0].holds([(0, 1)] if grid else [1])
        assert not problem.constraints[0].holds([(0, 5)] if grid else [5])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("on((0, 0))", "list of squares"),
        ("on(3)", "list of squares"),
        ("on(lines('rook'))", "list of squares"),
        ("on([(0, 1, 2)])", "list of squares"),
        ("on([[x for x in q[:2] if x]])", "list of squares"),
        ("on(row(0), 'rook')", "no piece here is 'rook'"),
        ("len(lines('knight'))", "does not ride"),
        ("len(lines('rock'))", "did you mean rook"),
        ("len(lines())", r'write lines\("queen"\) or'),
        ("len(lines('rook', 1))", r'write lines\("queen"\) or'),
        ("len(lines(0, 0, 'rook'))", "not quoted text"),
        ("len(lines('rook', 0, 'rook'))", "not quoted text"),
        ("len(lines('rook' 'rook'))", "not quoted text"),
        ("any(on(row(row)) for row in range(n))", "row is not a function"),
        ("row[0]", "row is a function"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(InputError, match=words):
        Problem(4).require(text)


@pytest.mark.parametrize(
    "text", ["len(squares)", "len(lines('rook'))", "attacked(0, 0)", "pieces()"]
)
def test_a_huge_board_is_refused_before_it_is_walked(text):
    with pytest.raises(InputError, match="1,000,000"):
        Problem(100_000).require(text)


@pytest.mark.parametrize("squares", [(0, 0), "row(0)", 3, [(0, 1, 2)], ["a1"]])
def test_on_in_python_takes_only_squares(squares):
    with pytest.raises(InputError, match="list of squares"):
        on(squares)
