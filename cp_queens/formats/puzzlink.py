"""Star Battle as puzz.link has it, in and out: an address, and a pzprv3 file."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import product
from urllib.parse import unquote

from cp_queens.errors import InputError, plural, quoted, shorten
from cp_queens.formats.cells import COMMENT, TextLine, numbered
from cp_queens.formats.foreign.grid import grid_levels
from cp_queens.formats.foreign.grid_finder import NO_PROBLEM
from cp_queens.formats.reading import Level, Reading, Request, connected_parts, regions_puzzle
from cp_queens.formats.remarks import Remark, on_titles
from cp_queens.formats.text import blaming, line_numbers
from cp_queens.problems.board import Square
from cp_queens.problems.grid import MAX_GRID_SIZE, GridProblem
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Block, Place, Region

_DIGITS = "0123456789abcdefghijklmnopqrstuv"
# It ends where a sentence, Markdown, a table's cell, or a tracker's own parameters go on.
_ADDRESS = re.compile(
    r"(?i)(?:/p(?:\.html)?\?(?:\w+=\w*&)*|(?<!\S)\??(?=starbattle/))"
    r"(\w+)/([^\s\"'`*<>()\[\]|,;!?&#]*)"
)
_VERSION = re.compile(r"(?i)pzprv3(\.[0-9]+)?\s*(/|$)")
_MARKS = {"#": Place, "+": Block}


def _borders(n: int) -> list[tuple[Square, Square] | None]:
    """The neighbours that each bit of an address parts. None pads each half to a whole digit."""
    padding = [None] * (-n * (n - 1) % 5)
    beside = [((r, c), (r, c + 1)) for r in range(n) for c in range(n - 1)]
    below = [((r, c), (r + 1, c)) for r in range(n - 1) for c in range(n)]
    return [*beside, *padding, *below, *padding]


def is_address(text: str) -> bool:
    return bool(_ADDRESS.search(unquote(text)))


def has_addresses(lines: Sequence[str]) -> bool:
    """Beside a grid, an address is only its title."""
    others = [line for line in lines if not is_address(line)]
    if len(others) == len(lines):
        return False
    try:
        return not grid_levels("\n".join(others))
    except InputError as error:
        return str(error) == NO_PROBLEM


def address_levels(text: str) -> list[Level]:
    """Each address is a level. A line with none is a title, or it is a comment."""
    lines = [line._replace(text=unquote(line.text)) for line in numbered(text)]
    found = [
        (line.number, match)
        for line in lines
        if not COMMENT.match(line.text)
        for match in _ADDRESS.finditer(line.text)
    ]
    others = {line.number for line in lines} - {number for number, _ in found}
    remarks = (on_titles(line_numbers(others)),) if others else ()
    return [partial(_read_address, match[1], match[2], remarks) for _, match in found]


def _read_address(kind: str, rest: str, remarks: tuple[Remark, ...], request: Request) -> Reading:
    parts = rest.lower().rstrip("/.:").split("/")
    n, stars = _header(kind, parts[:3])
    digits, borders = "/".join(parts[3:]), _borders(n)
    if stray := re.search("[^0-9a-v]", digits):
        raise InputError(f"the borders are written with 0 to 9 and a to v, not {quoted(stray[0])}")
    if 5 * len(digits) != len(borders):
        cause = (
            "it is cut short" if 5 * len(digits) < len(borders) else "the rest is not understood"
        )
        raise InputError(
            f"the borders of a board of {n} take {len(borders) // 5} characters, but the address "
            f"has {len(digits)}: {cause}"
        )
    bits = "".join(f"{_DIGITS.index(digit):05b}" for digit in digits)
    walls = {pair for pair, bit in zip(borders, bits, strict=True) if bit == "1"}
    regions = connected_parts(product(range(n), range(n)), lambda a, b: (a, b) not in walls)
    names = {square: k for k, region in enumerate(regions) for square in region}
    grid = [[names[r, c] for c in range(n)] for r in range(n)]
    return Reading(regions_puzzle(grid, request.setup, stars), "a puzz.link address", remarks)


def _header(kind: str, numbers: list[str]) -> tuple[int, int]:
    """The size and the stars."""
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


def is_pzprv3(lines: Sequence[str]) -> bool:
    return any(_VERSION.match(line) for line in lines[:3])


def pzprv3_levels(text: str) -> list[Level]:
    lines = [
        TextLine(line.number, part.strip())
        for line in numbered(text)
        for part in (line.text.split("/") if _VERSION.match(line.text.strip()) else [line.text])
        if part.strip()
    ]
    starts = [i for i, line in enumerate(lines) if _VERSION.match(line.text)]
    ends = [*starts[1:], len(lines)]
    return [
        partial(_read_pzprv3, lines[start + 1 : end], lines[: starts[0]])
        for start, end in zip(starts, ends, strict=False)
    ]


def _read_pzprv3(lines: list[TextLine], titles: list[TextLine], request: Request) -> Reading:
    if len(lines) < 5:
        raise InputError("the file ends before its regions")
    with blaming(f"line {lines[0].number}"):
        n, stars = _header(lines[0].text, [line.text for line in lines[1:4]])
    # The editor keeps its notes and its undo list after the board.
    end = next((i for i, s in enumerate(lines) if re.match("(info|history):", s.text)), len(lines))
    while COMMENT.match(lines[end - 1].text) and not re.fullmatch(r"#( \S)+", lines[end - 1].text):
        end -= 1
    rows = [(line.number, line.text.split()) for line in lines[5:end]]
    if len(rows) not in (n, 2 * n):
        raise InputError(
            f"a board of {n} has {n} rows of regions and {n} of marks, not {len(rows)} in all"
        )
    for index, (number, cells) in enumerate(rows):
        if len(cells) != n:
            raise InputError(f"line {number} has {plural(len(cells), 'square')}, not {n}")
        pattern, wanted = ("[0-9]+", "a region's number") if index < n else ("[#+.]", "#, + or .")
        if stray := next((cell for cell in cells if not re.fullmatch(pattern, cell)), None):
            raise InputError(f"line {number}: {quoted(stray)} is not {wanted}")
    problem = regions_puzzle([cells for _, cells in rows[:n]], request.setup, stars)
    if lines[4].text != str(found := len(problem.constraints)):
        raise InputError(
            f"line {lines[4].number} says {quoted(lines[4].text)} regions, not {found}"
        )
    moves = tuple(
        _MARKS[cell](r, c, origin=f"line {number}")
        for r, (number, cells) in enumerate(rows[n:])
        for c, cell in enumerate(cells)
        if cell != "."
    )
    others = [line.number for line in (*titles, *lines[end:])]
    remarks = (on_titles(line_numbers(others)),) if others else ()
    return Reading(problem, "a pzprv3 file", remarks, moves=moves)


def write_address(problem: AnyProblem) -> str:
    n, stars, names = _star_battle(problem)
    for rule in problem.constraints:
        if not isinstance(rule, Region):
            raise InputError(f"an address cannot hold {rule}; pzprv3 has it as a player's mark")
    bits = "".join("1" if p and names[p[0]] != names[p[1]] else "0" for p in _borders(n))
    digits = "".join(_DIGITS[int(bits[i : i + 5], 2)] for i in range(0, len(bits), 5))
    return f"https://puzz.link/p?starbattle/{n}/{n}/{stars}/{digits}\n"


def write_pzprv3(problem: AnyProblem) -> str:
    n, stars, names = _star_battle(problem)
    marks: dict[Square, str] = {}
    for rule in problem.constraints:
        if isinstance(rule, Place | Block):
            mark = "#" if isinstance(rule, Place) else "+"
            if marks.setdefault((rule.row, rule.column), mark) != mark:
                raise InputError(f"{rule.row},{rule.column} cannot be both placed and blocked")
    rows = [
        "".join(f"{cells.get((r, c), '.')} " for c in range(n))
        for cells in (names, marks)
        for r in range(n)
    ]
    return "".join(f"{line}\n" for line in ("pzprv3", "starbattle", n, n, stars, n, *rows))


def _star_battle(problem: AnyProblem) -> tuple[int, int, dict[Square, int]]:
    """The size, the stars and each square's region; or why puzz.link has no such puzzle."""
    n, stars = problem.layout.rows, problem.stars if isinstance(problem, GridProblem) else 1
    only = "puzz.link holds only Star Battles"
    regions = sorted(sorted(r.members) for r in problem.constraints if isinstance(r, Region))
    names = {square: k for k, region in enumerate(regions) for square in region}
    if n > MAX_GRID_SIZE or len(regions) != n or not len(names) == sum(map(len, regions)) == n * n:
        raise InputError(f"{only}: a board of n, up to {MAX_GRID_SIZE}, divided into n regions")
    if not stars or problem.variant != "no-touch":
        raise InputError(f"{only}, with the no-touch variant and as many stars in every line")
    for rule in problem.constraints:
        if not isinstance(rule, Region | Place | Block):
            raise InputError(f"{only}, and not the constraint {shorten(str(rule))}")
        if isinstance(rule, Region) and len(connected_parts(rule.members)) > 1:
            raise InputError(f"puzz.link knows a region by its borders, but {rule} is in pieces")
    return n, stars, names
