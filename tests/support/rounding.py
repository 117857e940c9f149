"""Running a model with every result rounded to its type, as a GPU does.

ONNX Runtime's CPU provider computes most f16 ops in f32, which hides an overflow.
"""

import numpy as np
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun


class MatMul(OpRun):
    """NumPy's own product of f16 also adds in f32, but takes a hundred times as long."""

    def _run(self, a, b):
        wide = np.float32 if a.dtype == np.float16 else a.dtype
        return (np.asarray(np.matmul(a.astype(wide), b.astype(wide))).astype(a.dtype),)


def run_rounding(model, *arrays):
    with np.errstate(all="ignore"):
        feed = {port.name: np.asarray(array) for port, array in zip(model.graph.input, arrays)}
        return ReferenceEvaluator(model, new_ops=[MatMul]).run(None, feed)
