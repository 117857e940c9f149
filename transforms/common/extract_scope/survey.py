"""What must be known of the whole model before a part is cut out of it."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ....analysis.aliases import Aliases
from ....analysis.places import Root
from ....dialects import aten, onnx, prim
from ....ir import types
from ....ir.op import ConstantBase
from ....ir.scopes import is_within, module_path, scope_of
from ....support.diagnostics import CompileError
from ...conversion.aten_to_onnx.aten_types import TypeInference

LITERALS = (ConstantBase, onnx.NoValueOp, prim.UninitializedOp)
SIZES = ("aten.size.int", "aten.sym_size.int")


def ops_within(block: Block, wanted: str) -> Iterator[Operation]:
    for op in list(block.ops)[:-1]:
        if not is_within(scope_of(op), wanted):
            for region in op.regions:
                yield from ops_within(region.block, wanted)
        elif not isinstance(op, LITERALS):
            yield op


def no_such_module(main: FuncOp, wanted: str) -> CompileError:
    paths = [path for path in dict.fromkeys(module_path(scope_of(op)) for op in main.walk()) if path]
    similar = get_close_matches(wanted, paths, 5) or paths[:5]
    advice = f"among those that do are {', '.join(similar)}" if similar else "the model records no submodules"
    return CompileError(f"no module called '{wanted}' computes anything; {advice}")


def size_arithmetic(main: FuncOp) -> set[Operation]:
    """The ops that compute numbers from the sizes of the model's inputs.

    torch.export computes each of them once, for all modules, so their scope says little.
    """
    found: set[Operation] = set()
    for op in main.walk():
        if len(op.results) == 1 and types.is_number(op.results[0].type) and not op.regions:
            operands = op.operands
            if op.name in SIZES and operands[0].owner is main.body.block:
                operands = operands[1:]
            if all(x.owner in found or isinstance(x.owner, ConstantBase) for x in operands):
                found.add(op)
    return found


class Writes:
    """Which tensors an op may change in place."""

    def __init__(self, main: FuncOp) -> None:
        self.aliases = Aliases(main.body.block, TypeInference()) if any(self.targets([main])) else None

    @staticmethod
    def targets(ops: Sequence[Operation]) -> Iterator[SSAValue]:
        for op in (inner for outer in ops for inner in outer.walk()):
            if isinstance(op, aten.AtenOp):
                yield from (op.operands[position] for position in op.schema.written)

    def memory_of(self, value: SSAValue) -> set[Root]:
        return self.aliases.memory_of(value) if self.aliases else set()

    def by(self, ops: Sequence[Operation]) -> set[Root]:
        return {root for target in self.targets(ops) for root in self.memory_of(target)}
