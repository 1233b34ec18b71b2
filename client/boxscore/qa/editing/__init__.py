"""Turns accepted findings into changes to boxes, and makes them in the set's own files."""
