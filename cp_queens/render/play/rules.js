// The rules of the puzzles in the page. Squares are numbered row by row.

// `stars` is how many queens each row, column and region holds. `attacks` has the steps, in rows
// and columns, by which a queen attacks besides her row and column, under what is said of each.
const { n, stars, noun, attacks, puzzles } = JSON.parse(document.getElementById("data").textContent);

const range = (length) => [...Array(length).keys()];
const rowOf = (square) => Math.floor(square / n);
const columnOf = (square) => square % n;
const nameOf = (square) => `${rowOf(square)},${columnOf(square)}`;
const isOnBoard = (row, column) => Math.min(row, column) >= 0 && Math.max(row, column) < n;

/** A unit is a row, a column or a region. */
const newUnit = (kind, name, squares) => ({ kind, name: String(name), squares });
const ROWS = range(n).map((row) => newUnit("row", row, range(n).map((column) => row * n + column)));
const COLUMNS = range(n).map((column) => newUnit("column", column, range(n).map((row) => row * n + column)));

for (const puzzle of puzzles) {
  puzzle.regions = puzzle.regions.map(([name, squares]) => newUnit("region", name, squares));
  puzzle.units = [...ROWS, ...COLUMNS, ...puzzle.regions]; // the steps number them in this order
}

/** Yield each square that a queen attacks besides her row and column, with what is said of that. */
function* targetsOf(queen) {
  for (const [how, steps] of Object.entries(attacks)) {
    for (const [down, across] of steps) {
      const row = rowOf(queen) + down;
      const column = columnOf(queen) + across;
      if (isOnBoard(row, column)) yield [row * n + column, how];
    }
  }
}

/** A puzzle with some queens and crosses on it, and what the rules make of them. */
class Position {
  ruledOut = new Map(); // from a square to a queen that is the cause
  clashes = []; // each with its queens, the squares that it concerns, and a sentence

  /** The sets of `queens` and `crosses` include the puzzle's own. */
  constructor(puzzle, queens, crosses) {
    this.puzzle = puzzle;
    this.queens = queens;
    this.crosses = crosses;
    this.checkUnits();
    this.checkAttacks();
    this.checkBlockedSquares();
  }

  /** This needs no stored answer, so any solution ends the game. */
  get isSolved() {
    return !this.clashes.length && this.puzzle.units.every((unit) => this.need(unit) === 0);
  }

  isOpen(square) {
    return !this.queens.has(square) && !this.crosses.has(square) && !this.ruledOut.has(square);
  }

  openAmong(squares) {
    return squares.filter((square) => this.isOpen(square));
  }

  queensAmong(squares) {
    return squares.filter((square) => this.queens.has(square));
  }

  /** Return how many more queens some units need between them. */
  need(...units) {
    return sum(units.map((unit) => stars - this.queensAmong(unit.squares).length));
  }

  withQueen(square) {
    return new Position(this.puzzle, new Set([...this.queens, square]), this.crosses);
  }

  checkUnits() {
    for (const { kind, name, squares } of this.puzzle.units) {
      const queens = this.queensAmong(squares);
      if (queens.length >= stars) {
        for (const square of squares) this.ruledOut.set(square, queens[0]);
      }
      if (queens.length > stars) {
        this.clashes.push({ queens, squares, reason: `There are too many ${noun}s in ${kind} ${name}.` });
      }
    }
  }

  checkAttacks() {
    for (const queen of this.queens) {
      for (const [square, how] of targetsOf(queen)) {
        this.ruledOut.set(square, queen);
        if (queen < square && this.queens.has(square)) {
          const reason = `The ${noun}s on ${nameOf(queen)} and ${nameOf(square)} are ${how}.`;
          this.clashes.push({ queens: [queen, square], squares: [queen, square], reason });
        }
      }
    }
  }

  checkBlockedSquares() {
    for (const square of this.queensAmong(this.puzzle.blocked)) {
      const reason = `The ${noun} on ${nameOf(square)} is on a blocked square.`;
      this.clashes.push({ queens: [square], squares: [square], reason });
    }
  }
}
