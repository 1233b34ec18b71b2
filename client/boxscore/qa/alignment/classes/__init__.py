"""Decides the name under which each class of each set is compared."""
