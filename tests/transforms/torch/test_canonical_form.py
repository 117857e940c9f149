"""However a model is saved, `canonicalize-aten` leaves the same ops, and they give PyTorch's values."""

import io
from collections import Counter
from dataclasses import dataclass
from functools import cache

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from xdsl.passes import ModulePass

import torchdown
from support.harness import (
    Function,
    assert_same,
    bools,
    check_archive,
    convert,
    f32,
    leaves,
    op_types,
    run,
    save,
)
from torchdown.dialects import aten, prim
from torchdown.dialects.aten.schema import find_schema
from torchdown.ir import program, types
from torchdown.ir.scopes import scope_of
from torchdown.transforms.pipeline import route
from torchdown.transforms.torch.canonicalize_aten.aliases import ALIASES
from torchdown.transforms.torch.canonicalize_aten.rules import RULES

SPECS = ["f32[n,4,6,6]"]


class Conv1D(nn.Module):
    """GPT-2's linear layer."""

    def __init__(self):
        super().__init__()
        self.weight, self.bias = nn.Parameter(f32(6, 5)), nn.Parameter(f32(5))

    def forward(self, x):
        return torch.addmm(self.bias, x.view(-1, x.size(-1)), self.weight).view(x.size()[:-1] + (5,))  # noqa: RUF005


class Layers(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(
            [
                nn.Conv2d(4, 2, (3, 2), padding="same"),
                nn.ConvTranspose2d(4, 2, 3, 2, 1, 1, groups=2),
                *(nn.Linear(6, 2), nn.Linear(6, 2, bias=False), Conv1D()),
                *(nn.BatchNorm2d(4), nn.InstanceNorm2d(4, affine=True), nn.GroupNorm(2, 4)),
                *(nn.LayerNorm(6), nn.RMSNorm([6, 6])),
                *(nn.MaxPool2d(2), nn.AdaptiveAvgPool2d(1), nn.AdaptiveAvgPool2d(3), nn.ZeroPad2d(1)),
                *(nn.Upsample(scale_factor=2.0), nn.Upsample((3, 4), mode="bilinear")),
                *(nn.Softmax(-1), nn.SiLU(), nn.ReLU6(), nn.Sequential(nn.Tanh(), nn.Dropout())),
            ]
        )
        self.unbatched, self.strided = nn.Conv2d(4, 2, 1), nn.Linear(6, 2)
        for tensor in self.state_dict().values():
            tensor.copy_(torch.rand(tensor.shape) + 0.5)

    def forward(self, x):
        y = x.transpose(-1, -2).contiguous()
        return [layer(x) for layer in self.layers] + [
            self.unbatched(x[0]),
            self.strided(x.transpose(0, 1)),
            F.max_pool1d(x[:, 0], 2),
            F.scaled_dot_product_attention(x, y, x, is_causal=True),
            F.scaled_dot_product_attention(x, y, x, y > 1, scale=0.3),
            (1 - x @ y.mT * x.size(-1) ** -0.5).absolute(),
            x.type_as(y.double()),
            (x.size(0) * x[..., 1:]).view(x.size(0) * 4, -1).sum(),
        ]


@cache
def archives():
    torch.manual_seed(0)
    model, args = Layers().eval(), (f32(2, 4, 6, 6),)
    found = {via: save(model, args, via) for via in ("trace", "script")}
    exported = torch.export.export(model, args, dynamic_shapes=({0: torch.export.Dim.AUTO},))
    for name, each in (("export", exported), ("core", exported.run_decompositions())):
        torch.export.save(each, stream := io.BytesIO())
        found[name] = stream.getvalue()
    return model, found


def canonical(archive, specs, **options):
    module = torchdown.load(io.BytesIO(archive), specs, **options)
    steps = route(module)
    return torchdown.run_passes(module, steps[: steps.index("canonicalize-aten") + 1])


def formula(value):
    """How a value is computed, with the scope of each op on tensors."""
    op = value.owner
    if isinstance(op, prim.ConstantOp):
        return op.get("name") or repr(op.value)
    if not isinstance(op, aten.AtenOp | prim.ListOp):
        return "x"
    scope = f"@{scope_of(op)}" if types.is_tensor(value.type) else ""
    return f"{op.name}{scope}({', '.join(map(formula, op.operands))})"


def formulas(via):
    main = program.main_function(canonical(archives()[1][via], SPECS))
    return [formula(each) for each in main.body.block.last_op.operands]


def count(module, *names):
    return Counter(op.name for op in module.walk() if op.name.removeprefix("aten.") in names)


@pytest.mark.parametrize("via", ["script", "export", "core"])
def test_each_result_has_the_ops_operands_and_scopes_of_the_trace(via):
    assert formulas(via) == formulas("trace")


@pytest.mark.parametrize("via", ["trace", "script", "export", "core"])
def test_values_are_those_of_pytorch(via):
    model, saved = archives()
    x = f32(3, 4, 6, 6)
    assert_same(run(convert(saved[via], SPECS), (x,)), leaves(model(x)))


@pytest.mark.parametrize("via", ["trace", "core"])
def test_a_run_after_the_later_steps_changes_no_byte(via):
    archive = archives()[1][via]
    module = canonical(archive, SPECS)
    torchdown.run_passes(module, "simplify-checks,prune-state,scalar-type-analysis")
    torchdown.save(torchdown.run_passes(module), resumed := io.BytesIO())
    torchdown.convert(io.BytesIO(archive), direct := io.BytesIO(), SPECS)
    assert resumed.getvalue() == direct.getvalue()


def test_a_pass_after_functionalize_can_read_the_weight_of_every_linear_layer():
    shapes = {}

    @dataclass(frozen=True)
    class Measure(ModulePass):
        name = "measure"

        def apply(self, ctx, op):
            b = torchdown.AtenBuilder()
            layers = filter(None, (b.match(each, "aten.linear") for each in op.walk()))
            shapes.update({layer.weight.name: layer.weight.array.shape for layer in layers})

    torchdown.convert(
        io.BytesIO(archives()[1]["core"]), io.BytesIO(), SPECS, after={"functionalize": Measure()}
    )
    plain = dict.fromkeys(["layers.2.weight", "layers.3.weight", "strided.weight"], (2, 6))
    assert shapes == plain | {"layers.4.weight.T": (5, 6)}


def test_a_weight_that_is_stored_transposed_is_written_as_it_was():
    model = convert(save(Conv1D(), (f32(2, 3, 6),)), ["f32[n,3,6]"])
    assert {each.name: each.dims for each in model.graph.initializer} == {"weight": [6, 5], "bias": [5]}


def test_a_dimension_matches_from_either_end():
    module = canonical(save(nn.Softmax(-1), via="script"), ["f32[2,3]"])
    softmax, b = next(op for op in module.walk() if op.name == "aten.softmax.int"), torchdown.AtenBuilder()
    assert [bool(b.match(softmax, dim=dim)) for dim in (-2, -1, 0, 1)] == [False, True, False, True]


@pytest.mark.parametrize("masked", [False, True])
def test_a_fused_transformer_layer_has_the_layers_of_an_exported_one(masked):
    class Encoder(nn.Module):
        def __init__(self):
            super().__init__()
            self.layer = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)

        def forward(self, x, padding):
            return self.layer(x, src_key_padding_mask=padding if masked else None)

    model, args = Encoder().eval(), (f32(2, 3, 4), bools(2, 3) | torch.tensor([[False], [True]]))
    traced, specs = save(model, args), ["f32[2,3,4]", "bool[2,3]"]
    assert count(torchdown.load(io.BytesIO(traced)), "_transformer_encoder_layer_fwd")
    wanted = {"aten.linear": 4, "aten.layer_norm": 2, "aten.scaled_dot_product_attention": 1}
    for archive in (traced, save(model, args, "export")):
        assert (
            count(canonical(archive, specs), "linear", "layer_norm", "scaled_dot_product_attention") == wanted
        )
    check_archive(traced, args)  # The second sample attends to nothing, and is NaN.


