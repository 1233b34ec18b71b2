"""Readers and writers of annotation files, with a module or a package for each format."""
