"""The options that state a problem or add to one, and how they become that problem."""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from inspect import Parameter
from typing import Annotated, Any

from cp_queens.cli.console import say
from cp_queens.cli.options import BOARD, CONSTRAINTS, FILES, PIECES, option
from cp_queens.cli.output import Output, destination
from cp_queens.errors import InputError, quoted, whole_number
from cp_queens.formats.board_setup import CHOICES, Setup
from cp_queens.formats.load import levels_in, problem_file, read_problem, with_model
from cp_queens.formats.reading import Reading, Request, notes_on
from cp_queens.formats.text import File
from cp_queens.problems.board import named_square
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Block, placed

_SIZE = re.compile(r"\s*[-+]?[0-9][0-9_]{0,30}\s*")
_RECTANGLE = re.compile(r"\s*([0-9]{1,30})\s*[xX×]\s*([0-9]{1,30})\s*")
_RANGE = re.compile(r"\s*([0-9]+)\s*(?:\.\.+|-)\s*([0-9]+)\s*")
_INTEGER = re.compile(r"\s*[-+]?[0-9]{1,30}\s*")

_TYPE_FOR_TYPER: dict[type, Any] = {
    bool: bool,
    int: int | None,
    str: str | None,
    list: list[str] | None,
}
_SECTION_OF_TOPIC = {"board": BOARD, "pieces": PIECES}


def setup_parameters() -> list[Parameter]:
    """Declare an option to Typer for each choice of a `Setup`."""
    parameters = []
    for name, choice in CHOICES.items():
        flag, _, metavar = choice.option.partition(" ")
        section = _SECTION_OF_TOPIC[choice.topic]
        declared = option(flag, metavar=metavar or None, help=choice.help, section=section)
        value_type = _TYPE_FOR_TYPER[choice.kind]
        default = False if choice.kind is bool else None
        parameters.append(
            Parameter(
                name,
                Parameter.KEYWORD_ONLY,
                default=default,
                annotation=Annotated[value_type, declared],
            )
        )
    return parameters


def setup_from(values: Mapping[str, Any]) -> Setup:
    """Return the setup that the values of those options state."""
    choices = {name: values[name] for name in CHOICES}
    if values["stars"] is not None:
        whole_number(values["stars"], "the number of stars", least=1)
    if values["queens"] is not None:
        choices["queens"] = _count(values["queens"])
    choices["walls"] = tuple(values["walls"] or ())
    choices["pieces"] = _pieces(values["pieces"] or [])
    return Setup(**choices)


def _pieces(texts: list[str]) -> tuple[tuple[str, int | str], ...]:
    """Read each KIND[=COUNT] as a name and a count, which is "any" if it is left out."""
    counts: dict[str, int | str] = {}
    for text in texts:
        name, equals_sign, count = text.partition("=")
        name = name.strip()
        if name in counts:
            raise InputError(f"the piece {quoted(name)} is given twice")
        counts[name] = _count(count.strip()) if equals_sign else "any"
    return tuple(counts.items())


def _count(text: str) -> int | str:
    """Read a number. Any other word stays as it is, for the problem to take or to refuse."""
    return int(text) if _INTEGER.fullmatch(text) else text


