"""How the function of a command is shown to Typer: its options, its help and its examples."""

import inspect
import textwrap
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import is_dataclass
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperOption

from cp_queens.cli.console import say
from cp_queens.cli.options import OUTPUT, SECTIONS
from cp_queens.cli.rule_options import setup_from, setup_parameters
from cp_queens.errors import quoted
from cp_queens.formats.board_setup import Setup

_OPTION_WIDTH = 21  # of the help's first column
_TO_HAVE_SEVERAL = {
    "--minimize": "to weigh several aims, write a sum or a tuple",
    "--maximize": "to weigh several aims, write a sum or a tuple",
    "--by": "to count by several things, write a tuple",
    "--engines": "for several, join them with commas",
    "--seeds": "for several, join them with commas",
    "--engine": "to run several, use compare --engines",
}


class Command(TyperCommand):
    """A command whose help has sections and examples, and which notes an option given twice."""

    examples: tuple[str, ...] = ()
    refused: Collection[str] = ()

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Parse the arguments, and note an option given twice, of which Typer would silently keep
        the last.
        """
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        rest = super().parse_args(ctx, args)
        for option, times in Counter(given).items():
            if times > 1 and isinstance(option, TyperOption) and self._takes_one_value(option):
                flag = option.opts[-1]
                value = values[str(option.name)]
                last = value[-1] if option.multiple else value
                advice = _TO_HAVE_SEVERAL.get(flag, "give it once")
                say(f"Only the last {flag} counts, which is {quoted(last)}; {advice}.")
        return rest

    def _takes_one_value(self, option: TyperOption) -> bool:
        if option.name == "input_format":
            return self.name != "check"  # which has one for the boards and one for the problem
        return not option.multiple and not option.is_flag

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Write the arguments, the options section by section, and the examples."""
        arguments = []
        options: dict[str, list[tuple[str, str]]] = {section: [] for section in SECTIONS}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, TyperArgument):
                arguments.append((str(parameter.metavar), str(parameter.help)))
            elif isinstance(parameter, TyperOption) and parameter.name not in self.refused:
                flags = ", ".join(sorted(parameter.opts, key=len))
                usage = f"{flags} {parameter.metavar or ''}"
                options[parameter.rich_help_panel or OUTPUT].append((usage, str(parameter.help)))
        _write_section(formatter, "Arguments", arguments)
        for section, rows in options.items():
            _write_section(formatter, section, rows)
        with formatter.section("Examples"):
            for example in self.examples:
                formatter.write(f"  {example}\n")  # whole, so that it can be pasted


def _write_section(formatter: Any, title: str, rows: list[tuple[str, str]]) -> None:
    """Write options beside their help. Typer would break a name such as no-touch in two."""
    if not rows:
        return
    with formatter.section(title):
        for usage, help in rows:
            first_column = f"  {usage.ljust(_OPTION_WIDTH)}  "
            row = textwrap.fill(
                help,
                formatter.width,
                initial_indent=first_column,
                subsequent_indent=" " * len(first_column),
                break_on_hyphens=False,
                break_long_words=False,
            )
            formatter.write(f"{row}\n")


def add_command(
    app: typer.Typer, name: str, function: Callable[..., int], refused: Collection[str]
) -> None:
    """Make a function a command. Its docstring is the help, and ends with "Examples:".

    `refused` names the shared options that state a problem which this command cannot take. The
    help leaves them out. They are still read, so that the command can say what to use instead.
    """
    summary, _, examples = str(inspect.getdoc(function)).partition("Examples:")
    summary = " ".join(summary.split())
    lines = tuple(line.strip() for line in examples.strip().splitlines())
    command = type(name, (Command,), {"examples": lines, "refused": refused})
    first_sentence = summary.partition(". ")[0].removesuffix(".") + "."
    app.command(name, cls=command, help=summary, short_help=first_sentence)(_flattened(function))


def _flattened(function: Callable[..., int]) -> Callable[..., int]:
    """Wrap a function that takes groups of options in one that takes each option by itself.

    A group is a parameter whose type is a dataclass. Typer knows nothing of those.
    """

    def flat(**values: Any) -> int:
        return int(_call(function, values))

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in _parameters(function)]
    flat.__annotations__ = {each.name: each.annotation for each in parameters}
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return flat


def _parameters(function: Any) -> Iterator[inspect.Parameter]:
    """Yield the parameters of a function or a group, with those of each group in its place."""
    for parameter in inspect.signature(function).parameters.values():
        if parameter.annotation is Setup:
            yield from setup_parameters()
        elif is_dataclass(parameter.annotation):
            yield from _parameters(parameter.annotation)
        else:
            yield parameter


def _call(function: Any, values: Mapping[str, Any]) -> Any:
    """Call a function or make a group, from the values of all the options."""
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.annotation is Setup:
            arguments[name] = setup_from(values)
        elif is_dataclass(parameter.annotation):
            arguments[name] = _call(parameter.annotation, values)
        else:
            arguments[name] = values[name]
    return function(**arguments)
