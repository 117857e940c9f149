"""`--run` and `--check` on the command line."""

import argparse
import io
import sys
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from xdsl.dialects.builtin import ModuleOp

from ...backend import files
from ...ir.tensors import Array
from ...support.diagnostics import CompileError, printable
from ..checking import Checker
from ..interpreter import Result
from ..interpreter.inputs import Inputs
from ..running import run_once
from ..samples import read_arrays, type_text
from .observer import Observer, Step
from .output import Output

_WIDTH, _MOST_PRINTED = 110, 200


class Check(Observer):
    def __init__(self, args: argparse.Namespace) -> None:
        self.inputs, self.tolerance = _inputs(args), args.tolerance

    def start(self, module: ModuleOp) -> None:
        self.checker = Checker(module, self.inputs, self.tolerance, _say)

    def after(self, module: ModuleOp, step: Step) -> None:
        self.checker.after(module, step.name)

    def finish(self, module: ModuleOp) -> None:
        self.checker.finish()

    def abort(self, module: ModuleOp) -> None:
        self.checker.flush()


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def write_results(module: ModuleOp, output: Output) -> None:
    inputs = _inputs(output.args)
    output.protect(*(path for _, path in map(_named_file, output.args.data or ())))
    sample, results = run_once(module, inputs)
    arrays = dict(_flat(results))
    if isinstance(output.target, Path) and output.target.suffix == ".npz":
        if output.args.split_input_file:
            raise CompileError(
                "an .npz file holds the results of one program, so leave out --split-input-file"
            )
        files.write_bytes(output.target, _npz(arrays))
        return
    lines = [f"{name}: {type_text(x)} = {_elements(x)}" for name, x in arrays.items()]
    lines += [
        f"{name}: {result}"
        for name, result in results.items()
        if not isinstance(result, np.ndarray) and not result
    ]
    output.write_text(printable("\n".join([f"// {sample.label}", *lines, ""])))


def _flat(results: Mapping[str, Result]) -> Iterator[tuple[str, Array]]:
    for name, result in results.items():
        if isinstance(result, list):
            yield from ((f"{name}.{i}", item) for i, item in enumerate(result))
        elif result is not None:
            yield name, result


def _widened(array: Array) -> Array:
    """NumPy can neither print nor save bf16 as numbers."""
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array


def _elements(array: Array) -> str:
    text = np.array2string(_widened(array), _WIDTH, 6, separator=", ", threshold=_MOST_PRINTED)
    return f"\n{text}" if "\n" in text else text


def _npz(arrays: Mapping[str, Array]) -> bytes:
    """`numpy.savez` cannot take every name, and stores the time."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as file:
                np.save(file, array.astype(str) if array.dtype == object else _widened(array))
    return content.getvalue()


def _named_file(given: str) -> tuple[str, Path]:
    name, equals, path = given.partition("=")
    return (name, Path(path)) if equals and not Path(given).exists() else ("", Path(given))


def _inputs(args: argparse.Namespace) -> Inputs:
    """Each .npz file is a sample, and all .npy files together are one."""
    given: dict[str, dict[str, Array]] = {}
    single: dict[str, Array] = {}
    paths: list[str] = []
    for name, path in map(_named_file, args.data or ()):
        if name or path.suffix == ".npy":
            single[name or f"arr_{len(single)}"] = _read_array(path)
            paths.append(str(path))
        else:
            given[str(path)] = read_arrays(path)
    sizes: dict[str, int] = {}
    for each in args.size or ():
        name, _, size = each.rpartition("=")
        if not (name and size.isdecimal()):
            raise CompileError(f"--size takes a name and a number, as in batch=2, and not '{each}'")
        sizes[name] = int(size)
    return Inputs(given | ({", ".join(paths): single} if single else {}), sizes, args.seed or 0)


def _read_array(path: Path) -> Array:
    try:
        with path.open("rb") as file:
            return np.lib.format.read_array(file)
    except (ValueError, EOFError) as error:
        raise CompileError(f"cannot read {path} as an .npy file of numbers: {error}") from None
