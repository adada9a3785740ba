"""The settings of the `dp` engine."""

from cp_queens.engines.settings import Settings
from cp_queens.errors import InputError, one_of, quoted

DEFAULT_MEGABYTES = 2000
_UNITS = {"memory": "megabytes", "head_start": "states"}


def check_settings(settings: Settings) -> Settings:
    """Return the settings in their standard spelling. Each is a whole number."""
    checked = {}
    for given, value in settings.items():
        key = one_of(given, _UNITS, "setting")
        if not (value.isascii() and value.isdigit() and len(value) <= 15):
            raise InputError(f"{key} is a whole number of {_UNITS[key]}, not {quoted(value)}")
        checked[key] = value
    return checked
