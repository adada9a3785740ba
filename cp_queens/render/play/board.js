// The squares that lie over the puzzle's picture: what they show, and what a pointer does to them.

const grid = byId("grid");

const cells = range(n * n).map((square) => {
  const cell = html("div", "");
  cell.setAttribute("role", "gridcell");
  cell.dataset.square = nameOf(square);
  cell.tabIndex = square === 0 ? 0 : -1;
  return cell;
});
for (const { name, squares } of ROWS) {
  const row = html("div", "", ...squares.map((square) => cells[square]));
  row.setAttribute("role", "row");
  grid.append(row);
  byId("rows").append(html("span", "", name));
  byId("columns").append(html("span", "", name));
}
document.documentElement.style.setProperty("--n", n);

/** Show a copy of the picture that is printed. Its names go on top, since hints speak of them. */
function drawPuzzle(picture) {
  byId("art").replaceChildren(picture.cloneNode(true));
  byId("names").setAttribute("viewBox", picture.getAttribute("viewBox"));
  byId("names").replaceChildren(...byId("art").querySelectorAll("g[transform]"));
}

const SHAPES = { [EMPTY]: "", [CROSS]: "cross", [QUEEN]: "queen" };
const ADVICE = { [EMPTY]: "hint: empty it", [CROSS]: "hint: cross it out", [QUEEN]: `hint: put a ${noun} here` };

function drawMarks(game, hint, showsDots) {
  const { clashes, ruledOut } = game.position;
  const highlights = {
    clash: new Set(clashes.flatMap((clash) => clash.queens)),
    crowded: new Set(clashes.flatMap((clash) => clash.squares)),
    hinted: new Set(hint?.squares),
    evidence: new Set(hint?.evidence),
  };
  const regionsOf = cells.map(() => []);
  for (const { name, squares } of game.puzzle.regions) {
    for (const square of squares) regionsOf[square].push(`region ${name}`);
  }

  cells.forEach((cell, square) => {
    let shape = SHAPES[game.markOn(square)];
    if (!shape && showsDots && game.isFree(square) && ruledOut.has(square)) shape = "dot";
    const isHinted = highlights.hinted.has(square);
    drawShape(cell, shape, isHinted ? SHAPES[hint.mark] : "");

    const classes = Object.keys(highlights).filter((name) => highlights[name].has(square));
    setAttribute(cell, "class", classes.join(" "));

    const label = [`Row ${rowOf(square)}, column ${columnOf(square)}`, ...regionsOf[square]];
    label.push(contentInWords(game, square, shape));
    if (highlights.clash.has(square)) label.push("clash");
    if (isHinted) label.push(ADVICE[hint.mark]);
    setAttribute(cell, "aria-label", label.join(", "));
  });
}

/** Draw a square's own shape, or else a preview of the one that a hint asks for. */
function drawShape(cell, shape, preview) {
  if (cell.dataset.shape === shape && cell.dataset.preview === preview) return;
  cell.dataset.shape = shape;
  cell.dataset.preview = preview;
  cell.replaceChildren();
  const shown = preview || shape;
  if (shown) cell.append(svg("svg", { viewBox: "0 0 100 100", "aria-hidden": true }, svg("use", { href: `#${shown}` })));
}

function contentInWords(game, square, shape) {
  if (game.isFree(square)) return { "": "empty", dot: "ruled out", cross: "cross", queen: noun }[shape];
  return game.puzzle.placed.includes(square) ? `given ${noun}` : "blocked";
}

/** Leave an unchanged attribute alone, which spares the browser and a screen reader some work. */
function setAttribute(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

/** The square that the keys act on, and that Tab comes back to. */
let cursor = 0;
grid.addEventListener("focusin", (event) => {
  cells[cursor].tabIndex = -1;
  cursor = cells.indexOf(event.target);
  cells[cursor].tabIndex = 0;
});

/** Return the square at a point of the window, or null. */
function squareAt(x, y) {
  const box = grid.getBoundingClientRect();
  const row = Math.floor(((y - box.top) / box.height) * n);
  const column = Math.floor(((x - box.left) / box.width) * n);
  return isOnBoard(row, column) ? row * n + column : null;
}

/** Return the squares along a straight line, since a quick hand skips some between two events. */
function squaresBetween(from, to) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const points = Math.max(1, Math.ceil((4 * length) / (grid.clientWidth / n)));
  const squares = range(points + 1).map((i) =>
    squareAt(from.x + ((to.x - from.x) * i) / points, from.y + ((to.y - from.y) * i) / points),
  );
  return [...new Set(squares)].filter((square) => square !== null);
}

/** `tap` and `rightClick` get a square. `drag` gets its stroke and the squares just passed over. */
function onSquares({ tap, drag, rightClick }) {
  let stroke = null;
  let liftedAt = -Infinity;
  const pointOf = (event) => ({ x: event.clientX, y: event.clientY });
  const targetOf = (event) => cells.indexOf(event.target.closest("[role=gridcell]"));

  grid.addEventListener("pointerdown", (event) => {
    const isPlain = event.isPrimary && event.button === 0; // a second finger is a pinch
    stroke = isPlain ? { start: targetOf(event), point: pointOf(event), isDrag: false } : null;
  });
  addEventListener("pointermove", (event) => {
    if (!stroke) return;
    const from = stroke.point;
    const to = pointOf(event);
    const isUnsteadyTap = Math.hypot(to.x - from.x, to.y - from.y) < 1.5 * SLIP || squareAt(to.x, to.y) === stroke.start;
    if (!stroke.isDrag && isUnsteadyTap) return;
    stroke.isDrag = true;
    stroke.point = to;
    drag(stroke, squaresBetween(from, to));
  });
  addEventListener("pointerup", (event) => {
    if (stroke && !stroke.isDrag) tap(stroke.start);
    stroke = null;
    liftedAt = event.timeStamp;
  });
  addEventListener("pointercancel", () => (stroke = null));
  grid.addEventListener("click", (event) => {
    if (event.timeStamp - liftedAt > 500) tap(targetOf(event)); // from a screen reader, with no pointer
  });
  grid.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    if (!stroke?.isDrag) rightClick(targetOf(event));
    stroke = null;
  });
}

// One finger draws crosses, unless it is needed to move a board that is too large for its window.
new ResizeObserver(() => {
  grid.classList.toggle("scrolls", byId("window").scrollWidth > byId("window").clientWidth + 1);
}).observe(byId("window"));
