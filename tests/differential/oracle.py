"""The answers to a case, found by trying every arrangement. Expressions go to Python's `eval`.

A solution is a sorted tuple of (row, column, group), in either kind of problem.
"""

from collections import Counter
from functools import cache, cached_property, lru_cache, partial
from itertools import combinations, permutations, product

from differential.lines import lines
from differential.moves import breaks_peace, colour_of, kind_of, selects


class Arrangement:
    """Some pieces on a board. `pieces` maps each square to its group."""

    def __init__(self, board, pieces):
        self.board = board
        self.pieces = pieces

    @cached_property
    def stated(self):
        return tuple(sorted((*square, group) for square, group in self.pieces.items()))

    @cached_property
    def targets(self):
        return {square: self.board.targets(square, self.pieces) for square in self.pieces}

    def is_peaceful(self, peace):
        return not any(
            breaks_peace(peace, group, self.pieces[target])
            for square, group in self.pieces.items()
            for target in self.board.targets(square, self.pieces).intersection(self.pieces)
        )

    def dominates(self):
        return set(self.pieces).union(*self.targets.values()) == set(self.board.floor)

    def at(self, row, column, selector=None):
        return (row, column) in self.pieces and selects(selector, self.pieces[row, column])

    def attackers(self, row, column, selector=None):
        return sum(
            (row, column) in self.targets[square] and selects(selector, group)
            for square, group in self.pieces.items()
        )

    def on(self, squares, selector=None):
        wanted = [tuple(square) for square in squares]
        return sum(
            square in wanted and selects(selector, group) for square, group in self.pieces.items()
        )

    def count(self, selector=None):
        return sum(selects(selector, group) for group in self.pieces.values())

    def symmetric(self, degrees):
        last_row = self.board.rows - 1
        last_column = self.board.columns - 1
        if degrees == 180:
            turned = {(last_row - r, last_column - c, group) for r, c, group in self.stated}
        else:
            turned = {(c, last_row - r, group) for r, c, group in self.stated}
        return turned == set(self.stated)

    def no_three_in_line(self):
        return not any(
            (b[0] - a[0]) * (c[1] - a[1]) == (c[0] - a[0]) * (b[1] - a[1])
            for a, b, c in combinations(self.pieces, 3)
        )


@lru_cache(maxsize=8)
def floor_of(board):
    return board.floor


def words(arrangement):
    """Return what each name in an expression means on this arrangement."""
    floor = floor_of(arrangement.board)
    return {
        "q": [column for _, column, _ in arrangement.stated],
        "n": arrangement.board.rows,
        "rows": arrangement.board.rows,
        "columns": arrangement.board.columns,
        "queens": arrangement.count("queen"),
        "army": arrangement.count("white"),
        "pieces": arrangement.count,
        "at": arrangement.at,
        "on": arrangement.on,
        "squares": floor,
        "row": lambda wanted: [(r, c) for r, c in floor if r == wanted],
        "column": lambda wanted: [(r, c) for r, c in floor if c == wanted],
        "lines": partial(lines, arrangement.board),
        "attackers": arrangement.attackers,
        "attacked": lambda *where: arrangement.attackers(*where) > 0,
        "symmetric": arrangement.symmetric,
        "no_three_in_line": arrangement.no_three_in_line,
        "implies": lambda condition, consequence: not condition or consequence,
        "all_different": lambda values: max(Counter(values).values(), default=1) == 1,
        "combinations": combinations,
        "permutations": permutations,
        "product": product,
    }


@lru_cache(maxsize=64)
def compiled(text):
    return compile(text, "<expression>", "eval")


def evaluate(text, arrangement, data):
    """Return what Python makes of an expression, or None where it raises."""
    try:
        return eval(compiled(text), words(arrangement) | data)
    except (ZeroDivisionError, IndexError, ValueError):
        return None


def constraints(case):
    """Return a test of an arrangement for each constraint, by the name that `explain` gives it."""
    tests = {}
    for rule in case.rules:
        tests |= _MEANINGS[rule.method](case, *rule.arguments)
    if case.predicate:
        modulus = case.predicate.modulus
        tests["predicate"] = lambda each: sum(column for _, column in each.pieces) % modulus != 0
    return tests


def _place(case, row, column, selector=None):
    name = f"place {row},{column}"
    if selector:
        name += f"={selector}"
    return {name: lambda each: each.at(row, column, selector)}


def _block(case, row, column):
    return {f"block {row},{column}": lambda each: not each.at(row, column)}


def _exclude_diagonal(case, row, column, direction):
    slope = 1 if direction == "falling" else -1
    name = f"exclude diagonal {row},{column} {direction}"
    return {name: lambda each: all(c - column != slope * (r - row) for r, c in each.pieces)}


def _regions(case, grid):
    def is_filled(name):
        wanted = case.board.stars or 1
        return lambda each: sum(grid[r][c] == name for r, c in each.pieces) == wanted

    return {f"region {name}": is_filled(name) for row in grid for name in row}


def _require(case, text):
    return {text: lambda each: bool(evaluate(text, each, case.data))}


