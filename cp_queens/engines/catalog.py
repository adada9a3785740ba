"""The engines by name: what each can do, and its limits. Nothing heavy is imported until a load."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from functools import partial
from importlib.util import find_spec
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from cp_queens.engines import loaders
from cp_queens.engines.dp import settings as dp_settings
from cp_queens.engines.protocols import (
    Job,
    Lister,
    LocalTracer,
    Optimizer,
    Summarizer,
    Tallier,
    Tracer,
)
from cp_queens.engines.sat.cnf import MAX_CLAUSES
from cp_queens.engines.settings import Settings, SettingsCheck, choices, no_settings, parse_settings
from cp_queens.errors import InputError, one_of, quoted
from cp_queens.model.constraints import CARDINALITIES, AtMostOneSide, ExactlyOne, WeightedSum
from cp_queens.model.model import Model
from cp_queens.model.rewriting import restricted
from cp_queens.observer import Observer
from cp_queens.problems.pieces import QUEEN

MAX_CP_SIZE = 1000
MAX_OPEN_ROWS = 64
MAX_DP_SIZE = 64
MAX_TEXTBOOK_SIZE = 500  # they recurse once a row

FOR_A_SEED = (
    "it varies cp, cp-plain, the local searches, and the random orders, as in csp:value=random"
)

Ability = TypeVar("Ability", covariant=True)


class Loader(Protocol, Generic[Ability]):
    """A function that gives the class of an engine, for one thing that the engine can do."""

    def __call__(self, job: Job, observer: Observer) -> Callable[[Job], Ability]:
        """Import and compile what a job needs, which is not search time, and return the engine's
        class.
        """


class Refusal(NamedTuple):
    """Why an engine turns a model away. `limit` follows its name; advice.py adds what to use."""

    limit: str
    is_for_open_rows: bool = False  # so it does not apply once all queens are given


class Untraced(NamedTuple):
    """Why an engine has no tracer, and the most similar search that has one."""

    reason: str
    nearest: str | None = None


class Trait(Flag):
    """The ways in which engines differ that the code around them must know of."""

    NONE = 0
    INCOMPLETE = auto()  # if it finds no board, there may still be one
    SEEDED = auto()  # it makes random choices, whatever its settings
    ONE_THREAD = auto()  # it never splits a search among threads
    IGNORES_SYMMETRY = auto()  # so its figures are the same in every command
    READS_POST = auto()  # it searches by a user's `post`
    CANNOT_PAUSE = auto()  # once it is stopped, it has to start again
    CHOOSES_ROWS = auto()  # its trace shows another search if any order of the boards will do
    SLOW_PER_BOARD = auto()  # mirroring stored boards beats searching for them


@dataclass(frozen=True)
class Entry:
    """What one engine can do.

    It has code for the types of constraint that it takes, and for expression trees. Any other
    constraint reaches it as a tree, unless its `refusal` turns the model away.
    """

    lister: Loader[Lister] | None  # without one, it only has a summarizer
    refusal: Callable[[Model], Refusal | None]  # None for the models that it takes
    node: str  # what its `nodes` counts
    tallier: Loader[Tallier] | None = None  # without one, the listed boards are counted
    optimizer: Loader[Optimizer] | None = None  # without one, the listed boards are scored
    summarizer: Loader[Summarizer] | None = None
    tracer: Loader[Tracer] | None = None
    local_tracer: Loader[LocalTracer] | None = None
    untraced: Untraced = Untraced("it does not report its steps")  # noqa: RUF009 (it is immutable)
    is_advisable: Callable[[Model], bool] = lambda model: True  # if not, it may fail once it starts
    also_called: tuple[str, ...] = ()  # what users may try in place of its name
    settings: SettingsCheck = no_settings
    keeps_order: Callable[[Job], bool] = lambda job: True  # if not, its boards are sorted after
    traits: Trait = Trait.NONE
    takes_by_rows: frozenset[type] = frozenset([ExactlyOne])
    takes_by_squares: frozenset[type] = frozenset()


_EVERY_TYPE = CARDINALITIES | {WeightedSum, AtMostOneSide}


def _up_to(size: int) -> Callable[[Model], Refusal | None]:
    refusal = Refusal(f"takes boards up to n = {size:,}")
    return lambda model: refusal if model.n > size else None


def _rows_only(refusal: Callable[[Model], Refusal | None]) -> Callable[[Model], Refusal | None]:
    others = Refusal("needs one queen in each row and column")
    return lambda model: refusal(model) if model.by_rows else others


def _backtrack_refusal(model: Model) -> Refusal | None:
    if not model.by_rows or model.open_rows <= MAX_OPEN_ROWS:
        return None
    return Refusal(
        f"takes at most {MAX_OPEN_ROWS} rows without a placed queen, not {model.open_rows:,}",
        is_for_open_rows=True,
    )


def _dp_refusal(model: Model) -> Refusal | None:
    if model.python_rules:
        return Refusal("sees no board, so it takes no rules in Python")
    return _up_to(MAX_DP_SIZE)(model)


def _local_refusal(model: Model) -> Refusal | None:
    if model.piece == QUEEN and not model.regions:
        return None
    return Refusal("handles only the classic board, and no regions")


def _local_search_refusal(model: Model) -> Refusal | None:
    rules = {
        "regions": bool(model.regions),
        "expressions": not model.has_only_regions,
        "rules in Python": bool(model.python_rules),
    }
    if named := [name for name, given in rules.items() if given]:
        return Refusal(
            f"takes placed queens, blocked squares and variants, but no {' or '.join(named)}"
        )
    return _up_to(MAX_TEXTBOOK_SIZE)(model)


def _suits_sat(model: Model) -> bool:
    """Return whether PySAT is installed, and the board's own clauses are within the limit.

    A sequential counter takes three clauses a square for each direction of lines by rows. On a
    grid, it takes up to two for each pair of literals to hold the number of pieces.
    """
    literals = model.layout.literals
    clauses = 3 * len(model.piece.rides) * literals if model.by_rows else 2 * literals**2
    return clauses <= MAX_CLAUSES and find_spec("pysat") is not None


# Those of PySAT's solvers that take a budget of conflicts, and so can be stopped.
_SAT_SOLVERS = """cadical195 cadical153 cadical300 glucose3 glucose4 glucose42 gluecard3 gluecard4
maplechrono maplecm maplesat mergesat3 minicard minisat22"""
_AT_MOST_ONE = (
    "pairwise seqcounter ladder bitwise sortnetwrk cardnetwrk totalizer mtotalizer kmtotalizer"
)
_CP_SAT = Entry(
    loaders.cp,
    _up_to(MAX_CP_SIZE),
    "branches",
    optimizer=loaders.cp_optimizer,
    untraced=Untraced("CP-SAT has no hook for its branches or its domains", "csp:propagate=arc"),
    settings=loaders.cp_settings,
    keeps_order=loaders.cp_keeps_order,
    takes_by_squares=_EVERY_TYPE,
    traits=Trait.SEEDED | Trait.READS_POST | Trait.CANNOT_PAUSE,
)


def _textbook(load: Any) -> Entry:
    return Entry(
        load,
        _rows_only(_up_to(MAX_TEXTBOOK_SIZE)),
        "placements",
        tracer=load,
        traits=Trait.ONE_THREAD,
    )


def _local_search(name: str, node: str) -> Entry:
    load = partial(loaders.local_search, name)
    return Entry(
        load,
        _rows_only(_local_search_refusal),
        node,
        local_tracer=load,
        settings=partial(loaders.local_search_settings, name),
        traits=Trait.INCOMPLETE | Trait.SEEDED | Trait.ONE_THREAD,
    )


ENGINES = {
    "cp": replace(
        _CP_SAT,
        traits=_CP_SAT.traits | Trait.SLOW_PER_BOARD,
        also_called=("cpsat", "cp-sat", "cp_sat", "ortools", "or-tools"),
    ),
    "cp-plain": replace(
        _CP_SAT,
        lister=loaders.cp_plain,
        keeps_order=lambda job: (job.timed or job.limit is not None) and _CP_SAT.keeps_order(job),
        traits=_CP_SAT.traits | Trait.ONE_THREAD,
    ),
    "backtrack": Entry(
        loaders.backtrack,
        _backtrack_refusal,
        "placements",
        tallier=loaders.backtrack_tallier,
        optimizer=loaders.backtrack_optimizer,
        tracer=loaders.backtrack_tracer,
        traits=Trait.CHOOSES_ROWS,
        takes_by_squares=_EVERY_TYPE,
    ),
    "scan": _textbook(loaders.scan),
    "counters": _textbook(loaders.counters),
    "csp": replace(
        _textbook(loaders.csp),
        node="nodes",
        settings=loaders.csp_settings,
        keeps_order=loaders.csp_keeps_order,
        traits=Trait.ONE_THREAD | Trait.IGNORES_SYMMETRY,
    ),
    "sat": Entry(
        loaders.sat,
        lambda model: None,  # but a formula can be too large
        "decisions",
        optimizer=loaders.sat_optimizer,
        untraced=Untraced("a SAT solver searches among clauses, and reports no step"),
        is_advisable=_suits_sat,
        settings=choices({"solver": _SAT_SOLVERS.split(), "encoding": _AT_MOST_ONE.split()}),
        keeps_order=lambda job: False,
        takes_by_rows=_EVERY_TYPE,
        takes_by_squares=_EVERY_TYPE,
        traits=Trait.ONE_THREAD | Trait.IGNORES_SYMMETRY,
    ),
    "dp": Entry(
        None,
        _dp_refusal,
        "states",
        untraced=Untraced("it merges partial boards, and has no search tree"),
        summarizer=loaders.dp,
        settings=dp_settings.check_settings,
        takes_by_rows=_EVERY_TYPE,
        takes_by_squares=_EVERY_TYPE,
        traits=Trait.ONE_THREAD,
    ),
    "local": Entry(
        loaders.local,
        _rows_only(_local_refusal),
        "steps",
        untraced=Untraced("it is compiled, and has no search tree", "min-conflicts"),
        traits=Trait.INCOMPLETE | Trait.SEEDED | Trait.ONE_THREAD,
    ),
    "climb": _local_search("climb", "moves"),
    "anneal": _local_search("anneal", "moves"),
    "genetic": _local_search("genetic", "generations"),
    "min-conflicts": _local_search("min-conflicts", "moves"),
}
ALL = ("cp", "cp-plain", "backtrack", "scan", "counters")  # `--engines all` is a fixed list
COMPARED_BY_DEFAULT = ("cp", "backtrack")
TRACED_BY_DEFAULT = "scan,csp"


@dataclass(frozen=True)
class Engine:
    """An engine with its settings."""

    name: str  # as it was written
    key: str  # in ENGINES
    settings: Settings = field(default_factory=dict, hash=False)

    @property
    def entry(self) -> Entry:
        return ENGINES[self.key]

    @property
    def lister(self) -> Loader[Lister]:
        """The loader of an engine that is known to list boards."""
        assert self.entry.lister
        return self.entry.lister

    def has(self, trait: Trait) -> bool:
        return trait in self.entry.traits

    @property
    def is_complete(self) -> bool:
        return not self.has(Trait.INCOMPLETE)

    @property
    def uses_seed(self) -> bool:
        return self.has(Trait.SEEDED) or "random" in self.settings.values()

    def note_unused(self, observer: Observer, seed: int | None, jobs: int | None) -> None:
        """Tell the user of a seed or a number of jobs that this engine has no use for."""
        if seed is not None and not self.uses_seed:
            observer.notice(f"--seed has no effect on the {self.name} engine; {FOR_A_SEED}.")
        if jobs not in (None, 1) and self.has(Trait.ONE_THREAD):
            threaded = " and ".join(e.key for e in every_engine() if not e.has(Trait.ONE_THREAD))
            observer.notice(
                f"--jobs has no effect on the {self.name} engine; {threaded} use threads."
            )

    def fits(self, model: Model) -> bool:
        return self.entry.refusal(model) is None

    def keeps_order(self, job: Job) -> bool:
        """Return whether the engine, with its settings, can find a job's boards in sorted order."""
        return self.entry.keeps_order(replace(job, settings=self.settings))

    def own_job(self, job: Job) -> Job:
        """Return a job as this engine gets it: with its settings, and constraints that it takes."""
        types = self.entry.takes_by_rows if job.model.by_rows else self.entry.takes_by_squares
        return Job(
            restricted(job.model, types),
            in_order=job.in_order and self.keeps_order(job),
            counting=job.counting,
            use_symmetry=job.use_symmetry,
            limit=job.limit,
            timed=job.timed,
            seed=job.seed,
            settings=self.settings,
        )


