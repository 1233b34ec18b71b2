// A card for each image. They are in the page from the start, so that finding and printing see them.

/** Returns the elements of an item's text: its kind, title, status, advice and details. */
function wordsOf({ kind, title, status, advice, details, ids }) {
  // The title's names alternate with the words between them.
  const phrase = title.map((part, at) => (at % 2 ? part : html("bdi", {}, part)));
  return [
    html("b", {}, kindName(kind)),
    title.length && html("span", { class: "title" }, ": ", phrase),
    status && html("span", { class: `status ${status}` }, status),
    html("span", { class: "advice" }, advice),
    html("small", {}, details, ids && [details && " · ", html("code", {}, ids[0])].filter(Boolean)),
  ];
}

/** Returns the disc with an item's number on its card. A clean image's item has no box to number. */
const badgeOf = ({ number, shapes }) => shapes.length > 0 && html("span", { class: "badge" }, String(number));

/** Returns a paragraph for each of a card's warnings. */
const remarksOf = (card) => card.remarks.map((remark) => html("p", { class: "remark" }, remark));

/**
 * Builds an item's row in its card's list, and stores it as `item.row`. A click opens the viewer.
 */
function rowOf(item) {
  const { card, close_up: closeUp } = item;
  const inset = closeUp && scene(item.window, "Close view", closeUpOf(item), casingOf(card, item.shapes), shapesOf(card, item.shapes));
  item.answer = item.ids && html("span", { class: "answer" });
  const parts = [badgeOf(item), html("span", {}, wordsOf(item), item.answer), inset];
  // A link's text can be selected and found, unlike a button's.
  item.link = html("a", { href: `#at=${item.id}`, draggable: false }, parts);
  item.link.onclick = (event) => {
    event.preventDefault();
    const isSelecting = event.detail && !getSelection().isCollapsed && item.link.contains(getSelection().anchorNode);
    if (!isSelecting) openViewer(item);
  };
  item.link.onpointerenter = item.link.onfocus = () => item.marks.classList.add("active");
  item.link.onpointerleave = item.link.onblur = () => item.marks.classList.remove("active");
  return (item.row = html("li", { "data-kind": item.kind }, item.link, item.ids && decisionButtons(item)));
}

/** Builds a card's element, with its thumbnail and its list, and stores it as `card.article`. */
function articleOf(card) {
  const [name, alias] = new Set(card.names);
  card.view = wholeView(card);
  card.layer = svg("g");
  card.tally = html("span");
  const about = [alias && say("alias", { alias }), ...card.about].filter(Boolean).map((text) => `${text} · `);
  const enlarge = button({}, () => openViewer(card.shown[0]), "Enlarge");
  return (card.article = html(
    "article",
    { class: card.count ? "card" : "card clean" },
    html("header", {}, html("div", {}, html("h3", {}, name), html("small", {}, about, card.tally)), enlarge),
    html("figure", {}, scene(card.view, name, thumbnailOf(card), card.layer), card.why_no_thumbnail && html("figcaption", {}, card.why_no_thumbnail)),
    remarksOf(card),
    html("ol", {}, card.items.map(rowOf)),
  ));
}

/** Lists and draws only these of the card's items. A card with none is hidden. */
function showItems(card, items) {
  card.article.hidden = !items.length;
  // Examples repeat other cards' images, so they are in the page only while they are asked for.
  if (isExample({ card })) items.length ? byId("cards").append(card.article) : card.article.remove();
  if (!items.length || items.length === card.shown?.length && items.every((item, at) => item === card.shown[at])) return;
  card.shown = items;
  const chosen = new Set(items);
  for (const item of card.items) item.row.hidden = !chosen.has(item);
  card.tally.textContent = (items.length < card.count ? `${commas(items.length)} of ` : "") + counted(card.count, card.noun);

  const tags = tagsFor(items.map(({ shapes }) => outlinesOf(card, shapes)), items.map(({ number }) => String(number)), card.view);
  for (const [at, item] of items.entries()) {
    item.marks = svg("g", { "data-kind": item.kind }, tags[at], shapesOf(card, item.shapes));
    item.marks.onclick = () => openViewer(item);
  }
  // Later tags lie farther out, so their lines go under the earlier ones.
  const casing = casingOf(card, items.flatMap(({ shapes }) => shapes));
  card.layer.replaceChildren(contextOf(card, items), casing, ...items.map(({ marks }) => marks).reverse());
}
