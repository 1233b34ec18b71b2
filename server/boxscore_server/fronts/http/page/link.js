// Keeps the entry in the page's address, as in #xywh/10,30,40,20/12,30,40,20. So it outlasts a
// reload and can be shared, and it reaches no server's log.

import { FORMATS } from "./formats.js";

export function saveInLink({ format, pred, target }) {
  const boxes = [pred, target].map((box) => box.map((text) => encodeURIComponent(text)));
  const hash = `#${format}/${boxes.join("/")}`;
  if (hash !== location.hash) history.replaceState(null, "", hash);
}

/** Null if the address names no format. What a cut or mangled link lacks is left empty. */
export function entryInLink() {
  const [format, ...boxes] = location.hash.slice(1).split("/");
  if (!Object.hasOwn(FORMATS, format)) return null;
  const { names } = FORMATS[format];
  const [pred, target] = [boxes[0] ?? "", boxes[1] ?? ""].map((box) => {
    const texts = box.split(",").map(decoded);
    // Spare numbers stay in the last field, where they are seen and refused.
    const last = texts.splice(names.length - 1).join(",");
    return names.map((_, index) => texts[index] ?? "").with(-1, last);
  });
  return { format, pred, target };
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
