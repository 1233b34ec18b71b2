from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Format(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FORMAT_UNSPECIFIED: _ClassVar[Format]
    FORMAT_XYXY: _ClassVar[Format]
    FORMAT_XYWH: _ClassVar[Format]
    FORMAT_CXCYWH: _ClassVar[Format]
    FORMAT_XYXY_INCLUSIVE: _ClassVar[Format]
    FORMAT_CXCYWHR: _ClassVar[Format]
    FORMAT_CXCYCZLWHR: _ClassVar[Format]

class Metric(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    METRIC_UNSPECIFIED: _ClassVar[Metric]
    METRIC_IOU: _ClassVar[Metric]
    METRIC_GIOU: _ClassVar[Metric]
    METRIC_DIOU: _ClassVar[Metric]
    METRIC_CIOU: _ClassVar[Metric]
    METRIC_EIOU: _ClassVar[Metric]
    METRIC_SIOU: _ClassVar[Metric]
    METRIC_NWD: _ClassVar[Metric]
    METRIC_PROBIOU: _ClassVar[Metric]
    METRIC_IOA: _ClassVar[Metric]
    METRIC_IOS: _ClassVar[Metric]
    METRIC_LOG_IOU: _ClassVar[Metric]

class Dtype(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DTYPE_UNSPECIFIED: _ClassVar[Dtype]
    DTYPE_FLOAT32: _ClassVar[Dtype]
    DTYPE_FLOAT64: _ClassVar[Dtype]
    DTYPE_INT32: _ClassVar[Dtype]

class OnInvalid(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ON_INVALID_UNSPECIFIED: _ClassVar[OnInvalid]
    ON_INVALID_RAISE: _ClassVar[OnInvalid]
    ON_INVALID_NAN: _ClassVar[OnInvalid]

class Grade(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GRADE_UNSPECIFIED: _ClassVar[Grade]
    GRADE_POOR: _ClassVar[Grade]
    GRADE_GOOD: _ClassVar[Grade]
    GRADE_EXCELLENT: _ClassVar[Grade]
    GRADE_INVALID: _ClassVar[Grade]

class FindingKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FINDING_KIND_UNSPECIFIED: _ClassVar[FindingKind]
    FINDING_KIND_MISSING: _ClassVar[FindingKind]
    FINDING_KIND_EXTRA: _ClassVar[FindingKind]
    FINDING_KIND_WRONG_LABEL: _ClassVar[FindingKind]
    FINDING_KIND_MISPLACED: _ClassVar[FindingKind]
    FINDING_KIND_DUPLICATE: _ClassVar[FindingKind]
    FINDING_KIND_LOOSE: _ClassVar[FindingKind]
    FINDING_KIND_INVALID: _ClassVar[FindingKind]
    FINDING_KIND_REFERENCE_DUPLICATE: _ClassVar[FindingKind]
    FINDING_KIND_WRONG_ATTRIBUTE: _ClassVar[FindingKind]
FORMAT_UNSPECIFIED: Format
FORMAT_XYXY: Format
FORMAT_XYWH: Format
FORMAT_CXCYWH: Format
FORMAT_XYXY_INCLUSIVE: Format
FORMAT_CXCYWHR: Format
FORMAT_CXCYCZLWHR: Format
METRIC_UNSPECIFIED: Metric
METRIC_IOU: Metric
METRIC_GIOU: Metric
METRIC_DIOU: Metric
METRIC_CIOU: Metric
METRIC_EIOU: Metric
METRIC_SIOU: Metric
METRIC_NWD: Metric
METRIC_PROBIOU: Metric
METRIC_IOA: Metric
METRIC_IOS: Metric
METRIC_LOG_IOU: Metric
DTYPE_UNSPECIFIED: Dtype
DTYPE_FLOAT32: Dtype
DTYPE_FLOAT64: Dtype
DTYPE_INT32: Dtype
ON_INVALID_UNSPECIFIED: OnInvalid
ON_INVALID_RAISE: OnInvalid
ON_INVALID_NAN: OnInvalid
GRADE_UNSPECIFIED: Grade
GRADE_POOR: Grade
GRADE_GOOD: Grade
GRADE_EXCELLENT: Grade
GRADE_INVALID: Grade
FINDING_KIND_UNSPECIFIED: FindingKind
FINDING_KIND_MISSING: FindingKind
FINDING_KIND_EXTRA: FindingKind
FINDING_KIND_WRONG_LABEL: FindingKind
FINDING_KIND_MISPLACED: FindingKind
FINDING_KIND_DUPLICATE: FindingKind
FINDING_KIND_LOOSE: FindingKind
FINDING_KIND_INVALID: FindingKind
FINDING_KIND_REFERENCE_DUPLICATE: FindingKind
FINDING_KIND_WRONG_ATTRIBUTE: FindingKind

class Box(_message.Message):
    __slots__ = ("coordinates",)
    COORDINATES_FIELD_NUMBER: _ClassVar[int]
    coordinates: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, coordinates: _Optional[_Iterable[float]] = ...) -> None: ...

class Values(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, values: _Optional[_Iterable[float]] = ...) -> None: ...

class Rows(_message.Message):
    __slots__ = ("rows",)
    ROWS_FIELD_NUMBER: _ClassVar[int]
    rows: _containers.RepeatedCompositeFieldContainer[Values]
    def __init__(self, rows: _Optional[_Iterable[_Union[Values, _Mapping]]] = ...) -> None: ...

class Error(_message.Message):
    __slots__ = ("reason", "message", "side", "index", "cause", "retry_after_seconds")
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    RETRY_AFTER_SECONDS_FIELD_NUMBER: _ClassVar[int]
    reason: str
    message: str
    side: str
    index: int
    cause: str
    retry_after_seconds: float
    def __init__(self, reason: _Optional[str] = ..., message: _Optional[str] = ..., side: _Optional[str] = ..., index: _Optional[int] = ..., cause: _Optional[str] = ..., retry_after_seconds: _Optional[float] = ...) -> None: ...

class ScoreRequest(_message.Message):
    __slots__ = ("packed_pred", "packed_target", "dtype", "pred", "target", "format", "metrics", "no_default_metrics", "losses", "gradients", "on_invalid", "nwd_scale", "good_from", "excellent_from")
    PACKED_PRED_FIELD_NUMBER: _ClassVar[int]
    PACKED_TARGET_FIELD_NUMBER: _ClassVar[int]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    PRED_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    NO_DEFAULT_METRICS_FIELD_NUMBER: _ClassVar[int]
    LOSSES_FIELD_NUMBER: _ClassVar[int]
    GRADIENTS_FIELD_NUMBER: _ClassVar[int]
    ON_INVALID_FIELD_NUMBER: _ClassVar[int]
    NWD_SCALE_FIELD_NUMBER: _ClassVar[int]
    GOOD_FROM_FIELD_NUMBER: _ClassVar[int]
    EXCELLENT_FROM_FIELD_NUMBER: _ClassVar[int]
    packed_pred: bytes
    packed_target: bytes
    dtype: Dtype
    pred: _containers.RepeatedCompositeFieldContainer[Box]
    target: _containers.RepeatedCompositeFieldContainer[Box]
    format: Format
    metrics: _containers.RepeatedScalarFieldContainer[Metric]
    no_default_metrics: bool
    losses: _containers.RepeatedScalarFieldContainer[Metric]
    gradients: bool
    on_invalid: OnInvalid
    nwd_scale: float
    good_from: float
    excellent_from: float
    def __init__(self, packed_pred: _Optional[bytes] = ..., packed_target: _Optional[bytes] = ..., dtype: _Optional[_Union[Dtype, str]] = ..., pred: _Optional[_Iterable[_Union[Box, _Mapping]]] = ..., target: _Optional[_Iterable[_Union[Box, _Mapping]]] = ..., format: _Optional[_Union[Format, str]] = ..., metrics: _Optional[_Iterable[_Union[Metric, str]]] = ..., no_default_metrics: _Optional[bool] = ..., losses: _Optional[_Iterable[_Union[Metric, str]]] = ..., gradients: _Optional[bool] = ..., on_invalid: _Optional[_Union[OnInvalid, str]] = ..., nwd_scale: _Optional[float] = ..., good_from: _Optional[float] = ..., excellent_from: _Optional[float] = ...) -> None: ...

class ScoreResponse(_message.Message):
    __slots__ = ("packed_values", "packed_grades", "packed_gradients", "scores", "losses", "grades", "gradients", "invalid")
    class ScoresEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Values
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Values, _Mapping]] = ...) -> None: ...
    class LossesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Values
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Values, _Mapping]] = ...) -> None: ...
    class GradientsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Rows
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Rows, _Mapping]] = ...) -> None: ...
    PACKED_VALUES_FIELD_NUMBER: _ClassVar[int]
    PACKED_GRADES_FIELD_NUMBER: _ClassVar[int]
    PACKED_GRADIENTS_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    LOSSES_FIELD_NUMBER: _ClassVar[int]
    GRADES_FIELD_NUMBER: _ClassVar[int]
    GRADIENTS_FIELD_NUMBER: _ClassVar[int]
    INVALID_FIELD_NUMBER: _ClassVar[int]
    packed_values: bytes
    packed_grades: bytes
    packed_gradients: bytes
    scores: _containers.MessageMap[str, Values]
    losses: _containers.MessageMap[str, Values]
    grades: _containers.RepeatedScalarFieldContainer[Grade]
    gradients: _containers.MessageMap[str, Rows]
    invalid: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, packed_values: _Optional[bytes] = ..., packed_grades: _Optional[bytes] = ..., packed_gradients: _Optional[bytes] = ..., scores: _Optional[_Mapping[str, Values]] = ..., losses: _Optional[_Mapping[str, Values]] = ..., grades: _Optional[_Iterable[_Union[Grade, str]]] = ..., gradients: _Optional[_Mapping[str, Rows]] = ..., invalid: _Optional[_Iterable[int]] = ...) -> None: ...

