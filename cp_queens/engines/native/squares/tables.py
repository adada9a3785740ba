"""The arrays that placing a queen and branching read. Searches share them, unchanged."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from cp_queens.engines.native import bits
from cp_queens.engines.native.jit.compiling import Words
from cp_queens.engines.native.squares.rules import SquareRules
from cp_queens.engines.protocols import Job

_MAX_PARTITIONS = 4


class Partitions(NamedTuple):
    """Ways to cut the board into parts that hold one queen at most, such as its rows."""

    starts: Words  # partition p has the parts from starts[p] to starts[p + 1]
    squares: Words  # [part]: a set
    spans: Words  # [part]: the range of the words in which it has squares
    part_of: Words  # [partition, square], counted from the partition's first part


class Preferences(NamedTuple):
    """What decides the order of the moves."""

    ranks: Words  # [square]: of its cost; cheap squares are tried first
    is_weighted: bool  # the ranks differ
    try_first: Words  # while one of these is open, the queens so far are not tried as a solution
    in_order: bool  # the boards must come in lexicographic order


class SquareTables(NamedTuple):
    """What every variant of the kernel needs."""

    attacks: Words  # [square]: the set of the others that a queen there rules out
    partitions: Partitions
    preferences: Preferences
    needs_fixpoint: bool  # there are constraints besides cliques and covers, which need one round


def make_tables(job: Job, rules: SquareRules) -> SquareTables:
    return SquareTables(
        attacks=_attacks(rules.cliques, rules.size),
        partitions=_partitions(rules.cliques, rules.size),
        preferences=_preferences(job, rules),
        needs_fixpoint=bool(rules.quotas or rules.sums or rules.expressions),
    )


def weight_table(sums: Sequence[dict[int, int]], size: int) -> Words:
    """Return a row for each sum, with a weight for every square."""
    table = np.zeros((len(sums), size), np.int64)
    for row, weights in zip(table, sums, strict=True):
        row[list(weights)] = list(weights.values())
    return table


def starts_of(lists: Sequence[Collection[object]]) -> Words:
    """Return where each list would start if they were joined, and last where they would end."""
    return np.cumsum([0, *map(len, lists)], dtype=np.int64)


def _preferences(job: Job, rules: SquareRules) -> Preferences:
    costs = weight_table([rules.costs], rules.size)[0]
    try_first = range(rules.size) if job.counting else np.flatnonzero(costs < 0).tolist()
    return Preferences(
        ranks=np.searchsorted(np.sort(costs), costs),
        is_weighted=len(set(costs[rules.free].tolist())) > 1,
        try_first=bits.packed([try_first], rules.size)[0],
        in_order=job.in_order,
    )


def _attacks(cliques: Sequence[Collection[int]], size: int) -> Words:
    """Return, for each square, the others that share a clique with it."""
    attacks = np.zeros((size, bits.words_for(size)), np.int64)
    indexes, squares = bits.pairs_of(cliques)
    np.bitwise_or.at(attacks, squares, bits.packed(cliques, size)[indexes])
    own = np.arange(size)
    attacks[own, own >> 6] &= ~(1 << (own & 63))
    return attacks


def _partitions(cliques: Sequence[Collection[int]], size: int) -> Partitions:
    """Return the best partitions. There is always one, if only into single squares."""
    partitions = _first_fit(cliques, size)
    parts = [part for partition in partitions for part in partition]
    part_of = np.empty((len(partitions), size), np.int64)
    for row, partition in zip(part_of, partitions, strict=True):
        indexes, squares = bits.pairs_of(partition)
        row[squares] = indexes
    spans = np.array([(min(part) // 64, max(part) // 64 + 1) for part in parts], np.int64)
    return Partitions(starts_of(partitions), bits.packed(parts, size), spans, part_of)


def _first_fit(cliques: Sequence[Collection[int]], size: int) -> list[list[Collection[int]]]:
    """Put each clique in the first partition that has none of its squares, and fill up with single
    squares. Return the partitions with few parts, since those bound the queens best."""
    partitions: list[list[Collection[int]]] = [[] for _ in range(_MAX_PARTITIONS)]
    unused = [set(range(size)) for _ in partitions]
    for clique in cliques:
        for partition, squares in zip(partitions, unused, strict=True):
            if squares.issuperset(clique):
                squares.difference_update(clique)
                partition.append(clique)
                break
    for partition, squares in zip(partitions, unused, strict=True):
        partition += [(square,) for square in sorted(squares)]
    best, *others = sorted(partitions, key=len)
    too_many_parts = min(size, 1.5 * len(best))
    return [best, *(each for each in others if len(each) < too_many_parts)]
