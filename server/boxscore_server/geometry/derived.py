"""The formulas' backward passes, as torch autograd computes them.

`make derived` generates this file, so do not edit it. Each function takes a formula's arguments,
and `d`, the gradient with respect to the formula's result. It returns a tuple with the gradient
with respect to each argument.
"""

from collections.abc import Callable, Sequence
from math import inf as INF
from typing import Any

from boxscore_server.geometry.crossing import Collapsed
from boxscore_server.geometry.pair import Pair
from boxscore_server.geometry.primitives import (
    atan2,
    cos,
    exp,
    maximum,
    minimum,
    nearest_integer,
    sin,
    sqrt,
    where,
)
from boxscore_server.geometry.rotated import RotatedBox
from boxscore_server.geometry.symbols import Real
from boxscore_server.geometry.upright import Box, Position, Span

_ZEROS = Pair(*[0.0] * len(Pair._fields))
"""A gradient of 0 with respect to every measurement of a pair."""


def score_iou(p: Pair, d: Real) -> tuple[Pair]:
    """Backpropagates `d` from the iou score to the measurements of the pair."""
    return (
        _ZEROS._replace(
            iou=d,
        ),
    )


def score_giou(p: Pair, d: Real) -> tuple[Pair]:
    """Backpropagates `d` from the giou score to the measurements of the pair."""
    v1 = p.cw * p.ch
    v2 = 0.0 < v1
    v3 = where(v2, v1, INF)
    v4 = -d / v3
    v5 = -v4
    v6 = ((p.w * p.h) + (p.W * p.H)) - p.intersection
    v7 = where(v2, d * (((v1 - v6) / v3) / v3), 0.0)
    v8 = v7 + v4
    return (
        _ZEROS._replace(
            w=v5 * p.h,
            h=v5 * p.w,
            W=v5 * p.H,
            H=v5 * p.W,
            cw=v8 * p.ch,
            ch=v8 * p.cw,
            intersection=v4,
            iou=d,
        ),
    )


def score_diou(p: Pair, d: Real) -> tuple[Pair]:
    """Backpropagates `d` from the diou score to the measurements of the pair."""
    v1 = (p.cw * p.cw) + (p.ch * p.ch)
    v2 = 0.0 < v1
    v3 = where(v2, v1, INF)
    v4 = -d / v3
    v5 = v4 * p.dx
    v6 = v4 * p.dy
    v7 = (((p.dx * p.dx) + (p.dy * p.dy)) / v3) / v3
    v8 = where(v2, d * v7, 0.0)
    v9 = v8 * p.cw
    v10 = v8 * p.ch
    return (
        _ZEROS._replace(
            dx=v5 + v5,
            dy=v6 + v6,
            cw=v9 + v9,
            ch=v10 + v10,
            iou=d,
        ),
    )


def score_ciou(p: Pair, d: Real) -> tuple[Pair]:
    """Backpropagates `d` from the ciou score to the measurements of the pair."""
    v1 = (0.0 < (p.w + p.h)) & (0.0 < (p.W + p.H))
    v2 = -d
    v3 = p.H + 1e-150
    v4 = p.h + 1e-150
    v5 = atan2(p.W, v3) - atan2(p.w, v4)
    v6 = where(v1, (v5 * v5) * 0.4052847345693511, 0.0)
    v7 = (1.0 - p.iou) + v6
    v8 = where(v1, v2 * (v6 / where(0.0 < v7, v7, INF)), 0.0)
    v9 = (v8 * 0.4052847345693511) * v5
    v10 = v9 + v9
    v11 = -v10
    v12 = (p.w * p.w) + (v4 * v4)
    v13 = where(v12 == 0.0, 0.0, 1.0 / v12)
    v14 = (p.W * p.W) + (v3 * v3)
    v15 = where(v14 == 0.0, 0.0, 1.0 / v14)
    v16 = (p.cw * p.cw) + (p.ch * p.ch)
    v17 = 0.0 < v16
    v18 = where(v17, v16, INF)
    v19 = v2 / v18
    v20 = v19 * p.dx
    v21 = v19 * p.dy
    v22 = ((p.dx * p.dx) + (p.dy * p.dy)) / v18
    v23 = where(v17, d * (v22 / v18), 0.0)
    v24 = v23 * p.cw
    v25 = v23 * p.ch
    return (
        _ZEROS._replace(
            w=(v11 * v4) * v13,
            h=(v11 * -p.w) * v13,
            W=(v10 * v3) * v15,
            H=(v10 * -p.W) * v15,
            dx=v20 + v20,
            dy=v21 + v21,
            cw=v24 + v24,
            ch=v25 + v25,
            iou=d,
        ),
    )


def score_eiou(p: Pair, d: Real) -> tuple[Pair]:
    """Backpropagates `d` from the eiou score to the measurements of the pair."""
    v1 = -d
    v2 = 0.0 < p.cw
    v3 = where(v2, p.cw, INF)
    v4 = p.dw / v3
    v5 = v1 * v4
    v6 = v5 + v5
    v7 = 0.0 < p.ch
    v8 = where(v7, p.ch, INF)
    v9 = p.dh / v8
    v10 = v1 * v9
    v11 = v10 + v10
    v12 = (p.cw * p.cw) + (p.ch * p.ch)
    v13 = 0.0 < v12
    v14 = where(v13, v12, INF)
    v15 = v1 / v14
    v16 = v15 * p.dx
    v17 = v15 * p.dy
    v18 = ((p.dx * p.dx) + (p.dy * p.dy)) / v14
    v19 = where(v13, d * (v18 / v14), 0.0)
    v20 = v19 * p.cw
    v21 = where(v2, -v6 * (v4 / v3), 0.0) + v20
    v22 = v19 * p.ch
    v23 = where(v7, -v11 * (v9 / v8), 0.0) + v22
    return (
        _ZEROS._replace(
            dw=v6 / v3,
            dh=v11 / v8,
            dx=v16 + v16,
            dy=v17 + v17,
            cw=v21 + v20,
            ch=v23 + v22,
            iou=d,
        ),
    )


def score_siou(p: Pair, d: Real) -> tuple[Pair]:
    """Backpropagates `d` from the siou score to the measurements of the pair."""
    v1 = maximum(p.w, p.W)
    v2 = 0.0 < v1
    v3 = -d * 0.5
    v4 = p.w - p.W
    v5 = where(v2, v1, INF)
    v6 = abs(v4) / v5
    v7 = exp(-v6)
    v8 = 1.0 - v7
    v9 = v3 * (v8 * v8)
    v10 = (v9 + v9) * v8
    v11 = -(v10 + v10) * v7
    v12 = where(v2, v11 * (v6 / v5), 0.0)
    v13 = where(p.w == p.W, v12 / 2.0, v12)
    v14 = where(0.0 < v4, 1.0, where(v4 < 0.0, -1.0, 0.0))
    v15 = (-v11 / v5) * v14
    v16 = maximum(p.h, p.H)
    v17 = 0.0 < v16
    v18 = p.h - p.H
    v19 = where(v17, v16, INF)
    v20 = abs(v18) / v19
    v21 = exp(-v20)
    v22 = 1.0 - v21
    v23 = v3 * (v22 * v22)
    v24 = (v23 + v23) * v22
    v25 = -(v24 + v24) * v21
    v26 = where(v17, v25 * (v20 / v19), 0.0)
    v27 = where(p.h == p.H, v26 / 2.0, v26)
    v28 = where(0.0 < v18, 1.0, where(v18 < 0.0, -1.0, 0.0))
    v29 = (-v25 / v19) * v28
    v30 = -v3
    v31 = p.dx * p.dy
    v32 = (p.dx * p.dx) + (p.dy * p.dy)
    v33 = 0.0 < v32
    v34 = where(v33, v32, INF)
    v35 = (abs(v31) * 2.0) / v34
    v36 = v35 - 2.0
    v37 = 0.0 < p.cw
    v38 = where(v37, p.cw, INF)
    v39 = p.dx / v38
    v40 = v39 * v39
    v41 = v30 * exp(v36 * v40)
    v42 = (v41 * v36) * v39
    v43 = v42 + v42
    v44 = 0.0 < p.ch
    v45 = where(v44, p.ch, INF)
    v46 = p.dy / v45
    v47 = v46 * v46
    v48 = v30 * exp(v36 * v47)
    v49 = (v48 * v47) + (v41 * v40)
    v50 = where(v33, -v49 * (v35 / v34), 0.0)
    v51 = v50 * p.dx
    v52 = where(0.0 < v31, 1.0, where(v31 < 0.0, -1.0, 0.0))
    v53 = ((v49 / v34) * 2.0) * v52
    v54 = (((v43 / v38) + v51) + v51) + (v53 * p.dy)
    v55 = (v48 * v36) * v46
    v56 = v55 + v55
    v57 = v50 * p.dy
    v58 = (((v56 / v45) + v57) + v57) + (v53 * p.dx)
    return (
        _ZEROS._replace(
            w=where(p.w < p.W, 0.0, v13) + v15,
            h=where(p.h < p.H, 0.0, v27) + v29,
            W=where(p.W < p.w, 0.0, v13) + -v15,
            H=where(p.H < p.h, 0.0, v27) + -v29,
            dx=v54,
            dy=v58,
            cw=where(v37, -v43 * (v39 / v38), 0.0),
            ch=where(v44, -v56 * (v46 / v45), 0.0),
            iou=d,
        ),
    )


