"""Encodes and decodes the messages of the Nms method."""

import numpy as np

from boxscore.core import limits
from boxscore.core.layouts import width_of
from boxscore.core.nms import NmsJob, nms_job, nms_options
from boxscore.core.types import Floats, Indices
from boxscore.core.vocabulary import BOX_FORMATS, DTYPES, LOSSES
from boxscore.errors import InvalidRequestError
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.boxes import packed_box_type, read_packed, read_unpacked, set_fields
from boxscore.wire.codec import Request, Rpc
from boxscore.wire.framing import Data, Parts

_PACKED_FIELDS = 3
"""The number of packed fields in a request: the boxes, their scores and their groups."""


def write_request(job: NmsJob) -> Parts:
    """Encodes the job as a packed NmsRequest."""
    options = job.options
    rest = pb.NmsRequest(
        dtype=DTYPES[job.boxes.dtype.name],
        format=BOX_FORMATS[options.format],
        metric=LOSSES[options.metric],
        threshold=options.threshold,
        nwd_scale=options.nwd_scale,
    )
    return [*framing.frame(job.boxes, job.scores, job.groups), rest.SerializeToString()]


def read_request(data: Data) -> Request[Indices]:
    """Decodes a packed or unpacked NmsRequest into its job and the writer of its reply."""
    # Unpacked boxes usually lead the message, and NumPy reads those several times as fast.
    leading, rest = np.empty((0, 0)), data
    if len(data) <= limits.UNPACKED_BYTES:
        leading, rest = framing.split_rows(data, pb.NmsRequest.BOXES_FIELD_NUMBER)
    packed, request = framing.parse_around(pb.NmsRequest, rest, _PACKED_FIELDS)
    options = nms_options(
        BOX_FORMATS.name(request.format),
        LOSSES.name(request.metric or pb.METRIC_IOU),
        **set_fields(request, "threshold", "nwd_scale"),
    )
    box_type = packed_box_type(request.dtype, options.format)
    if box_type is None and not any(packed.values()):
        boxes: Floats = leading
        if request.boxes or leading.shape[1] != width_of(options.format):
            boxes = read_unpacked(framing.parse(pb.NmsRequest, data), "boxes", options.format)
        job = nms_job(boxes, request.scores[:], request.groups[:] or None, options)
        return Request(job, _write_unpacked, False)
    boxes = read_packed(packed.get(1, b""), box_type, "boxes")
    if len(leading) or request.boxes or request.scores or request.groups:
        raise InvalidRequestError("dtype is set, so send packed fields, and no unpacked ones")
    scores = framing.unpack(packed.get(2, b""), boxes.dtype, "scores")
    groups = framing.unpack(packed.get(3, b""), np.dtype(np.int32), "groups")
    return Request(NmsJob(options, boxes, scores, groups), _write_packed, True)


def _write_packed(kept: Indices) -> Parts:
    """Encodes the indices of the kept boxes as a packed NmsResponse."""
    return framing.frame(kept.astype(np.int32))


def _write_unpacked(kept: Indices) -> Parts:
    """Encodes the indices of the kept boxes as a repeated field of numbers."""
    response = pb.NmsResponse()
    framing.extend(response, kept=kept)
    return [response.SerializeToString()]


def read_reply(data: Data, job: NmsJob) -> Indices:
    """Decodes a packed NmsResponse into the indices of the kept boxes."""
    (kept,), _ = framing.split_leading(data, 1)
    return np.frombuffer(kept, np.int32).astype(np.int64)


RPC = Rpc("Nms", NmsJob, _PACKED_FIELDS, write_request, read_request, read_reply)
