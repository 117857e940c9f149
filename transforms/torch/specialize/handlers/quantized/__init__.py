"""Quantized tensors and packed weights. Both dissolve into plain tensors and `quantized_decomposed` ops.

An op works on the integers where that is exact. Any other dequantizes, computes in f32 and quantizes again.
"""

from . import activations as activations
from . import arithmetic as arithmetic
from . import conversions as conversions
from . import convolutions as convolutions
from . import dynamic as dynamic
from . import embeddings as embeddings
from . import joining as joining
from . import linear as linear
from . import movement as movement
from . import norms as norms
from . import pooling as pooling
from . import questions as questions
from . import recurrent as recurrent
from . import refusals as refusals
