"""Reads a problem from a file of any supported format."""

import os
import re

from cp_queens.errors import InputError, whole_number
from cp_queens.formats.asp import read_asp
from cp_queens.formats.brackets import Atom
from cp_queens.formats.cells import COMMENT
from cp_queens.formats.essence import read_essence
from cp_queens.formats.fields import size_of
from cp_queens.formats.minizinc import read_minizinc
from cp_queens.formats.position import read_grid, read_nested_grid
from cp_queens.formats.pycsp3 import read_pycsp3
from cp_queens.formats.reading import Reading
from cp_queens.formats.text import File, as_typed, blaming, read_file, without
from cp_queens.formats.toml_file import read_toml
from cp_queens.problem import Problem

_ASSIGNMENT = re.compile(r"""(?i)(?!sep=)(int\s*:\s*)?["']?[\w.-]+["']?\s*=(?!=)""")
_ESSENCE = re.compile(r"(?i)letting\s+\w+\s*(=|be\b)|language\s+essence|(num)?diags\s*=")
_FACT = re.compile(r"\w+\s*\([-\w\s,.]*\)\s*\.")
_LIST_OF_ROWS = re.compile(r"""\[\s*($|[\["'])|\[[^\]]*[,;\s][^\]]*\]|\[[^\]]*$|\[\s*\]""")


def load(path: str | os.PathLike[str], *, first_diagonals: int | None = None) -> Problem:
    """The problem in a file. `first_diagonals` picks an instance of a CSPLib `diags` family."""
    return read_problem(read_file(path), first_diagonals).problem


def read_problem(file: File, first_diagonals: int | None) -> Reading:
    if first_diagonals is not None:
        whole_number(first_diagonals, "the number of first diagonals", least=0)
    with blaming(file.name):
        reading = _read(file, first_diagonals)
        if first_diagonals is not None and not reading.is_family:
            raise InputError("it has no list of diags to take the first diagonals from")
    return reading


def _read(file: File, first_diagonals: int | None) -> Reading:
    """The content decides. The extension only settles what the content leaves open."""
    bare = without(r"/\*\s[\s\S]*?\*/|%\*\s[\s\S]*?\*%", as_typed(file.text))
    numbered = [
        (number, line.strip()[:1000])
        for number, line in enumerate(bare.split("\n"), 1)
        if line.strip() and not COMMENT.match(line[:1000]) and not re.match(r"\s*\$\s", line)
    ]
    lines = [line for _, line in numbered]
    first = lines[0] if lines else ""
    assignments = [line for line in lines if _ASSIGNMENT.match(line)]
    # `n = 8` may be no more than the size line of a grid.
    is_grid = len(assignments) < len(lines) - 1 and not any(
        re.search(r"""[\["']""", a) for a in assignments
    )

    if first.startswith("{"):
        return read_pycsp3(file.text)
    if any(map(_ESSENCE.match, lines)) or (assignments and file.suffix == ".param"):
        return read_essence(file.text, first_diagonals)
    if any(map(_FACT.match, lines)) and not assignments:
        return read_asp(file.text)
    if assignments and (file.suffix == ".toml" or not is_grid):
        statement = re.split(r"[%#]", assignments[0])[0]
        is_minizinc = file.suffix == ".dzn" or ";" in statement.split('"')[0]
        return read_minizinc(file.text) if is_minizinc else read_toml(file.text)
    if start := next((number for number, line in numbered if _LIST_OF_ROWS.match(line)), None):
        return read_nested_grid(_from_line(start, numbered, file.text))
    if (
        len(lines) == 1
        and re.fullmatch(r"[1-9][0-9]{0,8}", first)
        and not re.search(r"(?m)^\s*#[\W_qxQX]*$", bare)
    ):
        return Reading(Problem(size_of(Atom(numbered[0][0], first))), "a board size")
    return read_grid(file.text)


def _from_line(start: int, numbered: list[tuple[int, str]], text: str) -> str:
    """The text with the titles above line `start` blanked."""
    titles = {
        number for number, line in numbered if number < start and re.search(r"[^\W\d_]{3}", line)
    }
    return "\n".join(
        "" if number in titles else line for number, line in enumerate(text.split("\n"), 1)
    )
