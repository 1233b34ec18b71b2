"""COCO's average precision and recall, as pycocotools defines them."""

from boxscore.qa.scoring.ap.evaluation import (
    AveragePrecision,
    Outcomes,
    average_precision,
    combined_precision,
)

__all__ = [
    "AveragePrecision",
    "Outcomes",
    "average_precision",
    "combined_precision",
]
