"""Propagates quotas: "exactly so many of these squares have a queen".

The open squares of a quota are gathered, greedily, into cliques, each of which holds one queen at
most. With fewer cliques than queens to place, the quota fails. With just as many, each clique gets
a queen, so a square that attacks all of one clique gets none.
"""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from cp_queens.engines.native import bits
from cp_queens.engines.native.jit.compiling import Words, inlined
from cp_queens.engines.native.jit.records import Records, records
from cp_queens.engines.native.squares.nodes import Limits, SearchNode
from cp_queens.engines.native.squares.rules import SquareRules
from cp_queens.engines.native.squares.tables import SquareTables, starts_of


class Clique:
    """Some open squares of a quota that hold one queen at most."""

    first: int  # one of the squares
    size: int


class Quotas(NamedTuple):
    """Sets of squares that each need an exact number of queens."""

    squares: Words  # [quota]: a set
    queens: Words  # [quota]: how many
    members: Words  # a quota lists its squares in members[starts[quota]:starts[quota + 1]]
    starts: Words
    attacks: Words  # as in SquareTables
    ungathered: Words  # the rest is room to work in: the squares that are in no clique yet
    cliques: Records[Clique]
    common_attackers: Words  # [clique]: the set of squares that attack all of it

    @staticmethod
    def is_needed(rules: SquareRules) -> bool:
        return rules.has_counts

    @classmethod
    def make(cls, rules: SquareRules, tables: SquareTables) -> Self:
        sets = [quota.squares for quota in rules.quotas]
        queens = np.array([quota.queens for quota in rules.quotas], np.int64)
        most_cliques = int(queens.max(initial=0))
        _, members = bits.pairs_of(sets)
        return cls(
            squares=bits.packed(sets, rules.size),
            queens=queens,
            members=members,
            starts=starts_of(sets),
            attacks=tables.attacks,
            ungathered=np.empty(rules.size, np.int64),
            cliques=records(Clique, most_cliques),
            common_attackers=np.empty((most_cliques, bits.words_for(rules.size)), np.int64),
        )

    def for_a_search(self) -> Self:
        return self._replace(
            ungathered=np.empty_like(self.ungathered),
            cliques=copy(self.cliques),
            common_attackers=np.empty_like(self.common_attackers),
        )

    def propagate(self, node: SearchNode, limits: Limits) -> bool:
        node.facts.work += len(self.queens) * (3 + len(node.open) // 2)
        for quota in range(len(self.queens)):
            squares, facts = self.squares[quota], node.quotas[quota]
            open_squares = bits.overlap(squares, node.open)
            if open_squares == facts.open_squares:
                continue  # nothing has happened to it
            facts.open_squares = open_squares
            facts.choices = 0
            needed = self.queens[quota] - bits.overlap(squares, node.queens)
            if needed < 0 or needed > open_squares:
                return False
            if needed == 0:
                bits.remove_all(node.open, squares)
                continue

            node.facts.work += 20 + open_squares * (6 + needed + len(squares) // 2)
            cliques = _gather_cliques(self, quota, node.open, needed)
            if cliques < needed:
                return False
            facts.choices = open_squares - needed + 1
            facts.first_choice = self.cliques[0].first
            if cliques > needed:
                continue
            for index in range(needed):
                clique = self.cliques[index]
                if clique.size < facts.choices:
                    facts.choices, facts.first_choice = clique.size, clique.first
                if clique.size == 1:
                    bits.add(node.due, clique.first)
                bits.remove_all(node.open, self.common_attackers[index])
        return True


@inlined
def _gather_cliques(quotas: Quotas, quota: int, open_squares: Words, needed: int) -> int:
    """Gather a quota's open squares into cliques, and return how many that takes, or `needed` + 1
    if it takes more. If one queen is needed, all the squares are one clique."""
    ungathered, attacks = quotas.ungathered, quotas.attacks
    count = 0
    for i in range(quotas.starts[quota], quotas.starts[quota + 1]):
        ungathered[count] = quotas.members[i]  # a closed one is overwritten, which needs no branch
        count += bits.has(open_squares, quotas.members[i])

    cliques = 0
    while count and cliques < needed:
        clique, attackers = quotas.cliques[cliques], quotas.common_attackers[cliques]
        clique.first = ungathered[0]
        bits.assign(attackers, attacks[clique.first])
        left = 0
        for i in range(1, count):
            square = ungathered[i]
            if needed == 1 or bits.has(attackers, square):
                bits.keep_only(attackers, attacks[square])
            else:
                ungathered[left] = square
                left += 1
        clique.size = count - left
        count = left
        cliques += 1
    return cliques + 1 if count else cliques
