"""Box geometry and the metrics' formulas, each written once for both the CPU and the GPU.

The functions here run on symbols in place of numbers, which records their arithmetic as a trace
(see `symbols`). The CPU and GPU workers compile those traces into kernels.
"""
