"""Spellings that other runtimes get right, and that cost ONNX Runtime little. Every target has them."""

from .branches import BRANCHES
from .fourier import FOURIER
from .recurrent import RECURRENT
from .spellings import SPELLINGS

PORTABLE = [*SPELLINGS, *RECURRENT, *FOURIER, *BRANCHES]
