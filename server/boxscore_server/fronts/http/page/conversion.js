// The choice of format, which keeps the boxes where it can and says so where it cannot.

import { FORMATS, ROTATED, SIDES, bySide, numberIn, shapeOf, textsOf } from "./formats.js";

const HINT = "Paste a list, such as [10, 20, 30, 40], into any field to fill its box.";
const ROTATED_HINT = "Degrees count counter-clockwise. Paste a list of five to fill a box.";

const select = document.getElementById("format");
const note = document.getElementById("note");
const keepNumbers = document.getElementById("keep-numbers");

let last = {};

/** Sets up the choice of box format. `current()` gives the entry, and `replace` takes the next. */
export function offerFormats(current, replace) {
  for (const [format, { names }] of Object.entries(FORMATS)) {
    select.append(new Option(`${format}: ${names.join(", ")}`, format));
  }
  select.addEventListener("change", () => {
    // Each of a run of changes starts from what was entered, so going back loses nothing.
    const original = current() === last.entry ? last.original : current();
    last = { original, ...converted(original, select.value) };
    replace(last.entry);
  });
  keepNumbers.addEventListener("click", () => {
    const format = select.value;
    replace({ format, ...bySide((side) => padded(last.original[side], format)) });
    select.focus();
  });
}

/** Shows an entry's box format, with a hint or a remark on its last conversion. */
export function showFormat(entry) {
  const remark = entry === last.entry && last.remark;
  const text = remark || (entry.format === ROTATED ? ROTATED_HINT : HINT);
  select.value = entry.format;
  // A status is read out each time that it is written.
  if (note.textContent !== text) note.textContent = text;
  keepNumbers.hidden = !remark;
}

/** Returns the `entry` in another box format, and a `remark` on what became of its boxes. */
export function converted(original, format) {
  if (format === original.format) return { entry: original };
  const boxes = bySide((side) => convertedBox(original[side], original.format, format));
  const losses = Object.keys(SIDES).filter((side) => boxes[side].loss);
  const remarks = losses.map((side) => `${SIDES[side]} ${boxes[side].loss}.`);
  return {
    entry: { format, ...bySide((side) => boxes[side].texts) },
    remark: remarks.join(" ") || `The same boxes, converted from ${original.format}.`,
  };
}

/** Returns one box's `texts` in another box format, and the `loss` in words if it changed. */
function convertedBox(given, from, to) {
  let shape = shapeOf(given, from);
  if (!shape) return { texts: padded(given, to), loss: "was no box, so it kept its numbers" };
  if (Math.abs(shape.angle % 180) === 90) {
    shape = { ...shape, width: shape.height, height: shape.width };
  }
  const texts = textsOf(shape, to, given.map(numberIn));
  if (shape.angle % 90) return { texts, loss: `lost its angle of ${shape.angle}°` };
  const result = shapeOf(texts, to);
  const isKept = (size) => Math.abs(result?.[size] - shape[size]) <= 1e-6 * shape[size];
  return isKept("width") && isKept("height") ? { texts } : { texts, loss: "had to be rounded" };
}

/** Cuts a box's texts, or pads them with "0", to as many as the box format has. */
const padded = (texts, format) => FORMATS[format].names.map((_, index) => texts[index] ?? "0");
