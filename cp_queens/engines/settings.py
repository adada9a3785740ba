"""The settings that may follow an engine's name, as NAME:KEY=VALUE:KEY=VALUE."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

from cp_queens.errors import InputError, one_of, quoted

Settings: TypeAlias = Mapping[str, str]
SettingsCheck: TypeAlias = Callable[[Settings], Settings]
"""Returns the settings in their standard spelling, or raises InputError."""


def parse_settings(words: Iterable[str]) -> Settings:
    """Return the settings that some words of the form KEY=VALUE state."""
    settings: dict[str, str] = {}
    for word in words:
        key, _, value = (part.strip() for part in word.partition("="))
        if not key or not value:
            raise InputError(f"a setting is written KEY=VALUE, not {quoted(word)}")
        if key.lower() in settings:
            raise InputError(f"the setting {quoted(key)} is given twice")
        settings[key.lower()] = value
    return settings


def no_settings(settings: Settings) -> Settings:
    """Refuse any setting, for an engine that has none."""
    if settings:
        raise InputError("it has no settings")
    return settings


def choices(values_of: Mapping[str, Sequence[str]]) -> SettingsCheck:
    """Return the check for settings that each take one of a few words."""

    def check(settings: Settings) -> Settings:
        return {
            one_of(key, values_of, "setting"): one_of(value, values_of[key], f"value of {key}")
            for key, value in settings.items()
        }

    return check
