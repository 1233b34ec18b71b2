// The table of scores and losses, and the grade.

const SPEAK_AFTER_MS = 400;

const results = document.getElementById("results");
const grade = document.getElementById("grade");
const spoken = document.getElementById("spoken");
const nameOf = (cell) => cell.parentElement.dataset.metric;
const scoreCells = [...results.querySelectorAll(".score")];
const lossCells = [...results.querySelectorAll(".loss")];

export const METRICS = scoreCells.map(nameOf);
export const LOSSES = lossCells.map(nameOf);

let speaking = 0;

/** Marks the numbers as belonging to earlier boxes, or to the ones on the stage. */
export function showBusy(isBusy) {
  results.setAttribute("aria-busy", isBusy);
}

/** With no reply, clears the numbers. */
export function showResults(reply) {
  for (const cell of scoreCells) cell.textContent = written(reply?.scores[nameOf(cell)][0]);
  for (const cell of lossCells) cell.textContent = written(reply?.losses[nameOf(cell)][0]);
  grade.textContent = reply?.grades[0] ?? "–";
  grade.className = reply?.grades[0] ?? "";

  // A screen reader hears one short line once the boxes rest, and not the table at every step.
  clearTimeout(speaking);
  const summary = reply ? `IoU ${written(reply.scores.iou[0])}, ${reply.grades[0]}` : "";
  speaking = setTimeout(() => (spoken.textContent = summary), SPEAK_AFTER_MS);
}

function written(value) {
  if (value === undefined) return "–";
  // JSON has no infinity, so the service sends null.
  return value === null ? "∞" : value.toFixed(4).replace("-", "−");
}
