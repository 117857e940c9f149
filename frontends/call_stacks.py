"""Which frame of a recorded call stack is the model's own line."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

_WRAPPER_NAME = re.compile(r"wrap|decorat|^_*inner$|^new_(forward|func|fn)")
_PASSES_ALL_ON = re.compile(r"[(,] *\*\w+, *\*\*\w+ *\)")


class Frame(NamedTuple):
    """Only an exported program records the `text` of the line."""

    file: str
    line: int
    function: str
    text: str = ""


def own_frame(stack: Sequence[Frame], in_pytorch: Callable[[str], object]) -> Frame | None:
    """The innermost frame that is neither PyTorch's nor that of a wrapper from another file.

    `stack` begins with the outermost. A wrapper counts only where no line of the model has called it.
    """
    own = None
    for frame, callee in zip(stack, [*stack[1:], None]):
        if not in_pytorch(frame.file) and (
            own is None or frame.file == own.file or not _wraps(frame, callee)
        ):
            own = frame
    return own


def _wraps(frame: Frame, callee: Frame | None) -> bool:
    """By its name, or since it hands all its arguments on, or calls a `forward` in the module's stead."""
    if _WRAPPER_NAME.search(frame.function) or _PASSES_ALL_ON.search(frame.text):
        return True
    if frame.function == "forward":
        return False
    if frame.text:  # An export leaves out the frames of a module's call, and a strict one all of PyTorch's.
        return "(self," in frame.text and (callee is None or callee.function == "forward")
    return callee is not None and callee.function == "forward"
