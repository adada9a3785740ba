"""A user's own Python: a Constraint class or a plain predicate."""

import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cp_queens.errors import InputError
from cp_queens.problems.rules import Constraint, Rule

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar

Predicate = Callable[[Sequence[Any]], object]

_PACKAGE = str(Path(__file__).parent.parent)


@dataclass(frozen=True, eq=False)
class UserRule(Rule):
    """Wraps a user's code, so that its errors name the user's own file and line."""

    code: Constraint | Predicate
    # Users should not have to write thread-safe code.
    _one_at_a_time: AbstractContextManager[object] = field(
        default_factory=threading.RLock, init=False, repr=False
    )

    def __reduce__(self) -> tuple[object, ...]:
        return UserRule, (self.code,)

    @property
    def has_post(self) -> bool:
        """Whether the code is a Constraint that overrides `post`."""
        if not isinstance(self.code, Constraint):
            return False
        return getattr(self.code.post, "__func__", None) is not Constraint.post

    def holds(self, columns: Sequence[Any]) -> bool:
        test = self.code.holds if isinstance(self.code, Constraint) else self.code
        try:
            with self._one_at_a_time:
                return bool(test(columns))
        except (Exception, SystemExit) as error:
            raise _failure(error, str(self), _file_of(test)) from error

    def post(self, model: "CpModel", queens: "Sequence[IntVar]") -> None:
        assert isinstance(self.code, Constraint)
        with users_code(f"{self}.post", _file_of(self.code.post)):
            self.code.post(model, list(queens))
        if model.has_objective():
            raise InputError(
                f"{self}.post sets an objective, which would hide solutions; use optimize instead"
            )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UserRule) and other.code is self.code

    def __hash__(self) -> int:
        return id(self.code)

    def __str__(self) -> str:
        kind: type[object] = type(self.code)
        if isinstance(self.code, Constraint):
            named = kind.__str__ is not object.__str__ or kind.__repr__ is not object.__repr__
            return str(self.code) if named else kind.__name__
        name = getattr(self.code, "__name__", kind.__name__)
        if name == "<lambda>" and (code := getattr(self.code, "__code__", None)):
            return f"lambda at {Path(code.co_filename).name}:{code.co_firstlineno}"
        return name


@contextmanager
def users_code(what: str, file: str | None) -> Iterator[None]:
    """Report an exception with the user's file and line instead of a traceback."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise _failure(error, what, file) from error


def _file_of(function: object) -> str | None:
    return getattr(getattr(function, "__code__", None), "co_filename", None)


def _failure(error: BaseException, what: str, file: str | None) -> InputError:
    """Return an error that says what a user's code raised, and where."""
    if isinstance(error, SyntaxError) and error.filename:
        place = f"{error.filename}, line {error.lineno}: "
        detail = error.msg
    else:
        place = _place_of(error, file)
        detail = str(error)
    return InputError(f"{place}{what} raised {type(error).__name__}: {detail}")


def _place_of(error: BaseException, file: str | None) -> str:
    """Return the last line of the user's own that an error passed through, ready for a message."""
    frames = traceback.extract_tb(error.__traceback__)
    if file is None:
        own = [frame for frame in frames[1:] if _PACKAGE not in frame.filename]
    else:
        own = [frame for frame in frames if frame.filename == file]
    if own:
        return f"{own[-1].filename}, line {own[-1].lineno}: "
    return f"{file}: " if file else ""
