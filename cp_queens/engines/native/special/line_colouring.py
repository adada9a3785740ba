"""The kernel of armies.py: a depth-first search that gives each contested line to one army.

A line is *contested* while several armies have open squares on it. An army's *spare* is how many
more open squares it has than it needs. It must get any line on which it has more than it can spare.
"""

from typing import NamedTuple

import numpy as np

from cp_queens.engines.native import bits
from cp_queens.engines.native.jit.compiling import Words, compiled, inlined, pasted
from cp_queens.engines.native.jit.words import lowest_index, popcount, without_lowest

# What a look at the contested lines can find, besides the line to branch on.
_SETTLED = -1
_CHANGED = -2
_FAILED = -3


class Lines(NamedTuple):
    """The lines of a board."""

    squares: Words  # [line]: a set
    family: Words  # [line]: those of one family share no square


class LineStack(NamedTuple):
    """The nodes that are still to be searched, and room to work on one of them."""

    open: Words  # [node, army]: a set of squares
    contested: Words  # [node]: a set of lines, which has all that are contested
    claimed: Words  # [node, army]: a set of lines, on each of which it must have a piece
    spare: Words  # [army]
    on_line: Words  # [army]: its open squares on one line
    losses: Words  # [family]: the squares that the armies must lose, whoever gets its lines


def new_stack(lines: Lines, armies: int) -> LineStack:
    """Return an empty stack that is high enough for any search."""
    count, words_of_squares = lines.squares.shape
    words_of_lines = bits.words_for(count)
    height = count * (armies - 1) + 2
    return LineStack(
        open=np.zeros((height, armies, words_of_squares), np.int64),
        contested=np.zeros((height, words_of_lines), np.int64),
        claimed=np.zeros((height, armies, words_of_lines), np.int64),
        spare=np.zeros(armies, np.int64),
        on_line=np.zeros(armies, np.int64),
        losses=np.zeros(lines.family[-1] + 1, np.int64),
    )


@compiled
def search(
    lines: Lines, stack: LineStack, height: int, needed: int, budget: int
) -> tuple[int, bool, int, int]:
    """Go on until `budget` is spent, or a node has no contested line and `needed` squares for each
    army. Return the new height, whether such a node lies just above it, and the nodes and work."""
    armies, words = stack.open.shape[1:]
    nodes = work = 0
    while height and work < budget:
        height -= 1
        work += armies * words * (bits.size_of(stack.contested[height]) + 8)
        if not _has_room(lines, stack, height, needed):
            continue
        line = _propagate(lines, stack, height)
        if line == _SETTLED:
            return height, True, nodes, work
        if line == _CHANGED:
            height += 1  # look at the same node again
        elif line != _FAILED and _can_bear_losses(stack.spare, stack.losses):
            _branch(stack, height, line, lines.squares[line])
            height += armies
            nodes += armies
    return height, False, nodes, work


@inlined
def _has_room(lines: Lines, stack: LineStack, node: int, needed: int) -> bool:
    """Set each army's spare, and return whether all have enough squares and can use their lines."""
    open_squares = stack.open[node]
    armies, words = open_squares.shape
    smallest = 64 * words
    for army in range(armies):
        squares = bits.size_of(open_squares[army])
        stack.spare[army] = squares - needed
        smallest = min(smallest, squares)
    has_room: bool = smallest >= needed
    for army in range(armies):
        claimed = stack.claimed[node, army]
        has_room = has_room and _can_use(lines, claimed, open_squares[army], smallest)
    return has_room


@inlined
def _can_use(lines: Lines, claimed: Words, open_squares: Words, size: int) -> bool:
    """Return whether an army of this size can have a piece on each line that it has claimed. Each
    needs an open square, and within a family a piece of its own."""
    family = in_family = 0
    for w in range(len(claimed)):
        word = claimed[w]
        while word:
            line = 64 * w + lowest_index(word)
            word = without_lowest(word)
            is_same_family = lines.family[line] == family
            in_family = 1 + in_family * is_same_family  # a branch would be mispredicted
            family = lines.family[line]
            if in_family > size or not bits.overlap(open_squares, lines.squares[line]):
                return False
    return True


@pasted  # as `inlined`, the search takes an eighth longer
def _propagate(lines: Lines, stack: LineStack, node: int) -> int:
    """Give each army the lines that it cannot do without, and add up the losses on the others.
    Return the line that is most evenly and widely wanted, or _SETTLED, _CHANGED or _FAILED."""
    open_squares, contested = stack.open[node], stack.contested[node]
    spare, on_line = stack.spare, stack.on_line
    armies, words = open_squares.shape
    bits.clear(stack.losses)
    best, best_score = _SETTLED, 0
    has_changed = has_failed = False
    for w in range(len(contested)):
        word = contested[w]
        while word and not has_failed:
            line = 64 * w + lowest_index(word)
            word = without_lowest(word)
            total = most = 0
            owner = -1
            for army in range(armies):
                count = 0
                for i in range(words):
                    count += popcount(open_squares[army, i] & lines.squares[line, i])
                on_line[army] = count
                total += count
                most = max(most, count)
                if count > spare[army]:
                    owner = army
            if total == most:  # only one army is left on it
                bits.discard(contested, line)
            elif owner >= 0:
                for army in range(armies):
                    if army != owner:
                        bits.remove_all(open_squares[army], lines.squares[line])
                        spare[army] -= on_line[army]
                        has_failed |= spare[army] < 0
                bits.discard(contested, line)
                has_changed = True
            else:
                stack.losses[lines.family[line]] += total - most
                score = (total - most) * most
                if score > best_score:
                    best, best_score = line, score
    if has_failed:
        return _FAILED
    return _CHANGED if has_changed else best


@inlined
def _can_bear_losses(spare: Words, losses: Words) -> bool:
    """Return whether the armies together can spare what they must lose in each family."""
    all_spare = 0
    for army in range(len(spare)):
        all_spare += spare[army]
    for family in range(len(losses)):  # noqa: SIM110 (Numba has no `all` of a generator)
        if losses[family] > all_spare:
            return False
    return True


@inlined
def _branch(stack: LineStack, node: int, line: int, squares: Words) -> None:
    """Replace a node by one for each army that could get the line, with the poorest army's on top.
    That one stands for an empty line too, so the other armies must use the line if they get it."""
    armies = len(stack.spare)
    poorest = 0
    for army in range(armies):
        if stack.spare[army] < stack.spare[poorest]:
            poorest = army
    bits.discard(stack.contested[node], line)
    for offset in range(armies - 1, -1, -1):  # the node itself is overwritten last
        child, owner = node + offset, (poorest + 1 + offset) % armies
        bits.assign(stack.contested[child], stack.contested[node])
        for army in range(armies):
            bits.assign(stack.claimed[child, army], stack.claimed[node, army])
            for w in range(len(squares)):
                lost = 0 if army == owner else squares[w]
                stack.open[child, army, w] = stack.open[node, army, w] & ~lost
        if owner != poorest:
            bits.add(stack.claimed[child, owner], line)
