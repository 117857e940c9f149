"""Fuzz the JSON of .pt2 files, operator schemas and input specs."""

import json

import pytest
import torch
from torch._higher_order_ops import scan, while_loop

from support.fuzzing import fuzz, mutate_json, mutate_text
from support.harness import f32, save
from support.zips import members, source, zipped
from torchdown import CompileError
from torchdown.dialects.aten.schema import overloads, parse_schema
from torchdown.frontends.detect import read_model
from torchdown.ir.specs import parse_spec
from torchdown.ir.structure import verify
from torchdown.ir.text import to_text


class Varied(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(2, 2)
        self.register_buffer("total", torch.zeros(2))

    def forward(self, x, scale):
        with torch.autocast("cpu"):
            y = self.linear(x).float()
        y = torch.cond(y.sum() > 0, torch.sin, torch.cos, (y,))
        (y,) = while_loop(lambda y: y.sum() < 9, lambda y: (y + 1,), (y,))
        self.total.add_(scan(lambda c, row: (c + row, c * row), torch.zeros(2), y)[0])
        return {"a": torch.cat(y.split(1, 1)).view(x.shape[0] * 2) * scale, "b": [None, x.shape[0] / 3]}


def test_exported_json():
    records = members(save(Varied(), (f32(3, 2), 1.5), "export", ({0: torch.export.Dim.AUTO}, None)))
    documents = {name: json.loads(content) for name, content in records.items() if name.endswith(".json")}

    def target(changed):
        content = zipped(records | {name: json.dumps(document) for name, document in changed.items()})
        module = read_model(source(content))
        verify(module)
        to_text(module, locations=True).encode()

    fuzz(target, [documents], mutate_json, rounds=150)


def test_schemas():
    operators = ("add", "conv2d", "split", "index", "gelu", "format", "wait", "keys", "to", "max")
    seeds = [schema.text for name in operators for schema in overloads(f"aten::{name}")]
    fuzz(parse_schema, seeds, mutate_text, rounds=2000)


def test_a_default_is_not_repeated_without_bound():
    with pytest.raises(CompileError):
        parse_schema("ns::f(int[2147483648] sizes=1) -> ()")


def test_specs():
    def target(text):
        spec = parse_spec(text)
        assert parse_spec(str(spec)) == spec

    seeds = ["ids:i64[batch,seq]", "f32[1, 3, ?]", "bool[]", "a.0=[1, (2.5, None)]", "mode='x'", "k=-inf"]
    fuzz(target, seeds, mutate_text, rounds=2000)
