"""`at`, `attacked` and `attackers` off the board, and files from when row -1 was the last row."""

import json
import sqlite3
from contextlib import closing
from hashlib import sha256
from itertools import combinations, product

import pytest
from helpers import brute_force, listed, python_value

from cp_queens import (
    GridProblem,
    InputError,
    Problem,
    at,
    attacked,
    attackers,
    count,
    export,
    implies,
    load,
    q,
)

OUTSIDE = [(-1, 0), (-3, 1), (-9, 1), (3, 0), (9, 2), (0, -1), (1, 3), (-1, -1), (3, 3)]


def test_no_king_stands_below_another(cli):
    text = "all(implies(at(r, c), not at(r - 1, c)) for r in range(n) for c in range(n))"
    assert cli("count", 3, "--piece", "king", "-c", text).out == "35\n"  # A063443


@pytest.mark.parametrize("variant", ["classic", "toroidal"])
@pytest.mark.parametrize("function", ["at", "attacked", "attackers"])
def test_every_side_of_a_grid(function, variant):
    problem = GridProblem(3, queens="any", allow_attacks=True, variant=variant)
    full = list(product(range(3), repeat=2))
    for r, c in [*OUTSIDE, (0, 0)]:
        constant = f"{function}(0 + {r}, {c})"
        computed = f"{function}(queens - 9 + {r}, queens - 9 + {c})"
        for formula in problem.require(constant, computed).constraints:
            assert (formula.value(full) == 0) == ((r, c) in OUTSIDE), formula


@pytest.mark.parametrize("variant", ["classic", "toroidal"])
@pytest.mark.parametrize("function", [attacked, attackers])
def test_attacks_off_a_board_with_one_queen_in_each_row(function, variant):
    for r, c in [*OUTSIDE, (0, 0)]:
        problem = Problem(3, variant=variant).require(function(r, c), function(q[1] + r, q[1] + c))
        for formula in problem.constraints:
            assert (formula.value([1, 0, 2]) == 0) == ((r, c) in OUTSIDE), formula


@pytest.mark.parametrize(
    "text",
    [
        *(f"at(0 + {r}, {c})" for r, c in OUTSIDE),
        *("at(q[0] - 1, q[1])", "at(q[0] + 1, q[1] - 1)", "at(3 * q[0] - 2, 1)", "at(-q[0], 0)"),
        *("at(3, 1 // q[0])", "at(q[1] - 1, 1 // q[0])", "at(5 + 1 // q[0], 0)"),
    ],
)
def test_one_queen_in_each_row(text):
    formula = Problem(3).require(text).constraints[0]
    for board in product(range(3), repeat=3):
        assert formula.value(board) == python_value(text, board)


@pytest.mark.parametrize("engine", ["cp", "backtrack"])
def test_a_computed_row_in_the_engines(engine):
    expected = [b for b in brute_force(5, "rooks") if not 1 <= b[0] <= 3 or b[2 * b[0] - 2] != 4]
    problem = Problem(5, variant="rooks").require(~at(2 * q[0] - 2, 4))
    assert listed(problem, engine=engine) == expected


def test_operators_take_a_negative_row_and_their_file_reads_back(file):
    squares = list(product(range(3), repeat=2))
    problem = GridProblem(3, queens=2, allow_attacks=True)
    problem = problem.require(*(implies(at(r, c), ~at(r - 1, c)) for r, c in squares))
    expected = sum(b != (a[0] + 1, a[1]) for a, b in combinations(squares, 2))
    loaded = load(file(export(problem, format="toml"), "problem.toml"))
    assert loaded == problem
    assert count(problem).value == count(loaded).value == expected