def score_nwd(p: Pair, d: Real) -> tuple[Pair]:
    """Backpropagates `d` from the nwd score to the measurements of the pair."""
    v1 = ((p.dw * p.dw) + (p.dh * p.dh)) * 0.25
    v2 = ((p.dx * p.dx) + (p.dy * p.dy)) + v1
    v3 = 0.0 < v2
    v4 = sqrt(where(v3, v2, 0.0))
    v5 = -v4 / p.nwd_scale
    v6 = d * exp(v5)
    v7 = where(v3, -(v6 / p.nwd_scale) / (v4 * 2.0), 0.0)
    v8 = v7 * 0.25
    v9 = v8 * p.dw
    v10 = v8 * p.dh
    v11 = v7 * p.dx
    v12 = v7 * p.dy
    return (
        _ZEROS._replace(
            dw=v9 + v9, dh=v10 + v10, dx=v11 + v11, dy=v12 + v12, nwd_scale=-v6 * (v5 / p.nwd_scale)
        ),
    )


def score_probiou(p: Pair, d: Real) -> tuple[Pair]:
    """Backpropagates `d` from the probiou score to the measurements of the pair."""
    v1 = p.w * p.h
    v2 = v1 * 4.0
    v3 = p.W * p.H
    v4 = v2 * v3
    v5 = v1 - v3
    v6 = (p.w * p.H) - (p.h * p.W)
    v7 = v6 * p.cos
    v8 = (p.w * p.W) - (p.h * p.H)
    v9 = v8 * p.sin
    v10 = v4 + (((v5 * v5) + (v7 * v7)) + (v9 * v9))
    v11 = 0.0 < v10
    v12 = where(v11, v10, INF)
    v13 = v4 / v12
    v14 = 0.0 < v13
    v15 = (p.dx * p.cos) - (p.dy * p.sin)
    v16 = p.h * v15
    v17 = (p.dx * p.sin) + (p.dy * p.cos)
    v18 = p.w * v17
    v19 = p.H * p.dx
    v20 = ((v16 * v16) + (v18 * v18)) + (v19 * v19)
    v21 = p.W * p.dy
    v22 = (v20 + (v21 * v21)) / v12
    v23 = exp(v22 * -3.0)
    v24 = sqrt(where(v14, v13, 0.0))
    v25 = 1.0 - (v23 * v24)
    v26 = 0.0 < v25
    v27 = -d / (sqrt(where(v26, v25, 0.0)) * 2.0)
    v28 = -where(v26, v27, 0.0)
    v29 = where(v14, (v28 * v23) / (v24 * 2.0), 0.0)
    v30 = ((v28 * v24) * v23) * -3.0
    v31 = (-v29 * (v13 / v12)) + (-v30 * (v22 / v12))
    v32 = where(v11, v31, 0.0)
    v33 = v32 * v9
    v34 = v33 + v33
    v35 = v34 * p.sin
    v36 = v32 * v7
    v37 = v36 + v36
    v38 = v37 * p.cos
    v39 = v32 * v5
    v40 = v39 + v39
    v41 = (v29 / v12) + v32
    v42 = v40 + ((v41 * v3) * 4.0)
    v43 = ((v35 * p.W) + (v38 * p.H)) + (v42 * p.h)
    v44 = v30 / v12
    v45 = v44 * v18
    v46 = v45 + v45
    v47 = -v35
    v48 = -v38
    v49 = ((v47 * p.H) + (v48 * p.W)) + (v42 * p.w)
    v50 = v44 * v16
    v51 = v50 + v50
    v52 = -v40 + (v41 * v2)
    v53 = ((v35 * p.w) + (v48 * p.h)) + (v52 * p.H)
    v54 = v44 * v21
    v55 = v54 + v54
    v56 = ((v47 * p.h) + (v38 * p.w)) + (v52 * p.W)
    v57 = v44 * v19
    v58 = v57 + v57
    v59 = v46 * p.w
    v60 = v51 * p.h
    v61 = ((v58 * p.H) + (v59 * p.sin)) + (v60 * p.cos)
    v62 = -v60
    v63 = ((v55 * p.W) + (v59 * p.cos)) + (v62 * p.sin)
    v64 = ((v37 * v6) + (v59 * p.dy)) + (v60 * p.dx)
    v65 = ((v34 * v8) + (v59 * p.dx)) + (v62 * p.dy)
    return (
        _ZEROS._replace(
            w=v43 + (v46 * v17),
            h=v49 + (v51 * v15),
            W=v53 + (v55 * p.dy),
            H=v56 + (v58 * p.dx),
            dx=v61,
            dy=v63,
            cos=v64,
            sin=v65,
        ),
    )


def score_ioa(p: Pair, d: Real) -> tuple[Pair]:
    """Backpropagates `d` from the ioa score to the measurements of the pair."""
    v1 = p.w * p.h
    v2 = 0.0 < v1
    v3 = where(v2, v1, INF)
    v4 = where(v2, -d * ((p.intersection / v3) / v3), 0.0)
    return (
        _ZEROS._replace(
            w=v4 * p.h,
            h=v4 * p.w,
            intersection=d / v3,
        ),
    )


def score_ios(p: Pair, d: Real) -> tuple[Pair]:
    """Backpropagates `d` from the ios score to the measurements of the pair."""
    v1 = p.W * p.H
    v2 = p.w * p.h
    v3 = minimum(v2, v1)
    v4 = 0.0 < v3
    v5 = where(v4, v3, INF)
    v6 = where(v4, -d * ((p.intersection / v5) / v5), 0.0)
    v7 = where(v2 == v1, v6 / 2.0, v6)
    v8 = where(v1 < v2, 0.0, v7)
    v9 = where(v2 < v1, 0.0, v7)
    return (
        _ZEROS._replace(
            w=v8 * p.h,
            h=v8 * p.w,
            W=v9 * p.H,
            H=v9 * p.W,
            intersection=d / v5,
        ),
    )


def score_log_iou(p: Pair, d: Real) -> tuple[Pair]:
    """Backpropagates `d` from the log_iou score to the measurements of the pair."""
    v1 = 0.0 < p.iou
    v2 = where(v1, d / where(v1, p.iou, 0.0), 0.0)
    return (
        _ZEROS._replace(
            iou=v2,
        ),
    )


