"""Two passes that use the pigeonhole principle, by cutting the board into parts of limited room.

No more pieces fit on the board than in its parts together, which bounds an objective. And if just
so many are wanted, every part must be full: 2n points with at most two in each row have exactly
two in each. A search would otherwise find that out anew at every leaf.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from cp_queens.expressions import build
from cp_queens.model.conflicts import clique_partition, conflict_graph
from cp_queens.model.constraints import Between, Cardinality, Holds, Literals, exactly
from cp_queens.model.model import Model
from cp_queens.model.shapes import terms_in
from cp_queens.model.sums import multiplied_out, weighted_count

_MAX_PARTITIONS = 6
_MAX_TERMS = 200_000  # in a model's counts; more would take longer than most searches


class Part(NamedTuple):
    """Some literals, of which at most `room` can be true."""

    literals: Literals
    room: int


def counts_that_must_be_full(model: Model) -> Model:
    """Return the model with the least that each part must hold, where a total leaves no slack."""
    totals = [c for c in model.counts if c.low > 1 and len(c.literals) >= model.layout.size]
    if not totals or not _is_worthwhile(model):
        return model
    rivals = conflict_graph(model.constraints, model.layout.literals)
    known = {(count.literals, count.low) for count in model.counts if count.low}
    implied: dict[Cardinality, None] = {}
    for total in totals:
        for parts in _partitions(model, rivals, total.literals):
            slack = sum(part.room for part in parts) - total.low
            if slack < 0:
                return replace(model, constraints=(*model.constraints, Holds(build.FALSE)))
            for literals, room in parts:
                least = room - slack
                if least <= 0 or (literals, least) in known:
                    continue
                count = exactly(room, literals) if slack == 0 else Between(literals, least, room)
                implied[count] = None
    return replace(model, implied=(*model.implied, *implied))


def bound_from_disjoint_parts(model: Model) -> Model:
    """Return the model with a lower bound on a linear cost: the best pieces of every part."""
    if model.cost is None or not _is_worthwhile(model):
        return model
    cost = weighted_count(multiplied_out((1, model.cost)), model.layout)
    if cost is None:
        return model
    savings = {literal: -weight for literal, weight in cost.weights.items() if weight < 0}
    if not savings:
        return model

    def most_saved(parts: list[Part]) -> int:
        total = 0
        for literals, room in parts:
            total += sum(sorted((savings[each] for each in literals), reverse=True)[:room])
        return total

    rivals = conflict_graph(model.constraints, model.layout.literals)
    saved = min(map(most_saved, _partitions(model, rivals, tuple(savings))))
    return replace(model, known_bound=cost.offset - saved)


def _is_worthwhile(model: Model) -> bool:
    return not model.by_rows and terms_in(model) <= _MAX_TERMS


def _partitions(model: Model, rivals: list[int], literals: Literals) -> Iterator[list[Part]]:
    """Yield a few ways to cut those of some literals that are not forbidden into parts."""
    wanted = sorted(set(literals) - model.forbidden)
    yield [Part(tuple(clique), 1) for clique in clique_partition(wanted, rivals)]

    is_wanted = set(wanted).__contains__
    counts = [count for count in model.counts if len(count.literals) > 2]  # pairs are cliques
    limits = [Part(tuple(filter(is_wanted, count.literals)), count.high) for count in counts]
    unused = [part for part in limits if part.room < len(part.literals) < len(wanted)]
    unused.sort(key=lambda part: part.room / len(part.literals))  # the tightest first
    for _ in range(_MAX_PARTITIONS):
        if not unused:
            return
        parts, unused = _first_fit(unused, wanted)
        yield parts


def _first_fit(candidates: list[Part], literals: list[int]) -> tuple[list[Part], list[Part]]:
    """Return a partition that takes each candidate that still fits, and those that did not."""
    free = set(literals)
    taken, left_over = [], []
    for part in candidates:
        if free.issuperset(part.literals):
            free.difference_update(part.literals)
            taken.append(part)
        else:
            left_over.append(part)
    return taken + [Part((literal,), 1) for literal in sorted(free)], left_over
