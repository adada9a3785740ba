"""Reads a problem from a file of any supported format: the table of readers."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from cp_queens.errors import InputError, need_extra, one_line, one_of, plural, quoted, whole_number
from cp_queens.expressions.operators import Expression
from cp_queens.formats import puzzlink
from cp_queens.formats.board_setup import Setup
from cp_queens.formats.cells import COMMENT, possible_splits, stated_size
from cp_queens.formats.foreign.asp import is_asp, read_asp
from cp_queens.formats.foreign.essence import is_essence, read_essence
from cp_queens.formats.foreign.grid import MATRICES, fen_levels, grid_levels, is_fen
from cp_queens.formats.foreign.grid_finder import NoProblemError
from cp_queens.formats.foreign.json_levels import is_json, json_levels
from cp_queens.formats.foreign.minizinc import has_level, read_minizinc
from cp_queens.formats.foreign.titles import is_stars_setting
from cp_queens.formats.own.problem_file import VERSION_OF_KEY, read_toml
from cp_queens.formats.reading import Level, Reading, Request, problem_of
from cp_queens.formats.text import (
    COMMENT_BLOCK,
    STRING,
    File,
    as_typed,
    blanked,
    errors_at,
    read_file,
)
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Constraint, Place, Rule
from cp_queens.problems.user import users_code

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
    "puzzlink": ProblemReader(puzzlink.address_levels, puzzlink.has_addresses),
    "size": ProblemReader(_one_level(_read_size), _is_size),
    "grid": ProblemReader(grid_levels, lambda _: True),  # it says so if there is no grid
}
INPUT_FORMATS = (*READERS, *MATRICES)


def load(
    path: str | os.PathLike[str],
    *,
    first_diagonals: int | None = None,
    input_format: str | None = None,
    stars: int | None = None,
    level: int | None = None,
    moves: bool = False,
) -> AnyProblem:
    """Read the problem in a file, which may be a screenshot.

    Args:
        path: The file, "-" for standard input, or a puzz.link address.
        first_diagonals: Picks an instance of a CSPLib `diags` family.
        input_format: How to read it, where its text leaves that open: "toml", "json", "essence",
            "minizinc", "asp", "fen", "size", "puzzlink", "pzprv3" or "grid"; for a grid of 0
            and 1, "matrix" (1 is a queen), "allowed", "blocked" or "walls". The last two also say
            what #, x and * are in a position.
        stars: For Star Battle, how many in each row, whatever the file says.
        level: Which problem of a file that has several, counted from 1.
        moves: Take a player's marks as placed queens and blocked squares; else they are left out.

    Returns:
        A Problem, or a GridProblem if it does not have one queen in each row of a square board.
        If a problem file had to be migrated, a note is logged to "cp_queens" as a warning.

    >>> load("examples/position.txt").n
    8
    """
    if stars is not None:
        stars = whole_number(stars, "the number of stars", least=1)
    request = Request(Setup(stars=stars), input_format, first_diagonals, moves)
    return problem_of(read_problem(problem_file(path), request, level))


def problem_file(path: str | os.PathLike[str]) -> File:
    """Read a file. A puzz.link address stands for a file that holds it; nothing is fetched."""
    if isinstance(path, str) and puzzlink.is_address(path) and not os.path.exists(path):
        return File(one_line(path.strip()), "", path)
    return read_file(path, or_picture=True)


def read_problem(file: File, request: Request, level: int | None = None) -> Reading:
    """Read the only problem in a file, or the level that is asked for."""
    levels = levels_in(file, request, level)
    if len(levels) > 1:
        noun = "boards" if file.picture else "levels"
        raise InputError(
            f"{file.name}: it has {len(levels):,} {noun}, and not a single problem; "
            "take one with --level K"
        )
    (read,) = levels.values()
    return read()


def levels_in(
    file: File, request: Request, level: int | None = None
) -> dict[str, Callable[[], Reading]]:
    """Return a function that reads each level, or the one that is asked for, by its name."""
    if request.first_diagonals is not None:
        whole_number(request.first_diagonals, "the number of first diagonals", least=0)
    if request.input_format is not None:
        name = one_of(request.input_format, INPUT_FORMATS, "input format")
        request = request._replace(input_format=name)
    with errors_at(file.name):
        levels = _find_levels(file, request)
        if level is not None and whole_number(level, "the level", least=1) > len(levels):
            noun = "board" if file.picture else "level"
            raise InputError(f"it has {plural(len(levels), noun)}, so no level {quoted(level)}")
    readers: dict[str, Callable[[], Reading]] = {}
    for number, each in enumerate(levels, 1):
        if level in (None, number):
            name = f"{file.name} level {number}" if len(levels) > 1 else file.name
            readers[name] = partial(_read, name, each, request)
    return readers


def _find_levels(file: File, request: Request) -> list[Level]:
    if file.picture:
        return _picture_levels(file.picture, request)
    if _EXPORTED.match(file.text):
        raise InputError("this is a model or a picture; only TOML from export loads back")
    reader = READERS.get(request.input_format or "") or _reader_of(file)
    levels = reader.levels(file.text)
    if not levels:
        raise NoProblemError
    return levels


def _picture_levels(content: bytes, request: Request) -> list[Level]:
    """Return a level for each board in a picture."""
    if request.input_format:
        raise InputError(
            f"this is a picture, and --input-format {request.input_format} is for text"
        )
    need_extra("reading a screenshot", "PIL", "Pillow", "image")
    need_extra("reading a screenshot", "scipy", "SciPy", "image")
    from cp_queens.formats.screenshot.reader import screenshot_levels

    return screenshot_levels(content)


def _read(name: str, level: Level, request: Request) -> Reading:
    with errors_at(name):
        reading = level(request)
        if request.first_diagonals is not None and not reading.is_family:
            raise InputError("it has no list of diags to take the first diagonals from")
        reading = reading.with_moves(taken=request.takes_moves)
        problem = reading.problem
        if problem.layout.names_pieces and not reading.names_pieces:
            problem = problem.with_constraints(map(_of_a_queen, problem.constraints))
    return reading._replace(problem=problem, source=name)


def _of_a_queen(rule: Rule) -> Rule:
    """Keep a queen that a file places a queen, when the options bring other pieces."""
    return replace(rule, group=rule.group or "queen") if isinstance(rule, Place) else rule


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


def with_model(problem: AnyProblem, path: str) -> AnyProblem:
    """Run a Python file, and add what its `constraints(n)` returns. `n` is the number of rows."""
    module = ModuleType(f"cpqueens_model_{Path(path).stem}")
    module.__file__ = path
    source = read_file(path).text
    # Dataclasses look their module up. It is unlisted again so that a cluster is sent the code.
    sys.modules[module.__name__] = module
    try:
        with users_code("loading the model", path):
            exec(compile(source, path, "exec"), vars(module))
    finally:
        del sys.modules[module.__name__]
    if not callable(getattr(module, "constraints", None)):
        raise InputError(f"{path} must define a function constraints(n)")
    with users_code("constraints(n)", path):
        given = module.constraints(problem.layout.rows)
        is_one = isinstance(given, str | Expression | Constraint) or not isinstance(given, Iterable)
        constraints = [given] if is_one else list(given)
    with errors_at(f"{path}, in what constraints(n) returns"):
        return problem.require(*constraints)
