// A local search. Step 0 is its start, and every step has a full board.

class LocalSearch extends Recording {
  constructor(run, n, placed) {
    super(run, n, placed);
    this.length = Math.max(0, this.steps.length - 1);
    this.reach = this.reach.map((columns) => new Set(columns));
    this.solutionSteps = this.steps.flatMap((state, step) => (state.cost ? [] : [step]));
    let [moves, restarts] = [0, -1];
    for (const state of this.steps) {
      [moves, restarts] = [moves + !state.isStart, restarts + state.isStart];
      Object.assign(state, { moves, restarts });
    }
    this.hasRestarts = restarts > 0;
  }

  /** Return the rows whose queens attack a square. */
  attackers(board, row, column) {
    const attacks = (r) => this.reach[Math.abs(row - r)].has((column - board[r]) * Math.sign(row - r));
    return [...board.keys()].filter(attacks);
  }

  /** Each move of one queen, with the cost after it. Only climb looks at them all. */
  table({ board, cost }) {
    return (this.columns ?? []).flatMap((columns, row) => {
      const withoutHer = cost - this.attackers(board, row, board[row]).length;
      return columns
        .filter((column) => column !== board[row])
        .map((column) => [row * this.n + column, withoutHer + this.attackers(board, row, column).length]);
    });
  }
}

class LocalPanel extends Panel {
  constructor(parent, search, goTo) {
    super(parent, search, goTo, "cost-history");
    this.board = new BoardView(this.part(".board"), search);
    this.chart = new CostChart(this.part(".costs"), search, goTo);
  }

  fit() {
    this.chart.measure();
    this.chart.show(Math.min(this.step, this.search.length));
  }

  draw(step) {
    const { search } = this;
    step = Math.min(step, search.length);
    const [before, state] = [search.steps[step - 1], search.steps[step]];
    if (!state) return this.tell({}, [["ending", search.ending]]);
    if (state === this.state) return;
    this.state = state;
    const table = search.table(state);
    const least = Math.min(...table.map(([, cost]) => cost));
    this.drawBoard(state, state.isStart ? state : before, table, least);
    const { moves, cost, restarts } = state;
    const words = [["move", `${state.move[0].toUpperCase()}${state.move.slice(1)}.`]];
    if (!cost) words.push(["solution", `◆ Solution: ${state.board.join(" ")}`]);
    else if (table.length) words.push(["detail", this.outlook(cost, table, least)]);
    if (step === search.length) words.unshift(["ending", search.ending]);
    this.tell({ [search.unit]: moves, cost, ...(search.hasRestarts ? { restarts } : {}) }, words);
    this.chart.show(step);
  }

  outlook(now, table, least) {
    const best = plural(table.filter(([, cost]) => cost === least).length, "move");
    if (least < now) return `The lowest cost in reach is ${least}, by ${best}.`;
    if (least === now) return `A plateau: no move lowers the cost, and ${best} would keep it.`;
    return "A local minimum: every move raises the cost.";
  }

  drawBoard({ board, cost }, before, table, least) {
    const { search, board: view } = this;
    const queens = board.map((column, row) => row * search.n + column);
    const clashes = board.flatMap((column, row) =>
      search.attackers(board, row, column).flatMap((r) => (r < row ? [[queens[r], queens[row]]] : [])),
    );
    const numbers = (cost ? table : []).map(([square, after]) => {
      const look = after === cost ? "level" : after > cost ? "" : after === least ? "best" : "lower";
      const place = { x: 50, y: 52, transform: "scale(.01)" };
      const number = svg("text", { class: "count table", ...place }, after);
      return view.at(square, "cost", ...(look ? [disc(look, 0.4)] : []), number);
    });
    const outcome = cost ? "open" : "solution";
    const queen = (square, row) => view.queen(square, board[row] === before.board[row] ? null : outcome);
    view.paint([...view.clashLines(clashes), ...numbers, ...queens.map(queen)], queens);
  }
}

class CostChart {
  constructor(element, search, goTo) {
    this.element = element;
    this.search = search;
    this.most = search.steps.reduce((most, { cost }) => Math.max(most, cost), 1);
    this.last = Math.max(1, search.length);
    const follow = (event) => {
      const x = event.clientX - element.getBoundingClientRect().left;
      goTo(clamp(Math.round((x - this.left) / this.across), 0, search.length));
    };
    onPointer(element, follow, follow);
    this.measure();
  }

  /** Draw the axes and the whole curve, to fit the window. */
  measure() {
    const { clientWidth: width, clientHeight: height } = this.element.parentElement;
    this.left = 2.2 * rem();
    this.floor = height - 1.6 * rem();
    this.across = (width - this.left - rem()) / this.last;
    const y = (cost) => this.floor - ((this.floor - 1.8 * rem()) * cost) / this.most;
    this.points = this.search.steps.map(({ cost }, step) => [this.left + step * this.across, y(cost)]);
    const right = this.left + this.last * this.across;
    const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
    const marks = [
      label(0, rem(), "start", "cost"),
      label(this.left, height - 0.3 * rem(), "start", "step 0"),
      label(right, height - 0.3 * rem(), "end", grouped(this.last)),
    ];
    for (let cost = 0; cost <= this.most; cost += Math.ceil(this.most / 6)) {
      marks.push(svg("path", { class: "grid", d: `M${this.left} ${y(cost)}H${right}` }));
      marks.push(label(this.left - 0.6 * rem(), y(cost) + 0.3 * rem(), "end", cost));
    }
    this.now = svg("g");
    this.element.replaceChildren(...marks, this.line("to-come", this.search.length), this.now);
    this.element.setAttribute("height", height);
    this.element.setAttribute("viewBox", `0 0 ${width} ${height}`);
  }

  line(look, last) {
    const d = this.points.slice(0, last + 1).map((point, step) => `${step ? "L" : "M"}${point}`);
    return svg("path", { class: look, d: d.join("") });
  }

  show(step) {
    if (!this.points.length) return;
    const [cx, cy] = this.points[step];
    const spot = svg("circle", { class: "spotlight", cx, cy, r: 0.35 * rem() });
    this.now.replaceChildren(this.line("past", step), spot);
  }
}
