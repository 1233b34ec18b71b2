// The filters and their counts. They live in the address, and so survive a reload.

const FILTERS = ["search", "kind", "label", "annotator"];
const folded = (text) => text.normalize("NFC").toLowerCase().replaceAll("\\", "/").trim();
const everything = data.cards.flatMap((card, place) => {
  card.key = folded([...card.names, ...card.about].join("\n"));
  return card.items.map((item, at) => Object.assign(item, { card, number: at + 1, id: `${place + 1}.${at + 1}` }));
});
const VALUES = { kind: (item) => [item.kind], label: (item) => item.labels, annotator: (item) => item.annotators };

let state = {};
let shown = [];

function remember(change) {
  state = Object.fromEntries(Object.entries({ ...state, ...change }).filter(([, value]) => value));
  history.replaceState(null, "", `#${new URLSearchParams(state)}`);
}

// The items that pass every filter but one.
function passing(spared) {
  const words = folded(state.search ?? "");
  const tests = Object.entries(VALUES).filter(([name]) => name !== spared && state[name]);
  return everything.filter((item) => item.card.key.includes(words) && tests.every(([name, of]) => of(item).includes(state[name])));
}

// What each choice of one filter would show, and under "" what no choice would.
function countsFor(name) {
  const items = passing(name);
  const counts = new Map([["", items.length]]);
  for (const value of items.flatMap(VALUES[name])) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

function showChoices(name, all) {
  const counts = countsFor(name);
  const values = [...new Set([...counts.keys(), state[name] ?? ""])].sort(alphabetically);
  const option = (value) => html("option", { value }, `${value || all} (${commas(counts.get(value) ?? 0)})`);
  byId(name).replaceChildren(...values.map(option));
  byId(name).value = state[name] ?? "";
}

function showKinds() {
  const counts = countsFor("kind");
  for (const chip of byId("kinds").children) {
    const kind = chip.dataset.kind ?? "";
    chip.querySelector(".count").textContent = commas(counts.get(kind) ?? 0);
    setPressed(chip, kind === (state.kind ?? ""));
  }
}

function statusText() {
  const active = FILTERS.filter((name) => state[name]);
  if (!everything.length) return `No ${data.noun}s.`;
  const images = counted(new Set(shown.map(({ card }) => card.image)).size, "image");
  if (!active.length) return `${counted(shown.length, data.noun)} on ${images}`;
  const which = active.map((name) => `${name === "label" ? "class" : name} “${state[name]}”`).join(", ");
  if (!shown.length) return `No ${data.noun} on this page fits ${which}.`;
  return `${commas(shown.length)} of this page's ${counted(everything.length, data.noun)}, on ${images}, for ${which}`;
}

function applyFilters(change) {
  remember(change);
  shown = passing();
  const byCard = Map.groupBy(shown, ({ card }) => card);
  for (const card of data.cards) showItems(card, byCard.get(card) ?? []);
  showKinds();
  showChoices("label", "All classes");
  showChoices("annotator", "All annotators");
  if (byId("search").value !== (state.search ?? "")) byId("search").value = state.search ?? "";
  byId("status").textContent = statusText();
  byId("clear").disabled = !FILTERS.some((name) => state[name]);
}

const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, ""]));

function jumpTo(change) {
  applyFilters({ ...NO_FILTERS, ...change });
  byId("review").scrollIntoView();
}

function setUpFilters() {
  const total = data.kinds.reduce((sum, [, , count]) => sum + count, 0);
  for (const [kind, meaning, count] of [["", `every kind of ${data.noun}`, total], ...data.kinds.filter(([, , count]) => count)]) {
    const name = html("b", {}, spoken(kind || "all"), " ", html("span", { class: "count" }));
    const rest = total > everything.length && html("small", {}, `${commas(count)} in the whole set`);
    const choose = () => applyFilters({ kind: kind === state.kind ? "" : kind });
    byId("kinds").append(button(kind ? { "data-kind": kind } : {}, choose, name, html("small", {}, meaning), rest));
  }
  for (const name of ["search", "label", "annotator"]) {
    byId(name).oninput = ({ target }) => applyFilters({ [name]: target.value });
  }
  byId("annotator").hidden = !everything.some(({ annotators }) => annotators.length);
  byId("clear").onclick = () => applyFilters(NO_FILTERS);
}
