"""The `onnx-quantize` pass."""

from dataclasses import dataclass

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ....dialects import onnx
from ....dialects.onnx.builder import GraphBuilder
from ....dialects.onnx.matching import OLDEST_KNOWN_OPSET, target_opset
from ....ir import program
from ....ir.quantized import Rounding
from ....ir.rewriting import ops_below
from ....ir.tensors import TensorData
from ....ir.types import dtype_of
from ....support.diagnostics import CompileError, warn
from ....support.dtypes import DType
from ...exemptions import take_request
from ..dce import remove_dead_code
from .forms import StoredWeight
from .readers import LayerWeight, layer_weight

_OPSET_WITH_BLOCKS = 21  # And with integers of four bits.
_OPSET_WITH_F16_SCALES = 19
_BLOCK = 32
_LARGEST_IN_F16 = 2.0**8  # Scaled up by its row's factor, it still fits.
_MAGNITUDES = 2.0**-50, 2.0**50  # Their squares fit f32.


@dataclass(frozen=True)
class OnnxQuantize(ModulePass):
    """Store the weights of matrix products, convolutions, RNNs and embeddings as `quantize`: int8 or int4.

    A weight that several ops read is stored once, and stays as it is if one of them is in `except_scopes`.
    So does a small one, and one that is not finite. Options default to what the module asks for.
    """

    name = "onnx-quantize"
    needs = ("convert-aten-to-onnx", "convert-prim-to-onnx", "convert-caffe2-to-onnx")

    quantize: str = ""
    except_scopes: tuple[str, ...] = ()

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        kind, is_exempt = take_request(op, program.QUANTIZE, self.quantize, self.except_scopes)
        bits, opset = int(kind.removeprefix("int")), target_opset(op)
        _require_opset(op, kind, _OPSET_WITH_BLOCKS if bits == 4 else OLDEST_KNOWN_OPSET)
        constants = [each for each in ops_below(op) if isinstance(each, onnx.ConstantOp)]
        weights = list(filter(None, map(layer_weight, constants)))
        if not weights:
            warn("the model has no float weights of layers that are large enough to quantize")
        for weight in weights:
            if not any(map(is_exempt, weight.readers)) and (rounding := _rounding(weight, bits, opset)):
                StoredWeight(GraphBuilder(onnx.opset_of(op)), weight, rounding, opset).replace()
        remove_dead_code(op)


def _require_opset(module: ModuleOp, kind: str, needed: int) -> None:
    if (opset := target_opset(module)) < needed:
        advice = f"pass --opset {needed}"
        if onnx.IR_VERSION in module.attributes:
            raising = f"torchdown-opt -p 'onnx-legalize{{opset={needed}}}'"
            advice = f"an ONNX model keeps its opset, so raise that first with {raising}"
        raise CompileError(f"{kind} weights need opset {needed} or later, and this is {opset}; {advice}")


def _rounding(weight: LayerWeight, bits: int, opset: int) -> Rounding | None:
    peak = _peak(weight.data)
    if not (peak == 0 or _MAGNITUDES[0] < peak < _MAGNITUDES[1]):
        return None
    length = weight.shape[weight.axis]
    has_blocks = opset >= _OPSET_WITH_BLOCKS and length >= _BLOCK
    computed_in = dtype_of(weight.product.results[0]) if weight.product else weight.data.dtype
    if computed_in is DType.F16 and opset >= _OPSET_WITH_F16_SCALES and peak < _LARGEST_IN_F16:
        scale_type = DType.F16
    else:  # The levels are chosen for the scale as it is stored, so it needs range and no digits.
        scale_type = DType.BF16 if has_blocks else DType.F32
    # Four bits save little on a sum as short as a depthwise convolution's, and harm it most.
    bits, block = (bits, _BLOCK) if has_blocks else (8, length)
    return Rounding(weight.data, weight.shape, weight.axis, bits, block, scale_type)


def _peak(data: TensorData) -> float:
    """NaN if an element is."""
    array = data.read()
    if data.dtype.itemsize == 2:  # NumPy compares these slowly. Without the sign, bits order as values do.
        return float((array.view(np.uint16) & 0x7FFF).max().view(array.dtype))
    return float(np.maximum(-array.min(), array.max()))
