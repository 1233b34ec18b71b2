// The viewer: a dialog that shows one item at a time, close up.

const viewer = byId("viewer");
/** The open item, whether its `whole` image is shown, and whether that is `bare` of boxes. */
const viewing = { item: null, whole: false, bare: false };

/** Redraws the viewer's image, boxes and buttons for the open item. */
function drawViewer() {
  const { item, item: { card }, whole, bare } = viewing;
  const view = whole || !item.window ? card.view : item.window;
  const paths = shapesOf(card, item.shapes);
  // In the whole image a small box is a dot, which its tag points out.
  const [pointer] = view === card.view ? tagsFor([outlinesOf(card, item.shapes)], [String(item.number)], view) : [];
  const boxes = !bare && [contextOf(card, [item]), svg("g", { "data-kind": item.kind }, pointer, paths)];
  byId("viewer-stage").replaceChildren(scene(view, card.names[0], thumbnailOf(card), view === item.window && closeUpOf(item), boxes));
  byId("viewer-shapes").replaceChildren(...item.shapes.map((shape, at) => shapeButton(shape, paths[at])));
  for (const name of ["whole", "bare"]) setPressed(byId(name), viewing[name]);
}

/** Returns a button with a box's caption, which highlights its path when pressed. */
function shapeButton({ side, name }, path) {
  const singleOut = ({ currentTarget }) => setPressed(currentTarget, path.classList.toggle("active"));
  return button({ class: `swatch ${side}`, "aria-pressed": false }, singleOut, name);
}

/** Shows an item in the viewer, and records that in the URL. */
function openViewer(item) {
  Object.assign(viewing, viewer.open ? {} : { whole: false, bare: false }, { item });
  const { card } = item;
  const caveats = [
    card.why_no_thumbnail,
    item.shapes.length && !item.window && say("not_drawn"),
    item.is_blurred && say("blurred"),
  ];
  byId("viewer-image").textContent = [card.names[0], ...card.about].join(" · ");
  byId("viewer-text").replaceChildren(
    html("p", { "data-kind": item.kind }, badgeOf(item), " ", wordsOf(item)),
    ...(item.topics ?? []).filter((name) => timelines.has(name)).map((name) => html("div", {}, html("small", {}, name), timelineOf(timelines.get(name), item.id))),
    ...remarksOf({ remarks: [...caveats.filter(Boolean), ...card.remarks] }),
  );
  byId("position").textContent = `${commas(shown.indexOf(item) + 1)} of ${commas(shown.length)}`;
  drawViewer();
  showAnswerInViewer();
  enterViewerHistory();
  remember({ at: item.id });
  if (viewer.open) return;
  viewer.showModal();
  byId("next").focus();
}

/** Tells whether any part of an element is on the screen. */
function isInSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** Returns the item that is open in the viewer, or else the one whose row has the focus. */
function currentItem() {
  return viewer.open ? viewing.item : shown.find(({ row, card }) => row.contains(document.activeElement) && isInSight(card.article));
}

/** Shows an item in the viewer if that is open, or else gives its row the focus. */
const goTo = (item) => (viewer.open ? openViewer(item) : focusOn(item));

/** Goes to the next (1) or previous (−1) item. With no current one, it goes to the nearest. */
function step(by) {
  const current = currentItem();
  const inSight = ({ card }) => isInSight(card.article);
  const nearest = () => shown.find((item) => item.card.article.contains(document.activeElement) && inSight(item)) ?? shown.find(inSight);
  const item = current ? shown[shown.indexOf(current) + by] : (nearest() ?? shown[0]);
  if (item) goTo(item);
}

/** Moves the keyboard's focus to an item's row, and scrolls it into sight. */
function focusOn({ link, card }) {
  link.focus({ preventScroll: true });
  card.article.scrollIntoView({ block: "nearest" });
  link.scrollIntoView({ block: "nearest" });
}

/** Switches the viewer's "whole" or "bare" setting, and redraws it. */
function toggle(name) {
  viewing[name] = !viewing[name];
  drawViewer();
}

/** Connects the viewer's buttons, and returns the focus to the item's row when it closes. */
function setUpViewer() {
  byId("previous").onclick = () => step(-1);
  byId("next").onclick = () => step(1);
  byId("close").onclick = () => viewer.close();
  for (const name of ["whole", "bare"]) byId(name).onclick = () => toggle(name);
  viewer.onclose = () => {
    if (viewer.open) return;
    leaveViewerHistory();
    focusOn(viewing.item);
  };
}
