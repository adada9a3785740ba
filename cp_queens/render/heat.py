"""A heatmap as a table and as SVG. Only a complete one calls a square forced or impossible."""

from collections.abc import Sequence, Set
from itertools import product

from cp_queens.numerals import digits
from cp_queens.problems.board import Square
from cp_queens.render.colours import WALL, heat_colours
from cp_queens.render.sheets import MARGIN, document
from cp_queens.render.svg import rulers, text
from cp_queens.render.terminal import Screen
from cp_queens.tasks.heatmap import Heatmap

_MAX_DIGITS = 9  # longer numbers are drawn as shares of all the solutions
_SHARE_WIDTH = len(">99.9%")


def heat_picture(heat: Heatmap, remarks: Sequence[str] = ()) -> str:
    """Draw a heatmap as SVG, with its finding and the `remarks` under it."""
    count = _exact_count(heat)
    walls = _walls(heat)
    notes = [heat.finding(), *remarks]
    if count:
        notes.append("A ring marks a forced square, and × an impossible one.")
    if walls:
        notes.append("# marks a wall.")
    rows = len(heat.squares)
    columns = len(heat.squares[0])
    most = max(map(max, heat.squares))
    least_cell = 48 if max(rows, columns) <= 12 else 28
    width = len(digits(most))
    as_shares = width > _MAX_DIGITS
    if as_shares:
        width = _SHARE_WIDTH
        notes.append("Each square shows its share of the solutions. Point at it for their number.")
    cell = max(least_cell, 8 * width + 12)
    parts = rulers(MARGIN, MARGIN, rows, columns, cell)
    for r, c in product(range(rows), range(columns)):
        uses = heat.squares[r][c]
        x = MARGIN + c * cell
        y = MARGIN + r * cell
        if (r, c) in walls:
            background, colour = WALL, "#ffffff"
            label = "#"
        else:
            background, colour = heat_colours(uses, most, count)
            label = "×" if count is not None and not uses else _label(uses, heat, as_shares)
        if as_shares:
            parts.append(f"<g><title>{digits(uses)}</title>")
        parts.append(
            f'<rect x="{x}" y="{y}" width="{cell}" height="{cell}" '
            f'fill="{background}" stroke="#fff"/>'
        )
        parts.append(text(x + cell / 2, y + cell / 2 + 5, label, 13, colour, "middle"))
        if uses and uses == count:
            parts.append(
                f'<circle cx="{x + cell / 2}" cy="{y + cell / 2}" r="{cell / 2 - 3}" '
                'fill="none" stroke="#fff" stroke-width="2"/>'
            )
        if as_shares:
            parts.append("</g>")
    return document(parts, columns * cell + 2 * MARGIN, rows * cell + 2 * MARGIN, notes)


def heat_table(heat: Heatmap, screen: Screen | None) -> str:
    """Draw a heatmap for a terminal. Without a screen, give the bare numbers."""
    squares = heat.squares
    most = max(map(max, squares))
    width = len(digits(most))
    if screen is None:
        return "".join(
            " ".join(digits(uses).rjust(width) for uses in row) + "\n" for row in squares
        )
    as_shares = width > _MAX_DIGITS and (width + 2) * len(squares[0]) >= screen.width
    if as_shares:
        width = _SHARE_WIDTH
    count = _exact_count(heat)
    walls = _walls(heat)
    margin = len(str(len(squares) - 1))
    columns = range(len(squares[0]))
    width = max(width, len(str(columns[-1])))

    def cell(r: int, c: int) -> str:
        if (r, c) in walls:
            return screen.paint(f" {'#':>{width}} ", "#ffffff", WALL)
        uses = squares[r][c]
        if count is not None and uses == 0:
            label = f" {screen.symbol('·', '.'):>{width}} "
        elif uses == count:
            label = f"[{_label(uses, heat, as_shares):>{width}}]"
        else:
            label = f" {_label(uses, heat, as_shares):>{width}} "
        background, colour = heat_colours(uses, most, count)
        return screen.paint(label, colour, background)

    numbers = "".join(f" {c:>{width}} " for c in columns)
    lines = [f"{' ' * margin} {numbers}".rstrip()]
    side = " "
    if not screen.colours:  # then only a frame sets the table apart from its rulers
        side = screen.symbol("│", "|")
        top = screen.symbol("┌", "+") + screen.symbol("─", "-") * len(numbers)
        lines.append(" " * margin + top)
    for r in range(len(squares)):
        lines.append(f"{r:>{margin}}{side}{''.join(cell(r, c) for c in columns)}")
    if as_shares:
        lines.append("These are shares of the solutions; -o FILE writes the exact numbers.")
    return "\n".join(lines) + "\n"


def _label(uses: int, heat: Heatmap, as_share: bool) -> str:
    """Return a square's number, or its share of all solutions, never rounded to none or all."""
    if not as_share:
        return digits(uses)
    if uses in (0, heat.count):
        return "100%" if uses else "0%"
    share = uses / heat.count
    if share < 0.001:
        return "<0.1%"
    if share > 0.999:
        return ">99.9%"
    return f"{share:.1%}"


def _exact_count(heat: Heatmap) -> int | None:
    return heat.count if heat.status == "complete" else None


def _walls(heat: Heatmap) -> Set[Square]:
    return heat.problem.layout.walls if heat.problem else frozenset()