def penalty_crossing_penalty(
    w: Real, h: Real, W: Real, H: Real, d: Real
) -> tuple[Real, Real, Real, Real]:
    """Backpropagates `d` from `crossing_penalty` to the signed sides of both boxes."""
    v1 = minimum(w, h)
    v2 = 0.0 < v1
    v3 = d * 2.0
    v4 = H < 0.0
    v5 = where(v2, v1, 0.0) + 1e-30
    v6 = where(v4, -H, 0.0) / v5
    v7 = v3 / (v6 + 1.0)
    v8 = W < 0.0
    v9 = where(v8, -W, 0.0) / v5
    v10 = v3 / (v9 + 1.0)
    v11 = (-v7 * (v6 / v5)) + (-v10 * (v9 / v5))
    v12 = where(v2, v11, 0.0)
    v13 = where(w == h, v12 / 2.0, v12)
    v14 = w < 0.0
    v15 = minimum(W, H)
    v16 = 0.0 < v15
    v17 = where(v16, v15, 0.0) + 1e-30
    v18 = where(v14, -w, 0.0) / v17
    v19 = v3 / (v18 + 1.0)
    v20 = where(h < w, 0.0, v13) + -where(v14, v19 / v17, 0.0)
    v21 = h < 0.0
    v22 = where(v21, -h, 0.0) / v17
    v23 = v3 / (v22 + 1.0)
    v24 = where(w < h, 0.0, v13) + -where(v21, v23 / v17, 0.0)
    v25 = (-v23 * (v22 / v17)) + (-v19 * (v18 / v17))
    v26 = where(v16, v25, 0.0)
    v27 = where(W == H, v26 / 2.0, v26)
    v28 = -where(v8, v10 / v5, 0.0) + where(H < W, 0.0, v27)
    v29 = -where(v4, v7 / v5, 0.0) + where(W < H, 0.0, v27)
    return (v20, v24, v28, v29)


def penalty_ciou_crossing_penalty(
    w: Real, h: Real, W: Real, H: Real, d: Real
) -> tuple[Real, Real, Real, Real]:
    """Backpropagates `d` from `ciou_crossing_penalty` to the signed sides of both boxes."""
    v1 = (w * W) + (h * H)
    v2 = v1 < 0.0
    v3 = (w * H) - (h * W)
    v4 = abs(v3)
    v5 = where(v2, 1.5707963267948966, atan2(v4, v1))
    v6 = (v5 * v5) * 0.4052847345693511
    v7 = v6 + 1.0
    v8 = (d * (v6 / where(0.0 < v7, v7, INF))) * 0.4052847345693511
    v9 = v8 * v5
    v10 = where(v2, 0.0, v9 + v9)
    v11 = (v4 * v4) + (v1 * v1)
    v12 = where(v11 == 0.0, 0.0, 1.0 / v11)
    v13 = where(0.0 < v3, 1.0, where(v3 < 0.0, -1.0, 0.0))
    v14 = ((v10 * v1) * v12) * v13
    v15 = (v10 * -v4) * v12
    v16 = minimum(w, h)
    v17 = 0.0 < v16
    v18 = d * 2.0
    v19 = H < 0.0
    v20 = where(v17, v16, 0.0) + 1e-30
    v21 = where(v19, -H, 0.0) / v20
    v22 = v18 / (v21 + 1.0)
    v23 = W < 0.0
    v24 = where(v23, -W, 0.0) / v20
    v25 = v18 / (v24 + 1.0)
    v26 = (-v22 * (v21 / v20)) + (-v25 * (v24 / v20))
    v27 = where(v17, v26, 0.0)
    v28 = where(w == h, v27 / 2.0, v27)
    v29 = ((v14 * H) + (v15 * W)) + where(h < w, 0.0, v28)
    v30 = w < 0.0
    v31 = minimum(W, H)
    v32 = 0.0 < v31
    v33 = where(v32, v31, 0.0) + 1e-30
    v34 = where(v30, -w, 0.0) / v33
    v35 = v18 / (v34 + 1.0)
    v36 = -v14
    v37 = ((v36 * W) + (v15 * H)) + where(w < h, 0.0, v28)
    v38 = h < 0.0
    v39 = where(v38, -h, 0.0) / v33
    v40 = v18 / (v39 + 1.0)
    v41 = ((v36 * h) + (v15 * w)) + -where(v23, v25 / v20, 0.0)
    v42 = (-v40 * (v39 / v33)) + (-v35 * (v34 / v33))
    v43 = where(v32, v42, 0.0)
    v44 = where(W == H, v43 / 2.0, v43)
    v45 = ((v14 * w) + (v15 * h)) + -where(v19, v22 / v20, 0.0)
    return (
        v29 + -where(v30, v35 / v33, 0.0),
        v37 + -where(v38, v40 / v33, 0.0),
        v41 + where(H < W, 0.0, v44),
        v45 + where(W < H, 0.0, v44),
    )


def read_xyxy(coordinates: Sequence[Real], d: Box) -> tuple[Sequence[Real]]:
    """Backpropagates `d` from a box to its xyxy coordinates."""
    v1 = d.x.centre.rounded * 0.5
    v2 = d.y.centre.rounded * 0.5
    return (
        (
            (d.x.low.rounded + -d.x.size) + v1,
            (d.y.low.rounded + -d.y.size) + v2,
            (d.x.high.rounded + d.x.size) + v1,
            (d.y.high.rounded + d.y.size) + v2,
        ),
    )


def read_collapsed_xyxy(coordinates: Sequence[Real], d: Collapsed) -> tuple[Sequence[Real]]:
    """Backpropagates `d` from a collapsed box to its xyxy coordinates."""
    v1 = d.box.x.centre.rounded * 0.5
    v2 = (coordinates[2] - coordinates[0]) < 1e-30
    v3 = minimum(coordinates[0], coordinates[2])
    v4 = where(v2, v3, coordinates[2]) - coordinates[0]
    v5 = v4 < 0.0
    v6 = d.box.x.low.rounded + where(v5, d.box.x.high.rounded, 0.0)
    v7 = d.signed_w + where(v5, 0.0, d.box.x.size)
    v8 = v7 + where(v5, v6 * 0.5, 0.0)
    v9 = d.box.y.centre.rounded * 0.5
    v10 = (coordinates[3] - coordinates[1]) < 1e-30
    v11 = minimum(coordinates[1], coordinates[3])
    v12 = where(v10, v11, coordinates[3]) - coordinates[1]
    v13 = v12 < 0.0
    v14 = where(v13, d.box.y.high.rounded, 0.0)
    v15 = d.box.y.low.rounded + v14
    v16 = d.signed_h + where(v13, 0.0, d.box.y.size)
    v17 = v16 + where(v13, v15 * 0.5, 0.0)
    v18 = v1 + where(v5, 0.0, d.box.x.high.rounded)
    v19 = where(v13, 0.0, d.box.y.high.rounded)
    return (((v1 + v6) + -v8, (v9 + v15) + -v17, v18 + v8, (v9 + v19) + v17),)


def read_xywh(coordinates: Sequence[Real], d: Box) -> tuple[Sequence[Real]]:
    """Backpropagates `d` from a box to its xywh coordinates."""
    v1 = (d.x.low.rounded + d.x.centre.rounded) + -d.x.size
    v2 = d.x.high.rounded + d.x.size
    v3 = (d.y.low.rounded + d.y.centre.rounded) + -d.y.size
    v4 = d.y.high.rounded + d.y.size
    return ((v1 + v2, v3 + v4, (d.x.centre.rounded * 0.5) + v2, (d.y.centre.rounded * 0.5) + v4),)


