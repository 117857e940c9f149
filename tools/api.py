"""The Python API: `convert`, and the three steps that it consists of."""

import inspect
import io
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ..backend import files
from ..ir import program, structure, text
from ..ir.positions import position_of
from ..ir.rewriting import ops_below
from ..ir.weights import Source, sources_of
from ..support.diagnostics import CompileError, call_back, is_from_callback
from . import live, settings
from .plugins import load_plugins, plugins_of, with_plugins
from .surroundings import guarded

if TYPE_CHECKING:
    from ..backend.onnx.writer import Summary

PathLike: TypeAlias = str | os.PathLike[str]
File: TypeAlias = PathLike | IO[bytes]
Progress: TypeAlias = Callable[[str, float], None]

_NO_MODULE = "expected the module that `load` gives"
_NO_PASS = "each pass is a name or an instance of a ModulePass"


def convert(
    model: object,
    output: File,
    inputs: Sequence[PathLike] | PathLike | None = None,
    *,
    opset: int | None = None,
    target: str | None = None,
    method: str | None = None,
    init_net: File | None = None,
    remove_ops: Sequence[str] | None = None,
    outputs: Sequence[str | int] | None = None,
    input_names: Sequence[str] | None = None,
    output_names: Sequence[str] | None = None,
    metadata: Mapping[str, str] | None = None,
    keep_custom_ops: bool = False,
    checks: bool = True,
    mode: str | None = None,
    extract: str | None = None,
    outline: Sequence[str] | None = None,
    grad: Sequence[str] | None = None,
    dtype: str | None = None,
    keep_io_types: bool = False,
    quantize: str | None = None,
    except_scopes: Sequence[str] | None = None,
    after: settings.Additions | None = None,
    example_args: object = None,
    example_kwargs: object = None,
    weights: Sequence[File] | None = None,
    plugins: Sequence[PathLike] | None = None,
    external_data: bool = False,
    source_paths: bool = False,
    progress: Progress | None = None,
) -> "Summary":
    """Convert a model to ONNX, or raise CompileError and leave `output` as it was.

    model            a path, a binary file object, a ScriptModule, an ExportedProgram, or an nn.Module
    output           a path or a binary file object
    inputs           specs such as "ids:i64[batch,seq]", "sr=16000" to freeze an argument, or "@FILE" of specs
    opset            the ONNX opset; 20 unless given
    target           "openvino", "opencv" or "tract": spell the graph for that runtime
    method           the method of a module to convert in place of `forward`, or a program of a .pt2
    init_net         the net that fills the weights of a Caffe2 model
    remove_ops       operators to remove, such as "Dropout", "aten.dropout" or "onnx.Identity"
    outputs          the only outputs to keep, each by its name, key or position
    input_names      names for the graph's inputs, in order
    output_names     names for the model's own outputs, in order
    metadata         text to store in the file's `metadata_props`, by key
    keep_custom_ops  write operators that have no lowering as custom nodes
    checks           False leaves out the run-time checks of assertions and guards
    mode             "eval" or "saved", for a model whose training mode changes its result
    extract          the path of a submodule to convert alone, such as "encoder.layer.3"
    outline          the names of module classes to write as ONNX local functions
    grad             gradients to add as outputs: "output:x" is that of the output's sum for x
    dtype            "f16", "bf16" or "f32": the float type of weights and computation
    keep_io_types    with `dtype`, inputs and outputs keep the types that they had
    quantize         "int8" or "int4": the type to store weights in
    except_scopes    modules or weights that `dtype` and `quantize` leave alone, such as "lm_head" or "*.mlp"
    after            passes to run after a step of the conversion: {"functionalize": "my-pass"}
    example_args     the arguments to export an nn.Module with, where the specs do not say it all
    example_kwargs   those that go by keyword
    weights          the files outside its folder that IR text refers to
    plugins          Python files whose lowerings, passes and substitutions hold for this model
    external_data    put the weights into OUTPUT.data even below 2 GB
    source_paths     give each node the file and line of the model's source
    progress         is called with a description of the work, and the fraction that is done
    """
    arguments = locals()
    report = partial(call_back, progress)
    with guarded():
        file = _output(output)
        protected = _paths([model, init_net, *settings.listed(weights), *settings.listed(plugins)])
        files.check_output(file, protected)
        report("reading", 0)
        module = load(**{name: arguments[name] for name in inspect.signature(load).parameters})
        protected += weight_files(module)
        fraction = 0.1

        def note(step: ModulePass) -> None:
            nonlocal fraction
            fraction += (0.6 - fraction) / 6  # How many passes are to come depends on what they find.
            report(step.name, fraction)

        try:
            run_passes(module, "to-onnx", after=note)
        except CompileError as error:
            if is_from_callback(error) or not any(each.specs for each in error.blockers):
                raise
            from .guessing import with_better_specs

            raise with_better_specs(error, module) from None

        from ..backend.onnx.writer import write_onnx

        return write_onnx(
            module,
            file,
            external_data=external_data,
            source_paths=source_paths,
            protected=protected,
            progress=lambda done, total: report("writing", 0.6 + 0.4 * done / total),
        )


