// Helpers that build elements. The scripts of this folder are joined into one module. None of them
// parses text as HTML, so a name from a file cannot inject markup.

/** The page's content, as html/content.py describes it. */
const data = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);
/** Writes a number with commas between the thousands. */
const commas = new Intl.NumberFormat("en").format;
/** Writes the key of a kind of item as words, such as "wrong label". */
const kindName = (kind) => kind.replaceAll("_", " ");
/** Writes a count with its noun, such as "1 image" or "3 images". */
const counted = (count, noun) => `${commas(count)} ${noun}${count === 1 ? "" : "s"}`;
/** Completes one of the sentences of html/phrases.py with values, of which numbers get commas. */
const say = (name, values = {}) => data.phrases[name].replace(/{(\w+)}/g, (_, key) => (typeof values[key] === "number" ? commas(values[key]) : values[key]));
/** The most things that a sentence names before it only counts the rest. */
const MOST_LISTED = 5;
/** Joins texts with commas, and only counts those after the first few. */
function listed(texts) {
  const names = texts.slice(0, MOST_LISTED).join(", ");
  return texts.length > MOST_LISTED ? say("more", { names, count: texts.length - MOST_LISTED }) : names;
}
/** Compares two texts for sorting, so that "2" comes before "10". */
const alphabetically = new Intl.Collator("en", { numeric: true }).compare;

/** Makes a function that creates elements of a namespace, skipping children that are falsy. */
const creatorIn = (namespace) => (tag, attributes = {}, ...children) => {
  const element = document.createElementNS(`http://www.w3.org/${namespace}`, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
};
const html = creatorIn("1999/xhtml");
const svg = creatorIn("2000/svg");

/** Creates a button with these attributes and children, which calls `onclick`. */
function button(attributes, onclick, ...children) {
  return Object.assign(html("button", { type: "button", ...attributes }, ...children), { onclick });
}

/** Marks a toggle button as pressed or not. */
const setPressed = (element, isPressed) => element.setAttribute("aria-pressed", isPressed);
