"""Faults that a lowering keeps clear of, since a rule would lack what the lowering knows."""

from ..target import Workaround

# The lowering has a way for any window, which it needs for those that are known only at run time.
WIDE_PADS = Workaround(
    "wide_pads",
    "MaxPool AveragePool",
    "1.19 1.20 1.24 1.32",
    "It rejects a pad that is as long as the kernel.",
)
# The lowering has the real and imaginary parts apart. A rule would join and split them for nothing.
SLOW_DFT = Workaround(
    "slow_dft", "DFT", "1.19 1.20 1.24 1.32", "At a short length that is no power of two, a MatMul is faster."
)
# It would take a node more for every Where, and only the lowering knows where the sign matters.
SIGN_OF_ZERO = Workaround("sign_of_zero", "Where", "1.19 1.20 1.24 1.32", "It turns -0.0 from `X` into 0.0.")

AVOIDED = [WIDE_PADS, SLOW_DFT, SIGN_OF_ZERO]
