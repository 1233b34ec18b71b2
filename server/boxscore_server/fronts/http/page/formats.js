// The box formats, and the way between a box's text and its shape.

/** The largest value that is drawn: beyond any valid box, but short of overflowing SVG's floats. */
const FARTHEST = 1e16;

// Along one axis: how two coordinates give a centre and a size, and back.
const between = (extra) => ({
  read: (low, high) => [(low + high + extra) / 2, high - low + extra],
  write: (centre, size) => [centre - size / 2, centre + size / 2 - extra],
});
const STARTING = {
  read: (low, size) => [low + size / 2, size],
  write: (centre, size) => [centre - size / 2, size],
};
const CENTRED = { read: (...both) => both, write: (...both) => both };

export const SIDES = { pred: "Prediction", target: "Target" };
export const ROTATED = "cxcywhr";
export const FORMATS = {
  xyxy: { ...between(0), names: ["left", "top", "right", "bottom"] },
  xywh: { ...STARTING, names: ["left", "top", "width", "height"] },
  cxcywh: { ...CENTRED, names: ["centre x", "centre y", "width", "height"] },
  xyxy_inclusive: { ...between(1), names: ["first x", "first y", "last x", "last y"] },
  [ROTATED]: { ...CENTRED, names: ["centre x", "centre y", "width", "height", "degrees"] },
};

/** Returns an object that holds `make(side)` for each side. */
export const bySide = (make) =>
  Object.fromEntries(Object.keys(SIDES).map((side) => [side, make(side)]));

/** Parses a finite decimal, and gives NaN for anything else. `Number` alone reads "" as 0. */
export function numberIn(text) {
  const plain = text.trim().replace("−", "-");
  return /^[-+\d.e]+$/i.test(plain) && Number.isFinite(+plain) ? +plain : NaN;
}

/** Converts the texts of a box's fields to a shape, or to null if it cannot be drawn. */
export function shapeOf(texts, format) {
  const [a, b, c, d, angle = 0] = texts.map(numberIn);
  const [[x, width], [y, height]] = [FORMATS[format].read(a, c), FORMATS[format].read(b, d)];
  const isDrawable = Math.hypot(x, y, width, height, angle) < FARTHEST && width >= 0 && height >= 0;
  return isDrawable ? { x, y, width, height, angle } : null;
}

/** Converts a shape to the texts of its fields, rounded to suit the `sources` it came from. */
export function textsOf({ x, y, width, height, angle }, format, sources) {
  const { write, names } = FORMATS[format];
  const [[a, c], [b, d]] = [write(x, width), write(y, height)];
  return [a, b, c, d, angle].slice(0, names.length).map((value) => tidy(value, sources));
}

/** Writes a value with one more decimal than any of its `sources`, dropping binary noise. */
export function tidy(value, sources) {
  const decimals = sources.map((source) => {
    const [digits, exponent] = Math.abs(source).toExponential().split("e");
    return digits.slice(2).length - exponent;
  });
  return String(+value.toFixed(Math.min(Math.max(0, ...decimals) + 1, 100)));
}