class ScoreStreamRequest(_message.Message):
    __slots__ = ("request",)
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    request: ScoreRequest
    def __init__(self, request: _Optional[_Union[ScoreRequest, _Mapping]] = ...) -> None: ...

class ScoreStreamResponse(_message.Message):
    __slots__ = ("response", "error")
    RESPONSE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    response: ScoreResponse
    error: Error
    def __init__(self, response: _Optional[_Union[ScoreResponse, _Mapping]] = ..., error: _Optional[_Union[Error, _Mapping]] = ...) -> None: ...

class ScoreMatrixRequest(_message.Message):
    __slots__ = ("packed_pred", "packed_target", "dtype", "pred", "target", "format", "metric", "on_invalid", "nwd_scale", "threshold", "top_k")
    PACKED_PRED_FIELD_NUMBER: _ClassVar[int]
    PACKED_TARGET_FIELD_NUMBER: _ClassVar[int]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    PRED_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    ON_INVALID_FIELD_NUMBER: _ClassVar[int]
    NWD_SCALE_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    TOP_K_FIELD_NUMBER: _ClassVar[int]
    packed_pred: bytes
    packed_target: bytes
    dtype: Dtype
    pred: _containers.RepeatedCompositeFieldContainer[Box]
    target: _containers.RepeatedCompositeFieldContainer[Box]
    format: Format
    metric: Metric
    on_invalid: OnInvalid
    nwd_scale: float
    threshold: float
    top_k: int
    def __init__(self, packed_pred: _Optional[bytes] = ..., packed_target: _Optional[bytes] = ..., dtype: _Optional[_Union[Dtype, str]] = ..., pred: _Optional[_Iterable[_Union[Box, _Mapping]]] = ..., target: _Optional[_Iterable[_Union[Box, _Mapping]]] = ..., format: _Optional[_Union[Format, str]] = ..., metric: _Optional[_Union[Metric, str]] = ..., on_invalid: _Optional[_Union[OnInvalid, str]] = ..., nwd_scale: _Optional[float] = ..., threshold: _Optional[float] = ..., top_k: _Optional[int] = ...) -> None: ...

