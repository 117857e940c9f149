"""IR text: whatever parses and verifies must print, parse again, and be written or refused."""

import io
import re
from contextlib import suppress
from pathlib import Path

import torchdown
from support.fuzzing import fuzz, mutate_text
from torchdown.frontends import mlir
from torchdown.ir import text
from torchdown.ir.weights import Source

FOLDER = Path(__file__).parents[2] / "filecheck" / "dialects"
WRITABLE = """
builtin.module attributes {torchdown.format = 1, onnx.opset = 17, onnx.imports = [["my", 2]],
    torchdown.output_names = ["z"], onnx.rest = "doc_string: 'a'"} {
  func.func @main(%x: tensor<?xf32, ["n"]>, %go: tensor<i1>) -> tensor<?xf32> attributes {
      inputs = ["x", "go"], outputs = ["y"], states = [], defaults = [["go", #prim.dense<bool[] [true]>]]} {
    %w = onnx.Constant #prim.dense<f32[1] [1.0]> {name = "w"} : tensor<1xf32>
    %none = onnx.NoValue : none
    %a = onnx.Custom(%x, %none) {onnx.domain = "my", onnx.op_type = "F", k = [1, 2]} : tensor<?xf32>
    %y = onnx.If(%go) {onnx.notes = [["a", "b"]]} ({ onnx.Yield(%w) }, { onnx.Yield(%a) }) : tensor<?xf32>
    return %y : tensor<?xf32>
  }
  func.func @f(%x: !onnx.opaque<"">) -> tensor<*xf32> attributes {onnx.domain = "my", onnx.op_type = "G"} {
    %y = onnx.Elu(%x) {alpha = 0.5, scope = "Net/A[b]"} : tensor<*xf32>
    return %y : tensor<*xf32>
  }
}"""
_TOKEN = re.compile(r'"[^"\n]*"|[%#!^@]?[\w.]+|\[[^\[\]]*\]')


def read(content):
    return mlir.read(Source(FOLDER / "prim/fuzzed.mlir", content.encode()))


def target(content):
    module = read(content)
    printed = text.to_text(module, FOLDER / "prim", locations=True)
    try:
        read(printed)
    except torchdown.CompileError as error:
        raise AssertionError(f"printed text does not parse: {error}") from None
    with suppress(torchdown.CompileError):
        torchdown.save(module, io.BytesIO())


def mutate(rng, sample, seeds):
    """Swapping whole tokens gets past the lexer far more often than changing characters does."""
    tokens = list(_TOKEN.finditer(sample))
    if not tokens or rng.random() < 0.3:
        return mutate_text(rng, sample, seeds)
    old = rng.choice(tokens)
    others = _TOKEN.findall(rng.choice([sample, rng.choice(seeds)]))
    alike = [token for token in others if token[0] == old[0][0]]
    new = rng.choice(alike if alike and rng.random() < 0.6 else others)
    return sample[: old.start()] + new + sample[old.end() :]


def test_ir_text():
    files = [path.read_text() for path in sorted(FOLDER.glob("*/roundtrip.mlir"))]
    pieces = [re.sub(r"(?m)^\s*//.*\n", "", piece) for file in files for piece in file.split("// -----")]
    generic = text.to_text(read(WRITABLE), generic=True)
    fuzz(target, [*pieces, *[WRITABLE] * 4, generic], mutate)
