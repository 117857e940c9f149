import io
import json
import math

import onnx
import pytest
import torch
from torch import nn

from support.harness import check, check_archive, convert, f32, i64, op_types, save
from torchdown import CompileError
from torchdown.tools import cli, opt

pytestmark = pytest.mark.filterwarnings("ignore")
ops = torch.ops.torchao


@pytest.fixture(scope="module", autouse=True)
def ao():
    """Importing it takes seconds, which collecting the tests should not."""
    import torchao.quantization

    return torchao.quantization


BLOCKS = [[2, 6, 8], [1, 1, 8], [2, 1, 8], [1, 1, 4], [1, 3, 2], [2, 3, 1]]


@pytest.mark.parametrize(
    ("mapping", "dtype", "levels"),
    [
        ("SYMMETRIC", torch.float32, (torch.int8, None, None)),
        ("SYMMETRIC", torch.bfloat16, (torch.uint8, 0, 15)),
        ("SYMMETRIC_NO_CLIPPING_ERR", torch.float32, (torch.int8, -8, 7)),
        ("ASYMMETRIC", torch.bfloat16, (torch.int8, None, None)),
        ("ASYMMETRIC", torch.float32, (torch.int32, -1000, 1000)),
    ],
)
def test_parameters_levels_and_back(mapping, dtype, levels):
    def round_trips(x):
        x, results = x.to(dtype), []
        for i, block in enumerate(BLOCKS):
            kept = (None, torch.int32, levels[0])[i % 3]
            scale, zero = ops.choose_qparams_affine(x, mapping, block, *levels, None, None, kept, i % 2 == 1)
            whole = ops.quantize_affine(x, block, scale, zero, *levels)
            real = ops.dequantize_affine(whole, block, scale, zero, *levels, dtype)
            results += [scale.float(), zero.float(), whole, real.float()]
        return results

    x = f32(2, 6, 8)
    x[0, 0], x[0, 1] = 0, x[0, 1].abs()
    check(round_trips, [x], via="export", opset=13 if levels[1] else 20)


class Stored(nn.Module):
    def __init__(self, block, zero_dtype):
        super().__init__()
        self.block, count = block, 96 // math.prod(block)
        self.register_buffer("levels", i64(2, 6, 8, low=-128, high=128).char())
        self.register_buffer("scale", f32(count).abs())
        self.register_buffer("zero", zero_dtype and (f32(count) * 20).clamp(-99, 99).to(zero_dtype))

    def forward(self, x):
        return x + ops.dequantize_affine(self.levels, self.block, self.scale, self.zero, torch.int8)


@pytest.mark.parametrize("block", BLOCKS, ids=str)
def test_stored_levels(block):
    for zero_dtype, opset in ((None, 13), (torch.int32, 21), (torch.float32, 20)):
        check(Stored(block, zero_dtype).eval(), [f32(8)], via="export", opset=opset)


def configurations(ao):
    groups = torch.int4, ao.PerGroup(32)
    return {
        "int8": ao.Int8WeightOnlyConfig(),
        "int8_groups": ao.Int8WeightOnlyConfig(granularity=ao.PerGroup(32)),
        "int8_dynamic": ao.Int8DynamicActivationInt8WeightConfig(),
        "int8_asymmetric": ao.Int8DynamicActivationInt8WeightConfig(
            act_mapping_type=ao.MappingType.ASYMMETRIC
        ),
        "int4": ao.IntxWeightOnlyConfig(*groups),
        "int2_channels": ao.IntxWeightOnlyConfig(torch.int2, ao.PerAxis(0), ao.MappingType.ASYMMETRIC),
        "int4_dynamic": ao.Int8DynamicActivationIntxWeightConfig(*groups),
    }


def quantized(ao, config):
    model = nn.Sequential(nn.Linear(128, 96)).eval()
    ao.quantize_(model, config)
    return model


