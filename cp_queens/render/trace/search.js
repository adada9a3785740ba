// One engine's recorded search. Nothing here knows how queens attack: it only replays the record.
// A square is the number row * n + column. Step 0 is the empty board, and step k shows node k - 1.

/** What a tree search and a local search have in common. It has every key of its `run` in page.py. */
class Recording {
  constructor(run, n, placed) {
    Object.assign(this, run, { n, placed });
  }

  row(square) {
    return Math.floor(square / this.n);
  }

  column(square) {
    return square % this.n;
  }

  name(square) {
    return `${this.row(square)},${this.column(square)}`;
  }
}

class Search extends Recording {
  constructor(run, n, placed) {
    super(run, n, placed);
    this.given = placed.filter((square) => !this.open.includes(square)); // these are never nodes
    this.root = { depth: -1, children: [], first: 0, last: 0, failures: 0, solutions: 0 };
    this.levels = 0;
    this.nodes.forEach((node, id) => this.link(node, id));
    this.length = this.nodes.length;
    this.leaves = this.root.last + 1;
    this.keepsCounts = this.nodes.some((node) => node.counted.length);
    this.solutionSteps = this.nodes.filter((node) => node.outcome === "solution").map((node) => node.id + 1);
  }

  /** Hang a node in the tree, and give it the totals so far. */
  link(node, id) {
    const previous = this.nodes[id - 1] ?? this.root;
    node.id = id;
    node.above = this.nodes[node.parent] ?? this.root;
    node.above.children.push(node);
    node.children = [];
    node.depth = node.above.depth + 1;
    node.takenBack = previous.depth - node.above.depth;
    node.failures = previous.failures + Number(node.outcome === "fail");
    node.solutions = previous.solutions + Number(node.outcome === "solution");
    for (const key of ["removed", "counted", "culprits", "clashes"]) node[key] ??= []; // left out if empty
    this.levels = Math.max(this.levels, node.depth + 1);
    this.root.last = node.last;
  }

  /** Return the node of a step, or null at step 0. Past its last node a search stays where it ended. */
  nodeAt(step) {
    return this.nodes[Math.min(step, this.nodes.length) - 1] ?? null;
  }

  pathTo(node) {
    const path = [];
    for (let each = node; each && each !== this.root; each = each.above) path.unshift(each);
    return path;
  }

  /** Return the queens, the filled rows, the open squares and the attack counts, once a node is made. */
  stateAt(node) {
    const path = this.pathTo(node);
    const queens = path.map((each) => each.square);
    const filled = new Set([...this.given, ...queens].map((square) => this.row(square)));
    const open = new Set(this.open.filter((square) => !filled.has(this.row(square))));
    const counts = new Map();
    for (const each of path) {
      for (const square of each.removed) open.delete(square);
      for (const square of each.counted) counts.set(square, (counts.get(square) ?? 0) + 1);
    }
    return { queens, filled, open, counts };
  }
}
