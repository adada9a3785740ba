"""Deductions and mistakes, as a person would say them.

The page to play on words the deductions for the player's own board, in render/play/sentences.js.
"""

from collections.abc import Iterable, Sequence

from cp_queens.problems.pieces import VARIANTS
from cp_queens.problems.rules import Block, Place
from cp_queens.puzzles.bitboard import Bitboard, Unit, members, squares_of
from cp_queens.puzzles.deductions import Deduction
from cp_queens.puzzles.oracle import Mistakes

_BEYOND_HER_LINES = {
    VARIANTS["classic"]: "her diagonals",
    VARIANTS["no-touch"]: "the squares that touch her",
}
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def reason(deduction: Deduction, grid: Bitboard, noun: str) -> str:
    """Return a deduction in words. The `noun` is "queen" or "star"."""
    match deduction.rule:
        case "last-square":
            return _about_last_squares(deduction, grid, noun)
        case "queen":
            return _about_a_queen(deduction, grid, noun)
        case "confined" | "confined-group":
            return _about_confined_units(deduction, grid)
        case "blocks" | "line-pair":
            return _about_blocks(deduction, grid)
        case "band-full" | "band-tight":
            return _about_a_band(deduction, grid)
        case "would-empty":
            squares = _listed(_named(deduction.squares, grid), "or")
            return f"A {noun} on {squares} would leave {_no_room(deduction.units[0], grid)}."
        case "chain":
            return _about_a_chain(deduction, grid, noun)
        case _:
            return _about_a_search(deduction, grid, noun)


def _about_last_squares(deduction: Deduction, grid: Bitboard, noun: str) -> str:
    squares = _named(deduction.squares, grid)
    unit = _units(deduction.units)
    its = "its last" if len(squares) < grid.stars else "its"
    if len(squares) == 1:
        return f"There is only one square left in {unit}, so {its} {noun} goes on {squares[0]}."
    return (
        f"There are only {_number(len(squares))} squares left in {unit}, "
        f"so {its} stars go on {_listed(squares)}."
    )


def _about_a_queen(deduction: Deduction, grid: Bitboard, noun: str) -> str:
    full = [unit for unit in deduction.units if unit.squares & deduction.squares]
    attacks_others = bool(deduction.squares & ~squares_of(full))
    has = "have" if len(full) > 1 else "has"
    has_its_stars = f"{has} {_its(full)} {_stars(grid.stars)}"
    if grid.stars > 1 and not attacks_others:
        other_squares = f"{_its(full)} other squares"
        return f"{_capital(_each(full))} {has_its_stars}, so {other_squares} are ruled out."
    parts = []
    if full and grid.stars > 1:
        parts.append(f"the rest of {_each(full)}, which {has_its_stars}")
    elif full:
        parts.append(f"the rest of {_each(full)}")
    if attacks_others and noun == "star":
        parts.append("the squares that touch it")
    elif attacks_others:
        parts.append(_BEYOND_HER_LINES.get(grid.variant, "every square that she attacks"))
    queen = _name(deduction.queens[0], grid)
    return f"The {noun} on {queen} rules out {', as well as '.join(parts)}."


def _about_confined_units(deduction: Deduction, grid: Bitboard) -> str:
    units, within = deduction.units, deduction.within
    if grid.stars == 1:
        fact = f"All the open squares of {_units(units)} lie in {_units(within)}"
    else:
        fact = (
            f"{_needing(units, sum(deduction.needs), grid)}, and all {_its(units)} open "
            f"squares lie in {_units(within)}, which {_need(within)} just as many"
        )
    return f"{fact}, so the rest of {_those(within)} is ruled out."


def _about_blocks(deduction: Deduction, grid: Bitboard) -> str:
    where = _about_the_spot(deduction, grid, f"{_its(deduction.units)} other open squares")
    return f"{_needing(deduction.units, deduction.blocks, grid)}. {where}"


def _about_a_band(deduction: Deduction, grid: Bitboard) -> str:
    lines = deduction.within
    shares = _shares(deduction.units, deduction.needs)
    if deduction.rule == "band-full":
        them = "them" if len(lines) > 1 else "it"
        count = f"must take {shares}, for lack of room elsewhere. That fills {them}"
    else:
        count = f"can take at most {shares}. That is only just enough"
    needing = _needing(lines, sum(deduction.needs), grid)
    return f"{needing}, and {count}, so {_what_follows_in_a_band(deduction, grid)}"


def _shares(regions: Sequence[Unit], shares: Sequence[int]) -> str:
    """Return words such as "two from region A, plus one each from regions B and C"."""
    with_share: dict[int, list[Unit]] = {}
    for region, share in zip(regions, shares, strict=True):
        with_share.setdefault(share, []).append(region)
    parts = []
    for share, units in sorted(with_share.items(), reverse=True):
        each = " each" if len(units) > 1 else ""
        parts.append(f"{_number(share)}{each} from {_units(units)}")
    return ", plus ".join(parts)


def _what_follows_in_a_band(deduction: Deduction, grid: Bitboard) -> str:
    regions, lines = deduction.units, deduction.within
    if deduction.spot:
        owner = _units([region for region in regions if region.squares & deduction.spot])
        side = "in" if deduction.spot & squares_of(lines) else "outside"
        return (
            f"the open squares of {owner} {side} {_those(lines)} hold exactly "
            f"{_stars(deduction.blocks)}. {_about_the_spot(deduction, grid, 'the others')}"
        )
    if deduction.rule == "band-full":
        return f"the other regions' squares in {_those(lines)} are ruled out."
    spent = _units([region for region in regions if region.squares & deduction.squares])
    return f"no star of {spent} is left for the squares outside {_those(lines)}."


