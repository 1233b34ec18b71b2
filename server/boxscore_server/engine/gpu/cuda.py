"""Compiles kernels with NVRTC, and launches them through the CUDA driver."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from cuda.bindings import driver, nvrtc

from boxscore_server.engine.gpu.source import THREADS_PER_BLOCK, Arguments
from boxscore_server.engine.worker import DeviceError, NoDeviceError


def compile_for(source: str, architecture: str) -> bytes:
    """Compiles CUDA source for an architecture such as "sm_90". It needs no GPU and no driver.

    The result is machine code. If NVRTC does not know the architecture, it is PTX for the nearest
    older one, which the driver compiles as it loads it. Raises NoDeviceError if the architecture
    is too old, and DeviceError with the compiler's log if the source does not compile.
    """
    wanted, known = int(architecture.removeprefix("sm_")), _checked(nvrtc.nvrtcGetSupportedArchs())
    if wanted < min(known):
        raise NoDeviceError(
            f"the GPU architecture {architecture} is older than sm_{min(known)}, the oldest that "
            "this build of torch can compile for"
        )
    target, size_of, copy = architecture, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN
    if wanted not in known:
        target = f"compute_{max(number for number in known if number < wanted)}"
        size_of, copy = nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX
    # If multiplies and adds fused, a·b − b·a would not be 0, nor a box's score against itself 1.
    options = [f"--gpu-architecture={target}".encode(), b"--fmad=false"]
    program = _checked(nvrtc.nvrtcCreateProgram(source.encode(), b"boxscore.cu", 0, [], []))
    try:
        if nvrtc.nvrtcCompileProgram(program, len(options), options)[0]:
            log = bytearray(_checked(nvrtc.nvrtcGetProgramLogSize(program)))
            _checked(nvrtc.nvrtcGetProgramLog(program, log))
            cause = log.rstrip(b"\0\n").decode()
            raise DeviceError(
                f"NVRTC cannot compile for the GPU architecture {architecture}: {cause}"
            )
        code = bytearray(_checked(size_of(program)))
        _checked(copy(program, code))
        return bytes(code)
    finally:
        nvrtc.nvrtcDestroyProgram(program)


class CudaModule:
    """The kernels of one CUDA source, compiled for one GPU and loaded onto it."""

    def __init__(self, source: str, device: torch.device) -> None:
        self._device = device
        code = compile_for(source, "sm_{}{}".format(*torch.cuda.get_device_capability(device)))
        _checked(driver.cuInit(0))
        gpu = _checked(driver.cuDeviceGet(device.index))
        # torch uses the primary context too, so the kernels can read its tensors.
        self._context = _checked(driver.cuDevicePrimaryCtxRetain(gpu))
        with self._in_context():
            self._module = _checked(driver.cuModuleLoadData(code))
        self._kernels: dict[str, Any] = {}

    def launch(self, kernel: str, blocks: int, arguments: Arguments) -> None:
        """Queues the named kernel on torch's current stream, and does not wait for it."""
        stream = torch.cuda.current_stream(self._device).cuda_stream
        parameters = (ctypes.c_void_p * 1)(ctypes.addressof(arguments))
        with self._in_context():
            if kernel not in self._kernels:
                found = driver.cuModuleGetFunction(self._module, kernel.encode())
                self._kernels[kernel] = _checked(found)
            shape = blocks, 1, 1, THREADS_PER_BLOCK, 1, 1
            address = ctypes.addressof(parameters)
            _checked(driver.cuLaunchKernel(self._kernels[kernel], *shape, 0, stream, address, 0))

    @contextmanager
    def _in_context(self) -> Iterator[None]:
        """Makes this GPU's CUDA context the thread's current one, for the length of a `with`.

        A thread may have another GPU's context, or none at all, as autograd's threads do.
        """
        _checked(driver.cuCtxPushCurrent(self._context))
        try:
            yield
        finally:
            driver.cuCtxPopCurrent()


def _checked(reply: tuple[Any, ...]) -> Any:
    """Returns the value in a CUDA call's (status, value) reply, or raises DeviceError."""
    if reply[0]:
        raise DeviceError(reply[0].name)
    return reply[-1]
