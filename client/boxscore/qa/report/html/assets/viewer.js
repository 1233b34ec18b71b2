// One item at a time, close up.

const viewer = byId("viewer");
const look = { item: null, whole: false, bare: false };

function drawViewer() {
  const { item, item: { card }, whole, bare } = look;
  const view = whole || !item.window ? card.view : item.window;
  const paths = shapesOf(card, item.shapes);
  // In the whole picture a small box is a dot, which its tag points out.
  const [pointer] = view === card.view ? tagsFor([outlinesOf(card, item.shapes)], [String(item.number)], view) : [];
  const boxes = !bare && [contextOf(card, [item]), svg("g", { "data-kind": item.kind }, pointer, paths)];
  byId("viewer-stage").replaceChildren(scene(view, card.names[0], pictureOf(card), view === item.window && closeUpOf(item), boxes));
  byId("viewer-shapes").replaceChildren(...item.shapes.map((shape, at) => shapeButton(shape, paths[at])));
  for (const name of ["whole", "bare"]) setPressed(byId(name), look[name]);
}

function shapeButton({ side, name }, path) {
  const singleOut = ({ currentTarget }) => setPressed(currentTarget, path.classList.toggle("active"));
  return button({ class: `swatch ${side}`, "aria-pressed": false }, singleOut, name);
}

function openViewer(item) {
  Object.assign(look, viewer.open ? {} : { whole: false, bare: false }, { item });
  const { card } = item;
  const doubts = [
    card.blank,
    !item.window && "This box cannot be drawn.",
    item.is_blurred && "The page had no room for a sharp view of this one.",
  ];
  byId("viewer-image").textContent = [card.names[0], ...card.about].join(" · ");
  byId("viewer-text").replaceChildren(
    html("p", { "data-kind": item.kind }, html("span", { class: "badge" }, String(item.number)), " ", wordsOf(item)),
    ...remarksOf({ remarks: [...doubts.filter(Boolean), ...card.remarks] }),
  );
  byId("position").textContent = `${commas(shown.indexOf(item) + 1)} of ${commas(shown.length)}`;
  drawViewer();
  remember({ at: item.id });
  if (!viewer.open) viewer.showModal();
}

// Goes to the next or the previous item: in the viewer if it is open, and else in the lists.
function step(by) {
  const isInSight = ({ card }) => {
    const { top, bottom } = card.article.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  };
  const current = viewer.open ? look.item : shown.find((item) => item.link === document.activeElement && isInSight(item));
  const nearest = () => shown.find(({ card }) => card.article.contains(document.activeElement) && isInSight({ card })) ?? shown.find(isInSight);
  const item = current ? shown[shown.indexOf(current) + by] : (nearest() ?? shown[0]);
  if (item) viewer.open ? openViewer(item) : focusOn(item);
}

function focusOn({ link, card }) {
  link.focus({ preventScroll: true });
  card.article.scrollIntoView({ block: "nearest" });
  link.scrollIntoView({ block: "nearest" });
}

function toggle(name) {
  look[name] = !look[name];
  drawViewer();
}

function setUpViewer() {
  byId("previous").onclick = () => step(-1);
  byId("next").onclick = () => step(1);
  byId("close").onclick = () => viewer.close();
  for (const name of ["whole", "bare"]) byId(name).onclick = () => toggle(name);
  viewer.onclose = () => {
    if (viewer.open) return;
    remember({ at: "" });
    focusOn(look.item);
  };
}
