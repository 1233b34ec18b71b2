// The table of scores and losses, and the grade.

const SPEAK_AFTER_MS = 400;
// Where the grades change, and a perfect score. The service lets a score fall short by the tolerance.
const BOUNDS = [0.5, 0.9, 1];
const TOLERANCE = 1e-9;

const results = document.getElementById("results");
const grade = document.getElementById("grade");
const spoken = document.getElementById("spoken");
const cells = (selector) => [...results.querySelectorAll(selector)];
const nameOf = (cell) => cell.parentElement.dataset.metric;

let speaking = 0;

/** Sets aside the rows that the boxes cannot have, and gives the `metrics` and `losses` left. */
export function chooseRows(isRotated) {
  results.classList.toggle("rotated", isRotated);
  const rows = isRotated ? ".rotates" : "tr";
  const [metrics, losses] = [".score", ".loss"].map((kind) => cells(`${rows} ${kind}`).map(nameOf));
  return { metrics, losses };
}

/** Marks the numbers as belonging to earlier boxes, or to the ones on the stage. */
export function showBusy(isBusy) {
  results.setAttribute("aria-busy", isBusy);
}

/** With no reply, clears the numbers, and shows what is wrong with the boxes if that is why. */
export function showResults(reply, fault = "") {
  const valueOf = (kind, cell) => reply?.[kind][nameOf(cell)]?.[0];
  for (const cell of cells(".score")) cell.textContent = writtenScore(valueOf("scores", cell));
  for (const cell of cells(".loss")) cell.textContent = written(valueOf("losses", cell));
  grade.textContent = reply?.grades[0] ?? "–";
  grade.className = reply?.grades[0] ?? "";
  document.getElementById("fault").textContent = fault;

  // A screen reader hears one short line once the boxes rest, and not the table at every step.
  clearTimeout(speaking);
  const summary = reply ? `IoU ${writtenScore(reply.scores.iou[0])}, ${reply.grades[0]}` : fault;
  speaking = setTimeout(() => (spoken.textContent = summary), SPEAK_AFTER_MS);
}

/** A score that only rounds up to a bound says so, or it would contradict its grade. */
function writtenScore(value) {
  const text = written(value);
  return BOUNDS.includes(+text) && value < +text - TOLERANCE ? `<${text}` : text;
}

function written(value) {
  if (value === undefined) return "–";
  // JSON has no infinity, so the service sends null.
  if (value === null) return "∞";
  return value.toFixed(4).replace("-0.0000", "0.0000").replace("-", "−");
}