class ScoreMatrixResponse(_message.Message):
    __slots__ = ("packed_scores", "packed_rows", "packed_columns", "matrix", "rows", "columns", "scores")
    PACKED_SCORES_FIELD_NUMBER: _ClassVar[int]
    PACKED_ROWS_FIELD_NUMBER: _ClassVar[int]
    PACKED_COLUMNS_FIELD_NUMBER: _ClassVar[int]
    MATRIX_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    packed_scores: bytes
    packed_rows: bytes
    packed_columns: bytes
    matrix: _containers.RepeatedCompositeFieldContainer[Values]
    rows: _containers.RepeatedScalarFieldContainer[int]
    columns: _containers.RepeatedScalarFieldContainer[int]
    scores: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, packed_scores: _Optional[bytes] = ..., packed_rows: _Optional[bytes] = ..., packed_columns: _Optional[bytes] = ..., matrix: _Optional[_Iterable[_Union[Values, _Mapping]]] = ..., rows: _Optional[_Iterable[int]] = ..., columns: _Optional[_Iterable[int]] = ..., scores: _Optional[_Iterable[float]] = ...) -> None: ...

class NmsRequest(_message.Message):
    __slots__ = ("packed_boxes", "packed_scores", "packed_groups", "dtype", "boxes", "scores", "groups", "format", "metric", "threshold", "nwd_scale")
    PACKED_BOXES_FIELD_NUMBER: _ClassVar[int]
    PACKED_SCORES_FIELD_NUMBER: _ClassVar[int]
    PACKED_GROUPS_FIELD_NUMBER: _ClassVar[int]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    NWD_SCALE_FIELD_NUMBER: _ClassVar[int]
    packed_boxes: bytes
    packed_scores: bytes
    packed_groups: bytes
    dtype: Dtype
    boxes: _containers.RepeatedCompositeFieldContainer[Box]
    scores: _containers.RepeatedScalarFieldContainer[float]
    groups: _containers.RepeatedScalarFieldContainer[int]
    format: Format
    metric: Metric
    threshold: float
    nwd_scale: float
    def __init__(self, packed_boxes: _Optional[bytes] = ..., packed_scores: _Optional[bytes] = ..., packed_groups: _Optional[bytes] = ..., dtype: _Optional[_Union[Dtype, str]] = ..., boxes: _Optional[_Iterable[_Union[Box, _Mapping]]] = ..., scores: _Optional[_Iterable[float]] = ..., groups: _Optional[_Iterable[int]] = ..., format: _Optional[_Union[Format, str]] = ..., metric: _Optional[_Union[Metric, str]] = ..., threshold: _Optional[float] = ..., nwd_scale: _Optional[float] = ...) -> None: ...

