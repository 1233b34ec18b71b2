"""Watches a CVAT project: its `api`, the `frames` of a job, and the `issues` that it gets."""
