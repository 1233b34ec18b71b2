"""The parts of a page that show average precision: its headline number and its curves."""

from collections.abc import Sequence

import numpy as np

from boxscore.core.types import Floats
from boxscore.qa.report.html.content import ROWS, ClassCurve, CurvePanel, Document, Total
from boxscore.qa.report.html.wording import score_text
from boxscore.qa.scoring.ap import AveragePrecision

_MEANINGS = {
    "coco": "COCO's average precision, at IoU 0.5 to 0.95",
    "voc07": "Pascal VOC 2007's average precision, at IoU {iou:g}",
    "voc": "Pascal VOC's average precision, at IoU {iou:g}",
}
"""The explanation of the headline number, by protocol."""


def precision_total(ap: Document, iou: float, bounds: Sequence[float]) -> Total:
    """Returns the headline number for AP."""
    return Total("AP", score_text(ap["ap"], bounds), _MEANINGS[ap["protocol"]].format(iou=iou))


def curve_panel(ap: AveragePrecision, iou: float) -> CurvePanel | None:
    """Returns the panel of the classes' curves, lowest AP first, or None if no class has one."""
    if not ap.curves:
        return None
    names = sorted(ap.curves, key=lambda name: ap.classes[name] or 0)[:ROWS]
    mean = np.mean([curve.precision for curve in ap.curves.values()], axis=0)
    order = "lowest AP (over IoU 0.5 to 0.95)" if ap.protocol == "coco" else "lowest AP"
    return CurvePanel(
        title="Precision against recall",
        about=f"curves at IoU {iou:g}, {order} first",
        mean=ClassCurve("all classes", f"AP {score_text(ap.ap)}", _percents(mean)),
        classes=[
            ClassCurve(
                name, f"AP {score_text(ap.classes[name])}", _percents(ap.curves[name].precision)
            )
            for name in names
        ],
        count=len(ap.curves),
    )


def _percents(precision: Floats) -> tuple[int, ...]:
    """Rounds precisions to whole percents, and leaves out the recalls that are never reached."""
    return tuple(np.rint(100 * precision[precision > 0]).astype(int).tolist())
