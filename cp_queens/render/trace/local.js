// A local search. Step 0 is its start, and every step has a full board.

class LocalSearch extends Recording {
  constructor(run, n, placed) {
    super(run, n, placed);
    this.length = Math.max(0, this.steps.length - 1);
    this.reach = this.reach.map((columns) => new Set(columns));
    this.solutionSteps = this.steps.flatMap((state, step) => (state.cost ? [] : [step]));
    this.totals = { moves: 0, sideways: 0, restarts: -1, successes: 0 };
    for (const state of this.steps) {
      if (state.isStart) this.totals.restarts += 1;
      else this.totals.moves += 1;
      if (state.isSideways) this.totals.sideways += 1;
      if (state.cost === 0) this.totals.successes += 1;
      state.totals = { ...this.totals };
    }
  }

  /** Return the rows whose queens attack a square. */
  attackers(board, row, column) {
    const attacks = (r) => this.reach[Math.abs(row - r)].has((column - board[r]) * Math.sign(row - r));
    return [...board.keys()].filter(attacks);
  }

  /** Return each move that the search weighs in a state, as its square and the cost after it. */
  weighedMoves(state) {
    const { board, tried } = state;
    if (this.weighs === "all") return board.flatMap((_, row) => this.movesIn(state, row));
    if (tried === null) return [];
    const moves = this.movesIn(state, this.row(tried));
    return this.weighs === "row" ? moves : moves.filter(({ square }) => square === tried);
  }

  movesIn({ board, cost }, row) {
    const withoutHer = cost - this.attackers(board, row, board[row]).length;
    return this.columns[row]
      .filter((column) => column !== board[row])
      .map((column) => ({ square: row * this.n + column, cost: withoutHer + this.attackers(board, row, column).length }));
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

  draw(clock) {
    const { search } = this;
    const step = Math.min(clock, search.length);
    const state = search.steps[step];
    if (!state) return this.tell({}, [["ending", search.ending]]);
    if (state === this.state) return;
    this.state = state;
    const moves = state.cost ? search.weighedMoves(state) : [];
    this.drawBoard(state, state.isStart ? state : search.steps[step - 1], moves);
    const words = this.words(state, moves);
    if (step === search.length) words.unshift(["ending", search.ending]);
    this.tell(this.totals(state), words);
    this.chart.show(step);
  }

  /** Return the counts so far, without those that stay at 0 for the whole search. */
  totals({ totals, cost }) {
    const { search } = this;
    const shown = { [search.unit]: totals.moves, cost };
    if (search.totals.sideways) shown.sideways = totals.sideways;
    if (search.totals.restarts > 0) {
      shown.restarts = totals.restarts;
      shown.successes = totals.successes;
    }
    return shown;
  }

  words(state, moves) {
    const words = [["move", `${capital(state.move)}.`]];
    if (state.why) words.push(["why", `${capital(state.why)}.`]);
    if (state.cost === 0) {
      const label = state.isRepeat ? "A solution that was found before" : "Solution";
      words.push(["solution", `◆ ${label}: ${state.board.join(" ")}`]);
    } else if (this.search.weighs === "all" && moves.length) {
      words.push(["detail", this.outlook(state.cost, moves)]);
    }
    return words;
  }

  outlook(now, moves) {
    const least = leastCost(moves);
    const best = plural(moves.filter(({ cost }) => cost === least).length, "move");
    if (least < now) return `The lowest cost in reach is ${least}, by ${best}.`;
    if (least === now) return `A plateau: no move lowers the cost, and ${best} would keep it.`;
    return "A local minimum: every move raises the cost.";
  }

  drawBoard(state, before, moves) {
    const { search, board: view } = this;
    const queens = state.board.map((column, row) => row * search.n + column);
    const clashes = [];
    state.board.forEach((column, row) => {
      for (const other of search.attackers(state.board, row, column)) {
        if (other < row) clashes.push([queens[other], queens[row]]);
      }
    });
    const isLatest = (row) => {
      if (state.tried === null) return state.board[row] !== before.board[row]; // as in a generation
      return row === search.row(state.tried);
    };
    const outcome = state.cost ? "open" : "solution";
    const layers = [
      ...view.clashLines(clashes),
      ...this.attemptLine(state, before),
      ...this.costs(state, moves),
      ...queens.map((square, row) => view.queen(square, isLatest(row) ? outcome : null)),
    ];
    view.paint(layers, queens);
  }

  /** For a search that tries one move at a time, draw a line from the queen's old square. */
  attemptLine({ tried }, before) {
    const { search } = this;
    if (search.weighs !== "one" || tried === null) return [];
    const row = search.row(tried);
    return [svg("path", { class: "attempt", d: `M${before.board[row]}.5 ${row}.5H${search.column(tried)}.5` })];
  }

  /** Write on each weighed square the cost after a move there. */
  costs(state, moves) {
    const least = leastCost(moves);
    const lookOf = ({ square, cost }) => {
      if (square === state.tried) return "refused"; // or else the queen would be there
      if (cost > state.cost) return null;
      if (cost === state.cost) return "level";
      return cost === least ? "best" : "lower";
    };
    return moves.map((move) => {
      const look = lookOf(move);
      const marks = look ? [disc(look, 0.4)] : [];
      return this.board.at(move.square, "cost", ...marks, numeral("table", move.cost));
    });
  }
}

const leastCost = (moves) => Math.min(...moves.map(({ cost }) => cost));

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
