"""Finds which images of two sets are the same, and where their files are."""
