// Holds the two boxes, and joins the parts of the page.

import { editByTyping, showCoordinates } from "./coordinates.js";
import { markPreset, offerPresets } from "./presets.js";
import { LOSSES, METRICS, showBusy, showResults } from "./results.js";
import { LiveScores } from "./service.js";
import { offerCopying, showSnippets } from "./snippets.js";
import { drawStage, editOnStage } from "./stage.js";

const signIn = document.getElementById("sign-in");
const token = document.getElementById("token");
const notice = document.getElementById("failure");
const live = new LiveScores(showOutcome);
const boxes = {};
let needsToken = false;

function request() {
  const { pred, target } = boxes;
  return { format: "xyxy", pred: [pred], target: [target], metrics: METRICS, losses: LOSSES };
}

function score() {
  showBusy(true);
  live.ask(request());
}

function change(sides) {
  const entries = Object.entries(sides);
  for (const [side, box] of entries) showCoordinates(side, box);
  if (entries.every(([side, box]) => `${box}` === `${boxes[side]}`)) return;
  Object.assign(boxes, sides);
  drawStage(boxes);
  markPreset();
  showSnippets(request(), needsToken);
  score();
}

function showOutcome({ reply, status, failure = "", isCurrent }) {
  showResults(reply);
  showBusy(!isCurrent);
  // An alert is read out each time that it is written.
  if (notice.textContent !== failure) notice.textContent = failure;
  if (reply) signIn.hidden = true;
  if (status === 401 && signIn.hidden) {
    needsToken = true;
    showSnippets(request(), needsToken);
    signIn.hidden = false;
    token.focus();
  }
}

signIn.addEventListener("submit", (event) => {
  event.preventDefault();
  live.token = token.value.trim();
  signIn.reset();
  score();
});
for (const side of ["pred", "target"]) {
  const changeSide = (box) => change({ [side]: box });
  editOnStage(side, () => boxes[side], changeSide);
  editByTyping(side, changeSide);
}
offerCopying();
showResults();
offerPresets(change);
