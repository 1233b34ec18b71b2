"""Writes files completely or not at all, and keeps spreadsheets from running text as formulas."""
