"""What the folding rules remember as they go through a module."""

from collections.abc import Hashable

from xdsl.ir import Operation, SSAValue

from ....dialects.onnx.builder import GraphBuilder
from ....dialects.onnx.matching import Rules

FOLDS = Rules()


class Folder(GraphBuilder):
    """What it emits must be in the opset `oldest` too, lest legalisation undo it."""

    def __init__(self, opset: int, oldest: int, limit: int) -> None:
        super().__init__(opset)
        self.oldest, self.limit = oldest, limit
        self.by_contents: dict[Hashable, SSAValue] = {}
        self.is_used_up: dict[SSAValue, bool] = {}
        self.foldable: set[Operation] | None = None
        self.elements: dict[SSAValue, list[SSAValue]] = {}
