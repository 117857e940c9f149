"""Sparse tensors. They dissolve into their indices and values, and a product into a gather and a scatter."""

from . import construction as construction
from . import conversions as conversions
from . import products as products
from . import questions as questions
