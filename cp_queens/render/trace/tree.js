// A window on the tree, a few leaves wide. Only what is inside it is drawn, so size costs nothing.
// A node stands over the middle of its leaves in view, which keeps the whole path in sight.

const SHAPES = {
  open: ["circle", { r: 1 }],
  fail: ["path", { d: "M-.92 -.92H.92V.92H-.92Z" }],
  solution: ["path", { d: "M0 -1.35L1.35 0L0 1.35L-1.35 0Z" }],
};

class TreeView {
  /** `goTo` takes a step. `onDraw` hears which leaves are in view. */
  constructor(element, search, goTo, onDraw) {
    this.element = element;
    this.window = element.parentElement;
    this.search = search;
    this.onDraw = onDraw;
    this.node = null;
    // Not on click, because during play an element is gone before a click on it ends.
    onPointer(element, (event) => {
      const target = event.target.closest("[data-id]");
      if (target) goTo(Number(target.dataset.id) + 1);
    });
    element.addEventListener("pointerover", (event) => {
      const node = search.nodes[event.target.closest("[data-id]")?.dataset.id];
      this.window.title = node ? `Step ${grouped(node.id + 1)}: ${node.reason ?? search.name(node.square)}` : "";
    });
    element.addEventListener("wheel", (event) => this.pan(event), { passive: false });
    this.measure();
  }

  /** Fit the nodes to the window: their `radius`, the `room` in leaves, and the gaps `across` and `down`. */
  measure() {
    const { search } = this;
    const { clientWidth: width, clientHeight: height } = this.window;
    const least = rem() * (search.n > 10 ? 0.95 : 0.76);
    const roomy = Math.min(height / (search.levels + 1) / 2.6, width / search.leaves / 2.6);
    this.radius = clamp(roomy, least, 1.2 * rem());
    this.room = Math.min(search.leaves, Math.max(3, Math.floor(width / (2.4 * this.radius) - 0.5)));
    this.side = 0.5 * this.radius;
    this.across = (width - 2 * this.side) / this.room;
    this.left = -Infinity; // the first leaf in view, which the next `show` chooses afresh
    this.top = 0.6 * rem();
    const spare = height - this.top - 1.6 * this.radius;
    this.down = clamp(spare / Math.max(1, search.levels), 2.25 * this.radius, 4.5 * rem());
    const tall = Math.floor(this.y(search.levels - 1) + 1.6 * this.radius);
    this.element.setAttribute("height", tall);
    this.element.setAttribute("viewBox", `0 0 ${width} ${tall}`); // so that it shrinks to fit paper
  }

  show(node) {
    this.node = node;
    const leaf = node?.first ?? 0;
    // The window moves seldom and far, which is easier to follow than a constant creep.
    if (leaf < this.left || leaf >= this.left + this.room) {
      this.left = leaf - Math.floor(this.room / 3);
    }
    this.draw();
  }

  /** Scroll a tree that is taller than its window. This makes the browser lay the page out. */
  scrollToNode() {
    const y = this.y(this.node?.depth ?? -1);
    const { scrollTop, clientHeight } = this.window;
    this.window.scrollTop = clamp(scrollTop, y + 2 * this.down - clientHeight, y - 2 * this.down);
  }

