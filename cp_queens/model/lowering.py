"""From each kind of problem to the one model."""

from collections.abc import Iterator
from itertools import product

from cp_queens.errors import InputError
from cp_queens.expressions import build
from cp_queens.expressions.language import OPEN, Attacks, attacking
from cp_queens.expressions.sequences import Variables
from cp_queens.expressions.tree import Node, Op, conjuncts
from cp_queens.model.model import Cardinality, Model
from cp_queens.model.sums import multiplied_out
from cp_queens.problems.board import Square
from cp_queens.problems.formula import Formula
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.groups import selected
from cp_queens.problems.layout import GridLayout, Layout
from cp_queens.problems.pieces import VARIANTS, Piece
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import NoQueenOn, OneQueenOn, Rule
from cp_queens.problems.user import UserRule

_MAX_TERMS = 2_000_000  # in the conditions for peace, and in those for domination


def lower(problem: AnyProblem) -> Model:
    layout = problem.layout
    if isinstance(problem, GridProblem):
        model = Model(problem, _side_by_side(problem.layout), layout.groups[0].piece, by_rows=False)
        model.forbidden.update(layout.literals_of(layout.walls))
        _add_rules(model)
        for condition in (*_numbers(problem), *_peace(problem), *_domination(problem)):
            if isinstance(condition, Cardinality):
                model.board_counts.append(condition)
            else:
                model.clauses.append(condition)
        for count in (*_star_lines(problem), *_group_sizes(problem)):
            _add_count(model, count)
    else:
        model = Model(problem, layout, VARIANTS[problem.variant], by_rows=True)
        _add_rules(model)
        keep_one_queen_a_row(model)
    model.placed = list(dict.fromkeys(model.placed))  # a rule and a group's size may agree
    if objective := problem.objective:
        model.cost = build.weighted_sum([(objective.sign, objective.formula.tree)])
    return model


def is_packing(model: Model) -> bool:
    """Whether groups only compete for squares, under a linear cost: the crowded chessboard."""
    problem = model.problem
    if not isinstance(problem, GridProblem) or model.clauses or model.user_rules or not model.cost:
        return False
    is_linear = all(term.op is Op.VAR for term in multiplied_out((1, model.cost)).factors)
    return is_linear and problem.peace == "alike" and len(problem.layout.groups) > 1


def count_of(rule: Rule, layout: Layout) -> Cardinality:
    """What a rule about squares says."""
    queens = rule.queens if isinstance(rule, OneQueenOn) else 0
    selector = rule.group if isinstance(rule, OneQueenOn) else None
    groups = selected(layout.groups, selector) if selector else ()
    literals = dict.fromkeys(layout.literals_of(rule.squares(layout), groups))
    return Cardinality(tuple(literals), queens, queens)


def _add_rules(model: Model) -> None:
    layout = model.problem.layout
    closed: list[Square] = []
    for rule in model.problem.constraints:
        if isinstance(rule, NoQueenOn):
            closed += rule.squares(layout)
        elif isinstance(rule, OneQueenOn):
            _add_count(model, count_of(rule, layout))
        elif isinstance(rule, Formula):
            model.clauses += conjuncts(rule.tree)
        elif isinstance(rule, UserRule):
            model.user_rules.append(rule)
        else:
            raise TypeError(f"{rule} has no shape that engines know")
    model.forbidden.update(layout.literals_of(closed))


def _add_count(model: Model, count: Cardinality) -> None:
    if len(count.literals) == count.low == 1:
        model.placed += count.literals
    else:
        model.counts.append(count)


