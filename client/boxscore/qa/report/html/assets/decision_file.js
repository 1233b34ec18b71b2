// Saves the file of findings or disputes with the answers in it, and loads the answers of one.

/** Returns the CSV cells of each column of the page's file, by its title. */
async function unpackColumns() {
  const bytes = Uint8Array.from(atob(data.file.columns), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Shows these sentences under the buttons, in place of the last ones. */
function tell(...sentences) {
  byId("told").replaceChildren(...sentences.filter(Boolean).map((sentence) => html("p", {}, sentence)));
}

/** Has the browser download the file, with each row's decision and comment. */
async function saveFile() {
  const columns = await unpackColumns();
  synchronize();
  const given = columns[data.file.id_column].map(answerOf);
  columns.decision = given.map(([decision]) => cellOf(decision));
  columns.comment = given.map(([, comment]) => cellOf(comment));
  const cells = Object.values(columns);
  const lines = [Object.keys(columns), ...given.map((_, row) => cells.map((column) => column[row]))];
  // Excel needs the byte order mark to read UTF-8.
  const file = new Blob(["\ufeff", ...lines.map((line) => `${line.join(",")}\r\n`)], { type: "text/csv" });
  html("a", { href: URL.createObjectURL(file), download: data.file.name }).click();
  keeping.isUnsaved = false;
  tell(say("saved", { name: data.file.name, rows: counted(given.length, "row"), decided: columns.decision.filter(Boolean).length }));
}

/** Sorts a loaded file's rows into answers by id, and the places of the misfits by their cause. */
function sortRows(rows, knownIds) {
  const loaded = new Map();
  const misfits = { unknown_id: [], bad_decision: [], contradiction: [] };
  for (const [row, idCell, decisionCell, comment] of rows) {
    if (!idCell && !decisionCell && !comment) continue;
    const [id, decision] = [idCell.toLowerCase(), decisionCell.toLowerCase()];
    const [decided, commented] = loaded.get(id) ?? ["", ""];
    const pass = (cause, value) => misfits[cause].push(say("place", { row: String(row), value: value.slice(0, 40) || "–" }));
    if (!knownIds.has(id)) pass("unknown_id", idCell);
    else if (!["accept", "reject", ""].includes(decision)) pass("bad_decision", decisionCell);
    else if (decided && decision && decided !== decision) pass("contradiction", idCell);
    else if (decision || comment) loaded.set(id, [decision || decided, comment || commented]);
  }
  return { loaded, misfits };
}

/** Takes the answers of a file. Its empty cells erase nothing, so several files can be joined. */
async function loadFile(file) {
  const { name } = file;
  const { text, isGuessed } = decodeFile(new Uint8Array(await file.arrayBuffer()));
  const rows = readColumns(text, [data.file.id_column, "decision"], ["comment"]);
  if (!rows) return tell(say("no_header", { name, id: data.file.id_column }));
  const { loaded, misfits } = sortRows(rows, new Set((await unpackColumns())[data.file.id_column]));
  const changed = [...loaded].filter(([id, [decision]]) => decision && ![decision, ""].includes(answerOf(id)[0])).length;
  const pairs = [...loaded].map(([id, answer]) => [id, answer.map((value, at) => value || answerOf(id)[at])]);
  if (pairs.length) undoSteps.push({ pairs: setAnswers(pairs) });
  showDecisions();
  applyFilters({});
  const [decisions, comments] = ["decision", "comment"].map((noun, at) => counted([...loaded.values()].filter((answer) => answer[at]).length, noun));
  tell(
    say("loaded", { name, decisions, comments }),
    changed && say("replaced", { decisions: counted(changed, "decision") }),
    isGuessed && say("not_utf8"),
    ...Object.entries(misfits).map(([cause, places]) => places.length && say(cause, { rows: counted(places.length, "row"), places: listed(places) })),
  );
}

/** Connects the buttons that save and load. */
function setUpFile() {
  byId("save").textContent = say("save");
  byId("save").onclick = saveFile;
  byId("holds").textContent = data.file.holds + (data.pages.count > 1 ? ` ${say("linked")}` : "");
  byId("load").onclick = () => byId("chosen-file").click();
  byId("chosen-file").onchange = async ({ target }) => {
    if (target.files.length) await loadFile(target.files[0]);
    target.value = "";
  };
}
