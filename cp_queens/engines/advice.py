"""What to tell a user whose engine cannot do a job: why not, and which engines can.

Every list of engines here is worked out from the catalog, for the model and the job at hand.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cp_queens.engines import catalog
from cp_queens.engines.catalog import Engine, Trait
from cp_queens.errors import InputError
from cp_queens.model.model import Model


class Demand(NamedTuple):
    """What a task needs of an engine. `verb` says it, after "cannot"."""

    verb: str
    needs_boards: bool = True
    needs_every_solution: bool = True

    def objection(self, engine: Engine, model: Model) -> str | None:
        """Say what keeps an engine from this job, after its name. Returns None if nothing does."""
        if self.needs_boards and engine.entry.lister is None:
            return f"counts without listing, and cannot {self.verb}"
        if refusal := engine.entry.refusal(model):
            return refusal.limit
        if self.needs_every_solution and not engine.is_complete:
            return f"finds a few boards and cannot {self.verb}"
        return None

    def met_by(self, model: Model) -> list[str]:
        """Return the names of the engines that can do this job on a model."""
        return [
            engine.key
            for engine in catalog.every_engine()
            if self.objection(engine, model) is None and engine.entry.is_advisable(model)
        ]


A_FEW_BOARDS = Demand("find a board", needs_every_solution=False)


def either(names: Sequence[str]) -> str:
    """Join some names, as in "cp, backtrack or sat"."""
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} or {names[-1]}"


def can_be_traced(engine: Engine) -> bool:
    return bool(engine.entry.tracer or engine.entry.local_tracer)


def need_tracer(engine: Engine, model: Model) -> None:
    """Raise InputError, with the engines that would do, unless this one can trace the model."""
    untraced = engine.entry.untraced
    refusal = engine.entry.refusal(model)
    if not can_be_traced(engine):
        objection = f"cannot be traced, since {untraced.reason}"
    elif refusal:
        objection = refusal.limit
    else:
        return
    able = [each.key for each in catalog.every_engine() if can_be_traced(each) and each.fits(model)]
    message = f"the {engine.key} engine {objection}; use {either(able)}"
    if not can_be_traced(engine) and untraced.nearest:
        nearest = _with_settings_of(engine, untraced.nearest)
        if nearest.fits(model):
            message += f". The nearest search is {nearest.name}"
    raise InputError(message)


def _with_settings_of(source: Engine, name: str) -> Engine:
    """Return the engine of that name, with those settings of another one that it takes too."""
    engine = catalog.engine(name)
    for key, value in source.settings.items():
        try:
            engine = catalog.engine(f"{engine.name}:{key}={value}")
        except InputError:
            continue
    return engine


def notes_on_a_trace(engines: Sequence[Engine], *, has_seed: bool, has_order: bool) -> list[str]:
    """Return a note for each option of `trace` that has no effect on any of these engines."""
    notes = []
    if has_seed and not any(engine.uses_seed for engine in engines):
        notes.append(
            "--seed has no effect on these engines; it varies orders such as csp:value=random."
        )
    if has_order and not _names_of(engines, Trait.CHOOSES_ROWS):
        choosers = either(_names_of(catalog.every_engine(), Trait.CHOOSES_ROWS))
        notes.append(
            f"--order has an effect only on {choosers}; for csp, use csp:variable=smallest."
        )
    return notes


JOBS_FOR_AN_OPTIMUM = (
    "--jobs has no effect on the search for an optimum, which keeps to one thread so that it "
    "repeats; for several, use --engine cp:num_workers=8."
)


def _names_of(engines: Iterable[Engine], trait: Trait) -> list[str]:
    return [engine.key for engine in engines if engine.has(trait)]
