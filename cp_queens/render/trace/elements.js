// Making elements, and hearing of presses on them. Text goes in only as text, never as markup.

function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  element.append(...children);
  return element;
}

function html(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

const SLIP = 10; // pixels that a finger may move in a tap

/**
 * `press` gets the event that began a press, and `drag` each move of it. A mouse presses at once.
 * A finger may be about to scroll the page, so it counts only when it lifts or moves sideways.
 */
function onPointer(element, press, drag = () => {}) {
  let [down, isDragging] = [null, false];
  const moved = (event) => [event.clientX - down.clientX, event.clientY - down.clientY].map(Math.abs);
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    [down, isDragging] = [event, event.pointerType === "mouse"];
    element.setPointerCapture(event.pointerId);
    if (isDragging) press(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (!down) return;
    const [across, along] = moved(event);
    isDragging ||= across > Math.max(SLIP, along);
    if (isDragging) drag(event);
  });
  element.addEventListener("pointerup", (event) => {
    if (down && !isDragging && Math.max(...moved(event)) <= SLIP) press(down);
    down = null;
  });
  element.addEventListener("pointercancel", () => (down = null));
}

const byId = (id) => document.getElementById(id);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const capital = (words) => words[0].toUpperCase() + words.slice(1);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const grouped = new Intl.NumberFormat("en-US").format;
const plural = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);
