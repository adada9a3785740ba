"""The rules that every GridProblem has, as constraints: its numbers, peace and domination."""

from collections.abc import Iterator
from itertools import product

from cp_queens.errors import InputError
from cp_queens.expressions import build
from cp_queens.expressions.board_functions import attacking
from cp_queens.expressions.context import OPEN, Attacks
from cp_queens.expressions.sequences import Variables
from cp_queens.model.constraints import (
    AnyConstraint,
    AtLeastOne,
    AtMostOne,
    AtMostOneSide,
    Between,
    Cardinality,
    Holds,
    WeightedSum,
    equally_many,
    exactly,
    sum_at_most,
)
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.grid_layout import GridLayout

MAX_TERMS = 2_000_000  # in the constraints for peace, and in those for domination


def of_the_pieces(problem: GridProblem) -> Iterator[AnyConstraint]:
    """Yield the constraints on the pieces together: their numbers, peace and domination."""
    yield from numbers(problem)
    yield from peace(problem)
    if problem.dominate:
        yield from domination(problem.layout)


def numbers(problem: GridProblem) -> Iterator[AnyConstraint]:
    """Yield the number of all the pieces, one piece to a square, and the equality of armies."""
    layout = problem.layout
    if layout.fewest_queens == layout.most_queens:
        yield Between(tuple(range(layout.literals)), layout.most_queens, layout.most_queens)
    if len(layout.groups) > 1:
        for square in range(layout.size):
            yield AtMostOne(layout.literals_on(square))
    if problem.armies:
        yield from _equal_armies(layout)


def _equal_armies(layout: GridLayout) -> Iterator[WeightedSum]:
    """Yield the constraints that each army has as many pieces of a kind as the first army has."""
    first_of_kind: dict[str, int] = {}
    for index, group in enumerate(layout.groups):
        first = first_of_kind.setdefault(group.piece.name, index)
        if group.size == "any" and first != index:
            yield equally_many(layout.literals_of_group(index), layout.literals_of_group(first))


def quotas(problem: GridProblem) -> Iterator[Cardinality]:
    """Yield the number of stars in each row and column, and the size of each group."""
    layout = problem.layout
    if problem.stars:
        n = problem.rows
        for index in range(n):
            yield exactly(problem.stars, range(index * n, (index + 1) * n))
            yield exactly(problem.stars, range(index, n * n, n))
    if len(layout.groups) > 1:
        for index, group in enumerate(layout.groups):
            if group.size != "any":
                yield exactly(group.size, layout.literals_of_group(index))


def protected_from(problem: GridProblem, attacker: int) -> list[int]:
    """Return the groups that a group may not attack."""
    own = problem.layout.groups[attacker]
    protected = []
    for index, group in enumerate(problem.layout.groups):
        is_enemy = problem.peace == "enemies" and group.colour != own.colour
        is_alike = problem.peace == "alike" and index == attacker
        if (problem.peace == "all" or is_enemy or is_alike) and not group.is_blocker:
            protected.append(index)
    return protected


def peace(problem: GridProblem) -> Iterator[AnyConstraint]:
    """Yield constraints that rule out every attack that the problem forbids.

    Pieces that move alike, with nothing to stand between them, are kept apart a line at a time.
    Any others are kept apart a pair at a time.
    """
    layout = problem.layout
    budget = _TermBudget("peace")
    pairs: dict[tuple[int, int], None] = {}
    for attacker in range(len(layout.groups)):
        victims = protected_from(problem, attacker)
        stoppers = _stoppers(problem, attacker)
        if attacker in victims and stoppers:
            yield from _line_counts(layout, attacker, stoppers)
        elif attacker in victims:
            victims.remove(attacker)
            for clique in layout.walkers[attacker].cliques:
                yield AtMostOne(layout.literals_of_group(attacker, clique))
        rivals = _rivals(problem, attacker)
        if len(rivals) > 1 and attacker == rivals[0]:
            yield from _one_army_a_line(layout, rivals, budget)
        others = [victim for victim in victims if victim not in rivals]
        if others:
            yield from _pair_by_pair(layout, attacker, others, stoppers, pairs, budget)
    for pair in pairs:
        yield AtMostOne(pair)


