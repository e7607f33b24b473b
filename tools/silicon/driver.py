"""The few calls of the CUDA driver that load a cubin and launch it."""

import ctypes
from pathlib import Path
from typing import Any

from commands import ToolError

DYNAMIC_SHARED_ATTRIBUTE = 8
TENSOR_MAP_BYTES = 128
TENSOR_MAP_ALIGNMENT = 64
SWIZZLE_CODES = {0: 0, 32: 1, 64: 2, 128: 3}
ELEMENT_CODES = {1: 0, 2: 1, 4: 2, 8: 4}


class Card:
    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise ToolError(f"{name} failed with CUDA error {status}")

    def allocate(self, size: int) -> ctypes.c_uint64:
        address = ctypes.c_uint64()
        self.call("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(size))
        return address

    def upload(self, contents: bytes) -> ctypes.c_uint64:
        address = self.allocate(len(contents))
        self.call("cuMemcpyHtoD_v2", address, contents, ctypes.c_size_t(len(contents)))
        return address

    def read(self, address: ctypes.c_uint64, size: int) -> bytes:
        contents = ctypes.create_string_buffer(size)
        self.call("cuMemcpyDtoH_v2", contents, address, ctypes.c_size_t(size))
        return contents.raw

    def read_words(self, address: ctypes.c_uint64, count: int) -> list[int]:
        return list(memoryview(self.read(address, 4 * count)).cast("I"))

    def load(self, cubin: Path, name: str, shared_bytes: int) -> ctypes.c_void_p:
        module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("cuModuleLoad", ctypes.byref(module), bytes(cubin))
        self.call("cuModuleGetFunction", ctypes.byref(kernel), module, name.encode())
        self.call("cuFuncSetAttribute", kernel, DYNAMIC_SHARED_ATTRIBUTE, shared_bytes)
        return kernel

    def tensor_map(
        self, address: ctypes.c_uint64, element: int, box: list[int], swizzle: int
    ) -> Any:
        """For a tensor with rows of 2 KiB, and otherwise as large as the box."""
        room = (ctypes.c_uint8 * (TENSOR_MAP_BYTES + TENSOR_MAP_ALIGNMENT))()
        encoded = (ctypes.c_uint8 * TENSOR_MAP_BYTES).from_buffer(
            room, -ctypes.addressof(room) % TENSOR_MAP_ALIGNMENT
        )
        rank, strides = len(box), [2048]
        for extent in box[1:]:
            strides.append(strides[-1] * extent)
        self.call(
            "cuTensorMapEncodeTiled",
            *(encoded, ELEMENT_CODES[element], rank, address),
            (ctypes.c_uint64 * rank)(2048 // element, *box[1:]),
            (ctypes.c_uint64 * rank)(*strides),
            (ctypes.c_uint32 * rank)(*box),
            (ctypes.c_uint32 * rank)(*[1] * rank),
            *(0, SWIZZLE_CODES[swizzle], 0, 0),
        )
        return encoded

    def launch(
        self, kernel: ctypes.c_void_p, threads: int, shared_bytes: int, *values: Any
    ) -> None:
        """Runs one block to its end."""
        self.launch_grid(kernel, [1], [threads], shared_bytes, *values)

    def launch_grid(
        self,
        kernel: ctypes.c_void_p,
        grid: list[int],
        block: list[int],
        shared_bytes: int,
        *values: Any,
    ) -> None:
        pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
        shape = [*grid, 1, 1][:3] + [*block, 1, 1][:3]
        self.call("cuLaunchKernel", kernel, *shape, shared_bytes, None, pointers, None)
        self.call("cuCtxSynchronize")
