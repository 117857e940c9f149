"""A TorchScript string is bytes, and some of its methods are not Python's."""

import random

import pytest
import torch
from torch import nn

from support.harness import check, f32
from torchdown.transforms.torch.specialize.handlers.strings import STRING_FUNCTIONS, encoded

PIECES = [
    "a",
    "a",
    "B",
    " ",
    "1",
    "_",
    "\n",
    "\r",
    "\t",
    "\v",
    "\x1c",
    "\x1f",
    "ä",
    "Ö",
    "²",
    "à",
    "é",
    "€",
    "\udcc3",
    "\udc85",
]
NUMERALS = ["0", "0", "1", "99999", "-", "+", ".", "e", "E", "_", " ", "0x", "p", "inf", "nan", "e-320", "٣"]
# PyTorch does not return from these if they look for the empty string.
ENDLESS = ("aten.count", "aten.replace", "aten.rsplit")


def draw(rng, name, argument, position):
    kind = str(argument.type)
    if kind.startswith("Optional") and rng.random() < 0.3:
        return None
    if "List" in kind:
        return [rng.choice(PIECES) + rng.choice(PIECES) for _ in range(rng.randint(0, 3))]
    if "str" in kind:
        pieces = NUMERALS if name in ("aten.Int.str", "aten.Float.str") else PIECES
        return "".join(rng.choices(pieces, k=rng.randint(name in ENDLESS, 2 if position else 5)))
    if kind == "bool":
        return rng.random() < 0.5
    return rng.choice([-1, 65, 200, 300, 0x10FFFE, 0x10FFFF]) if name == "aten.chr" else rng.randint(-6, 6)


def outcome(function, arguments, schema):
    """Python cannot take a string from PyTorch unless it is UTF-8, but is told its bytes."""
    try:
        result = function(*arguments)
        for text in result if isinstance(result, list | tuple) else [result]:
            if isinstance(text, str):
                encoded(text).decode()
    except UnicodeDecodeError as error:
        return error.object if "str" in str(schema.returns[0].type) else "raises"
    except (RuntimeError, ValueError, IndexError, OverflowError):
        return "raises"
    return repr(result)


@pytest.mark.parametrize("name", STRING_FUNCTIONS)
def test_each_function_agrees_with_torchscript(name):
    _, base, overload = (name + ".default").split(".")[:3]
    operator, rng = getattr(getattr(torch.ops.aten, base), overload), random.Random(name)
    schema = operator._schema
    required = sum(not argument.has_default_value() for argument in schema.arguments)
    for _ in range(300):
        given = schema.arguments[: rng.choice([required, len(schema.arguments)])]
        arguments = [draw(rng, name, argument, position) for position, argument in enumerate(given)]
        want = outcome(operator, encoded(arguments), schema)
        assert outcome(STRING_FUNCTIONS[name], arguments, schema) == want, arguments


class Vocabulary(nn.Module):
    def __init__(self):
        super().__init__()
        self.letters, self.rate = "ßtraße €", 0.1

    def forward(self, x):
        seen: dict[str, int] = {}
        again = ""
        for byte in self.letters:
            seen[byte] = ord(byte)
            again += byte
        counts = [
            len(self.letters),
            len(seen),
            self.letters.rfind("e"),
            len(self.letters.upper()),
            len(again),
        ]
        counts += [int(again == self.letters), int(f"{again[0]}{again[1]}" == "ß"), sum(seen.values())]
        counts += [len(str(self.rate)), len(str((self.rate, [1]))), int(str((len(seen),))[0] == "(")]
        return x + torch.tensor(counts)


def test_a_model_that_takes_a_string_apart():
    check(Vocabulary().eval(), (f32(1),), via="script")


class SortsPairs(nn.Module):
    def forward(self, x):
        pairs = [(2, "a"), (1, "b"), (1, "a")]
        copied = sorted(pairs)
        pairs.sort(reverse=True)
        return x + torch.tensor([int(str(copied[0]) == "(1, a)"), int(str(pairs[1]) == "(1, b)")])


def test_sorted_tuples_stay_tuples():
    check(SortsPairs().eval(), (f32(1),), via="script")
