"""Random expressions, from templates in which `<name>` stands for a random part of that name."""

import re

from differential.lines import RIDERS
from differential.moves import colour_of, kind_of

DATA = {"w": [3, -1, 0, 2], "t": [[1, 2, 0], [0, -2, 5], [4, 1, 1]], "g": [[1], [], [2, 0, 3]]}

# <a> is any number. <x> is one that may use the loop's variable, and <i> an index that depends on
# the board, so that it is never refused as a constant out of range.
OPERATIONS = [
    *("(<a> + <a>)", "(<a> - <a>)", "(<a> * <a>)", "(<a> // <a>)", "(<a> % <a>)", "(-<a>)"),
    *("abs(<a>)", "(<a> ** 2)", "(<a> ** 0)", "(<a> ** 3)", "min(<a>, <a>)", "max(<a>, <a>, <a>)"),
    *("(<a> if <a> else <a>)", "(<a> and <a>)", "(<a> or <a>)", "(not <a>)"),
    *("(<a> <compare> <a>)", "(<a> <compare> <a>)", "(<a> <compare> <a>)", "(<a> <= <a> < <a>)"),
    *("(<a> in [<loop>])", "(<a> not in (<loop>))", "(<a> in {<loop>})", "at(<i>, <a>)"),
    *("<q>[<i>]", "w[<i>]", "t[<i>][<i>]", "g[<i>][<i>]", "sum(g[<i>])", "len(g[<i>])"),
    *("[<a>, <a>][<i>]", "[<a>, <a>][0]", "[x for x in <q> if x > <a>][<i>]"),
    *("sum(<loop>)", "min(<loop>)", "max([<loop>])", "max((<loop>), default=<a>)"),
    *("all(<loop>)", "any(<loop>)", "all([<loop>])", "any([<loop>])", "len([<loop>])"),
    *("all_different(<loop>)", "all_different([<a>, <a>, <a>])"),
    *("((<a>, <a>) in [(0, 1), (2, <a>)])", "([<a>, <a>] < <q>[:2])", "(<q>[1:] >= [<a>, <a>])"),
    *("((<a>, [<a>]) <= (<a>, <q>[:1], 0))", "len({<loop>})", "(len({<a>, <a>, <a>}) == 3)"),
    *("(set(<loop>) == {<a>, <a>})", "sorted(<loop>)[<i>]", "sorted({<loop>}, reverse=True)[<i>]"),
    *("sorted([(<a>, 1), (<a>, <a>)])[<i>][1]", "<q>.index(<a>)"),
    *("[<loop>].index(<a>)", "[<loop>].count(<a>)"),
]
LOOPS = [
    "<x> for x in <q>",
    "<x> for x in <q>[1::2] if <x>",
    "<x> for x in range(-1, 3) if <x>",
    "<x> for x in [<a>, <a>]",
    "<x> for x, y in enumerate(<q>[:3]) if y != <a>",
    "<x> for y, x in zip(w, <q>[::-1])",
    "<x> for y in range(3) if <variable> for x in range(y)",
    "<x> for x in (<x> for x in w)",
    "<x> for x, y in combinations((z for z in <q>[:3] if z != <a>), 2)",
    "<x> for y, x in permutations(sorted([<a>, <a>]))",
    "<x> for x, y in product(<q>[:2], range(2)) if y != <a>",
]
COMMON = {
    "operation": OPERATIONS,
    "loop": LOOPS,
    "leaf": ["<variable>", "<variable>", "<variable>", "<k>", "<k>", "(-3)", "True"],
    "compare": ["<", "<=", "==", "!=", ">", ">="],
    "k": ["0", "1", "2", "3"],
    "truth": ["at(<square>)", "at(<square>)", "(<variable> <compare> <k>)"],
    "weighted": [
        "sum(v[r][c] * at(r, c) for r, c in free)",
        "sum(abs(v[r][c]) for r, c in free if at(r, c))",
        "sum(2 if at(r, c) else v[r][c] for r, c in free)",
    ],
    "measure": ["<weighted>", "<weighted>", "<variable>", "abs(<weighted> - <k>)", "<a>"],
    "rule": [
        *("<operation>", "<operation>", "<a> <compare> <a>", "<measure> <compare> <k>"),
        *("<measure> <compare> <k>", "<measure> < <measure>", "2 * <measure> >= <k> - 3"),
        *("<measure> > <k> or <measure> < <k>", "<truth>", "not <truth>", "<truth> != <truth>"),
        *("<truth> or <truth> or <truth>", "implies(<truth>, <truth>)"),
        "at(<square>) + at(<square>) + at(<square>) <compare> 1",
        "all(implies(at(r, c), not at(r - 1, c + <k> - 2)) for r, c in free)",
        "sum(at(r + <k>, c - 1) for r, c in free) <compare> 1",
        "<named rule>",
    ],
    "named rule": ["symmetric(180)", "not symmetric(180)", "no_three_in_line()"],
    "objective": [
        *("<measure>", "<measure>", "<measure>", "<operation>", "(<weighted> // <variable>)"),
        *("(<variable>, -<variable>)", "(<truth>, <weighted>, <k> // <variable>)"),
    ],
    # Numbers at the stated limit. No part of these can pass 2**60, so none may be refused.
    "limit": ["2**60", "-(2**60)", "(2**60 - 1)", "(1 - 2**60)"],
    "half": ["2**59", "-(2**59)", "(2**59 - 1)"],
    "threshold": ["-1", "-1", "0", "1", "<limit>", "<half>"],
    "large": [
        *("<limit> * <truth>", "<limit> * <truth>", "(<half> * <truth> + <half> * <truth>)"),
        *("(<limit> if <truth> else <threshold>)", "max(<limit> * <truth>, <variable>)"),
        *("<limit> // <variable>", "<limit> % (<variable> - 2)", "<weighted> * 2**50"),
        *["(" + " + ".join(["<weight> * at(<square>)"] * 6) + ")"] * 3,
    ],
    # A strict test is often rewritten with a number one further out, for which there is no room.
    "strict test": [
        *("-1 < <limit> * <truth>", "<limit> * <truth> > -1"),
        *("1 > <limit> * <truth>", "<limit> * <truth> < 1"),
    ],
    "large rule": [
        *["<strict test>"] * 3,
        "<threshold> <compare> <large>",
        "<large> <compare> <threshold>",
        "<large> <compare> <weight>",
        "<truth> or not (<large> <compare> <large>)",
    ],
}
BY_ROWS = {
    "q": ["q"],
    "variable": ["q[<row>]"] * 5 + ["q[-1]"],
    "i": ["<variable> - <a>"],
    "leaf": ["n"],
    "measure": ["sum(v[r][q[r]] for r in range(min(n, 6)))", "sum(r * q[r] for r in range(n))"],
}
ON_A_GRID = {
    "q": ["[at(<square>), attackers(<square>), pieces()]", "[at(r, c) for r, c in free[:3]]"],
    "variable": ["at(<square>)", "at(<square>)", "attackers(<square>)", "queens", "pieces()"],
    "i": ["(at(<floor>) + <variable>) - <a>"],
    "leaf": ["rows", "columns"],
    "truth": ["attacked(<square>)"],
    "operation": ["attackers(<i>, <a>)", "attacked(<i>, <a>)"],
    "measure": [
        *("pieces()", "pieces()", "(3 - 2 * pieces())", "sum(at(0, c) for c in range(columns))"),
        "sum(attacked(r, c) for r, c in free)",
        "sum(attackers(r - 1, c + 1) for r, c in free)",
    ],
    "objective": ["pieces()"] * 3,
}
# No value here may depend on the order of the lines, or of the squares in one.
SQUARES_AND_LINES = {
    "rider": [repr(kind) for kind in RIDERS],
    "squares": [
        *("row(<row>)", "row(<k> - 1)", "column(<k>)", "column(<k> - 1)", "free", "free[::2]"),
        "[(<square>), (<square>), (<k> - 1, <k>)]",
        "[(r, c) for r, c in free if at(r - 1, c + 1) or r == c]",
        "[s for line in lines(<rider>, <square>) for s in line]",
    ],
    "truth": ["(on(<squares>) <compare> <k>)"],
    "measure": [
        *("on(<squares>)", "on(<squares>)", "attackers(<square>)"),
        "sum(on(line) == <k> for line in lines(<rider>, <square>))",
    ],
    "rule": ["all(on(line) <= 1 + <k> // 2 for line in lines(<rider>, <square>))"],
}
ON_A_SMALL_BOARD = {
    "squares": [
        "squares",
        "row(<variable> - 1)",
        "column(<variable>)",
        "{(<variable>, <k>), (<square>)}",
    ],
    "measure": [
        *("sum(on(line) > 1 for line in lines(<rider>))", "pieces() - on(<squares>)"),
        "sum(len(line) * on(line) for line in lines(<rider>, <variable> - 1, <k>))",
    ],
    "rule": [
        *["all(on(line) <= 1 + <k> // 2 for line in lines(<rider>))"] * 2,
        "any(on(line) <compare> 2 for line in lines(<rider>))",
        "all(at(r, c) or any(on(line) for line in lines(<rider>, r, c)) for r, c in squares)",
    ],
    "operation": ["on([(<a>, <a>), (<square>)])", "on(column(<a> + 0))"],
}
WITH_PIECES = {
    "variable": ["pieces(<selector>)", "attackers(<square>, <selector>)"],
    "truth": ["at(<square>, <selector>)", "attacked(<square>, <selector>)"],
    "measure": [
        "sum((r - c) * at(r, c, <selector>) for r, c in free)",
        "on(<squares>, <selector>)",
    ],
    "rule": ["all(on(line, <selector>) <= 1 for line in lines(<rider>, <square>))"],
}
WITH_ARMIES = {"variable": ["army"], "objective": ["army"] * 8}


