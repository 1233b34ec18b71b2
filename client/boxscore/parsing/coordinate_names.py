"""What CSV headers call the coordinates of a box."""

_LEFT, _TOP = "x1|xmin|minx|left|xtl", "y1|ymin|miny|top|ytl"

SPELLINGS = {
    "x1": _LEFT,
    "y1": _TOP,
    "x2": "x2|xmax|maxx|right|xbr",
    "y2": "y2|ymax|maxy|bottom|ybr",
    "x": f"x|{_LEFT}",
    "y": f"y|{_TOP}",
    "cx": "cx|xc|xcent(er|re)|cent(er|re)x",
    "cy": "cy|yc|ycent(er|re)|cent(er|re)y",
    "w": "w|width",
    "h": "h|height",
    "r": "r|angle|rotation|theta",
}
"""For each coordinate, a pattern of column keys."""
