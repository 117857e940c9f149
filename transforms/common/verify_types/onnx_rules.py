"""The types of onnx ops follow from ONNX's schemas, and from the inference that the builder uses."""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ....analysis.onnx_shapes import lacks_operand
from ....dialects import onnx
from ....dialects.onnx.builder import Facts, GraphBuilder
from ....dialects.onnx.builder.inference import infer, signature
from ....dialects.onnx.matching import OLDEST_KNOWN_OPSET, is_absent
from ....ir.op import require, yielded
from ....ir.types import dtype_of, shape_of, tensor_type
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from .agreement import reject_if_invalid, require_inferred, require_type, require_types

_CONDITION, _COUNT = tensor_type(DType.BOOL, None), tensor_type(DType.I64, None)


class OnnxRules:
    def __init__(self, module: ModuleOp) -> None:
        self.b = GraphBuilder()
        self.is_from_file = onnx.IR_VERSION in module.attributes

    def truth_of(self, condition: SSAValue) -> bool | None:
        facts = self.b.facts_of(condition)
        return bool(facts.contents[0]) if facts and facts.is_constant and facts.contents else None

    def check(self, op: Operation, blocks: Sequence[Block]) -> None:
        if isinstance(op, onnx.IfOp):
            require_type("the condition", op.operands[0].type, _CONDITION)
            is_single = all(size == 1 for size in shape_of(op.operands[0]) or () if isinstance(size, int))
            require(is_single or self.is_from_file, "the condition must have one element")
            # The reader of a file may have known which branch is taken, and given the results its shapes.
            wanted = [*map(_shapeless, op.result_types)] if self.is_from_file else op.result_types
            for block in blocks:
                require_types("yielded value", yielded(block), wanted)
        elif isinstance(op, onnx.LoopOp):
            _check_loop(op, blocks[0])
        elif isinstance(op, onnx.OnnxOp) and not op.regions and not isinstance(op, onnx.CustomOp):
            self._check_node(op, op.spelled_for)

    def _check_node(self, op: onnx.OnnxOp, opset: int) -> None:
        # `onnx-legalize` widens the element types that ONNX lacks, but leaves a file's nodes alone.
        for position, dtype in enumerate(map(dtype_of, op.operands) if self.is_from_file else ()):
            allowed = signature(op.op_type, opset).input(position).dtypes or (dtype,)
            require(dtype in (None, *allowed), f"in opset {opset}, input {position + 1} cannot hold {dtype}")
        require(not lacks_operand(op, opset), "an input that is not optional is left out")
        inputs = tuple(map(self.b.facts_of, op.operands))
        is_typed = all(facts or is_absent(x) for facts, x in zip(inputs, op.operands))
        if op.op_type == "Optional":  # Facts know no optionals.
            return require_types("operand", op.operands, op.result_types)
        if not is_typed or opset < OLDEST_KNOWN_OPSET:
            return
        try:
            found = infer(op.op_type, opset, inputs, (*op.onnx_attributes.items(),), len(op.results))
        except CompileError as error:
            # A file may have a node that fails if it ever runs: in a subgraph, or left without a shape.
            may_fail = isinstance(op.parent_op(), onnx.OnnxOp) or shape_of(op.result) is None
            return None if self.is_from_file and may_fail else reject_if_invalid(error)
        require_inferred(op, [facts.type for facts in found])


def _shapeless(type: Attribute) -> Attribute:
    return facts._replace(shape=None).type if (facts := Facts.of_type(type)) else type


def _check_loop(op: onnx.LoopOp, body: Block) -> None:
    head, carried = (_COUNT, _CONDITION), body.arg_types[2:]
    require_types("operand", op.operands, [*head, *carried])
    require_types("the body's argument", body.args, head)
    require_types("yielded value", yielded(body), [_CONDITION, *carried])
    require_types("result", op.results, carried)
    for result, value in zip(op.results, yielded(body)[1:]):
        if (facts := Facts.of_type(value.type)) is not None:
            if result.index >= len(carried) and facts.shape is not None:  # It is stacked over the trips.
                facts = facts._replace(shape=(None, *facts.shape))
            require_type(f"result {result.index + 1}", result.type, facts.type)
