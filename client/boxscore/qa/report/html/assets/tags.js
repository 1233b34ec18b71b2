// Places the items' numbered tags, each where it hides no box and no other tag, with a line to its
// own box.

/** The most tags on one card. */
const MOST_TAGS = 60;
/** How many tags would fit side by side across a view, which sets their size. */
const TAGS_ACROSS = 22;
/** The distances from its box at which a tag is tried, in radii of the tag. */
const DISTANCES = [1.5, 3.5, 5.5, 8, 11];
/** The directions in which a tag is tried, in radians from straight outwards. */
const ANGLE_OFFSETS = [0, 0.4, -0.4];

/** Returns a tag with its text for each group of outlines, or null where the view has no room. */
function tagsFor(groups, texts, [left, top, width, height]) {
  const radius = width / TAGS_ACROSS / 2;
  const taken = groups.flat().map((corners) => [spanOf(corners, 0), spanOf(corners, 1)]);
  const inView = ([x, y]) => [x - left, left + width - x, y - top, top + height - y].every((room) => room > radius);
  const within = (point, spans, margin) => spans.every(([low, high], axis) => low - margin < point[axis] && point[axis] < high + margin);
  // The inside of a large box has room to spare.
  const hides = (point, spans) => within(point, spans, 1.1 * radius) && !within(point, spans, -2.5 * radius);

  return groups.map(([corners], at) => {
    if (!corners || at >= MOST_TAGS) return null;
    for (const [anchor, centre] of placesAround(corners, radius)) {
      if (!inView(centre) || taken.some((spans) => hides(centre, spans))) continue;
      taken.push(centre.map((value) => [value - radius, value + radius]));
      return tag(texts[at], anchor, centre, radius);
    }
    return null;
  });
}

/** Yields pairs of a point on the outline and a possible centre for its tag, the nearest first. */
function* placesAround(corners, radius) {
  const between = (one, other) => one.map((value, axis) => (value + other[axis]) / 2);
  const anchors = corners.flatMap((corner, at) => [corner, between(corner, corners[(at + 1) % 4])]);
  const tilt = Math.atan2(corners[1][1] - corners[0][1], corners[1][0] - corners[0][0]);
  for (const distance of [...DISTANCES, -4]) {
    for (const offset of ANGLE_OFFSETS) {
      for (const [at, [x, y]] of anchors.entries()) {
        const angle = tilt + offset + ((at - 3) * Math.PI) / 4;
        yield [[x, y], [x + distance * radius * Math.cos(angle), y + distance * radius * Math.sin(angle)]];
      }
    }
  }
}

/** Returns the SVG of a disc with a text at [x2, y2], and of a line to it from [x1, y1]. */
function tag(text, [x1, y1], [x2, y2], radius) {
  const disc = [svg("circle", { r: 10 }), svg("text", { "font-size": text.length > 2 ? 9 : 12 }, text)];
  const transform = `translate(${x2} ${y2}) scale(${radius / 10})`;
  return svg("g", { class: "tag" }, svg("line", { x1, y1, x2, y2 }), svg("g", { transform }, disc));
}
