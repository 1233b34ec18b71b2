const SIDES = ["reference", "candidate"];
const FARTHEST = 1e7;

// The corners on screen, from the top left. An angle turns the box counter-clockwise.
function cornersOf(box, [scaleX, scaleY]) {
  if (!box?.every((value) => value !== null && Math.abs(value) < FARTHEST)) return null;
  if (box.length === 4) {
    const [left, top, right, bottom] = box.map((value, at) => value * (at % 2 ? scaleY : scaleX));
    return [[left, top], [right, top], [right, bottom], [left, bottom]];
  }
  const [x, y, width, height, degrees] = box;
  const [cos, sin] = [Math.cos, Math.sin].map((of) => of((degrees * Math.PI) / 180));
  return [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([across, down]) => {
    const [dx, dy] = [(across * width) / 2, (down * height) / 2];
    return [x + dx * cos + dy * sin, y - dx * sin + dy * cos];
  });
}

// The image and the boxes that stick out of it, though not so far that the image vanishes.
function viewOf(size, points) {
  return [0, 1].map((axis) => {
    const side = size?.[axis];
    const values = points.map((point) => point[axis]);
    const low = Math.max(Math.min(0, ...values), side ? -side : -Infinity);
    const high = Math.min(Math.max(side ?? 0, ...values), side ? 2 * side : Infinity) || 1;
    const margin = side ? 0 : (high - low) / 25;
    return { start: low - margin, length: high - low + 2 * margin };
  });
}

// Returns the drawing, and the group in it for each of the findings.
function draw(image, findings) {
  const size = image.size ?? (image.normalized ? [640, 480] : null);
  const scale = image.normalized ? size : [1, 1];
  const outline = (box, classes, title) => {
    const corners = cornersOf(box, scale);
    const attributes = { class: `box ${classes}`, points: corners?.join(" ") };
    return corners && svg("polygon", attributes, svg("title", {}, title));
  };
  const flagged = (listed) => listed.flatMap((one) => SIDES.map((side) => one[`${side}_box`]));
  const boxes = [...SIDES.flatMap((side) => image[side].boxes.map(([box]) => box)), ...flagged(image.listed)];
  const [x, y] = viewOf(size, boxes.flatMap((box) => cornersOf(box, scale) ?? []));
  const radius = Math.max(x.length, (y.length * 4) / 3) / (findings.length > 30 ? 110 : 48);
  // A tag sits outside its box's corner, where it hides nothing of a small box.
  const beside = (value, { start, length }) =>
    Math.max(start + radius, Math.min(start + length - radius, value - 0.7 * radius));

  const drawn = new Set(findings.flatMap((one) => SIDES.map((side) => `${side} ${one[`${side}_box`]}`)));
  const context = SIDES.flatMap((side) =>
    image[side].boxes
      .filter(([box]) => !drawn.has(`${side} ${box}`))
      .map(([box, label, crowd]) => outline(box, crowd ? `${side} crowd` : side, `${side}: ${label}`)),
  );
  const groups = findings.map((finding, at) => {
    const [corner] = cornersOf(finding.candidate_box ?? finding.reference_box, scale) ?? [];
    const place = corner && `translate(${beside(corner[0], x)} ${beside(corner[1], y)}) scale(${radius / 10})`;
    const number = svg("text", { "font-size": at < 99 ? 12 : 9 }, String(at + 1));
    return svg(
      "g",
      { "data-kind": finding.kind },
      SIDES.map((side) => outline(finding[`${side}_box`], side, `${side}: ${finding[`${side}_label`]}`)),
      corner && svg("g", { class: "tag", transform: place }, svg("circle", { r: 10 }), number),
    );
  });
  const frame = size && { width: size[0], height: size[1] };
  const drawing = svg(
    "svg",
    { viewBox: `${x.start} ${y.start} ${x.length} ${y.length}`, role: "img", "aria-label": image.image },
    frame && svg("rect", { class: "frame", ...frame }),
    image.picture && svg("image", { href: image.picture, preserveAspectRatio: "none", ...frame }),
    svg("g", { class: "context" }, context),
    groups,
  );
  return { drawing, groups };
}
