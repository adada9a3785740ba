"""The record of a count: which subproblems are finished, and what they add up to."""

from cp_queens.engines.protocols import Subproblem


class Ledger:
    """The subproblems of a count.

    At every moment, the answer is `total` plus the weighted counts of those that are unfinished.

    This one lives in memory. A Checkpoint is a ledger in a file.
    """

    is_stored = False

    def __init__(self) -> None:
        # A stack of the unfinished subproblems that nobody is working on.
        self.pending = [Subproblem()]
        self.total = 0
        self.done = 0.0  # the share of the work

    def split(self, subproblem: Subproblem, parts: list[Subproblem]) -> None:
        """Replace a subproblem, which was taken from `pending`, by its parts."""
        if parts:
            self.pending += parts
        else:
            self.finish(subproblem, 0)

    def finish(self, subproblem: Subproblem, count: int) -> None:
        """Enter the count of a subproblem that was taken from `pending`."""
        self.total += subproblem.weight * count
        self.done += subproblem.share

    def save_if_due(self) -> None:
        """Save the latest changes, if the ledger is stored and it is time to."""

    def close(self) -> None:
        """Save what is left and release the file, if the ledger is stored."""
