"""The user's command, and what it means for it to fail in the same way."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence

from ...support.diagnostics import CompileError

_ERROR_LINES = (r"(?m)^(?:\S+: |internal )?error: .*", r"(?m)^[\w.]*(?:Error|Exception)\b.*")
_CHANGES_WITH_THE_FILE = re.compile(r"\S+\.mlir\S*|tensor<.*?>|\[.*?\]|[-+]?\d[\d.e+-]*")
_WORDS_COMPARED = 12
_PATIENCE = 10
"""A smaller file may send the command into an endless loop. It gets this many times the first run's time."""


class Command:
    def __init__(self, words: Sequence[str], match: re.Pattern[str] | None) -> None:
        self.words, self.match, self.runs = words, match, 0
        self._status, self._error, self._seconds = 0, list[str](), None

    def learn_failure(self) -> str:
        """The first run. Returns in words what the others are held to."""
        started = time.monotonic()
        self._status, said = self._run()
        self._seconds = _PATIENCE * (time.monotonic() - started + 1)
        if self._status == 0:
            raise CompileError("the command does not fail on this file")
        if self.match and not self.match.search(said):
            raise CompileError(f"the command fails, but does not print {self.match.pattern!r}:\n{said}")
        self._error = _gist(said)
        wanted = self.match.pattern if self.match else _error_line(said)
        return f"exit status {self._status}" + f", with: {wanted}" * bool(wanted)

    def still_fails(self) -> bool:
        try:
            status, said = self._run()
        except subprocess.TimeoutExpired:
            return False
        is_same = bool(self.match.search(said)) if self.match else _gist(said) == self._error
        return status == self._status and is_same

    def _run(self) -> tuple[int, str]:
        self.runs += 1
        with tempfile.TemporaryDirectory() as folder:  # Each run may write a reproducer.
            variables = os.environ | {"TMPDIR": folder}
            done = subprocess.run(
                self.words, input=b"", capture_output=True, timeout=self._seconds, env=variables
            )
        return done.returncode, (done.stdout + b"\n" + done.stderr).decode(errors="replace")


def _error_line(said: str) -> str:
    return next((found[-1] for pattern in _ERROR_LINES if (found := re.findall(pattern, said))), "")


def _gist(said: str) -> list[str]:
    return _CHANGES_WITH_THE_FILE.sub("", _error_line(said)).split()[:_WORDS_COMPARED]
