"""One module's ops as a function of their own."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ....dialects import aten, prim
from ....ir import program, types
from ....ir.op import yielded
from ....ir.scopes import blocker_at, is_within, scope_of, stamp
from ....support.diagnostics import CompileError
from ...torch.functionalize import use_targets_for_results
from .survey import LITERALS, SIZES, Writes, no_such_module, ops_within, size_arithmetic

_READERS = {types.INT: "aten.Int.Tensor", types.FLOAT: "aten.Float.Tensor", types.BOOL: "aten.Bool.Tensor"}


class _Input(NamedTuple):
    value: SSAValue
    """In the whole model. It enters again if the rest of the model writes it between two calls."""
    argument: SSAValue
    since: Operation
    """From this op of the whole model on, the value is what the part gets."""


class Cut:
    """`function` makes the part. Then `entering` has what each of its inputs stands for."""

    def __init__(self, main: FuncOp, wanted: str) -> None:
        use_targets_for_results(main)
        self.main, self.wanted, self.arithmetic = main, wanted, size_arithmetic(main)
        within = list(ops_within(main.body.block, wanted))
        if not within:
            raise no_such_module(main, wanted)
        if all(op in self.arithmetic or isinstance(op, prim.ListOp) for op in within):
            self.arithmetic.clear()
        self.ops = [op for op in within if op not in self.arithmetic and not isinstance(op, prim.ListOp)]
        if len({op.parent for op in self.ops}) > 1:
            raise CompileError(
                f"{wanted} is called in several branches or loops, so it has no single set of inputs; "
                "extract the module that calls it"
            )
        self.inside = {inner for op in self.ops for inner in op.walk()}
        self.block, self.since = Block(), self.ops[0]
        self.copies: dict[SSAValue, SSAValue] = {}
        self.entering: list[_Input] = []
        self.writes = Writes(main)
        self.written = self.writes.by(self.ops)
        self.outdated: set[SSAValue] = set()
        self.handed_over: dict[SSAValue, SSAValue] = {}
        """Results, as they were when the rest of the model first read them."""

    def function(self) -> FuncOp:
        assert self.ops[0].parent is not None
        around = list(self.ops[0].parent.ops)
        span = around[around.index(self.ops[0]) : around.index(self.ops[-1]) + 1]
        relevant = (op for op in span if op in self.inside or self._interferes(op))
        for is_inside, run in groupby(relevant, self.inside.__contains__):
            (self._copy if is_inside else self._pass_over)(list(run))
        return self._with_ports([result for op in self.ops for result in op.results if self._leaves(result)])

    def is_written(self, value: SSAValue) -> bool:
        return not self.written.isdisjoint(self.writes.memory_of(value))

    def _interferes(self, op: Operation) -> bool:
        """Whether it matters that this op of another module comes between two of ours."""
        read = (x for inner in op.walk() for x in inner.operands)
        return any(self.writes.targets([op])) or any(map(self.is_written, read))

    def _copy(self, ops: Sequence[Operation]) -> None:
        self.since = ops[0]
        read = [x for op in ops for inner in op.walk() for x in self._outside(inner.operands)]
        for value in read:  # Tensors first, since sizes are read off them.
            if not types.is_number(value.type) and not isinstance(value.owner, LITERALS):
                self._bring(value)
        for op in ops:
            if isinstance(op, prim.CheckOp) and self._measures_other_tensors(op.operands[0]):
                continue
            for value in (x for inner in op.walk() for x in inner.operands if not self._is_own(x)):
                self._bring(value)
            self.block.add_op(op.clone(self.copies))

    def _measures_other_tensors(self, condition: SSAValue) -> bool:
        return condition.owner in self.arithmetic and not self._follows_from_inputs(condition)

    def _pass_over(self, ops: Sequence[Operation]) -> None:
        """The rest of the model runs between two calls of the module."""
        for value in (x for op in ops for inner in op.walk() for x in inner.operands):
            if self._is_own(value) and value not in self.handed_over:
                copy = self.copies[value]
                if types.is_tensor(value.type) and self.is_written(value):
                    copy = self._add(aten.op_class("aten.clone").make([copy], [value.type]))
                self.handed_over[value] = copy
        changed = self.writes.by(ops)
        for value in [x for x in self.copies if changed and not changed.isdisjoint(self.writes.memory_of(x))]:
            self.outdated.add(value)
            self.handed_over.setdefault(value, self.copies.pop(value))

    def _is_own(self, value: SSAValue) -> bool:
        owner = value.owner
        is_inside = (owner.parent_op() if isinstance(owner, Block) else owner) in self.inside
        return is_inside and value not in self.outdated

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
            self.copies[value] = self._add(aten.op_class(SIZES[0]).make([place[0], axis], [types.INT]))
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
        if op.name == "aten.clone" and isinstance(op.operands[0].owner, LITERALS):  # As of a packed weight.
            return self.writes.by([self.main]).isdisjoint(
                self.writes.memory_of(op.operands[0]) | self.writes.memory_of(op.results[0])
            )
        return op in self.arithmetic or isinstance(op, (*LITERALS, prim.ListOp))

    def _follows_from_inputs(self, value: SSAValue) -> bool:
        op = value.owner
        if isinstance(op, LITERALS) or self._size_of_an_input(value):
            return True
        return (
            isinstance(op, Operation)
            and op in self.arithmetic
            and all(map(self._follows_from_inputs, op.operands))
        )

    def _size_of_an_input(self, value: SSAValue) -> tuple[SSAValue, int] | None:
        op = value.owner
        if not isinstance(op, Operation) or op.name not in SIZES:
            return None
        shape, axis = types.shape_in(op.operands[0].type), op.operands[1].owner
        if not shape or not isinstance(axis, prim.ConstantOp):
            return None
        size = shape[int(axis.value)]
        for argument in self.block.args if size is not None else ():
            if size in (sizes := types.shape_in(argument.type) or ()):
                return argument, sizes.index(size)
        return None

    def _new_input(self, value: SSAValue) -> SSAValue:
        if value.type not in _READERS:
            self._require_port(value)
        held = (
            types.tensor_type(types.NUMBER_DTYPES[value.type], ()) if value.type in _READERS else value.type
        )
        argument = self.block.insert_arg(held, len(self.block.args))
        self.entering.append(_Input(value, argument, self.since))
        if value.type not in _READERS:
            return argument
        return self._add(aten.op_class(_READERS[value.type]).make([argument], [value.type]))

    def _as_output(self, value: SSAValue) -> SSAValue:
        copy = self.handed_over.get(value) or self.copies[value]
        if value.type not in _READERS:
            if not isinstance(value.type, types.ListType):
                self._require_port(value)
            return copy
        dtype = types.NUMBER_DTYPES[value.type]
        operands = [copy, self._add(prim.ConstantOp.of(dtype.torch))]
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
            raise CompileError(blocker_at(owner, message) if isinstance(owner, Operation) else message)

    def _add(self, op: Operation) -> SSAValue:
        stamp(op, self.ops[0])
        self.block.add_op(op)
        return op.results[0]

    def _input_names(self) -> list[str]:
        """The model's own inputs keep their names."""
        known = dict[SSAValue, str](zip(self.main.body.block.args, program.input_names(self.main)))
        kept = [known.pop(each.value, "") for each in self.entering]
        fresh = iter(_numbered("input", kept.count(""), kept))
        return [name or next(fresh) for name in kept]

    def _with_ports(self, leaving: Sequence[SSAValue]) -> FuncOp:
        main = self.main
        inputs = dict(zip(self._input_names(), self.entering))
        results = dict(zip(program.output_names(main), yielded(main.body.block)))
        written = {name: each for name, each in inputs.items() if self.is_written(each.value)}
        states = {
            name: after
            for name in program.names(main, "states")
            if name in inputs
            and (after := results.get(f"{name}.next")) is not None
            and (name in written if after is inputs[name].value else after in leaving or after in self.copies)
        }
        candidates = [*(each.value for name, each in written.items() if name in states), *leaving]
        passed_on = [*states.values()]
        own = [self._as_output(x) for x in candidates if self._leaves(x) > passed_on.count(x)]
        if not any(types.is_tensor(x.type) for x in own):  # A write in place returns its target.
            own = [*(each.argument for name, each in written.items() if name not in states), *own]
        following = {name: each.argument for name, each in written.items()}
        following |= {name: self._as_output(x) for name, x in states.items() if x is not inputs[name].value}
        carried = [name for name in inputs if name in following]
        if not own and not carried:
            raise CompileError(f"nothing that {self.wanted} computes is used outside it")

        new = program.new_function(main.sym_name.data, self.block, [*own, *(following[x] for x in carried)])
        program.put(new, "inputs", list(inputs))
        program.put(
            new, "outputs", [*_numbered("output", len(own), [*inputs]), *(f"{x}.next" for x in carried)]
        )
        program.put(new, "states", [name for name in inputs if name in states])
        defaults = program.pairs(main, "defaults")
        program.put(new, "defaults", [(name, defaults[name]) for name in inputs if name in defaults])
        return new


def _numbered(stem: str, count: int, taken: Sequence[str]) -> list[str]:
    names = [stem] * (count == 1) + [f"{stem}_{index}" for index in range(count + len(taken))]
    return [name for name in names if name not in taken][:count]
