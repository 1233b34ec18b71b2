// A shape is {x, y, width, height, angle}: its centre, its size, and degrees counter-clockwise on
// screen. This is only what drawing and dragging need: scores come from the service.

const CORNERS = [[-1, -1], [1, -1], [1, 1], [-1, 1]];

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const snap = (value, step) => Math.round(value / step) * step;

export function rotate([x, y], degrees) {
  const radians = ((degrees % 360) * Math.PI) / 180;
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  return [x * cos + y * sin, y * cos - x * sin];
}

export function corners({ x, y, width, height, angle }) {
  const offsets = CORNERS.map(([u, v]) => rotate([(u * width) / 2, (v * height) / 2], angle));
  return offsets.map(([dx, dy]) => [x + dx, y + dy]);
}

/** The upright [left, top, right, bottom] around the shapes. */
export function enclosure(shapes) {
  const [xs, ys] = [0, 1].map((axis) => shapes.flatMap(corners).map((corner) => corner[axis]));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

export function moved(shape, [dx, dy], step) {
  return { ...shape, x: shape.x + snap(dx, step), y: shape.y + snap(dy, step) };
}

/**
 * Pulls edges along the shape's own axes, no further than the opposite ones. Of `[u, v]`, −1 is the
 * left or top edge, 1 the right or bottom, and 0 neither.
 */
export function resized(shape, [du, dv], [u, v], step) {
  const width = Math.max(shape.width + u * snap(du, step), 0);
  const height = Math.max(shape.height + v * snap(dv, step), 0);
  const shift = [(u * (width - shape.width)) / 2, (v * (height - shape.height)) / 2];
  if (shape.angle) return moved({ ...shape, width, height }, rotate(shift, shape.angle), step / 2);
  return { ...shape, x: shape.x + shift[0], y: shape.y + shift[1], width, height };
}

export function rotated(shape, degrees) {
  return { ...shape, angle: shape.angle + Math.round(degrees) };
}
