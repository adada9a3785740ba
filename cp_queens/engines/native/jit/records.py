"""Arrays of records, whose fields both compiled code and Python read as attributes."""

from collections.abc import Iterable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

Record = TypeVar("Record")
Records: TypeAlias = Sequence


def records(kind: type[Record], rows: int | Iterable[tuple[float, ...]]) -> Records[Record]:
    """Return an array with the fields that `kind` annotates: so many zeros, or these rows."""
    dtype = _dtype(cast(type, kind))
    array = np.zeros(rows, dtype) if isinstance(rows, int) else np.array(list(rows), dtype)
    return cast(Records[Record], array)


@cache
def _dtype(kind: type) -> np.dtype[Any]:
    """Return a dtype whose items have a property for each field. Python reads those far sooner
    than the attributes of a `numpy.record`."""
    fields = kind.__annotations__
    item = type(kind.__name__, (np.void,), {name: _field(name) for name in fields})
    return np.dtype((item, np.dtype(list(fields.items()), align=True)))


def _field(name: str) -> property:
    def assign(record: Any, value: float) -> None:
        record[name] = value

    return property(itemgetter(name), assign)
