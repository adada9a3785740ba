import pickle
from itertools import combinations, product

import pytest

from cp_queens import (
    GridProblem,
    InputError,
    Piece,
    Position,
    check,
    compare,
    count,
    explain,
    heatmap,
    solve,
)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"rows": 5, "pieces": {"bishop": 5}}, 3368),  # A002465
        ({"rows": 5, "pieces": {"King": 5}}, 1974),  # A201513
        ({"rows": 6, "pieces": {"RN": 6}}, 94),  # A137774
        ({"rows": 8, "pieces": {"queen": 8}}, 92),
        ({"rows": 8, "line_of_sight": True}, 92),
        ({"rows": 7, "pieces": {"queen": 7}, "variant": "toroidal"}, 28),  # A051906
    ],
)
def test_published_counts(options, expected):
    assert count(GridProblem(**options), cross_check=expected < 100).value == expected


def test_the_other_tasks_take_pieces():
    problem = GridProblem(3, pieces={"white:rook": 1, "black:knight": 1})
    every = [*product(range(3), repeat=2)]
    pairs = [
        (a, b)
        for a, b in product(every, every)
        if 0 not in (gaps := {abs(a[0] - b[0]), abs(a[1] - b[1])}) and gaps != {1, 2}
    ]
    assert heatmap(problem).squares[1][1] == sum((1, 1) in pair for pair in pairs)
    assert compare(problem).agree
    assert len(list(solve(problem, limit=3, cross_check=True))) == 3
    found = explain(problem.place(0, 0, "rook").block(2, 2).place("c3", "Black"))
    assert found.conflict == ["place 0,0=rook", "place c3=black"]
    knight_on_top = problem.require(lambda pieces: pieces[0][2] == "black:knight")
    assert count(knight_on_top).value == len(pairs) // 2


def test_a_position_names_its_pieces():
    position = Position([(1, 2, "knight"), (0, 0, "rook")])
    assert (position.squares, position.pieces) == (
        ((0, 0), (1, 2)),
        {(0, 0): "rook", (1, 2): "knight"},
    )
    assert pickle.loads(pickle.dumps(position)) == eval(repr(position)) == position
    assert Position([(0, 1)]).pieces == {(0, 1): "queen"}
    problem = GridProblem(3, pieces={"rook": 1, "knight": 1})
    assert [*map(str, check(position, problem))] == ["knight attacks rook: 1,2 and 0,0"]
    with pytest.raises(InputError, match="0,0 needs its group"):
        check([(0, 0), (1, 1)], problem)


def test_the_named_rules_on_a_grid():
    def is_in_line(a, b, c):
        return (b[0] - a[0]) * (c[1] - a[1]) == (c[0] - a[0]) * (b[1] - a[1])

    for rows, columns in ((3, 5), (5, 3), (5, 5)):
        triples = combinations(product(range(rows), range(columns)), 3)
        problem = GridProblem(rows, columns, queens=3, allow_attacks=True).require(
            "no_three_in_line()"
        )
        assert count(problem).value == sum(not is_in_line(*each) for each in triples)
    free = GridProblem(3, pieces=["king", "rook"], peace="none")
    assert count(free.require("symmetric(180)")).value == 3**5
    assert count(free.require("symmetric(90)")).value == 3**3


def test_data_hides_the_new_names():
    problem = GridProblem(2, queens="any", data={"pieces": [1], "army": 1, "attackers": 1})
    assert count(problem.require("queens == pieces[0] * army * attackers")).value == 4


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"pieces": ["knigt"]}, "did you mean knight"),
        ({"pieces": ["BX"]}, "not Betza's notation, at 'X'"),
        ({"pieces": ["R100"]}, "not Betza's notation"),
        ({"pieces": ["white:rook", "king"]}, "king has no colour"),
        ({"pieces": ["white:blocker"]}, "a blocker has no colour"),
        ({"pieces": [":rook"]}, "a colour is one word"),
        ({"pieces": ["rook:rook"]}, "both a colour and a kind"),
        ({"pieces": ["queen"], "queens": 2}, "queen is given twice"),
        ({"pieces": {"rook": -1}}, "at least 0"),
        ({"pieces": "rook"}, "pieces are given as"),
        ({"pieces": []}, "1 to 16 groups"),
        ({"pieces": ["rook", "king", "camel"], "armies": 6}, "1 to 16 groups of pieces, not 18"),
        ({"pieces": ["white:rook"], "armies": 2}, "without one"),
        ({"pieces": [Piece("rook", leaps=[(1, 1)])]}, "built in"),
        ({"armies": 1}, "at least 2"),
        ({"pieces": ["rook"], "stars": 1}, "stars and pieces"),
        ({"pieces": ["rook"], "variant": "nightrider"}, "use the kind QNN"),
        ({"peace": "enemies"}, "needs colours"),
        ({"peace": "all", "allow_attacks": True}, "no clear meaning"),
        ({"peace": "alik"}, "did you mean alike"),
    ],
)
def test_bad_pieces(options, words):
    with pytest.raises(InputError, match=words):
        GridProblem(4, **options)


@pytest.mark.slow
def test_bad_selectors_and_steps():
    problem = GridProblem(4, pieces=["knight"])
    with pytest.raises(InputError, match="no piece here is 'knigt'; did you mean knight"):
        problem.require("pieces('knigt') > 1")
    with pytest.raises(InputError, match="no piece here is 'white'"):
        problem.place(0, 0, "white")
    with pytest.raises(InputError, match="it needs armies"):
        problem.maximize("army")
    with pytest.raises(InputError, match="a step goes from 1"):
        Piece("idle", leaps=[(0, 0)])
    with pytest.raises(InputError, match="limit of 2,000,000 terms"):
        count(GridProblem(64, pieces=["queen", "blocker"]))
