"""Writes files safely: whole or not at all, and with text that stays text."""
