"""`--cross-check`: a second engine, with no use of symmetry, must give the same answer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from cp_queens.engines import catalog
from cp_queens.engines.auto import Contenders
from cp_queens.engines.catalog import Engine
from cp_queens.errors import DisagreementError, InputError
from cp_queens.model.model import Model
from cp_queens.search.comparing.differences import Answer, find_differences, finds
from cp_queens.search.listing.boards import first_boards, listing
from cp_queens.search.optimum import Best, OptimumSearch
from cp_queens.search.query import Query
from cp_queens.search.run.run import Ending, Run, Stats, Status

Verdict: TypeAlias = Literal["confirmed", "timeout", "interrupted", "not_run"]
_VERDICTS: dict[Status, Verdict] = {"complete": "confirmed", "timeout": "timeout"}


@dataclass(frozen=True)
class CrossCheck:
    """What the second engine did. It is "not_run" when the first did not finish."""

    engine: str
    status: Verdict
    stats: Stats

    def overall(self, first: Status) -> Status:
        """The status of the whole run."""
        return self.status if self.status in ("timeout", "interrupted") else first


def second_engine(first: Engine) -> Engine:
    return catalog.engine("cp" if first.key == "backtrack" else "backtrack")


def not_run(first: str) -> CrossCheck:
    """Return the cross-check of an engine that did not finish, or of "auto" before it chose one."""
    second = first if first == "auto" else second_engine(catalog.engine(first)).name
    return CrossCheck(second, "not_run", Stats(seconds=0.0, nodes=0))


def need_second_engine(engines: Contenders, model: Model, *, samples: bool = False) -> None:
    """Refuse before any search. With `samples`, it has only to confirm given boards."""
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
    """`confirm` gets the second engine and a run of its own, and raises DisagreementError."""
    second = second_engine(first)
    if status not in ("complete", "limit"):
        return not_run(first.name)
    sequel = run.sequel("cross-checking")
    with Ending() as ending:
        confirm(second, sequel)
    return CrossCheck(second.name, _VERDICTS.get(ending.status, "interrupted"), sequel.stats())


def confirm_boards(
    answer: Answer, query: Query, jobs: int, unique: bool, second: Engine, run: Run
) -> None:
    problem = query.problem
    # Engines have different orders of their own, so then there is no list to hold against ours.
    if sum(map(len, answer.batches)) == query.limit and not query.in_order:
        found = [
            batch[[finds(second, problem, board, run) for board in batch.tolist()]]
            for batch in answer.batches
        ]
    else:
        need_second_engine([answer.engine], query.model)
        search = listing(second, replace(query, use_symmetry=False), run, jobs, unique=unique)
        found = list(first_boards(search, query.limit))
    _need_agreement([answer, Answer(second, found, True)], query, run)


def confirm_optimum(
    first: Engine, best: Best, query: Query, jobs: int, wants_all: bool, second: Engine, run: Run
) -> None:
    """The checker vouches for the first engine's boards, so the second has only to prove that
    nothing is better; and to list the ties, if all were wanted."""
    rival = Best(query, run, below=best.cost, is_quiet=True)
    rival.keeps_ties = wants_all
    OptimumSearch([second], query, rival, run, jobs).prove()
    if rival.cost < best.cost:
        claim = best.value(best.cost) if best.boards else "no board"
        raise DisagreementError(
            f"the cross-check failed: {first.name} gives {claim} "
            f"but {second.name} gives {rival.value(rival.cost)}"
        )
    _need_agreement(
        [Answer(first, best.boards, True), Answer(second, rival.boards, wants_all)], query, run
    )


def _need_agreement(answers: list[Answer], query: Query, run: Run) -> None:
    if differences := find_differences(query.problem, answers, run, brute_force=False):
        raise DisagreementError(f"the cross-check failed at {differences[0]}")
