"""`--cross-check`: a second engine, with no use of symmetry, must give the same answer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

from cp_queens.engines import catalog
from cp_queens.engines.auto import Contenders
from cp_queens.engines.catalog import Engine
from cp_queens.errors import DisagreementError, InputError
from cp_queens.model.model import Model
from cp_queens.model.passes import simplified
from cp_queens.search.comparing.differences import Answer, find_differences, finds
from cp_queens.search.listing.boards import first_boards, listing, number_of_boards
from cp_queens.search.optimum import Best, OptimumSearch
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import Run, Stats, Status, Stopped

Verdict: TypeAlias = Literal["confirmed", "timeout", "interrupted", "not_run"]


@dataclass(frozen=True)
class CrossCheck:
    """What the second engine did. It is "not_run" when the first did not finish."""

    engine: str
    status: Verdict
    stats: Stats

    def overall(self, first: Status) -> Status:
        """Return the status of the whole run, given that of the first engine."""
        if self.status == "timeout" or self.status == "interrupted":
            return self.status
        return first


def second_engine(first: Engine) -> Engine:
    """Return the engine that confirms the answers of another."""
    return catalog.engine("cp" if first.key == "backtrack" else "backtrack")


def not_run(first: str) -> CrossCheck:
    """Return the cross-check of an engine that did not finish, or of "auto" before it chose one."""
    second = first if first == "auto" else second_engine(catalog.engine(first)).name
    return CrossCheck(second, "not_run", Stats(seconds=0.0, nodes=0))


def need_second_engine(engines: Contenders, model: Model, *, samples: bool = False) -> None:
    """Refuse, before any search, a model that the second engine could not take.

    With `samples`, it has only to confirm given boards, so a limit on open rows does not apply.
    """
    for second in map(second_engine, engines):
        refusal = second.entry.refusal(model)
        if refusal and not (samples and refusal.is_for_open_rows):
            raise InputError(
                f"a cross-check needs the {second.key} engine, which {refusal.limit}; "
                "without --cross-check the first engine answers alone"
            )


def cross_check(
    first: Engine, status: Status, run: Run, confirm: Callable[[Engine, Run], None]
) -> CrossCheck:
    """Have a second engine confirm the answer of the first, which ended with `status`.

    `confirm` gets that engine and a run of its own, and raises DisagreementError if they differ.
    """
    if status not in ("complete", "limit"):
        return not_run(first.name)
    second = second_engine(first)
    second_run = run.next_phase("cross-checking")
    verdict: Verdict = "confirmed"
    try:
        confirm(second, second_run)
    except Stopped as stop:
        verdict = "timeout" if stop.status == "timeout" else "interrupted"
    return CrossCheck(second.name, verdict, second_run.stats())


def without_shortcuts(query: Query, run: Run) -> Query:
    """Return the query for a second engine, which may use no symmetry and no deduction of a pass.

    If one of those were wrong, both engines would lose the same boards.
    """
    model = model_of(query.problem, run, partial(simplified, may_deduce=False))
    return replace(query, model=model, use_symmetry=False)


def confirm_boards(
    answer: Answer, query: Query, jobs: int, unique: bool, second: Engine, run: Run
) -> None:
    """Have the second engine list the same boards as an answer has.

    The first few boards in found order differ from one engine to the next. So then it is given
    each board in turn, and has only to find that.
    """
    if number_of_boards(answer.batches) == query.limit and not query.in_order:
        found = []
        for batch in answer.batches:
            is_found = [finds(second, query.problem, board, run) for board in batch.tolist()]
            found.append(batch[is_found])
    else:
        need_second_engine([answer.engine], query.model)
        search = listing(second, without_shortcuts(query, run), run, jobs, unique=unique)
        found = list(first_boards(search, query.limit))
    _need_agreement([answer, Answer(second, found, is_whole=True)], query, run)


def confirm_optimum(
    first: Engine, best: Best, query: Query, jobs: int, wants_all: bool, second: Engine, run: Run
) -> None:
    """Have the second engine prove that no board is better, and list the ties if all were wanted.

    It need not find the first engine's board again, since the checker vouches for that.
    """
    query = without_shortcuts(query, run)
    rival = Best(query, run, below=best.cost, is_quiet=True)
    rival.keeps_ties = wants_all
    OptimumSearch([second], query, rival, run, jobs).prove()
    if rival.cost < best.cost:
        claim = best.value(best.cost) if best.boards else "no board"
        raise DisagreementError(
            f"the cross-check failed: {first.name} gives {claim} "
            f"but {second.name} gives {rival.value(rival.cost)}"
        )
    answers = [
        Answer(first, best.boards, is_whole=True),
        Answer(second, rival.boards, is_whole=wants_all),
    ]
    _need_agreement(answers, query, run)


def _need_agreement(answers: list[Answer], query: Query, run: Run) -> None:
    differences = find_differences(query.problem, answers, run, brute_force=False)
    if differences:
        raise DisagreementError(f"the cross-check failed at {differences[0]}")
