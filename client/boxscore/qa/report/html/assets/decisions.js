// Holds the reviewer's answers, and keeps them in the browser's storage under the report's own key.
// An answer is [decision, comment, time], for one row of the file that the page saves.

const STORAGE_KEY = `boxscore:${data.key}`;
/** The longest text of answers that a link to another page carries. Browsers refuse more. */
const LONGEST_CARRIED = 900_000;

/** The answers that were given in this browser, by the id of their row. */
const answers = new Map();
/** The answers that came with the report, from an earlier file. */
const earlier = new Map(Object.entries(data.file?.earlier ?? {}));
/** What each change replaced, the latest last: its answers by id, and the item that it was on. */
const undoSteps = [];
/** Whether the storage has refused the answers, and whether they changed since the last save. */
const keeping = { hasFailed: false, isUnsaved: false };

/** Returns a row's answer. One that was never given here has the time 0. */
const answerOf = (id) => answers.get(id) ?? [...(earlier.get(id) ?? ["", ""]), 0];

/** Returns "accept", "reject", "" for none, or "mixed" if an item's rows differ. */
function decisionOf({ ids }) {
  const [decision] = answerOf(ids[0]);
  return ids.every((id) => answerOf(id)[0] === decision) ? decision : "mixed";
}

/** Returns the first comment among an item's rows, or "". */
const commentOf = ({ ids }) => ids.map((id) => answerOf(id)[1]).find(Boolean) ?? "";

/** Takes those of some [id, answer] pairs that are newer than the answers held. */
function takeNewer(pairs) {
  for (const [id, answer] of pairs) if (answer[2] > answerOf(id)[2]) answers.set(id, answer);
}

/** Merges the answers with those in the storage, which another tab may have changed. */
function synchronize() {
  try {
    takeNewer(JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "[]"));
    localStorage.setItem(STORAGE_KEY, JSON.stringify([...answers].sort(([a], [b]) => (a < b ? -1 : 1))));
    keeping.hasFailed = false;
  } catch {
    keeping.hasFailed = true;
  }
}

let latestTime = 0;

/** Sets the [id, [decision, comment]] pairs, and returns the pairs that they replace. */
function setAnswers(pairs) {
  const replaced = pairs.map(([id]) => [id, answerOf(id)]);
  latestTime = Math.max(Date.now(), latestTime + 1);
  for (const [id, [decision, comment]] of pairs) {
    answers.set(id, [decision, comment, Math.max(latestTime, answerOf(id)[2] + 1)]);
  }
  keeping.isUnsaved = true;
  synchronize();
  return replaced;
}

/**
 * Returns the answers as a text for a link to another page of the report. Firefox gives each local
 * file a storage of its own, so the pages cannot share them in any other way.
 */
function carriedAnswers() {
  const text = JSON.stringify([data.key, [...answers]]);
  return answers.size && encodeURIComponent(text).length < LONGEST_CARRIED ? text : "";
}

/** Takes the answers that a link carried, if they are whole and are this report's. */
function takeCarried(text) {
  try {
    const [key, pairs] = JSON.parse(text);
    if (key === data.key) takeNewer(pairs);
  } catch {
    return;
  }
  synchronize();
  showDecisions();
}