def load(
    model: object,
    inputs: Sequence[PathLike] | PathLike | None = None,
    *,
    opset: int | None = None,
    target: str | None = None,
    method: str | None = None,
    init_net: File | None = None,
    remove_ops: Sequence[str] | None = None,
    outputs: Sequence[str | int] | None = None,
    input_names: Sequence[str] | None = None,
    output_names: Sequence[str] | None = None,
    metadata: Mapping[str, str] | None = None,
    keep_custom_ops: bool = False,
    checks: bool = True,
    mode: str | None = None,
    extract: str | None = None,
    outline: Sequence[str] | None = None,
    grad: Sequence[str] | None = None,
    dtype: str | None = None,
    keep_io_types: bool = False,
    quantize: str | None = None,
    except_scopes: Sequence[str] | None = None,
    after: settings.Additions | None = None,
    example_args: object = None,
    example_kwargs: object = None,
    weights: Sequence[File] | None = None,
    plugins: Sequence[PathLike] | None = None,
) -> ModuleOp:
    """Read a model as IR, with the settings stored in it. The arguments are those of `convert`.

    The module and its clones keep what `plugins` register. IR text does not.
    """
    from ..frontends.detect import read_model

    with guarded("reading"):
        specs = settings.parse_specs(inputs)
        settings.check_opset(opset)
        settings.require(method, str | None, "the method is given by its name")
        overlay = load_plugins(settings.listed(plugins))
        if live.is_live(model):
            source, specs = live.save_live(model, example_args, example_kwargs, specs, method, mode)
            method = None if live.needs_export(model) else method
            mode = "saved" if live.is_exported_in_eval_mode(model, mode) else mode
        elif example_args is not None or example_kwargs is not None:
            raise CompileError(
                "an example is for a live PyTorch model; describe a file's inputs with `inputs`"
            )
        else:
            source = to_source(model)
        module = read_model(
            source,
            method=method,
            init_net=None if init_net is None else to_source(init_net),
            weights=[to_source(each) for each in settings.listed(weights)],
            typed=dtype is not None or quantize is not None,
        )
        settings.store(
            module, specs, opset, remove_ops, output_names, keep_custom_ops, checks, mode, extract, outline
        )
        settings.store_labels(module, input_names, metadata)
        settings.store_target(module, target)
        settings.store_gradients(module, grad)
        settings.store_outputs(module, outputs)
        settings.store_precision(module, dtype, keep_io_types, quantize, except_scopes)
        module = with_plugins(module, overlay)
        with plugins_of(module):
            settings.store_additions(module, after)
        if any(map(position_of, module.ops)):  # Passes believe declared types, and text may lie.
            run_passes(module, "verify-types")
        return module


