"""Runs jobs on the CPU or the GPU. The service and `Client.local()` both use it."""
