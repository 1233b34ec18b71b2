"""COCO's average precision and recall, as pycocotools defines them."""

from boxscore.qa.scoring.ap.evaluation import (
    AveragePrecision,
    Outcomes,
    average_precision,
    combined_precision,
)
from boxscore.qa.scoring.ap.sizes import SIZES, size_classes

__all__ = [
    "SIZES",
    "AveragePrecision",
    "Outcomes",
    "average_precision",
    "combined_precision",
    "size_classes",
]
