// A card for each image. All are in the page from the start, so that finding and printing see them.

/** Returns the elements of an item's text: its kind, title, advice and details. */
function wordsOf({ kind, title, advice, details }) {
  return [
    html("b", {}, kindName(kind)),
    title && html("bdi", {}, `: ${title}`),
    html("span", { class: "advice" }, advice),
    html("small", {}, details),
  ];
}

/** Returns a paragraph for each of a card's warnings. */
const remarksOf = (card) => card.remarks.map((remark) => html("p", { class: "remark" }, remark));

/**
 * Builds an item's row in its card's list, and stores it as `item.row`. A click opens the viewer.
 */
function rowOf(item) {
  const { card, number, close_up: closeUp } = item;
  const inset = closeUp && scene(item.window, "Close view", closeUpOf(item), shapesOf(card, item.shapes));
  const parts = [html("span", { class: "badge" }, String(number)), html("span", {}, wordsOf(item)), inset];
  // A link's text can be selected and found, unlike a button's.
  item.link = html("a", { href: `#at=${item.id}`, draggable: false }, parts);
  item.link.onclick = (event) => {
    event.preventDefault();
    const isSelecting = event.detail && !getSelection().isCollapsed && item.link.contains(getSelection().anchorNode);
    if (!isSelecting) openViewer(item);
  };
  item.link.onpointerenter = item.link.onfocus = () => item.marks.classList.add("active");
  item.link.onpointerleave = item.link.onblur = () => item.marks.classList.remove("active");
  return (item.row = html("li", { "data-kind": item.kind }, item.link));
}

/** Builds a card's element, with its thumbnail and its list, and stores it as `card.article`. */
function articleOf(card) {
  const [name, alias] = new Set(card.names);
  card.view = wholeView(card);
  card.layer = svg("g");
  card.tally = html("span");
  const about = [alias && `${alias} in the reference`, ...card.about].filter(Boolean).map((text) => `${text} · `);
  const enlarge = button({}, () => openViewer(card.shown[0]), "Enlarge");
  return (card.article = html(
    "article",
    { class: "card" },
    html("header", {}, html("div", {}, html("h3", {}, name), html("small", {}, about, card.tally)), enlarge),
    html("figure", {}, scene(card.view, name, thumbnailOf(card), card.layer), card.why_no_thumbnail && html("figcaption", {}, card.why_no_thumbnail)),
    remarksOf(card),
    html("ol", {}, card.items.map(rowOf)),
  ));
}

/** Lists and draws only these of the card's items. A card with none is hidden. */
function showItems(card, items) {
  card.article.hidden = !items.length;
  if (!items.length || items.length === card.shown?.length && items.every((item, at) => item === card.shown[at])) return;
  card.shown = items;
  const chosen = new Set(items);
  for (const item of card.items) item.row.hidden = !chosen.has(item);
  card.tally.textContent = (items.length < card.count ? `${commas(items.length)} of ` : "") + counted(card.count, data.noun);

  const tags = tagsFor(items.map(({ shapes }) => outlinesOf(card, shapes)), items.map(({ number }) => String(number)), card.view);
  for (const [at, item] of items.entries()) {
    item.marks = svg("g", { "data-kind": item.kind }, tags[at], shapesOf(card, item.shapes));
    item.marks.onclick = () => openViewer(item);
  }
  // Later tags lie farther out, so their lines go under the earlier ones.
  card.layer.replaceChildren(contextOf(card, items), ...items.map(({ marks }) => marks).reverse());
}
