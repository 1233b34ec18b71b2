"""Moves a batch to the device and back, in one transfer each way."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

ALIGNMENT = 64


class Stage:
    """Pinned buffers and a CUDA stream, used by one batch at a time.

    Batches on different stages overlap: one transfers while another computes.
    """

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None
        self._inbound = self._outbound = torch.empty(0, dtype=torch.uint8)

    @contextmanager
    def current(self) -> Iterator[None]:
        with torch.cuda.stream(self._stream):
            yield

    def upload(self, groups: Sequence[Sequence[NDArray[Any]]]) -> list[Tensor]:
        """A tensor on the device for each group: its arrays, concatenated."""
        sizes = [sum(array.nbytes for array in group) for group in groups]
        places, total = _lay_out(sizes)
        self._inbound = self._at_least(self._inbound, total)
        host = self._inbound.numpy()
        for group, place in zip(groups, places, strict=True):
            np.concatenate(group, out=_rows_like(host[place].view(group[0].dtype), group[0]))
        on_device = self._inbound[:total].to(self._device, non_blocking=True)
        return [
            _rows_like(on_device[place].view(getattr(torch, group[0].dtype.name)), group[0])
            for group, place in zip(groups, places, strict=True)
        ]

    def download(self, tensors: Sequence[Tensor]) -> list[NDArray[Any]]:
        """The tensors as arrays, which hold only until this stage is used again."""
        places, total = _lay_out([tensor.nbytes for tensor in tensors])
        self._outbound = self._at_least(self._outbound, total)
        on_device = torch.empty(total, dtype=torch.uint8, device=self._device)

        def views(buffer: Tensor) -> list[Tensor]:
            pieces = zip(tensors, places, strict=True)
            return [buffer[place].view(like.dtype).view(like.shape) for like, place in pieces]

        for view, tensor in zip(views(on_device), tensors, strict=True):
            view.copy_(tensor)
        self._outbound[:total].copy_(on_device, non_blocking=True)
        if self._stream is not None:
            self._stream.synchronize()
        return [view.numpy() for view in views(self._outbound)]

    def _at_least(self, buffer: Tensor, size: int) -> Tensor:
        if len(buffer) >= size:
            return buffer
        pinned = self._stream is not None
        return torch.empty(1 << (size - 1).bit_length(), dtype=torch.uint8, pin_memory=pinned)


def _lay_out(sizes: Sequence[int]) -> tuple[list[slice], int]:
    *starts, total = accumulate((size + -size % ALIGNMENT for size in sizes), initial=0)
    places = [slice(start, start + size) for start, size in zip(starts, sizes, strict=True)]
    return places, max(total, ALIGNMENT)


def _rows_like(flat: Any, like: NDArray[Any]) -> Any:
    return flat.reshape(len(flat) // like.shape[1], like.shape[1])
