import re
from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Region, SSAValue
from xdsl.passes import ModulePass

from ....dialects import caffe2
from ....dialects.caffe2 import BLOB, IfOp, NetOp, UnsetOp, WhileOp
from ....ir import program, wildcards
from ....ir.literals import to_attribute
from ....ir.scopes import stamp
from ....support.diagnostics import Blocker, CompileError, warn
from .live_blobs import Liveness, ops_of, writes
from .shared_blobs import follow_aliases
from .subnets import flatten_workspaces


@dataclass(frozen=True)
class Caffe2SsaRewrite(ModulePass):
    """Turn the blobs of Caffe2 nets into SSA values.

    The blobs that the subnets of an If, AsyncIf or While read become its operands, and those that they
    write, if anything needs them later, its results. A branch that leaves a blob alone yields its
    earlier value. A weight that the net reads and overwrites becomes an output: the next run sees it.
    Without the init net, each input that has no spec counts as a weight.
    """

    name = "caffe2-ssa-rewrite"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        for function in sorted(caffe2.nets(op, caffe2.BLOBS), key=caffe2.is_init, reverse=True):
            inits = list(filter(caffe2.is_init, caffe2.nets(op, caffe2.SSA)))
            filled = {name for init in inits for name in program.names(init, "outputs")}
            _rewrite_net(function, _fed(op, function, filled), filled if inits else None)


def _fed(module: ModuleOp, net: FuncOp, filled: set[str]) -> list[str]:
    """The name of each spec, with the blobs that a wildcard stands for in its place."""
    names = [spec.name for spec in program.specs(module)]
    if not (patterns := [name for name in names if "*" in name]):
        return names
    blobs = {*program.names(net, caffe2.EXTERNAL_INPUT), *Liveness(net.body.block, []).at_start}
    fed = [name for name in names if name not in patterns]
    for pattern in patterns:
        found = {blob for blob in blobs if wildcards.matches(pattern, blob)}
        fed += sorted((found - filled or found).difference(fed))
    return fed


def _rewrite_net(function: FuncOp, fed: list[str], filled: set[str] | None) -> None:
    """The blobs that are `fed` or `filled` exist before the net runs, whether it lists them or not."""
    old, provided = function.body.block, {*fed, *(filled or ())}
    listed = program.names(function, caffe2.EXTERNAL_INPUT)
    outputs = program.names(function, caffe2.EXTERNAL_OUTPUT)
    flatten_workspaces(old, {*provided, *listed, *outputs})
    written = list(dict.fromkeys(name for op in ops_of(old) for name in writes(op)))
    outputs = written if caffe2.is_init(function) else outputs or _unread_results(old)
    weights = _weights(function, outputs, fed, filled) if outputs else set[str]()
    follow_aliases(old, [*outputs, *weights])
    changed = dict.fromkeys(name for op in ops_of(old) for name in writes(op))
    overwritten = [name for name in changed if name in weights and name not in outputs]
    outputs = [*outputs, *overwritten]
    liveness = Liveness(old, outputs)

    # Caffe2 checks the list of inputs only if there is one, and not against what subnets read.
    checked = {*written, *(name for op in ops_of(old) if not op.regions for name in op.inputs)}
    unlisted = [name for name in liveness.reads(old) if not listed or name not in checked]
    inputs = list(dict.fromkeys([*listed, *unlisted, *sorted(liveness.at_start & provided)]))

    renamer = _Renamer(liveness)
    block, blobs = renamer.block(old, inputs, set())
    for name in dict.fromkeys(outputs):
        if name not in blobs:
            renamer.blockers.append(Blocker(f"the net lists the output '{name}', but nothing writes it"))
    if renamer.blockers:
        raise CompileError(*renamer.blockers)
    block.add_op(ReturnOp.create(operands=[blobs[name] for name in outputs]))
    function.body.detach_block(old)
    function.body.add_block(block)
    program.update_signature(function)
    fields = {caffe2.FORM: caffe2.SSA, "inputs": inputs, "outputs": outputs}
    for key, value in (fields | {caffe2.EXTERNAL_INPUT: None, caffe2.EXTERNAL_OUTPUT: None}).items():
        program.put(function, key, value)
    program.put(function, caffe2.OVERWRITTEN, overwritten)


def _weights(net: FuncOp, outputs: list[str], fed: list[str], filled: set[str] | None) -> set[str]:
    """The blobs that a run finds as the last one left them. With no init net, any without a spec may be."""
    found = Liveness(net.body.block, outputs).at_start
    if filled is None:
        found = found.intersection(program.names(net, caffe2.EXTERNAL_INPUT) or found)
        return found.difference(fed) if len(fed) < len(found) else set()
    return (found & filled).difference(fed)


def _unread_results(net: Block) -> list[str]:
    """The outputs of a net that lists none. One that only fills blobs is an init net, and has none."""
    unread: dict[str, None] = {}
    for op in ops_of(net):
        for inner in op.walk():
            for name in inner.inputs if isinstance(inner, NetOp) else ():
                unread.pop(name, None)
        unread.update(dict.fromkeys(op.outputs[:1]))
    if not unread or not Liveness(net, []).at_start:
        return []
    warn(f"the net has no external_output, so it returns the blobs that nothing reads: {', '.join(unread)}")
    return list(unread)


