"""Inputs and attributes that opsets spell differently, or that only some of them have."""

from functools import cache
from typing import Any

from xdsl.ir import SSAValue

from ...dialects import onnx
from ...dialects.onnx import OnnxOp
from ...dialects.onnx.matching import Replacement, number_of, operand, reduced_axes, remake
from ...ir import program
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ..legalizer import Legalizer, attribute_defaults, needs_opset

_REDUCTIONS = frozenset(
    f"Reduce{name}" for name in ("L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "SumSquare")
)
_KEEP_ONE_ELEMENT = ("ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceLogSumExp")
_COORDINATES = "coordinate_transformation_mode"


@cache
def _differs(op_type: str, source: int, target: int) -> bool:
    """Most new versions of an operator only allow more element types."""
    old, new = onnx.schema_at(op_type, source), onnx.schema_at(op_type, target)
    is_alike = old.max_input == new.max_input and old.attributes.keys() == new.attributes.keys()
    return old.since_version != new.since_version and (not is_alike or op_type in ("GridSample", "Resize"))


def respell(b: Legalizer, op: OnnxOp, source: int) -> Replacement:
    """An op of the opset `source`, as `b.target_opset` spells it. One that is already so spelled stays."""
    if op.regions or isinstance(op, onnx.CustomOp) or not _differs(op.op_type, source, b.target_opset):
        return None
    operands: list[SSAValue | None] = [operand(op, position) for position in range(len(op.operands))]
    attributes = op.onnx_attributes
    if (
        op.op_type in _REDUCTIONS
        and op.get("noop_with_empty_axes")
        and b.target_opset < 18
        and not reduced_axes(op)
    ):
        if op.op_type not in _KEEP_ONE_ELEMENT or reduced_axes(op) is None:
            raise needs_opset(18, "reducing no axes")
        return op.operands[:1]
    (_upgrade if source < b.target_opset else _downgrade)(b, op, source, operands, attributes)
    while operands and operands[-1] is None:
        operands.pop()
    _drop_defaults(op.op_type, source, b.target_opset, attributes)
    if len(operands) > onnx.schema_at(op.op_type, b.target_opset).max_input:
        raise needs_opset(source, f"input {len(operands)}")
    if attributes == op.onnx_attributes and operands == [operand(op, i) for i in range(len(op.operands))]:
        return None
    return remake(b, op, operands, **dict.fromkeys(op.onnx_attributes) | attributes)


def _upgrade(
    b: Legalizer, op: OnnxOp, source: int, operands: list[SSAValue | None], attributes: dict[str, Any]
) -> None:
    def crosses(opset: int) -> bool:
        return source < opset <= b.target_opset

    match op.op_type:
        case name if name in _REDUCTIONS and crosses(18) and "axes" in attributes:
            operands.append(b.constant(attributes.pop("axes"), DType.I64).ssa)
        case "Split" if crosses(18) and operand(op, 1) is None:
            attributes["num_outputs"] = len(op.results)
        case "DFT" if crosses(20) and operand(op, 2) is None:
            operands[1:] = operand(op, 1), b.constant(attributes.pop("axis", 1)).ssa
        case "GridSample" if crosses(20) and "mode" in attributes:
            attributes["mode"] = attributes["mode"].removeprefix("bi")
        case "RoiAlign" if crosses(16):
            attributes.setdefault(_COORDINATES, "output_half_pixel")
        case "BatchNormalization" if crosses(14) and len(op.results) > 1:
            raise CompileError("its form for training changed in opset 14; keep the model's own opset")
        case _:
            pass


def _downgrade(
    b: Legalizer, op: OnnxOp, source: int, operands: list[SSAValue | None], attributes: dict[str, Any]
) -> None:
    def crosses(opset: int) -> bool:
        return b.target_opset < opset <= source

    match op.op_type:
        case "Resize" if crosses(19) and op.get(_COORDINATES) == "half_pixel_symmetric":
            raise needs_opset(19, f"{_COORDINATES} = half_pixel_symmetric")
        case name if name in _REDUCTIONS and crosses(18):
            if (axes := reduced_axes(op)) is None:
                raise needs_opset(18, "reducing axes that are chosen at run time")
            del operands[1:]
            attributes.pop("noop_with_empty_axes", None)
            attributes.update({"axes": axes} if axes else {})
        case "DFT" if crosses(20) and "axis" not in attributes:
            axis = -2 if operand(op, 2) is None else number_of(op.operands[2])
            if axis is None:
                raise needs_opset(20, "an axis that is chosen at run time")
            attributes["axis"] = b.wrap(op.operands[0]).axis(axis)
            del operands[2:]
        case "GridSample" if crosses(20) and op.get("mode") in ("linear", "cubic"):
            attributes["mode"] = f"bi{op.get('mode')}"
        case "RoiAlign" if crosses(16) and (_COORDINATES in attributes or onnx.opset_of(op) >= 16):
            if attributes.pop(_COORDINATES, None) != "output_half_pixel":  # The boxes move by half a pixel.
                raise needs_opset(16, "aligning to the middle of pixels")
        case "AveragePool" | "LpPool" if set(op.get("dilations", ())) == {1}:
            del attributes["dilations"]
        case _:
            pass


def _drop_defaults(op_type: str, source: int, target: int, attributes: dict[str, Any]) -> None:
    """Leave out the attributes that `target` lacks, which must have their default value."""
    known = onnx.schema_at(op_type, target).attributes
    for name in [name for name in attributes if name not in known]:
        if attributes.pop(name) != attribute_defaults(op_type, source).get(name):
            opsets = range(target, program.NEWEST_OPSET + 1)
            since = next((n for n in opsets if name in onnx.schema_at(op_type, n).attributes), source)
            raise needs_opset(since, f"the attribute '{name}'")
