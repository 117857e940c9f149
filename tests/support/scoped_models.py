"""Small models with submodules, for the tools that work on scopes."""

import torch
from torch import nn

from support import harness

VIAS = ["trace", "script", "export"]


class Block(nn.Module):
    def __init__(self, channels=3):
        super().__init__()
        self.conv = nn.Conv2d(channels, channels, 3, padding=1)
        self.bn = nn.BatchNorm2d(channels)
        self.act = nn.ReLU(inplace=True)
        nn.init.normal_(self.bn.running_mean)

    def forward(self, x):
        y = self.conv(x)
        return self.act(self.act(self.bn(y)) + x)


class Convolutional(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks = nn.Sequential(Block(), Block())
        self.head = nn.Linear(3, 2)

    def forward(self, x):
        return self.head(self.blocks(x).flatten(2).mean(2))


class Layer(nn.Module):
    """Every layer computes the same from the mask, and the same sizes: the optimiser merges those."""

    def __init__(self):
        super().__init__()
        self.query, self.out, self.norm = nn.Linear(8, 8), nn.Linear(8, 8), nn.LayerNorm(8)

    def forward(self, x, mask):
        heads = self.query(x).view(x.size(0), x.size(1), 2, 4).transpose(1, 2)
        scores = heads @ heads.transpose(2, 3) + (mask[:, None, None] - 1) * 5
        mixed = (scores.softmax(-1) @ heads).transpose(1, 2).reshape(x.size(0), x.size(1), 8)
        return self.norm(x + self.out(mixed))


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(10, 8)
        self.layer = nn.ModuleList([Layer() for _ in range(3)])

    def forward(self, ids, mask):
        x = self.embed(ids)
        for layer in self.layer:
            x = layer(x, mask)
        return x


class Accumulator(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.ones(2))

    def forward(self, x):
        self.total += x
        return self.total * 2


class Stateful(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.sum = nn.Linear(2, 2), Accumulator()

    def forward(self, x):
        return self.sum(self.first(x)) + 1


class Branching(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b, self.step = nn.Linear(2, 2), nn.Linear(2, 2), nn.Linear(2, 2)

    def forward(self, x):
        if bool(x.abs().sum() > 0):  # noqa: SIM108
            x = self.a(x).tanh()
        else:
            x = self.b(x)
        for _ in range(x.size(0)):
            x = self.step(x).sin()
        return x


def made(kind):
    torch.manual_seed(0)
    return kind().eval()


def convolutional(via):
    """The model, its archive and its specs."""
    model, shapes = made(Convolutional), ({0: torch.export.Dim("batch")},)
    return model, harness.save(model, [harness.f32(2, 3, 4, 4)], via, shapes), ["x:f32[batch,3,4,4]"]


def encoder(via):
    model, sizes = made(Encoder), {0: torch.export.Dim("batch"), 1: torch.export.Dim("seq", max=64)}
    archive = harness.save(model, [harness.i64(2, 5, low=0), torch.ones(2, 5)], via, (sizes, sizes))
    return model, archive, ["ids:i64[batch,seq]", "mask:f32[batch,seq]"]
