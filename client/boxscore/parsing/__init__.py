"""Reads files, tables, JSON and XML, with errors that say where in the file a fault is."""
