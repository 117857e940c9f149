import pytest
import torch
from torch.nn import functional as F

from support.edge_values import EDGES, HOLES, each
from support.harness import case, check, f32, i64, op_types, table

PLAIN = (
    "relu relu6 elu selu celu silu mish gelu sigmoid logsigmoid hardsigmoid hardswish hardtanh leaky_relu "
    "rrelu softplus hardshrink softshrink"
)
FINITE = torch.cat([EDGES[:-3], EDGES[-1:]])
aten = torch.ops.aten


def with_parameters(x):
    return (
        F.elu(x, 0.3),
        aten.elu(x, 0.3, 2, 0.5),
        F.celu(x, 0.3),
        F.celu(x, -5.0),
        F.gelu(x, approximate="tanh"),
        F.hardtanh(x, -0.3, 2),
        F.leaky_relu(x, 0.3),
        F.softplus(x, 3, 0.2),
        F.softplus(x, -2),
        F.threshold(x, 0.5, -9),
        F.hardshrink(x, 1),
        F.softshrink(x, 1),
    )


def softmaxes(x):
    return x.softmax(-1), x.log_softmax(0), x.softmax(0, torch.float64), aten._safe_softmax(x, -1)


def core_forms(x):
    return (
        aten._softmax(x, 1, False),
        aten._log_softmax(x, 0, False),
        aten.log_sigmoid_forward(x)[0],
        aten._prelu_kernel(x, x[:1]),
        aten.rrelu_with_noise_functional(x, x)[0],
    )


test_activations = table(
    floats=case(each(PLAIN, of=F), FINITE),
    doubles=case(each(PLAIN, of=F), FINITE.double(), dims=["static"]),
    halves=case(each(PLAIN, of=F), FINITE.half(), dims=["static"]),
    integers=case(each("relu relu6 hardtanh sigmoid", of=F), i64(9)),
    parameters=case(with_parameters, FINITE),
    parameters_of_doubles=case(with_parameters, FINITE.double(), dims=["static"]),
    prelu=case(
        lambda x, w: (F.prelu(x, w), F.prelu(x, w[:1]), F.prelu(x[0, 0, 0], w[:1])), f32(2, 3, 4), f32(3)
    ),
    glu=case(lambda x: (F.glu(x), F.glu(x, 0)), f32(2, 6)),
    softmax=case(softmaxes, HOLES),
    softmax_of_scalar=case(softmaxes, f32()),
    softmax_of_nothing=case(softmaxes, f32(2, 0)),
    core_forms=case(core_forms, f32(2, 3), via="export", dims=["static"]),
)


@pytest.mark.parametrize(
    ("function", "op_type"),
    [(F.gelu, "Gelu"), (F.hardswish, "HardSwish"), (F.softplus, "Softplus"), (F.relu6, "Clip")],
)
def test_common_activations_are_one_node(function, op_type):
    assert op_types(check(function, (f32(3),))) == [op_type]
