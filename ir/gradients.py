"""How a program asks for gradients, until `differentiate` computes them.

`--grad` is the attribute `torchdown.grad` of the module. A call of `torch.autograd.grad` is

    %list = aten.grad(%outputs, %inputs, %grad_outputs, %retain_graph, %create_graph)
    %first, %second = prim.unpack(%list)

Each list is a `prim.list`, and `create_graph` a constant. An output without a gradient of its own gets ones.
An input is a value of the IR: every path from that very value to an output counts, unless it passes an op
that lets no gradient through, such as `aten.detach`. A result has the type of its input, and is zero if there
is no such path. Without `create_graph` it is detached.
"""

from collections.abc import Iterable
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp

from ..support.diagnostics import CompileError
from . import program

CALL = "aten.grad"
WITH_HISTORY = "prim.with_history"
"""The elements of its first operand, whose gradient goes to the second: a write that was not recorded."""
IS_USED = "prim.is_used"
"""Of a result of `aten.grad`: whether this run has a path from its input to an output.

Where that cannot be told the model is refused, unless `in_doubt` says to assume that it has.
"""
DOUBT = "doubt"
"""An attribute of an `aten.detach`: why it may or may not be there. No gradient may arrive at it."""
LOST = "torchdown.gradients_lost"
"""The name of a pass that has kept the program's values but not its gradients."""
TIED = "tied"
"""On a weight: the other names of that very tensor."""
TWINS = "twins"
"""On a weight: the names of other tensors that it stands for too, since they have the same memory."""


class Request(NamedTuple):
    output: str
    input: str

    @staticmethod
    def parse(text: str) -> "Request":
        output, _, input = map(str.strip, text.rpartition(":"))
        if not (output and input):
            raise CompileError(f"a gradient is given as OUTPUT:INPUT, as in output:x, not {text!r}")
        return Request(output, input)

    @property
    def name(self) -> str:
        return f"{self.output}.grad.{self.input}"

    def __str__(self) -> str:
        return f"{self.output}:{self.input}"


def requested(module: ModuleOp) -> list[Request]:
    return [*map(Request.parse, program.names(module, program.GRAD))]


def request(module: ModuleOp, texts: Iterable[str]) -> None:
    wanted = dict.fromkeys([*requested(module), *map(Request.parse, texts)])
    program.put(module, program.GRAD, [*map(str, wanted)])


def note_loss(module: ModuleOp, culprit: str) -> None:
    """For a pass that has dropped a `detach`, say, so that `differentiate` refuses to run after it."""
    if LOST not in module.attributes:
        program.put(module, LOST, culprit)
