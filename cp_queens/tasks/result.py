"""The base classes of what tasks return."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from cp_queens.display import Displayable
from cp_queens.problems.problem import AnyProblem
from cp_queens.search.comparing.crosscheck import CrossCheck


class Report(ABC):
    """An outcome that can describe itself, so that one runner can write that of any command."""

    if TYPE_CHECKING:  # each subclass has it as a field or as a property

        @property
        def status(self) -> str: ...

    @abstractmethod
    def json_keys(self) -> dict[str, object]:
        """Return the keys of the JSON output, in their order, with their values."""

    @abstractmethod
    def summary_lines(self) -> list[str]:
        """Return the sentences that say what was found, and at what cost."""

    def advice(self) -> list[str]:
        """Return the sentences that tell a user of the command line what to try next."""
        return []


class Result(Report, Displayable):
    """A report that remembers its problem, so that a notebook can draw it on that board.

    The problem is not a field of the dataclass. So a result can be compared, pickled and turned
    into a dictionary even if its problem holds a user's Python.
    """

    __slots__ = ("_problem",)
    _problem: AnyProblem

    @property
    def problem(self) -> AnyProblem | None:
        """The problem that was asked about, or None once the result has been pickled."""
        return getattr(self, "_problem", None)

    def about(self, problem: AnyProblem) -> Self:
        """Remember the problem, and return this result."""
        object.__setattr__(self, "_problem", problem)
        return self

    def size_keys(self) -> Mapping[str, int]:
        """Return the JSON keys for the size of the board: `n`, or `rows` and `columns`."""
        if self.problem is None:
            return {}
        return self.problem.layout.size_keys

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)


def attributes(source: object, *names: str) -> dict[str, object]:
    """Return some attributes of an object, by their names."""
    return {name: getattr(source, name) for name in names}


def cross_check_keys(checked: CrossCheck | None) -> dict[str, object]:
    """Return the JSON key `cross_check`, which is there only if one was asked for."""
    if checked is None:
        return {}
    return {"cross_check": attributes(checked, "engine", "status", "stats")}
