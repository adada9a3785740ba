"""The program: its commands, its errors and its exit."""

import os
import re
import signal
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from typer.core import TyperArgument

from cp_queens.cli.command import Command, add_command
from cp_queens.cli.console import say
from cp_queens.cli.output import ClosedPipe
from cp_queens.cli.runner import BAD_INPUT, DISAGREEMENT, INTERRUPTED, UNEXPECTED
from cp_queens.errors import DisagreementError, InputError, shorten
from cp_queens.threads import left_behind
from cp_queens.version import __version__

# No markup, or help would lose the brackets of q[r].
app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

COMMANDS = (
    "solve",
    "count",
    "sample",
    "estimate",
    "compare",
    "trace",
    "optimize",
    "explain",
    "check",
    "prove",
    "heatmap",
    "export",
    "generate",
    "hint",
    "compile",
)

for _name in COMMANDS:
    _module = import_module(f"cp_queens.cli.commands.{_name}")
    add_command(app, _name, getattr(_module, f"{_name}_command"), getattr(_module, "REFUSED", ()))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"cpqueens {__version__}")
        raise typer.Exit


@app.callback(
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="\b\nExamples:\n  cpqueens solve 8\n  cpqueens count 16\n  cpqueens compare 4..10\n"
    '  cpqueens solve 8 --place d5 -c "q[0] < q[7]"',
)
def _program(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Model, solve, count and cross-check N-Queens problems."""


PROGRAM = typer.main.get_command(app)


def run_command(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit code. Every error becomes a message."""
    try:
        # Not app(), which turns any EOFError into a Ctrl-C, and a closed pipe into exit code 1.
        with PROGRAM.make_context("cpqueens", list(arguments) or ["--help"]) as context:
            return int(PROGRAM.invoke(context) or 0)
    except typer.Exit as done:
        return done.exit_code
    except typer.TyperException as error:
        return _fail(_usage_message(error, arguments), BAD_INPUT)
    except (InputError, OSError) as error:
        return _fail(str(error), BAD_INPUT)
    except MemoryError:
        return _fail("out of memory", BAD_INPUT)
    except DisagreementError as error:
        return _fail(str(error), DISAGREEMENT)
    except KeyboardInterrupt:
        return INTERRUPTED
    except ClosedPipe:
        return 0
    except SystemExit as signalled:  # from `_unwind`; `main` then waits for no thread
        return int(signalled.code or 0)
    except BaseException as error:
        return _fail(_unexpected_message(error), UNEXPECTED)


def _unexpected_message(error: BaseException) -> str:
    """Describe a fault of our own in one line, or with its whole trace in Python's dev mode."""
    message = f"unexpected error: {type(error).__name__}: {shorten(str(error), 300)}"
    if sys.flags.dev_mode:
        return "".join([message, "\n", *traceback.format_exception(error)])
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"{message} ({Path(place.filename).name}, line {place.lineno}); "
        "PYTHONDEVMODE=1 shows the whole trace"
    )


def _usage_message(error: typer.TyperException, arguments: Sequence[str]) -> str:
    """Return Typer's complaint about a command line, with advice for the usual slips.

    Typer has no public class for each of these errors, so some are told by their first words.
    """
    message = error.format_message()
    if re.match(r"No such option\W+-\d", message):
        negative = next(argument for argument in arguments if re.match(r"-\d", argument))
        return f"the board size must be at least 1, not {negative}"
    starts_with_a_problem = re.match(r"\d|.*\.", arguments[0])
    if message.startswith("No such command") and starts_with_a_problem:
        return f"a command comes first, as in: cpqueens solve {shorten(arguments[0])}"
    names_squares = any(flag in arguments for flag in ("--place", "--block", "--wall"))
    if message.startswith("Got unexpected extra") and names_squares:
        return f"{message}; each square has an option of its own, as in --block 0,1 --block 2,3"
    if isinstance(error, typer.BadParameter) and isinstance(error.param, TyperArgument):
        command = error.ctx.command if error.ctx else None
        if isinstance(command, Command):
            wanted = " ".join(str(each.metavar) for each in command.params if each.required)
            return f"{message} {command.name} takes {wanted}, as in: {command.examples[0]}"
    return f"{message} (see --help)"


def _fail(message: str, code: int) -> int:
    say(f"cpqueens: {message}")
    return code


def _unwind(number: int, _: object) -> NoReturn:
    """Leave by an exception, so that a checkpoint is saved and no half-written file stays."""
    signal.signal(number, signal.SIG_IGN)  # a terminal that closes can send two
    sys.exit(128 + number)


def main() -> NoReturn:
    """Run the command line of this process, and exit."""
    for name in ("SIGTERM", "SIGHUP", "SIGXCPU", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup must still work
            signal.signal(number, _unwind)
    code = run_command(sys.argv[1:])
    try:
        for stream in (sys.stdout, sys.stderr):
            if stream:
                stream.flush()
    except OSError:  # Python would try again at exit, and complain
        os._exit(code)
    if left_behind():  # a step that cannot be interrupted is not worth waiting for
        os._exit(code)
    sys.exit(code)
