"""The outputs that have only the digits of a 16-bit float, whatever their own type is."""

from collections.abc import Callable

from onnx import GraphProto, ModelProto
from xdsl.dialects.builtin import ModuleOp

from ...dialects.aten import AtenOp
from ...ir import program
from ...ir.types import dtype_of
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ...transforms.pipeline import run_until
from .graphs import element_types, read_by, varying
from .ports import specs_before_change


def coarsest_types(model: ModelProto, source: ModuleOp) -> dict[str, DType]:
    return reached_by_halves(model, lambda: _types_computed_in(source, model.graph))


def reached_by_halves(model: ModelProto, in_source: Callable[[], set[DType | None]]) -> dict[str, DType]:
    """The values that are computed by way of a 16-bit float, with the coarser of those types.

    A type counts only if the source computes in it too. Otherwise it is the fault that is looked for.
    """
    types, inner, found = element_types(model), varying(model.graph), dict[str, DType]()
    halves = [x for x in (DType.F16, DType.BF16) if any(types.get(name) == x.onnx for name in inner)]
    for dtype in filter(in_source().__contains__, halves) if halves else ():
        reached = {name for name in inner if types.get(name) == dtype.onnx}
        for node in model.graph.node:
            if node.op_type != "Shape" and not reached.isdisjoint(read_by(node)):
                reached.update(node.output)
        found |= dict.fromkeys(reached, dtype)
    return found


def _types_computed_in(source: ModuleOp, graph: GraphProto) -> set[DType | None]:
    program.put(copy := source.clone(), program.SPECS, specs_before_change(graph, source, is_retyped=False))
    try:
        run_until(copy, "functionalize")
    except CompileError:  # The file has been made in another way, so only it can tell.
        return set(DType)
    return {dtype_of(x) for op in copy.walk() if isinstance(op, AtenOp) for x in (*op.operands, *op.results)}
