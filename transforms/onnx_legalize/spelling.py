"""Operators that opsets spell differently."""

from ...dialects.onnx import OnnxOp
from ..matching import Replacement
from .legalizer import Legalizer


def respell(b: Legalizer, op: OnnxOp, source: int) -> Replacement:
    return None