  pan(event) {
    const distance = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (!event.shiftKey && Math.abs(distance) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    this.left += Math.sign(distance) * Math.ceil(Math.abs(distance) / this.across);
    this.draw();
  }

  draw() {
    const { search } = this;
    this.left = clamp(this.left, 0, search.leaves - this.room);
    const right = this.left + this.room - 1;
    const path = new Set(search.pathTo(this.node));
    const latest = this.node?.id ?? -1;
    const edges = { "to-come": "", past: "", "on-path": "" };
    const nodes = [];
    const lookOf = (node) => {
      if (path.has(node)) return "on-path";
      return node.id > latest ? "to-come" : "past";
    };
    const visit = (above) => {
      for (const node of above.children) {
        const look = lookOf(node);
        edges[look] += `M${this.point(above)}L${this.point(node)}`;
        if (node.last < this.left || node.first > right) continue;
        nodes.push(this.mark(node, look));
        visit(node);
      }
    };
    visit(search.root);
    const root = svg("circle", { class: "root", "data-id": -1, cx: this.x(search.root), cy: this.top, r: 0.6 * this.top });
    const line = ([look, d]) => svg("path", { class: `edge ${look}`, d });
    this.element.replaceChildren(...Object.entries(edges).map(line), root, ...nodes);
    this.onDraw(this.left, this.room);
  }

  /** A node out of view lies just past the edge, so the line to it shows that it is there. */
  x(node) {
    const inView = (leaf) => clamp(leaf - this.left, 0, this.room - 1);
    if (node.last < this.left) return -this.across;
    if (node.first >= this.left + this.room) return (this.room + 1.5) * this.across;
    return this.side + ((inView(node.first) + inView(node.last) + 1) / 2) * this.across;
  }

  y(depth) {
    return this.top + (depth + 1) * this.down;
  }

  point(node) {
    return `${this.x(node)} ${this.y(node.depth)}`;
  }

  mark(node, look) {
    const [tag, outline] = SHAPES[node.outcome];
    const label = this.search.name(node.square);
    const size = this.radius * Math.min(0.96, 3.3 / label.length);
    const transform = `scale(${this.radius})`;
    const isCurrent = node === this.node;
    return svg(
      "g",
      {
        class: `node ${look}`,
        transform: `translate(${this.point(node)})`,
        "data-id": node.id,
        "data-outcome": node.outcome,
        "aria-current": isCurrent,
      },
      ...(isCurrent ? [svg("circle", { class: "spotlight", r: 1.5, transform })] : []),
      svg(tag, { class: `shape ${node.outcome}`, ...outline, transform }),
      svg("text", { "font-size": size }, label),
    );
  }
}

// The whole tree in a strip: a bar down to each leaf, and a diamond for each solution.

class Overview {
  constructor(element, search, goTo) {
    this.element = element;
    this.search = search;
    this.leaves = search.nodes.filter((node) => !node.children.length);
    const follow = (event) => {
      const { left, width } = element.getBoundingClientRect();
      const index = Math.floor(((event.clientX - left) / width) * search.leaves);
      const leaf = this.leaves[clamp(index, 0, search.leaves - 1)];
      if (leaf) goTo(leaf.id + 1);
    };
    onPointer(element, follow, follow);
  }

  /** Draw the strip, which is needed only when its size changes. */
  paint() {
    const canvas = this.element.querySelector("canvas");
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const { width, height } = canvas;
    const across = width / this.search.leaves;
    const r = height / 8; // of a diamond
    const down = (height - r) / this.search.levels;
    const pen = canvas.getContext("2d");
    const colour = (name) => getComputedStyle(canvas).getPropertyValue(name);
    pen.fillStyle = "#b9b0a4";
    for (const leaf of this.leaves) {
      pen.fillRect(leaf.first * across, 0, Math.max(0.5, 0.9 * across), (leaf.depth + 1) * down);
    }
    pen.fillStyle = colour("--solution");
    for (const leaf of this.leaves.filter((node) => node.outcome === "solution")) {
      const x = (leaf.first + 0.5) * across;
      const y = height - r;
      pen.fill(new Path2D(`M${x} ${y - r}l${r} ${r}l${-r} ${r}l${-r} ${-r}z`));
    }
  }

  /** Frame the leaves that the window on the tree shows. */
  frame(left, room) {
    const { style } = this.element.querySelector(".in-view");
    style.left = this.share(left);
    style.width = this.share(room);
  }

  show(node) {
    this.element.querySelector(".now").style.left = this.share(node ? node.first + 0.5 : 0);
  }

  share(leaves) {
    return `${(100 * leaves) / this.search.leaves}%`;
  }
}