class _Renamer:
    def __init__(self, liveness: Liveness) -> None:
        self.liveness = liveness
        self.blockers: list[Blocker] = []

    def block(
        self, old: Block | None, arguments: Sequence[str], unset: set[str]
    ) -> tuple[Block, dict[str, SSAValue]]:
        """The net in SSA form, still without its end, and the last value of each blob.

        The arguments in `unset` surely have no value yet: they may be passed on, but not read.
        """
        block = Block(arg_types=[BLOB] * len(arguments))
        net = _Net(block, _named(arguments, block.args), set(unset))
        for op in ops_of(old) if old else ():
            if isinstance(op, IfOp):
                self._if(op, net)
            elif isinstance(op, WhileOp):
                self._while(op, net)
            elif op.get(caffe2.NAME) == caffe2.UNSET_FILL and op.op_type == "ConstantFill":
                net.blobs.update((name, net.new_unset(op)) for name in op.outputs)
            else:
                self._require(op, op.inputs, net)
                net.add(op, op.inputs, op.outputs)
        return block, net.blobs

    def _require(self, op: NetOp, names: Sequence[str], net: "_Net") -> None:
        for name in names:
            if not net.has(name):
                message = (
                    f"reads '{name}' before anything writes it; if it is an input, list it in external_input"
                )
                self.blockers.append(op.blocker(message))

    def _subnet(self, old: Block | None, arguments: list[str], results: list[str], unset: set[str]) -> Block:
        block, blobs = self.block(old, arguments, unset)
        fields = caffe2.header(old).attributes if old else {}
        stale = (caffe2.EXTERNAL_INPUT, caffe2.EXTERNAL_OUTPUT)
        kept = {key: value for key, value in fields.items() if key not in stale}
        block.add_op(caffe2.YieldOp.create(operands=[blobs[name] for name in results], attributes=kept))
        return block

    def _if(self, op: IfOp, net: "_Net") -> None:
        self._require(op, op.inputs[:1], net)
        branches = [op.subnets.get(name) for name in op.NETS]
        results = [name for name in writes(op) if name in self.liveness.after[op]]
        read = [name for branch in op.blocks for name in self.liveness.reads(branch)]
        passed = [name for name in results if name not in self.liveness.sure_writes(op)]
        arguments = list(dict.fromkeys([*read, *passed]))
        unset = {name for name in arguments if not net.has(name)}
        blocks = {name: self._subnet(old, arguments, results, unset) for name, old in zip(op.NETS, branches)}
        net.add(op, [op.inputs[0], *arguments], results, blocks)

    def _while(self, op: WhileOp, net: "_Net") -> None:
        written, condition = writes(op), op.inputs[0]
        if condition not in self.liveness.sure_writes(op):
            self._require(op, [condition], net)
        carried = [name for name in written if name in self.liveness.after[op] and name != condition]
        read = [name for block in op.blocks for name in self.liveness.reads(block)]
        arguments = list(dict.fromkeys([condition, *carried, *read]))
        results = arguments[: 1 + len(carried)]
        unset = {name for name in arguments if not net.has(name) and name not in written}
        nets = {name: op.subnets[name] for name in op.NETS if name in op.subnets}
        net.add(
            op, arguments, results, {k: self._subnet(v, arguments, results, unset) for k, v in nets.items()}
        )


@dataclass
class _Net:
    """A net or subnet that is being built, and the value that each blob has at its end so far."""

    block: Block
    blobs: dict[str, SSAValue]
    unset: set[str]

    def has(self, name: str) -> bool:
        return name in self.blobs and name not in self.unset

    def new_unset(self, origin: NetOp) -> SSAValue:
        self.block.add_op(unset := UnsetOp.make((), [BLOB]))
        stamp(unset, origin)
        return unset.result

    def add(
        self,
        old: NetOp,
        inputs: Sequence[str],
        outputs: Sequence[str],
        subnets: dict[str, Block] | None = None,
    ) -> None:
        new = old.create(
            operands=[self.blobs[name] if name in self.blobs else self.new_unset(old) for name in inputs],
            result_types=[BLOB] * len(outputs),
            attributes={key: value for key, value in old.attributes.items() if key != caffe2.INPUTS},
            regions=[Region(block) for block in (subnets or {}).values()],
            location=old.location,
        )
        program.put(new, caffe2.OUTPUTS, list(outputs))
        program.put(new, caffe2.NETS, list(subnets or ()))
        # Of the operators that we know, only SpatialBN insists on working in place, on its running moments.
        insists = isinstance(old, caffe2.CustomOp) or (old.op_type == "SpatialBN" and len(outputs) > 1)
        if insists and not set(inputs).isdisjoint(outputs):
            places = [inputs.index(name) if name in inputs else -1 for name in outputs]
            new.attributes[caffe2.IN_PLACE] = to_attribute(places)
        self.block.add_op(new)
        self.blobs.update(_named(outputs, new.results))
        self.unset.difference_update(outputs)


def _named(names: Sequence[str], values: Sequence[SSAValue]) -> dict[str, SSAValue]:
    for name, value in zip(names, values):
        value.name_hint = re.sub(r"^(?![A-Za-z])", "v", re.sub(r"[^A-Za-z0-9]", "_", name))
    return dict(zip(names, values))
