// Keeps the filters and the open item in the page's URL, so that they survive a reload.

/** The value of each active filter, and as `at` the id of the item that is open in the viewer. */
let state = {};

/** Returns the URL's fragment for some values. */
const fragmentOf = (values) => `#${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`;

/** Merges a change into `state`, and writes the state to the URL. */
function remember(change) {
  state = { ...state, ...change };
  history.replaceState(history.state, "", fragmentOf(state));
}

/** Gives the viewer an entry of its own in the history, so that Back returns to the list. */
function enterViewerHistory() {
  if (history.state?.isViewer) return;
  remember({ at: "" });
  history.pushState({ isViewer: true }, "");
}

/** Leaves the viewer's entry in the history, unless Back has done so already. */
function leaveViewerHistory() {
  remember({ at: "" });
  if (history.state?.isViewer) history.back();
}

/** Applies the filters in the URL, and opens the viewer on the item that it names, if any. */
function followAddress() {
  const { carried, ...wanted } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (carried) takeCarried(carried);
  // Filtering again would drop the item that was just decided from under the reviewer.
  const isSame = shown && FILTERS.every((name) => (wanted[name] ?? "") === (state[name] ?? ""));
  state = wanted;
  if (isSame) remember({});
  else applyFilters({});
  const item = shown.find(({ id }) => id === state.at);
  if (item) openViewer(item);
  else viewer.close();
}
