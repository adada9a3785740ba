// Restates a stored step for the board that the player sees.
//
// Python made each step on a board that had only the steps before it. The player has all of those
// too, but may have other right marks as well. The argument then still holds, with fewer units,
// stars or squares. So a step stores only what it is about, as `Deduction` in deductions.py does,
// and every count and every list of squares is taken from the player's position.

const squaresOf = (units) => units.flatMap((unit) => unit.squares);
const without = (squares, others) => squares.filter((square) => !others.includes(square));
const meets = (unit, squares) => squares.some((square) => unit.squares.includes(square));

/** Return the hint for a stored step that has some open squares left. */
function restated(stored, position) {
  const unitsAt = (numbers) => numbers.map((number) => position.puzzle.units[number]);
  const step = {
    ...stored,
    mark: markOf(stored),
    squares: position.openAmong(stored.squares),
    spot: position.openAmong(stored.spot),
    units: unitsAt(stored.units),
    within: unitsAt(stored.within),
    filled: unitsAt(stored.filled),
  };
  if (step.spot.length === 1) {
    // A star that was on one of several squares now has only one.
    step.mark = QUEEN;
    step.squares = step.spot;
  }
  step.filled = step.filled.filter((unit) => meets(unit, step.squares));
  const { reason, units, squares = step.squares, mark = step.mark } = restatedByRule(step, position);
  return { reason, squares, mark, evidence: without(position.openAmong(squaresOf(units)), squares) };
}

/** Return the `reason` and the `units` that it speaks of; also `squares` and `mark`, if they change. */
function restatedByRule(step, position) {
  const { units, squares } = step;
  switch (step.rule) {
    case "confined":
    case "confined-group":
      return confined(step, position);
    case "blocks":
    case "line-pair":
      return blocks(step, units, position);
    case "band-full":
    case "band-tight":
      return band(step, position);
    case "would-empty":
      return { units, reason: say.wouldEmpty(squares, units[0]) };
    case "chain":
      return chain(step, position);
    case "search":
      return { units, reason: say.search(squares[0], units[0], step.mark) };
    default:
      // The position itself rules out a queen's squares, and `lastSquares` comes before any step.
      throw new Error(`a step of the rule ${step.rule} was left open`);
  }
}

/** The units that the player has filled drop out, on both sides alike. */
function confined(step, position) {
  const units = step.units.filter((unit) => position.need(unit));
  const within = step.within.filter((unit) => position.need(unit));
  return { units, reason: say.confined(units, within, position.need(...units)) };
}

/** Each star that the player has placed has used up one of the blocks. */
function blocks(step, units, position) {
  return { units, reason: say.blocks(step, units, position.need(...units)) };
}

/** `step.totals` has each region's stars in the band. Its share is those that are not yet placed. */
function band(step, position) {
  const lines = step.within;
  const inside = squaresOf(lines);
  const shares = new Map();
  step.units.forEach((region, index) => {
    const placed = position.queensAmong(region.squares).filter((square) => inside.includes(square));
    const share = step.totals[index] - placed.length;
    if (share) shares.set(region, share);
  });
  const units = [...shares.keys()];
  const because = () => say.band(step.rule, lines, shares);

  const others = without(position.openAmong(inside), squaresOf(units));
  if (others.length) return { units, reason: because() + say.otherRegions(lines), squares: others, mark: CROSS };
  if (!step.spot.length) {
    const spent = units.filter((region) => meets(region, step.squares));
    return { units, reason: because() + say.noStarOutside(spent, lines) };
  }
  const owner = step.units.find((region) => meets(region, step.spot));
  if (!shares.has(owner)) return blocks(step, [owner], position); // it is done with the band
  const isInside = inside.includes(step.spot[0]);
  const count = isInside ? shares.get(owner) : position.need(owner) - shares.get(owner);
  return { units, reason: because() + say.partOfRegion(step, owner, lines, isInside, count) };
}

/** Play the chain through. A queen that is already there drops out, and it ends early at a unit
 * whose forced square is no longer open. */
function chain(step, position) {
  const [start] = step.squares;
  const links = [];
  let trial = position.withQueen(start);
  let withoutRoom = step.units.at(-1);
  for (const [index, queen] of step.queens.entries()) {
    if (position.queens.has(queen)) continue;
    if (!trial.isOpen(queen)) {
      withoutRoom = step.units[index];
      break;
    }
    links.push({ queen, unit: step.units[index] });
    trial = trial.withQueen(queen);
  }
  const units = [...links.map((link) => link.unit), withoutRoom];
  const reason = links.length ? say.chain(start, links, withoutRoom) : say.wouldEmpty([start], withoutRoom);
  return { units, reason };
}
