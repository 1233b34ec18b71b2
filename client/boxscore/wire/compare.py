"""Compare messages."""

from typing import Any

import numpy as np

from boxscore.core.comparison import Columns, CompareJob, Matching, Tally, compare_options
from boxscore.core.vocabulary import FORMATS, GRADES, KINDS
from boxscore.errors import InvalidRequestError
from boxscore.v1 import boxscore_pb2 as pb
from boxscore.wire import framing
from boxscore.wire.boxes import given, packed_dtype, read_packed
from boxscore.wire.framing import Data, Parts
from boxscore.wire.unpacked_compare import findings_of, job_from

METHOD = "Compare"

_INT32 = np.dtype(np.int32)
_PACKED_FIELDS = [field.name for field in pb.CompareRequest.DESCRIPTOR.fields[:8]]


def write_request(job: CompareJob) -> Parts:
    format, iou = job.options
    rest = pb.CompareRequest(dtype=pb.DTYPE_FLOAT64, format=FORMATS[format], iou=iou)
    return [*framing.frame(*job.reference, *job.candidate), rest.SerializeToString()]


def read_request(data: Data) -> tuple[CompareJob, bool]:
    """The job, and whether it came packed."""
    leading, rest = framing.peel(data, len(_PACKED_FIELDS))
    request = framing.parse(pb.CompareRequest, rest)
    options = compare_options(FORMATS.name(request.format), **given(request, "iou"))
    dtype = packed_dtype(request.dtype)
    fields = [
        getattr(request, name) or at for name, at in zip(_PACKED_FIELDS, leading, strict=True)
    ]
    if dtype is None and not any(fields):
        return job_from(options, request.reference, request.candidate), False
    if request.reference or request.candidate:
        raise InvalidRequestError("send packed columns with dtype, or readable annotations without")
    reference = _read_columns(fields[:4], dtype, "reference", options.format)
    candidate = _read_columns(fields[4:], dtype, "candidate", options.format)
    return CompareJob(options, reference, candidate), True


def write_response(job: CompareJob, matching: Matching, packed: bool) -> Parts:
    if packed:
        return framing.frame(*matching)
    response = pb.CompareResponse(**Tally.of(matching).as_dict())
    for fields in findings_of(job, matching):
        numbers = {"kind": KINDS[fields["kind"]], "grade": GRADES.get(fields["grade"])}
        response.findings.add(**fields | numbers)
    return [response.SerializeToString()]


def read_response(data: Data, _: CompareJob) -> Matching:
    (matches, ious, ignored, findings, scores), _rest = framing.peel(data, 5)
    return Matching(
        np.frombuffer(matches, np.int32).reshape(-1, 2),
        np.frombuffer(ious, np.float64),
        np.frombuffer(ignored, np.int32),
        np.frombuffer(findings, np.int32).reshape(-1, 4),
        np.frombuffer(scores, np.float64).reshape(-1, 4),
    )


def _read_columns(
    fields: list[Data], dtype: np.dtype[Any] | None, side: str, format: str
) -> Columns:
    boxes, images, labels, crowds = fields
    return Columns(
        read_packed(boxes, dtype, f"{side} boxes", format).astype(np.float64, copy=False),
        framing.unpack(images, _INT32, (), f"packed {side} images"),
        framing.unpack(labels, _INT32, (), f"packed {side} labels"),
        np.frombuffer(crowds, np.uint8) != 0,
    )
