// Everything that is shown of one engine.

/** A subclass adds the board and the history, and has `fit` and `draw`. */
class Panel {
  constructor(parent, search, goTo, template) {
    this.search = search;
    this.element = byId("panel").content.firstElementChild.cloneNode(true);
    this.part(".history").prepend(byId(template).content.cloneNode(true));
    parent.append(this.element);
    this.step = 0;
    this.part("h2").textContent = search.engine;
    this.part(".summary").textContent = `In all: ${search.summary}`;
    this.part(".own-solution").onclick = () => goTo(this.nextSolution() ?? this.step);
    new ResizeObserver(() => this.fit()).observe(this.part(".history > div"));
    addEventListener("resize", () => (this.part(".words").style.minHeight = ""));
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  nextSolution() {
    return this.search.solutionSteps.find((step) => step > this.step);
  }

  show(step) {
    this.step = step;
    this.part(".own-solution").ariaDisabled = this.nextSolution() === undefined;
    this.draw(step);
  }

  /** Show the totals, and the `words`: pairs of a style and a sentence, the most telling first. */
  tell(totals, words) {
    const figure = ([name, total]) =>
      html("div", name, html("dt", "", name), html("dd", "", grouped(total)));
    this.part(".totals").replaceChildren(...Object.entries(totals).map(figure));
    const box = this.part(".words");
    box.replaceChildren(...words.map(([kind, sentence]) => html("p", kind, sentence)));
    // The box grows to hold its text and never shrinks, so that the tree does not jump in play.
    box.style.minHeight = `${box.offsetHeight}px`;
  }
}

class TreePanel extends Panel {
  constructor(parent, search, goTo) {
    super(parent, search, goTo, "tree-history");
    this.board = new BoardView(this.part(".board"), search);
    this.overview = new Overview(this.part(".overview"), search, goTo);
    const onDraw = (left, room) => this.overview.frame(left, room);
    this.tree = new TreeView(this.part(".tree"), search, goTo, onDraw);
  }

  fit() {
    this.tree.measure();
    this.tree.show(this.node);
    this.tree.scrollToNode();
    this.overview.paint();
  }

  draw(step) {
    const node = this.search.nodeAt(step);
    if (node === this.node) return;
    this.node = node;
    this.board.show(node);
    this.overview.show(node);
    this.tell(this.totals(node), this.words(node));
    this.tree.show(node);
  }

  totals(node) {
    const totals = { nodes: node ? node.id + 1 : 0, failures: node?.failures ?? 0 };
    if (this.search.hasChecks) totals.checks = node?.checks ?? this.search.rootChecks;
    totals.solutions = node?.solutions ?? 0;
    return totals;
  }

  words(node) {
    const words = node ? this.wordsOnNode(node) : this.wordsAtStart();
    const isLast = (node?.id ?? -1) === this.search.nodes.length - 1;
    if (isLast) words.unshift(["ending", this.search.ending]);
    return words;
  }

  wordsAtStart() {
    const { search } = this;
    const words = [];
    if (search.rootFailure) words.push(["fail", `✗ Fails: ${search.rootFailure}.`]);
    else words.push(["move", `At the start: ${plural(search.open.length, "square")} open.`]);
    if (search.rootNote) words.push(["detail", `${capital(search.rootNote)}.`]);
    if (search.nodes.length) words.push(["detail", "Step, play, or click a node."]);
    return words;
  }

  wordsOnNode(node) {
    const { search } = this;
    const back = node.takenBack ? `Take back ${plural(node.takenBack, "queen")}. ` : "";
    const words = [["move", `${back}Put a queen on ${search.name(node.square)}.`]];
    if (node.outcome === "fail") {
      words.push(["fail", `✗ Fails: ${node.reason}.`]);
      if (node.details) words.push(["detail", `${capital(node.details)}.`]);
    }
    if (node.outcome === "solution") {
      const columns = search.solutions[node.solutions - 1];
      words.push(["solution", `◆ Solution ${node.solutions}: ${columns}`]);
    }
    if (node.removed.length) {
      const names = node.removed.map((each) => search.name(each)).join(" ");
      words.push(["removed", `Removes ${plural(node.removed.length, "square")}: ${names}.`]);
    }
    if (node.counted.length) {
      const counts = plural(node.counted.length, "attack count");
      words.push(["detail", `Raises ${counts}, shown on white.`]);
    }
    if (node.note) words.push(["detail", `${capital(node.note)}.`]);
    return words;
  }
}
