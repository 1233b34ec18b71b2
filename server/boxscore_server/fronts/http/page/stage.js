// Draws the boxes over a grid. Lengths here are hundredths of the stage's width.

import { bySide, tidy } from "./formats.js";
import { corners, enclosure } from "./geometry.js";
import { isSmall } from "./grips.js";
import { ASPECT, View } from "./view.js";

const [WIDTH, HEIGHT] = [100, 100 / ASPECT];
const DIGIT_WIDTH = 2.2;

const stage = document.getElementById("stage");

/** The part of the plane that the stage shows. */
export let view = new View([{ x: 50, y: 50, width: 100, height: 100, angle: 0 }]);
/** The shape of each side, or null for a box that cannot be drawn. */
export let shapes = {};

/** Returns how many pixels a pointer may be from a handle and still grab it. */
export const grabRadius = () =>
  parseFloat(getComputedStyle(stage).getPropertyValue("--grab-radius"));

const visible = () => Object.values(shapes).filter(Boolean);

addEventListener("resize", draw);

/** Draws these shapes of the two sides. With `isRotated`, they get a knob for rotating. */
export function showShapes(next, isRotated) {
  shapes = next;
  stage.parentElement.classList.toggle("rotated", isRotated);
  draw();
}

/** Zooms the stage to show these shapes, or by default the ones on it. */
export function fitStage(to = visible()) {
  if (to.length) view = new View(to);
  draw();
}

/** Fits the stage only if a box has left it, or if the two fill less than this share of it. */
export function keepInSight(share = 0) {
  if (!view.shows(visible(), visible().length === 2 ? share : 0)) fitStage();
}

function draw() {
  drawGrid();
  const drawn = bySide((side) => shapes[side] && view.project(shapes[side], WIDTH));
  const { pred, target } = drawn;
  const higher = pred && target && pred.y < target.y ? "pred" : "target";
  for (const [side, shape] of Object.entries(drawn)) {
    for (const part of stage.querySelectorAll(`.${side}`)) part.hidden = !shape;
    if (!shape) continue;
    drawBox(side, shape);
    drawName(side, shape, side === higher);
  }
  document.getElementById("pair").toggleAttribute("hidden", !pred || !target);
  if (pred && target) drawPair(pred, target);
}

function drawBox(side, shape) {
  const box = document.getElementById(side);
  place(box, { ...shape, angle: shape.angle % 360 });
  const onScreen = view.project(shapes[side], stage.clientWidth);
  box.classList.toggle("small", isSmall(onScreen, grabRadius()));
}

/** Places a side's name at its box's highest or lowest edge or corner. */
function drawName(side, shape, isAbove) {
  const tag = document.getElementById(`${side}-tag`);
  const [, top, , bottom] = enclosure([shape]);
  const edge = isAbove ? top : bottom;
  const ends = corners(shape).filter(([, y]) => Math.abs(y - edge) < 1);
  place(tag, { x: ends.reduce((sum, [x]) => sum + x, 0) / ends.length, y: shape.y, edge });
  tag.classList.toggle("above", isAbove);
}

/** Draws what the scores measure: the intersection, the enclosing box and the centres' distance. */
function drawPair(pred, target) {
  const [left, top, right, bottom] = enclosure([pred, target]);
  trace("intersection", `M${corners(pred)}Z`);
  trace("target-outline", `M${corners(target)}Z`);
  trace("enclosure", `M${left},${top}H${right}V${bottom}H${left}Z L${right},${bottom}`);
  trace("distance", `M${pred.x},${pred.y} ${target.x},${target.y}`);
}

function drawGrid() {
  const [columns, rows] = [ticks(view.left, WIDTH), ticks(view.top, HEIGHT)];
  const lines = columns.map(({ at }) => `M${at},0V${HEIGHT}`);
  trace("grid", lines.concat(rows.map(({ at }) => `M0,${at}H${WIDTH}`)).join(""));

  // Long numbers would run into each other, so only every few columns have one.
  const room = DIGIT_WIDTH * (1 + Math.max(...columns.map(({ text }) => text.length)));
  const stride = Math.ceil(room / ((WIDTH * view.spacing) / view.width));
  const named = columns.filter(({ at }) => at < WIDTH - room).filter((_, i) => i % stride === 0);
  document.getElementById("columns").replaceChildren(...named.map(label));
  document.getElementById("rows").replaceChildren(...rows.filter(({ at }) => at > 9).map(label));
}

/** Returns the position and the text of each grid line, along an axis that begins at `start`. */
function ticks(start, length) {
  const { spacing, width } = view;
  const first = Math.ceil(start / spacing);
  const values = Array.from({ length: width / spacing + 1 }, (_, i) => (first + i) * spacing);
  return values
    .map((value) => ({ at: (WIDTH * (value - start)) / width, text: tidy(value, [spacing]) }))
    .filter(({ at }) => at < length);
}

/** Returns the element that labels one grid line. */
function label({ at, text }) {
  const element = Object.assign(document.createElement("span"), { textContent: text });
  place(element, { at });
  return element;
}

/** Positions an element by setting each measure as a CSS variable. */
function place(element, measures) {
  for (const [name, value] of Object.entries(measures)) {
    element.style.setProperty(`--${name}`, value + (name === "angle" ? "deg" : "cqw"));
  }
}

/** Sets the path data of the SVG element with this id. */
function trace(id, path) {
  document.getElementById(id).setAttribute("d", path);
}
