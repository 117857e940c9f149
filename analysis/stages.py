"""How far a program has come, as its ops show it."""

from collections.abc import Callable, Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ..dialects import caffe2, onnx, prim
from ..dialects.aten import AtenOp
from ..ir import gradients, program, types
from ..ir.rewriting import ops_below
from ..ir.scopes import blocker_at
from ..support.diagnostics import Blocker, CompileError

_DISSOLVED = (
    *(prim.LoadedOp, prim.ObjectOp, prim.GetAttrOp, prim.SetAttrOp, prim.DefaultOp),
    *(prim.CallOp, prim.CallMethodOp, prim.TupleOp, prim.TupleIndexOp, prim.DictOp),
    *(prim.IsInstanceOp, prim.NarrowOp, prim.ToListOp, prim.RaiseOp),
)
"""What `inline` and `specialize` leave none of."""


def _dialects(module: ModuleOp) -> set[str]:
    return {name.partition(".")[0] for name in {op.name for op in ops_below(module)}} - {"func"}


def _has(module: ModuleOp, *kinds: type[Operation]) -> bool:
    return any(issubclass(each, kinds) for each in set(map(type, ops_below(module))))


def is_pytorch(module: ModuleOp) -> bool:
    """Whether it is a PyTorch program, or has parts of one left. A function without ops may be one."""
    dialects = _dialects(module)
    is_onnx = dialects == {"onnx"} or (not dialects and onnx.OPSET in module.attributes)
    return not is_onnx and not caffe2.nets(module)


def has_calls_or_objects(module: ModuleOp) -> bool:
    return _has(module, *_DISSOLVED)


def is_past_aten(module: ModuleOp) -> bool:
    return "onnx" in _dialects(module) and not _has(module, AtenOp, prim.CustomOp)


def takes_specs(module: ModuleOp) -> bool:
    """Whether a pass has yet to give the inputs their types: `specialize`, or `convert-caffe2-to-onnx`."""
    if not is_pytorch(module):
        return bool(caffe2.nets(module))
    # Text that was written by hand may need it in ways that no single op shows.
    is_by_hand = program.FORMAT not in module.attributes and "onnx" not in _dialects(module)
    return is_by_hand or program.SPECS in module.attributes or has_calls_or_objects(module)


def has_open_types(module: ModuleOp) -> bool:
    """Whether `specialize` could say more, as of ops that a pass has added without their types."""
    is_open = any(result.type is types.TENSOR for op in ops_below(module) for result in op.results)
    return is_open and "onnx" not in _dialects(module)


def wants_gradients(module: ModuleOp) -> bool:
    """Whether `differentiate` has work to do."""
    return program.GRAD in module.attributes or any(op.name == gradients.CALL for op in ops_below(module))


def is_legalized(module: ModuleOp) -> bool:
    """Whether we have spelled its ops for an opset and a runtime, which optimising them would undo."""
    return onnx.OPSET in module.attributes and onnx.IR_VERSION not in module.attributes


def choose_target(module: ModuleOp, name: object) -> None:
    """Store the runtime to spell the ops for, unless it is too late for that."""
    name, default = program.target(name), program.TARGETS[0]
    if name == program.get(module, program.TARGET, default):
        return
    if onnx.IR_VERSION in module.attributes:
        raise CompileError(
            "an ONNX model keeps its spelling; convert the PyTorch model, or leave out --target"
        )
    if is_legalized(module):
        raise CompileError("this IR is spelled for another runtime already; start from the model")
    program.put(module, program.TARGET, None if name == default else name)


def _unbound(module: ModuleOp) -> Iterator[Blocker]:
    if _has(module, prim.LoadedOp):
        yield Blocker("the program still loads its model, and its tensors have no types")


def _writes(module: ModuleOp) -> Iterator[Blocker]:
    writers = (op for op in ops_below(module) if isinstance(op, AtenOp) and op.schema.written)
    return (blocker_at(op, "writes to its operand") for op in writers)


def _gradients(module: ModuleOp) -> Iterator[Blocker]:
    yield from (Blocker(f"the gradient {each} is still to come") for each in gradients.requested(module))
    yield from (
        blocker_at(op, "is still to be computed") for op in ops_below(module) if op.name == gradients.CALL
    )


def _blobs(module: ModuleOp) -> Iterator[Blocker]:
    return (Blocker("the net is not in SSA form") for _ in caffe2.nets(module, caffe2.BLOBS))


def _ops(message: str, *kinds: type[Operation]) -> Callable[[ModuleOp], Iterator[Blocker]]:
    return lambda module: (blocker_at(op, message) for op in ops_below(module) if isinstance(op, kinds))


WORK_FOR: dict[str, Callable[[ModuleOp], Iterator[Blocker]]] = {
    "inline": _ops("is a call", prim.CallOp, prim.CallMethodOp),
    "specialize": _unbound,
    "functionalize": _writes,
    "differentiate": _gradients,
    "caffe2-ssa-rewrite": _blobs,
    "convert-aten-to-onnx": _ops("is no onnx op", AtenOp),
    "convert-prim-to-onnx": _ops("is no onnx op", prim.IfOp, prim.LoopOp, prim.CheckOp),
    "convert-caffe2-to-onnx": _ops("is no onnx op", caffe2.NetOp),
}
"""For each pass that another can name in its `needs`: the signs that it has not run."""
