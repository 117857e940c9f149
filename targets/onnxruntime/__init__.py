"""ONNX Runtime's CPU provider, from 1.19 to 1.32. Faults were tried on 1.19, 1.20, 1.24 and 1.32."""

from pathlib import Path

from ..kernels import Kernels
from ..portable import PORTABLE
from ..portable.recurrent import PACKED
from ..target import Target
from .avoided import AVOIDED
from .element_types import ELEMENT_TYPES
from .empty_tensors import EMPTY_TENSORS
from .fourier import FOURIER_REPAIRS
from .integers import INTEGERS
from .kernel_faults import KERNEL_FAULTS, KERNEL_REPAIRS
from .long_sums import LONG_SUMS
from .older_versions import OLDER_VERSIONS
from .optimiser_faults import OPTIMISER_FAULTS, OPTIMISER_REPAIRS
from .quantized import COMPACT_FORMS, FUSIBLE_FORMS, QUANTIZED_REPAIRS
from .quantized.arithmetic import AS_ARITHMETIC
from .randomness import RANDOM_REPAIRS, RANDOMNESS

_FOLDER = Path(__file__).parent

CPU = Target(
    Kernels("ONNX Runtime", _FOLDER / "kernels.txt", _FOLDER / "recent_kernels.txt"),
    substitutes=ELEMENT_TYPES + RANDOMNESS + AS_ARITHMETIC,
    fusible_forms=FUSIBLE_FORMS,
    guards=[EMPTY_TENSORS, LONG_SUMS],
    repairs=[
        *INTEGERS,
        *KERNEL_REPAIRS,
        *FOURIER_REPAIRS,
        *OLDER_VERSIONS,
        *OPTIMISER_REPAIRS,
        *RANDOM_REPAIRS,
        *QUANTIZED_REPAIRS,
    ],
    precautions=[*OPTIMISER_FAULTS, *KERNEL_FAULTS],
    avoided=AVOIDED,
    compact_forms=COMPACT_FORMS,
    early_spellings=PACKED,
    spellings=PORTABLE,
)
