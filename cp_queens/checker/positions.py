"""The checker of a GridProblem. It walks out from each square, as its piece would move."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.checker.attacks import Verdicts
from cp_queens.checker.base import BaseChecker, Meaning, Variables, Violation
from cp_queens.errors import plural
from cp_queens.problems.board import Batch, Square
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.groups import PieceGroup
from cp_queens.problems.pieces import Leap, Ride
from cp_queens.problems.rules import Block, ExcludedDiagonal, Place, Region, Rule

UNCOVERED = "not attacked"


class Sight(NamedTuple):
    """Some squares that a piece may attack, and on which of the boards it does."""

    source: int
    group: int
    targets: list[int]
    is_reached: Verdicts


class GridChecker(BaseChecker):
    """Judges the positions of a GridProblem.

    It sees them as *layers*: an array of [board, square, group], true where a piece stands.
    """

    problem: GridProblem

    def __init__(self, problem: GridProblem) -> None:
        super().__init__(problem)
        self._squares: list[Square] = [*product(range(problem.rows), range(problem.columns))]
        self._index_of = {square: index for index, square in enumerate(self._squares)}
        self._is_wall = np.array([square in problem.walls for square in self._squares])
        self._groups = problem.layout.groups
        self._rays_from: dict[tuple[int, int], list[list[int]]] = {}

    def _meaning(self, rule: Rule) -> Meaning:
        match rule:
            case Place(row=row, column=column, group=None):
                return self._exactly(1, [(row, column)])
            case Place(row=row, column=column, group=selector):
                index = self._index_of[row, column]
                is_wanted = [selector in (g.name, g.colour, g.piece.name) for g in self._groups]
                return Meaning(
                    lambda variables: self._layers(variables)[:, index, is_wanted].sum(axis=1) == 1,
                    lambda _: [(row, column)],
                )
            case Block(row, column):
                return self._exactly(0, [(row, column)])
            case ExcludedDiagonal(row, column, direction):
                rise = 1 if direction == "rising" else -1
                diagonal = [(r, c) for r, c in self._squares if c - column == rise * (row - r)]
                return self._exactly(0, diagonal)
            case Region(members=members):
                return self._exactly(self.problem.stars or 1, list(members))
        return super()._meaning(rule)

    def _exactly(self, pieces: int, squares: list[Square]) -> Meaning:
        indexes = np.array([self._index_of[square] for square in squares], np.intp)
        return Meaning(
            lambda variables: self._layers(variables)[:, indexes].sum(axis=(1, 2)) == pieces,
            lambda one: self._marked(self._layers(one).any(axis=-1), indexes) or squares,
        )

    @cached_property
    def _star_lines(self) -> dict[str, Meaning]:
        """The rule of each row and column of a Star Battle, by its name."""
        stars, n = self.problem.stars, self.problem.rows
        if not stars:
            return {}
        lines = {f"row {r}": [(r, c) for c in range(n)] for r in range(n)}
        lines |= {f"column {c}": [(r, c) for r in range(n)] for c in range(n)}
        wanted = plural(stars, "star")
        return {f"{wanted} in {name}": self._exactly(stars, line) for name, line in lines.items()}

    def _keeps_the_basic_rules(self, variables: Variables) -> Verdicts:
        layers = self._layers(variables)
        room = np.where(self._is_wall, 0, 1)
        fine: Verdicts = (layers.sum(axis=2) <= room).all(axis=1)
        fine &= (layers.sum(axis=1) == self._wanted_sizes(layers)).all(axis=1)
        is_attacked = self._attacked(layers)
        for attacker, victim in self._forbidden_attacks:
            fine &= ~(is_attacked[..., attacker] & layers[..., victim]).any(axis=1)
        if self.problem.dominate:
            fine &= ((layers | is_attacked).any(axis=2) | self._is_wall).all(axis=1)
        for line in self._star_lines.values():
            fine &= line.accepts(variables)
        return fine

    def _wanted_sizes(self, layers: Variables) -> NDArray[np.integer]:
        """Return [board, group]: how many pieces there should be.

        An army of any size is held against the white one.
        """
        wanted: NDArray[np.integer] = layers.sum(axis=1)
        names = [group.name for group in self._groups]
        for g, group in enumerate(self._groups):
            if group.size != "any":
                wanted[:, g] = group.size
            elif self.problem.armies and group.colour:
                wanted[:, g] = wanted[:, names.index(f"white:{group.piece.name}")]
        return wanted

    @cached_property
    def _forbidden_attacks(self) -> list[tuple[int, int]]:
        """Each pair of groups of which the first may not attack the second."""
        peace = self.problem.peace
        forbidden = []
        for (a, attacker), (b, victim) in product(enumerate(self._groups), repeat=2):
            if victim.piece.name == "blocker":
                continue
            are_enemies = attacker.colour != victim.colour
            if (
                peace == "all"
                or (peace == "alike" and a == b)
                or (peace == "enemies" and are_enemies)
            ):
                forbidden.append((a, b))
        return forbidden

    def _basic_violations(self, one: Variables) -> list[Violation]:
        problem = self.problem
        queens = self._queens(one)
        layers = self._layers(one[None])
        found = [Violation("on a wall", [queen]) for queen in queens if queen in problem.walls]
        if crowded := self._marked(layers[0].sum(axis=1) > 1):
            found.append(Violation("two pieces on one square", crowded))
        if not problem.stars:
            found += self._wrong_sizes(layers)
        if problem.pieces or problem.line_of_sight:
            found += self._attacks_by_name(layers)
        elif not problem.allow_attacks:
            found += self._attacks_by_line(queens)
        is_covered = (layers | self._attacked(layers))[0].any(axis=1) | self._is_wall
        if problem.dominate and not is_covered.all():
            found.append(Violation(UNCOVERED, self._marked(~is_covered)))
        for name, line in self._star_lines.items():
            if not line.accepts(one[None])[0]:
                found.append(Violation(name, line.culprits(one)))
        return found

    def _wrong_sizes(self, layers: Variables) -> Iterator[Violation]:
        sizes = layers[0].sum(axis=0).tolist()
        wanted_sizes = self._wanted_sizes(layers)[0].tolist()
        for group, size, wanted in zip(self._groups, sizes, wanted_sizes, strict=True):
            if size != wanted:
                noun = group.name if self.problem.pieces else "queen"
                yield Violation(f"{plural(size, noun)}, not {wanted}", [])

    def _attacks_by_name(self, layers: Variables) -> Iterator[Violation]:
        """Yield each forbidden attack, with the attacker first. A mutual one is given once."""
        reported: set[frozenset[int]] = set()
        for sight in self._sights(layers):
            if not sight.is_reached[0]:
                continue
            for target, victim in product(sight.targets, range(len(self._groups))):
                pair = frozenset([sight.source, target])
                is_forbidden = (sight.group, victim) in self._forbidden_attacks
                if layers[0, target, victim] and is_forbidden and pair not in reported:
                    reported.add(pair)
                    words = f"{self._groups[sight.group].name} attacks {self._groups[victim].name}"
                    squares = [self._squares[sight.source], self._squares[target]]
                    yield Violation(words, squares, "one-way")

    def _attacks_by_line(self, queens: list[Square]) -> Iterator[Violation]:
        """Yield the attacks among plain queens. All those on one line make one violation."""
        occupied = set(queens) - self.problem.walls
        reported: set[tuple[str, Square, Square]] = set()
        for queen in sorted(occupied):
            for name, ray in self._rays(queen, self._groups[0]):
                others = [other for other in ray if other in occupied and other > queen]
                if others and (name, queen, min(others)) not in reported:
                    line = [queen, *sorted(others)]
                    reported.update((name, a, b) for a, b in product(line, line))
                    yield Violation(name, line, "mutual")

    def _attacked(self, layers: Variables) -> Variables:
        """Return [board, square, group]: whether a piece of that group attacks that square."""
        is_attacked = np.zeros(layers.shape[::-1], bool)
        for sight in self._sights(layers):
            is_attacked[sight.group, sight.targets] |= sight.is_reached
        return is_attacked.T

    def _sights(self, layers: Variables) -> Iterator[Sight]:
        """Yield what each piece that stands on any of the boards attacks."""
        stops = [self.problem.line_of_sight or g.piece.name == "blocker" for g in self._groups]
        is_open: Any = ~layers[..., stops].any(axis=2)
        is_used = layers.any(axis=0) & ~self._is_wall[:, None]
        for source, group in np.argwhere(is_used).tolist():
            rays = self._numbered_rays(source, group)
            if not any(stops):
                yield Sight(source, group, list(chain(*rays)), layers[:, source, group])
                continue
            for ray in rays:
                is_reached = layers[:, source, group]
                for target in ray:
                    yield Sight(source, group, [target], is_reached)
                    is_reached = is_reached & is_open[:, target]

    def _numbered_rays(self, source: int, group: int) -> list[list[int]]:
        if (source, group) not in self._rays_from:
            rays = self._rays(self._squares[source], self._groups[group])
            self._rays_from[source, group] = [[self._index_of[s] for s in ray] for _, ray in rays]
        return self._rays_from[source, group]

    def _rays(self, start: Square, group: PieceGroup) -> Iterator[tuple[str, list[Square]]]:
        """Yield the squares that a piece attacks on an empty board, one direction at a time."""
        walls = self.problem.walls
        moves: list[Ride | Leap] = [*group.piece.rides, *group.piece.leaps]
        for move in moves:
            most_steps = move.limit if isinstance(move, Ride) else 1
            for down, across in _directions(move, group):
                squares = islice(self._walk(start, down, across, move.wraps), most_steps)
                yield move.name, [square for square in squares if square not in walls]

    def _walk(self, start: Square, down: int, across: int, wraps: bool) -> Iterator[Square]:
        """Yield the squares that a repeated step reaches, up to an edge, a wall or the start."""
        is_sliding = max(abs(down), abs(across)) == 1
        row, column = start
        while True:
            row += down
            column += across
            if wraps:
                row %= self.problem.rows
                column %= self.problem.columns
            square = row, column
            if square == start or square not in self._index_of:
                return
            if is_sliding and square in self.problem.walls:
                return
            yield square

    def _variables(self, batch: Batch) -> Variables:
        is_true = np.zeros((len(batch), 1 + len(self._squares) * len(self._groups)), bool)
        np.put_along_axis(is_true, batch, True, axis=1)
        return is_true[:, 1:]

    def _layers(self, variables: Variables) -> Variables:
        """Return the variables with their last axis as [square, group]."""
        return variables.reshape(*variables.shape[:-1], len(self._squares), len(self._groups))

    def _stated(self, variables: Variables) -> Iterable[tuple[Any, ...]]:
        for one in self._layers(variables):
            pieces = np.argwhere(one).tolist()
            if self.problem.pieces:
                yield tuple((*self._squares[s], self._groups[g].name) for s, g in pieces)
            else:
                yield tuple(self._squares[s] for s, _ in pieces)

    def _queens(self, one: Variables, among: NDArray[np.intp] | None = None) -> list[Square]:
        literals = np.flatnonzero(one) if among is None else among[one[among]]
        return [self._squares[each // len(self._groups)] for each in literals.tolist()]

    def _marked(self, marks: Any, among: NDArray[np.intp] | None = None) -> list[Square]:
        """Return the squares whose mark is true, of all or `among` some."""
        indexes = np.flatnonzero(marks) if among is None else among[marks[among]]
        return [self._squares[index] for index in indexes.tolist()]


def _directions(move: Ride | Leap, group: PieceGroup) -> list[tuple[int, int]]:
    """Return each step, in rows down and columns to the right, that a move stands for."""
    down, across = move.rows, move.columns
    if group.piece.directed:
        return [(-down if group.colour == "black" else down, across)]
    if isinstance(move, Ride):
        return [(down, across), (-down, -across)]
    return list(dict.fromkeys(product((-down, down), (-across, across))))
