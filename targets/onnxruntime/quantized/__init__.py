"""Quantized models: the forms that ONNX Runtime fuses into integer kernels, and where it must not fuse."""

from .faults import FUSION_FAULTS
from .groups import FOUR_BITS, GROUPS
from .layers import BIASES, INTEGER_SUMS, LINEAR_LAYERS
from .levels import ON_LEVELS
from .saturation import SATURATION
from .unsigned import UNSIGNED

COMPACT_FORMS = FOUR_BITS
FUSIBLE_FORMS = (GROUPS, UNSIGNED, LINEAR_LAYERS, ON_LEVELS, BIASES, INTEGER_SUMS)
QUANTIZED_REPAIRS = [*FUSION_FAULTS, *SATURATION]
