"""Reads a problem from a file of any format. The table of readers is in problem_readers.py."""

import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType

from cp_queens.errors import InputError, need_extra, one_line, one_of, plural, quoted, whole_number
from cp_queens.expressions.operators import Expression
from cp_queens.formats import puzzlink
from cp_queens.formats.board_setup import Setup
from cp_queens.formats.reading import Level, Reading, Request, problem_of
from cp_queens.formats.text import (
    File,
    errors_at,
    read_file,
)
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Constraint, Place, Rule
from cp_queens.problems.user import users_code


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
    # The readers compile many patterns, which a run without a file does not need.
    from cp_queens.formats.problem_readers import INPUT_FORMATS, text_levels

    if request.first_diagonals is not None:
        whole_number(request.first_diagonals, "the number of first diagonals", least=0)
    if request.input_format is not None:
        name = one_of(request.input_format, INPUT_FORMATS, "input format")
        request = request._replace(input_format=name)
    with errors_at(file.name):
        if file.picture:
            levels = _picture_levels(file.picture, request)
        else:
            levels = text_levels(file, request.input_format)
        if level is not None and whole_number(level, "the level", least=1) > len(levels):
            noun = "board" if file.picture else "level"
            raise InputError(f"it has {plural(len(levels), noun)}, so no level {quoted(level)}")
    readers: dict[str, Callable[[], Reading]] = {}
    for number, each in enumerate(levels, 1):
        if level in (None, number):
            name = f"{file.name} level {number}" if len(levels) > 1 else file.name
            readers[name] = partial(_read, name, each, request)
    return readers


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
