"""Makes changes to boxes in the files of each format. Every module has one function `edit`."""
