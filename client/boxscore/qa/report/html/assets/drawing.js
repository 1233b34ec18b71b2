// Pictures and boxes. A view is [left, top, width, height], in the pixels of a card's frame.

const PIXELS_SHOW_UNDER = 200;

// The corners on screen, from the top left. An angle turns the box counter-clockwise.
function cornersOf(card, box) {
  if (!box.every((value) => value !== null && Math.abs(value) < data.farthest)) return null;
  const [scaleX, scaleY] = card.normalized ? card.frame : [1, 1];
  const scaled = box.map((value, at) => value * (at % 2 ? scaleY : scaleX));
  if (card.box_format === "xyxy") {
    const [left, top, right, bottom] = scaled;
    return [[left, top], [right, top], [right, bottom], [left, bottom]];
  }
  const [x, y, width, height] = scaled;
  const [cos, sin] = [Math.cos, Math.sin].map((of) => of((box[4] * Math.PI) / 180));
  return [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([across, down]) => {
    const [dx, dy] = [(across * width) / 2, (down * height) / 2];
    return [x + dx * cos + dy * sin, y - dx * sin + dy * cos];
  });
}

const outlinesOf = (card, shapes) => shapes.map(({ box }) => cornersOf(card, box)).filter(Boolean);

function spanOf(points, axis) {
  const values = points.map((point) => point[axis]);
  return [values.reduce((a, b) => Math.min(a, b), Infinity), values.reduce((a, b) => Math.max(a, b), -Infinity)];
}

// 4:3, with the picture and the boxes that stick out of it, though not so far that it vanishes.
function wholeView(card) {
  const context = Object.values(card.context).flat().map((box) => ({ box }));
  const points = outlinesOf(card, [...context, ...card.items.flatMap((item) => item.shapes)]).flat();
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const [low, high] = spanOf([[0, 0], ...points], axis);
    const side = card.frame?.[axis];
    const margin = (high - low || 1) / 25;
    return side ? [Math.max(low, -side), Math.min(Math.max(high, side), 2 * side)] : [low - margin, high + margin];
  });
  const height = Math.max(bottom - top, ((right - left) * 3) / 4);
  return [(left + right) / 2 - (height * 2) / 3, (top + bottom - height) / 2, (height * 4) / 3, height];
}

const placed = ([x, y, width, height]) => ({ x, y, width, height, preserveAspectRatio: "none" });
const pathOf = (outlines, classes) => svg("path", { class: `box ${classes}`, d: outlines.map((corners) => `M${corners.join(" ")}Z`).join("") });

function pictureOf(card) {
  const frame = card.frame && placed([0, 0, ...card.frame]);
  return frame && (card.blank ? svg("rect", { class: "frame", ...frame }) : svg("image", { href: data.pictures[card.picture], ...frame }));
}

function closeUpOf({ close_up: closeUp }) {
  const style = closeUp?.pixels < PIXELS_SHOW_UNDER ? { class: "pixels" } : {};
  return closeUp && svg("image", { href: closeUp.url, ...placed(closeUp.window), ...style });
}

// The boxes of the image that none of these items is about.
function contextOf(card, items) {
  const drawn = new Set(items.flatMap(({ shapes }) => shapes.map(({ side, box }) => `${side} ${box}`)));
  const paths = Object.entries(card.context).map(([style, boxes]) => {
    const others = boxes.filter((box) => !drawn.has(`${style} ${box}`));
    return others.length && pathOf(outlinesOf(card, others.map((box) => ({ box }))), style);
  });
  return svg("g", { class: "context" }, paths);
}

const shapesOf = (card, shapes) => shapes.map((shape) => pathOf(outlinesOf(card, [shape]), shape.side));

const scene = (view, label, ...layers) => svg("svg", { viewBox: view.join(" "), role: "img", "aria-label": label }, ...layers);
