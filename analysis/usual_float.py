"""The float type that a model computes in, where nothing tells that of its inputs."""

from collections import Counter

from xdsl.dialects.builtin import ModuleOp

from ..ir.tensors import tensor_data
from ..support.dtypes import DType


def usual_float(module: ModuleOp) -> DType:
    """That of most weights."""
    sizes = Counter({DType.F32: 0})
    for data in (tensor_data(op.attributes.get("value")) for op in module.walk()):
        if data is not None and data.dtype.is_float and data.shape:
            sizes[data.dtype] += data.numel
    return sizes.most_common(1)[0][0]
