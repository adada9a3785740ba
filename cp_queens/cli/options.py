"""The options that several commands share, and the sections of the help in which they stand."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from cp_queens.cli.console import say
from cp_queens.engines import catalog
from cp_queens.threads import MAX_JOBS

TASK = "The task"
BOARD = "The board"
PIECES = "Pieces"
CONSTRAINTS = "Constraints"
FILES = "Reading a file"
SEARCH = "Search"
OUTPUT = "Output"
SECTIONS = (TASK, BOARD, PIECES, CONSTRAINTS, FILES, SEARCH, OUTPUT)


def option(
    *names: str, metavar: str | None = None, help: str, section: str = TASK, **more: Any
) -> Any:
    """Declare an option to Typer, and the section of the help that lists it."""
    return typer.Option(
        *names, metavar=metavar, help=help, rich_help_panel=section, show_default=False, **more
    )


def format_option(choices: Iterable[str]) -> Any:
    """Declare `--format`, with the formats of one command."""
    return option("--format", metavar="NAME", help=f"{', '.join(choices)}.", section=OUTPUT)


def _note_too_many(jobs: int | None) -> int | None:
    if jobs is not None and jobs > MAX_JOBS:
        say(f"--jobs has no effect beyond {MAX_JOBS}, which is the most threads that are used.")
    return jobs


ProblemArgument = Annotated[
    str,
    typer.Argument(
        metavar="PROBLEM",
        help="A size such as 8 or 6x8, a file, a screenshot, or - for standard input.",
    ),
]
OutputOption = Annotated[
    str | None,
    option(
        "-o",
        "--output",
        metavar="FILE",
        help="Write here. The extension picks the format.",
        section=OUTPUT,
    ),
]
TimeLimitOption = Annotated[
    float | None,
    option(metavar="SECONDS", help="Stop then, and keep what was found.", section=SEARCH),
]
JobsOption = Annotated[
    int | None,
    option(
        metavar="N",
        help="Threads; one for each core by default.",
        section=SEARCH,
        callback=_note_too_many,
    ),
]
UniqueOption = Annotated[
    bool, option("--unique", help="One board for each class of rotations and reflections.")
]
SeedOption = Annotated[
    int | None, option(metavar="N", help="Varies an engine's random choices.", section=SEARCH)
]
CrossCheckOption = Annotated[
    bool, option("--cross-check", help="Confirm the answer with a second engine.", section=SEARCH)
]
MinimizeOption = Annotated[str | None, option(metavar="EXPR", help="Make this expression small.")]
MaximizeOption = Annotated[str | None, option(metavar="EXPR", help="Make this expression large.")]


@dataclass
class SearchOptions:
    """The options of a command that runs one engine."""

    engine: Annotated[
        str,
        option(
            metavar="NAME",
            help=f"auto, {', '.join(catalog.ENGINES)}. Settings follow as :KEY=VALUE. "
            "See docs/engines.md.",
            section=SEARCH,
        ),
    ] = "auto"
    time_limit: TimeLimitOption = None
    jobs: JobsOption = None
