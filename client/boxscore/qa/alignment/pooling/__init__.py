"""Combines the work of several annotators, or of several comparisons, into one alignment."""
