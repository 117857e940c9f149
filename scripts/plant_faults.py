"""Plant blunt faults, one at a time, in a copy of the package, and tell which of them the lit tests miss.

    python scripts/plant_faults.py transforms/onnx/fuse transforms/onnx/cse.py --count 40 --seed 1

A fault counts as caught if any lit test fails or hangs. A survivor may change nothing that matters: read it.
"""

import argparse
import ast
import importlib.util
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
TESTS = Path("tests/filecheck")
SECONDS_PER_PROCESS = 30
_PAIRS = [(ast.Eq, ast.NotEq), (ast.Is, ast.IsNot), (ast.In, ast.NotIn), (ast.Lt, ast.GtE), (ast.Gt, ast.LtE)]
OPPOSITE = dict(_PAIRS) | {second: first for first, second in _PAIRS}


class Fault(NamedTuple):
    path: Path
    old: ast.AST
    new: ast.AST

    def __str__(self):
        old, new = (" ".join(ast.unparse(node).split())[:100] for node in (self.old, self.new))
        return f"{self.path}:{self.old.lineno}: {old}  ->  {new}"

    def planted_in(self, tree: ast.Module) -> str:
        """The source of the tree that the fault was found in. The tree is left as it is."""

        def copy(node):
            if node is self.old:
                return self.new
            if isinstance(node, ast.AST):
                return type(node)(**{name: copy(field) for name, field in vars(node).items()})
            return [*map(copy, node)] if isinstance(node, list) else node

        return ast.unparse(copy(tree))


def changes(node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each way to break the node itself: what to replace, and with what."""
    match node:
        case ast.If(test=test) | ast.IfExp(test=test):
            yield test, ast.UnaryOp(ast.Not(), test)
            yield test, ast.Constant(False)  # A guard is dropped, or a pattern does nothing.
        case ast.BoolOp(op=op, values=values):
            for dropped in values:
                kept = [value for value in values if value is not dropped]
                yield node, ast.BoolOp(op, kept) if kept[1:] else kept[0]
        case ast.Compare(left=left, ops=[op], comparators=right):
            yield node, ast.Compare(left, [OPPOSITE[type(op)]()], right)
        case ast.Call(func=function, args=[*first, x, y]) if ast.dump(x) != ast.dump(y):
            yield node, ast.Call(function, [*first, y, x], node.keywords)
        case ast.Constant(value=bool(value)):
            yield node, ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield node, ast.Constant(value + 1)
        case ast.Expr(value=ast.Call()):
            yield node, ast.Pass()


def running_code(node: ast.AST, in_function: bool = False) -> Iterator[ast.AST]:
    """The nodes in the bodies of functions, apart from assertions."""
    if in_function:
        yield node
    is_function = isinstance(node, ast.FunctionDef)
    for child in node.body if is_function else ast.iter_child_nodes(node):
        if not isinstance(child, ast.Assert):
            yield from running_code(child, in_function or is_function)


def mirrors(path: Path) -> Iterator[list[Path]]:
    """The lit files of a source file, and then those of each folder around it, up to the whole pass."""
    seen: set[Path] = set()
    stem = path.with_suffix("")
    for level in [stem, *(folder for folder in stem.parents if len(folder.parts) > 2)]:
        patterns = (f"{level}.mlir", f"{level}_*.mlir", f"{level}/**/*.mlir")
        found = {test.relative_to(ROOT) for each in patterns for test in (ROOT / TESTS).glob(each)} - seen
        seen |= found
        if found:
            yield sorted(found)


def copy_package(scratch: Path) -> Path:
    copy = scratch / "torchdown"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    with (copy / TESTS / "lit.cfg").open("a") as config:  # lit clears the environment of its commands.
        config.write(f"config.environment['PYTHONPATH'] = {str(scratch)!r}\n")
    return copy


def lit_passes(copy: Path, tests: list[Path]) -> bool:
    options = ["-j1", "--max-failures=1", f"-Dscratch={copy.parent / 'lit'}"]
    command = [sys.executable, "-c", "import lit.main; lit.main.main()", *options, *tests]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    limit = partial(resource.setrlimit, resource.RLIMIT_CPU, (SECONDS_PER_PROCESS,) * 2)
    return subprocess.run(command, cwd=copy, preexec_fn=limit, **quiet).returncode == 0


def write(path: Path, source: str) -> None:
    path.write_text(source, "utf-8")
    Path(importlib.util.cache_from_source(path)).unlink(missing_ok=True)  # It goes by whole seconds.


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path, help="Python files or folders of the package")
    parser.add_argument("--count", type=int, default=20, help="how many faults to plant (default: 20)")
    parser.add_argument("--seed", type=int, default=0, help="which ones (default: 0)")
    parser.add_argument(
        "--tests", nargs="+", type=Path, help="lit files or folders (default: the pass's own)"
    )
    args = parser.parse_args()

    def files(given: list[Path], pattern: str) -> list[Path]:
        found = (file for path in given for file in (path.rglob(pattern) if path.is_dir() else [path]))
        return sorted({file.resolve().relative_to(ROOT) for file in found})

    trees = {path: ast.parse((ROOT / path).read_text("utf-8")) for path in files(args.sources, "*.py")}
    nodes = [(path, node) for path, tree in trees.items() for node in running_code(tree)]
    possible = [Fault(path, *change) for path, node in nodes for change in changes(node)]
    faults = random.Random(args.seed).sample(possible, min(args.count, len(possible)))
    if not faults:
        parser.error("there is no code to plant a fault in")
    rounds = {f.path: [files(args.tests, "*.mlir")] if args.tests else [*mirrors(f.path)] for f in faults}

    caught = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = copy_package(Path(scratch))
        every_test = sorted({test for each in rounds.values() for tests in each for test in tests})
        if not every_test or not lit_passes(copy, every_test):
            sys.exit("the lit tests are missing, or fail without any fault")
        for fault in sorted(faults, key=lambda fault: (fault.path, fault.old.lineno)):
            original = (copy / fault.path).read_text("utf-8")
            write(copy / fault.path, fault.planted_in(trees[fault.path]))
            if all(lit_passes(copy, tests) for tests in rounds[fault.path]):
                print(f"survived: {fault}", flush=True)
            else:
                caught += 1
            write(copy / fault.path, original)
    print(f"lit caught {caught} of {len(faults)} faults ({caught / len(faults):.0%})")


if __name__ == "__main__":
    main()
