"""The `generate` command."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

import typer

from cp_queens.cli.console import ConsoleObserver, say
from cp_queens.cli.options import OUTPUT, TimeLimitOption, format_option, option
from cp_queens.cli.output import destination, names_a_file_type, pick_format
from cp_queens.cli.runner import EXIT_CODES
from cp_queens.errors import IncompleteError, InputError, whole_number
from cp_queens.formats.own.problem_writer import write_grid, write_toml
from cp_queens.problems.pieces import VARIANTS
from cp_queens.puzzles.making import Made
from cp_queens.puzzles.recipe import Recipe, recipe_for
from cp_queens.render import sheets
from cp_queens.render.puzzles import puzzle_book, puzzle_sheet
from cp_queens.search.run.run import Stats, Status
from cp_queens.tasks.generate import Generated, generate
from cp_queens.tasks.walkthrough import as_playable

_EXTENSIONS = {"toml": ".toml", "grid": ".txt", "svg": ".svg", "html": ".html"}
_FORMATS = tuple(_EXTENSIONS)


def generate_command(
    kind: Annotated[str, typer.Argument(metavar="KIND", help="regions, blocked or completion.")],
    n: Annotated[int, typer.Argument(metavar="N", help="The size of the board.")],
    difficulty: Annotated[
        str | None, option(metavar="LEVEL", help="For regions: easy, medium or hard.")
    ] = None,
    stars: Annotated[
        int | None, option(metavar="K", help="For regions: Star Battle, with K in each.")
    ] = None,
    blocked: Annotated[int | None, option(metavar="M", help="For blocked: M squares.")] = None,
    placed: Annotated[int | None, option(metavar="M", help="For completion: M queens.")] = None,
    variant: Annotated[str | None, option(metavar="NAME", help=f"{', '.join(VARIANTS)}.")] = None,
    seed: Annotated[
        int | None, option(metavar="N", help="The same seed gives the same file.")
    ] = None,
    count: Annotated[
        int | None, option(metavar="K", help="Make K, for a folder, an SVG sheet or an HTML book.")
    ] = None,
    time_limit: TimeLimitOption = None,
    format: Annotated[str | None, format_option(_FORMATS)] = None,
    output: Annotated[
        str | None,
        option(
            "-o",
            "--output",
            metavar="PATH",
            help="A file, or with --count, a folder.",
            section=OUTPUT,
        ),
    ] = None,
) -> int:
    """Make a puzzle with one solution, or a random instance.

    Examples:
        cpqueens generate regions 8
        cpqueens generate regions 9 --difficulty hard -o puzzle.toml
        cpqueens generate regions 10 --stars 2
        cpqueens generate regions 8 --count 6 -o sheet.svg
        cpqueens generate regions 8 --count 12 -o book.html
        cpqueens generate blocked 20 --blocked 280 --count 50 -o instances
        cpqueens generate completion 30 --placed 20 --seed 1
    """
    folder = None if count is None else _folder(output)
    format = pick_format(format, None if folder else output, _FORMATS)
    recipe = recipe_for(
        kind, n, variant, difficulty=difficulty, stars=stars, blocked=blocked, placed=placed
    )
    wanted = 1 if count is None else whole_number(count, "the count", least=1)
    if format == "grid" and "variant" in recipe.options:
        raise InputError("a grid has no place for the variant; use --format toml")
    if format == "html":
        as_playable(recipe.bare)
    if not folder and wanted > 1 and format not in ("svg", "html"):
        raise InputError(f"--count {wanted} makes a file for each problem: give -o a folder")
    make = partial(
        generate,
        kind,
        n,
        difficulty=difficulty,
        stars=stars,
        blocked=blocked,
        placed=placed,
        variant=variant,
        seed=seed,
        count=wanted,
        time_limit=time_limit,
    )
    started = time.perf_counter()  # the result's own time leaves out the writing, which can be long
    if folder:
        result = _into_folder(make, folder, format)
    else:
        _need_room(recipe, wanted)
        result = _into_file(make, output, format)
    stats = Stats(result.stats, seconds=time.perf_counter() - started)
    say("\n".join(replace(result, stats=stats).summary_lines()))
    return EXIT_CODES[result.status]


def _folder(output: str | None) -> Path | None:
    """Return the folder that `-o` names beside `--count`, or None if it names a file.

    Any name is a folder's unless it ends as that of a file does.
    """
    if not output or output == "-":
        return None
    path = Path(output)
    if path.is_dir() or output.endswith(("/", os.sep)):
        return path
    if path.suffix.lower() in (*_EXTENSIONS.values(), ".htm"):
        return None
    if names_a_file_type(output):
        raise InputError(
            f"generate cannot write a {path.suffix} file; for one sheet to print, use "
            f"-o {path.with_suffix('.svg')}, for a book, -o {path.with_suffix('.html')}, "
            "and for a folder, end its name with a slash"
        )
    if path.suffix[1:].isalpha():
        say(f"{output} is taken as a folder's name; for one sheet, end it with .svg.")
    return path


def _need_room(recipe: Recipe, wanted: int) -> None:
    """Raise InputError if one sheet or book cannot hold so many problems."""
    n = recipe.bare.n
    marks = n
    if recipe.kind == "regions":
        marks += n * n
    elif recipe.kind == "blocked":
        marks += recipe.squares
    room = sheets.room_for(marks)
    if wanted > room:
        raise InputError(f"one sheet or book has room for {room} of these; give -o a folder")


def _into_file(make: Callable[..., Generated], path: str | None, format: str) -> Generated:
    """Make the problems, and write them all to one file or to standard output."""
    with suppress(IncompleteError), destination(path) as out:
        with out.observer.searching() as observer:
            result = make(observer=observer)
        if not result.made:
            raise IncompleteError  # so that an older file stays as it was
        out.write(_content(result.made, result.recipe, format, result.status))
    return result


def _into_folder(make: Callable[..., Generated], folder: Path, format: str) -> Generated:
    """Make the problems, and write each to a file that is named after its seed."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()  # a bad path must cost no work
    except OSError as error:
        why = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write into the folder {folder}: {why}") from error
    with ConsoleObserver().searching() as observer:
        result = make(observer=observer)
    recipe = result.recipe
    for each in result.made:
        name = f"{recipe.name}-seed{each.seed:03}{_EXTENSIONS[format]}"
        with destination(str(folder / name)) as out:
            out.write(_content([each], recipe, format))
    return result


def _content(made: list[Made], recipe: Recipe, format: str, status: Status = "complete") -> str:
    """Return the text of one file. Only a sheet or a book holds more than one problem."""
    if format in ("svg", "html"):
        # The observer is a new one, since Ctrl-C may have ended the making.
        with ConsoleObserver().searching() as observer:
            if format == "svg":
                return puzzle_sheet(made, status, observer) or ""
            return puzzle_book(made, status, observer)
    if format == "grid":
        title = f"{recipe.stars} stars in each row, column and region\n" if recipe.stars > 1 else ""
        return title + write_grid(made[0].problem)
    options = "".join(f" --{name} {value}" for name, value in recipe.options.items())
    command = f"cpqueens generate {recipe.kind} {recipe.bare.n}{options} --seed {made[0].seed}"
    return f"# {command}\n{write_toml(made[0].problem)}"
