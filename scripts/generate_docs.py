"""Fills in the parts of docs/ that come from the code. With --check, it only says which are out of date.

A part lies between the lines `<!-- generated: NAME -->` and `<!-- end -->`. NAME is in PARTS, or is a file.
"""

import ast
import contextlib
import dataclasses
import inspect
import io
import itertools
import re
import shlex
import sys
import tempfile
import textwrap
from pathlib import Path

import torchdown
from torchdown.dialects import aten, caffe2, onnx, prim
from torchdown.dialects.aten.schema import overloads, spelled_out
from torchdown.ir import computed, program, tensors, unpacked, weights
from torchdown.ir.op import Op
from torchdown.support import limits
from torchdown.targets.onnxruntime import CPU
from torchdown.targets.runtimes import TARGETS
from torchdown.tools import opt
from torchdown.transforms import pipeline
from torchdown.transforms.conversion.aten_to_onnx.lowering_table import lowered_names
from torchdown.transforms.decompositions.table import decomposed_names
from torchdown.transforms.derivatives.table import derived_names
from torchdown.transforms.pass_table import PASSES
from torchdown.transforms.torch.specialize.core.table import HANDLERS, ON_QUANTIZED, ON_SPARSE

ROOT = Path(__file__).resolve().parent.parent
PART = re.compile(r"(?ms)^(<!-- generated: ([^\n]+) -->\n).*?^(?=<!-- end -->)")
LANGUAGES = {".py": "python", ".mlir": "mlir"}


def fenced(text, language="mlir"):
    return f"```{language}\n{text.strip()}\n```"


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def described(module, base):
    """A row for each documented class of a module that has a name in the IR."""
    found = [each for each in vars(module).values() if isinstance(each, type) and issubclass(each, base)]
    own = [each for each in found if each.__module__ == module.__name__ and "name" in vars(each)]
    return [[f"`{each.name}`", each.__doc__] for each in own if each.__doc__]


def dialects():
    sections = []
    for module in (aten, prim, onnx, caffe2):
        sections += [f"### {module.__name__.rpartition('.')[2]}", inspect.getdoc(module)]
        if rows := described(module, Op):
            sections.append(table(["Op", "Meaning"], rows))
    return "\n\n".join(sections)


def tensor_attributes():
    rows = [
        row for each in (tensors, weights, computed, unpacked) for row in described(each, tensors.TensorAttr)
    ]
    return table(["Attribute", "Form"], rows)


def settings():
    return fenced(inspect.getdoc(program).partition("\n\n")[2], "text")


def run_opt(text, options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "example.mlir")
        path.write_text(text, encoding="utf-8")
        with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as out:
            with contextlib.redirect_stderr(io.StringIO()) as errors:
                status = opt.main([str(path), *options])
            if status:
                sys.exit(f"the example for {shlex.join(options)} fails:\n{errors.getvalue()}")
            printed = out.buffer.getvalue().decode()
    if printed.startswith("builtin.module {\n"):
        return "\n".join(line[2:] for line in printed.strip().splitlines()[1:-1])
    return printed


def example(name):
    """The first case of the pass's lit test, with the options of its first RUN line."""
    path = PASSES[name]().__module__.split(".")[1:]
    file = ROOT.joinpath("tests/filecheck", *path).with_suffix(".mlir")
    test = file.read_text("utf-8")
    words = shlex.split(re.search(r"// RUN: (.*)", test)[1].partition(" | ")[0])
    options = [
        word for pair in itertools.pairwise(words) if pair[0] in ("-p", "--input", "--opset") for word in pair
    ]
    case = re.match(r"(?ms).*?^\}.*?(?=^// -----|^// CHECK-LABEL|\Z)", test)[0]
    before = re.sub(r"(?m)^\s*(//.*)?\n", "", case)
    command = shlex.join(["torchdown-opt", *options])
    after = run_opt(before, [*options, "--weights", str(file)])  # A case may read its own file as a weight.
    return [fenced(before), f"`{command}` gives:", fenced(after)]


def passes():
    sections = [", ".join(f"[`{name}`](#{name})" for name in PASSES)]
    for name, factory in PASSES.items():
        kind = factory()
        sections += [f"### {name}", inspect.getdoc(kind)]
        if needs := getattr(kind, "needs", ()):
            sections.append(f"It needs {', '.join(f'`{each}`' for each in needs)} to have no work left.")
        if fields := dataclasses.fields(kind):
            types = [each.type.__name__ if type(each.type) is type else each.type for each in fields]
            rows = [[f"`{f.name}`", f"`{type_}`", f"`{f.default!r}`"] for f, type_ in zip(fields, types)]
            sections.append(table(["Option", "Type", "Default"], rows))
        sections += [] if issubclass(kind, pipeline.Pipeline) else example(name)
    return "\n\n".join(sections)


