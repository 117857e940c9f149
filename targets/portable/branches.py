"""An If whose results outlive it on every runtime."""

from xdsl.ir import SSAValue

from ...dialects import onnx
from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Value
from ...dialects.onnx.matching import Replacement
from ...ir.types import shape_of
from ..legalizer import Legalizer
from ..target import Workarounds

BRANCHES = Workarounds()


def _has_fixed_sizes(op: OnnxOp) -> bool:
    """Inside too, since a runtime infers less about sizes than we do."""
    values = (x for inner in op.walk() for x in (*inner.operands, *inner.results))
    return all(isinstance(size, int) for x in values for size in shape_of(x) or ())


def _is_exposed(result: SSAValue) -> bool:
    """Whether it has axes, and another reader than the Reshape that the rule adds."""
    readers = (use.operation for use in result.uses)
    is_held = all(op.name == "onnx.Reshape" and op.operands[1].owner is result.owner for op in readers)
    return bool(shape_of(result)) and not is_held


@BRANCHES("If", seen_in="OpenVINO")
def overwritten_result(b: Legalizer, op: OnnxOp) -> Replacement:
    """At symbolic sizes it overwrites a result, unless that is reshaped to a shape which the If gives."""
    exposed = [result.index for result in op.results if _is_exposed(result)]
    if not exposed or _has_fixed_sizes(op):
        return None
    blocks = [region.detach_block(0) for region in op.regions]
    sides: list[list[Value]] = []
    for block in blocks:
        end = block.last_op
        assert end is not None
        values = [*end.operands]
        block.erase_op(end)
        with b.inside(block):
            sides.append([b.Shape(b.wrap(values[index])) for index in exposed])
            b.add(onnx.YieldOp.make([*values, *(shape.ssa for shape in sides[-1])]))
    types = [then.facts.join(otherwise.facts).type for then, otherwise in zip(*sides)]
    new = onnx.IfOp.make(op.operands, [*op.result_types, *types], blocks)
    new.attributes.update(op.attributes)
    results: list[SSAValue] = [*b.add(new).results[: len(op.results)]]
    for index, shape in zip(exposed, new.results[len(op.results) :]):
        results[index] = b.Reshape(b.wrap(results[index]), b.wrap(shape)).ssa
    return results
