"""A node that cannot run may lie in a branch that is never taken, so the passes must leave it be."""

import io
import random
from contextlib import suppress

import pytest

import torchdown
from support.odd_nodes import odd_model
from torchdown.dialects.onnx.builder.contents import TRACKED
from torchdown.dialects.onnx.builder.inference import RULES
from torchdown.ir.evaluation import OPERATORS


@pytest.mark.filterwarnings("ignore")
def test_shape_rules_and_folds_never_fail():
    op_types, converted = sorted({*RULES, *TRACKED, *OPERATORS}), 0
    for op_type in op_types:
        for seed in range(8):
            model = odd_model(random.Random(f"{op_type}{seed}"), op_type)
            with suppress(torchdown.CompileError):
                torchdown.convert(io.BytesIO(model.SerializeToString()), io.BytesIO())
                converted += 1
    assert converted > 0.99 * 8 * len(op_types)
