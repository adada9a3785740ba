"""The search of csp.py as the rest of the package sees it: its boards, or its steps."""

from collections.abc import Generator, Iterable, Iterator
from functools import cached_property

from cp_queens.engines.failures import Clash, EmptyRow, Wording, culprits
from cp_queens.engines.protocols import Batches, Effort, Job, Root, RowSplitter, Step, Subproblem
from cp_queens.engines.removals import NO_SUPPORT, Removals
from cp_queens.engines.settings import choices
from cp_queens.engines.textbook.batching import in_batches
from cp_queens.engines.textbook.csp import SETTINGS, Search, Trial, squares_of
from cp_queens.engines.textbook.network import Domains, Network
from cp_queens.problems.board import Square

check_settings = choices(SETTINGS)


def keeps_order(job: Job) -> bool:
    """Return whether the job's settings meet the boards in sorted order."""
    return all(job.settings.get(key, "first") == "first" for key in ("variable", "value"))


class Csp(RowSplitter):
    """The `csp` engine, which lists the boards of a Search, or shows its steps."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._network = Network(self.model)
        self.may_mirror = False  # so that its figures are the same in every command

    def boards(self, subproblem: Subproblem, effort: Effort) -> Batches:
        return in_batches(map(self._board_or_none, self._trials(subproblem, effort)), self.job)

    def _trials(self, subproblem: Subproblem, effort: Effort) -> Iterator[Trial | None]:
        search = Search(self._network, self.job, effort)
        return search.start(self._network.domains(subproblem))

    def _board_or_none(self, trial: Trial | None) -> list[int] | None:
        if trial is None or not trial.is_solution:
            return None
        return [trial.queens[row] for row in range(self.n)]

    def root(self) -> Root:
        domains = self._network.domains(Subproblem())
        effort = Effort()
        for _ in Search(self._network, self.job, effort).propagate_at_root(domains):
            pass
        reason = None
        empty_rows = [row for row in domains if not domains[row]]
        if empty_rows:
            reason = self._wording.reason(EmptyRow(empty_rows[0]))
            if effort["checks"]:
                reason = f"once AC-3 has removed the squares with no support, {reason}"
        open_squares = squares_of(domains)
        note = self._note(self._removals.left_out(open_squares), {}, domains)
        return Root(open_squares, reason, effort["checks"], note)

    def steps(self, effort: Effort) -> Generator[Step, None, None]:
        return (self._step(trial) for trial in self._trials(Subproblem(), effort) if trial)

    def _step(self, trial: Trial) -> Step:
        removed = sorted(set(squares_of(trial.before)) - set(squares_of(trial.after)))
        depth = len(trial.queens) - 1
        step = Step(depth, trial.square, "solution" if trial.is_solution else "open", removed)
        if note := self._note(removed, dict([trial.square]), trial.after):
            step = step._replace(note=f"of those, {note}")
        failure = trial.failure
        if failure is None:
            return step
        return step._replace(
            outcome="fail",
            reason=self._wording.reason(failure),
            culprits=culprits(failure, trial.queens, removed),
            clashes=(failure,) if isinstance(failure, Clash) else (),
        )

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self.model)

    @cached_property
    def _removals(self) -> Removals:
        return Removals(self.model)

    def _note(self, removed: Iterable[Square], queens: dict[int, int], left: Domains) -> str | None:
        """Say why squares were removed: by the `queens`, or else by arc consistency."""
        if not self.model.constraints and self.job.settings.get("propagate") != "arc":
            return None  # only attacks remove squares

        def by_arc_consistency(square: Square) -> str:
            if not self.model.constraints:  # then there is no rule to name
                return NO_SUPPORT
            return self._removals.lack_of_support(square, left) or NO_SUPPORT

        return self._removals.note(removed, queens, by_arc_consistency)
