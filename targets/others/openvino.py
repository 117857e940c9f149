"""OpenVINO's CPU plug-in. Faults were tried on 2026.5."""

from xdsl.ir import Block

from ...dialects.onnx import ConstantOp, OnnxOp
from ...dialects.onnx.matching import Replacement, producer
from ...ir.op import yielded
from ...ir.types import dtype_of, shape_of
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..onnxruntime import CPU
from ..onnxruntime.long_sums import LONG_SUMS
from ..opsets.sampling import sampled_by_gathers
from ..target import Workarounds
from .shared import by_comparison, wrapped_first

SPELLINGS = Workarounds()


@SPELLINGS("GridSample", seen_in="OpenVINO")
def sampled_volume(b: Legalizer, op: OnnxOp) -> Replacement:
    """It samples only images. A volume is gathered."""
    return None if len(shape_of(op.operands[0]) or ()) in (0, 4) else sampled_by_gathers(b, op)


@SPELLINGS("IsNaN IsInf", seen_in="OpenVINO")
def tested_in_where(b: Legalizer, op: OnnxOp) -> Replacement:
    """At fixed sizes, a Where on their result gives zeros. They become comparisons."""
    return by_comparison(b, op)


@SPELLINGS("Cast", seen_in="OpenVINO")
def skipped_cast(b: Legalizer, op: OnnxOp) -> Replacement:
    """Narrow integers do not always wrap around. The remainder is taken first."""
    return wrapped_first(b, op)


@SPELLINGS("Loop", seen_in="OpenVINO")
def converging_doubles(b: Legalizer, op: OnnxOp) -> Replacement:
    """It computes f64 in f32, in which an iteration such as that of `svd` never settles. It is refused."""
    condition = yielded(op.blocks[0])[0]
    is_counted = producer(condition, "Identity") or isinstance(condition.owner, Block | ConstantOp)
    if is_counted or DType.F64 not in map(dtype_of, op.operands):
        return None
    raise CompileError("iterates on f64 until a condition holds, and OpenVINO computes that type in f32")


# It has lost the results of an If in more than one way. So none guards an op.
OPENVINO = CPU._replace(
    kernels=CPU.kernels.without("OpenVINO", "If Det", true_f64=False),
    guards=[LONG_SUMS],
    spellings=[*CPU.spellings, *SPELLINGS],
)
