// Draws each class's precision against its recall, as a grid of small charts.

/** How many classes are drawn at first. A set may have thousands, which the search finds. */
const FIRST_CURVES = 13;
/** How many more classes each click on the button draws. */
const MORE_CURVES = 70;

/** Returns the steps of a curve, in a square of 100 whose top is a precision of 1. */
const curveSteps = (percents) => `M0,${100 - (percents[0] ?? 0)}${percents.map((one, recall) => `V${100 - one}H${recall}`).join("")}V100`;

/** Returns the chart of one curve. `mean` is drawn dashed behind it, if it is given. */
function curveChart({ name, score, percents }, mean) {
  const reading = html("small", {}, score);
  const label = (x, y, text, attributes = {}) => svg("text", { x, y, ...attributes }, text);
  const chart = svg(
    "svg",
    { viewBox: "-14 -5 120 120", role: "img", "aria-label": say("curve", { name, score }) },
    svg("path", { class: "grid", d: "M0,0H100V100H0ZM50,0V100M0,50H100" }),
    svg("path", { class: "area", d: `${curveSteps(percents)}H0Z` }),
    mean && svg("path", { class: "mean", d: curveSteps(mean.percents) }),
    svg("path", { class: "line", d: curveSteps(percents) }),
    [label(-7, 111, "0"), label(100, 111, "1"), label(-7, 4, "1"), label(50, 111, say("recall_axis"))],
    label(-50, -4, say("precision_axis"), { transform: "rotate(-90)" }),
  );
  chart.onpointermove = ({ clientX, clientY }) => {
    const { x } = new DOMPoint(clientX, clientY).matrixTransform(chart.getScreenCTM().inverse());
    const recall = Math.max(0, Math.min(100, Math.round(x)));
    reading.textContent = say("curve_point", { recall, precision: percents[recall] ?? 0 });
  };
  chart.onpointerleave = () => (reading.textContent = score);
  const title = mean ? button({ class: "link" }, () => jumpTo({ label: name }), name) : html("b", {}, name);
  return html("div", { class: "curve" }, title, reading, chart);
}

/** Returns the panel with the mean curve and those of the classes, which it can search by name. */
function curvesPanel({ title, about, mean, classes, count }) {
  const [grid, status] = [html("div", { class: "charts" }), html("small", { role: "status" })];
  const search = html("input", { type: "search", placeholder: say("find_curve"), "aria-label": say("find_curve") });
  const more = button({}, () => draw(grid.children.length - 1 + MORE_CURVES), say("more_curves"));

  function draw(most) {
    const wanted = search.value.trim().toLowerCase();
    const found = classes.filter(({ name }) => name.toLowerCase().includes(wanted));
    const drawn = found.slice(0, most);
    grid.replaceChildren(curveChart(mean), ...drawn.map((one) => curveChart(one, mean)));
    status.textContent = drawn.length < count ? say("some_curves", { about, shown: drawn.length, count }) : about;
    more.hidden = drawn.length === found.length;
  }

  search.hidden = classes.length <= FIRST_CURVES;
  search.oninput = () => draw(FIRST_CURVES);
  // Without this, the letters typed here would run the page's shortcuts.
  search.onkeydown = (event) => event.stopPropagation();
  draw(FIRST_CURVES);
  const toolbar = html("div", { class: "toolbar" }, html("h2", {}, title, " ", status), search, more);
  return html("section", { class: "card", id: "curves" }, toolbar, grid, html("small", {}, say("mean_curve")));
}