def run_passes(
    module: ModuleOp,
    passes: str | Iterable[str | ModulePass] = "to-onnx",
    *,
    after: Callable[[ModulePass], None] | None = None,
    verify: bool = True,
) -> ModuleOp:
    """Change `module` in place, and return it. `after` is called following each pass.

    A pass is an instance, or text as for `torchdown-opt -p`: "inline,specialize".
    With `verify`, the IR is verified after each pass that is not torchdown's own.
    """
    from ..transforms import pipeline
    from ..transforms.pass_table import parse_passes

    with guarded(), plugins_of(module):
        settings.require(module, ModuleOp, _NO_MODULE)
        settings.require(passes, Iterable | ModulePass, _NO_PASS)
        steps: list[ModulePass] = []
        for each in settings.listed(passes):
            settings.require(each, str | ModulePass, _NO_PASS)
            steps += parse_passes(each) if isinstance(each, str) else [each]
        pipeline.run_passes(module, steps, partial(call_back, after), verify)
    return module


def save(
    module: ModuleOp,
    output: File,
    *,
    format: str | None = None,
    external_data: bool = False,
    source_paths: bool = False,
) -> "Summary | None":
    """Write IR as "mlir" text, or as "onnx" or "torch-mlir" once it is lowered for that.

    Without `format`, the suffix .mlir means the first, and any other the second.
    """
    with guarded():
        settings.require(module, ModuleOp, _NO_MODULE)
        target = _output(output)
        path = target if isinstance(target, Path) else None
        format = format or ("mlir" if path and path.suffix == ".mlir" else "onnx")
        if format not in ("mlir", "onnx", "torch-mlir"):
            raise CompileError(f'the format must be "mlir", "onnx" or "torch-mlir", not {format!r}')
        protected = weight_files(module)
        structure.verify(module)
        if format == "onnx":
            from ..backend.onnx.writer import write_onnx

            return write_onnx(
                module, target, external_data=external_data, source_paths=source_paths, protected=protected
            )
        if format == "torch-mlir":
            from ..backend.torch_mlir.writer import write_torch_mlir

            return write_torch_mlir(module, target, source_paths=source_paths, protected=protected)
        files.check_output(target, protected)
        folder = path and Path(os.path.abspath(path.parent))
        files.write_bytes(target, text.to_text(module, folder, locations=True).encode())
        return None


def to_source(file: Any) -> Source:
    if isinstance(file, Source):
        return file
    if isinstance(file, (str, os.PathLike)):
        path = Path(os.fsdecode(file)).absolute()  # pyright: ignore[reportUnknownArgumentType]
        once = path.is_fifo() or path.as_posix() == "/dev/stdin"  # A pipe can be read only once.
        return Source(path, path.read_bytes() if once else None)
    if getattr(file, "closed", False):
        raise CompileError("cannot read a file object that is closed")
    content = file.read() if hasattr(file, "read") and not isinstance(file, io.TextIOBase) else file
    if not isinstance(content, (bytes, bytearray, memoryview)):
        raise CompileError(
            f"expected a path, a binary file object or a PyTorch model, not {type(file).__name__}"
        )
    name = getattr(file, "name", None)
    return Source(Path(name if isinstance(name, str) else "model").absolute(), bytes(content))  # pyright: ignore[reportUnknownArgumentType]


def weight_files(module: ModuleOp) -> list[Path]:
    """The files that the weights of `module` are still in."""
    held = [op.attributes.get(name) for op in ops_below(module) for name in ("value", "values")]
    held += [function.attributes.get("defaults") for function in program.functions(module)]
    sources = {id(source): source for each in held if each is not None for source in sources_of(each)}
    return [source.path for source in sources.values() if source.content is None]


def _paths(things: Iterable[Any]) -> list[Path]:
    names: list[Any] = [
        each if isinstance(each, (str, os.PathLike)) else getattr(each, "name", None) for each in things
    ]
    return [Path(name) for name in names if hasattr(name, "__fspath__") or isinstance(name, str)]


def _output(output: Any) -> files.Output:
    if isinstance(output, str) or hasattr(output, "__fspath__"):
        if "\0" in str(path := Path(output)):
            raise CompileError(f"cannot write {path}: no file can have that name")
        return path
    if not hasattr(output, "write") or hasattr(output, "encoding"):
        raise CompileError(f"the output must be a path or a binary file object, not {type(output).__name__}")
    if getattr(output, "closed", False):
        raise CompileError("cannot write a file object that is closed")
    return output
