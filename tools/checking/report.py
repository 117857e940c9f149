"""What `--check` has to say."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...ir.scopes import calls_of, module_path
from .changes import Change
from .modules import ModuleChange


@dataclass(frozen=True)
class CheckedPass:
    """`error` is the largest relative error of an output. `modules` is empty if that is only rounding."""

    name: str
    error: float
    modules: Sequence[ModuleChange] = ()


@dataclass
class Report:
    """`passes` are those whose results were compared. Its text is what `--check` prints."""

    passes: list[CheckedPass] = field(default_factory=list[CheckedPass])
    lines: list[str] = field(default_factory=list[str])

    def __str__(self) -> str:
        return "\n".join(self.lines)


def table(modules: Sequence[ModuleChange], outputs: dict[str, Change], first: str) -> list[str]:
    """The modules that the pass has edited, the `first` one whose values changed, and the outputs."""
    rows = [("module", "error in", "error out", "largest difference")]
    for scope, taken, given, largest, is_edited in modules:
        if is_edited or scope == first:
            name = " ".join(filter(None, [module_path(scope), calls_of(scope)[-1].class_name]))
            rows.append((name, _number(taken), _number(given), _number(largest)))
    rows += [(f"-> {name}", "", _number(x.error), _number(x.largest)) for name, x in outputs.items()]
    widths = [max(map(len, column)) for column in zip(*rows)]
    return [
        "  ".join(["", name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:])])
        for name, *numbers in rows
    ]


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.1e}" if value else "0"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
