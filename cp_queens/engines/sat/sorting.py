"""A sorting network as clauses, by Batcher's odd-even merge sort.

Sorting m literals, true ones first, counts them in unary with about 3/4 m log2(m)**2 clauses.
PySAT has such networks too, but does not give their outputs, so each limit would need a new one.
"""

from cp_queens.engines.sat.cnf import Cnf


def sorted_literals(cnf: Cnf, literals: list[int]) -> list[int]:
    """Return literals of which item k is forced once more than k of the given ones are true."""
    if len(literals) <= 1:
        return literals
    middle = len(literals) // 2
    first = sorted_literals(cnf, literals[:middle])
    second = sorted_literals(cnf, literals[middle:])
    return _merged(cnf, first, second)


def _merged(cnf: Cnf, first: list[int], second: list[int]) -> list[int]:
    """Merge the even items of two sorted lists, and their odd ones, and then order neighbours."""
    if not first or not second:
        return first + second
    if len(first) == len(second) == 1:
        return _ordered(cnf, first[0], second[0])
    evens = _merged(cnf, first[::2], second[::2])
    odds = _merged(cnf, first[1::2], second[1::2])
    merged = [evens[0]]
    for odd, even in zip(odds, evens[1:], strict=False):
        merged += _ordered(cnf, odd, even)
    # One of the two lists may have a last item without a neighbour.
    return merged + odds[len(evens) - 1 :] + evens[len(odds) + 1 :]


def _ordered(cnf: Cnf, a: int, b: int) -> list[int]:
    """Return the outputs of a comparator: a literal that either forces, and one that both do."""
    either = cnf.new_variable()
    both = cnf.new_variable()
    cnf.add([-a, either])
    cnf.add([-b, either])
    cnf.add([-a, -b, both])
    return [either, both]
