"""A model of either kind, as the conflicts, covers and other constraints that a state follows."""

from collections.abc import Iterator

from cp_queens.expressions.tree import postorder, variables_of
from cp_queens.model.conflicts import conflict_graph, literals_in, mask_of
from cp_queens.model.constraints import (
    AnyConstraint,
    AtLeastOne,
    AtMostOne,
    Between,
    ExactlyOne,
    Holds,
    WeightedSum,
)
from cp_queens.model.model import Model


class FrontierRules:
    """The constraints of a model, sorted by how a state keeps track of them.

    Attributes:
        literals: Those that are *open*, so may be true. The others are false, and never decided.
        is_open: The same, as a mask.
        rivals: For each literal, the mask of those that it conflicts with.
        covers: Sets of open literals, of which at least one must be true.
        others: The constraints that need an automaton.
        is_impossible: Whether it is plain without a search that there is no solution.
    """

    def __init__(self, model: Model) -> None:
        self.layout = model.layout
        self._by_rows = model.by_rows
        constraints = [*_board_by_rows(model), *model.constraints]
        self.rivals = conflict_graph(constraints, model.layout.literals)
        self.placed = set(model.placed)
        ruled_out = mask_of(model.forbidden)
        for literal in model.placed:
            ruled_out |= self.rivals[literal]
        for count in model.counts:
            if count.high == 0:
                ruled_out |= mask_of(count.literals)
        self.is_open = (2**model.layout.literals - 1) & ~ruled_out
        self.literals = list(literals_in(self.is_open))
        self.covers: list[list[int]] = []
        self.others: list[Between | WeightedSum | Holds] = []
        open_literals = set(self.literals)
        for constraint in constraints:
            if isinstance(constraint, AtLeastOne | ExactlyOne):
                self.covers.append([each for each in constraint.literals if each in open_literals])
            elif isinstance(constraint, Between | WeightedSum | Holds):
                self.others.append(constraint)
        self.is_impossible = not (self.placed <= open_literals and all(self.covers))

    def values_of(self, variable: int) -> dict[int, int]:
        """Return the open literals of a variable, each with the value that it gives it if true."""
        if self._by_rows:
            n = self.layout.columns
            values = {variable * n + column: column for column in range(n)}
        else:
            values = {variable: 1}
        return {literal: value for literal, value in values.items() if self.is_open >> literal & 1}

    def scope_of(self, constraint: Between | WeightedSum | Holds) -> list[int]:
        """Return the open literals that a constraint reads."""
        if isinstance(constraint, Holds):
            variables = variables_of(postorder(constraint.tree))
            return [literal for variable in variables for literal in self.values_of(variable)]
        return [literal for literal in constraint.literals if self.is_open >> literal & 1]


def _board_by_rows(model: Model) -> Iterator[AnyConstraint]:
    """Yield what a variable for each row implies: one queen in each row, and no attacks."""
    if not model.by_rows:
        return
    for row in range(model.n):
        yield ExactlyOne(tuple(range(row * model.n, (row + 1) * model.n)))
    for clique in model.layout.walkers[0].cliques:
        yield AtMostOne(clique)
