"""torchdown converts saved PyTorch and Caffe2 models to ONNX."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .backend.writer import Summary
    from .dialects.diagnostics import CompileError, ConversionWarning
    from .dialects.dtypes import DType
    from .tools.api import convert, load, run_passes, save
    from .transforms.builder import OnnxBuilder, Scalar, Size, Value
    from .transforms.lowerings.registry import lowers
    from .transforms.pipeline import register_pass
    from .transforms.rewriting import rewrite
    from .transforms.substitute_functions import SUBSTITUTIONS

__all__ = ["CompileError", "ConversionWarning", "Summary", "convert", "load", "run_passes", "save"]

# For plug-ins.
__all__ += ["DType", "OnnxBuilder", "Scalar", "Size", "Value"]
__all__ += ["SUBSTITUTIONS", "lowers", "register_pass", "rewrite"]

# Each name is imported on first use, so that `import torchdown` costs nothing.
_HOMES = {
    "CompileError": ".dialects.diagnostics",
    "ConversionWarning": ".dialects.diagnostics",
    "Summary": ".backend.writer",
    "DType": ".dialects.dtypes",
    **dict.fromkeys(("OnnxBuilder", "Scalar", "Size", "Value"), ".transforms.builder"),
    "SUBSTITUTIONS": ".transforms.substitute_functions",
    "lowers": ".transforms.lowerings.registry",
    "register_pass": ".transforms.pipeline",
    "rewrite": ".transforms.rewriting",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, ".tools.api"), __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
