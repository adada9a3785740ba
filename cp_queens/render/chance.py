"""How a sample and an estimate are put into words."""

from cp_queens.errors import plural
from cp_queens.render import words
from cp_queens.tasks.estimate import Estimate
from cp_queens.tasks.sample import Sample

_NONE_MET = "No solution was met, which does not show that there is none"


def sample_finding(drawn: Sample) -> str:
    how = "exactly uniform" if drawn.uniform else "nearly uniform"
    found = f"{plural(drawn.count, 'solution')}, {how}, from seed {drawn.seed}"
    if drawn.status == "gave_up":
        return f"{_NONE_MET}; without --approximate, the search is complete"
    if drawn.status != "complete":
        return words.partial(drawn.status, found)
    return found if drawn.count else "There is no solution"


def estimate_notes(found: Estimate) -> list[str]:
    runs = f"{plural(found.runs, 'run')} of {plural(found.particles, 'particle')}"
    notes = [f"Seed {found.seed}: {runs}, {words.duration(found.stats.seconds)}."]
    if found.status == "gave_up" and found.log10 is None:
        return [f"{_NONE_MET}; try more --particles, or solve --limit 1.", *notes]
    if found.status not in ("estimated", "gave_up"):
        what = "no estimate yet" if found.log10 is None else "it is from the runs that had ended"
        notes.append(f"{words.partial(found.status, what)}.")
    if found.exact:
        return ["The number is exact, since every partial board was kept.", *notes]
    if found.trusted:
        return ["The interval is for 95% confidence.", *notes]
    doubt = (
        "The estimate cannot be trusted, so it has no interval: a few runs carry all the weight, "
        "and the true number may be far larger. Try more --particles."
    )
    return notes if found.log10 is None else [doubt, *notes]
