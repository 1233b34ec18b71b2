"""Every score in rational arithmetic, or to 120 digits, written the plain way."""

from fractions import Fraction
from functools import cache

import mpmath

mp = mpmath.mp.clone()
mp.dps = 120


def ratio(a, b):
    return a / b if b else 0


def real(x):
    x = Fraction(x)
    return mp.mpf(x.numerator) / x.denominator


def corners(box, format):
    a, b, c, d = (Fraction(float(number)) for number in box)
    return {
        "xyxy": (a, b, c, d),
        "xywh": (a, b, a + c, b + d),
        "cxcywh": (a - c / 2, b - d / 2, a + c / 2, b + d / 2),
        "xyxy_inclusive": (a, b, c + 1, d + 1),
    }[format]


def scores(pred, target, format, nwd_scale=12.8):
    return _scores(tuple(map(float, pred)), tuple(map(float, target)), format, nwd_scale)


@cache  # The CPU's and the GPU's kernels are tested on the same boxes.
def _scores(pred, target, format, nwd_scale):
    (x1, y1, x2, y2), (X1, Y1, X2, Y2) = corners(pred, format), corners(target, format)
    w, h, W, H = x2 - x1, y2 - y1, X2 - X1, Y2 - Y1
    dx, dy = (x1 + x2 - X1 - X2) / 2, (y1 + y2 - Y1 - Y2) / 2
    cw, ch = max(x2, X2) - min(x1, X1), max(y2, Y2) - min(y1, Y1)
    overlap = max(0, min(x2, X2) - max(x1, X1)) * max(0, min(y2, Y2) - max(y1, Y1))
    union = w * h + W * H - overlap
    iou = ratio(overlap, union)
    diou = iou - ratio(dx**2 + dy**2, cw**2 + ch**2)

    v = 0
    if (w or h) and (W or H):
        v = 4 / mp.pi**2 * (mp.atan2(real(W), real(H)) - mp.atan2(real(w), real(h))) ** 2
    g = ratio(2 * abs(dx * dy), dx**2 + dy**2) - 2
    distance = 2 - sum(mp.exp(real(g * ratio(d**2, c**2))) for d, c in ((dx, cw), (dy, ch)))
    shape = sum((1 - mp.exp(-real(ratio(abs(a - b), max(a, b))))) ** 4 for a, b in ((w, W), (h, H)))
    wasserstein = mp.sqrt(real(dx**2 + dy**2 + ((w - W) ** 2 + (h - H) ** 2) / 4))
    exact = {
        "iou": iou,
        "giou": iou - ratio(cw * ch - union, cw * ch),
        "diou": diou,
        "ciou": real(diou) - ratio(v, 1 - real(iou) + v) * v,
        "eiou": diou - ratio((w - W) ** 2, cw**2) - ratio((h - H) ** 2, ch**2),
        "siou": real(iou) - (distance + shape) / 2,
        "nwd": mp.exp(-wasserstein / nwd_scale),
        "probiou": probiou((dx, dy, w, h, 0), (0, 0, W, H, 0)),
        "ioa": ratio(overlap, w * h),
        "ios": ratio(overlap, min(w * h, W * H)),
    }
    return {name: float(value) for name, value in exact.items()}


def probiou(first, second):
    """Of two (cx, cy, w, h, degrees) boxes."""
    if not all((*first[2:4], *second[2:4])):
        return 0.0

    def covariance(w, h, degrees):
        cos, sin = mp.cospi(real(degrees) / 180), mp.sinpi(real(degrees) / 180)
        a, b = real(w) ** 2 / 12, real(h) ** 2 / 12
        return a * cos**2 + b * sin**2, a * sin**2 + b * cos**2, (b - a) * cos * sin

    def determinant(xx, yy, xy):
        return xx * yy - xy**2

    one, other = covariance(*first[2:]), covariance(*second[2:])
    xx, yy, xy = mean = [(a + b) / 2 for a, b in zip(one, other, strict=True)]
    dx, dy = real(first[0]) - real(second[0]), real(first[1]) - real(second[1])
    distance = (yy * dx**2 - 2 * xy * dx * dy + xx * dy**2) / determinant(*mean) / 8
    distance += mp.log(determinant(*mean) / mp.sqrt(determinant(*one) * determinant(*other))) / 2
    return float(1 - mp.sqrt(max(0, 1 - mp.exp(-distance))))


def outline(cx, cy, length, width, heading):
    """The corners of a rectangle, as x + iy. Its heading is in degrees from x toward y."""
    turn, signs = mp.expjpi(heading / 180), ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return [mp.mpc(cx, cy) + turn * mp.mpc(x * length, y * width) / 2 for x, y in signs]


def rotated_overlap(first, second):
    """The area that two (cx, cy, w, h, degrees) boxes share."""
    outlines = (outline(*map(real, box[:4]), -real(box[4])) for box in (first, second))
    return float(shared_area(*outlines))


@cache
def cuboid_scores(pred, target):
    """Computes the scores of two tuples (cx, cy, cz, length, width, height, heading)."""
    centres, outlines, spans, volumes = [], [], [], []
    for box in (pred, target):
        cx, cy, cz, length, width, height, heading = map(real, box)
        centres.append((cx, cy, cz))
        outlines.append(outline(cx, cy, length, width, heading))
        spans.append((cz - height / 2, cz + height / 2))
        volumes.append(length * width * height)
    lows, highs = zip(*spans, strict=True)
    overlap = shared_area(*outlines) * max(0, min(highs) - max(lows)) if all(volumes) else 0
    points = outlines[0] + outlines[1]
    along_axes = [point.real for point in points], [point.imag for point in points], lows + highs
    squared_diagonal = sum((max(ends) - min(ends)) ** 2 for ends in along_axes)
    squared_distance = sum((a - b) ** 2 for a, b in zip(*centres, strict=True))
    iou = ratio(overlap, sum(volumes) - overlap)
    return {
        "iou": float(iou),
        "diou": float(iou - ratio(squared_distance, squared_diagonal)),
        "ioa": float(ratio(overlap, volumes[0])),
        "ios": float(ratio(overlap, min(volumes))),
    }


def shared_area(points, other):
    """The area that two convex outlines share, by clipping one with the other."""

    def edges(points):
        return zip(points, points[1:] + points[:1], strict=True)

    def cross(a, b):
        return (a.conjugate() * b).imag

    for start, end in edges(other):
        kept = []
        for a, b in edges(points):
            depth_a, depth_b = (cross(end - start, point - start) for point in (a, b))
            kept += [a] * (depth_a >= 0)
            if depth_a * depth_b < 0:
                kept.append(a + (b - a) * depth_a / (depth_a - depth_b))
        points = kept
    return sum(cross(a, b) for a, b in edges(points)) / 2
