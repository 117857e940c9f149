"""Save a small energy model that gives its own forces.

python examples/forces/model.py energy.pt
"""

import math
import sys

import torch
from torch import Tensor, nn


class Cluster(nn.Module):
    """Morse bonds, and for each atom an energy that a network takes from the density around it."""

    def __init__(self, cutoff: float = 2.5):
        super().__init__()
        self.cutoff = cutoff
        self.register_buffer("shells", torch.linspace(0.8, cutoff, 8))
        self.embedding = nn.Sequential(nn.Linear(8, 16), nn.SiLU(), nn.Linear(16, 1))

    def energy(self, positions: Tensor) -> Tensor:
        with torch.no_grad():
            apart = (positions[:, None] - positions).norm(2, dim=-1)
            pairs = ((apart > 0) & (apart < self.cutoff)).nonzero()
        own, other = pairs[:, 0], pairs[:, 1]
        distances = (positions[own] - positions[other]).norm(2, dim=-1)
        fading = (1 + torch.cos(math.pi * distances / self.cutoff)) / 2
        bonds = ((1 - torch.exp(3 * (1 - distances))).square() - 1) * fading
        shares = torch.exp(-4 * (distances[:, None] - self.shells).square()) * fading[:, None]
        densities = shares.new_zeros(positions.size(0), 8).index_add_(0, own, shares)
        return bonds.double().sum() / 2 + self.embedding(densities).double().sum()

    def forward(self, positions: Tensor) -> dict[str, Tensor]:
        energy = self.energy(positions.requires_grad_())
        slope = torch.autograd.grad([energy], [positions])[0]
        assert slope is not None
        return {"energy": energy, "forces": -slope}


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.jit.script(Cluster().eval()).save(sys.argv[1])
