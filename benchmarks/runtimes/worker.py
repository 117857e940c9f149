"""Run the ONNX files that stdin names on one runtime, and print a verdict for each. It may die on one."""

import json
import os
import resource
import signal
import subprocess
import sys
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
import onnx

Feeds = dict[str, np.ndarray]
Runner = Callable[[Feeds], Sequence[np.ndarray]]

MOST_BYTES = 6 << 30  # Some take all memory on a graph that they misread.
MOST_SECONDS = 30


def onnxruntime(path: str) -> Runner:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return partial(onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"]).run, None)


@cache
def node() -> subprocess.Popen[str]:
    command = ["node", Path(__file__).with_name("web.js")]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def web(path: str) -> Runner:
    def run(feeds: Feeds) -> Sequence[np.ndarray]:
        tensors = [
            {"name": name, "type": x.dtype.name, "dims": x.shape, "data": b64encode(x.tobytes()).decode()}
            for name, x in feeds.items()
        ]
        print(json.dumps({"path": path, "feeds": tensors}), file=node().stdin, flush=True)
        if not (answer := node().stdout.readline()):
            sys.exit("node has ended")
        return [np.frombuffer(b64decode(y["data"]), y["type"]).reshape(y["dims"]) for y in json.loads(answer)]

    return run


def reference(path: str) -> Runner:
    from onnx.reference import ReferenceEvaluator

    return partial(ReferenceEvaluator(path).run, None)


def openvino(path: str) -> Runner:
    sys.modules["openvino.tools.ovc"] = None  # Its converter sends telemetry. The runtime does not need it.
    import openvino

    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    model = openvino.Core().compile_model(path, "CPU", settings)
    read = {name for port in model.inputs for name in port.get_names()}
    request = model.create_infer_request()

    def run(feeds: Feeds) -> Sequence[np.ndarray]:
        # On one thread, a plain call drops any error and returns whatever the outputs held.
        request.start_async({name: feeds[name] for name in feeds if name in read})
        request.wait()
        return request.results.to_tuple()

    return run


def opencv(path: str) -> Runner:
    import cv2

    cv2.setNumThreads(1)
    net, outputs = cv2.dnn.readNetFromONNX(path), [port.name for port in onnx.load(path).graph.output]

    def run(feeds: Feeds) -> Sequence[np.ndarray]:
        for name, x in feeds.items():
            net.setInput(cv2.Mat(x, wrap_channels=False), name)
        return net.forward(outputs)

    return run


def tract(path: str) -> Runner:
    import tract

    model = tract.onnx().load(path).into_model().into_runnable()
    return lambda feeds: [y.to_numpy() for y in model.run([*feeds.values()])]


RUNTIMES = {each.__name__: each for each in (onnxruntime, web, reference, openvino, opencv, tract)}


def agrees(got: np.ndarray, want: np.ndarray) -> bool:
    """In shape and values. Some runtimes have fewer dtypes, no scalars, and no shape for what is empty."""
    if got.shape != want.shape and not got.size == want.size <= 1:
        return False
    got = got.reshape(want.shape).astype(want.dtype)
    return np.allclose(got, want, 1e-3, 1e-4, True) if want.dtype.kind == "f" else np.array_equal(got, want)


def verdict(load: Callable[[str], Runner], path: Path) -> str:
    graph = onnx.load(path).graph
    try:
        run = load(str(path))
        for saved in sorted(path.parent.glob("inputs*.npz")):
            results = run(dict(zip((port.name for port in graph.input), np.load(saved).values())))
            got = [np.asarray(y) for y, port in zip(results, graph.output) if not port.name.endswith(".next")]
            want = [*np.load(saved.with_name(saved.name.replace("inputs", "outputs"))).values()]
            if len(got) != len(want) or not all(map(agrees, got, want)):
                return "wrong"
    except ImportError:
        return "missing"
    except Exception:
        return "fails"
    return "right"


if __name__ == "__main__":
    if sys.argv[1] == "web":
        node()  # Before the limit: WebAssembly reserves more addresses than that, but uses 4 GB at most.
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Runtimes log to stdout too.
    for line in sys.stdin.read().splitlines():
        signal.alarm(MOST_SECONDS)
        print(verdict(RUNTIMES[sys.argv[1]], Path(line)), file=answers, flush=True)
