"""Cardinality constraints as clauses, by PySAT's encodings.

Call these on another thread than the main one. There PySAT takes over Ctrl-C, and turns it into
an error of its own.
"""

import math
from collections.abc import Sequence
from typing import TypeAlias

from pysat.card import CardEnc, EncType, ITotalizer

from cp_queens.engines.sat.cnf import Cnf
from cp_queens.expressions.comparisons import sorting_network

Literals: TypeAlias = tuple[int, ...]

_MAX_PAIRWISE = 24  # literals; by default, a longer at-most-one gets a sequential counter
_MAX_TOTALIZER = 512  # literals; its size is quadratic, so a longer objective is sorted instead


class CardinalityEncoder:
    """Adds limits on the number of true literals to a formula.

    `at_most_one` names the encoding for a limit of 1. Higher limits get a sequential counter.
    """

    def __init__(self, cnf: Cnf, at_most_one: str | None) -> None:
        self._cnf = cnf
        self._at_most_one = at_most_one
        self._totalizers: dict[Literals, list[int]] = {}
        self._networks: dict[Literals, list[int]] = {}
        self._unary_counts: dict[Literals, list[int]] = {}

    def between(self, literals: Sequence[int], low: int, high: int) -> None:
        self.at_most(literals, high)
        self.at_most(negations(literals), len(literals) - low)

    def at_most(self, literals: Sequence[int], most: int) -> None:
        if most >= len(literals):
            return
        if most < 0:
            self._cnf.add([])
        elif most == len(literals) - 1:
            self._cnf.forbid(literals)
        elif most == 0:
            for literal in literals:
                self._cnf.forbid([literal])
        else:
            self._encode_at_most(literals, most)

    def _encode_at_most(self, literals: Sequence[int], most: int) -> None:
        cnf = self._cnf
        encoding = self._encoding_for(len(literals), most)
        if cnf.is_dry_run:
            cnf.count(clauses_needed(encoding, len(literals), most))
            return
        encoded = CardEnc.atmost(literals, most, cnf.variables, encoding=getattr(EncType, encoding))
        cnf.clauses += encoded.clauses
        cnf.variables = max(cnf.variables, encoded.nv)

    def _encoding_for(self, size: int, most: int) -> str:
        if most > 1:
            return "seqcounter"
        if self._at_most_one:
            return self._at_most_one
        return "pairwise" if size <= _MAX_PAIRWISE else "seqcounter"

    def tighten(self, literals: Literals, most: int) -> None:
        """Require at most `most` true literals. Each later, lower limit is just one clause."""
        if len(literals) <= _MAX_TOTALIZER:
            more_than = self._totalizer(literals, up_to=max(1, most))
        else:
            more_than = self._network(literals)
        if most < 0:
            self._cnf.add([])
        elif most < len(literals):
            self._cnf.forbid([more_than[most]])

    def _network(self, literals: Literals) -> list[int]:
        if literals not in self._networks:
            self._networks[literals] = sorted_literals(self._cnf, literals)
        return self._networks[literals]

    def difference_at_most(self, plus: Literals, minus: Literals, most: int) -> None:
        """Require that `plus` has at most `most` more true literals than `minus`.

        Both are counted in unary. Later constraints share those counts, so that a limit on one of
        two equal armies reaches the other.
        """
        plus_exceeds = self._unary_count(plus)
        minus_exceeds = self._unary_count(minus)
        for in_plus in range(max(0, most + 1), len(plus) + 1):
            needed_in_minus = in_plus - most
            clause = []
            if in_plus > 0:
                clause.append(-plus_exceeds[in_plus - 1])
            if needed_in_minus <= len(minus):
                clause.append(minus_exceeds[needed_in_minus - 1])
            self._cnf.add(clause)

    def has_unary_count(self, literals: Literals) -> bool:
        return literals in self._unary_counts

    def _unary_count(self, literals: Literals) -> list[int]:
        """Return literals of which item k is true exactly if more than k of the given ones are."""
        if not literals:
            return []
        if literals not in self._unary_counts:
            many_true = self._totalizer(literals, up_to=len(literals))
            many_false = self._totalizer(negations(literals), up_to=len(literals))
            # Either more than k are true or all the others are false, and never both.
            for more, fewer in zip(many_true, reversed(many_false), strict=True):
                self._cnf.add([more, fewer])
                self._cnf.forbid([more, fewer])
            self._unary_counts[literals] = many_true
        return self._unary_counts[literals]

    def _totalizer(self, literals: Literals, up_to: int) -> list[int]:
        """Return literals of which item k is forced once more than k of the given ones are true.

        A totalizer is a binary tree, in which each node adds the unary counts of its two children.
        It counts only as far as item `up_to`. A dry run cannot know that yet, and prices all of it.
        """
        if literals in self._totalizers:
            return self._totalizers[literals]
        cnf = self._cnf
        if cnf.is_dry_run:
            cnf.count(clauses_needed("totalizer", len(literals)))
            outputs = [cnf.new_variable() for _ in literals]
        else:
            with ITotalizer(literals, min(up_to, len(literals)), cnf.variables) as tree:
                cnf.clauses += tree.cnf.clauses
                cnf.variables = max(cnf.variables, tree.top_id)
                outputs = list(tree.rhs)
        self._totalizers[literals] = outputs
        return outputs


def sorted_literals(cnf: Cnf, literals: Sequence[int]) -> list[int]:
    """Return literals of which item k is forced once more than k of the given ones are true.

    A sorting network moves the true ones to the front. PySAT has such networks too, but does not
    give their outputs, so each limit would need a new one.
    """
    wires = list(literals)
    for i, j in sorting_network(len(wires)):
        either = cnf.new_variable()
        both = cnf.new_variable()
        cnf.add([-wires[i], either])
        cnf.add([-wires[j], either])
        cnf.add([-wires[i], -wires[j], both])
        wires[i] = either
        wires[j] = both
    return wires


def negations(literals: Sequence[int]) -> Literals:
    return tuple(-literal for literal in literals)


def clauses_needed(encoding: str, size: int, most: int = 1) -> int:
    """Return a close upper bound on PySAT's clauses for "at most `most` of `size` literals".

    Only the sequential counter is used with a limit above 1.
    """
    pairs = size * (size - 1) // 2
    levels = (size - 1).bit_length()  # of a binary tree with a leaf for each literal
    match encoding:
        case "pairwise":
            return pairs
        case "seqcounter":
            return 2 * most * (size - most) + size - 2 * most
        case "ladder" | "kmtotalizer":
            return 4 * size
        case "cardnetwrk":
            return 6 * size
        case "bitwise":
            return size * levels
        case "totalizer":
            return pairs + size * levels + 1
        case "mtotalizer":
            return math.ceil(1.5 * size * math.sqrt(size)) + 6 * size
        case "sortnetwrk":  # Batcher's odd-even merge sort, padded to a power of two
            comparators = (levels**2 - levels + 4) * (1 << levels) // 4 - 1
            return 3 * comparators + 2
    raise ValueError(f"the size of the {encoding} encoding is not known")
