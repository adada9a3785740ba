"""Lets compiled code call the propagators in a tuple, although each is of another type."""

from typing import Any

from numba import types
from numba.extending import overload, overload_method

from cp_queens.engines.native.jit.compiling import INLINED_OPTIONS

ALL = -1


def run_propagators(propagators: tuple[Any, ...], chosen: int, node: Any, argument: Any) -> bool:
    """Run in order those whose bit is set in `chosen`. Return False as soon as one fails."""
    for place, propagator in enumerate(propagators):
        if chosen >> place & 1 and not propagator.propagate(node, argument):
            return False
    return True


@overload(run_propagators, strict=False, jit_options=INLINED_OPTIONS)  # type: ignore[untyped-decorator]
def _compiled_form(propagators: Any, chosen: Any, node: Any, argument: Any) -> Any:
    """Numba cannot loop over such a tuple, so recursion on its type writes the calls out."""

    def run_last(propagators: Any, chosen: int, node: Any, argument: Any) -> bool:
        return not chosen & 1 or propagators[0].propagate(node, argument)

    def run_first_and_rest(propagators: Any, chosen: int, node: Any, argument: Any) -> bool:
        if chosen & 1 and not propagators[0].propagate(node, argument):
            return False
        return run_propagators(propagators[1:], chosen >> 1, node, argument)

    return run_last if len(propagators) == 1 else run_first_and_rest


@overload_method(types.BaseNamedTuple, "propagate", strict=False, jit_options=INLINED_OPTIONS)  # type: ignore[untyped-decorator]
def _compiled_method(propagator: Any, node: Any, argument: Any) -> Any:
    """Compile the `propagate` method of a NamedTuple's own class."""
    return propagator.instance_class.propagate
