"""The CPU worker, which compiles the formulas into SIMD loops with LLVM and numba.

A stage is a compiled loop that applies one formula to a block of boxes. A kernel is a compiled
outer loop, which copies blocks into the workspace, runs stages on them, and copies results out.
"""
