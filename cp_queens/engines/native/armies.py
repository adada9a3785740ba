"""The largest peaceable armies of a piece that only rides, by colouring lines and not squares.

A line serves one army at most, and a square is open to an army while none of its lines serves
another. Once no line is contested, any choice of equally many open squares is a solution.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, islice, product
from typing import NamedTuple

import numpy as np

from cp_queens.engines.native.jit.compiling import (
    Words,
    announcing_compilation,
    compiled,
    inlined,
    lowest_index,
    popcount,
    without_lowest,
)
from cp_queens.engines.native.squares import bits
from cp_queens.engines.protocols import Bounds, Effort, Incumbent, Job
from cp_queens.expressions.tree import Op
from cp_queens.model.constraints import AnyConstraint, AtMostOne, AtMostOneSide, equally_many
from cp_queens.model.model import Model
from cp_queens.model.sums import multiplied_out
from cp_queens.observer import Observer
from cp_queens.problems.layout import GridLayout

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
    """What one more piece in each army takes off the cost; 0 if more than their number matters."""
    assert model.cost
    layout, factors = model.layout, multiplied_out((1, model.cost)).factors
    if any(term.op is not Op.VAR for term in factors):
        return 0
    weights = np.zeros(layout.literals, object)
    for term, factor in factors.items():
        weights[term.value] += factor
    by_square = weights.reshape(layout.size, -1)
    return -int(by_square[0].sum()) if (by_square == by_square[0]).all() else 0


class Lines(NamedTuple):
    squares: Words
    family: Words  # of each line; those of one family share no square


class LineStack(NamedTuple):
    """The nodes that are still to be searched."""

    open: Words  # [node, army]: a set of squares
    contested: Words  # [node]: a set of lines, with all that several armies can use
    claimed: Words  # [node, army]: a set of lines, on each of which it must have a piece
    spare: Words  # the rest is room to work in
    wanted: Words
    losses: Words


class ArmyOptimizer:
    def __init__(self, job: Job) -> None:
        model = job.model
        assert model.cost and isinstance(model.layout, GridLayout)
        self._layout = layout = model.layout
        self._use_symmetry, self._armies = job.use_symmetry, len(layout.groups)
        self._reward, self._offset = _reward(model), multiplied_out((1, model.cost)).offset
        self._placed = self._by_army(model.placed)
        self._open = self._by_army([*{*range(layout.literals)} - model.forbidden])
        lines = [*dict.fromkeys(map(frozenset, _lines(model)))]
        lines += (frozenset([each]) for each in sorted({*range(layout.size)}.difference(*lines)))
        self._lines = lines
        self._tables = Lines(bits.packed(lines, layout.size), np.array(_families(lines), np.int64))
        for army, placed in enumerate(self._placed):
            self._open = _given(self._open, army, [line for line in lines if line & placed])
        self._offered: set[frozenset[int]] = set()

    def _by_army(self, literals: Sequence[int]) -> list[frozenset[int]]:
        depth = self._armies
        return [frozenset(x // depth for x in literals if x % depth == g) for g in range(depth)]

    def improve(self, incumbent: Incumbent, effort: Effort) -> Bounds:
        if not all(map(frozenset.issubset, self._placed, self._open)):
            return
        size = self._layout.size
        bound = self._offset - self._reward * (len(frozenset().union(*self._open)) // self._armies)
        stack = _new_stack(self._tables, self._armies)
        for root in self._roots():
            stack.open[0], stack.contested[0] = root, bits.all_below(len(self._lines))
            stack.claimed[0], height = 0, 1
            while height:
                height, is_settled, nodes, work = search(
                    self._tables, stack, height, self._needed(incumbent), _WORK_PER_TICK
                )
                effort["nodes"] += nodes
                effort.allowance -= (work + _WORK_PER_CALL) / _WORK_PER_UNIT
                if is_settled:
                    squares = [bits.members(each, size) for each in stack.open[height]]
                    yield from (bound for _ in self._offer(squares, incumbent, effort))
                yield bound

    def _needed(self, incumbent: Incumbent) -> int:
        """The smallest army that is of interest."""
        better = (self._offset - incumbent.ceiling) // self._reward + 1
        return min(max(better, *map(len, self._placed)), self._layout.size + 1)

    def _roots(self) -> Iterator[Words]:
        """The open squares for each way to colour the longest lines, up to symmetry."""
        size, armies = self._layout.size, range(self._armies)
        turns = self._turns() if self._use_symmetry else []
        may_exchange = len({*zip(self._open, self._placed, strict=True)}) == 1 and turns
        first: list[int] = []
        for line in sorted(range(len(self._lines)), key=lambda each: -len(self._lines[each])):
            more = [*dict.fromkeys([*first, *(turn[line] for turn in turns)])]
            if self._armies ** len(more) > min(_MAX_ROOTS, size**2 // 4):
                break
            first = more
        orders = [[first.index(turn[line]) for line in first] for turn in turns]
        start = bits.packed(self._open, size)
        for colours in product(armies, repeat=len(first)):
            images = (tuple(colours[index] for index in order) for order in orders)
            if all(colours <= (_renamed(each) if may_exchange else each) for each in images):
                root = start.copy()
                for line, army in zip(first, colours, strict=True):
                    root[np.arange(self._armies) != army] &= ~self._tables.squares[line]
                yield root

    def _turns(self) -> list[list[int]]:
        """For each rotation and reflection that keeps the problem, where it takes each line."""
        layout, turns = self._layout, []
        index_of = {line: index for index, line in enumerate(self._lines)}
        fixed = [*self._open, *self._placed]
        for symmetry in sorted({each._replace(regrouped=()) for each in layout.symmetries}):
            moved = layout.moved(range(layout.size), symmetry).tolist().__getitem__
            lines = [frozenset(map(moved, line)) for line in self._lines]
            if {*lines} == index_of.keys() and [frozenset(map(moved, s)) for s in fixed] == fixed:
                turns.append([index_of[line] for line in lines])
        return turns

    def _offer(
        self, squares: list[list[int]], incumbent: Incumbent, effort: Effort
    ) -> Iterator[None]:
        """The largest first. A board that leaves a line empty can turn up for each of its
        colours."""
        for size in range(min(map(len, squares)), self._needed(incumbent) - 1, -1):
            boards, room = self._boards(squares, size), 1
            while size >= self._needed(incumbent) and (some := [*islice(boards, room)]):
                if new := [board for board in some if board not in self._offered]:
                    self._offered.update(new)
                    incumbent.offer(self._layout.batch(new))
                effort.allowance -= len(some) * _WORK_PER_CALL / _WORK_PER_UNIT
                room = min(2 * room, _MAX_BATCH)
                yield

    def _boards(
        self, squares: list[list[int]], size: int, army: int = 0
    ) -> Iterator[frozenset[int]]:
        """The literals of each choice for this army and the later ones."""
        if army == self._armies:
            yield frozenset()
            return
        placed = self._placed[army]
        for chosen in combinations(sorted({*squares[army]} - placed), size - len(placed)):
            own = frozenset(square * self._armies + army for square in (*placed, *chosen))
            yield from map(own.union, self._boards(squares, size, army + 1))


def _given(
    squares: list[frozenset[int]], army: int, lines: list[frozenset[int]]
) -> list[frozenset[int]]:
    return [own if each == army else own.difference(*lines) for each, own in enumerate(squares)]


def _renamed(colours: tuple[int, ...]) -> tuple[int, ...]:
    """The smallest that an exchange of colours can make of it."""
    return tuple(map([*dict.fromkeys(colours)].index, colours))


def _families(lines: list[frozenset[int]]) -> list[int]:
    """The lines come one direction after another."""
    families, family, covered = [], 0, set[int]()
    for line in lines:
        if covered & line:
            family, covered = family + 1, set()
        covered |= line
        families.append(family)
    return families


def _new_stack(lines: Lines, armies: int) -> LineStack:
    count, words = lines.squares.shape
    height, width = count * (armies - 1) + 2, bits.words_for(count)
    nodes = (height, armies, words), (height, width), (height, armies, width)
    room = armies, armies, lines.family[-1] + 1
    return LineStack(*(np.zeros(shape, np.int64) for shape in (*nodes, *room)))


@compiled
def search(
    lines: Lines, stack: LineStack, height: int, needed: int, allowance: int
) -> tuple[int, bool, int, int]:
    """Go on until the allowance is spent, or a node has no contested line and `needed` squares for
    each army. Returns the new height, whether such a node lies just above it, and the nodes and
    work."""
    squares, family = lines
    all_open, all_contested, claimed, spare, wanted, losses = stack
    armies, words = all_open.shape[1:]
    nodes = work = 0
    while height and work < allowance:
        height -= 1
        opens, contested = all_open[height], all_contested[height]
        largest = 64 * words
        for army in range(armies):
            spare[army] = bits.size_of(opens[army]) - needed
            largest = min(largest, spare[army] + needed)
        is_alive = largest >= needed
        for army in range(armies):
            is_alive = is_alive and _can_use(lines, claimed[height, army], opens[army], largest)
        work += armies * words * (bits.size_of(contested) + 8)
        bits.clear(losses)
        best, best_score, is_changed = -1, 0, False
        for w in range(len(contested)):
            word = contested[w]
            while word and is_alive:
                line, word = 64 * w + lowest_index(word), without_lowest(word)
                total = most = 0
                owner = -1
                for army in range(armies):
                    count = 0
                    for i in range(words):
                        count += popcount(opens[army, i] & squares[line, i])
                    wanted[army], total, most = count, total + count, max(most, count)
                    owner = army if count > spare[army] else owner
                if total == most:
                    bits.discard(contested, line)
                elif owner >= 0:  # it cannot do without this line
                    for army in range(armies):
                        if army != owner:
                            bits.remove_all(opens[army], squares[line])
                            spare[army] -= wanted[army]
                            is_alive = is_alive and spare[army] >= 0
                    bits.discard(contested, line)
                    is_changed = True
                else:
                    losses[family[line]] += total - most
                    score = (total - most) * most
                    if score > best_score:
                        best, best_score = line, score
        if not is_alive:
            continue
        if is_changed:
            height += 1
            continue
        if best < 0:
            return height, True, nodes, work
        # Whoever gets a line, the others lose their squares on it.
        slack = 0
        for army in range(armies):
            slack += spare[army]
        for each in range(len(losses)):
            is_alive = is_alive and losses[each] <= slack
        if is_alive:
            bits.discard(contested, best)
            _branch(stack, height, best, squares[best])
            height, nodes = height + armies, nodes + armies
    return height, False, nodes, work


@inlined
def _can_use(lines: Lines, claimed: Words, open_squares: Words, size: int) -> bool:
    """Each claimed line needs an open square, and within a family a piece of its own."""
    family = pieces = 0
    for w in range(len(claimed)):
        word = claimed[w]
        while word:
            line, word = 64 * w + lowest_index(word), without_lowest(word)
            family, pieces = lines.family[line], 1 + pieces * (lines.family[line] == family)
            if pieces > size or not bits.overlap(open_squares, lines.squares[line]):
                return False
    return True


@inlined
def _branch(stack: LineStack, node: int, line: int, squares: Words) -> None:
    """Replace a node by one for each army that could get the line, with the poorest on top. That
    one stands for an empty line too, so the others must use it."""
    opens, contested, claimed, spare, _, _ = stack
    armies, poorest = len(spare), 0
    for army in range(armies):
        poorest = army if spare[army] < spare[poorest] else poorest
    for child in range(armies - 1, -1, -1):
        owner = (poorest + 1 + child) % armies
        bits.assign(contested[node + child], contested[node])
        for army in range(armies):
            bits.assign(claimed[node + child, army], claimed[node, army])
            for w in range(len(squares)):
                lost = 0 if army == owner else squares[w]
                opens[node + child, army, w] = opens[node, army, w] & ~lost
        if owner != poorest:
            bits.add(claimed[node + child, owner], line)


def load_optimizer(job: Job, observer: Observer) -> type[ArmyOptimizer]:
    with announcing_compilation(observer):
        compile_kernel()
    return ArmyOptimizer


@cache
def compile_kernel() -> None:
    lines = Lines(np.ones((1, 1), np.int64), np.zeros(1, np.int64))
    search(lines, _new_stack(lines, 2), 0, 0, 0)