def operators():
    real, for_complex = set(lowered_names()), set(lowered_names(complex=True))
    real |= {name for key in HANDLERS if "quantize" in key for name in spelled_out(key)}
    decomposed, derived, groups = set(decomposed_names()), set(derived_names()), {}
    for name in sorted(real | for_complex):
        groups.setdefault(".".join(name.split(".")[:2]), set()).add(name)

    def spelled(operator, names):
        if names and names >= {s.op_name for s in overloads(operator.replace(".", "::")) if not s.written}:
            return "all"
        return ", ".join(name[len(operator) + 1 :] or "default" for name in sorted(names))

    rows = [
        [f"`{op}`", *(spelled(op, names & each) for each in (real, for_complex, decomposed, derived))]
        for op, names in groups.items()
    ]
    count = f"{len(groups)} operators, with {len(real | for_complex)} overloads, convert to ONNX."
    count += f" {len(decomposed)} overloads have a [decomposition](decompositions.md),"
    count += f" and {len(derived & real)} a [derivative](gradients.md) of their own."
    head = ["Operator", "Overloads", "With complex operands", "Decomposed", "Derivative"]
    return f"{count}\n\n{table(head, rows)}"


def on_quantized():
    return handled(ON_QUANTIZED)


def on_sparse():
    return handled(ON_SPARSE)


def handled(handlers):
    names = {".".join(key.split(".")[:2]) for key in handlers if key.startswith("aten.")}
    return textwrap.fill(", ".join(f"`{name.removeprefix('aten.')}`" for name in sorted(names)) + ".", 120)


def api():
    sections = []
    converting = torchdown.convert, torchdown.load, torchdown.run_passes, torchdown.save, torchdown.Summary
    for each in (*converting, torchdown.verify):
        signature = inspect.signature(each)
        bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
        head = textwrap.fill(f"{each.__name__}{inspect.Signature(bare)}", 110, subsequent_indent=" " * 8)
        sections.append(f"{head}\n{textwrap.indent(inspect.getdoc(each), '    ')}")
    return fenced("\n\n".join(sections), "text")


def opt_flags():
    rows = [
        ["`-p PASSES`", "the passes to run, with commas between them"],
        ["`-t " + "|".join(opt.writers.WRITERS) + "`", "what to write (default: mlir)"],
        ["`-o OUT`", "where to write it (default: stdout)"],
    ]
    for group in opt.flags.FLAGS.values():
        for flag, details in group.items():
            rows.append([f"`{flag} {details.get('metavar', '')}".strip() + "`", details["help"]])
    return table(["Flag", "Effect"], rows)


def stated_limits():
    """A limit without a docstring shares that of the next."""
    rows, names = [], []
    for node in ast.parse(inspect.getsource(limits)).body[1:]:
        if isinstance(node, ast.Assign):
            names.append(node.targets[0].id)
            continue
        values = [(name, getattr(limits, name)) for name in names]
        shown = [f"{value >> 20} MiB" if name.endswith("BYTES") else f"{value:,}" for name, value in values]
        rows.append([", ".join(f"`{name}`" for name in names), ", ".join(shown), node.value.value])
        names = []
    return table(["Limit", "Value", "What it counts"], rows)


def workarounds():
    rows = [
        [each.op_types.replace(" ", ", "), each.seen_in.replace(" ", ", "), each.reason]
        for each in CPU.workarounds
    ]
    return table(["Operators", "Versions", "Fault"], rows)


def spellings():
    needing = {
        each: name
        for name, target in TARGETS.items()
        for each in (*target.early_spellings, *target.spellings, *target.late_spellings)
        if each not in (*CPU.early_spellings, *CPU.spellings)
    }
    rows = [
        [
            each.op_types.replace(" ", ", "),
            each.seen_in,
            each.reason,
            f"`--target {needing[each]}`" if each in needing else "always",
        ]
        for each in (*CPU.early_spellings, *CPU.spellings, *needing)
    ]
    return table(["Operators", "Runtime", "Fault", "Applied"], rows)


PARTS = {
    each.__name__: each
    for each in (
        dialects,
        tensor_attributes,
        settings,
        passes,
        operators,
        on_quantized,
        on_sparse,
        api,
        opt_flags,
        stated_limits,
        workarounds,
        spellings,
    )
}


def filled(match):
    name, file = match[2], ROOT / match[2]
    content = PARTS[name]() if name in PARTS else fenced(file.read_text("utf-8"), LANGUAGES[file.suffix])
    return f"{match[1]}\n{content}\n\n"


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["--check"]):
        sys.exit(__doc__)
    stale = []
    for page in sorted((ROOT / "docs").glob("*.md")):
        old = page.read_text("utf-8")
        if (new := PART.sub(filled, old)) != old:
            stale.append(page.name)
            if not sys.argv[1:]:
                page.write_text(new, encoding="utf-8")
    if stale and sys.argv[1:]:
        sys.exit(f"out of date: {', '.join(stale)}; run python scripts/generate_docs.py")
