"""Encodes and decodes the messages of the Compare method."""

import re
from functools import partial
from typing import get_args

import numpy as np

from boxscore.core.criteria import CompareOptions, Criteria, Criterion
from boxscore.core.jobs import CompareJob, LabelledBoxes, OverlapJob
from boxscore.core.results import ABSENT, Matching, finding_rows
from boxscore.core.types import Dtype
from boxscore.core.vocabulary import BOX_FORMATS, FINDING_KINDS, GRADES, require_2d
from boxscore.errors import BoxScoreError, InvalidRequestError
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.boxes import packed_box_type, read_packed, set_fields
from boxscore.wire.codec import Request, Rpc
from boxscore.wire.framing import Data, Parts
from boxscore.wire.unpacked_compare import UnpackedComparison

_INT32 = np.dtype(np.int32)
PACKED_FIELDS = 8
"""The number of packed fields in a request: boxes, images, labels and crowds, for each side."""


def write_request(job: CompareJob | OverlapJob) -> Parts:
    """Encodes the job as a packed CompareRequest."""
    box_format, criteria = job.options
    rest = pb.CompareRequest(
        dtype=pb.DTYPE_FLOAT64, format=BOX_FORMATS[box_format], **criteria._asdict()
    )
    return [*framing.frame(*job.reference, *job.candidate), rest.SerializeToString()]


def read_request(data: Data) -> Request[Matching]:
    """Decodes a packed or unpacked CompareRequest into its job and the writer of its reply."""
    request, options, sides = read_columns(data)
    if sides is None:
        comparison = UnpackedComparison(options, request.reference, request.candidate, request)
        write = partial(_write_unpacked, comparison)
        return Request(comparison.job, write, is_slow_to_write=comparison.is_slow_to_describe)
    return Request(CompareJob(options, *sides), _write_packed, True)


def read_columns(
    data: Data, allows_any_overlap: bool = False
) -> tuple[pb.CompareRequest, CompareOptions, tuple[LabelledBoxes, LabelledBoxes] | None]:
    """Parses a CompareRequest.

    It returns the message without its packed fields, the validated options, and the reference and
    candidate if they are packed, or else None. With `allows_any_overlap`, `iou` may be 0.
    """
    packed, request = framing.parse_around(pb.CompareRequest, data, PACKED_FIELDS)
    if allows_any_overlap and request.HasField("iou") and request.iou == 0:
        request.ClearField("iou")
        criteria = _read_criteria(request)._replace(iou=0.0)
    else:
        criteria = _read_criteria(request)
    options = CompareOptions(BOX_FORMATS.name(request.format), criteria)
    require_2d(options.format, "format")
    box_type = packed_box_type(request.dtype, options.format)
    fields = [packed.get(number, b"") for number in range(1, PACKED_FIELDS + 1)]
    if box_type is None and not any(fields):
        return request, options, None
    if request.reference or request.candidate:
        raise InvalidRequestError("send packed columns with dtype, or unpacked annotations without")
    for name in ("require", "classes", "allowed_classes", "reference_images", "attributes"):
        if getattr(request, name):
            raise InvalidRequestError(
                f"{name} needs unpacked annotations, which name their classes and images"
            )
    for name in options.criteria.class_names:
        if not re.fullmatch("0|-?[1-9][0-9]{0,9}", name):
            raise InvalidRequestError(
                f"a packed request names a class by its number, not {name!r:.40}"
            )
    reference = _read_side(fields[:4], box_type, "reference")
    candidate = _read_side(fields[4:], box_type, "candidate")
    return request, options, (reference, candidate)


def _read_criteria(request: pb.CompareRequest) -> Criteria:
    """Validates the request's fields that say what counts as a match."""
    numbers = get_args(Criterion)
    return Criteria.of(
        **set_fields(request, *numbers),
        ignore_classes=request.ignore_classes,
        per_class={name: set_fields(own, *numbers) for name, own in request.per_class.items()},
    )


def _write_packed(matching: Matching) -> Parts:
    """Encodes a matching as a packed CompareResponse."""
    # Older clients know only seven kinds of finding in the packed table, so reference duplicates
    # travel in a field of their own.
    apart = matching.findings[:, 0] == FINDING_KINDS["reference_duplicate"]
    rest = pb.CompareResponse(
        packed_reference_duplicates=matching.findings[apart, 2].tobytes(), knows_criteria=True
    )
    findings, scores = (table.compress(~apart, axis=0) for table in matching[3:])
    return [*framing.frame(*matching[:3], findings, scores), rest.SerializeToString()]


def _write_unpacked(comparison: UnpackedComparison, matching: Matching) -> Parts:
    """Encodes a matching as a CompareResponse with totals, verdict, hints, findings and matches."""
    response = pb.CompareResponse(**comparison.summary(matching))  # type: ignore[arg-type]
    for fields in comparison.findings(matching):
        fields["kind"], fields["grade"] = (
            FINDING_KINDS[str(fields["kind"])],
            GRADES.get(str(fields["grade"])),
        )
        response.findings.add(**fields)
    for fields in comparison.matches(matching):
        response.matches.add(**fields)
    return [response.SerializeToString()]


def read_reply(data: Data, job: CompareJob) -> Matching:
    """Decodes a packed CompareResponse, or raises if the service passed over the job's criteria."""
    (matches, ious, ignored, findings, scores), rest = framing.split_leading(data, 5)
    reply = pb.CompareResponse.FromString(bytes(rest))
    if not (reply.knows_criteria or job.options.criteria.is_plain):
        raise BoxScoreError("the service is too old to follow a spec; upgrade it")
    duplicates = reply.packed_reference_duplicates
    apart = finding_rows("reference_duplicate", np.frombuffer(duplicates, np.int32), ABSENT)
    return Matching(
        np.frombuffer(matches, np.int32).reshape(-1, 2),
        np.frombuffer(ious, np.float64),
        np.frombuffer(ignored, np.int32),
        np.vstack([np.frombuffer(findings, np.int32).reshape(-1, 4), apart]),
        np.vstack([np.frombuffer(scores).reshape(-1, 4), np.full(apart.shape, np.nan)]),
    )


def _read_side(fields: list[Data], box_type: Dtype | None, side: str) -> LabelledBoxes:
    """Decodes one side's four packed fields: its boxes, images, labels and crowd flags."""
    boxes, images, labels, crowds = fields
    return LabelledBoxes(
        read_packed(boxes, box_type, f"{side} boxes").astype(np.float64, copy=False),
        framing.unpack(images, _INT32, f"{side} images"),
        framing.unpack(labels, _INT32, f"{side} labels"),
        np.frombuffer(crowds, np.uint8) != 0,
    )


RPC = Rpc("Compare", CompareJob, PACKED_FIELDS, write_request, read_request, read_reply)
