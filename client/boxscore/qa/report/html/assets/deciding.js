// The controls for deciding: accept, reject, undo, the comment, and the count of what is left.

/** How many of the latest decisions tell a check's reviewer whether to go on. */
const LATEST = 20;
const decidable = allItems.filter(({ ids }) => ids);

/** Returns an item's two buttons, for its row in the list. The style sheet gives them signs. */
function decisionButtons(item) {
  item.buttons = ["accept", "reject"].map((decision) => {
    const attributes = { class: decision, "aria-label": say(`${decision}_button`), title: say(`${decision}_means`) };
    return button(attributes, () => setDecision(item, decisionOf(item) === decision ? "" : decision));
  });
  return html("span", { class: "choices" }, item.buttons);
}

/** Gives all of an item's rows a decision, which may be "" for none. */
function setDecision(item, decision) {
  undoSteps.push({ item, pairs: setAnswers(item.ids.map((id) => [id, [decision, answerOf(id)[1]]])) });
  showDecisions([item]);
}

/** Decides the item that is open or has the focus, and goes to the next. */
function decide(decision) {
  const item = currentItem();
  // With no item in sight, the key only shows which one it would decide.
  if (item?.ids) setDecision(item, decision);
  if (decision) step(1);
}

/** Takes back the last change, and goes to the item that it was on. */
function undo() {
  if (!undoSteps.length) return;
  const { item, pairs } = undoSteps.pop();
  setAnswers(pairs);
  showDecisions(item && [item]);
  if (!item) return tell();
  if (!shown.includes(item)) applyFilters({});
  if (shown.includes(item)) goTo(item);
}

/** Opens the current item with the focus in its comment. */
function startComment() {
  const item = currentItem();
  if (!item?.ids) return;
  openViewer(item);
  byId("comment").focus();
}

/** Stores the comment as it is typed. All the typing on one item is one step to undo. */
function onCommentInput({ target }) {
  const { item } = viewing;
  const pairs = setAnswers(item.ids.map((id) => [id, [answerOf(id)[0], target.value.trim()]]));
  const last = undoSteps.at(-1);
  if (!(last?.isComment && last.item === item)) undoSteps.push({ item, pairs, isComment: true });
  showDecisions([item]);
}

/** Returns the sentences on how many items are left and, in a check, how many proved real. */
function progressLines() {
  const groups = Map.groupBy(decidable, ({ decision }) => decision);
  const [accepted, rejected] = ["accept", "reject"].map((decision) => groups.get(decision) ?? []);
  const isDone = (item) => item.ids.every((id) => answerOf(id)[0]);
  const left = (groups.get("") ?? []).length + (groups.get("mixed") ?? []).filter((item) => !isDone(item)).length;
  const counts = { left, count: decidable.length, accepted: accepted.length, rejected: rejected.length };
  const beyond = [...new Set([...earlier.keys(), ...answers.keys()])].filter((id) => !idsOnPage.has(id) && answerOf(id)[0]).length;
  const timeOf = ({ ids }) => answerOf(ids[0])[2];
  const latest = [...accepted, ...rejected].filter(timeOf).sort((a, b) => timeOf(a) - timeOf(b) || a.rank - b.rank).slice(-LATEST);
  const real = latest.filter(({ decision }) => decision === "accept").length;
  return [
    html("b", {}, say("progress", counts)),
    beyond && html("span", {}, say("elsewhere", { rows: counted(beyond, "row") })),
    data.phrases.latest && latest.length && html("span", { class: "latest" }, say("latest", { count: latest.length, real, share: Math.round((100 * real) / latest.length) })),
  ].filter(Boolean);
}
const idsOnPage = new Set(decidable.flatMap(({ ids }) => ids));

/** Shows the answers on the rows of these items, and updates the counts and the viewer. */
function showDecisions(items = decidable) {
  if (!data.file) return;
  for (const item of items) {
    const [decision, comment] = [decisionOf(item), commentOf(item)];
    item.decision = item.row.dataset.decision = decision;
    item.answer.replaceChildren(...[decision && html("b", {}, say(decision)), comment && html("bdi", {}, comment)].filter(Boolean));
    for (const choice of item.buttons) setPressed(choice, choice.className === decision);
  }
  for (const place of document.querySelectorAll(".progress")) place.replaceChildren(...progressLines());
  for (const place of document.querySelectorAll(".no-storage")) place.textContent = keeping.hasFailed ? say("no_storage") : "";
  for (const control of document.querySelectorAll(".undo")) control.disabled = !undoSteps.length;
  showChoices("decision");
  if (viewer.open) showAnswerInViewer();
}

/** Shows the open item's decision and comment in the viewer. */
function showAnswerInViewer() {
  const { item } = viewing;
  byId("answer").hidden = byId("comment").hidden = !item.ids;
  if (!item.ids) return;
  for (const decision of ["accept", "reject"]) setPressed(byId(decision), item.decision === decision);
  if (byId("comment").value.trim() !== commentOf(item)) byId("comment").value = commentOf(item);
}

/** Connects the controls, on a page that has something to decide. */
function setUpDeciding() {
  if (data.key) synchronize();
  for (const element of document.querySelectorAll(".deciding")) element.hidden = !data.file;
  if (!data.file) return;
  for (const decision of ["accept", "reject"]) {
    byId(decision).textContent = say(`${decision}_button`);
    byId(decision).onclick = () => decide(viewing.item.decision === decision ? "" : decision);
  }
  for (const place of document.querySelectorAll(".means")) place.textContent = `${say("accept_means")}. ${say("reject_means")}.`;
  for (const control of document.querySelectorAll(".undo")) control.onclick = undo;
  byId("comment").oninput = onCommentInput;
  addEventListener("storage", ({ key }) => {
    if (key !== STORAGE_KEY) return;
    synchronize();
    showDecisions();
  });
  addEventListener("beforeunload", (event) => keeping.hasFailed && keeping.isUnsaved && event.preventDefault());
  setUpFile();
  showDecisions();
}