def read_collapsed_xywh(coordinates: Sequence[Real], d: Collapsed) -> tuple[Sequence[Real]]:
    """Backpropagates `d` from a collapsed box to its xywh coordinates."""
    v1 = d.box.x.low.rounded + d.box.x.centre.rounded
    v2 = where(coordinates[2] < 1e-30, minimum(0.0, coordinates[2]), coordinates[2])
    v3 = coordinates[0] + v2
    v4 = v3 - coordinates[0]
    v5 = (coordinates[0] - (v3 - v4)) + (v2 - v4)
    v6 = (v4 - -v5) < 0.0
    v7 = v1 + where(v6, d.box.x.high.rounded, 0.0)
    v8 = d.signed_w + where(v6, 0.0, d.box.x.size)
    v9 = where(v6, d.box.x.centre.rounded * -0.5, 0.0)
    v10 = v8 + v9
    v11 = where(v6, 0.0, d.box.x.high.rounded) + v10
    v12 = d.box.y.low.rounded + d.box.y.centre.rounded
    v13 = where(coordinates[3] < 1e-30, minimum(0.0, coordinates[3]), coordinates[3])
    v14 = coordinates[1] + v13
    v15 = v14 - coordinates[1]
    v16 = (coordinates[1] - (v14 - v15)) + (v13 - v15)
    v17 = (v15 - -v16) < 0.0
    v18 = where(v17, d.box.y.high.rounded, 0.0)
    v19 = d.signed_h + where(v17, 0.0, d.box.y.size)
    v20 = where(v17, d.box.y.centre.rounded * -0.5, 0.0)
    v21 = v19 + v20
    v22 = where(v17, 0.0, d.box.y.high.rounded)
    v23 = v22 + v21
    return (
        (
            (v7 + -v10) + v11,
            ((v12 + v18) + -v21) + v23,
            (d.box.x.centre.rounded * 0.5) + v11,
            (d.box.y.centre.rounded * 0.5) + v23,
        ),
    )


def read_cxcywh(coordinates: Sequence[Real], d: Box) -> tuple[Sequence[Real]]:
    """Backpropagates `d` from a box to its cxcywh coordinates."""
    v1 = d.x.high.rounded + d.x.size
    v2 = d.x.low.rounded + -d.x.size
    v3 = d.y.high.rounded + d.y.size
    v4 = d.y.low.rounded + -d.y.size
    return (
        (
            (d.x.centre.rounded + v1) + v2,
            (d.y.centre.rounded + v3) + v4,
            (v1 * 0.5) + (v2 * -0.5),
            (v3 * 0.5) + (v4 * -0.5),
        ),
    )


def read_collapsed_cxcywh(coordinates: Sequence[Real], d: Collapsed) -> tuple[Sequence[Real]]:
    """Backpropagates `d` from a collapsed box to its cxcywh coordinates."""
    v1 = where(coordinates[2] < 1e-30, minimum(0.0, coordinates[2]), coordinates[2])
    v2 = v1 * 0.5
    v3 = coordinates[0] + v2
    v4 = v1 * -0.5
    v5 = coordinates[0] + v4
    v6 = v5 - coordinates[0]
    v7 = (coordinates[0] - (v5 - v6)) + (v4 - v6)
    v8 = v3 - coordinates[0]
    v9 = (coordinates[0] - (v3 - v8)) + (v2 - v8)
    v10 = ((v3 - v5) - (v7 - v9)) < 0.0
    v11 = where(v10, 0.0, d.box.x.high.rounded)
    v12 = d.signed_w + where(v10, 0.0, d.box.x.size)
    v13 = where(v10, d.box.x.high.rounded, 0.0)
    v14 = d.box.x.low.rounded + v13
    v15 = v12 + where(v10, v14 * 0.5, 0.0)
    v16 = v11 + v15
    v17 = v14 + -v15
    v18 = where(coordinates[3] < 1e-30, minimum(0.0, coordinates[3]), coordinates[3])
    v19 = v18 * 0.5
    v20 = coordinates[1] + v19
    v21 = v18 * -0.5
    v22 = coordinates[1] + v21
    v23 = v22 - coordinates[1]
    v24 = (coordinates[1] - (v22 - v23)) + (v21 - v23)
    v25 = v20 - coordinates[1]
    v26 = (coordinates[1] - (v20 - v25)) + (v19 - v25)
    v27 = ((v20 - v22) - (v24 - v26)) < 0.0
    v28 = where(v27, 0.0, d.box.y.high.rounded)
    v29 = d.signed_h + where(v27, 0.0, d.box.y.size)
    v30 = where(v27, d.box.y.high.rounded, 0.0)
    v31 = d.box.y.low.rounded + v30
    v32 = v29 + where(v27, v31 * 0.5, 0.0)
    v33 = v28 + v32
    v34 = v31 + -v32
    return (
        (
            (d.box.x.centre.rounded + v16) + v17,
            (d.box.y.centre.rounded + v33) + v34,
            (v16 * 0.5) + (v17 * -0.5),
            (v33 * 0.5) + (v34 * -0.5),
        ),
    )


def read_xyxy_inclusive(coordinates: Sequence[Real], d: Box) -> tuple[Sequence[Real]]:
    """Backpropagates `d` from a box to its xyxy_inclusive coordinates."""
    v1 = d.x.centre.rounded * 0.5
    v2 = d.y.centre.rounded * 0.5
    return (
        (
            (d.x.low.rounded + -d.x.size) + v1,
            (d.y.low.rounded + -d.y.size) + v2,
            v1 + (d.x.high.rounded + d.x.size),
            v2 + (d.y.high.rounded + d.y.size),
        ),
    )


def read_collapsed_xyxy_inclusive(
    coordinates: Sequence[Real], d: Collapsed
) -> tuple[Sequence[Real]]:
    """Backpropagates `d` from a collapsed box to its xyxy_inclusive coordinates."""
    v1 = d.box.x.centre.rounded * 0.5
    v2 = coordinates[2] + 1.0
    v3 = v2 - coordinates[2]
    v4 = (coordinates[2] - (v2 - v3)) + (1.0 - v3)
    v5 = ((v2 - coordinates[0]) - -v4) < 0.0
    v6 = d.box.x.low.rounded + where(v5, d.box.x.high.rounded, 0.0)
    v7 = d.signed_w + where(v5, 0.0, d.box.x.size)
    v8 = v7 + where(v5, v6 * 0.5, 0.0)
    v9 = d.box.y.centre.rounded * 0.5
    v10 = coordinates[3] + 1.0
    v11 = v10 - coordinates[3]
    v12 = (coordinates[3] - (v10 - v11)) + (1.0 - v11)
    v13 = ((v10 - coordinates[1]) - -v12) < 0.0
    v14 = where(v13, d.box.y.high.rounded, 0.0)
    v15 = d.box.y.low.rounded + v14
    v16 = d.signed_h + where(v13, 0.0, d.box.y.size)
    v17 = v16 + where(v13, v15 * 0.5, 0.0)
    v18 = where(v5, 0.0, d.box.x.high.rounded) + v8
    v19 = where(v13, 0.0, d.box.y.high.rounded)
    return (((v1 + v6) + -v8, (v9 + v15) + -v17, v1 + v18, v9 + (v19 + v17)),)


def read_cxcywhr(coordinates: Sequence[Real], d: RotatedBox) -> tuple[Sequence[Real]]:
    """Backpropagates `d` from a box to its cxcywhr coordinates."""
    v1 = coordinates[4] * 0.002777777777777778
    v2 = coordinates[4] - (nearest_integer(v1) * 360.0)
    v3 = nearest_integer(v2 * 0.011111111111111112)
    v4 = v3 - (nearest_integer(v3 * 0.25) * 4.0)
    v5 = abs(v4)
    v6 = 1.0 - v5
    v7 = v4 * (2.0 - v5)
    v8 = (v2 - (v3 * 90.0)) * 0.017453292519943295
    v9 = ((d.sin * v6) + (-d.cos * v7)) * cos(v8)
    v10 = ((d.sin * v7) + (d.cos * v6)) * -sin(v8)
    v11 = d.degrees + ((v9 + v10) * 0.017453292519943295)
    return ((d.cx, d.cy, d.w, d.h, v11),)


