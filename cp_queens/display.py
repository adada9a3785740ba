"""The one import that points against the layers, so that problems and results can draw themselves.

A notebook asks an object for its own picture, and the code that draws it needs the object's class.
That code is imported at the first picture, so a program that draws nothing never loads it.
"""

from typing import Literal, TypeAlias

Form: TypeAlias = Literal["svg", "html", "picture", "page", "text"]
"""A notebook shows "svg" and "html". A "picture" and a "page" are whole files."""


def shown_as(thing: object, form: Form) -> str | None:
    """Draw a problem or a result. Returns None if it has no such form, or is too large for it."""
    from cp_queens.render.displays import forms_of

    draw = forms_of(thing).get(form)
    return None if draw is None else draw(thing)


class Displayable:
    """A mixin for what shows itself in a notebook. `render/displays.py` lists the forms."""

    __slots__ = ()

    def _repr_svg_(self) -> str | None:
        return shown_as(self, "svg")

    def _repr_html_(self) -> str | None:
        return shown_as(self, "html")
