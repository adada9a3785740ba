"""Reads and writes Star Battle in the two forms of puzz.link: an address, and a pzprv3 file.

An address ends in a bit for each pair of neighbouring squares, which is 1 where a border parts
them. The bits are written five to a digit, in base 32. A file has a grid of the regions' numbers,
and then a grid of the player's marks.
"""

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise, product, takewhile
from urllib.parse import unquote

from cp_queens.errors import InputError, plural, quoted, shorten
from cp_queens.formats.cells import COMMENT, TextLine, numbered_lines
from cp_queens.formats.reading import Level, Reading, Request, connected_parts, regions_puzzle
from cp_queens.formats.remarks import Remark, on_titles
from cp_queens.formats.text import errors_at, line_numbers
from cp_queens.problems.board import Square
from cp_queens.problems.grid import MAX_GRID_SIZE, GridProblem
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Block, Place, Region

_DIGITS = "0123456789abcdefghijklmnopqrstuv"
_BITS_PER_DIGIT = 5
# It ends where a sentence, Markdown, a table's cell, or a tracker's own parameters go on.
_ADDRESS = re.compile(
    r"(?i)(?:/p(?:\.html)?\?(?:\w+=\w*&)*|(?<!\S)\??(?=starbattle/))"
    r"(?P<kind>[\w.]+)/(?P<rest>[^\s\"'`*<>()\[\]|,;!?&#]*)"
)
_VERSION = re.compile(r"(?i)pzprv3(\.[0-9]+)?\s*(/|$)")
# The address of a game in progress holds a whole file. Its spaces may be written as %20.
_FILE_IN_ADDRESS = re.compile(r"(?i)(?<=[?&])pzprv3(\.[0-9]+)?/(?:(?=\S*%20)[^\s\"'`<>)\]]*|.*)")
_HEADER_LINES = 5  # the kind, the two sides, the stars, and the number of regions
_MARKS = {"#": Place, "+": Block}


def _neighbours(n: int) -> list[tuple[Square, Square] | None]:
    """Return the two squares for each bit of an address. None pads each half to a whole digit."""
    padding = [None] * (-n * (n - 1) % _BITS_PER_DIGIT)
    beside = [((r, c), (r, c + 1)) for r in range(n) for c in range(n - 1)]
    below = [((r, c), (r + 1, c)) for r in range(n - 1) for c in range(n)]
    return [*beside, *padding, *below, *padding]


def is_address(text: str) -> bool:
    return bool(_ADDRESS.search(unquote(text)))


def address_levels(text: str) -> list[Level]:
    """Find a level in each address. A line with none is a title, and so is a comment."""
    levels: list[Level] = []
    titles: list[int] = []  # it is complete before any level is read
    for line in numbered_lines(text):
        plain = unquote(line.text)
        if COMMENT.match(plain) or not _ADDRESS.search(plain):
            titles.append(line.number)
        elif files := list(_FILE_IN_ADDRESS.finditer(line.text)):
            for file in files:
                _, *lines = _split_at_slashes(TextLine(line.number, unquote(file[0])))
                levels.append(partial(_read_pzprv3, lines, titles))
        else:
            levels += [partial(_read_address, each, titles) for each in _ADDRESS.finditer(plain)]
    return levels


def _read_address(address: re.Match[str], titles: list[int], request: Request) -> Reading:
    parts = address["rest"].lower().rstrip("/.:").split("/")
    _refuse_variant(parts[0])
    n, stars = _size_and_stars(address["kind"], parts[:3])
    borders = _borders("/".join(parts[3:]), n)
    regions = connected_parts(product(range(n), range(n)), lambda a, b: (a, b) not in borders)
    names = {square: k for k, region in enumerate(regions) for square in region}
    grid = [[names[r, c] for c in range(n)] for r in range(n)]
    problem = regions_puzzle(grid, request.setup, stars)
    return Reading(problem, "a puzz.link address", _remarks(titles))


