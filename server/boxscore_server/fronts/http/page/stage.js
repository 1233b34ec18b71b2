// Draws the two boxes, and lets a mouse, a finger or the arrow keys change them.

import {
  EDGES, HEIGHT, WIDTH, area, centre, enclosure, intersection, moved, resized,
} from "./geometry.js";

const CORNERS = [["left", "top"], ["right", "top"], ["left", "bottom"], ["right", "bottom"]];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// Corner marks would hide a box with shorter sides.
const TINY_SIDE = 8;

const stage = document.getElementById("stage");
stage.querySelector("svg").setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);

/** `current()` gives the side's box, and `change(box)` replaces it. */
export function editOnStage(side, current, change) {
  const element = document.getElementById(side);
  for (const edges of [...EDGES.map((edge) => [edge]), ...CORNERS]) {
    element.appendChild(document.createElement("span")).classList.add("grip", ...edges);
  }

  let drag = null;
  element.addEventListener("pointerdown", (event) => {
    if (drag || event.button !== 0) return;
    const edges = EDGES.filter((edge) => event.target.classList.contains(edge));
    drag = { start: event, box: current(), edges };
    event.target.setPointerCapture(event.pointerId);
    element.focus({ preventScroll: true, focusVisible: false });
  });
  element.addEventListener("pointermove", (event) => {
    if (event.pointerId !== drag?.start.pointerId) return;
    const scale = WIDTH / stage.getBoundingClientRect().width;
    const dx = Math.round((event.pageX - drag.start.pageX) * scale);
    const dy = Math.round((event.pageY - drag.start.pageY) * scale);
    change(drag.edges.length ? resized(drag.box, dx, dy, drag.edges) : moved(drag.box, dx, dy));
  });
  for (const end of ["pointerup", "pointercancel"]) {
    element.addEventListener(end, (event) => {
      if (event.pointerId === drag?.start.pointerId) drag = null;
    });
  }

  element.addEventListener("keydown", (event) => {
    const step = ARROWS[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const box = current();
    change(event.shiftKey ? resized(box, ...step, ["right", "bottom"]) : moved(box, ...step));
  });
}

export function drawStage({ pred, target }) {
  drawBox("pred", pred, area(pred) <= area(target));
  drawBox("target", target, area(pred) > area(target));
  drawRectangle("intersection", intersection(pred, target));
  drawRectangle("enclosure", enclosure(pred, target));
  drawLine("diagonal", enclosure(pred, target));
  drawLine("distance", [...centre(pred), ...centre(target)]);
}

function drawBox(side, box, isSmaller) {
  const element = document.getElementById(side);
  const [left, top, right, bottom] = box;
  const [cx, cy] = centre(box);
  Object.assign(element.style, {
    left: `${(100 * left) / WIDTH}%`,
    top: `${(100 * top) / HEIGHT}%`,
    width: `${(100 * (right - left)) / WIDTH}%`,
    height: `${(100 * (bottom - top)) / HEIGHT}%`,
  });
  // The smaller box goes on top, so that one inside the other can still be grabbed.
  element.classList.toggle("smaller", isSmaller);
  element.classList.toggle("tiny", Math.max(right - left, bottom - top) < TINY_SIDE);
  setAttributes(`${side}-centre`, { cx, cy });
}

function drawRectangle(id, [x, y, right, bottom]) {
  setAttributes(id, { x, y, width: right - x, height: bottom - y });
}

function drawLine(id, [x1, y1, x2, y2]) {
  setAttributes(id, { x1, y1, x2, y2 });
}

function setAttributes(id, attributes) {
  const element = document.getElementById(id);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
}
