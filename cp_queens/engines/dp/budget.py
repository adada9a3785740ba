"""When `dp` gives up: if it would run out of memory, or if it is on trial and does not gain."""

import math

from cp_queens.engines.protocols import Unsuited
from cp_queens.threads import is_told_to_stop

STATES_PER_PYTHON_STEP = 12  # NumPy handles so many states while Python does one small thing
_BYTES_PER_PYTHON_STEP = 200


class WorkBudget:
    """Work is counted in states and never timed, so the outcome is the same on every run."""

    def __init__(self, megabytes: int) -> None:
        self._megabytes = megabytes
        self._kept_bytes = 0
        self.work = 0
        self.allowed_work = math.inf

    @property
    def is_spent(self) -> bool:
        return self.work > self.allowed_work

    def need_work_left(self) -> None:
        """Raise Unsuited if more work has been done than is allowed."""
        if self.is_spent:
            raise Unsuited("the dp engine merges too few partial boards to beat a search")

    def spend_in_python(self, steps: int) -> None:
        """Account for tables that plain Python builds. That can take long, so a stop ends it."""
        if is_told_to_stop():
            raise Unsuited("the dp engine was stopped")
        self.work += steps * STATES_PER_PYTHON_STEP
        self.need_work_left()
        self.keep(steps * _BYTES_PER_PYTHON_STEP)

    def keep(self, size: int) -> None:
        """Account for so many bytes that stay in use to the end."""
        self._kept_bytes += size
        self.need_room(0)

    def need_room(self, size: int) -> None:
        """Raise Unsuited unless so many more bytes are within the limit."""
        if self._kept_bytes + size > self._megabytes * 10**6:
            raise Unsuited(
                f"the dp engine would need more than its {self._megabytes:,} MB of memory for "
                "this problem; allow more, as in dp:memory=8000, or use another engine"
            )
