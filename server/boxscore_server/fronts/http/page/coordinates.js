// The boxes as text that can be typed or pasted.

import { FORMATS, SIDES, numberIn } from "./formats.js";
import { pastedBox } from "./pasting.js";

const NUDGES = { ArrowUp: 1, ArrowDown: -1 };

const field = document.getElementById("field").content.firstElementChild;
const fieldsetOf = (side) => document.getElementById(`${side}-fields`);
const inputsOf = (side) => [...fieldsetOf(side).elements];

/**
 * Lets the user type or paste one side's coordinates. `format()` gives the current box format,
 * `change(texts)` takes each new box, and `onEditEnd()` is called after the last change of an edit.
 */
export function editByTyping(side, format, change, onEditEnd) {
  const fieldset = fieldsetOf(side);
  const texts = () => inputsOf(side).map((input) => input.value);
  function enter(box) {
    change(box);
    onEditEnd();
  }
  function fillFromList(event, text) {
    const listed = pastedBox(text, format());
    if (!listed) return;
    event.preventDefault();
    enter(listed);
  }

  fieldset.addEventListener("input", () => enter(texts()));
  // Phones paste from their keyboards with no paste event.
  fieldset.addEventListener("beforeinput", (event) => fillFromList(event, event.data ?? ""));
  fieldset.addEventListener("change", (event) => fillFromList(event, event.target.value));
  fieldset.addEventListener("keydown", (event) => {
    const value = numberIn(event.target.value);
    if (!NUDGES[event.key] || Number.isNaN(value)) return;
    event.preventDefault();
    const decimals = /\.(\d{0,15})/.exec(event.target.value)?.[1].length ?? 0;
    event.target.value = (value + NUDGES[event.key] / 10 ** decimals).toFixed(decimals);
    change(texts());
  });
  fieldset.addEventListener("keyup", (event) => NUDGES[event.key] && onEditEnd());
}

/** Shows an entry's boxes in the text fields, with as many fields as its box format needs. */
export function showCoordinates(entry) {
  const { names } = FORMATS[entry.format];
  for (const side in SIDES) {
    for (const extra of inputsOf(side).slice(names.length)) extra.parentElement.remove();
    while (inputsOf(side).length < names.length) fieldsetOf(side).append(field.cloneNode(true));
    inputsOf(side).forEach((input, index) => {
      input.previousElementSibling.textContent = names[index];
      // Writing an equal value would move the caret of someone who is typing.
      if (input.value !== entry[side][index]) input.value = entry[side][index];
    });
  }
}

/** Returns the first field that holds no number, as `{side, index, cause}`, if there is one. */
export function unreadable(entry) {
  const { names } = FORMATS[entry.format];
  for (const side in SIDES) {
    const index = entry[side].map(numberIn).findIndex(Number.isNaN);
    if (index < 0) continue;
    const text = entry[side][index].trim();
    const advice = `Give one number, or a list of all ${names.length}`;
    const cause = text ? `has “${text}” for ${names[index]}. ${advice}` : `has no ${names[index]}`;
    return { side, index, cause };
  }
  return undefined;
}

/** Marks the field at `index` as invalid, or the whole side if there is none, and says why. */
export function markFault({ side: faulty, index } = {}, sentence = "") {
  document.getElementById("cause").textContent = sentence;
  for (const side in SIDES) {
    inputsOf(side).forEach((input, place) => {
      input.setAttribute("aria-invalid", side === faulty && place === (index ?? place));
    });
  }
}
