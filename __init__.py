"""torchdown converts saved PyTorch and Caffe2 models to ONNX."""

from .dialects.diagnostics import CompileError, ConversionWarning

__all__ = ["CompileError", "ConversionWarning"]
