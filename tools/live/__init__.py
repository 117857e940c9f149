"""Models that are live PyTorch objects. They are saved to memory, and read like any file.

Whoever has such an object has imported PyTorch already. This file never does, and the others load only then.
"""

import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...ir.specs import Spec
from ...ir.weights import Source
from ...support.diagnostics import CompileError


def is_live(model: object) -> bool:
    torch: Any = sys.modules.get("torch")
    kinds = (torch.nn.Module, torch.jit.ScriptFunction, torch.export.ExportedProgram) if torch else ()
    return isinstance(model, kinds)


def needs_export(model: object) -> bool:
    torch: Any = sys.modules.get("torch")
    return (
        bool(torch) and isinstance(model, torch.nn.Module) and not isinstance(model, torch.jit.ScriptModule)
    )


def is_exported_in_eval_mode(model: Any, mode: str | None) -> bool:
    """Then no guess is needed of what in its archive belongs to training."""
    return needs_export(model) and (
        mode == "eval" or (mode is None and not any(x.training for x in model.modules()))
    )


def save_live(
    model: Any,
    example_args: object,
    example_kwargs: object,
    specs: list[Spec],
    method: str | None,
    mode: str | None,
) -> tuple[Source, list[Spec]]:
    """The model as an archive, and the specs for that archive."""
    from .calls import Call
    from .exporting import export

    torch: Any = sys.modules["torch"]
    scripted = isinstance(model, (torch.jit.ScriptModule, torch.jit.ScriptFunction))
    archive = io.BytesIO()
    try:
        if scripted:
            specs = specs or list(_example_specs(model, method, example_args, example_kwargs))
            archive.write(model.save_to_buffer())
        elif needs_export(model):
            call = Call(model, example_args, example_kwargs, specs, method)
            torch.export.save(export(call, in_eval_mode=mode == "eval"), archive)
            specs = call.specs
        else:
            torch.export.save(model, archive)
    except (CompileError, MemoryError):
        raise
    except Exception as error:  # PyTorch raises all kinds, and so does the model's own code.
        advice = "" if scripted else "\nif torch.export cannot follow the model, pass torch.jit.script(model)"
        reason = "\n".join([str(error).strip().partition("\n\n")[0], *getattr(error, "__notes__", ())])
        raise CompileError(f"PyTorch cannot save the model: {reason}{advice}") from error
    return Source(Path("model.pt" if scripted else "model.pt2"), archive.getvalue()), specs


def _example_specs(model: Any, method: str | None, args: object, kwargs: object) -> Iterator[Spec]:
    from .arguments import examples_of
    from .structures import info_of, is_tensor, leaves

    is_function = hasattr(model, "schema")
    schema = model.schema if is_function else model._c._get_method(method or "forward").schema
    names = [argument.name for argument in schema.arguments[0 if is_function else 1 :]]
    positional, keywords = examples_of(args, kwargs)
    if len(positional) > len(names):
        raise CompileError(f"{len(positional)} example arguments are given for: {', '.join(names)}")
    if wrong := [name for name in keywords if name not in names[len(positional) :]]:
        rest = ", ".join(names[len(positional) :]) or "none"
        raise CompileError(f"example_kwargs has '{wrong[0]}', but the arguments that it can give are: {rest}")
    given = dict(zip(names, positional)) | {name: keywords[name] for name in names if name in keywords}
    for name, value in leaves(given).items():
        yield Spec(name, info_of(value)) if is_tensor(value) else Spec(name, None, value)