class NmsResponse(_message.Message):
    __slots__ = ("packed_kept", "kept")
    PACKED_KEPT_FIELD_NUMBER: _ClassVar[int]
    KEPT_FIELD_NUMBER: _ClassVar[int]
    packed_kept: bytes
    kept: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, packed_kept: _Optional[bytes] = ..., kept: _Optional[_Iterable[int]] = ...) -> None: ...

class Annotation(_message.Message):
    __slots__ = ("image", "label", "box", "crowd", "id", "attributes")
    class AttributesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    CROWD_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    image: str
    label: str
    box: _containers.RepeatedScalarFieldContainer[float]
    crowd: bool
    id: str
    attributes: _containers.ScalarMap[str, str]
    def __init__(self, image: _Optional[str] = ..., label: _Optional[str] = ..., box: _Optional[_Iterable[float]] = ..., crowd: _Optional[bool] = ..., id: _Optional[str] = ..., attributes: _Optional[_Mapping[str, str]] = ...) -> None: ...

class ClassCriteria(_message.Message):
    __slots__ = ("iou", "edge_tolerance", "min_size")
    IOU_FIELD_NUMBER: _ClassVar[int]
    EDGE_TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    MIN_SIZE_FIELD_NUMBER: _ClassVar[int]
    iou: float
    edge_tolerance: float
    min_size: float
    def __init__(self, iou: _Optional[float] = ..., edge_tolerance: _Optional[float] = ..., min_size: _Optional[float] = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ("image", "kind", "reference", "candidate", "iou", "giou", "diou", "ciou", "grade", "move", "cause", "attribute", "reference_value", "candidate_value")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_FIELD_NUMBER: _ClassVar[int]
    IOU_FIELD_NUMBER: _ClassVar[int]
    GIOU_FIELD_NUMBER: _ClassVar[int]
    DIOU_FIELD_NUMBER: _ClassVar[int]
    CIOU_FIELD_NUMBER: _ClassVar[int]
    GRADE_FIELD_NUMBER: _ClassVar[int]
    MOVE_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTE_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_VALUE_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_VALUE_FIELD_NUMBER: _ClassVar[int]
    image: str
    kind: FindingKind
    reference: Annotation
    candidate: Annotation
    iou: float
    giou: float
    diou: float
    ciou: float
    grade: Grade
    move: _containers.RepeatedScalarFieldContainer[float]
    cause: str
    attribute: str
    reference_value: str
    candidate_value: str
    def __init__(self, image: _Optional[str] = ..., kind: _Optional[_Union[FindingKind, str]] = ..., reference: _Optional[_Union[Annotation, _Mapping]] = ..., candidate: _Optional[_Union[Annotation, _Mapping]] = ..., iou: _Optional[float] = ..., giou: _Optional[float] = ..., diou: _Optional[float] = ..., ciou: _Optional[float] = ..., grade: _Optional[_Union[Grade, str]] = ..., move: _Optional[_Iterable[float]] = ..., cause: _Optional[str] = ..., attribute: _Optional[str] = ..., reference_value: _Optional[str] = ..., candidate_value: _Optional[str] = ...) -> None: ...

class CompareRequest(_message.Message):
    __slots__ = ("packed_reference_boxes", "packed_reference_images", "packed_reference_labels", "packed_reference_crowds", "packed_candidate_boxes", "packed_candidate_images", "packed_candidate_labels", "packed_candidate_crowds", "dtype", "reference", "candidate", "format", "iou", "require", "classes", "reference_images", "edge_tolerance", "min_size", "ignore_classes", "per_class", "attributes", "allowed_classes")
    class PerClassEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: ClassCriteria
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[ClassCriteria, _Mapping]] = ...) -> None: ...
    PACKED_REFERENCE_BOXES_FIELD_NUMBER: _ClassVar[int]
    PACKED_REFERENCE_IMAGES_FIELD_NUMBER: _ClassVar[int]
    PACKED_REFERENCE_LABELS_FIELD_NUMBER: _ClassVar[int]
    PACKED_REFERENCE_CROWDS_FIELD_NUMBER: _ClassVar[int]
    PACKED_CANDIDATE_BOXES_FIELD_NUMBER: _ClassVar[int]
    PACKED_CANDIDATE_IMAGES_FIELD_NUMBER: _ClassVar[int]
    PACKED_CANDIDATE_LABELS_FIELD_NUMBER: _ClassVar[int]
    PACKED_CANDIDATE_CROWDS_FIELD_NUMBER: _ClassVar[int]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    IOU_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_IMAGES_FIELD_NUMBER: _ClassVar[int]
    EDGE_TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    MIN_SIZE_FIELD_NUMBER: _ClassVar[int]
    IGNORE_CLASSES_FIELD_NUMBER: _ClassVar[int]
    PER_CLASS_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    ALLOWED_CLASSES_FIELD_NUMBER: _ClassVar[int]
    packed_reference_boxes: bytes
    packed_reference_images: bytes
    packed_reference_labels: bytes
    packed_reference_crowds: bytes
    packed_candidate_boxes: bytes
    packed_candidate_images: bytes
    packed_candidate_labels: bytes
    packed_candidate_crowds: bytes
    dtype: Dtype
    reference: _containers.RepeatedCompositeFieldContainer[Annotation]
    candidate: _containers.RepeatedCompositeFieldContainer[Annotation]
    format: Format
    iou: float
    require: _containers.RepeatedScalarFieldContainer[str]
    classes: _containers.RepeatedScalarFieldContainer[str]
    reference_images: _containers.RepeatedScalarFieldContainer[str]
    edge_tolerance: float
    min_size: float
    ignore_classes: _containers.RepeatedScalarFieldContainer[str]
    per_class: _containers.MessageMap[str, ClassCriteria]
    attributes: _containers.RepeatedScalarFieldContainer[str]
    allowed_classes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, packed_reference_boxes: _Optional[bytes] = ..., packed_reference_images: _Optional[bytes] = ..., packed_reference_labels: _Optional[bytes] = ..., packed_reference_crowds: _Optional[bytes] = ..., packed_candidate_boxes: _Optional[bytes] = ..., packed_candidate_images: _Optional[bytes] = ..., packed_candidate_labels: _Optional[bytes] = ..., packed_candidate_crowds: _Optional[bytes] = ..., dtype: _Optional[_Union[Dtype, str]] = ..., reference: _Optional[_Iterable[_Union[Annotation, _Mapping]]] = ..., candidate: _Optional[_Iterable[_Union[Annotation, _Mapping]]] = ..., format: _Optional[_Union[Format, str]] = ..., iou: _Optional[float] = ..., require: _Optional[_Iterable[str]] = ..., classes: _Optional[_Iterable[str]] = ..., reference_images: _Optional[_Iterable[str]] = ..., edge_tolerance: _Optional[float] = ..., min_size: _Optional[float] = ..., ignore_classes: _Optional[_Iterable[str]] = ..., per_class: _Optional[_Mapping[str, ClassCriteria]] = ..., attributes: _Optional[_Iterable[str]] = ..., allowed_classes: _Optional[_Iterable[str]] = ...) -> None: ...