def _about_the_spot(deduction: Deduction, grid: Bitboard, other_squares: str) -> str:
    """Say where one of the stars that were just spoken of is, and what follows from that."""
    spot = _named(deduction.spot, grid)
    other_blocks = deduction.blocks - 1
    subject = "One" if other_blocks else "It"
    verb = "is" if len(spot) > 1 else "goes"
    words = f"{subject} {verb} on {_listed(spot, 'or')}"
    if other_blocks:
        hold = "blocks, which hold only one each"
        if other_blocks == 1:
            hold = "block, which holds only one"
        words += f", as {other_squares} fit in {_number(other_blocks)} 2 x 2 {hold}"
    if len(spot) > 1:
        either = "Either" if len(spot) == 2 else "Any of those"
        fill = f"fill {_each(deduction.filled)}, and " if deduction.filled else ""
        words += f". {either} would {fill}rule out {_listed(_named(deduction.squares, grid))}"
    return f"{words}."


def _about_a_chain(deduction: Deduction, grid: Bitboard, noun: str) -> str:
    *forcing, without_room = deduction.units
    why = f"to fit {_number(grid.stars)} in" if grid.stars > 1 else "the last square in"
    forced = [
        f"on {_name(queen, grid)} ({why} {_units([unit])})"
        for queen, unit in zip(deduction.queens, forcing, strict=True)
    ]
    (square,) = _named(deduction.squares, grid)
    return (
        f"A {noun} on {square} would force one {', then one '.join(forced)}, "
        f"and that would leave {_no_room(without_room, grid)}."
    )


def _about_a_search(deduction: Deduction, grid: Bitboard, noun: str) -> str:
    (square,) = _named(deduction.squares, grid)
    unit = _units(deduction.units)
    if deduction.action == "place":
        trial = f"{unit} needs a {noun} on {square}: without it"
    else:
        trial = f"if you try a {noun} on {square} in {unit}"
    return (
        f"There is no short argument here, but {trial}, every way of going on comes to a dead end."
    )


def about_mistakes(mistakes: Mistakes, piece: str) -> str:
    """Return a player's mistakes in words. The `piece` is "queen" or "star"."""
    parts = []
    for kind, noun in ((Place, piece), (Block, "block")):
        squares = [f"{move.row},{move.column}" for move in mistakes.moves if isinstance(move, kind)]
        if squares:
            nouns = f"{noun}s" if len(squares) > 1 else noun
            parts.append(f"the {nouns} on {_listed(squares)}")
    count = len(mistakes.moves)
    if mistakes.only_together:
        both = "both" if count == 2 else "all"
        verdict = f"cannot {both} be right, so take one of them back"
    elif count == 1:
        verdict = "is a mistake: no solution agrees with it"
    else:
        either = "either" if count == 2 else "any"
        verdict = f"are mistakes: no solution agrees with {either} of them"
    return f"{_capital(' and '.join(parts))} {verdict}."


def _needing(units: Sequence[Unit], need: int, grid: Bitboard) -> str:
    """Return words such as "Rows 3 and 4 need three more stars"."""
    has_some = need < grid.stars * len(units)
    return f"{_capital(_units(units))} {_need(units)} {_stars(need, more=has_some)}"


def _no_room(unit: Unit, grid: Bitboard) -> str:
    if grid.stars > 1:
        return f"no room for {_stars(grid.stars)} in {_units([unit])}"
    return f"no square for {_units([unit])}"


def _name(square: int, grid: Bitboard) -> str:
    row, column = divmod(square, grid.n)
    return f"{row},{column}"


def _named(squares: int, grid: Bitboard) -> list[str]:
    return [_name(square, grid) for square in members(squares)]


def _units(units: Sequence[Unit]) -> str:
    """Name units of one kind, as in "row 3" or "regions A and C"."""
    names = sorted((unit.name for unit in units), key=lambda name: (len(name), name))
    kind = f"{units[0].kind}s" if len(units) > 1 else units[0].kind
    return f"{kind} {_listed(names)}"


def _each(units: Sequence[Unit]) -> str:
    """Name units of different kinds, as in "row 3 and region A"."""
    return _listed(_units([unit]) for unit in units)


def _capital(words: str) -> str:
    """Capitalise the first letter. Unlike `str.capitalize`, leave a region's name alone."""
    return words[0].upper() + words[1:]


def _those(units: Sequence[Unit]) -> str:
    return f"those {units[0].kind}s" if len(units) > 1 else f"that {units[0].kind}"


def _its(units: Sequence[Unit]) -> str:
    return "their" if len(units) > 1 else "its"


def _need(units: Sequence[Unit]) -> str:
    return "need" if len(units) > 1 else "needs"


def _stars(count: int, *, more: bool = False) -> str:
    noun = "star" if count == 1 else "stars"
    return f"{_number(count)} more {noun}" if more else f"{_number(count)} {noun}"


def _number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def _listed(words: Iterable[str], conjunction: str = "and") -> str:
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last
