"""The observer, through which a search tells of its progress and can be told to stop."""

import logging
from dataclasses import dataclass

_log = logging.getLogger("cp_queens")


@dataclass(frozen=True)
class Progress:
    """How far a search has come. What is not known is None."""

    activity: str
    seconds: float | None  # None while an engine is loaded, which is not search time
    found: int | None
    done: float  # the share of the job that is finished, or 0
    seconds_left: float | None


class Observer:
    """Follows a search: subclass it, and pass one as `observer=`. This one logs to "cp_queens".

    Its methods may be called from any thread.

    >>> from cp_queens import optimize
    >>> class Printer(Observer):
    ...     def remark(self, text):
    ...         print(text)
    >>> best = optimize(4, maximize="q[0]", observer=Printer())
    Found ...
    """

    def notice(self, text: str) -> None:
        """Hear of something that explains a wait, such as compiling. Logged as a warning."""
        _log.warning(text)

    def remark(self, text: str) -> None:
        """Hear running commentary, such as each better board. Logged as information."""
        _log.info(text)

    def progress(self, progress: Progress) -> None:
        """Hear how far the search has come, about ten times a second."""

    def should_stop(self) -> bool:
        """Return True to end the search with the status "interrupted", keeping what it found."""
        return False
