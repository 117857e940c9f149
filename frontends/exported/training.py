"""Which calls of an exported program are there because of training mode. The file records no mode."""

import ast
import re
from collections.abc import Mapping
from enum import Enum, auto

from xdsl.ir import Block

from ...analysis import modes
from ...dialects import prim
from ...dialects.aten import AtenOp
from ...ir import program
from .document import Json, parse_python
from .origins import noted

_STOCK_FRAME = re.compile(r'"[^"]*torch[/\\]nn[/\\]modules[/\\]')
_LONGEST_LINE = 20_000
_COUNTER = "num_batches_tracked"
_KEYWORDS = ("training", "train", "use_input_stats", "dropout_p")
# The functions of torch.nn.functional that have a flag, with its position.
_POSITIONS = {"dropout": 2, "batch_norm": 5, "instance_norm": 5, "rrelu": 3, "dot_product_attention": 4}


class _Flag(Enum):
    """What a call passes for its training flag."""

    THE_MODE = auto()
    A_CONSTANT = auto()
    UNKNOWN = auto()


def mark_training(main: Block, nodes: Mapping[AtenOp, Json]) -> None:
    """`nodes` has the node of each call that may follow the mode."""
    flags = {op: flag for op, node in nodes.items() if (flag := _flag(node)) is not _Flag.A_CONSTANT}
    # Eval mode often asks for the statistics of a batch, or for noise, and seldom for dropout.
    signs = (flag is _Flag.THE_MODE or modes.drops(op) for op, flag in flags.items())
    is_training = any(signs) or _counts_batches(main)
    for op in flags:
        if is_training or not modes.draws(op):
            program.put(op, modes.TRAINING, modes.CERTAIN if is_training else modes.POSSIBLE)


def _flag(node: Json) -> _Flag:
    """By the module that makes the call, or else by its source, of which the file has the first line."""
    frame = noted(node, "stack_trace").rpartition("  File ")[2]
    module = noted(node, "nn_module_stack").rpartition(",")[2]
    if module.startswith("torch.nn.modules.pooling."):  # Fractional pooling draws in any mode.
        return _Flag.A_CONSTANT
    if module.startswith("torch.nn.modules.") or _STOCK_FRAME.match(frame):
        return _Flag.THE_MODE
    if not (line := parse_python(frame.partition("\n")[2].partition("\n")[0].strip(), _LONGEST_LINE)):
        return _Flag.UNKNOWN
    found = {_flag_of(call) for call in ast.walk(line) if isinstance(call, ast.Call)} - {None}
    return (found.pop() if len(found) == 1 else None) or _Flag.UNKNOWN


def _flag_of(call: ast.Call) -> _Flag | None:
    name = ast.unparse(call.func)
    position = next((at for word, at in _POSITIONS.items() if word in name.rpartition(".")[2]), None)
    if position is None or not name.startswith(("F.", "nn.", "torch.", "functional.")):
        return None
    if any(isinstance(x, ast.Starred) for x in call.args) or any(x.arg is None for x in call.keywords):
        return _Flag.UNKNOWN
    match [*(each.value for each in call.keywords if each.arg in _KEYWORDS), *call.args[position:]]:
        case [] | [ast.Constant(), *_]:
            return _Flag.A_CONSTANT
        case [ast.Attribute(attr="training"), *_]:
            return _Flag.THE_MODE
        case _:
            return _Flag.UNKNOWN


def _counts_batches(main: Block) -> bool:
    written = (op.operands[i].owner for op in main.ops if isinstance(op, AtenOp) for i in op.schema.written)
    return any(isinstance(op, prim.ConstantOp) and op.get("name", "").endswith(_COUNTER) for op in written)