def read_collapsed_cxcywhr(coordinates: Sequence[Real], d: Collapsed) -> tuple[Sequence[Real]]:
    """Backpropagates `d` from a collapsed box to its cxcywhr coordinates."""
    v1 = where(coordinates[2] < 1e-30, minimum(0.0, coordinates[2]), coordinates[2])
    v2 = d.signed_w + where(v1 < 0.0, 0.0, d.box.w)
    v3 = where(coordinates[3] < 1e-30, minimum(0.0, coordinates[3]), coordinates[3])
    v4 = d.signed_h + where(v3 < 0.0, 0.0, d.box.h)
    v5 = coordinates[4] * 0.002777777777777778
    v6 = coordinates[4] - (nearest_integer(v5) * 360.0)
    v7 = nearest_integer(v6 * 0.011111111111111112)
    v8 = v7 - (nearest_integer(v7 * 0.25) * 4.0)
    v9 = abs(v8)
    v10 = 1.0 - v9
    v11 = v8 * (2.0 - v9)
    v12 = (d.box.sin * v10) + (-d.box.cos * v11)
    v13 = (v6 - (v7 * 90.0)) * 0.017453292519943295
    v14 = (d.box.sin * v11) + (d.box.cos * v10)
    v15 = ((v12 * cos(v13)) + (v14 * -sin(v13))) * 0.017453292519943295
    return ((d.box.cx, d.box.cy, v2, v4, d.box.degrees + v15),)


def measure_upright(pred: Box, target: Box, d: Pair) -> tuple[Box, Box]:
    """Backpropagates `d` from the measurements of a pair to its two upright boxes."""
    v1 = pred.x.high.rounded - target.x.low.rounded
    v2 = target.x.low.error - pred.x.high.error
    v3 = v1 - v2
    v4 = target.x.high.rounded - pred.x.low.rounded
    v5 = pred.x.low.error - target.x.high.error
    v6 = v4 - v5
    v7 = minimum(pred.x.size, target.x.size)
    v8 = minimum(v3, v6)
    v9 = minimum(v7, v8)
    v10 = v9 < 0.0
    v11 = target.x.size * target.y.size
    v12 = where(v10, 0.0, v9)
    v13 = minimum(pred.y.size, target.y.size)
    v14 = pred.y.high.rounded - target.y.low.rounded
    v15 = target.y.low.error - pred.y.high.error
    v16 = v14 - v15
    v17 = target.y.high.rounded - pred.y.low.rounded
    v18 = pred.y.low.error - target.y.high.error
    v19 = v17 - v18
    v20 = minimum(v16, v19)
    v21 = minimum(v13, v20)
    v22 = v21 < 0.0
    v23 = where(v22, 0.0, v21)
    v24 = v12 * v23
    v25 = ((pred.x.size * pred.y.size) + v11) - v24
    v26 = 0.0 < v25
    v27 = where(v26, v25, INF)
    v28 = where(v26, -d.iou * ((v24 / v27) / v27), 0.0)
    v29 = (d.intersection + (d.iou / v27)) + -v28
    v30 = where(v11 == 0.0, 0.0, v29)
    v31 = where(v10, 0.0, v30 * v23)
    v32 = where(v7 == v8, v31 / 2.0, v31)
    v33 = where(v7 < v8, 0.0, v32)
    v34 = where(v3 == v6, v33 / 2.0, v33)
    v35 = where(v3 < v6, 0.0, v34)
    v36 = -d.dw
    v37 = where(v6 < v3, 0.0, v34)
    v38 = pred.x.centre.rounded - target.x.centre.rounded
    v39 = target.x.centre.error - pred.x.centre.error
    v40 = v38 - v39
    v41 = abs(v40) + ((pred.x.size + target.x.size) * 0.5)
    v42 = maximum(pred.x.size, target.x.size)
    v43 = where(v42 == v41, d.cw / 2.0, d.cw)
    v44 = where(v41 < v42, 0.0, v43)
    v45 = where(0.0 < v40, 1.0, where(v40 < 0.0, -1.0, 0.0))
    v46 = d.dx + (v44 * v45)
    v47 = target.x.size < pred.x.size
    v48 = pred.x.size == target.x.size
    v49 = where(v8 < v7, 0.0, v32)
    v50 = where(v48, v49 / 2.0, v49)
    v51 = (d.w + (v28 * pred.y.size)) + where(v47, 0.0, v50)
    v52 = v44 * 0.5
    v53 = pred.x.size < target.x.size
    v54 = where(v42 < v41, 0.0, v43)
    v55 = where(v48, v54 / 2.0, v54)
    v56 = where(v22, 0.0, v30 * v12)
    v57 = where(v13 == v20, v56 / 2.0, v56)
    v58 = where(v13 < v20, 0.0, v57)
    v59 = where(v16 == v19, v58 / 2.0, v58)
    v60 = where(v16 < v19, 0.0, v59)
    v61 = -d.dh
    v62 = where(v19 < v16, 0.0, v59)
    v63 = pred.y.centre.rounded - target.y.centre.rounded
    v64 = target.y.centre.error - pred.y.centre.error
    v65 = v63 - v64
    v66 = abs(v65) + ((pred.y.size + target.y.size) * 0.5)
    v67 = maximum(pred.y.size, target.y.size)
    v68 = where(v67 == v66, d.ch / 2.0, d.ch)
    v69 = where(v66 < v67, 0.0, v68)
    v70 = where(0.0 < v65, 1.0, where(v65 < 0.0, -1.0, 0.0))
    v71 = d.dy + (v69 * v70)
    v72 = target.y.size < pred.y.size
    v73 = pred.y.size == target.y.size
    v74 = where(v20 < v13, 0.0, v57)
    v75 = where(v73, v74 / 2.0, v74)
    v76 = (d.h + (v28 * pred.x.size)) + where(v72, 0.0, v75)
    v77 = v69 * 0.5
    v78 = pred.y.size < target.y.size
    v79 = where(v67 < v66, 0.0, v68)
    v80 = where(v73, v79 / 2.0, v79)
    v81 = (d.W + where(v53, 0.0, v50)) + (v28 * target.y.size)
    v82 = (d.H + where(v78, 0.0, v75)) + (v28 * target.x.size)
    return (
        Box(
            x=Span(
                low=Position(rounded=-v35 + v36, error=0.0),
                high=Position(rounded=v37 + d.dw, error=0.0),
                centre=Position(rounded=v46, error=0.0),
                size=(v51 + v52) + where(v53, 0.0, v55),
            ),
            y=Span(
                low=Position(rounded=-v60 + v61, error=0.0),
                high=Position(rounded=v62 + d.dh, error=0.0),
                centre=Position(rounded=v71, error=0.0),
                size=(v76 + v77) + where(v78, 0.0, v80),
            ),
        ),
        Box(
            x=Span(
                low=Position(rounded=-v37 + d.dw, error=0.0),
                high=Position(rounded=v35 + v36, error=0.0),
                centre=Position(rounded=-v46, error=0.0),
                size=(v81 + v52) + where(v47, 0.0, v55),
            ),
            y=Span(
                low=Position(rounded=-v62 + d.dh, error=0.0),
                high=Position(rounded=v60 + v61, error=0.0),
                centre=Position(rounded=-v71, error=0.0),
                size=(v82 + v77) + where(v72, 0.0, v80),
            ),
        ),
    )