class Match(_message.Message):
    __slots__ = ("reference_index", "candidate_index", "reference_id", "candidate_id", "iou")
    REFERENCE_INDEX_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_INDEX_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_ID_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_ID_FIELD_NUMBER: _ClassVar[int]
    IOU_FIELD_NUMBER: _ClassVar[int]
    reference_index: int
    candidate_index: int
    reference_id: str
    candidate_id: str
    iou: float
    def __init__(self, reference_index: _Optional[int] = ..., candidate_index: _Optional[int] = ..., reference_id: _Optional[str] = ..., candidate_id: _Optional[str] = ..., iou: _Optional[float] = ...) -> None: ...

class Ruling(_message.Message):
    __slots__ = ("rule", "value", "passed")
    RULE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    PASSED_FIELD_NUMBER: _ClassVar[int]
    rule: str
    value: float
    passed: bool
    def __init__(self, rule: _Optional[str] = ..., value: _Optional[float] = ..., passed: _Optional[bool] = ...) -> None: ...

class Verdict(_message.Message):
    __slots__ = ("passed", "rules")
    PASSED_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    passed: bool
    rules: _containers.RepeatedCompositeFieldContainer[Ruling]
    def __init__(self, passed: _Optional[bool] = ..., rules: _Optional[_Iterable[_Union[Ruling, _Mapping]]] = ...) -> None: ...

