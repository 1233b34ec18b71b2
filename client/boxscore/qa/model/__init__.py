"""The data model: a table of images, a table of boxes, and the set that holds both."""
