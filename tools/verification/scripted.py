"""A TorchScript archive in PyTorch."""

import re
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import Any, cast

import numpy as np
from xdsl.ir import Attribute

from ...frontends.archive import Archive
from ...frontends.torchscript import methods
from ...ir import types
from ...ir.tensors import Array
from ...ir.weights import Source
from ...support.diagnostics import CompileError
from ...transforms.torch.specialize.entry.results import output_name
from ...transforms.torch.specialize.entry.spec_names import is_below
from .autograd import gradients_of, with_leaves
from .reference import (
    Feed,
    Guarded,
    Place,
    Probe,
    Reference,
    Rejected,
    flatten,
    like,
    loading,
    no_input_for,
    to_array,
    to_tensor,
    torch,
)
from .sparse_parts import is_sparse, parts_of, with_parts

_CALL = re.compile(r"([^.()]+)\([^()]*\)")
_NOT_MODULES = ("SELF", "UNKNOWN_INSTANCE")
_EXACT_ENGINE = "qnnpack"
_STATIC_PRODUCT = re.compile(r"quantized::(linear|conv(_transpose)?[123]d)(_relu)?")
_COMPUTING = ("prim::ListUnpack", "prim::If", "prim::Loop", "prim::ConstantChunk")


class Scripted(Reference):
    def __init__(
        self, path: Path, method: str | None, arguments: Mapping[str, Attribute], *, evaluates: bool
    ) -> None:
        self.path, self.arguments, self.evaluates = path, arguments, evaluates
        with Archive(Source(path)) as archive:
            self.method = method or next(each.name for each in methods(archive) if each.is_default)
        self.recorded = {}  # A trace saves the shapes of its example inputs, but not their elements.
        self.runs_hooks = method is None and self.method == "forward"
        self.given: dict[str, Any] = {}
        self.engine: str = torch.backends.quantized.engine
        self.reset()

    def reset(self) -> None:
        self.module: Any = None  # So that two copies are never in memory.
        with loading(self.path), _packing_for(self.engine):
            self.module = torch.jit.load(str(self.path), map_location="cpu")
        if self.evaluates:
            self.module.eval()
        # Once the model has run, PyTorch no longer inlines the calls within calls.
        self.graph = getattr(self.module, self.method).inlined_graph
        self.takes_gradients = any(node.kind() == "aten::grad" for node in _nodes(self.graph))
        entered = (node.input().type() for node in _nodes(self.graph) if node.kind() == "prim::Enter")
        self.has_autocast = any("autocast_mode" in str(type) for type in entered)
        self.is_training = any(getattr(each, "training", False) for each in self.module.modules())

    def avoid_saturation(self) -> bool:
        """Without VNNI, x86 adds pairs of products in 16 bits. Only QNNPACK widens them first."""
        if self.engine == _EXACT_ENGINE or _EXACT_ENGINE not in torch.backends.quantized.supported_engines:
            return False
        kinds = (node.kind() for node in _nodes(self.graph))
        if not any(_STATIC_PRODUCT.fullmatch(kind) for kind in kinds):
            return False
        self.engine = _EXACT_ENGINE
        return True

    def call(self, feed: Feed) -> list[Array]:
        function = self.module if self.runs_hooks else getattr(self.module, self.method)
        wanted = [each.input for each in self.gradients]
        feed, leaves = with_leaves(feed, [x for x in wanted if any(is_below(x, y) for y in self.arguments)])
        self.given = dict(zip(self.arguments, map(_by_reference, self._bind(feed))))
        leaves |= {name: self._differentiable(name) for name in dict.fromkeys(wanted) if name not in leaves}
        result = self._run(function, list(self.given.values()), records=bool(wanted))
        if self.kept is None and not wanted:
            return flatten(result)
        members = dict(_named_results(result, ()))
        slopes = gradients_of(self.gradients, members, lambda name: [leaves[name]])
        for name in self.states if wanted else ():  # No gradient reaches back into an earlier call.
            whole = self._sparse_holder(name) or name
            if getattr(state := self._attribute(whole), "grad_fn", None):
                _with_part(self.module, whole.split("."), state.detach())
        return flatten([result if self.kept is None else [*map(members.get, self.kept)], slopes])

    def probe(self, feed: Feed) -> list[Probe]:
        function, sites = _with_probes(self.graph.copy())
        numbers, tensors = self._run(function, [self.module._c, *self._bind(feed)])
        made = zip(map(sites.__getitem__, numbers), tensors)
        return [Probe(place, leaves, to_array(tensor)) for (place, leaves), tensor in made]

    def state(self, name: str) -> Array | None:
        if (value := self._attribute(name)) is None:
            return None
        is_complex = isinstance(value, torch.Tensor) and value.is_complex()
        return to_array(torch.view_as_real(value) if is_complex else value)

    def argument(self, name: str) -> list[Array]:
        members = (each for item in self.arguments.items() for each in _members(*item, self.given[item[0]]))
        return next((found for each, found in members if each == name), list[Array]())

    def _attribute(self, name: str) -> Any:
        value = self.module
        for label in name.split("."):
            if (value := _part(value, label)) is None:
                return None
        return value

    def _sparse_holder(self, name: str) -> str | None:
        """The name of the sparse tensor that this is a part of."""
        stem = name.rpartition(".")[0]
        return stem if stem and is_sparse(self._attribute(stem)) else None

    def _differentiable(self, name: str) -> Any:
        """An attribute, which now requires a gradient."""
        if not self._sparse_holder(name):
            return self._attribute(name).requires_grad_()
        self._set(name, {name: (leaf := self._attribute(name).detach().requires_grad_())})
        return leaf

    def _set(self, name: str, feed: Feed) -> None:
        value = feed[name]
        if whole := self._sparse_holder(name):
            parts = {label: feed[f"{whole}.{label}"] for label in _labels(feed, whole)}
            with torch.enable_grad():
                name, value = whole, with_parts(self._attribute(whole), parts)
        _with_part(self.module, name.split("."), value)

    def _run(self, function: Any, arguments: list[Any], records: bool = False) -> Any:
        """The optimiser stays off, unless it is needed: it is what adds the casts of autocast."""
        try:
            with (
                torch.set_grad_enabled(records or self.takes_gradients),
                torch.jit.optimized_execution(self.has_autocast),
            ):
                return function(*arguments)
        except torch.jit.Error as error:  # What a `raise` or `assert` in the model becomes.
            raise Guarded(error) from None
        except Exception as error:
            raise Rejected(error) from None

    def _bind(self, feed: Feed) -> list[Any]:
        """Set the attributes that `feed` names, and return the arguments."""
        for name in feed:
            if not any(is_below(name, argument) for argument in self.arguments):
                try:
                    self._set(name, feed)
                except (AttributeError, LookupError, RuntimeError, ValueError) as error:
                    raise CompileError(f"PyTorch cannot set the attribute '{name}': {error}") from None
        declared = getattr(self.module, self.method).schema.arguments[1:]
        return [
            parameter.default_value
            if parameter.has_default_value() and not _labels(feed, name)
            else _argument(feed, name, type)
            for parameter, (name, type) in zip(declared, self.arguments.items())
        ]


