"""Gathers many problems for `compare`: from sizes, problems, files, and the files of folders."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cp_queens.errors import InputError
from cp_queens.formats.load import levels_in, problem_file
from cp_queens.formats.reading import Reading, Request, problem_of
from cp_queens.problems.problem import AnyProblem, as_problem
from cp_queens.search.comparing.benchmark import Case

MAX_SIZES = 1000
_LICENCE_OR_README = re.compile(r"(?i)(readme|licen[cs]e|copying|notice)(?![a-z])")
_PROBLEM_SUFFIXES = {".toml", ".param", ".dzn", ".json", ".lp", ".txt"}


class Skipped(NamedTuple):
    file: str
    reason: str


def _levels(path: str) -> Mapping[str, Callable[[], AnyProblem]]:
    """Return a function that reads each problem of a file, by its name."""
    levels = levels_in(problem_file(path), Request())
    return {name: partial(_problem_of, read) for name, read in levels.items()}


def _problem_of(read: Callable[[], Reading]) -> AnyProblem:
    return problem_of(read())


@dataclass
class Suite:
    """The problems of one comparison. One that cannot be read is a Case that holds its error."""

    levels: Callable[[str], Mapping[str, Callable[[], AnyProblem]]] = _levels
    cases: list[Case] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    has_folder: bool = False

    @classmethod
    def of(cls, given: Any) -> "Suite":
        """Gather a size, a problem or a path; several of these; or problems by their names."""
        if isinstance(given, Suite):
            return given
        suite = cls()
        if isinstance(given, Mapping):
            suite.cases += (Case(str(name), as_problem(each)) for name, each in given.items())
            return suite
        for item in _flattened(given):
            if isinstance(item, str | os.PathLike):
                suite.add_path(os.fsdecode(item))
            else:
                problem = as_problem(item)
                name = problem.n or f"{problem.layout.rows}x{problem.layout.columns}"
                suite.cases.append(Case(str(name), problem))
        return suite

    @property
    def is_batch(self) -> bool:
        """Whether the results are a table of problems, and not those of one."""
        return len(self.cases) > 1 or self.has_folder

    def distinctly_named(self) -> Iterator[Case]:
        """Yield the cases, with a number after each name that has come before."""
        times: Counter[str] = Counter()
        for case in self.cases:
            times[case.name] += 1
            is_first = times[case.name] == 1
            yield case if is_first else case._replace(name=f"{case.name} #{times[case.name]}")

    def add_size(self, size: str, read: Callable[[str], AnyProblem]) -> None:
        self.cases.append(_case(size, partial(read, size), is_file=False))

    def add_path(self, path: str) -> None:
        if path != "-" and os.path.isdir(path):
            self._add_folder(path)
        else:
            self._add_files({path: self._cases(path)})

    def _add_files(self, cases: Mapping[str, list[Case]]) -> None:
        self.files += cases
        self.cases += (case for each in cases.values() for case in each)

    def _cases(self, path: str) -> list[Case]:
        try:
            levels = self.levels(path)
        except InputError as error:
            return [Case(path, error, is_file=True)]
        if path == "-" and len(levels) == 1:
            return [_case(path, read) for read in levels.values()]
        return [_case(name, read) for name, read in levels.items()]

    def _add_folder(self, folder: str) -> None:
        """Add the problems of a folder.

        A file that cannot be read is an error if it is named like a problem, or like a neighbour
        that is one. Otherwise it is something else, such as a table of answers, and is skipped.
        """
        self.has_folder = True
        try:
            paths = self._files_in(folder)
        except OSError as error:
            unread = InputError(f"cannot read {folder}: {error}")
            self.cases.append(Case(folder, unread, is_file=True))
            return
        cases = {path: self._cases(path) for path in paths}
        suffixes = set(_PROBLEM_SUFFIXES)
        for path in paths:
            if any(not isinstance(case.problem, InputError) for case in cases[path]):
                suffixes.add(_suffix(path))
        for path in paths:
            if _suffix(path) not in suffixes:
                self.skipped.append(Skipped(path, "it does not read as a problem"))
                del cases[path]
        if not cases:
            empty = InputError(f"{folder}: no problem file is in it")
            cases[folder] = [Case(folder, empty, is_file=True)]
        self._add_files(cases)

    def _files_in(self, folder: str) -> list[str]:
        """Return the paths in a folder that may be problems, and list the others as skipped."""
        names = [name for name in os.listdir(folder) if not name.startswith(".")]
        paths = []
        for name in sorted(names, key=_natural_order):
            path = os.path.join(folder, name)
            if os.path.exists(path) and not os.path.isfile(path):
                self.skipped.append(Skipped(path, "it is not a file"))
            elif _LICENCE_OR_README.match(name):
                self.skipped.append(Skipped(path, "by its name, it is a licence or a readme"))
            else:
                paths.append(path)
        return paths


def _case(name: str, read: Callable[[], AnyProblem], *, is_file: bool = True) -> Case:
    try:
        return Case(name, read(), is_file)
    except InputError as error:
        return Case(name, error, is_file)


def _flattened(given: Any) -> Iterator[Any]:
    if isinstance(given, range) and given[MAX_SIZES:]:
        raise InputError(f"a range can have at most {MAX_SIZES:,} sizes")
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        for item in given:
            yield from _flattened(item)
    else:
        yield given


def _suffix(path: str) -> str:
    return Path(path).suffix.lower()


def _natural_order(name: str) -> tuple[str, str]:
    """Return a key by which level9 comes before level10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name), name