@dataclass
class RuleOptions:
    """What the command line says about a problem, beside its size or its file."""

    setup: Setup
    place: Annotated[
        list[str] | None,
        option(
            metavar="SQUARE",
            help="Put a queen on ROW,COLUMN or on d5; a piece, as d5=knight.",
            section=CONSTRAINTS,
        ),
    ] = None
    block: Annotated[
        list[str] | None,
        option(metavar="SQUARE", help="Keep queens off a square.", section=CONSTRAINTS),
    ] = None
    constraint: Annotated[
        list[str] | None,
        option(
            "-c",
            "--constraint",
            metavar="EXPR",
            help='A rule in the manner of Python, such as "q[0] < q[7]" or "not at(2, 3)". q[r] '
            "is the column of the queen in row r. docs/expressions.md lists the functions.",
            section=CONSTRAINTS,
        ),
    ] = None
    model: Annotated[
        list[str] | None,
        option(
            metavar="FILE.py",
            help="Run a file that defines constraints(n). See docs/own-constraint.md.",
            section=CONSTRAINTS,
        ),
    ] = None
    input_format: Annotated[
        list[str] | None,
        option(
            metavar="NAME", help="How to read a file whose text leaves that open.", section=FILES
        ),
    ] = None
    level: Annotated[
        int | None,
        option(metavar="K", help="Take the Kth problem of a file that has several.", section=FILES),
    ] = None
    first_diagonals: Annotated[
        int | None,
        option(metavar="D", help="Take the first D diagonals of a CSPLib family.", section=FILES),
    ] = None

    def problem(self, argument: str, *, takes_moves: bool = False) -> AnyProblem:
        """Return the problem of a size or a file, with these options. Says how a file was read.

        With `takes_moves`, a player's marks in the file become constraints.
        """
        if _SIZE.fullmatch(argument):
            return self.of_size(int(argument.replace("_", "")))
        sides = _RECTANGLE.fullmatch(argument)
        if sides and not os.path.isfile(argument):
            return self.of_size(int(sides[1]), int(sides[2]))
        reading = read_problem(_opened(argument), self._request(takes_moves), self.level)
        problem = self._added_to(reading.problem)
        for note in notes_on([reading]):
            say(note)
        if reading.drawing:
            say(reading.drawing)
        return problem

    def of_size(self, rows: int, columns: int | None = None) -> AnyProblem:
        """Return the problem that these options state on an empty board."""
        if self.first_diagonals is not None:
            raise InputError("--first-diagonals needs a CSPLib file with a list of diags")
        if self.level is not None:
            raise InputError("--level needs a problem in a file")
        if self.input_format:
            raise InputError(f"--input-format {self.input_format[-1]} needs a problem in a file")
        return self._added_to(self.setup.problem(rows, columns))

    def levels(self, path: str, readings: list[Reading]) -> dict[str, Callable[[], AnyProblem]]:
        """Return the name of each problem in a file, with a function that reads it.

        That function does not say how the problem was read, but appends it to `readings`.
        """

        def problem(read: Callable[[], Reading]) -> AnyProblem:
            reading = read()
            readings.append(reading)
            if reading.drawing:
                say(f"{reading.source} shows:\n{reading.drawing}")
            return self._added_to(reading.problem)

        levels = levels_in(_opened(path), self._request(takes_moves=False), self.level)
        return {name: partial(problem, read) for name, read in levels.items()}

    def destination(self, path: str | None, *files: str | None) -> AbstractContextManager[Output]:
        """Open the output, which must not be a model or one of the command's other `files`."""
        return destination(path, unless=[*files, *(self.model or [])])

    def _request(self, takes_moves: bool) -> Request:
        input_format = self.input_format[-1] if self.input_format else None
        return Request(self.setup, input_format, self.first_diagonals, takes_moves)

    def _added_to(self, problem: AnyProblem) -> AnyProblem:
        """Return the problem with the constraints that the options add."""
        layout = problem.layout
        places = [placed(text, layout) for text in self.place or []]
        blocks = [Block(*named_square(text, None, layout)) for text in self.block or []]
        problem = problem.require(*places, *blocks, *(self.constraint or []))
        for path in self.model or []:
            problem = with_model(problem, path)
        return problem


def _opened(argument: str) -> File:
    """Read the file that an argument names. If there is none, say what may have been meant."""
    try:
        return problem_file(argument)
    except InputError as error:
        if os.path.isdir(argument):
            raise InputError(
                f"{quoted(argument)} is a folder, and only compare takes several problems, as in: "
                f"cpqueens compare {shlex.quote(argument)} --task count"
            ) from None
        if ends := _RANGE.fullmatch(argument):
            sizes = f"{ends[1]}..{ends[2]}"
            raise InputError(
                f"{quoted(argument)} is a range; only count and compare take one, written as in: "
                f"cpqueens count {sizes}, or cpqueens compare {sizes}"
            ) from None
        if isinstance(error.__cause__, FileNotFoundError):
            raise InputError(f"{quoted(argument)} is neither a board size nor a file") from None
        raise
