// Boxes are [left, top, right, bottom] in whole pixels. This is only what editing and drawing
// need: scores come from the service.

export const WIDTH = 160;
export const HEIGHT = 120;
export const EDGES = ["left", "top", "right", "bottom"];

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const area = ([left, top, right, bottom]) => (right - left) * (bottom - top);
export const centre = ([left, top, right, bottom]) => [(left + right) / 2, (top + bottom) / 2];
export const enclosure = (a, b) => a.map((edge, i) => (i < 2 ? Math.min : Math.max)(edge, b[i]));

export function intersection(a, b) {
  const [left, top, right, bottom] = a.map((edge, i) => (i < 2 ? Math.max : Math.min)(edge, b[i]));
  return [left, top, Math.max(left, right), Math.max(top, bottom)];
}

export function moved([left, top, right, bottom], dx, dy) {
  const x = clamp(dx, -left, WIDTH - right);
  const y = clamp(dy, -top, HEIGHT - bottom);
  return [left + x, top + y, right + x, bottom + y];
}

/** Moves the named edges, each no further than the stage's side or the opposite edge. */
export function resized([left, top, right, bottom], dx, dy, edges) {
  return [
    edges.includes("left") ? clamp(left + dx, 0, right) : left,
    edges.includes("top") ? clamp(top + dy, 0, bottom) : top,
    edges.includes("right") ? clamp(right + dx, left, WIDTH) : right,
    edges.includes("bottom") ? clamp(bottom + dy, top, HEIGHT) : bottom,
  ];
}
