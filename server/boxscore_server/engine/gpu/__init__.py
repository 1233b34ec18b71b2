"""The GPU worker: CUDA kernels from the formulas' traces, on torch's memory and streams."""
