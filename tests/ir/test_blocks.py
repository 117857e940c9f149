"""Large weights are written a block at a time, with the same bytes."""

import io
import tracemalloc

import pytest
import torch
from torch import nn

import torchdown
from support.harness import check_archive, f32, save, specs_of
from torchdown.ir import blocks, weights

USES = {
    "transposed": lambda w, v: w.t(),
    "tall": lambda w, v: w.view(-1, 8).t(),
    "wide": lambda w, v: w.view(64, -1).t(),
    "some columns": lambda w, v: w[3:, 5:1000:3],
    "batched": lambda w, v: w.view(2, 512, 1024).transpose(1, 2),
    "scaled": lambda w, v: (w * v[:, None] + v).t(),
    "cast": lambda w, v: w.t().half(),
    "joined": lambda w, v: torch.cat([w[:300], w[300:].neg()]).t(),
    "stacked": lambda w, v: torch.cat([w[:300], w[300:].neg()]),
    "flattened": lambda w, v: w.t().reshape(-1),
}


class Uses(nn.Module):
    def __init__(self, use):
        super().__init__()
        self.use, self.w, self.v = use, nn.Parameter(f32(1024, 1024)), nn.Parameter(f32(1024))

    def forward(self, x):
        return torch.maximum(self.use(self.w, self.v), x)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1 << 18)
    for home in (blocks, weights):
        monkeypatch.setattr(home, "CHUNK_BYTES", 1 << 15)


@pytest.mark.parametrize("use", USES)
def test_a_weight_of_four_megabytes_is_written_in_under_two(use, tmp_path):
    args = (f32(1).half() if use == "cast" else f32(1),)
    (path := tmp_path / "model.pt").write_bytes(archive := save(Uses(USES[use]), args))
    check_archive(archive, args)
    module = torchdown.run_passes(torchdown.load(path, specs_of(args)))
    tracemalloc.start()
    try:
        summary = torchdown.save(module, tmp_path / "model.onnx")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert summary.nodes == 1
    assert peak < 2 << 20


def test_damage_in_any_block_is_found():
    archive = bytearray(save(Uses(USES["transposed"]), (f32(1),)))
    archive[3 << 20] ^= 1
    with pytest.raises(torchdown.CompileError, match="checksum"):
        torchdown.convert(io.BytesIO(archive), io.BytesIO())
