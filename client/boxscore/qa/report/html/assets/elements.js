// The scripts of this folder are joined into one module. They put text into the page as text only.

const data = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);
const commas = new Intl.NumberFormat("en").format;
const spoken = (kind) => kind.replace("_", " ");
const counted = (count, noun) => `${commas(count)} ${noun}${count === 1 ? "" : "s"}`;
const alphabetically = new Intl.Collator("en", { numeric: true }).compare;

const creatorIn = (namespace) => (tag, attributes = {}, ...children) => {
  const element = document.createElementNS(`http://www.w3.org/${namespace}`, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
};
const html = creatorIn("1999/xhtml");
const svg = creatorIn("2000/svg");

function button(attributes, onclick, ...children) {
  return Object.assign(html("button", { type: "button", ...attributes }, ...children), { onclick });
}

const setPressed = (element, isPressed) => element.setAttribute("aria-pressed", isPressed);
