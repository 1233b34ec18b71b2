// Builds the page, and listens to the keyboard and to changes of the URL.

/** The keys that decide. One that is held down acts only once. */
const DECIDING_KEYS = data.file ? { a: () => decide("accept"), r: () => decide("reject"), x: () => decide(""), u: undo, c: startComment } : {};
/** The action of each key. The next tables are for the list, the viewer, a row and the two fields. */
const KEYS = { ...DECIDING_KEYS, j: () => step(1), k: () => step(-1) };
const LIST_KEYS = { ...KEYS, "/": () => byId("search").focus() };
const VIEWER_KEYS = { ...KEYS, ArrowRight: KEYS.j, ArrowLeft: KEYS.k, w: () => toggle("whole"), h: () => toggle("bare") };
const ROW_KEYS = { ...LIST_KEYS, ArrowDown: KEYS.j, ArrowUp: KEYS.k };
const SEARCH_KEYS = { Enter: KEYS.j, ArrowDown: KEYS.j };
const endComment = () => byId("next").focus();
const COMMENT_KEYS = { Enter: endComment, Escape: endComment };
/** With more items than this, the browser lays out only the cards that are in sight. */
const MANY_ITEMS = 2000;

/** Returns the table of keys for the element that has the focus. */
function keysAt(target) {
  if (target.matches("#comment")) return COMMENT_KEYS;
  if (viewer.open) return VIEWER_KEYS;
  if (target.matches("#search")) return SEARCH_KEYS;
  return target.matches("article a") ? ROW_KEYS : LIST_KEYS;
}

/** Runs the shortcut for a pressed key. */
function onKey(event) {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || target.matches("select")) return;
  const [keys, key] = [keysAt(target), event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!Object.hasOwn(keys, key) || (event.shiftKey && keys === COMMENT_KEYS)) return;
  event.preventDefault();
  if (!(event.repeat && Object.hasOwn(DECIDING_KEYS, key))) keys[key]();
}

showSummary(data);
byId("heading").textContent = say("heading");
byId("skip").textContent = say("skip");
byId("skip").onclick = () => {
  byId("review").scrollIntoView();
  byId("kinds").firstChild.focus({ preventScroll: true });
};
byId("legend").append(...Object.entries(data.sides).map(([side, name]) => html("span", { class: `swatch ${side}` }, name)));
const hasCrowds = data.cards.some(({ context }) => context["reference crowd"]?.length || context["candidate crowd"]?.length);
byId("legend").append(html("span", {}, say("thin_lines"), hasCrowds && ` · ${say("shaded")}`));
byId("left-out").textContent = data.left_out.join(" ");
byId("cards").classList.toggle("long", allItems.length > MANY_ITEMS);
byId("cards").append(...data.cards.map(articleOf));
setUpFilters();
setUpViewer();
setUpDeciding();
showPageLinks();
followAddress();
addEventListener("hashchange", followAddress);
addEventListener("keydown", onKey);
