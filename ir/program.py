"""A whole model as IR: the function `main`, and the settings that travel with it.

On the module:
    torchdown.format    the version of the text format
    torchdown.specs     the user's input specs, until a pass has bound them to `main`
    torchdown.recorded  specs for the example inputs that the file records
    torchdown.opset     the opset that the user asks for
    torchdown.target    the runtime that the ops are spelled for
    torchdown.remove_ops    the types of the operators that are still to be removed
    torchdown.keep_custom   true if operators without a lowering are to become custom nodes
    torchdown.mode          "eval" or "saved"
    torchdown.no_checks     true if assertions and guards are still to be left out
    torchdown.outputs       the outputs to keep, by name, key or position, until the others have gone
    torchdown.output_names  the user's names for the model's own outputs, which the writer applies
    torchdown.input_names   the same for the inputs
    torchdown.metadata      `[key, text]` for each entry that the writer adds to the file's metadata
    torchdown.equal_sizes   `[symbol, size]` for each symbol that the checks hold equal to another size
    torchdown.formulas      true if the formulas in the sizes of the inputs are still to get their checks
    torchdown.positive_sizes    sizes that the model rejects a 0 for, if the opset has a kernel that minds
    torchdown.extract       the submodule that is still to become the whole model
    torchdown.outline       the module classes that are still to become local functions
    torchdown.grad          `OUTPUT:INPUT` for each gradient that is still to become an output
    torchdown.gradients_lost    the pass, if any, that has kept the values but not the gradients
    torchdown.dtype         the float type that the model is still to get
    torchdown.keep_io_types true if its inputs and outputs are then to stay as they are
    torchdown.quantize      the integer type that weights are still to be stored in
    torchdown.except_scopes the modules that those two changes leave alone
    torchdown.after         `[step, pass]` for each pass of the user's that is still to run in `to-onnx`
On `main`:
    inputs, outputs     the names of its arguments and results
    nameless            the inputs whose names an old tracer made up, which a spec may rename
    states              the inputs that are state: each has a result `NAME.next`
    defaults            `[name, tensor]` for each input that may be left out
    placements          `[name, [shape, strides, offset]]` for each state that was saved as a view
    ends_in_checks      true while the last result stands for the checks, until `onnx-legalize` ties them in
"""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import FunctionType, ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, BlockArgument, Operation, Region, SSAValue

from ..support.diagnostics import CompileError
from .literals import from_attribute, to_attribute
from .op import yielded
from .specs import Spec, parse_spec

FORMAT_VERSION = 2
DEFAULT_OPSET = 20
OLDEST_OPSET = 13
NEWEST_OPSET = 28  # The newest that ONNX Runtime 1.32 loads.
OPSETS_WITH_OPTIONAL = range(15, 28)  # Where ONNX has that operator, and ONNX Runtime a kernel.

FORMAT = "torchdown.format"
SPECS = "torchdown.specs"
RECORDED = "torchdown.recorded"
TARGET_OPSET = "torchdown.opset"
TARGET = "torchdown.target"
WRITTEN_OPSET = "onnx.opset"
REMOVE_OPS = "torchdown.remove_ops"
KEEP_CUSTOM = "torchdown.keep_custom"
ENDS_IN_CHECKS = "ends_in_checks"
CHECKS_OUTPUT = "(checks)"
MODE = "torchdown.mode"
NO_CHECKS = "torchdown.no_checks"
OUTPUTS = "torchdown.outputs"
OUTPUT_NAMES = "torchdown.output_names"
INPUT_NAMES = "torchdown.input_names"
METADATA = "torchdown.metadata"
EQUAL_SIZES = "torchdown.equal_sizes"
FORMULAS = "torchdown.formulas"
POSITIVE_SIZES = "torchdown.positive_sizes"
EXTRACT = "torchdown.extract"
OUTLINE = "torchdown.outline"
DTYPE = "torchdown.dtype"
KEEP_IO_TYPES = "torchdown.keep_io_types"
QUANTIZE = "torchdown.quantize"
EXCEPT_SCOPES = "torchdown.except_scopes"
GRAD = "torchdown.grad"
AFTER = "torchdown.after"

PRECISIONS = {DTYPE: ("f16", "bf16", "f32"), QUANTIZE: ("int8", "int4")}
"""The changes of precision, with their choices. The ONNX file's metadata has those that were made."""
EXCEPTED = ".except"
"""After such a key in the metadata: the modules that the change has left alone, as JSON."""

TARGETS = ("onnxruntime", "openvino", "opencv", "tract")

CONSTANT_PREFIX = "constant_"
"""With a number after it, the name of state that is a trace's constant and no attribute."""


def get(op: Operation, name: str, default: Any = None) -> Any:
    attribute = op.attributes.get(name)
    return default if attribute is None else from_attribute(attribute)


def put(op: Operation, name: str, value: object) -> None:
    """Set an attribute from a Python value. None and an empty list remove it."""
    if value is None or value == [] or value == ():
        op.attributes.pop(name, None)
    else:
        op.attributes[name] = to_attribute(value)


def names(op: Operation, attribute: str) -> list[str]:
    """An attribute that holds a list of strings."""
    found = get(op, attribute, ())
    if found.__class__ is not tuple or not all(isinstance(item, str) for item in found):
        raise CompileError(f"the attribute {attribute} must be a list of strings")
    return list(found)


