"""The page to play on: the files beside this one and some walkthroughs, joined into one file."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import product
from typing import NamedTuple

from cp_queens.errors import plural, printable, shorten
from cp_queens.problems.board import Square
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.pieces import COLUMN, KING, ROW, VARIANTS, Piece
from cp_queens.problems.problem import AnyProblem
from cp_queens.problems.rules import Region
from cp_queens.problems.wording import rules_of_play, said_of_two
from cp_queens.puzzles.bitboard import PlayState, Unit, members, squares_of
from cp_queens.puzzles.coaching import puzzle_of
from cp_queens.puzzles.deductions import Deduction
from cp_queens.render import sheets, svg
from cp_queens.render.scene import Marks, Panel, Scene
from cp_queens.render.webpage import joined
from cp_queens.tasks.walkthrough import Walkthrough

_SCRIPTS = (
    "../trace/elements.js",
    "rules.js",
    "game.js",
    "sentences.js",
    "steps.js",
    "hints.js",
    "board.js",
    "player.js",
)


class _Paper(NamedTuple):
    """How many boards fit on a sheet of A4 or Letter."""

    up_to_size: int
    across: int
    down: int


_PUZZLES_ON_PAPER = (_Paper(9, 2, 3), _Paper(16, 2, 2), _Paper(128, 1, 1))
_ANSWERS_ON_PAPER = (_Paper(16, 3, 4), _Paper(32, 2, 2), _Paper(128, 1, 1))


class _Rules(NamedTuple):
    """What all the puzzles of a page have in common."""

    n: int
    stars: int  # in each row, column and region
    noun: str
    attacks: dict[str, list[Square]]  # the steps of each ride or leap, by its name


def play_page(puzzles: Sequence[Walkthrough], labels: Sequence[str] = ("",), note: str = "") -> str:
    """Return the page for puzzles of one size and variant. The `note` follows their rules."""
    problem = puzzles[0].problem
    scenes = [Scene.of(each.problem) for each in puzzles]
    n = problem.layout.rows
    stars = problem.stars if isinstance(problem, GridProblem) else None
    piece = KING if stars else VARIANTS[problem.variant]
    rules = _Rules(n, stars or 1, scenes[0].piece, _attacks(piece, n))
    title = f"{'Star Battle' if stars else 'Queens'}, {n} × {n}"
    sentences = [rules_of_play(problem), *sheets.legend(*scenes), note]
    if _hidden_regions(problem, scenes[0]):
        sentences.append("A square also belongs to any region that is named at its foot.")
    words = svg.escaped(" ".join(filter(None, sentences)))

    blanks = []
    answers = []
    stored = []
    for number, (each, scene, label) in enumerate(zip(puzzles, scenes, labels, strict=True), 1):
        facts = svg.escaped(" · ".join(filter(None, [label, _caveat(each)])))
        caption = f"<b>{number if len(puzzles) > 1 else ''}</b><span>{facts}</span>"
        answer = each.solutions[0] if each.solutions else scene.placed
        blanks.append(_figure(each.problem, scene, scene.placed, caption))
        answers.append(_figure(each.problem, scene, answer, caption))
        stored.append(_stored_puzzle(each, scene, rules))
    attacks = {said_of_two(name): steps for name, steps in rules.attacks.items()}
    return joined(
        "play",
        _SCRIPTS,
        rules._asdict() | {"attacks": attacks, "puzzles": stored},
        title=title,
        rules=words,
        noun=rules.noun,
        piece=svg.STAR if stars else svg.QUEEN,
        puzzles="\n".join(_sheets(blanks, f"<h2>{title}</h2><p>{words}</p>", n, _PUZZLES_ON_PAPER)),
        answers="\n".join(_sheets(answers, "<h2>Answers</h2>", n, _ANSWERS_ON_PAPER)),
    )


def _caveat(puzzle: Walkthrough) -> str:
    """Return what a player must know unless the puzzle has exactly one solution."""
    count = len(puzzle.solutions)
    if count == 0:
        return "no solution" if puzzle.has_all else "perhaps no solution"
    if not puzzle.has_all:
        return f"at least {plural(count, 'solution')}"
    return "" if count == 1 else plural(count, "solution")


def _attacks(piece: Piece, n: int) -> dict[str, list[Square]]:
    """Return every step, in rows and columns, by which a piece attacks off its row and column."""
    ways = [(r.name, Piece("ride", rides=[r])) for r in piece.rides if r not in (ROW, COLUMN)]
    ways += [(leap.name, Piece("leap", leaps=[leap])) for leap in piece.leaps]
    attacks: dict[str, list[Square]] = {}
    apart = range(1 - n, n)
    for (name, way), step in product(ways, product(apart, apart)):
        if step != (0, 0) and way.attacks((0, 0), step, n):
            attacks.setdefault(name, []).append(step)
    return attacks


def _stored_puzzle(puzzle: Walkthrough, scene: Scene, rules: _Rules) -> dict[str, object]:
    """Return what the scripts get of one puzzle. They number the squares row by row."""

    def numbered(squares: Iterable[Square]) -> list[int]:
        return sorted(row * rules.n + column for row, column in squares)

    regions = _regions(puzzle.problem)
    stated: dict[str, object] = {
        "regions": [(printable(region.name), numbered(region.members)) for region in regions],
        "placed": numbered(scene.placed),
        "blocked": numbered(scene.blocked),
    }
    board = puzzle_of(puzzle.problem)
    units = [*board.grid.rows, *board.grid.columns, *board.regions]  # as in rules.js
    number_of = {unit: number for number, unit in enumerate(units)}
    return stated | {
        "key": _storage_key(rules, stated),
        "solutions": [numbered(solution) for solution in puzzle.solutions],
        "hasAll": puzzle.has_all,
        "steps": [_stored_step(step, state, number_of) for step, state in puzzle.steps],
    }


def _storage_key(rules: _Rules, stated: dict[str, object]) -> str:
    """Return the key of a puzzle's progress in a browser. If it changes, players lose theirs."""
    shared = {"n": rules.n, "need": rules.stars, "noun": rules.noun, "attacks": rules.attacks}
    return sha256(repr((shared, stated)).encode()).hexdigest()[:20]


