"""Works out each decision of the search: where things lie in a state, and what it does to them.

A literal, a cover or an automaton gets its bits when the frontier reaches it, and gives them back
when the frontier has passed. So a state is as wide as the frontier, and not as the board.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

import numpy as np

from cp_queens.engines.dp.automata import Automaton
from cp_queens.engines.dp.frontier import Bits, Decision, FieldUpdate
from cp_queens.engines.dp.rules import FrontierRules
from cp_queens.model.conflicts import literals_in

_WORD = 64


class Planner:
    """Makes the decisions one at a time, so that a search that gives up early pays for few."""

    def __init__(self, rules: FrontierRules, order: list[int], automata: list[Automaton]) -> None:
        self._rules = rules
        self._order = order
        self._automata = automata
        self._covers_of = defaultdict(list)
        for index, cover in enumerate(rules.covers):
            for literal in cover:
                self._covers_of[literal].append(index)
        self._automata_of = defaultdict(list)
        for index, automaton in enumerate(automata):
            for literal in automaton.tables:
                self._automata_of[literal].append(index)
        self._left_of_cover = [len(cover) for cover in rules.covers]
        self._left_of_automaton = [len(automaton.tables) for automaton in automata]
        self._places = _Places()

    def decisions(self) -> Iterator[Decision]:
        """Yield the decision of each literal, in order. It can be read only once."""
        undecided = self._rules.is_open
        for literal in self._order:
            undecided ^= 1 << literal
            yield self._decision(literal, undecided)

    def _decision(self, literal: int, undecided: int) -> Decision:
        """Return what a literal does to its later rivals, to its covers and to its automata."""
        places = self._places
        closed = places.mask(("literal", literal))
        finished = [("literal", literal)]  # the owners of bits that no later decision reads
        sets = 0
        for rival in literals_in(self._rules.rivals[literal] & undecided):
            sets |= places.mask(("literal", rival))
        due = 0
        for index in self._covers_of[literal]:
            sets |= places.mask(("cover", index))
            self._left_of_cover[index] -= 1
            if self._left_of_cover[index] == 0:
                due |= places.mask(("cover", index))
                finished.append(("cover", index))
        updates = []
        for index in self._automata_of[literal]:
            automaton = self._automata[index]
            word, shift = divmod(places.start(("automaton", index), automaton.bits), _WORD)
            mask = 2**automaton.bits - 1
            updates.append(FieldUpdate(word, shift, mask, *automaton.tables[literal]))
            self._left_of_automaton[index] -= 1
            # One with several outcomes is what is counted by, so its number stays to the end.
            if self._left_of_automaton[index] == 0 and len(automaton.outcomes) == 1:
                finished.append(("automaton", index))
        forgotten = sum(places.release(each) for each in finished)
        may_be_false = literal not in self._rules.placed
        words = places.as_words
        return Decision(
            literal, may_be_false, words(closed), words(sets), words(due), words(forgotten), updates
        )

    def number_in(self, state: list[int], automaton: int) -> int:
        """Return the number at which an automaton ends, from the words of a last state."""
        bits = self._automata[automaton].bits
        if len(self._automata[automaton].outcomes) == 1:
            return 0
        word, shift = divmod(self._places.start(("automaton", automaton), bits), _WORD)
        return state[word] >> shift & ((1 << bits) - 1)


class _Places:
    """Hands out the bits of a state, the lowest first. No number lies across two words."""

    def __init__(self) -> None:
        self._used = 0
        self._words = 1
        self._start_of: dict[object, int] = {}
        self._mask_of: dict[object, int] = {}

    def mask(self, owner: object) -> int:
        """Return the one bit of a literal or a cover."""
        if owner not in self._mask_of:
            self.start(owner, 1)
        return self._mask_of[owner]

    def start(self, owner: object, bits: int) -> int:
        """Return the first of an owner's bits, which are handed out if it has none yet."""
        if owner not in self._start_of:
            start = self._first_gap(bits)
            self._start_of[owner] = start
            self._mask_of[owner] = (2**bits - 1) << start
            self._used |= self._mask_of[owner]
            self._words = max(self._words, start // _WORD + 1)
        return self._start_of[owner]

    def _first_gap(self, bits: int) -> int:
        """Return the lowest place at which so many bits are free within one word."""
        lowest_free = (~self._used & (self._used + 1)).bit_length() - 1
        for start in count(lowest_free):
            is_in_one_word = start % _WORD + bits <= _WORD
            if is_in_one_word and not self._used >> start & (2**bits - 1):
                break
        return start

    def release(self, owner: object) -> int:
        """Take an owner's bits back, and return their mask."""
        del self._start_of[owner]
        mask = self._mask_of.pop(owner)
        self._used ^= mask
        return mask

    def as_words(self, mask: int) -> Bits:
        """Return a mask cut into as many words as a state has so far."""
        return np.frombuffer(mask.to_bytes(8 * self._words, "little"), "<u8")[:, None]
