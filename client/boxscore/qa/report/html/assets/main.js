// Builds the page, and listens to the keyboard and to changes of the URL.

/** The action of each key. The next three add those of the list, the viewer and a focused row. */
const KEYS = { j: () => step(1), k: () => step(-1) };
const LIST_KEYS = { ...KEYS, "/": () => byId("search").focus() };
const VIEWER_KEYS = { ...KEYS, ArrowRight: KEYS.j, ArrowLeft: KEYS.k, w: () => toggle("whole"), h: () => toggle("bare") };
const ROW_KEYS = { ...LIST_KEYS, ArrowDown: KEYS.j, ArrowUp: KEYS.k };
/** With more items than this, the browser lays out only the cards that are in sight. */
const MANY_ITEMS = 2000;

/** Runs the shortcut for a pressed key, by where the focus is. */
function onKey(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("select")) return;
  const searchKeys = { Enter: KEYS.j, ArrowDown: KEYS.j };
  const keys = viewer.open ? VIEWER_KEYS : target.matches("input") ? searchKeys : target.matches("article a") ? ROW_KEYS : LIST_KEYS;
  if (!Object.hasOwn(keys, key)) return;
  event.preventDefault();
  keys[key]();
}

/** Applies the filters in the URL, and opens the viewer on the item that it names, if any. */
function followAddress() {
  state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  applyFilters({});
  const item = shown.find(({ id }) => id === state.at);
  if (item) openViewer(item);
  else viewer.close();
}

showSummary(data);
byId("heading").textContent = `Images with ${data.noun}s, worst first`;
byId("skip").textContent = `Go to the ${data.noun}s ↓`;
byId("skip").onclick = () => {
  byId("review").scrollIntoView();
  byId("kinds").firstChild.focus({ preventScroll: true });
};
byId("legend").append(...Object.entries(data.sides).map(([side, name]) => html("span", { class: `swatch ${side}` }, name)));
const hasCrowds = data.cards.some(({ context }) => context["reference crowd"]?.length || context["candidate crowd"]?.length);
byId("legend").append(html("span", {}, "thin lines: the other boxes", hasCrowds && " · shaded: crowds"));
byId("left-out").textContent = data.left_out.join(" ");
byId("cards").classList.toggle("long", allItems.length > MANY_ITEMS);
byId("cards").append(...data.cards.map(articleOf));
setUpFilters();
setUpViewer();
followAddress();
addEventListener("hashchange", followAddress);
addEventListener("keydown", onKey);
