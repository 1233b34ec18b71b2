// Links the pages of a report, and says where an image is that a search does not find on this one.

/** Returns a link to a page of the report, which takes the answers and some filters along. */
function pageLink(number, text, filters = {}) {
  const address = `./${number === 1 ? data.pages.first : data.pages.others.join(number)}`;
  const link = html("a", { href: address + fragmentOf(filters) }, text);
  link.onclick = link.onauxclick = link.oncontextmenu = () => {
    link.href = address + fragmentOf({ ...filters, carried: carriedAnswers() });
  };
  return link;
}

/** Fills in the links to the first, the last and the nearest pages, if there are several. */
function showPageLinks() {
  const { number, count } = data.pages;
  if (count === 1) return;
  const near = [1, number - 2, number - 1, number, number + 1, number + 2, count];
  const numbers = [...new Set(near.filter((one) => one >= 1 && one <= count))];
  for (const place of document.querySelectorAll(".pages")) {
    const links = numbers.map((one) => (one === number ? html("b", { "aria-current": "page" }, String(one)) : pageLink(one, String(one))));
    place.append(say("page", { page: number, count }), ...links);
  }
}

/** The images that are not on this page, by where they are, each as its name and a search key. */
let imagesElsewhere;

/** Returns a paragraph for each place, other than this page, where images fit the search. */
function whereElse(isFoundHere) {
  const words = searchable(state.search ?? "");
  if (!words) return [];
  imagesElsewhere ??= Object.entries(data.index.names)
    .filter(([place]) => place !== String(data.pages.number))
    .map(([place, images]) => [place, images.map((names) => [names[0], searchable(names.join("\n"))])]);
  const lines = imagesElsewhere.flatMap(([place, images]) => {
    const names = images.filter(([, key]) => key.includes(words)).map(([name]) => name);
    if (!names.length) return [];
    const page = Number(place);
    return page ? pageLink(page, say("on_page", { page, names: listed(names) }), { search: state.search }) : say(place, { names: listed(names) });
  });
  const people = data.index.annotators.filter((name) => searchable(name).includes(words));
  if (people.length && !isFoundHere) lines.push(say("annotator", { names: listed(people) }));
  if (!lines.length && !isFoundHere) {
    const count = Object.values(data.index.names).flat().length;
    lines.push(data.index.is_complete ? say("unknown") : say("unlisted", { count }));
  }
  return lines.slice(0, MOST_LISTED).map((line) => html("p", {}, line));
}
