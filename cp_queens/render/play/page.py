"""The page to play on: the files beside this one and some walkthroughs, joined into one file."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import product

from cp_queens.errors import plural, printable, shorten
from cp_queens.problems.board import Square
from cp_queens.problems.grid import GridProblem
from cp_queens.problems.pieces import COLUMN, KING, ROW, VARIANTS, Piece
from cp_queens.problems.wording import rules_of_play
from cp_queens.puzzles.coaching import HintStep
from cp_queens.render import sheets, svg
from cp_queens.render.scene import Marks, Panel, Scene
from cp_queens.render.webpage import joined
from cp_queens.tasks.walkthrough import Walkthrough, stated_regions

_SCRIPTS = ("../trace/elements.js", "game.js", "hints.js", "board.js", "player.js")
# Up to a size of board: how many stand side by side on paper, and how many fit A4 and Letter.
_PUZZLES_ON_PAPER = ((9, 2, 6), (16, 2, 4), (128, 1, 1))
_ANSWERS_ON_PAPER = ((16, 3, 12), (32, 2, 4), (128, 1, 1))


def play_page(puzzles: Sequence[Walkthrough], labels: Sequence[str] = ("",), note: str = "") -> str:
    """The puzzles have the same size and rules. The `note` follows the rules."""
    problem = puzzles[0].problem
    scenes = [Scene.of(each.problem) for each in puzzles]
    n, stars = problem.layout.rows, problem.stars if isinstance(problem, GridProblem) else None
    shared = {
        "n": n,
        "need": stars or 1,
        "noun": scenes[0].piece,
        "attacks": _attacks(KING if stars else VARIANTS[problem.variant], n),
    }
    title = f"{'Star Battle' if stars else 'Queens'}, {n} × {n}"
    rules = [rules_of_play(problem), *sheets.legend(*scenes), note]
    if _hidden_regions(puzzles[0], scenes[0]):
        rules.append("A square also belongs to any region that is named at its foot.")
    said = svg.escaped(" ".join(filter(None, rules)))
    blanks, answers = [], []
    for number, (each, scene, label) in enumerate(zip(puzzles, scenes, labels, strict=True), 1):
        facts = svg.escaped(" · ".join(filter(None, [label, _caveat(each)])))
        caption = f"<b>{number if puzzles[1:] else ''}</b><span>{facts}</span>"
        blanks.append(_figure(each, scene, scene.placed, caption))
        answers.append(_figure(each, scene, next(iter(each.solutions), scene.placed), caption))
    return joined(
        "play",
        _SCRIPTS,
        shared
        | {
            "puzzles": [
                _data(each, scene, shared) for each, scene in zip(puzzles, scenes, strict=True)
            ]
        },
        title=title,
        rules=said,
        noun=scenes[0].piece,
        piece=svg.STAR if stars else svg.QUEEN,
        puzzles="\n".join(_sheets(blanks, f"<h2>{title}</h2><p>{said}</p>", n, _PUZZLES_ON_PAPER)),
        answers="\n".join(_sheets(answers, "<h2>Answers</h2>", n, _ANSWERS_ON_PAPER)),
    )


def _caveat(puzzle: Walkthrough) -> str:
    count = len(puzzle.solutions)
    if not puzzle.has_all:
        return f"at least {plural(count, 'solution')}" if count else "perhaps no solution"
    return "" if count == 1 else plural(count, "solution") if count else "no solution"


def _attacks(piece: Piece, n: int) -> dict[str, list[Square]]:
    """By what is said of a clash, the rows and columns between its two squares."""
    ways = [(r.name, Piece("ride", rides=[r])) for r in piece.rides if r not in (ROW, COLUMN)]
    ways += [(leap.name, Piece("leap", leaps=[leap])) for leap in piece.leaps]
    attacks: dict[str, list[Square]] = {}
    apart = range(1 - n, n)
    for (name, way), step in product(ways, product(apart, apart)):
        if step != (0, 0) and way.attacks((0, 0), step, n):
            attacks.setdefault(name, []).append(step)
    return attacks


def _data(puzzle: Walkthrough, scene: Scene, rules: object) -> dict[str, object]:
    def numbered(squares: Iterable[Square]) -> list[int]:
        return sorted(row * scene.columns + column for row, column in squares)

    def stored(step: HintStep) -> dict[str, object]:
        squares = {"squares": numbered(step.squares), "evidence": numbered(step.evidence)}
        return {"action": step.action, "reason": printable(step.reason), **squares}

    regions = stated_regions(puzzle.problem)
    stated = {
        "regions": [(printable(region.name), numbered(region.members)) for region in regions],
        "placed": numbered(scene.placed),
        "blocked": numbered(scene.blocked),
    }
    return {
        **stated,
        "key": sha256(repr((rules, stated)).encode()).hexdigest()[:20],  # of the saved progress
        "solutions": [numbered(solution) for solution in puzzle.solutions],
        "hasAll": puzzle.has_all,
        "steps": [stored(step) for step in puzzle.steps],
        "finishes": [stored(step) for step in puzzle.finishes],
    }


def _hidden_regions(puzzle: Walkthrough, scene: Scene) -> dict[Square, list[str]]:
    """Where regions overlap, only one of them gives a square its colour."""
    hidden: dict[Square, list[str]] = {}
    regions = stated_regions(puzzle.problem)
    for number, region in enumerate(regions):
        for square in region.members:
            if scene.region_of[square] != number:
                hidden.setdefault(square, []).append(region.name)
    return hidden


def _figure(puzzle: Walkthrough, scene: Scene, queens: Iterable[Square], caption: str) -> str:
    n = scene.size
    board = svg.board(Panel(scene, queens, marks=Marks(names=True)), most_squares=n)
    feet = "".join(
        svg.text(100 * c + 94, 100 * r + 94, shorten(" ".join(names), 8), 24, anchor="end")
        for (r, c), names in _hidden_regions(puzzle, scene).items()
    )
    return (
        f'<figure><figcaption>{caption}</figcaption><svg viewBox="0 0 {n} {n}">'
        f'{board}<g transform="scale(.01)">{feet}</g></svg></figure>'
    )


def _sheets(
    figures: list[str], heading: str, n: int, layouts: Iterable[tuple[int, int, int]]
) -> Iterator[str]:
    across, each = next(layout for largest, *layout in layouts if n <= largest)
    across, each = (across, each) if figures[1:] else (1, 1)
    for first in range(0, len(figures), each):
        yield (
            f'<section class="sheet">{heading}<div style="--across:{across};'
            f'--down:{each // across}">{"".join(figures[first : first + each])}</div></section>'
        )
