"""The names and functions about a board that an expression may use, for each kind of problem."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import combinations, product
from math import comb, gcd
from typing import NamedTuple, Protocol, TypeAlias

from cp_queens.errors import InputError
from cp_queens.expressions import build
from cp_queens.expressions.build import FALSE, ExpressionError
from cp_queens.expressions.functions import STANDARD, Context, Function
from cp_queens.expressions.sequences import Value, Variables, fixed_number, number
from cp_queens.expressions.tree import Node


def no_three_in_line(context: Context) -> Node:
    q, n = context.queens, context.queens.n
    context.budget.spend(5 * comb(n, 3))
    return build.all_of(
        build.unequal(build.weighted_sum([(c - b, q[a]), (a - c, q[b]), (b - a, q[c])]), FALSE)
        for a, b, c in combinations(range(n), 3)
    )


def _angle(degrees: Value) -> int:
    if (turn := fixed_number(degrees, "the angle")) not in (90, 180):
        raise ExpressionError("write symmetric(180) or symmetric(90)")
    return turn


def symmetric(context: Context, degrees: Value) -> Node:
    """Stated over two rows at a time, which is the form that engines prune best with."""
    q, n = context.queens, context.queens.n
    turn = _angle(degrees)
    context.budget.spend(3 * n if turn == 180 else 5 * n * n)
    last = build.constant(n - 1)
    tests = [build.equal(build.add([q[r], q[n - 1 - r]]), last) for r in range((n + 1) // 2)]
    if turn == 90:
        tests += [
            build.equal(
                build.equal(q[r], build.constant(c)), build.equal(q[c], build.constant(n - 1 - r))
            )
            for r, c in product(range(n), repeat=2)
        ]
    return build.all_of(tests)


NAMED_RULES: Mapping[str, Function] = {
    "no_three_in_line": Function(no_three_in_line, "no_three_in_line()"),
    "symmetric": Function(symmetric, "symmetric(180) or symmetric(90)"),
}


class Language(NamedTuple):
    values: int  # each variable runs from 0 to one less than this
    names: Mapping[str, Callable[[Context], Value]]
    functions: Mapping[str, Function]
    advice: Mapping[str, str]  # for the names of the other kind, and under "" for any other


def of_rows(n: int) -> Language:
    """A variable is the column of a row's queen."""
    names = {"q": lambda context: context.q, "n": _fixed(n)}
    advice = dict.fromkeys(
        ("queens", "rows", "columns", "attacked", "attackers", "pieces", "army"),
        "it belongs to problems with any number of queens, as with --queens or a GridProblem",
    )
    return Language(
        n, names, {**STANDARD, **NAMED_RULES}, advice | {"": "the columns are q and the size is n"}
    )


Attacks: TypeAlias = Mapping[int, tuple[tuple[int, ...], ...]]
"""The literals that attack a square, each with its ways there: the literals that would stop
each."""
OPEN = ((),)


class SquareBoard(Protocol):
    """What the language needs of a GridLayout."""

    @property
    def rows(self) -> int: ...
    @property
    def columns(self) -> int: ...
    @property
    def queen_groups(self) -> list[int]: ...
    @property
    def first_army(self) -> list[int]: ...
    @property
    def stoppers(self) -> list[int]: ...
    def selected(self, selector: str | None) -> list[int]: ...
    def literals_of(
        self, squares: Iterable[tuple[int, int]], groups: Sequence[int] = ()
    ) -> list[int]: ...
    def attacks_on(self, square: int, group: int, stoppers: Sequence[int]) -> Attacks: ...


def attacking(variables: Variables, attacks: Attacks) -> list[Node]:
    """For each literal, whether it is true and has a way open."""

    def is_open(way: tuple[int, ...]) -> Node:
        return build.negation(build.any_of(variables[each] for each in way))

    return [
        variables[literal]
        if ways == OPEN
        else build.all_of([variables[literal], build.any_of(map(is_open, ways))])
        for literal, ways in attacks.items()
    ]