def _refuse_variant(text: str) -> None:
    if text.lower().startswith("v:"):
        raise InputError(
            f"{quoted(text)} marks a puzzle with variant rules, and does not say what they are; "
            "to take the standard rules, remove it"
        )


def _borders(digits: str, n: int) -> set[tuple[Square, Square]]:
    """Return the neighbours that the digits of an address part."""
    if stray := re.search("[^0-9a-v]", digits):
        raise InputError(f"the borders are written with 0 to 9 and a to v, not {quoted(stray[0])}")
    neighbours = _neighbours(n)
    needed = len(neighbours) // _BITS_PER_DIGIT
    if len(digits) != needed:
        cause = "it is cut short" if len(digits) < needed else "the rest is not understood"
        raise InputError(
            f"the borders of a board of {n} take {needed} characters, but the address "
            f"has {len(digits)}: {cause}"
        )
    bits = "".join(f"{_DIGITS.index(digit):05b}" for digit in digits)
    return {pair for pair, bit in zip(neighbours, bits, strict=True) if pair and bit == "1"}


def _size_and_stars(kind: str, numbers: list[str]) -> tuple[int, int]:
    """Read what both forms start with: the kind of puzzle, its two sides, and its stars."""
    if not re.fullmatch("(?i)starbattle(_edit|_play)?", kind):
        raise InputError(f"this is a puzzle of the kind {quoted(kind)}; only starbattle is read")
    if len(numbers) != 3 or not all(re.fullmatch("0*[1-9][0-9]{0,8}", each) for each in numbers):
        raise InputError(
            "starbattle is followed by the two sides and the stars, each at least 1, "
            f"not {quoted(' '.join(numbers))}"
        )
    n, other, stars = map(int, numbers)
    if n != other or n > MAX_GRID_SIZE:
        raise InputError(
            f"a Star Battle is square and at most {MAX_GRID_SIZE} wide, not {n} x {other}"
        )
    return n, stars


def _remarks(titles: list[int]) -> tuple[Remark, ...]:
    return (on_titles(line_numbers(titles)),) if titles else ()


def is_pzprv3(lines: Sequence[str]) -> bool:
    return any(_VERSION.match(line) for line in lines[:3])


def pzprv3_levels(text: str) -> list[Level]:
    """Find a level after each line `pzprv3`. The lines before the first are titles."""
    lines = [part for line in numbered_lines(text) for part in _split_at_slashes(line)]
    starts = [index for index, line in enumerate(lines) if _VERSION.match(line.text)]
    if not starts:
        return []
    titles = [line.number for line in lines[: starts[0]]]
    return [
        partial(_read_pzprv3, lines[start + 1 : end], titles)
        for start, end in pairwise([*starts, len(lines)])
    ]


def _split_at_slashes(line: TextLine) -> list[TextLine]:
    """Return the lines of a whole file that is written on one, or else just the line."""
    text = line.text.strip()
    parts = text.split("/") if _VERSION.match(text) else [text]
    return [TextLine(line.number, part.strip()) for part in parts if part.strip()]


def _read_pzprv3(lines: list[TextLine], titles: list[int], request: Request) -> Reading:
    for line in lines:
        with errors_at(f"line {line.number}"):
            _refuse_variant(line.text)
    if len(lines) < _HEADER_LINES:
        raise InputError("the file ends before its regions")
    kind, *numbers, stated_regions = lines[:_HEADER_LINES]
    with errors_at(f"line {kind.number}"):
        n, stars = _size_and_stars(kind.text, [line.text for line in numbers])
    end = _end_of_board(lines)
    rows = lines[_HEADER_LINES:end]
    if len(rows) not in (n, 2 * n):
        raise InputError(
            f"a board of {n} has {n} rows of regions and {n} of marks, not {len(rows)} in all"
        )
    regions = [_cells(row, n, "[0-9]+", "a region's number") for row in rows[:n]]
    moves = [
        _MARKS[mark](r, c, origin=f"line {row.number}")
        for r, row in enumerate(rows[n:])
        for c, mark in enumerate(_cells(row, n, "[#+.]", "#, + or ."))
        if mark != "."
    ]
    problem = regions_puzzle(regions, request.setup, stars)
    found = len(problem.constraints)
    if stated_regions.text != str(found):
        raise InputError(
            f"line {stated_regions.number} says {quoted(stated_regions.text)} regions, not {found}"
        )
    remarks = _remarks(titles + [line.number for line in lines[end:]])
    return Reading(problem, "a pzprv3 file", remarks, moves=tuple(moves))


