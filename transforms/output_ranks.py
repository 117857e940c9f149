"""A rank to declare for each output whose rank depends on sizes, as after `squeeze`. ONNX requires one."""

from collections.abc import Sequence

from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ..dialects import onnx, program, types
from ..dialects.base import yielded
from ..dialects.diagnostics import CompileError, warn
from .builder import Facts, OnnxBuilder
from .builder.inference import infer
from .rewriting import ops_below


def declare_output_ranks(function: FuncOp) -> None:
    """Each is the rank that the output has unless a symbolic size is 1. No pass may rely on it."""
    outputs = zip(program.output_names(function), yielded(function.body.block))
    unranked = {name: value for name, value in outputs if _is_unranked(value)}
    usual = _usual_facts(function) if unranked else {}
    ranks: list[tuple[str, int]] = []
    for name, value in unranked.items():
        if value in usual and (shape := usual[value].shape) is not None:
            ranks.append((name, len(shape)))
            warn(
                f"the rank of '{name}' depends on whether a size is 1; "
                f"it follows PyTorch at run time, but the file declares {len(shape)}",
                value.owner if isinstance(value.owner, onnx.OnnxOp) else None,
            )
    if ranks:
        program.put(function, program.DECLARED_RANKS, ranks)


def _is_unranked(value: SSAValue) -> bool:
    info = types.tensor_info(value.type)
    return info is not None and info.shape is None


def _usual_facts(function: FuncOp) -> dict[SSAValue, Facts]:
    """Of the values that follow from a squeeze, if it removes only axes that are 1 for certain."""
    b, usual = OnnxBuilder(), dict[SSAValue, Facts]()

    def facts(values: Sequence[SSAValue]) -> tuple[Facts | None, ...]:
        return tuple(usual.get(value) or b.facts_of(value) for value in values)

    for op in ops_below(function):
        if isinstance(op, onnx.IfOp):
            for result, *sides in zip(op.results, *(facts(yielded(block)) for block in op.blocks)):
                if ranked := [side for side in sides if side and side.shape is not None]:
                    highest = max(ranked, key=lambda side: len(side.shape or ()))
                    usual[result] = highest._replace(contents=None)
        elif isinstance(op, onnx.OnnxOp) and not op.regions and not isinstance(op, onnx.CustomOp):
            usual.update(zip(op.results, _results(op, facts(op.operands))))
    return usual


def _results(op: onnx.OnnxOp, inputs: tuple[Facts | None, ...]) -> Sequence[Facts]:
    if op.op_type == "Squeeze" and len(inputs) == 1 and (x := inputs[0]) and x.shape is not None:
        return [Facts(x.dtype, tuple(size for size in x.shape if size != 1))]
    try:
        found = infer(op.op_type, onnx.BASE_OPSET, inputs, (*op.onnx_attributes.items(),), len(op.results))
    except CompileError:
        return ()
    stated = map(types.tensor_info, op.result_types)
    return [facts.refined(info and info.shape) for facts, info in zip(found, stated)]
