"""Observers that take stock: of the ops for `--print-op-stats`, and of the scopes for `--print-scope`."""

import sys
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

from xdsl.dialects.builtin import ModuleOp

from ...ir.rewriting import ops_below
from ...ir.scopes import Scope, is_within, module_path, scope_of
from ...support.diagnostics import CompileError
from .observer import Observer, Step


class OpStatistics(Observer):
    def __init__(self, scopes: Sequence[str]) -> None:
        self.scopes, self.counts = scopes, Counter[str]()

    def start(self, module: ModuleOp) -> None:
        self.counts = self._count(module)

    def after(self, module: ModuleOp, step: Step) -> None:
        old, new = self.counts, self._count(module)
        self.counts = new
        if old != new:
            changes = {name: new[name] - old[name] for name in old | new if new[name] != old[name]}
            _print_table(f"Ops after {step.name}: {old.total()} -> {new.total()}", changes, "+")

    def finish(self, module: ModuleOp) -> None:
        _print_table(f"Ops in the result: {self.counts.total()}", self.counts)

    def _count(self, module: ModuleOp) -> Counter[str]:
        return Counter(
            op.name for op in ops_below(module) if not self.scopes or Scope.of(op).is_within(self.scopes)
        )


def _print_table(heading: str, numbers: dict[str, int], sign: str = "") -> None:
    rows = sorted(numbers.items(), key=lambda row: (-row[1], row[0]))
    print(f"// {heading}", *(f"// {n:{sign}6}  {name}" for name, n in rows), sep="\n", file=sys.stderr)


class ScopeCheck(Observer):
    """Refuses a module that has no ops at any stage. It may well have none at some."""

    def __init__(self, wanted: Sequence[str]) -> None:
        self.wanted, self.scopes = wanted, set[str]()

    def start(self, module: ModuleOp) -> None:
        self.scopes.update(filter(None, map(scope_of, ops_below(module))))

    def after(self, module: ModuleOp, step: Step) -> None:
        self.start(module)

    def finish(self, module: ModuleOp) -> None:
        for wanted in self.wanted:
            if not any(is_within(scope, wanted) for scope in self.scopes):
                raise CompileError(f"--print-scope: no op lies in '{wanted}'; {self._advice(wanted)}")

    def _advice(self, wanted: str) -> str:
        if not self.scopes:
            return "the ops have no scopes, which TorchScript gets from -p inline"
        paths = {module_path(scope) or scope for scope in self.scopes}
        paths |= {path.rsplit(".", up)[0] for path in paths for up in range(path.count(".") + 1)}
        ending = sorted(path for path in paths if path.endswith(f".{wanted}"))
        similar = ending or get_close_matches(wanted, sorted(paths), 5) or sorted(paths)
        return f"there are ops in {', '.join(similar[:5])}"
