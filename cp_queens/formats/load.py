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
from cp_queens.formats.cells import COMMENT, is_fen, splits, stated_size, without_comment
from cp_queens.formats.foreign import instances
from cp_queens.formats.foreign.grid import MATRICES, fen_levels, grid_levels
from cp_queens.formats.foreign.grid_finder import NO_PROBLEM, is_stars_setting
from cp_queens.formats.own.problem_file import read_toml
from cp_queens.formats.reading import Level, Reading, Request
from cp_queens.formats.text import (
    COMMENT_BLOCK,
    STRING,
    File,
    as_typed,
    blaming,
    read_file,
    without,
)
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Constraint, Place, Rule
from cp_queens.problems.user import users_code

_ASSIGNMENT = re.compile(
    r"""(?i)(?!sep=)((int|array\s*\[[^:]*)\s*:\s*)?["']?[\w.-]+["']?\s*=(?!=)"""
)


def _has_assignments(lines: list[str]) -> bool:
    """`n = 8` and `stars = 2` may also be the header of a grid."""
    assignments = [line for line in lines if _ASSIGNMENT.match(line)]
    is_header = all(stated_size(line) or is_stars_setting(line) for line in assignments)
    has_rows = any("=" not in line and line not in ("[data]", ";") for line in lines)
    return bool(assignments) and not (is_header and has_rows)


def _is_minizinc(lines: list[str]) -> bool:
    assignment = re.sub(STRING, "", next(filter(_ASSIGNMENT.match, lines), ""))
    return _has_assignments(lines) and bool(re.match(r"[^%#\"']*(;|\[\|)", assignment))


def _is_fen(lines: list[str]) -> bool:
    """With no number in it, it is a grid on one line."""
    return any(is_fen(without_comment(s)) and re.search("[0-9]/|/[0-9]", s) for s in lines[:3])


def _is_size(lines: list[str]) -> bool:
    size = stated_size(lines[0]) if len(lines) == 1 else None
    return bool(size and (size[0] == size[1] or re.search("[x×X]", lines[0])))


def _read_size(text: str, request: Request) -> Reading:
    lines = _content(text)
    if not _is_size(lines) or not (size := stated_size(lines[0])):
        raise InputError("a size is one line, such as 8 or 6x8")
    rows, columns = size
    problem = request.setup.problem(rows, None if rows == columns else columns)
    return Reading(problem, "a board size")


_EXPORTED = re.compile(r"""(?:%.*\n|\s)*+(?:include\s+"|<svg\s|variables\s*\{)""")


class ProblemReader(NamedTuple):
    levels: Callable[[str], list[Level]]
    claims: Callable[[list[str]], bool]  # from the lines that are not blank or comments


def _one(read: Callable[[str, Request], Reading]) -> Callable[[str], list[Level]]:
    return lambda text: [partial(read, text)]