def selectors(case):
    """Return each word that selects some of a case's pieces."""
    found = {word for group in case.sizes for word in (group, kind_of(group), colour_of(group))}
    return sorted(found - {""})


class Grammar:
    """Writes the expressions of one case, whose data has the weights `v` and the squares `free`."""

    def __init__(self, chance, case):
        self.chance = chance
        self.templates = {}
        self._add(COMMON)
        self._add(BY_ROWS if case.by_rows else ON_A_GRID)
        self._add(SQUARES_AND_LINES)
        if case.board.rows * case.board.columns <= 36:
            self._add(ON_A_SMALL_BOARD)
        if case.pieces:
            self._add(WITH_PIECES)
        if case.armies:
            self._add(WITH_ARMIES)
        if case.board.rows == case.board.columns:
            self._add({"named rule": ["symmetric(90)"]})
        scale = 2 ** chance.choice([20, 30, 31, 32, 33, 40, 50, 53, 56])
        weights = [chance.choice([1, 1, -1]) * chance.randint(scale // 4, scale) for _ in range(9)]
        self._add(
            {
                "square": [f"{r}, {c}" for r, c in case.data["free"]],
                "floor": [f"{r}, {c}" for r, c in case.board.floor[:9]],
                "row": [str(r) for r, _ in case.data["free"]],
                "selector": [repr(word) for word in selectors(case)],
                "weight": [str(weight) for weight in weights],
            }
        )
        if not case.board.floor:  # then no index can depend on the board
            self.templates["operation"] = [each for each in OPERATIONS if "<i>" not in each]

    def _add(self, templates):
        for name, choices in templates.items():
            self.templates[name] = self.templates.get(name, []) + choices

    def write(self, name, depth=1, in_loop=False):
        """Return a random part of this name, in which operations nest at most `depth` deep."""
        if name in ("a", "x"):
            return self._number(depth, in_loop or name == "x")
        if name == "operation":
            depth -= 1
        template = self.chance.choice(self.templates[name])
        return re.sub(r"<(\w[\w ]*)>", lambda part: self.write(part[1], depth, in_loop), template)

    def _number(self, depth, in_loop):
        if depth > 0 and self.chance.random() < 0.8:
            return self.write("operation", depth, in_loop)
        if in_loop and self.chance.random() < 0.4:
            return "x"
        return self.write("leaf")
