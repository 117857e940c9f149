"""Brings IR text of an earlier format to the current one.

Format 1 listed the passes that had run, and kept the requests that they had met.
"""

from xdsl.dialects.builtin import ModuleOp

from ...dialects import caffe2, onnx, prim
from ...ir import program, types
from ..onnx.derived_shapes import derive_shapes
from .declared_shapes import doubt_declarations
from .overwritten_weights import return_overwritten

_HISTORY = "torchdown.history"
_REQUESTS = {"extract-scope": program.EXTRACT, "outline-scopes": program.OUTLINE}
_BLIND_TO_SHAPES = frozenset({"remove-ops-by-type", "onnx-dce", "onnx-cse"})
"""After these passes, the shapes of an ONNX model can still be derived afresh."""


def from_format_1(module: ModuleOp) -> None:
    history = program.names(module, _HISTORY)
    for name in _REQUESTS.keys() & history:
        program.put(module, _REQUESTS[name], None)
    if "specialize" in history and program.MODE not in module.attributes:
        program.put(module, program.MODE, "saved")
    if "specialize" not in history:
        _index_scalars(module)
    if caffe2.nets(module, caffe2.SSA):
        return_overwritten(module)
    if onnx.IR_VERSION in module.attributes and _BLIND_TO_SHAPES.issuperset(history):
        doubt_declarations(module)
        derive_shapes(module)
    program.put(module, _HISTORY, None)
    program.put(module, program.FORMAT, 2)


def _index_scalars(module: ModuleOp) -> None:
    """Format 1 did not mark the constants of an archive, which a trace uses for numbers."""
    nameless = (op for op in module.walk() if isinstance(op, prim.ConstantOp) and op.get("name") is None)
    for index, op in enumerate(op for op in nameless if types.shape_of(op.result) == ()):
        program.put(op, "index", index)
