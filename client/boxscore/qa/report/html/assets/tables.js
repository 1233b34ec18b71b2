// Builds the summary's sortable tables.

/** Parses a cell's text as a number, ignoring commas. A dash gives NaN. */
const numberIn = (cell) => Number(cell.replaceAll(",", ""));

/**
 * Returns the panel of one table, with its number of rows. A click on a column's title sorts it.
 */
function tablePanel({ title, count, header, rows, order, text_columns: texts, links }) {
  const styleOf = (column) => (texts.includes(column) ? { class: "text" } : {});
  const linked = (cell, filters) => (filters ? button({ class: "link" }, () => jumpTo(filters), cell) : cell);
  const lines = rows.map((cells, row) => ({
    cells,
    element: html("tr", {}, cells.map((cell, at) => html("td", styleOf(at), linked(cell, links[at]?.[row])))),
  }));
  const body = html("tbody");
  const about = html("small");
  const heads = header.map((name, at) => html("th", styleOf(at), button({ class: "link" }, () => sortBy(at), name)));
  const length = rows.length < count ? `${commas(rows.length)} of ${commas(count)} rows (${order})` : counted(count, "row");

  function show(sorted, how) {
    body.append(...sorted.map(({ element }) => element));
    about.textContent = [length, how].filter(Boolean).join(", ");
  }

  function sortBy(column) {
    const direction = heads[column].getAttribute("aria-sort") === "ascending" ? "descending" : "ascending";
    for (const head of heads) head.removeAttribute("aria-sort");
    heads[column].setAttribute("aria-sort", direction);
    const sign = direction === "ascending" ? 1 : -1;
    // A dash is no number, and comes last either way.
    const byNumber = (a, b) => isNaN(a) - isNaN(b) || sign * (a - b);
    const compare = texts.includes(column) ? (a, b) => sign * alphabetically(a, b) : (a, b) => byNumber(numberIn(a), numberIn(b));
    show(lines.toSorted((a, b) => compare(a.cells[column], b.cells[column])), `by ${header[column]}`);
    body.closest(".scroll").scrollTop = 0;
  }

  show(lines, rows.length < count ? "" : order);
  const table = html("table", {}, html("thead", {}, html("tr", {}, heads)), body);
  return html(
    "section",
    { class: header.length > 4 ? "card wide" : "card", "aria-label": title },
    html("h2", {}, title, " ", about),
    html("div", { class: "scroll" }, table),
  );
}
