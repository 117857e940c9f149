"""Rewrites for what an opset lacks, whatever runs it."""

from .carriers import CARRIERS
from .formulas import FORMULAS
from .missing_operators import MISSING_OPERATORS
from .sampling import SAMPLING

OPSET_RULES = CARRIERS + FORMULAS + MISSING_OPERATORS + SAMPLING
