"""Finds the size of each image, and brings boxes to its pixels."""
