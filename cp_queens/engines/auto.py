"""Chooses the engines for a job: the one that the user named, or those that `auto` picks.

Where `auto` cannot tell which will win, it returns several, with its favourite first.
They then race.
"""

from dataclasses import replace
from typing import TypeAlias

from cp_queens.engines import catalog
from cp_queens.engines.advice import A_FEW_BOARDS, Demand, either
from cp_queens.engines.catalog import MAX_CP_SIZE, MAX_OPEN_ROWS, Engine
from cp_queens.errors import InputError
from cp_queens.model.model import Model
from cp_queens.model.shapes import (
    has_crossing_lines,
    has_regions,
    terms_in,
)
from cp_queens.problems.pieces import QUEEN

Contenders: TypeAlias = list[Engine]

_CP, _BACKTRACK, _LOCAL, _DP = map(catalog.engine, ("cp", "backtrack", "local", "dp"))
_MAX_TERMS_FOR_DP = 200_000  # beyond it, merely to set `dp` up is a loss
_SHORT_HEAD_START = 60_000  # states: about a hundredth of a second
_LONG_HEAD_START = 6_000_000
_TEACHING_SIZE = 10  # up to here `solve` and `optimize` give the CP model the first turn


def is_auto(name: object) -> bool:
    return isinstance(name, str) and name.strip().lower() == "auto"


def checked_name(name: object) -> str:
    """Return "auto", or the name of an engine as results give it. Raises InputError for others."""
    return "auto" if is_auto(name) else catalog.engine(name, "auto").name


def to_exhaust(name: object, model: Model, verb: str) -> Contenders:
    """Choose for a job that needs every solution listed. `verb` names the job in a refusal."""
    if is_auto(name):
        return complete(model) or _refuse(model, verb)
    return _named(name, model, Demand(verb))


def _named(name: object, model: Model, demand: Demand) -> Contenders:
    """Return the engine that the user named, or raise InputError with those that would do."""
    engine = catalog.engine(name, "auto")
    objection = demand.objection(engine, model)
    if objection is None:
        return [engine]
    parts = [f"the {engine.key} engine {objection}"]
    able = _able(model, demand)
    if able:
        parts.append(f"use {either(able)}")
    is_for_a_few = not engine.is_complete and engine.fits(model)
    if is_for_a_few or not able:
        for_a_few = [each for each in _able(model, A_FEW_BOARDS) if each not in able]
        if for_a_few:
            parts.append(f"for a few boards, run solve with --limit and {either(for_a_few)}")
        else:
            parts.append("no other engine takes this problem either")
    raise InputError("; ".join(parts))


def _able(model: Model, demand: Demand) -> list[str]:
    """Return every name for `--engine` that would meet a demand."""
    names = demand.met_by(model)
    if complete(model) or (not demand.needs_every_solution and _suits_local(model)):
        return ["auto", *names]
    return names


def _suits_local(model: Model) -> bool:
    return _LOCAL.fits(model) and not model.posts


def to_count(name: object, model: Model, verb: str = "count") -> Contenders:
    """Choose for a job that needs no boards. An engine that lists none may go first."""
    if is_auto(name):
        return [*summarizers(model), *to_exhaust(name, model, verb)]
    return _named(name, model, Demand(verb, needs_boards=False))


def summarizers(model: Model) -> Contenders:
    """Return `dp` on trial, so that it gives up early unless it gains; or nothing.

    Few partial boards merge where long lines cross in many directions, and a puzzle with regions
    has few solutions to visit. By rows `dp` never wins those, and on a grid only now and then.
    """
    if not _DP.fits(model) or terms_in(model) > _MAX_TERMS_FOR_DP or model.impossible_queens:
        return []
    is_unlikely = has_crossing_lines(model) or has_regions(model)
    if is_unlikely and model.by_rows:
        return []
    has_little_to_gain = is_unlikely or _is_exhaustible(model)
    head_start = _SHORT_HEAD_START if has_little_to_gain else _LONG_HEAD_START
    return [replace(_DP, settings={"head_start": str(head_start)})]


def to_sample(name: object, model: Model, *, seeded: bool = False) -> Contenders:
    """Choose for a job that wants a limited number of boards, in any order."""
    if not is_auto(name):
        return _named(name, model, A_FEW_BOARDS)
    if _suits_local(model):
        if model.is_classic and (seeded or not _BACKTRACK.fits(model)):
            return [_LOCAL]
        if not model.is_classic and not _is_exhaustible(model):
            return [engine for engine in (_BACKTRACK, _LOCAL, _CP) if engine.fits(model)]
    return to_exhaust(name, model, "list every board, or sort them")


def to_solve(name: object, model: Model, *, few: bool, seeded: bool) -> Contenders:
    """Choose for a listing. `few` means that a limited number of boards will do, in any order."""
    if few:
        engines = to_sample(name, model, seeded=seeded)
    else:
        engines = to_exhaust(name, model, "list every board, or sort them")
    if is_auto(name) and engines != [_LOCAL] and _is_lesson(model):
        return [_CP] if _is_plain(model) else [_CP, _BACKTRACK]
    return engines


def to_optimize(name: object, model: Model) -> Contenders:
    """Choose for the search for a best board."""
    engines = to_exhaust(name, model, "prove a board best")
    if not is_auto(name):
        return engines
    is_lesson = _is_lesson(model) and len(model.posts) == model.python_rules
    return [_CP, _BACKTRACK] if is_lesson else _fitting(model)


def complete(model: Model) -> Contenders:
    """Return the complete engines to race. CP-SAT has a chance only with rules to reason about."""
    return _fitting(model)[:1] if _is_plain(model) else _fitting(model)


def _is_plain(model: Model) -> bool:
    """Return whether a model goes by rows, and has no rules but squares and regions."""
    return model.by_rows and model.has_only_regions and not model.posts


def is_quick(engine: Engine, model: Model) -> bool:
    """Whether an engine tries every board of a model in about a second."""
    if engine.key != _BACKTRACK.key:
        return model.by_rows and model.n <= _TEACHING_SIZE
    return model.by_rows and model.open_rows <= (14 if model.piece.has_both_diagonals else 10)


def _fitting(model: Model) -> Contenders:
    """Return those of the backtracker and CP-SAT that take a model, with the favourite first."""
    has_post = model.posts and not _is_exhaustible(model)  # which the backtracker cannot see
    engines = (_CP, _BACKTRACK) if has_post else (_BACKTRACK, _CP)
    return [engine for engine in engines if engine.fits(model)]


def _is_exhaustible(model: Model) -> bool:
    return is_quick(_BACKTRACK, model)


def _is_lesson(model: Model) -> bool:
    """Return whether a model is a small classic board, where a student expects to see CP-SAT."""
    is_stated_by_rows = model.by_rows and not model.was_grid
    return is_stated_by_rows and model.piece == QUEEN and model.n <= _TEACHING_SIZE


def _refuse(model: Model, verb: str) -> Contenders:
    advice = "ask solve for a few boards with --limit K"
    if not _suits_local(model):
        advice = "beyond that, only solve --limit K on the classic board without regions works"
    raise InputError(
        f"no engine can {verb} at n = {model.n:,}: cp stops at n = {MAX_CP_SIZE:,} and "
        f"backtrack at {MAX_OPEN_ROWS} open rows; {advice}"
    )
