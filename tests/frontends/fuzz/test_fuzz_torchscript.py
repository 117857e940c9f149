"""Fuzz the reader of TorchScript archives: its code, its debug records and its saved objects."""

import enum
import re
from typing import NamedTuple

import pytest
import torch
from torch import Tensor, nn

from support.fuzzing import fuzz, mutate_bytes, mutate_text
from support.harness import f32, save
from support.script_archives import forward, read, records_of
from support.zips import members, source, zipped
from torchdown.frontends import torchscript
from torchdown.frontends.archive import Archive
from torchdown.ir import text

pytestmark = pytest.mark.filterwarnings("ignore")

CLASSES = """\
class Mode(Enum):
  A = 1
  B = 2
class Pair(NamedTuple):
  a : Tensor
  b : int
class Box:
  held : Optional[int]
  size : Final[Tuple[int, float]] = (1, -inf)
  def __init__(self: __torch__.Box, held: Optional[int]=None) -> NoneType:
    self.held = held
    return None
  def __enter__(self: __torch__.Box) -> int:
    return (self.size)[0]
  def __exit__(self: __torch__.Box, a: Any, b: Any, c: Any) -> NoneType:
    return None
def scale(x: Tensor, by: __torch__.Mode=__torch__.Mode.A) -> Tensor:
  return torch.mul(x, (by).value)
"""
BODIES = [
    """\
y : Optional[Tensor] = None
_0 = torch.gt(n, 0)
while _0:
  for i in range(n):
    if torch.__is__(y, None):
      z, k = x, uninitialized(int)
    else:
      ops.prim.RaiseException("no", "builtins.ValueError")
      z, k = unchecked_cast(Tensor, y), i
    x = torch.div(z, k)
  _0, y = bool(torch.sum(x, [0, 1], dtype=None)), x
return torch.full([n], annotate(number, x))""",
    """\
box = __torch__.Box.__new__(__torch__.Box)
_0 = (box).__init__(n, )
with box as size:
  pair = __torch__.Pair(x, size)
def _1():
  return __torch__.scale((pair).a, )
_2 = __torch__.scale
same = torch.eq(__torch__.Mode.A, __torch__.Mode.B)
return _2(torch.wait(fork(_1)), by=__torch__.Mode.B)""",
    """\
table = annotate(Dict[str, List[float]], {"a": annotate(List[float], x.tolist())})
a, b, = table["a"]
values, indices = torch.max(x, 0, True)
both = (values, n, 1.+2.j, torch.device("cpu"))[1:3]
print(isinstance(both, (int, tuple, List[int])), both[-1], getattr(__torch__.Box(1), "held"))
c, d = ops.ns.custom(torch.linspace(a, b, None), torch.floor_divide(x, 2))
return torch.cat([c, (ops.ns.other(d))[1]], dim=-1)""",
]
TOKEN = re.compile(r'__torch__[\w.]*|[\w.]+\(|\w+|"[^"\n]*"|\s+|.')
OPERAND = re.compile(r'(?<![\w.])(?:[\w.]+(?:\([^()\n]*\)|\[[^][\n]*\])?|\[[^][\n]*\]|"\w*")(?=[,)\]\n])')


def mutate_code(rng, sample, seeds):
    """Mostly swap like for like, so that the result still parses."""
    draw = rng.random()
    if draw < 0.1:
        return mutate_text(rng, sample, seeds)
    pattern = TOKEN if draw < 0.25 else re.compile(r".*\n") if draw < 0.4 else OPERAND
    if 0.4 <= draw < 0.55:
        pattern = re.compile(r"[\w.]+(?=\()")
    old = rng.choice([*pattern.finditer(sample)] or [re.match("", sample)])
    return sample[: old.start()] + rng.choice(pattern.findall(rng.choice(seeds))) + sample[old.end() :]


def use(records):
    with Archive(source(zipped(records))) as archive:
        torchscript.methods(archive)
    text.to_text(read(records), locations=True)


def test_code():
    seeds = [CLASSES + forward("x: Tensor, n: int=2", "Tensor", *body.splitlines()) for body in BODIES]
    fuzz(lambda code: use(records_of(code, version=3)), seeds, mutate_code, rounds=500)


class Mode(enum.Enum):
    A = "a"


class Pair(NamedTuple):
    tensor: Tensor
    sizes: list[int]


@torch.jit.interface
class Layer(nn.Module):
    def forward(self, input: Tensor) -> Tensor:
        pass


class Holder(nn.Module):
    def __init__(self):
        super().__init__()
        self.mode, self.table = Mode.A, {"a": Pair(f32(2), [1])}
        self.layers = nn.ModuleList([nn.Tanh(), nn.PReLU()])

    def forward(self, x: Tensor):
        layer: Layer = self.layers[x.dim()]
        return layer.forward(x), self.table[self.mode.value][0]


def observe(module, inputs: tuple[Tensor]) -> None:
    pass


def test_records():
    holder = Holder()
    holder.register_forward_pre_hook(observe)
    seeds = [members(save(holder, via="script")), members(save(lambda x: x * 2, [f32(2)]))]

    def mutate(rng, records, _):
        name = rng.choice([name for name in records if name.endswith((".py", "pkl"))])
        if name.endswith("pkl"):
            return records | {name: mutate_bytes(rng, records[name], [records[name]])}
        codes = [code.decode() for each in seeds for key, code in each.items() if key.endswith(".py")]
        return records | {name: mutate_code(rng, records[name].decode(), codes).encode()}

    fuzz(use, seeds, mutate)
