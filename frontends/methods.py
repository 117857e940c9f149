"""What `--method` chooses among: the methods of a module, or the programs of an archive."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameter:
    """`type` and `default` are TorchScript text, such as `Optional[Tensor]` and `None`."""

    name: str
    type: str
    default: str | None

    def __str__(self) -> str:
        return f"{self.name}: {self.type}" + ("" if self.default is None else f" = {self.default}")


@dataclass(frozen=True)
class Method:
    name: str
    parameters: tuple[Parameter, ...]
    result: str
    is_default: bool

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.parameters))}) -> {self.result}"
