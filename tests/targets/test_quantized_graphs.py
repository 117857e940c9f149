"""Random quantized programs give PyTorch's result to within a step, however ONNX Runtime optimises them."""

import os
import random

import numpy as np
import pytest
import torch

from support.harness import convert, save
from support.onnx_graphs import run
from support.quantized_programs import SHAPE, Program, optimised


@pytest.mark.parametrize("seed", range(int(os.environ.get("FIRST", 0)), int(os.environ.get("PROGRAMS", 60))))
def test_a_random_program_is_right_to_a_step(seed):
    program, choices = Program(seed), random.Random(seed)
    spec = choices.choice(["f32[n,4,6,8]", "f32[2,4,6,8]"])
    x = torch.randn(SHAPE) * 2
    model = convert(save(program.function, (x,)), [spec], opset=choices.choice([13, 17, 20, 20, 21, 23]))
    for batch in (x, x[:0]) if "n" in spec else (x,):
        try:
            want = program.function(batch).numpy()
        except RuntimeError:
            continue
        for optimize in (False, True):
            (got,) = run(model, batch, optimize=optimize)
            story = f"{', '.join(program.words)}: {optimised(model) if optimize else 'not optimised'}"
            np.testing.assert_allclose(got, want, 1e-4, 1.001 * program.step + 1e-5, err_msg=story)
            assert not got.size or np.isclose(got, want, 1e-4, 1e-5).mean() > 0.7, story
