"""Times every feature through every interface, at several sizes, to find slow paths."""
