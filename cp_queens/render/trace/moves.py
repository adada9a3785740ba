"""The steps of a local search in words: the move that was tried, and why it was taken or not."""

from collections.abc import Iterator
from typing import NamedTuple

from cp_queens.engines import catalog
from cp_queens.engines.failures import named
from cp_queens.engines.protocols import Move, Visit
from cp_queens.engines.textbook.landscape import Landscape, State
from cp_queens.engines.textbook.local_search import acceptance
from cp_queens.model.passes import simplified
from cp_queens.problems.problem import Problem
from cp_queens.search.recording import LocalRun, is_sideways

_MOST_SQUARES_NAMED = 8


class Account(NamedTuple):
    """What led to a step, and why, unless the cost alone shows that."""

    move: str
    why: str = ""


def landscape_of(problem: Problem) -> Landscape:
    """Return the states among which a trace's local searches moved."""
    return Landscape(simplified(problem))


def accounts(run: LocalRun, space: Landscape) -> Iterator[Account]:
    """Yield the account of each step of a run."""
    is_bred = catalog.node_of(run.engine) == "generations"
    generation = 0
    for index, step in enumerate(run.steps):
        generation = 0 if step.is_start else generation + 1
        if step.is_start:
            yield Account("restart" if index else "start")
        elif is_bred:
            yield Account(f"the best of generation {generation:,}")
        else:
            yield _account_of_a_move(run.steps[index - 1], step, space)


def _account_of_a_move(before: Visit, step: Visit, space: Landscape) -> Account:
    move = step.tried
    assert move
    origin = named((move.row, before.board[move.row]))
    target = named((move.row, move.column))
    has_moved = step.board != before.board
    if step.temperature is not None:
        why = _why_annealed(before.cost, move.cost, step.temperature, has_moved)
        return Account(f"{origin} {'moves to' if has_moved else 'tries'} {target}", why)
    if not has_moved:
        return Account(f"{origin} stays", _why_she_stays(step, move, space))
    if is_sideways(before, step):
        return Account(f"{origin} moves to {target}", "a sideways move, which keeps the cost")
    return Account(f"{origin} moves to {target}")


def _why_annealed(cost: int, tried: int, temperature: float, is_taken: bool) -> str:
    if tried < cost:
        return f"taken, as it lowers the cost from {cost} to {tried}"
    if tried == cost:
        return "taken: a sideways move, which keeps the cost"
    chance = acceptance(tried - cost, temperature)
    how_often = "less than 0.1%" if chance < 0.001 else f"{chance:.1%}"
    odds = f"at temperature {temperature:.3g}, such a rise is taken {how_often} of the time"
    if is_taken:
        return f"taken by chance, though it raises the cost from {cost} to {tried}: {odds}"
    return f"refused, as it would raise the cost from {cost} to {tried}: {odds}"


def _why_she_stays(step: Visit, move: Move, space: Landscape) -> str:
    """Compare the square of a queen that stays with the best of the others in her row."""
    state = State(step.board, step.cost)
    columns = [column for column in space.columns[move.row] if column != move.column]
    others = [space.move(state, move.row, column) for column in columns]
    least = min(other.cost for other in others)
    best = [(other.row, other.column) for other in others if other.cost == least]
    squares = named(*best[:_MOST_SQUARES_NAMED])
    if len(best) > _MOST_SQUARES_NAMED:
        squares += f" and {len(best) - _MOST_SQUARES_NAMED} more"
    if least == step.cost:
        return f"she ties with {squares} at cost {least}, and the tie is broken at random"
    return f"even the best move in her row ({squares}) would raise the cost to {least}"
