"""torchdown converts saved PyTorch and Caffe2 models to ONNX."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .analysis.liveness import Liveness
    from .backend.onnx.writer import Summary
    from .dialects.onnx.builder import Scalar, Size, Value
    from .ir.scopes import Scope
    from .ir.traits import may_alias, may_change
    from .support.diagnostics import BlockerKind, CompileError, ConversionWarning, InternalError
    from .support.dtypes import DType
    from .tools.api import convert, load, run_passes, save
    from .tools.interpreter.values import RunFailure
    from .tools.running import check, run
    from .tools.verification.report import Verification
    from .tools.verifying import verify
    from .transforms.building.matching import Match
    from .transforms.building.value import AtenValue
    from .transforms.conversion.aten_to_onnx.aten_builder import AtenBuilder
    from .transforms.conversion.aten_to_onnx.calling import OnnxBuilder
    from .transforms.conversion.aten_to_onnx.lowering_table import lowers
    from .transforms.decompositions.table import decomposes
    from .transforms.derivatives.table import derivative, no_gradient
    from .transforms.pass_table import register_pass
    from .transforms.patterns import rewrite
    from .transforms.torch.substitute_functions import SUBSTITUTIONS

__all__ = ["Summary", "convert", "load", "run_passes", "save"]
__all__ += ["BlockerKind", "CompileError", "ConversionWarning", "InternalError"]
__all__ += ["RunFailure", "check", "run"]
__all__ += ["Verification", "verify"]

# For plug-ins.
__all__ += ["DType", "OnnxBuilder", "Scalar", "Size", "Value"]
__all__ += ["SUBSTITUTIONS", "lowers", "register_pass", "rewrite"]
__all__ += ["AtenBuilder", "AtenValue", "Match", "decomposes", "derivative", "no_gradient"]
__all__ += ["Liveness", "Scope", "may_alias", "may_change"]

# Each name is imported on first use, so that `import torchdown` costs nothing.
_HOMES = {
    **dict.fromkeys(("BlockerKind", "CompileError"), ".support.diagnostics"),
    **dict.fromkeys(("ConversionWarning", "InternalError"), ".support.diagnostics"),
    **dict.fromkeys(("check", "run"), ".tools.running"),
    "RunFailure": ".tools.interpreter.values",
    "verify": ".tools.verifying",
    "Verification": ".tools.verification.report",
    "Summary": ".backend.onnx.writer",
    "AtenBuilder": ".transforms.conversion.aten_to_onnx.aten_builder",
    "AtenValue": ".transforms.building.value",
    "Match": ".transforms.building.matching",
    "DType": ".support.dtypes",
    "OnnxBuilder": ".transforms.conversion.aten_to_onnx.calling",
    **dict.fromkeys(("Scalar", "Size", "Value"), ".dialects.onnx.builder"),
    "SUBSTITUTIONS": ".transforms.torch.substitute_functions",
    "lowers": ".transforms.conversion.aten_to_onnx.lowering_table",
    "decomposes": ".transforms.decompositions.table",
    **dict.fromkeys(("derivative", "no_gradient"), ".transforms.derivatives.table"),
    "register_pass": ".transforms.pass_table",
    "rewrite": ".transforms.patterns",
    "Liveness": ".analysis.liveness",
    "Scope": ".ir.scopes",
    **dict.fromkeys(("may_alias", "may_change"), ".ir.traits"),
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, ".tools.api"), __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
