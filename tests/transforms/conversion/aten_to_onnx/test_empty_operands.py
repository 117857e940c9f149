"""Where PyTorch makes an exception of an empty operand, so does the ONNX file, or else its run fails."""

import pytest
import torch
import torch.nn.functional as F

from support.harness import case, check, f32, op_types, run, table
from torchdown import CompileError

IGNORED = torch.zeros(2, dtype=torch.long)

test_as_in_pytorch = table(
    convolution_without_channels=case(F.conv1d, f32(2, 0, 5), f32(3, 0, 3), f32(3)),
    unbatched_convolution=case(F.conv2d, f32(0, 5, 4), f32(3, 0, 3, 2)),
    addmv_without_rows=case(lambda *x: torch.addmv(*x, beta=2), f32(1), f32(0, 3), f32(3)),
    addmv_without_columns=case(torch.addmv, f32(1), f32(3, 0), f32(0)),
    addmv_that_ignores_its_term=case(lambda *x: torch.addmv(*x, beta=0), f32(), f32(0, 3), f32(3)),
    addmv_of_a_scalar=case(torch.addmv, f32(), f32(0, 3), f32(3), dims=["static"]),
    no_queries=case(F.scaled_dot_product_attention, f32(1, 0, 8), f32(2, 6, 8), f32(2, 6, 5)),
    no_keys=case(F.scaled_dot_product_attention, f32(1, 3, 8), f32(2, 0, 8), f32(2, 0, 5)),
    no_batch=case(F.scaled_dot_product_attention, f32(3, 8), f32(0, 6, 8), f32(0, 6, 5), dims=["static"]),
    no_samples=case(torch.trapezoid, f32(2, 0).long(), dims=["static"]),
    no_samples_at_wider_places=case(torch.trapezoid, f32(2, 0).half(), f32(0), dims=["static"]),
    no_samples_to_broadcast=case(torch.trapezoid, f32(1, 0), f32(3, 0), dims=["static"]),
    no_samples_of_any_size=case(torch.trapezoid, f32(2, 0), f32(2, 0)),
    moments_of_a_layer=case(lambda x: torch.native_layer_norm(x, [0], None, None, 1e-5), f32(2, 0)),
    moments_of_groups=case(lambda x: torch.native_group_norm(x, None, None, 2, 4, 0, 2, 1e-5), f32(2, 4, 0)),
    no_pixels=case(lambda x: F.pixel_unshuffle(x, 3), f32(2, 2, 0, 6)),
    no_classes=case(lambda x, y: F.cross_entropy(x, y, ignore_index=0, reduction="none"), f32(2, 0), IGNORED),
    no_weights=case(lambda *x: F.nll_loss(*x, ignore_index=0, reduction="sum"), f32(2, 0), IGNORED, f32(0)),
)


@pytest.mark.parametrize(
    ("function", "specs", "usual", "empty"),
    [
        (torch.addmv, ["f32[]", "f32[n,3]", "f32[3]"], [(), (2, 3), (3,)], [(), (0, 3), (3,)]),
        (torch.trapezoid, ["f32[1,n]", "f32[3,n]"], [(1, 4), (3, 4)], [(1, 0), (3, 0)]),
        (lambda x: torch.trapezoid(x.long()), ["f32[n]"], [(4,)], [(0,)]),
        (lambda x: F.pixel_unshuffle(x, 2), ["f32[n,3,4,4]"], [(2, 3, 4, 4)], [(0, 3, 4, 4)]),
        (
            lambda query, x: F.scaled_dot_product_attention(query, x, x),
            ["f32[3,8]", "f32[n,6,8]"],
            [(3, 8), (2, 6, 8)],
            [(3, 8), (0, 6, 8)],
        ),
    ],
)
def test_a_run_fails_where_the_exception_would_cost_a_known_size(function, specs, usual, empty):
    model = check(function, [f32(*shape) for shape in usual], inputs=specs)
    with pytest.raises(Exception, match="operands that are not empty"):
        run(model, [f32(*shape) for shape in empty])


def test_attention_without_broadcasting_pays_nothing():
    model = check(lambda x: F.scaled_dot_product_attention(x, x, x), [f32(2, 3, 8)], inputs=["f32[n,t,8]"])
    assert not {"If", "Size", "Gather"} & {*op_types(model)}


def test_trilinear_does_not_broadcast_its_last_operand():
    def bilinear(x, weight, y):
        return torch._trilinear(x, weight, y, [1, 3], [0], [1, 2], [2, 3])

    weight, specs = f32(4, 2, 3), ["f32[n,2]", "f32[4,2,3]", "f32[m,3]"]
    runs = ([f32(n, 2), weight, f32(m, 3)] for n, m in ((2, 2), (0, 0), (1, 0), (1, 2)))
    model, odd = check(bilinear, *runs, inputs=specs), [f32(0, 2), weight, f32(1, 3)]
    assert bilinear(*odd).shape == (1, 4)
    with pytest.raises(Exception, match="no broadcasting of a later operand"):
        run(model, odd)
    with pytest.raises(CompileError, match="no broadcasting of a later operand"):
        check(bilinear, odd)
