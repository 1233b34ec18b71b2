// Builds the summary above the cards.

/** Returns an SVG bar chart of the IoUs, with the other pairs stacked on the matches. */
function histogram({ matches, others }) {
  const [left, width, top, floor] = [14, 300, 16, 140];
  const step = width / matches.length;
  const totals = matches.map((count, bin) => count + others[bin]);
  const tallest = Math.max(...totals);
  const heightOf = (count) => count && Math.max(1, ((floor - top) * count) / tallest);
  const bars = totals.map((total, bin) => {
    const bar = (name, count, below) =>
      svg("rect", {
        class: name,
        x: left + bin * step + 1,
        y: floor - heightOf(below) - heightOf(count),
        width: step - 2,
        height: heightOf(count),
      });
    const range = [bin, bin + 1].map((edge) => (edge / totals.length).toFixed(2)).join(" to ");
    const title = `IoU ${range}: ${commas(matches[bin])} matched, ${commas(others[bin])} other`;
    const parts = [bar("matches", matches[bin], 0), bar("others", others[bin], matches[bin])];
    return svg("g", {}, svg("title", {}, title), parts);
  });
  const peak = Math.min(left + (totals.indexOf(tallest) + 0.5) * step, width + 28 - 4 * commas(tallest).length);
  const ticks = [0, 0.25, 0.5, 0.75, 1];
  return svg(
    "svg",
    { viewBox: "0 0 328 158", role: "img", "aria-label": "Histogram of IoU" },
    svg("line", { x1: left, x2: left + width, y1: floor, y2: floor }),
    bars,
    tallest && svg("text", { x: peak, y: top - 5 }, commas(tallest)),
    ticks.map((iou) => svg("text", { x: left + iou * width, y: floor + 14 }, String(iou))),
  );
}

/** Returns the panel that holds the histogram, with its title and legend. */
function histogramPanel(counts) {
  const key = (name, text) => html("span", { class: `swatch ${name}` }, text);
  const legend = html("p", { class: "legend" }, key("matches", "matches"), key("others", "other pairs"));
  return html("section", { class: "card", id: "histogram" }, html("h2", {}, "IoU of paired boxes"), histogram(counts), legend);
}

/** Fills in the page's title, banners, totals, notes, tables and glossary. A later page has few. */
function showSummary({ title, subject, banners = [], totals = [], notes = [], tables = [], terms = {}, histogram, timelines, curves }) {
  byId("title").textContent = title;
  byId("subject").textContent = subject;
  for (const { style, title, lines } of banners) {
    const list = html("ul", {}, lines.map((line) => html("li", {}, line)));
    byId("banners").append(html("section", { class: `card banner ${style}` }, html("h2", {}, title), list));
  }
  for (const { name, value, meaning, interval } of totals) {
    const below = [interval && `95%: ${interval}`, meaning].map((text) => text && html("dd", {}, text));
    byId("totals").append(html("div", { class: "card" }, html("dt", {}, name), html("dd", { class: "value" }, value), below));
  }
  byId("notes").append(...notes.map((note) => html("li", {}, note)));
  byId("panels").append(...tables.filter(({ count }) => count).map(tablePanel));
  if (histogram) byId("panels").append(histogramPanel(histogram));
  if (curves) byId("panels").append(curvesPanel(curves));
  if (timelines) byId("panels").append(timelinesPanel(timelines));
  for (const [term, meaning] of Object.entries(terms)) {
    byId("terms").append(html("div", {}, html("dt", {}, term), html("dd", {}, meaning)));
  }
}