def keep_one_queen_a_row(model: Model) -> None:
    """Of two queens in one row, the first is left standing on a forbidden square."""
    first: dict[int, int] = {}
    for literal in model.placed:
        if (other := first.setdefault(literal // model.n, literal)) != literal:
            model.forbidden.add(other)
    model.placed = list(first.values())


def _side_by_side(layout: GridLayout) -> GridLayout:
    """To an engine, a square with several groups is so many squares in a row, one for each."""
    if len(layout.groups) == 1:
        return layout
    columns, fewest, most = (
        layout.columns * len(layout.groups),
        layout.fewest_queens,
        layout.most_queens,
    )
    return GridLayout(
        layout.rows, columns, frozenset(), layout.groups[:1], fewest, min(most, layout.size)
    )


def _numbers(problem: GridProblem) -> Iterator[Cardinality | Node]:
    """Of all the pieces, of those on one square, and of the pieces of each kind in equal armies."""
    layout, depth = problem.layout, len(problem.layout.groups)
    if layout.fewest_queens == layout.most_queens:
        yield Cardinality(tuple(range(layout.literals)), layout.most_queens, layout.most_queens)
    for first in range(0, layout.literals if depth > 1 else 0, depth):
        yield Cardinality(tuple(range(first, first + depth)), 0, 1)
    variables = Variables(2)
    sizes: dict[Piece, Node] = {}
    for g, group in enumerate(layout.groups):
        if problem.armies and group.size == "any" and not group.is_blocker:
            size = build.add(variables[each] for each in range(g, layout.literals, depth))
            if (other := sizes.setdefault(group.piece, size)) is not size:
                yield build.equal(size, other)


def _group_sizes(problem: GridProblem) -> Iterator[Cardinality]:
    layout, depth = problem.layout, len(problem.layout.groups)
    for g, group in enumerate(layout.groups if depth > 1 else ()):
        if group.size != "any":
            yield Cardinality(tuple(range(g, layout.literals, depth)), group.size, group.size)


def spared_by(problem: GridProblem, attacker: int) -> list[int]:
    """The groups that one may not attack."""
    groups = problem.layout.groups
    own = groups[attacker]
    by_peace = {
        "all": groups,
        "enemies": [group for group in groups if group.colour != own.colour],
        "alike": [own],
    }
    spared = by_peace.get(problem.peace, ())
    return [g for g, group in enumerate(groups) if group in spared and not group.is_blocker]


def _peace(problem: GridProblem) -> Iterator[Cardinality | Node]:
    layout, depth = problem.layout, len(problem.layout.groups)
    variables, budget = Variables(2), _Terms("peace")
    pairs: dict[tuple[int, int], None] = {}
    for g in range(depth):
        spared = spared_by(problem, g)
        # Any other piece that stops the ride is attacked itself, or attacks in the same way.
        stoppers = [each for each in layout.stoppers if each not in (g, *spared)]
        if g in spared and not stoppers:
            spared.remove(g)
            for clique in layout.walkers[g].cliques:
                yield Cardinality(tuple(square * depth + g for square in clique), 0, 1)
        elif g in spared:
            yield from _line_counts(layout, g, stoppers)
        for square in range(layout.size if spared else 0):
            attacks = budget.spend(layout.attacks_on(square, g, stoppers), len(spared))
            for (literal, ways), victim in product(attacks.items(), spared):
                target = square * depth + victim
                if ways == OPEN:
                    pairs[min(literal, target), max(literal, target)] = None
                elif victim != g or literal < target:
                    both = build.add([variables[literal], variables[target]])
                    for way in ways:
                        shields = [(1, variables[each]) for each in way]
                        yield build.at_most(both, build.weighted_sum(shields, 1))
    yield from (Cardinality(pair, 0, 1) for pair in pairs)


def _line_counts(layout: GridLayout, group: int, stoppers: list[int]) -> Iterator[Node]:
    """Each rider on a line but the first needs a stopper. The pairs imply it, but bound nothing."""
    variables, depth = Variables(2), len(layout.groups)
    for line in layout.walkers[group].cliques:
        if len(line) > 3:
            riders = build.add(variables[square * depth + group] for square in line)
            shields = [(1, variables[s * depth + g]) for s, g in product(line[1:-1], stoppers)]
            yield build.at_most(riders, build.weighted_sum(shields, 1))


def _domination(problem: GridProblem) -> Iterator[Cardinality | Node]:
    layout, depth = problem.layout, len(problem.layout.groups)
    variables, budget = Variables(2), _Terms("domination")
    for square in range(layout.size if problem.dominate else 0):
        if layout.square(square) in layout.walls:
            continue
        attacks: dict[int, tuple[tuple[int, ...], ...]] = dict.fromkeys(
            range(square * depth, (square + 1) * depth), OPEN
        )
        for g in range(depth):
            attacks |= budget.spend(
                layout.attacks_on(square, g, [s for s in layout.stoppers if s != g])
            )
        if set(attacks.values()) == {OPEN}:
            yield Cardinality(tuple(attacks), 1)
        else:
            yield build.any_of(attacking(variables, attacks))


class _Terms:
    def __init__(self, purpose: str) -> None:
        self._purpose, self._left = purpose, _MAX_TERMS

    def spend(self, attacks: Attacks, times: int = 1) -> Attacks:
        stoppers = sum(len(way) for ways in attacks.values() if ways is not OPEN for way in ways)
        self._left -= times * (len(attacks) + stoppers)
        if self._left < 0:
            raise InputError(
                f"{self._purpose} among these pieces takes more than the limit of {_MAX_TERMS:,} "
                "terms; use a smaller board, or fewer groups"
            )
        return attacks


def _star_lines(problem: GridProblem) -> Iterator[Cardinality]:
    n, stars = problem.rows, problem.stars or 0
    for index in range(n if stars else 0):
        yield Cardinality(tuple(range(index * n, (index + 1) * n)), stars, stars)
        yield Cardinality(tuple(range(index, n * n, n)), stars, stars)
