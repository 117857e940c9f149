"""The types of inner values, where a runtime's own inference would lose them. Its fusions ask for them.

They hold a rank and the sizes that are numbers. Names would buy no fusion that is worth having, and ONNX
Runtime lets values share memory on the strength of them, though nothing checks the inputs against them.
"""

from collections.abc import Iterator, Mapping

from onnx import ValueInfoProto
from xdsl.ir import Block, SSAValue

from ...dialects import onnx
from ...dialects.onnx.matching import data_of, is_absent
from ...ir.op import yielded
from ...ir.types import shape_of, tensor_info, tensor_type
from . import protos

_SHAPED_BY_VALUES = frozenset(
    f"onnx.{name}" for name in ("Reshape", "Expand", "Slice", "Split", "Tile", "Pad", "Resize")
)


def type_hints(main: Block, names: Mapping[SSAValue, str]) -> Iterator[ValueInfoProto]:
    outputs = set(yielded(main))
    for op in main.ops:
        if op.name not in _SHAPED_BY_VALUES or not isinstance(op, onnx.OnnxOp):
            continue
        if all(data_of(x) or is_absent(x) for x in op.operands[1:]) and not _has_open_size(op):
            continue
        for value in op.results:
            info = tensor_info(value.type)
            if info and info.dtype.is_float and info.shape and 0 not in info.shape and value not in outputs:
                shape = tuple(size if isinstance(size, int) else None for size in info.shape)
                yield protos.value_info(names[value], tensor_type(info.dtype, shape))


def _has_open_size(op: onnx.OnnxOp) -> bool:
    """A -1 in the target of a Reshape, which inference works out only from numbers."""
    target = data_of(op.operands[1]) if op.name == "onnx.Reshape" else None
    is_fixed = all(isinstance(size, int) for size in shape_of(op.operands[0]) or [None])
    return target is not None and not is_fixed and -1 in target.read()