def measure_rotated(pred: RotatedBox, target: RotatedBox, d: Pair) -> tuple[RotatedBox, RotatedBox]:
    """Backpropagates `d` from the measurements of a pair to its two rotated boxes."""
    v1 = pred.w * pred.h
    v2 = target.w * target.h
    v3 = v1 < v2
    v4 = pred.cx - target.cx
    v5 = pred.cy - target.cy
    v6 = (v4 * target.cos) - (v5 * target.sin)
    v7 = pred.degrees - target.degrees
    v8 = nearest_integer(v7 * 0.011111111111111112)
    v9 = (v7 - (v8 * 90.0)) * 0.017453292519943295
    v10 = sin(v9)
    v11 = v8 - (nearest_integer(v8 * 0.25) * 4.0)
    v12 = abs(v11)
    v13 = 1.0 - v12
    v14 = cos(v9)
    v15 = v11 * (2.0 - v12)
    v16 = (v10 * v13) + (v14 * v15)
    v17 = (v4 * target.sin) + (v5 * target.cos)
    v18 = (v14 * v13) - (v10 * v15)
    v19 = (v6 * v16) + (v17 * v18)
    v20 = where(v3, v19, v17)
    v21 = where(v3, target.w, pred.w)
    v22 = v21 * -0.5
    v23 = where(v3, -v16, v16)
    v24 = v22 * v23
    v25 = v20 - v24
    v26 = where(v3, target.h, pred.h) * 0.5
    v27 = v26 * v18
    v28 = v25 - v27
    v29 = v25 + v27
    v30 = v28 - v29
    v31 = abs(v30)
    v32 = 1e-140 < v31
    v33 = where(v32, v31, 0.0)
    v34 = 0.0 < v33
    v35 = (v6 * v18) - (v17 * v16)
    v36 = where(v3, v35, v6)
    v37 = v21 * 0.5
    v38 = v37 * v18
    v39 = v36 - v38
    v40 = v26 * v23
    v41 = v39 - v40
    v42 = v39 + v40
    v43 = v41 - v42
    v44 = v30 < 0.0
    v45 = where(v3, pred.h, target.h) * 0.5
    v46 = -v45
    v47 = maximum(v28, v46)
    v48 = minimum(v47, v45)
    v49 = v48 - v28
    v50 = -v49
    v51 = where(v34, v33, INF)
    v52 = where(v44, v50, v49) / v51
    v53 = v41 + (v43 * v52)
    v54 = maximum(v29, v46)
    v55 = minimum(v54, v45)
    v56 = v55 - v29
    v57 = -v56
    v58 = where(v44, v57, v56) / v51
    v59 = v42 + (v43 * v58)
    v60 = v53 - v59
    v61 = abs(v60)
    v62 = 1e-140 < v61
    v63 = where(v62, v61, 0.0)
    v64 = 0.0 < v63
    v65 = where(v3, pred.w, target.w) * 0.5
    v66 = -v65
    v67 = maximum(v59, v66)
    v68 = minimum(v67, v65)
    v69 = maximum(v53, v66)
    v70 = minimum(v69, v65)
    v71 = v68 != v70
    v72 = v36 + v38
    v73 = v72 - v40
    v74 = v73 - v41
    v75 = v20 + v24
    v76 = v75 - v27
    v77 = v76 - v28
    v78 = v77 < 0.0
    v79 = abs(v77)
    v80 = 1e-140 < v79
    v81 = where(v80, v79, 0.0)
    v82 = 0.0 < v81
    v83 = where(v82, v81, INF)
    v84 = where(v78, v50, v49) / v83
    v85 = v41 + (v74 * v84)
    v86 = maximum(v85, v66)
    v87 = minimum(v86, v65)
    v88 = maximum(v76, v46)
    v89 = minimum(v88, v45)
    v90 = v89 - v76
    v91 = -v90
    v92 = where(v78, v91, v90) / v83
    v93 = v73 + (v74 * v92)
    v94 = maximum(v93, v66)
    v95 = minimum(v94, v65)
    v96 = v87 != v95
    v97 = (v85 - v87) + (v93 - v95)
    v98 = v93 - v85
    v99 = v98 < 0.0
    v100 = v95 - v87
    v101 = abs(v98)
    v102 = 1e-140 < v101
    v103 = where(v102, v101, 0.0)
    v104 = 0.0 < v103
    v105 = where(v104, v103, INF)
    v106 = where(v99, -v100, v100) / v105
    v107 = (v87 + v95) + where(v96, v97 * v106, 0.0)
    v108 = v107 * 0.5
    v109 = v89 - v48
    v110 = v72 + v40
    v111 = v42 - v110
    v112 = v75 + v27
    v113 = v29 - v112
    v114 = v113 < 0.0
    v115 = maximum(v112, v46)
    v116 = minimum(v115, v45)
    v117 = v116 - v112
    v118 = -v117
    v119 = abs(v113)
    v120 = 1e-140 < v119
    v121 = where(v120, v119, 0.0)
    v122 = 0.0 < v121
    v123 = where(v122, v121, INF)
    v124 = where(v114, v118, v117) / v123
    v125 = v110 + (v111 * v124)
    v126 = maximum(v125, v66)
    v127 = minimum(v126, v65)
    v128 = where(v114, v57, v56) / v123
    v129 = v42 + (v111 * v128)
    v130 = maximum(v129, v66)
    v131 = minimum(v130, v65)
    v132 = v127 != v131
    v133 = (v125 - v127) + (v129 - v131)
    v134 = v129 - v125
    v135 = v134 < 0.0
    v136 = v131 - v127
    v137 = abs(v134)
    v138 = 1e-140 < v137
    v139 = where(v138, v137, 0.0)
    v140 = 0.0 < v139
    v141 = where(v140, v139, INF)
    v142 = where(v135, -v136, v136) / v141
    v143 = (v127 + v131) + where(v132, v133 * v142, 0.0)
    v144 = v143 * 0.5
    v145 = v55 - v116
    v146 = v110 - v73
    v147 = v112 - v76
    v148 = v147 < 0.0
    v149 = abs(v147)
    v150 = 1e-140 < v149
    v151 = where(v150, v149, 0.0)
    v152 = 0.0 < v151
    v153 = where(v152, v151, INF)
    v154 = where(v148, v91, v90) / v153
    v155 = v73 + (v146 * v154)
    v156 = maximum(v155, v66)
    v157 = minimum(v156, v65)
    v158 = where(v148, v118, v117) / v153
    v159 = v110 + (v146 * v158)
    v160 = maximum(v159, v66)
    v161 = minimum(v160, v65)
    v162 = v157 != v161
    v163 = (v155 - v157) + (v159 - v161)
    v164 = v159 - v155
    v165 = v164 < 0.0
    v166 = v161 - v157
    v167 = abs(v164)
    v168 = 1e-140 < v167
    v169 = where(v168, v167, 0.0)
    v170 = 0.0 < v169
    v171 = where(v170, v169, INF)
    v172 = where(v165, -v166, v166) / v171
    v173 = (v157 + v161) + where(v162, v163 * v172, 0.0)
    v174 = v173 * 0.5
    v175 = v116 - v89
    v176 = (v59 - v68) + (v53 - v70)
    v177 = v60 < 0.0
    v178 = v70 - v68
    v179 = where(v64, v63, INF)
    v180 = where(v177, -v178, v178) / v179
    v181 = (v68 + v70) + where(v71, v176 * v180, 0.0)
    v182 = v181 * 0.5
    v183 = v48 - v55
    v184 = ((v108 * v109) + (v144 * v145)) + ((v174 * v175) + (v182 * v183))
    v185 = v184 < 0.0
    v186 = minimum(v1, v2)
    v187 = where(v185, 0.0, v184)
    v188 = abs(v18)
    v189 = abs(v16)
    v190 = (target.w + (pred.w * v188)) + (pred.h * v189)
    v191 = (target.h + (pred.w * v189)) + (pred.h * v188)
    v192 = ((abs(v6) * 2.0) < v190) & ((abs(v17) * 2.0) < v191)
    v193 = (pred.w + (target.w * v188)) + (target.h * v189)
    v194 = (pred.h + (target.w * v189)) + (target.h * v188)
    v195 = ((abs(v35) * 2.0) < v193) & ((abs(v19) * 2.0) < v194)
    v196 = v192 & v195
    v197 = where(v196, minimum(v187, v186), 0.0)
    v198 = (v1 + v2) - v197
    v199 = 0.0 < v198
    v200 = where(v199, v198, INF)
    v201 = where(v199, -d.iou * ((v197 / v200) / v200), 0.0)
    v202 = (d.intersection + (d.iou / v200)) + -v201
    v203 = where(v196, v202, 0.0)
    v204 = where(v187 == v186, v203 / 2.0, v203)
    v205 = where(v185, 0.0, where(v186 < v187, 0.0, v204))
    v206 = (v205 * v183) * 0.5
    v207 = where(v71, v206, 0.0)
    v208 = v207 * v176
    v209 = where(v64, -v208 * (v180 / v179), 0.0)
    v210 = where(0.0 < v60, 1.0, where(v177, -1.0, 0.0))
    v211 = where(v62, v209, 0.0) * v210
    v212 = v207 * v180
    v213 = v208 / v179
    v214 = where(v177, 0.0, v213) + -where(v177, v213, 0.0)
    v215 = -v212
    v216 = (v214 + v215) + v206
    v217 = where(v69 == v65, v216 / 2.0, v216)
    v218 = where(v65 < v69, 0.0, v217)
    v219 = where(v53 == v66, v218 / 2.0, v218)
    v220 = (v211 + v212) + where(v53 < v66, 0.0, v219)
    v221 = v220 * v43
    v222 = (-v214 + v215) + v206
    v223 = where(v67 == v65, v222 / 2.0, v222)
    v224 = where(v65 < v67, 0.0, v223)
    v225 = where(v59 == v66, v224 / 2.0, v224)
    v226 = (-v211 + v212) + where(v59 < v66, 0.0, v225)
    v227 = v226 * v43
    v228 = (-v221 * (v52 / v51)) + (-v227 * (v58 / v51))
    v229 = where(v32, where(v34, v228, 0.0), 0.0)
    v230 = where(0.0 < v30, 1.0, where(v44, -1.0, 0.0))
    v231 = v229 * v230
    v232 = v227 / v51
    v233 = (v205 * v145) * 0.5
    v234 = where(v132, v233, 0.0)
    v235 = v234 * v133
    v236 = where(v140, -v235 * (v142 / v141), 0.0)
    v237 = where(0.0 < v134, 1.0, where(v135, -1.0, 0.0))
    v238 = where(v138, v236, 0.0) * v237
    v239 = v234 * v142
    v240 = v235 / v141
    v241 = where(v135, 0.0, v240) + -where(v135, v240, 0.0)
    v242 = -v239
    v243 = (v241 + v242) + v233
    v244 = where(v130 == v65, v243 / 2.0, v243)
    v245 = where(v65 < v130, 0.0, v244)
    v246 = where(v129 == v66, v245 / 2.0, v245)
    v247 = (v238 + v239) + where(v129 < v66, 0.0, v246)
    v248 = v247 * v111
    v249 = v248 / v123
    v250 = where(v44, 0.0, v232) + where(v114, 0.0, v249)
    v251 = where(v44, v232, 0.0) + where(v114, v249, 0.0)
    v252 = v250 + -v251
    v253 = v205 * v182
    v254 = v205 * v144
    v255 = (-v253 + v254) + v252
    v256 = where(v54 == v45, v255 / 2.0, v255)
    v257 = where(v45 < v54, 0.0, v256)
    v258 = where(v29 == v46, v257 / 2.0, v257)
    v259 = (-v231 + -v252) + where(v29 < v46, 0.0, v258)
    v260 = (-v241 + v242) + v233
    v261 = where(v126 == v65, v260 / 2.0, v260)
    v262 = where(v65 < v126, 0.0, v261)
    v263 = where(v125 == v66, v262 / 2.0, v262)
    v264 = (-v238 + v239) + where(v125 < v66, 0.0, v263)
    v265 = v264 * v111
    v266 = (-v248 * (v128 / v123)) + (-v265 * (v124 / v123))
    v267 = where(v120, where(v122, v266, 0.0), 0.0)
    v268 = where(0.0 < v113, 1.0, where(v114, -1.0, 0.0))
    v269 = v267 * v268
    v270 = v259 + v269
    v271 = v221 / v51
    v272 = (v205 * v109) * 0.5
    v273 = where(v96, v272, 0.0)
    v274 = v273 * v97
    v275 = where(v104, -v274 * (v106 / v105), 0.0)
    v276 = where(0.0 < v98, 1.0, where(v99, -1.0, 0.0))
    v277 = where(v102, v275, 0.0) * v276
    v278 = v273 * v106
    v279 = v274 / v105
    v280 = where(v99, 0.0, v279) + -where(v99, v279, 0.0)
    v281 = -v278
    v282 = (-v280 + v281) + v272
    v283 = where(v86 == v65, v282 / 2.0, v282)
    v284 = where(v65 < v86, 0.0, v283)
    v285 = where(v85 == v66, v284 / 2.0, v284)
    v286 = (-v277 + v278) + where(v85 < v66, 0.0, v285)
    v287 = v286 * v74
    v288 = v287 / v83
    v289 = where(v44, 0.0, v271) + where(v78, 0.0, v288)
    v290 = where(v44, v271, 0.0) + where(v78, v288, 0.0)
    v291 = v289 + -v290
    v292 = v205 * v108
    v293 = (v253 + -v292) + v291
    v294 = where(v47 == v45, v293 / 2.0, v293)
    v295 = where(v45 < v47, 0.0, v294)
    v296 = where(v28 == v46, v295 / 2.0, v295)
    v297 = (v231 + -v291) + where(v28 < v46, 0.0, v296)
    v298 = (v280 + v281) + v272
    v299 = where(v94 == v65, v298 / 2.0, v298)
    v300 = where(v65 < v94, 0.0, v299)
    v301 = where(v93 == v66, v300 / 2.0, v300)
    v302 = (v277 + v278) + where(v93 < v66, 0.0, v301)
    v303 = v302 * v74
    v304 = (-v303 * (v92 / v83)) + (-v287 * (v84 / v83))
    v305 = where(v80, where(v82, v304, 0.0), 0.0)
    v306 = where(0.0 < v77, 1.0, where(v78, -1.0, 0.0))
    v307 = v305 * v306
    v308 = v297 + -v307
    v309 = v270 + v308
    v310 = (v205 * v175) * 0.5
    v311 = where(v162, v310, 0.0)
    v312 = v311 * v163
    v313 = where(v170, -v312 * (v172 / v171), 0.0)
    v314 = where(0.0 < v164, 1.0, where(v165, -1.0, 0.0))
    v315 = where(v168, v313, 0.0) * v314
    v316 = v311 * v172
    v317 = v312 / v171
    v318 = where(v165, 0.0, v317) + -where(v165, v317, 0.0)
    v319 = -v316
    v320 = (v318 + v319) + v310
    v321 = where(v160 == v65, v320 / 2.0, v320)
    v322 = where(v65 < v160, 0.0, v321)
    v323 = where(v159 == v66, v322 / 2.0, v322)
    v324 = (v315 + v316) + where(v159 < v66, 0.0, v323)
    v325 = v324 * v146
    v326 = (-v318 + v319) + v310
    v327 = where(v156 == v65, v326 / 2.0, v326)
    v328 = where(v65 < v156, 0.0, v327)
    v329 = where(v155 == v66, v328 / 2.0, v328)
    v330 = (-v315 + v316) + where(v155 < v66, 0.0, v329)
    v331 = v330 * v146
    v332 = (-v325 * (v158 / v153)) + (-v331 * (v154 / v153))
    v333 = where(v150, where(v152, v332, 0.0), 0.0)
    v334 = where(0.0 < v147, 1.0, where(v148, -1.0, 0.0))
    v335 = v333 * v334
    v336 = v325 / v153
    v337 = v265 / v123
    v338 = where(v148, 0.0, v336) + where(v114, 0.0, v337)
    v339 = where(v148, v336, 0.0) + where(v114, v337, 0.0)
    v340 = v338 + -v339
    v341 = v205 * v174
    v342 = (v341 + -v254) + v340
    v343 = where(v115 == v45, v342 / 2.0, v342)
    v344 = where(v45 < v115, 0.0, v343)
    v345 = where(v112 == v46, v344 / 2.0, v344)
    v346 = (v335 + -v340) + where(v112 < v46, 0.0, v345)
    v347 = v346 + -v269
    v348 = v331 / v153
    v349 = v303 / v83
    v350 = where(v148, 0.0, v348) + where(v78, 0.0, v349)
    v351 = where(v148, v348, 0.0) + where(v78, v349, 0.0)
    v352 = v350 + -v351
    v353 = (-v341 + v292) + v352
    v354 = where(v88 == v45, v353 / 2.0, v353)
    v355 = where(v45 < v88, 0.0, v354)
    v356 = where(v76 == v46, v355 / 2.0, v355)
    v357 = (-v335 + -v352) + where(v76 < v46, 0.0, v356)
    v358 = v357 + v307
    v359 = v347 + v358
    v360 = v309 + v359
    v361 = where(v3, v360, 0.0)
    v362 = (d.dy + where(v3, 0.0, v360)) + (v361 * v18)
    v363 = (v324 * v158) + (v330 * v154)
    v364 = (v247 * v128) + (v264 * v124)
    v365 = ((v324 + v363) + v264) + -v364
    v366 = (v302 * v92) + (v286 * v84)
    v367 = ((v330 + -v363) + v302) + v366
    v368 = v365 + v367
    v369 = (v220 * v52) + (v226 * v58)
    v370 = ((v226 + -v369) + v247) + v364
    v371 = ((v220 + v369) + v286) + -v366
    v372 = v370 + v371
    v373 = v368 + v372
    v374 = where(v3, v373, 0.0)
    v375 = -v374
    v376 = v362 + (v375 * v16)
    v377 = (d.dx + where(v3, 0.0, v373)) + (v361 * v16)
    v378 = v377 + (v374 * v18)
    v379 = (v376 * target.sin) + (v378 * target.cos)
    v380 = -v378
    v381 = (v376 * target.cos) + (v380 * target.sin)
    v382 = where(v69 < v65, 0.0, v217) + where(v67 < v65, 0.0, v223)
    v383 = (v382 + where(v160 < v65, 0.0, v321)) + where(v156 < v65, 0.0, v327)
    v384 = (v383 + where(v130 < v65, 0.0, v244)) + where(v126 < v65, 0.0, v261)
    v385 = (v384 + where(v94 < v65, 0.0, v299)) + where(v86 < v65, 0.0, v283)
    v386 = where(v66 < v53, 0.0, v219) + where(v66 < v59, 0.0, v225)
    v387 = (v386 + where(v66 < v159, 0.0, v323)) + where(v66 < v155, 0.0, v329)
    v388 = (v387 + where(v66 < v129, 0.0, v246)) + where(v66 < v125, 0.0, v263)
    v389 = (v388 + where(v66 < v93, 0.0, v301)) + where(v66 < v85, 0.0, v285)
    v390 = (v385 + -v389) * 0.5
    v391 = -v309 + v359
    v392 = v368 + -v372
    v393 = ((v391 * v23) * -0.5) + ((v392 * v18) * 0.5)
    v394 = (d.w + where(v3, v390, 0.0)) + where(v3, 0.0, v393)
    v395 = where(v187 < v186, 0.0, v204)
    v396 = where(v1 == v2, v395 / 2.0, v395)
    v397 = v201 + where(v2 < v1, 0.0, v396)
    v398 = where(v54 < v45, 0.0, v256) + where(v115 < v45, 0.0, v343)
    v399 = (v398 + where(v88 < v45, 0.0, v354)) + where(v47 < v45, 0.0, v294)
    v400 = where(v46 < v29, 0.0, v258) + where(v46 < v112, 0.0, v345)
    v401 = (v400 + where(v46 < v76, 0.0, v356)) + where(v46 < v28, 0.0, v296)
    v402 = (v399 + -v401) * 0.5
    v403 = ((v347 + v270) + -v308) + -v358
    v404 = ((v370 + v365) + -v367) + -v371
    v405 = ((v403 * v18) + (v404 * v23)) * 0.5
    v406 = (d.h + where(v3, v402, 0.0)) + where(v3, 0.0, v405)
    v407 = (v391 * v22) + (v404 * v26)
    v408 = (d.sin + where(v3, 0.0, v407)) + -where(v3, v407, 0.0)
    v409 = (v408 + (v361 * v6)) + (v375 * v17)
    v410 = (d.cos + (v403 * v26)) + (v392 * v37)
    v411 = (v410 + (v361 * v17)) + (v374 * v6)
    v412 = (((v409 * v13) + (-v411 * v15)) * v14) + (((v409 * v15) + (v411 * v13)) * -v10)
    v413 = v412 * 0.017453292519943295
    v414 = (d.W + where(v3, 0.0, v390)) + where(v3, v393, 0.0)
    v415 = v201 + where(v3, 0.0, v396)
    v416 = (d.H + where(v3, 0.0, v402)) + where(v3, v405, 0.0)
    return (
        RotatedBox(
            cx=v379,
            cy=v381,
            w=(v394 + (v397 * pred.h)) + d.dw,
            h=(v406 + (v397 * pred.w)) + d.dh,
            degrees=v413,
            cos=0.0,
            sin=0.0,
        ),
        RotatedBox(
            cx=-v379,
            cy=-v381,
            w=(v414 + (v415 * target.h)) + -d.dw,
            h=(v416 + (v415 * target.w)) + -d.dh,
            degrees=-v413,
            cos=(v376 * v5) + (v378 * v4),
            sin=(v376 * v4) + (v380 * v5),
        ),
    )


