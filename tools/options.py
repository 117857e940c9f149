"""The command-line options that say how to read a model, and how to write ONNX."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..analysis import modes
from ..ir import gradients, program
from ..support.diagnostics import CompileError
from .settings import check_opset
from .spec_files import spec_texts


def _usage(check: Callable[[Any], object], value: Any) -> Any:
    try:
        check(value)
    except CompileError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return value


def _specs(text: str) -> list[str]:
    """A file is read here and only here, since it may be a pipe."""
    try:
        return spec_texts(text)
    except CompileError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _gradient(text: str) -> str:
    return _usage(gradients.Request.parse, text)


def _opset(text: str) -> int:
    return _usage(check_opset, int(text) if text.isdecimal() else text)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _some_names(text: str) -> list[str]:
    if not (names := _names(text)):
        raise argparse.ArgumentTypeError("expected at least one name")
    return names


class _AddPasses(argparse.Action):
    """Collects `--after STEP=PASSES` by step."""

    def __call__(
        self, parser: argparse.ArgumentParser, args: argparse.Namespace, text: Any, *_: Any, **__: Any
    ) -> None:
        step, passes = map(str.strip, text.partition("=")[::2])
        if not (step and passes) or "{" in step:
            raise argparse.ArgumentError(
                self, f"expected PASS=PASSES, as in functionalize=my-pass, not {text!r}"
            )
        after: dict[str, list[str]] = args.after or {}
        args.after = after | {step: [*after.get(step, ()), passes]}


class _AddMetadata(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, args: argparse.Namespace, text: Any, *_: Any, **__: Any
    ) -> None:
        key, separator, value = text.partition("=")
        if not (key and separator):
            raise argparse.ArgumentError(self, f"expected KEY=VALUE, as in license=MIT, not {text!r}")
        args.metadata = {**(args.metadata or {}), key: value}


# Each option's `dest` is the name of an argument of `torchdown.load`.
_MODEL_OPTIONS: dict[str, dict[str, Any]] = {
    "--input": {
        "dest": "inputs",
        "metavar": "SPEC",
        "action": "extend",
        "type": _specs,
        "help": "an argument's type, such as 'ids:i64[batch,seq]', NAME=LITERAL to freeze it, "
        "or @FILE with one spec a line; repeatable",
    },
    "--opset": {
        "dest": "opset",
        "metavar": "N",
        "type": _opset,
        "help": f"from {program.OLDEST_OPSET} to {program.NEWEST_OPSET} (default: {program.DEFAULT_OPSET})",
    },
    "--outputs": {
        "dest": "outputs",
        "metavar": "A,B",
        "action": "extend",
        "type": _some_names,
        "help": "keep only these outputs, by name, key or position; the others cannot block the conversion",
    },
    "--input-names": {
        "dest": "input_names",
        "metavar": "A,B",
        "action": "extend",
        "type": _names,
        "help": "names for the graph's inputs, in order; specs use the model's own",
    },
    "--output-names": {
        "dest": "output_names",
        "metavar": "A,B",
        "action": "extend",
        "type": _names,
        "help": "names for the model's outputs, in order",
    },
    "--metadata": {
        "dest": "metadata",
        "metavar": "KEY=VALUE",
        "action": _AddMetadata,
        "help": "text to store in the metadata_props of the ONNX file; repeatable",
    },
    "--method": {
        "dest": "method",
        "metavar": "NAME",
        "help": "the TorchScript method (default: forward), or the program of a .pt2 that holds several",
    },
    "--init-net": {
        "dest": "init_net",
        "metavar": "FILE",
        "type": Path,
        "help": "the net that fills the weights of a Caffe2 model",
    },
    "--remove-ops": {
        "dest": "remove_ops",
        "metavar": "A,B",
        "action": "extend",
        "type": _names,
        "help": "operators to remove, such as Dropout, aten.dropout or onnx.Identity",
    },
    "--weights": {
        "dest": "weights",
        "metavar": "FILE",
        "action": "append",
        "type": Path,
        "help": "a file that IR text refers to, if it is outside the folder of the text; repeatable",
    },
    "--plugin": {
        "dest": "plugins",
        "metavar": "FILE.py",
        "action": "append",
        "type": Path,
        "help": "a Python file of yours that registers lowerings or passes; repeatable",
    },
    "--after": {
        "dest": "after",
        "metavar": "PASS=PASSES",
        "action": _AddPasses,
        "help": "run further passes after that step of to-onnx, as in functionalize=my-pass; repeatable",
    },
    "--keep-custom-ops": {
        "dest": "keep_custom_ops",
        "action": "store_true",
        "help": "write operators that have no lowering as custom nodes",
    },
    "--no-checks": {
        "dest": "checks",
        "action": "store_false",
        "help": "leave out the run-time checks of the model's assertions and guards",
    },
    "--target": {
        "dest": "target",
        "choices": program.TARGETS,
        "help": "spell the graph for this runtime, even where that costs others something",
    },
    "--mode": {
        "dest": "mode",
        "choices": modes.MODES,
        "help": "for a model in training mode: convert it as after eval(), or as saved",
    },
    "--extract": {
        "dest": "extract",
        "metavar": "PATH",
        "help": "take only this submodule, such as encoder.layer.3; --input still describes the whole model",
    },
    "--outline": {
        "dest": "outline",
        "metavar": "CLASS,CLASS",
        "action": "extend",
        "type": _names,
        "help": "write the modules of these classes as ONNX local functions",
    },
    "--grad": {
        "dest": "grad",
        "metavar": "OUTPUT:INPUT",
        "action": "append",
        "type": _gradient,
        "help": "a further output: the gradient of that output's sum for that input or weight; repeatable",
    },
    "--dtype": {
        "dest": "dtype",
        "choices": program.PRECISIONS[program.DTYPE],
        "help": "change the float type of weights and computation",
    },
    "--keep-io-types": {
        "dest": "keep_io_types",
        "action": "store_true",
        "help": "with --dtype: inputs and outputs keep the types that they had",
    },
    "--quantize": {
        "dest": "quantize",
        "choices": program.PRECISIONS[program.QUANTIZE],
        "help": "store weights as integers; this needs no calibration data",
    },
    "--except": {
        "dest": "except_scopes",
        "metavar": "SCOPE,SCOPE",
        "action": "extend",
        "type": _names,
        "help": "modules or weights that --dtype and --quantize leave alone: lm_head, '*.mlp'; repeatable",
    },
}


def add_model_options(parser: argparse.ArgumentParser, but: str = "") -> None:
    group = parser.add_argument_group("the model")
    for flag, details in _MODEL_OPTIONS.items():
        if flag != but:
            group.add_argument(flag, **details)


def model_options(args: argparse.Namespace) -> dict[str, Any]:
    """Keyword arguments for `torchdown.load` and `torchdown.convert`."""
    return {details["dest"]: getattr(args, details["dest"]) for details in _MODEL_OPTIONS.values()}


def add_writer_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the ONNX file")
    group.add_argument(
        "--external-data", action="store_true", help="put the weights into OUT.data even below 2 GB"
    )
    group.add_argument("--source-paths", action="store_true", help="give each node its source file and line")


def writer_options(args: argparse.Namespace) -> dict[str, Any]:
    return {"external_data": args.external_data, "source_paths": args.source_paths}
