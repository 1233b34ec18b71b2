// Which part of which box a pointer means. Lengths here are pixels on screen.

import { rotate } from "./geometry.js";

// Where parts lie together, the earliest of these wins. So a small box is never out of reach.
const [SMALL_BODY, NAME, KNOB, CORNER, EDGE, BODY] = [0, 1, 2, 3, 4, 5];

// In reaches, as in stage.css.
const LEAST_FRAME = 3;
const KNOB_GAP = 2.5;

/** A small box's handles stand off from it on a frame, and only while it has the focus. */
export const isSmall = ({ width, height }, reach) => Math.min(width, height) < LEAST_FRAME * reach;

/**
 * The best grip at `point`, if any. `boxes` are `{side, shape, name, isFocused, hasKnob}`, where
 * `name` is the rectangle of the box's name. A grip has a `side`, and `edges` or `turns` unless it
 * moves the box.
 */
export function gripAt(point, boxes, reach) {
  const grips = boxes.flatMap((box) =>
    gripsOf(box, point, reach).map((grip) => ({ ...grip, side: box.side })));
  return grips.sort((a, b) => a.rank - b.rank || a.cost - b.cost || a.offset - b.offset)[0];
}

function gripsOf({ shape, name, isFocused, hasKnob }, [x, y], reach) {
  const along = rotate([x - shape.x, y - shape.y], -shape.angle);
  const offset = Math.hypot(...along);
  const halves = [shape.width / 2, shape.height / 2];
  const frame = halves.map((half) => Math.max(half, (LEAST_FRAME * reach) / 2));
  const beyond = along.map((at, axis) => Math.abs(at) - frame[axis]);
  const edges = along.map((at, axis) => (beyond[axis] > -reach / 2 ? Math.sign(at) : 0));
  const grips = [];

  if (x >= name.left && x <= name.right && y >= name.top && y <= name.bottom) {
    grips.push({ rank: NAME, cost: 0, offset });
  }
  if (!edges.some(Boolean)) {
    const gaps = along.map((at, axis) => Math.max(Math.abs(at) - halves[axis], 0));
    if (isSmall(shape, reach)) grips.push({ rank: SMALL_BODY, cost: Math.hypot(...gaps), offset });
    return [...grips, { rank: BODY, cost: shape.width * shape.height, offset }];
  }
  if (isSmall(shape, reach) && !isFocused) return grips;

  const toKnob = Math.hypot(along[0] - frame[0] - KNOB_GAP * reach, along[1]);
  if (hasKnob && toKnob <= 1.25 * reach) grips.push({ rank: KNOB, cost: toKnob, turns: true });
  if (Math.max(...beyond) <= reach) {
    const cost = Math.hypot(...beyond.filter((_, axis) => edges[axis]));
    grips.push({ rank: edges.every(Boolean) ? CORNER : EDGE, cost, offset, edges });
  }
  return grips;
}
