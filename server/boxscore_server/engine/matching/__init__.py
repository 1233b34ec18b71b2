"""Matches two sets of annotations."""
