// Finds the grip under a pointer: the part of a box that a drag would move, resize or rotate.
// Lengths are pixels on screen, and `grabRadius` is how far off the pointer may be.

import { rotate } from "./geometry.js";

// Where parts overlap, the earliest of these wins, so that a small box can always be grabbed.
const [SMALL_BODY, NAME, KNOB, CORNER, EDGE, BODY] = [0, 1, 2, 3, 4, 5];

/** The least side of the outline that carries a box's handles, in grab radii, as in stage.css. */
const LEAST_OUTLINE = 3;
/** The distance from that outline to the knob that rotates the box, in grab radii. */
const KNOB_GAP = 2.5;

/**
 * Tells whether a box is too small to carry handles. They then stand off from it on a larger
 * outline, and show only while it has the focus.
 */
export const isSmall = ({ width, height }, grabRadius) =>
  Math.min(width, height) < LEAST_OUTLINE * grabRadius;

/**
 * Returns the best grip at `point`, if any.
 * `boxes` are `{side, shape, name, isFocused, hasKnob}`, where `name` is the rectangle of the box's
 * name. A grip has a `side`, and `edges` or `rotates` unless it moves the box.
 */
export function gripAt(point, boxes, grabRadius) {
  const grips = boxes.flatMap((box) =>
    gripsOf(box, point, grabRadius).map((grip) => ({ ...grip, side: box.side })));
  return grips.sort((a, b) => a.rank - b.rank || a.cost - b.cost || a.offset - b.offset)[0];
}

/** Returns every grip of one box at a point, each with a `rank` and a `cost`. Lower is better. */
function gripsOf({ shape, name, isFocused, hasKnob }, [x, y], grabRadius) {
  const along = rotate([x - shape.x, y - shape.y], -shape.angle);
  const offset = Math.hypot(...along);
  const halves = [shape.width / 2, shape.height / 2];
  const outline = halves.map((half) => Math.max(half, (LEAST_OUTLINE * grabRadius) / 2));
  const beyond = along.map((at, axis) => Math.abs(at) - outline[axis]);
  const edges = along.map((at, axis) => (beyond[axis] > -grabRadius / 2 ? Math.sign(at) : 0));
  const grips = [];

  if (x >= name.left && x <= name.right && y >= name.top && y <= name.bottom) {
    grips.push({ rank: NAME, cost: 0, offset });
  }
  if (!edges.some(Boolean)) {
    const gaps = along.map((at, axis) => Math.max(Math.abs(at) - halves[axis], 0));
    if (isSmall(shape, grabRadius)) {
      grips.push({ rank: SMALL_BODY, cost: Math.hypot(...gaps), offset });
    }
    return [...grips, { rank: BODY, cost: shape.width * shape.height, offset }];
  }
  if (isSmall(shape, grabRadius) && !isFocused) return grips;

  const toKnob = Math.hypot(along[0] - outline[0] - KNOB_GAP * grabRadius, along[1]);
  if (hasKnob && toKnob <= 1.25 * grabRadius) {
    grips.push({ rank: KNOB, cost: toKnob, rotates: true });
  }
  if (Math.max(...beyond) <= grabRadius) {
    const cost = Math.hypot(...beyond.filter((_, axis) => edges[axis]));
    grips.push({ rank: edges.every(Boolean) ? CORNER : EDGE, cost, offset, edges });
  }
  return grips;
}
