"""Operands that PyTorch would reject are refused: no lowering may fail on them in any other way.

ODD_OPERANDS=25 tries that many calls for each argument of each operator, and ODD_SEED picks others.
"""

import os
import random
from collections import Counter

import pytest

from support.odd_operands import changed, operands, tensor
from torchdown import BlockerKind, CompileError, DType
from torchdown.dialects.aten.schema import find_schema
from torchdown.transforms.conversion.aten_to_onnx.aten_types import TypeInference
from torchdown.transforms.conversion.aten_to_onnx.lowering_table import lowered_names

ROUNDS = int(os.environ.get("ODD_OPERANDS", 2))


@pytest.mark.filterwarnings("ignore")
def test_nothing_escapes():
    outcomes, escapes = Counter(), []
    for name in sorted(filter(find_schema, {*lowered_names(), *lowered_names(complex=True)})):
        rng, schema = random.Random(name + os.environ.get("ODD_SEED", "")), find_schema(name)
        inference, accepted = TypeInference(), []
        for _ in range(ROUNDS * len(schema.arguments)):
            is_near = accepted and rng.random() < 0.8
            given = changed(rng, schema, rng.choice(accepted)) if is_near else operands(rng, schema)
            try:
                inference.results(name, given, len(schema.results))
                accepted.append(given)
            except CompileError as error:
                outcomes[error.blockers[0].kind] += 1
            except Exception as error:
                escapes.append(f"{name}{given}: {error!r}")
        outcomes["accepted"] += len(accepted)
    assert escapes == []
    assert outcomes["accepted"] > 3500 and outcomes[BlockerKind.INVALID] > 1500, outcomes


def f32(*shape):
    return tensor(DType.F32, shape)


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("linear", [f32(3), f32(), None], "a 0-d tensor has no dimension"),
        ("slice_scatter", [f32(2, 2), f32(2), 1, 0, 1], "dimension 1 is out of range"),
        ("cumsum", [f32(5, 5), -7], "lacks one of the axes"),
        ("pixel_unshuffle", [f32(1, 1, 6, 6), 0], "'downscale_factor' must be positive"),
        ("pixel_shuffle", [f32(1, 9, 2, 2), 2], "no multiple of 2 squared"),
        ("unflatten.int", [f32(0), 0, [0, -1]], "could be anything"),
        ("view", [f32(None, 0), [0, -1]], "could be anything"),
        ("pinverse", [tensor(DType.BF16, (2, 2))], "no kernel for bf16"),
        ("prelu", [f32(2, 3), f32(2, 3)], "a number or a vector"),
        ("sum_to_size", [f32(), [2]], "cannot sum f32"),
        ("stft", [f32(8), 3], "needs a hop_length"),
        ("linalg_multi_dot", [[]], "no matrices"),
        ("combinations", [f32(3), -1], "no combinations of -1"),
        ("upsample_linear1d", [f32(1, 1, 4), [2], False, float("inf")], "must be positive and below"),
        ("ctc_loss.IntList", [f32(3, 1, 2), f32(1, 1, 1), [3], [1]], "do not fit the scores"),
        ("mm", [f32(2, 3), f32(2, 3)], "cannot multiply matrices"),
    ],
)
def test_the_cause_is_named(name, given, message):
    with pytest.raises(CompileError, match=message) as refusal:
        TypeInference().results(f"aten.{name}", given, 1)
    assert refusal.value.blockers[0].kind is BlockerKind.INVALID
