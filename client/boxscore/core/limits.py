"""The fixed limits on requests and calls. The SDK splits its input to stay within a request's."""

from boxscore.errors import TooLargeError

MAX_COORDINATE = 1e15
"""The largest magnitude that a coordinate of a valid box may have."""

MESSAGE_BYTES = 96 << 20
"""The most bytes in one gRPC message."""
UNPACKED_BYTES = 8 << 20
"""The most bytes in a message's unpacked fields, which take up to 50 times that to parse."""
JSON_BYTES = 16 << 20
"""The most bytes in a JSON body, after decompression."""
SMALL_PAIRS = 4096
"""The most pairs in a small request.

The SDK merges small calls up to this size, and the server gives small requests queues of their own.
"""
REQUEST_PAIRS = 1 << 20
"""The most pairs in one Score request, and the most boxes on one side of any other request."""
REQUEST_VALUES = 1 << 23
"""The most numbers in the reply to one Score request: scores, losses and gradients together."""
MATRIX_VALUES = 1 << 22
"""The most cells of a dense matrix, or entries of a sparse one, in the reply to one request."""
SPARSE_PAIRS = 1 << 28
"""The most pairs that one sparse request may score, not counting those that an index skips."""
NMS_STEPS = 1 << 28
"""The most steps of one NMS. A step scores a pair of boxes, or looks at a node of the index."""
TOP_K = 1 << 12
"""The largest value of `top_k`."""
IMAGE_BOXES = 1 << 15
"""The most boxes on each side of one image in a comparison."""
ID_CHARACTERS = 256
"""The most characters in an unpacked annotation's id, which many findings may repeat."""
COMPARE_PAIRS = IMAGE_BOXES**2
"""The most pairs of a reference and a candidate of the same image, summed over one request."""
RULES = 256
"""The most acceptance rules in one comparison."""
RULE_CHARACTERS = 512
"""The most characters in one acceptance rule."""
CRITERIA_CLASSES = 1 << 14
"""The most classes that have criteria of their own, or are regions, in one comparison."""
MAX_ATTRIBUTES = 256
"""The most attribute names of one set. Each takes memory for every box, used or not."""
ANNOTATORS = 256
"""The most annotators of one image. Every two of them are compared."""

CALL_MATRIX_VALUES = 1 << 29
"""The most cells in the dense matrix that one SDK call may return, over all of its requests."""
CALL_SPARSE_ENTRIES = 1 << 26
"""The most entries in the sparse matrix that one SDK call may return, over all of its requests."""


def per_request() -> dict[str, int]:
    """Returns the limits on one request, under the names that GetInfo reports."""
    return {
        "message_bytes": MESSAGE_BYTES,
        "readable_bytes": UNPACKED_BYTES,
        "json_bytes": JSON_BYTES,
        "request_pairs": REQUEST_PAIRS,
        "request_values": REQUEST_VALUES,
        "matrix_values": MATRIX_VALUES,
        "sparse_pairs": SPARSE_PAIRS,
        "nms_steps": NMS_STEPS,
        "top_k": TOP_K,
        "image_boxes": IMAGE_BOXES,
        "id_characters": ID_CHARACTERS,
        "compare_pairs": COMPARE_PAIRS,
        "rules": RULES,
        "rule_characters": RULE_CHARACTERS,
    }


def require_within(limit: int, count: int, what: str, advice: str) -> None:
    """Raises `TooLargeError` if `count` is over `limit`.

    The message names the counted things by `what`, and ends with `advice`.
    """
    if count > limit:
        raise TooLargeError(f"{count:,} {what} is over the limit of {limit:,}; {advice}")
