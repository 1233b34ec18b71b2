// Filters the items, and counts what each choice would show. The filters are kept in the page's
// URL, and so survive a reload.

const FILTERS = ["search", "kind", "label", "annotator"];
/** Normalizes a text for searching: its case, its accents' encoding and its slashes. */
const searchable = (text) => text.normalize("NFC").toLowerCase().replaceAll("\\", "/").trim();
/** Every item on the page, each given its `card`, its `number` on that card, and an `id`. */
const allItems = data.cards.flatMap((card, place) => {
  card.key = searchable([...card.names, ...card.about].join("\n"));
  return card.items.map((item, at) => Object.assign(item, { card, number: at + 1, id: `${place + 1}.${at + 1}` }));
});
/** For each filter but the search, the function that lists the values by which an item passes. */
const VALUES = { kind: (item) => [item.kind], label: (item) => item.labels, annotator: (item) => item.annotators };

/** The value of each active filter, and as `at` the id of the item that is open in the viewer. */
let state = {};
/** The items that pass the filters. */
let shown = [];

/** Merges a change into `state`, drops the empty values, and writes the state to the URL. */
function remember(change) {
  state = Object.fromEntries(Object.entries({ ...state, ...change }).filter(([, value]) => value));
  history.replaceState(null, "", `#${new URLSearchParams(state)}`);
}

/** Returns the items that pass every filter, except the one called `skipped` if it is given. */
function passing(skipped) {
  const words = searchable(state.search ?? "");
  const tests = Object.entries(VALUES).filter(([name]) => name !== skipped && state[name]);
  return allItems.filter((item) => item.card.key.includes(words) && tests.every(([name, of]) => of(item).includes(state[name])));
}

/**
 * Counts the items that each choice of one filter would show, and under "" those with no choice.
 */
function countsFor(name) {
  const items = passing(name);
  const counts = new Map([["", items.length]]);
  for (const value of items.flatMap(VALUES[name])) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** Fills a filter's drop-down list with its choices and counts. `all` labels the empty choice. */
function showChoices(name, all) {
  const counts = countsFor(name);
  const values = [...new Set([...counts.keys(), state[name] ?? ""])].sort(alphabetically);
  const option = (value) => html("option", { value }, `${value || all} (${commas(counts.get(value) ?? 0)})`);
  byId(name).replaceChildren(...values.map(option));
  byId(name).value = state[name] ?? "";
}

/** Updates the count on each kind's button, and marks the chosen one. */
function showKinds() {
  const counts = countsFor("kind");
  for (const chip of byId("kinds").children) {
    const kind = chip.dataset.kind ?? "";
    chip.querySelector(".count").textContent = commas(counts.get(kind) ?? 0);
    setPressed(chip, kind === (state.kind ?? ""));
  }
}

/** Returns the sentence that says how many items are shown, and for which filters. */
function statusText() {
  const active = FILTERS.filter((name) => state[name]);
  if (!allItems.length) return `No ${data.noun}s.`;
  const images = counted(new Set(shown.map(({ card }) => card.image)).size, "image");
  if (!active.length) return `${counted(shown.length, data.noun)} on ${images}`;
  const which = active.map((name) => `${name === "label" ? "class" : name} “${state[name]}”`).join(", ");
  if (!shown.length) return `No ${data.noun} on this page fits ${which}.`;
  return `${commas(shown.length)} of this page's ${counted(allItems.length, data.noun)}, on ${images}, for ${which}`;
}

/** Changes some filters, and updates the cards, the counts and the controls to suit. */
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

/** Replaces all filters with these, and scrolls to the cards. */
function jumpTo(change) {
  applyFilters({ ...NO_FILTERS, ...change });
  byId("review").scrollIntoView();
}

/** Builds the buttons for the kinds, and connects the filters' controls. */
function setUpFilters() {
  const total = data.kinds.reduce((sum, [, , count]) => sum + count, 0);
  for (const [kind, meaning, count] of [["", `every kind of ${data.noun}`, total], ...data.kinds.filter(([, , count]) => count)]) {
    const name = html("b", {}, kindName(kind || "all"), " ", html("span", { class: "count" }));
    const rest = total > allItems.length && html("small", {}, `${commas(count)} in the whole set`);
    const choose = () => applyFilters({ kind: kind === state.kind ? "" : kind });
    byId("kinds").append(button(kind ? { "data-kind": kind } : {}, choose, name, html("small", {}, meaning), rest));
  }
  for (const name of ["search", "label", "annotator"]) {
    byId(name).oninput = ({ target }) => applyFilters({ [name]: target.value });
  }
  byId("annotator").hidden = !allItems.some(({ annotators }) => annotators.length);
  byId("clear").onclick = () => applyFilters(NO_FILTERS);
}
