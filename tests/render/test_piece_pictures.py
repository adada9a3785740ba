import re
from itertools import pairwise
from xml.etree import ElementTree

from svg_reading import grey, words_in

from cp_queens import GridProblem, Position, check, explain, export, solve
from cp_queens.render.scene import Panel, Scene, queens_of
from cp_queens.render.terminal import PLAIN, drawn

KINDS = ("king", "queen", "rook", "bishop", "knight", "amazon", "camel")
GROUPS = [
    *(f"{colour}:{kind}" for colour in ("white", "black") for kind in KINDS),
    "red:king",
    "blue:king",
]
PROBLEM = GridProblem(4, pieces=dict.fromkeys(GROUPS, 1), peace="none")
POSITION = Position((*divmod(index, 4), group) for index, group in enumerate(GROUPS))


def drawings(picture):
    """What each piece looks like in black and white."""
    root = ElementTree.fromstring(picture)
    for piece in (each for each in root.iter() if each.get("font-weight") == "bold"):
        shape = next(each for each in piece if each.tag.endswith("path"))
        yield shape.get("d"), shape.get("fill") == "#ffffff", "".join(piece.itertext())


def test_every_group_is_told_apart_without_colour():
    picture = check(POSITION, PROBLEM)._repr_svg_()
    assert len(set(drawings(picture))) == len(GROUPS)
    legend = words_in(picture)
    assert all(f"= {group}" in legend for group in ("red:king", "white:amazon", "black:camel"))
    assert len(set(drawings(POSITION._repr_svg_()))) == len(GROUPS)


def test_six_armies_differ_in_greyscale():
    colours = ("white", "black", "red", "blue", "green", "yellow")
    picture = Position((0, c, f"{colour}:queen") for c, colour in enumerate(colours))._repr_svg_()
    greys = sorted(
        map(grey, re.findall(r'fill="(#\w{6})" stroke="#\w+" stroke-width="6"', picture))
    )
    assert len(greys) == 6 and all(lighter - darker > 30 for darker, lighter in pairwise(greys))


def test_a_terminal_has_a_letter_for_each_group():
    text = "\n".join(drawn(Panel(Scene.of(PROBLEM), queens_of(POSITION)), PLAIN))
    letters = "".join(re.findall(r"\|(.*)\|", text)).split()
    assert (letters[:5], letters[7:12]) == (list("KQRBN"), list("kqrbn"))
    assert len(set(letters)) == len(GROUPS)
    assert f"{letters[-1]} = blue:king" in text


def test_an_arrow_goes_from_the_attacker():
    problem = GridProblem(3, pieces=["rook", "knight"])
    picture = check([(0, 0, "rook"), (0, 2, "knight")], problem)._repr_svg_()
    assert "rook attacks knight" in picture
    assert "M0.75 0.50L2.25 0.50" in picture


def test_pawns_counters_and_blockers_differ():
    groups = ["white:pawn", "black:pawn", "white:counter", "black:counter", "blocker"]
    problem = GridProblem(1, 5, pieces=groups)
    position = Position((0, column, group) for column, group in enumerate(groups))
    picture = check(position, problem)._repr_svg_()
    shapes = [shape for shape, _, _ in drawings(picture)]
    assert (len(set(shapes)), len(set(drawings(picture)))) == (3, 5)
    assert "a small square is a blocker" in words_in(picture) and "pawn" not in words_in(picture)
    text = "\n".join(drawn(Panel(Scene.of(problem), queens_of(position)), PLAIN))
    assert re.search(r"\| P  p ", text) and "= white:counter" in text


def test_an_arrow_goes_from_the_pawn_that_attacks():
    problem = GridProblem(2, pieces=["white:pawn", "black:rook"])
    picture = check([(0, 0, "black:rook"), (1, 1, "white:pawn")], problem)._repr_svg_()
    assert "M1.32 1.32L0.68 0.68" in picture


def test_placed_pieces():
    problem = GridProblem(3, pieces={"rook": 1, "knight": 1}).place(0, 0, "rook").place(1, 1)
    assert [letter for *_, letter in drawings(export(problem, format="svg"))] == ["", "?"]
    for result in (next(solve(problem)), explain(problem)):
        assert [letter for *_, letter in drawings(result._repr_svg_())] == ["", ""]


def test_the_legend_names_only_what_is_drawn_and_needs_no_colour():
    problem = GridProblem(3, pieces={"rook": 1, "knight": 1}).place(1, 1).block(0, 0)
    stated = words_in(export(problem, format="svg"))
    assert "A ? stands for" in stated
    assert "Pieces on a white disc were placed. Crosses are blocked squares." in stated
    assert "?" not in words_in(explain(problem)._repr_svg_())
