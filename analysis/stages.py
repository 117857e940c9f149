"""How far a program has come, as its ops show it."""

from collections.abc import Callable, Iterator

from xdsl.dialects.builtin import ModuleOp

from ..dialects import caffe2, onnx, prim
from ..dialects.aten import AtenOp
from ..ir import program
from ..ir.rewriting import ops_below
from ..ir.scopes import blocker_at
from ..support.diagnostics import Blocker

_DISSOLVED = (
    *(prim.LoadedOp, prim.ObjectOp, prim.GetAttrOp, prim.SetAttrOp, prim.DefaultOp),
    *(prim.CallOp, prim.CallMethodOp, prim.TupleOp, prim.TupleIndexOp, prim.DictOp),
    *(prim.IsInstanceOp, prim.NarrowOp, prim.ToListOp, prim.RaiseOp),
)
"""What `inline` and `specialize` leave none of."""


def dialects_in(module: ModuleOp) -> set[str]:
    names = {op.name for op in ops_below(module)}
    return {name.partition(".")[0] for name in names} - {"func"}


def is_pytorch(module: ModuleOp) -> bool:
    """Whether it is a PyTorch program, or has parts of one left. A function without ops may be one."""
    dialects = dialects_in(module)
    return not caffe2.nets(module) and bool(dialects - {"onnx"} or not (dialects or states_opset(module)))


def is_past_aten(module: ModuleOp) -> bool:
    has_aten = any(isinstance(op, (AtenOp, prim.CustomOp)) for op in ops_below(module))
    return not has_aten and "onnx" in dialects_in(module)


def takes_specs(module: ModuleOp) -> bool:
    """Whether a pass has yet to give the inputs their types: `specialize`, or `convert-caffe2-to-onnx`."""
    if caffe2.nets(module):
        return True
    ops = ops_below(module)
    if program.SPECS in module.attributes or any(isinstance(op, _DISSOLVED) for op in ops):
        return is_pytorch(module)
    # Text that was written by hand may need it in ways that no single op shows.
    is_by_hand = program.FORMAT not in module.attributes
    return is_by_hand and is_pytorch(module) and "onnx" not in dialects_in(module)


def states_opset(module: ModuleOp) -> bool:
    return onnx.OPSET in module.attributes


def is_legalized(module: ModuleOp) -> bool:
    """Whether we have spelled its ops for an opset and a runtime, which optimising them would undo."""
    return states_opset(module) and onnx.IR_VERSION not in module.attributes


def _calls(module: ModuleOp) -> Iterator[Blocker]:
    mains = (each for each in program.functions(module) if each.sym_name.data == "main")
    calls = (
        op for main in mains for op in ops_below(main) if isinstance(op, (prim.CallOp, prim.CallMethodOp))
    )
    return (blocker_at(op, "is a call") for op in calls)


def _unbound(module: ModuleOp) -> Iterator[Blocker]:
    if any(isinstance(op, prim.LoadedOp) for op in ops_below(module)):
        yield Blocker("the program still loads its model, and its tensors have no types")


def _writes(module: ModuleOp) -> Iterator[Blocker]:
    writers = (op for op in ops_below(module) if isinstance(op, AtenOp) and op.schema.written)
    return (blocker_at(op, "writes to its operand") for op in writers)


def _blobs(module: ModuleOp) -> Iterator[Blocker]:
    return (Blocker("the net is not in SSA form") for _ in caffe2.nets(module, caffe2.BLOBS))


def _left_of(*kinds: type) -> Callable[[ModuleOp], Iterator[Blocker]]:
    return lambda module: (
        blocker_at(op, "is no onnx op") for op in ops_below(module) if isinstance(op, kinds)
    )


WORK_FOR: dict[str, Callable[[ModuleOp], Iterator[Blocker]]] = {
    "inline": _calls,
    "specialize": _unbound,
    "functionalize": _writes,
    "caffe2-ssa-rewrite": _blobs,
    "convert-aten-to-onnx": _left_of(AtenOp),
    "convert-prim-to-onnx": _left_of(prim.IfOp, prim.LoopOp, prim.CheckOp),
    "convert-caffe2-to-onnx": _left_of(caffe2.NetOp),
}
"""For each pass that another can name in its `needs`: the signs that it has not run."""
