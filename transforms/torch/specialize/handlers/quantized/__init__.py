"""Quantized tensors and packed weights. Both dissolve into plain tensors and `quantized_decomposed` ops."""

from . import conversions as conversions
from . import linear as linear
from . import refusals as refusals
