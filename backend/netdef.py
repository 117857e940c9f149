"""Writes a Caffe2 net back as a NetDef: one in blob form as it is, one in SSA form with new blob names."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from ..dialects import caffe2
from ..dialects.caffe2 import IfOp, NetOp, UnsetOp, WhileOp, netdef
from ..ir import program
from ..ir.op import yielded
from ..ir.tensors import tensor_data
from ..ir.unpacked import TAGGED_FLOAT
from ..support.diagnostics import CompileError
from ..support.dtypes import DType
from ..support.protobuf_text import merge_text
from .names import Names

_FIELDS: dict[type, tuple[str, str]] = {int: ("i", "ints"), float: ("f", "floats"), bytes: ("s", "strings")}


def netdef_bytes(module: ModuleOp) -> bytes:
    """The net `main`. It runs after the same init net as before."""
    main = program.main_function(module)
    if main not in caffe2.nets(module):
        raise CompileError("only a Caffe2 net can be written as a NetDef, and only before it is lowered")
    net, body = netdef.new_message("NetDef"), main.body.block
    if main in caffe2.nets(module, caffe2.BLOBS):
        _write_blob_form(net, body)
        return net.SerializeToString()
    inputs, outputs = program.input_names(main), program.output_names(main)
    weights = [name for each in caffe2.nets(module) for name in program.output_names(each)]
    _SsaWriter(main, inputs, outputs, weights).write(net, body, inputs, outputs)
    net.external_input.extend(map(str.encode, inputs))
    overwritten = program.names(main, caffe2.OVERWRITTEN)
    net.external_output.extend(name.encode() for name in outputs if name not in overwritten)
    return net.SerializeToString()


def _write_blob_form(net: Any, block: Block) -> None:
    _write_header(net, block)
    for op in caffe2.operators(block, caffe2.BLOBS):
        proto = _add_operator(net, op, op.inputs, op.outputs)
        for name, inner in op.subnets.items():
            _write_blob_form(_add_subnet(proto, name), inner)


def _write_header(net: Any, block: Block) -> None:
    holder = caffe2.header(block)
    _write_name_and_rest(net, holder)
    for field in (caffe2.EXTERNAL_INPUT, caffe2.EXTERNAL_OUTPUT):
        getattr(net, field).extend(map(str.encode, program.names(holder, field)))


def _write_name_and_rest(message: Any, holder: Operation) -> None:
    if name := program.get(holder, caffe2.NAME):
        message.name = str(name).encode()
    merge_text(program.get(holder, caffe2.REST), message)


def _add_plain(net: Any, op_type: str, inputs: Sequence[str], outputs: Sequence[str]) -> Any:
    return net.op.add(type=op_type.encode(), input=map(str.encode, inputs), output=map(str.encode, outputs))


def _add_operator(net: Any, op: NetOp, inputs: Sequence[str], outputs: Sequence[str]) -> Any:
    proto = _add_plain(net, op.op_type, inputs, outputs)
    _write_name_and_rest(proto, op)
    for name, value in op.arguments.items():
        if not _set_value(proto.arg.add(name=name.encode()), value):
            raise op.refusal(f"its argument '{name}' is not a number, a string, or a list of one of these")
    merge_text(op.get(caffe2.ODD_ARGUMENTS), proto)
    return proto


def _add_subnet(proto: Any, name: str) -> Any:
    subnet = proto.arg.add(name=name.encode()).n
    subnet.SetInParent()
    return subnet


def _set_value(argument: Any, value: Any) -> bool:
    if (data := tensor_data(value)) is not None:
        if data.dtype is DType.F32:
            tagged = np.empty(data.numel, TAGGED_FLOAT)
            tagged["tag"], tagged["value"] = netdef.FLOATS_TAG, data.read().reshape(-1)
            argument.MergeFromString(tagged.tobytes())
            return True
        value = tuple(data.read().reshape(-1).tolist())
    listed = isinstance(value, tuple)
    given = cast("tuple[Any, ...]", value if listed else (value,))
    items = [x.encode() if isinstance(x, str) else int(x) if isinstance(x, bool) else x for x in given]
    kinds: set[type] = {item.__class__ for item in items} or {int}
    if (fields := _FIELDS.get(kinds.pop())) is None or kinds:
        return False
    if listed:
        getattr(argument, fields[1]).extend(items)
    else:
        setattr(argument, fields[0], items[0])
    return True


class _SsaWriter:
    """Gives each value a blob of its own. Only outputs, and what a loop carries, may reuse a name."""

    def __init__(self, main: Operation, inputs: list[str], outputs: list[str], weights: list[str]) -> None:
        ops = [op for op in main.walk() if isinstance(op, NetOp)]
        self.taken, self.names = Names(), dict[SSAValue, str]()
        self.taken.fresh_all(list({*inputs, *outputs, *weights}))
        # A blob's first value keeps its name, which no numbered name may take before then.
        self.unclaimed = {name for op in ops for name in op.outputs if name not in self.taken}
        self.taken.fresh_all(list(self.unclaimed))
        self.reuses_names = not set(inputs).isdisjoint(outputs) or any(isinstance(op, WhileOp) for op in ops)

    def _fresh(self, wanted: str) -> str:
        if wanted in self.unclaimed:
            self.unclaimed.remove(wanted)
            return wanted
        return self.taken.fresh(wanted)

    def write(self, net: Any, block: Block, arguments: Sequence[str], targets: Sequence[str]) -> None:
        """Write a net that finds its arguments in some blobs, and leaves its results in `targets`."""
        _write_header(net, block)
        caffe2.operators(block, caffe2.SSA)
        self.names.update(zip(block.args, arguments))
        holders: dict[str, SSAValue] = dict(zip(arguments, block.args))
        wishes = dict(reversed(list(zip(yielded(block), targets))))
        last_use = {value: index for index, op in enumerate(block.ops) for value in op.operands}

        def name_result(position: int, result: SSAValue, hint: str) -> None:
            wish = wishes.get(result)
            # Not every operator can write to a blob that it reads.
            if wish is None or (wish in holders and last_use.get(holders[wish], -1) >= position):
                wish = self._fresh(hint)
            self.names[result], holders[wish] = wish, result

        for position, op in enumerate(block.ops):
            if isinstance(op, UnsetOp):
                name_result(position, op.result, "unset")
                fill = _add_plain(net, "ConstantFill", [], [self.names[op.result]])
                fill.name = caffe2.UNSET_FILL.encode()
                fill.arg.add(name=b"shape", ints=[0])
            elif isinstance(op, NetOp):
                places: Sequence[int] = op.get(caffe2.IN_PLACE, [-1] * len(op.results))
                for result, place, hint in zip(op.results, places, op.outputs or ["blob"] * len(places)):
                    source = op.operands[place] if place >= 0 else None
                    if source is not None and self._can_overwrite(source):
                        self.names[result] = self.names[source]
                        holders[self.names[source]] = result
                    else:
                        name_result(position, result, hint)
                self._write_operator(net, op, places)
        self._copy_all(net, [self.names[value] for value in yielded(block)], targets)

    def _can_overwrite(self, value: SSAValue) -> bool:
        """The argument of a subnet is an outer blob, which may still be needed."""
        borrowed = isinstance(value.owner, Block) and isinstance(value.owner.parent_op(), NetOp)
        aliased = isinstance(value.owner, NetOp) and value.owner.op_type == "Alias"
        return value.has_one_use() and not borrowed and not aliased

    def _write_operator(self, net: Any, op: NetOp, places: Sequence[int]) -> None:
        inputs, outputs = ([self.names[value] for value in values] for values in (op.operands, op.results))
        overwritten = range(len(outputs)) if isinstance(op, WhileOp) else places
        for place, output in zip(overwritten, outputs):
            if place >= 0:
                self._copy_all(net, [inputs[place]], [output])
                inputs[place] = output
        proto = _add_operator(net, op, inputs, outputs)
        if op.op_type == "Alias" and self.reuses_names:  # It would see the later writes.
            proto.type = b"Copy"
        for name, inner in op.subnets.items():
            self.write(_add_subnet(proto, name), inner, inputs[isinstance(op, IfOp) :], outputs)

    def _copy_all(self, net: Any, sources: Sequence[str], targets: Sequence[str]) -> None:
        """Copy as if all at once: a source that is also a target is saved first."""
        moves = {target: source for source, target in zip(sources, targets) if source != target}
        for target, source in moves.items():
            if source in moves:
                moves[target] = self.taken.fresh(source)
                _add_plain(net, "Copy", [source], [moves[target]])
        for target, source in moves.items():
            _add_plain(net, "Copy", [source], [target])
