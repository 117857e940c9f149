"""Comments such as `// expected-error @+1 {{text}}`, as in MLIR's tests."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...support.diagnostics import Blocker, CompileError

KINDS = ("error", "warning")

_CODE = re.compile(r'(?:"(?:[^"\\]|\\.)*+"|(?!//).)*+')
# Also what is nearly an expectation: to pass over a misspelt one would leave a test that checks nothing.
_START = re.compile(r"(?<![\w-])expected-(?:(?:error|warning|note|remark)|[\w-]+\s*(?:@|\{\{))")
_EXPECTATION = re.compile(
    r"expected-(?P<kind>\w+)(?P<is_regex>-re)?\s*(?:@(?P<where>[+-]\d{1,9}|above|below|unknown))?\s*"
    r"\{\{(?P<text>.*?)\}\}[\s/]*(?=$|expected-)"
)
_FORM = "write expected-error or expected-warning, then perhaps -re, then perhaps @+N, @-N, @above, @below"


@dataclass(frozen=True)
class Expectation:
    kind: str
    text: str
    pattern: re.Pattern[str]
    line: int | None
    """Where the diagnostic is expected. None stands for one that has no position."""
    position: str
    """Where the comment stands."""


def expectations_in(content: str, name: str) -> list[Expectation]:
    """Refuses those that are malformed, all at once."""
    if "expected-" not in content:
        return []
    lines = content.split("\n")
    code = [found[0] if (found := _CODE.match(line)) else line for line in lines]
    expectations: list[Expectation] = []
    faults: list[Blocker] = []
    for index, line in enumerate(lines):
        for column, found in _candidates(line, len(code[index])):
            position = f"{name}:{index + 1}:{column + 1}"
            try:
                expectations.append(_expectation(found, code, index, position))
            except CompileError as error:
                faults.append(Blocker(str(error), position=position))
    if faults:
        raise CompileError(*faults)
    return expectations


def _candidates(line: str, column: int) -> Iterator[tuple[int, re.Match[str] | None]]:
    while start := _START.search(line, column):
        found = _EXPECTATION.match(line, start.start())
        yield start.start(), found
        column = (found or start).end()


def _expectation(found: re.Match[str] | None, code: Sequence[str], index: int, position: str) -> Expectation:
    if found is None:
        raise CompileError(f"malformed expectation; {_FORM} or @unknown, and end the line with {{{{text}}}}")
    kind, text = found["kind"], found["text"]
    if kind not in KINDS:
        raise CompileError(f"expected-{kind} is not supported: there are only errors and warnings")
    pattern = _regex(text) if found["is_regex"] else re.compile(re.escape(text))
    return Expectation(kind, text, pattern, _line(found["where"], code, index), position)


def _regex(text: str) -> re.Pattern[str]:
    """Only what stands between further double braces is a regular expression."""
    parts = re.split(r"\{\{(.*?)\}\}(?!\})", text)
    if any("{{" in literal for literal in parts[::2]):
        raise CompileError("a regular expression starts with {{ and does not end with }}")
    try:
        return re.compile(
            "".join(f"(?:{part})" if i % 2 else re.escape(part) for i, part in enumerate(parts))
        )
    except re.error as error:
        raise CompileError(f"malformed regular expression: {error.msg}") from None


def _line(where: str | None, code: Sequence[str], index: int) -> int | None:
    if where == "unknown":
        return None
    if where not in ("above", "below"):
        return index + 1 + int(where or 0)
    for other in range(index + 1, len(code)) if where == "below" else reversed(range(index)):
        if code[other].strip():
            return other + 1
    raise CompileError(f"there is no code {where} this expectation")
