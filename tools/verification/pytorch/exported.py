"""A torch.export archive in PyTorch. Its graph is run on flat inputs, as the ONNX model is."""

import gc
import operator
import warnings
from collections.abc import Container, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from xdsl.ir import Attribute

from ....ir.tensors import Array
from ....support.diagnostics import CompileError
from ...samples import Rejected
from ..reference import Feed, Guarded, Place, Probe
from .autograd import gradients_of, with_leaves
from .base import InPyTorch, loading, no_input_for
from .plain_trees import plain_archive
from .tensors import flatten, like, to_array, torch

_REGISTERED_BY = {
    "quantized_decomposed": "torch.ao.quantization.fx._decomposed",
    "torchao": "torchao.quantization",
}


def register_operators(namespaces: Container[str]) -> None:
    """PyTorch loads a program only if it knows the operators, and it learns these on an import."""
    for namespace, name in _REGISTERED_BY.items():
        try:
            with warnings.catch_warnings(action="ignore"):
                if namespace in namespaces:
                    import_module(name)
        except ImportError as error:
            package = name.partition(".")[0]
            raise CompileError(
                f"PyTorch needs {name} for the model's {namespace} operators: {error}\n"
                f"install it with: pip install {package}"
            ) from None


class Exported(InPyTorch):
    def __init__(
        self, path: Path, method: str | None, arguments: Mapping[str, Attribute], outputs: list[str]
    ) -> None:
        self.arguments, self.outputs = arguments, outputs
        with plain_archive(path, method, list(arguments)) as file, loading(path):
            self.program = program = torch.export.load(file)
            module = program.module()
        self.guarded: Any = _only_guards(module)
        self.signature = program.graph_signature
        own = [spec.arg.name for spec in self.signature.input_specs if spec.kind.name == "USER_INPUT"]
        self.names = dict(zip(own, arguments))
        pytree: Any = import_module("torch.utils._pytree")
        examples = zip(arguments, pytree.tree_leaves(program.example_inputs))
        self.recorded = {name: to_array(x) for name, x in examples if isinstance(x, (torch.Tensor, int))}
        self.given: dict[str, Any] = {}
        self.reset()

    def reset(self) -> None:
        self.saved: dict[str, Any] = {}
        self._fresh: dict[int, Any] = {}
        gc.collect(0)  # The collector is paused, and the last call's cycles hold the last copies.
        copies: dict[int, Any] = {}
        for name, value in {**self.program.state_dict, **self.program.constants}.items():
            is_tensor = isinstance(value, torch.Tensor)
            self.saved[name] = copies.setdefault(id(value), value.detach().clone() if is_tensor else value)
        self._fresh = {id(x): x for x in self.saved.values()}

    def has_changed(self) -> bool:
        return any(id(x) not in self._fresh or getattr(x, "_version", 0) for x in self.saved.values())

    def call(self, feed: Feed) -> list[Array]:
        return self._run(feed, torch.fx.Interpreter(self.program.graph_module))

    def probe(self, feed: Feed) -> list[Probe]:
        probes: list[Probe] = []
        self._run(feed, _recorder(self.program.graph_module, probes, ()))
        return probes

    def state(self, name: str) -> Array:
        return to_array(self.saved[name])

    def argument(self, name: str) -> list[Array]:
        return flatten(self.given[name])

    def _run(self, feed: Feed, interpreter: Any) -> list[Array]:
        if unknown := feed.keys() - {*self.names.values(), *self.saved}:
            raise CompileError(f"no argument or attribute is called '{min(unknown)}'")
        self.saved |= {name: like(self.saved[name], feed[name]) for name in feed.keys() & self.saved.keys()}
        wanted = [each.input for each in self.gradients]
        feed, leaves = with_leaves(feed, wanted)
        for name in (each for x in wanted for each in self._tied_to(x)):
            leaves[name] = self.saved[name].detach().requires_grad_()
            self.saved[name] = leaves[name].clone()
        pairs = list(zip(self.signature.input_specs, self.program.graph.find_nodes(op="placeholder")))
        inputs = [self._input(feed, spec, node.meta.get("val")) for spec, node in pairs]
        self.given = {
            self.names[spec.arg.name]: x for (spec, _), x in zip(pairs, inputs) if spec.arg.name in self.names
        }
        args, kwargs = self.program.call_spec.in_spec.unflatten(self.given.values())
        try:
            with suppress(_GuardsHold):
                self.guarded(*args, **kwargs)
        except ZeroDivisionError as error:  # A guard that cannot be computed for a size of 0 says nothing.
            raise Rejected(error) from None
        except Exception as error:
            raise Guarded(error) from None
        try:
            with self.computing(), torch.set_grad_enabled(bool(wanted)):
                results = interpreter.run(*inputs)
        except Exception as error:
            raise Rejected(str(error).partition("\n\nWhile executing")[0]) from None
        outputs = list(zip(self.signature.output_specs, results))
        for spec, value in outputs:
            if spec.kind.name == "USER_INPUT_MUTATION":
                self.given[self.names[spec.target]] = value
            elif spec.target in self.saved:
                self.saved[spec.target] = value
        own = [value for spec, value in outputs if spec.kind.name == "USER_OUTPUT" and value is not None]
        named = dict(zip(self.outputs, own))
        self.result_names = list(named if self.kept is None else self.kept)
        slopes = gradients_of(
            self.gradients, named, lambda name: [leaves[x] for x in self._tied_to(name) or {name} & {*leaves}]
        )
        if wanted:  # No gradient reaches back into an earlier call.
            self.saved = {name: x.detach() if torch.is_tensor(x) else x for name, x in self.saved.items()}
        return flatten([own if self.kept is None else [named[name] for name in self.kept], slopes])

    def _tied_to(self, name: str) -> list[str]:
        """Loading makes several tensors of a tied weight, and the graph reads only one of them."""
        found = {**self.program.state_dict, **self.program.constants}
        tensors = {key: x for key, x in found.items() if torch.is_tensor(x) and x.layout == torch.strided}
        return [key for key, x in tensors.items() if name in tensors and x.is_set_to(tensors[name])]

    def _input(self, feed: Feed, spec: Any, example: Any) -> Any:
        if spec.kind.name == "TOKEN":  # It only keeps calls with effects in their order.
            return torch.empty(0)
        if spec.kind.name != "USER_INPUT":
            return self.saved[spec.target]
        if (name := self.names[spec.arg.name]) in feed:
            return like(example if isinstance(example, torch.Tensor) else 0, feed[name])
        if not hasattr(spec.arg, "value"):
            raise no_input_for(name)
        return spec.arg.value


