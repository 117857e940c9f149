"""A model with the inputs and the module names of the tutorial's, which the tests do not download."""

import numpy as np
import torch
from torch import nn

WIDTH = 288


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.query, self.key = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)

    def forward(self, x):
        return x + (self.query(x) @ self.key(x).mT / WIDTH).softmax(-1) @ x


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        layer = nn.Sequential()
        layer.attention, layer.intermediate = Attention(), nn.Linear(WIDTH, WIDTH)
        self.words, self.bert = nn.Embedding(10, WIDTH), nn.ModuleDict({"layer": nn.Sequential(layer)})

    def forward(self, ids, mask):
        return nn.functional.normalize((self.bert["layer"](self.words(ids)) * mask[..., None]).sum(1))


def save_small_encoder(model, text):
    torch.manual_seed(0)
    ids = torch.randint(10, (4, 6))
    torch.jit.trace(Encoder().eval(), (ids, ids.sign())).save(model)
    np.savez(text, ids=ids.numpy(), mask=ids.sign().numpy())
