"""The colours of boards, regions and heatmaps. Neighbouring regions differ in greyscale too."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cp_queens.problems.board import Square

LIGHT = "#f0d9b5"
DARK = "#c9a174"
INK = "#1f1a17"
PLACED = "#1447b8"
BLOCKED = "#b3261e"
WALL = "#3a3a3a"

# These differ in lightness, so that armies can be told apart in greyscale.
PIECE_COLOURS = {
    "": INK,
    "black": INK,
    "white": "#ffffff",
    "red": "#ff5a4d",
    "blue": "#1e56d5",
    "green": "#4fc85f",
    "yellow": "#ffdf1a",
}

# These are all among a terminal's 256 colours, which it then shows as they are.
_HEAT = ("#ffffff", "#d7d7ff", "#afafff", "#8787ff", "#5f5fd7", "#0000af")
# The colours of one family are about equally light.
_FAMILIES = (
    ("#ffd787", "#d7d7ff", "#d7d7d7", "#ffd7d7"),
    ("#ffafaf", "#87d787", "#d7afff", "#87d7d7", "#ffaf87"),
    ("#d7ffd7", "#ffffaf", "#d7ffff"),
    ("#87afff", "#ff87af", "#afaf5f", "#87afaf"),
    ("#af875f", "#8787d7", "#af8787"),
)
# Lightnesses between those, for regions in several parts: more than five may all be neighbours.
_SPARE = ("#afd7ff", "#d7af87", "#afffaf", "#d78787", "#5f87af")
# Those of a terminal's 16 colours on which black can be read, each a family of its own.
_BASIC = tuple((f"color({number})",) for number in (11, 14, 10, 13, 15, 9, 3, 6, 2, 7))


class Tint(NamedTuple):
    """The colour of a region."""

    full: str
    basic: str  # for a terminal with 16 colours


def region_tints(region_of: Mapping[Square, int], regions: int) -> list[Tint]:
    """Return a tint for each region, by its number."""
    neighbours: list[set[int]] = [set() for _ in range(regions)]
    for (row, column), region in region_of.items():
        for beside in ((row + 1, column), (row, column + 1)):
            other = region_of.get(beside, region)
            if other != region:
                neighbours[region].add(other)
                neighbours[other].add(region)
    full = _colour_graph(neighbours, _FAMILIES, _SPARE)
    basic = _colour_graph(neighbours, _BASIC)
    return list(map(Tint, full, basic))


def _colour_graph(
    neighbours: list[set[int]], families: Sequence[Sequence[str]], spare: Sequence[str] = ()
) -> list[str]:
    """Give neighbours colours of different families, as far as there are enough.

    This is the greedy DSATUR colouring: the region whose neighbours already have the most families
    chooses next. Among colours that are equally good, it takes the one that is used least.
    """
    families = [*families, *([colour] for colour in spare)]
    family_of = {colour: family for family, colours in enumerate(families) for colour in colours}
    families_beside: list[Counter[int]] = [Counter() for _ in neighbours]
    uses: Counter[str] = Counter()
    chosen = [""] * len(neighbours)

    def saturation(region: int) -> tuple[int, int]:
        return len(families_beside[region]), len(neighbours[region])

    def best_colour(region: int) -> str:
        beside = {chosen[other] for other in neighbours[region]}
        taken = families_beside[region]
        return min(family_of, key=lambda c: (c in beside, taken[family_of[c]], c in spare, uses[c]))

    uncoloured = list(range(len(neighbours)))
    while uncoloured:
        region = max(uncoloured, key=saturation)
        uncoloured.remove(region)
        colour = best_colour(region)
        chosen[region] = colour
        uses[colour] += 1
        for other in neighbours[region]:
            families_beside[other][family_of[colour]] += 1
    return chosen


def heat_colours(uses: int, most: int, count: int | None) -> tuple[str, str]:
    """Return the background and the text colour of a heatmap's square.

    `count` is the number of solutions, or None if the search was cut short.
    """
    if count is not None and uses == 0:
        return "#d9d9d9", "#707070"
    if uses == count:
        return "#1b7a3d", "#ffffff"
    step = round((len(_HEAT) - 1) * uses / most) if most else 0
    return _HEAT[step], INK if step < 4 else "#ffffff"