class Hint(_message.Message):
    __slots__ = ("kind", "message")
    KIND_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    kind: str
    message: str
    def __init__(self, kind: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class ValueConfusion(_message.Message):
    __slots__ = ("reference_value", "candidate_value", "boxes")
    REFERENCE_VALUE_FIELD_NUMBER: _ClassVar[int]
    CANDIDATE_VALUE_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    reference_value: str
    candidate_value: str
    boxes: int
    def __init__(self, reference_value: _Optional[str] = ..., candidate_value: _Optional[str] = ..., boxes: _Optional[int] = ...) -> None: ...

class AttributeScore(_message.Message):
    __slots__ = ("compared", "agreed", "accuracy", "confusions")
    COMPARED_FIELD_NUMBER: _ClassVar[int]
    AGREED_FIELD_NUMBER: _ClassVar[int]
    ACCURACY_FIELD_NUMBER: _ClassVar[int]
    CONFUSIONS_FIELD_NUMBER: _ClassVar[int]
    compared: int
    agreed: int
    accuracy: float
    confusions: _containers.RepeatedCompositeFieldContainer[ValueConfusion]
    def __init__(self, compared: _Optional[int] = ..., agreed: _Optional[int] = ..., accuracy: _Optional[float] = ..., confusions: _Optional[_Iterable[_Union[ValueConfusion, _Mapping]]] = ...) -> None: ...

class CompareResponse(_message.Message):
    __slots__ = ("packed_matches", "packed_match_ious", "packed_ignored", "packed_findings", "packed_finding_scores", "tp", "fp", "fn", "precision", "recall", "f1", "mean_iou", "findings", "packed_reference_duplicates", "matches", "verdict", "hints", "unscored_candidates", "attributes", "knows_criteria")
    class AttributesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: AttributeScore
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[AttributeScore, _Mapping]] = ...) -> None: ...
    PACKED_MATCHES_FIELD_NUMBER: _ClassVar[int]
    PACKED_MATCH_IOUS_FIELD_NUMBER: _ClassVar[int]
    PACKED_IGNORED_FIELD_NUMBER: _ClassVar[int]
    PACKED_FINDINGS_FIELD_NUMBER: _ClassVar[int]
    PACKED_FINDING_SCORES_FIELD_NUMBER: _ClassVar[int]
    TP_FIELD_NUMBER: _ClassVar[int]
    FP_FIELD_NUMBER: _ClassVar[int]
    FN_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    RECALL_FIELD_NUMBER: _ClassVar[int]
    F1_FIELD_NUMBER: _ClassVar[int]
    MEAN_IOU_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    PACKED_REFERENCE_DUPLICATES_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    HINTS_FIELD_NUMBER: _ClassVar[int]
    UNSCORED_CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    KNOWS_CRITERIA_FIELD_NUMBER: _ClassVar[int]
    packed_matches: bytes
    packed_match_ious: bytes
    packed_ignored: bytes
    packed_findings: bytes
    packed_finding_scores: bytes
    tp: int
    fp: int
    fn: int
    precision: float
    recall: float
    f1: float
    mean_iou: float
    findings: _containers.RepeatedCompositeFieldContainer[Finding]
    packed_reference_duplicates: bytes
    matches: _containers.RepeatedCompositeFieldContainer[Match]
    verdict: Verdict
    hints: _containers.RepeatedCompositeFieldContainer[Hint]
    unscored_candidates: int
    attributes: _containers.MessageMap[str, AttributeScore]
    knows_criteria: bool
    def __init__(self, packed_matches: _Optional[bytes] = ..., packed_match_ious: _Optional[bytes] = ..., packed_ignored: _Optional[bytes] = ..., packed_findings: _Optional[bytes] = ..., packed_finding_scores: _Optional[bytes] = ..., tp: _Optional[int] = ..., fp: _Optional[int] = ..., fn: _Optional[int] = ..., precision: _Optional[float] = ..., recall: _Optional[float] = ..., f1: _Optional[float] = ..., mean_iou: _Optional[float] = ..., findings: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ..., packed_reference_duplicates: _Optional[bytes] = ..., matches: _Optional[_Iterable[_Union[Match, _Mapping]]] = ..., verdict: _Optional[_Union[Verdict, _Mapping]] = ..., hints: _Optional[_Iterable[_Union[Hint, _Mapping]]] = ..., unscored_candidates: _Optional[int] = ..., attributes: _Optional[_Mapping[str, AttributeScore]] = ..., knows_criteria: _Optional[bool] = ...) -> None: ...

