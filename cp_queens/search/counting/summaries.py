"""Answers about all the solutions together: from an engine that lists none, or else by listing."""

from collections import Counter
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial

import numpy as np

from cp_queens.checker import checker_of
from cp_queens.engines.auto import Contenders
from cp_queens.engines.catalog import Engine
from cp_queens.engines.protocols import Effort, SquareUses, Summarizer, Unsuited, Working
from cp_queens.problems.board import Batch
from cp_queens.search.listing.boards import prepare
from cp_queens.search.listing.finding import Finder
from cp_queens.search.query import Query
from cp_queens.search.run.run import Run, Stopped
from cp_queens.threads import Returned


def summarize(
    engine: Engine,
    query: Query,
    run: Run,
    question: Callable[[Summarizer, Effort], Working[Returned]],
    *,
    may_give_up: bool,
) -> Returned | None:
    """Return an engine's answer to a question, or None if it has no summarizer or gives up."""
    if engine.entry.summarizer is None:
        return None
    run.check()
    summarizer = prepare(engine, engine.entry.summarizer, query, run)
    effort = Effort()
    answers = []

    def steps() -> Generator[float, None, None]:
        answers.append((yield from question(summarizer, effort)))

    def report(done: float) -> None:
        run.done = done

    try:
        run.exhaust(steps(), report)
    except Unsuited:
        if not may_give_up:
            raise
        run.done = 0.0
        return None
    except Stopped:
        run.add_effort(dict(effort))
        raise
    run.add_effort(effort)
    return answers[0]


def listers(engines: Contenders) -> Contenders:
    return [engine for engine in engines if engine.entry.lister]


class Survey:
    """Sums up the solutions of a query. `engine` is the one that answers, once that is known.

    What a listing has found is kept even if the run stops, and is then a lower bound.
    """

    def __init__(self, engines: Contenders, query: Query, jobs: int, unique: bool = False) -> None:
        self.engine = engines[0]
        self._listers = listers(engines)
        self._query = query
        self._jobs = jobs
        self._unique = unique

    def _ask(
        self, run: Run, question: Callable[[Summarizer, Effort], Working[Returned]]
    ) -> Returned | None:
        return summarize(self.engine, self._query, run, question, may_give_up=bool(self._listers))

    def _list(self, run: Run, take: Callable[[Batch], None]) -> None:
        finder = Finder(self._listers, self._query, self._jobs, unique=self._unique, for_all=True)
        run.found = 0
        try:
            with closing(finder.boards(run)) as batches:
                for batch in batches:
                    take(batch)
                    run.found += len(batch)
        finally:
            self.engine = finder.engine


class CountsByValue(Survey):
    """Counts the solutions for each value of the query's objective, or None where it has none."""

    def __init__(self, engines: Contenders, query: Query, jobs: int, unique: bool) -> None:
        super().__init__(engines, query, jobs, unique)
        self.counts: Counter[int | None] = Counter()
        self._checker = checker_of(query.problem)

    def count(self, run: Run) -> None:
        tree = self._query.model.cost
        assert tree
        counts = self._ask(run, lambda summarizer, effort: summarizer.counts_by(tree, effort))
        if counts is None:
            self._list(run, lambda batch: self.counts.update(run.call(partial(self._of, batch))))
        else:
            self.counts.update(counts)

    def _of(self, batch: Batch) -> dict[int | None, int]:
        """Count some boards by value.

        The checker works the values out, so no engine has a part in them.
        """
        values, is_defined = self._checker.objective(batch)
        distinct, times = np.unique(values[is_defined], return_counts=True)
        counts: dict[int | None, int] = dict(zip(distinct.tolist(), times.tolist(), strict=True))
        if not is_defined.all():
            counts[None] = int((~is_defined).sum())
        return counts


class UsesOfSquares(Survey):
    """Counts the solutions that have a piece on each square."""

    def __init__(self, engines: Contenders, query: Query, jobs: int) -> None:
        super().__init__(engines, query, jobs)
        self._answer: SquareUses | None = None
        self._listed = 0
        self._uses = np.zeros(query.problem.layout.size, np.int64)

    @property
    def found(self) -> SquareUses:
        return self._answer or SquareUses(self._listed, self._uses.tolist())

    def count(self, run: Run) -> None:
        self._answer = self._ask(run, lambda summarizer, effort: summarizer.uses(effort))
        if self._answer is None:
            self._list(run, self._take)

    def _take(self, batch: Batch) -> None:
        np.add.at(self._uses, self._query.problem.layout.square_numbers(batch), 1)
        self._listed += len(batch)
