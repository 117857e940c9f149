"""`isinstance`, where TorchScript leaves it to the run."""

from typing import Any

import pytest
import torch
from torch import Tensor

from support.harness import check, convert, save
from torchdown import CompileError

SIGNS = (torch.ones(2),), (-torch.ones(2),)


class Cat:
    def __init__(self, x: Tensor):
        self.x = x


class Dog:
    def __init__(self, x: Tensor):
        self.x = x


def is_cat(animal: Any) -> int:
    return int(isinstance(animal, Cat))


def known_classes(x):
    return x * is_cat(Cat(x)), x * is_cat(Dog(x))


def either_class(x):
    animal: Cat | Dog = Cat(x)
    if x.sum() > 0:
        animal = Dog(x)
    return x * is_cat(animal)


@pytest.mark.parametrize("model", [known_classes, either_class])
def test_classes_with_the_same_fields_differ(model):
    check(model, *SIGNS, via="script")