SCORE: dict[str, Callable[..., tuple[Pair]]] = {
    "iou": score_iou,
    "giou": score_giou,
    "diou": score_diou,
    "ciou": score_ciou,
    "eiou": score_eiou,
    "siou": score_siou,
    "nwd": score_nwd,
    "probiou": score_probiou,
    "ioa": score_ioa,
    "ios": score_ios,
    "log_iou": score_log_iou,
}
"""The backward functions from the <key> score to the measurements of the pair."""
PENALTY: dict[str, Callable[..., Sequence[Real]]] = {
    "crossing_penalty": penalty_crossing_penalty,
    "ciou_crossing_penalty": penalty_ciou_crossing_penalty,
}
"""The backward functions from `<key>` to the signed sides of both boxes."""
READ: dict[str, Callable[..., tuple[Sequence[Real]]]] = {
    "xyxy": read_xyxy,
    "xywh": read_xywh,
    "cxcywh": read_cxcywh,
    "xyxy_inclusive": read_xyxy_inclusive,
    "cxcywhr": read_cxcywhr,
}
"""The backward functions from a box to its <key> coordinates."""
READ_COLLAPSED: dict[str, Callable[..., tuple[Sequence[Real]]]] = {
    "xyxy": read_collapsed_xyxy,
    "xywh": read_collapsed_xywh,
    "cxcywh": read_collapsed_cxcywh,
    "xyxy_inclusive": read_collapsed_xyxy_inclusive,
    "cxcywhr": read_collapsed_cxcywhr,
}
"""The backward functions from a collapsed box to its <key> coordinates."""
MEASURE: dict[str, Callable[..., Any]] = {"upright": measure_upright, "rotated": measure_rotated}
"""The backward functions from the measurements of a pair to its two <key> boxes."""
