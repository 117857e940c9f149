"""The result of `main`, flattened into graph outputs."""

from collections.abc import Iterator
from typing import Any, cast

from ....analysis.typed import Role, Typed
from ....dialects.onnx.builder import Facts
from ....ir.scopes import blocker_at
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from .machine import Machine
from .values import UNSET, Box, Choice, Columns, Object, Opaque, Runtime, tensor_facts

Path = tuple[str, ...]

_HOLDERS = {bool: DType.BOOL, int: DType.I64, float: DType.F64}


def leaves(m: Machine, value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Each tensor, number and list of varying length in `value`, with the keys that lead to it."""
    m.spend(1)
    if isinstance(value, Box):
        value = value.slot.value
    if isinstance(value, Choice):
        yield from _chosen_leaves(m, value, path)
    elif isinstance(value, Opaque):
        raise value.refusal()
    elif isinstance(value, Columns):
        raise CompileError(
            "the model returns a list of varying length that holds tuples, dicts or lists; "
            "an ONNX sequence holds only tensors, so return one list for each part"
        )
    elif isinstance(value, Object):
        is_enum = list(value.slots) == ["name", "value"] and isinstance(value.slots["name"].value, str)
        fields = {name: slot.value for name, slot in value.slots.items()}
        yield from leaves(m, fields["value"] if is_enum else fields, path)
    elif isinstance(value, dict):
        for key, item in cast("dict[Any, Any]", value).items():
            yield from leaves(m, item, (*path, str(key)))
    elif isinstance(value, (list, tuple)):
        items = cast("list[Any]", value)
        for label, item in zip(getattr(items, "fields", None) or map(str, range(len(items))), items):
            yield from leaves(m, item, (*path, label))
    elif isinstance(value, (Runtime, bool, int, float)):
        yield path, value
    elif value is not None and value is not UNSET:
        raise CompileError(f"the model returns {value!r}, but an ONNX output must be a tensor or a number")


def _chosen_leaves(m: Machine, choice: Choice, path: Path) -> Iterator[tuple[Path, Any]]:
    """A choice is an output only if its options flatten alike."""
    dtypes = {facts and facts.dtype for facts in map(tensor_facts, choice.options)}
    if len(dtypes) == 1 and all(isinstance(x, Runtime) and tensor_facts(x) for x in choice.options):
        found = {path: m.each_option(choice, lambda x: [_of_any_rank(m, x)])[0]}
    elif all(isinstance(x, Box) and not isinstance(x.slot.value, dict) for x in choice.options):
        found = dict(leaves(m, m.each_option(choice, lambda x: [m.box(x.slot.value)])[0], path))
    else:
        found = m.each_option(choice, lambda x: [m.box(dict(leaves(m, x, path)))])[0].slot.value
    if isinstance(found, Opaque) or any(isinstance(leaf, Choice) for leaf in found.values()):
        reason = "whether a result is None, or its dtype or structure, depends on run-time values"
        raise CompileError(blocker_at(choice.origin, f"{reason}; an ONNX output has one type"))
    yield from found.items()


def _of_any_rank(m: Machine, tensor: Runtime) -> Runtime:
    assert tensor.typed is not None
    return m.runtime(
        m.ssa(tensor), Typed(Role.TENSOR, Facts(tensor.typed.facts.dtype, None)), tensor.memories
    )


def as_output(m: Machine, leaf: Any) -> Any:
    """A number becomes a 0-d tensor."""
    if not isinstance(leaf, Runtime):
        return m.emit("aten.scalar_tensor", leaf, _HOLDERS[leaf.__class__].torch)
    number = leaf.typed if leaf.has_role(Role.NUMBER) else None
    return m.emit("aten.scalar_tensor", leaf, number.facts.dtype.torch) if number else leaf


def output_name(path: Path) -> str:
    if path and not path[0].isdecimal():
        return ".".join(path)
    return f"output_{'.'.join(path)}" if path else "output"
