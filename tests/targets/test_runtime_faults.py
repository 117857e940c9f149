"""Valid graphs that kill ONNX Runtime, or that it gets wrong, are written so that it runs them rightly."""

import pytest
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from support.harness import case, check, f32, run, table
from torchdown import CompileError

torch.manual_seed(0)
WEIGHT = f32(4, 5)


class AfterAKernel(nn.Module):
    """An empty tensor that the runtime has made has no memory, unlike one from NumPy."""

    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x.sin())


def at_sizes(function, spec, *shapes, **options):
    dtype = torch.half if spec.startswith("f16") else torch.float
    runs = ([f32(*shape).to(dtype)] for shape in shapes)
    return check(AfterAKernel(function).to(dtype).eval(), *runs, inputs=[spec], **options)


@pytest.mark.parametrize("layer", [nn.RNN, nn.GRU, nn.LSTM])
@pytest.mark.parametrize(
    ("dtype", "opset", "bidirectional"), [("f32", 13, True), ("f32", 20, False), ("f16", 20, True)]
)
def test_recurrent_layers_take_an_empty_batch(layer, dtype, opset, bidirectional):
    model = layer(3, 4, 2, bidirectional=bidirectional)
    at_sizes(model, f"{dtype}[t,b,3]", (5, 2, 3), (5, 0, 3), opset=opset)


@pytest.mark.parametrize("layer", [nn.GRU, nn.LSTM])
def test_a_sequence_without_steps_fails_as_in_pytorch(layer):
    model = at_sizes(layer(3, 4), "f32[t,b,3]", (5, 2, 3))
    with pytest.raises(Exception, match="Gather"):
        run(model, [f32(0, 2, 3)])


@pytest.mark.parametrize(
    "function",
    [
        lambda x: torch.einsum("abc,adc->abd", x, x),
        lambda x: torch.einsum("abc,cba->ab", x, x.permute(2, 1, 0)),
        lambda x: torch.einsum("aba->b", x[:, :, :1].expand(-1, -1, x.size(0)) + 1),
        lambda x: torch.tensordot(x[..., None], x.transpose(0, 1)[:, None], ([0, 1], [2, 0])),
    ],
)
def test_contractions_take_empty_operands(function):
    at_sizes(function, "f32[a,b,c]", (2, 3, 4), (0, 3, 4), (2, 0, 4), (0, 0, 4))


def test_a_contraction_over_nothing_is_zero():
    at_sizes(lambda x: torch.einsum("ab,cb->ac", x, x), "f32[a,b]", (2, 3), (2, 0))
    at_sizes(lambda x: torch.einsum("ab,cb->ac", x, x), "f32[2,0]", (2, 0))


@pytest.mark.parametrize("opset", [13, 20])
def test_group_norm_takes_no_positions(opset):
    at_sizes(nn.GroupNorm(2, 4), "f32[n,4,t]", (3, 4, 5), (3, 4, 0), (0, 4, 5), opset=opset)


@pytest.mark.parametrize("opset", [13, 20, 23])
def test_norms_take_rows_without_elements(opset):
    def normalized(x):
        return (
            F.layer_norm(x, x.shape[2:]),
            F.layer_norm(x, x.shape[1:], x[0]),
            F.rms_norm(x, x.shape[2:], x[0, 0]),
        )

    at_sizes(normalized, "f32[2,3,t]", (2, 3, 5), (2, 3, 0), opset=opset)


@pytest.mark.parametrize("opset", [13, 20])
def test_reshaping_an_empty_batch(opset):
    def reshaped(x):
        y = F.pad(x, (0, 0, 1, 0))
        batch, steps = y.shape[:2]
        return y.reshape(batch, 2, steps * 2), x.reshape(x.size(1), 4, x.size(0))

    at_sizes(reshaped, "f32[n,t,4]", (2, 3, 4), (0, 3, 4), (2, 0, 4), (0, 0, 4), opset=opset)


