"""The table of the formats of problems, and the choice of the one that a text is in."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from cp_queens.errors import InputError
from cp_queens.formats import puzzlink
from cp_queens.formats.cells import COMMENT, possible_splits, stated_size
from cp_queens.formats.foreign.asp import is_asp, read_asp
from cp_queens.formats.foreign.essence import is_essence, read_essence
from cp_queens.formats.foreign.grid import MATRICES, fen_levels, grid_levels, is_fen
from cp_queens.formats.foreign.grid_finder import NoProblemError
from cp_queens.formats.foreign.json_levels import is_json, json_levels
from cp_queens.formats.foreign.minizinc import has_level, read_minizinc
from cp_queens.formats.foreign.titles import is_stars_setting
from cp_queens.formats.own.problem_file import VERSION_OF_KEY, read_toml
from cp_queens.formats.reading import Level, Reading, Request
from cp_queens.formats.text import (
    COMMENT_BLOCK,
    STRING,
    File,
    as_typed,
    blanked,
)

_ASSIGNMENT = re.compile(
    r"""(?i)(?!sep=)((int|array\s*\[[^:]*)\s*:\s*)?["']?[\w.-]+["']?\s*=(?!=)"""
)
# The start of a MiniZinc model, an SVG picture or a CP-SAT model.
_EXPORTED = re.compile(r"""(?:%.*\n|\s)*+(?:include\s+"|<svg\s|variables\s*\{)""")
_READER_OF_EXTENSION = {".param": "essence", ".dzn": "minizinc"}


def _has_assignments(lines: list[str]) -> bool:
    """Look for `name = value`. But `n = 8` and `stars = 2` may be the header of a grid."""
    assignments = [line for line in lines if _ASSIGNMENT.match(line)]
    is_header = all(stated_size(line) or is_stars_setting(line) for line in assignments)
    has_rows = any("=" not in line and line not in ("[data]", ";") for line in lines)
    return bool(assignments) and not (is_header and has_rows)


def _is_minizinc(lines: list[str]) -> bool:
    """Look for a semicolon or a matrix in the first assignment, which TOML cannot have."""
    if not _has_assignments(lines):
        return False
    first = next(line for line in lines if _ASSIGNMENT.match(line))
    return bool(re.match(r"[^%#\"']*(;|\[\|)", re.sub(STRING, "", first)))


def _has_addresses(lines: list[str]) -> bool:
    """Look for an address and no grid, since beside a grid an address is only its title."""
    others = [line for line in lines if not puzzlink.is_address(line)]
    if len(others) == len(lines):
        return False
    try:
        return not grid_levels("\n".join(others))
    except NoProblemError:
        return True
    except InputError:  # there is a grid, with a fault
        return False


def _is_size(lines: list[str]) -> bool:
    return _only_size(lines) is not None


def _only_size(lines: list[str]) -> tuple[int, int] | None:
    """Return the size in a text of one line. Two numbers that differ need an x between them."""
    size = stated_size(lines[0]) if len(lines) == 1 else None
    if size and size[0] != size[1] and not re.search("[x×X]", lines[0]):
        return None
    return size


def _read_size(text: str, request: Request) -> Reading:
    size = _only_size(_content(text))
    if size is None:
        raise InputError("a size is one line, such as 8 or 6x8")
    rows, columns = size
    problem = request.setup.problem(rows, None if rows == columns else columns)
    return Reading(problem, "a board size")


class ProblemReader(NamedTuple):
    """One format of problems: the finder of its levels, and the test of whether a text is in it."""

    levels: Callable[[str], list[Level]]  # finds the problems in a text
    claims: Callable[[list[str]], bool]  # knows its format by the lines that are not comments


def _one_level(read: Callable[[str, Request], Reading]) -> Callable[[str], list[Level]]:
    """Return the finder of levels for a format that holds a single problem."""
    return lambda text: [partial(read, text)]


# Without --input-format, the first that claims a text reads it.
READERS: Mapping[str, ProblemReader] = {
    "json": ProblemReader(json_levels, is_json),
    "pzprv3": ProblemReader(puzzlink.pzprv3_levels, puzzlink.is_pzprv3),
    "essence": ProblemReader(_one_level(read_essence), is_essence),
    "minizinc": ProblemReader(_one_level(read_minizinc), _is_minizinc),
    "toml": ProblemReader(_one_level(read_toml), _has_assignments),
    "asp": ProblemReader(_one_level(read_asp), is_asp),
    "fen": ProblemReader(fen_levels, is_fen),
    "puzzlink": ProblemReader(puzzlink.address_levels, _has_addresses),
    "size": ProblemReader(_one_level(_read_size), _is_size),
    "grid": ProblemReader(grid_levels, lambda _: True),  # it says so if there is no grid
}
INPUT_FORMATS = (*READERS, *MATRICES)


def text_levels(file: File, input_format: str | None) -> list[Level]:
    """Find the problems in a file of text, with the reader that is named or that claims it."""
    if _EXPORTED.match(file.text):
        raise InputError("this is a model or a picture; only TOML from export loads back")
    reader = READERS.get(input_format or "") or _reader_of(file)
    levels = reader.levels(file.text)
    if not levels:
        raise NoProblemError
    return levels


def _reader_of(file: File) -> ProblemReader:
    """Return the first reader that claims the text.

    `n = 8` is TOML, MiniZinc and Essence, so among those the keys and the extension decide.
    """
    lines = _content(file.text)
    name = next(name for name, reader in READERS.items() if reader.claims(lines))
    if name == "toml" and file.suffix != ".toml" and has_level(file.text, VERSION_OF_KEY):
        name = "minizinc"
    if name in ("minizinc", "toml"):
        name = _READER_OF_EXTENSION.get(file.suffix, name)
    return READERS[name]


def _content(text: str) -> list[str]:
    """Return the start of each line that is not blank or a comment."""
    bare = blanked(COMMENT_BLOCK, as_typed(text))
    starts = (line.strip()[:1000] for line in bare.split("\n"))
    lines = [line for line in starts if line and not line.startswith("$ ")]
    content = [line for line in lines if not COMMENT.match(line)]
    # Every row of a grid may start with #, and then only the size above shows that they are rows.
    size = stated_size(content[0]) if content else None
    if size and size[0] > 1:
        rows = [line for line in lines if COMMENT.match(line) and _has_cells(line, size[0])]
        if 2 * len(rows) > size[0]:
            return content + rows
    return content


def _has_cells(line: str, count: int) -> bool:
    return any(len(cells) == count and " " not in cells for _, cells in possible_splits(line))
