"""What the sizes of inputs and outputs are called in the ONNX file."""

import io
from functools import cache

import pytest
import torch
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument

import torchdown
from support.harness import convert, f32, leaves, run, save


def shapes(ports):
    return [[d.dim_param or d.dim_value for d in x.type.tensor_type.shape.dim] for x in ports]


def assert_names_hold(model, *args):
    """Each name stands for one size, and each formula gives it."""
    arrays, sizes = [*leaves(args), *run(model, args)], {}
    for names, array in zip(shapes([*model.graph.input, *model.graph.output]), arrays, strict=True):
        for name, size in zip(names, array.shape, strict=True):
            assert sizes.setdefault(str(name), size) == size or not name
    assert all(eval(name, {}, sizes) == size for name, size in sizes.items() if name != "0")


@cache
def exported():
    n, m = torch.export.Dim("n"), torch.export.Dim("m")
    args, free = (f32(3), f32(3, 4), f32(6)), (({0: n}, {0: n, 1: m}, {0: 2 * n}),)
    return save(lambda x, y, z: (x[:, None] + y, z + 1), args, "export", free)


def test_a_symbol_reaches_the_inputs_that_have_no_spec():
    model = convert(exported(), ["f32[rows]"])
    (_, (rows, columns), doubled) = shapes(model.graph.input)
    assert (rows, doubled) == ("rows", ["2*rows"])
    assert shapes(model.graph.output) == [["rows", columns], ["2*rows"]]
    assert_names_hold(model, f32(2), f32(2, 5), f32(4))
    with pytest.raises((Fail, InvalidArgument), match="exported as 2.k and k"):
        run(model, (f32(2), f32(2, 5), f32(5)))


def test_inputs_that_have_no_spec_are_still_checked():
    free = (({0: torch.export.Dim("n")},) * 3,)
    archive = save(lambda x, y, z: x + y + z, (f32(3), f32(3), f32(3)), "export", free)
    model = convert(archive, ["f32[rows]"])
    assert shapes([*model.graph.input, *model.graph.output]) == [["rows"]] * 4
    assert_names_hold(model, f32(4), f32(4), f32(4))
    for sizes in ((4, 1, 4), (4, 4, 1), (1, 4, 4)):  # They would broadcast.
        with pytest.raises((Fail, InvalidArgument), match="exported as equal"):
            run(model, tuple(map(f32, sizes)))


def test_a_symbol_is_not_taken_for_one_of_the_file():
    columns = shapes(convert(exported()).graph.input)[1][1]
    model = convert(exported(), [f"f32[{columns}]"])
    assert len(set(shapes(model.graph.input)[1])) == 2
    assert_names_hold(model, f32(2), f32(2, 5), f32(4))


def test_a_fixed_size_reaches_the_inputs_that_have_no_spec():
    assert shapes(convert(exported(), ["f32[7]"]).graph.input)[1][0] == 7


def checked(x, y, z, flag: bool):
    assert x.size(0) == y.size(0)
    if flag:
        assert z.size(0) == x.size(0)
    return x + y, y * 2, z * 2


def test_sizes_that_a_check_holds_equal_share_a_name():
    model = convert(save(checked, via="script"), ["f32[a]", "f32[b]", "f32[c]", "bool[]"])
    assert shapes(model.graph.input) == [["a"], ["b"], ["c"], []]
    assert shapes(model.graph.output) == [["a"], ["a"], ["c"]]


def test_without_the_check_they_do_not(tmp_path):
    archive, specs = save(checked, via="script"), ["f32[a]", "f32[b]", "f32[c]", "flag=False"]
    assert shapes(convert(archive, specs, checks=False).graph.output) == [["output_0_dim0"], ["b"], ["c"]]
    torchdown.save(torchdown.run_passes(torchdown.load(io.BytesIO(archive), specs)), tmp_path / "ir.mlir")
    renamed = convert((tmp_path / "ir.mlir").read_bytes(), ["f32[p]", "f32[q]", "f32[b]"])
    assert shapes(renamed.graph.output)[2] == ["b"]


def derived(x, y, z):
    return x + y, (x + y) * 2, x + y + z, x[::2], torch.cat([x, y]), x[1:][::2][1:], x[:4]


def test_derived_sizes_have_short_names():
    archive, specs = save(derived, via="script"), ["f32[n]", "f32[m]", "f32[output_2_dim0]"]
    model = convert(archive, specs)
    names = [
        "output_0_dim0",
        "output_0_dim0",
        "output_2_dim0_",
        "(n+1)//2",
        "m+n",
        "output_5_dim0",
        "min(4,n)",
    ]
    assert shapes(model.graph.output) == [[name] for name in names]
    summary = torchdown.convert(io.BytesIO(archive), io.BytesIO(), specs)
    assert list(summary.outputs.values()) == [f"f32[{name}]" for name in names]
    for sizes in ((1, 1, 5), (1, 4, 4), (7, 1, 1), (0, 1, 1)):
        assert_names_hold(model, *map(f32, sizes))


def test_a_size_broadcasts_with_a_slice_of_itself_to_itself():
    def positions(x):
        frames = torch.nn.functional.avg_pool1d(x, 4, 2)
        return frames + torch.nn.functional.pad(frames, [0, 1])[:, :-1]

    assert shapes(convert(save(positions, via="script"), ["f32[b,t]"]).graph.output) == [["b", "t//2-1"]]


def test_a_formula_reaches_the_outputs_of_an_onnx_model():
    anonymous = convert(save(derived, via="script"), ["f32[?]"] * 3).SerializeToString()
    model = convert(anonymous, ["f32[n]", "f32[m]", "f32[n+m]"])
    assert shapes(model.graph.output)[4] == shapes(model.graph.input)[2] == ["m+n"]
    named = convert(save(derived, via="script"), ["f32[a]", "f32[b]", "f32[c]"]).SerializeToString()
    for source in (anonymous, named):
        assert shapes(convert(source, ["f32[n]", "f32[m]", "f32[k]"]).graph.output)[4] == ["m+n"]
