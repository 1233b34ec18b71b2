// Finds a box in pasted text, such as a list, a printed tensor or a JSON object.

import { numberIn } from "./formats.js";

/** The keys that each format's coordinates go by, in the order of its fields. */
const CORNERS = ["x1|xmin|xtl|left", "y1|ymin|ytl|top", "x2|xmax|xbr|right", "y2|ymax|ybr|bottom"];
const SIZES = ["w|width", "h|height"];
const CENTRED = ["cx|xc|xcenter|centerx", "cy|yc|ycenter|centery", ...SIZES];
const KEYS = {
  xyxy: CORNERS,
  xyxy_inclusive: CORNERS,
  xywh: [`x|${CORNERS[0]}`, `y|${CORNERS[1]}`, ...SIZES],
  cxcywh: CENTRED,
  cxcywhr: [...CENTRED, "r|angle|rotation|degrees"],
};

const SEPARATORS = /[\s,;()[\]{}]+/;
const KEYED_VALUE = /(\w+)["']?\s*[:=]\s*["']?([^\s,;()[\]{}"']+)/g;
/** These stand in a coordinate's place, so to skip one would shift the others. */
const NOT_FINITE = /^[-+]?(nan|inf|infinity|null|none)$/i;

/** Returns the texts of the box's fields, or null if the text does not hold exactly one box. */
export function pastedBox(text, format) {
  const keys = KEYS[format];
  const listed = text.replace(KEYED_VALUE, " ").split(SEPARATORS).filter(isCoordinate);
  if (listed.length) return listed.length === keys.length ? listed : null;

  const pairs = [...text.matchAll(KEYED_VALUE)];
  const found = keys.map((names) =>
    pairs.filter(([, key]) => names.split("|").includes(key.toLowerCase().replaceAll("_", ""))),
  );
  return found.every((each) => each.length === 1) ? found.map(([[, , value]]) => value) : null;
}

const isCoordinate = (word) => !Number.isNaN(numberIn(word)) || NOT_FINITE.test(word);
