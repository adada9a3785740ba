// The board at one node, drawn over the problem's own picture, in units of one square.

const CROWN = byId("crown").getAttribute("d");
const CROSS = byId("cross").getAttribute("d");

const disc = (name, r) => svg("circle", { class: name, cx: 0.5, cy: 0.5, r });
const numeral = (look, number) => svg("text", { class: `count ${look}`, x: 50, y: 52, transform: "scale(.01)" }, number);

class BoardView {
  constructor(element, search) {
    this.element = element;
    this.search = search;
    const { n } = search;
    const margin = n / 15;
    const side = n + 1.1 * margin;
    element.setAttribute("viewBox", `${-margin} ${-margin} ${side} ${side}`);
    this.marks = svg("g");
    element.append(svg("use", { href: "#problem" }), this.rulers(margin), this.marks);
  }

  rulers(margin) {
    const { n } = this.search;
    // Text is laid out in hundredths, because tiny fonts are drawn badly.
    const group = svg("g", { class: "ruler", transform: "scale(.01)", "font-size": 76 * margin });
    for (let i = 0; i < n; i += Math.ceil(n / 12)) {
      const along = 100 * i + 50;
      const beside = -52 * margin;
      group.append(svg("text", { x: along, y: beside }, i));
      group.append(svg("text", { x: beside, y: along }, i));
    }
    return group;
  }

  /** Draw the board of a tree search after a node, or at the start if that is null. */
  show(node) {
    const { search } = this;
    const state = search.stateAt(node);
    const clashes = node && !search.keepsCounts ? node.clashes : []; // the counts tell as much
    const crossed = new Set([...(node?.removed ?? []), ...clashes.map(([square]) => square)]);
    crossed.delete(node?.square);
    const bright = new Set([...state.open, ...state.queens, ...crossed, ...search.placed]);
    const layers = [
      ...(node?.outcome === "solution" ? [] : this.shading(state, bright)),
      ...this.clashLines(clashes),
      ...this.squareMarks(state, crossed, bright, new Set(node?.counted)),
      ...state.queens.map((square) => this.queen(square, square === node.square ? node.outcome : null)),
      ...this.outline(new Set(node?.culprits)),
    ];
    this.paint(layers, state.queens);
  }

  /** Darken the closed squares of the open rows, and fade the rows that are filled. */
  shading(state, bright) {
    const paths = { closed: "", filled: "" };
    for (let square = 0; square < this.search.n ** 2; square++) {
      if (bright.has(square)) continue;
      const look = state.filled.has(this.search.row(square)) ? "filled" : "closed";
      paths[look] += `${this.corner(square)}h1v1h-1z`;
    }
    return Object.entries(paths).map(([look, d]) => svg("path", { class: look, d }));
  }

  /** Return an attack count, a cross or a dot for each square that has one. */
  squareMarks(state, crossed, bright, raised) {
    const { search } = this;
    const marks = [];
    for (let square = 0; square < search.n ** 2; square++) {
      const isGiven = search.placed.includes(square);
      const isInOpenRow = !state.filled.has(search.row(square));
      const count = state.counts.get(square) ?? 0;
      if (search.keepsCounts && isInOpenRow && (count || state.open.has(square)) && !isGiven) {
        marks.push(this.count(square, count, raised.has(square), !bright.has(square)));
      } else if (crossed.has(square)) {
        marks.push(this.cross(square));
      } else if (state.open.has(square) && !isGiven) {
        marks.push(this.at(square, "open", disc("dot", 0.13)));
      }
    }
    return marks;
  }

  paint(marks, queens) {
    this.marks.replaceChildren(...marks);
    const names = queens.map((square) => this.search.name(square)).join(" ");
    this.element.setAttribute("aria-label", names ? `Queens on ${names}` : "The empty board");
  }

  at(square, kind, ...children) {
    const { search } = this;
    const transform = `translate(${search.column(square)} ${search.row(square)})`;
    const attributes = { transform, "data-kind": kind, "data-square": search.name(square) };
    return svg("g", attributes, ...children);
  }

  /** The latest queen has the `outcome` of her step, and stands on a disc of its colour. */
  queen(square, outcome) {
    if (outcome) {
      const crown = svg("path", { class: "queen", d: CROWN, transform: "translate(.12 .1) scale(.0076)" });
      return this.at(square, "queen", disc(`latest ${outcome}`, 0.47), crown);
    }
    if (this.search.placed.includes(square)) return this.at(square, "queen"); // the problem's picture has her
    return this.at(square, "queen", svg("path", { class: "queen", d: CROWN, transform: "scale(.01)" }));
  }

  cross(square) {
    const strokes = ["halo", "cross"].map((name) => svg("path", { class: name, d: CROSS }));
    return this.at(square, "ruled-out", ...strokes);
  }

  count(square, count, isRaised, isClosed) {
    if (isRaised) return this.at(square, "count", disc("raised-disc", 0.36), numeral("raised", count));
    return this.at(square, "count", numeral(isClosed ? "attacked" : "", count));
  }

  corner(square) {
    return `M${this.search.column(square)} ${this.search.row(square)}`;
  }

  /** Draw one line around the squares that a failure is about. */
  outline(squares) {
    const { n } = this.search;
    let d = "";
    for (const square of squares) {
      const corner = this.corner(square);
      const column = this.search.column(square);
      if (!squares.has(square - n)) d += `${corner}h1`;
      if (!squares.has(square + n)) d += `${corner}m0 1h1`;
      if (column === 0 || !squares.has(square - 1)) d += `${corner}v1`;
      if (column === n - 1 || !squares.has(square + 1)) d += `${corner}m1 0v1`;
    }
    return ["culprits halo", "culprits"].map((name) => svg("path", { class: name, d }));
  }

  clashLines(clashes) {
    const centre = (square) => `${this.search.column(square)}.5 ${this.search.row(square)}.5`;
    const d = clashes.map(([from, to]) => `M${centre(from)}L${centre(to)}`).join("");
    return ["clash halo", "clash"].map((name) => svg("path", { class: name, d }));
  }
}
