"""`torchdown view`: what the page holds, and what a browser makes of it."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from torch import nn

from support.harness import convert, f32, save
from support.scoped_models import VIAS, Block, convolutional
from torchdown.tools import cli
from torchdown.tools.viewer import quotes

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = "<!--<script></script><img src=x onerror=alert(1)>$style"


def view(folder, archive, *specs):
    (folder / "model.pt").write_bytes(archive)
    assert cli.main(["view", str(folder / "model.pt"), *(f"--input={spec}" for spec in specs)]) == 0
    return folder / "model.html"


def content_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text("utf-8"))[1])


@pytest.mark.parametrize("via", VIAS)
def test_a_module_has_its_source_ops_and_nodes(tmp_path, monkeypatch, via):
    _, archive, specs = convolutional(via)
    if via != "trace":  # The others hold the text themselves.
        monkeypatch.setattr(quotes, "_read", lambda file: [])
    content = content_of(view(tmp_path, archive, *specs))
    nodes = [content["lines"][number] for number in content["nodes"]]
    assert [line[-1] for line in nodes] == [node.name for node in convert(archive, specs).graph.node]
    *_, module, source, _ = nodes[0]
    assert content["modules"][module][1:] == ["Conv2d", "conv", "blocks.0.conv"]
    assert content["sources"][source][1] == "y = self.conv(x)"
    ops = [content["lines"][number] for number in content["stages"][content["before"]][1]]
    assert any("conv" in line[2] and line[5] == module for line in ops)


def test_a_model_that_does_not_convert_is_shown_as_far_as_it_gets(tmp_path, capsys):
    content = content_of(view(tmp_path, convolutional("script")[1]))
    assert "--input" in content["error"] and "warning: the page ends" in capsys.readouterr().err
    assert content["stages"][-1][0] == "inline" and len(content["modules"]) == 11


def test_only_python_files_are_quoted_and_the_model_is_not_overwritten(tmp_path):
    (secret := tmp_path / "notes.txt").write_text("private")
    (model := tmp_path / "model.mlir").write_text(
        "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {\n"
        f'  %y = onnx.Neg(%x) : tensor<2xf32> loc("{secret.as_posix()}":1:0)\n'
        "  return %y : tensor<2xf32>\n}"
    )
    assert cli.main(["view", str(model)]) == 0
    assert content_of(tmp_path / "model.html")["sources"] == [[f"{secret.as_posix()}:1", None]]
    assert cli.main(["view", str(model), "-o", str(model)]) == 1


def rendered(page, address):
    """The markup of the body, less its scripts, once they have run."""
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    words = [*(f"--{flag}" for flag in flags.split()), f"--user-data-dir={page.parent / 'profile'}"]
    done = subprocess.run([CHROMIUM, *words, f"{page.as_uri()}#{address}"], capture_output=True, timeout=300)
    return done.stdout.decode().partition("<body>")[2].partition("<noscript>")[0]


def text_of(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on the PATH")
def test_in_a_browser(tmp_path):
    model = nn.Sequential(Block(), type(MARKUP, (nn.Tanh,), {})()).eval()
    page = view(tmp_path, save(model, [f32(1, 3, 4, 4)], "export"))
    assert "<img" not in page.read_text("utf-8")

    markup = rendered(page, "module=0.conv")
    assert "<img" not in markup
    for text in (MARKUP, "y = self.conv(x)", "aten.conv2d(", "ONNX nodes (1)", "/0/conv/Conv"):
        assert text in text_of(markup)

    fuse = [name for name, _ in content_of(page)["stages"]].index("onnx-fuse")
    markup = rendered(page, f"module=0.bn&pass={fuse}&search=/0/act/relu")
    (removed,) = re.findall(r'<div class="row removed".*?</div>', markup)
    assert "onnx.BatchNormalization" in removed
    assert markup.count('class="hit"') == 2
