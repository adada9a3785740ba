"""Asks the engines what the deductions must not assume: which solutions there are, and which of a
player's moves are mistakes.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from cp_queens.engines import auto
from cp_queens.engines.auto import Contenders
from cp_queens.errors import DisagreementError
from cp_queens.model.lowering import lower
from cp_queens.problems.board import Square
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Block, Place, Rule
from cp_queens.search.comparing.crosscheck import second_engine
from cp_queens.search.listing.boards import first_boards
from cp_queens.search.listing.finding import Finder
from cp_queens.search.query import Query, model_of
from cp_queens.search.run.run import Run


def solution(problem: AnyProblem, rules: Iterable[Rule], run: Run) -> list[int] | None:
    """Return the code of some board that keeps just these rules, or None if there is none."""
    found = _first_boards(problem.with_constraints(rules), 1, run)
    return found[0] if found else None


def solutions(
    problem: AnyProblem, rules: Iterable[Rule], limit: int, run: Run
) -> list[list[Square]]:
    """Return the queens of up to `limit` boards that keep just these rules."""
    found = _first_boards(problem.with_constraints(rules), limit, run)
    return [problem.layout.queens(board) for board in found]


def _first_boards(problem: AnyProblem, limit: int, run: Run) -> list[list[int]]:
    model = model_of(problem, run, lower)
    if model.impossible_queens:
        return []
    return _boards(auto.to_sample("auto", model), Query(model, problem=problem, limit=limit), run)


def confirm_only_solution(problem: AnyProblem, queens: list[Square], run: Run) -> list[str]:
    """Return the names of two engines that find this board and no other.

    Raise DisagreementError if one of them finds anything else.
    """
    model = model_of(problem, run, lower)
    first = auto.complete(model)[0]
    engines = [first, second_engine(first)]
    for engine in engines:
        boards = _boards([engine], Query(model, problem=problem, use_symmetry=False, limit=2), run)
        found = [problem.layout.queens(board) for board in boards]
        if found != [queens]:
            raise DisagreementError(
                f"a new puzzle should have the one solution {queens}, "
                f"but {engine.name} finds {found or 'none'}"
            )
    return [engine.name for engine in engines]


def _boards(engines: Contenders, query: Query, run: Run) -> list[list[int]]:
    finder = Finder(engines, query, 1, may_hand_over=True, split=False)
    batches = list(first_boards(finder.boards(run), query.limit))
    run.done = 0.0  # one search says nothing of how far the whole task has come
    return [board for batch in batches for board in batch.tolist()]


Move: TypeAlias = Place | Block


class Mistakes(NamedTuple):
    """The moves of a player that are to blame for a puzzle having no solution."""

    moves: Sequence[Move] = ()
    only_together: bool = False  # each of them alone is in some solution


def find_mistakes(problem: AnyProblem, run: Run) -> Mistakes:
    """Return the mistakes in a problem that has no solution; none if the puzzle is at fault.

    A file's squares are the puzzle's own, unless it has no solution with them: then the file may
    be a saved game.
    """
    moves = [rule for rule in problem.constraints if isinstance(rule, Place | Block)]
    added = [move for move in moves if not move.origin]
    if added:
        mistakes = _mistakes_among(added, added, problem, run)
        if mistakes is not None:
            return mistakes
    # To shrink a file's hundreds of blocked squares to a conflict is a job for `explain`.
    queens_and_added = [move for move in moves if isinstance(move, Place) or not move.origin]
    return _mistakes_among(moves, queens_and_added, problem, run) or Mistakes()


def _mistakes_among(
    moves: list[Move], may_clash: list[Move], problem: AnyProblem, run: Run
) -> Mistakes | None:
    """Return the `moves` that are in no solution, or else a conflict among those that `may_clash`.

    Return None if there is no solution even without the moves.
    """
    puzzle = _rules_without(moves, problem)
    first = solution(problem, puzzle, run)
    if not first:
        return None
    boards = [first]
    wrong = []
    for move in moves:
        if any(move.holds(problem.layout.stated(board)) for board in boards):
            continue
        if board := solution(problem, [*puzzle, move], run):
            boards.append(board)
        else:
            wrong.append(move)
    if wrong:
        return Mistakes(wrong)
    return Mistakes(_minimal_conflict(may_clash, problem, run), only_together=True)


def _minimal_conflict(moves: list[Move], problem: AnyProblem, run: Run) -> list[Move]:
    """Return a minimal unsatisfiable subset of the moves, or none if the other rules are at fault.

    This is the deletion filter: each move in turn is dropped for good if the rest still conflict.
    """
    puzzle = _rules_without(moves, problem)
    if not solution(problem, puzzle, run):
        return []
    conflict = moves
    for move in reversed(moves):
        others = [other for other in conflict if other != move]
        if not solution(problem, [*puzzle, *others], run):
            conflict = others
    return conflict


def _rules_without(moves: list[Move], problem: AnyProblem) -> list[Rule]:
    dropped = set(moves)
    return [rule for rule in problem.constraints if rule not in dropped]
