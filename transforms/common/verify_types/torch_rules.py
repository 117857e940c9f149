"""The types of aten ops follow from their schemas and lowerings, and those of prim ops from subtyping."""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ....analysis.sharing import pure_form, read_arguments
from ....analysis.static_types import static_type
from ....analysis.typed import Described, Inference, describe_value, type_of
from ....dialects import prim
from ....dialects.aten import AtenOp
from ....ir import program, types
from ....ir.op import require, yielded
from ....ir.traits import may_change
from ....ir.types import ANY, BOOL, COMPLEX, FLOAT, INT, ClassType, DictType, ListType, TupleType
from ....support.diagnostics import CompileError
from ...conversion.aten_to_onnx.aten_types import TypeInference
from .agreement import reject_if_invalid, require_inferred, require_type, require_types

_OBJECT = types.ObjectType.new([StringAttr("...")])


class TorchRules:
    def __init__(self, module: ModuleOp) -> None:
        self.functions = {each.sym_name.data: each for each in program.functions(module)}
        self.inference: Inference = TypeInference()
        self.known: dict[SSAValue, Described] = {}
        """What inference has found of numbers and lists, whose types cannot say it."""

    def truth_of(self, condition: SSAValue) -> bool | None:
        known = self.known.get(condition, prim.constant_of(condition))
        return known if isinstance(known, bool) else None

    def check(self, op: Operation, blocks: Sequence[Block]) -> None:
        operands, results = op.operands, op.results
        made = results[0].type if results else ANY
        ends = [yielded(block) for block in blocks if not any(isinstance(x, prim.RaiseOp) for x in block.ops)]
        match op:
            case AtenOp():
                self._check_results(op, _check_operands(op))
                if op.name == "aten.__getitem__.t":
                    self._check_item(op)
            case prim.ListOp() | prim.DictOp() if isinstance(made, (ListType, DictType)):
                require_types("operand", operands, made.parameters * len(operands))
            case prim.TupleOp() if isinstance(made, TupleType):
                require_types("operand", operands, made.elements)
            case prim.UnpackOp():
                items = self._item_types(operands[0], len(results))
                require(len(items) == len(results), f"cannot unpack {len(items)} values into {len(results)}")
                require_types("result", results, items)
            case prim.TupleIndexOp():
                require_type("the index", operands[1].type, INT)
                items, index = self._item_types(operands[0], 0), prim.constant_of(operands[1])
                if isinstance(index, int) and items:
                    require(-len(items) <= index < len(items), f"the tuple has no element {index}")
                    require_type("the result", made, items[index])
            case prim.NarrowOp() if types.is_tensor(made) and types.is_tensor(operands[0].type):
                require_type("the result", made, operands[0].type)
            case prim.IsInstanceOp():
                require_type("the result", made, BOOL)
            case prim.ToListOp():
                require_type("the operand", operands[0].type, types.TENSOR)
            case prim.GetAttrOp() | prim.SetAttrOp():
                require_type("the operand", operands[0].type, _OBJECT)
            case prim.CallOp():
                self._check_call(op, op.get("callee"))
            case prim.CallMethodOp() if isinstance(owner := operands[0].type, ClassType):
                if (name := f"{owner.class_name.data}.{op.get('method')}") in self.functions:
                    self._check_call(op, name)  # Or else the class is an interface.
            case prim.IfOp():
                for values in ends:
                    require_types("yielded value", values, op.result_types)
            case prim.LoopOp():
                trip, *carried = blocks[0].arg_types
                require_type("the number of the trip", trip, INT)
                require_types("initial value", operands[2:], carried)
                require_types("result", results, carried)
                for values in ends:
                    require_types("yielded value", values, [BOOL, *carried])
            case _:
                pass

    def _check_item(self, op: Operation) -> None:
        """An index that is out of range is for a run to find."""
        items, index = self._item_types(op.operands[0], 0), prim.constant_of(op.operands[1])
        if isinstance(index, int) and -len(items) <= index < len(items):
            require_type("the result", op.results[0].type, items[index])

    def _check_call(self, op: Operation, name: str) -> None:
        callee = self.functions.get(name)
        inputs, outputs = (callee.function_type.inputs, callee.function_type.outputs) if callee else ((), ())
        fits = len(inputs) == len(op.operands) and len(outputs) == 1
        require(fits, f"no function {name} takes these arguments and gives one result")
        require_types("argument", op.operands, inputs)
        require_types("result", op.results, outputs)

    def _item_types(self, value: SSAValue, count: int) -> Sequence[Attribute]:
        """Those of a tuple or list, which is taken to have `count` if its length is not known."""
        if isinstance(value.type, TupleType):
            return value.type.elements.data
        if isinstance(items := self.known.get(value), list):
            return [type_of(item) for item in items]
        if isinstance(value.owner, prim.ListOp) and may_change(value) is False:
            return value.owner.operand_types
        require_type("the operand", value.type, ListType(ANY))
        return [value.type.element if isinstance(value.type, ListType) else ANY] * count

    def _check_results(self, op: AtenOp, wanted: list[Attribute]) -> None:
        """`wanted` is what the schema says, which holds where the lowering says nothing."""
        found = {i: each for i, each in enumerate(self._infer(op)[: len(wanted)]) if each is not None}
        wanted = [type_of(found[i]) if i in found else type for i, type in enumerate(wanted)]
        for i, (result, position) in enumerate(zip(op.schema.results, op.schema.written)):
            if result.written and (dtype := types.dtype_of(op.operands[position])):  # It keeps its dtype.
                wanted[i] = types.tensor_type(dtype, types.shape_in(wanted[i]))
        require_inferred(op, wanted)
        for i, described in found.items():
            for item in described if isinstance(described, list) else ():
                require_type("the result", op.results[i].type, ListType(type_of(item)))
            if not types.is_tensor(op.results[i].type) and may_change(op.results[i]) is False:
                self.known[op.results[i]] = described

    def _infer(self, op: AtenOp) -> Sequence[Described]:
        schema = op.schema
        operands = [op.operands[i] for i in read_arguments(schema) if i < len(op.operands)]
        # Python's operators on containers and text are for `specialize` to run, and not for lowerings.
        is_lowered = "Tensor" in schema.text or all(map(types.is_number, op.operand_types))
        try:
            if is_lowered and (pure := pure_form(schema) if schema.written else schema):
                arguments = [self._describe(each) for each in operands]
                return self.inference.results(pure.op_name, arguments, len(pure.results))
        except CompileError as error:
            # `specialize` leaves such an op untyped, for the conversion to refuse. A dead one never runs.
            if any(types.tensor_info(each.type) and each.first_use for each in op.results):
                reject_if_invalid(error)
        return ()

    def _describe(self, value: SSAValue) -> Described:
        if value in self.known:
            return self.known[value]
        if isinstance(value.owner, prim.ListOp) and may_change(value) is not False:
            raise CompileError("the list may have changed")
        if isinstance(value.owner, prim.ListOp) and value.owner.operands:
            return [self._describe(item) for item in value.owner.operands]
        return describe_value(value)


def _check_operands(op: AtenOp) -> list[Attribute]:
    """Check type variables and kinds of numbers, and return the schema's types for the results."""
    bound: dict[str, Attribute] = {}
    for argument, operand in zip(op.schema.arguments, op.operands):
        declared, type = argument.type.required, operand.type
        if isinstance(type, (ListType, DictType)):
            parts = zip(declared.items, type.parameters)
            bound = {item.kind: part for item, part in parts if item.is_variable} | bound
        element = type.element if isinstance(type, ListType) else type
        takes_integers = declared.mentions("int") or declared.mentions("bool")
        if declared.is_variable or (takes_integers and element in (FLOAT, COMPLEX)):
            require_type(f"'{argument.name}'", type, static_type(argument.type, bound))
    return [static_type(each.type, bound) for each in op.schema.results]
