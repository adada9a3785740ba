"""The local searches of the textbooks, in plain Python.

Each yields its next state until it gives up, and then returns why. The caller stops it at cost 0.
With the state go the move that it tried and the temperature, if it has them, for a trace to show.
Its keyword arguments are the engine's settings.
"""

from collections.abc import Generator
from math import exp
from random import Random
from typing import TypeAlias

from cp_queens.engines.protocols import Move
from cp_queens.engines.textbook.landscape import Landscape, State

States: TypeAlias = Generator[tuple[State, Move | None, float | None], None, str]


def climb(
    space: Landscape, state: State, chance: Random, *, choice: str = "steepest", sideways: int = 0
) -> States:
    """Hill climbing: make a move that lowers the cost.

    If there is none, make a *sideways* move, which keeps the cost, up to so many times in a row.
    """
    level_moves = 0  # in a row
    while True:
        moves = space.moves(state)
        better = [move for move in moves if move.cost < state.cost]
        level = [move for move in moves if move.cost == state.cost]
        if better:
            level_moves = 0
            move = pick_better(better, state, choice, chance)
        elif level and level_moves < sideways:
            level_moves += 1
            move = chance.choice(level)
        elif level:
            return "it is on a plateau, where no move lowers the cost but some keep it"
        else:
            return "it is in a local minimum, where every move raises the cost"
        state = space.after(state, move)
        yield state, move, None


def pick_better(better: list[Move], state: State, choice: str, chance: Random) -> Move:
    """Pick among the moves that lower the cost, by one of the three rules of hill climbing."""
    if choice == "steepest":
        return cheapest(better, chance)
    if choice == "first":  # the first better move that is met, in a random order
        chance.shuffle(better)
        return better[0]
    gains = [state.cost - move.cost for move in better]  # the steeper, the likelier
    return chance.choices(better, weights=gains)[0]


def anneal(
    space: Landscape,
    state: State,
    chance: Random,
    *,
    temperature: float = 1.0,
    cooling: float = 0.998,
    steps: int = 5000,
) -> States:
    """Simulated annealing: try a random move, and refuse a worse one more often as it cools."""
    movable = [row for row in space.rows if len(space.columns[row]) > 1]
    if not movable:
        return "no queen can move"
    for _ in range(steps):
        row = chance.choice(movable)
        column = chance.choice([c for c in space.columns[row] if c != state.board[row]])
        move = space.move(state, row, column)
        rise = move.cost - state.cost
        if rise <= 0 or (temperature > 0 and chance.random() < acceptance(rise, temperature)):
            state = space.after(state, move)
        yield state, move, temperature
        temperature *= cooling
    return "its steps have run out"


def acceptance(rise: int, temperature: float) -> float:
    """Return the chance that annealing takes a move which raises the cost (the Metropolis rule)."""
    return exp(-rise / temperature) if temperature > 0 else 0.0


def genetic(
    space: Landscape,
    state: State,
    chance: Random,
    *,
    population: int = 20,
    mutation: float = 0.9,
    generations: int = 500,
) -> States:
    """A genetic algorithm: breed each generation from the fitter members of the one before.

    The state that it yields is the best member of each generation.
    """
    members = [state, *(space.random_state(chance) for _ in range(population - 1))]
    for _ in range(generations):
        fitness = [1 / (1 + member.cost) ** 4 for member in members]
        mothers = chance.choices(members, weights=fitness, k=population)
        fathers = chance.choices(members, weights=fitness, k=population)
        members = []
        for mother, father in zip(mothers, fathers, strict=True):
            cut = chance.choice(space.rows)  # one-point crossover
            child = [*mother.board[:cut], *father.board[cut:]]
            if chance.random() < mutation:
                row = chance.choice(space.rows)
                child[row] = chance.choice(space.columns[row])
            members.append(space.state(tuple(child)))
        yield min(members, key=lambda member: member.cost), None, None
    return "its generations have run out"


def min_conflicts(space: Landscape, state: State, chance: Random, *, steps: int = 1000) -> States:
    """Min-conflicts: move a random attacked queen to a least attacked column, perhaps her own."""
    movable = [row for row in space.rows if len(space.columns[row]) > 1]
    for _ in range(steps):
        attacked = [row for row in movable if space.attackers(state, row, state.board[row])]
        if not attacked:
            return "no attacked queen can move"
        row = chance.choice(attacked)
        move = cheapest(space.moves_in(state, row), chance)
        state = space.after(state, move)
        yield state, move, None
    return "its steps have run out"


def cheapest(moves: list[Move], chance: Random) -> Move:
    """Return the move to the lowest cost. Ties are broken at random."""
    least = min(move.cost for move in moves)
    return chance.choice([move for move in moves if move.cost == least])