class FindOverlapsRequest(_message.Message):
    __slots__ = ("request",)
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    request: CompareRequest
    def __init__(self, request: _Optional[_Union[CompareRequest, _Mapping]] = ...) -> None: ...

class FindOverlapsResponse(_message.Message):
    __slots__ = ("packed_scores", "packed_candidates", "packed_references")
    PACKED_SCORES_FIELD_NUMBER: _ClassVar[int]
    PACKED_CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    PACKED_REFERENCES_FIELD_NUMBER: _ClassVar[int]
    packed_scores: bytes
    packed_candidates: bytes
    packed_references: bytes
    def __init__(self, packed_scores: _Optional[bytes] = ..., packed_candidates: _Optional[bytes] = ..., packed_references: _Optional[bytes] = ...) -> None: ...

class AssignRequest(_message.Message):
    __slots__ = ("packed_weights", "packed_pair_candidates", "packed_pair_references", "packed_reference_groups", "packed_reference_tracks", "packed_candidate_groups", "packed_candidate_tracks", "any_best")
    PACKED_WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    PACKED_PAIR_CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    PACKED_PAIR_REFERENCES_FIELD_NUMBER: _ClassVar[int]
    PACKED_REFERENCE_GROUPS_FIELD_NUMBER: _ClassVar[int]
    PACKED_REFERENCE_TRACKS_FIELD_NUMBER: _ClassVar[int]
    PACKED_CANDIDATE_GROUPS_FIELD_NUMBER: _ClassVar[int]
    PACKED_CANDIDATE_TRACKS_FIELD_NUMBER: _ClassVar[int]
    ANY_BEST_FIELD_NUMBER: _ClassVar[int]
    packed_weights: bytes
    packed_pair_candidates: bytes
    packed_pair_references: bytes
    packed_reference_groups: bytes
    packed_reference_tracks: bytes
    packed_candidate_groups: bytes
    packed_candidate_tracks: bytes
    any_best: bool
    def __init__(self, packed_weights: _Optional[bytes] = ..., packed_pair_candidates: _Optional[bytes] = ..., packed_pair_references: _Optional[bytes] = ..., packed_reference_groups: _Optional[bytes] = ..., packed_reference_tracks: _Optional[bytes] = ..., packed_candidate_groups: _Optional[bytes] = ..., packed_candidate_tracks: _Optional[bytes] = ..., any_best: _Optional[bool] = ...) -> None: ...

