"""IR to text and back, and the checks that xDSL's verifier leaves out."""

import io
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects.builtin import Builtin, IntegerType, ModuleOp
from xdsl.dialects.func import Func, FuncOp, ReturnOp
from xdsl.ir import Block, Dialect, Operation, SSAValue, TypeAttribute
from xdsl.parser import Parser, ParserState
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException
from xdsl.utils.hints import isa
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRLexer

from ..dialects import aten, caffe2, onnx, prim
from ..support.diagnostics import Blocker, CompileError
from .literals import from_attribute
from .op import Op, require
from .weights import Source

DIALECTS: dict[str, Callable[[], Dialect]] = {
    **{namespace: partial(aten.dialect, namespace) for namespace in aten.NAMESPACES},
    "prim": prim.dialect,
    "onnx": onnx.dialect,
    "caffe2": caffe2.dialect,
}

_WIDEST_INTEGER = 128
_IMPOSSIBLE_OPSET = 1000
_TERMINATORS = ("onnx.Yield", "prim.yield")
_TROUBLE = re.compile(r"[^\x00-\x7f]|(_\d+)+$")


def new_context() -> Context:
    """A context that loads each dialect when text first uses it."""
    context = Context()
    context.load_dialect(Builtin)
    context.load_dialect(Func)
    for name, factory in DIALECTS.items():
        context.register_dialect(name, factory)
    return context


class _Lexer(MLIRLexer):
    # xDSL's pattern takes exponential time on a string that is not closed.
    _unescaped_characters_regex = re.compile(r'"(?:[^"\\\n\v\f]++|\\(?:["nt\\]|[0-9A-Fa-f]{2}))*+"')


class TextParser(Parser):
    """`find_weights` turns the file name in a weight reference into a file, or refuses it."""

    def __init__(self, context: Context, text: str, name: str, find_weights: Callable[[str], Source]) -> None:
        super().__init__(context, "", name)
        self._parser_state = ParserState(_Lexer(Input(text, name)))
        self.weight_source = find_weights

    def parse_optional_str_literal(self) -> str | None:
        # xDSL prints non-ASCII text with escapes, and would read that back as bytes.
        if (text := super().parse_optional_str_literal()) is not None:
            return text
        start = self.pos
        if (raw := self.parse_optional_bytes_literal()) is None:
            return None
        try:
            return raw.decode()
        except UnicodeDecodeError:
            self._resume_from(start)
            return None

    def _parse_optional_integer_or_float_type(self) -> TypeAttribute | None:
        found = super()._parse_optional_integer_or_float_type()
        # xDSL would compute 2**width.
        if isa(found, IntegerType) and found.bitwidth > _WIDEST_INTEGER:
            self.raise_error(f"an integer type has at most {_WIDEST_INTEGER} bits")
        return found


class TextPrinter(Printer):
    """Weight files below `folder` are named by their path from there, and others by their name alone."""

    folder: Path | None = None

    def print_ssa_value(self, value: SSAValue) -> str:
        # xDSL would print `%x_1` for both the hint `x_1` and a second `x`, and letters that it cannot read.
        hint = value.name_hint
        if hint and value not in self._ssa_values and (stem := _TROUBLE.sub("", hint)) != hint:
            stem = _TROUBLE.sub("", stem) or "v"
            count = self.ssa_names.get(stem, 0)
            self.ssa_names[stem] = count + 1
            self._ssa_values[value] = f"{stem}_{count}" if count else stem
        return super().print_ssa_value(value)

    def print_string_literal(self, string: str) -> None:
        if string.isascii() and string.isprintable() and '"' not in string and "\\" not in string:
            self.print_string(f'"{string}"')  # xDSL would go byte by byte.
        else:
            self.print_bytes_literal(string.encode(errors="replace"))


def to_text(
    op: Operation, folder: Path | None = None, *, locations: bool = False, generic: bool = False
) -> str:
    stream = io.StringIO()
    printer = TextPrinter(stream=stream, print_generic_format=generic, print_debuginfo=locations)
    printer.folder = folder
    printer.print_op(op)
    return stream.getvalue() + "\n"


def verify(module: ModuleOp) -> None:
    """Refuse malformed IR. Unlike `module.verify()`, this also finds a use before its definition."""
    opset = from_attribute(module.attributes.get(onnx.OPSET))
    if opset is not None and not (type(opset) is int and 0 < opset < _IMPOSSIBLE_OPSET):
        raise CompileError(f"the IR does not verify: {onnx.OPSET} must be the number of an opset")
    _verify_block(module.body.block, set())
    _verify_op(module)


def _verify_block(block: Block, visible: set[SSAValue]) -> None:
    defined: list[SSAValue] = list(block.args)
    visible.update(defined)
    for op in block.ops:
        if not visible.issuperset(op.operands):
            raise CompileError(Blocker.at(op, "does not verify: an operand is used before its definition"))
        for region in op.regions:
            for inner in region.blocks:
                _verify_block(inner, visible)
        _verify_op(op)
        defined += op.results
        visible.update(op.results)
    visible.difference_update(defined)


def _verify_op(op: Operation) -> None:
    try:
        # Ours are checked directly, since xDSL prints the whole module into the error.
        if isinstance(op, Op):
            require(not op.properties and not op.successors, "expected neither properties nor successors")
            require(op.next_op is None or op.name not in _TERMINATORS, "expected to be last in its region")
            op.verify_()
            return
        if isinstance(op, FuncOp) and op.regions and (blocks := op.regions[0].blocks):
            fits = len(blocks) == 1 and isinstance(blocks[0].last_op, ReturnOp)
            require(fits, "a function is one block that ends in func.return")
        try:
            op.verify(verify_nested_ops=False)
        except (KeyError, IndexError, AttributeError, ValueError) as error:
            # xDSL's traits read an op's parts before anything has checked that they are there.
            raise VerifyException(f"a part is missing or malformed: {error}") from None
    except VerifyException as error:
        raise CompileError(Blocker.at(op, f"does not verify: {error}")) from None
