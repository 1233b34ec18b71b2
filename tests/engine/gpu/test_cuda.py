"""What can be run of the path to a card without one: NVRTC itself, and the driver's bindings."""

import ctypes
import inspect
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from cuda.bindings import nvrtc

from boxscore.core.vocabulary import BOX_FORMATS, LOSSES, METRICS, supported
from boxscore_server.engine.cpu.worker import CpuWorker
from boxscore_server.engine.gpu import launches, startup
from boxscore_server.engine.gpu.cuda import CudaModule, compile_for
from boxscore_server.engine.gpu.host import HostModule
from boxscore_server.engine.gpu.source import Arguments, service_source, training_source
from boxscore_server.engine.gpu.worker import GpuWorker
from boxscore_server.engine.worker import DeviceError, NoDeviceError
from boxscore_server.geometry.steps import Scoring
from tests.compiled import cached
from tests.servers import ROOT, Server, eventually

STREAM = 0x7F00_0000_1230
LAUNCH_FAILED = 719


def every_source():
    for format in BOX_FORMATS:
        yield service_source(format), ("pairs", "pairs_with_gradients", "matrix", "best")
        for names, is_loss in ((METRICS, False), (LOSSES, True)):
            for name in supported(names, format):
                yield training_source(Scoring(format, name, True, is_loss)), ("scores", "gradients")


def machine_code(source, architecture):
    compiler = nvrtc.nvrtcVersion(), inspect.getsource(inspect.getmodule(compile_for))
    return cached(partial(compile_for, source, architecture), compiler, source, architecture)


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ["sm_75", "sm_86", "sm_90", "sm_120"])
def test_every_kernel_compiles(architecture):
    sources, kernels = zip(*every_source(), strict=True)
    same_layout = f"static_assert(sizeof(Arguments) == {ctypes.sizeof(Arguments)});"
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        codes = pool.map(lambda source: machine_code(source + same_layout, architecture), sources)
        for code, names in zip(codes, kernels, strict=True):
            # An NVRTC that is older than the architecture gives PTX.
            marker = ".text.{}\0" if code.startswith(b"\x7fELF") else ".entry {}("
            assert all(marker.format(name).encode() in code for name in names)


@pytest.mark.parametrize(("architecture", "nearest"), [("sm_103", 100), ("sm_130", 120)])
def test_a_card_that_nvrtc_does_not_know_gets_ptx(monkeypatch, architecture, nearest):
    status, known = nvrtc.nvrtcGetSupportedArchs()
    known = [number for number in known if number in (75, 80, 86, 89, 90, 100, 120)]
    monkeypatch.setattr(nvrtc, "nvrtcGetSupportedArchs", lambda: (status, known))
    code = compile_for(training_source(Scoring("xyxy", "iou")), architecture)
    assert f".target sm_{min(nearest, max(known))}\n".encode() in code
    assert b".entry scores(" in code
    assert code.endswith(b"\0")


def test_a_card_that_is_too_old_is_named():
    with pytest.raises(NoDeviceError, match="the GPU architecture sm_35"):
        compile_for(service_source("xyxy"), "sm_35")


@pytest.fixture(scope="module")
def driver(tmp_path_factory, program):
    folder = tmp_path_factory.mktemp("driver")
    build = [program("cc"), "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]
    build += ["-o", folder / "libcuda.so.1"]
    subprocess.run([*build, Path(__file__).with_name("driver.c")], check=True)
    return {"LD_LIBRARY_PATH": str(folder)}


def check_through_the_driver(capability):
    """The worker's own check, where each launch goes through cuda.bindings and back to the host."""
    library, format = ctypes.CDLL("libcuda.so.1"), "xyxy"
    host, status = HostModule(service_source(format)), [0]

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, *[ctypes.c_uint] * 2, *[ctypes.c_void_p] * 2)
    def on_launch(kernel, blocks, threads, stream, arguments):
        if stream == STREAM:
            kernel = host.library[kernel.decode()]
            host.library.launch(kernel, blocks, threads, ctypes.c_void_p(arguments))
        return status[0] or stream != STREAM

    ctypes.c_void_p.in_dll(library, "on_launch").value = ctypes.cast(
        on_launch, ctypes.c_void_p
    ).value
    torch.cuda.get_device_capability = lambda _: capability
    torch.cuda.current_stream = lambda _: SimpleNamespace(cuda_stream=STREAM)
    module = CudaModule(service_source(format), torch.device("cuda", 0))
    launches.module_for = lambda *_: module
    startup.check_against(CpuWorker(), GpuWorker(torch.device("cpu")), [format])
    status[0] = LAUNCH_FAILED
    with pytest.raises(DeviceError, match="CUDA_ERROR_LAUNCH_FAILED"):
        module.launch("pairs", 1, Arguments())
    assert library.context_depth() == 0


@pytest.mark.parametrize("capability", [(8, 6), (99, 0)])
def test_launches_reach_the_driver_whole(driver, capability):
    script = "from tests.engine.gpu.test_cuda import check_through_the_driver as check"
    script += f"; check({capability})"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=os.environ | driver, check=True)


@pytest.mark.skipif(torch.version.cuda is not None, reason="this torch is a CUDA build")
def test_auto_with_a_driver_but_a_torch_that_cannot_use_it(driver):
    with Server("--device=auto", env=driver) as server:
        eventually(lambda: "was built without CUDA" in server.log)
        assert server.http("/healthz")[0] == 200
        assert server.metric("gpu_failures_total") == 0
