"""Finds the largest peaceable armies of a piece that only rides, by colouring lines.

A line serves one army at most, and a square is open to an army while none of its lines serves
another. Once no line is contested, any choice of equally many open squares is a solution.

This file breaks the symmetry and makes the boards. The search is in line_colouring.py.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations, islice, product

import numpy as np

from cp_queens.engines.native import bits
from cp_queens.engines.native.jit.compiling import Words
from cp_queens.engines.native.jit.kernels import loading, warm_up
from cp_queens.engines.native.special.line_colouring import Lines, new_stack, search
from cp_queens.engines.protocols import Bounds, Effort, Incumbent, Job
from cp_queens.expressions.tree import Op
from cp_queens.model.constraints import AnyConstraint, AtMostOne, AtMostOneSide, equally_many
from cp_queens.model.model import Model
from cp_queens.model.sums import multiplied_out
from cp_queens.observer import Observer
from cp_queens.problems.grid_layout import GridLayout

_WORK_PER_UNIT = 3 * 10**8  # in words read
_WORK_PER_TICK = _WORK_PER_UNIT // 50
_WORK_PER_CALL = 10_000  # what Python adds to a call of the kernel, or takes to make a board
_MAX_BATCH = 256
_MAX_ROOTS = 2**12


def applies(model: Model) -> bool:
    """Whether a model asks only for the largest equal armies, no two of which share a line."""
    layout, lines = model.layout, _lines(model)
    if not lines or layout.fewest_queens > 0:
        return False
    piece = layout.groups[0].piece
    if piece.leaps or any(ride.limit for ride in piece.rides):  # its many short lines do not pay
        return False
    armies = range(len(layout.groups))
    wanted: set[AnyConstraint] = {AtMostOne(layout.literals_on(s)) for s in range(layout.size)}
    for army in armies[1:]:
        wanted.add(equally_many(layout.literals_of_group(army), layout.literals_of_group(0)))
    for line in lines:
        wanted.add(AtMostOneSide(tuple(layout.literals_of_group(army, line) for army in armies)))
    return set(model.constraints) == wanted and _reward(model) > 0


def _lines(model: Model) -> list[list[int]]:
    """Return the squares of each line that can serve only one army."""
    armies = len(model.layout.groups)
    lines = model.all_of_type(AtMostOneSide)
    return [[literal // armies for literal in line.sides[0]] for line in lines]


def _reward(model: Model) -> int:
    """Return what one more piece in each army takes off the cost, or 0 if more than their number
    matters."""
    assert model.cost
    layout = model.layout
    factors = multiplied_out((1, model.cost)).factors
    if any(term.op is not Op.VAR for term in factors):
        return 0
    weights = np.zeros(layout.literals, object)
    for term, factor in factors.items():
        weights[term.value] += factor
    by_square = weights.reshape(layout.size, -1)
    return -int(by_square[0].sum()) if (by_square == by_square[0]).all() else 0


class ArmyOptimizer:
    """Finds the largest equal armies.

    Each of its lists of sets has a set of squares for each army.
    """

    def __init__(self, job: Job) -> None:
        model, layout = job.model, job.model.layout
        assert model.cost and isinstance(layout, GridLayout)
        self._layout = layout
        self._use_symmetry = job.use_symmetry
        self._armies = len(layout.groups)
        self._reward = _reward(model)
        self._offset = multiplied_out((1, model.cost)).offset
        self._offered: set[frozenset[int]] = set()

        lines = list(dict.fromkeys(map(frozenset, _lines(model))))
        on_no_line = set(range(layout.size)).difference(*lines)
        lines += [frozenset([square]) for square in sorted(on_no_line)]
        self._lines = lines
        self._tables = Lines(bits.packed(lines, layout.size), np.array(_families(lines), np.int64))

        self._placed = self._by_army(model.placed)
        self._open = self._by_army(set(range(layout.literals)) - model.forbidden)
        for army, placed in enumerate(self._placed):
            taken = [line for line in lines if line & placed]
            for other in range(self._armies):
                if other != army:
                    self._open[other] = self._open[other].difference(*taken)

    def _by_army(self, literals: Iterable[int]) -> list[frozenset[int]]:
        squares: list[set[int]] = [set() for _ in range(self._armies)]
        for literal in literals:
            square, army = divmod(literal, self._armies)
            squares[army].add(square)
        return list(map(frozenset, squares))

    def improve(self, incumbent: Incumbent, effort: Effort) -> Bounds:
        if not all(map(frozenset.issubset, self._placed, self._open)):
            return
        largest_army = len(frozenset().union(*self._open)) // self._armies
        bound = self._offset - self._reward * largest_army
        stack = new_stack(self._tables, self._armies)
        for root in self._roots():
            stack.open[0] = root
            stack.contested[0] = bits.all_below(len(self._lines))
            stack.claimed[0] = 0
            height = 1
            while height:
                height, is_settled, nodes, work = search(
                    self._tables, stack, height, self._needed(incumbent), _WORK_PER_TICK
                )
                effort["nodes"] += int(nodes)
                effort.allowance -= (work + _WORK_PER_CALL) / _WORK_PER_UNIT
                if is_settled:
                    squares = [bits.members(each, self._layout.size) for each in stack.open[height]]
                    for _ in self._offer(squares, incumbent, effort):
                        yield bound
                yield bound

    def _needed(self, incumbent: Incumbent) -> int:
        """Return the size of the smallest armies that are of interest."""
        to_improve = (self._offset - incumbent.ceiling) // self._reward + 1
        needed = max(to_improve, *map(len, self._placed))
        return min(needed, self._layout.size + 1)

    def _roots(self) -> Iterator[Words]:
        """Yield the open squares for each way to colour the longest lines, up to symmetry. Of the
        colourings that are images of each other, only the lexicographically least is kept."""
        symmetries = self._line_symmetries() if self._use_symmetry else []
        are_alike = len(set(zip(self._open, self._placed, strict=True))) == 1
        may_exchange_armies = are_alike and self._use_symmetry
        lines = self._longest_lines(symmetries)
        orders = [[lines.index(image_of[line]) for line in lines] for image_of in symmetries]
        all_open = bits.packed(self._open, self._layout.size)
        for colours in product(range(self._armies), repeat=len(lines)):
            images = (tuple(colours[index] for index in order) for order in orders)
            least_images = map(_least_renaming, images) if may_exchange_armies else images
            if all(colours <= image for image in least_images):
                root = all_open.copy()
                for line, army in zip(lines, colours, strict=True):
                    root[np.arange(self._armies) != army] &= ~self._tables.squares[line]
                yield root

    def _longest_lines(self, symmetries: list[list[int]]) -> list[int]:
        """Return the longest lines with their images, as many as keep the colourings few."""
        most_colourings = min(_MAX_ROOTS, self._layout.size**2 // 4)
        chosen: list[int] = []
        for line in sorted(range(len(self._lines)), key=lambda each: -len(self._lines[each])):
            images = [image_of[line] for image_of in symmetries]
            more = list(dict.fromkeys(chosen + images))
            if self._armies ** len(more) > most_colourings:
                break
            chosen = more
        return chosen

    def _line_symmetries(self) -> list[list[int]]:
        """Return the images of the lines under each rotation and reflection of the model."""
        layout = self._layout
        index_of = {line: index for index, line in enumerate(self._lines)}
        fixed = [*self._open, *self._placed]
        found = []
        for symmetry in sorted({each._replace(regrouped=()) for each in layout.symmetries}):
            image_of = layout.moved(range(layout.size), symmetry).tolist()
            lines = _images(self._lines, image_of)
            if set(lines) == index_of.keys() and _images(fixed, image_of) == fixed:
                found.append([index_of[line] for line in lines])
        return found

    def _offer(
        self, squares: list[list[int]], incumbent: Incumbent, effort: Effort
    ) -> Iterator[None]:
        """Offer the boards on these uncontested squares, the largest first, and yield after each
        batch. A board that leaves a line empty turns up for each of its colours, but goes once."""
        for size in range(min(map(len, squares)), self._needed(incumbent) - 1, -1):
            boards = self._boards(squares, size)
            room = 1
            while size >= self._needed(incumbent):
                batch = list(islice(boards, room))
                if not batch:
                    break
                new = [board for board in batch if board not in self._offered]
                if new:
                    self._offered.update(new)
                    incumbent.offer(self._layout.batch(new))
                effort.allowance -= len(batch) * _WORK_PER_CALL / _WORK_PER_UNIT
                room = min(2 * room, _MAX_BATCH)
                yield

    def _boards(
        self, squares: list[list[int]], size: int, army: int = 0
    ) -> Iterator[frozenset[int]]:
        """Yield the literals of each way to choose `size` squares for this army and later ones."""
        if army == self._armies:
            yield frozenset()
            return
        placed = self._placed[army]
        for chosen in combinations(sorted(set(squares[army]) - placed), size - len(placed)):
            own = frozenset(square * self._armies + army for square in (*placed, *chosen))
            for others in self._boards(squares, size, army + 1):
                yield own | others


def _images(sets: list[frozenset[int]], image_of: list[int]) -> list[frozenset[int]]:
    return [frozenset(image_of[square] for square in squares) for squares in sets]


def _least_renaming(colours: tuple[int, ...]) -> tuple[int, ...]:
    """Return the colouring with its colours numbered in the order in which they first appear."""
    in_order = list(dict.fromkeys(colours))
    return tuple(in_order.index(colour) for colour in colours)


def _families(lines: list[frozenset[int]]) -> list[int]:
    """Return the family of each line. They come one direction after another, so a new family
    starts with the first line that crosses one of the present family."""
    families = []
    family = 0
    covered: set[int] = set()
    for line in lines:
        if covered & line:
            family += 1
            covered = set()
        covered |= line
        families.append(family)
    return families


def load_optimizer(job: Job, observer: Observer) -> type[ArmyOptimizer]:
    """Load the kernel, and return the engine."""
    with loading(observer):
        _run_tiny()
    return ArmyOptimizer


@warm_up
def _run_tiny() -> None:
    lines = Lines(np.ones((1, 1), np.int64), np.zeros(1, np.int64))
    search(lines, new_stack(lines, 2), 0, 0, 0)
