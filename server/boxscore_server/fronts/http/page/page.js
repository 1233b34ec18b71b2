// Holds the entry, and joins the parts of the page. An entry is {format, pred, target}, with each
// box as the texts of its fields. All else on the page follows from it.

import { converted, offerFormats, showFormat } from "./conversion.js";
import { editByTyping, markFault, showCoordinates, unreadable } from "./coordinates.js";
import { ROTATED, SIDES, bySide, numberIn, shapeOf, textsOf } from "./formats.js";
import { editOnStage } from "./gestures.js";
import { entryInLink, saveInLink } from "./link.js";
import { FIRST_ENTRY, markPreset, offerPresets, openCase } from "./presets.js";
import { chooseRows, showBusy, showResults } from "./results.js";
import { LiveScores, watchSettings } from "./service.js";
import { offerSnippets, showSettings, showSnippets } from "./snippets.js";
import { fitStage, keepInSight, showShapes, view } from "./stage.js";

/** The stage zooms in on typed boxes that fill less than this share of it. */
const LEAST_SHARE = 0.5;

const signIn = document.getElementById("sign-in");
const notice = document.getElementById("failure");
const live = new LiveScores(showOutcome);
let entry;

const shapesIn = (boxes) => bySide((side) => shapeOf(boxes[side], boxes.format));

/** Makes this the current entry, updates every part of the page, and asks for its scores. */
function show(next) {
  entry = next;
  showFormat(entry);
  showCoordinates(entry);
  showShapes(shapesIn(entry), entry.format === ROTATED);
  markPreset(shapesIn(entry), entry.format);
  score();
}

/** Shows a new pair of boxes. A case's variants share one view, so that they can be compared. */
function load(next) {
  const variants = openCase(shapesIn(next), next.format);
  show(next);
  fitStage(variants);
}

/** Keeps the boxes in sight, and saves them in the page's URL, once an edit is over. */
function onEditEnd(leastShare) {
  keepInSight(leastShare);
  saveInLink(entry);
}

/** Asks the service for the current entry's scores, or shows which field holds no number. */
function score() {
  const { format } = entry;
  const [rows, fault] = [chooseRows(format === ROTATED), unreadable(entry)];
  const boxes = bySide((side) => [entry[side].map(numberIn)]);
  const request = fault ? null : { format, ...boxes, ...rows };
  showSnippets({ request });
  live.ask(request);
  if (fault) showOutcome({ fault, isCurrent: true });
  else showBusy(true);
}

/** Shows the service's reply, or the fault of a box, or why the request failed. */
function showOutcome({ reply, fault, status, failure = "", isCurrent }) {
  const sentence = fault && `${SIDES[fault.side]} ${fault.cause}.`;
  showResults(reply, sentence);
  markFault(fault, sentence);
  showBusy(!isCurrent);
  // An alert is read out each time that it is written.
  if (notice.textContent !== failure) notice.textContent = failure;
  if (status === 401) showSnippets({ needsToken: true });

  const asksForToken = status === 401 || (Boolean(failure) && !signIn.hidden);
  if (!asksForToken && signIn.contains(document.activeElement)) {
    document.getElementById("results").focus({ preventScroll: true });
  }
  signIn.hidden = !asksForToken;
}

/** Returns the function that writes each new shape of a dragged box into the entry. */
function beginGesture(side) {
  const sources = [...entry[side].map(numberIn), view.step];
  return (shape) => {
    const texts = textsOf(shape, entry.format, sources);
    if (`${texts}` !== `${entry[side]}`) show({ ...entry, [side]: texts });
  };
}

for (const side in SIDES) {
  const change = (texts) => show({ ...entry, [side]: texts });
  editByTyping(side, () => entry.format, change, () => onEditEnd(LEAST_SHARE));
}
editOnStage(beginGesture, onEditEnd);
offerFormats(() => entry, (next) => {
  show(next);
  onEditEnd();
});
offerPresets((preset) => {
  const keepsFormat = preset.format !== ROTATED && entry.format !== ROTATED;
  load(keepsFormat ? converted(preset, entry.format).entry : preset);
  onEditEnd();
});
offerSnippets();
document.getElementById("fit").addEventListener("click", () => fitStage());
signIn.addEventListener("submit", (event) => {
  event.preventDefault();
  live.token = signIn.elements.token.value.trim();
  signIn.reset();
  score();
});
addEventListener("hashchange", () => load(entryInLink() ?? FIRST_ENTRY));
showResults();
load(entryInLink() ?? FIRST_ENTRY);
watchSettings((settings, isFirst) => {
  showSettings(settings);
  if (!isFirst) score();
});
