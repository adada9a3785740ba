// What both pages use to make elements and to follow a pointer. Text never goes in as markup.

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
  let down = null; // the event that began the press
  let isDragging = false;
  const movedAcross = (event) => Math.abs(event.clientX - down.clientX);
  const movedDown = (event) => Math.abs(event.clientY - down.clientY);
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    down = event;
    isDragging = event.pointerType === "mouse";
    element.setPointerCapture(event.pointerId);
    if (isDragging) press(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (!down) return;
    if (movedAcross(event) > Math.max(SLIP, movedDown(event))) isDragging = true;
    if (isDragging) drag(event);
  });
  element.addEventListener("pointerup", (event) => {
    const isTap = down && !isDragging && Math.max(movedAcross(event), movedDown(event)) <= SLIP;
    if (isTap) press(down);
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
