"""The settings of the CP-SAT engines: four of our own, and the fields of SatParameters."""

import math
import re
from typing import Any

from ortools.sat.sat_parameters_pb2 import SatParameters

from cp_queens.engines.cpsat.formulations import FORMULATIONS
from cp_queens.engines.settings import Settings
from cp_queens.errors import InputError, one_of, quoted, suggestion

_TRUTHS = ("false", "true")
_OWN = {
    "model": tuple(FORMULATIONS),
    "variable": ("first", "smallest", "middle", "random"),
    "value": ("first", "middle", "random"),
    "log": _TRUTHS,
}
_FIELDS = SatParameters.DESCRIPTOR.fields_by_name

# These keys keep the sorted order with any value, and the next ones only with the value given.
# Any other setting may have a say in the branching, and so in the order of the boards.
_KEEPING_ORDER = {
    "model",
    "log",
    "log_search_progress",
    "random_seed",
    "linearization_level",
    "cp_model_probing_level",
    "symmetry_level",
    "use_sat_inprocessing",
}
_AS_IN_SORTED_ORDER = {
    "variable": "first",
    "value": "first",
    "num_workers": "1",
    "search_branching": "FIXED_SEARCH",
    "cp_model_presolve": "false",
}


def check(settings: Settings) -> Settings:
    """Return the settings in their standard spelling, or raise InputError."""
    checked = {key: _standard_value(key, text) for key, text in settings.items()}
    as_parameters(checked)  # which refuses a value of the wrong type
    return checked


def keep_order(settings: Settings) -> bool:
    """Return whether a search with these settings is sure to meet the boards in sorted order."""
    return all(
        key in _KEEPING_ORDER or _AS_IN_SORTED_ORDER.get(key) == value
        for key, value in settings.items()
    )


def as_parameters(settings: Settings) -> Any:
    """Return those of some checked settings that are CP-SAT's own, as a SatParameters message."""
    parameters = SatParameters()
    for key, text in settings.items():
        if key in _OWN:
            continue
        field = _FIELDS[key]
        try:
            values = [_parse(field, word) for word in _words(key, text)]
            value: Any = values if _is_a_list(key) else values[0]
            parameters.MergeFrom(SatParameters(**{key: value}))
        except ValueError:
            raise InputError(f"{key} takes {_type_in_words(field)}, not {quoted(text)}") from None
    return parameters


def _standard_value(key: str, text: str) -> str:
    """Check a key, and return its value in the standard spelling if that is one of a few words."""
    what = f"value of {key}"
    if key == "value" and text.lower() == "least-constraining":
        raise InputError(
            "CP-SAT cannot try the least constraining value first; "
            f"use csp, or choose from {', '.join(_OWN[key])}"
        )
    if key in _OWN:
        return one_of(text, _OWN[key], what)
    if key not in _FIELDS:
        raise InputError(
            f"unknown setting {quoted(key)}{suggestion(key, [*_OWN, *_FIELDS]) or '.'} "
            f"Choose from {', '.join(_OWN)}, or the fields of CP-SAT's SatParameters."
        )
    field = _FIELDS[key]
    if field.message_type:
        raise InputError(f"{key} holds whole sets of parameters, which a setting cannot spell")
    if field.enum_type:
        names = [name.lower() for name in field.enum_type.values_by_name]
        return "+".join(one_of(word, names, what).upper() for word in _words(key, text))
    if field.type == field.TYPE_BOOL:
        return one_of(text, _TRUTHS, what)
    return text


def _is_a_list(key: str) -> bool:
    return hasattr(getattr(SatParameters(), key), "append")


def _words(key: str, text: str) -> list[str]:
    """Split a value into its items. `--engines` takes the commas, so a plus joins them too."""
    return re.split(r"[+,]", text) if _is_a_list(key) else [text]


def _parse(field: Any, word: str) -> Any:
    """Return a word as the type of a protobuf field, or raise ValueError."""
    match field.type:
        case field.TYPE_BOOL:
            return word == "true"
        case field.TYPE_INT32 | field.TYPE_INT64:
            return int(word)
        case field.TYPE_DOUBLE:
            if math.isnan(float(word)):
                raise ValueError(word)
            return float(word)
    return word


def _type_in_words(field: Any) -> str:
    match field.type:
        case field.TYPE_INT32:
            return "a whole number of 32 bits"
        case field.TYPE_INT64:
            return "a whole number of 64 bits"
        case field.TYPE_DOUBLE:
            return "a number"
    return "text"
