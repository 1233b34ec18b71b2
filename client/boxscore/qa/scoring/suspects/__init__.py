"""Finds the likely mistakes of one set, with no gold to compare it with."""