def _stoppers(problem: GridProblem, attacker: int) -> list[int]:
    """Return the groups that can shield a piece from an attacker.

    A piece that may not be attacked is no shield, since it would be attacked itself. Nor is one of
    the attacker's own group, since it would attack in the same way.
    """
    protected = protected_from(problem, attacker)
    return [each for each in problem.layout.stoppers if each != attacker and each not in protected]


def _rivals(problem: GridProblem, group: int) -> list[int]:
    """Return the groups, this one among them, that move alike and can never share a line."""
    walkers = problem.layout.walkers
    if problem.peace not in ("all", "enemies") or _stoppers(problem, group):
        return []
    alike = [other for other, walker in enumerate(walkers) if walker is walkers[group]]
    return [other for other in alike if not _stoppers(problem, other)]


def _one_army_a_line(
    layout: GridLayout, armies: list[int], budget: "_TermBudget"
) -> Iterator[AtMostOneSide]:
    pairs_of_armies = len(armies) * (len(armies) - 1)
    for clique in layout.walkers[armies[0]].cliques:
        budget.spend(pairs_of_armies * len(clique) * (len(clique) - 1))
        yield AtMostOneSide(tuple(layout.literals_of_group(army, clique) for army in armies))


def _pair_by_pair(
    layout: GridLayout,
    attacker: int,
    victims: list[int],
    stoppers: list[int],
    pairs: dict[tuple[int, int], None],
    budget: "_TermBudget",
) -> Iterator[WeightedSum]:
    """Yield "these two need a shield between them" for each attack that can be stopped, and add
    each attack that cannot to `pairs`, where one that goes both ways is kept once."""
    for square in range(layout.size):
        attacks = layout.attacks_on(square, attacker, stoppers)
        budget.spend(len(victims) * _terms_in(attacks))
        for (source, ways), victim in product(attacks.items(), victims):
            target = layout.literals_on(square)[victim]
            if ways == OPEN:
                pairs[min(source, target), max(source, target)] = None
                continue
            if victim == attacker and source > target and not layout.moves[attacker].directed:
                continue  # the same two are met the other way round
            for shields in ways:
                yield sum_at_most({source: 1, target: 1} | dict.fromkeys(shields, -1), 1)


def _line_counts(layout: GridLayout, group: int, stoppers: list[int]) -> Iterator[WeightedSum]:
    """Yield for each line that every piece on it but the first needs a shield.

    The constraints on pairs imply that, but give a solver no bound.
    """
    for line in layout.walkers[group].cliques:
        if len(line) <= 3:
            continue
        weights = dict.fromkeys(layout.literals_of_group(group, line), 1)
        for stopper in stoppers:
            weights |= dict.fromkeys(layout.literals_of_group(stopper, line[1:-1]), -1)
        yield sum_at_most(weights, 1)


def domination(layout: GridLayout) -> Iterator[AtLeastOne | Holds]:
    """Yield, for each square but the walls, that it holds a piece or is attacked."""
    variables = Variables(2)
    budget = _TermBudget("domination")
    for square in range(layout.size):
        if layout.square(square) in layout.walls:
            continue
        attacks: dict[int, tuple[tuple[int, ...], ...]]
        attacks = dict.fromkeys(layout.literals_on(square), OPEN)
        for group in range(len(layout.groups)):
            # A piece of the same group that stands in the way attacks the square itself.
            stoppers = [each for each in layout.stoppers if each != group]
            of_group = layout.attacks_on(square, group, stoppers)
            budget.spend(_terms_in(of_group))
            attacks |= of_group
        if set(attacks.values()) == {OPEN}:
            yield AtLeastOne(tuple(attacks))
        else:
            yield Holds(build.any_of(attacking(variables, attacks)))


def _terms_in(attacks: Attacks) -> int:
    shields = sum(len(way) for ways in attacks.values() if ways is not OPEN for way in ways)
    return len(attacks) + shields


class _TermBudget:
    """Refuses a problem whose constraints would not fit in memory."""

    def __init__(self, purpose: str) -> None:
        self._purpose = purpose
        self._left = MAX_TERMS

    def spend(self, terms: int) -> None:
        self._left -= terms
        if self._left < 0:
            raise InputError(
                f"{self._purpose} among these pieces takes more than the limit of {MAX_TERMS:,} "
                "terms; use a smaller board, or fewer groups"
            )
