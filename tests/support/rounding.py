"""Running a model with every result rounded to its type, as a GPU does.

ONNX Runtime's CPU provider computes most f16 ops in f32, which hides an overflow.
"""

import numpy as np
from onnx.reference import ReferenceEvaluator
from onnx.reference.ops.op_conv import Conv
from onnx.reference.ops.op_matmul import MatMul


def _adding_in_f32(base):
    """NumPy's own products of f16 add in f32 too, but take a hundred times as long."""

    def run(self, *arrays, **attributes):
        wide = [x.astype(np.float32) if x is not None and x.dtype == np.float16 else x for x in arrays]
        return (np.asarray(base._run(self, *wide, **attributes)[0]).astype(arrays[0].dtype),)

    return type(base.__name__, (base,), {"_run": run, "op_domain": ""})


_PRODUCTS = [_adding_in_f32(MatMul), _adding_in_f32(Conv)]


def run_rounding(model, *arrays):
    with np.errstate(all="ignore"):
        feed = {port.name: np.asarray(array) for port, array in zip(model.graph.input, arrays)}
        return ReferenceEvaluator(model, new_ops=_PRODUCTS).run(None, feed)