def _end_of_board(lines: list[TextLine]) -> int:
    """Return the index after the last row. Comments, notes and the editor's undo list follow it."""
    end = len(list(takewhile(lambda line: not re.match("(info|history):", line.text), lines)))
    while COMMENT.match(lines[end - 1].text) and not re.fullmatch(r"#( \S)+", lines[end - 1].text):
        end -= 1
    return end


def _cells(row: TextLine, n: int, pattern: str, wanted: str) -> list[str]:
    """Return the n cells of a row. Each must match the pattern, which `wanted` puts in words."""
    cells = row.text.split()
    if len(cells) != n:
        raise InputError(f"line {row.number} has {plural(len(cells), 'square')}, not {n}")
    for cell in cells:
        if not re.fullmatch(pattern, cell):
            raise InputError(f"line {row.number}: {quoted(cell)} is not {wanted}")
    return cells


def write_address(problem: AnyProblem) -> str:
    n, stars, regions = _star_battle(problem)
    for rule in problem.constraints:
        if not isinstance(rule, Region):
            raise InputError(f"an address cannot hold {rule}; pzprv3 has it as a player's mark")
    bits = ""
    for pair in _neighbours(n):
        is_border = pair is not None and regions[pair[0]] != regions[pair[1]]
        bits += "1" if is_border else "0"
    starts = range(0, len(bits), _BITS_PER_DIGIT)
    digits = "".join(_DIGITS[int(bits[start : start + _BITS_PER_DIGIT], 2)] for start in starts)
    return f"https://puzz.link/p?starbattle/{n}/{n}/{stars}/{digits}\n"


def write_pzprv3(problem: AnyProblem) -> str:
    n, stars, regions = _star_battle(problem)
    marks: dict[Square, str] = {}
    for rule in problem.constraints:
        if isinstance(rule, Place | Block):
            mark = "#" if isinstance(rule, Place) else "+"
            if marks.setdefault((rule.row, rule.column), mark) != mark:
                raise InputError(f"{rule.row},{rule.column} cannot be both placed and blocked")
    rows = [
        "".join(f"{cells.get((r, c), '.')} " for c in range(n))
        for cells in (regions, marks)
        for r in range(n)
    ]
    return "".join(f"{line}\n" for line in ("pzprv3", "starbattle", n, n, stars, n, *rows))


def _star_battle(problem: AnyProblem) -> tuple[int, int, dict[Square, int]]:
    """Return the size, the stars and each square's region, or refuse what puzz.link cannot hold."""
    n = problem.layout.rows
    stars = problem.stars if isinstance(problem, GridProblem) else 1
    only = "puzz.link holds only Star Battles"
    regions = sorted(sorted(r.members) for r in problem.constraints if isinstance(r, Region))
    names = {square: k for k, region in enumerate(regions) for square in region}
    is_partition = len(names) == sum(map(len, regions)) == n * n
    if n > MAX_GRID_SIZE or len(regions) != n or not is_partition:
        raise InputError(f"{only}: a board of n, up to {MAX_GRID_SIZE}, divided into n regions")
    if not stars or problem.variant != "no-touch":
        raise InputError(f"{only}, with the no-touch variant and as many stars in every line")
    for rule in problem.constraints:
        if not isinstance(rule, Region | Place | Block):
            raise InputError(f"{only}, and not the constraint {shorten(str(rule))}")
        if isinstance(rule, Region) and len(connected_parts(rule.members)) > 1:
            raise InputError(f"puzz.link knows a region by its borders, but {rule} is in pieces")
    return n, stars, names
