"""Runs ONNX's own node test cases through torchdown, and counts those whose results are unchanged.

    cd tests && python -m support.onnx_node_cases [--passes to-onnx] [--text]
        [--constant-inputs] [-k NAME]

Both models run in ONNX Runtime, or in ONNX's reference evaluator where ONNX Runtime cannot run the original.
"""

import argparse
import io
import sys
import warnings
from collections import Counter, defaultdict

import numpy as np
import onnx
import onnxruntime
from onnx.reference import ReferenceEvaluator

import torchdown
from torchdown.transforms.common.verify_types import verify_types

RANDOM = ("bernoulli", "random", "training_dropout", "multinomial")


def collect():
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return collect_testcases()


def in_runtime(content, feeds):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"]).run(None, feeds)


def in_reference(content, feeds):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ReferenceEvaluator(onnx.load_from_string(content)).run(None, feeds)


def assert_same(found, wanted, tolerances):
    if wanted is None or isinstance(wanted, list | tuple):
        assert (found is None) == (wanted is None)
        for one, other in zip(found or (), wanted or (), strict=True):
            assert_same(one, other, tolerances)
        return
    found, wanted = np.asarray(found), np.asarray(wanted)
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
    if wanted.dtype.kind in "OUSbiu":
        np.testing.assert_array_equal(found, wanted)
    elif tolerances is not None:
        np.testing.assert_allclose(found.astype(np.complex128), wanted.astype(np.complex128), *tolerances)


def assert_declared(model, feeds, results):
    """The outputs have the shapes that they are declared with. A name stands for one of its inputs' sizes."""

    def axes(port, value):
        tensor = (port.type.sequence_type.elem_type if isinstance(value, list) else port.type).tensor_type
        for each in value if isinstance(value, list) else [value]:
            if tensor.HasField("shape"):
                yield from zip(tensor.shape.dim, np.shape(each), strict=True)

    named = defaultdict(set)
    for port in model.graph.input:
        for dim, size in axes(port, feeds[port.name]) if port.name in feeds else ():
            named[dim.dim_param].add(size)
    for port, result in zip(model.graph.output, results, strict=True):
        for dim, size in axes(port, result):
            assert not dim.HasField("dim_value") or size == dim.dim_value, port
            assert not dim.dim_param or size in named.setdefault(dim.dim_param, {size}), port


def prepare(case, constant_inputs):
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    feeds = {}
    for port, value in zip(list(model.graph.input), case.data_sets[0][0]):
        value = onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value
        value = np.asarray(value) if isinstance(value, np.generic) else value
        if constant_inputs and isinstance(value, np.ndarray) and port.type.HasField("tensor_type"):
            model.graph.initializer.append(onnx.numpy_helper.from_array(value, port.name))
            model.graph.input.remove(port)
            model.ir_version = max(model.ir_version, 4)
        else:
            feeds[port.name] = value
    return model.SerializeToString(), feeds


def through_torchdown(content, passes, text):
    module = torchdown.load(io.BytesIO(content))
    if text:
        torchdown.save(module, printed := io.BytesIO(), format="mlir")
        module = torchdown.load(io.BytesIO(printed.getvalue()), weights=[io.BytesIO(content)])
    if passes:
        torchdown.run_passes(module, passes, after=lambda _: verify_types(module))
    torchdown.save(module, output := io.BytesIO())
    return output.getvalue()


def passes_checker(content):
    try:
        onnx.checker.check_model(content, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


def check(case, passes="", text=False, constant_inputs=False):
    """Returns "unchanged" or "not runnable". Raises if the case is refused, or its results change."""
    original, feeds = prepare(case, constant_inputs)
    converted = through_torchdown(original, passes, text)
    if passes_checker(original):
        onnx.checker.check_model(converted, full_check=True)
    for run in (in_runtime, in_reference):
        try:
            wanted = run(original, feeds)
        except Exception:
            continue
        tolerances = (case.rtol, case.atol) if passes else (0, 0)
        found = run(converted, feeds)
        assert_same(found, wanted, None if any(w in case.name for w in RANDOM) else tolerances)
        if run is in_runtime:  # The reference evaluator stacks a loop's scalars as rows.
            assert_declared(onnx.load_from_string(converted), feeds, found)
        return "unchanged"
    return "not runnable"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--passes", default="", help="passes to run between reading and writing")
    parser.add_argument("--text", action="store_true", help="print the IR and parse it again")
    parser.add_argument("--constant-inputs", action="store_true", help="turn the inputs into initializers")
    parser.add_argument("-k", default="", help="only cases whose name contains this")
    args = parser.parse_args()
    counts = Counter()
    for case in collect():
        if args.k not in case.name:
            continue
        try:
            outcome, detail = check(case, args.passes, args.text, args.constant_inputs), ""
        except Exception as error:
            outcome = "refused" if isinstance(error, torchdown.CompileError) else "FAILED"
            detail = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
        counts[outcome] += 1
        if outcome != "unchanged":
            print(f"{outcome} {case.name} {detail}", flush=True)
    print(
        f"{counts.total()} cases:", ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
    )
    return 1 if counts["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main())