@pytest.mark.parametrize(
    ("problem", "text", "advice"),
    [
        (Problem(4), "at(-1, 0)", "n - 1"),
        (Problem(4), "True or at( (- 2), 0)", "n - 2"),
        (GridProblem(4), "attacked(  # last\n -(1), 0)", "n - 1"),
        (GridProblem(3, 4), "attackers(-3, 0, 'queen')", "rows - 3"),
        (Problem(4), "on(row(-1))", "n - 1"),
        (GridProblem(3, 4), "on(column(-2))", "columns - 2"),
        (GridProblem(3, 4), "len(lines('rook', -1, 0))", "rows - 1"),
    ],
)
def test_a_row_written_as_a_negative_number_is_refused(problem, text, advice):
    with pytest.raises(InputError, match=f"off the board.*write {advice}\n"):
        problem.require(text)
    with pytest.raises(InputError, match=f"write {advice}\n"):
        problem.minimize(text)


def test_other_negative_numbers_are_not_refused():
    text = "q[-1] == 1 and not at(0, -1) and at(-1 + n, 1)  # at(-1, 1)"
    assert listed(Problem(4).require(text)) == [(2, 0, 3, 1)]


@pytest.mark.parametrize(
    ("size", "stored", "migrated"),
    [
        (
            "n = 4",
            "at(-1, 1) or at(- 2, -1)  # at(-1, 1)",
            "at(n - 1, 1) or at(n - 2, -1)  # at(-1, 1)",
        ),
        ("n = 4", "any(at(-1, n) for n in [1])", "any(at(4 - 1, n) for n in [1])"),
        ("version = 2\nrows = 3\ncolumns = 4", "attacked((-1), 1)", "attacked((rows - 1), 1)"),
        ("rows = 3\ncolumns = 4\ndata.rows = 9", "at(-1, 1) < rows", "at(3 - 1, 1) < rows"),
        ("version = 3\nn = 3\npieces = ['king']", "attackers(-3, 1)", "attackers(n - 3, 1)"),
    ],
)
def test_a_problem_file_is_migrated(file, size, stored, migrated):
    path = file(f'{size}\nconstraints = ["{stored}"]\nmaximize = "{stored}"', "problem.toml")
    problem = load(path)
    assert str(problem.constraints[0]) == str(problem.objective) == migrated


def test_a_migrated_file_has_its_old_answer_and_a_note(cli, file):
    text = 'version = 1\nn = 8\nconstraints = ["at(-1, 3)"]\nminimize = ["at(-2, 0)", "q[0]"]'
    path = file(text, "problem.toml")
    boards = [board for board in brute_force(8) if board[-1] == 3]
    ran = cli("count", path)
    assert ran.out == f"{len(boards)}\n"
    assert "-1 is n - 1 (line 3, line 4)" in " ".join(ran.err.split())
    best = cli("optimize", path, "--format", "json").json["objective"]
    assert best == min([board[-2] == 0, board[0]] for board in boards)


def store_as_an_earlier_release(path, text):
    """Have a checkpoint say that it counts 8 queens with this constraint, and no more."""
    facts = {"n": 8, "variant": "classic", "expressions": [text]}
    stored = json.dumps(facts, separators=(",", ":"))
    with closing(sqlite3.connect(path)) as database, database:
        values = stored, sha256(stored.encode()).hexdigest()
        database.execute("UPDATE job SET problem = ?, fingerprint = ?", values)


def test_a_checkpoint_with_a_negative_row_resumes(tmp_path):
    path, problem = tmp_path / "count.db", Problem(8).require("at(n - 1, 3)")
    count(problem, checkpoint=path)
    store_as_an_earlier_release(path, "at(-1, 3)")
    resumed = count(problem, checkpoint=path)
    assert (resumed.value, resumed.stats.nodes) == (sum(b[7] == 3 for b in brute_force(8)), 0)


def test_a_checkpoint_whose_text_meant_something_else_is_refused(tmp_path):
    text = "any(at(r - 1, 3) for r in range(3))"
    path, problem = tmp_path / "count.db", Problem(8).require(text)
    expected = sum(3 in board[:2] for board in brute_force(8))
    assert (
        count(problem, checkpoint=path).value == count(problem, checkpoint=path).value == expected
    )
    store_as_an_earlier_release(path, text)
    with pytest.raises(InputError, match="another problem"):
        count(problem, checkpoint=path)
