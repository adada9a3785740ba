// Picks the hint for where the player is, from what Python has worked out. Nothing is searched here.
// A hint has a `reason`, and may have `squares`, their `evidence`, and the `mark` that they need.

function hintFor(game, showsDots) {
  const { puzzle, position } = game;
  if (puzzle.hasAll && !puzzle.solutions.length) return { reason: "This puzzle has no solution." };
  const agreement = agreementWith(game);
  return (
    mistake(game, agreement) ??
    (showsDots ? null : missingCrosses(game)) ??
    lastSquares(position) ??
    nextStep(position, agreement) ??
    suggestion(position, agreement)
  );
}

const agrees = (solution, [square, mark]) => solution.includes(square) === (mark === QUEEN);
const markOf = (step) => (step.action === "place" ? QUEEN : CROSS);
const markInWords = ([square, mark]) => `${mark === QUEEN ? noun : "cross"} on ${nameOf(square)}`;

/** Return the stored `solutions` that agree with the player, and if none does, the `culprit`: the
 * first mark that none of them has together with the earlier ones. */
function agreementWith(game) {
  let solutions = game.puzzle.solutions;
  for (const marked of game.marks) {
    solutions = solutions.filter((solution) => agrees(solution, marked));
    if (!solutions.length) return { solutions, culprit: marked };
  }
  return { solutions, culprit: null };
}

/** Return whether a mark is known to be in no solution. */
function isWrong(puzzle, marked) {
  if (puzzle.hasAll) return !puzzle.solutions.some((solution) => agrees(solution, marked));
  const [square, mark] = marked;
  return puzzle.steps.some((step) => markOf(step) !== mark && step.squares.includes(square));
}

function mistake(game, { culprit }) {
  const { puzzle, position } = game;
  const takeBack = (marked, verdict) => ({
    reason: `The ${markInWords(marked)} ${verdict}`,
    squares: [marked[0]],
    mark: EMPTY,
  });
  const wrong = [...game.marks].filter((marked) => isWrong(puzzle, marked));
  if (wrong.length) {
    const more = wrong.length > 1 ? ` It is the first of ${wrong.length}.` : "";
    return takeBack(wrong[0], `is a mistake: no solution agrees with it.${more}`);
  }
  if (puzzle.hasAll && culprit) return takeBack(culprit, "fits no solution together with your earlier marks.");
  if (position.clashes.length) return { reason: position.clashes[0].reason };
  const unit = puzzle.units.find((each) => position.openAmong(each.squares).length < position.need(each));
  if (!unit) return null;
  return { reason: `There is too little room left in ${say.units([unit])}, so take something back.`, evidence: unit.squares };
}

/** For a player who has turned the dots off, return the squares that one queen rules out. */
function missingCrosses(game) {
  const unmarked = [...game.position.ruledOut].filter(([square]) => game.isFree(square) && !game.marks.has(square));
  if (!unmarked.length) return null;
  const [, queen] = unmarked[0];
  return {
    reason: `With the ${noun} on ${nameOf(queen)}, the rules leave no place for one on the highlighted squares.`,
    squares: unmarked.filter(([, cause]) => cause === queen).map(([square]) => square),
    evidence: [queen],
    mark: CROSS,
  };
}

/** Return the open squares of a unit that has just as many as it needs. */
function lastSquares(position) {
  for (const unit of [...position.puzzle.regions, ...ROWS, ...COLUMNS]) {
    const squares = position.openAmong(unit.squares);
    if (squares.length && squares.length === position.need(unit)) {
      const evidence = unit.squares.filter((square) => !squares.includes(square));
      return { reason: say.lastSquares(unit, squares), squares, evidence, mark: QUEEN };
    }
  }
  return null;
}

/** Return the first stored step that the board still lacks, in words that fit the board. */
function nextStep(position, agreement) {
  // The counts of stars in a step can be adjusted only for marks that are known to be right.
  if (stars > 1 && !agreement.solutions.length) return null;
  const step = position.puzzle.steps.find((each) => position.openAmong(each.squares).length);
  return step ? restated(step, position) : null;
}

/** Past the last deduction, return a square from a solution that agrees with the player. */
function suggestion(position, { solutions, culprit }) {
  if (!solutions.length) {
    const since = culprit ? ` To get hints again, go back to before the ${markInWords(culprit)}.` : "";
    return { reason: `The page holds no solution with your marks, but it does not hold them all: they may be right.${since}` };
  }
  const open = position.openAmong(solutions[0]);
  const forced = open.find((square) => solutions.every((solution) => solution.includes(square)));
  const square = forced ?? open[0];
  let which = "Every solution that agrees with your marks";
  if (!position.puzzle.hasAll) which = "One solution that agrees with your marks";
  else if (forced === undefined) which = `${grouped(solutions.length)} solutions agree with your marks. One of them`;
  return { reason: `${which} has a ${noun} on ${nameOf(square)}.`, squares: [square], mark: QUEEN };
}
