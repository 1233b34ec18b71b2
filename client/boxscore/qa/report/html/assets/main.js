// Builds the page, and listens to the keyboard and the address.

const KEYS = { j: () => step(1), k: () => step(-1) };
const LIST_KEYS = { ...KEYS, "/": () => byId("search").focus() };
const VIEWER_KEYS = { ...KEYS, ArrowRight: KEYS.j, ArrowLeft: KEYS.k, w: () => toggle("whole"), h: () => toggle("bare") };
const ROW_KEYS = { ...LIST_KEYS, ArrowDown: KEYS.j, ArrowUp: KEYS.k };
const MANY_ITEMS = 2000;

function onKey(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("select")) return;
  const searchKeys = { Enter: KEYS.j, ArrowDown: KEYS.j };
  const keys = viewer.open ? VIEWER_KEYS : target.matches("input") ? searchKeys : target.matches("article a") ? ROW_KEYS : LIST_KEYS;
  if (!Object.hasOwn(keys, key)) return;
  event.preventDefault();
  keys[key]();
}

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
byId("gallery").classList.toggle("long", everything.length > MANY_ITEMS);
byId("gallery").append(...data.cards.map(articleOf));
setUpFilters();
setUpViewer();
followAddress();
addEventListener("hashchange", followAddress);
addEventListener("keydown", onKey);
