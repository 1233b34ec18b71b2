"""Reads what models return: `supervision.Detections` and torchmetrics' dictionaries.

Both are recognized by their fields, so neither library is imported.
"""
