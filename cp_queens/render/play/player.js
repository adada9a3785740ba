// The buttons, the keys and the words, and the choice of a puzzle from a book.

const games = puzzles.map((puzzle) => new Game(puzzle));
const isBook = games.length > 1;
const LAST_PLAYED = `book:${puzzles[0].key}:${puzzles.at(-1).key}`; // a key in the storage
const figures = document.querySelectorAll("#puzzles figure");
const choice = byId("choice");
const dots = byId("dots");
let game; // the one on show
let hint; // the one on show, or null

/** Return the first unsolved game after this one, going round the book. */
function nextUnsolved() {
  const later = games.slice(games.indexOf(game) + 1);
  return [...later, ...games].find((each) => !each.isSolved);
}

// What the page shows

/** Return the message under the board, and the mood that styles it. */
function message() {
  const { clashes, queens } = game.position;
  if (game.isSolved) {
    const help = game.hintsUsed ? `with ${plural(game.hintsUsed, "hint")}` : "without a hint";
    const last = isBook && !nextUnsolved() ? " That was the last one in the book." : "";
    return { mood: "solved", text: `Solved, ${help}!${last}` };
  }
  if (hint) return { mood: hint.mark === EMPTY ? "wrong" : "advice", text: hint.reason };
  if (clashes.length) return { mood: "wrong", text: clashes[0].reason };
  if (!game.marks.size) return { mood: "", text: `Tap a square for a cross, and again for a ${noun}. Drag to cross several.` };
  return { mood: "", text: `${queens.size} of ${plural(n * stars, noun)} placed.` };
}

function hintButtonLabel() {
  if (game.isSolved && nextUnsolved()) return "Next puzzle";
  if (!hint?.squares) return "Hint";
  return hint.mark === EMPTY ? "Remove it" : "Do it";
}

function show(newHint = null) {
  hint = newHint;
  drawMarks(game, hint, dots.checked);
  const { mood, text } = message();
  document.querySelector("main").dataset.mood = mood;
  if (byId("message").textContent !== text) byId("message").textContent = text; // or it is read out again
  byId("hint").textContent = hintButtonLabel();
  const usable = {
    undo: game.done > 0,
    redo: game.done < game.moves.length,
    clear: game.marks.size > 0,
    hint: Boolean(nextUnsolved()),
  };
  // A button that is really disabled would drop the keyboard's focus.
  for (const id in usable) byId(id).setAttribute("aria-disabled", !usable[id]);
  byId("unsaved").hidden = !storage.isRefused;
  if (isBook) showProgress();
}

function showProgress() {
  games.forEach((each, index) => {
    choice.options[index].text = `${index + 1} of ${games.length}${each.isSolved ? " ✓" : ""}`;
  });
  byId("progress").textContent = `${games.filter((each) => each.isSolved).length} of ${games.length} solved`;
}

/** Show a puzzle of the book. The address keeps it across a reload, even where nothing can be stored. */
function choose(index) {
  if (!games[index]) return;
  game = games[index];
  game.load();
  choice.selectedIndex = index;
  drawPuzzle(figures[index].querySelector("svg"));
  byId("caption").textContent = figures[index].querySelector("figcaption span").textContent;
  if (isBook && location.protocol !== "about:") location.replace(`#${index + 1}`);
  show();
}

// What a player does

/** Show the game after the player has changed it. */
function played(newHint = null) {
  if (isBook) storage.write(LAST_PLAYED, game.puzzle.key);
  show(newHint);
}

function play(squares, mark, continues) {
  const hasChanged = game.play(squares, mark, continues);
  if (hasChanged) played();
  return hasChanged;
}

const cycle = (square) => play([square], (game.markOn(square) + 1) % 3);
const toggle = (square, mark) => play([square], game.markOn(square) === mark ? EMPTY : mark);

function undo() {
  game.goTo(game.done - 1);
  played();
}

function redo() {
  game.goTo(game.done + 1);
  played();
}

function clear() {
  game.clear();
  played();
}