READERS: Mapping[str, ProblemReader] = {
    "json": ProblemReader(instances.json_levels, instances.is_json),
    "pzprv3": ProblemReader(puzzlink.pzprv3_levels, puzzlink.is_pzprv3),
    "essence": ProblemReader(_one(instances.read_essence), instances.is_essence),
    "minizinc": ProblemReader(_one(instances.read_minizinc), _is_minizinc),
    "toml": ProblemReader(_one(read_toml), _has_assignments),
    "asp": ProblemReader(_one(instances.read_asp), instances.is_asp),
    "fen": ProblemReader(fen_levels, _is_fen),
    "puzzlink": ProblemReader(puzzlink.address_levels, puzzlink.has_addresses),
    "size": ProblemReader(_one(_read_size), _is_size),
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

    >>> load("examples/position.txt").n
    8
    """
    if stars is not None:
        stars = whole_number(stars, "the number of stars", least=1)
    request = Request(Setup(stars=stars), input_format, first_diagonals, moves)
    return read_problem(problem_file(path), request, level).problem


def problem_file(path: str | os.PathLike[str]) -> File:
    """An address stands for a file that holds it. Nothing is fetched."""
    if isinstance(path, str) and puzzlink.is_address(path) and not os.path.exists(path):
        return File(one_line(path.strip()), "", path)
    return read_file(path, or_picture=True)


def read_problem(file: File, request: Request, level: int | None = None) -> Reading:
    levels = levels_in(file, request, level)
    if len(levels) > 1:
        raise InputError(
            f"{file.name}: it has {len(levels):,} levels, and not a single problem; "
            "take one with --level K"
        )
    return levels.popitem()[1]()


def levels_in(
    file: File, request: Request, level: int | None = None
) -> dict[str, Callable[[], Reading]]:
    """The name of each level, or of the one that is asked for, and the function that reads it."""
    if request.first_diagonals is not None:
        whole_number(request.first_diagonals, "the number of first diagonals", least=0)
    if request.input_format is not None:
        name = one_of(request.input_format, INPUT_FORMATS, "input format")
        request = request._replace(input_format=name)
    with blaming(file.name):
        if _EXPORTED.match(file.text):
            raise InputError("this is a model or a picture; only TOML from export loads back")
        reader = READERS.get(request.input_format or "") or _reader_of(file)
        levels = (
            [partial(_read_picture, file.picture)] if file.picture else reader.levels(file.text)
        )
        if not levels:
            raise InputError(NO_PROBLEM)
        if level is not None and whole_number(level, "the level", least=1) > len(levels):
            raise InputError(f"it has {plural(len(levels), 'level')}, so no level {quoted(level)}")
    taken = [level] if level else range(1, len(levels) + 1)
    named = {file.name + f" level {k}" * (len(levels) > 1): levels[k - 1] for k in taken}
    return {name: partial(_read, name, each, request) for name, each in named.items()}


def _read_picture(content: bytes, request: Request) -> Reading:
    if request.input_format:
        raise InputError(
            f"this is a picture, and --input-format {request.input_format} is for text"
        )
    need_extra("reading a screenshot", "PIL", "Pillow", "image")
    need_extra("reading a screenshot", "scipy", "SciPy", "image")
    from cp_queens.formats.screenshot.reader import read_screenshot

    return read_screenshot(content, request)


def _read(name: str, level: Level, request: Request) -> Reading:
    with blaming(name):
        reading = level(request)
        if request.first_diagonals is not None and not reading.is_family:
            raise InputError("it has no list of diags to take the first diagonals from")
        reading = reading.with_moves(taken=request.takes_moves)
        problem = reading.problem
        if problem.layout.names_pieces and not reading.names_pieces:
            problem = problem.with_constraints(map(_of_a_queen, problem.constraints))
    return reading._replace(problem=problem, source=name)


def _of_a_queen(rule: Rule) -> Rule:
    """A queen that a file places is a queen still when the options bring other pieces."""
    return replace(rule, group=rule.group or "queen") if isinstance(rule, Place) else rule


def _reader_of(file: File) -> ProblemReader:
    """The first that claims the text. `n = 8` is three formats, so there the extension decides."""
    lines = _content(file.text)
    name = next(name for name, reader in READERS.items() if reader.claims(lines))
    if name in ("minizinc", "toml"):
        name = {".param": "essence", ".dzn": "minizinc"}.get(file.suffix, name)
    return READERS[name]


def _content(text: str) -> list[str]:
    """Every row of a grid may start with #, and then only a size above shows that it is a row."""
    bare = without(COMMENT_BLOCK, as_typed(text))
    lines = [s for each in bare.split("\n") if (s := each.strip()[:1000]) and s[:2] != "$ "]
    content = [line for line in lines if not COMMENT.match(line)]
    n, _ = (stated_size(content[0]) if content else None) or (0, 0)
    rows = [
        line
        for line in lines
        if n > 1 and COMMENT.match(line)
        if any(len(cells) == n and " " not in cells for _, cells in splits(line))
    ]
    return content + rows if 2 * len(rows) > n else content


def with_model(problem: AnyProblem, path: str) -> AnyProblem:
    """Add what the file's `constraints(n)` returns. On a rectangle, `n` is the rows."""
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
    with blaming(f"{path}, in what constraints(n) returns"):
        return problem.require(*constraints)
