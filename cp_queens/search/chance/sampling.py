"""Solutions drawn at random: exactly uniform by rejection or a complete search, or nearly so.

A rough estimate says which exact way is quicker. The uniformity of neither rests on it.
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

# Logarithms of work, which is counted in about nanoseconds.
_BRIEF = math.log(0.5e9)
_LONG = math.log(60e9)
_HOPELESS = math.log(7 * 86_400e9)
# Logarithms of the work on a node of a complete search, as a share of that on a particle.
_LISTING = math.log(1 / 12)
_COUNTING = math.log(1 / 100)

_ADVICE = "--approximate gives nearly uniform ones much sooner"


class Sampler:
    """Draws so many solutions in the quickest way. `engine` names it, once it is known."""

    def __init__(self, query: Query, count: int, unique: bool, seed: int, jobs: int) -> None:
        self.engine = "particles"
        self._query = query
        self._count = count
        self._unique = unique
        self._seed = seed
        self._jobs = jobs

    def boards(self, run: Run, *, approximate: bool, is_timed: bool) -> Batches:
        """Yield the solutions, each verified by the checker; or nothing, if there is none."""
        if self._query.model.impossible_queens:
            return
        drawn = None
        if not approximate and not self._unique:
            drawn = self._without_a_search(run)
        if drawn is None:
            drawn = self._after_an_estimate(run, approximate, is_timed)
        checker = checker_of(self._query.problem)
        with closing(first_boards(drawn, self._count)) as batches:
            for batch in filter(len, batches):
                if not run.call(partial(checker.accepts, batch)).all():
                    raise DisagreementError(f"the checker rejects a board from {self.engine}")
                yield batch

    def _without_a_search(self, run: Run) -> Batches | None:
        """Return the boards of an engine that counts without listing, or None if none wins."""
        model = self._query.model

        def draw(summarizer: Summarizer, effort: Effort) -> Working[list[Batch]]:
            return summarizer.samples(self._count, self._seed, effort)

        for engine in auto.summarizers(model):
            self.engine = engine.name
            batches = summarize(engine, self._query, run, draw, may_give_up=True)
            if batches is not None:
                return (model.as_stated(batch) for batch in batches)
        self.engine = "particles"
        return None

    def _after_an_estimate(self, run: Run, approximate: bool, is_timed: bool) -> Batches:
        """Make a rough estimate, and draw in the way that it suggests."""
        runs = Runs(self._query, self._unique, self._seed, self._jobs, run)
        rough = Estimator().reach(ROUGH, runs)
        if rough.is_exact and not rough.met:
            return
        run.done = 0.0
        if approximate:
            yield from _nearly_uniform(runs, rough)
        else:
            yield from self._uniform(runs, rough, is_timed)

    def _uniform(self, runs: Runs, rough: Verdict, is_timed: bool) -> Batches:
        """Choose between rejection and a complete search, by the logarithm of each one's work."""
        observer = runs.run.observer
        if not rough.met:  # so there may be none, which rejection would never find out
            observer.remark("Random boards met no solution; going on with a complete search.")
            return self._by_search(runs)
        rejection = runs.run.call(lambda: Rejection(runs))
        per_particle = math.log(runs.tree.cost)
        trials = max(0.0, rejection.log_outcomes - rough.solutions)  # for each board
        rejecting_one = trials + per_particle
        least_listing = rough.solutions + per_particle + _LISTING
        if min(rejecting_one, least_listing) > _HOPELESS and not is_timed:
            raise InputError(f"an exactly uniform board would take weeks or more; {_ADVICE}")

        rejecting = rejecting_one + math.log(self._count)
        per_node = _COUNTING if self._can_count(runs) else _LISTING
        searching = rough.nodes + per_particle + per_node
        if min(rejecting, searching) > _LONG:
            observer.notice(f"Exactly uniform boards can take long here; {_ADVICE}.")
        if not prefers_rejection(rejecting, searching):
            return self._by_search(runs)
        self.engine = "rejection"
        return rejection.boards(self._count * math.exp(min(trials, _HOPELESS)))

    def _by_search(self, runs: Runs) -> Batches:
        """Draw by a complete search: down by the counts where that applies, or from a listing."""
        if not self._can_count(runs):
            return self._from_a_listing(runs)
        self.engine = BACKTRACK.name
        return Descent(self._query, self._jobs, runs.run, runs.chance()).boards(self._count)

    def _can_count(self, runs: Runs) -> bool:
        model = self._query.model
        return model.is_classic and runs.filter.keeps_all and BACKTRACK.fits(model)

    def _from_a_listing(self, runs: Runs) -> Batches:
        engines = auto.to_exhaust("auto", self._query.model, "list every board")
        finder = Finder(engines, self._query, self._jobs, unique=self._unique, for_all=True)
        try:
            yield from drawn_from(finder.boards(runs.run), self._count, runs.chance())
        finally:
            self.engine = finder.engine.name


def prefers_rejection(rejecting: float, searching: float) -> bool:
    """Return whether to draw by rejection, given the logarithm of the work of each way."""
    return rejecting <= max(_BRIEF, searching)


def _nearly_uniform(runs: Runs, rough: Verdict) -> Batches:
    """Yield one board from each run of particles, since the boards of one run are alike."""
    if not rough.met:
        raise Stopped("gave_up")
    if not rough.is_steady:
        runs.run.observer.notice("The runs differ widely, so these boards may be far from uniform.")
    with closing(runs.results(rough.particles)) as results:
        for result in results:
            yield result.board
