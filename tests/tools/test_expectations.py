"""`--verify-diagnostics` fails where it must. The lit file of the same name has the cases that pass."""

import pytest

from torchdown.tools import opt

GOOD = "%y = aten.relu(%x) : tensor<2xf32>"
BAD = "%y = aten.relu(%x) : tensor<3xf32>"
PLUGIN = """
from dataclasses import dataclass

from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriteWalker, RewritePattern
from xdsl.utils.exceptions import PassFailedException

from torchdown import CompileError, register_pass
from torchdown.ir.types import INT
from torchdown.ir.xdsl_internals import retype


@register_pass
@dataclass(frozen=True)
class Fail(ModulePass):
    name = "fail"

    how: str

    def apply(self, ctx, module):
        how = self.how

        class Pattern(RewritePattern):
            def match_and_rewrite(self, op, rewriter):
                if op.name == "aten.relu" and how == "retype":
                    retype(op.results[0], INT)
                elif op.name == "aten.relu":
                    raise {"ours": CompileError, "stock": PassFailedException}[how]("must be gone")

        PatternRewriteWalker(Pattern()).rewrite_module(module)
"""


def function(*lines):
    return "\n".join(["func.func @main(%x: tensor<2xf32>) {", *lines, "return", "}\n"])


@pytest.fixture
def verify(tmp_path, capfd):
    def run(text, *flags, encoding="utf-8"):
        (path := tmp_path / "t.mlir").write_text(text, encoding)
        return opt.main([str(path), "--verify-diagnostics", *map(str, flags)]), *capfd.readouterr()

    return run


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["// expected-error @+1 {{never}}", GOOD], 't.mlir:2:4: expected error "never" was not produced'),
        (
            ["// expected-error @+1 {{never}}", BAD],
            "t.mlir:3:6: unexpected error: aten.relu: does not verify",
        ),
        (["// expected-error @+2 {{must be}}", BAD], "was not produced"),
        (["// expected-error @unknown {{must be}}", BAD], "was not produced"),
        (["// expected-warning @+1 {{must be}}", BAD], 'expected warning "must be" was not produced'),
        (["// expected-error @+1 {{must.be}}", BAD], "was not produced"),
        (["// expected-error-re @+1 {{must.{{be}}}}", BAD], "was not produced"),
        ([BAD + " // expected-error {{must be}} expected-error {{must be}}"], "was not produced"),
        # A syntax error shows its line, and with it the expectation.
        (["%y = aten.nope(%x) // expected-error {{anything}}"], "was not produced"),
        (["// expected-error @+1 {{must be}", BAD], "t.mlir:2:4: malformed expectation"),
        (["// expected-error @1 {{must be}}", BAD], "malformed expectation"),
        (["// expected-error @+1 {{must be}} and more", BAD], "malformed expectation"),
        (["// expected-error", BAD], "malformed expectation"),
        (["// expected-eror @+1 {{must be}}", BAD], "expected-eror is not supported"),
        (["// expected-note @+1 {{must be}}", BAD], "expected-note is not supported"),
        (["// expected-error-re @+1 {{must {{(}}}}", BAD], "malformed regular expression"),
        (["// expected-error-re @+1 {{must {{be}}", BAD], "does not end with }}"),
    ],
)
def test_what_is_wrong_is_named(verify, lines, said):
    status, _, errors = verify(function(*lines))
    assert status == 1 and said in errors


def test_there_must_be_code_to_point_at(verify):
    status, _, errors = verify(function(GOOD) + "// expected-error @below {{x}}")
    assert status == 1 and "there is no code below" in errors


def test_without_expectations_the_error_is_the_result(verify):
    named = 'prim.raise() {message = "// expected-error {{x}}"} // an unexpected-error'
    status, out, errors = verify(function(BAD, named))
    assert (status, errors) == (0, "") and out.startswith("t.mlir:2:6: aten.relu: does not verify")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_piece_is_checked_and_no_file_is_written(verify, tmp_path, encoding):
    pieces = [function(BAD), function(BAD + " // expected-error {{must be}}"), function(GOOD), function(BAD)]
    text, out = "// -----\n".join(pieces), tmp_path / "out.mlir"
    status, _, errors = verify(text, "--split-input-file", "-o", out, encoding=encoding)
    places = [line.removeprefix("error: ").partition(" ")[0] for line in errors.splitlines()]
    assert (status, places) == (1, ["t.mlir:2:6:", "t.mlir:17:6:"]) and not out.exists()


def test_a_warning_must_be_expected_too(verify):
    text = function(GOOD, "// expected-warning @unknown {{aten.sin}}")
    status, _, errors = verify(text, "-p", "remove-ops-by-type", "--remove-ops", "aten.sin,aten.cos")
    assert status == 1 and errors.startswith(
        "error: unexpected warning @unknown: there is no operator aten.cos"
    )


@pytest.mark.parametrize("how", ["ours", "stock", "retype"])
def test_errors_of_stock_patterns_have_their_line(verify, tmp_path, how):
    (plugin := tmp_path / "fail.py").write_text(PLUGIN)
    text = function(GOOD + " // expected-error {{must be}}")
    status, out, errors = verify(text, "--plugin", plugin, "-p", f"fail{{how={how}}}")
    assert (status, errors) == (0, "") and "must be" in out
