"""Frontier-based search, which is also known as the transfer-matrix method.

The literals are decided in a fixed order. Two partial boards that leave the same problem behind
have the same completions, so they are merged into one *state*. A state holds only what the rest of
the board must know:

- which later literals are closed, because a piece that is placed conflicts with them;
- which covers are met, of those that have literals on both sides of the frontier;
- how far each other constraint has come, such as the running total of a count.

All the states after one decision make a *layer*. The work grows with the width of the layers, and
not with the number of solutions. A layer is one NumPy array, and a state a few words of it.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Layer: TypeAlias = NDArray[np.uint64]
"""[word, state]"""
Bits: TypeAlias = NDArray[np.uint64]
"""[word, 1]: some bits of a state."""
Indexes: TypeAlias = NDArray[np.intp]

DEAD = -1  # in a table: the constraint can no longer be met
_GOLDEN_RATIO = 0x9E3779B97F4A7C15  # of 2**64: the usual multiplier of Fibonacci hashing


class FieldUpdate(NamedTuple):
    """How one decision changes a small number that lies within a word of the state."""

    word: int
    shift: int
    mask: int  # of the number, once it is shifted down
    if_false: NDArray[np.int64]  # its new value, or DEAD, for each old one
    if_true: NDArray[np.int64]


class Decision(NamedTuple):
    """All that deciding one literal does to a state."""

    literal: int
    may_be_false: bool
    closed: Bits  # it can be true only in a state that does not have this bit
    sets: Bits  # if it is true: the later literals that it closes, and the covers that it meets
    due: Bits  # the covers of which it is the last literal
    forgotten: Bits  # what no later decision reads
    updates: list[FieldUpdate]


class Edges(NamedTuple):
    """The edges from one layer to the next."""

    parents: Indexes  # the state that each edge leaves
    children: Indexes  # the state that it leads to
    is_true: NDArray[np.bool_]  # whether it makes the literal true
    width: int  # the number of states in the next layer


def first_layer() -> Layer:
    """Return the layer before any decision, whose one state is the empty board."""
    return np.zeros((1, 1), np.uint64)


def next_layer(layer: Layer, decision: Decision) -> tuple[Layer, Edges]:
    """Decide one literal in every state, and merge the results that are equal."""
    new_words = len(decision.sets) - len(layer)
    if new_words:
        layer = np.pad(layer, ((0, new_words), (0, 0)))
    false_parents, false_children = _children_if_false(layer, decision)
    true_parents, true_children = _children_if_true(layer, decision)
    parents = np.concatenate([false_parents, true_parents])
    children = np.concatenate([false_children, true_children], axis=1)
    children &= ~decision.forgotten

    order = _equal_ones_together(children)
    children = children.take(order, axis=1)
    is_new = np.ones(len(order), bool)
    is_new[1:] = (children[:, 1:] != children[:, :-1]).any(axis=0)
    merged = children.compress(is_new, axis=1)
    is_true = order >= len(false_parents)
    return merged, Edges(parents[order], is_new.cumsum() - 1, is_true, merged.shape[1])


def _children_if_false(layer: Layer, decision: Decision) -> tuple[Indexes, Layer]:
    """Return the states in which the literal can be false, and what they become."""
    is_allowed = np.full(layer.shape[1], decision.may_be_false)
    for word in np.flatnonzero(decision.due):
        is_allowed &= layer[word] & decision.due[word] == decision.due[word]
    tables = [update.if_false for update in decision.updates]
    return _updated(layer, is_allowed, decision.updates, tables)


def _children_if_true(layer: Layer, decision: Decision) -> tuple[Indexes, Layer]:
    """Return the states in which the literal can be true, and what they become."""
    is_allowed = np.ones(layer.shape[1], bool)
    for word in np.flatnonzero(decision.closed):
        is_allowed &= layer[word] & decision.closed[word] == 0
    tables = [update.if_true for update in decision.updates]
    parents, children = _updated(layer, is_allowed, decision.updates, tables)
    children |= decision.sets
    return parents, children


def _updated(
    layer: Layer,
    is_allowed: NDArray[np.bool_],
    updates: list[FieldUpdate],
    tables: list[NDArray[np.int64]],
) -> tuple[Indexes, Layer]:
    """Return the allowed states that survive every update, and their updated copies."""
    changes = []
    for update, table in zip(updates, tables, strict=True):
        old = (layer[update.word] >> update.shift & update.mask).view(np.int64)
        new = table[old]
        is_allowed &= new != DEAD
        changes.append((old ^ new).view(np.uint64))
    parents = np.flatnonzero(is_allowed)
    children = layer.take(parents, axis=1)
    for update, change in zip(updates, changes, strict=True):
        children[update.word] ^= change[parents] << update.shift
    return parents, children


def _equal_ones_together(states: Layer) -> Indexes:
    """Return an order of the states in which equal ones are neighbours.

    It sorts one word for each state, which is far quicker than comparing states: a hash in the high
    bits, and the state's index in the low ones. States are merged only if all their words are
    equal, so a collision of hashes can never change a count.
    """
    count = states.shape[1]
    keys: NDArray[np.uint64] = states[0] * _GOLDEN_RATIO
    for word in states[1:]:
        keys ^= keys >> 32
        keys += word
        keys *= _GOLDEN_RATIO
    index_bits = count.bit_length()
    keys &= 2**64 - 2**index_bits
    keys |= np.arange(count, dtype=np.uint64)
    keys.sort()
    keys &= 2**index_bits - 1
    return keys.astype(np.intp)