def _stored_step(
    step: Deduction, state: PlayState, number_of: dict[Unit, int]
) -> dict[str, object]:
    """Return what a step is about. steps.js takes the counts from the player's own board."""
    stored: dict[str, object] = {
        "rule": step.rule,
        "action": step.action,
        "squares": list(members(step.squares)),
        "spot": list(members(step.spot)),
        "queens": list(step.queens),
        "units": [number_of[unit] for unit in step.units],
        "within": [number_of[unit] for unit in step.within],
        "filled": [number_of[unit] for unit in step.filled],
    }
    if step.rule in ("band-full", "band-tight"):
        placed = state.queens & squares_of(step.within)
        stored["totals"] = [
            share + (region.squares & placed).bit_count()
            for region, share in zip(step.units, step.needs, strict=True)
        ]
    return stored


def _regions(problem: AnyProblem) -> list[Region]:
    return [rule for rule in problem.constraints if isinstance(rule, Region)]


def _hidden_regions(problem: AnyProblem, scene: Scene) -> dict[Square, list[str]]:
    """Return, for each square in several regions, those that do not give it its colour."""
    hidden: dict[Square, list[str]] = {}
    for number, region in enumerate(_regions(problem)):
        for square in region.members:
            if scene.region_of[square] != number:
                hidden.setdefault(square, []).append(region.name)
    return hidden


def _figure(problem: AnyProblem, scene: Scene, queens: Iterable[Square], caption: str) -> str:
    """Return a board with its caption, for paper. The scripts copy the blank one to the screen."""
    n = scene.size
    board = svg.board(Panel(scene, queens, marks=Marks(names=True)), most_squares=n)
    hidden_names = "".join(
        svg.text(100 * c + 94, 100 * r + 94, shorten(" ".join(names), 8), 24, anchor="end")
        for (r, c), names in _hidden_regions(problem, scene).items()
    )
    return (
        f'<figure><figcaption>{caption}</figcaption><svg viewBox="0 0 {n} {n}">'
        f'{board}<g transform="scale(.01)">{hidden_names}</g></svg></figure>'
    )


def _sheets(figures: list[str], heading: str, n: int, papers: Iterable[_Paper]) -> Iterator[str]:
    """Yield the sheets of paper that the figures fill, each under the heading."""
    paper = min(each for each in papers if n <= each.up_to_size)
    if len(figures) == 1:
        paper = _Paper(n, 1, 1)
    on_each = paper.across * paper.down
    for first in range(0, len(figures), on_each):
        yield (
            f'<section class="sheet">{heading}<div style="--across:{paper.across};'
            f'--down:{paper.down}">{"".join(figures[first : first + on_each])}</div></section>'
        )
