"""Converting with xDSL's own `cse`, `dce` and `canonicalize` slipped in between our passes."""

import io

import onnx
from xdsl.transforms.canonicalize import CanonicalizePass
from xdsl.transforms.common_subexpression_elimination import CommonSubexpressionElimination
from xdsl.transforms.dead_code_elimination import DeadCodeElimination

import torchdown
from torchdown.dialects import new_context
from torchdown.ir import structure

STAGES = ("read", "inline", "specialize", "functionalize", "convert-prim-to-onnx", "onnx-legalize")


def run_stock_passes(module):
    for each in (CommonSubexpressionElimination(), DeadCodeElimination(), CanonicalizePass()):
        each.apply(new_context(), module)
        structure.verify(module)


def lower(module, stages=STAGES):
    """The ModelProto, with the stock passes run after each of these stages."""
    if "read" in stages:
        run_stock_passes(module)
    torchdown.run_passes(module, after=lambda done: done.name in stages and run_stock_passes(module))
    torchdown.save(module, output := io.BytesIO())
    model = onnx.load_from_string(output.getvalue())
    onnx.checker.check_model(model, full_check=True)
    return model


def convert(archive, inputs=None, **options):
    """Stands in for `harness.convert`."""
    return lower(torchdown.load(io.BytesIO(archive), inputs=inputs, **options))
