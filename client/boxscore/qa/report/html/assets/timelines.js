// Draws each track that has findings along the frames of its video.

/** The timeline of each track, by its name. */
const timelines = new Map((data.timelines?.tracks ?? []).map((track) => [track.name, track]));

/** Returns a track's bar, with a lane for each kind. The finding with the id `current` is marked. */
function timelineOf({ name, video: [start, end], present, spans }, current) {
  const kinds = [...new Set(spans.map(([kind]) => kind))];
  const percent = (frames) => (100 * frames) / (end - start + 1);
  const over = (first, last) => ({ x: `${percent(first - start)}%`, width: `${Math.max(percent(last - first + 1), 0.5)}%` });
  const marks = spans.map(([kind, first, last, id, description]) => {
    const lane = { y: `${(100 * kinds.indexOf(kind)) / kinds.length}%`, height: `${100 / kinds.length}%` };
    const mark = svg("rect", { "data-kind": kind, class: id === current ? "current" : "", ...over(first, last), ...lane }, svg("title", {}, description));
    mark.onclick = () => showOnTrack(name, id);
    return mark;
  });
  const stretches = present.map((frames) => svg("rect", { class: "present", ...over(...frames), height: "100%" }));
  const bar = svg("svg", { "aria-label": name }, stretches, marks);
  return html("div", { class: "timeline" }, html("small", {}, String(start)), bar, html("small", {}, String(end)));
}

/** Lists a track's findings, and opens the one with this id if the page has it. */
function showOnTrack(name, id) {
  const item = allItems.find((one) => one.id === id);
  if (viewer.open) return shown.includes(item) && openViewer(item);
  jumpTo({ topic: name });
  if (item) openViewer(item);
}

/** Returns the panel with the timelines of all tracks. */
function timelinesPanel({ title, about, tracks }) {
  const kinds = new Set(tracks.flatMap(({ spans }) => spans.map(([kind]) => kind)));
  const legend = [...kinds].map((kind) => html("span", { class: "swatch", "data-kind": kind }, kindName(kind)));
  const rows = tracks.map((track) => html("div", { class: "track" }, button({ class: "link" }, () => jumpTo({ topic: track.name }), track.name), timelineOf(track)));
  return html("section", { class: "card", id: "timelines" }, html("h2", {}, title, " ", html("small", {}, about)), html("p", { class: "legend" }, legend), html("div", { class: "scroll" }, rows));
}
