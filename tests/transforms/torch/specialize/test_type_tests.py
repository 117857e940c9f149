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


def is_numbers(items: list[int] | list[Tensor]) -> int:
    return int(isinstance(items, list[int]))


def is_optionals(items: Any) -> int:
    return int(isinstance(items, list[int | None]))


def either_list(x):
    items: list[int] | list[Tensor] = [1]
    if x.sum() > 0:
        items = [x]
    return x * is_numbers(items)


def no_optionals(x):
    return x * is_optionals([1, 2])


def empty_or_none(x):
    items: list[int] | None = None
    if x.sum() > 0:
        items = torch.jit.annotate(list[int], [])
    return x * int(isinstance(items, list[int]))


@pytest.mark.parametrize("model", [either_list, no_optionals, empty_or_none])
def test_the_type_of_a_list(model):
    check(model, *SIGNS, via="script")


def test_an_empty_list_of_either_type_is_refused():
    def model(x):
        items: list[int] | list[Tensor] = torch.jit.annotate(list[int], [])
        if x.sum() > 0:
            items = torch.jit.annotate(list[Tensor], [])
        return x * is_numbers(items)

    with pytest.raises(CompileError, match="list or dict that is empty"):
        convert(save(model, via="script"), ["f32[2]"])


def holds_numbers(pair: Any) -> int:
    return int(isinstance(pair, tuple[list[int], int]))


def either_pair(x):
    pairs: list[Any] = [([1], 2), (torch.jit.annotate(list[int | None], [1]), 2)]
    return x * holds_numbers(pairs[0] if x.sum() > 0 else pairs[1])


def pair_of_optionals(x):
    return x * holds_numbers((torch.jit.annotate(list[int | None], [1]), 2))


def pair_of_numbers(x):
    return x[torch.tensor([1, 0])] * holds_numbers(([1], 2))


@pytest.mark.parametrize("model", [either_pair, pair_of_optionals])
def test_elements_that_fit_two_types_do_not_decide(model):
    with pytest.raises(CompileError, match="whose elements fit several"):
        convert(save(model, via="script"), ["f32[2]"])


def starts_with_number(pair: Any) -> int:
    return int(isinstance(pair, tuple[int, int]))


def test_a_part_that_only_the_run_tells_is_refused():
    def model(x):
        return x * starts_with_number((1 if x.sum() > 0 else None, 2))

    with pytest.raises(CompileError, match="a part that only the run tells"):
        convert(save(model, via="script"), ["f32[2]"])


def test_elements_that_fit_one_type_decide():
    check(pair_of_numbers, *SIGNS, via="script")


@torch.jit.interface
class Talker:
    def talk(self, x: Tensor) -> Tensor:
        pass


def is_talker(animal: Any) -> int:
    return int(isinstance(animal, Talker))


def test_a_test_for_an_interface_is_refused():
    def model(x):
        return x * is_talker(Cat(x))

    with pytest.raises(CompileError, match="isinstance_of_interface"):
        convert(save(model, via="script"), ["f32[2]"])
