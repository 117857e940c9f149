"""The types of a model's inputs and outputs."""

from xdsl.dialects.func import FuncOp

from ....ir import program
from ....ir.computed import attribute_of
from ....ir.tensors import tensor_data
from ....ir.types import dtype_of, shape_of
from ....support.diagnostics import CompileError
from ....support.dtypes import DType, largest_finite
from .choice import Choice, is_f64_data
from .constants import converted, extent_of, is_mask, overflows, saturated
from .groups import Group, Groups


def port_types(function: FuncOp, groups: Groups, target: DType, keep: bool) -> dict[Group, DType]:
    """Also marks the inputs that are state, if that can stay wide from call to call."""
    inputs, outputs = program.input_names(function), program.output_names(function)
    by_name = {inputs[getattr(port.values[0], "index", 0)]: port for port in groups.inputs}
    has_f64_data = any(map(is_f64_data, groups))

    def type_of(port: Group) -> DType:
        value = (port.values or port.operands)[0]
        is_number = port.dtype is DType.F64 and shape_of(value) == () and (port.values or not has_f64_data)
        if keep or is_number:
            return port.dtype
        return DType.F32 if target is DType.BF16 and dtype_of(value) is None else target  # As ONNX has none.

    found = {port: type_of(port) for port in (*groups.inputs, *groups.outputs)}
    for port in groups.outputs:
        name = outputs[port.reads[0].index]
        if name.endswith(".next") and (state := by_name.get(name.removesuffix(".next"))):
            state.is_carried = True
            found[port] = found[state] if state.dtype is port.dtype else found[port]
    return found


def require_range(function: FuncOp, choice: Choice) -> None:
    """Refuses an output that a constant takes beyond its type. Only a mask may be clamped."""
    for port in choice.groups.outputs:
        use = port.reads[0]
        nature = choice.natures[choice.groups.of_value[port.operands[0]]]
        dtype = choice[choice.groups.of_use[use.operation, use.index]]
        if not nature.is_mask and overflows(nature.oversize, dtype) and dtype is not port.dtype:
            raise CompileError(
                f"a constant of {nature.oversize:.5g} goes into the output "
                f"'{program.output_names(function)[use.index]}', and {dtype} ends at "
                f"{largest_finite(dtype):.5g}; pass --keep-io-types"
            )


def convert_defaults(function: FuncOp) -> None:
    """Give each the type that its input now has."""
    arguments, _ = program.ports(function)
    defaults = program.entries(function, "defaults")
    for position, (name, value) in enumerate(defaults):
        data, dtype = tensor_data(value), dtype_of(arguments[name]) if name in arguments else None
        if data is None or dtype is None or data.dtype is dtype or not dtype.is_float:
            continue
        extent = extent_of(data)
        if not overflows(extent.peak, dtype):
            data = converted(data, dtype)
        elif is_mask(extent, dtype):
            data = saturated(data, dtype)
        else:
            raise CompileError(
                f"the default of '{name}' reaches {extent.peak:.5g}, which {dtype} cannot hold; "
                "pass --keep-io-types"
            )
        defaults[position] = name, attribute_of(data)
    program.put(function, "defaults", defaults)
