"""A formula in conjunctive normal form (CNF), and the limit on its size.

As in the DIMACS format, variables are numbered from 1, and the literal -v is the negation of v. A
clause is a list of literals, of which at least one must be true.
"""

from collections.abc import Iterable

from cp_queens.errors import InputError

MAX_CLAUSES = 3_000_000


def check_size(clauses: int) -> None:
    """Refuse a formula of so many clauses, if they are more than the limit."""
    if clauses > MAX_CLAUSES:
        raise InputError(
            f"as a SAT formula this takes more than the limit of {MAX_CLAUSES:,} clauses; "
            "use a smaller board or smaller numbers, or the cp or backtrack engine"
        )


class Cnf:
    """A formula that grows as it is encoded.

    Every model is encoded twice. The first time is a *dry run*, which only counts clauses, so that
    a formula that is too large is refused before any of it is built.
    """

    def __init__(self, variables: int, *, is_dry_run: bool = False) -> None:
        self.variables = variables  # how many there are
        self.clauses: list[list[int]] = []
        self.is_dry_run = is_dry_run
        self._counted = 0

    def new_variable(self) -> int:
        self.variables += 1
        return self.variables

    def add(self, clause: list[int]) -> None:
        if self.is_dry_run:
            self.count(1)
        elif clause:
            self.clauses.append(clause)
        else:  # some solvers and checkers take no empty clause
            self.clauses += [[1], [-1]]

    def forbid(self, literals: Iterable[int]) -> None:
        """Require that the literals are not all true."""
        self.add([-literal for literal in literals])

    def count(self, clauses: int) -> None:
        """In a dry run, count clauses in place of making them."""
        self.expect(clauses)
        self._counted += clauses

    def expect(self, clauses: int) -> None:
        """In a dry run, refuse at once if so many more clauses will not fit."""
        if self.is_dry_run:
            check_size(self._counted + clauses)
