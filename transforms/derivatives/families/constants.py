"""Ops whose results are constants to autograd."""

from ..table import no_gradient

no_gradient("aten.detach", "aten.detach_copy", "prim.data")
no_gradient(
    *(f"aten.{kind}_like.*" for kind in ("empty", "zeros", "ones", "full", "rand", "randn", "randint"))
)
no_gradient(*(f"aten.new_{kind}.*" for kind in ("empty", "empty_strided", "zeros", "ones", "full")))
