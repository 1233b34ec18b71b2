"""The GPU worker, which compiles the formulas into CUDA kernels and runs them on torch tensors."""
