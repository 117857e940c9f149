"""The rows that the trips of a loop give."""

from xdsl.ir import SSAValue

from ...ir.types import TENSOR
from .arguments import Argument, Reference
from .document import Json, dtype_of
from .emitter import Emitter


class Stack:
    """For that value of the graph. ONNX's sequences hold no complex numbers, so those go in as pairs."""

    def __init__(self, emit: Emitter, graph: Json, row: Argument) -> None:
        self._emit, self._rows, self._is_complex = emit, emit.new_list([]), False
        if isinstance(row, Reference) and row.type == TENSOR:
            self._is_complex = dtype_of(graph["tensor_values"][row.name]["dtype"]).is_complex

    def append(self, row: SSAValue) -> None:
        if self._is_complex:
            row = self._emit.call("aten.view_as_real", TENSOR, row)
        self._emit.call("aten.append.t", self._rows.type, self._rows, row)

    def whole(self) -> SSAValue:
        stacked = self._emit.call("aten.stack", TENSOR, self._rows)
        return self._emit.call("aten.view_as_complex", TENSOR, stacked) if self._is_complex else stacked
