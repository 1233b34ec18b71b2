"""Watches a Label Studio project: its `api`, and the `columns` that a task gets."""