class _GuardsHold(Exception):
    pass


def _only_guards(module: Any) -> Any:
    """The bare graph has no guards. So call what a user would, and stop once it has accepted the inputs."""

    def stop(*_: object) -> NoReturn:
        raise _GuardsHold

    if hasattr(module, "_guards_fn"):
        module._guards_fn.register_forward_hook(stop)
    else:
        module.register_forward_pre_hook(stop)
    return module


def _place(node: Any, outer: Place) -> Place:
    paths = [path for path, _ in node.meta.get("nn_module_stack", {}).values() if path]
    paths = [path for path in dict.fromkeys(paths) if not path.startswith("_empty_nn_module_stack")]
    return tuple(path.rpartition(".")[2] for path in paths) or outer


def _recorder(graph_module: Any, probes: list[Probe], outer: Place) -> Any:
    """An interpreter that adds to `probes`, in branches and loops too."""
    interpreter = torch.fx.Interpreter(graph_module)
    run_node = interpreter.run_node

    def record(node: Any) -> Any:
        value, place = run_node(node), _place(node, outer)
        if isinstance(value, torch.fx.GraphModule) and any(map(_runs_eagerly, node.users)):
            return _recorder(value, probes, place).run
        if node.op == "call_function" and isinstance(value, torch.Tensor):
            source = node.args[0] if node.target is operator.getitem else node
            place = _place(source, outer)
            leaves = any(x.op == "output" or _place(x, outer) != place for x in node.users)
            probes.append(Probe(place, leaves or not node.users, to_array(value)))
        return value

    interpreter.run_node = record
    return interpreter


def _runs_eagerly(node: Any) -> bool:
    """Whether a higher-order operator just calls its subgraphs, on real tensors."""
    eager = ("cond", "while_loop", "wrap_with_set_grad_enabled", "wrap_with_autocast")
    return getattr(node.target, "__name__", "") in eager
