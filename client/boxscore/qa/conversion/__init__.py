"""Prepares a set for another file format, counts what that loses, and has it written."""