def engine(text: object, *also: str) -> Engine:
    """Return the engine that NAME:KEY=VALUE:... names.

    `also` are other names that the caller takes, such as "auto", for a message to list.
    """
    name, *words = text.split(":") if isinstance(text, str) else [text]
    key = _key_of(name, [*also, *ENGINES])
    if key in also:
        raise InputError(f"{key} has no settings; name one engine, as in cp:model=boolean")
    if not words:
        return Engine(key, key)
    try:
        settings = ENGINES[key].settings(parse_settings(map(str, words)))
    except InputError as error:
        raise InputError(f"the {key} engine: {error}") from None
    return Engine(str(text).strip(), key, settings)


def _key_of(name: object, choices: list[str]) -> str:
    for key, entry in ENGINES.items():
        if str(name).strip().lower() in entry.also_called:
            raise InputError(
                f"unknown engine {quoted(name)}; did you mean {key}? "
                f"Choose from {', '.join(choices)}."
            )
    return one_of(name, choices, "engine")


def split_names(names: object) -> list[object]:
    """Return the names in a list, or in a text with commas between them. There must be one."""
    if isinstance(names, Iterable) and not isinstance(names, str):
        listed = list(names)
    else:
        listed = str(names).split(",")
    if not listed:
        raise InputError("name at least one engine")
    return listed


def every_engine() -> list[Engine]:
    """Return each engine, with its default settings."""
    return [Engine(key, key) for key in ENGINES]


def complete_engines() -> list[str]:
    """Return the names of the engines that can list every solution."""
    return [key for key, entry in ENGINES.items() if entry.lister and engine(key).is_complete]


def node_of(name: str) -> str:
    """Return what the `nodes` of an engine counts, from its name as a result gives it."""
    if name == "auto":  # it was stopped before it chose
        return "nodes"
    return ENGINES[name.partition(":")[0].strip().lower()].node
