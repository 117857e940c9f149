"""Passes with the verifier between them, as `torchdown-opt` runs them, so that each leaves well-typed IR."""

import pytest

import torchdown
from torchdown.transforms.common.verify_types import verify_types


def run_verified(module, passes="to-onnx"):
    last = None

    def verify(step):
        nonlocal last
        state = [(op, *op.operands, *op.result_types) for op in module.walk()]
        if state != last:  # Most passes find nothing to do in a small model.
            last = state
            try:
                verify_types(module)
            except torchdown.CompileError as error:  # It must not pass for a refusal.
                pytest.fail(f"after {step.name}: {error}")

    return torchdown.run_passes(module, passes, after=verify)
