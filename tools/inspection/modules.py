"""The tree of modules, with the sizes of their weights."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp

from ...dialects import caffe2
from ...frontends.archive import Archive
from ...frontends.exported import records
from ...frontends.saved import Instance, Tensor, Wrapper
from ...frontends.torchscript.entry import load_root
from ...frontends.torchscript.saved_tensors import walk
from ...frontends.torchscript.unit import Unit
from ...ir.scopes import calls_of, module_path, scope_of
from ...ir.tensors import tensor_data
from ...ir.types import is_tensor


@dataclass
class Module:
    """`own` has the number of elements of each parameter and buffer, keyed so that tied ones are equal."""

    path: str = ""
    class_name: str = ""
    children: "dict[str, Module]" = field(default_factory=dict[str, "Module"])
    own: dict[tuple[str, Hashable], int] = field(default_factory=dict[tuple[str, Hashable], int])

    def at(self, path: str) -> "Module":
        module = self
        for name in filter(None, path.split(".")):
            module = module.children.setdefault(name, Module(f"{module.path}.{name}".removeprefix(".")))
        return module

    def below(self) -> Iterator["Module"]:
        yield self
        for child in self.children.values():
            yield from child.below()

    def as_json(self) -> dict[str, Any]:
        tensors = {key: size for module in self.below() for key, size in module.own.items()}
        return {
            "path": self.path,
            "class": self.class_name or None,
            **{
                f"{wanted}s": sum(size for (kind, _), size in tensors.items() if kind == wanted)
                for wanted in ("parameter", "buffer")
            },
            "children": [child.as_json() for child in self.children.values()],
        }


def saved_modules(archive: Archive) -> Module:
    """Every module of a TorchScript archive, whether or not it is called."""
    unit, tree = Unit(archive), Module()
    for path, saved in walk(load_root(unit)[0]):
        if (
            isinstance(saved, Instance)
            and (owner := unit.library.class_named(saved.class_name)).base == "Module"
        ):
            module = tree.at(path)
            module.class_name = saved.class_name.rpartition(".")[2]
            state: Any = saved.state if saved.state.__class__ is dict else {}
            for kind in ("parameter", "buffer"):
                tensors = (state.get(name) for name in owner.listed(f"__{kind}s__"))
                module.own |= {(kind, x): x.weight.numel for x in tensors if isinstance(x, Tensor)}
    return tree


def called_modules(main: FuncOp) -> Module:
    """The modules that the scopes name."""
    tree = Module()
    # torch.export computes sizes ahead, which would put their modules out of order.
    ops = sorted(main.walk(), key=lambda op: not any(map(is_tensor, op.result_types)))
    for scope in filter(None, dict.fromkeys(map(scope_of, ops))):
        module = tree
        for call in calls_of(scope):
            module = module.at(call.attribute)
            module.class_name = call.class_name
    return tree


def add_exported_weights(tree: Module, archive: Archive, method: str | None) -> None:
    saved = records.load(archive, method)
    for each in saved.program["graph_module"]["signature"]["input_specs"].items():
        kind, spec = each.choice()
        path = spec[f"{kind}_name"].of(str) if kind in ("parameter", "buffer") else ""
        payload = saved.payloads.get(path)
        for tensor in payload.parts.values() if isinstance(payload, Wrapper) else [payload]:
            if isinstance(tensor, Tensor):
                tree.at(path.rpartition(".")[0]).own[kind, tensor] = tensor.weight.numel


def add_constants(tree: Module, module: ModuleOp) -> None:
    """For formats that do not say what a parameter is: named arrays of floats, where they are used."""
    _add_filled_blobs(tree, module)
    for op in module.walk():
        data = tensor_data(op.attributes.get("value"))
        if data is not None and data.dtype.is_float and data.shape and "name" in op.attributes:
            for use in (use for result in op.results for use in result.uses):
                tree.at(module_path(scope_of(use.operation))).own["parameter", op] = data.numel


def _add_filled_blobs(tree: Module, module: ModuleOp) -> None:
    sizes: dict[str, int] = {}
    for net in sorted(caffe2.nets(module, caffe2.BLOBS), key=caffe2.is_init, reverse=True):
        for op in (op for op in net.walk() if isinstance(op, caffe2.NetOp)):
            shape: Any = op.get("shape")
            if not caffe2.is_init(net):
                filled = {("parameter", name): sizes[name] for name in op.inputs if name in sizes}
                tree.at(module_path(scope_of(op))).own.update(filled.items())
            elif shape.__class__ is tuple and all(isinstance(size, int) for size in shape):
                sizes |= dict.fromkeys(op.outputs, math.prod(shape))
