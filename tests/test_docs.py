"""The manual is true: its examples run, its generated parts are current, and its links lead somewhere.

The `sh` and `python` blocks of a page run in order, in a folder with a copy of examples/ and the files
model.pt, predict_net.pb and init_net.pb, and stand-ins for the pretrained models.
A block that follows `<!-- not run: why -->` is left out.
One that follows `<!-- output -->` is what the block before it prints.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import torchdown
from support.pretrained import check_recipes, save_stand_ins
from support.small_encoder import save_small_encoder
from torchdown.tools import cli, opt
from torchdown.transforms.pass_table import PASSES

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "examples/README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
BLOCK = re.compile(r"(?ms)^(?:<!-- ([^\n]*) -->\n+)?```(\w*)\n(.*?)^```")
COMMANDS = {"torchdown": cli.main, "torchdown-opt": opt.main}
NETS = {
    "init_net.pb": """op { type: "ConstantFill" output: "w" arg { name: "shape" ints: [2, 3, 1, 1] } }""",
    "predict_net.pb": """
        op { type: "Conv" input: ["data", "w"] output: "a" arg { name: "kernel" i: 1 } }
        op { type: "Dropout" input: "a" output: "b" arg { name: "is_test" i: 1 } }
        op { type: "StopGradient" input: "b" output: "y" }
        external_input: ["data", "w"] external_output: "y"
    """,
}

each_page = pytest.mark.parametrize("page", PAGES, ids=[page.relative_to(ROOT).as_posix() for page in PAGES])


def run_shell(code):
    """Our own commands run in this process, which saves their start-up."""
    for line in code.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if words and words[0] in COMMANDS and not {"|", ">", "<", "&&"} & set(words):
            assert COMMANDS[words[0]](words[1:]) == 0, line
        elif words:
            subprocess.run(["bash", "-o", "pipefail", "-c", line], check=True)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples/tiny.pt", tmp_path / "model.pt")
    for name, text in NETS.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    ours = set(PASSES)
    yield tmp_path
    for name in PASSES.keys() - ours:
        del PASSES[name]


@each_page
def test_examples_run(page, clone, capfd):
    if page.name == "tutorial.md":
        save_small_encoder("minilm.pt", "text.npz")
    if page.name == "recipes.md":
        save_stand_ins()
    variables = {}
    for number, (mark, language, code) in enumerate(BLOCK.findall(page.read_text("utf-8"))):
        if mark == "output":
            assert capfd.readouterr().out == code
        elif language in ("sh", "python") and not mark.startswith(("not run", "generated")):
            capfd.readouterr()
            if language == "sh":
                run_shell(code)
            else:
                file = clone / f"block_{number}.py"  # TorchScript reads the source of a class from its file.
                file.write_text(code, "utf-8")
                run_python(file, variables)
    if page.name == "recipes.md":
        check_recipes(variables)


def run_python(file, variables):
    module = sys.modules[file.stem] = type(sys)(file.stem)
    vars(module).update(variables, __name__=file.stem, __file__=str(file))
    try:
        exec(compile(file.read_text("utf-8"), file, "exec"), vars(module))
    finally:
        del sys.modules[file.stem]
    variables.update(vars(module))


@each_page
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"`[^`\n]*`", "", text)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_generated_parts_are_current():
    done = subprocess.run([sys.executable, ROOT / "scripts/generate_docs.py", "--check"], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


def test_every_public_name_is_documented():
    text = "".join(page.read_text("utf-8") for page in PAGES if page.parent.name == "docs")
    for name in torchdown.__all__:
        assert getattr(torchdown, name) and re.search(rf"(?m)(^|`){name}[`(.]", text), name
