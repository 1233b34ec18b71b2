"""Average precision and recall, by the rules of COCO, Pascal VOC and DOTA."""

from boxscore.qa.scoring.ap.evaluation import average_precision, combined_precision
from boxscore.qa.scoring.ap.options import PROTOCOLS, precision_options
from boxscore.qa.scoring.ap.results import AveragePrecision, Curve, Outcomes

__all__ = [
    "PROTOCOLS",
    "AveragePrecision",
    "Curve",
    "Outcomes",
    "average_precision",
    "combined_precision",
    "precision_options",
]
