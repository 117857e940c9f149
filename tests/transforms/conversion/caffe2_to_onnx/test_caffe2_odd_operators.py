"""The operators' cases with odd shapes and arguments. What converts at fixed sizes must also run."""

import os
import random
from itertools import takewhile

import numpy as np
from transforms.conversion.caffe2_to_onnx.test_caffe2_operators import CASES, Case

from support.caffe2_nets import convert, spec
from support.onnx_graphs import run
from torchdown import CompileError

PLAIN = [each for each in CASES if each.inputs and max(x.size for x in each.inputs) < 1000]
PLAIN = [each for each in PLAIN if each.op_type != "RoIAlign"]  # Its floats hold indices.


def odd_shape(draw, shape):
    shape, axis = list(shape), draw.randrange(max(len(shape), 1))
    sizes = [[], [1], [0], [2], [5], [1, *shape[axis : axis + 1]], [2, 2, *shape[axis : axis + 1]]]
    shape[axis : axis + 1] = draw.choice(sizes)
    return shape


def odd_value(draw, value):
    if isinstance(value, list):
        return [odd_value(draw, x) if draw.random() < 0.5 else x for x in value[: draw.randint(1, 6)]]
    return draw.choice([-2, -1, 0, 1, 2, 3, 4, 7]) if isinstance(value, int) else value


def odd_case(seed):
    draw = random.Random(seed)
    each = draw.choice(PLAIN)
    inputs, arguments = list(each.inputs), dict(each.arguments)
    for _ in range(draw.randint(1, 2)):
        if arguments and draw.random() < 0.4:
            name = draw.choice(list(arguments))
            arguments[name] = odd_value(draw, arguments[name])
        else:
            old = draw.choice(inputs).shape
            new, together = odd_shape(draw, old), draw.random() < 0.5
            alike = [index for index, x in enumerate(inputs) if x.shape == old]
            for index in alike if together else [draw.choice(alike)]:
                inputs[index] = np.resize(inputs[index], new)
    return Case(each.op_type, inputs, each.expected, arguments, each.data)


def converts_and_runs(each):
    """Only floats are fed, since other inputs are indices or sizes that a run may reject."""
    leading = len(list(takewhile(lambda x: x.dtype.kind == "f", each.inputs[: each.data])))
    predict, init = each._replace(data=leading).nets()
    try:
        model = convert(predict, [spec(f"in{i}", x) for i, x in enumerate(each.inputs[:leading])], init)
    except CompileError:
        return False
    run(model, *each.inputs[:leading])
    return True


def test_what_converts_runs():
    """The long form is NETS=10000."""
    count = int(os.environ.get("NETS", "300"))
    converted = [converts_and_runs(odd_case(seed)) for seed in range(count)]
    assert sum(converted[:300]) >= 199