@contextmanager
def _packing_for(engine: str) -> Generator[None]:
    """Packed weights keep the kernels of the engine that they were loaded with."""
    usual = torch.backends.quantized.engine
    if engine != usual:
        torch.backends.quantized.engine = engine
    try:
        yield
    finally:
        if engine != usual:
            torch.backends.quantized.engine = usual


def _named_results(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    """A result and all its members, under the names that they have as outputs."""
    yield output_name(path), value
    kind: Any = value.__class__
    if issubclass(kind, list | tuple):
        parts = dict(zip(getattr(value, "_fields", range(len(value))), value))
    else:
        is_leaf = issubclass(kind, torch.Tensor | Enum)
        parts = value if issubclass(kind, dict) else {} if is_leaf else getattr(value, "__dict__", {})
    for label, part in parts.items():
        yield from _named_results(part, (*path, str(label)))


def _by_reference(value: Any) -> Any:
    """TorchScript copies Python's lists and dicts, so that changes to them would not show."""
    kind: Any = value.__class__
    if kind is tuple:
        return tuple(map(_by_reference, value))
    return torch.jit.script(value) if kind in (list, dict) and value else value


def _members(name: str, type: Attribute, value: Any) -> Iterator[tuple[str, list[Array]]]:
    """An argument and all its parts, under each name that a spec may give them."""
    type = type.element if isinstance(type, types.OptionalType) else type
    parts: list[tuple[object, Attribute, Any]] = []
    if value is not None and isinstance(type, types.DictType):
        parts = [(key, type.value, item) for key, item in value.items()]
    elif value is not None and isinstance(type, types.ListType):
        parts = [(i, type.element, item) for i, item in enumerate(value)]
    elif value is not None and isinstance(type, types.TupleType):
        parts = [*zip(range(len(value)), type.elements, value), *zip(type.field_names, type.elements, value)]
    if isinstance(type, types.ListType) and types.is_number(type.element):
        yield name, [np.asarray([item for *_, item in parts])]
    else:
        yield name, flatten([item for *_, item in parts] or value)
    for label, inner, item in parts:
        yield from _members(f"{name}.{label}", inner, item)


def _labels(feed: Feed, name: str) -> list[str]:
    """What follows `name` in the names that reach into it."""
    return [each[len(name) + 1 :] for each in feed if is_below(each, name)]


def _argument(feed: Feed, name: str, type: Attribute) -> Any:
    if name in feed:
        return _leaf(feed[name], type)
    type = type.element if isinstance(type, types.OptionalType) else type
    rests = _labels(feed, name)
    labels = list(dict.fromkeys(rest.partition(".")[0] for rest in rests))
    if isinstance(type, types.TupleType):
        fields = type.field_names
        keys = (str(i) if not fields or str(i) in labels else fields[i] for i in range(len(type.elements)))
        return tuple(_argument(feed, f"{name}.{key}", each) for key, each in zip(keys, type.elements))
    if isinstance(type, types.ListType) and labels:
        return [_argument(feed, f"{name}.{i}", type.element) for i in range(len(labels))]
    if isinstance(type, types.DictType) and labels:
        return {
            int(label) if type.key == types.INT else label: _argument(feed, f"{name}.{label}", type.value)
            for label in (rests if types.is_tensor(type.value) else labels)
        }
    raise no_input_for(name)


def _leaf(value: Any, type: Attribute) -> Any:
    if isinstance(type, types.OptionalType):
        return None if value is None else _leaf(value, type.element)
    members = type.members.data if isinstance(type, types.UnionType) else (type,)
    if isinstance(value, np.ndarray):
        takes_tensor = any(types.is_tensor(member) or member == types.ANY for member in members)
        return to_tensor(value) if takes_tensor else _leaf(cast(Array, value).tolist(), type)
    if isinstance(type, types.ListType):
        return [_leaf(item, type.element) for item in value]
    if isinstance(type, types.TupleType):
        return tuple(map(_leaf, value, type.elements))
    if type == types.FLOAT:
        return float(value)
    return to_tensor(value) if types.is_tensor(type) else "cpu" if type == types.DEVICE else value


def _key(holder: Any, label: str) -> Any:
    if isinstance(holder, dict):
        return next(key for key in (*cast("dict[Any, Any]", holder), label) if str(key) == label)
    return int(label) if label.isdecimal() else holder._fields.index(label)


def _part(holder: Any, label: str) -> Any:
    if is_sparse(holder):
        return parts_of(holder)[label]
    items: Any = holder
    return items[_key(items, label)] if isinstance(holder, (dict, list, tuple)) else getattr(holder, label)


def _with_part(holder: Any, labels: list[str], value: Any) -> Any:
    """`holder` with the part that `labels` lead to replaced. Modules and objects change in place."""
    if not labels:
        if isinstance(value, torch.Tensor):
            return value
        new = like(holder, value)
        if isinstance(holder, torch.Tensor) and getattr(new, "dtype", None) == holder.dtype:
            holder.data = new  # Other attributes may be the same tensor.
            return holder
        return new
    label, *rest = labels
    holder = () if holder is None else holder
    if holder.__class__ is tuple and label.isdecimal():  # A tuple in place of None grows part by part.
        holder += (None,) * (int(label) + 1 - len(holder))
    new = _with_part(_part(holder, label), rest, value)
    kind: Any = holder.__class__
    if not issubclass(kind, dict | list | tuple):
        setattr(holder, label, new)
        return holder
    items: Any = dict(holder) if kind is dict else list(holder)
    items[_key(holder, label)] = new
    return tuple(items) if isinstance(holder, tuple) else items


def _nodes(block: Any) -> Iterator[Any]:
    for node in block.nodes():
        for inner in node.blocks():
            yield from _nodes(inner)
        yield node


def _place(node: Any) -> Place:
    return tuple(name for name in _CALL.findall(node.getModuleHierarchy()) if name not in _NOT_MODULES)


def _with_probes(graph: Any) -> tuple[Any, list[tuple[Place, bool]]]:
    """A function that returns copies of the tensors that `graph` computes, each with the number of its site.

    A loaded module takes no hooks, so the recording is put into its graph.
    """
    tensor_type = torch._C.TensorType.get()
    computing = [x for x in _nodes(graph) if x.kind() in _COMPUTING or not x.kind().startswith("prim::")]
    sites = [(node, value) for node in computing for value in node.outputs() if value.type() == tensor_type]
    described = [(_place(node), _leaves(value, _place(node))) for node, value in sites]

    def add(kind: str, operands: list[Any], type: Any) -> Any:
        return graph.insertNode(graph.create(kind, operands)).output().setType(type)

    graph.setInsertPoint(next(iter(graph.nodes()), graph.return_node()))
    logs = [
        add("prim::ListConstruct", [], each) for each in (torch.ListType.ofInts(), torch.ListType.ofTensors())
    ]
    none = graph.insertConstant(None)
    following = {
        node: after
        for block in (graph.block(), *(inner for node in _nodes(graph) for inner in node.blocks()))
        for node, after in zip(block.nodes(), [*list(block.nodes())[1:], block.returnNode()])
    }
    for number, (node, value) in enumerate(sites):
        graph.setInsertPoint(following[node])
        entry = graph.insertConstant(number), add("aten::clone", [value, none], tensor_type)
        for log, item in zip(logs, entry):
            add("aten::append", [log, item], log.type())
    graph.setInsertPoint(graph.return_node())
    graph.eraseOutput(0)
    graph.registerOutput(add("prim::TupleConstruct", logs, torch.TupleType([log.type() for log in logs])))
    return torch._C._create_function_from_graph("probed", graph), described


def _leaves(value: Any, place: Place) -> bool:
    users = [use.user for use in value.uses()]
    return not users or any(user.kind().startswith("prim::") or _place(user) != place for user in users)
