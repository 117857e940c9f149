"""Which of a net's external inputs are data, and which spec is whose. A net itself does not say."""

import shlex
from collections.abc import Mapping, Sequence

from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ....dialects.caffe2 import IfOp, NetOp, WhileOp
from ....ir import program, wildcards
from ....ir.op import yielded
from ....ir.specs import Spec
from ....support.diagnostics import Blocker, BlockerKind, CompileError

_NAMES_SHOWN = 12


def match_specs(specs: Sequence[Spec], main: FuncOp, init: FuncOp | None) -> dict[str, Spec]:
    """The spec of each input that has one, in the order of the specs."""
    arguments = dict(zip(program.input_names(main), main.body.block.args))
    filled = dict(zip(program.output_names(init), yielded(init.body.block))) if init else {}
    data = [
        name
        for name, argument in arguments.items()
        if name not in filled or (_is_dummy(filled[name]) and _is_read_as_data(argument))
    ]
    specs = wildcards.expand(specs, data, list(arguments))
    named = [spec.name for spec in specs if spec.name]
    for name in named:
        if name not in arguments:
            known = _listed(sorted(arguments, key=filled.__contains__))
            raise CompileError(f"the net has no input '{name}'; its inputs are: {known}")
        if named.count(name) > 1:
            raise CompileError(f"the input '{name}' has two specs; give one")
    left = [name for name in arguments if name not in named]
    free = [name for name in left if name not in filled]
    dummies = [name for name in left if name in filled and name in data]
    count = len(specs) - len(named)
    used = [name for name in free if arguments[name].first_use is not None]
    choices = free, [name for name in left if name in free or name in dummies], used
    chosen = next((choice for choice in choices if len(choice) == count), None)
    if chosen is None or (dummies and not specs):
        raise _mismatch(
            count, [name for name in left if name in used or name in dummies], init is None, arguments
        )
    order = iter(chosen)
    return {spec.name or next(order): spec for spec in specs}


def _is_dummy(value: SSAValue | None) -> bool:
    """Exporters fill each data input with a single 0, so that the blob exists."""
    if value is None or not isinstance(op := value.owner, NetOp) or op.operands:
        return False
    shape, content = op.get("shape", ()), op.get("values", (op.get("value", 0),))
    is_single = shape.__class__ is tuple and all(size in (0, 1) for size in shape)
    return op.op_type.endswith("Fill") and is_single and content in ((0,), ())


def _is_read_as_data(value: SSAValue) -> bool:
    """A weight is seldom the first input of an operator."""
    for use in value.uses:
        op = use.operation
        if isinstance(op, (IfOp, WhileOp)) and use.index:
            position = use.index - isinstance(op, IfOp)
            if any(_is_read_as_data(block.args[position]) for block in op.blocks):
                return True
        elif isinstance(op, NetOp) and use.index == 0:
            return True
    return False


def _mismatch(
    count: int, wanting: list[str], lacks_init: bool, arguments: Mapping[str, SSAValue]
) -> CompileError:
    if count > len(wanting):
        return CompileError(
            f"there are {count} specs without a name, but the inputs left for them are: {_listed(wanting)}; "
            f"to feed a blob that the init net fills, name it, as in --input 'NAME:f32[batch,3]'"
        )
    data = [name for name in wanting if not lacks_init or _is_read_as_data(arguments[name])] or wanting
    specs = tuple(f"{name}:f32[batch,SIZE]" for name in data)
    example = " ".join(f"--input {shlex.quote(spec)}" for spec in specs[:_NAMES_SHOWN])
    remedy = f"a net stores no types, so describe each data input: {example}"
    if count:
        remedy = f"{count} specs without a name are too few for them, and {remedy}"
    if lacks_init:
        remedy = f"give the net that fills the weights with --init-net; {remedy}"
    message = f"these inputs have no spec{', and no value' * lacks_init}: {_listed(wanting)}; {remedy}"
    kind = BlockerKind.NEEDS_INIT_NET if lacks_init else BlockerKind.NEEDS_SPEC
    return CompileError(Blocker(message, kind=kind, specs=() if count else specs))


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return (", ".join(names[:_NAMES_SHOWN]) or "none") + f" and {more} more" * (more > 0)
