"""The CPU worker: the formulas compiled by numba into vectorised loops."""
