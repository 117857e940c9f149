"""The benchmark's models. They need nothing but PyTorch, and have random weights."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import nn


class Bottleneck(nn.Module):
    def __init__(self, channels: int, width: int, stride: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *normed_conv(channels, width, 1),
            nn.ReLU(),
            *normed_conv(width, width, 3, stride),
            nn.ReLU(),
            *normed_conv(width, 4 * width, 1),
        )
        self.shortcut = nn.Sequential(*normed_conv(channels, 4 * width, 1, stride) * (channels != 4 * width))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (self.body(x) + self.shortcut(x)).relu()


def normed_conv(channels: int, filters: int, kernel: int, stride: int = 1) -> list[nn.Module]:
    return [nn.Conv2d(channels, filters, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(filters)]


def resnet50() -> nn.Module:
    layers, channels = [*normed_conv(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)], 64
    for width, count in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for i in range(count):
            layers.append(Bottleneck(channels, width, 2 if i == 0 and width > 64 else 1))
            channels = 4 * width
    return nn.Sequential(*layers)


class Attention(nn.Module):
    def __init__(self, causal: bool) -> None:
        super().__init__()
        self.causal, self.mix, self.out = causal, nn.Linear(768, 3 * 768), nn.Linear(768, 768)
        self.feed = nn.Sequential(nn.LayerNorm(768), nn.Linear(768, 3072), nn.GELU(), nn.Linear(3072, 768))
        self.norm = nn.LayerNorm(768)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        parts = self.mix(self.norm(x)).chunk(3, 2)
        heads = (part.view(x.size(0), -1, 12, 64).transpose(1, 2) for part in parts)
        mixed = F.scaled_dot_product_attention(*heads, is_causal=self.causal)
        x = x + self.out(mixed.transpose(1, 2).reshape(x.size(0), -1, 768))
        return x + self.feed(x)


def transformer(vocabulary: int, causal: bool) -> nn.Module:
    return nn.Sequential(nn.Embedding(vocabulary, 768), *(Attention(causal) for _ in range(12)))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.linear(x).tanh() * 0.01


def stack(count: int, width: int) -> nn.Module:
    return nn.Sequential(*(nn.Sequential(*(Residual(width) for _ in range(10))) for _ in range(count // 10)))


def stock_encoder() -> nn.Module:
    layer = nn.TransformerEncoderLayer(256, 8, 512, batch_first=True)
    return nn.Sequential(nn.TransformerEncoder(layer, 6))


class Model(NamedTuple):
    make: Callable[[], nn.Module]
    via: str
    spec: str
    shape: tuple[int, ...]

    def example(self) -> torch.Tensor:
        return torch.ones(self.shape, dtype=torch.int64 if self.spec.startswith("i64") else torch.float32)

    @property
    def symbols(self) -> dict[int, str]:
        return {axis: dim for axis, dim in enumerate(self.spec[4:-1].split(",")) if not dim.isdigit()}

    @torch.no_grad()
    def save(self, path: Path) -> None:
        module, example = self.make().eval(), (self.example(),)
        for parameter in module.parameters():  # Equal weights would be stored once.
            parameter += 1e-3 * torch.randn_like(parameter)
        if self.via == "export":
            free = dict.fromkeys(self.symbols, torch.export.Dim.AUTO)
            torch.export.save(torch.export.export(module, example, dynamic_shapes=(free,)), path)
        elif self.via == "script":
            torch.jit.script(module).save(path)
        else:
            torch.jit.trace(module, example, check_trace=False).save(path)


MODELS = {
    "resnet50": Model(resnet50, "trace", "f32[n,3,224,224]", (2, 3, 224, 224)),
    "encoder": Model(lambda: transformer(30522, causal=False), "trace", "i64[n,s]", (2, 64)),
    "decoder": Model(lambda: transformer(50257, causal=True), "export", "i64[n,s]", (2, 64)),
    "scripted": Model(stock_encoder, "script", "f32[n,s,256]", (2, 64, 256)),
    "deep": Model(lambda: stack(500, 8), "trace", "f32[n,8]", (2, 8)),
    "deep10x": Model(lambda: stack(5000, 8), "trace", "f32[n,8]", (2, 8)),
    "heavy": Model(lambda: stack(50, 4096), "trace", "f32[n,4096]", (2, 4096)),
}
