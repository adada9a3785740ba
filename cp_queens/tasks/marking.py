"""Which solutions a list of boards repeats, and which it lacks: `check --complete`."""

from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.checker.base import BaseChecker
from cp_queens.engines import auto
from cp_queens.errors import DisagreementError
from cp_queens.problems.board import Batch
from cp_queens.search.counting.dispatch import Ledger
from cp_queens.search.counting.tallying import Counting, Workers
from cp_queens.search.listing.finding import Finder
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import Run

MAX_EXAMPLES = 5


class Mark(NamedTuple):
    number: int
    examples: list[list[int]]  # their codes


class Marking:
    """The solutions of one problem that were handed in. With `unique`, a board stands for its
    class."""

    def __init__(self, checker: BaseChecker, *, unique: bool) -> None:
        self._checker, self._unique, self.layout = checker, unique, checker.problem.layout
        self._cell = np.dtype("u1" if self.layout.largest_code < 256 else ">u4")
        self._keys = [self._keys_of(np.zeros((0, self.layout.width), np.int32))]

    def add(self, solutions: Batch) -> None:
        self._keys.append(
            self._keys_of(self._smallest_images(solutions) if self._unique else solutions)
        )

    def repeated(self) -> Mark:
        """A board that comes three times is repeated twice."""
        again = self._sorted[1:][self._sorted[1:] == self._sorted[:-1]]
        return Mark(len(again), self._codes(np.unique(again)[:MAX_EXAMPLES]))

    def missing(self, run: Run, jobs: int) -> Mark:
        """A count says how many, which is far quicker than a listing. That is only for examples."""
        model, given = model_of(self._checker.problem, run), self._sorted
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
        query = replace(query, in_order=self.layout.is_sorted_by_default, timed=True)
        with closing(Finder(engines, query, jobs, unique=self._unique).boards(run)) as batches:
            while len(examples) < min(number, MAX_EXAMPLES):
                if (batch := next(batches, None)) is None:
                    raise DisagreementError(
                        f"{counting.engine.name} counts more boards than are listed"
                    )
                keys = self._keys_of(batch)
                is_new = np.searchsorted(given, keys) == np.searchsorted(given, keys, "right")
                examples += batch[is_new][:MAX_EXAMPLES].tolist()
        return Mark(number, examples[:MAX_EXAMPLES])

    @cached_property
    def _sorted(self) -> NDArray[Any]:
        keys, self._keys = np.concatenate(self._keys), []
        keys.sort(kind="stable")
        return keys

    def _smallest_images(self, solutions: Batch) -> Batch:
        """Of those that are solutions too."""
        smallest = solutions.copy()
        for symmetry in self.layout.symmetries:
            images = self.layout.images(solutions, symmetry)
            is_better = self._keys_of(images) < self._keys_of(smallest)
            if is_better.any():
                is_better[is_better] = self._checker.accepts(images[is_better])
                smallest[is_better] = images[is_better]
        return smallest

    def _keys_of(self, boards: Batch) -> NDArray[Any]:
        """As bytes, which sort the way that boards do."""
        cells = np.ascontiguousarray(boards, self._cell)
        return cells.view(f"S{self.layout.width * self._cell.itemsize}").ravel()

    def _codes(self, keys: NDArray[Any]) -> list[list[int]]:
        codes: list[list[int]] = keys.view(self._cell).reshape(-1, self.layout.width).tolist()
        return codes
