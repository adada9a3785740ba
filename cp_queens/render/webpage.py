"""A page that works offline: a folder's page.html and page.css, scripts and data in one file."""

import json
from collections.abc import Iterable
from importlib.resources import files
from string import Template


def joined(folder: str, scripts: Iterable[str], data: object, **markup: str) -> str:
    """Return the page of a folder beside this file, with its `scripts` and its `data` as JSON.

    The `markup` fills the other placeholders of page.html as it is, so the caller escapes it.
    """

    def read(name: str) -> str:
        return files(__package__).joinpath(folder, name).read_text(encoding="utf-8")

    return Template(read("page.html")).substitute(
        markup,
        style=read("page.css"),
        # Without a "<", a user's text cannot end the script that holds it.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script="\n".join(map(read, scripts)),
    )
