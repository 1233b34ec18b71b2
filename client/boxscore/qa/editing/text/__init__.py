"""Edits JSON, XML and lines of text so that every character outside an edit stays as it was."""
