"""The fields of a protobuf message that the IR has no place for, which an attribute holds as text."""

from google.protobuf import text_format
from google.protobuf.message import Message

from .diagnostics import CompileError


def message_text(message: Message) -> str:
    return text_format.MessageToString(message, as_one_line=True)


def merge_text(text: object, message: Message) -> None:
    if not text:
        return
    try:
        text_format.Merge(str(text), message)
    except (text_format.ParseError, ValueError, RecursionError) as error:
        raise CompileError(f"an attribute is not the text of a {type(message).__name__}: {error}") from None
