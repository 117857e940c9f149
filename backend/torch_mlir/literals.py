"""Constant tensors. Their bytes follow the module as resources, so that they can be streamed."""

import binascii
import re
from collections.abc import Iterator

import numpy as np

from ...ir.literals import number_text
from ...ir.tensors import INLINE_LIMIT, Array, TensorData
from ...support.dtypes import DType
from ..names import Names
from .spelling import element_text, quoted

_ALIGNMENT = (64).to_bytes(4, "little")


class Literals:
    def __init__(self) -> None:
        self._names = Names()
        self._resources: dict[TensorData, str] = {}

    def attribute(self, data: TensorData, name: str) -> str:
        type = "x".join([*map(str, data.shape), element_text(data.dtype)])
        return f"{self._elements(data, name)} : tensor<{type}>"

    def _elements(self, data: TensorData, name: str) -> str:
        if not data.numel:
            return "dense<>"
        if data.dtype is DType.BOOL:  # Versions of MLIR disagree on how bools are packed.
            return f"dense<{_bools(data.read().view(np.uint8))}>"
        if not data.shape:
            return f"dense<{_number(data.read(), data.dtype)}>"
        if data.dtype is DType.F64 and data.numel <= INLINE_LIMIT:  # IREE cannot narrow a resource to f32.
            return f'dense<"0x{data.read().tobytes().hex()}">'
        if data not in self._resources:
            self._resources[data] = self._names.fresh(re.sub(r"[^\w.]", "_", name, flags=re.ASCII))
        return f"dense_resource<{quoted(self._resources[data])}>"

    def section(self) -> Iterator[bytes]:
        """The end of the file, in pieces."""
        if not self._resources:
            return
        yield b"\n{-#\n  dialect_resources: {\n    builtin: {"
        for index, (data, name) in enumerate(self._resources.items()):
            yield f'{"," * bool(index)}\n      {quoted(name)}: "0x{_ALIGNMENT.hex()}'.encode()
            yield from map(binascii.hexlify, data.chunks())
            yield b'"'
        yield b"\n    }\n  }\n#-}\n"


def _bools(array: Array) -> str:
    if array.ndim == 0:
        return "true" if array else "false"
    items = map(_bools, array) if array.ndim > 1 else ("true" if x else "false" for x in array.tolist())
    return f"[{', '.join(items)}]"


def _number(array: Array, dtype: DType) -> str:
    if not dtype.is_float:
        return str(int(array))
    if not np.isfinite(array):
        return f"0x{array.tobytes()[::-1].hex().upper()}"
    return number_text(float(str(array)) if dtype is DType.F32 else float(array))
