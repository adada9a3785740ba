"""A player who believes nothing: reads each Star Battle hint, and checks every claim in its words.

It shares no code with the package, and never looks at a solution.
"""

import re
from functools import cache
from itertools import product

NUMBERS = "no one two three four five six seven eight nine ten".split()  # noqa: SIM905
PARTS = {
    "UNITS": r"((?:[Rr]ow|[Cc]olumn|[Rr]egion)s? .+?)",
    "SQUARES": r"(\d+,\d+(?:(?:,| and| or) \d+,\d+)*)",
    "NUMBER": r"(\w+)",
    "ITS": r"(?:its|their)",
    "THOSE": r"th(?:at|ose) \w+",
}


def read(pattern, text):
    for name, part in PARTS.items():
        pattern = pattern.replace(name, part)
    found = re.fullmatch(pattern, text)
    return found and (found.groups() or True)


def number(word):
    return int(word) if word.isdigit() else NUMBERS.index(word)


def squares_in(text):
    return {(int(r), int(c)) for r, c in re.findall(r"(\d+),(\d+)", text)}


def touch(a, b):
    return max(abs(a[0] - b[0]), abs(a[1] - b[1])) <= 1


def ways(squares, stars):
    """To put so many stars on some squares, with none touching."""
    if not stars:
        yield ()
        return
    for first in sorted(squares):
        later = {s for s in squares if s > first and not touch(s, first)}
        yield from ((first, *rest) for rest in ways(later, stars - 1))


def has_room(squares, stars):
    return next(ways(squares, stars), None) is not None


def fit(squares, blocks):
    if not squares or not blocks:
        return not squares
    r, c = min(squares)
    return any(fit(squares - set(product((r, r + 1), (c, c + i))), blocks - 1) for i in (-1, 1))


@cache
def layouts(n, stars):
    """Every board with so many stars in each row and column, and none touching."""
    rows = [[c for _, c in way] for way in ways({(0, c) for c in range(n)}, stars)]

    def extend(board, counts):
        if len(board) == n:
            yield {(r, c) for r, row in enumerate(board) for c in row}
        elif min(counts) + (n - len(board) + 1) // 2 >= stars:
            near = {c + i for c in (board[-1] if board else ()) for i in (-1, 0, 1)}
            for row in rows:
                if near.isdisjoint(row) and all(counts[c] < stars for c in row):
                    yield from extend([*board, row], [k + (c in row) for c, k in enumerate(counts)])

    return list(extend([], [0] * n))