@pytest.mark.parametrize("passes", ["to-aten", "to-aten,decompose{core=true}"])
def test_joined_attention_still_gives_zeros_for_scores_that_overflow(passes):
    def attend(query, key, mask):
        return [F.scaled_dot_product_attention(query, key, key, each) for each in (None, mask)]

    query, mask = f32(2, 3, 4).abs(), torch.tensor([[True], [False], [True]]).repeat(1, 5)
    query[:, 0] = 1e30
    args = query, f32(2, 5, 4).abs() * -1e20, mask
    exported = torch.export.export(Function(attend), args).run_decompositions()
    torch.export.save(exported, stream := io.BytesIO())
    joined = canonical(stream.getvalue(), None)
    assert count(joined, "scaled_dot_product_attention").total() == 2
    module = torchdown.run_passes(torchdown.load(io.BytesIO(stream.getvalue())), passes)
    assert_same(list(torchdown.run(module, leaves(args)).values()), leaves(exported.module()(*args)))


@pytest.mark.parametrize(
    ("lowered", "nodes"),
    [("aten.clone", ["Neg", "Abs"]), ("aten.absolute.*", ["Neg"]), ("aten.abs", ["Abs"])],
)
def test_an_op_that_a_plugin_lowers_is_neither_removed_nor_renamed_nor_made(lowered, nodes, tmp_path):
    plugin = tmp_path / "negating.py"
    plugin.write_text(f"import torchdown\ntorchdown.lowers({lowered!r})(lambda b, x: b.Neg(x))\n")
    (text := tmp_path / "model.mlir").write_text("""
        func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
          %copy = aten.clone(%x) : tensor<2xf32>
          %y = aten.absolute(%copy) : tensor<2xf32>
          return %y : tensor<2xf32>
        }
    """)
    module = torchdown.run_passes(torchdown.load(text, plugins=[plugin]))
    assert [op.op_type for op in module.walk() if op.name.startswith("onnx.")] == nodes


def test_an_op_can_be_removed_by_its_saved_name():
    archive = save(lambda x: x.sigmoid() * x, (f32(2),))
    assert op_types(convert(archive, ["f32[2]"], remove_ops=["aten.sigmoid"])) == ["Mul"]


def test_every_rule_is_for_an_operator_that_exists():
    assert [name for name in RULES if find_schema(name) is None] == []


def test_an_alias_takes_the_operands_of_its_operator_with_the_same_defaults():
    def kind(type):
        return "Tensor" if type.kind == "Scalar" else type.kind

    def fits(old, new):
        if len(old.arguments) > len(new.arguments) or len(old.arguments) < new.required_count:
            return False
        return all(
            kind(a.type.required) == kind(b.type.required) and (not a.has_default or a.default == b.default)
            for a, b in zip(old.arguments, new.arguments)
        )

    pairs = ((find_schema(f"aten.{old}"), find_schema(f"aten.{new}")) for old, new in ALIASES.items())
    assert [old.op_name for old, new in pairs if not fits(old, new)] == []
