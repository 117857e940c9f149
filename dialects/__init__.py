"""The dialects, and a context that knows them."""

from collections.abc import Callable
from functools import partial

from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.dialects.builtin import Builtin
from xdsl.dialects.func import Func
from xdsl.ir import Dialect

from . import aten, caffe2, onnx, prim

DIALECTS: dict[str, Callable[[], Dialect]] = {
    **{namespace: partial(aten.dialect, namespace) for namespace in aten.NAMESPACES},
    "prim": prim.dialect,
    "onnx": onnx.dialect,
    "caffe2": caffe2.dialect,
}


def new_context(*, stock: bool = False) -> Context:
    """A context that loads each dialect when text first uses it. With `stock`, it knows xDSL's too."""
    context = Context()
    context.load_dialect(Builtin)
    context.load_dialect(Func)
    for name, factory in ((get_all_dialects() if stock else {}) | DIALECTS).items():
        if name not in ("builtin", "func"):
            context.register_dialect(name, factory)
    return context
