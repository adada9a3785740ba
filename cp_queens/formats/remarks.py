"""The remarks of a note on how a file was read, and how those on many files become one."""

from collections.abc import Sequence
from typing import NamedTuple

from cp_queens.errors import plural


class Remark(NamedTuple):
    """A remark such as "the first 10 of 57 diagonals", cut around what varies between files.

    The `figure` is that part, here "57". The `aside` follows in parentheses.
    """

    before: str = ""
    figure: str = ""
    after: str = ""
    aside: str = ""

    @classmethod
    def counting(cls, number: int, noun: str) -> "Remark":
        """Return a remark such as "3 regions"."""
        figure = f"{number:,}"
        return cls(figure=figure, after=plural(number, noun).removeprefix(figure))

    @property
    def wording(self) -> tuple[str, str]:
        """What two remarks must share in order to be merged."""
        return self.before, self.after

    def __str__(self) -> str:
        text = f"{self.before}{self.figure}{self.after}"
        return f"{text} ({self.aside})" if self.aside else text


def merged(remarks: Sequence[Remark]) -> Remark:
    """Make one remark of several with the same wording, with the range of their figures."""
    first = remarks[0]
    figures = sorted({remark.figure for remark in remarks}, key=lambda text: (len(text), text))
    figure = figures[0] if len(figures) == 1 else f"{figures[0]} to {figures[-1]}"
    is_shared = all(remark.aside == first.aside for remark in remarks)
    return first._replace(figure=figure, aside=first.aside if is_shared else "")


def on_titles(lines: str) -> Remark:
    """Say that some lines, named as in "lines 1-2", were passed over."""
    return Remark(figure=lines, after=" as title or comment")
