"""The formulas' backward passes, as torch autograd computes them.

`make derived` generates this file, so do not edit it. Each function takes a formula's arguments,
and `d`, the gradient with respect to the formula's result. It returns a tuple with the gradient
with respect to each argument.
"""

from collections.abc import Callable, Sequence
from math import inf as INF
from typing import Any

from boxscore_server.geometry.crossing import Collapsed
from boxscore_server.geometry.cuboids import Cuboid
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
    v6 = v5 * p.depth
    v7 = v5 * p.target_depth
    v8 = p.w * p.h
    v9 = p.W * p.H
    v10 = (v8 * p.depth) + (v9 * p.target_depth)
    v11 = ((v1 - (v10 - p.intersection)) / v3) / v3
    v12 = where(v2, d * v11, 0.0) + v4
    return (
        _ZEROS._replace(
            w=v6 * p.h,
            h=v6 * p.w,
            W=v7 * p.H,
            H=v7 * p.W,
            cw=v12 * p.ch,
            ch=v12 * p.cw,
            intersection=v4,
            iou=d,
            depth=v5 * v8,
            target_depth=v5 * v9,
        ),
    )


def score_diou(p: Pair, d: Real) -> tuple[Pair]:
    """Backpropagates `d` from the diou score to the measurements of the pair."""
    v1 = ((p.cw * p.cw) + (p.ch * p.ch)) + (p.cd * p.cd)
    v2 = 0.0 < v1
    v3 = where(v2, v1, INF)
    v4 = -d / v3
    v5 = v4 * p.dx
    v6 = v4 * p.dy
    v7 = ((p.dx * p.dx) + (p.dy * p.dy)) + (p.dz * p.dz)
    v8 = where(v2, d * ((v7 / v3) / v3), 0.0)
    v9 = v8 * p.cw
    v10 = v8 * p.ch
    v11 = v4 * p.dz
    v12 = v8 * p.cd
    return (
        _ZEROS._replace(
            dx=v5 + v5, dy=v6 + v6, cw=v9 + v9, ch=v10 + v10, iou=d, dz=v11 + v11, cd=v12 + v12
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
    v16 = ((p.cw * p.cw) + (p.ch * p.ch)) + (p.cd * p.cd)
    v17 = 0.0 < v16
    v18 = where(v17, v16, INF)
    v19 = v2 / v18
    v20 = v19 * p.dx
    v21 = v19 * p.dy
    v22 = ((p.dx * p.dx) + (p.dy * p.dy)) + (p.dz * p.dz)
    v23 = where(v17, d * ((v22 / v18) / v18), 0.0)
    v24 = v23 * p.cw
    v25 = v23 * p.ch
    v26 = v19 * p.dz
    v27 = v23 * p.cd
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
            dz=v26 + v26,
            cd=v27 + v27,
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
    v12 = ((p.cw * p.cw) + (p.ch * p.ch)) + (p.cd * p.cd)
    v13 = 0.0 < v12
    v14 = where(v13, v12, INF)
    v15 = v1 / v14
    v16 = v15 * p.dx
    v17 = v15 * p.dy
    v18 = ((p.dx * p.dx) + (p.dy * p.dy)) + (p.dz * p.dz)
    v19 = where(v13, d * ((v18 / v14) / v14), 0.0)
    v20 = v19 * p.cw
    v21 = where(v2, -v6 * (v4 / v3), 0.0) + v20
    v22 = v19 * p.ch
    v23 = where(v7, -v11 * (v9 / v8), 0.0) + v22
    v24 = v15 * p.dz
    v25 = v19 * p.cd
    return (
        _ZEROS._replace(
            dw=v6 / v3,
            dh=v11 / v8,
            dx=v16 + v16,
            dy=v17 + v17,
            cw=v21 + v20,
            ch=v23 + v22,
            iou=d,
            dz=v24 + v24,
            cd=v25 + v25,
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
            dw=v9 + v9,
            dh=v10 + v10,
            dx=v11 + v11,
            dy=v12 + v12,
            nwd_scale=-v6 * (v5 / p.nwd_scale),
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
    v2 = v1 * p.depth
    v3 = 0.0 < v2
    v4 = where(v3, v2, INF)
    v5 = where(v3, -d * ((p.intersection / v4) / v4), 0.0)
    v6 = v5 * p.depth
    return (
        _ZEROS._replace(
            w=v6 * p.h,
            h=v6 * p.w,
            intersection=d / v4,
            depth=v5 * v1,
        ),
    )


def score_ios(p: Pair, d: Real) -> tuple[Pair]:
    """Backpropagates `d` from the ios score to the measurements of the pair."""
    v1 = p.W * p.H
    v2 = v1 * p.target_depth
    v3 = p.w * p.h
    v4 = v3 * p.depth
    v5 = minimum(v4, v2)
    v6 = 0.0 < v5
    v7 = where(v6, v5, INF)
    v8 = where(v6, -d * ((p.intersection / v7) / v7), 0.0)
    v9 = where(v4 == v2, v8 / 2.0, v8)
    v10 = where(v2 < v4, 0.0, v9)
    v11 = v10 * p.depth
    v12 = where(v4 < v2, 0.0, v9)
    v13 = v12 * p.target_depth
    return (
        _ZEROS._replace(
            w=v11 * p.h,
            h=v11 * p.w,
            W=v13 * p.H,
            H=v13 * p.W,
            intersection=d / v7,
            depth=v10 * v3,
            target_depth=v12 * v1,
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


def penalty_crossing_penalty_2d(
    pred: Sequence[Real], target: Sequence[Real], d: Real
) -> tuple[Sequence[Real], Sequence[Real]]:
    """Backpropagates `d` from `crossing_penalty_2d` to the signed sides of both boxes."""
    v1 = minimum(pred[0], pred[1])
    v2 = 0.0 < v1
    v3 = d * 2.0
    v4 = target[1] < 0.0
    v5 = where(v2, v1, 0.0) + 1e-30
    v6 = where(v4, -target[1], 0.0) / v5
    v7 = v3 / (v6 + 1.0)
    v8 = target[0] < 0.0
    v9 = where(v8, -target[0], 0.0) / v5
    v10 = v3 / (v9 + 1.0)
    v11 = (-v7 * (v6 / v5)) + (-v10 * (v9 / v5))
    v12 = where(v2, v11, 0.0)
    v13 = where(pred[0] == pred[1], v12 / 2.0, v12)
    v14 = pred[0] < 0.0
    v15 = minimum(target[0], target[1])
    v16 = 0.0 < v15
    v17 = where(v16, v15, 0.0) + 1e-30
    v18 = where(v14, -pred[0], 0.0) / v17
    v19 = v3 / (v18 + 1.0)
    v20 = where(pred[1] < pred[0], 0.0, v13) + -where(v14, v19 / v17, 0.0)
    v21 = pred[1] < 0.0
    v22 = where(v21, -pred[1], 0.0) / v17
    v23 = v3 / (v22 + 1.0)
    v24 = where(pred[0] < pred[1], 0.0, v13) + -where(v21, v23 / v17, 0.0)
    v25 = (-v23 * (v22 / v17)) + (-v19 * (v18 / v17))
    v26 = where(v16, v25, 0.0)
    v27 = where(target[0] == target[1], v26 / 2.0, v26)
    v28 = where(target[1] < target[0], 0.0, v27)
    v29 = where(target[0] < target[1], 0.0, v27)
    return ((v20, v24), (-where(v8, v10 / v5, 0.0) + v28, -where(v4, v7 / v5, 0.0) + v29))


def penalty_ciou_crossing_penalty_2d(
    pred: Sequence[Real], target: Sequence[Real], d: Real
) -> tuple[Sequence[Real], Sequence[Real]]:
    """Backpropagates `d` from `ciou_crossing_penalty_2d` to the signed sides of both boxes."""
    v1 = (pred[0] * target[0]) + (pred[1] * target[1])
    v2 = v1 < 0.0
    v3 = (pred[0] * target[1]) - (pred[1] * target[0])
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
    v16 = (v14 * target[1]) + (v15 * target[0])
    v17 = minimum(pred[0], pred[1])
    v18 = 0.0 < v17
    v19 = d * 2.0
    v20 = target[1] < 0.0
    v21 = where(v18, v17, 0.0) + 1e-30
    v22 = where(v20, -target[1], 0.0) / v21
    v23 = v19 / (v22 + 1.0)
    v24 = target[0] < 0.0
    v25 = where(v24, -target[0], 0.0) / v21
    v26 = v19 / (v25 + 1.0)
    v27 = (-v23 * (v22 / v21)) + (-v26 * (v25 / v21))
    v28 = where(v18, v27, 0.0)
    v29 = where(pred[0] == pred[1], v28 / 2.0, v28)
    v30 = v16 + where(pred[1] < pred[0], 0.0, v29)
    v31 = pred[0] < 0.0
    v32 = minimum(target[0], target[1])
    v33 = 0.0 < v32
    v34 = where(v33, v32, 0.0) + 1e-30
    v35 = where(v31, -pred[0], 0.0) / v34
    v36 = v19 / (v35 + 1.0)
    v37 = -v14
    v38 = (v37 * target[0]) + (v15 * target[1])
    v39 = v38 + where(pred[0] < pred[1], 0.0, v29)
    v40 = pred[1] < 0.0
    v41 = where(v40, -pred[1], 0.0) / v34
    v42 = v19 / (v41 + 1.0)
    v43 = ((v37 * pred[1]) + (v15 * pred[0])) + -where(v24, v26 / v21, 0.0)
    v44 = (-v42 * (v41 / v34)) + (-v36 * (v35 / v34))
    v45 = where(v33, v44, 0.0)
    v46 = where(target[0] == target[1], v45 / 2.0, v45)
    v47 = where(target[1] < target[0], 0.0, v46)
    v48 = ((v14 * pred[0]) + (v15 * pred[1])) + -where(v20, v23 / v21, 0.0)
    v49 = where(target[0] < target[1], 0.0, v46)
    return (
        (v30 + -where(v31, v36 / v34, 0.0), v39 + -where(v40, v42 / v34, 0.0)),
        (v43 + v47, v48 + v49),
    )


def penalty_crossing_penalty_3d(
    pred: Sequence[Real], target: Sequence[Real], d: Real
) -> tuple[Sequence[Real], Sequence[Real]]:
    """Backpropagates `d` from `crossing_penalty_3d` to the signed sides of both boxes."""
    v1 = minimum(pred[0], pred[1])
    v2 = minimum(v1, pred[2])
    v3 = 0.0 < v2
    v4 = d * 2.0
    v5 = target[2] < 0.0
    v6 = where(v3, v2, 0.0) + 1e-30
    v7 = where(v5, -target[2], 0.0) / v6
    v8 = v4 / (v7 + 1.0)
    v9 = target[1] < 0.0
    v10 = where(v9, -target[1], 0.0) / v6
    v11 = v4 / (v10 + 1.0)
    v12 = (-v8 * (v7 / v6)) + (-v11 * (v10 / v6))
    v13 = target[0] < 0.0
    v14 = where(v13, -target[0], 0.0) / v6
    v15 = v4 / (v14 + 1.0)
    v16 = where(v3, v12 + (-v15 * (v14 / v6)), 0.0)
    v17 = where(v1 == pred[2], v16 / 2.0, v16)
    v18 = where(pred[2] < v1, 0.0, v17)
    v19 = where(pred[0] == pred[1], v18 / 2.0, v18)
    v20 = pred[0] < 0.0
    v21 = minimum(target[0], target[1])
    v22 = minimum(v21, target[2])
    v23 = 0.0 < v22
    v24 = where(v23, v22, 0.0) + 1e-30
    v25 = where(v20, -pred[0], 0.0) / v24
    v26 = v4 / (v25 + 1.0)
    v27 = where(pred[1] < pred[0], 0.0, v19) + -where(v20, v26 / v24, 0.0)
    v28 = pred[1] < 0.0
    v29 = where(v28, -pred[1], 0.0) / v24
    v30 = v4 / (v29 + 1.0)
    v31 = where(pred[0] < pred[1], 0.0, v19) + -where(v28, v30 / v24, 0.0)
    v32 = pred[2] < 0.0
    v33 = where(v32, -pred[2], 0.0) / v24
    v34 = v4 / (v33 + 1.0)
    v35 = where(v1 < pred[2], 0.0, v17) + -where(v32, v34 / v24, 0.0)
    v36 = (-v34 * (v33 / v24)) + (-v30 * (v29 / v24))
    v37 = where(v23, v36 + (-v26 * (v25 / v24)), 0.0)
    v38 = where(v21 == target[2], v37 / 2.0, v37)
    v39 = where(target[2] < v21, 0.0, v38)
    v40 = where(target[0] == target[1], v39 / 2.0, v39)
    v41 = where(target[1] < target[0], 0.0, v40)
    v42 = where(target[0] < target[1], 0.0, v40)
    v43 = -where(v5, v8 / v6, 0.0) + where(v21 < target[2], 0.0, v38)
    return (
        (v27, v31, v35),
        (-where(v13, v15 / v6, 0.0) + v41, -where(v9, v11 / v6, 0.0) + v42, v43),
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
    v7 = d.signed_sides[0] + where(v5, 0.0, d.box.x.size)
    v8 = v7 + where(v5, v6 * 0.5, 0.0)
    v9 = d.box.y.centre.rounded * 0.5
    v10 = (coordinates[3] - coordinates[1]) < 1e-30
    v11 = minimum(coordinates[1], coordinates[3])
    v12 = where(v10, v11, coordinates[3]) - coordinates[1]
    v13 = v12 < 0.0
    v14 = where(v13, d.box.y.high.rounded, 0.0)
    v15 = d.box.y.low.rounded + v14
    v16 = d.signed_sides[1] + where(v13, 0.0, d.box.y.size)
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
    v8 = d.signed_sides[0] + where(v6, 0.0, d.box.x.size)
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
    v19 = d.signed_sides[1] + where(v17, 0.0, d.box.y.size)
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
    v12 = d.signed_sides[0] + where(v10, 0.0, d.box.x.size)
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
    v29 = d.signed_sides[1] + where(v27, 0.0, d.box.y.size)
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
    v7 = d.signed_sides[0] + where(v5, 0.0, d.box.x.size)
    v8 = v7 + where(v5, v6 * 0.5, 0.0)
    v9 = d.box.y.centre.rounded * 0.5
    v10 = coordinates[3] + 1.0
    v11 = v10 - coordinates[3]
    v12 = (coordinates[3] - (v10 - v11)) + (1.0 - v11)
    v13 = ((v10 - coordinates[1]) - -v12) < 0.0
    v14 = where(v13, d.box.y.high.rounded, 0.0)
    v15 = d.box.y.low.rounded + v14
    v16 = d.signed_sides[1] + where(v13, 0.0, d.box.y.size)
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
    v2 = d.signed_sides[0] + where(v1 < 0.0, 0.0, d.box.w)
    v3 = where(coordinates[3] < 1e-30, minimum(0.0, coordinates[3]), coordinates[3])
    v4 = d.signed_sides[1] + where(v3 < 0.0, 0.0, d.box.h)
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


def read_cxcyczlwhr(coordinates: Sequence[Real], d: Cuboid) -> tuple[Sequence[Real]]:
    """Backpropagates `d` from a box to its cxcyczlwhr coordinates."""
    v1 = d.z.high.rounded + d.z.size
    v2 = d.z.low.rounded + -d.z.size
    v3 = -coordinates[6]
    v4 = nearest_integer(v3 * 0.002777777777777778)
    v5 = v3 - (v4 * 360.0)
    v6 = nearest_integer(v5 * 0.011111111111111112)
    v7 = v6 - (nearest_integer(v6 * 0.25) * 4.0)
    v8 = abs(v7)
    v9 = 1.0 - v8
    v10 = v7 * (2.0 - v8)
    v11 = (d.footprint.sin * v9) + (-d.footprint.cos * v10)
    v12 = (v5 - (v6 * 90.0)) * 0.017453292519943295
    v13 = (d.footprint.sin * v10) + (d.footprint.cos * v9)
    v14 = ((v11 * cos(v12)) + (v13 * -sin(v12))) * 0.017453292519943295
    return (
        (
            d.footprint.cx,
            d.footprint.cy,
            (d.z.centre.rounded + v1) + v2,
            d.footprint.w,
            d.footprint.h,
            (v1 * 0.5) + (v2 * -0.5),
            -(d.footprint.degrees + v14),
        ),
    )


def read_collapsed_cxcyczlwhr(coordinates: Sequence[Real], d: Collapsed) -> tuple[Sequence[Real]]:
    """Backpropagates `d` from a collapsed box to its cxcyczlwhr coordinates."""
    v1 = where(coordinates[5] < 1e-30, minimum(0.0, coordinates[5]), coordinates[5])
    v2 = v1 * 0.5
    v3 = coordinates[2] + v2
    v4 = v1 * -0.5
    v5 = coordinates[2] + v4
    v6 = v5 - coordinates[2]
    v7 = (coordinates[2] - (v5 - v6)) + (v4 - v6)
    v8 = v3 - coordinates[2]
    v9 = (coordinates[2] - (v3 - v8)) + (v2 - v8)
    v10 = ((v3 - v5) - (v7 - v9)) < 0.0
    v11 = where(v10, 0.0, d.box.z.high.rounded)
    v12 = d.signed_sides[2] + where(v10, 0.0, d.box.z.size)
    v13 = where(v10, d.box.z.high.rounded, 0.0)
    v14 = d.box.z.low.rounded + v13
    v15 = v12 + where(v10, v14 * 0.5, 0.0)
    v16 = v11 + v15
    v17 = v14 + -v15
    v18 = where(coordinates[3] < 1e-30, minimum(0.0, coordinates[3]), coordinates[3])
    v19 = where(v18 < 0.0, 0.0, d.box.footprint.w)
    v20 = where(coordinates[4] < 1e-30, minimum(0.0, coordinates[4]), coordinates[4])
    v21 = where(v20 < 0.0, 0.0, d.box.footprint.h)
    v22 = -coordinates[6]
    v23 = nearest_integer(v22 * 0.002777777777777778)
    v24 = v22 - (v23 * 360.0)
    v25 = nearest_integer(v24 * 0.011111111111111112)
    v26 = v25 - (nearest_integer(v25 * 0.25) * 4.0)
    v27 = abs(v26)
    v28 = 1.0 - v27
    v29 = v26 * (2.0 - v27)
    v30 = (d.box.footprint.sin * v28) + (-d.box.footprint.cos * v29)
    v31 = (v24 - (v25 * 90.0)) * 0.017453292519943295
    v32 = (d.box.footprint.sin * v29) + (d.box.footprint.cos * v28)
    v33 = ((v30 * cos(v31)) + (v32 * -sin(v31))) * 0.017453292519943295
    return (
        (
            d.box.footprint.cx,
            d.box.footprint.cy,
            (d.box.z.centre.rounded + v16) + v17,
            d.signed_sides[0] + v19,
            d.signed_sides[1] + v21,
            (v16 * 0.5) + (v17 * -0.5),
            -(d.box.footprint.degrees + v33),
        ),
    )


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
    v1 = pred.cx - target.cx
    v2 = abs(pred.cos)
    v3 = abs(pred.sin)
    v4 = (pred.w * v2) + (pred.h * v3)
    v5 = abs(target.cos)
    v6 = abs(target.sin)
    v7 = (target.w * v5) + (target.h * v6)
    v8 = abs(v1) + ((v4 + v7) * 0.5)
    v9 = maximum(v4, v7)
    v10 = where(v9 == v8, d.cw / 2.0, d.cw)
    v11 = where(v8 < v9, 0.0, v10)
    v12 = where(0.0 < v1, 1.0, where(v1 < 0.0, -1.0, 0.0))
    v13 = pred.w * pred.h
    v14 = target.w * target.h
    v15 = v13 < v14
    v16 = pred.cy - target.cy
    v17 = (v1 * target.cos) - (v16 * target.sin)
    v18 = pred.degrees - target.degrees
    v19 = nearest_integer(v18 * 0.011111111111111112)
    v20 = (v18 - (v19 * 90.0)) * 0.017453292519943295
    v21 = sin(v20)
    v22 = v19 - (nearest_integer(v19 * 0.25) * 4.0)
    v23 = abs(v22)
    v24 = 1.0 - v23
    v25 = cos(v20)
    v26 = v22 * (2.0 - v23)
    v27 = (v21 * v24) + (v25 * v26)
    v28 = (v1 * target.sin) + (v16 * target.cos)
    v29 = (v25 * v24) - (v21 * v26)
    v30 = (v17 * v27) + (v28 * v29)
    v31 = where(v15, v30, v28)
    v32 = where(v15, target.w, pred.w)
    v33 = v32 * -0.5
    v34 = where(v15, -v27, v27)
    v35 = v33 * v34
    v36 = v31 - v35
    v37 = where(v15, target.h, pred.h) * 0.5
    v38 = v37 * v29
    v39 = v36 - v38
    v40 = v36 + v38
    v41 = v39 - v40
    v42 = abs(v41)
    v43 = 1e-140 < v42
    v44 = where(v43, v42, 0.0)
    v45 = 0.0 < v44
    v46 = (v17 * v29) - (v28 * v27)
    v47 = where(v15, v46, v17)
    v48 = v32 * 0.5
    v49 = v48 * v29
    v50 = v47 - v49
    v51 = v37 * v34
    v52 = v50 - v51
    v53 = v50 + v51
    v54 = v52 - v53
    v55 = v41 < 0.0
    v56 = where(v15, pred.h, target.h) * 0.5
    v57 = -v56
    v58 = maximum(v39, v57)
    v59 = minimum(v58, v56)
    v60 = v59 - v39
    v61 = -v60
    v62 = where(v45, v44, INF)
    v63 = where(v55, v61, v60) / v62
    v64 = v52 + (v54 * v63)
    v65 = maximum(v40, v57)
    v66 = minimum(v65, v56)
    v67 = v66 - v40
    v68 = -v67
    v69 = where(v55, v68, v67) / v62
    v70 = v53 + (v54 * v69)
    v71 = v64 - v70
    v72 = abs(v71)
    v73 = 1e-140 < v72
    v74 = where(v73, v72, 0.0)
    v75 = 0.0 < v74
    v76 = where(v15, pred.w, target.w) * 0.5
    v77 = -v76
    v78 = maximum(v70, v77)
    v79 = minimum(v78, v76)
    v80 = maximum(v64, v77)
    v81 = minimum(v80, v76)
    v82 = v79 != v81
    v83 = v47 + v49
    v84 = v83 - v51
    v85 = v84 - v52
    v86 = v31 + v35
    v87 = v86 - v38
    v88 = v87 - v39
    v89 = v88 < 0.0
    v90 = abs(v88)
    v91 = 1e-140 < v90
    v92 = where(v91, v90, 0.0)
    v93 = 0.0 < v92
    v94 = where(v93, v92, INF)
    v95 = where(v89, v61, v60) / v94
    v96 = v52 + (v85 * v95)
    v97 = maximum(v96, v77)
    v98 = minimum(v97, v76)
    v99 = maximum(v87, v57)
    v100 = minimum(v99, v56)
    v101 = v100 - v87
    v102 = -v101
    v103 = where(v89, v102, v101) / v94
    v104 = v84 + (v85 * v103)
    v105 = maximum(v104, v77)
    v106 = minimum(v105, v76)
    v107 = v98 != v106
    v108 = (v96 - v98) + (v104 - v106)
    v109 = v104 - v96
    v110 = v109 < 0.0
    v111 = v106 - v98
    v112 = abs(v109)
    v113 = 1e-140 < v112
    v114 = where(v113, v112, 0.0)
    v115 = 0.0 < v114
    v116 = where(v115, v114, INF)
    v117 = where(v110, -v111, v111) / v116
    v118 = (v98 + v106) + where(v107, v108 * v117, 0.0)
    v119 = v118 * 0.5
    v120 = v100 - v59
    v121 = v83 + v51
    v122 = v53 - v121
    v123 = v86 + v38
    v124 = v40 - v123
    v125 = v124 < 0.0
    v126 = maximum(v123, v57)
    v127 = minimum(v126, v56)
    v128 = v127 - v123
    v129 = -v128
    v130 = abs(v124)
    v131 = 1e-140 < v130
    v132 = where(v131, v130, 0.0)
    v133 = 0.0 < v132
    v134 = where(v133, v132, INF)
    v135 = where(v125, v129, v128) / v134
    v136 = v121 + (v122 * v135)
    v137 = maximum(v136, v77)
    v138 = minimum(v137, v76)
    v139 = where(v125, v68, v67) / v134
    v140 = v53 + (v122 * v139)
    v141 = maximum(v140, v77)
    v142 = minimum(v141, v76)
    v143 = v138 != v142
    v144 = (v136 - v138) + (v140 - v142)
    v145 = v140 - v136
    v146 = v145 < 0.0
    v147 = v142 - v138
    v148 = abs(v145)
    v149 = 1e-140 < v148
    v150 = where(v149, v148, 0.0)
    v151 = 0.0 < v150
    v152 = where(v151, v150, INF)
    v153 = where(v146, -v147, v147) / v152
    v154 = (v138 + v142) + where(v143, v144 * v153, 0.0)
    v155 = v154 * 0.5
    v156 = v66 - v127
    v157 = v121 - v84
    v158 = v123 - v87
    v159 = v158 < 0.0
    v160 = abs(v158)
    v161 = 1e-140 < v160
    v162 = where(v161, v160, 0.0)
    v163 = 0.0 < v162
    v164 = where(v163, v162, INF)
    v165 = where(v159, v102, v101) / v164
    v166 = v84 + (v157 * v165)
    v167 = maximum(v166, v77)
    v168 = minimum(v167, v76)
    v169 = where(v159, v129, v128) / v164
    v170 = v121 + (v157 * v169)
    v171 = maximum(v170, v77)
    v172 = minimum(v171, v76)
    v173 = v168 != v172
    v174 = (v166 - v168) + (v170 - v172)
    v175 = v170 - v166
    v176 = v175 < 0.0
    v177 = v172 - v168
    v178 = abs(v175)
    v179 = 1e-140 < v178
    v180 = where(v179, v178, 0.0)
    v181 = 0.0 < v180
    v182 = where(v181, v180, INF)
    v183 = where(v176, -v177, v177) / v182
    v184 = (v168 + v172) + where(v173, v174 * v183, 0.0)
    v185 = v184 * 0.5
    v186 = v127 - v100
    v187 = (v70 - v79) + (v64 - v81)
    v188 = v71 < 0.0
    v189 = v81 - v79
    v190 = where(v75, v74, INF)
    v191 = where(v188, -v189, v189) / v190
    v192 = (v79 + v81) + where(v82, v187 * v191, 0.0)
    v193 = v192 * 0.5
    v194 = v59 - v66
    v195 = ((v119 * v120) + (v155 * v156)) + ((v185 * v186) + (v193 * v194))
    v196 = v195 < 0.0
    v197 = minimum(v13, v14)
    v198 = where(v196, 0.0, v195)
    v199 = abs(v29)
    v200 = abs(v27)
    v201 = (target.w + (pred.w * v199)) + (pred.h * v200)
    v202 = (target.h + (pred.w * v200)) + (pred.h * v199)
    v203 = ((abs(v17) * 2.0) < v201) & ((abs(v28) * 2.0) < v202)
    v204 = (pred.w + (target.w * v199)) + (target.h * v200)
    v205 = (pred.h + (target.w * v200)) + (target.h * v199)
    v206 = ((abs(v46) * 2.0) < v204) & ((abs(v30) * 2.0) < v205)
    v207 = v203 & v206
    v208 = where(v207, minimum(v198, v197), 0.0)
    v209 = (v13 + v14) - v208
    v210 = 0.0 < v209
    v211 = where(v210, v209, INF)
    v212 = where(v210, -d.iou * ((v208 / v211) / v211), 0.0)
    v213 = (d.intersection + (d.iou / v211)) + -v212
    v214 = where(v207, v213, 0.0)
    v215 = where(v198 == v197, v214 / 2.0, v214)
    v216 = where(v196, 0.0, where(v197 < v198, 0.0, v215))
    v217 = (v216 * v194) * 0.5
    v218 = where(v82, v217, 0.0)
    v219 = v218 * v187
    v220 = where(v75, -v219 * (v191 / v190), 0.0)
    v221 = where(0.0 < v71, 1.0, where(v188, -1.0, 0.0))
    v222 = where(v73, v220, 0.0) * v221
    v223 = v218 * v191
    v224 = v219 / v190
    v225 = where(v188, 0.0, v224) + -where(v188, v224, 0.0)
    v226 = -v223
    v227 = (v225 + v226) + v217
    v228 = where(v80 == v76, v227 / 2.0, v227)
    v229 = where(v76 < v80, 0.0, v228)
    v230 = where(v64 == v77, v229 / 2.0, v229)
    v231 = (v222 + v223) + where(v64 < v77, 0.0, v230)
    v232 = v231 * v54
    v233 = (-v225 + v226) + v217
    v234 = where(v78 == v76, v233 / 2.0, v233)
    v235 = where(v76 < v78, 0.0, v234)
    v236 = where(v70 == v77, v235 / 2.0, v235)
    v237 = (-v222 + v223) + where(v70 < v77, 0.0, v236)
    v238 = v237 * v54
    v239 = (-v232 * (v63 / v62)) + (-v238 * (v69 / v62))
    v240 = where(v43, where(v45, v239, 0.0), 0.0)
    v241 = where(0.0 < v41, 1.0, where(v55, -1.0, 0.0))
    v242 = v240 * v241
    v243 = v238 / v62
    v244 = (v216 * v156) * 0.5
    v245 = where(v143, v244, 0.0)
    v246 = v245 * v144
    v247 = where(v151, -v246 * (v153 / v152), 0.0)
    v248 = where(0.0 < v145, 1.0, where(v146, -1.0, 0.0))
    v249 = where(v149, v247, 0.0) * v248
    v250 = v245 * v153
    v251 = v246 / v152
    v252 = where(v146, 0.0, v251) + -where(v146, v251, 0.0)
    v253 = -v250
    v254 = (v252 + v253) + v244
    v255 = where(v141 == v76, v254 / 2.0, v254)
    v256 = where(v76 < v141, 0.0, v255)
    v257 = where(v140 == v77, v256 / 2.0, v256)
    v258 = (v249 + v250) + where(v140 < v77, 0.0, v257)
    v259 = v258 * v122
    v260 = v259 / v134
    v261 = where(v55, 0.0, v243) + where(v125, 0.0, v260)
    v262 = where(v55, v243, 0.0) + where(v125, v260, 0.0)
    v263 = v261 + -v262
    v264 = v216 * v193
    v265 = v216 * v155
    v266 = (-v264 + v265) + v263
    v267 = where(v65 == v56, v266 / 2.0, v266)
    v268 = where(v56 < v65, 0.0, v267)
    v269 = where(v40 == v57, v268 / 2.0, v268)
    v270 = (-v242 + -v263) + where(v40 < v57, 0.0, v269)
    v271 = (-v252 + v253) + v244
    v272 = where(v137 == v76, v271 / 2.0, v271)
    v273 = where(v76 < v137, 0.0, v272)
    v274 = where(v136 == v77, v273 / 2.0, v273)
    v275 = (-v249 + v250) + where(v136 < v77, 0.0, v274)
    v276 = v275 * v122
    v277 = (-v259 * (v139 / v134)) + (-v276 * (v135 / v134))
    v278 = where(v131, where(v133, v277, 0.0), 0.0)
    v279 = where(0.0 < v124, 1.0, where(v125, -1.0, 0.0))
    v280 = v278 * v279
    v281 = v270 + v280
    v282 = v232 / v62
    v283 = (v216 * v120) * 0.5
    v284 = where(v107, v283, 0.0)
    v285 = v284 * v108
    v286 = where(v115, -v285 * (v117 / v116), 0.0)
    v287 = where(0.0 < v109, 1.0, where(v110, -1.0, 0.0))
    v288 = where(v113, v286, 0.0) * v287
    v289 = v284 * v117
    v290 = v285 / v116
    v291 = where(v110, 0.0, v290) + -where(v110, v290, 0.0)
    v292 = -v289
    v293 = (-v291 + v292) + v283
    v294 = where(v97 == v76, v293 / 2.0, v293)
    v295 = where(v76 < v97, 0.0, v294)
    v296 = where(v96 == v77, v295 / 2.0, v295)
    v297 = (-v288 + v289) + where(v96 < v77, 0.0, v296)
    v298 = v297 * v85
    v299 = v298 / v94
    v300 = where(v55, 0.0, v282) + where(v89, 0.0, v299)
    v301 = where(v55, v282, 0.0) + where(v89, v299, 0.0)
    v302 = v300 + -v301
    v303 = v216 * v119
    v304 = (v264 + -v303) + v302
    v305 = where(v58 == v56, v304 / 2.0, v304)
    v306 = where(v56 < v58, 0.0, v305)
    v307 = where(v39 == v57, v306 / 2.0, v306)
    v308 = (v242 + -v302) + where(v39 < v57, 0.0, v307)
    v309 = (v291 + v292) + v283
    v310 = where(v105 == v76, v309 / 2.0, v309)
    v311 = where(v76 < v105, 0.0, v310)
    v312 = where(v104 == v77, v311 / 2.0, v311)
    v313 = (v288 + v289) + where(v104 < v77, 0.0, v312)
    v314 = v313 * v85
    v315 = (-v314 * (v103 / v94)) + (-v298 * (v95 / v94))
    v316 = where(v91, where(v93, v315, 0.0), 0.0)
    v317 = where(0.0 < v88, 1.0, where(v89, -1.0, 0.0))
    v318 = v316 * v317
    v319 = v308 + -v318
    v320 = v281 + v319
    v321 = (v216 * v186) * 0.5
    v322 = where(v173, v321, 0.0)
    v323 = v322 * v174
    v324 = where(v181, -v323 * (v183 / v182), 0.0)
    v325 = where(0.0 < v175, 1.0, where(v176, -1.0, 0.0))
    v326 = where(v179, v324, 0.0) * v325
    v327 = v322 * v183
    v328 = v323 / v182
    v329 = where(v176, 0.0, v328) + -where(v176, v328, 0.0)
    v330 = -v327
    v331 = (v329 + v330) + v321
    v332 = where(v171 == v76, v331 / 2.0, v331)
    v333 = where(v76 < v171, 0.0, v332)
    v334 = where(v170 == v77, v333 / 2.0, v333)
    v335 = (v326 + v327) + where(v170 < v77, 0.0, v334)
    v336 = v335 * v157
    v337 = (-v329 + v330) + v321
    v338 = where(v167 == v76, v337 / 2.0, v337)
    v339 = where(v76 < v167, 0.0, v338)
    v340 = where(v166 == v77, v339 / 2.0, v339)
    v341 = (-v326 + v327) + where(v166 < v77, 0.0, v340)
    v342 = v341 * v157
    v343 = (-v336 * (v169 / v164)) + (-v342 * (v165 / v164))
    v344 = where(v161, where(v163, v343, 0.0), 0.0)
    v345 = where(0.0 < v158, 1.0, where(v159, -1.0, 0.0))
    v346 = v344 * v345
    v347 = v336 / v164
    v348 = v276 / v134
    v349 = where(v159, 0.0, v347) + where(v125, 0.0, v348)
    v350 = where(v159, v347, 0.0) + where(v125, v348, 0.0)
    v351 = v349 + -v350
    v352 = v216 * v185
    v353 = (v352 + -v265) + v351
    v354 = where(v126 == v56, v353 / 2.0, v353)
    v355 = where(v56 < v126, 0.0, v354)
    v356 = where(v123 == v57, v355 / 2.0, v355)
    v357 = (v346 + -v351) + where(v123 < v57, 0.0, v356)
    v358 = v357 + -v280
    v359 = v342 / v164
    v360 = v314 / v94
    v361 = where(v159, 0.0, v359) + where(v89, 0.0, v360)
    v362 = where(v159, v359, 0.0) + where(v89, v360, 0.0)
    v363 = v361 + -v362
    v364 = (-v352 + v303) + v363
    v365 = where(v99 == v56, v364 / 2.0, v364)
    v366 = where(v56 < v99, 0.0, v365)
    v367 = where(v87 == v57, v366 / 2.0, v366)
    v368 = (-v346 + -v363) + where(v87 < v57, 0.0, v367)
    v369 = v368 + v318
    v370 = v358 + v369
    v371 = v320 + v370
    v372 = where(v15, v371, 0.0)
    v373 = (d.dy + where(v15, 0.0, v371)) + (v372 * v29)
    v374 = (v335 * v169) + (v341 * v165)
    v375 = (v258 * v139) + (v275 * v135)
    v376 = ((v335 + v374) + v275) + -v375
    v377 = (v313 * v103) + (v297 * v95)
    v378 = ((v341 + -v374) + v313) + v377
    v379 = v376 + v378
    v380 = (v231 * v63) + (v237 * v69)
    v381 = ((v237 + -v380) + v258) + v375
    v382 = ((v231 + v380) + v297) + -v377
    v383 = v381 + v382
    v384 = v379 + v383
    v385 = where(v15, v384, 0.0)
    v386 = -v385
    v387 = v373 + (v386 * v27)
    v388 = (d.dx + where(v15, 0.0, v384)) + (v372 * v27)
    v389 = v388 + (v385 * v29)
    v390 = ((v11 * v12) + (v387 * target.sin)) + (v389 * target.cos)
    v391 = (pred.w * v3) + (pred.h * v2)
    v392 = (target.w * v6) + (target.h * v5)
    v393 = abs(v16) + ((v391 + v392) * 0.5)
    v394 = maximum(v391, v392)
    v395 = where(v394 == v393, d.ch / 2.0, d.ch)
    v396 = where(v393 < v394, 0.0, v395)
    v397 = where(0.0 < v16, 1.0, where(v16 < 0.0, -1.0, 0.0))
    v398 = -v389
    v399 = ((v396 * v397) + (v387 * target.cos)) + (v398 * target.sin)
    v400 = where(v80 < v76, 0.0, v228) + where(v78 < v76, 0.0, v234)
    v401 = (v400 + where(v171 < v76, 0.0, v332)) + where(v167 < v76, 0.0, v338)
    v402 = (v401 + where(v141 < v76, 0.0, v255)) + where(v137 < v76, 0.0, v272)
    v403 = (v402 + where(v105 < v76, 0.0, v310)) + where(v97 < v76, 0.0, v294)
    v404 = where(v77 < v64, 0.0, v230) + where(v77 < v70, 0.0, v236)
    v405 = (v404 + where(v77 < v170, 0.0, v334)) + where(v77 < v166, 0.0, v340)
    v406 = (v405 + where(v77 < v140, 0.0, v257)) + where(v77 < v136, 0.0, v274)
    v407 = (v406 + where(v77 < v104, 0.0, v312)) + where(v77 < v96, 0.0, v296)
    v408 = (v403 + -v407) * 0.5
    v409 = -v320 + v370
    v410 = v379 + -v383
    v411 = ((v409 * v34) * -0.5) + ((v410 * v29) * 0.5)
    v412 = (d.w + where(v15, v408, 0.0)) + where(v15, 0.0, v411)
    v413 = where(v198 < v197, 0.0, v215)
    v414 = where(v13 == v14, v413 / 2.0, v413)
    v415 = v212 + where(v14 < v13, 0.0, v414)
    v416 = v396 * 0.5
    v417 = where(v394 < v393, 0.0, v395)
    v418 = where(v391 == v392, v417 / 2.0, v417)
    v419 = v416 + where(v391 < v392, 0.0, v418)
    v420 = (v412 + (v415 * pred.h)) + (v419 * v3)
    v421 = v11 * 0.5
    v422 = where(v9 < v8, 0.0, v10)
    v423 = where(v4 == v7, v422 / 2.0, v422)
    v424 = v421 + where(v4 < v7, 0.0, v423)
    v425 = where(v65 < v56, 0.0, v267) + where(v126 < v56, 0.0, v354)
    v426 = (v425 + where(v99 < v56, 0.0, v365)) + where(v58 < v56, 0.0, v305)
    v427 = where(v57 < v40, 0.0, v269) + where(v57 < v123, 0.0, v356)
    v428 = (v427 + where(v57 < v87, 0.0, v367)) + where(v57 < v39, 0.0, v307)
    v429 = (v426 + -v428) * 0.5
    v430 = ((v358 + v281) + -v319) + -v369
    v431 = ((v381 + v376) + -v378) + -v382
    v432 = ((v430 * v29) + (v431 * v34)) * 0.5
    v433 = (d.h + where(v15, v429, 0.0)) + where(v15, 0.0, v432)
    v434 = (v433 + (v415 * pred.w)) + (v419 * v2)
    v435 = (v409 * v33) + (v431 * v37)
    v436 = (d.sin + where(v15, 0.0, v435)) + -where(v15, v435, 0.0)
    v437 = (v436 + (v372 * v17)) + (v386 * v28)
    v438 = (d.cos + (v430 * v37)) + (v410 * v48)
    v439 = (v438 + (v372 * v28)) + (v385 * v17)
    v440 = (((v437 * v24) + (-v439 * v26)) * v25) + (((v437 * v26) + (v439 * v24)) * -v21)
    v441 = v440 * 0.017453292519943295
    v442 = where(0.0 < pred.cos, 1.0, where(pred.cos < 0.0, -1.0, 0.0))
    v443 = ((v419 * pred.h) + (v424 * pred.w)) * v442
    v444 = where(0.0 < pred.sin, 1.0, where(pred.sin < 0.0, -1.0, 0.0))
    v445 = ((v419 * pred.w) + (v424 * pred.h)) * v444
    v446 = (d.W + where(v15, 0.0, v408)) + where(v15, v411, 0.0)
    v447 = v212 + where(v15, 0.0, v414)
    v448 = v416 + where(v392 < v391, 0.0, v418)
    v449 = (v446 + (v447 * target.h)) + (v448 * v6)
    v450 = v421 + where(v7 < v4, 0.0, v423)
    v451 = (d.H + where(v15, 0.0, v429)) + where(v15, v432, 0.0)
    v452 = (v451 + (v447 * target.w)) + (v448 * v5)
    v453 = (v448 * target.h) + (v450 * target.w)
    v454 = where(0.0 < target.cos, 1.0, where(target.cos < 0.0, -1.0, 0.0))
    v455 = ((v453 * v454) + (v387 * v16)) + (v389 * v1)
    v456 = (v448 * target.w) + (v450 * target.h)
    v457 = where(0.0 < target.sin, 1.0, where(target.sin < 0.0, -1.0, 0.0))
    v458 = ((v456 * v457) + (v387 * v1)) + (v398 * v16)
    return (
        RotatedBox(
            cx=v390,
            cy=v399,
            w=(v420 + (v424 * v2)) + d.dw,
            h=(v434 + (v424 * v3)) + d.dh,
            degrees=v441,
            cos=v443,
            sin=v445,
        ),
        RotatedBox(
            cx=-v390,
            cy=-v399,
            w=(v449 + (v450 * v5)) + -d.dw,
            h=(v452 + (v450 * v6)) + -d.dh,
            degrees=-v441,
            cos=v455,
            sin=v458,
        ),
    )


def measure_cuboid(pred: Cuboid, target: Cuboid, d: Pair) -> tuple[Cuboid, Cuboid]:
    """Backpropagates `d` from the measurements of a pair to its two cuboid boxes."""
    v1 = pred.footprint.cx - target.footprint.cx
    v2 = abs(pred.footprint.cos)
    v3 = abs(pred.footprint.sin)
    v4 = (pred.footprint.w * v2) + (pred.footprint.h * v3)
    v5 = abs(target.footprint.cos)
    v6 = abs(target.footprint.sin)
    v7 = (target.footprint.w * v5) + (target.footprint.h * v6)
    v8 = abs(v1) + ((v4 + v7) * 0.5)
    v9 = maximum(v4, v7)
    v10 = where(v9 == v8, d.cw / 2.0, d.cw)
    v11 = where(v8 < v9, 0.0, v10)
    v12 = where(0.0 < v1, 1.0, where(v1 < 0.0, -1.0, 0.0))
    v13 = pred.footprint.w * pred.footprint.h
    v14 = target.footprint.w * target.footprint.h
    v15 = v13 < v14
    v16 = pred.footprint.cy - target.footprint.cy
    v17 = (v1 * target.footprint.cos) - (v16 * target.footprint.sin)
    v18 = pred.footprint.degrees - target.footprint.degrees
    v19 = nearest_integer(v18 * 0.011111111111111112)
    v20 = (v18 - (v19 * 90.0)) * 0.017453292519943295
    v21 = sin(v20)
    v22 = v19 - (nearest_integer(v19 * 0.25) * 4.0)
    v23 = abs(v22)
    v24 = 1.0 - v23
    v25 = cos(v20)
    v26 = v22 * (2.0 - v23)
    v27 = (v21 * v24) + (v25 * v26)
    v28 = (v1 * target.footprint.sin) + (v16 * target.footprint.cos)
    v29 = (v25 * v24) - (v21 * v26)
    v30 = (v17 * v27) + (v28 * v29)
    v31 = where(v15, v30, v28)
    v32 = where(v15, target.footprint.w, pred.footprint.w)
    v33 = v32 * -0.5
    v34 = where(v15, -v27, v27)
    v35 = v33 * v34
    v36 = v31 - v35
    v37 = where(v15, target.footprint.h, pred.footprint.h)
    v38 = v37 * 0.5
    v39 = v38 * v29
    v40 = v36 - v39
    v41 = v36 + v39
    v42 = v40 - v41
    v43 = abs(v42)
    v44 = 1e-140 < v43
    v45 = where(v44, v43, 0.0)
    v46 = 0.0 < v45
    v47 = (v17 * v29) - (v28 * v27)
    v48 = where(v15, v47, v17)
    v49 = v32 * 0.5
    v50 = v49 * v29
    v51 = v48 - v50
    v52 = v38 * v34
    v53 = v51 - v52
    v54 = v51 + v52
    v55 = v53 - v54
    v56 = v42 < 0.0
    v57 = where(v15, pred.footprint.h, target.footprint.h)
    v58 = v57 * 0.5
    v59 = -v58
    v60 = maximum(v40, v59)
    v61 = minimum(v60, v58)
    v62 = v61 - v40
    v63 = -v62
    v64 = where(v46, v45, INF)
    v65 = where(v56, v63, v62) / v64
    v66 = v53 + (v55 * v65)
    v67 = maximum(v41, v59)
    v68 = minimum(v67, v58)
    v69 = v68 - v41
    v70 = -v69
    v71 = where(v56, v70, v69) / v64
    v72 = v54 + (v55 * v71)
    v73 = v66 - v72
    v74 = abs(v73)
    v75 = 1e-140 < v74
    v76 = where(v75, v74, 0.0)
    v77 = 0.0 < v76
    v78 = where(v15, pred.footprint.w, target.footprint.w)
    v79 = v78 * 0.5
    v80 = -v79
    v81 = maximum(v72, v80)
    v82 = minimum(v81, v79)
    v83 = maximum(v66, v80)
    v84 = minimum(v83, v79)
    v85 = v82 != v84
    v86 = v48 + v50
    v87 = v86 - v52
    v88 = v87 - v53
    v89 = v31 + v35
    v90 = v89 - v39
    v91 = v90 - v40
    v92 = v91 < 0.0
    v93 = abs(v91)
    v94 = 1e-140 < v93
    v95 = where(v94, v93, 0.0)
    v96 = 0.0 < v95
    v97 = where(v96, v95, INF)
    v98 = where(v92, v63, v62) / v97
    v99 = v53 + (v88 * v98)
    v100 = maximum(v99, v80)
    v101 = minimum(v100, v79)
    v102 = maximum(v90, v59)
    v103 = minimum(v102, v58)
    v104 = v103 - v90
    v105 = -v104
    v106 = where(v92, v105, v104) / v97
    v107 = v87 + (v88 * v106)
    v108 = maximum(v107, v80)
    v109 = minimum(v108, v79)
    v110 = v101 != v109
    v111 = (v99 - v101) + (v107 - v109)
    v112 = v107 - v99
    v113 = v112 < 0.0
    v114 = v109 - v101
    v115 = abs(v112)
    v116 = 1e-140 < v115
    v117 = where(v116, v115, 0.0)
    v118 = 0.0 < v117
    v119 = where(v118, v117, INF)
    v120 = where(v113, -v114, v114) / v119
    v121 = (v101 + v109) + where(v110, v111 * v120, 0.0)
    v122 = v121 * 0.5
    v123 = v103 - v61
    v124 = v86 + v52
    v125 = v54 - v124
    v126 = v89 + v39
    v127 = v41 - v126
    v128 = v127 < 0.0
    v129 = maximum(v126, v59)
    v130 = minimum(v129, v58)
    v131 = v130 - v126
    v132 = -v131
    v133 = abs(v127)
    v134 = 1e-140 < v133
    v135 = where(v134, v133, 0.0)
    v136 = 0.0 < v135
    v137 = where(v136, v135, INF)
    v138 = where(v128, v132, v131) / v137
    v139 = v124 + (v125 * v138)
    v140 = maximum(v139, v80)
    v141 = minimum(v140, v79)
    v142 = where(v128, v70, v69) / v137
    v143 = v54 + (v125 * v142)
    v144 = maximum(v143, v80)
    v145 = minimum(v144, v79)
    v146 = v141 != v145
    v147 = (v139 - v141) + (v143 - v145)
    v148 = v143 - v139
    v149 = v148 < 0.0
    v150 = v145 - v141
    v151 = abs(v148)
    v152 = 1e-140 < v151
    v153 = where(v152, v151, 0.0)
    v154 = 0.0 < v153
    v155 = where(v154, v153, INF)
    v156 = where(v149, -v150, v150) / v155
    v157 = (v141 + v145) + where(v146, v147 * v156, 0.0)
    v158 = v157 * 0.5
    v159 = v68 - v130
    v160 = v124 - v87
    v161 = v126 - v90
    v162 = v161 < 0.0
    v163 = abs(v161)
    v164 = 1e-140 < v163
    v165 = where(v164, v163, 0.0)
    v166 = 0.0 < v165
    v167 = where(v166, v165, INF)
    v168 = where(v162, v105, v104) / v167
    v169 = v87 + (v160 * v168)
    v170 = maximum(v169, v80)
    v171 = minimum(v170, v79)
    v172 = where(v162, v132, v131) / v167
    v173 = v124 + (v160 * v172)
    v174 = maximum(v173, v80)
    v175 = minimum(v174, v79)
    v176 = v171 != v175
    v177 = (v169 - v171) + (v173 - v175)
    v178 = v173 - v169
    v179 = v178 < 0.0
    v180 = v175 - v171
    v181 = abs(v178)
    v182 = 1e-140 < v181
    v183 = where(v182, v181, 0.0)
    v184 = 0.0 < v183
    v185 = where(v184, v183, INF)
    v186 = where(v179, -v180, v180) / v185
    v187 = (v171 + v175) + where(v176, v177 * v186, 0.0)
    v188 = v187 * 0.5
    v189 = v130 - v103
    v190 = (v72 - v82) + (v66 - v84)
    v191 = v73 < 0.0
    v192 = v84 - v82
    v193 = where(v77, v76, INF)
    v194 = where(v191, -v192, v192) / v193
    v195 = (v82 + v84) + where(v85, v190 * v194, 0.0)
    v196 = v195 * 0.5
    v197 = v61 - v68
    v198 = ((v122 * v123) + (v158 * v159)) + ((v188 * v189) + (v196 * v197))
    v199 = v198 < 0.0
    v200 = minimum(v13, v14)
    v201 = where(v199, 0.0, v198)
    v202 = abs(v29)
    v203 = target.footprint.w + (pred.footprint.w * v202)
    v204 = abs(v27)
    v205 = (abs(v17) * 2.0) < (v203 + (pred.footprint.h * v204))
    v206 = target.footprint.h + (pred.footprint.w * v204)
    v207 = (abs(v28) * 2.0) < (v206 + (pred.footprint.h * v202))
    v208 = pred.footprint.w + (target.footprint.w * v202)
    v209 = (abs(v47) * 2.0) < (v208 + (target.footprint.h * v204))
    v210 = pred.footprint.h + (target.footprint.w * v204)
    v211 = (abs(v30) * 2.0) < (v210 + (target.footprint.h * v202))
    v212 = (v205 & v207) & (v209 & v211)
    v213 = (v13 * pred.z.size) + (v14 * target.z.size)
    v214 = where(v212, minimum(v201, v200), 0.0)
    v215 = minimum(pred.z.size, target.z.size)
    v216 = pred.z.high.rounded - target.z.low.rounded
    v217 = target.z.low.error - pred.z.high.error
    v218 = v216 - v217
    v219 = target.z.high.rounded - pred.z.low.rounded
    v220 = pred.z.low.error - target.z.high.error
    v221 = v219 - v220
    v222 = minimum(v218, v221)
    v223 = minimum(v215, v222)
    v224 = v223 < 0.0
    v225 = where(v224, 0.0, v223)
    v226 = v214 * v225
    v227 = v213 - v226
    v228 = 0.0 < v227
    v229 = where(v228, v227, INF)
    v230 = where(v228, -d.iou * ((v226 / v229) / v229), 0.0)
    v231 = (d.intersection + (d.iou / v229)) + -v230
    v232 = where(v212, v231 * v225, 0.0)
    v233 = where(v201 == v200, v232 / 2.0, v232)
    v234 = where(v199, 0.0, where(v200 < v201, 0.0, v233))
    v235 = (v234 * v197) * 0.5
    v236 = where(v85, v235, 0.0)
    v237 = v236 * v190
    v238 = where(v77, -v237 * (v194 / v193), 0.0)
    v239 = where(0.0 < v73, 1.0, where(v191, -1.0, 0.0))
    v240 = where(v75, v238, 0.0) * v239
    v241 = v236 * v194
    v242 = v237 / v193
    v243 = where(v191, 0.0, v242) + -where(v191, v242, 0.0)
    v244 = -v241
    v245 = (v243 + v244) + v235
    v246 = where(v83 == v79, v245 / 2.0, v245)
    v247 = where(v79 < v83, 0.0, v246)
    v248 = where(v66 == v80, v247 / 2.0, v247)
    v249 = (v240 + v241) + where(v66 < v80, 0.0, v248)
    v250 = v249 * v55
    v251 = (-v243 + v244) + v235
    v252 = where(v81 == v79, v251 / 2.0, v251)
    v253 = where(v79 < v81, 0.0, v252)
    v254 = where(v72 == v80, v253 / 2.0, v253)
    v255 = (-v240 + v241) + where(v72 < v80, 0.0, v254)
    v256 = v255 * v55
    v257 = (-v250 * (v65 / v64)) + (-v256 * (v71 / v64))
    v258 = where(v44, where(v46, v257, 0.0), 0.0)
    v259 = where(0.0 < v42, 1.0, where(v56, -1.0, 0.0))
    v260 = v258 * v259
    v261 = v256 / v64
    v262 = (v234 * v159) * 0.5
    v263 = where(v146, v262, 0.0)
    v264 = v263 * v147
    v265 = where(v154, -v264 * (v156 / v155), 0.0)
    v266 = where(0.0 < v148, 1.0, where(v149, -1.0, 0.0))
    v267 = where(v152, v265, 0.0) * v266
    v268 = v263 * v156
    v269 = v264 / v155
    v270 = where(v149, 0.0, v269) + -where(v149, v269, 0.0)
    v271 = -v268
    v272 = (v270 + v271) + v262
    v273 = where(v144 == v79, v272 / 2.0, v272)
    v274 = where(v79 < v144, 0.0, v273)
    v275 = where(v143 == v80, v274 / 2.0, v274)
    v276 = (v267 + v268) + where(v143 < v80, 0.0, v275)
    v277 = v276 * v125
    v278 = v277 / v137
    v279 = where(v56, 0.0, v261) + where(v128, 0.0, v278)
    v280 = where(v56, v261, 0.0) + where(v128, v278, 0.0)
    v281 = v279 + -v280
    v282 = v234 * v196
    v283 = v234 * v158
    v284 = (-v282 + v283) + v281
    v285 = where(v67 == v58, v284 / 2.0, v284)
    v286 = where(v58 < v67, 0.0, v285)
    v287 = where(v41 == v59, v286 / 2.0, v286)
    v288 = (-v260 + -v281) + where(v41 < v59, 0.0, v287)
    v289 = (-v270 + v271) + v262
    v290 = where(v140 == v79, v289 / 2.0, v289)
    v291 = where(v79 < v140, 0.0, v290)
    v292 = where(v139 == v80, v291 / 2.0, v291)
    v293 = (-v267 + v268) + where(v139 < v80, 0.0, v292)
    v294 = v293 * v125
    v295 = (-v277 * (v142 / v137)) + (-v294 * (v138 / v137))
    v296 = where(v134, where(v136, v295, 0.0), 0.0)
    v297 = where(0.0 < v127, 1.0, where(v128, -1.0, 0.0))
    v298 = v296 * v297
    v299 = v288 + v298
    v300 = v250 / v64
    v301 = (v234 * v123) * 0.5
    v302 = where(v110, v301, 0.0)
    v303 = v302 * v111
    v304 = where(v118, -v303 * (v120 / v119), 0.0)
    v305 = where(0.0 < v112, 1.0, where(v113, -1.0, 0.0))
    v306 = where(v116, v304, 0.0) * v305
    v307 = v302 * v120
    v308 = v303 / v119
    v309 = where(v113, 0.0, v308) + -where(v113, v308, 0.0)
    v310 = -v307
    v311 = (-v309 + v310) + v301
    v312 = where(v100 == v79, v311 / 2.0, v311)
    v313 = where(v79 < v100, 0.0, v312)
    v314 = where(v99 == v80, v313 / 2.0, v313)
    v315 = (-v306 + v307) + where(v99 < v80, 0.0, v314)
    v316 = v315 * v88
    v317 = v316 / v97
    v318 = where(v56, 0.0, v300) + where(v92, 0.0, v317)
    v319 = where(v56, v300, 0.0) + where(v92, v317, 0.0)
    v320 = v318 + -v319
    v321 = v234 * v122
    v322 = (v282 + -v321) + v320
    v323 = where(v60 == v58, v322 / 2.0, v322)
    v324 = where(v58 < v60, 0.0, v323)
    v325 = where(v40 == v59, v324 / 2.0, v324)
    v326 = (v260 + -v320) + where(v40 < v59, 0.0, v325)
    v327 = (v309 + v310) + v301
    v328 = where(v108 == v79, v327 / 2.0, v327)
    v329 = where(v79 < v108, 0.0, v328)
    v330 = where(v107 == v80, v329 / 2.0, v329)
    v331 = (v306 + v307) + where(v107 < v80, 0.0, v330)
    v332 = v331 * v88
    v333 = (-v332 * (v106 / v97)) + (-v316 * (v98 / v97))
    v334 = where(v94, where(v96, v333, 0.0), 0.0)
    v335 = where(0.0 < v91, 1.0, where(v92, -1.0, 0.0))
    v336 = v334 * v335
    v337 = v326 + -v336
    v338 = v299 + v337
    v339 = (v234 * v189) * 0.5
    v340 = where(v176, v339, 0.0)
    v341 = v340 * v177
    v342 = where(v184, -v341 * (v186 / v185), 0.0)
    v343 = where(0.0 < v178, 1.0, where(v179, -1.0, 0.0))
    v344 = where(v182, v342, 0.0) * v343
    v345 = v340 * v186
    v346 = v341 / v185
    v347 = where(v179, 0.0, v346) + -where(v179, v346, 0.0)
    v348 = -v345
    v349 = (v347 + v348) + v339
    v350 = where(v174 == v79, v349 / 2.0, v349)
    v351 = where(v79 < v174, 0.0, v350)
    v352 = where(v173 == v80, v351 / 2.0, v351)
    v353 = (v344 + v345) + where(v173 < v80, 0.0, v352)
    v354 = v353 * v160
    v355 = (-v347 + v348) + v339
    v356 = where(v170 == v79, v355 / 2.0, v355)
    v357 = where(v79 < v170, 0.0, v356)
    v358 = where(v169 == v80, v357 / 2.0, v357)
    v359 = (-v344 + v345) + where(v169 < v80, 0.0, v358)
    v360 = v359 * v160
    v361 = (-v354 * (v172 / v167)) + (-v360 * (v168 / v167))
    v362 = where(v164, where(v166, v361, 0.0), 0.0)
    v363 = where(0.0 < v161, 1.0, where(v162, -1.0, 0.0))
    v364 = v362 * v363
    v365 = v354 / v167
    v366 = v294 / v137
    v367 = where(v162, 0.0, v365) + where(v128, 0.0, v366)
    v368 = where(v162, v365, 0.0) + where(v128, v366, 0.0)
    v369 = v367 + -v368
    v370 = v234 * v188
    v371 = (v370 + -v283) + v369
    v372 = where(v129 == v58, v371 / 2.0, v371)
    v373 = where(v58 < v129, 0.0, v372)
    v374 = where(v126 == v59, v373 / 2.0, v373)
    v375 = (v364 + -v369) + where(v126 < v59, 0.0, v374)
    v376 = v375 + -v298
    v377 = v360 / v167
    v378 = v332 / v97
    v379 = where(v162, 0.0, v377) + where(v92, 0.0, v378)
    v380 = where(v162, v377, 0.0) + where(v92, v378, 0.0)
    v381 = v379 + -v380
    v382 = (-v370 + v321) + v381
    v383 = where(v102 == v58, v382 / 2.0, v382)
    v384 = where(v58 < v102, 0.0, v383)
    v385 = where(v90 == v59, v384 / 2.0, v384)
    v386 = (-v364 + -v381) + where(v90 < v59, 0.0, v385)
    v387 = v386 + v336
    v388 = v376 + v387
    v389 = v338 + v388
    v390 = where(v15, v389, 0.0)
    v391 = (d.dy + where(v15, 0.0, v389)) + (v390 * v29)
    v392 = (v353 * v172) + (v359 * v168)
    v393 = (v276 * v142) + (v293 * v138)
    v394 = ((v353 + v392) + v293) + -v393
    v395 = (v331 * v106) + (v315 * v98)
    v396 = ((v359 + -v392) + v331) + v395
    v397 = v394 + v396
    v398 = (v249 * v65) + (v255 * v71)
    v399 = ((v255 + -v398) + v276) + v393
    v400 = ((v249 + v398) + v315) + -v395
    v401 = v399 + v400
    v402 = v397 + v401
    v403 = where(v15, v402, 0.0)
    v404 = -v403
    v405 = v391 + (v404 * v27)
    v406 = (v11 * v12) + (v405 * target.footprint.sin)
    v407 = (d.dx + where(v15, 0.0, v402)) + (v390 * v27)
    v408 = v407 + (v403 * v29)
    v409 = v406 + (v408 * target.footprint.cos)
    v410 = (pred.footprint.w * v3) + (pred.footprint.h * v2)
    v411 = (target.footprint.w * v6) + (target.footprint.h * v5)
    v412 = abs(v16) + ((v410 + v411) * 0.5)
    v413 = maximum(v410, v411)
    v414 = where(v413 == v412, d.ch / 2.0, d.ch)
    v415 = where(v412 < v413, 0.0, v414)
    v416 = where(0.0 < v16, 1.0, where(v16 < 0.0, -1.0, 0.0))
    v417 = (v415 * v416) + (v405 * target.footprint.cos)
    v418 = -v408
    v419 = v417 + (v418 * target.footprint.sin)
    v420 = where(v83 < v79, 0.0, v246) + where(v81 < v79, 0.0, v252)
    v421 = (v420 + where(v174 < v79, 0.0, v350)) + where(v170 < v79, 0.0, v356)
    v422 = (v421 + where(v144 < v79, 0.0, v273)) + where(v140 < v79, 0.0, v290)
    v423 = (v422 + where(v108 < v79, 0.0, v328)) + where(v100 < v79, 0.0, v312)
    v424 = where(v80 < v66, 0.0, v248) + where(v80 < v72, 0.0, v254)
    v425 = (v424 + where(v80 < v173, 0.0, v352)) + where(v80 < v169, 0.0, v358)
    v426 = (v425 + where(v80 < v143, 0.0, v275)) + where(v80 < v139, 0.0, v292)
    v427 = (v426 + where(v80 < v107, 0.0, v330)) + where(v80 < v99, 0.0, v314)
    v428 = (v423 + -v427) * 0.5
    v429 = -v338 + v388
    v430 = v397 + -v401
    v431 = ((v429 * v34) * -0.5) + ((v430 * v29) * 0.5)
    v432 = (d.w + where(v15, v428, 0.0)) + where(v15, 0.0, v431)
    v433 = where(v201 < v200, 0.0, v233)
    v434 = where(v13 == v14, v433 / 2.0, v433)
    v435 = (v230 * pred.z.size) + where(v14 < v13, 0.0, v434)
    v436 = v415 * 0.5
    v437 = where(v413 < v412, 0.0, v414)
    v438 = where(v410 == v411, v437 / 2.0, v437)
    v439 = v436 + where(v410 < v411, 0.0, v438)
    v440 = (v432 + (v435 * pred.footprint.h)) + (v439 * v3)
    v441 = v11 * 0.5
    v442 = where(v9 < v8, 0.0, v10)
    v443 = where(v4 == v7, v442 / 2.0, v442)
    v444 = v441 + where(v4 < v7, 0.0, v443)
    v445 = where(v67 < v58, 0.0, v285) + where(v129 < v58, 0.0, v372)
    v446 = (v445 + where(v102 < v58, 0.0, v383)) + where(v60 < v58, 0.0, v323)
    v447 = where(v59 < v41, 0.0, v287) + where(v59 < v126, 0.0, v374)
    v448 = (v447 + where(v59 < v90, 0.0, v385)) + where(v59 < v40, 0.0, v325)
    v449 = (v446 + -v448) * 0.5
    v450 = ((v376 + v299) + -v337) + -v387
    v451 = ((v399 + v394) + -v396) + -v400
    v452 = ((v450 * v29) + (v451 * v34)) * 0.5
    v453 = (d.h + where(v15, v449, 0.0)) + where(v15, 0.0, v452)
    v454 = (v453 + (v435 * pred.footprint.w)) + (v439 * v2)
    v455 = (v429 * v33) + (v451 * v38)
    v456 = (d.sin + where(v15, 0.0, v455)) + -where(v15, v455, 0.0)
    v457 = (v456 + (v390 * v17)) + (v404 * v28)
    v458 = (d.cos + (v450 * v38)) + (v430 * v49)
    v459 = (v458 + (v390 * v28)) + (v403 * v17)
    v460 = (((v457 * v24) + (-v459 * v26)) * v25) + (((v457 * v26) + (v459 * v24)) * -v21)
    v461 = v460 * 0.017453292519943295
    v462 = (v439 * pred.footprint.h) + (v444 * pred.footprint.w)
    v463 = where(pred.footprint.cos < 0.0, -1.0, 0.0)
    v464 = where(0.0 < pred.footprint.cos, 1.0, v463)
    v465 = (v439 * pred.footprint.w) + (v444 * pred.footprint.h)
    v466 = where(pred.footprint.sin < 0.0, -1.0, 0.0)
    v467 = where(0.0 < pred.footprint.sin, 1.0, v466)
    v468 = where(v224, 0.0, v231 * v214)
    v469 = where(v215 == v222, v468 / 2.0, v468)
    v470 = where(v215 < v222, 0.0, v469)
    v471 = where(v218 == v221, v470 / 2.0, v470)
    v472 = where(v218 < v221, 0.0, v471)
    v473 = where(v221 < v218, 0.0, v471)
    v474 = pred.z.centre.rounded - target.z.centre.rounded
    v475 = target.z.centre.error - pred.z.centre.error
    v476 = v474 - v475
    v477 = abs(v476) + ((pred.z.size + target.z.size) * 0.5)
    v478 = maximum(pred.z.size, target.z.size)
    v479 = where(v478 == v477, d.cd / 2.0, d.cd)
    v480 = where(v477 < v478, 0.0, v479)
    v481 = where(0.0 < v476, 1.0, where(v476 < 0.0, -1.0, 0.0))
    v482 = d.dz + (v480 * v481)
    v483 = v480 * 0.5
    v484 = pred.z.size < target.z.size
    v485 = pred.z.size == target.z.size
    v486 = where(v478 < v477, 0.0, v479)
    v487 = where(v485, v486 / 2.0, v486)
    v488 = (d.depth + v483) + where(v484, 0.0, v487)
    v489 = target.z.size < pred.z.size
    v490 = where(v222 < v215, 0.0, v469)
    v491 = where(v485, v490 / 2.0, v490)
    v492 = (v488 + (v230 * v13)) + where(v489, 0.0, v491)
    v493 = (d.W + where(v15, 0.0, v428)) + where(v15, v431, 0.0)
    v494 = (v230 * target.z.size) + where(v15, 0.0, v434)
    v495 = v436 + where(v411 < v410, 0.0, v438)
    v496 = (v493 + (v494 * target.footprint.h)) + (v495 * v6)
    v497 = v441 + where(v7 < v4, 0.0, v443)
    v498 = (d.H + where(v15, 0.0, v449)) + where(v15, v452, 0.0)
    v499 = (v498 + (v494 * target.footprint.w)) + (v495 * v5)
    v500 = (v495 * target.footprint.h) + (v497 * target.footprint.w)
    v501 = where(target.footprint.cos < 0.0, -1.0, 0.0)
    v502 = where(0.0 < target.footprint.cos, 1.0, v501)
    v503 = ((v500 * v502) + (v405 * v16)) + (v408 * v1)
    v504 = (v495 * target.footprint.w) + (v497 * target.footprint.h)
    v505 = where(target.footprint.sin < 0.0, -1.0, 0.0)
    v506 = where(0.0 < target.footprint.sin, 1.0, v505)
    v507 = ((v504 * v506) + (v405 * v1)) + (v418 * v16)
    v508 = (d.target_depth + v483) + where(v489, 0.0, v487)
    v509 = (v508 + (v230 * v14)) + where(v484, 0.0, v491)
    return (
        Cuboid(
            footprint=RotatedBox(
                cx=v409,
                cy=v419,
                w=(v440 + (v444 * v2)) + d.dw,
                h=(v454 + (v444 * v3)) + d.dh,
                degrees=v461,
                cos=v462 * v464,
                sin=v465 * v467,
            ),
            z=Span(
                low=Position(rounded=-v472, error=0.0),
                high=Position(rounded=v473, error=0.0),
                centre=Position(rounded=v482, error=0.0),
                size=v492,
            ),
        ),
        Cuboid(
            footprint=RotatedBox(
                cx=-v409,
                cy=-v419,
                w=(v496 + (v497 * v5)) + -d.dw,
                h=(v499 + (v497 * v6)) + -d.dh,
                degrees=-v461,
                cos=v503,
                sin=v507,
            ),
            z=Span(
                low=Position(rounded=-v473, error=0.0),
                high=Position(rounded=v472, error=0.0),
                centre=Position(rounded=-v482, error=0.0),
                size=v509,
            ),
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
PENALTY: dict[str, Callable[..., Sequence[Sequence[Real]]]] = {
    "crossing_penalty_2d": penalty_crossing_penalty_2d,
    "ciou_crossing_penalty_2d": penalty_ciou_crossing_penalty_2d,
    "crossing_penalty_3d": penalty_crossing_penalty_3d,
}
"""The backward functions from `<key>` to the signed sides of both boxes."""
READ: dict[str, Callable[..., tuple[Sequence[Real]]]] = {
    "xyxy": read_xyxy,
    "xywh": read_xywh,
    "cxcywh": read_cxcywh,
    "xyxy_inclusive": read_xyxy_inclusive,
    "cxcywhr": read_cxcywhr,
    "cxcyczlwhr": read_cxcyczlwhr,
}
"""The backward functions from a box to its <key> coordinates."""
READ_COLLAPSED: dict[str, Callable[..., tuple[Sequence[Real]]]] = {
    "xyxy": read_collapsed_xyxy,
    "xywh": read_collapsed_xywh,
    "cxcywh": read_collapsed_cxcywh,
    "xyxy_inclusive": read_collapsed_xyxy_inclusive,
    "cxcywhr": read_collapsed_cxcywhr,
    "cxcyczlwhr": read_collapsed_cxcyczlwhr,
}
"""The backward functions from a collapsed box to its <key> coordinates."""
MEASURE: dict[str, Callable[..., Any]] = {
    "upright": measure_upright,
    "rotated": measure_rotated,
    "cuboid": measure_cuboid,
}
"""The backward functions from the measurements of a pair to its two <key> boxes."""
