"""The pass that merges pairs of conflicting literals into larger cliques.

The four squares of a block hold one king at most. Six pairs say so too, but one clique is less to
propagate, and it bounds the number of kings where the pairs do not.
"""

from dataclasses import replace

from cp_queens.model.conflicts import conflict_graph, literals_in, mask_of
from cp_queens.model.constraints import AnyConstraint, AtMostOne, Literals
from cp_queens.model.model import Model

_MAX_PAIRS = 20_000  # more would take longer to merge than most searches take


def pairs_as_cliques(model: Model) -> Model:
    """Return the model with the maximal clique of each pair that lies in just one.

    Pairs that those cliques hold are dropped. To choose among several cliques would break the
    board's symmetry, of which CP-SAT makes much use.
    """
    if model.by_rows or len(model.layout.groups) > 1:  # mixed pieces gain too little
        return model
    pairs = [each.literals for each in model.all_of_type(AtMostOne) if len(each.literals) == 2]
    if not 0 < len(pairs) <= _MAX_PAIRS:
        return model
    rivals = conflict_graph(model.constraints, model.layout.literals)
    clique_of = {pair: _only_clique(pair, rivals) for pair in pairs}
    held_with = [0] * model.layout.literals  # the literals that share one of the cliques with each
    for clique in set(filter(None, clique_of.values())):
        for literal in literals_in(clique):
            held_with[literal] |= clique
    constraints: list[AnyConstraint] = []
    added = set()
    for constraint in model.constraints:
        if not isinstance(constraint, AtMostOne) or constraint.literals not in clique_of:
            constraints.append(constraint)
            continue
        first, second = constraint.literals
        members = clique_of[constraint.literals]
        if members and members not in added:
            added.add(members)
            constraints.append(AtMostOne(tuple(literals_in(members)), constraint.name))
        elif not held_with[first] >> second & 1:
            constraints.append(constraint)
    return replace(model, constraints=tuple(constraints))


def _only_clique(pair: Literals, rivals: list[int]) -> int | None:
    """Return the mask of the one maximal clique that holds a pair, or None if there are several."""
    first, second = pair
    common = rivals[first] & rivals[second]
    for literal in literals_in(common):
        if common & ~rivals[literal] != 1 << literal:
            return None
    return common | mask_of(pair)
