// Draws thumbnails and boxes as SVG. A view is [left, top, width, height], in the pixels of a
// card's canvas. An outline is the four corners of a box, each as [x, y].

/** A close-up that is narrower than this many pixels is enlarged without smoothing. */
const PIXELS_SHOW_UNDER = 200;

/**
 * Returns a box's outline on the canvas, clockwise from the top left, or null if it cannot be
 * drawn. A positive angle rotates the box counter-clockwise.
 */
function cornersOf(card, box) {
  if (!box.every((value) => value !== null && Math.abs(value) < data.farthest)) return null;
  const [scaleX, scaleY] = card.normalized ? card.canvas : [1, 1];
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

/** Returns the outlines of those shapes that can be drawn. */
const outlinesOf = (card, shapes) => shapes.map(({ box }) => cornersOf(card, box)).filter(Boolean);

/** Returns the lowest and the highest x (axis 0) or y (axis 1) of some points. */
function spanOf(points, axis) {
  const values = points.map((point) => point[axis]);
  return [values.reduce((a, b) => Math.min(a, b), Infinity), values.reduce((a, b) => Math.max(a, b), -Infinity)];
}

/**
 * Returns the 4:3 view of a card's whole image. It takes in boxes that stick out of the image,
 * though not so far that the image vanishes.
 */
function wholeView(card) {
  const context = Object.values(card.context).flat().map((box) => ({ box }));
  const points = outlinesOf(card, [...context, ...card.items.flatMap((item) => item.shapes)]).flat();
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const [low, high] = spanOf([[0, 0], ...points], axis);
    const side = card.canvas?.[axis];
    const margin = (high - low || 1) / 25;
    return side ? [Math.max(low, -side), Math.min(Math.max(high, side), 2 * side)] : [low - margin, high + margin];
  });
  const height = Math.max(bottom - top, ((right - left) * 3) / 4);
  return [(left + right) / 2 - (height * 2) / 3, (top + bottom - height) / 2, (height * 4) / 3, height];
}

/** Returns the SVG attributes that stretch an element over a view. */
const placed = ([x, y, width, height]) => ({ x, y, width, height, preserveAspectRatio: "none" });
/** Returns the commands of an SVG path that draws all these outlines. */
const pathData = (outlines) => outlines.map((corners) => `M${corners.join(" ")}Z`).join("");
/** Returns one SVG path that draws all these outlines, with these CSS classes. */
const pathOf = (outlines, classes) => svg("path", { class: `box ${classes}`, d: pathData(outlines) });

/** Returns a card's thumbnail, or a blank rectangle if it has none but its size is known. */
function thumbnailOf(card) {
  const canvas = card.canvas && placed([0, 0, ...card.canvas]);
  return canvas && (card.why_no_thumbnail ? svg("rect", { class: "canvas", ...canvas }) : svg("image", { href: data.thumbnails[card.thumbnail], ...canvas }));
}

/** Returns the SVG image of an item's sharp crop, if it has one. */
function closeUpOf({ close_up: closeUp }) {
  const style = closeUp?.pixels < PIXELS_SHOW_UNDER ? { class: "pixels" } : {};
  return closeUp && svg("image", { href: closeUp.url, ...placed(closeUp.window), ...style });
}

/** Returns the thin outlines of the image's boxes that none of these items is about. */
function contextOf(card, items) {
  const drawn = new Set(items.flatMap(({ shapes }) => shapes.map(({ side, box }) => `${side} ${box}`)));
  const paths = Object.entries(card.context).flatMap(([style, boxes]) => {
    const others = boxes.filter((box) => !drawn.has(`${style} ${box}`));
    return others.length ? pathOf(outlinesOf(card, others.map((box) => ({ box }))), style) : [];
  });
  const casing = svg("path", { class: "casing", d: paths.map((path) => path.getAttribute("d")).join("") });
  return svg("g", { class: "context" }, casing, paths);
}

/** Returns an SVG path for each shape, in the line style of its side. */
const shapesOf = (card, shapes) => shapes.map((shape) => pathOf(outlinesOf(card, [shape]), shape.side));

/** Returns a white line to lie under these shapes on paper, where colour may not set them off. */
const casingOf = (card, shapes) => svg("path", { class: "casing", d: pathData(outlinesOf(card, shapes)) });

/** Returns an SVG element that shows a view of these layers. `label` is for screen readers. */
const scene = (view, label, ...layers) => svg("svg", { viewBox: view.join(" "), role: "img", "aria-label": label }, ...layers);
