"""One round of propagation at a node: place the queens that are due, and run each propagator."""

from cp_queens.engines.native import bits
from cp_queens.engines.native.jit.compiling import Words, inlined
from cp_queens.engines.native.jit.dispatch import ALL, run_propagators
from cp_queens.engines.native.jit.words import bits_of
from cp_queens.engines.native.squares.nodes import Limits, SearchNode
from cp_queens.engines.native.squares.propagators import SquarePropagator
from cp_queens.engines.native.squares.propagators.covers import Covers
from cp_queens.engines.native.squares.tables import SquareTables


@inlined
def propagate(
    tables: SquareTables,
    propagators: tuple[SquarePropagator, ...] | None,
    covers: Covers | None,
    limits: Limits,
    node: SearchNode,
) -> tuple[bool, bool]:
    """Return whether the node may still have a solution, and whether it needs another round."""
    facts = node.facts
    if facts.is_exhaustive or not _place_due_queens(tables.attacks, covers, node):
        return False, False
    open_before = bits.size_of(node.open) if tables.needs_fixpoint else 0

    has_unmet_cover = bits.lowest(node.unmet) >= 0
    fewest_in_all = max(limits.fewest_queens, facts.fewest)
    facts.needed = max(int(has_unmet_cover), fewest_in_all - facts.queens)
    facts.room = limits.most_queens - facts.queens
    if propagators is not None:  # noqa: SIM102 (Numba drops only a plain test of None)
        if not run_propagators(propagators, ALL, node, limits):
            return False, False
    if facts.needed > facts.room:
        return False, False
    if facts.room == 0:
        bits.clear(node.open)

    if not tables.needs_fixpoint:
        return True, False
    return True, bits.size_of(node.open) < open_before or bits.lowest(node.due) >= 0


@inlined
def _place_due_queens(attacks: Words, covers: Covers | None, node: SearchNode) -> bool:
    """Put a queen on each square that is due one, and close what she attacks (forward checking).
    Return False if one of those squares is not open."""
    for w in range(len(node.due)):
        due = node.due[w]
        node.due[w] = 0
        for bit in bits_of(due):
            square = 64 * w + bit
            if not bits.has(node.open, square):
                return False
            bits.add(node.queens, square)
            bits.discard(node.open, square)
            bits.remove_all(node.open, attacks[square])
            if covers is not None:
                for word in range(len(node.unmet)):
                    node.unmet[word] &= ~covers.met_by[word, square]
            node.facts.queens += 1
            node.facts.last_queen = max(node.facts.last_queen, square)
    return True