def entries(op: Operation, attribute: str) -> list[tuple[str, Any]]:
    """An attribute that holds a list of `[name, value]`."""
    found = get(op, attribute, ())
    items: Any = found if found.__class__ is tuple else (None,)
    if not all(each.__class__ is tuple and len(each) == 2 and isinstance(each[0], str) for each in items):
        raise CompileError(f"the attribute {attribute} must be a list of [name, value]")
    return list(found)


def pairs(op: Operation, attribute: str) -> dict[str, Any]:
    return dict(entries(op, attribute))


def metadata(module: ModuleOp) -> dict[str, str]:
    found = pairs(module, METADATA)
    if not all(isinstance(text, str) for text in found.values()):
        raise CompileError(f"each value in {METADATA} must be a string")
    return found


def precision(attribute: str, choice: object) -> str:
    """The choice, if it is one for `DTYPE` or `QUANTIZE`."""
    *others, last = choices = PRECISIONS[attribute]
    if not (isinstance(choice, str) and choice in choices):
        option = attribute.partition(".")[2]
        raise CompileError(f"{option} must be {', '.join(others)} or {last}, not {choice!r}")
    return choice


def target(choice: object) -> str:
    """The choice, if it is one for `TARGET`."""
    *others, last = TARGETS
    if not (isinstance(choice, str) and choice in TARGETS):
        raise CompileError(f"the target must be {', '.join(others)} or {last}, not {choice!r}")
    return choice


def is_traced_constant(state: str) -> bool:
    return state.startswith(CONSTANT_PREFIX) and state.removeprefix(CONSTANT_PREFIX).isdecimal()


def _is_placement(entry: Any) -> bool:
    if entry.__class__ is not tuple or [part.__class__ for part in entry] != [tuple, tuple, int]:
        return False
    shape, strides, _ = entry
    return len(shape) == len(strides) and all(isinstance(number, int) for number in (*shape, *strides))


def placements(function: FuncOp) -> dict[str, tuple[tuple[int, ...], tuple[int, ...], int]]:
    found = pairs(function, "placements")
    if not all(map(_is_placement, found.values())):
        raise CompileError("each of the placements must be a shape, its strides and an offset")
    return found


def specs(module: ModuleOp, attribute: str = SPECS) -> list[Spec]:
    return [parse_spec(text) for text in names(module, attribute)]


def new_function(name: str, body: Block, results: Sequence[SSAValue]) -> FuncOp:
    """Make a function of `body`, which gets its `func.return` here."""
    body.add_op(ReturnOp.create(operands=results))
    signature = FunctionType.from_lists(body.arg_types, [result.type for result in results])
    return FuncOp.create(
        properties={"sym_name": to_attribute(name), "function_type": signature}, regions=[Region(body)]
    )


def new_module(functions: Sequence[FuncOp]) -> ModuleOp:
    return ModuleOp(list(functions), {FORMAT: to_attribute(FORMAT_VERSION)})


def functions(module: ModuleOp) -> list[FuncOp]:
    return [op for op in module.ops if isinstance(op, FuncOp) and op.regions[0].first_block]


def main_function(module: ModuleOp) -> FuncOp:
    """The function called `main`, or the only one there is."""
    found = functions(module)
    found = [function for function in found if function.sym_name.data == "main"] or found
    if len(found) != 1:
        raise CompileError("the IR has no function called main")
    return found[0]


def update_signature(function: FuncOp) -> None:
    """Make a function's type agree with its block's arguments and its `func.return`."""
    body = function.body.block
    inputs, outputs = body.arg_types, tuple(value.type for value in yielded(body))
    if (inputs, outputs) != (function.function_type.inputs.data, function.function_type.outputs.data):
        function.function_type = FunctionType.from_lists(inputs, outputs)


def input_names(function: FuncOp) -> list[str]:
    """The stored names. IR that has none, as written by hand, uses the names of the values."""
    arguments = function.body.block.args
    return _one_each(function, "inputs", [arg.name_hint or f"input_{arg.index}" for arg in arguments])


def output_names(function: FuncOp) -> list[str]:
    count = len(yielded(function.body.block))
    return _one_each(function, "outputs", ["output"] if count == 1 else [f"output_{i}" for i in range(count)])


def ports(function: FuncOp) -> tuple[dict[str, BlockArgument], dict[str, SSAValue]]:
    """The inputs and the outputs, by name."""
    body = function.body.block
    return dict(zip(input_names(function), body.args)), dict(zip(output_names(function), yielded(body)))


def _one_each(function: FuncOp, attribute: str, fallback: list[str]) -> list[str]:
    found = names(function, attribute) or fallback
    if len(found) != len(fallback):
        raise CompileError(
            f"@{function.sym_name.data} has {len(fallback)} {attribute} but {len(found)} names"
        )
    return found


def spellings(name: str) -> set[str]:
    """What a user may call `aten.add.Tensor` or `ns::op`: with or without its namespace and its overload."""
    namespace, _, rest = name.replace("::", ".").partition(".")
    operators = (rest, rest.partition(".")[0])
    return {prefix + operator for prefix in ("", f"{namespace}.", f"{namespace}::") for operator in operators}
