// A player's moves in one puzzle, and how the browser keeps them.

const EMPTY = 0;
const CROSS = 1;
const QUEEN = 2;

/** A browser may refuse to store anything, and what it has stored may be damaged. */
const storage = {
  isRefused: false,
  read(key) {
    try {
      return JSON.parse(localStorage.getItem(`cpqueens:${key}`));
    } catch {
      return null;
    }
  },
  write(key, value) {
    try {
      localStorage.setItem(`cpqueens:${key}`, JSON.stringify(value));
      this.isRefused = false;
    } catch {
      this.isRefused = true;
    }
  },
};

class Game {
  // These four are stored. Players have records without `clears`, which must keep loading.
  moves = []; // each is a list of [square, mark]
  done = 0; // so many of the moves stand; the rest were undone
  hints = 0; // how many were ever given
  clears = []; // for each press of Clear, [done, hints] just after it

  constructor(puzzle) {
    this.puzzle = puzzle;
    this.given = new Set([...puzzle.placed, ...puzzle.blocked]);
    this.lastStored = null; // the record as this tab last read or wrote it
    if (!this.load()) this.replay();
  }

  get isSolved() {
    return this.position.isSolved;
  }

  /** The hints since the last Clear that was not undone. */
  get hintsUsed() {
    const lastClear = this.clears.findLast(([done]) => done <= this.done);
    return lastClear ? this.hints - lastClear[1] : this.hints;
  }

  /** Return whether a player may mark a square. */
  isFree(square) {
    return Number.isInteger(square) && square >= 0 && square < n * n && !this.given.has(square);
  }

  markOn(square) {
    return this.marks.get(square) ?? EMPTY;
  }

  /** Mark some squares, and return whether any changed. A move that `continues` joins the last. */
  play(squares, mark, continues = false) {
    const changed = squares.filter((square) => this.isFree(square) && this.markOn(square) !== mark);
    if (!changed.length) return false;
    this.moves.length = this.done;
    this.clears = this.clears.filter(([done]) => done <= this.done);
    const move = changed.map((square) => [square, mark]);
    if (continues && this.moves.length) this.moves.at(-1).push(...move);
    else this.moves.push(move);
    this.goTo(this.moves.length);
    return true;
  }

  clear() {
    if (!this.play([...this.marks.keys()], EMPTY)) return;
    this.clears.push([this.done, this.hints]);
    this.save();
  }

  countHint() {
    this.hints += 1;
    this.save();
  }

  /** Undo or redo moves until so many stand. */
  goTo(done) {
    this.done = clamp(done, 0, this.moves.length);
    this.replay();
    this.save();
  }

  /** Work out the `marks`, from the oldest, and the `position`. */
  replay() {
    this.marks = new Map();
    for (const [square, mark] of this.moves.slice(0, this.done).flat()) {
      this.marks.delete(square);
      if (mark !== EMPTY) this.marks.set(square, mark);
    }
    const marked = (mark) => [...this.marks.keys()].filter((square) => this.markOn(square) === mark);
    const queens = new Set([...this.puzzle.placed, ...marked(QUEEN)]);
    const crosses = new Set([...this.puzzle.blocked, ...marked(CROSS)]);
    this.position = new Position(this.puzzle, queens, crosses);
  }

  save() {
    const record = { moves: this.moves, done: this.done, hints: this.hints, clears: this.clears };
    storage.write(this.puzzle.key, record);
    if (!storage.isRefused) this.lastStored = JSON.stringify(record);
  }

  /** Take over the stored record if it is new, as after a move in another tab. Return whether it was. */
  load() {
    const record = storage.read(this.puzzle.key);
    const text = JSON.stringify(record);
    if (text === this.lastStored || !this.isSound(record)) return false;
    this.lastStored = text;
    this.moves = record.moves;
    this.done = clamp(record.done, 0, record.moves.length);
    this.hints = record.hints;
    this.clears = record.clears ?? [];
    this.replay();
    return true;
  }

  isSound(record) {
    const isListOf = (isItem) => (list) => Array.isArray(list) && list.every(isItem);
    const isChange = (change) =>
      Array.isArray(change) && this.isFree(change[0]) && [EMPTY, CROSS, QUEEN].includes(change[1]);
    const areMoves = isListOf(isListOf(isChange));
    const areNumbers = isListOf(Number.isInteger);
    const areClears = isListOf(areNumbers);
    return areMoves(record?.moves) && areNumbers([record.done, record.hints]) && areClears(record.clears ?? []);
  }
}
