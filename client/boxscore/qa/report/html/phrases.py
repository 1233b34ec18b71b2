"""The sentences that the page's script completes with numbers and names as the reviewer works."""

_SHOWING = {
    "alias": "{alias} in the reference",
    "thin_lines": "thin lines: the other boxes",
    "shaded": "shaded: crowds",
    "not_drawn": "This box cannot be drawn.",
    "blurred": "The page had no room for a sharp view of this one.",
    "curve": "Precision against recall for {name}, {score}",
    "recall_axis": "recall",
    "precision_axis": "precision",
    "curve_point": "{precision}% at recall {recall}%",
    "mean_curve": "The dashed line is the mean of all classes.",
    "some_curves": "{about}; showing {shown} of {count} classes",
    "find_curve": "Find a class's curve",
    "more_curves": "Show more",
}
_FILTERING = {
    "heading": "Images with NOUNs, worst first",
    "skip": "Go to the NOUNs ↓",
    "every_kind": "every kind of NOUN",
    "whole_set": "{count} in the whole set",
    "all_label": "All classes",
    "all_annotator": "All annotators",
    "all_status": "New and open",
    "all_decision": "Any decision",
    "by_search": "search “{value}”",
    "by_kind": "kind “{value}”",
    "by_label": "class “{value}”",
    "by_annotator": "annotator “{value}”",
    "by_topic": "“{value}”",
    "by_status": "status “{value}”",
    "by_decision": "decision “{value}”",
    "nothing": "No NOUNs.",
    "shown": "{items} on {images}",
    "filtered": "{count} of this page's {items}, on {images}, for {filters}",
    "no_fit": "No NOUN on this page fits {filters}.",
    "examples": "{examples} of how {annotator} draws. They are not NOUNs.",
    "other_images": "{images} with nothing to decide",
}
_SEARCHING = {
    "clean": "Clean, with no NOUN: {names}.",
    "left_out": "With NOUNs that this page has no room for: {names}. --all-images shows them.",
    "continued": "With NOUNs that are shown on other frames of their tracks: {names}.",
    "on_page": "On page {page}: {names}.",
    "more": "{names} and {count} more",
    "annotator": "An annotator with no NOUN on this page: {names}.",
    "unknown": "No image that was scored has this name.",
    "unlisted": "The page knows the names of only {count} of the images that it does not show.",
    "page": "Page {page} of {count}:",
}
_DECIDING = {
    "accept": "accepted",
    "reject": "rejected",
    "": "undecided",
    "mixed": "decided frame by frame",
    "accept_button": "Accept",
    "reject_button": "Reject",
    "accept_means": "Accept: the NOUN is real",
    "reject_means": "Reject: the box is right as it is",
    "progress": "{left} of {count} left · {accepted} accepted · {rejected} rejected",
    "elsewhere": "{rows} decided beyond this page",
    "no_storage": (
        "This browser is not keeping your decisions, so a reload would lose them. "
        "Save the file before you leave."
    ),
}
_FILES = {
    "save": "Save NOUNs",
    "linked": "Move between the pages by their links, which take the decisions along.",
    "saved": "Saved {name}: {rows}, {decided} with a decision.",
    "loaded": "Loaded {name}: {decisions} and {comments}.",
    "replaced": "That changed {decisions} made here. Undo takes the whole file back.",
    "no_header": "{name} was not loaded: it is not a CSV file with the columns {id} and decision.",
    "not_utf8": "The file is not UTF-8, so check the accents in its comments.",
    "unknown_id": "Passed over {rows} whose id is not among this page's NOUNs: {places}.",
    "bad_decision": "Passed over {rows} whose decision is not accept or reject: {places}.",
    "contradiction": "Passed over {rows} that an earlier row with the id contradicts: {places}.",
    "place": "row {row} ({value})",
}


def phrases_for(noun: str) -> dict[str, str]:
    """Returns each sentence by its name, for a page whose items are called `noun`."""
    phrases = _SHOWING | _FILTERING | _SEARCHING | _DECIDING | _FILES
    return {name: text.replace("NOUN", noun) for name, text in phrases.items()}
