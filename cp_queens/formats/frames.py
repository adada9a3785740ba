"""Takes away what is drawn around the squares of a diagram: its rules, and its labels."""

import re
from itertools import pairwise

from cp_queens.formats.cells import POSITION, TextLine

# Such as +---+---+, ======, Markdown's |---|---|, box-drawing characters, or --- --- ---.
_RULE = re.compile(
    r"\s*([-+= ]*\+[-+= ]*|={3,}|\|( ?:?-{3,}:? ?\|)+|[─-╿ ]{3,}"
    r"|-{2,}+( -{2,}+)+|_{2,}+( _{2,}+)+)\s*"
)
# A row's number stands before its squares, and perhaps after them too.
_LABELLED_ROW = re.compile(
    r"\s*(?P<label>[0-9]{1,3})[ \t|│:]+(?P<squares>[^0-9]*?)[ \t|│]*(?:(?P=label)\s*)?"
)
_LABELLED_RULED_ROW = re.compile(
    r"\s*(?P<label>[0-9]{1,3}) *(?P<squares>\|(?: *[^\s\d|]? *\|){3,})\s*(?:(?P=label)\s*)?"
)


def without_frames(lines: list[TextLine], marks: frozenset[str] = POSITION) -> list[TextLine]:
    """Return the lines without rules and labels. `marks` are what a square may hold."""
    top_edges = {
        line.number
        for line, below in pairwise(lines)
        if below.text[0] == "|" and not line.text.strip("_- ")
    }
    kept = []
    for line in lines:
        is_rule = len(line.text) < 1000 and _RULE.fullmatch(line.text)
        if is_rule or line.number in top_edges:
            continue
        if not line.text.isascii():
            line = line._replace(text=re.sub("[│┃║]", "|", line.text))
        kept.append(line)
    return _without_labels(kept, marks)


def _without_labels(lines: list[TextLine], marks: frozenset[str]) -> list[TextLine]:
    """Remove the numbers of the rows, if they count up or down, and the labels of the columns."""
    rows = {}
    for index, line in enumerate(lines):
        if len(line.text) < 500:
            match = _LABELLED_RULED_ROW.fullmatch(line.text) or _LABELLED_ROW.fullmatch(line.text)
            if match and match["squares"] and set(match["squares"]) - set(" \t|") <= marks:
                rows[index] = match
    steps = {int(b["label"]) - int(a["label"]) for a, b in pairwise(rows.values())}
    if len(rows) < 3 or steps.isdisjoint((1, -1)):
        return lines
    kept = []
    for index, line in enumerate(lines):
        is_beside_a_row = index - 1 in rows or index + 1 in rows
        if index in rows:
            kept.append(line._replace(text=rows[index]["squares"]))
        elif not (is_beside_a_row and are_column_labels(line.text.replace("|", " ").split())):
            kept.append(line)
    return kept


def are_column_labels(words: list[str]) -> bool:
    """Tell whether the words, or the characters of a single word, count from a, 0 or 1."""
    labels = [word.lower() for word in words]
    if len(labels) == 1:
        labels = list(labels[0])
    letters = [chr(ord("a") + i) for i in range(len(labels))]
    numbers = [str(i) for i in range(len(labels) + 1)]
    return len(labels) > 2 and labels in (letters, numbers[:-1], numbers[1:])
