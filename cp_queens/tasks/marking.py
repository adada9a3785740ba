"""Which solutions a list of boards repeats, and which it lacks: `check --complete`."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.checker.base import BaseChecker
from cp_queens.engines import auto
from cp_queens.errors import DisagreementError, plural, shorten
from cp_queens.problems.board import Batch
from cp_queens.problems.layout import Layout
from cp_queens.search.counting.ledger import Ledger
from cp_queens.search.counting.tallying import Counting, Workers
from cp_queens.search.listing.finding import Finder
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import CatchStop, Run, Status
from cp_queens.threads import thread_count

MAX_EXAMPLES = 5


class Example(NamedTuple):
    """A board that is missing or repeated, in the code of its layout."""

    layout: Layout
    code: list[int]


class Mark(NamedTuple):
    """How many boards are missing, or repeated, and the first few of them."""

    number: int
    examples: list[Example]


class Completeness:
    """Whether the boards of a file are every solution exactly once. They may be of several sizes.

    `missing` is None until `find_missing` has run to its end.
    """

    def __init__(self, markings: Iterable["Marking"]) -> None:
        self._markings = list(markings)
        self.status: Status = "complete"
        self.repeated = _total([marking.repeated() for marking in self._markings])
        self.missing: Mark | None = None

    def find_missing(self, run: Run) -> None:
        """Search for the solutions that the file lacks."""
        jobs = thread_count(None)
        with CatchStop() as ending:
            self.missing = _total([marking.missing(run, jobs) for marking in self._markings])
        self.status = ending.status

    @property
    def is_faulty(self) -> bool:
        """Whether a board is known to be repeated or missing."""
        return self.repeated.number > 0 or (self.missing is not None and self.missing.number > 0)

    def json_keys(self) -> dict[str, object]:
        """Return the keys that `--complete` adds to the JSON of `check`."""
        missing = self.missing.examples if self.missing else []
        return {
            "status": self.status,
            "missing": self.missing.number if self.missing else None,
            "repeated": self.repeated.number,
            "missing_examples": [layout.stated(code) for layout, code in missing],
            "repeated_examples": [layout.stated(code) for layout, code in self.repeated.examples],
        }

    def example_lines(self) -> list[str]:
        """Return a line for each example of a missing or a repeated board."""
        lines = []
        for label, mark in (("Missing", self.missing), ("Repeated", self.repeated)):
            if mark is not None:
                for layout, code in mark.examples:
                    lines.append(f"{label}: {shorten(layout.text(code), 1000)}")
        return lines

    def verdict(self) -> str:
        """Say in one sentence how many boards are missing and repeated."""
        if self.missing is None:
            missing = f"It is not known which are missing ({self.status})"
        elif self.is_faulty:
            missing = f"{plural(self.missing.number, 'solution')} missing"
        else:
            return "The file has every solution exactly once."
        return f"{missing}, and {self.repeated.number:,} repeated."


def _total(marks: list[Mark]) -> Mark:
    examples = [example for mark in marks for example in mark.examples]
    return Mark(sum(mark.number for mark in marks), examples[:MAX_EXAMPLES])


class Marking:
    """Collects the solutions of one problem that a file lists.

    Each is kept as a key of bytes, so that millions can be sorted and looked up by NumPy. With
    `unique`, a board stands for its class under rotation and reflection.
    """

    def __init__(self, checker: BaseChecker, *, unique: bool) -> None:
        self._checker = checker
        self._unique = unique
        self._layout = checker.problem.layout
        self._cell = np.dtype("u1" if self._layout.largest_code < 256 else ">u4")
        no_boards = np.zeros((0, self._layout.width), np.int32)
        self._keys = [self._keys_of(no_boards)]

    def add(self, solutions: Batch) -> None:
        """Take some more of the file's solutions. All must come before they are marked."""
        if self._unique:
            solutions = self._smallest_images(solutions)
        self._keys.append(self._keys_of(solutions))

    def repeated(self) -> Mark:
        """Count the repeats. A board that comes three times is repeated twice."""
        later, earlier = self._sorted[1:], self._sorted[:-1]
        again = later[later == earlier]
        first_few = np.unique(again)[:MAX_EXAMPLES]
        return Mark(len(again), self._examples(self._codes(first_few)))

    def missing(self, run: Run, jobs: int) -> Mark:
        """Find the solutions that were not added.

        A count says how many they are, which is far quicker than a listing. The listing is only
        for examples, and stops once it has them.
        """
        model = model_of(self._checker.problem, run)
        given = self._sorted
        engines = auto.to_exhaust("auto", model, "list every board")
        query = Query(model, problem=self._checker.problem)
        counting = Counting(engines, query, Workers(jobs, None), unique=self._unique)
        counting.count(Ledger(), run)
        number = counting.found - (len(given) - self.repeated().number)
        if number < 0:
            raise DisagreementError(
                f"the checker accepts more boards than {counting.engine.name} counts"
            )
        examples: list[list[int]] = []
        query = replace(query, in_order=self._layout.is_sorted_by_default, timed=True)
        with closing(Finder(engines, query, jobs, unique=self._unique).boards(run)) as batches:
            while len(examples) < min(number, MAX_EXAMPLES):
                batch = next(batches, None)
                if batch is None:
                    raise DisagreementError(
                        f"{counting.engine.name} counts more boards than are listed"
                    )
                keys = self._keys_of(batch)
                is_new = np.searchsorted(given, keys) == np.searchsorted(given, keys, "right")
                examples += batch[is_new][:MAX_EXAMPLES].tolist()
        return Mark(number, self._examples(examples[:MAX_EXAMPLES]))

    @cached_property
    def _sorted(self) -> NDArray[Any]:
        keys = np.concatenate(self._keys)
        self._keys = []  # to free their memory
        keys.sort(kind="stable")
        return keys

    def _smallest_images(self, solutions: Batch) -> Batch:
        """Replace each board by its smallest rotation or reflection that is a solution too."""
        smallest = solutions.copy()
        for symmetry in self._layout.symmetries:
            images = self._layout.images(solutions, symmetry)
            is_better = self._keys_of(images) < self._keys_of(smallest)
            if is_better.any():
                is_better[is_better] = self._checker.accepts(images[is_better])
                smallest[is_better] = images[is_better]
        return smallest

    def _keys_of(self, boards: Batch) -> NDArray[Any]:
        """Turn each board into a string of bytes. Those sort in the same order as the boards."""
        cells = np.ascontiguousarray(boards, self._cell)
        return cells.view(f"S{self._layout.width * self._cell.itemsize}").ravel()

    def _codes(self, keys: NDArray[Any]) -> list[list[int]]:
        codes: list[list[int]] = keys.view(self._cell).reshape(-1, self._layout.width).tolist()
        return codes

    def _examples(self, codes: list[list[int]]) -> list[Example]:
        return [Example(self._layout, code) for code in codes]
