"""OpenVINO's CPU plug-in. Faults were tried on 2026.5."""

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.matching import Replacement
from ...ir.types import shape_of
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


# The result of an If may be overwritten while another runs. So none guards an op.
OPENVINO = CPU._replace(
    kernels=CPU.kernels.without("OpenVINO", "If Det", true_f64=False),
    guards=[LONG_SUMS],
    spellings=[*CPU.spellings, *SPELLINGS],
)