def project(x):
    return x @ WEIGHT.to(x.dtype)


test_products_of_transposed_batches = table(
    halves=case(lambda x: project(x.transpose(0, 1)), f32(2, 3, 4).half()),
    on_the_right=case(lambda x: WEIGHT.half() @ x.permute(1, 2, 0), f32(2, 3, 5).half()),
    scaled=case(lambda x: project(x.permute(1, 2, 0) / 3), f32(4, 3, 2).half()),
    cast=case(lambda x: project(x.permute(1, 2, 0, 3).float()), f32(2, 3, 2, 4).double()),
    widened=case(lambda x: project(x.bfloat16().transpose(0, 1)).float().isnan(), f32(2, 3, 4)),
)


def resize_in_a_loop(x: Tensor, steps: Tensor):
    for step in range(int(steps)):
        if step != 1:
            coarse = F.interpolate(x, size=step + 3, mode="linear")
            x = x + F.interpolate(coarse, size=x.shape[-1:], mode="linear")
    return x


def resize_after_a_loop(x: Tensor, steps: Tensor):
    size = 2
    for step in range(int(steps)):
        size += step
    return F.interpolate(x, size=size, mode="linear")


@pytest.mark.parametrize("function", [resize_in_a_loop, resize_after_a_loop])
def test_resizing_to_a_size_from_a_loop(function):
    runs = ([f32(2, 3, 9), torch.tensor(steps)] for steps in (3, 0))
    check(function, *runs, inputs=["f32[n,3,t]", "i64[]"], via="script")


def test_a_masked_window_pools_to_minus_infinity():
    check(lambda x: F.max_pool1d(x.masked_fill(x < 1, -torch.inf), 2), [f32(2, 3, 8)])
    check(lambda x: F.max_pool2d(F.max_pool2d(x.relu().log().mT, 2), 1), [f32(2, 16, 8, 8)])


@pytest.mark.parametrize(("dtype", "term"), [(torch.int32, 2**31 - 1), (torch.int64, -(2**62 - 1))])
def test_a_sum_of_millions_of_large_integers_is_exact(dtype, term):
    runs = ([torch.full([count], term, dtype=dtype)] for count in (3, 2**22 + 2**18 + 1))
    check(lambda x: x.sum(), *runs, inputs=[f"i{dtype.itemsize * 8}[n]"])


def collects_rows_in_bf16(x):
    rows = []
    for i in range(x.size(0)):
        rows.append(x[i].to(torch.bfloat16))
    return torch.cat(rows).float()


def test_a_list_of_bf16_that_starts_empty():
    check(collects_rows_in_bf16, [f32(3, 2)], inputs=["f32[n,2]"], via="script")


def divides_by_zero(x: Tensor, way: Tensor):
    if int(way) == 1:
        x = x // 0
    elif int(way) == 2:
        x = x % torch.tensor([1, 0], dtype=x.dtype) + x.fmod(0)
    elif int(way) == 3:
        x = x + x.size(1) // 0
    return x


@pytest.mark.parametrize("dtype", ["int8", "int64"])
def test_a_constant_divisor_of_zero_fails_only_the_runs_that_divide(dtype):
    x, ways = torch.ones(3, 2, dtype=getattr(torch, dtype)), torch.arange(4)
    runs = [x, ways[0]], [x[:0], ways[1]], [x[:0], ways[2]]
    model = check(divides_by_zero, *runs, inputs=[f"{dtype}[n,2]", "i64[]"], via="script")
    for way in ways[1:]:
        with pytest.raises(Exception, match="a divisor that is not 0"):
            run(model, [x, way])


def test_a_division_by_zero_that_every_run_makes_is_refused():
    with pytest.raises(CompileError, match="divides integers by zero"):
        check(lambda x: x // 0, [torch.ones(0, dtype=torch.long)], inputs=["i64[2]"])
