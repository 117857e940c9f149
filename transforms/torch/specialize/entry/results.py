"""The result of `main`, flattened into graph outputs."""

from collections.abc import Iterator
from typing import TypeAlias

from .....analysis.typed import Role, Typed
from .....dialects.onnx.builder import Facts
from .....ir.scopes import blocker_at
from .....support.diagnostics import CompileError
from ..core.builder import Builder
from ..core.compounds import parts_of
from ..core.values import (
    UNSET,
    Box,
    Choice,
    Columns,
    Object,
    Opaque,
    Runtime,
    Value,
    content_of,
    expect,
    fields_of,
    is_quantized,
    is_sparse,
    tensor_facts,
    typed_of,
)

Path: TypeAlias = tuple[str, ...]
Leaf: TypeAlias = Runtime | int | float

_QUANTIZED_RESULT = (
    "the model returns a quantized tensor, but an ONNX output has no scale and zero point; "
    "end it with a DeQuantStub, or return the tensor's dequantize() or int_repr()"
)


def leaves(b: Builder, value: Value, path: Path = ()) -> Iterator[tuple[Path, Leaf]]:
    """Each tensor, number and list of varying length in `value`, with the keys that lead to it."""
    b.heap.spend(1)
    value = content_of(value)
    if isinstance(value, Choice):
        yield from _chosen_leaves(b, value, path)
    elif isinstance(value, Opaque):
        raise value.refusal()
    elif isinstance(value, Columns):
        raise CompileError(
            "the model returns a list of varying length that holds tuples, dicts or lists; "
            "an ONNX sequence holds only tensors, so return one list for each part"
        )
    elif is_quantized(value):
        raise CompileError(_QUANTIZED_RESULT)
    elif is_sparse(value):
        raise CompileError(
            "the model returns a sparse tensor; return its to_dense(), or its indices and values"
        )
    elif isinstance(value, Object) and _is_enum(value):
        yield from leaves(b, value.slots["value"].value, path)
    elif (parts := parts_of(value)) is not None:
        for label, part in zip(fields_of(value) or parts, parts.values()):
            yield from leaves(b, part, (*path, label))
    elif isinstance(value, Leaf):
        yield path, value
    elif value is not None and value is not UNSET:
        raise CompileError(f"the model returns {value!r}, but an ONNX output must be a tensor or a number")


def results_of(b: Builder, value: Value, path: Path = ()) -> Iterator[tuple[Path, Leaf | CompileError]]:
    """The `leaves`, with a refusal in place of each member that cannot be an output."""
    value = content_of(value)
    is_leaf = is_quantized(value) or is_sparse(value) or (isinstance(value, Object) and _is_enum(value))
    if not is_leaf and not isinstance(value, Columns) and (parts := parts_of(value)) is not None:
        b.heap.spend(1)
        for label, part in zip(fields_of(value) or parts, parts.values()):
            yield from results_of(b, part, (*path, label))
        return
    try:
        yield from list(leaves(b, value, path))
    except CompileError as error:
        yield path, error


def _is_enum(value: Object) -> bool:
    return list(value.slots) == ["name", "value"] and isinstance(value.slots["name"].value, str)


def _chosen_leaves(b: Builder, choice: Choice, path: Path) -> Iterator[tuple[Path, Leaf]]:
    """A choice is an output only if its options flatten alike."""
    numbers: dict[Path, int] = {}

    def flat(option: Value) -> list[Value]:
        """A dict, so that options whose leaves differ in their paths do not join."""
        return [b.heap.box({numbers.setdefault(at, len(numbers)): x for at, x in leaves(b, option, path)})]

    dtypes = {facts and facts.dtype for facts in map(tensor_facts, choice.options)}
    if len(dtypes) == 1 and all(isinstance(x, Runtime) and tensor_facts(x) for x in choice.options):
        found = content_of(b.each_option(choice, lambda x: flat(_of_any_rank(b, expect(x, Runtime))))[0])
    elif all(isinstance(x, Box) and not isinstance(x.slot.value, dict) for x in choice.options):
        yield from leaves(b, b.each_option(choice, lambda x: [b.heap.box(content_of(x))])[0], path)
        return
    else:
        found = content_of(b.each_option(choice, flat)[0])
    if not isinstance(found, dict) or any(isinstance(leaf, Choice) for leaf in found.values()):
        reason = "whether a result is None, or its dtype or structure, depends on run-time values"
        raise CompileError(blocker_at(choice.origin, f"{reason}; an ONNX output has one type"))
    for at, number in numbers.items():
        yield from leaves(b, found.get(number), at)


def _of_any_rank(b: Builder, tensor: Runtime) -> Runtime:
    typed = tensor.typed and Typed(Role.TENSOR, Facts(tensor.typed.facts.dtype, None))
    return b.heap.runtime(b.emitter.ssa(tensor), typed, tensor.memories)


def as_output(b: Builder, leaf: Value) -> Runtime:
    """A number becomes a 0-d tensor."""
    if (typed := typed_of(leaf)) and typed.role is Role.NUMBER:
        return b.tensor("aten.scalar_tensor", leaf, typed.facts.dtype.torch)
    return expect(leaf, Runtime)


def output_name(path: Path) -> str:
    if path and not path[0].isdecimal():
        return ".".join(path)
    return f"output_{'.'.join(path)}" if path else "output"
