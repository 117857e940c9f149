"""Rewrites for what an opset lacks, whatever runs it."""

from .bits import BITS
from .carriers import CARRIERS
from .formulas import FORMULAS
from .missing_operators import MISSING_OPERATORS
from .sampling import SAMPLING

OPSET_RULES = CARRIERS + FORMULAS + BITS + MISSING_OPERATORS + SAMPLING