/** Give a hint, or carry out the one on show, or go on from a puzzle that is solved. */
function help() {
  if (game.isSolved) {
    choose(games.indexOf(nextUnsolved()));
  } else if (hint?.squares) {
    play(hint.squares, hint.mark);
  } else {
    const found = hintFor(game, dots.checked);
    if (found.squares) game.countHint();
    played(found);
    byId("message").scrollIntoView({ block: "nearest" });
    if (found.squares) cells[found.squares[0]].scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

// Another tab of the same puzzle may have moved on, and a save here must not overwrite its moves.
// The browser tells a tab of that, but not one that is asleep, so the page also looks before any input.

function catchUp(someGames) {
  const changed = someGames.filter((each) => each.load());
  if (changed.length) show(changed.includes(game) ? null : hint);
}

for (const type of ["storage", "pageshow", "visibilitychange"]) addEventListener(type, () => catchUp(games));
for (const type of ["pointerdown", "click", "contextmenu", "keydown"]) {
  addEventListener(type, () => catchUp([game]), { capture: true });
}

// Buttons and pointers

const DOUBLE_TAP = 500; // milliseconds
let hintTappedAt = -Infinity;

// The button changes its meaning at each press, so the second half of a double tap is ignored.
byId("hint").addEventListener("click", (event) => {
  const isByPointer = event.detail > 0;
  if (isByPointer) {
    if (event.timeStamp - hintTappedAt < DOUBLE_TAP) return;
    hintTappedAt = event.timeStamp;
  }
  help();
});
byId("undo").addEventListener("click", undo);
byId("redo").addEventListener("click", redo);
byId("clear").addEventListener("click", clear);
choice.addEventListener("change", () => choose(choice.selectedIndex));
dots.addEventListener("change", () => {
  storage.write("dots", dots.checked);
  show();
});

onSquares({
  tap: cycle,
  rightClick: (square) => toggle(square, QUEEN),
  drag(stroke, squares) {
    stroke.mark ??= game.markOn(stroke.start) === CROSS ? EMPTY : CROSS;
    const withoutQueens = squares.filter((square) => game.markOn(square) !== QUEEN);
    if (play(withoutQueens, stroke.mark, stroke.hasMarked)) stroke.hasMarked = true;
  },
});

// Keys

function moveCursor(down, across) {
  const row = clamp(rowOf(cursor) + down, 0, n - 1);
  const column = clamp(columnOf(cursor) + across, 0, n - 1);
  cells[row * n + column].focus();
}

const KEYS_ON_THE_BOARD = {
  arrowup: () => moveCursor(-1, 0),
  arrowdown: () => moveCursor(1, 0),
  arrowleft: () => moveCursor(0, -1),
  arrowright: () => moveCursor(0, 1),
  pageup: () => moveCursor(-n, 0),
  pagedown: () => moveCursor(n, 0),
  home: () => moveCursor(0, -n),
  end: () => moveCursor(0, n),
  " ": () => cycle(cursor),
  enter: () => cycle(cursor),
  q: () => toggle(cursor, QUEEN),
  s: () => toggle(cursor, QUEEN),
  x: () => toggle(cursor, CROSS),
  delete: () => play([cursor], EMPTY),
  backspace: () => play([cursor], EMPTY),
  escape: () => show(),
  u: undo,
  r: redo,
  h: help,
};

/** Return what a key does, if anything. */
function actionOf(event) {
  const key = event.key.toLowerCase();
  if (event.altKey || event.target === choice) return null;
  if (event.ctrlKey || event.metaKey) {
    if (key === "z") return event.shiftKey ? redo : undo;
    return key === "y" ? redo : null;
  }
  if (grid.contains(event.target)) return KEYS_ON_THE_BOARD[key];
  return key.startsWith("arrow") ? () => cells[cursor].focus() : null;
}

addEventListener("keydown", (event) => {
  const action = actionOf(event);
  const asksForHint = action === help || (event.target === byId("hint") && event.key === "Enter");
  if (event.repeat && asksForHint) {
    event.preventDefault(); // a key that is held down would run through the hints
  } else if (action) {
    event.preventDefault();
    action();
  }
});

// The start

const addressed = () => Number(location.hash.slice(1)) - 1;

/** Return the puzzle in the address, or else the one that was played last, or else the first unsolved. */
function firstChoice() {
  if (games[addressed()]) return addressed();
  const lastPlayed = storage.read(LAST_PLAYED);
  const first = games.find((each) => each.puzzle.key === lastPlayed) ?? nextUnsolved() ?? games[0];
  return games.indexOf(first);
}

addEventListener("hashchange", () => {
  if (games[addressed()] !== game) choose(addressed());
});
choice.append(...games.map(() => new Option()));
choice.hidden = !isBook;
document.querySelector("main").hidden = false;
dots.checked = storage.read("dots") !== false;
storage.write("dots", dots.checked); // to learn at once if it is refused
choose(firstChoice());
