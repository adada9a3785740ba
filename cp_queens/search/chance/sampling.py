"""Solutions drawn at random: exactly uniform by rejection or a complete search, or nearly so.

A rough estimate says which exact way is quicker. Neither rests on it.
"""

import math
from contextlib import closing
from functools import partial

from cp_queens.checker import checker_of
from cp_queens.engines import auto
from cp_queens.engines.protocols import Batches, Effort, Summarizer, Working
from cp_queens.errors import DisagreementError, InputError
from cp_queens.problems.board import Batch
from cp_queens.search.chance.estimating import ROUGH, Estimator, Verdict
from cp_queens.search.chance.exhaustive import BACKTRACK, Descent, drawn_from
from cp_queens.search.chance.rejection import Rejection
from cp_queens.search.chance.runs import Runs
from cp_queens.search.counting.summaries import summarize
from cp_queens.search.listing.boards import first_boards
from cp_queens.search.listing.finding import Finder
from cp_queens.search.query import Query
from cp_queens.search.run.run import Run, Stopped

# Logarithms of work, which is in about nanoseconds.
_BRIEF, _LONG, _HOPELESS = (math.log(seconds * 1e9) for seconds in (0.5, 60, 7 * 86_400))
_LISTING, _COUNTING = math.log(1 / 12), math.log(1 / 100)  # of a node, against a particle
_ADVICE = "--approximate gives nearly uniform ones much sooner"


class Sampler:
    """`engine` names the way that is taken, once that is known."""

    def __init__(self, query: Query, count: int, unique: bool, seed: int, jobs: int) -> None:
        self._query, self._model = query, query.model
        self._count, self._unique = count, unique
        self._seed, self._jobs, self.engine = seed, jobs, "particles"

    def boards(self, run: Run, *, approximate: bool, is_timed: bool) -> Batches:
        """There are none if there is no solution."""
        if self._model.impossible_queens:
            return
        checker = checker_of(self._query.problem)
        way = None if approximate or self._unique else self._without_a_search(run)
        if way is None:
            runs = Runs(self._query, self._unique, self._seed, self._jobs, run)
            rough = Estimator().reach(ROUGH, runs)
            if rough.is_exact and not rough.met:
                return
            run.done = 0.0
            if approximate:
                way = _nearly_uniform(runs, rough)
            else:
                way = self._uniform(runs, rough, is_timed)
        with closing(first_boards(way, self._count)) as batches:
            for batch in filter(len, batches):
                if not run.call(partial(checker.accepts, batch)).all():
                    raise DisagreementError(f"the checker rejects a board from {self.engine}")
                yield batch

    def _without_a_search(self, run: Run) -> Batches | None:
        """Return the boards of an engine that counts without listing, or None if none wins."""

        def draw(summarizer: Summarizer, effort: Effort) -> Working[list[Batch]]:
            return summarizer.samples(self._count, self._seed, effort)

        for engine in auto.summarizers(self._model):
            self.engine = engine.name
            batches = summarize(engine, self._query, run, draw, may_give_up=True)
            if batches is not None:
                return (self._model.as_stated(batch) for batch in batches)
        self.engine = "particles"
        return None

    def _uniform(self, runs: Runs, rough: Verdict, is_timed: bool) -> Batches:
        run, model, cost = runs.run, self._model, math.log(runs.tree.cost)
        can_count = model.is_classic and runs.sieve.keeps_all and BACKTRACK.fits(model)
        by_search = self._by_counts if can_count else self._from_a_listing
        if not rough.met:  # so there may be none, which rejection would never find out
            run.observer.remark("Random boards met no solution; going on with a complete search.")
            return by_search(runs)
        rejection = run.call(lambda: Rejection(runs))
        trials = max(0.0, rejection.log_outcomes - rough.solutions)  # for each board
        rejecting = trials + cost + math.log(self._count)
        searching = rough.nodes + cost + (_COUNTING if can_count else _LISTING)
        if min(trials + cost, rough.solutions + cost + _LISTING) > _HOPELESS and not is_timed:
            raise InputError(f"an exactly uniform board would take weeks or more; {_ADVICE}")
        if min(rejecting, searching) > _LONG:
            run.observer.notice(f"Exactly uniform boards can take long here; {_ADVICE}.")
        if rejecting > max(_BRIEF, searching):
            return by_search(runs)
        self.engine = "rejection"
        return rejection.boards(self._count * math.exp(min(trials, _HOPELESS)))

    def _by_counts(self, runs: Runs) -> Batches:
        self.engine = BACKTRACK.name
        return Descent(self._query, self._jobs, runs.run, runs.chance()).boards(self._count)

    def _from_a_listing(self, runs: Runs) -> Batches:
        engines = auto.to_exhaust("auto", self._model, "list every board")
        finder = Finder(engines, self._query, self._jobs, unique=self._unique, for_all=True)
        try:
            yield from drawn_from(finder.boards(runs.run), self._count, runs.chance())
        finally:
            self.engine = finder.engine.name


def _nearly_uniform(runs: Runs, rough: Verdict) -> Batches:
    """One board from each run, since the boards of one run are alike."""
    if not rough.met:
        raise Stopped("gave_up")
    if not rough.is_steady:
        runs.run.observer.notice("The runs differ widely, so these boards may be far from uniform.")
    with closing(runs.harvests(rough.particles)) as harvests:
        yield from (harvest.board for harvest in harvests)
