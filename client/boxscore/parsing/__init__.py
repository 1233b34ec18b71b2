"""Files, tables, JSON and XML as people save them, with errors that name the place."""
