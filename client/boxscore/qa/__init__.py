"""Annotation QA: reads two sets, aligns them, has them matched, and reports."""
