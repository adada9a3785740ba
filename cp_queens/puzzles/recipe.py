"""What `generate` is asked to make, checked before any work."""

from dataclasses import dataclass

from cp_queens.errors import InputError, one_of, quoted, whole_number
from cp_queens.problems.problem import Problem
from cp_queens.puzzles import making
from cp_queens.puzzles.deductions import DIFFICULTIES
from cp_queens.puzzles.making import Made
from cp_queens.search.run.run import Run

MAX_SIZES = {"regions": 14, "blocked": 1000, "completion": 10_000}

_OWN_OPTION = {"regions": "difficulty", "blocked": "blocked", "completion": "placed"}
_SMALLEST = {None: 4, "easy": 4, "medium": 4, "hard": 5}  # no regions at n = 4 need a chain
_LARGEST_HARD = {1: 14, 2: 12, 3: 13}  # by the number of stars; beyond, hardly any attempt is hard


@dataclass(frozen=True)
class Recipe:
    """A kind of problem and its options: everything but the seed."""

    kind: str
    bare: Problem  # the size and the variant
    difficulty: str | None = None
    squares: int = 0  # to block, or to put queens on
    stars: int = 1

    def make(self, seed: int, run: Run) -> Made:
        if self.kind == "regions":
            return making.regions(self.bare, self.stars, self.difficulty, seed, run)
        if self.kind == "blocked":
            return making.blocked(self.bare, self.squares, seed, run)
        return making.completion(self.bare, self.squares, seed, run)

    @property
    def options(self) -> dict[str, object]:
        """The options that differ from the defaults, by name."""
        options: dict[str, object] = {}
        if self.stars > 1:
            options["stars"] = self.stars
        if self.kind != "regions":
            options[_OWN_OPTION[self.kind]] = self.squares
        elif self.difficulty is not None:
            options["difficulty"] = self.difficulty
        if self.bare.variant != _usual_variant(self.kind):
            options["variant"] = self.bare.variant
        return options

    @property
    def name(self) -> str:
        """A name for a file, such as regions-10-2stars-hard."""
        words = [self.kind, str(self.bare.n)]
        for option, value in self.options.items():
            words.append(f"{value}stars" if option == "stars" else str(value))
        return "-".join(words)


def recipe_for(kind: str, n: int, variant: str | None, **options: object) -> Recipe:
    """Check a request, and return its recipe.

    The `options` are difficulty, stars, blocked and placed, each None unless it was given.
    """
    kind = one_of(kind, MAX_SIZES, "kind of problem")
    bare = Problem(n, variant=_usual_variant(kind) if variant is None else variant)
    n = bare.n
    if n > MAX_SIZES[kind]:
        raise InputError(f"generate {kind} makes boards up to n = {MAX_SIZES[kind]:,}, not {n:,}")
    own = _OWN_OPTION[kind]
    for other, option in (*_OWN_OPTION.items(), ("regions", "stars")):
        if other != kind and options[option] is not None:
            raise InputError(f"--{option} is for generate {other}; generate {kind} takes --{own}")
    if kind == "regions":
        stars = _checked_stars(options["stars"], bare)
        return Recipe(kind, bare, _checked_difficulty(options[own], n, stars), stars=stars)
    return Recipe(kind, bare, squares=_checked_squares(options[own], kind, n))


def _checked_squares(number: object, kind: str, n: int) -> int:
    """Return how many squares to block, or how many queens to place."""
    if kind == "blocked":
        what = "blocked squares"
        most = n * n - n
        why = ", to leave a free square in each row and column"
    else:
        what = "placed queens"
        most = n
        why = ""
    if number is None:
        raise InputError(f"generate {kind} needs --{_OWN_OPTION[kind]}, the number of {what}")
    squares = whole_number(number, f"the number of {what}", least=0)
    if squares > most:
        raise InputError(
            f"a board of {n:,} takes at most {most:,} {what}{why}, not {quoted(squares)}"
        )
    return squares


def _usual_variant(kind: str) -> str:
    return "no-touch" if kind == "regions" else "classic"


def _checked_stars(number: object, bare: Problem) -> int:
    if number is None:
        return 1
    stars = whole_number(number, "the number of stars", least=1)
    if bare.variant != "no-touch":
        raise InputError(f"stars and the {bare.variant} variant have no clear meaning together")
    # Two rows side by side need 4k - 1 columns, and with so few, every other column stays empty.
    if stars > 1 and bare.n < 4 * stars:
        most = MAX_SIZES["regions"]
        beyond = f", and generate regions makes boards up to n = {most}" if most < 4 * stars else ""
        raise InputError(
            f"a board of {bare.n} has no room for {quoted(stars)} stars in each row and column: "
            f"they need n = {quoted(4 * stars)} or more{beyond}"
        )
    return stars


def _checked_difficulty(word: object, n: int, stars: int) -> str | None:
    difficulty = None if word is None else one_of(word, DIFFICULTIES, "difficulty")
    if n < _SMALLEST[difficulty]:
        puzzle = f"{difficulty} puzzles" if difficulty else "puzzles"
        raise InputError(
            f"a board of {n} is too small: {puzzle} start at n = {_SMALLEST[difficulty]}"
        )
    if difficulty == "hard" and n > _LARGEST_HARD[stars]:
        raise InputError(
            f"hard puzzles with {stars} stars are made up to n = {_LARGEST_HARD[stars]}, not {n}; "
            "ask for another size or difficulty"
        )
    return difficulty
