"""Compile a model with IREE, and compare with PyTorch."""

import copy
import io

import iree.compiler
import iree.runtime
import torch

import torchdown
from support.harness import assert_same, leaves, load, save, specs_of
from support.verified import run_verified

FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
    "--mlir-disable-threading",
]
KEEP_F64 = "--iree-input-demote-f64-to-f32=false"


def written(archive, inputs):
    output = io.BytesIO()
    module = run_verified(torchdown.load(io.BytesIO(archive), inputs), "to-torch-mlir")
    torchdown.save(module, output, format="torch-mlir")
    return output.getvalue()


def compiled(text, *flags):
    binary = iree.compiler.compile_str(text, input_type="torch", extra_args=[*FLAGS, *flags])
    return iree.runtime.load_vm_flatbuffer(binary, driver="local-sync")


def call(function, *args):
    results = function(*leaves(args))
    return [each.to_host().copy() for each in (results if isinstance(results, tuple) else [results])]


def check(model, *runs, inputs=None, via="trace", flags=()):
    """Save with the first run's arguments, compile once, and require PyTorch's results for every run."""
    archive = save(model, runs[0], via)
    native = compiled(written(archive, inputs or specs_of(runs[0])), *flags)
    for args in runs:
        with torch.no_grad():
            want = leaves(load(archive, via)(*copy.deepcopy(args)))
        assert_same(call(native.main, *args), want)
    return native
