"""Version 4 of the problem file: counters, pawns and directed pieces."""

from itertools import combinations, product

import pytest
from helpers import ROOT

from cp_queens import GridProblem, InputError, Piece, check, compare, export, load

LANCE = Piece("lance", rides=[(-1, 0)], directed=True)
CRAB = Piece("crab", rides=[(1, 1), (-1, -1)], leaps=[(-2, 1), (1, -2)], directed=True)


def test_the_sample_of_version_4_loads():
    bare = GridProblem(3, 4, pieces={"pawn": 1, "counter": "any", LANCE: 1}, armies=2)
    expected = bare.require('all(on(line, "counter") <= 1 for line in lines("rook"))')
    assert load(ROOT / "tests" / "data" / "format-4.toml") == expected


@pytest.mark.parametrize(
    ("problem", "version"),
    [
        (GridProblem(4, pieces=["counter"]), 4),
        (GridProblem(4, pieces=["pawn"], armies=2, variant="toroidal"), 4),
        (GridProblem(4, pieces={("black", LANCE): 1, ("white", CRAB): 2}), 4),
        (GridProblem(4, pieces=[Piece("pawn", leaps=[(0, 1)])]), 3),
        (GridProblem(4, pieces=[Piece("counter", leaps=[(0, 1)])]), 3),
        (GridProblem(4, queens=2).require('on(lines("rook")[0]) == 1'), 2),
    ],
    ids=repr,
)
def test_version_4_is_written_only_if_it_is_needed(problem, version, file):
    text = export(problem, format="toml")
    assert text.startswith(f"version = {version}\n")
    assert load(file(text)) == problem


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 3\npieces = ['Counter']", "line 3: the kind Counter needs version = 4"),
        ("version = 3\npieces = {'white:pawn' = {count = 1}}", "pawn needs version = 4"),
        (
            "version = 3\npieces.elk = {leaps = [1, 0], directed = true}",
            "directed needs version = 4",
        ),
        ("version = 4\npieces.elk = {leaps = [[-1, 1], [-1, -1]]}", "directed"),
        ("pieces.elk = {leaps = [[-1, 1]], directed = false}", "lacks its mirror image"),
        ("pieces.elk = {leaps = [[-1, 1]], directed = 1}", "true or false"),
        ("pieces.pawn = {directed = true}", "lists none"),
        ("pieces.elk = {leaps = [[-1, true]]}", "whole number"),
        ("version = 5", "newer cpqueens"),
    ],
)
def test_refusals(text, message, file):
    with pytest.raises(InputError, match=message):
        load(file(f"n = 4\n{text}\n"))


@pytest.mark.parametrize("version", ["version = 3", ""])
def test_signed_steps_in_an_older_file_still_go_all_ways(version, cli, file):
    path = file(f"{version}\nn = 3\npieces.pawn = {{count = 3, leaps = [[-1, 1]]}}")
    expected = sum(
        not any(abs(a[0] - b[0]) == abs(a[1] - b[1]) == 1 for a, b in combinations(squares, 2))
        for squares in combinations(product(range(3), repeat=2), 3)
    )
    ran = cli("count", path)
    assert ran.out == f"{expected}\n"
    assert "the steps of pawn in all directions" in " ".join(ran.err.split())


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("n = 3\npieces.elk = {count = 1, leaps = [[-1, 1]]}", "steps of elk in all directions"),
        ("n = 4\nconstraints = ['at(-1, 1)']", "-1 is n - 1 (line 2)"),
    ],
)
def test_python_hears_once_that_a_file_was_migrated(text, note, file, caplog):
    path = file(text)
    for read in (load, lambda path: compare([path], engines=["sat"])):
        caplog.clear()
        read(path)
        assert [each.levelname for each in caplog.records if note in each.message] == ["WARNING"]
    migrated = export(load(path), format="toml")
    caplog.clear()
    load(file(migrated))
    assert not caplog.records


@pytest.mark.parametrize(
    ("colours", "diagonals"),
    [
        (["white"], [[(0, 1), (1, 0)]]),
        (["black"], [[(0, 0), (1, 1)]]),
        (["white", "black", "red"], [[(0, 1), (1, 0)], [(0, 0), (1, 1)]]),
    ],
)
def test_the_lines_of_a_directed_piece_are_those_that_its_colours_ride(colours, diagonals):
    piece = Piece("elk", rides=[(-1, 1)], directed=True)
    problem = GridProblem(2, pieces={(colour, piece): 0 for colour in colours})
    has_them = [f"{line} in lines('elk')" for line in diagonals]
    assert not check([], problem.require(f"len(lines('elk')) == {len(diagonals)}", *has_them))


def test_an_older_file_may_have_a_counter_of_its_own(file):
    path = file("version = 3\nn = 3\npieces.counter = {count = 2, leaps = []}")
    assert load(path) == GridProblem(3, pieces={"counter": 2})
