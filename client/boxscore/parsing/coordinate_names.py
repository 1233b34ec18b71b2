"""The names that CSV headers give to the coordinates of a box."""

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
    "cz": "cz|zc|zcent(er|re)|cent(er|re)z",
    "l": "l|length",
    "w": "w|width",
    "h": "h|height",
    "r": "r|angle|rotation|theta|heading",
}
"""A regular expression for each coordinate, which matches the titles that its column may have.

A title is first put in lower case without spaces or punctuation, so "X min" is matched as "xmin".
"""