class _SquareFunctions:
    def __init__(self, board: SquareBoard) -> None:
        self._board, self._rows, self._columns = board, board.rows, board.columns
        self._every = list(product(range(board.rows), range(board.columns)))

    def total(self, groups: Sequence[int], context: Context) -> Node:
        literals = self._board.literals_of(self._every, groups) if groups else []
        context.budget.spend(len(literals) // 4)
        return build.add(context.queens[literal] for literal in literals)

    def pieces(self, context: Context, *, selector: str | None = None) -> Node:
        return self.total(self._selected(selector), context)

    def at(self, context: Context, r: Value, c: Value, *, selector: str | None = None) -> Node:
        groups = self._selected(selector)
        return build.any_of(self._cases(context, r, c, partial(self._has_piece, context, groups)))

    def attacked(
        self, context: Context, r: Value, c: Value, *, selector: str | None = None
    ) -> Node:
        attackers = partial(self._attackers, context, self._selected(selector))
        return build.any_of(self._cases(context, r, c, lambda s: build.any_of(attackers(s))))

    def attackers(
        self, context: Context, r: Value, c: Value, *, selector: str | None = None
    ) -> Node:
        attackers = partial(self._attackers, context, self._selected(selector))
        return build.add(self._cases(context, r, c, lambda s: build.add(attackers(s))))

    def symmetric(self, context: Context, degrees: Value) -> Node:
        """Each piece turns into one of its own group."""
        turn, q, literals_of = _angle(degrees), context.queens, self._board.literals_of
        if turn == 90 and self._rows != self._columns:
            raise ExpressionError("symmetric(90) needs a square board")
        last_row, last_column = self._rows - 1, self._columns - 1
        images = [
            (c, last_row - r) if turn == 90 else (last_row - r, last_column - c)
            for r, c in self._every
        ]
        pairs = {
            (min(pair), max(pair))
            for pair in zip(literals_of(self._every), literals_of(images), strict=True)
        }
        context.budget.spend(len(pairs))
        return build.all_of(build.equal(q[a], q[b]) for a, b in sorted(pairs) if a != b)

    def no_three_in_line(self, context: Context) -> Node:
        context.budget.spend(len(self._every) ** 2 // 4)
        tests = []
        for down, across in product(
            range((self._rows + 1) // 2), range(-self._columns // 2, (self._columns + 1) // 2)
        ):
            lines = defaultdict(list)
            for r, c in self._every if gcd(down, across) == 1 and (down, across) > (0, 0) else ():
                lines[down * c - across * r].append((r, c))
            for line in (each for each in lines.values() if len(each) > 2):
                on_it = build.add(context.queens[each] for each in self._board.literals_of(line))
                tests.append(build.at_most(on_it, build.constant(2)))
        return build.all_of(tests)

    def _selected(self, selector: str | None) -> list[int]:
        try:
            return self._board.selected(selector)
        except InputError as error:
            raise ExpressionError(str(error)) from None

    def _has_piece(self, context: Context, groups: list[int], square: tuple[int, int]) -> Node:
        return build.any_of(
            context.queens[each] for each in self._board.literals_of([square], groups)
        )

    def _attackers(
        self, context: Context, groups: list[int], square: tuple[int, int]
    ) -> list[Node]:
        tests, board = [], self._board
        for group in groups:
            attacks = board.attacks_on(square[0] * self._columns + square[1], group, board.stoppers)
            context.budget.spend(sum(1 + sum(map(len, ways)) for ways in attacks.values()) // 4)
            tests += attacking(context.queens, attacks)
        return tests

    def _cases(
        self, context: Context, r: Value, c: Value, value: Callable[[tuple[int, int]], Node]
    ) -> list[Node]:
        """A term for each square that may be meant, which is 0 if it is not."""
        row, column = number(r), number(c)
        cases = [build.after([row, column], FALSE)]
        for a in range(max(0, row.low), min(self._rows, row.high + 1)):
            for b in range(max(0, column.low), min(self._columns, column.high + 1)):
                context.budget.spend(1)
                here = [build.equal(row, build.constant(a)), build.equal(column, build.constant(b))]
                term = value((a, b))
                is_test = term.is_truth
                cases.append(
                    build.all_of([*here, term])
                    if is_test
                    else build.choose(build.all_of(here), term, FALSE)
                )
        return cases


def of_squares(board: SquareBoard) -> Language:
    """A variable is 1 if a piece of one group stands on one square."""
    own = _SquareFunctions(board)
    names: dict[str, Callable[[Context], Value]] = {
        "queens": partial(own.total, board.queen_groups),
        "rows": _fixed(board.rows),
        "columns": _fixed(board.columns),
    }
    names |= {"n": _fixed(board.rows)} if board.rows == board.columns else {}
    names |= {"army": partial(own.total, board.first_army)} if board.first_army else {}
    functions = {
        **STANDARD,
        "at": Function(own.at, "at(row, column)", selects=True),
        "attacked": Function(own.attacked, "attacked(row, column)", selects=True),
        "attackers": Function(own.attackers, "attackers(row, column)", selects=True),
        "pieces": Function(own.pieces, 'pieces() or pieces("knight")', selects=True),
        "no_three_in_line": NAMED_RULES["no_three_in_line"]._replace(expand=own.no_three_in_line),
        "symmetric": NAMED_RULES["symmetric"]._replace(expand=own.symmetric),
    }
    advice = {
        "q": "a row need not have one queen here; write at(row, column)",
        "n": "this board is not square; write rows or columns",
        "army": 'it needs armies; count one colour with pieces("white")',
        "": "write at(row, column), attacked(row, column), queens, rows or columns",
        **dict.fromkeys(
            NAMED_RULES.keys() - functions, "it needs a problem with one queen in each row"
        ),
    }
    return Language(2, names, functions, advice)


def _fixed(value: int) -> Callable[[Context], Node]:
    return lambda _: build.constant(value)