_MEANINGS = {
    "place": _place,
    "block": _block,
    "exclude_diagonal": _exclude_diagonal,
    "regions": _regions,
    "require": _require,
}


def arrangements(floor, sizes):
    """Yield every way to put so many pieces of each group on these squares."""
    if not sizes:
        yield {}
        return
    (group, size), *others = sizes.items()
    for number in range(len(floor) + 1) if size == "any" else [size]:
        for taken in combinations(floor, number):
            left = [square for square in floor if square not in taken]
            for pieces in arrangements(left, dict(others)):
                yield dict.fromkeys(taken, group) | pieces


@lru_cache(maxsize=100)
def row_by_row(board, placed=()):
    """Return the peaceful arrangements with a queen, or the stars, in every row and column."""
    in_a_line = board.stars or 1

    @cache
    def targets(square):
        return board.targets(square, {square: "queen"})

    def fits(square, queens):
        in_column = sum(column == square[1] for _, column in queens)
        return in_column < in_a_line and targets(square).isdisjoint(queens)

    partial = [()]
    for row in range(board.rows):
        choices = [(row, column) for column in range(board.columns)]
        choices = [square for square in choices if square in placed] or choices
        for _ in range(in_a_line):
            partial = [
                (*queens, square)
                for queens in partial
                for square in choices
                if square > max(queens, default=()) and fits(square, queens)
            ]
    return [Arrangement(board, dict.fromkeys(queens, "queen")) for queens in partial]


class Oracle:
    """All that is true of one case."""

    def __init__(self, case):
        self.case = case
        self.constraints = constraints(case)
        self.candidates = self._candidates()
        self._valid = self.satisfying(self.constraints)
        self.solutions = sorted(each.stated for each in self._valid)

    @property
    def knows_every_arrangement(self):
        """False for a large board, on which only what its constraints leave open is tried."""
        return self.case.open_squares is None and not (self.case.by_rows and self._is_large)

    @property
    def _is_large(self):
        return self.case.board.rows > 8

    def _candidates(self):
        """Return arrangements of the right numbers of pieces, among which are all the solutions."""
        case = self.case
        if case.by_rows and self._is_large:
            placed = tuple(rule.arguments for rule in case.rules if rule.method == "place")
            return row_by_row(case.board, placed)
        if case.by_rows or case.board.stars:
            return row_by_row(case.board)
        floor = case.board.floor if case.open_squares is None else case.open_squares
        return [Arrangement(case.board, pieces) for pieces in arrangements(floor, case.sizes)]

    @cached_property
    def unconstrained(self):
        """The arrangements that would be solutions if there were no constraints."""
        case = self.case
        if case.by_rows or case.board.stars:
            return self.candidates
        found = self.candidates
        if case.armies:
            found = [each for each in found if self._has_equal_armies(each)]
        if case.peace != "none":
            found = [each for each in found if each.is_peaceful(case.peace)]
        if case.dominate:
            found = [each for each in found if each.dominates()]
        return found

    def _has_equal_armies(self, arrangement):
        numbers = Counter(arrangement.pieces.values())
        return all(
            numbers[f"{colour}:{kind}"] == numbers[f"white:{kind}"]
            for colour in self.case.colours
            for kind in self.case.pieces
        )

    def satisfying(self, names):
        """Return the arrangements that are solutions under just these constraints."""
        tests = [self.constraints[name] for name in names]
        return [each for each in self.unconstrained if all(test(each) for test in tests)]

    def values(self, text):
        """Return the value of an expression on each solution, or None where it is undefined."""
        return {each.stated: evaluate(text, each, self.case.data) for each in self._valid}

    def counts_by(self, text, solutions):
        """Return how many of these solutions give an expression each value."""
        values = self.values(text)
        return dict(Counter(values[solution] for solution in solutions))

    @cached_property
    def optimum(self):
        """The best value of the objective, or None, and the sorted solutions that have it."""
        values = self.values(self.case.objective)
        defined = {solution: value for solution, value in values.items() if value is not None}
        choose = min if self.case.sense == "minimize" else max
        best = choose(defined.values(), default=None)
        return best, sorted(solution for solution, value in defined.items() if value == best)

    def classes(self, solutions):
        """Return the smallest of each class of these solutions, as `--unique` does."""
        known = set(solutions)
        return [each for each in solutions if each == min(known.intersection(self._images(each)))]

    def _images(self, solution):
        """Yield a solution under each symmetry of the outline and each exchange of the armies."""
        rows = self.case.board.rows
        columns = self.case.board.columns
        images = [solution]
        images += [[(rows - 1 - r, c, group) for r, c, group in each] for each in images]
        images += [[(r, columns - 1 - c, group) for r, c, group in each] for each in images]
        if rows == columns:
            images += [[(c, r, group) for r, c, group in each] for each in images]
        for order in permutations(self.case.colours):
            exchange = dict(zip(self.case.colours, order, strict=True))
            for image in images:
                yield tuple(sorted((r, c, _recoloured(group, exchange)) for r, c, group in image))


def _recoloured(group, exchange):
    if colour_of(group) in exchange:
        return f"{exchange[colour_of(group)]}:{kind_of(group)}"
    return group
