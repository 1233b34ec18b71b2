"""The GPU worker: the formulas on torch. It runs on torch's CPU device too."""
