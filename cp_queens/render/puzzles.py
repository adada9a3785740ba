"""Hints in words and pictures, and sheets and books of new puzzles."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from cp_queens.errors import one_line, plural
from cp_queens.observer import Observer
from cp_queens.problems.board import Square
from cp_queens.puzzles.making import Made
from cp_queens.render import sheets
from cp_queens.render.play.page import play_page
from cp_queens.render.scene import Marks, Panel, Scene
from cp_queens.render.terminal import Screen, drawn
from cp_queens.search.run.run import Status
from cp_queens.tasks.hint import Hint
from cp_queens.tasks.walkthrough import blank_puzzle, walkthrough
from cp_queens.tasks.words import partial

_PARTIAL = "The result is partial: more were asked for."


def hint_text(hint: Hint, screen: Screen) -> str:
    """Return the steps, then the player's board with the mistakes or the only step marked."""
    lines = []
    is_numbered = len(hint.steps) > 1
    width = len(f"{len(hint.steps)}. ") if is_numbered else 0
    for number, step in enumerate(hint.steps, 1):
        label = f"{number}. " if is_numbered else ""
        lines.append(label.rjust(width) + step.reason)
        options = " ".join(f"--{step.action} {row},{column}" for row, column in step.squares)
        lines.append(f"{' ' * width}Add {options}")
    lines += _ending(hint)
    scene = Scene.of(hint.problem)
    ringed = hint.steps[0].squares if len(hint.steps) == 1 else hint.mistakes
    board = drawn(Panel(scene, scene.placed, marks=Marks(ringed=ringed)), screen)
    return "\n".join([*map(one_line, lines), *board]).rstrip() + "\n"


def hint_picture(hint: Hint) -> str:
    """Draw a board for each step, or else one with the mistakes."""
    scene = Scene.of(hint.problem)
    panels = list(islice(_step_panels(hint, scene), sheets.capacity(hint.problem)))
    notes = [hint.steps[0].reason] if len(hint.steps) == 1 else []
    left_out = len(hint.steps) - len(panels)
    if left_out:
        notes.append(f"There is no room for the last {plural(left_out, 'step')}.")
    if len(panels) > 1 and hint.status == "complete" and not left_out:
        # The notes are repeated on every page, where "The puzzle is solved" would be untrue.
        last = panels[-1]
        panels[-1] = last._replace(caption=" ".join([last.caption, *_ending(hint)]))
    else:
        notes += _ending(hint)
    if panels:
        notes.append("Rings mark what a step decides, and hatching what it rests on.")
    else:
        panels = [Panel(scene, scene.placed, marks=Marks(names=True, ringed=hint.mistakes))]
    return sheets.sheet(panels, [*notes, *sheets.legend(panels[-1].scene)], roomy=True)


def _step_panels(hint: Hint, scene: Scene) -> Iterator[Panel]:
    """Yield the board as it is after each step."""
    queens: list[Square] = list(scene.placed)
    for number, step in enumerate(hint.steps, 1):
        if step.action == "place":
            queens = [*queens, *step.squares]
        else:
            scene = replace(scene, blocked={*scene.blocked, *step.squares})
        caption = f"{number}. {step.reason}" if len(hint.steps) > 1 else ""
        marks = Marks(names=True, ringed=step.squares, hatched=step.evidence)
        yield Panel(scene, queens, caption, marks)


def _ending(hint: Hint) -> list[str]:
    """Return the sentence on where the steps leave the player, if there is one."""
    if hint.status != "complete":
        return [partial(hint.status, "the search for the next step did not finish.")]
    return [hint.message] if hint.message else []


def puzzle_sheet(made: Sequence[Made], status: Status, observer: Observer) -> str | None:
    """Draw blank puzzles, each under its seed. Return None if they do not fit in one picture."""
    first = made[0].problem
    if len(made) > sheets.capacity(first):
        return None
    scenes = [Scene.of(each.problem) for each in made]
    panels = []
    for each, scene in zip(made, scenes, strict=True):
        caption = _label(each)
        if not each.confirmed_by:  # so it need not have a solution
            caveat = blank_puzzle(each.problem, observer, f"Seed {each.seed}").caveat
            caption += f": {caveat}" if caveat else ""
        panels.append(Panel(scene, scene.placed, caption))
    notes = [*sheets.statement(first), *sheets.legend(*scenes)]
    if status != "complete":
        notes.append(_PARTIAL)
    return sheets.sheet(panels, notes, roomy=True)


def puzzle_book(made: Sequence[Made], status: Status, observer: Observer) -> str:
    """Return a page on which all of the puzzles are played."""
    puzzles = [walkthrough(each.problem, observer, f"Seed {each.seed}") for each in made]
    return play_page(puzzles, [*map(_label, made)], "" if status == "complete" else _PARTIAL)


def _label(made: Made) -> str:
    if made.difficulty:
        return f"Seed {made.seed}, {made.difficulty}"
    return f"Seed {made.seed}"
