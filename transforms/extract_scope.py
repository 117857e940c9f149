"""The `extract-scope` pass."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.passes import ModulePass

from ..dialects import aten, onnx, prim, program, types
from ..dialects.base import ConstantBase, yielded
from ..dialects.diagnostics import Blocker, CompileError, warn
from ..dialects.scopes import is_within, module_path, scope_of, stamp
from .pipeline import prepare_for

_LITERALS = (ConstantBase, onnx.NoValueOp, prim.UninitializedOp)
_SIZES = ("aten.size.int", "aten.sym_size.int")
_READERS = {types.INT: "aten.Int.Tensor", types.FLOAT: "aten.Float.Tensor", types.BOOL: "aten.Bool.Tensor"}


@dataclass(frozen=True)
class ExtractScope(ModulePass):
    """Make one submodule the whole model: the values that enter it are the inputs, in the order of their
    first use, and those that leave it the outputs, in the order in which it computes them.

    `scope` is an attribute path, such as `encoder.layer.3`, or a scope; it defaults to the one that the
    module asks for. Weights stay weights, and state stays state. A size that can be read off an input is
    no input. The pass belongs after `functionalize`, where nothing is merged or fused across modules yet,
    and brings a program that has just been read to that point.
    """

    name = "extract-scope"

    scope: str = ""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        wanted = self.scope or str(program.get(op, program.EXTRACT, ""))
        if not wanted:
            raise CompileError('say which module to extract: extract-scope{scope="encoder.layer.3"}')
        prepare_for(op, self.name)
        main = program.main_function(op)
        if writes := [each for each in main.walk() if isinstance(each, aten.AtenOp) and each.schema.written]:
            raise CompileError(Blocker.at(writes[0], "writes to its operand; run functionalize first"))
        new = _Cut(main, wanted).function()
        if onnx.IR_VERSION in op.attributes or "onnx-cse" in program.names(op, program.HISTORY):
            warn(
                f"nodes may have been merged or fused across the boundary of {wanted}; "
                "for the module's exact inputs and outputs, extract it from the PyTorch file"
            )
        op.body.block.insert_op_before(new, main)
        main.detach()
        program.put(op, onnx.REST, None)  # It declares the old outputs.


def _ops_within(block: Block, wanted: str) -> Iterator[Operation]:
    for op in list(block.ops)[:-1]:
        if not is_within(scope_of(op), wanted):
            for region in op.regions:
                yield from _ops_within(region.block, wanted)
        elif not isinstance(op, _LITERALS):
            yield op


def _no_such_module(main: FuncOp, wanted: str) -> CompileError:
    paths = [path for path in dict.fromkeys(module_path(scope_of(op)) for op in main.walk()) if path]
    similar = get_close_matches(wanted, paths, 5) or paths[:5]
    advice = f"among those that do are {', '.join(similar)}" if similar else "the model records no submodules"
    return CompileError(f"no module called '{wanted}' computes anything; {advice}")


def _size_arithmetic(main: FuncOp) -> set[Operation]:
    """The ops that compute numbers from the sizes of the model's inputs.

    torch.export computes each of them once, for all modules, so their scope says little.
    """
    found: set[Operation] = set()
    for op in main.walk():
        if len(op.results) == 1 and types.is_number(op.results[0].type) and not op.regions:
            operands = op.operands
            if op.name in _SIZES and operands[0].owner is main.body.block:
                operands = operands[1:]
            if all(x.owner in found or isinstance(x.owner, ConstantBase) for x in operands):
                found.add(op)
    return found


class _Cut:
    def __init__(self, main: FuncOp, wanted: str) -> None:
        self.main, self.wanted, self.arithmetic = main, wanted, _size_arithmetic(main)
        within = list(_ops_within(main.body.block, wanted))
        if not within:
            raise _no_such_module(main, wanted)
        if all(op in self.arithmetic or isinstance(op, prim.ListOp) for op in within):
            self.arithmetic.clear()
        self.ops = [op for op in within if op not in self.arithmetic and not isinstance(op, prim.ListOp)]
        if len({op.parent for op in self.ops}) > 1:
            raise CompileError(
                f"{wanted} is called in several branches or loops, so it has no single set of inputs; "
                "extract the module that calls it"
            )
        self.inside = {inner for op in self.ops for inner in op.walk()}
        self.block = Block()
        self.copies: dict[SSAValue, SSAValue] = {}
        self.entering: list[SSAValue] = []

    def function(self) -> FuncOp:
        read = [x for op in self.ops for inner in op.walk() for x in self._outside(inner.operands)]
        for value in read:  # Tensors first, since sizes are read off them.
            if not types.is_number(value.type) and not isinstance(value.owner, _LITERALS):
                self._bring(value)
        for op in self.ops:
            for value in (x for inner in op.walk() for x in inner.operands if not self._is_own(x)):
                self._bring(value)
            self.block.add_op(op.clone(self.copies))
        leaving = [result for op in self.ops for result in op.results if self._leaves(result)]
        if not leaving:
            raise CompileError(f"nothing that {self.wanted} computes is used outside it")
        return self._with_ports(leaving)

    def _is_own(self, value: SSAValue) -> bool:
        owner = value.owner
        return (owner.parent_op() if isinstance(owner, Block) else owner) in self.inside

    def _outside(self, values: Sequence[SSAValue]) -> Iterator[SSAValue]:
        """Those of `values` that come from outside, with the elements of a list in place of it."""
        for value in values:
            if isinstance(value.owner, prim.ListOp):
                yield from self._outside(value.owner.operands)
            elif not self._is_own(value):
                yield value

    def _leaves(self, value: SSAValue) -> int:
        """How often the value is used outside."""
        users = [use.operation for use in value.uses if use.operation not in self.inside]
        return sum(self._leaves(user.result) if isinstance(user, prim.ListOp) else 1 for user in users)

    def _bring(self, value: SSAValue) -> SSAValue:
        """What stands for an outer value in the new function."""
        if value in self.copies:
            return self.copies[value]
        op = value.owner
        if (place := self._size_of_an_input(value)) is not None:
            axis = self._add(prim.ConstantOp.of(place[1]))
            self.copies[value] = self._add(aten.op_class(_SIZES[0]).make([place[0], axis], [types.INT]))
        elif isinstance(op, Operation) and self._is_repeatable(op):
            for operand in op.operands:
                self._bring(operand)
            self.block.add_op(op.clone(self.copies))
        else:
            self.copies[value] = self._new_input(value)
        return self.copies[value]

    def _is_repeatable(self, op: Operation) -> bool:
        if op in self.arithmetic and not is_within(scope_of(op), self.wanted):
            return self._follows_from_inputs(op.results[0])
        return op in self.arithmetic or isinstance(op, (*_LITERALS, prim.ListOp))

    def _follows_from_inputs(self, value: SSAValue) -> bool:
        op = value.owner
        if isinstance(op, _LITERALS) or self._size_of_an_input(value):
            return True
        return (
            isinstance(op, Operation)
            and op in self.arithmetic
            and all(map(self._follows_from_inputs, op.operands))
        )

    def _size_of_an_input(self, value: SSAValue) -> tuple[SSAValue, int] | None:
        op = value.owner
        if not isinstance(op, Operation) or op.name not in _SIZES:
            return None
        shape, axis = types.shape_of(op.operands[0].type), op.operands[1].owner
        if not shape or not isinstance(axis, prim.ConstantOp):
            return None
        size = shape[int(axis.value)]
        for argument in self.block.args if size is not None else ():
            if size in (sizes := types.shape_of(argument.type) or ()):
                return argument, sizes.index(size)
        return None

    def _new_input(self, value: SSAValue) -> SSAValue:
        self.entering.append(value)
        if value.type not in _READERS:
            self._require_port(value)
            return self.block.insert_arg(value.type, len(self.block.args))
        held = types.tensor_type(types.NUMBER_DTYPES[value.type], ())
        argument = self.block.insert_arg(held, len(self.block.args))
        return self._add(aten.op_class(_READERS[value.type]).make([argument], [value.type]))

    def _as_output(self, value: SSAValue) -> SSAValue:
        if value.type not in _READERS:
            if not isinstance(value.type, types.ListType):
                self._require_port(value)
            return self.copies[value]
        dtype = types.NUMBER_DTYPES[value.type]
        operands = [self.copies[value], self._add(prim.ConstantOp.of(dtype.torch))]
        return self._add(aten.op_class("aten.scalar_tensor").make(operands, [types.tensor_type(dtype, ())]))

    def _require_port(self, value: SSAValue) -> None:
        info = types.tensor_info(value.type)
        if info.dtype.is_complex if info else isinstance(value.type, types.PrimType):
            what = "a tensor of unknown type" if value.type == types.TENSOR else f"a {info or value.type}"
            message = (
                f"{what} crosses the boundary of {self.wanted}, and cannot be an input or output; "
                "extract a module that holds both sides"
            )
            owner = value.owner
            raise CompileError(Blocker.at(owner, message) if isinstance(owner, Operation) else message)

    def _add(self, op: Operation) -> SSAValue:
        stamp(op, self.ops[0])
        self.block.add_op(op)
        return op.results[0]

    def _with_ports(self, leaving: Sequence[SSAValue]) -> FuncOp:
        """The model's own inputs keep their names, and its state comes last, as ever."""
        main, body = self.main, self.main.body.block
        known: dict[Any, str] = dict(zip(body.args, program.input_names(main)))
        results = dict(zip(program.output_names(main), yielded(body)))
        kept = [known[value] for value in self.entering if value in known]
        states = {
            name: after
            for name in program.names(main, "states")
            if name in kept and (after := results.get(f"{name}.next")) in leaving
        }
        own = [value for value in leaving if self._leaves(value) > [*states.values()].count(value)]
        fresh = iter(_numbered("input", len(self.entering) - len(kept), kept))
        inputs = [known.get(value) or next(fresh) for value in self.entering]

        outputs = [self._as_output(value) for value in (*own, *states.values()) if value is not None]
        new = program.new_function(main.sym_name.data, self.block, outputs)
        program.put(new, "inputs", inputs)
        program.put(new, "outputs", [*_numbered("output", len(own), inputs), *(f"{x}.next" for x in states)])
        program.put(new, "states", list(states))
        defaults = program.pairs(main, "defaults")
        program.put(new, "defaults", [(name, defaults[name]) for name in kept if name in defaults])
        return new


def _numbered(stem: str, count: int, taken: Sequence[str]) -> list[str]:
    names = [stem] * (count == 1) + [f"{stem}_{index}" for index in range(count + len(taken))]
    return [name for name in names if name not in taken][:count]
