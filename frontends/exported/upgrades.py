"""What an operator meant to the PyTorch that wrote the file, where today's differs."""

import math

from xdsl.ir import SSAValue

from ...ir.types import TENSOR
from ...support.dtypes import DType
from .emitter import Emitter

SCHEMA_OF_TORCH_2_4 = 5


def nan_where_all_masked(emit: Emitter, attended: SSAValue, mask: SSAValue, dtype: DType) -> SSAValue:
    """Until PyTorch 2.5, attention gave NaN and not zeros for a query whose keys are all masked."""
    hidden = emit.call("aten.logical_not" if dtype is DType.BOOL else "aten.isneginf", TENSOR, mask)
    blind = emit.call("aten.all.dim", TENSOR, hidden, emit.constant(-1), emit.constant(True))
    return emit.call("aten.masked_fill.Scalar", TENSOR, attended, blind, emit.constant(math.nan))
