// Lets a mouse, a finger or the keys change the boxes on the stage.

import { SIDES } from "./formats.js";
import { clamp, moved, resized, rotate, rotated } from "./geometry.js";
import { gripAt } from "./grips.js";
import { grabRadius, shapes, view } from "./stage.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const RESIZE_CURSORS = ["ew-resize", "nesw-resize", "ns-resize", "nwse-resize"];

const stage = document.getElementById("stage");
const canRotate = () => stage.matches(".rotated *");
/** Returns the direction of a vector on screen, in degrees counter-clockwise from the right. */
const bearing = ([x, y]) => (Math.atan2(-y, x) * 180) / Math.PI;

let drag = null;

/**
 * Lets the user drag, resize and rotate the boxes. `begin(side)` returns the function that takes
 * each new shape of that side, and `onEditEnd()` is called after the last.
 */
export function editOnStage(begin, onEditEnd) {
  stage.addEventListener("pointerdown", (event) => {
    const grip = !drag && event.button === 0 && gripUnder(event);
    if (!grip) return;
    const [start, shape, change] = [pointOf(event), shapes[grip.side], begin(grip.side)];
    drag = { ...grip, pointer: event.pointerId, start, shape, change };
    stage.setPointerCapture(event.pointerId);
    document.getElementById(grip.side).focus({ preventScroll: true, focusVisible: false });
  });
  // Away from the boxes, a finger still scrolls the page and a click still takes the focus.
  for (const type of ["touchstart", "mousedown"]) {
    stage.addEventListener(type, (event) => drag && event.preventDefault());
  }
  stage.addEventListener("pointermove", (event) => {
    if (!drag) stage.style.cursor = cursorFor(gripUnder(event));
    else if (event.pointerId === drag.pointer) drag.change(draggedTo(pointOf(event)));
  });
  for (const type of ["pointerup", "pointercancel"]) {
    stage.addEventListener(type, (event) => {
      if (event.pointerId !== drag?.pointer) return;
      drag = null;
      onEditEnd();
    });
  }

  stage.addEventListener("keydown", (event) => {
    const shape = !drag && steppedBy(event, shapes[event.target.id]);
    if (!shape) return;
    event.preventDefault();
    begin(event.target.id)(shape);
  });
  stage.addEventListener("keyup", () => drag || onEditEnd());
}

/** Returns a pointer's position in the stage's pixels, kept within the stage. */
function pointOf({ clientX, clientY }) {
  const { left, top, width, height } = stage.getBoundingClientRect();
  return [clamp(clientX - left, 0, width), clamp(clientY - top, 0, height)];
}

/** Returns the grip of a box that is under the pointer, if any. */
function gripUnder(event) {
  const { left, top, width } = stage.getBoundingClientRect();
  const boxes = Object.keys(SIDES).filter((side) => shapes[side]).map((side) => {
    const name = document.getElementById(`${side}-tag`).getBoundingClientRect();
    return {
      side,
      shape: view.project(shapes[side], width),
      name: new DOMRect(name.x - left, name.y - top, name.width, name.height),
      isFocused: document.activeElement.id === side,
      hasKnob: canRotate(),
    };
  });
  return gripAt(pointOf(event), boxes, grabRadius());
}

/** Returns the CSS cursor that shows what dragging this grip would do. */
function cursorFor(grip) {
  if (!grip) return "";
  if (!grip.edges) return grip.rotates ? "grab" : "move";
  const degrees = bearing(rotate(grip.edges, shapes[grip.side].angle));
  return RESIZE_CURSORS[Math.round((degrees + 180) / 45) % 4];
}

/** Returns the dragged box's shape once the pointer is at this point. */
function draggedTo(end) {
  const { shape, start, edges, rotates } = drag;
  const { width } = stage.getBoundingClientRect();
  if (rotates) {
    const centre = view.project(shape, width);
    const [from, to] = [start, end].map(([x, y]) => bearing([x - centre.x, y - centre.y]));
    return rotated(shape, ((to - from + 540) % 360) - 180);
  }
  const pull = end.map((at, axis) => ((at - start[axis]) * view.width) / width);
  if (edges) return resized(shape, rotate(pull, -shape.angle), edges, view.step);
  return moved(shape, pull, view.step);
}

/** Returns the shape after a key has moved, resized or rotated it, or null for any other key. */
function steppedBy({ key, shiftKey, altKey, ctrlKey, metaKey }, shape) {
  if (altKey || ctrlKey || metaKey) return null;
  if (key.toLowerCase() === "r" && canRotate()) return rotated(shape, shiftKey ? -1 : 1);
  const pull = ARROWS[key]?.map((sign) => sign * view.step);
  if (!pull) return null;
  return shiftKey ? resized(shape, pull, [1, 1], view.step) : moved(shape, pull, view.step);
}
