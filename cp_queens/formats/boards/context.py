"""The rows that every reader of boards gives, and what is known of a file while it is read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from cp_queens.errors import InputError
from cp_queens.formats.boards.spool import SpooledBlock
from cp_queens.formats.cells import POSITION
from cp_queens.problems.groups import PieceGroup, letters_of, selected

Shape: TypeAlias = tuple[int, int]

RowKind: TypeAlias = Literal[
    "marks",  # a row of a drawing
    "numbers",  # in the end, the column of each row's queen
    "digits",  # after a label, where they may be columns or a count
    "pairs",  # a row and a column for each piece
    "names",  # a chess name for each piece
    "pieces",  # a square, as text or as a pair, and a group's name or None, for each piece
    "model",  # the literals of a SAT solver's answer
    "block",  # many boards, in the spool
    "size",  # the rows and the columns of the next board
    "prose",  # a title or a comment; the cells are its text
]

RowStyle: TypeAlias = Literal[
    "list",  # in brackets, a table or a frame, and so with no serial number or spare cell
    "wrapped",  # a list that takes several lines
    "digits",  # side by side, as in 1302
    "bare",  # the first number may be a serial number
    "set apart",  # more space follows the first number than the others
    "labelled",  # after words, as in Solution 2 1 3 0 2
    "packed",  # it shares its line with other rows
    "square",  # 0,1, as the format `squares` writes a lone piece
]


class BoardRow(NamedTuple):
    """A board, a row of one, or something between boards."""

    kind: RowKind
    line: int
    cells: Sequence[Any] = ()
    style: RowStyle = "list"
    is_first: bool = False  # it follows a blank line or a title, or starts a list of rows
    block: SpooledBlock | None = None
    shape: Shape | None = None  # of its board, if the file states that


@dataclass
class BoardContext:
    """What is known of a file's boards, from the command line or from the file itself."""

    reading: str | None = None  # as --input-format names it
    shape: Shape | None = None
    queens: int | str | None = None  # None for one in each row; otherwise a number, or "any"
    groups: tuple[PieceGroup, ...] = ()  # if the problem names its pieces
    base: int | None = None  # the number of the first row and column, if the format fixes it
    unit: str = "line"  # what a row's `line` counts
    blocks: dict[int, SpooledBlock] = field(
        default_factory=dict
    )  # by the line on which each starts
    headers: dict[int, int] = field(default_factory=dict)  # how many columns each line names
    shows_walls: bool = False  # a drawing has #, which is how `solve` prints a wall
    skipped: list[int] = field(default_factory=list)  # the lines of titles and comments
    with_remarks: list[int] = field(default_factory=list)  # the lines with words after a list
    remarks: list[str] = field(default_factory=list)

    @cached_property
    def letters(self) -> dict[str, int]:
        """The group that each letter marks. There are none if the pieces are plain queens."""
        if [group.name for group in self.groups] in ([], ["queen"]):
            return {}
        return {letter: index for index, letter in enumerate(letters_of(self.groups))}

    @cached_property
    def marks(self) -> frozenset[str]:
        """What a square of a drawing usually holds."""
        return POSITION.union(self.letters)

    @cached_property
    def drawn_marks(self) -> str:
        """What `solve` draws the squares with."""
        return ".#" + ("".join(self.letters) or "Q")

    @property
    def depth(self) -> int:
        """How many literals each square has: one for each group."""
        return len(self.groups) or 1

    def group_named(self, name: str | None) -> int:
        """Return the index of the one group that a name selects. A lone group needs no name."""
        found = range(self.depth) if name is None else selected(self.groups, name)
        if len(found) > 1:
            names = ", ".join(self.groups[index].name for index in found)
            raise InputError(f"each piece needs its group: one of {names}")
        return found[0]

    def legend(self) -> str:
        """Return the words that tell a user which letters there are."""
        marks = (f"{letter} = {self.groups[g].name}" for letter, g in self.letters.items())
        return f"this problem has {', '.join(marks)}"

    def remark(self, text: str) -> None:
        """Add a sentence to the note on how the file was read, unless it is there."""
        if text not in self.remarks:
            self.remarks.append(text)

    def place(self, line: int) -> str:
        return f"{self.unit} {line}"

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.place(line)}: {message}")

    def two_readings(self, line: int, **readings: str) -> InputError:
        """Return the error that describes each reading, after its name for --input-format."""
        named = (f"{words} (--input-format {name})" for name, words in readings.items())
        return self.error(line, f"this could be {', or '.join(named)}; say which")
