"""Integers of any size as text.

Python refuses to write one of more than 4,300 digits, unless a switch is set for the whole
process. A count can be longer, and that switch is the user's, so these go through Decimal.
"""

import json
from dataclasses import fields
from decimal import Decimal
from typing import Any


def digits(number: int) -> str:
    """Return a number as `str` does."""
    return str(Decimal(int(number)))


def with_commas(number: int) -> str:
    """Return a number with a comma after each third digit, as in 14,200."""
    return f"{Decimal(int(number)):,}"


def json_text(value: Any) -> str:
    """Return a value as `json.dumps` does."""
    try:
        return json.dumps(value)
    except ValueError:  # it holds a number that is too long
        if isinstance(value, int):
            return digits(value)
        if isinstance(value, dict):
            pairs = (f"{json.dumps(key)}: {json_text(item)}" for key, item in value.items())
            return "{" + ", ".join(pairs) + "}"
        return "[" + ", ".join(map(json_text, value)) + "]"


def dataclass_repr(instance: Any) -> str:
    """Return the usual `repr` of a dataclass whose fields hold numbers, or nested lists of them."""
    names = [field.name for field in fields(instance) if field.repr]
    pairs = (f"{name}={_repr(getattr(instance, name))}" for name in names)
    return f"{type(instance).__name__}({', '.join(pairs)})"


def _repr(value: Any) -> str:
    try:
        return repr(value)
    except ValueError:
        return json_text(value)  # which writes numbers and lists as Python does
