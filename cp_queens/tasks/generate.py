"""`generate`: new puzzles and random instances."""

from collections import Counter
from dataclasses import dataclass, field

from cp_queens.display import Displayable
from cp_queens.errors import IncompleteError, plural, whole_number
from cp_queens.observer import Observer
from cp_queens.problems.problem import AnyProblem
from cp_queens.puzzles.deductions import DIFFICULTIES
from cp_queens.puzzles.making import Made
from cp_queens.puzzles.recipe import Recipe, recipe_for
from cp_queens.search.chance.runs import seed_or_fresh
from cp_queens.search.run.run import CatchStop, Run, Stats, Status
from cp_queens.tasks import words

_AFTER_GIVING_UP = {
    "regions": "try another size, difficulty or variant",
    "blocked": "block fewer squares",
    "completion": "place fewer queens",
}


@dataclass(frozen=True)
class Generated(Displayable):
    """The result of `generate`.

    `problems[i]` is what the seed `seed + i` makes. There are fewer than were `wanted` unless the
    status is "complete".
    """

    status: Status
    seed: int
    stats: Stats
    recipe: Recipe = field(repr=False)
    made: list[Made] = field(repr=False)
    wanted: int = field(repr=False)

    @property
    def problems(self) -> list[AnyProblem]:
        return [each.problem for each in self.made]

    @property
    def difficulties(self) -> list[str | None]:
        """The difficulty of each problem; None for one that is no puzzle of regions."""
        return [each.difficulty for each in self.made]

    @property
    def problem(self) -> AnyProblem:
        """The first problem. Raises IncompleteError if none was made."""
        if not self.made:
            raise IncompleteError(f"no problem was made ({self.status})")
        return self.made[0].problem

    def summary_lines(self) -> list[str]:
        """Return the sentences that say what was made, and how hard it is."""
        lines = self._ending()
        if self.made and self.recipe.kind == "regions":
            lines.append(self._grades())
        repeats = len(self.made) - len(set(self.problems))
        if repeats:
            lines.append(f"By chance, {repeats:,} of them came out the same as an earlier one.")
        return lines

    def _ending(self) -> list[str]:
        noun = "puzzle" if self.recipe.kind == "regions" else "instance"
        seeds = f"seed {self.seed}"
        if len(self.made) > 1:
            seeds = f"seeds {self.seed} to {self.made[-1].seed}"
        time = words.duration(self.stats.seconds)
        finding = f"{plural(len(self.made), noun)} from {seeds}, in {time}"
        if self.status == "complete":
            return [f"Made {finding}."]
        if self.status != "gave_up":
            return [f"{words.partial(self.status, finding)}."]
        lines = [
            f"Gave up on seed {self.seed + len(self.made)}: no attempt succeeded, and it may be "
            f"impossible; {_AFTER_GIVING_UP[self.recipe.kind]}."
        ]
        if self.made:
            lines.append(f"The result is partial: of {self.wanted:,}, only {finding}.")
        return lines

    def _grades(self) -> str:
        first = self.made[0]
        confirmed = f"has one solution, confirmed by {' and '.join(first.confirmed_by)}."
        if len(self.made) == 1:
            return f"It is {first.difficulty}, and {confirmed}"
        grades = Counter(self.difficulties)
        counts = [f"{grades[grade]} {grade}" for grade in DIFFICULTIES if grade in grades]
        return f"{', '.join(counts)}; each {confirmed}"


def generate(
    kind: str,
    n: int,
    *,
    difficulty: str | None = None,
    stars: int | None = None,
    blocked: int | None = None,
    placed: int | None = None,
    variant: str | None = None,
    seed: int | None = None,
    count: int = 1,
    time_limit: float | None = None,
    observer: Observer | None = None,
) -> Generated:
    """Make a puzzle with one solution, or a random instance.

    Args:
        kind: "regions", "blocked" or "completion".
        n: The size of the board.
        difficulty: For "regions": "easy", "medium" or "hard"; by default, whichever comes.
        stars: For "regions": Star Battle, with so many in each row, column and region.
        blocked: For "blocked": how many squares to block.
        placed: For "completion": how many queens to place.
        variant: What counts as an attack; "no-touch" for regions, and otherwise "classic".
        seed: The same one gives the same problem. By default, a fresh one.
        count: How many to make, from this seed and those after it.
        time_limit: Seconds for all of them.
        observer: Hears of progress.

    Returns:
        The `problem`, or all the `problems` with their `difficulties`; `seed`, `status` and
        `stats`. The status is "gave_up" if a fixed number of attempts made nothing.

    >>> from cp_queens import count
    >>> count(generate("regions", 7, difficulty="medium", seed=1).problem).value
    1
    """
    recipe = recipe_for(
        kind, n, variant, difficulty=difficulty, stars=stars, blocked=blocked, placed=placed
    )
    count = whole_number(count, "the count", least=1)
    seed = seed_or_fresh(seed)
    run = Run(time_limit, observer, "generating")
    made: list[Made] = []
    with CatchStop() as ending:
        for index in range(count):
            run.found = index
            run.done = index / count
            made.append(recipe.make(seed + index, run))
    return Generated(ending.status, seed, run.stats(), recipe, made, count)