class AssignResponse(_message.Message):
    __slots__ = ("packed_pairs",)
    PACKED_PAIRS_FIELD_NUMBER: _ClassVar[int]
    packed_pairs: bytes
    def __init__(self, packed_pairs: _Optional[bytes] = ...) -> None: ...

class MatchGreedilyRequest(_message.Message):
    __slots__ = ("packed_candidate_images", "packed_candidate_labels", "packed_candidate_turns", "packed_reference_images", "packed_reference_settings", "packed_reference_crowds", "packed_reference_precedences", "packed_pair_candidates", "packed_pair_references", "packed_pair_scores", "packed_pair_thresholds")
    PACKED_CANDIDATE_IMAGES_FIELD_NUMBER: _ClassVar[int]
    PACKED_CANDIDATE_LABELS_FIELD_NUMBER: _ClassVar[int]
    PACKED_CANDIDATE_TURNS_FIELD_NUMBER: _ClassVar[int]
    PACKED_REFERENCE_IMAGES_FIELD_NUMBER: _ClassVar[int]
    PACKED_REFERENCE_SETTINGS_FIELD_NUMBER: _ClassVar[int]
    PACKED_REFERENCE_CROWDS_FIELD_NUMBER: _ClassVar[int]
    PACKED_REFERENCE_PRECEDENCES_FIELD_NUMBER: _ClassVar[int]
    PACKED_PAIR_CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    PACKED_PAIR_REFERENCES_FIELD_NUMBER: _ClassVar[int]
    PACKED_PAIR_SCORES_FIELD_NUMBER: _ClassVar[int]
    PACKED_PAIR_THRESHOLDS_FIELD_NUMBER: _ClassVar[int]
    packed_candidate_images: bytes
    packed_candidate_labels: bytes
    packed_candidate_turns: bytes
    packed_reference_images: bytes
    packed_reference_settings: bytes
    packed_reference_crowds: bytes
    packed_reference_precedences: bytes
    packed_pair_candidates: bytes
    packed_pair_references: bytes
    packed_pair_scores: bytes
    packed_pair_thresholds: bytes
    def __init__(self, packed_candidate_images: _Optional[bytes] = ..., packed_candidate_labels: _Optional[bytes] = ..., packed_candidate_turns: _Optional[bytes] = ..., packed_reference_images: _Optional[bytes] = ..., packed_reference_settings: _Optional[bytes] = ..., packed_reference_crowds: _Optional[bytes] = ..., packed_reference_precedences: _Optional[bytes] = ..., packed_pair_candidates: _Optional[bytes] = ..., packed_pair_references: _Optional[bytes] = ..., packed_pair_scores: _Optional[bytes] = ..., packed_pair_thresholds: _Optional[bytes] = ...) -> None: ...

class MatchGreedilyResponse(_message.Message):
    __slots__ = ("packed_hits", "packed_matches", "packed_ranks")
    PACKED_HITS_FIELD_NUMBER: _ClassVar[int]
    PACKED_MATCHES_FIELD_NUMBER: _ClassVar[int]
    PACKED_RANKS_FIELD_NUMBER: _ClassVar[int]
    packed_hits: bytes
    packed_matches: bytes
    packed_ranks: bytes
    def __init__(self, packed_hits: _Optional[bytes] = ..., packed_matches: _Optional[bytes] = ..., packed_ranks: _Optional[bytes] = ...) -> None: ...

class GetInfoRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetInfoResponse(_message.Message):
    __slots__ = ("version", "device", "limits")
    class LimitsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    VERSION_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    version: str
    device: str
    limits: _containers.ScalarMap[str, int]
    def __init__(self, version: _Optional[str] = ..., device: _Optional[str] = ..., limits: _Optional[_Mapping[str, int]] = ...) -> None: ...
