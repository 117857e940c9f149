"""Embeddings and bags on packed tables."""

import pytest
import torch
from torch import nn
from torch.ao import quantization
from torch.ao.nn import quantized

import torchdown
from support import harness
from support.dynamic_models import FORMS, largest_weight, quantize, save
from support.harness import f32, i64

ops = torch.ops.quantized
QCONFIGS = {
    8: quantization.float_qparams_weight_only_qconfig,
    4: quantization.float_qparams_weight_only_qconfig_4bit,
}
NAMES = ("byte", "4bit", "2bit")


def check(model, *runs, form="trace", inputs=None):
    """Against the module itself, since PyTorch 2.13 saves tables of four bits that it cannot load."""
    converted = harness.convert(save(model, runs[0], form), inputs or harness.specs_of(runs[0]))
    for args in runs:
        harness.assert_same(harness.run(converted, args), harness.leaves(model(*args)))
    return converted


def indices(*shape):
    return i64(*shape, low=0, high=20)


def embedding(bits, rows=20, width=8):
    """PyTorch's conversion leaves the module's dtype at 8 bits."""
    model = quantize(nn.Sequential(nn.Embedding(rows, width)), QCONFIGS[bits])
    model[0].dtype = torch.quint8 if bits == 8 else torch.quint4x2
    return model


class Bag(nn.Module):
    def __init__(self, **options):
        super().__init__()
        self.bag = nn.EmbeddingBag(20, 8, **options)

    def forward(self, indices, offsets, weights):
        return self.bag(indices, offsets), self.bag(indices, offsets, weights)


class Matrix(Bag):
    def forward(self, indices, weights):
        return self.bag(indices), self.bag(indices, None, weights)


class Pruned(Bag):
    def forward(self, indices, offsets, mapping):
        return self.bag(indices, offsets, None, mapping)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("bits", [8, 4])
def test_embeddings(bits, form):
    check(embedding(bits), (indices(2, 3),), (indices(1, 0),), form=form, inputs=["i64[a,b]"])


@pytest.mark.parametrize("bits", [8, 4])
def test_a_table_keeps_its_size(bits):
    model = check(embedding(bits, 1000, 128), (indices(5).int(),))
    assert largest_weight(model) == "UINT8"
    assert model.ByteSize() < 1000 * (128 + 8) * bits / 8 + 6000


@pytest.mark.parametrize("bits", [8, 4])
@pytest.mark.parametrize("options", [{"mode": "sum"}, {"mode": "mean", "include_last_offset": True}])
def test_bags(bits, options):
    """PyTorch's quantized bag sums, whatever its mode."""
    model = quantize(Bag(**options), QCONFIGS[bits])
    model.bag.include_last_offset = "include_last_offset" in options
    runs = (indices(7), torch.tensor([0, 2, 2, 7]), f32(7)), (indices(3), torch.tensor([0, 3]), f32(3))
    runs += ((indices(6), torch.tensor([2, 4, 6]), f32(6)),)
    check(model, *runs, form="script" if bits == 4 else "trace", inputs=["i64[n]", "i64[m]", "f32[n]"])


@pytest.mark.parametrize("bits", [8, 4])
def test_bags_of_one_length(bits):
    check(quantize(Matrix(), QCONFIGS[bits]), (indices(3, 4), f32(3, 4)), form="script")


@pytest.mark.parametrize("bits", [8, 4])
def test_pruned_tables(bits):
    model = quantize(Pruned(), QCONFIGS[bits])
    model.bag.pruned_weights = True
    mapping, offsets = i64(20, low=-1, high=4).int(), torch.tensor([0, 4])
    runs = (torch.arange(20), offsets, mapping), (indices(20), offsets, mapping[:1] * 0)
    check(model, *runs, form="script", inputs=["i64[20]", "i64[2]", "i32[n]"])
    check(model, runs[0], form="script")


@pytest.mark.parametrize("name", NAMES)
def test_fused_tables(name):
    table = getattr(ops, f"embedding_bag_{name}_prepack")(f32(20, 8))
    bags, unpack = (getattr(ops, f"embedding_bag_{name}_{end}") for end in ("rowwise_offsets", "unpack"))

    def program(indices, offsets, weights, mapping):
        return (
            bags(table, indices, offsets),
            bags(table, indices, offsets, False, 0, True, weights, mapping, True),
            bags(table, indices.view(2, 3)),
            unpack(table),
        )

    harness.check(program, (indices(6), torch.tensor([0, 1, 6]), f32(6), i64(20, low=-1, high=9).int()))


@pytest.mark.parametrize("name", NAMES)
def test_fusing_gives_the_same_bytes(name):
    table = f32(6, 8)
    table[0], table[1] = 0, 0.3
    prepack = getattr(ops, f"embedding_bag_{name}_prepack")
    harness.check(prepack, (table,), opset=26)  # The bytes of a float need BitCast, unless it is a weight.
    harness.check(lambda x: prepack(table)[x], (torch.arange(6),))


def test_unpacking_and_packing_again():
    class Repacked(nn.Module):
        def __init__(self):
            super().__init__()
            self.packed = embedding(8)[0]._packed_params._packed_weight

        def forward(self, indices):
            table = torch.ops.quantized.embedding_bag_unpack(self.packed)
            packed = torch.ops.quantized.embedding_bag_prepack(table)
            return table.dequantize(), torch.ops.quantized.embedding_byte(packed, indices)

    check(Repacked(), (indices(3),), form="script")


def test_a_table_of_other_bits_is_refused():
    model = embedding(4, width=32)
    model[0].dtype = torch.quint8
    with pytest.raises(torchdown.CompileError, match="reads a table of 8 bits, and gets one of 4"):
        harness.convert(harness.save(model, via="script"), ["i64[3]"])


def test_four_bits_outside_a_table_are_refused():
    class Bare(nn.Module):
        def __init__(self):
            super().__init__()
            self.table = quantized.Embedding.weight(embedding(4)[0])

        def forward(self, x):
            return x + self.table.dequantize()

    with pytest.raises(torchdown.CompileError, match="quint4x2"):
        harness.convert(harness.save(Bare(), via="script"), ["f32[20,8]"])
