"""`check` names planted faults of each kind, and lets harmless changes pass."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from xdsl.passes import ModulePass

import torchdown
from torchdown import CompileError
from torchdown.tools import opt

TINY = str(Path(__file__).parents[3] / "examples/tiny.pt")


def module_of(text):
    """`@a` stands for the scope of a module `a`, and `T` for the usual type."""
    text = re.sub(r"@(?!main)(\w+)", r'{scope = "Net/M[\1]"}', text)
    return torchdown.load(re.sub(r"\bT\b", 'tensor<?x4xf32, ["n", ""]>', text).encode())


@dataclass(frozen=True)
class Planted(ModulePass):
    name = "planted"
    text: str

    def apply(self, ctx, op):
        op.body.block.erase_op(op.body.block.first_op)
        op.body.block.add_op(module_of(self.text).body.block.first_op.clone())


def check(text, edits, **options):
    changed = text
    for old, new in edits.items():
        assert old in changed
        changed = changed.replace(old, new)
    return torchdown.check(module_of(text), [Planted(changed)], **options)


CHAIN = """func.func @main(%x: T) -> T {
  %two = prim.constant 2.0 : !prim.float
  %a = aten.mul.Scalar(%x, %two) @a : T
  %b = aten.div.Scalar(%a, %two) @b : T
  %c = aten.gelu(%b) @c : T
  %d = aten.relu(%c) @d : T
  %e = aten.sub.Tensor(%d, %c) @e : T
  %f = aten.add.Tensor(%e, %d) @f : T
  return %f : T
}"""
WRITING = """func.func @main(%x: T) -> T {
  %a = aten.clone(%x) @a : T
  %view = aten.alias(%a) @b : T
  %w = aten.relu_(%view) @c : T
  %y = aten.sin(%a) @d : T
  return %y : T
}"""
STATE = """func.func @main(%x: tensor<f32>, %sum: tensor<f32>) -> (tensor<f32>, tensor<f32>) attributes {
    inputs = ["x", "sum"], outputs = ["y", "sum.next"], states = ["sum"],
    defaults = [["sum", #prim.dense<f32[] [0.0]>]]} {
  %y = aten.cos(%sum) @a : tensor<f32>
  %next = aten.add.Tensor(%sum, %x) @b : tensor<f32>
  return %y, %next : tensor<f32>, tensor<f32>
}"""
CHECK = 'prim.check(%fits) {message = "too much", scope = "Net/M[guard]"}'
SIZE_GUARD = f"""func.func @main(%x: T) -> T {{
  %zero = prim.constant 0 : !prim.int
  %most = prim.constant 300 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %fits = aten.lt.int(%n, %most) : !prim.bool
  {CHECK}
  %y = aten.sin(%x) @a : T
  return %y : T
}}"""
VALUE_GUARD = SIZE_GUARD.replace(
    "%n = aten.size.int(%x, %zero)", "%top = aten.max(%x) : tensor<f32>\n %n = aten.Int.Tensor(%top)"
)
BRANCH = """func.func @main(%x: T) -> T {
  %top = aten.max(%x) : tensor<f32>
  %zero = prim.constant 0.0 : !prim.float
  %low = aten.lt.Scalar(%top, %zero) : tensor<i1>
  %is_low = aten.Bool.Tensor(%low) : !prim.bool
  %y = prim.if(%is_low) {scope = "Net"} ({
    %a = aten.cos(%x) @a : T
    prim.yield(%a)
  }, {
    prim.yield(%x)
  }) : T
  return %y : T
}"""
RANDOM = """func.func @main(%x: T) -> (T, T) {
  %a = aten.rand_like(%x) @a : T
  %b = aten.rand_like(%a) @b : T
  %c = aten.sub.Tensor(%b, %x) @c : T
  %d = aten.sin(%x) @d : T
  return %c, %d : T, T
}"""
WINDOW = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %zero = prim.constant 0 : !prim.int
  %end = prim.constant 32 : !prim.int
  %y = aten.slice.Tensor(%x, %zero, %zero, %end) @a : tensor<?xf32>
  return %y : tensor<?xf32>
}"""
LOOP = """func.func @main(%x: T) -> T {
  %zero = prim.constant 0 : !prim.int
  %late = prim.constant 20.0 : !prim.float
  %true = prim.constant true : !prim.bool
  %n = aten.size.int(%x, %zero) : !prim.int
  %y = prim.loop(%n, %true, %x) {scope = "Net"} ({
  ^bb0(%i: !prim.int, %h: T):
    %a = aten.sin(%h) @a : T
    %b = aten.add.Scalar(%a, %i) @b : T
    %c = aten.clamp_max(%b, %late) @c : T
    prim.yield(%true, %c)
  }) : T
  return %y : T
}"""
TABLE = """func.func @main(%ids: tensor<2xi64>) -> tensor<2x1xf32> {
  %table = prim.constant #prim.dense<f32[5000,1] [ROWS]> : tensor<5000x1xf32>
  %y = aten.embedding(%table, %ids) @a : tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}""".replace("ROWS", ", ".join(f"{i}.0" for i in range(5000)))
NORM = """func.func @main(%x: T) -> T {
  %shape = prim.constant [4] : !prim.list<!prim.int>
  %none = prim.constant none : !prim.none
  %eps = prim.constant 1.0e-7 : !prim.float
  %y = aten.layer_norm(%x, %shape, %none, %none, %eps) @a : T
  return %y : T
}"""
STEP = """func.func @main(%x: tensor<3xf32>) -> tensor<3xi1> {
  %zero = prim.constant 0 : !prim.int
  %y = aten.gt.Scalar(%x, %zero) @a : tensor<3xi1>
  return %y : tensor<3xi1>
}"""
FUSED = {"gelu(%b)": "gelu(%x)"}
AS_F64 = 'tensor<?x4xf64, ["n", ""]>'

WRONG = {
    "another operator": (CHAIN, {"aten.relu": "aten.tanh"}, "d", "relative error"),
    "a slight approximation": (
        CHAIN,
        {"%c = aten.gelu(%b)": '%tanh = prim.constant "tanh" : !prim.str\n %c = aten.gelu(%b, %tanh)'},
        "c",
        "relative error",
    ),
    "only for large values": (CHAIN, {"aten.relu": "aten.relu6"}, "d", "large"),
    "only for long inputs": (WINDOW, {"32 :": "31 :"}, "a", r"is float32\[31\]"),
    "only for small values": (NORM, {"1.0e-7": "1.0e-12"}, "a", "small"),
    "only for ties": (STEP, {"aten.gt": "aten.ge"}, "a", "in halves"),
    "only in late trips": (LOOP, {"20.0": "21.0"}, "c", "n=41"),
    "one row of a table": (TABLE, {" 1234.0": " 0.0"}, "a", "'ids' at the edited rows"),
    "a lost op": (CHAIN, {"%d = aten.relu(%c) @d : T": "", "%d": "%c"}, "d", "relative error"),
    "swapped operands": (CHAIN, {"(%d, %c)": "(%c, %d)"}, "e", "relative error"),
    "after a harmless fusion": (CHAIN, FUSED | {"aten.add": "aten.mul"}, "f", "relative error"),
    "a NaN": (CHAIN, {"aten.relu": "aten.sqrt"}, "d", "NaN"),
    "the dtype": (
        CHAIN,
        {
            "-> T": f"-> {AS_F64}",
            "return %f : T": f"%g = aten._cast_Double(%f) @f : {AS_F64}\n return %g : {AS_F64}",
        },
        "f",
        r"is float64\[2,4\], and was float32\[2,4\]",
    ),
    "the shape": (
        CHAIN,
        {
            "-> T": "-> tensor<4x?xf32>",
            "return %f : T": "%g = aten.t(%f) @f : tensor<4x?xf32>\n return %g : tensor<4x?xf32>",
        },
        "f",
        r"is float32\[4,2\]",
    ),
    "a copy for a view": (WRITING, {"aten.alias": "aten.clone"}, "c", "relative error"),
    "a write to an input": (WRITING, {"aten.clone": "aten.alias"}, None, "'x.next'"),
    "a lost write to an input": (
        WRITING.replace("clone", "alias"),
        {"alias(%x)": "clone(%x)"},
        None,
        "'x.next'",
    ),
    "state": (STATE, {"aten.add": "aten.sub"}, "b", "'sum.next'"),
    "only in a later call": (STATE, {"(%sum, %x)": "(%x, %sum)", "aten.cos": "aten.exp"}, "a", "in call 2"),
    "a lost check of sizes": (SIZE_GUARD, {CHECK: ""}, "guard", "no longer fails.*too much.*n=30"),
    "a weaker check": (SIZE_GUARD, {"aten.lt": "aten.le"}, "guard", "no longer fails.*n=300"),
    "a lost check of values": (VALUE_GUARD, {CHECK: ""}, "guard", "no longer fails"),
    "a stricter check": (SIZE_GUARD, {"300": "3"}, "guard", "now fails"),
    "in a rare branch": (BRANCH, {"aten.cos": "aten.sin"}, "a", "negative"),
    "a lost draw": (RANDOM, {"rand_like(%a)": "ones_like(%a)"}, None, "'output_0'"),
    "beside other draws": (RANDOM, {"rand_like(%a)": "randn_like(%a)", "sin": "cos"}, "d", "'output_1'"),
}


@pytest.mark.parametrize(("text", "edits", "module", "how"), WRONG.values(), ids=list(WRONG))
def test_a_wrong_pass_is_named(text, edits, module, how):
    with pytest.raises(CompileError) as error:
        check(text, edits)
    headline, detail, *_ = str(error.value).splitlines()
    assert headline.startswith("planted changes the results") and re.search(how, detail)
    assert module is None or headline.endswith(f"first in Net/M[{module}]")


CANCELLING = """func.func @main(%x: T) -> T {
  %big = prim.constant 10000.3 : !prim.float
  %a = aten.add.Scalar(%x, %big) @a : T
  %b = aten.sub.Scalar(%a, %big) @b : T
  return %b : T
}"""
RIGHT = {
    "a fusion": (CHAIN, FUSED, "the same on 8 samples: planted"),
    "a factor in another module": (CHAIN, {"2.0": "3.0"}, "the same up to rounding"),
    "a constant that hardly counts": (
        NORM.replace("1.0e-7", "1.0e-20"),
        {"1.0e-20": "1.0e-21"},
        "changes a constant of aten.layer_norm in Net/M[a], but no sample shows it",
    ),
    "a constant that was left to its default": (
        NORM.replace(", %eps)", ")").replace(
            "%y = aten.layer_norm(%x", "%e = aten.zeros_like(%x) @a : T\n %y = aten.layer_norm(%e"
        ),
        {"%none, %none)": "%none, %none, %eps)"},
        "changes a constant of aten.layer_norm",
    ),
    "a functional form": (WRITING, {"relu_": "relu", "sin(%a)": "sin(%w)"}, "the same on"),
    "an equal check": (SIZE_GUARD, {"lt.int(%n, %most)": "gt.int(%most, %n)"}, "2 that it rejects"),
    "an idle draw less": (RANDOM, {"rand_like(%a)": "rand_like(%x)"}, "the same on"),
    "other draws": (RANDOM, {"rand_like(%a)": "randn_like(%a)"}, "'output_0' is not compared"),
    "less rounding": (CANCELLING, {"return %b": "return %x"}, "sensitive to rounding"),
    "a constant output": (CHAIN.replace("gelu", "zeros_like"), {"2.0": "3.0"}, "'output' is 0.0 throughout"),
    "a branch that no sample takes": (BRANCH.replace("0.0", "-99.0"), {"cos": "sin"}, "no sample enters 1"),
}


@pytest.mark.parametrize(("text", "edits", "said"), RIGHT.values(), ids=list(RIGHT))
def test_a_pass_that_is_not_found_wrong_gets_its_verdict(text, edits, said):
    assert said in str(check(text, edits))


def test_sensitivity_to_rounding_does_not_excuse_everything():
    chaotic = CHAIN.replace("2.0", "1.0e9").replace("div.Scalar(%a, %two)", "sin(%a)")
    with pytest.raises(CompileError, match=r"first in Net/M\[b\]"):
        check(chaotic, {"aten.sin": "aten.cos"})


def test_merging_two_draws_is_wrong():
    text = RANDOM.replace("rand_like(%a)", "rand_like(%x)").replace("(%b, %x)", "(%b, %a)")
    with pytest.raises(CompileError, match="changes the results"):
        check(text, {"(%b, %a)": "(%a, %a)"})


@pytest.mark.parametrize(
    ("text", "edits", "message"),
    [
        (CHAIN.replace("2.0", "0.0"), {"relu": "tanh"}, "every output is NaN"),
        (SIZE_GUARD.replace("300", "0"), {"sin": "cos"}, "rejects all the inputs.*too much"),
        (CHAIN, {"aten.relu": "aten.special_airy_ai"}, "special_airy_ai: has no lowering"),
        (CHAIN, {"(%x: T)": "(%x: T, %more: T)"}, "a new input, 'more'"),
    ],
)
def test_what_cannot_be_compared_does_not_pass(text, edits, message):
    with pytest.raises(CompileError, match=message):
        check(text, edits)


def test_the_error_of_each_module_is_measured():
    x, edits = np.linspace(1, 2, 8).reshape(2, 4), {"div.Scalar(%a, %two)": "alias(%a)"}
    text = CHAIN.replace("gelu", "square")
    (found,) = check(text, edits, inputs=[x], tolerance=3.1).passes
    errors = {each.scope: (each.input_error, each.output_error, each.is_edited) for each in found.modules}
    assert found.error == pytest.approx(3)
    assert [errors[f"Net/M[{name}]"] for name in "abc"] == [
        (0, 0, False),
        (0, 1, True),
        (1, found.error, False),
    ]
    with pytest.raises(CompileError, match=r"by more than 2.9, first in Net/M\[b\]"):
        check(text, edits, inputs=[x], tolerance=2.9)


def test_a_module_inherits_no_error_from_the_one_around_it():
    text = CHAIN.replace("@b", '{scope = "Net"}').replace("@f", '{scope = "Net"}')
    (found,) = check(text, {"aten.gelu": "aten.silu"}, tolerance=9).passes
    assert [each.input_error for each in found.modules if each.is_edited] == [0]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [({"ids": [1, 2], "arr_0": [3, 4]}, "two arrays for 'ids'"), ([[1, 2**32]], "do not fit into i32")],
)
def test_given_inputs_are_not_altered_in_silence(inputs, message):
    with pytest.raises(CompileError, match=message):
        torchdown.run(module_of(TABLE.replace("xi64", "xi32")), inputs)


def test_a_loss_is_not_judged_on_classes_that_pytorch_rejects():
    module = module_of("""func.func @main(%x: tensor<8x4xf32>, %classes: tensor<8xi64>) -> tensor<f32> {
      %y = aten.cross_entropy_loss(%x, %classes) : tensor<f32>
      return %y : tensor<f32>
    }""")
    assert [each.name for each in torchdown.check(module, "decompose{core=true}").passes] == ["decompose"]


def test_a_number_that_becomes_a_tensor_is_no_changed_constant():
    module = module_of(CHAIN.replace(".Scalar", ".Tensor"))
    assert str(torchdown.check(module, "scalar-type-analysis")).startswith("the same")


PLUGIN = """
from dataclasses import dataclass
from xdsl.passes import ModulePass
from torchdown import register_pass

@register_pass
@dataclass(frozen=True)
class Swap(ModulePass):
    name = "swap"

    def apply(self, ctx, op):
        for old in list(op.walk()):
            if new := {"aten.relu": "aten.tanh", "onnx.Relu": "onnx.Tanh"}.get(old.name):
                new = ctx.get_op(new).create(operands=old.operands, result_types=old.result_types)
                old.parent.insert_op_before(new, old)
                old.results[0].replace_all_uses_with(new.results[0])
                old.parent.erase_op(old)
"""


@pytest.mark.parametrize(
    "flags",
    [
        "-p inline,swap,to-onnx",
        "-p to-onnx --after functionalize=swap",
        "-p to-onnx --after convert-aten-to-onnx=swap",
        "-p to-onnx,swap",
    ],
)
def test_the_command_names_a_plugins_pass_at_any_stage(flags, tmp_path, capsys):
    (plugin := tmp_path / "swap.py").write_text(PLUGIN)
    out = tmp_path / "out.mlir"
    assert opt.main([TINY, "--plugin", str(plugin), "--check", "-o", str(out), *flags.split()]) == 1
    assert "swap changes the results, first in Net/Sequential[features]/ReLU[1]" in capsys.readouterr().err
    assert not out.exists()


@pytest.mark.parametrize(
    ("flags", "status", "said"),
    [
        ("-p to-onnx --opset 13 --outline Linear", 0, "outline-scopes"),
        ("-p to-onnx --extract features", 0, "extract-scope is not checked"),
        ("-p to-onnx --remove-ops aten.relu", 0, "as an option asks"),
        ("-p inline,specialize", 1, "no pass could be checked"),
        ("-p to-onnx --tolerance nan", 1, "cannot be nan"),
        ("-p to-onnx --size n", 1, "a name and a number"),
    ],
)
def test_the_command_says_what_it_has_checked(flags, status, said, capsys):
    assert opt.main([TINY, "--check", *flags.split()]) == status
    assert said in capsys.readouterr().err
