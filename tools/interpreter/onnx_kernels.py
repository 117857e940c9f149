"""One onnx op, compiled for ONNX Runtime."""

from collections.abc import Hashable, Sequence
from typing import cast

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, SSAValue

from ...backend.onnx.check import is_of_our_making
from ...dialects import onnx
from ...dialects.onnx.builder import Facts
from ...ir import program
from ...ir.rewriting import ops_below
from ...ir.tensors import DenseAttr
from ...targets.legalizer import first_opset
from ...transforms.onnx.legalize import legalize
from .kernels import Kernel, Place, at, is_inlined, signature, type_of
from .runtime import Session
from .values import Contents, Tensor


def captured_by(op: onnx.OnnxOp) -> list[SSAValue]:
    """The values around an op that its subgraphs use."""
    used = (operand for inner in ops_below(op) for operand in inner.operands)
    return [value for value in dict.fromkeys(used) if not op.is_ancestor(value.owner)]


def onnx_signature(op: onnx.OnnxOp, sources: Sequence[SSAValue], operands: Sequence[Contents]) -> Hashable:
    """Ops of equal types share a kernel, which serves all sizes that these allow."""

    def known(source: SSAValue, value: Contents) -> Hashable:
        if isinstance(value, Tensor) and is_inlined(value):
            return value.key
        return (not is_exact and _facts(source)) or (source.type, signature(value))

    is_exact = _needs_shapes(op)
    attributes = tuple(each for each in op.attributes.items() if each[0] not in ("scope", onnx.NOTES))
    results = tuple(_facts(result) or result.type for result in op.results)
    has_body = op.regions or isinstance(op, onnx.CustomOp)
    return op if has_body else op.name, attributes, tuple(map(known, sources, operands)), results


def _needs_shapes(op: onnx.OnnxOp) -> bool:
    """The runtime has no kernel for some new operators, and expands them for the shapes that it is told."""
    return not isinstance(op, onnx.CustomOp) and first_opset(op.op_type) > onnx.BASE_OPSET


def _facts(value: SSAValue) -> Facts | None:
    return Facts.of_type(value.type)


def onnx_kernel(
    op: onnx.OnnxOp, sources: Sequence[SSAValue], operands: Sequence[Contents], is_legal: bool
) -> Kernel:
    """`sources` are the op's operands and what it captures. An op that `is_legal` is run as it stands."""
    body, inputs, copies = Block(), list[Place](), list[SSAValue]()
    for i, (source, value) in enumerate(zip(sources, operands)):
        if source.type == onnx.ABSENT:
            body.add_op(made := onnx.NoValueOp.make((), [onnx.ABSENT]))
            copies.append(made.result)
        elif isinstance(value, Tensor) and is_inlined(value):
            body.add_op(made := onnx.ConstantOp.of(DenseAttr.of(value.array)))
            copies.append(made.result)
        else:
            is_open = source.type == onnx.UNKNOWN or isinstance(source.owner, onnx.OpaqueConstantOp)
            held = type_of(value) if is_open or _needs_shapes(op) else source.type
            copies.append(body.insert_arg(held, len(body.args)))
            inputs.append(at(i))
    body.add_op(copy := op.clone(dict(zip(sources, copies))))
    copy.operands = copies[: len(op.operands)]  # The kernel of `x * x` also serves `x * y`.
    copy.attributes.pop(onnx.NOTES, None)
    given = [result for result in copy.results if result.type != onnx.ABSENT]
    module = program.new_module([program.new_function("main", body, given)])
    _take_settings(module, op, is_legal)
    if not is_legal:
        legalize(module)
    results = [at(len(inputs) + given.index(x)) if x in given else _nothing for x in copy.results]
    # One that is taken to be legal may not be, and then gets a second try.
    is_ours = not is_legal and is_of_our_making(cast(ModuleOp, op.get_toplevel_object()))
    return Kernel(inputs, Session(module, is_ours=is_ours, keeps_shapes=_needs_shapes(op)), results)


def _nothing(_: Sequence[Contents]) -> Contents:
    return None


def _take_settings(module: ModuleOp, op: onnx.OnnxOp, is_legal: bool) -> None:
    whole = cast(ModuleOp, op.get_toplevel_object())
    if not is_legal:
        opset = onnx.BASE_OPSET if isinstance(op, onnx.CustomOp) else first_opset(op.op_type)
        if (opset := max(opset, op.spelled_for, onnx.BASE_OPSET)) != onnx.BASE_OPSET:
            program.put(module, onnx.OPSET, opset)
            program.put(module, program.TARGET_OPSET, opset)
        return
    for name in whole.attributes.keys() & {onnx.OPSET, onnx.IMPORTS, onnx.IR_VERSION}:
        module.attributes[name] = whole.attributes[name]
    if any(isinstance(each, onnx.CustomOp) for each in op.walk()):
        local = (each for each in program.functions(whole) if onnx.OP_TYPE in each.attributes)
        module.body.block.add_ops(each.clone() for each in local)
