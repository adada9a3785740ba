// The controls. One clock drives every engine, so at step k each has made k nodes, or has ended.

class Player {
  constructor({ n, placed, runs }) {
    const main = document.querySelector("main");
    const goTo = (step) => this.goTo(step);
    main.dataset.panels = runs.length;
    this.panels = runs.map((run) =>
      run.steps
        ? new LocalPanel(main, new LocalSearch(run, n, placed), goTo)
        : new TreePanel(main, new Search(run, n, placed), goTo),
    );
    byId("tree-legend").hidden = runs.every((run) => run.steps);
    byId("local-legend").hidden = !runs.some((run) => run.steps);
    const searches = this.panels.map((panel) => panel.search);
    this.last = Math.max(...searches.map((search) => search.length));
    this.solutionSteps = searches.flatMap((search) => search.solutionSteps).sort((a, b) => a - b);
    this.frame = null; // the animation frame that is awaited, during play
    byId("scrubber").max = this.last;
    byId("position").style.minWidth = `${2 * grouped(this.last).length + 6}ch`;
    this.address = new Address();
    this.listen();
    this.goTo(this.address.takeKept() ?? this.address.read());
  }

  listen() {
    const actions = {
      start: () => this.goTo(0),
      back: () => this.goTo(this.step - 1),
      forward: () => this.goTo(this.step + 1),
      play: () => (this.frame === null ? this.play() : this.pause()),
      "next-solution": () => this.goTo(this.nextSolution() ?? this.step),
    };
    const keys = {
      Home: actions.start,
      End: () => this.goTo(this.last),
      ArrowLeft: actions.back,
      ArrowRight: actions.forward,
      PageUp: actions.back, // what a presenter's remote sends
      PageDown: actions.forward,
      " ": actions.play,
      n: actions["next-solution"],
      p: () => this.goTo(this.solutionSteps.findLast((step) => step < this.step) ?? this.step),
      "-": () => this.changeSpeed(-1),
      "+": () => this.changeSpeed(1),
      "=": () => this.changeSpeed(1),
    };
    for (let tenths = 0; tenths < 10; tenths++) {
      keys[tenths] = () => this.goTo(Math.round((this.last * tenths) / 10));
    }
    for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
    this.listenToSlider();
    addEventListener("keydown", (event) => {
      const action = keys[event.key] ?? keys[event.key.toLowerCase()];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === " " && event.target.matches("button, summary")) return;
      if (event.key === " " && event.target === byId("speed")) event.target.blur(); // or its list opens
      event.preventDefault();
      action();
    });
    // Only the keyboard leaves the focus on a button, so that Space still plays after a click.
    addEventListener("click", (event) => {
      const isByPointer = event.detail > 0;
      if (isByPointer) event.target.closest("button, summary")?.blur();
    });
    addEventListener("hashchange", () => this.goTo(this.address.read()));
    addEventListener("pagehide", () => this.address.keep(this.step));
    addEventListener("beforeprint", () => {
      this.pause();
      byId("rules").open = true;
    });
  }

  /** A slider jumps as soon as a finger lands on it, even if that finger is about to scroll the page.
   * So while a pointer is on it, its own value is ignored, and `onPointer` decides. */
  listenToSlider() {
    const slider = byId("scrubber");
    let isHeld = false;
    const follow = (event) => {
      const { left, width, height: knob } = slider.getBoundingClientRect();
      const share = (event.clientX - left - knob / 2) / (width - knob);
      this.goTo(Math.round(share * this.last));
    };
    onPointer(slider, follow, follow);
    slider.addEventListener("pointerdown", () => (isHeld = true));
    for (const type of ["mouseup", "touchend", "touchcancel"]) {
      addEventListener(type, () => setTimeout(() => (isHeld = false))); // after the slider's last change
    }
    slider.addEventListener("input", () => {
      if (isHeld) slider.value = this.step;
      else this.goTo(Number(slider.value));
    });
  }

  nextSolution() {
    return this.solutionSteps.find((step) => step > this.step);
  }

  goTo(step) {
    this.pause();
    this.show(step);
  }

  show(step) {
    this.step = clamp(step, 0, this.last);
    byId("scrubber").value = this.step;
    byId("position").value = `step ${grouped(this.step)} of ${grouped(this.last)}`;
    byId("start").ariaDisabled = byId("back").ariaDisabled = this.step === 0;
    byId("forward").ariaDisabled = this.step === this.last;
    byId("next-solution").ariaDisabled = this.nextSolution() === undefined;
    for (const panel of this.panels) panel.show(this.step);
    for (const panel of this.panels) panel.tree?.scrollToNode();
    this.address.write(this.step);
  }

  play() {
    if (this.step === this.last) this.show(0);
    byId("play").firstElementChild.textContent = "Pause";
    let before = null; // the time of the last frame
    let owed = 1; // steps that are due, with their fraction
    const advance = (now) => {
      // A hidden tab gets no frames, and must not leap ahead when it is shown again.
      owed += (Math.min(250, now - (before ?? now)) / 1000) * byId("speed").value;
      before = now;
      if (owed >= 1) this.show(this.step + Math.floor(owed));
      owed %= 1;
      if (this.step === this.last) this.pause();
      else this.frame = requestAnimationFrame(advance);
    };
    this.frame = requestAnimationFrame(advance);
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    byId("play").firstElementChild.textContent = "Play";
  }

  changeSpeed(change) {
    const speed = byId("speed");
    speed.selectedIndex = clamp(speed.selectedIndex + change, 0, speed.length - 1);
  }
}

// Browsers stop a page that changes its address 100 times in half a minute. So after a burst of
// changes, there is a pause before each further one.
const BURST = 30;
const PAUSE = 500; // milliseconds

/** An address that ends in #1000, or in #1,000, is that of step 1,000. */
class Address {
  nextTurn = -Infinity;
  timer = null;

  read() {
    return parseInt(location.hash.slice(1).replace(/[,_]|%2C|%20/gi, ""), 10) || 0;
  }

  write(step) {
    clearTimeout(this.timer);
    if (step === this.read()) return;
    const now = performance.now();
    if (now < this.nextTurn) {
      this.timer = setTimeout(() => this.write(step), this.nextTurn - now);
      return;
    }
    this.nextTurn = Math.max(this.nextTurn, now - BURST * PAUSE) + PAUSE;
    try {
      history.replaceState(null, "", `#${step}`);
    } catch {
      // A notebook's frame has no address of its own.
    }
  }

  /** As the page closes, store a step that the address has not caught up with, for a reload. */
  keep(step) {
    try {
      if (step !== this.read()) sessionStorage.setItem(`cpqueens:${location.href}`, step);
    } catch {
      // Where nothing can be stored, the address has to do.
    }
  }

  /** Return the step that `keep` stored for this address, once; or else null. */
  takeKept() {
    try {
      const key = `cpqueens:${location.href}`;
      const step = parseInt(sessionStorage.getItem(key), 10);
      sessionStorage.removeItem(key);
      return Number.isNaN(step) ? null : step;
    } catch {
      return null;
    }
  }
}

new Player(JSON.parse(byId("data").textContent));