@pytest.mark.parametrize(
    ("name", "form"),
    [
        *((name, "subclass") for name in ("int8", "int8_dynamic", "int4", "int2_channels", "int4_dynamic")),
        *((name, "decomposed") for name in ("int8_groups", "int8_asymmetric")),
    ],
)
def test_quantize_(ao, name, form):
    model, stream = quantized(ao, configurations(ao)[name]), io.BytesIO()
    program = torch.export.export(model, (f32(2, 5, 128),), dynamic_shapes=[{1: torch.export.Dim.DYNAMIC}])
    torch.export.save(program if form == "subclass" else program.run_decompositions({}), stream)
    runs, opset = ([f32(2, 5, 128)], [f32(2, 3, 128) * 9]), 21 if form == "subclass" else 13
    converted = check_archive(stream.getvalue(), *runs, inputs=["f32[2,t,128]"], via="export", opset=opset)
    weight = max(converted.graph.initializer, key=lambda tensor: len(tensor.raw_data))
    assert "INT" in onnx.TensorProto.DataType.Name(weight.data_type)
    assert len(weight.raw_data) == 128 * 96 // (2 if name.startswith("int4") else 1)


def test_training_with_fake_quantization(ao):
    from torchao.quantization.qat import QATConfig

    base = configurations(ao)["int4_dynamic"]
    model = quantized(ao, QATConfig(base, step="prepare"))
    check(model, [f32(2, 128)], via="export")
    ao.quantize_(model, QATConfig(base, step="convert"))
    assert "DequantizeLinear" in op_types(check(model, [f32(2, 128)], via="export"))


@pytest.mark.parametrize(("opset", "dtype"), [(13, torch.float32), (21, torch.float16)])
def test_an_embedding_dequantizes_only_its_rows(ao, opset, dtype):
    model = nn.Sequential(nn.Embedding(50, 64, dtype=dtype)).eval()
    ao.quantize_(model, configurations(ao)["int4"], lambda module, _: isinstance(module, nn.Embedding))
    found = op_types(check(model, [i64(2, 3, low=0, high=50)], via="export", opset=opset))
    assert "Gather" not in found[found.index("DequantizeLinear") :]


@pytest.mark.parametrize(("dtype", "low"), [(torch.int8, -8), (torch.uint8, 0)])
def test_four_bits_of_an_odd_count(dtype, low):
    levels, zeros = (i64(3, size, low=low, high=low + 16).to(dtype) for size in (9, 3))
    scales = f32(3, 3)

    def product(x):
        return x @ ops.dequantize_affine(levels, [1, 3], scales, zeros, dtype)

    model = check(product, [f32(2, 3)], via="export", opset=21)
    assert sorted(len(each.raw_data) for each in model.graph.initializer) == [5, 14, 36]


def test_the_tools_see_into_the_weights(ao, tmp_path, capsys):
    path = tmp_path / "model.pt2"
    path.write_bytes(save(quantized(ao, configurations(ao)["int4"]), [f32(2, 128)], "export"))
    assert opt.main([str(path), "--opset", "21", "-p", "to-onnx", "--check"]) == 0
    assert "OpaqueConstant" in capsys.readouterr().out
    assert cli.main(["inspect", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["modules"]["parameters"] == 96 * (128 + 4 + 4 + 1)


def test_what_is_not_portable_is_refused(ao):
    from torchao.prototype.quantization.int4 import PrototypeInt4WeightOnlyConfig

    for config, advice in (
        (PrototypeInt4WeightOnlyConfig(group_size=32), "one kind of processor.*IntxWeightOnlyConfig"),
        (ao.Float8WeightOnlyConfig(), "float8 is not supported"),
    ):
        with pytest.raises(CompileError, match=advice):
            convert(save(quantized(ao, config), [f32(2, 128)], "export"))


def test_another_subclass_must_be_unwrapped():
    from torch.testing._internal.two_tensor import TwoTensor

    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.weight = nn.Parameter(TwoTensor(f32(3), f32(3)))

        def forward(self, x):
            return x + self.weight.a

    with pytest.raises(CompileError, match="weight is a tensor subclass, .*TwoTensor.*run_decompositions"):
        convert(save(Model().eval(), [f32(3)], "export"))
    stream = io.BytesIO()
    torch.export.save(torch.export.export(Model().eval(), (f32(3),)).run_decompositions(), stream)
    check_archive(stream.getvalue(), [f32(3)], via="export")
