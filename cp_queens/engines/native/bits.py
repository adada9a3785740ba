"""Sets of small numbers as rows of 64-bit words: k is bit `k % 64` of word `k // 64`."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np

from cp_queens.engines.native.jit.compiling import Words, inlined
from cp_queens.engines.native.jit.words import lowest_index, popcount

_ONE = np.int64(1)  # in plain Python too, it shifts into the sign bit


def words_for(size: int) -> int:
    """Return how many words a set of numbers below `size` takes."""
    return (size + 63) // 64


def packed(sets: Sequence[Collection[int]], size: int) -> Words:
    """Return one row of words for each set of numbers below `size`."""
    return from_pairs(*pairs_of(sets), len(sets), size)


def pairs_of(sets: Sequence[Collection[int]]) -> tuple[Words, Words]:
    """Return two arrays with an entry for each member of each set: the set's index, and the
    member."""
    numbers = np.fromiter(chain.from_iterable(sets), np.int64)
    sizes = np.fromiter(map(len, sets), np.int64)
    return np.repeat(np.arange(len(sets)), sizes), numbers


def from_pairs(indexes: Words, numbers: Words, sets: int, size: int) -> Words:
    """Return so many sets, in which set `indexes[i]` has the member `numbers[i]`."""
    rows = np.zeros((sets, words_for(size)), np.int64)
    np.bitwise_or.at(rows, (indexes, numbers >> 6), 1 << (numbers & 63))
    return rows


def all_below(size: int) -> Words:
    """Return the set of all the numbers below `size`."""
    row = np.full(words_for(size), -1, np.int64)
    if size % 64:
        row[-1] = (1 << size % 64) - 1
    return row


def members(row: Words, size: int) -> list[int]:
    """Return the members of a set that are below `size`, in order."""
    numbers = np.arange(size)
    is_member = (row[numbers >> 6] >> (numbers & 63)) & 1
    found: list[int] = np.flatnonzero(is_member).tolist()
    return found


@inlined
def has(bits: Words, number: int) -> bool:
    return bool((bits[number >> 6] >> (number & 63)) & 1)


@inlined
def add(bits: Words, number: int) -> None:
    bits[number >> 6] |= _ONE << (number & 63)


@inlined
def discard(bits: Words, number: int) -> None:
    bits[number >> 6] &= ~(_ONE << (number & 63))


@inlined
def size_of(bits: Words) -> int:
    size = 0
    for w in range(len(bits)):
        size += popcount(bits[w])
    return size


@inlined
def overlap(bits: Words, others: Words) -> int:
    """Return how many members two sets share."""
    size = 0
    for w in range(len(bits)):
        size += popcount(bits[w] & others[w])
    return size


@inlined
def lowest(bits: Words) -> int:
    """Return the smallest member, or -1 if the set is empty."""
    for w in range(len(bits)):
        if bits[w]:
            return 64 * w + lowest_index(bits[w])
    return -1


@inlined
def assign(bits: Words, others: Words) -> None:
    for w in range(len(bits)):
        bits[w] = others[w]


@inlined
def clear(bits: Words) -> None:
    for w in range(len(bits)):
        bits[w] = 0


@inlined
def keep_only(bits: Words, others: Words) -> bool:
    """Remove the members that `others` lacks, and return whether any is left."""
    left = 0
    for w in range(len(bits)):
        bits[w] &= others[w]
        left |= bits[w]
    return left != 0


@inlined
def remove_all(bits: Words, others: Words) -> None:
    for w in range(len(bits)):
        bits[w] &= ~others[w]
