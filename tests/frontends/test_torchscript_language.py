"""The reader's IR, run op by op, computes what PyTorch computes from the same archive."""

import enum
from typing import Any, NamedTuple

import pytest
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import rnn

from support.harness import assert_same, f32, i64, leaves, load, save
from support.script_archives import evaluate, read
from torchdown.dialects import new_context
from torchdown.ir import text

pytestmark = pytest.mark.filterwarnings("ignore")


class Mode(enum.Enum):
    ADD = 1
    SCALE = 2


class Pair(NamedTuple):
    first: Tensor
    count: int


class Counter:
    def __init__(self, start: int):
        self.total = start

    def add(self, step: int = 2) -> int:
        self.total += step
        return self.total

    def __enter__(self) -> int:
        return self.add(10)

    def __exit__(self, kind: Any, value: Any, traceback: Any) -> None:
        self.total *= 3


@torch.jit.interface
class Layer(nn.Module):
    def forward(self, input: Tensor) -> Tensor:
        pass


def loops(x: Tensor, n: int):
    a, b = x, x + 1
    for i in range(1, n, 2):
        a, b = b, a + i
        if i == 3:
            continue
        steps = 0
        while steps < i:
            steps += 1
            if steps > 3:
                break
            b = b * 0.5
        if i > 8:
            return a, i
    return a - b, -1


def optionals(x: Tensor, n: int):
    best: Tensor | None = None
    for i in range(n):
        best = x * i if best is None else torch.maximum(best, x + i)
    either: int | Tensor = x
    if n > 3:
        either = n
    return best, either + 1 if isinstance(either, int) else 0


def containers(x: Tensor, n: int):
    rows = [x[i] for i in range(2)]
    rows.append(x.sum(0))
    named: dict[str, list[int]] = {"é": [0], "b": [1, 2]}
    named["é"].append(n)
    first, second, third = rows
    pair = Pair(third, n)
    numbers: list[float] = first.tolist()
    same = (first, second) if n else (second, first)
    values, indices = x.max(dim=1)
    return pair.first, pair.count, named, numbers, same[n % 2], same[1:], values, indices


def objects(x: Tensor, n: int):
    counter = Counter(n)
    with counter as entered:
        counter.add()
    mode = Mode.ADD if n > 3 else Mode.SCALE
    return counter.total, entered, x + mode.value if mode == Mode.ADD else x, len(mode.name)


def literals(x: Tensor, n: int):
    masked = x.masked_fill(x > 0, float("-inf"))
    return (
        masked,
        1 / (x * -0.0),
        x * (1 - 2j),
        n // -2,
        n / 2,
        -9223372036854775807 - 1,
        1e-30,
        x[..., n - 9 :],
    )


def keywords(x: Tensor, n: int):
    ones = torch.ones([n], device="cpu", dtype=torch.int32)
    return ones, torch.add(x, x, alpha=2), x.to(torch.float64, copy=True), x[torch.tensor([1, 0]), 1]


def profiled(x: Tensor, n: int):
    with torch.autograd.profiler.record_function("step"):
        x = x * n
    return x


def split(x: Tensor):
    return x.sort()


def forks(x: Tensor, n: int):
    future = torch.jit.fork(split, x * n)
    values, _ = torch.jit.wait(future)
    return values, torch.jit.wait(future)[1]


@pytest.mark.parametrize(
    "function", [loops, optionals, containers, objects, literals, keywords, profiled, forks]
)
def test_functions(function):
    agree(save(function, via="script"), *[(f32(2, 3), n) for n in (0, 3, 8, 12)])


def agree(archive, *runs):
    module = read(archive)
    printed = text.to_text(module, locations=True)
    if "weight<" not in printed:
        parsed = text.TextParser(new_context(), printed, "test", None).parse_module()
        assert text.to_text(parsed, locations=True) == printed
    for args in runs:
        with torch.no_grad():
            assert_same(leaves(evaluate(module, *args)), leaves(load(archive)(*args)))
    return module


class Picker(nn.Module):
    head: Layer

    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(3, 3), nn.Tanh(), nn.Linear(3, 3)])
        self.named = nn.ModuleDict({"é": nn.ReLU(), "a-b": nn.Sigmoid()})
        self.head = nn.Linear(3, 2)

    def forward(self, x: Tensor, index: int, key: str = "é"):
        layer: Layer = self.layers[index]
        other: Layer = self.named[key]
        return self.head.forward(other.forward(layer.forward(x)))


def test_modules_picked_at_run_time():
    x = f32(2, 3)
    module = agree(save(Picker(), via="script"), (x, 0), (x, 1, "a-b"), (x, 2))
    with pytest.raises(ValueError, match="no module for this index"):
        evaluate(module, x, 3)


