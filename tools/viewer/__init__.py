"""The page that `torchdown view` writes: `content.py` gathers what it shows, and `page/` shows it."""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template

from .content import Content, gather

__all__ = ["gather", "render"]

_SCRIPTS = ("model", "history", "diff", "search", "address", "list", "rows", "sidebar", "panes", "page")
"""They are joined into one, in which each builds on those before it."""


def render(content: Content) -> str:
    """The model's text is only in the JSON, where no `<` is left, and the script sets it only as text."""

    def read(name: str) -> str:
        return (files(__name__) / "page" / name).read_text("utf-8")

    script = "\n".join(['"use strict";', *(read(f"{name}.js") for name in _SCRIPTS)])
    return Template(read("page.html")).substitute(
        style=read("page.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
    )
