// Filters the items, and counts what each choice would show.

/** Normalizes a text for searching: its case, its accents' encoding and its slashes. */
const searchable = (text) => text.normalize("NFC").toLowerCase().replaceAll("\\", "/").trim();
/** Every item on the page, each given its `card`, its `number` on that card, and an `id`. */
const allItems = data.cards.flatMap((card, place) =>
  card.items.map((item, at) => {
    const key = searchable([...card.names, ...card.about, ...item.annotators, item.ids?.[0] ?? ""].join("\n"));
    return Object.assign(item, { card, key, rank: item.rank ?? 0, number: at + 1, id: item.ids?.[0] ?? `${place + 1}.${at + 1}` });
  }),
);
/** Tells whether an item is a finding or a dispute, and not an example or a clean image. */
const isCounted = ({ card }) => card.count > 0 && card.noun === data.noun;
const isExample = ({ card }) => card.noun !== data.noun;
const countedItems = allItems.filter(isCounted);
if (data.is_ranked) allItems.sort((a, b) => isCounted(b) - isCounted(a) || a.rank - b.rank);

/** For each filter but the search, the function that lists the values by which an item passes. */
const VALUES = {
  kind: (item) => [item.kind],
  label: (item) => item.labels,
  annotator: (item) => item.annotators,
  topic: (item) => item.topics ?? [],
  status: (item) => (item.status ? [item.status] : []),
  decision: (item) => (item.ids ? [say(item.decision ?? "")] : []),
};
const FILTERS = ["search", ...Object.keys(VALUES)];
const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, ""]));
/** The filters that have a drop-down list. */
const LISTS = ["label", "annotator", "status", "decision"];
const listOf = (name) => document.querySelector(`select[name=${name}]`);

/** The items that pass the filters, in the order in which the keys step through them. */
let shown = null;

/** Returns those of some items that pass every filter, except the one called `skipped`. */
function passing(items, skipped) {
  const words = searchable(state.search ?? "");
  const tests = Object.entries(VALUES).filter(([name]) => name !== skipped && state[name]);
  return items.filter((item) => item.key.includes(words) && tests.every(([name, of]) => of(item).includes(state[name])));
}

/** Returns the items to show. An annotator's examples stand in if nothing else of theirs passes. */
function itemsToShow() {
  const { true: examples = [], false: others = [] } = Object.groupBy(passing(allItems), isExample);
  return state.annotator && !others.some(isCounted) ? [...others, ...examples] : others;
}

/**
 * Counts the items that each choice of one filter would show, and under "" those with no choice.
 */
function countsFor(name) {
  const items = passing(countedItems, name);
  const counts = new Map([["", items.length]]);
  for (const value of items.flatMap(VALUES[name])) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** Fills a filter's drop-down list with its choices and counts. */
function showChoices(name) {
  const counts = countsFor(name);
  const values = [...new Set([...counts.keys(), state[name] ?? ""])].sort(alphabetically);
  const option = (value) => html("option", { value }, `${value || say(`all_${name}`)} (${commas(counts.get(value) ?? 0)})`);
  listOf(name).replaceChildren(...values.map(option));
  listOf(name).value = state[name] ?? "";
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
  const imagesOf = (items) => counted(new Set(items.map(({ card }) => card.image)).size, "image");
  const [found, examples] = [isCounted, isExample].map((test) => shown.filter(test));
  if (examples.length) return say("examples", { examples: counted(examples.length, examples[0].card.noun), annotator: state.annotator });
  const clean = shown.filter((item) => !isCounted(item));
  const filters = FILTERS.filter((name) => state[name]).map((name) => say(`by_${name}`, { value: state[name] })).join(", ");
  const values = { count: found.length, items: counted(countedItems.length, data.noun), images: imagesOf(found), filters };
  const parts = [found.length && say(filters ? "filtered" : "shown", values), clean.length && say("other_images", { images: imagesOf(clean) })];
  if (!data.kinds.some(([, , count]) => count)) return [say("nothing"), parts[1]].filter(Boolean).join(" ");
  return parts.filter(Boolean).join(" · ") || say("no_fit", values);
}

/** Changes some filters, and updates the cards, the counts and the controls to suit. */
function applyFilters(change) {
  remember(change);
  shown = itemsToShow();
  const byCard = Map.groupBy(shown, ({ card }) => card);
  for (const card of data.cards) showItems(card, byCard.get(card) ?? []);
  showKinds();
  LISTS.forEach(showChoices);
  if (byId("search").value !== (state.search ?? "")) byId("search").value = state.search ?? "";
  byId("status").textContent = statusText();
  const words = searchable(state.search ?? "");
  byId("elsewhere").replaceChildren(...whereElse(allItems.some((item) => !isExample(item) && item.key.includes(words))));
  byId("clear").disabled = !FILTERS.some((name) => state[name]);
}

/** Replaces all filters with these, and scrolls to the cards. */
function jumpTo(change) {
  applyFilters({ ...NO_FILTERS, ...change });
  byId("review").scrollIntoView();
}

/** Builds the buttons for the kinds, and connects the filters' controls. */
function setUpFilters() {
  const total = data.kinds.reduce((sum, [, , count]) => sum + count, 0);
  for (const [kind, meaning, count] of [["", say("every_kind"), total], ...data.kinds.filter(([, , count]) => count)]) {
    const name = html("b", {}, kindName(kind || "all"), " ", html("span", { class: "count" }));
    const rest = total > countedItems.length && html("small", {}, say("whole_set", { count }));
    const choose = () => applyFilters({ kind: kind === state.kind ? "" : kind });
    byId("kinds").append(button(kind ? { "data-kind": kind } : {}, choose, name, html("small", {}, meaning), rest));
  }
  byId("search").oninput = ({ target }) => applyFilters({ search: target.value });
  for (const name of LISTS) {
    listOf(name).oninput = ({ target }) => applyFilters({ [name]: target.value });
    listOf(name).hidden = name !== "label" && !countedItems.some((item) => VALUES[name](item).length);
  }
  byId("clear").onclick = () => applyFilters(NO_FILTERS);
}
