"""Input specs from a file, as in `--input @specs.txt`. Its lines may have been pasted from a shell."""

import os
import re
import shlex
from pathlib import Path

from ..ir.specs import parse_spec
from ..support.diagnostics import CompileError

_CODE = re.compile(r"""(?:'[^']*'|"[^"]*"|[^#]|(?<=[^\s\]])#)*""")  # What comes before a comment.
_WORD = re.compile(r"(?:\[[^\]]*\]|\S)+")  # Spaces in brackets do not end it.
_CONTINUATION = "\\^`"  # Of sh, cmd and PowerShell.
_CURLY_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def spec_texts(given: str | os.PathLike[str]) -> list[str]:
    """The specs in the file that `given` names, or else itself."""
    if not isinstance(given, str):
        return _read(Path(given))
    name = os.path.expanduser(given[1:])
    if given.startswith("@") and (os.path.lexists(name) or not _is_spec(given)):
        return _read(Path(name))
    parse_spec(given)
    return [given]


def _is_spec(text: str) -> bool:
    try:
        parse_spec(text)
    except CompileError:
        return False
    return True


def _read(path: Path) -> list[str]:
    from ..frontends.detect import decoded

    try:
        content = decoded(path.read_bytes())
    except (OSError, ValueError) as error:
        is_binary = isinstance(error, UnicodeError)
        reason = "it is not text in UTF-8" if is_binary else getattr(error, "strerror", error)
        raise CompileError(f"cannot read input specs from {path}: {reason}") from None
    texts: list[str] = []
    for number, line in enumerate(content.split("\n"), 1):
        try:
            texts += (found := _specs_on(line))
            for text in found:
                parse_spec(text)
        except (CompileError, ValueError) as error:  # The second is how shlex reports an open quote.
            raise CompileError(f"{path}:{number}: {error}") from None
    if not texts:
        raise CompileError(f"{path} holds no input spec")
    return texts


def _specs_on(line: str) -> list[str]:
    if re.match(r"\s*(--input[= ]\s*)?[\u2018\u201c]", line):
        line = line.translate(_CURLY_QUOTES)
    line = next(_CODE.finditer(line))[0].strip().rstrip(_CONTINUATION).rstrip()
    if line.startswith(("'", '"', "--input")):
        words = (word.removeprefix("--input=").removesuffix(",") for word in shlex.split(line))
        return [word for word in words if word not in ("--input", "")]
    words = [re.sub(r"\],$", "]", word) for word in _WORD.findall(line) if word != "--input"]
    return words if all(map(_is_spec, words)) else [line]
