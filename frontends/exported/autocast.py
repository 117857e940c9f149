"""The casts that autocast performs. A graph leaves them out, but records the dtype of every result."""

from collections.abc import Sequence

from ...dialects.aten.autocast import CASTABLE, EAGER_NARROWING, NARROW
from ...dialects.aten.schema import Schema, named
from ...support.diagnostics import CompileError
from ...support.dtypes import DType

# Autocast reaches into these, or treats them differently on each device.
_COMPOSITE = named(
    """lstm gru rnn_tanh rnn_relu lstm_cell gru_cell rnn_tanh_cell rnn_relu_cell bilinear chain_matmul
    linalg_multi_dot linalg_matrix_power matrix_power _native_multi_head_attention
    _transformer_encoder_layer_fwd"""
)
# These are a matrix product if their result is narrow, and the products on some devices only.
_PRODUCTS = named("einsum tensordot inner addmv addr")


def operand_dtype(schema: Schema, operands: Sequence[DType], result: DType, typed: bool) -> DType | None:
    """The dtype that an op's `CASTABLE` operands are converted to, if any.

    `typed` says that the call names the dtype of its result.
    """
    operator = schema.base_name
    if schema.written or typed or not operands or result.real not in CASTABLE:
        return None
    if result in NARROW and (operator in EAGER_NARROWING or (operator in _PRODUCTS and len(operands) <= 2)):
        return result
    narrowed = result in NARROW and (result not in operands or operator in _PRODUCTS)
    if operator in _COMPOSITE or (narrowed and set(operands) != {result}):
        raise CompileError(
            "the file does not record what autocast does inside this operator; "
            "call run_decompositions() on the exported program before saving it"
        )
    # A wide result comes from wide operands, whether autocast or promotion has widened them.
    return DType.F32 if result.real is DType.F32 else None