class Attributes(nn.Module):
    factor: torch.jit.Final[float]
    pair: Pair
    empty: list[Tensor]
    absent: Tensor | None

    def __init__(self):
        super().__init__()
        self.factor, self.empty, self.absent, self.mode = 0.5, [], None, Mode.SCALE
        self.pair, self.table, self.counter = Pair(f32(3), 2), {"a": [1.5]}, Counter(4)
        self.device = torch.device("cpu")

    def forward(self, x):
        self.empty.append(x.to(self.device) * self.factor)
        scale = self.mode.value * self.table["a"][0] * self.counter.add()
        return self.empty, self.pair.first * scale, self.absent is None


class Restored(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = f32(3)

    @torch.jit.export
    def __getstate__(self) -> tuple[Tensor, bool]:
        return self.scale + 1, self.training

    @torch.jit.export
    def __setstate__(self, state: tuple[Tensor, bool]) -> None:
        self.scale = state[0] * 2
        self.training = state[1]

    def forward(self, x):
        return x * self.scale


def double_input(module, inputs: tuple[Tensor]) -> Tensor:
    return inputs[0] * 2


def add_input(module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
    return output + inputs[0]


def hooked(module):
    module.register_forward_pre_hook(double_input)
    module.register_forward_hook(add_input)
    return module


class Packed(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(3, 2, bidirectional=True)

    def forward(self, x):
        packed = rnn.pack_padded_sequence(x, torch.tensor([1, 4]), batch_first=True, enforce_sorted=False)
        padded = rnn.pad_packed_sequence(self.lstm(packed)[0])[0]
        return functional.interpolate(padded, scale_factor=2.0, mode="linear")


MODULES = {
    "attributes": Attributes,
    "setstate": lambda: nn.Sequential(Restored()),
    "hooks": lambda: hooked(nn.Sequential(hooked(nn.Tanh()))),
    "packed": Packed,
    "encoder": lambda: nn.TransformerEncoderLayer(3, 1, 4, batch_first=True),
}


@pytest.mark.parametrize("name", MODULES)
def test_modules(name):
    agree(save(MODULES[name]().eval(), via="script"), (f32(2, 4, 3),))


def test_a_named_method_runs_no_hooks():
    x = f32(3)
    archive = save(hooked(nn.Sequential(nn.Tanh())), via="script")
    assert torch.equal(evaluate(read(archive, "forward"), x), x.tanh())


def convolutional():
    return nn.Sequential(nn.Conv1d(2, 4, 3), nn.BatchNorm1d(4), nn.ReLU(True), nn.MaxPool1d(2)).eval()


def test_traced_frozen_and_lite_archives():
    x = f32(1, 2, 8)
    scripted = torch.jit.script(convolutional())
    agree(save(convolutional(), [x]), (x,))
    agree(save(torch.jit.freeze(scripted), via="script"), (x,))
    agree(scripted._save_to_buffer_for_lite_interpreter(), (x,))


def many_overloads(x: Tensor, k: Tensor, n: int, f: float, s: str, sizes: list[int]):
    arithmetic = (
        x + x,
        x + n,
        n + f,
        f * n,
        n * n,
        n / n,
        n**n,
        sizes + sizes,
        s + s,
        sizes * n,
        -n,
        x**f,
        f**x,
    )
    compared = x == x, x == n, n == n, n == f, s == s, sizes == sizes, n in sizes, x.item() < n
    moved = (
        x.to(k),
        x.to(k.dtype),
        x.to(k.device),
        x.to(k.device, k.dtype),
        x.view(sizes),
        x.size(),
        x.size(n),
    )
    reduced = x.sum(), x.sum(n), x.max(), x.max(k), x.max(n), max(n, n), min(sizes), x.std(sizes), x.norm(p=1)
    made = torch.arange(n), torch.arange(f, n), torch.tensor(f), torch.tensor(sizes), torch.full(sizes, True)
    chosen = torch.where(k > 0, x, f), x.clamp(max=n), x.clamp(k), x.split(n), x.split(sizes), x[k], x[:, k]
    return (
        arithmetic,
        compared,
        moved,
        reduced,
        made,
        chosen,
        int(x),
        int(f),
        float(n),
        bool(n),
        len(x),
        len(s),
    )


def test_overloads_are_those_that_pytorch_picks():
    archive = save(many_overloads, via="script")
    nodes = [node for node in load(archive).graph.nodes() if node.schema() != "(no schema)"]
    theirs = [node.schema().partition("(")[0].replace("::", ".") for node in nodes]
    ours = [op.name for op in read(archive).walk() if hasattr(op, "schema")]
    assert len(set(theirs)) > 50
    assert ours == theirs


def test_traced_size_arithmetic():
    archive = save(lambda x, k: x.view(x.size(0) * 2, -1)[k] * 0.5, [f32(2, 4), i64(3, low=0, high=4)])
    agree(archive, (f32(3, 6), i64(2, low=0, high=6)))