class Player:
    def __init__(self, n, stars, regions, placed=(), blocked=()):
        board = set(product(range(n), repeat=2))
        self.stars, self.placed = stars, set(placed)
        self.open = board - self.placed - set(blocked)
        self.units = {("region", name): set(squares) for name, squares in regions.items()}
        for (axis, kind), i in product(enumerate(("row", "column")), range(n)):
            self.units[kind, str(i)] = {s for s in board if s[axis] == i}

    def follow(self, step):
        squares, check = set(step.squares), step.rule.replace("-", "_")
        assert squares and squares <= self.open, step
        assert (step.action, squares) == getattr(self, check)(step.reason), step
        self.open -= squares
        if step.action == "place":
            self.placed |= squares

    def named(self, words):
        units = []
        for word in re.split(r",? ", words):
            if word.lower().removesuffix("s") in ("row", "column", "region"):
                kind = word.lower().removesuffix("s")
            elif word != "and":
                units.append(self.units[kind, word])
        return units

    def need(self, *units, placed=frozenset()):
        return sum(self.stars - len(unit & (self.placed | placed)) for unit in units)

    def left(self, *units):
        return self.open & set().union(*units)

    def after(self, *stars):
        """The open squares, if these stars were added."""
        full = (unit for unit in self.units.values() if not self.need(unit, placed=set(stars)))
        return {s for s in self.open.difference(*full) if not any(touch(s, t) for t in stars)}

    def needing(self, text):
        """The units that a hint starts with, and the rest of it."""
        units, count, more, rest = read(r"UNITS needs? NUMBER( more)? stars?[.,] (.*)", text)
        units = self.named(units)
        assert number(count) == self.need(*units), text
        assert bool(more) == any(unit & self.placed for unit in units), text
        return units, rest

    def last_square(self, text):
        count, unit, squares = read(
            r"There \w+ only NUMBER squares? left in UNITS, so its .* on SQUARES\.", text
        )
        (unit,) = self.named(unit)
        assert self.left(unit) == squares_in(squares)
        assert number(count) == len(self.left(unit)) == self.need(unit)
        return "place", self.left(unit)

    def queen(self, text):
        full = r"ha\w+ ITS NUMBER stars"
        touching = set()
        if found := read(rf"UNITS {full}, so ITS other squares are ruled out\.", text):
            units, count = found
        else:
            star, units, count, touches = read(
                rf"The star on SQUARES rules out (?:the rest of UNITS, which {full})?"
                r"(?:, as well as )?(the squares that touch it)?\.",
                text,
            )
            (star,) = squares_in(star) & self.placed
            touching = {s for s in self.open if touches and touch(s, star)}
        units = self.named(units) if units else []
        assert not units or (not self.need(*units) and number(count) == self.stars)
        return "block", self.left(*units) | touching

    def confined(self, text):
        inner, rest = self.needing(text)
        (outer,) = read(
            r"and all ITS open squares lie in UNITS, which needs? just as many, "
            r"so the rest of THOSE is ruled out\.",
            rest,
        )
        outer = self.named(outer)
        assert self.left(*inner) <= self.left(*outer) and self.need(*inner) == self.need(*outer)
        return "block", self.left(*outer) - self.left(*inner)

    def blocks(self, text):
        units, rest = self.needing(text)
        return self.one_in_each_block(rest, self.left(*units), self.need(*units))

    confined_group, line_pair = confined, blocks

    def one_in_each_block(self, text, squares, need):
        spot, blocks, filled, ruled_out = read(
            r"(?:It|One) (?:is|goes) on SQUARES(?:, as .* fit in NUMBER 2 x 2 [^.]*)?\."
            r"(?: (?:Either|Any of those) would (?:fill UNITS, and )?rule out SQUARES\.)?",
            text,
        )
        spot, blocks = squares_in(spot), number(blocks or "no")
        assert blocks == need - 1 and spot <= squares and fit(squares - spot, blocks), text
        if not ruled_out:
            assert len(spot) == 1
            return "place", spot
        for unit in self.named(filled) if filled else ():
            assert spot <= unit and self.need(unit) == 1, text
        assert not any(squares_in(ruled_out) & (self.after(s) | {s}) for s in spot), text
        return "block", squares_in(ruled_out)

    def band_full(self, text):
        lines, rest = self.needing(text)
        verb, shares, so = read(
            r"and (must take|can take at most) (.*?)(?:, for lack of room elsewhere)?\. "
            r"That (?:fills it|fills them|is only just enough), so (.*)",
            rest,
        )
        inside, share_of = self.left(*lines), {}
        for words in shares.split(", plus "):
            count, regions = read(r"NUMBER(?: each)? from UNITS", words)
            share_of |= {frozenset(region): number(count) for region in self.named(regions)}
        assert sum(share_of.values()) == self.need(*lines)
        for region, share in share_of.items():
            if verb == "must take":
                assert not has_room(self.left(region) - inside, self.need(region) - share + 1)
            else:
                assert share == self.need(region) or not has_room(region & inside, share + 1)
        others = inside.difference(*share_of)
        if read(r"the other regions' squares in THOSE are ruled out\.", so):
            assert verb == "must take"
            return "block", others
        assert verb == "must take" or not others
        if found := read(r"no star of UNITS is left for the squares outside THOSE\.", so):
            spent = self.named(*found)
            assert all(share_of[frozenset(region)] == self.need(region) for region in spent)
            return "block", self.left(*spent) - inside
        region, side, count, rest = read(
            r"the open squares of UNITS (in|outside) THOSE hold exactly NUMBER stars?\. (.*)", so
        )
        (region,) = self.named(region)
        squares, share = region & inside, share_of[frozenset(region)]
        if side == "outside":
            squares, share = self.left(region) - inside, self.need(region) - share
        assert number(count) == share
        return self.one_in_each_block(rest, squares, share)

    band_tight = band_full

    def fillings(self, words, count, stars):
        (unit,) = self.named(words)
        assert number(count) == self.stars
        return ways(unit & self.after(*stars), self.need(unit, placed=set(stars)))

    def would_empty(self, text):
        squares, count, unit = read(
            r"A star on SQUARES would leave no room for NUMBER stars in UNITS\.", text
        )
        assert not any(any(self.fillings(unit, count, [s])) for s in squares_in(squares)), text
        return "block", squares_in(squares)

    def chain(self, text):
        start, links, count, last = read(
            r"A star on SQUARES would force one (.*), "
            r"and that would leave no room for NUMBER stars in UNITS\.",
            text,
        )
        stars = [*squares_in(start)]
        for link in links.split(", then one "):
            star, to_fit, unit = read(r"on SQUARES \(to fit NUMBER in UNITS\)", link)
            (star,) = squares_in(star)
            assert all(star in way for way in self.fillings(unit, to_fit, stars)), text
            stars.append(star)
        assert not list(self.fillings(last, count, stars)), text
        return "block", squares_in(start)

    def search(self, text):
        """Only the solutions can show whether this one is true."""
        if found := read(r"There is no short .*, but UNITS needs a star on SQUARES: .*", text):
            action, (unit, square) = "place", found
        else:
            action = "block"
            square, unit = read(r"There is no short .* try a star on SQUARES in UNITS, .*", text)
        assert squares_in(square) <= self.left(*self.named(unit))
        return action, squares_in(square)


class LivePlayer(Player):
    """Checks a hint of the page against the board on show. It takes one star, or queens, too."""

    def __init__(self, n, stars, regions, placed, blocked, attacks):
        super().__init__(n, stars, regions, placed, blocked)
        self.attacks = attacks
        self.open = self.after(*self.placed)  # as the page's dots show

    def after(self, *stars):
        return {s for s in super().after(*stars) if not any(self.attacks(s, t) for t in stars)}

    def check(self, text, action, squares):
        """Returns the rule that the words use."""
        text = self.as_if_of_stars(text)
        rule = next(rule for words, rule in RULE_OF_WORDS.items() if words in text)
        assert squares and squares <= self.open, text
        assert (action, squares) == getattr(self, rule)(text), text
        return rule

    def as_if_of_stars(self, text):
        if self.stars > 1:
            return text
        if found := read(r"All the open squares of UNITS lie in UNITS, (so .*)", text):
            inner, outer, so = found
            assert all(self.need(unit) for unit in self.named(inner) + self.named(outer)), text
            needs = f"{inner} need {len(self.named(inner))} stars"
            return (
                f"{needs}, and all their open squares lie in {outer}, which need just as many, {so}"
            )
        text = text.replace("no square for", "no room for one stars in")
        return text.replace("queen", "star").replace("the last square in", "to fit one in")


RULE_OF_WORDS = {
    "no short argument": "search",
    " left in ": "last_square",
    "just as many": "confined",
    " take ": "band_full",
    "would force": "chain",
    "would leave": "would_empty",
    " need": "blocks",
}
