"""Models that are live PyTorch objects. They are saved to memory, and read like any file.

Whoever has such an object has imported PyTorch already; this module never does.
"""

import inspect
import io
import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..ir.specs import Spec
from ..ir.types import TensorInfo
from ..ir.weights import Source
from ..support.diagnostics import CompileError
from ..support.dtypes import DType


def is_live(model: object) -> bool:
    torch: Any = sys.modules.get("torch")
    kinds = (torch.nn.Module, torch.jit.ScriptFunction, torch.export.ExportedProgram) if torch else ()
    return isinstance(model, kinds)


def is_exported_in_eval_mode(model: Any, mode: str | None) -> bool:
    """Then no guess is needed of what in its archive belongs to training."""
    torch: Any = sys.modules["torch"]
    is_exported = isinstance(model, torch.nn.Module) and not isinstance(model, torch.jit.ScriptModule)
    return is_exported and (mode == "eval" or (mode is None and not any(x.training for x in model.modules())))


def save_live(
    model: Any, example_args: Any, specs: list[Spec], method: str | None, mode: str | None
) -> tuple[Source, list[Spec]]:
    """The model as an archive, and its specs: the given ones, or else those of the example."""
    torch: Any = sys.modules["torch"]
    examples: Any = (example_args,) if isinstance(example_args, torch.Tensor) else example_args
    scripted = isinstance(model, (torch.jit.ScriptModule, torch.jit.ScriptFunction))
    if examples is None and not scripted and isinstance(model, torch.nn.Module):
        raise CompileError("an nn.Module needs example_args, such as example_args=(torch.randn(1, 3),)")
    archive = io.BytesIO()
    try:
        if scripted:
            if examples is not None and not specs:
                specs = list(_example_specs(model, method, examples))
            archive.write(model.save_to_buffer())
        else:
            exported = model
            if isinstance(model, torch.nn.Module):
                with _in_eval_mode(model.modules() if mode == "eval" else ()):
                    exported = _export(torch, model, tuple(examples or ()), specs)
            torch.export.save(exported, archive)
    except (CompileError, MemoryError):
        raise
    except Exception as error:  # PyTorch raises all kinds, and so does the model's own code.
        advice = "" if scripted else "\nif torch.export cannot follow the model, pass torch.jit.script(model)"
        reason = str(error).strip().partition("\n\n")[0]
        raise CompileError(f"PyTorch cannot save the model: {reason}{advice}") from error
    return Source(Path("model.pt" if scripted else "model.pt2"), archive.getvalue()), specs


@contextmanager
def _in_eval_mode(modules: Iterable[Any]) -> Generator[None]:
    """Each module gets its own mode back."""
    before = {module: module.training for module in modules}
    try:
        for root in list(before)[:1]:
            root.eval()
        yield
    finally:
        for module, training in before.items():
            module.training = training


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The values in an argument, under their dotted names."""
    kind: Any = value.__class__
    if issubclass(kind, dict):
        items = value.items()
    elif issubclass(kind, list | tuple) and not all(isinstance(item, (int, float)) for item in value):
        items = zip(getattr(value, "_fields", range(len(value))), value)
    else:
        yield name, value
        return
    for key, item in items:
        yield from _leaves(f"{name}.{key}", item)


def _named_leaves(names: Sequence[str], examples: Sequence[Any]) -> dict[str, Any]:
    return dict(leaf for name, value in zip(names, examples) for leaf in _leaves(name, value))


def _example_specs(model: Any, method: str | None, examples: Sequence[Any]) -> Iterator[Spec]:
    is_function = hasattr(model, "schema")
    schema = model.schema if is_function else model._c._get_method(method or "forward").schema
    names = [argument.name for argument in schema.arguments[0 if is_function else 1 :]]
    if len(examples) > len(names):
        raise CompileError(f"{len(examples)} example arguments are given for: {', '.join(names)}")
    for name, value in _named_leaves(names, examples).items():
        if hasattr(value, "dtype"):
            yield Spec(
                name, TensorInfo(DType.named(str(value.dtype).removeprefix("torch.")), tuple(value.shape))
            )
        else:
            yield Spec(name, None, value)


def _apart(example: Any) -> Any:
    """A tensor that shares nothing with another example or with the model, as a graph's input does not.

    torch.export would take one tensor in two places for a single input.
    """
    return example.detach().clone().requires_grad_(example.requires_grad)


def _export(torch: Any, model: Any, examples: tuple[Any, ...], specs: list[Spec]) -> Any:
    """torch.export, with those dimensions free that the specs name. A trace could bake in a branch."""
    examples = torch.utils._pytree.tree_map_only(torch.Tensor, _apart, examples)
    bound = inspect.signature(model.forward).bind(*examples).arguments
    leaves = _named_leaves(list(bound), list(bound.values()))
    tensors = {name: value for name, value in leaves.items() if isinstance(value, torch.Tensor)}
    named = {spec.name for spec in specs}
    unnamed = (value for name, value in tensors.items() if name not in named)
    free = torch.export.ShapesCollection()
    for spec in specs:
        tensor = tensors.get(spec.name) if spec.name else next(unnamed, None)
        if tensor is not None and spec.info is not None:
            sizes = enumerate((spec.info.shape or ())[: tensor.dim()])
            free[tensor] = {axis: torch.export.Dim.AUTO for axis, size in sizes if not isinstance(size, int)}
    return torch.export.export(model, examples, dynamic_shapes=free)
